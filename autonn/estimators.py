"""The scikit-learn estimators: thin callers of the workflow and of the finished model."""

import os
import signal
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from autonn.answers.rows import Answers
from autonn.answers.thresholds import threshold_table
from autonn.docstrings import with_options
from autonn.errors import AutoNNError, AutoNNWarning
from autonn.model.predicting import notices
from autonn.options import Settings, is_object
from autonn.report import frames, sentences
from autonn.results import archive
from autonn.results.findings import Findings
from autonn.results.scores import figures_by_name
from autonn.sampling import Array
from autonn.storage.files import check_spared, digest_of
from autonn.tables.columns import typed
from autonn.tables.reading import reader
from autonn.tables.reading.frames import has_names
from autonn.tables.reading.table import Reading, Table
from autonn.tables.target import Target, from_labels

Path = str | os.PathLike[str]

ATTRIBUTES = """selected_inputs_ : list of str
    The columns that the model uses. Those of an array are x0, x1 and so on.
constructed_inputs_ : list of str
    Any ratios and products that it makes of them.
topology_ : str
    Such as "5-3-1 tanh": the inputs, the units of each hidden layer, and the outputs.
n_weights_ : int
    All that the model has learnt.
assessment_, assessment_with_outliers_, test_score_ : Assessment or None
    The `metric`, its `score` on rows that the search never saw, and the ends `low` and `high` of
    its 95% interval; the same with the rows that were left out; and on the test table.
stopped_by_ : str
    Why the search ended.
notes_ : list of str
    What was done to the data."""


class AutoNN(Settings, TransformerMixin, BaseEstimator):
    """What the estimators share."""

    findings_: Findings

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Search for inputs and a network, score the search honestly, and train the final model.

        Parameters
        ----------
        X : DataFrame, path or array of shape (n_rows, n_columns)
            Numbers, labels and dates, with or without gaps.
        y : array of shape (n_rows,)
            The target. For numbers it may have several columns, which share one network.
        sample_weight : array of shape (n_rows,), default=None
            How much each row counts.
        groups : array of shape (n_rows,), default=None
            Rows with the same value, such as a patient's, are never split.
        """
        from autonn.problem.dataset import FitArguments
        from autonn.run.foreground import run_in_foreground
        from autonn.run.request import Request

        if y is None:
            raise AutoNNError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        target, X = self._target(y), checked(X)
        given = FitArguments(X, target, sample_weight, groups)
        outcome = run_in_foreground(Request(X, self, given=given))
        self._adopt(outcome.findings[0])
        if outcome.signal:  # the best model so far is kept, and a loop of fits must not go on
            signal.raise_signal(outcome.signal)
        return self

    def _target(self, y: Any) -> Target:
        raise NotImplementedError

    def _adopt(self, findings: Findings) -> Self:
        schema = findings.schema
        self.findings_, self.n_features_in_ = findings, len(schema.columns)
        self.__dict__.pop("feature_names_in_", None)
        if schema.named:
            self.feature_names_in_ = np.array(schema.columns, object)
        if schema.classes:
            self.classes_ = schema.class_array
        self.selected_inputs_ = list(findings.model.inputs)
        self.constructed_inputs_ = findings.model.constructed
        self.topology_ = findings.model.topology
        self.n_weights_ = findings.model.n_weights
        self.assessment_ = findings.assessment
        self.assessment_with_outliers_ = findings.held_out and findings.held_out.with_outliers
        self.test_score_ = findings.test.assessment if findings.test else None
        self.stopped_by_ = findings.search.stopped_by
        self.notes_ = sentences.notes(findings)
        return self

    @property
    def _findings(self) -> Findings:
        if "findings_" not in vars(self):
            check_is_fitted(self)
        return self.findings_

    @property
    def pareto_front_(self) -> pd.DataFrame:
        """A row for the best model at each number of inputs."""
        return frames.pareto_front(self._findings)

    @property
    def size_front_(self) -> pd.DataFrame:
        """A row for the best model at each number of weights."""
        return frames.size_front(self._findings)

    @property
    def history_(self) -> pd.DataFrame:
        """A row for each candidate that the search tried."""
        return frames.history(self._findings)

    @property
    def input_report_(self) -> pd.DataFrame:
        """A row for each column, with the evidence that it matters."""
        return frames.input_report(self._findings)

    @property
    def coefficients_(self) -> pd.DataFrame:
        """Of a linear pick. The intervals follow a selection, and do not allow for it."""
        if self._findings.coefficients is None:
            raise AttributeError(
                "Only the search's own pick has coefficients_, if it is linear. formula() writes "
                "out any model."
            )
        return frames.coefficients(self._findings.coefficients)

    @property
    def metrics_(self) -> dict[str, Any]:
        """The figures of the held-out predictions; with several outputs, a set for each."""
        findings = self._findings
        if findings.held_out is None:
            return {}
        sets = [figures_by_name(each) for each in findings.held_out.scores.figures]
        return sets[0] if len(sets) == 1 else dict(zip(findings.schema.targets, sets, strict=True))

    @property
    def comparisons_(self) -> pd.DataFrame:
        """The scores of plainer models, on the same held-out rows."""
        return frames.comparisons(self._findings)

    def at(self, n_inputs: int | None = None, *, weights: int | None = None) -> "AutoNN":
        """The best model that the search kept within the limits, with its own score.

        Parameters
        ----------
        n_inputs : int, default=None
            The most inputs.
        weights : int, default=None
            The most weights.
        """
        return estimator_for(self._findings.at(n_inputs, weights), self)

    @property
    def reference_(self) -> "AutoNN":
        """The most accurate model that the search found, whatever its size."""
        return estimator_for(self._findings.at_reference(), self)

    def _table(self, X: Any) -> Table:
        findings = self._findings
        if reader.is_path(X):
            return reader.read(X, findings.reading())
        table = reader.read(checked(X), Reading(learnt=findings.schema.learnt))
        if not table.named and table.frame.shape[1] != self.n_features_in_:
            raise AutoNNError(
                f"X has {table.frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. An array needs every column, and a "
                "DataFrame only the selected ones."
            )
        return table

    def _answers(self, X: Any) -> Answers:
        return Answers.to(self._findings, self._table(X))

    def _noticed(self, X: Any) -> Answers:
        answers = self._answers(X)
        for notice in notices(answers.predicted.unfamiliar):
            warnings.warn(notice, AutoNNWarning, stacklevel=3)
        return answers

    def predict_interval(self, X: Any, level: float = 0.9) -> Array:
        """The range in which each row's true value is expected.

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        level : float, default=0.9
            The share of the true values that the ranges hold.

        Returns
        -------
        ends : array of shape (n_rows, 2)
            Low and high. With several outputs it is (n_rows, n_outputs, 2).
        """
        ends = self._noticed(X).intervals(level)
        return ends[:, 0] if ends.shape[1] == 1 else ends

    def check(self, X: Any) -> pd.DataFrame:
        """Whether each row is like those of training (`trusted`), and if not `why`.

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        """
        return indexed_like(X, self._answers(X).checked())

    def explain(self, X: Any, of: Any = None) -> pd.DataFrame:
        """`base` and each input's Shapley value, which sum to the prediction or to log odds.

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        of : label, default=None
            The class or the target. By default it is the positive class of two, and the
            predicted one of more.
        """
        return indexed_like(X, self._noticed(X).explained(of))

    @property
    def thresholds_(self) -> pd.DataFrame:
        """What each threshold on the positive class's probability did on held-out rows."""
        return threshold_table(self._findings)

    def suggest(
        self,
        goal: float | str,
        fixed: Mapping[Any, Any] | None = None,
        within: Mapping[Any, Any] | None = None,
        minimise: str | None = None,
    ) -> pd.DataFrame:
        """Up to five different settings of the inputs that reach a goal.

        Parameters
        ----------
        goal : float, 'max' or 'min'
            For classes, it is of the positive class's probability.
        fixed : dict, default=None
            A value for some inputs.
        within : dict, default=None
            (low, high) for some numbers, or the labels that some categories may have.
        minimise : str, default=None
            An input that should be as low as the goal allows.
        """
        from autonn.answers.suggesting import suggest

        return suggest(self._findings, goal, fixed, within, minimise)

    def transform(self, X: Any) -> Any:
        """The selected columns, as they were given.

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        """
        table = self._table(X)
        selected = table.frame[self._findings.schema.sources(table, self.selected_inputs_)]
        if not table.named:
            return selected.to_numpy(table.frame.dtypes.iloc[0])
        selected = selected.set_axis(self.selected_inputs_, axis=1)
        return selected.set_axis(X.index) if isinstance(X, pd.DataFrame) else selected

    def get_support(self, indices: bool = False) -> Array:
        """Which columns were selected.

        Parameters
        ----------
        indices : bool, default=False
            Whether to give their positions, in place of a mask.
        """
        place = self._findings.schema.position
        positions = np.array([place[name] for name in self.selected_inputs_], int)
        return positions if indices else np.isin(np.arange(self.n_features_in_), positions)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the selected columns.

        Parameters
        ----------
        input_features : list of str, default=None
            The names of all columns, for a model that learnt from an array.
        """
        own = self._findings.schema.columns
        names = np.array(own if input_features is None else input_features, object)
        if len(names) != len(own):
            raise AutoNNError(
                f"input_features should have length equal to the {len(own)} features."
            )
        if self._findings.schema.named and list(names) != list(own):
            raise AutoNNError("input_features is not equal to feature_names_in_.")
        return names[self.get_support()]

    def _spare(self, path: Path) -> Path:
        check_spared(path, self._findings.provenance.files)
        return path

    def save(self, path: Path) -> None:
        """Write a model file, which `autonn.load` opens.

        Parameters
        ----------
        path : path
            By custom it ends in .autonn.
        """
        archive.save([self._findings], self._spare(path))

    def report(self, path: Path, test: Any = None, by: str | None = None) -> None:
        """Write the evidence as one HTML file that opens offline.

        Parameters
        ----------
        path : path
            Where to write it.
        test : DataFrame or path, default=None
            Other rows that have the target. The file then holds what they say of the model.
        by : str, default=None
            A column of `test`, for each of whose subgroups there are figures too.
        """
        from autonn.assessment.new_rows import score_table
        from autonn.report import page

        findings, path = self._findings, self._spare(path)
        if test is None:
            if by is not None:
                raise AutoNNError("Subgroups are of a test table. Give one with test=.")
            return page.write([findings], path)
        if reader.is_path(test):
            check_spared(path, [digest_of(test)])
        scores = score_table(findings, self._table(test), by=by)
        page.write([replace(findings, test=scores)], path, "validation")

    def export(
        self,
        path: Path,
        table: str | None = None,
        dialect: str | None = None,
        carry: str | Sequence[str] | None = None,
    ) -> None:
        """Write the model as a file that runs without autonn.

        Parameters
        ----------
        path : path
            Its ending is the format: .xlsx, .sql, .py, .onnx or .c.
        table : str, default='data'
            The table that SQL reads.
        dialect : str, default=None
            Of SQL, such as 'postgres'. By default it runs on SQLite and DuckDB.
        carry : str or list of str, default=None
            Columns that SQL copies to its result.
        """
        from autonn.report import exports

        exports.export(self._findings, self._spare(path), None, table, dialect, carry)

    def formula(self) -> str:
        """The whole model as text, in the columns' own names and units."""
        from autonn.report import exports

        return exports.formula(self._findings)

    def summary(self) -> str:
        """What `autonn search` prints."""
        from autonn.report.terminal import summary

        return summary([self._findings])

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if "findings_" not in vars(self):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": self.summary(), "text/html": self._repr_html_inner()}

    def _repr_html_inner(self) -> str:
        from autonn.report import page

        return (
            page.card(self.findings_) if "findings_" in vars(self) else super()._repr_html_inner()
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags


@with_options(Settings, attributes=ATTRIBUTES)
class AutoNNRegressor(RegressorMixin, AutoNN):
    """Finds the inputs and the network that predict numbers. A 2-D `y` shares one set of inputs.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import make_friedman1
    >>> X, y = make_friedman1(500, 10, random_state=0)
    >>> model = AutoNNRegressor(effort="quick", assessment="none", random_state=0).fit(X, y)
    >>> model.selected_inputs_
    ['x0', 'x1', 'x2', 'x3', 'x4']
    """

    def _target(self, y: Any) -> Target:
        if not hasattr(y, "columns"):
            values = np.asarray(y)
            if values.ndim not in (1, 2):
                raise AutoNNError(
                    f"y must have one or two dimensions, and has the shape {values.shape}."
                )
            names = [name_of(y)] if values.ndim == 1 else [f"y{i}" for i in range(values.shape[1])]
            y = pd.DataFrame(values.reshape(len(values), len(names)), columns=names)
        table = reader.read(y)
        columns = [typed(table, name, "number").values for name in table.names.names]
        return Target(tuple(table.names.names), np.column_stack(columns))

    def predict(self, X: Any) -> Array:
        """A number for each row, or with several outputs (n_rows, n_outputs).

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        """
        values = self._noticed(X).predicted.values
        return values[:, 0] if values.shape[1] == 1 else values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


@with_options(Settings, attributes=ATTRIBUTES)
class AutoNNClassifier(ClassifierMixin, AutoNN):
    """Finds the inputs and the network that predict a class.

    Parameters
    ----------
    {options}

    Attributes
    ----------
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = AutoNNClassifier(effort="quick", assessment="none", random_state=0).fit(X, y)
    >>> "petal width (cm)" in model.selected_inputs_
    True
    """

    def _target(self, y: Any) -> Target:
        if np.asarray(y).ndim == 2 and np.asarray(y).shape[1] > 1:
            raise AutoNNError(
                "y should be a 1d array of classes, and has several columns. Fit a classifier for "
                "each, or give autonn.search a list of targets."
            )
        labels = column_or_1d(np.asarray(y), warn=True)
        if (
            labels.dtype.kind == "f"
            and type_of_target(labels[~np.isnan(labels)], "y") == "continuous"
        ):
            raise AutoNNError(
                "Unknown label type: y is continuous. Use AutoNNRegressor for numbers."
            )
        return from_labels(name_of(y), labels)

    def predict_proba(self, X: Any) -> Array:
        """(n_rows, n_classes) probabilities, in the order of `classes_`.

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        """
        return self._noticed(X).predicted.values

    def predict(self, X: Any) -> Array:
        """The likeliest class, or with `error_costs` or a label metric the best one to name.

        Parameters
        ----------
        X : DataFrame, path, dict or array
            New rows. An array needs all columns, and the others only the selected ones.
        """
        labels = self._noticed(X).predicted.labels
        return self.classes_[labels]


def indexed_like(X: Any, frame: pd.DataFrame) -> pd.DataFrame:
    return (
        frame.set_axis(X.index) if isinstance(X, pd.DataFrame) and len(X) == len(frame) else frame
    )


def name_of(y: Any) -> str:
    return str(getattr(y, "name", None) or "y")


def checked(X: Any) -> Any:
    """Frames and paths go to autonn's reader as they are, and the rest by way of scikit-learn."""
    if has_names(X) or reader.is_path(X) or (type(X) is np.ndarray and X.ndim == 2 and X.size):
        return X
    mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
    return check_array(X, dtype=object if mixed else None, ensure_all_finite=False)


def estimator_for(findings: Findings, settings: Settings | None = None) -> AutoNN:
    """Fitted, and with the search's parameters: those given, or those that could be stored."""
    stored = vars(findings.provenance.settings)
    parameters = {name: value for name, value in stored.items() if not is_object(value)}
    if settings is not None:
        parameters = {field.name: getattr(settings, field.name) for field in fields(Settings)}
    kind = AutoNNClassifier if findings.schema.classes else AutoNNRegressor
    return kind(**parameters)._adopt(findings)
