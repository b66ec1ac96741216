"""A baseline's rules or its tree as text, in the table's own names, labels and units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer

from autonn.assessment.baselines.ripper import Condition
from autonn.assessment.baselines.rows import RawRows
from autonn.sampling import Array
from autonn.tables.columns import Column
from autonn.tables.showing import shown

MOST_DEPTH, DIGITS = 5, 4
"""Deeper branches are shown as one, which keeps a tree to about a page."""


@dataclass(frozen=True)
class Feature:
    """A column as the dense preparation gives it: `shift + scale * feature` is the number.

    label : for an indicator, what it marks; other : the only other label, if there are but two
    """

    column: Column
    label: str | None = None
    shift: float = 0.0
    scale: float = 1.0
    other: str | None = None

    def test(self, threshold: float, is_above: bool) -> str:
        if self.label is not None:
            label = self.label if is_above else self.other or f"not {self.label}"
            return f"{self.column.name} is {label}"
        value = self.shift + self.scale * threshold
        digits = DIGITS + int(np.log10(max(abs(value) / self.scale, 1)))
        return f"{self.column.name} {'>' if is_above else '<='} {shown(self.column, value, digits)}"


def features_of(preparation: ColumnTransformer, data: RawRows) -> list[Feature]:
    categorical, found = data.categorical[: preparation.n_features_in_], list[Feature]()
    if len(numbers := np.flatnonzero(~categorical)):
        _, imputer, scaler = preparation.named_transformers_["numbers"]
        kept = numbers[~np.isnan(imputer.statistics_)]
        for i, mean, spread in zip(kept, scaler.mean_, scaler.scale_, strict=False):
            origin = data.origins[i]
            found.append(
                Feature(
                    origin.column, None, origin.shift + origin.scale * mean, origin.scale * spread
                )
            )
        found += [
            Feature(data.origins[i].column, "missing")
            for i in numbers[imputer.indicator_.features_]
        ]
    if categorical.any():
        one_hot = preparation.named_transformers_["levels"]
        for i, codes, rare in zip(
            np.flatnonzero(categorical),
            one_hot.categories_,
            one_hot.infrequent_categories_,
            strict=True,
        ):
            column, own = (
                data.origins[i].column,
                codes if rare is None else np.setdiff1d(codes, rare),
            )
            labels = [shown(column, code - 1) for code in own]
            others = labels[::-1] if len(codes) == 2 else [None] * len(labels)
            found += [Feature(column, a, other=b) for a, b in zip(labels, others, strict=True)]
            found += [Feature(column, "a rare label")] * (rare is not None)
    return found


def verdict(counts: Array, labels: Sequence[str]) -> str:
    return f"{labels[int(counts.argmax())]} ({counts.max():,.0f} of {counts.sum():,.0f} rows)"


def of_rules(model: Any, features: list[Feature], data: RawRows, output: int) -> list[str]:
    def tightest(rule: Sequence[Condition]) -> Iterator[Condition]:
        for each in dict.fromkeys((c.feature, c.is_above) for c in rule):
            alike = [c for c in rule if (c.feature, c.is_above) == each]
            yield (max if each[1] else min)(alike, key=lambda c: c.threshold)

    labels, lines = [data.labels[i] for i in model.classes_], list[str]()
    for rule, counts in zip(model.rules_, model.counts_, strict=True):
        tests = " and ".join(
            features[c.feature].test(c.threshold, c.is_above) for c in tightest(rule)
        )
        lead = f"{'else ' * bool(lines)}if {tests}" if rule else "else" if lines else "always"
        lines += [f"{lead}: {verdict(counts, labels)}"] * bool(counts.any())
    return lines


def of_tree(search: Any, features: list[Feature], data: RawRows, output: int) -> list[str]:
    model, units = search.best_estimator_, data.to_units
    tree = model.tree_

    def leaf(node: int) -> str:
        values, n_rows = tree.value[node, 0], tree.n_node_samples[node]
        more = ", and splits further" * bool(tree.children_left[node] >= 0)
        if data.n_classes:
            return verdict(values * n_rows, [data.labels[i] for i in model.classes_]) + more
        mean = values[0] * units.gain[output] + units.offset[output]
        return f"{mean:.{DIGITS + 2}g} ({n_rows:,} rows){more}"

    def branches(node: int, depth: int) -> Iterator[str]:
        for is_above, child in enumerate((tree.children_left[node], tree.children_right[node])):
            line = "  " * depth + features[tree.feature[node]].test(
                tree.threshold[node], bool(is_above)
            )
            if tree.children_left[child] < 0 or depth + 1 == MOST_DEPTH:
                yield f"{line}: {leaf(child)}"
            else:
                yield from (line, *branches(child, depth + 1))

    return list(branches(0, 0)) if tree.node_count > 1 else [f"always: {leaf(0)}"]
