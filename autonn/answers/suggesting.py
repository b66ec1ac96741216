"""Searches a model's inputs for settings that reach a goal, and that training has the like of.

Several runs of CMA-ES (DEAP) go side by side. It learns which inputs have to move together, so it
can follow the narrow band in which correlated inputs pass the check.
"""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from deap import cma

from autonn.answers.rows import EARLIER, Answers
from autonn.answers.settings import Settings
from autonn.errors import AutoNNError, listed
from autonn.results.findings import Findings
from autonn.sampling import Array

N_SETTINGS = 5
"""That are suggested at most."""
RUNS, CHILDREN, GENERATIONS, FIRST_STEP = 6, 24, 70, 0.5
"""The first step is in units of the spread of the training rows."""
CLOSE = 0.002
"""A prediction within this share of the target's range has reached the goal."""
APART = 0.08
"""Two settings differ if some input does by this share of what it may take."""
BEYOND, EXTREME = 0.05, 10
"""The goals "max" and "min" aim this share past the target's range, and no further, since nothing
vouches for a model there. A miss of theirs counts so many times more."""
MISS, DOUBT = 30, 1000
"""What a miss of the goal and a doubt weigh, beside the range of the input that is minimised."""


class Individual(np.ndarray):
    """As DEAP wants it: genes with a `fitness`, of which more is better."""

    fitness: float


@dataclass(frozen=True)
class Tried:
    """genes : (n_rows, n_free); values : the predictions; costs : lower is better"""

    genes: Array
    values: Array
    trusted: Array
    costs: Array


def suggest(
    findings: Findings,
    goal: float | str,
    fixed: Mapping[Any, Any] | None = None,
    within: Mapping[Any, Any] | None = None,
    minimise: str | None = None,
) -> pd.DataFrame:
    if findings.fronts.pick.background is None:
        raise AutoNNError(EARLIER.format("a summary of its training rows"))
    if len(findings.schema.targets) > 1:
        raise AutoNNError("suggest needs a model of one target. Search without shared_inputs.")
    settings = Settings(findings, fixed or {}, within or {})
    if not settings.free:
        raise AutoNNError("The model has no input left to choose. Fix fewer.")
    search = GoalSearch(findings, settings, goal, minimise)
    with np.errstate(all="ignore"):
        genes = different(search.reaching(search.run()))
    answers = Answers(findings, settings.rows(genes))
    results = pd.DataFrame({"prediction": answers.predicted.values[:, search.output]})
    if level := findings.fronts.pick.usual_level:
        results[["low", "high"]] = answers.intervals(level)[:, 0]
    frame = settings.frame(answers.rows)
    return frame.join(results, rsuffix="_")


class GoalSearch:
    def __init__(
        self, findings: Findings, settings: Settings, goal: Any, minimise: str | None
    ) -> None:
        self.findings, self.settings, self.goal = findings, settings, goal
        self.output, self.rng = findings.objective.positive or 0, np.random.default_rng(0)
        low, high = settings.exposure * np.array(findings.schema.target_range or [0, 1])
        self.span = high - low or 1
        if goal not in ("max", "min") and not (isinstance(goal, Real) and math.isfinite(goal)):
            raise AutoNNError(f"The goal is a number, 'max' or 'min', and not {goal!r}.")
        if not isinstance(goal, str) and not low <= goal <= high:
            what = "a probability" if findings.schema.classes else repr(findings.name)
            raise AutoNNError(
                f"The goal {goal:g} lies outside the data: {what} runs from {low:g} to {high:g}."
            )
        ends = {"min": low - BEYOND * self.span, "max": high + BEYOND * self.span}
        self.aim = ends.get(goal, goal)
        self.minimised = None if minimise is None else self.gene_of(minimise)

    def gene_of(self, name: str) -> int:
        settings = self.settings
        if isinstance(self.goal, str):
            raise AutoNNError(f"To minimise {name!r}, give a number as the goal.")
        free = [settings.inputs[i] for i in settings.free]
        genes = {each.name: gene for gene, each in enumerate(free) if each.kind != "category"}
        if (name := settings.names.one(name, "The minimised column")) not in genes:
            raise AutoNNError(
                f"{name!r} is not among the model's numbers that are free: {listed(genes)}."
            )
        return genes[name]

    def tried(self, genes: Array) -> Tried:
        answers, inside = Answers(self.findings, self.settings.rows(genes)), genes.clip(0, 1)
        values = answers.predicted.values[:, self.output]
        # Of settings that do alike, the one that is most like the usual is the surest.
        costs = np.square(inside - self.centre).mean(axis=1)
        miss = np.maximum(np.abs(values - self.aim) / self.span - CLOSE / 2, 0)
        if self.minimised is not None:
            costs = inside[:, self.minimised] + costs / 100
        costs += MISS * miss * (EXTREME if isinstance(self.goal, str) else 1)
        costs += DOUBT * answers.check.excess + np.square(genes - inside).sum(axis=1)
        return Tried(inside, values, answers.check.trusted, costs)

    def run(self) -> Tried:
        """All that was tried. Each run keeps away from the runs before it."""
        typical = self.settings.typical(self.rng)
        self.centre, n_genes = typical.mean(axis=0), typical.shape[1]
        spread = np.cov(typical.T, bias=True).reshape(n_genes, n_genes) + 1e-4 * np.eye(n_genes)
        tried = [self.tried(typical)]
        runs = [
            cma.Strategy(typical[i], FIRST_STEP, lambda_=CHILDREN, cmatrix=spread)
            for i in np.resize(np.argsort(tried[0].costs), RUNS)
        ]
        for _ in range(GENERATIONS):
            # DEAP's own `generate` would draw from NumPy's global stream.
            draws = self.rng.normal(size=(RUNS, CHILDREN, n_genes))
            genes = np.array(
                [r.centroid + r.sigma * z @ r.BD.T for r, z in zip(runs, draws, strict=True)]
            )
            if not np.isfinite(genes).all():
                break
            tried.append(self.tried(genes.reshape(-1, n_genes)))
            centres = np.array([run.centroid for run in runs]).clip(0, 1)
            for k, (run, costs) in enumerate(
                zip(runs, tried[-1].costs.reshape(RUNS, -1), strict=True)
            ):
                gaps = np.abs(genes[k].clip(0, 1)[:, None] - centres[:k]).max(axis=2)
                run.update(
                    individuals(genes[k], costs + np.maximum(2 - gaps / APART, 0).sum(axis=1))
                )
        return Tried(*(np.concatenate(each) for each in zip(*map(astuple, tried), strict=True)))

    def reaching(self, tried: Tried) -> Array:
        """The genes that pass the check and reach the goal, the best first."""
        if not tried.trusted.any():
            best = self.settings.rows(tried.genes[[tried.costs.argmin()]])
            (why,) = Answers(self.findings, best).check.why()
            raise AutoNNError(f"These settings lie outside the data: {why}.")
        good, values = tried.trusted, tried.values[tried.trusted]
        if not isinstance(self.goal, str):
            good = good & (np.abs(tried.values - self.goal) <= CLOSE * self.span)
        if not good.any():
            nearest = values[np.abs(values - self.goal).argmin()]
            raise AutoNNError(
                f"The goal {self.goal:g} lies outside the data. Among settings like those of "
                f"training, the nearest prediction that was found is {nearest:.4g}."
            )
        return self.settings.snapped(
            tried.genes[good][np.argsort(tried.costs[good], kind="stable")]
        )


def individuals(genes: Array, costs: Array) -> list[Individual]:
    found = list(genes.view(Individual))
    for each, cost in zip(found, costs.tolist(), strict=True):
        each.fitness = -cost
    return found


def different(genes: Array) -> Array:
    """The first, and each next that is apart from all those before it."""
    chosen = list[Array]()
    while len(genes) and len(chosen) < N_SETTINGS:
        chosen.append(genes[0])
        genes = genes[np.abs(genes - genes[0]).max(axis=1) >= APART]
    return np.array(chosen)
