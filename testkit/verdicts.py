"""A table with needed, duplicated and noise columns, and the verdicts that they should get."""

import numpy as np
import pandas as pd


def table_with_copies(seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        rng.normal(size=(1500, 9)), columns=["a", "b", "twin1", *(f"noise{i}" for i in range(6))]
    )
    table["twin2"] = 3 * table.twin1 + 1
    return table.assign(
        y=table.a + table.b**2 + np.sin(2 * table.twin1) + 0.3 * rng.normal(size=1500)
    )


def right_verdicts(model) -> bool:
    expected = {
        "a": "needed",
        "b": "needed",
        "twin1": "replaceable by twin2",
        "twin2": "replaceable by twin1",
    }
    return all(
        verdict == expected.get(name, "no evidence of use")
        for name, verdict in model.input_report_.verdict.items()
    )
