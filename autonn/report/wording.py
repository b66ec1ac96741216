"""The sentences and figures that the terminal, the page and the notebook all show."""

import math
from collections.abc import Sequence

from autonn.results.findings import Findings
from autonn.results.scores import Assessment, Comparison, Figures, figures_by_name

METRICS = {
    "log_loss": "log loss", "rmse": "RMSE", "standardised_rmse": "standardised RMSE", "mae": "MAE",
    "rae": "RAE", "rrse": "RRSE", "r2": "R²", "auc": "AUC", "roc_auc": "AUC",
    "cost": "cost per row",
    "within_0": "exact", "within_1": "within 1", "within_2": "within 2", "within_3": "within 3",
}  # fmt: skip
METHODS = {"nested": "nested cross-validation", "holdout": "a holdout", "test": "the test table"}
MODELS = {
    "constant": "the constant model",
    "boosting": "gradient boosting",
    "all inputs": "the same network on all inputs",
    "stepwise": "stepwise regression",
    "entropy tree": "the entropy tree",
    "SVM": "the SVM",
}
NUMBERS = {
    "linear": "scaled",
    "plain": "scaled, with outliers squashed",
    "bins": "scaled, and each also as up to 8 straight pieces",
    "fine-bins": "scaled, and each also as up to 20 straight pieces",
    "whitened": "decorrelated",
}
STOPS = {
    "finished": "ran to its end",
    "generations": "ran all its generations",
    "budget": "used up its budget",
    "patience": "stopped on a plateau",
    "exhausted": "ran out of new candidates",
    "time_limit": "was cut short by its time limit",
    "interrupt": "was interrupted",
}
SIGNIFICANT = 0.05
"""The p-value below which a difference counts as clear; it matches the 95% intervals."""
UNCLEAR = "no clear difference"


def number(value: float | None, digits: int = 4) -> str:
    if value is None or not math.isfinite(value):
        return "n/a"
    return (
        f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def metric_name(name: str) -> str:
    return METRICS.get(name, name.replace("_", " "))


def model_name(findings: Findings, name: str) -> str:
    if name == "linear":
        return "logistic regression" if findings.schema.classes else "linear regression"
    return MODELS.get(name, name)


def scored(assessment: Assessment) -> str:
    score, low, high = map(number, (assessment.score, assessment.low, assessment.high))
    return f"{metric_name(assessment.metric)} {score} (95% interval {low} to {high})"


def names(items: Sequence[str], most: int = 8) -> str:
    if len(items) > most + 1:
        return f"{', '.join(items[:most])} and {len(items) - most} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def standing(baseline: Comparison) -> str:
    if not baseline.p_value < SIGNIFICANT:
        return UNCLEAR
    return "worse than the network" if baseline.lead > 0 else "better than the network"


def best_baseline(findings: Findings) -> Comparison | None:
    comparisons = findings.held_out.comparisons if findings.held_out else []
    scored = [each for each in comparisons if math.isfinite(each.lead)]
    return min(scored, key=lambda each: each.lead, default=None)


def predictable(findings: Findings) -> bool:
    """Whether the search kept an input, and held-out rows do not side with the constant model."""
    beaten = findings.held_out and findings.held_out.comparisons[0].lead <= 0
    return bool(findings.model.inputs) and not beaten


def answer(findings: Findings) -> tuple[str, str]:
    """What was found, and how good it is."""
    model, target = findings.model, findings.name
    share = f"{len(model.inputs)} of {counted(len(findings.schema.columns), 'column')}"
    found = f"The network {model.topology} predicts {target} from {share}: {names(model.inputs)}."
    if not model.inputs:
        found = f"Nothing beats the constant model: no column was found that predicts {target}."
    if not findings.assessment:
        return found, f"There is no honest score: {findings.unassessed}."
    score = scored(findings.assessment)
    return found, f"On rows that the search never saw it has {score}{against(findings)}."


def against(findings: Findings) -> str:
    best, held_out = best_baseline(findings), findings.held_out
    if best is None or held_out is None:
        return ""
    name, score = model_name(findings, best.model), number(best.assessment.score)
    clear = standing(best) != UNCLEAR
    if findings.model.inputs and not predictable(findings):
        constant = number(held_out.comparisons[0].assessment.score)
        return f"; there nothing beats the constant model ({constant}), so do not rely on it"
    if best.lead >= 0 or score == number(held_out.scores.assessment.score):
        return f", {'better than' if clear else 'level with'} the best comparison, {name} ({score})"
    return f"; {name} does better ({score})" + ", though within chance" * (not clear)


def winner(findings: Findings) -> str:
    best = best_baseline(findings)
    if best is None:
        return "No comparison model was scored."
    name, p_value = model_name(findings, best.model), number(best.p_value, 2)
    first = "the network" if best.lead >= 0 else name
    return f"Winner: {first} (paired test of the network against {name}: p = {p_value})."


def failures(findings: Findings) -> list[str]:
    """A sentence for each baseline that could not be fitted."""
    failed = findings.held_out.failures if findings.held_out else {}
    return [
        f"No comparison with {model_name(findings, name)}: {reason.splitlines()[0].rstrip('.')}."
        for name, reason in failed.items()
    ]


def plain_figures(figures: Figures) -> list[tuple[str, str]]:
    return [
        (metric_name(name), number(value, 3 if abs(value or 0) < 10 else 4))
        for name, value in figures_by_name(figures).items()
        if not isinstance(value, list)
    ]


def decision(findings: Findings) -> str | None:
    """The rule that names a class, where it is not simply the likeliest."""
    factors, positive = findings.model.committee.factors, findings.objective.positive
    if positive is None or len(set(factors.tolist())) < 2:
        return None
    if len(factors) > 2:
        return "The class with the least expected cost is named."
    threshold = factors[1 - positive] / factors.sum()
    return f"{findings.schema.classes[positive]} is named from a probability of {threshold:.3g}."


def search_line(findings: Findings) -> str:
    evaluations = counted(len(findings.search.history), "evaluation")
    ending, seconds = STOPS[findings.search.stopped_by], findings.provenance.seconds
    return f"The search {ending}, after {evaluations}; the run took {seconds:.1f} s."


def served(all_findings: Sequence[Findings]) -> dict[str, list[str]]:
    """The targets that each input serves, the busiest input first."""
    targets: dict[str, list[str]] = {}
    for findings in filter(predictable, all_findings):
        for name in findings.model.inputs:
            targets.setdefault(name, []).append(findings.name)
    return dict(sorted(targets.items(), key=lambda item: -len(item[1])))
