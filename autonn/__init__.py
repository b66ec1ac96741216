"""Searches a table for the best inputs and neural-network topology."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autonn.api import load, search
    from autonn.errors import AutoNNError, AutoNNWarning
    from autonn.estimators import AutoNNClassifier, AutoNNRegressor

__version__ = "0.1.0"
__all__ = ["AutoNNClassifier", "AutoNNError", "AutoNNRegressor", "AutoNNWarning", "load", "search"]
HOMES = {
    "AutoNNClassifier": "estimators",
    "AutoNNRegressor": "estimators",
    "AutoNNError": "errors",
    "AutoNNWarning": "errors",
    "load": "api",
    "search": "api",
}


def __getattr__(name: str) -> Any:
    """Import on first use: scikit-learn takes a second, and most commands never need it."""
    if name not in __all__:
        raise AttributeError(f"module 'autonn' has no attribute {name!r}")
    return getattr(import_module(f"autonn.{HOMES[name]}"), name)
