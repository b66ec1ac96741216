"""How each kind of baseline prepares the raw columns, as its users would."""

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from autonn.sampling import Array

MOST_DENSE_CELLS = 1e7
"""With more cells of indicators, a linear model takes them as a sparse matrix."""
DENSE_LEVELS, BOOSTING_LEVELS = 64, 255
"""The most levels of a column for a model that needs a dense matrix, and that boosting takes."""


def n_levels(X: Array, categorical: Array) -> Array:
    """(n_inputs,), 0 for numbers."""
    counts = np.zeros(len(categorical), int)
    counts[categorical] = [len(np.unique(codes)) for codes in X[:, categorical].T]
    return counts


def standardised(categorical: Array, one_hot: OneHotEncoder, sparse: bool) -> ColumnTransformer:
    numbers = make_pipeline(
        FunctionTransformer(np.float64),
        SimpleImputer(strategy="median", add_indicator=True),
        StandardScaler(),
    )
    parts = [("numbers", numbers, ~categorical), ("levels", one_hot, categorical)]
    return ColumnTransformer(parts, sparse_threshold=float(sparse))


def for_linear(X: Array, categorical: Array, classify: bool) -> ColumnTransformer:
    sparse = len(X) * n_levels(X, categorical).sum() > MOST_DENSE_CELLS
    return standardised(categorical, OneHotEncoder(handle_unknown="ignore"), sparse)


def dense(X: Array, categorical: Array, classify: bool) -> ColumnTransformer:
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=DENSE_LEVELS)
    return standardised(categorical, one_hot, sparse=False)


def for_boosting(X: Array, categorical: Array, classify: bool) -> ColumnTransformer:
    """It takes gaps and categories as they are, unless those have too many levels."""
    many = n_levels(X, categorical) > BOOSTING_LEVELS
    by_target = TargetEncoder(target_type="auto" if classify else "continuous", random_state=0)
    return ColumnTransformer(
        [
            ("levels", "passthrough", categorical & ~many),
            ("many levels", by_target, many),
            ("numbers", "passthrough", ~categorical),
        ]
    )
