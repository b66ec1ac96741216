"""Writing files so that a failure loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autonn.errors import AutoNNError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AutoNNError(
            f"Cannot write {str(path)!r}: {error.strerror or error}. Nothing earlier is lost: "
            "put that right and repeat the command, or resume the run."
        ) from None


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a path to write to, which takes the target's place only once it is whole."""
    path = Path(target).expanduser()
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device must stay what it is
            yield path
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}.part")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
