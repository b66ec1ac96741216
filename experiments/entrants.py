"""autonn as a contestant: whole, held to four inputs, and with each stage switched off."""

from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

from autonn import AutoNNClassifier, AutoNNRegressor
from experiments import peers
from experiments.tables import Split


def fitted(data: Split, seed: int, **settings):
    kind = AutoNNClassifier if data.classify else AutoNNRegressor
    return kind(**{"assessment": "none", "random_state": seed} | settings).fit(data.X, data.y)


def autonn(data: Split, seed: int, replacing: tuple | None = None, **settings):
    """`replacing` names something in `autonn.strategies`, and what to put in its place."""
    with patch(f"autonn.strategies.{replacing[0]}", replacing[1]) if replacing else nullcontext():
        model = fitted(data, seed, **settings)
    predicted = peers.predictions(model, data.X_test, data.classify)
    return peers.Outcome(predicted, model.selected_inputs_, model.n_weights_)


def forest_top_four(data: Split, seed: int):
    return autonn(data.only(peers.forest_top(data, seed, 4)), seed)


def skipped(self, *_):
    yield from ()


EFFORTS = {"quick": partial(autonn, effort="quick"), "standard": autonn}
CAPPED = {"max_inputs=4": partial(autonn, max_inputs=4), "forest's top four": forest_top_four}
ABLATIONS = {
    "no scout and ladder": partial(autonn, space={"scout": False}),
    "no evolution": partial(autonn, generations=0),
    "no confirming": partial(autonn, replacing=("refinement.Refinement.confirm", skipped)),
    "no trimming": partial(autonn, replacing=("refinement.Refinement.trim", skipped)),
    "no tuning": partial(autonn, trials=0),
}
UNTRIMMED = {"quick, no trimming": partial(ABLATIONS["no trimming"], effort="quick")}
UNEVOLVED = {"max_inputs=4, no evolution": partial(autonn, max_inputs=4, generations=0)}
