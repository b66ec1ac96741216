"""The model file: a zip of JSON and arrays, with no pickle. `docs/model-file.md` has the format."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from autonn import __version__
from autonn.errors import AutoNNError
from autonn.model.files import replacing
from autonn.model.findings import Findings
from autonn.model.trees import pack, unpack

FORMAT = 1
FILE_NAME = "model.autonn"


def save(findings: Sequence[Findings], path: str | os.PathLike[str]) -> None:
    text, arrays = pack([each.to_tree() for each in findings])
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("format.json", json.dumps({"format": FORMAT, "autonn": __version__}))
        archive.writestr("findings.json", text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)


def load(source: str | os.PathLike[str]) -> list[Findings]:
    """From a model file, or from the run folder that holds one."""
    path = Path(source).expanduser()
    if path.is_dir():
        if not (path / FILE_NAME).exists() and (path / "journal.jsonl").exists():
            raise AutoNNError(
                f"The run in {str(path)!r} has no model yet. Finish it with `autonn resume`."
            )
        path /= FILE_NAME
    if not path.is_file():
        raise AutoNNError(f"There is no model at {str(path)!r}. Give a model file or a run folder.")
    try:
        with zipfile.ZipFile(path) as archive:
            check_format(json.loads(archive.read("format.json")), path, FORMAT)
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
            trees = unpack(archive.read("findings.json"), arrays)
        return [Findings.from_tree(tree) for tree in trees]
    except AutoNNError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise AutoNNError(
            f"{str(path)!r} is damaged, or is no autonn model ({error}). "
            "Copy it again, or rebuild it from its run with `autonn resume`."
        ) from None


def check_format(header: dict[str, object], path: Path, newest: int) -> None:
    if header["format"] not in range(1, newest + 1):
        raise AutoNNError(
            f"{str(path)!r} has format {header['format']}, of the newer autonn {header['autonn']}. "
            f"This is {__version__}, which reads up to format {newest}. Upgrade autonn."
        )
