import pytest

from autonn.errors import AutoNNError
from autonn.strategies import space


@pytest.mark.parametrize("name", ["default", "coors", "all", "zekic-susac", "rapidminer"])
def test_every_neighbour_of_a_preset_lies_in_it(name):
    found = space.load(name)
    for shape in found.representatives(40):
        assert shape.family in found.families
        assert shape.numbers in found.numbers
        assert set(shape.hidden) <= set(found.widths)


def test_coors_is_one_fixed_network():
    coors = space.load("coors")
    assert (len(coors.start().hidden), coors.neighbours(coors.start())) == (2, [])
    assert (coors.scout, coors.restarts, coors.training.patience) == (False, 50, 100)


def test_a_file_states_only_what_differs(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('families = ["rbf"]\r\n[training]\r\nlength = 2\r\n', "utf-8-sig")
    found = space.load(path)
    assert (found.start().family, found.training.length, found.training.batch_size) == (
        "rbf",
        2,
        128,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("widhts = [4]", "unknown key 'widhts'. Did you mean 'widths'"),
        ("[training]\npatiense = 3", "Did you mean 'patience'"),
        ('families = ["rfb"]', "'families': there is no 'rfb'"),
        ("widths = []", "'widths'"),
        ("depths = [4]", "'depths'"),
        ("[training]\nlearning_rate = 0", "learning_rate must be positive"),
        ("[ranges]\nlength = [3, 1]", r"\[low, high\]"),
        ('[preparation]\nfill = "zero"', "preparation.fill"),
        ("[preparation]\nintervals = 1", "intervals"),
        ("widths = ", "not TOML"),
    ],
)
def test_a_bad_space_names_its_fault(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(AutoNNError, match=message):
        space.load(tmp_path / "bad.toml")


def test_an_unknown_preset_and_an_unable_family_are_refused():
    with pytest.raises(AutoNNError, match="Did you mean 'coors'"):
        space.load("coor")
    with pytest.raises(AutoNNError, match="can do regression"):
        space.load({"families": ["pnn"]}).for_task(classify=False)
