"""Turban's Table 6.1: a perceptron without a bias learns OR by the delta rule."""

from collections.abc import Iterator

import numpy as np

OR = [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 1)]


def steps(rows=OR, weights=(0.1, 0.3), rate=0.2) -> Iterator[tuple[int, int, np.ndarray]]:
    """For each row: the output, the error, and the weights after. Ends with a clean epoch.

    >>> outputs, errors, weights = zip(*steps())
    >>> outputs
    (0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1)
    >>> errors
    (0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0)
    >>> np.round(weights, 12).T.tolist()  # doctest: +NORMALIZE_WHITESPACE
    [[0.1, 0.1, 0.3, 0.3, 0.3, 0.3, 0.5, 0.5, 0.5, 0.5, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7],
     [0.3, 0.5, 0.5, 0.5, 0.5, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7]]
    """
    weights, wrong = np.array(weights), True
    while wrong:
        wrong = False
        for x, target in rows:
            output = int(weights @ x > 0.5)
            weights = weights + rate * (target - output) * np.array(x)
            wrong |= output != target
            yield output, target - output, weights


if __name__ == "__main__":
    for step in steps():
        print(*step)
