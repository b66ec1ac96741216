"""autonn as a contestant, whole and with stages switched off."""


from autonn import AutoNNClassifier, AutoNNRegressor
from experiments import peers
from experiments.tables import Split


def fitted(data: Split, seed: int, **settings):
    kind = AutoNNClassifier if data.classify else AutoNNRegressor
    return kind(**{"assessment": "none", "random_state": seed} | settings).fit(data.X, data.y)


def autonn(data: Split, seed: int, **settings):
    model = fitted(data, seed, **settings)
    return peers.predictions(model, data.X_test, data.classify), model.selected_inputs_
