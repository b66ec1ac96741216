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
from autonn.results import format_1, format_2, format_3
from autonn.results.findings import Findings
from autonn.storage.files import replacing
from autonn.storage.formats import check_format
from autonn.storage.records import pack, structured, unpack
from autonn.storage.run_folder import RunFolder

FORMAT = 5
MIGRATIONS = (format_1.migrated, format_2.migrated, format_3.migrated)
"""From each format to the next. Format 5 only adds fields, whose defaults are true of 4."""


def save(findings: Sequence[Findings], path: str | os.PathLike[str]) -> None:
    text, arrays = pack(list(findings))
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
        folder = RunFolder(path)
        if not folder.model.exists() and folder.journal.exists():
            raise AutoNNError(
                f"The run in {folder} has no model yet. Finish it with `autonn resume`."
            )
        path = folder.model
    if not path.is_file():
        raise AutoNNError(f"There is no model at {str(path)!r}. Give a model file or a run folder.")
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("format.json"))
            check_format(path, header["format"], header["autonn"], FORMAT)
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
            trees = unpack(archive.read("findings.json"), arrays)
        for migrated in MIGRATIONS[header["format"] - 1 :]:
            trees = [migrated(tree) for tree in trees]
        return structured(trees, list[Findings])
    except AutoNNError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        RuntimeError,
        MemoryError,  # of an array that claims a false size
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise AutoNNError(
            f"{str(path)!r} is damaged, or is no autonn model ({error}). "
            "Copy it again, or rebuild it from its run with `autonn resume`."
        ) from None
