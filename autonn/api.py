"""`autonn.search` and `autonn.load`."""

import os
import signal
import warnings
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from autonn.docstrings import with_options
from autonn.errors import AutoNNError, AutoNNWarning, suggestion
from autonn.estimators import AutoNN, estimator_for
from autonn.options import Notation, Roles, Settings
from autonn.results import archive


@with_options(Roles, Settings, Notation)
def search(table: Any, target: str | Sequence[str] | None = None, **options: Any) -> Any:
    """Search a file or a DataFrame for the inputs and the network that predict `target`.

    Parameters
    ----------
    table : path, DataFrame, array or dict
        A row for each case, and a column for each measurement. All that follows `target` is given
        by keyword.
    {options}

    Returns
    -------
    model : AutoNNRegressor or AutoNNClassifier
        Fitted. For a list of targets, a dict of them by their names.

    Examples
    --------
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
    """Open a saved model. No code in the file is run.

    Parameters
    ----------
    path : path
        A model file, or a run folder.

    Returns
    -------
    model : AutoNNRegressor or AutoNNClassifier
        For a run with several targets, a dict of them by their names.
    """
    models = {each.name: estimator_for(each) for each in archive.load(path)}
    return models if len(models) > 1 else next(iter(models.values()))
