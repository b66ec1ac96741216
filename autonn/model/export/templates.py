"""The templates of exported source code."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autonn import __version__


def filled(template: str, **values: Any) -> str:
    """A template escapes nothing by itself: it calls a function on each of the user's texts."""
    environment = Environment(
        loader=PackageLoader("autonn.model.export", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(version=__version__, ascii=ascii, **values)
