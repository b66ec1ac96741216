import numpy as np

import autonn
from autonn.networks.mlp import Mlp
from tests.helpers import TINY, numbers_table


def test_no_fold_of_a_search_stops_by_rows_that_it_is_scored_on(monkeypatch):
    """It would be kept at its luckiest moment, and its loss would be too good."""
    stacks, train = [], Mlp.train
    monkeypatch.setattr(Mlp, "train", lambda self, s: stacks.append(s) or train(self, s))
    autonn.search(numbers_table(), **TINY | {"committee": 1})
    searched = [stack for stack in stacks if len(stack.members) > 1]
    assert len(searched) > 5
    for stack in searched:
        validates = np.array([member.stopping > 0 for member in stack.members], float)
        stops_by = stack.monitored @ validates
        assert not (stops_by * validates).any()
        assert (stops_by + validates).all()
