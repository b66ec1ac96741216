"""Findings as plain text."""

import math
from collections.abc import Iterable, Sequence

from autonn.errors import printable
from autonn.report import frames, review, sentences, wording
from autonn.report.wording import number
from autonn.results.findings import Findings
from autonn.results.review import Estimate
from autonn.results.scores import ClassFigures, Comparison, Scores


def aligned(rows: Iterable[Sequence[object]], indent: str = "  ") -> list[str]:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def summary(all_findings: Sequence[Findings]) -> str:
    blocks = [one_target(findings) for findings in all_findings]
    if len(all_findings) > 1:
        blocks.append(overview(all_findings))
    return printable("\n\n".join("\n".join(block) for block in blocks))


def one_target(findings: Findings) -> list[str]:
    model, test = findings.model, findings.test
    numbers, size = model.committee.architecture.numbers, model.committee.size
    weights = wording.counted(model.n_weights, "weight") + f" in {size} networks" * (size > 1)
    rows = [
        (
            "Target",
            f"{findings.name} ({findings.task}, {wording.counted(findings.data.rows, 'row')})",
        ),
        ("Inputs", ", ".join(model.inputs) or "none"),
        ("Topology", f"{model.topology} ({weights}; numbers: {numbers})"),
    ]
    if findings.objective.priced:
        rows.append(("Cost", number(model.cost)))
    if assessment := findings.assessment:
        method = wording.METHODS[assessment.method]
        rows.append(("Score", f"{wording.scored(assessment)}, from {method}"))
    if held_out := findings.held_out:
        baselines = [
            f"{bare_name(findings, each.model)} {number(each.assessment.score)}"
            for each in held_out.comparisons
        ]
        rows += [
            ("Against", ", ".join(baselines)),
            *figure_rows(findings, held_out.scores),
        ]
    if rule := sentences.decision(findings):
        rows.append(("Decision", rule))
    if test:
        n_rows = wording.counted(test.rows, "row")
        rows.append(("Test table", f"{wording.scored(test.assessment)}, on {n_rows}"))
        rows += [("", each) for each in review.calibration(findings, test)]
    if advice := review.advice(findings):
        rows.append(("Advice", advice))
    rows.append(("Search", sentences.search_line(findings)))
    rows += [("Note", note) for note in sentences.notes(findings)]
    return [*sentences.answer(findings), "", *aligned(rows), *evidence(findings)]


def bare_name(findings: Findings, baseline: str) -> str:
    return wording.model_name(findings, baseline).removeprefix("the ")


def figure_rows(findings: Findings, scored: Scores) -> list[tuple[str, str]]:
    rows, targets = [], findings.schema.targets

    def add(title: str, target: str, figures: Sequence[tuple[str, str]]) -> None:
        text = ", ".join(f"{name} {value}" for name, value in figures)
        rows.append((title, f"{target}: {text}" if len(targets) > 1 else text))

    for name, figures in zip(targets, scored.figures, strict=True):
        add("Metrics", name, wording.plain_figures(figures))
        if isinstance(figures, ClassFigures):
            rows.append(("Classes", wording.rates(findings, figures)))
    classes = findings.schema.classes
    title = f"For {classes[findings.objective.positive or 0]}" if len(classes) > 2 else "Agreement"
    for name, found in zip(targets, scored.agreement, strict=False):
        add(title, name, wording.agreement_figures(found))
    return rows


def evidence(findings: Findings) -> list[str]:
    tested = [row for row in frames.input_rows(findings) if math.isfinite(row.loss_added)]
    rows = [["input", "loss added without it", "verdict"]]
    for row in tested:
        interval = f" ({number(row.low, 2)} to {number(row.high, 2)})" * math.isfinite(row.low)
        rows.append([row.input, number(row.loss_added, 3) + interval, row.verdict])
    groups = [f"  {sentence}" for sentence in sentences.groups(tested)]
    return ["", *aligned(rows), *groups] if tested else []


def overview(all_findings: Sequence[Findings]) -> list[str]:
    rows = [(name, ", ".join(targets)) for name, targets in sentences.served(all_findings).items()]
    hopeless = [findings.name for findings in all_findings if not sentences.predictable(findings)]
    lines = ["Which inputs serve which target", *aligned(rows)]
    return lines + [f"Cannot be predicted from this table: {', '.join(hopeless)}"] * bool(hopeless)


def scores(findings: Findings, scored: Scores) -> str:
    """What `autonn score` prints."""
    rows = [
        ("Target", f"{findings.name} ({wording.counted(scored.rows, 'row')})"),
        ("Score", wording.scored(scored.assessment)),
        *figure_rows(findings, scored),
        *(("Calibration", each) for each in review.calibration(findings, scored)),
        *(("Drift", each) for each in [review.drifted(scored)] if each),
    ]
    lines, classes = aligned(rows, ""), findings.schema.classes
    if isinstance(figures := scored.figures[0], ClassFigures):
        body = ([label, *row] for label, row in zip(classes, figures.confusion, strict=True))
        lines += ["", *aligned([["actual \\ predicted", *classes], *body], "")]
    if scored.subgroups:
        metric = wording.metric_name(scored.assessment.metric)
        table = [[scored.by, "rows", metric, *wording.mean_titles(findings)]]
        for each in scored.subgroups:
            score, targets = each.assessment, findings.schema.targets
            estimate = wording.estimated(Estimate(score.score, score.low, score.high))
            for target, found in zip(targets, each.agreement, strict=True):
                label = each.label + f": {target}" * (len(targets) > 1)
                means = number(found.observed), number(found.expected)
                table.append([label, f"{each.rows:,}", estimate, *means])
        lines += ["", *aligned(table, "")]
    return printable("\n".join(lines))


def league(findings: Findings) -> str:
    """What `autonn compare` prints."""
    assert findings.held_out
    own, figures = findings.held_out.scores.assessment, findings.held_out.scores.figures[0]
    accuracy = figures.accuracy if isinstance(figures, ClassFigures) else math.nan
    ours = Comparison(f"network {findings.model.topology}", own, 0, math.nan, accuracy)
    rows = [["model", wording.metric_name(own.metric), "95% interval", "accuracy", "p", ""]]
    everyone = [ours, *findings.held_out.comparisons]
    for each in sorted(everyone, key=lambda each: each.lead if math.isfinite(each.lead) else 0):
        test = ["", ""] if each is ours else [number(each.p_value, 2), sentences.standing(each)]
        found = each.assessment
        score = [number(found.score), f"{number(found.low)} to {number(found.high)}"]
        rows.append([bare_name(findings, each.model), *score, number(each.accuracy, 3), *test])
    with_accuracy = findings.schema.classes and own.metric != "accuracy"
    rows = rows if with_accuracy else [row[:3] + row[4:] for row in rows]
    title = f"{findings.name}, by {wording.METHODS[own.method]}"
    lines = [title, *aligned(rows), *sentences.failures(findings), sentences.winner(findings)]
    return printable("\n".join([*lines, *listings(findings)]))


def listings(findings: Findings) -> list[str]:
    """RIPPER's rules, and the better of the trees."""
    assert findings.held_out and findings.assessment
    found, lines = findings.held_out.listings, []
    ranked = sorted(findings.held_out.comparisons, key=lambda each: each.lead)
    trees = [each.model for each in ranked if each.model in found and each.model != "RIPPER"]
    rows = (
        "the last fold's training rows"
        if findings.assessment.method == "nested"
        else "the training rows"
    )
    for name in (each for each in ("RIPPER", *trees[:1]) if each in found):
        lines += [
            "",
            f"{name[0].upper()}{name[1:]}, from {rows}",
            *(f"  {line}" for line in found[name]),
        ]
    return lines
