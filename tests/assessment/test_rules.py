"""RIPPER, and the rules and the tree that `compare` prints."""

import re

import numpy as np
import pandas as pd

from autonn.assessment.baselines.ripper import Ripper
from tests.helpers import FLAGS


def test_ripper_learns_three_classes_the_rarest_first():
    X = np.random.default_rng(0).integers(10, size=(600, 3)).astype(float)
    y = np.where((X[:, 0] > 6) & (X[:, 1] < 4), 7, np.where(X[:, 2] > 6, 2, 5))
    model = Ripper().fit(X[:400], y[:400])
    assert (model.classes_[model.predict_proba(X[400:]).argmax(axis=1)] == y[400:]).all()
    assert model.classes_[model.counts_.argmax(axis=1)].tolist() == [7, 2, 5]


def test_ripper_finds_no_rule_for_one_row_and_says_nothing(recwarn):
    model = Ripper().fit(np.arange(40.0)[:, None] % 2, np.arange(40) // 39)
    assert model.rules_ == [[]]
    assert not [each for each in recwarn if each.category is RuntimeWarning]


def test_compare_prints_rules_and_a_tree_in_the_tables_own_terms(cli, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dose": 5000 + 100 * rng.integers(5, size=300), "void": np.nan})
    table["ward"] = rng.choice(["east", "north", "west"], 300)
    table["age"] = np.where(rng.random(300) < 0.2, np.nan, rng.normal(50, 9, 300))
    table["risk"] = np.where((table.dose > 5200) & (table.ward == "west"), "high", "low")
    table.to_csv(path := tmp_path / "t.csv", index=False)
    options = ["compare", path, *FLAGS, "--assessment", "holdout", "--population", "4"]
    printed = cli(*options).out
    rules, tree = re.split(r"\n\n.*, from the training rows\n", printed)[1:]
    assert re.fullmatch(r"  if (.* and .*): high \((\d+) of \2 rows\)\n  else: low .*", rules)
    for listing in (rules, tree):
        assert "dose > 5250" in listing and "ward is west" in listing
