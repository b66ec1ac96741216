"""`autonn.search` and `autonn.load`."""

import os
import signal
import warnings
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from autonn.errors import AutoNNError, AutoNNWarning, suggestion
from autonn.estimators import AutoNN, estimator_for
from autonn.options import Notation, Roles, Settings
from autonn.results import archive


def search(table: Any, target: str | Sequence[str] | None = None, **options: Any) -> Any:
    """Search a file or a DataFrame for the inputs and the network that predict `target`.

    `options` are the estimators' parameters, and also `task`, `inputs`, `drop`, `group`, `weight`,
    `test`, `shared_inputs` and the options for reading a file; `docs/reference.md` lists them all.
    Returns a fitted estimator, or for a list of targets a dict of them.

    >>> model = autonn.search("concrete.csv", target="strength")  # doctest: +SKIP
    >>> model.selected_inputs_, model.topology_, model.assessment_  # doctest: +SKIP
    """
    from autonn.run.foreground import run_in_foreground
    from autonn.run.request import Request

    settings, roles, notation = sorted_options(options | {"target": target})
    outcome = run_in_foreground(Request(table, settings, roles, notation))
    if outcome.signal == signal.SIGTERM:
        signal.raise_signal(signal.SIGTERM)
    if outcome.signal:  # raising here would lose the model, which only this call can hand over
        message = "The search was interrupted, and this is the best model so far."
        warnings.warn(message, AutoNNWarning, stacklevel=2)
    found = outcome.findings
    models = {each.name: estimator_for(each, settings) for each in found}
    one = len(found) == 1 and (roles.shared_inputs or not isinstance(target, list | tuple))
    return next(iter(models.values())) if one else models


def sorted_options(options: dict[str, Any]) -> tuple[Settings, Roles, Notation]:
    homes: dict[str, Any] = {
        f.name: kind for kind in (Settings, Roles, Notation) for f in fields(kind)
    }
    for name in options.keys() - homes.keys():
        raise AutoNNError(f"There is no option {name!r}. {suggestion(name, homes)}")

    def made(kind: Any) -> Any:
        return kind(**{name: value for name, value in options.items() if homes[name] is kind})

    return made(Settings), made(Roles), made(Notation)


def load(path: str | os.PathLike[str]) -> AutoNN | dict[str, AutoNN]:
    """A saved model, from its file or its run folder. Several targets give a dict of models."""
    models = {each.name: estimator_for(each) for each in archive.load(path)}
    return models if len(models) > 1 else next(iter(models.values()))
