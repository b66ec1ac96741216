"""What a worker holds to train students: the transfer set, with a teacher's labels."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from autonn.execution.job import Job, Pace, Priority, Round, Task
from autonn.model.committee import Committee
from autonn.networks.losses import Squared, Tweedie, loss_for, one_hot
from autonn.networks.marquardt import Examples
from autonn.problem.metrics import Deviance
from autonn.sampling import Array
from autonn.strategies.messages import Inputs
from autonn.training.transfer import TransferRows

BLOCK_CELLS = 2_000_000
"""Of the matrix that is made at once."""
PROBED_ROWS, WILD = 1000, 2
"""Made rows on which a teacher is tried first. If it strays that many times further on them than on
rows that lie between their parents, it leans on nearly equal columns, which only those keep so."""
LEAST_NOISE = 1e-8
"""A loss below this is as exact as single precision gets."""


@dataclass(frozen=True)
class TransferSet:
    """name   : tells it from any other of the run
    labels : (n_outputs, n_rows), standardised values or probabilities
    noise  : the teacher's own training loss, on the rows that are held back if there are any
    """

    name: str
    rows: TransferRows
    labels: Array
    noise: float

    @property
    def loss(self) -> Squared:
        return loss_for(self.rows.data.classify, len(self.labels), self.rows.data.power)

    def examples(self, rows: Array) -> Examples:
        return Examples.of(self.labels[:, rows], self.rows.weights[rows], self.loss)

    def share(self, excess: float) -> float:
        """An excess in the training loss, as a share of the teacher's own."""
        ratio = max(0, excess) / self.noise
        data = self.rows.data
        return (
            ratio if data.classify or isinstance(data.metric, Deviance) else (1 + ratio) ** 0.5 - 1
        )


@dataclass(frozen=True)
class Teacher:
    rows: TransferRows
    committee: Committee
    inputs: Inputs

    def labels(self, rows: TransferRows, numbers: Array) -> Array:
        data, columns = rows.data, rows.data.columns(self.inputs)
        blocks = np.array_split(numbers, 1 + len(numbers) * len(columns) // BLOCK_CELLS)
        values = np.concatenate([self.committee.predict(rows.matrix(b, columns)) for b in blocks])
        if data.classify:
            return values[:, -data.Y.shape[1] :].T.astype(np.float32)
        return ((values - data.to_units.offset) / data.to_units.gain).T.astype(np.float32)


@dataclass(frozen=True)
class Labelled:
    labels: Array
    stride: int


@dataclass(frozen=True)
class Label(Job[Teacher, Labelled]):
    answer_type = Labelled

    def run(self, data: Teacher, pace: Pace) -> Labelled:
        rows, probed = data.rows, np.arange(PROBED_ROWS) + data.rows.n_real
        made, real = (data.labels(rows, each) for each in (probed, rows.parents[0, probed]))
        between = data.labels(replace(rows, stride=0), probed)
        if np.square(made - real).mean() > WILD * np.square(between - real).mean():
            rows = replace(rows, stride=0)
        return Labelled(data.labels(rows, np.arange(len(rows))), rows.stride)


def labelled_by(teacher: Teacher, name: str, priority: Priority) -> Round[TransferSet | None]:
    """None if there was no time. A hurried teacher differs, so its weights go into the name."""
    content = b"".join(each.tobytes() for each in teacher.committee.weights.values())
    name += f"/{len(teacher.rows.held)} held/{zlib.crc32(content):x}"
    (answer,) = yield [Task(Label(), teacher, name, 0, priority)]
    if answer is None:
        return None
    rows = replace(teacher.rows, stride=answer.stride)
    return TransferSet(name, rows, answer.labels, max(LEAST_NOISE, noise_of(rows, answer.labels)))


def noise_of(rows: TransferRows, labels: Array) -> float:
    real = rows.held if len(rows.held) else np.arange(rows.n_real)
    truth, made = rows.data.Y[rows.places[real]], labels[:, real].T
    losses = 0.5 * np.square(made - truth)
    if rows.data.power:
        losses = Tweedie(rows.data.power).of(np.log(made.clip(1e-30))[None], truth[None])
    if rows.data.classify:
        losses = -one_hot(truth) * np.log(one_hot(made).clip(1e-7))
    return float(np.average(losses.sum(axis=1), weights=rows.weights[real] + 1e-30))
