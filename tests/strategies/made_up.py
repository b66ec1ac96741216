"""Drives strategies with made-up losses, so that nothing has to be trained."""

import zlib
from dataclasses import replace

import numpy as np

from autonn.strategies import space
from autonn.strategies.effort import EFFORTS
from autonn.strategies.messages import Checkpoint, RankInputs, Relevance, Result
from autonn.strategies.spec import SearchSpec

GAINS = np.array([0, 0.4, 0, 0.3, 0, 0.2, 0])


def spec(n_inputs=7, stated=None, **more):
    effort = replace(EFFORTS["quick"], population=12, generations=12, patience=12)
    return SearchSpec(n_inputs, space.load(stated or {}), **{"effort": effort} | more)


def additive(inputs):
    """Inputs 1, 3 and 5 help, and each other does a little harm."""
    return 1 - sum(GAINS[i] or -0.01 for i in inputs)


def result(candidate, n_inputs, loss_of):
    relevance = np.tile(np.resize(GAINS, n_inputs) + 0.01, (3, 1))
    if isinstance(candidate, RankInputs):
        return Relevance(relevance)
    genome = candidate.genome
    loss = loss_of(genome.inputs) + 1e-5 * abs(sum(genome.architecture.hidden) - 12)
    rng = np.random.default_rng(zlib.crc32(repr(genome).encode()))
    relevance *= np.isin(range(n_inputs), genome.inputs)
    checkpoint = Checkpoint(int(rng.integers(2**32)), [{"w0": np.zeros(1)}] * 3)
    blocks = loss + rng.normal(0, 0.01, 32) if np.isfinite(loss) else None
    return Result(
        loss,
        sum(genome.architecture.hidden),
        block_losses=blocks,
        relevance=relevance,
        checkpoint=checkpoint,
    )


def drive(strategy, loss_of=additive):
    """The candidates that the strategy asked for."""
    asked = []
    while batch := strategy.ask():
        asked += [each for each in batch if not isinstance(each, RankInputs)]
        strategy.tell([result(each, strategy.spec.n_inputs, loss_of) for each in batch])
    return asked
