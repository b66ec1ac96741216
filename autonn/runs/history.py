"""A line for each evaluation of a search."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from autonn.model.predictor import topology
from autonn.strategies.brief import Brief
from autonn.strategies.messages import STEPWISE, Candidate, Result
from autonn.strategies.strategy import Strategy


class History:
    def __init__(self) -> None:
        self.lines: list[tuple[str, int, Candidate, float, int]] = []

    def __len__(self) -> int:
        return len(self.lines)

    def add(
        self, strategy: Strategy, batch: Sequence[Candidate], results: Sequence[Result]
    ) -> None:
        self.lines += [
            (strategy.stage, strategy.generation, candidate, result.loss, result.parameters)
            for candidate, result in zip(batch, results, strict=True)
            if candidate.genome.architecture is not STEPWISE
        ]

    def columns(
        self, brief: Brief, places: Sequence[int], n_outputs: int, n_rows: int
    ) -> dict[str, list[Any]]:
        """`places` gives each input's position among the columns that were offered."""
        genomes = [line[2].genome for line in self.lines]
        named = cache(partial(topology, n_outputs=n_outputs, n_rows=n_rows))
        return {
            "stage": [line[0] for line in self.lines],
            "generation": [line[1] for line in self.lines],
            "n_inputs": [len(genome.inputs) for genome in genomes],
            "cost": [brief.cost(genome.inputs) for genome in genomes],
            "inputs": [[places[i] for i in genome.inputs] for genome in genomes],
            "topology": [named(genome.architecture, len(genome.inputs)) for genome in genomes],
            "numbers": [genome.architecture.numbers for genome in genomes],
            "parameters": [line[4] for line in self.lines],
            "fidelity": [line[2].fidelity for line in self.lines],
            "per_fold": [line[2].fold_inputs is not None for line in self.lines],
            "loss": [line[3] for line in self.lines],
        }
