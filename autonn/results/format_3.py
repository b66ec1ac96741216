"""Migrates what a model file of format 3 holds for one target to format 4."""

from autonn.storage.records import Json


def migrated(old: Json) -> Json:
    """It did not record how its table was read, nor the order of all its columns."""
    schema = old["schema"]
    inputs = [
        each for point in old["fronts"]["points"] for each in point["model"]["encoder"]["inputs"]
    ]
    schema["with_gaps"] = [each["name"] for each in inputs if had_gaps(each)]
    return old


def had_gaps(known: Json) -> bool:
    return known["slots"][-1] >= 0 if known["kind"] == "category" else known["indicator"]
