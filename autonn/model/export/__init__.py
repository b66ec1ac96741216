"""Writes a model to run without Python. Each format only renders the model's operations."""

import os
from pathlib import Path

from autonn.errors import AutoNNError
from autonn.model.export.describing import describe
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema
from autonn.storage.files import replacing


def export(
    schema: Schema, model: Predictor, path: str | os.PathLike[str], kind: str | None = None
) -> None:
    kind = kind or Path(path).suffix.lower().removeprefix(".")
    if kind not in ("onnx", "c"):
        raise AutoNNError(f"Cannot tell the format of {str(path)!r}. End its name in .onnx or .c.")
    program = describe(schema, model)
    if kind == "c":
        from autonn.model.export.c import render
    else:
        try:
            from autonn.model.export.onnx import render
        except ImportError:
            raise AutoNNError(
                "Exporting to ONNX needs onnx. Install autonn with its extra: '.[onnx]'."
            ) from None
    content = render(program, schema, model)
    with replacing(path) as draft:
        draft.write_bytes(content)
