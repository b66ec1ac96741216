"""A line for each evaluation of a search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class History:
    """The columns of `history_`. `inputs` holds positions among the schema's columns."""

    stage: list[str]
    generation: list[int]
    n_inputs: list[int]
    cost: list[float]
    inputs: list[list[int]]
    topology: list[str]
    numbers: list[str]
    parameters: list[int]
    fidelity: list[float]
    per_fold: list[bool]
    loss: list[float]
    distance: list[float]

    def __len__(self) -> int:
        return len(self.loss)
