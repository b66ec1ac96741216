"""The modular network (Jacobs, Jordan, Nowlan and Hinton 1991): experts, mixed by a gate.

Experts and gate stand side by side in one hidden layer, and a mask on the output layer keeps them
apart. The outputs are each expert's in turn, and then the gate's.
"""

from dataclasses import replace

import numpy as np

from autonn.networks import mlp
from autonn.networks.family import Family
from autonn.networks.layers import scores_of
from autonn.networks.losses import Squared, log_sum_exp, softmax
from autonn.networks.stack import Architecture, Stack, Trained, Weights
from autonn.networks.trainer import descend
from autonn.sampling import Array

EXPERTS = 3
"""Few enough that each gets its share of a small table's rows."""


def parts(scores: Array) -> tuple[Array, Array]:
    """The experts' (EXPERTS, n_outputs, ...) outputs and the gate's (EXPERTS, ...) logits."""
    return scores[:-EXPERTS].reshape(EXPERTS, -1, *scores.shape[1:]), scores[-EXPERTS:]


class Mixture(Squared):
    """-ln of the sum over experts of gate x exp(-squared error / 2)."""

    def of(self, scores: Array, targets: Array) -> Array:
        experts, gate = parts(scores)
        return log_sum_exp(gate) - log_sum_exp(gate - np.square(experts - targets).sum(axis=1) / 2)

    def delta(self, scores: Array, targets: Array) -> None:
        experts, gate = parts(scores)
        experts -= targets
        responsibility = softmax(gate - np.square(experts).sum(axis=1) / 2)
        experts *= responsibility[:, None]
        softmax(gate)
        gate -= responsibility


def widths(shape: Architecture) -> list[int]:
    return [shape.hidden[0]] * EXPERTS + [max(1, shape.hidden[0] // 3)]


class Modular(Family):
    name = "modular"
    classifies = False
    genes = ("hidden", "activation")
    depths = (1,)

    def train(self, stack: Stack) -> Trained:
        n_outputs = stack.Y.shape[1]
        whole = [
            replace(m, architecture=replace(m.architecture, hidden=(sum(widths(m.architecture)),)))
            for m in stack.members
        ]
        layers, trainable = mlp.initial(
            replace(stack, members=whole),
            mlp.activations(stack.architecture),
            EXPERTS * (n_outputs + 1),
        )
        module_of_output = np.repeat(np.arange(EXPERTS + 1), [n_outputs] * EXPERTS + [EXPERTS])
        for member, owned in zip(stack.members, layers.views(trainable)["w1"], strict=True):
            module_of_unit = np.repeat(np.arange(EXPERTS + 1), widths(member.architecture))
            owned[:, : len(module_of_unit)] = module_of_output[:, None] == module_of_unit
        layers.parameters *= trainable
        return descend(layers, trainable, stack, Mixture())

    def scores(self, weights: Weights, architecture: Architecture, X: Array) -> Array:
        experts, gate = parts(
            scores_of(weights, mlp.activations(architecture), X).transpose(1, 0, 2)
        )
        return (experts * softmax(gate)[:, None]).sum(axis=0).transpose(1, 0, 2)

    def parameters(self, shape: Architecture, n_features: int, n_outputs: int, n_rows: int) -> int:
        *experts, gate = widths(shape)
        first = (sum(experts) + gate) * (n_features + 1)
        return first + EXPERTS * ((experts[0] + 1) * n_outputs + gate + 1)
