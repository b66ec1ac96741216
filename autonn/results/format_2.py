"""Migrates what a model file of format 2 holds for one target to format 3."""

import math

from autonn.storage.records import Json


def migrated(old: Json) -> Json:
    """Its front ended with the pick, which alone had a score. That is its reference too."""
    points = [{"model": model} for model in old["front"]]
    if old["held_out"]:
        points[-1]["assessment"] = old["held_out"]["scores"]["assessment"]
    history, last = old["search"]["history"], len(points) - 1
    history["distance"] = [math.nan] * len(history["loss"])
    return old | {"fronts": {"points": points, "pick_at": last, "reference_at": last}}
