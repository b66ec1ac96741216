"""Wilson and Sharda (1994): a 5-10-2 network against logistic regression, on 60 train/test pairs.

polish_bankruptcy stands in, with Altman's five ratios (book value of equity for its market value).
Each pair trains on 44 firms of each class, and tests on 20 sound firms and 20, 5 or 2 bankrupt
ones. The pairs share firms, so the p-values are too good, here as in the study.
"""

import numpy as np
from scipy.special import expit
from scipy.stats import wilcoxon
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import RobustScaler

from autonn.networks import mlp
from autonn.networks.activations import Sigmoid
from autonn.networks.layers import scores_of
from autonn.networks.stack import Architecture, Member, Stack, Training
from autonn.networks.trainer import descend
from experiments import tables
from testkit.references import SquaredSigmoid

ALTMAN = ["Attr3", "Attr6", "Attr7", "Attr8", "Attr9"]
MIXES = {"50/50": 20, "80/20": 5, "90/10": 2}


def network_hits(X, y, X_test, y_test, seed):
    """A firm counts as right only if its own output is above 0.5 and the other is below."""
    training = Training("momentum", learning_rate=2, momentum=0.9, rate_decay=False)
    member = Member(Architecture(hidden=(10,)), training, np.ones(5, bool), np.ones(len(X)), seed)
    stack = Stack(X, np.eye(2)[y], False, [member], steps=3000)
    weights = descend(*mlp.initial(stack, [Sigmoid], 2), stack, SquaredSigmoid()).weights
    high = expit(scores_of(weights, [Sigmoid], X_test)[0].T) > 0.5
    return (high == np.eye(2, dtype=bool)[y_test]).all(axis=1)


def pair(X, y, n_bankrupt, rng):
    """Hit rates, overall and on each class, of the network and of logistic regression."""
    sound, bankrupt = (rng.permutation(np.flatnonzero(y == k)) for k in (0, 1))
    train, test = (
        np.r_[sound[:44], bankrupt[:44]],
        np.r_[sound[44:64], bankrupt[44 : 44 + n_bankrupt]],
    )
    Z = RobustScaler().fit(X[train]).transform(X).clip(-4, 4)
    logistic = LogisticRegression().fit(Z[train], y[train]).predict(Z[test]) == y[test]
    network = network_hits(Z[train], y[train], Z[test], y[test], int(rng.integers(2**31)))
    return [[hits.mean(), hits[20:].mean(), hits[:20].mean()] for hits in (network, logistic)]


def main():
    frame, rng = tables.read("polish_bankruptcy").dropna(subset=ALTMAN), np.random.default_rng(0)
    X, y = frame[ALTMAN].to_numpy(), frame["class"].to_numpy()
    for mix, n_bankrupt in MIXES.items():
        rates = np.array([pair(X, y, n_bankrupt, rng) for _ in range(20)]).T
        for name, (network, logistic) in zip(("overall", "bankrupt", "sound"), rates, strict=True):
            p_value = wilcoxon(network, logistic).pvalue
            print(f"{mix} {name}: {network.mean():.1%} / {logistic.mean():.1%} (p = {p_value:.3f})")


if __name__ == "__main__":
    main()
