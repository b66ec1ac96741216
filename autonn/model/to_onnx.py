"""The model as an ONNX graph: an input for each column, and all arithmetic in double."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, checker, helper, numpy_helper

from autonn import __version__
from autonn.errors import AutoNNError
from autonn.model.findings import Findings
from autonn.model.predictor import Committee
from autonn.networks.stack import Array
from autonn.tables.basis import CLIP, Basis
from autonn.tables.encoder import LARGEST, Category, Number

DOUBLE, FLOAT, INT64, STRING = (
    TensorProto.DOUBLE,
    TensorProto.FLOAT,
    TensorProto.INT64,
    TensorProto.STRING,
)


class Builder:
    """Calling it adds a node. An argument is a tensor's name, or else a constant."""

    def __init__(self, taken: list[str]) -> None:
        self.taken = set(taken)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def name(self, wanted: str) -> str:
        """Free of the columns' names, whatever those are."""
        while wanted in self.taken:
            wanted += "_"
        self.taken.add(wanted)
        return wanted

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype({"f": np.float64, "i": np.int64}.get(array.dtype.kind, array.dtype))
        self.constants.append(numpy_helper.from_array(array, self.name(f"c{len(self.constants)}")))
        return self.constants[-1].name

    def __call__(
        self, operator: str, *arguments: Any, out: str | None = None, **attributes: Any
    ) -> str:
        inputs = [each if isinstance(each, str) else self.constant(each) for each in arguments]
        name = self.name(out or f"t{len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def clip(self, x: str, low: Any, high: Any) -> str:
        return self("Min", self("Max", x, low), high)

    def single(self, x: str) -> str:
        """Rounded as the encoded matrix is, since whitening can magnify the difference."""
        return self("Cast", self("Cast", x, to=FLOAT), to=DOUBLE)


ACTIVATIONS: dict[str, Callable[[Builder, str], str]] = {
    "relu": lambda op, z: op("Max", z, 0.0),
    "squareplus": lambda op, z: op("Add", z, op("Sqrt", op("Add", op("Mul", z, z), 0.25))),
    "tanh": lambda op, z: op("Tanh", z),
    "sigmoid": lambda op, z: op("Sigmoid", z),
    "bell": lambda op, z: op("Exp", op("Neg", op("Mul", z, z))),
    "linear": lambda op, z: z,
}


def number(op: Builder, known: Number) -> str:
    x = op("Reshape", known.name, [-1, 1])
    filled = op("Less", op("Abs", x), np.inf)
    x = op("Where", filled, x, known.fill)
    if known.cuts:
        x = op("ReduceSum", op("Cast", op("Greater", x, known.cuts), to=DOUBLE), [1])
    x = op.single(op.clip(op("Div", op("Sub", x, known.centre), known.scale), -LARGEST, LARGEST))
    return (
        op("Concat", x, op("Cast", op("Not", filled), to=DOUBLE), axis=1) if known.indicator else x
    )


def category(op: Builder, known: Category) -> str:
    slots = op(
        "LabelEncoder",
        op("Reshape", known.name, [-1]),
        domain="ai.onnx.ml",
        keys_strings=[*known.levels, ""],
        values_int64s=list(known.slots),
        default_int64=-1,
    )
    return op("Gather", known.codes, slots)


def features(op: Builder, basis: Basis, Z: str) -> str:
    if len(basis.mixed):
        centred = op("Sub", op.clip(op("Gather", Z, basis.mixed, axis=1), -CLIP, CLIP), basis.mean)
        order = np.arange(len(basis.softness))
        order[basis.mixed] = len(order) + np.arange(len(basis.mixed))
        Z = op(
            "Gather", op("Concat", Z, op("MatMul", centred, basis.mixing), axis=1), order, axis=1
        )
    values = op("Div", Z, op("Sqrt", op("Add", op("Mul", op("Mul", Z, Z), basis.softness), 1.0)))
    if len(basis.binned):
        bins = op.clip(op("Gather", values, basis.binned, axis=1), basis.low, basis.high)
        values = op("Concat", values, bins, axis=1)
    return op("Add", op("Mul", values, basis.gain), basis.shift)


def outputs(op: Builder, committee: Committee, X: str) -> str:
    """(n_rows, n_outputs) values, or (n_rows, n_classes) probabilities."""

    def affine(x: str, layer: Array) -> str:
        return op(
            "Add", op("MatMul", x, layer[:, :, :-1].transpose(0, 2, 1)), layer[:, None, :, -1]
        )

    weights, shape = committee.weights, committee.architecture
    scores = affine(X, weights["w0" if shape.hidden else "skip"])
    for i in range(len(shape.hidden)):
        scores = affine(ACTIVATIONS[shape.activation](op, scores), weights[f"w{i + 1}"])
    if shape.hidden and "skip" in weights:
        scores = op("Add", scores, affine(X, weights["skip"]))
    scores = op("Add", op("Mul", scores, committee.gain), committee.offset)
    if len(committee.factors):
        scores = op("Mul", scores, [0.0, 1.0]) if len(committee.gain) == 1 else scores
        scores = op("Softmax", scores, axis=2)
    return op("ReduceMean", scores, axes=[0], keepdims=0)


def graph(findings: Findings) -> ModelProto:
    model, known = findings.model, findings.model.encoder.inputs
    if not known:
        raise AutoNNError(
            "The model is a constant and has no inputs, so there is no graph to export."
        )
    op = Builder(list(model.inputs))
    encoded = [
        category(op, each) if isinstance(each, Category) else number(op, each) for each in known
    ]
    values = outputs(
        op, model.committee, features(op, model.committee.basis, op("Concat", *encoded, axis=1))
    )
    info = helper.make_tensor_value_info
    if findings.classes:
        labels = findings.class_array
        labels = (
            np.array([str(label) for label in labels], object) if labels.dtype == object else labels
        )
        best = op("ArgMax", op("Mul", values, model.committee.factors), axis=1, keepdims=0)
        results = [
            info(
                op("Gather", labels, best, out="prediction"), op.constants[-1].data_type, ["rows"]
            ),
            info(op("Identity", values, out="probabilities"), DOUBLE, ["rows", len(labels)]),
        ]
    else:
        shape = [-1] if len(findings.targets) == 1 else [-1, len(findings.targets)]
        results = [
            info(op("Reshape", values, shape, out="prediction"), DOUBLE, ["rows", *shape[1:]])
        ]
    inputs = [
        info(each.name, STRING if isinstance(each, Category) else DOUBLE, ["rows"])
        for each in known
    ]
    made = helper.make_model(
        helper.make_graph(op.nodes, "autonn", inputs, results, op.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 2)],
        ir_version=8,
        producer_name="autonn",
        producer_version=__version__,
    )
    described = {
        "targets": findings.targets,
        "classes": findings.classes,
        "topology": model.topology,
    }
    helper.set_model_props(made, {key: json.dumps(value) for key, value in described.items()})
    checker.check_model(made)
    return made
