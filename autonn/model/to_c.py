"""The model as one C99 file. The user's text appears only inside escaped string literals."""

import textwrap

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from autonn import __version__
from autonn.model.findings import Findings
from autonn.tables.basis import CLIP
from autonn.tables.encoder import LARGEST

ACTIVATIONS = {
    "relu": "z > 0 ? z : 0",
    "squareplus": "z + sqrt(z * z + 0.25)",
    "tanh": "tanh(z)",
    "sigmoid": "0.5 + 0.5 * tanh(0.5 * z)",
    "bell": "exp(-z * z)",
    "linear": "z",
}


def literal(text: object) -> str:
    """Octal for all but plain letters; `?` is escaped too, since it could start a trigraph."""
    data = str(text).encode("utf-8", "replace")
    return (
        '"'
        + "".join(chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in data)
        + '"'
    )


def braces(values: object) -> str:
    """An array's initialiser. C has no empty arrays, so an empty one holds a zero."""
    flat = np.ravel(values)  # type: ignore[call-overload]
    words = [f"{value:.9g}" if flat.dtype == np.float32 else repr(value) for value in flat.tolist()]
    return (
        "{"
        + "\n    ".join(textwrap.wrap(", ".join(words or ["0"]), 96, break_on_hyphens=False))
        + "}"
    )


def source(findings: Findings) -> str:
    loader = PackageLoader("autonn.model", ".")
    environment = Environment(
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"literal": literal, "braces": braces}
    committee = findings.model.committee
    return environment.get_template("model.c.jinja").render(
        version=__version__,
        findings=findings,
        model=findings.model,
        committee=committee,
        basis=committee.basis,
        hidden=committee.architecture.hidden,
        activation=ACTIVATIONS[committee.architecture.activation],
        clip=CLIP,
        largest=LARGEST,
    )
