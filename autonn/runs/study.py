"""All that is done for one target: its searches, their honest score, and the final models."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from autonn.assessment import diagnostics
from autonn.assessment.metrics import Predictions
from autonn.assessment.score import assess, figures
from autonn.model.findings import Findings
from autonn.model.predictor import Predictor, topology
from autonn.networks.stack import Array
from autonn.runs.comparison import compare, standings
from autonn.runs.examination import chosen_shares, examine
from autonn.runs.problem import Problem
from autonn.runs.scope import Round, Scope
from autonn.runs.settings import Settings
from autonn.strategies.messages import Entry
from autonn.strategies.rounds import together

SCORE_BLOCKS = 400


@dataclass(frozen=True)
class Outcome:
    """`held_rows` are the places in the table of the rows that `held` predicts."""

    findings: Findings
    held: Predictions | None = None
    held_rows: Array | None = None


class Study:
    """With a holdout, one search runs on the other rows and its pick is retrained on all. With
    nested folds, a search on all rows gives the model, and the outer ones only score the procedure.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, rng = problem, np.random.default_rng(problem.brief.seed)
        self.whole = Scope(problem, settings, "all")
        splits = (
            np.zeros((0, 0))
            if problem.method == "none"
            else problem.design.outer(problem.method == "nested", rng)
        )
        self.outer = [Scope(problem, settings, f"fold{i}", roles) for i, roles in enumerate(splits)]
        self.searches = self.outer if problem.method == "holdout" else [self.whole, *self.outer]
        self.lead = self.searches[0]
        self.blocks = problem.design.blocks(SCORE_BLOCKS, rng)
        place = {name: i for i, name in enumerate(problem.cast.offered)}
        self.places = [place[column.name] for column in problem.columns]

    def finish(self, rivals: Sequence[str]) -> Round[Outcome]:
        """One round. What a time limit or an interrupt cuts from it is left out of the findings."""
        problem, lead, entries = self.problem, self.lead, self.lead.refinement.front()
        plans: list[Any] = [
            together(self.predictor(entry, entry is entries[-1]) for entry in entries)
        ]
        if self.outer:
            plans += [
                together(map(self.held_out, self.outer)),
                compare(rivals, self.outer, self.blocks),
            ]
            plans += [examine(lead, self.outer, self.blocks)]
        front, *assessed = yield from together(plans)
        front = [point for point in front if point]
        facts, held, rows = self.facts(front[-1]), None, None
        if assessed:
            held, rows = (
                Predictions.joined(assessed[0]),
                np.concatenate([s.held for s in self.outer]),
            )
            facts |= self.scores(held, rows, assessed[1])
        facts["evidence"] = self.evidence(assessed[2] if assessed else {})
        history = lead.history.columns(
            problem.brief, self.places, self.whole.data.Y.shape[1], len(problem.rows)
        )
        findings = Findings(
            problem.target.names,
            problem.target.classes,
            problem.cast.offered,
            problem.cast.table.named,
            front,
            facts,
            history,
        )
        return Outcome(
            findings,
            held,
            None if rows is None else problem.cast.table.frame.index.to_numpy()[problem.rows[rows]],
        )

    def predictor(self, entry: Entry, essential: bool) -> Round[Predictor | None]:
        committee = yield from self.whole.committee(entry, essential)
        if committee is None:
            return None
        inputs, shape = entry.genome.inputs, entry.genome.architecture
        sizes = self.whole.data.Y.shape[1], len(self.problem.rows)
        return Predictor(
            self.whole.encoder.only(inputs),
            committee,
            topology(shape, len(inputs), *sizes),
            committee.parameters(sizes[1]),
            self.problem.brief.cost(inputs),
            entry.loss,
        )

    def held_out(self, scope: Scope) -> Round[Predictions]:
        """The scope's pick, built as the final model is, on the rows that it never saw."""
        pick = scope.refinement.pick
        committee = yield from scope.committee(pick, essential=True)
        assert committee is not None
        columns = [self.problem.columns[i].take(scope.held) for i in pick.genome.inputs]
        values = committee.predict(
            scope.encoder.only(pick.genome.inputs).encode(columns, len(scope.held))
        )
        return scope.predictions(scope.held, values, self.blocks, committee.decide(values))

    def scores(
        self, held: Predictions, rows: Array, rivals: dict[str, Predictions]
    ) -> dict[str, Any]:
        problem = self.problem
        metric, classes = problem.goal.headline(problem.target.values), problem.target.classes
        witnessed = held.take(np.concatenate([np.isin(s.held, s.witnesses) for s in self.outer]))
        return {
            "assessment": asdict(assess(metric, held, problem.method)),
            "metrics": figures(held, classes),
            "comparisons": standings(metric, witnessed, rivals, problem.method, classes),
            "held_out": diagnostics.held_out(held, problem.goal.rule.positive)
            | {"rows": len(rows)},
        }

    def evidence(self, tested: dict[int, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        shares, columns = chosen_shares(self.lead, self.outer), self.problem.columns
        listed = {*tested, *(() if shares is None else np.flatnonzero(shares).tolist())}
        return {
            columns[i].name: tested.get(i, {}) | ({} if shares is None else {"chosen": shares[i]})
            for i in sorted(listed)
        }

    def facts(self, model: Predictor) -> dict[str, Any]:
        problem, lead = self.problem, self.lead
        goal, cast = problem.goal, problem.cast
        steering, offered = goal.steering(problem.target.values), set(cast.offered)
        columns = [problem.columns[i] for i in lead.refinement.pick.genome.inputs]
        return problem.outline() | {
            "positive": goal.rule.positive,
            "error_costs": goal.costs,
            "search_metric": steering.name,
            "search_sign": steering.sign,
            "priced": problem.brief.assays is not None,
            "fidelity": problem.brief.effort.fidelity,
            "training": asdict(lead.refinement.pick.genome.training),
            "evaluations": len(lead.history),
            "stopped_by": lead.strategy.stopped_by,
            "notes": problem.notes,
            "leaks": problem.leaks,
            "asides": problem.asides,
            "other_columns": [name for name in cast.table.names.names if name not in offered],
            "unassessed": None if self.outer else "the assessment was switched off",
            "curves": diagnostics.response_curves(model, columns, goal.rule.positive),
        }
