"""The library's sentences in the app's terms: a field's label in place of a flag."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autonn.app.fields import BY_NAME, DIRECTIONS, OPTIONS, ROLES
from autonn.cli.parser import flag_of
from autonn.errors import AutoNNError

LABELS = {name: f"“{each.label}”" for name, each in BY_NAME.items()}
LABELS |= {name: f"“{ROLES[name]}”" for name in ("keep", "drop", "group")}
LABELS["categorical"] = "“codes”"
OPTION_OF = {flag_of(OPTIONS[name]): name for name in LABELS}

PHRASES = {
    r" \([^()]* in Python\)| \(--reference\)| See --check\.|; --out DIR .*": "",
    r"--at-weights (\d+), or at\(weights=\d+\)": r"the model of \1 weights, in the report",
    r"(?:(?<=give )|(?<=for ))--(group|keep)(?: ([^;]+?)(?=;|\.$)|$)": r"the role --\1",
    r"--effort thorough --tolerance 0": "a thorough --effort and a --tolerance of 0",
    r"--effort thorough": "a thorough --effort",
    r"time=True \(--time alone\)": "--time",
    r"^keep names (\d+) columns": r"\1 columns are always kept",
    r"^The seed": "--seed",
    r"so it needs time": "so it needs a column with the role “time”, or --time",
    r", 'loo' or a splitter": " or loo",
    r"give its path with --table FILE": "put it back",
    r"`autonn resume`": "“Resume”",
    r" (Start (it|one) with `autonn search`|Watch it with `autonn status`.*)\.": "",
}
"""Advice that is not the same with a label for its flag."""

MENTION = re.compile(
    r"""(?<!\w)('[^']*'|"[^"]*")"""  # the user's own text, which stays
    rf"|(?<![\w-])({'|'.join(sorted(OPTION_OF, key=len, reverse=True))})(?![\w-])"
    rf"|\b({'|'.join(name for name in LABELS if '_' in name)})\b"
    rf"|^({'|'.join(BY_NAME)})(?= (?:must|is|skips|has|names) )"
)


def worded(text: str) -> str:
    return MENTION.sub(lambda match: LABELS.get(option_in(match), match[0]), rephrased(text))


def rephrased(text: str) -> str:
    for phrase, own in PHRASES.items():
        text = re.sub(phrase, own, text)
    return text


def title_of(name: str) -> str:
    """Of a row of `autonn status`, which may be a flag."""
    option = OPTION_OF.get(name, name.removeprefix("--")) if name.startswith("--") else None
    words = (LABELS | DIRECTIONS).get(option, option).strip("“”") if option else name
    return words[0].upper() + words[1:]


def option_in(match: re.Match[str]) -> str:
    return "" if match[1] else OPTION_OF.get(match[0], match[0])


def options_in(text: str) -> list[str]:
    return list(filter(None, map(option_in, MENTION.finditer(rephrased(text)))))


@contextmanager
def by_its_name(path: Path) -> Iterator[None]:
    """The user knows a file by its name, and not by where the app has put it."""
    try:
        yield
    except AutoNNError as error:
        error.args = (str(error).replace(repr(str(path)), repr(path.name)),)
        raise
