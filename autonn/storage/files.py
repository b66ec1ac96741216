"""Writing files so that a failure loses nothing."""

import hashlib
import os
import threading
from collections.abc import Iterable, Iterator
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
        draft = path.with_name(f".{path.name}.{threading.get_native_id()}.part")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def digest_of(path: str | os.PathLike[str]) -> str:
    """Tells a file again without giving away where it is, also on a disk that ignores case."""
    whole = str(Path(path).expanduser().resolve()).casefold()
    return hashlib.sha1(whole.encode(errors="replace")).hexdigest()


def check_spared(target: str | os.PathLike[str], digests: Iterable[str]) -> None:
    if Path(target).expanduser().is_file() and digest_of(target) in digests:
        raise AutoNNError(
            f"Writing {str(target)!r} would overwrite a file that this command or its run uses. "
            "Name another file."
        )
