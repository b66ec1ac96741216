import numpy as np
import pandas as pd
import pytest

from autonn.tables import times
from autonn.tables.columns import typed
from autonn.tables.encoding.calendar import month_and_day
from autonn.tables.encoding.encoder import MOST_INDICATORS, Encoder
from autonn.tables.encoding.preparation import Preparation
from autonn.tables.reading import reader
from autonn.tables.screening.copies import NearCopies
from autonn.tables.screening.outliers import far_out
from autonn.tables.screening.repeats import originals
from autonn.tables.screening.subjects import repeated_ids
from autonn.tables.target import from_column


def parts(frame):
    table = reader.read(frame)
    inputs = [typed(table, name) for name in frame if name != "y"]
    return inputs, from_column(table, "y", None) if "y" in frame else None


TAILS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "lognormal": lambda rng, n: rng.lognormal(0, 1.5, n),
    "pareto": lambda rng, n: rng.pareto(1.5, n),
    "mostly zero": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.03),
    "counts": lambda rng, n: 1.0 * rng.poisson(0.3, n),
}


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("n_rows", [100, 3000])
def test_a_real_tail_is_seldom_taken_for_outliers(tail, n_rows):
    flagged = [len(far_out(TAILS[tail](np.random.default_rng(s), n_rows))) for s in range(200)]
    assert np.count_nonzero(flagged) <= 6


def n_originals(frame):
    return len(np.unique(originals(*parts(frame))))


def test_copies_are_told_from_chance_repeats():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(300, 4))).add_prefix("c").assign(y=rng.random(300) < 0.1)
    narrow = pd.DataFrame(rng.integers(5, size=(300, 3))).add_prefix("c").assign(y=wide.y)
    oversampled = pd.concat([wide, *[wide[wide.y]] * 8])
    assert n_originals(oversampled) == n_originals(pd.concat([wide, *[wide[:1]] * 200])) == 300
    single = wide.astype(dict.fromkeys(wide.columns[:4], np.float32))
    restamped = pd.concat([wide] * 3).assign(loaded=rng.random(900))
    assert n_originals(pd.concat([wide, single])) == n_originals(restamped) == 300
    assert n_originals(pd.concat([narrow] * 3)) == n_originals(narrow) > 290


@pytest.mark.parametrize(
    ("name", "rows_each", "is_id"),
    [("store", 4, False), ("store_id", 30, False), ("visit_id", 4, True), ("customer", 30, True)],
)
def test_without_traits_only_its_name_makes_a_column_a_repeated_id(name, rows_each, is_id):
    n = 100 * rows_each
    frame = pd.DataFrame({name: [f"k{i % 100}" for i in range(n)], "x": np.cos(range(n))})
    assert bool(repeated_ids(*parts(frame.assign(y=np.sin(range(n)))), set())) == is_id


def test_a_label_and_its_code_are_copies():
    grade = np.random.default_rng(0).integers(6, size=200)
    frame = pd.DataFrame({"word": np.array(list("fbdace"))[grade], "x": np.cos(range(200))})
    assert NearCopies(parts(frame.assign(code=grade))[0], np.arange(200)).of([0, 1]) == {0: [2]}


@pytest.mark.parametrize(
    ("cells", "seconds", "style"),
    [
        (["08:30", "23:59:30", "12:15 AM", "1:00 pm"], [30600, 86370, 900, 46800], times.CLOCK),
        (["18.00.00", "09.45.10", "10.11.12"], [64800, 35110, 36672], times.CLOCK),
        (["36:00", "0:30"], [129600, 1800], times.DURATION),
        (["47:10", "1:02:03", "12:30"], [2830, 3723, 750], times.MINUTES),
        (["1h 30m", "2 days 00:00:01", "PT2M", "45m"], [5400, 172801, 120, 2700], times.DURATION),
    ],
)
def test_times_are_read_as_seconds(cells, seconds, style):
    (column,), _ = parts(pd.DataFrame({"t": cells}))
    assert (column.values.tolist(), column.style) == (seconds, style)


def test_many_categories_take_a_column_each_and_a_bounded_number_of_indicators():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{n}": rng.integers(n, size=2000) for n in (2, 5, *range(40, 64))})
    columns, _ = parts(frame.astype("category").assign(x=rng.normal(size=2000)))
    encoder = Encoder.fit(columns, Preparation())
    compact = encoder.compact(columns, 2000)
    assert compact.stored.shape[1] == 27 < 300 < compact.shape[1] <= MOST_INDICATORS + 27
    np.testing.assert_array_equal(compact[:], encoder.encode(columns, 2000))


def test_the_month_and_its_day_are_those_of_the_calendar():
    dates = pd.date_range("1895-01-01", "2105-01-01")
    month, day = month_and_day((dates - pd.Timestamp(0)).days.to_numpy(float), np.floor)
    np.testing.assert_array_equal((month + 2) % 12 + 1, dates.month)
    np.testing.assert_allclose(15 * (day + 1) + 1, dates.day)
