"""What a request gets: a page, or changes to the page that sent a form."""

from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from flask import Response, jsonify, url_for
from jinja2 import ChoiceLoader, Environment, PackageLoader

from autonn.app import fields
from autonn.app.terms import worded
from autonn.report import page

UPLOAD_BYTES = 2 * 10**9
TOO_LARGE = (
    f"The app takes files of up to {UPLOAD_BYTES / 1e9:g} GB. Zip this one, or take a sample of it."
)


@dataclass
class Reply:
    """parts    : new HTML, by the id of the element that gets it
    controls : the same for parts that take input, which are left alone if the user has gone on
    values   : new values, by the id of the control; left alone likewise
    errors   : by the name of the field, or by "" for the whole form
    go       : a page to load, or a file to download
    then     : where to send the form next, for a part that is slow
    """

    parts: dict[str, str] = field(default_factory=dict)
    controls: dict[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    go: str | None = None
    then: str | None = None

    def sent(self, status: int | None = None) -> Response:
        response = jsonify(asdict(self))
        response.status_code = status or (422 if self.errors else 200)
        return response


@cache
def templates() -> Environment:
    loaders = PackageLoader("autonn.app"), PackageLoader("autonn.report", ".")
    environment = page.environment_for(ChoiceLoader(loaders))
    environment.globals |= {"url_for": url_for, "fields": fields, "choosable": True}
    environment.globals |= {"UPLOAD_BYTES": UPLOAD_BYTES, "TOO_LARGE": TOO_LARGE}
    environment.filters["worded"] = worded
    return environment


def rendered(name: str, /, **context: Any) -> str:
    return templates().get_template(f"{name}.html.jinja").render(context)


def part(macro: str, /, *arguments: Any) -> str:
    """macro : the name of a template, a dot, and that of a macro in it"""
    template, _, name = macro.partition(".")
    return str(getattr(templates().get_template(f"{template}.html.jinja").module, name)(*arguments))
