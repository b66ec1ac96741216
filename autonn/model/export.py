"""Writes a model to run without Python: as ONNX, or as one C99 file."""

import os
from pathlib import Path

from autonn.errors import AutoNNError
from autonn.model.files import replacing
from autonn.model.findings import Findings


def export(findings: Findings, path: str | os.PathLike[str], kind: str | None = None) -> None:
    kind = kind or Path(path).suffix.lower().removeprefix(".")
    if kind not in ("onnx", "c"):
        raise AutoNNError(f"Cannot tell the format of {str(path)!r}. End its name in .onnx or .c.")
    if (family := findings.model.committee.architecture.family) != "mlp":
        raise AutoNNError(
            f'The family {family!r} cannot be exported. Search with families = ["mlp"].'
        )
    if kind == "c":
        from autonn.model.to_c import source

        content = source(findings).encode("ascii")
    else:
        try:
            from autonn.model.to_onnx import graph
        except ImportError:
            raise AutoNNError(
                "Exporting to ONNX needs onnx. Install autonn with its extra: '.[onnx]'."
            ) from None
        content = graph(findings).SerializeToString()
    with replacing(path) as draft:
        draft.write_bytes(content)
