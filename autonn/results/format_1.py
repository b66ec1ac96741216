"""Migrates what a model file of format 1 holds for one target to format 2."""

import math

import numpy as np

from autonn.storage.records import Json

ASSESSMENT = ("metric", "score", "low", "high", "method")


def migrated(old: Json) -> Json:
    facts = old["facts"]
    history = old["history"]
    history["loss"] = [math.inf if loss is None else loss for loss in history["loss"]]
    return {
        "schema": only(old, "targets", "classes", "columns", "named")
        | only(facts, "other_columns"),
        "front": [predictor(point, bool(old["classes"])) for point in old["front"]],
        "data": only(facts, "rows", "notes", "leaks") | {"set_aside": facts["asides"]},
        "objective": only(facts, "positive", "error_costs", "priced")
        | {"metric": facts["search_metric"], "sign": facts["search_sign"]},
        "search": only(facts, "stopped_by", "fidelity", "training") | {"history": history},
        "provenance": only(facts, "command", "settings", "roles", "versions", "seconds"),
        "held_out": held_out(facts) if facts.get("assessment") else None,
        "unassessed": facts["unassessed"],
        "test": scores(facts["test"]) if "test" in facts else None,
        "evidence": facts.get("evidence", {}),
        "curves": facts.get("curves", []),
    }


def only(tree: Json, *keys: str) -> Json:
    return {key: tree[key] for key in keys}


def predictor(old: Json, classify: bool) -> Json:
    committee = old["committee"]
    committee["calibration"] = only(committee, "gain", "offset") | {"classify": classify}
    committee["basis"]["squashed_bins"] = True
    for each in old["encoder"]:
        if each["kind"] == "category":
            each["effects"] = np.zeros((0, 0), np.float32)
    return old | {"encoder": {"inputs": old["encoder"]}}


def scores(old: Json) -> Json:
    figures = [
        each | {"within": [each[name] for name in each if name.startswith("within_")]}
        for each in old["metrics"]
    ]
    return only(old, "rows", "assessment") | {"figures": figures, "notices": old.get("notices", [])}


def held_out(facts: Json) -> Json:
    plot = facts["held_out"]
    if "roc" in plot:
        plot["false_positive_rates"], plot["true_positive_rates"] = plot["roc"]
        plot["mean_probabilities"], plot["observed_shares"] = plot["calibration"]
    comparisons = [each | {"assessment": only(each, *ASSESSMENT)} for each in facts["comparisons"]]
    return {
        "scores": scores(facts | only(plot, "rows")),
        "comparisons": comparisons,
        "failures": {},
        "plot": plot,
    }
