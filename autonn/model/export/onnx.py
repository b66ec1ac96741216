"""Operations as an ONNX graph: an input for each column, and all arithmetic in double."""

import json
from typing import Any, assert_never

import numpy as np
from onnx import TensorProto, checker, helper, numpy_helper

from autonn import __version__
from autonn.errors import AutoNNError
from autonn.model.export import operations as op
from autonn.model.predictor import Predictor
from autonn.model.schema import Schema

DOUBLE, FLOAT, STRING = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.STRING
OPSET, ML_OPSET, IR_VERSION = 17, 2, 8
"""Those of ONNX 1.12, which runtimes have had years to support."""
OPERATORS: dict[op.Function, str] = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "minimum": "Min",
    "maximum": "Max",
    "sqrt": "Sqrt",
    "exp": "Exp",
    "log": "Log",
    "tanh": "Tanh",
    "sin": "Sin",
    "floor": "Floor",
}


class Graph:
    """A vector is a tensor of (n_rows, width)."""

    def __init__(self, inputs: list[str]) -> None:
        self.inputs, self.taken = inputs, set(inputs)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.tensors: dict[op.Vector, str] = {}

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

    def node(self, operator: str, *arguments: Any, out: str | None = None, **options: Any) -> str:
        inputs = [self.tensor(each) for each in arguments]
        name = self.name(out or f"t{len(self.nodes)}")
        self.nodes.append(helper.make_node(operator, inputs, [name], **options))
        return name

    def tensor(self, argument: Any) -> str:
        """An argument is a tensor's name, an expression, or else a constant."""
        if isinstance(argument, op.Vector):
            return self.tensors[argument]
        if isinstance(argument, op.Call):
            return self.call(argument.function, *map(self.tensor, argument.operands))
        return argument if isinstance(argument, str) else self.constant(argument)

    def call(self, function: op.Function, x: str, *others: str) -> str:
        node = self.node
        if function == "single":
            return node("Cast", node("Cast", x, to=FLOAT), to=DOUBLE)
        if function in ("missing", "filled"):
            finite = node("Less", node("Abs", x), np.inf)
            return node("Where", finite, *((x, *others) if others else (0.0, 1.0)))
        return node(OPERATORS[function], x, *others)

    def rendered(self, operation: op.Operation) -> str:
        node = self.node
        match operation:
            case op.Read(input=position, missing=missing):
                raw = node("Reshape", self.inputs[position], [-1, 1])
                for low, high in missing:
                    outside = node("Or", node("Less", raw, low), node("Greater", raw, high))
                    raw = node("Where", outside, raw, np.nan)
                return raw
            case op.Lookup(input=position, rows=rows, unknown=unknown, table=table):
                found = node(
                    "LabelEncoder",
                    node("Reshape", self.inputs[position], [-1]),
                    domain="ai.onnx.ml",
                    keys_strings=list(rows),
                    values_int64s=list(rows.values()),
                    default_int64=unknown,
                )
                return node("Gather", table, found)
            case op.Compute(expression=expression):
                return self.tensor(expression)
            case op.Count(source=source, cuts=cuts):
                return node(
                    "ReduceSum", node("Cast", node("Greater", source, cuts), to=DOUBLE), [1]
                )
            case op.Join(sources=sources):
                return node("Concat", *sources, axis=1)
            case op.Select(source=source, places=places):
                return node("Gather", source, places, axis=1)
            case op.Dense(source=source, weights=weights, bias=bias):
                return node("Add", node("MatMul", source, weights.T), bias)
            case op.Softmax(source=source):
                return node("Softmax", source, axis=1)
            case _:
                assert_never(operation)


def outputs(graph: Graph, program: op.Program, schema: Schema) -> list[Any]:
    info, values = helper.make_tensor_value_info, program.result
    if not schema.classes:
        widths = [] if values.width == 1 else [values.width]
        prediction = graph.node("Reshape", values, [-1, *widths], out="prediction")
        return [info(prediction, DOUBLE, ["rows", *widths])]
    labels = schema.class_array
    if labels.dtype == object:
        labels = np.array([str(label) for label in labels], object)
    best = graph.node("ArgMax", values * program.factors, axis=1, keepdims=0)
    prediction = graph.node("Gather", labels, best, out="prediction")
    label_type = graph.constants[-1].data_type
    probabilities = graph.node("Identity", values, out="probabilities")
    return [
        info(prediction, label_type, ["rows"]),
        info(probabilities, DOUBLE, ["rows", len(labels)]),
    ]


def render(program: op.Program, schema: Schema, model: Predictor) -> bytes:
    if not model.inputs:
        raise AutoNNError(
            "The model is a constant and has no inputs, so there is no graph to export."
        )
    graph = Graph(program.inputs)
    for operation in program.operations:
        graph.tensors[operation.out] = graph.rendered(operation)
    results = outputs(graph, program, schema)
    inputs = [
        helper.make_tensor_value_info(name, STRING if name in program.texts else DOUBLE, ["rows"])
        for name in program.inputs
    ]
    made = helper.make_model(
        helper.make_graph(graph.nodes, "autonn", inputs, results, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", ML_OPSET)],
        ir_version=IR_VERSION,
        producer_name="autonn",
        producer_version=__version__,
    )
    described = {"targets": schema.targets, "classes": schema.classes, "topology": model.topology}
    helper.set_model_props(made, {key: json.dumps(value) for key, value in described.items()})
    checker.check_model(made)
    return made.SerializeToString()
