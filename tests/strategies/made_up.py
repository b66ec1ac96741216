"""Drives strategies with made-up losses, so that nothing has to be trained."""

import zlib
from dataclasses import replace

import numpy as np

from autonn.strategies import space
from autonn.strategies.brief import Brief
from autonn.strategies.effort import EFFORTS
from autonn.strategies.messages import STEPWISE, Checkpoint, Result

WORTH = np.array([0, 0.4, 0, 0.3, 0, 0.2, 0])


def brief(n_inputs=7, stated=None, **more):
    effort = replace(EFFORTS["quick"], population=12, generations=12, patience=12)
    return Brief(n_inputs, space.load(stated or {}), **{"effort": effort} | more)


def additive(inputs):
    """Inputs 1, 3 and 5 help, and each other does a little harm."""
    return 1 - sum(WORTH[i] or -0.01 for i in inputs)


def result(candidate, n_inputs, loss_of):
    genome = candidate.genome
    loss = loss_of(genome.inputs) + 1e-5 * abs(sum(genome.architecture.hidden) - 12)
    loss = np.inf if genome.architecture == STEPWISE else loss
    rng = np.random.default_rng(zlib.crc32(repr(genome).encode()))
    relevance = np.tile(np.resize(WORTH, n_inputs) + 0.01, (3, 1)) * np.isin(
        range(n_inputs), genome.inputs
    )
    checkpoint = Checkpoint(str(rng.random()), [{"w0": np.zeros(1)}] * 3)
    blocks = loss + rng.normal(0, 0.01, 32) if np.isfinite(loss) else None
    return Result(
        loss,
        sum(genome.architecture.hidden),
        blocks=blocks,
        relevance=relevance,
        checkpoint=checkpoint,
    )


def drive(strategy, loss_of=additive):
    """All that the strategy asked for."""
    asked = []
    while batch := strategy.ask():
        asked += batch
        strategy.tell([result(each, strategy.brief.n_inputs, loss_of) for each in batch])
    return asked
