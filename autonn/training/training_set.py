"""The rows that one search may see: all of a problem's, or the training rows of an outer fold."""

import zlib
from dataclasses import replace
from functools import cached_property

import numpy as np

from autonn.model.calibration import Calibration, floor_of
from autonn.networks.stack import Array
from autonn.problem.metrics import spread_of
from autonn.problem.problem import Problem
from autonn.problem.splits import FOLDS, SplitRules
from autonn.strategies.messages import HELD_BACK
from autonn.tables.columns import Taken
from autonn.tables.encoding.category import Category
from autonn.tables.encoding.encoder import Encoder
from autonn.tables.screening.copies import NearCopies
from autonn.training.cost_model import CostModel
from autonn.training.data import TrainingData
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

    @cached_property
    def to_units(self) -> Calibration:
        truth = self.rules.truth
        if truth.ndim == 1:
            return Calibration(np.zeros(0), np.zeros(0), classify=True)
        return Calibration(spread_of(truth), truth.mean(axis=0), False, floor_of(truth))

    @cached_property
    def Y(self) -> Array:
        """The target as networks see it: standardised, or indicators of the classes."""
        truth, n_classes = self.rules.truth, len(self.problem.target.classes)
        if n_classes:
            return np.eye(n_classes, dtype=np.float32)[truth, n_classes == 2 :]
        return ((truth - self.to_units.offset) / self.to_units.gain).astype(np.float32)

    @cached_property
    def encoding(self) -> Encoded:
        problem, columns = self.problem, Taken(self.problem.columns, self.rows)
        encoder = Encoder.fit(columns, self.spec.space.preparation, problem.dataset.time_column)
        if not any(isinstance(each, Category) and each.needs_effects for each in encoder.inputs):
            return Encoded(encoder, encoder.compact(columns, len(self.Y)))
        folds = self.rules.fold_numbers(EFFECT_FOLDS, np.random.default_rng([self.seed, 1]))
        return with_effects(encoder, columns, self.Y, problem.weights[self.rows], folds)

    @property
    def encoder(self) -> Encoder:
        return self.encoding.encoder

    def encoded(self, rows: Array) -> Array:
        """Other rows of the problem, by what these have taught the encoder."""
        return self.encoder.encode(Taken(self.problem.columns, rows), len(rows))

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
            Y=self.Y,
            to_units=self.to_units,
            weights=problem.weights[self.rows],
            splits=self.splits(rules, rng),
            blocks=rules.blocks(SEARCH_BLOCKS, rng),
            places=problem.rows[self.rows],
            metric=problem.objective.steering(rules.truth),
            rule=problem.objective.rule,
            seed=self.seed,
            memory=problem.memory,
        )

    def splits(self, rules: SplitRules, rng: np.random.Generator) -> dict[str, Array]:
        problem, n_folds = self.problem, self.spec.space.restarts
        splits = {name: rules.inner(n_folds, rng) for name in ("search", "fresh")}
        splits[HELD_BACK] = rules.merged(splits["fresh"])[-1:]
        if rules.times is None and not rules.has_user_folds and problem.spec.committee > 1:
            splits["committee"] = rules.own(max(FOLDS, problem.spec.committee), rng)
        return splits | (rules.nested(rng) if problem.strategy.nests else {})
