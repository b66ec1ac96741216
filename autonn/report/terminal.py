"""Findings as plain text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from autonn.model.findings import Findings
from autonn.report import frames, wording
from autonn.report.wording import number

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A table's text must not be able to steer the terminal."""
    return CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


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
    facts, model = findings.facts, findings.model
    shape, size = model.committee.architecture, model.committee.size
    rows = [
        ("Target", f"{findings.name} ({facts['task']}, {wording.counted(facts['rows'], 'row')})"),
        ("Inputs", ", ".join(model.inputs) or "none"),
        (
            "Topology",
            f"{model.topology} ({shape.numbers} numbers, "
            f"{wording.counted(model.parameters, 'parameter')}, {size} averaged)",
        ),
    ]
    if facts["priced"]:
        rows.append(("Cost", number(model.cost)))
    if assessment := facts.get("assessment"):
        rows.append(
            ("Score", f"{wording.scored(assessment)}, from {wording.METHODS[assessment['method']]}")
        )
        rivals = [
            f"{wording.model_name(findings, r['model']).removeprefix('the ')} {number(r['score'])}"
            for r in facts["comparisons"]
        ]
        rows += [("Against", ", ".join(rivals)), *figure_rows(findings, facts["metrics"])]
    if rule := wording.decision(findings):
        rows.append(("Decision", rule))
    if test := facts.get("test"):
        rows.append(
            (
                "Test table",
                f"{wording.scored(test['assessment'])}, on {wording.counted(test['rows'], 'row')}",
            )
        )
    rows.append(("Search", wording.search_line(findings)))
    rows += [("Note", note) for note in [*facts["notes"], *(test["notices"] if test else ())]]
    return [*wording.answer(findings), "", *aligned(rows), *evidence(findings)]


def figure_rows(findings: Findings, sets: Sequence[dict[str, Any]]) -> list[tuple[str, str]]:
    rows = []
    for name, figures in zip(findings.targets, sets, strict=True):
        text = ", ".join(f"{metric} {value}" for metric, value in wording.plain_figures(figures))
        rows.append(("Metrics", f"{name}: {text}" if len(sets) > 1 else text))
        if rates := figures.get("hit_rates"):
            each = [
                f"{label} {number(rate, 3)}"
                for label, rate in zip(findings.classes, rates, strict=True)
            ]
            rows.append(("Hit rates", wording.names(each, 12)))
    return rows


def evidence(findings: Findings) -> list[str]:
    tested = [row for row in frames.input_rows(findings) if row["loss_added"] is not None]
    rows = [
        (
            row["input"],
            f"{number(row['loss_added'], 3)} ({number(row['low'], 2)} to {number(row['high'], 2)})",
            row["verdict"],
        )
        for row in tested
    ]
    return ["", *aligned([("input", "loss added without it", "verdict"), *rows])] if rows else []


def overview(all_findings: Sequence[Findings]) -> list[str]:
    rows = [(name, ", ".join(targets)) for name, targets in wording.served(all_findings).items()]
    hopeless = [findings.name for findings in all_findings if not wording.predictable(findings)]
    lines = ["Which inputs serve which target", *aligned(rows)]
    return lines + [f"Cannot be predicted from this table: {', '.join(hopeless)}"] * bool(hopeless)


def scores(findings: Findings, scored: dict[str, Any]) -> str:
    """What `autonn score` prints."""
    rows = [
        ("Target", f"{findings.name} ({wording.counted(scored['rows'], 'row')})"),
        ("Score", wording.scored(scored["assessment"])),
        *figure_rows(findings, scored["metrics"]),
    ]
    lines = aligned(rows, "")
    if confusion := scored["metrics"][0].get("confusion"):
        body = ([label, *row] for label, row in zip(findings.classes, confusion, strict=True))
        lines += ["", *aligned([["actual \\ predicted", *findings.classes], *body], "")]
    return printable("\n".join(lines))


def league(findings: Findings) -> str:
    """What `autonn compare` prints."""
    facts = findings.facts
    ours = facts["assessment"] | {
        "model": f"network {findings.model.topology}",
        "lead": 0,
        "accuracy": facts["metrics"][0].get("accuracy"),
    }
    rows = [["model", wording.metric_name(ours["metric"]), "95% interval", "accuracy", "p", ""]]
    for each in sorted([ours, *facts["comparisons"]], key=lambda each: each["lead"] or 0):
        test = ["", ""] if each is ours else [number(each["p_value"], 2), wording.standing(each)]
        interval = f"{number(each['low'])} to {number(each['high'])}"
        name = wording.model_name(findings, each["model"]).removeprefix("the ")
        rows.append([name, number(each["score"]), interval, number(each["accuracy"], 3), *test])
    with_accuracy = findings.classes and ours["metric"] != "accuracy"
    rows = rows if with_accuracy else [row[:3] + row[4:] for row in rows]
    title = f"{findings.name}, by {wording.METHODS[ours['method']]}"
    return printable("\n".join([title, *aligned(rows), wording.winner(findings)]))
