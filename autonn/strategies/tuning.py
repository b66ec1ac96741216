"""Optuna, asked for a batch of trainings at a time so that they can train together."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from autonn.errors import warnings_off
from autonn.networks.families import FAMILIES
from autonn.networks.stack import Training
from autonn.strategies.messages import Scored
from autonn.strategies.spec import SearchSpec

LARGE = 4000
"""Past this many parameters, a network may be lengthened less."""
LARGE_SHARE, ALWAYS_ALLOWED = 0.3, 2.5
"""Even the largest gets this share of the effort's longest training, and this length."""
STARTUP_TRIALS = 4
"""Results that Optuna needs before its model beats chance; a batch has at least as many."""
UNDERFIT: list[dict[str, float]] = [
    {"length": 2.5, "input_penalty": 0.7},
    {"length": 2.5, "input_penalty": 1.5},
    {"length": 2, "input_penalty": 0.15, "learning_rate": 1.5},
    {"length": 8, "input_penalty": 0.6},
]
OVERFIT: list[dict[str, float]] = [
    {"length": 0.5, "weight_decay": 10},
    {"input_penalty": 2.2},
    {"length": 0.6, "learning_rate": 0.4, "input_penalty": 1.5},
    {"length": 2, "input_penalty": 2, "weight_decay": 5},
]
"""The first trials, as factors on the training so far: for a network that was still improving
when its training ended, and for one that had long been past its best."""


class Tuner:
    def __init__(self, spec: SearchSpec, start: Scored, rng: np.random.Generator) -> None:
        self.rng, self.base = rng, start.genome.training
        self.ranges = {name: spec.space.ranges[name] for name in spec.space.tune}
        if "length" in self.ranges:
            low, high = self.ranges["length"]
            longest = spec.effort.longest * min(
                1, max(LARGE_SHARE, LARGE / (1 + start.result.parameters))
            )
            longest = max(longest, ALWAYS_ALLOWED)
            self.ranges["length"] = low, max(low, min(high, longest))
        shape = start.genome.architecture
        descends = FAMILIES[shape.family].descends and not shape.is_solved
        self.left = spec.effort.trials if self.ranges and descends else 0
        self.batch = max(STARTUP_TRIALS, spec.effort.trials // 3)
        self.first = UNDERFIT if start.result.fit.stop_at > 0.5 else OVERFIT
        self.asked: list[dict[str, Any]] = []
        self.told = [(self.scaled({}), start.result.loss)]

    def scaled(self, factors: dict[str, float]) -> dict[str, float]:
        return {
            name: min(max(getattr(self.base, name) * factors.get(name, 1), low), high)
            for name, (low, high) in self.ranges.items()
        }

    def ask(self) -> list[Training]:
        count = min(self.batch, self.left)
        self.left -= count
        self.asked = [self.scaled(each) for each in self.first[len(self.told) - 1 :][:count]]
        if len(self.asked) < count:
            self.asked += self.sampled(count - len(self.asked))
        return [self.training(values) for values in self.asked]

    def tell(self, losses: list[float]) -> None:
        self.told += zip(self.asked, losses, strict=True)

    def training(self, values: dict[str, Any]) -> Training:
        rounded: dict[str, Any] = {name: float(f"{value:.2g}") for name, value in values.items()}
        if "batch_size" in values:
            rounded["batch_size"] = 2 ** max(0, round(math.log2(values["batch_size"])))
        return replace(self.base, **rounded)

    def sampled(self, count: int) -> list[dict[str, Any]]:
        """From a new study each time, so that what is asked depends only on what was told."""
        import optuna

        spans: dict[str, Any] = {
            name: optuna.distributions.FloatDistribution(*ends, log=True)
            for name, ends in self.ranges.items()
        }
        with warnings_off(optuna.exceptions.ExperimentalWarning):
            sampler = optuna.samplers.TPESampler(
                n_startup_trials=STARTUP_TRIALS,
                constant_liar=True,
                seed=int(self.rng.integers(2**31)),
            )
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(sampler=sampler)
        optuna.logging.set_verbosity(verbosity)
        study.add_trials(
            optuna.trial.create_trial(params=values, distributions=spans, value=loss)
            for values, loss in self.told
        )
        return [study.ask(spans).params for _ in range(count)]
