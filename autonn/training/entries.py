"""The features by which inputs enter students, made when they are first needed."""

import numpy as np

from autonn.model.committee import Curves
from autonn.networks.monotone import Bounds, student_bounds
from autonn.networks.student import Network
from autonn.sampling import Array
from autonn.strategies.messages import Genome
from autonn.tables.encoding.basis import Basis
from autonn.training.transfer import TransferRows


class Entries:
    """A basis for each input in each of its entries."""

    def __init__(self, rows: TransferRows) -> None:
        self.rows, self.bases = rows, dict[tuple[int, str], Basis]()

    def basis(self, i: int, entry: str) -> Basis:
        if (i, entry) not in self.bases:
            self.bases[i, entry] = self.rows.basis(self.rows.data.columns((i,)), entry)
        return self.bases[i, entry]

    def widths(self, genome: Genome) -> list[int]:
        pairs = zip(genome.inputs, genome.entries, strict=True)
        return [len(self.basis(*pair).gain) for pair in pairs]

    def bounded(self, genome: Genome, network: Network) -> tuple[Network, Bounds | None]:
        """The network as the user's directions allow it, and the bounds that keep it so."""
        data = self.rows.data
        if (
            data.directions is None
            or not data.directions.features[data.columns(genome.inputs)].any()
        ):
            return network, None
        features = [
            data.directions.features[data.columns((i,))][self.basis(i, entry).sources]
            for i, entry in zip(genome.inputs, genome.entries, strict=True)
        ]
        return student_bounds(network, features, data.directions.outputs)

    def joined(self, genome: Genome, network: Network) -> tuple[Basis, Curves]:
        """The one basis of a finished student, and the curves that make inputs of its features."""
        data, columns = self.rows.data, self.rows.data.columns(genome.inputs)
        places = np.searchsorted(genome.inputs, data.owners[columns])
        basis = self.rows.basis(columns, [genome.entries[place] for place in places])
        owners, weights = places[basis.sources], np.ones(len(basis.gain), np.float32)
        for place, curve in network.parts()[1].items():
            weights[owners == place] = curve
        return basis, Curves(owners, weights)


class FeatureCache:
    """For some rows of the transfer set."""

    def __init__(self, entries: Entries, rows: Array) -> None:
        self.entries, self.rows = entries, rows
        self.values, self.made = dict[int, Array](), dict[tuple[int, str], Array]()

    def of(self, genome: Genome) -> list[Array]:
        """For each input, (width, n_rows)."""
        return [self.of_input(*pair) for pair in zip(genome.inputs, genome.entries, strict=True)]

    def of_input(self, i: int, entry: str) -> Array:
        if (i, entry) not in self.made:
            if i not in self.values:
                transfer = self.entries.rows
                self.values[i] = transfer.matrix(self.rows, transfer.data.columns((i,)))
            features = self.entries.basis(i, entry).features(self.values[i])
            self.made[i, entry] = np.ascontiguousarray(features.T, np.float32)
        return self.made[i, entry]
