"""Typed records as strict JSON, with their arrays beside it. No pickle is involved."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from cattrs import Converter
from numpy.typing import NDArray

from autonn.sampling import Array
from autonn.storage import labels

T = TypeVar("T")
Json = Any
"""What `json.loads` gives."""

MOST_INLINE = 64
"""A vector of up to this many doubles stays in the text, which saves a file for most tasks."""


def as_json(record: object, special: Callable[[Any], Json] = lambda value: None) -> Json:
    """Plain data. `special` spells what JSON cannot hold, such as arrays. NaN is null."""
    if isinstance(record, float):
        if math.isfinite(record):
            return float(record)
        return None if math.isnan(record) else special(record)
    if record is None or isinstance(record, str | int):
        return record
    if isinstance(record, list | tuple):
        return [as_json(each, special) for each in record]
    if isinstance(record, dict):
        return {key: as_json(each, special) for key, each in record.items()}
    if is_dataclass(record):
        return {f.name: as_json(getattr(record, f.name), special) for f in fields(record)}
    if isinstance(record, np.ndarray):
        return special(record)
    if isinstance(record, np.generic):
        return as_json(record.item(), special)
    return special(record) or str(record)


def pack(record: object) -> tuple[str, dict[str, Array]]:
    """The record's text, and the arrays that the text names. A shared one is there once."""
    arrays, names = dict[str, Array](), dict[int, str]()

    def special(value: object) -> Json:
        if isinstance(value, float):
            return {"$number": str(value)}
        if not isinstance(value, np.ndarray):
            parts = labels.described(value)
            return parts and {"$label": as_json(parts, special)}
        short = value.ndim == 1 and value.dtype == np.float64 and len(value) <= MOST_INLINE
        if short and np.isfinite(value).all():
            return {"$vector": value.tolist()}
        arrays[name := names.setdefault(id(value), f"a{len(arrays)}")] = value
        return {"$array": name}

    return json.dumps(as_json(record, special), allow_nan=False), arrays


def unpack(text: str | bytes, arrays: Mapping[str, Array]) -> Json:
    """The reverse of `pack`, as plain data for `structured`."""

    def restored(node: dict[str, Any]) -> Any:
        if len(node) != 1 or isinstance(next(iter(node.values())), dict):
            return node
        if "$label" in node:
            return labels.restored(*node["$label"])
        if "$array" in node:
            return arrays[node["$array"]]
        if "$vector" in node:
            return np.array(node["$vector"], np.float64)
        return float(node["$number"]) if "$number" in node else node

    return json.loads(text, object_hook=restored)


def structured(tree: Json, kind: type[T]) -> T:
    """Plain data as the record whose fields it holds."""
    return converter().structure(tree, kind)


@cache
def converter() -> Converter:
    made = Converter(detailed_validation=False)
    made.register_structure_hook(float, lambda value, _: math.nan if value is None else value)
    # Taken as they are: a column that a user named by its position must not turn into text.
    made.register_structure_hook_func(
        lambda kind: kind in (Array, NDArray[np.float32], str), lambda value, _: value
    )
    return made
