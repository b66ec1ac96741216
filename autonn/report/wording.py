"""The names and numbers that the terminal, the page and the notebook all show."""

import math
from collections.abc import Sequence

from autonn.results.findings import Findings
from autonn.results.review import Agreement, Estimate
from autonn.results.scores import Assessment, ClassFigures, Figures, figures_by_name

METRICS = {
    "log_loss": "log loss", "rmse": "RMSE", "standardised_rmse": "standardised RMSE", "mae": "MAE",
    "rae": "RAE", "rrse": "RRSE", "r2": "R²", "auc": "AUC", "roc_auc": "AUC",
    "cost": "cost per row", "poisson_deviance": "Poisson deviance",
    "tweedie_deviance": "Tweedie deviance",
    "within_0": "exact", "within_1": "within 1", "within_2": "within 2", "within_3": "within 3",
}  # fmt: skip
METHODS = {"nested": "nested cross-validation", "holdout": "a holdout", "test": "the test table"}
MODELS = {
    "constant": "the constant model",
    "boosting": "gradient boosting",
    "all inputs": "the reference's network on all inputs",
    "stepwise": "stepwise regression",
    "entropy tree": "the entropy tree",
    "SVM": "the SVM",
}
NUMBERS = {
    "linear": "scaled",
    "linear-bins": "scaled, and each also as up to 16 straight pieces that go on past the data",
    "plain": "scaled, with outliers squashed",
    "bins": "scaled, and each also as up to 8 straight pieces",
    "fine-bins": "scaled, and each also as up to 20 straight pieces",
    "coarse-bins": "scaled, and each also as up to 3 straight pieces",
    "log": "as logarithms, where they are never negative",
    "whitened": "decorrelated",
    "mixed": "each in its own way",
}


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


def loss_title(findings: Findings) -> str:
    minus = "minus " * (findings.objective.sign < 0)
    return f"{minus}{metric_name(findings.objective.metric)} in the search"


def model_name(findings: Findings, name: str) -> str:
    if name == "linear" and findings.schema.exposure:
        return (
            "Poisson regression" if "poisson" in findings.objective.metric else "Tweedie regression"
        )
    if name == "linear":
        return "logistic regression" if findings.schema.classes else "linear regression"
    return MODELS.get(name, name)


def scored(assessment: Assessment) -> str:
    score, low, high = map(number, (assessment.score, assessment.low, assessment.high))
    interval = f"95% interval {low} to {high}" if math.isfinite(assessment.low) else "no interval"
    return f"{metric_name(assessment.metric)} {score} ({interval})"


def names(items: Sequence[str], most: int = 8) -> str:
    if len(items) > most + 1:
        return f"{', '.join(items[:most])} and {len(items) - most} more"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def plain_figures(figures: Figures) -> list[tuple[str, str]]:
    return [
        (metric_name(name), number(value, 3 if abs(value or 0) < 10 else 4))
        for name, value in figures_by_name(figures).items()
        if not isinstance(value, list)
    ]


def estimated(estimate: Estimate, digits: int = 3) -> str:
    value, low, high = (number(x, digits) for x in (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})" if math.isfinite(estimate.low) else value


def agreement_figures(found: Agreement) -> list[tuple[str, str]]:
    named = {
        "AUC": found.auc,
        "Brier score": found.brier,
        "calibration intercept": found.intercept,
        "calibration slope": found.slope,
    }
    return [(name, estimated(each)) for name, each in named.items() if math.isfinite(each.value)]


def mean_titles(findings: Findings) -> tuple[str, str]:
    """Of the mean truth and the mean prediction in a subgroup."""
    if (positive := findings.objective.positive) is None:
        return "mean actual", "mean predicted"
    return f"share of {findings.schema.classes[positive]}", "predicted share"


def rate_names(findings: Findings) -> list[str]:
    """For each class, what the share of its rows that are named rightly is called."""
    classes, positive = findings.schema.classes, findings.objective.positive
    is_other = [len(classes) == 2 and i != positive for i in range(len(classes))]
    return ["specificity" if other else "sensitivity" for other in is_other]


def rates(findings: Findings, figures: ClassFigures) -> str:
    named = zip(rate_names(findings), figures.hit_rates, findings.schema.classes, strict=True)
    return names([f"{name} {number(rate, 3)} (for {label})" for name, rate, label in named], 12)
