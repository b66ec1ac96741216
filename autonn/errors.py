"""What autonn raises and warns of."""

import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches

FILTERING = threading.RLock()
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Question:
    """What a table leaves open, for a caller that can ask.

    option  : the one that settles it
    answers : values for that, each with its meaning in words
    """

    cause: str
    option: str
    answers: dict[str, str]


class AutoNNError(ValueError):
    """Something that the user can mend. The message names the cause and the remedy."""

    def __init__(self, message: str, question: Question | None = None) -> None:
        super().__init__(message)
        self.question = question


def unclear(cause: str, remedy: str, option: str, answers: dict[str, str]) -> AutoNNError:
    return AutoNNError(f"{cause} {remedy}", Question(cause, option, answers))


class AutoNNWarning(UserWarning):
    """Something about the data that the user should know, though the work goes on."""


def printable(text: str) -> str:
    """A table's text must not be able to steer the terminal."""
    return CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names in quotes, the first few of them where there are many."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def suggestion(wrong: object, choices: Iterable[object]) -> str:
    """The sentence that follows an unknown name: the likely one, or else the choices."""
    names = [str(choice) for choice in choices]
    close = get_close_matches(str(wrong), names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {listed(names, 12)}."


@contextmanager
def warnings_off(category: type[Warning] = Warning) -> Iterator[None]:
    """One thread at a time: the filters are the whole process's, and two would leave them off."""
    with FILTERING, warnings.catch_warnings(action="ignore", category=category):
        yield
