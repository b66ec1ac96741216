"""The RapidMiner text's Iris example: 75 rows to train, a 4-5-3 network, 500 cycles."""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

from autonn import AutoNNClassifier
from autonn.strategies import space


def accuracy(seed: int) -> float:
    """On the other 75 rows.

    >>> sum(map(accuracy, range(3))) / 3 >= 0.9
    True
    """
    X, X_test, y, y_test = train_test_split(
        *load_iris(return_X_y=True), test_size=75, random_state=seed
    )
    one_network = space.load("rapidminer").model_dump() | {"widths": [5]}
    options = {"keep": "*", "committee": 1, "assessment": "none", "generations": 0}
    model = AutoNNClassifier(space=one_network, random_state=seed, **options).fit(X, y)
    assert model.topology_ == "4-5-3 sigmoid"
    return model.score(X_test, y_test)


if __name__ == "__main__":
    found = [accuracy(seed) for seed in range(10)]
    print(
        f"Right on {np.mean(found):.1%} of 75 test rows, from {min(found):.1%} to {max(found):.1%}"
    )
