"""The rows that one search may see: all of a problem's, or the training rows of an outer fold."""

import zlib
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from autonn.model.calibration import Calibration, floor_of
from autonn.networks.stack import Directions
from autonn.problem.metrics import spread_of
from autonn.problem.problem import Problem
from autonn.problem.splits import FOLDS, SplitRules
from autonn.sampling import Array
from autonn.strategies.messages import HELD_BACK
from autonn.tables.columns import Column, Taken
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.encoding.filling import Filler
from autonn.tables.screening.copies import NearCopies
from autonn.training.cost_model import CostModel
from autonn.training.data import TrainingData
from autonn.training.filling import ClassFilled, fit_fillers, with_fills
from autonn.training.level_effects import Encoded, with_effects

SEARCH_BLOCKS = 32
"""Blocks of rows over which two candidates' losses are paired; enough for a standard error."""
EFFECT_FOLDS = 10
"""A training row's level effects come from the other folds: nearly as many rows as a new one's."""


class TrainingSet:
    """Everything that steers the search, the encoder included, is made from `rows` alone."""

    def __init__(self, problem: Problem, label: str, rows: Array | slice = slice(None)) -> None:
        self.problem, self.rows, self.name = problem, rows, f"{problem.target.name}/{label}"
        self.seed = zlib.crc32(f"{problem.spec.seed}/{label}".encode())
        copies = NearCopies(problem.columns, self.positions)
        self.power = problem.power if problem.dataset.exposure else 0
        self.rules = problem.rules.take(rows)
        self.spec = replace(
            problem.spec,
            seed=self.seed,
            classify=bool(problem.target.classes),
            near_copies=copies.of,
        )

    @property
    def positions(self) -> Array:
        """`rows` as an array, also where they are all of the problem's."""
        return np.arange(len(self.problem.rows))[self.rows]

    def linked(self, power: float) -> "TrainingSet":
        """The same rows, for a log link and a Tweedie loss of this power; 0 is for neither."""
        if power == self.power:
            return self
        encoding, other = self.encoding, copy(self)  # in this order, the fillers are shared too
        other.encoding, other.power, other.name = encoding, power, f"{self.name}/log"
        for name in ("to_units", "data", "cost_model"):
            vars(other).pop(name, None)
        return other

    @property
    def exposure(self) -> Array:
        return self.problem.exposure[self.rows]

    @cached_property
    def weights(self) -> Array:
        """In training, a row with more exposure counts for more."""
        return self.problem.weights[self.rows] * self.exposure / self.exposure.mean()

    @cached_property
    def rates(self) -> Array:
        """A target of numbers, for each unit of exposure."""
        return self.rules.truth / self.exposure[:, None]

    @cached_property
    def to_units(self) -> Calibration:
        if self.problem.target.classes:
            return Calibration(np.zeros(0), np.zeros(0), classify=True)
        if self.power:
            return Calibration.of_logarithms(self.rates, self.weights)
        return Calibration(
            spread_of(self.rates), self.rates.mean(axis=0), False, floor_of(self.rates)
        )

    def targets(self) -> Array:
        """As networks see them: scaled numbers, or indicators of the classes."""
        if n_classes := len(self.problem.target.classes):
            return np.eye(n_classes, dtype=np.float32)[self.rules.truth, n_classes == 2 :]
        return ((self.rates - self.to_units.offset) / self.to_units.gain).astype(np.float32)

    @cached_property
    def classes(self) -> Array | None:
        """Of each row, for a preparation that reads them. Numbers go by their quartiles."""
        if not self.spec.space.preparation.needs_classes:
            return None
        if self.problem.target.classes:
            return self.rules.truth
        return np.searchsorted(np.quantile(self.rates[:, 0], [0.25, 0.5, 0.75]), self.rates[:, 0])

    @cached_property
    def bare_encoder(self) -> Encoder:
        """As yet without the effects of levels."""
        dataset, columns = self.problem.dataset, Taken(self.problem.columns, self.rows)
        encoder = Encoder.fit(
            columns, self.spec.space.preparation, dataset.time_column, self.classes
        )
        return encoder.directed(dataset.directions)

    @cached_property
    def fillers(self) -> dict[int, Filler]:
        if (preparation := self.spec.space.preparation).fill not in ("model", "hot-deck"):
            return {}
        return fit_fillers(self.bare_encoder, Taken(self.problem.columns, self.rows), preparation)

    @cached_property
    def columns(self) -> Sequence[Column]:
        """The problem's, on all its rows, with the fills that these rows have taught."""
        return with_fills(self.problem.columns, self.fillers)

    @cached_property
    def encoding(self) -> Encoded:
        encoder, columns = self.bare_encoder, Taken(self.columns, self.rows)
        n_rows = len(self.rules.truth)
        if not any(isinstance(each, Category) and each.needs_effects for each in encoder.inputs):
            return Encoded(encoder, encoder.compact(columns, n_rows))
        folds = self.rules.fold_numbers(EFFECT_FOLDS, np.random.default_rng([self.seed, 1]))
        return with_effects(encoder, columns, self.targets(), self.weights, folds)

    def directions(self) -> Directions | None:
        """A class gets likelier if its score rises and those of all the others fall."""
        target, features = self.problem.target, self.encoder.directions
        outputs = np.ones(target.n_outputs)
        if target.classes:
            own = np.arange(len(target.classes)) == self.problem.objective.rule.positive
            outputs = np.where(own, 1, -1)[-target.n_outputs :]
        return Directions(features, outputs) if features.any() else None

    @property
    def encoder(self) -> Encoder:
        return self.encoding.encoder

    def encoded(self, rows: Array) -> Array:
        """Other rows of the problem, by what these have taught the encoder."""
        return self.encoder.encode(Taken(self.columns, rows), len(rows))

    def class_filled(self) -> ClassFilled | None:
        preparation, columns = self.spec.space.preparation, Taken(self.columns, self.rows)
        if preparation.fill != "by-class" or self.classes is None:
            return None
        return ClassFilled.of(self.encoder, columns, self.encoding.Z, self.classes, preparation)

    @cached_property
    def cost_model(self) -> CostModel:
        return CostModel(self.data)

    @cached_property
    def data(self) -> TrainingData:
        problem, rules, rng = self.problem, self.rules, np.random.default_rng(self.seed)
        return TrainingData(
            Z=self.encoding.Z,
            owners=self.encoder.owners,
            numeric=self.encoder.numeric,
            bounds=self.encoder.bounds,
            truth=rules.truth,
            Y=self.targets(),
            to_units=self.to_units,
            weights=self.weights,
            splits=self.splits(rules, rng),
            blocks=rules.blocks(SEARCH_BLOCKS, rng),
            places=problem.rows[self.rows],
            metric=problem.objective.steering(rules.truth),
            rule=problem.objective.rule,
            seed=self.seed,
            memory=problem.memory,
            exposure=self.exposure,
            power=self.power,
            directions=self.directions(),
            class_filled=self.class_filled(),
        )

    def splits(self, rules: SplitRules, rng: np.random.Generator) -> dict[str, Array]:
        problem, n_folds = self.problem, self.spec.space.restarts
        splits = {name: rules.inner(n_folds, rng) for name in ("search", "fresh")}
        splits[HELD_BACK] = rules.merged(splits["fresh"])[-1:]
        if rules.times is None and not rules.has_user_folds and problem.spec.committee > 1:
            splits["committee"] = rules.own(max(FOLDS, problem.spec.committee), rng)
        return splits | (rules.nested(rng) if problem.strategy.nests else {})
