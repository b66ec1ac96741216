"""The evidence for each input: which variants of the chosen set to train, and what they show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autonn.assessment.metrics import Metric, Predictions
from autonn.assessment.score import difference
from autonn.networks.stack import Array
from autonn.strategies.messages import Inputs

OTHERS, RELATED, TWIN = 20, 0.3, 0.9
"""How many other columns are tried; the correlation from which one may stand in for an input; and
that from which it is always tried as a swap."""
RECOVERED = 0.75
"""The share of an input's worth that a substitute has to bring back."""
UNTESTED, NEEDED, UNUSED = "not tested", "needed", "no evidence of use"


def relatedness(Z: Array, owners: Array, selected: Inputs) -> Array:
    """(n_selected, n_inputs): the strongest correlation between two inputs' matrix columns."""
    Z = Z[:: len(Z) // 2000 + 1]
    Z = Z / np.sqrt(1 + np.square(Z / 3))
    Z = (Z - Z.mean(axis=0)) / (Z.std(axis=0) + 1e-9)
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    strongest = [np.abs(Z[:, owners == i].T @ Z).max(axis=0) / len(Z) for i in selected]
    related = np.maximum.reduceat(
        np.reshape(strongest, (len(selected), len(owners))), starts, axis=1
    )
    related[np.arange(len(selected)), list(selected)] = 0
    return related


@dataclass(frozen=True)
class Trials:
    """others    : the columns tried as additions
    swaps     : (selected, other) pairs
    relatives : for a selected input, the correlation with its nearest selected one, and that one
    """

    selected: Inputs
    others: Sequence[int]
    swaps: Sequence[tuple[int, int]]
    relatives: dict[int, tuple[float, int]]

    @classmethod
    def plan(cls, selected: Inputs, ranking: Sequence[int], related: Array) -> "Trials":
        """The likeliest others: each input's nearest relative, its copies, then the best ranked."""
        inside = np.isin(np.arange(related.shape[1]), selected)

        def nearest(among: Array) -> dict[int, tuple[float, int]]:
            rows = zip(selected, related * among, strict=True)
            return {i: (row.max(), int(row.argmax())) for i, row in rows if row.max() >= RELATED}

        outside = sorted(nearest(~inside).items(), key=lambda item: -item[1][0])
        swaps = [(i, other) for i, (_, other) in outside[: OTHERS // 2]]
        closeness = related.max(axis=0, initial=0) * ~inside
        copies = np.flatnonzero(closeness >= 0.98)[: OTHERS // 4].tolist()
        likeliest = [
            *(other for _, other in swaps),
            *copies,
            *(i for i in ranking if not inside[i]),
        ]
        others = list(dict.fromkeys(likeliest))[:OTHERS]
        swaps += [(selected[related[:, j].argmax()], j) for j in others if closeness[j] >= TWIN]
        return cls(selected, others, list(dict.fromkeys(swaps)), nearest(inside))

    def variant(self, without: int | None = None, plus: int | None = None) -> Inputs:
        return tuple(sorted(i for i in (*self.selected, plus) if i is not None and i != without))

    @property
    def variants(self) -> list[Inputs]:
        changed = [self.variant(without=i) for i in self.selected]
        changed += [self.variant(plus=other) for other in self.others]
        return [self.selected, *changed, *(self.variant(*swap) for swap in self.swaps)]

    def verdicts(
        self,
        metric: Metric,
        made: dict[Inputs, Predictions],
        shuffles: dict[int, dict[str, Any]],
        names: Sequence[str],
    ) -> dict[int, dict[str, Any]]:
        """From the held-out predictions of every variant, and each input's `importance`."""
        base = made[self.selected]

        def added(without: int | None = None, plus: int | None = None) -> tuple[float, float]:
            return difference(metric, base, made[self.variant(without, plus)])

        found: dict[int, dict[str, Any]] = {}
        for other in self.others:
            change, error = added(plus=other)
            # Twenty are tried, so one has to clear a higher bar than the usual two errors.
            helps = -change > max(3 * error, 0.03 * metric.loss(base))
            found[other] = {"verdict": NEEDED if helps else UNUSED, "gain_if_added": -change}
        for i in self.selected:
            worth, error = added(without=i)
            found[i] = {"loss_added": worth, "low": worth - 2 * error, "high": worth + 2 * error}
            found[i] |= shuffles[i] | {"verdict": NEEDED if worth > 2 * error else UNUSED}
            if worth > 2 * error:
                swapped = [(added(i, other)[0], other) for own, other in self.swaps if own == i]
                for left, other in sorted(swapped, reverse=True):
                    if left <= (1 - RECOVERED) * worth:
                        found[i] |= replaceable(names[other])
                        found[other] |= replaceable(names[i])
            elif i in self.relatives:
                # The model leans on it, yet a retrained one does without: others say the same.
                strength, relative = self.relatives[i]
                if strength >= TWIN or shuffles[i]["permutation"] > max(worth, 0) + 4 * error:
                    found[i] |= replaceable(names[relative])
        return found


def replaceable(name: str) -> dict[str, str]:
    return {"verdict": f"replaceable by {name}", "replaceable_by": name}


def shuffled(Z: Array, columns: Array, rows: Array, rng: np.random.Generator) -> Array:
    """A copy of `Z` with one input's columns shuffled among some of the rows."""
    mixed = Z.copy()
    mixed[np.ix_(rows, columns)] = Z[np.ix_(rng.permutation(rows), columns)]
    return mixed


def importance(
    loss_with_shuffled: Callable[[bool], float], level: float, has_gaps: bool
) -> dict[str, Any]:
    """Permutation importance, and its source: shuffling only the filled cells leaves the gaps."""
    whole = loss_with_shuffled(False) - level
    share = (loss_with_shuffled(True) - level) / whole if has_gaps and whole > 0 else 1
    signal = "value" if share > 0.7 else "being missing" if share < 0.3 else "both"
    return {"permutation": whole, "signal": signal}
