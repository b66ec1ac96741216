"""Drops the inputs of a network that may be chance finds, and that it hardly misses.

Two trainings differ by chance, so a set with a useless input often scores a little better than the
set without. Switching the input off in one training has no such chance in it.
"""

import math

from autonn.strategies.messages import InputEffect, Inputs
from autonn.strategies.spec import SearchSpec

CERTAIN_GAIN = 4
"""An input whose log likelihood alone gains this, plus the log of the input count, is no fluke."""
LEAST_EFFECT, CHANCE = 0.5, 1.5
"""The log likelihood that an input has to add: the first, which a useless weight gains on
average, and the second times the log of the ratio of offered to kept inputs. The more have proved
useless, the likelier a weak one only seems to help."""
IDLE = 0.004
"""An input that adds less than this share of the loss may go even below the search's floor."""


def trimmed(inputs: Inputs, effects: list[InputEffect], spec: SearchSpec, floor: int) -> Inputs:
    left = list(inputs)
    for effect, i in sorted(zip(effects, inputs, strict=True)):
        if effect.gain_alone > CERTAIN_GAIN + math.log(spec.n_inputs):
            continue  # no chance find, so whether it is redundant was the search's to judge
        required = LEAST_EFFECT + CHANCE * math.log(spec.n_inputs / len(left))
        spare = effect.loss_share < IDLE or len(left) > floor
        if effect.likelihood_lost < required and spare and i not in spec.keep and len(left) > 1:
            left.remove(i)
    return tuple(left)
