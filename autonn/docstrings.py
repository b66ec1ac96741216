"""Writes the options into docstrings, so that `help()` explains each from where it is declared."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Any, TypeVar

T = TypeVar("T")

WIDTH = 88


def described(option: Field[Any]) -> str:
    """As numpydoc has a parameter."""
    about, choices = option.metadata, option.metadata["cli"].get("choices")
    takes = "{" + ", ".join(map(repr, choices)) + "}" if choices else about["takes"]
    text = textwrap.fill(f"{sentence(about['help'])} {about['more']}", WIDTH)
    return f"{option.name} : {takes}, default={option.default!r}\n{textwrap.indent(text, '    ')}"


def sentence(summary: str) -> str:
    """A list of names keeps its case."""
    first = summary[0] if summary.split()[0].endswith(",") else summary[0].upper()
    return f"{first}{summary[1:].rstrip('.')}."


def with_options(*kinds: Any, **others: str) -> Callable[[T], T]:
    """Puts those of the dataclasses in place of {options}, and `others` in place of their names."""

    def filled(documented: T) -> T:
        options = "\n".join(described(each) for kind in kinds for each in fields(kind))
        text = inspect.cleandoc(documented.__doc__ or "")
        documented.__doc__ = text.format(options=options, **others)
        return documented

    return filled
