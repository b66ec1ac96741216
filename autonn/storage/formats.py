"""The check that a stored file is not from a later release."""

from pathlib import Path

from autonn import __version__
from autonn.errors import AutoNNError


def check_format(path: Path, found: int, written_by: str, newest: int) -> None:
    if found not in range(1, newest + 1):
        raise AutoNNError(
            f"{str(path)!r} has format {found}, of the newer autonn {written_by}. "
            f"This is {__version__}, which reads up to format {newest}. Upgrade autonn."
        )
