"""Transfer functions that work in place, on buffers that are allocated once."""

import numpy as np

from autonn.sampling import Array


class Linear:
    """The identity, and the interface of all the others."""

    def __init__(self, like: Array) -> None:
        self.kept = np.zeros_like(like)

    def forward(self, z: Array) -> None:
        """Turn summed inputs into outputs."""

    def slope(self, h: Array) -> Array:
        """The derivative at the last `forward`, which gave `h`. Ask once per `forward`."""
        self.kept.fill(1)
        return self.kept


class Relu(Linear):
    def __init__(self, like: Array) -> None:
        super().__init__(like)
        self.active = np.empty(like.shape, bool)

    def forward(self, z: Array) -> None:
        # NumPy's `maximum` is three times faster against an array of zeros than against 0.
        np.maximum(z, self.kept, out=z)

    def slope(self, h: Array) -> Array:
        return np.greater(h, 0, out=self.active)


class Squareplus(Linear):
    """z + sqrt(z^2 + 1/4), a smooth ReLU at a third of the cost of one that needs `exp`."""

    def forward(self, z: Array) -> None:
        root = np.square(z, out=self.kept)
        root += 0.25
        z += np.sqrt(root, out=root)

    def slope(self, h: Array) -> Array:
        return np.divide(h, self.kept, out=self.kept)


class Tanh(Linear):
    def forward(self, z: Array) -> None:
        np.tanh(z, out=z)

    def slope(self, h: Array) -> Array:
        return np.subtract(1, np.square(h, out=self.kept), out=self.kept)


class Sigmoid(Linear):
    def forward(self, z: Array) -> None:
        sigmoid(z)

    def slope(self, h: Array) -> Array:
        return np.multiply(h, np.subtract(1, h, out=self.kept), out=self.kept)


class Bell(Linear):
    """exp(-z^2)."""

    def forward(self, z: Array) -> None:
        np.multiply(z, -2, out=self.kept)
        z *= self.kept
        z *= 0.5
        np.exp(z, out=z)

    def slope(self, h: Array) -> Array:
        return np.multiply(h, self.kept, out=self.kept)


class Exponential(Linear):
    """Makes a radial unit of a summed input that is minus a squared distance."""

    def forward(self, z: Array) -> None:
        np.exp(np.clip(z, -60, 0, out=z), out=z)

    def slope(self, h: Array) -> Array:
        return h


def sigmoid(z: Array) -> None:
    """In place, and by way of tanh, which cannot overflow."""
    z *= 0.5
    np.tanh(z, out=z)
    z *= 0.5
    z += 0.5


ACTIVATIONS: dict[str, type[Linear]] = {
    "relu": Relu,
    "squareplus": Squareplus,
    "tanh": Tanh,
    "sigmoid": Sigmoid,
    "bell": Bell,
    "linear": Linear,
}
