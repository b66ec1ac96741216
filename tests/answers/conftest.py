"""Ordinary tables on which a search could give a false answer, with the right one.

All use the default space. Evolution and tuning are left out, which only makes a search quicker.
"""

import pytest


@pytest.fixture(autouse=True)
def only_the_linear_baseline(monkeypatch):
    monkeypatch.setattr("autonn.assessment.baselines.comparison.USUAL", ("linear",))
