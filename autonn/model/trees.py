"""Nested dicts and lists that hold arrays, as strict JSON with the arrays beside it."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from autonn.networks.stack import Array


def pack(tree: Any) -> tuple[str, dict[str, Array]]:
    """An array becomes {"$array": name}, and a number that is not finite becomes null."""
    arrays: dict[str, Array] = {}

    def plain(node: Any) -> Any:
        if isinstance(node, float):
            return float(node) if math.isfinite(node) else None
        if node is None or isinstance(node, str | int):
            return node
        if isinstance(node, dict):
            return {key: plain(value) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return [plain(value) for value in node]
        if isinstance(node, np.ndarray):
            arrays[name := f"a{len(arrays)}"] = node
            return {"$array": name}
        return plain(node.item()) if isinstance(node, np.generic) else str(node)

    return json.dumps(plain(tree), allow_nan=False), arrays


def unpack(text: str | bytes, arrays: Mapping[str, Array]) -> Any:
    def restored(node: dict[str, Any]) -> Any:
        return arrays[node["$array"]] if "$array" in node else node

    return json.loads(text, object_hook=restored)


def as_stored(tree: Any) -> Any:
    """`tree` as it would be after saving and loading."""
    return unpack(*pack(tree))
