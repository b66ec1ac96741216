"""Permutation importance: the rise in loss when an input is shuffled, with no retraining."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.assessment.folds import OuterFold
from autonn.model.committee import Committee
from autonn.problem.metrics import Predictions, default_metric
from autonn.results.inputs import Signal
from autonn.sampling import keeping_rare
from autonn.strategies.messages import Inputs

SHUFFLED_ROWS = 2000
"""Of each fold. They are predicted once for each input, outside the workers."""
MOSTLY = 0.7
"""The share of the importance from which the values, or the gaps, are said to carry it alone."""


@dataclass(frozen=True)
class Importance:
    loss_added: float
    signal: Signal


def importances(
    folds: Sequence[OuterFold], committees: Sequence[Committee], selected: Inputs, tested: Inputs
) -> dict[int, Importance]:
    """`committees` have the `selected` inputs, and each was trained in its fold."""
    problem = folds[0].training.problem
    metric = default_metric(problem.target.values)

    def loss(shuffled: int | None = None, filled_only: bool = False) -> float:
        parts = [
            with_shuffled(fold, committee, selected, shuffled, filled_only)
            for fold, committee in zip(folds, committees, strict=True)
        ]
        return metric.loss(Predictions.joined(parts))

    level, found = loss(), {}
    for i in tested:
        whole, signal = loss(i) - level, "value"
        if whole > 0 and problem.columns[i].missing.any():
            # Shuffling only the filled cells leaves what the gaps say.
            share = (loss(i, filled_only=True) - level) / whole
            signal = (
                "value" if share > MOSTLY else "being missing" if share < 1 - MOSTLY else "both"
            )
        found[i] = Importance(whole, signal)  # type: ignore[arg-type]
    return found


def with_shuffled(
    fold: OuterFold, committee: Committee, selected: Inputs, shuffled: int | None, filled_only: bool
) -> Predictions:
    training = fold.training
    sample = keeping_rare(training.problem.target.values[fold.evidence_rows], SHUFFLED_ROWS)
    some, rows = sample.rows, fold.evidence_rows[sample.rows]
    columns = training.data.columns(selected)
    Z = fold.data.held[some][:, columns]
    if shuffled is not None:
        missing = training.problem.columns[shuffled].take(rows).missing
        among = np.flatnonzero(~(filled_only & missing))
        own = np.flatnonzero(training.data.owners[columns] == shuffled)
        mixed = np.random.default_rng(training.seed).permutation(among)
        Z[np.ix_(among, own)] = Z[np.ix_(mixed, own)]
    return fold.beside_truth(
        rows, committee.predict(Z), fold.evidence.factors[some] * sample.factors
    )
