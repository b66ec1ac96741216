"""What the terminal, the page and the notebook all say of the findings."""

import math
from collections.abc import Sequence

from autonn.report.frames import input_rows
from autonn.report.wording import counted, model_name, names, number, scored
from autonn.results.findings import Findings
from autonn.results.inputs import Evidence
from autonn.results.scores import ClassFigures, Comparison
from autonn.tables.encoding.filling import HotDeck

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
HARDLY = 0.1
"""A class of which under this share is named is as good as never named."""
HEADLINE_INPUTS = 40
"""More would bury the score, so the rest follow at the end of the answer."""


def standing(baseline: Comparison) -> str:
    if math.isnan(baseline.p_value):
        return "no test"
    if baseline.p_value >= SIGNIFICANT:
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


def answer(findings: Findings) -> list[str]:
    """What was found, how good it is, and whatever must be known before it is trusted."""
    score = f"There is no honest score: {findings.unassessed}."
    if assessment := findings.assessment:
        period = findings.held_out and findings.held_out.period
        rows = "rows that the search never saw" + f" ({period})" * bool(period)
        score = f"On {rows} it has {scored(assessment)}{against(findings)}."
    lead = [*shortfall(findings), found(findings), score, *reference(findings)]
    return [*lead, *cautions(findings), *further_inputs(findings)]


def ranked(findings: Findings) -> list[str]:
    """The model's inputs, the most important first."""
    return [row.input for row in input_rows(findings, only_selected=True)]


def found(findings: Findings) -> str:
    model, target = findings.model, findings.name
    if model.inputs:
        share = f"{len(model.inputs)} of {counted(len(findings.schema.columns), 'column')}"
        network = f"The network {model.topology}, of {counted(model.n_weights, 'weight')},"
        inputs, made = names(ranked(findings), HEADLINE_INPUTS), model.constructed
        using = f" Of these it makes {names(made, len(made))}." * bool(made)
        return f"{network} predicts {target} from {share}: {inputs}.{using}"
    if beats_constant(findings):
        return (
            f"The search found no column that surely predicts {target}, so the model is a constant."
        )
    return f"Nothing beats the constant model: no column was found that predicts {target}."


def further_inputs(findings: Findings) -> list[str]:
    rest = ranked(findings)[HEADLINE_INPUTS:]
    return [f"Its other inputs are {names(rest, len(rest))}."] * (len(rest) > 1)


def reference(findings: Findings) -> list[str]:
    point = findings.fronts.reference
    if point is findings.fronts.pick:
        return []
    size = f"{counted(point.model.n_weights, 'weight')} on {counted(point.n_inputs, 'input')}"
    score = f", and {scored(point.assessment)}" if point.assessment else ""
    return [f"The reference, which the search rates most accurate, has {size}{score}."]


def beats_constant(findings: Findings) -> Comparison | None:
    """The best baseline, if the table shows it with a better score than the constant model's."""
    best, held_out = best_baseline(findings), findings.held_out
    if best is None or held_out is None:
        return None
    constant = held_out.comparisons[0]
    shows = number(best.assessment.score) != number(constant.assessment.score)
    return best if shows and best.lead < constant.lead else None


def against(findings: Findings) -> str:
    best, held_out = best_baseline(findings), findings.held_out
    if best is None or held_out is None:
        return ""
    name, score = model_name(findings, best.model), number(best.assessment.score)
    clear, untested = best.p_value < SIGNIFICANT, math.isnan(best.p_value)
    better = f"{name} does better ({score})" + ", though within chance" * (
        not clear and not untested
    )
    if findings.model.inputs and not predictable(findings):
        constant = number(held_out.comparisons[0].assessment.score)
        if beats_constant(findings):
            return (
                f", no better than the constant model ({constant}), so do not rely on it; {better}"
            )
        return f"; there nothing beats the constant model ({constant}), so do not rely on it"
    if best.lead >= 0 or score == number(held_out.scores.assessment.score):
        relation = "better than" if clear else "against" if untested else "level with"
        return f", {relation} the best comparison, {name} ({score})"
    return f"; {better}"


def shortfall(findings: Findings) -> list[str]:
    if not (short := findings.shortfall):
        return []
    return [
        f"Do not rely on this model: its last training went wrong twice. Its loss is "
        f"{number(short.own)} where validation gave {number(short.validated)}, so the score below "
        "is not its own. Search again with another seed."
    ]


def cautions(findings: Findings) -> list[str]:
    """Each is empty where it does not apply."""
    each = (leak, outliers, too_few_blocks, unnamed_classes, worse_on_test, unused_ids, cut_short)
    return [sentence for caution in each if (sentence := caution(findings))]


def leak(findings: Findings) -> str:
    if not (leaks := findings.data.leaks):
        return ""
    alone = "alone predicts" if len(leaks) == 1 else "each alone predict"
    return (
        f"Possible leak: {names(leaks)} {alone} {findings.name} almost perfectly. "
        "Drop what is not known before the target is."
    )


def outliers(findings: Findings) -> str:
    if not (rows := findings.data.outlying_rows):
        return ""
    listed, them = names(list(map(str, rows))), "them" if len(rows) > 1 else "it"
    which = (
        f"Data rows {listed} have wild values, and were"
        if len(rows) > 1
        else (f"Data row {listed} has a wild value, and was")
    )
    both = findings.held_out and findings.held_out.with_outliers
    return f"{which} left out" + (f"; with {them} the score is {scored(both)}." if both else ".")


def too_few_blocks(findings: Findings) -> str:
    assessment = findings.assessment
    if not assessment or math.isfinite(assessment.low) or math.isnan(assessment.score):
        return ""
    return (
        "Too few independent rows, groups or periods were held out to say how sure that score is."
    )


def unnamed_classes(findings: Findings) -> str:
    figures = findings.held_out and findings.held_out.scores.figures[0]
    if not isinstance(figures, ClassFigures) or not findings.model.inputs:
        return ""
    missed = [
        f"{label} ({row[i]} of {sum(row)})"
        for i, (label, row) in enumerate(
            zip(findings.schema.classes, figures.confusion, strict=True)
        )
        if row[i] < HARDLY * sum(row)
    ]
    if not missed:
        return ""
    return (
        f"It all but never names {names(missed)}, whatever its accuracy of "
        f"{number(figures.accuracy, 3)} suggests: use its probabilities, or give error_costs."
    )


def worse_on_test(findings: Findings) -> str:
    own, test = findings.assessment, findings.test and findings.test.assessment
    if not own or not test:
        return ""
    worse = test.score > own.high if findings.objective.sign > 0 else test.score < own.low
    apart = not test.low <= own.score <= test.high
    return f"On the test table it does clearly worse: {scored(test)}." if worse and apart else ""


def unused_ids(findings: Findings) -> str:
    reasons = findings.data.set_aside
    ids = [name for name in reasons if reasons[name] not in ("empty", "constant", "lists")]
    if findings.model.inputs or not ids:
        return ""
    return f"Set aside as ids or free text, and not searched: {names(ids)}. --keep uses one anyway."


def cut_short(findings: Findings) -> str:
    stopped_by = findings.search.stopped_by
    if stopped_by not in ("time_limit", "interrupt"):
        return ""
    return f"The run {STOPS[stopped_by]}, so a whole one may find more."


def notes(findings: Findings) -> list[str]:
    """Everything else that a reader should know."""
    notices = findings.test.notices if findings.test else []
    return [
        *findings.data.notes,
        *promises(findings),
        *fillings(findings),
        *failures(findings),
        *(f"In the test table: {n}" for n in notices),
    ]


def fillings(findings: Findings) -> list[str]:
    """What follows from filling gaps from other columns."""
    model, found = findings.model, []
    if model.fillers:
        gaps, helpers = names([e.name for e in model.fillers]), [e.name for e in model.helpers]
        found.append(
            f"Gaps in {gaps} are filled from other columns, so the model cannot be exported."
        )
        found += [f"New rows with such a gap also need {names(helpers, 20)}."] * bool(helpers)
    fillers = (each for point in findings.fronts.points for each in point.model.fillers)
    if n_rows := max(
        (len(e.rule.values) for e in fillers if isinstance(e.rule, HotDeck)), default=0
    ):
        found.append(
            f"The model file holds cells of up to {n_rows:,} training rows for each hot deck."
        )
    return found


def promises(findings: Findings) -> list[str]:
    """What holds of the model for any values."""
    schema, positive = findings.schema, findings.objective.positive
    subject = "The prediction"
    if positive is not None:
        subject = f"The probability of {schema.classes[positive]}"
    inputs, found = findings.model.encoder.inputs, []
    for direction, verb in ((1, "falls"), (-1, "rises")):
        if own := [each.name for each in inputs if getattr(each, "direction", 0) == direction]:
            found.append(f"{subject} never {verb} with a rise in {names(own)}.")
    if schema.exposure:
        found.append(f"{subject} is proportional to {schema.exposure}, which new rows must have.")
    return found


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


def decision(findings: Findings) -> str | None:
    """The rule that names a class, where it is not simply the likeliest."""
    factors, positive = findings.model.committee.factors, findings.objective.positive
    if positive is None or len(set(factors.tolist())) < 2:
        return None
    if len(factors) > 2:
        return "The class whose probability times its weight or cost is the largest is named."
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


def groups(rows: Sequence[Evidence]) -> list[str]:
    """A sentence for each set of inputs that stand in for each other."""
    losses = {row.group: row.group_loss_added for row in rows if row.group}
    return [
        f"Without all of {group}, the loss rises by {number(loss, 3)}."
        for group, loss in losses.items()
    ]
