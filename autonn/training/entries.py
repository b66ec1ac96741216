"""The features by which sources enter students, made when they are first needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autonn.model.committee import Curves
from autonn.model.construction import Construct, Construction
from autonn.networks.monotone import Bounds, student_bounds
from autonn.networks.student import Network
from autonn.sampling import Array, some_rows
from autonn.strategies.genetic.students import entries_of
from autonn.strategies.messages import Genome
from autonn.strategies.sources import Pair, inputs_in
from autonn.tables.encoding.basis import SAMPLE_ROWS, Basis
from autonn.training.transfer import TransferRows


@dataclass(frozen=True)
class Entrance:
    """From the matrix columns of some inputs to the features of some sources.

    owners, bounds : of the columns that the basis reads; an owner is a place among the sources
    """

    construction: Construction | None
    basis: Basis
    owners: Array
    bounds: Array

    def features(self, Z: Array) -> Array:
        return self.basis.features(self.construction.matrix(Z) if self.construction else Z)


class Entries:
    """An entrance for each source in each of its entries."""

    def __init__(self, rows: TransferRows) -> None:
        self.rows, self.data, self.known = rows, rows.data, dict[tuple[int, str], Entrance]()

    def of(self, source: int, entry: str) -> Entrance:
        if (source, entry) not in self.known:
            self.known[source, entry] = self.fitted(inputs_in(source), [source], [entry])
        return self.known[source, entry]

    def fitted(
        self, inputs: tuple[int, ...], sources: Sequence[int], entries: Sequence[str]
    ) -> Entrance:
        data, columns = self.data, self.data.columns(inputs)
        Z = data.Z.part(some_rows(len(data.Y), SAMPLE_ROWS), columns)[:]
        owners, numeric, bounds = (
            data.owners[columns],
            data.numeric[columns],
            data.bounds[:, columns],
        )
        construction = None
        if made := {each: pair for each in sources if (pair := Pair.of(each))}:
            constructs = [
                Construct.fit(Z, bounds, np.searchsorted(owners, pair[1:]), pair.kind == "ratio")
                for pair in made.values()
            ]
            construction = Construction(
                kept := np.flatnonzero(np.isin(owners, sources)), constructs
            )
            Z, zeros = construction.matrix(Z), [-each.centre / each.scale for each in constructs]
            values = Z[:, len(kept) :]
            bounds = np.hstack(
                [bounds[:, kept], np.array([values.min(0), values.max(0), zeros], "f4")]
            )
            owners, numeric = (
                np.append(owners[kept], [*made]),
                np.append(numeric[kept], [True] * len(made)),
            )
        places = np.searchsorted(sources, owners)
        basis = Basis.fit(Z, numeric, [entries[place] for place in places], bounds)
        return Entrance(construction, basis, places, bounds)

    def widths(self, genome: Genome) -> list[int]:
        pairs = zip(genome.sources, genome.entries, strict=True)
        return [len(self.of(*pair).basis.gain) for pair in pairs]

    def bounded(self, genome: Genome, network: Network) -> tuple[Network, Bounds | None]:
        """The network as the user's directions allow it, and the bounds that keep it so."""
        data, directions = self.data, self.data.directions
        if directions is None or not directions.features[data.columns(genome.inputs)].any():
            return network, None
        features = [  # no part of a construct has a direction
            directions.features[data.columns(inputs_in(each))][self.of(each, entry).basis.sources]
            for each, entry in entries_of(genome).items()
        ]
        return student_bounds(network, features, directions.outputs)

    def joined(self, genome: Genome, network: Network) -> tuple[Entrance, Curves]:
        """That of a finished student, and the curves that make sources of its features."""
        entrance = self.fitted(genome.inputs, genome.sources, genome.entries)
        owners = entrance.owners[entrance.basis.sources]
        weights = np.ones(len(owners), np.float32)
        for place, curve in network.parts()[1].items():
            weights[owners == place] = curve
        return entrance, Curves(owners, weights)


class FeatureCache:
    """For some rows of the transfer set."""

    def __init__(self, entries: Entries, rows: Array) -> None:
        self.entries, self.rows = entries, rows
        self.values, self.made = dict[int, Array](), dict[tuple[int, str], Array]()

    def of(self, genome: Genome) -> list[Array]:
        """For each source, (width, n_rows)."""
        return [self.of_source(*pair) for pair in zip(genome.sources, genome.entries, strict=True)]

    def of_source(self, source: int, entry: str) -> Array:
        if (source, entry) not in self.made:
            Z = np.hstack([self.of_input(i) for i in sorted(inputs_in(source))])
            features = self.entries.of(source, entry).features(Z)
            self.made[source, entry] = np.ascontiguousarray(features.T, np.float32)
        return self.made[source, entry]

    def of_input(self, i: int) -> Array:
        """Its matrix columns."""
        if i not in self.values:
            transfer = self.entries.rows
            self.values[i] = transfer.matrix(self.rows, transfer.data.columns((i,)))
        return self.values[i]
