"""Sentences for a reviewer: of calibration, stability, drift, and the methods of this run."""

import math

from autonn.report import sentences
from autonn.report.wording import counted, metric_name, model_name, names, number
from autonn.results.findings import Findings
from autonn.results.inputs import UNUSED, Evidence
from autonn.results.review import Agreement, Drift
from autonn.results.scores import Scores

SHIFTED, SHIFTED_FAR = 0.1, 0.25
"""The customary limits on a population stability index."""
NEGLIGIBLE_JOINT = 0.01
"""Below this share, two inputs are said to add up."""
MEANINGS = {
    "log_loss": "Log loss is the mean of minus the logarithm of the probability that was given to "
    "the true class: 0 is perfect, and tossing a coin between two classes gives 0.69.",
    "rmse": "RMSE is the root of the mean squared error: a typical miss, in the target's units.",
    "standardised_rmse": "Standardised RMSE is a typical miss, in standard deviations.",
    "poisson_deviance": "Deviance is the loss that suits counts: 0 is perfect.",
    "tweedie_deviance": "Deviance is the loss that suits amounts that are often 0: 0 is perfect.",
}
SHAPES = {
    "linear": "so it is a regression, with a straight line for each number",
    "additive": "so it adds up curves, and each input has its own",
}
AFTER_SELECTION = (
    "The intervals are those of an ordinary regression on these inputs. They follow a selection on "
    "the same rows and do not allow for it, so they are too kind to a weak input."
)


def glossary(findings: Findings) -> list[str]:
    """Of the words in the answer."""
    model, found = findings.model, []
    if model.inputs and model.committee.architecture.family == "mlp":
        sizes, kind = model.topology.replace(",", "").split()[:2]
        first, *hidden, last = sizes.split("-")
        layers = f"no hidden layer, {SHAPES.get(kind)}"
        layers += ", as does each ratio or product" * bool(model.constructed)
        if hidden:
            layers = f"{' and then '.join(hidden)} hidden {kind} unit{'s' * (hidden != ['1'])}"
            layers += ", and a straight path that skips them" * model.committee.architecture.skip
        ends = f"{counted(int(first), 'input')} and {counted(int(last), 'output')}"
        found.append(f"{sizes} counts the units of each layer: it has {ends}, with {layers}.")
    if findings.assessment and findings.assessment.metric in MEANINGS:
        found.append(MEANINGS[findings.assessment.metric])
    return found


def advice(findings: Findings) -> str:
    """What to do where a comparison model or the reference did better."""
    best, own, reference = (
        sentences.best_baseline(findings),
        findings.assessment,
        findings.fronts.reference,
    )
    if not (best and own) or best.lead >= 0:
        return ""
    name, sign = model_name(findings, best.model), findings.objective.sign
    if not best.p_value < sentences.SIGNIFICANT:
        return f"The lead of {name} may be chance, so these rows give no reason to prefer it."
    if best.model == "constant":
        return "Do not use this model. Look for other columns, or for more rows."
    lead = "If accuracy matters more than size"
    if reference.assessment and sign * (reference.assessment.score - best.assessment.score) <= 0:
        return f"{lead}, take the reference (--reference), which scores as well as {name}."
    if best.model == "all inputs":
        return f"{lead}, search again with more columns in --keep, or with --effort thorough."
    return f"{lead}, use {name}, or search again with --effort thorough --tolerance 0."


def plain_verdict(row: Evidence) -> str:
    if row.replaceable_by:
        return f"vital, but {row.replaceable_by} would do"
    if row.verdict != UNUSED:
        return row.verdict
    return "can be dropped, but not with all its group" if row.group else "can be dropped"


def stability(findings: Findings) -> str:
    shares = {n: findings.evidence.get(n, Evidence()).chosen for n in sentences.ranked(findings)}
    shares = {name: share for name, share in shares.items() if math.isfinite(share)}
    if not (shares and findings.assessment):
        return ""
    nested = findings.assessment.method == "nested"
    each = "the repeated searches" if nested else "the search's folds"
    always = sum(share == 1 for share in shares.values())
    text = f"All {each} chose {always} of the {counted(len(shares), 'input')}."
    if rare := [name for name, share in shares.items() if share < 0.5]:
        text += f" Fewer than half of them chose {names(rare)}: other rows may well give others."
    return text


def calibration(findings: Findings, scores: Scores) -> list[str]:
    """A sentence for each output."""

    def of(name: str, found: Agreement) -> str:
        observed, expected = number(found.observed), number(found.expected)
        means = f"the mean of {name} is {observed}, and it predicts {expected}"
        if (positive := findings.objective.positive) is not None:
            share = f"{name} is {findings.schema.classes[positive]} in {found.observed:.1%} of rows"
            means = f"{share}, and it predicts {found.expected:.1%}"
        level = "is not clearly too high or too low"
        if found.intercept.low > 0 or found.intercept.high < 0:
            level = "under-predicts" if found.intercept.value > 0 else "over-predicts"
        elif math.isnan(found.intercept.low):
            return f"{means[0].upper()}{means[1:]}." if positive is None else f"{means}."
        spread = " Its predictions are too extreme." * (found.slope.high < 1)
        spread += " Its predictions are too cautious." * (found.slope.low > 1)
        return f"The model {level}: {means}.{spread}"

    return [of(*pair) for pair in zip(findings.schema.targets, scores.agreement, strict=False)]


def shift(drift: Drift) -> str:
    if drift.index <= max(SHIFTED, drift.chance):
        return "none clear"
    return "large" if drift.index > SHIFTED_FAR else "moderate"


def drifted(scores: Scores) -> str:
    if moved := [each.trained.name for each in scores.drift if shift(each) != "none clear"]:
        return f"These rows differ from those of training in {names(moved)}."
    return "No input has clearly drifted from training." if scores.drift else ""


def methods(findings: Findings) -> str:
    """Every statement is read from the run's own records."""
    model, provenance, history = findings.model, findings.provenance, findings.search.history
    settings, roles, positive = provenance.settings, provenance.roles, findings.objective.positive
    version = provenance.versions.get("autonn", "")
    found = [
        f"We modelled {findings.name} in {counted(findings.data.rows, 'row')} "
        f"from {counted(len(findings.schema.columns), 'candidate column')}, "
        f"with autonn {version} (seed {settings.random_state})."
    ]
    if outlying := findings.data.outlying_rows:
        found.append(f"It left out {counted(len(outlying), 'row')} for a wild value.")
    if gaps := [name for name in model.inputs if name in findings.schema.with_gaps]:
        found.append(
            f"Rows with a gap in {names(gaps)} were kept; "
            "what stands for a gap was learnt from training rows alone."
        )
    if roles.weight:
        found.append(f"Rows were weighted by {roles.weight}.")
    compared = f"{counted(len(history), 'evaluation')} of inputs and architectures"
    found.append(
        f"The search made {compared}, steered by {metric_name(findings.objective.metric)}, and "
        f"{sentences.STOPS[findings.search.stopped_by]}."
    )
    if any(
        n for stage, n in zip(history.stage, history.generation, strict=True) if stage == "evolve"
    ):
        found.append(
            "It first found an accurate reference model. A genetic algorithm then evolved small "
            "networks against the reference's predictions."
        )
    found.append(
        f"The model reported here is {model.topology}, with {counted(model.n_weights, 'weight')} "
        f"on {counted(len(model.inputs), 'input')}."
    )
    found += sentences.promises(findings)
    if roles.group:
        found.append(f"Rows with the same {roles.group} stayed on one side of every split.")
    if not (assessment := findings.assessment):
        return " ".join([*found, f"It was not assessed: {findings.unassessed}."])
    held_out = findings.held_out
    rows = counted(held_out.scores.rows, "row") if held_out else "rows"
    rows += f" ({held_out.period})" if held_out and held_out.period else ""
    found.append(
        "The whole search was repeated in each outer fold of a nested cross-validation, and "
        f"scored on the {rows} that those folds held out."
        if assessment.method == "nested"
        else f"It was scored once on {rows} that the search never saw, then trained on all rows."
    )
    if settings.time:
        found.append("Every split trained on earlier rows and scored later ones.")
    if math.isfinite(assessment.low):
        unit = "stretches of time" if settings.time else "groups" if roles.group else "rows"
        widened = ", widened for the overlap of the folds" * (assessment.method == "nested")
        found.append(f"The score's 95% interval is a bootstrap over {unit}{widened}.")
    if held_out:
        others = names([model_name(findings, each.model) for each in held_out.comparisons], 12)
        found.append(f"It was compared on held-out rows with {others}.")
        if positive is not None and held_out.scores.agreement:
            label = findings.schema.classes[positive]
            found.append(f"Calibration, the Brier score and AUC are of {label} against the rest.")
    if findings.test:
        found.append(f"A second table of {counted(findings.test.rows, 'row')} was scored too.")
    return " ".join(found)
