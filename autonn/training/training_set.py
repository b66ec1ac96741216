"""The rows that one search may see: all of a problem's, or the training rows of an outer fold."""

import zlib
from dataclasses import replace
from functools import cached_property

import numpy as np

from autonn.networks.stack import Array
from autonn.problem.metrics import spread_of
from autonn.problem.problem import Problem
from autonn.problem.splits import FOLDS, SplitRules
from autonn.tables.encoder import Encoder
from autonn.training.cost_model import CostModel
from autonn.training.data import TrainingData

SEARCH_BLOCKS = 32
"""Blocks of rows over which two candidates' losses are paired; enough for a standard error."""


class TrainingSet:
    """Everything that steers the search, the encoder included, is made from `rows` alone."""

    def __init__(self, problem: Problem, label: str, rows: Array | slice = slice(None)) -> None:
        self.problem, self.rows, self.name = problem, rows, f"{problem.target.name}/{label}"
        self.seed = zlib.crc32(f"{problem.spec.seed}/{label}".encode())
        self.spec = replace(problem.spec, seed=self.seed)

    @cached_property
    def encoder(self) -> Encoder:
        columns = (column.take(self.rows) for column in self.problem.columns)
        return Encoder.fit(columns, self.spec.space.preparation)

    def encoded(self, rows: Array | slice) -> Array:
        """Any of the problem's rows, by what these have taught the encoder."""
        columns = (column.take(rows) for column in self.problem.columns)
        return self.encoder.encode(columns, len(self.problem.rows[rows]))

    @cached_property
    def cost_model(self) -> CostModel:
        return CostModel(self.data)

    @cached_property
    def data(self) -> TrainingData:
        problem, rng = self.problem, np.random.default_rng(self.seed)
        rules, objective = problem.rules.take(self.rows), problem.objective
        truth, weights = rules.truth, problem.weights[self.rows]
        centre = scale = np.zeros(0)
        sample_order, training = rng.permutation(len(truth)), weights
        if n_classes := len(problem.target.classes):
            Y = np.eye(n_classes, dtype=np.float32)[truth, n_classes == 2 :]
            training = weights * np.array(objective.class_weights)[truth]
        else:
            centre, scale = truth.mean(axis=0), spread_of(truth)
            Y = ((truth - centre) / scale).astype(np.float32)
        splits = self.splits(rules, rng)
        return TrainingData(
            Z=self.encoded(self.rows),
            owners=self.encoder.owners,
            numeric=self.encoder.numeric,
            truth=truth,
            Y=Y,
            centre=centre,
            scale=scale,
            weights=training,
            score_weights=weights if objective.scorer else training,
            blocks=rules.blocks(SEARCH_BLOCKS, rng),
            sample_order=sample_order,
            splits=splits,
            metric=objective.steering(truth),
            rule=objective.rule,
            seed=self.seed,
            memory=problem.memory,
        )

    def splits(self, rules: SplitRules, rng: np.random.Generator) -> dict[str, Array]:
        problem, n_folds = self.problem, self.spec.space.restarts
        splits = {name: rules.inner(n_folds, rng) for name in ("search", "fresh")}
        if rules.times is None and problem.committee > 1:
            splits["committee"] = rules.own(max(FOLDS, problem.committee), rng)
        return splits | (rules.nested(rng) if problem.strategy.nests else {})
