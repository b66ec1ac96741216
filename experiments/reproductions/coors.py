"""Wilson and Threapleton (2003): for each flavour, a genetic search of 24 input switches.

The Belgian beer table stands in, with the study's eight named inputs among the 24, and 80 beers
as the test set.
"""

from math import isnan

import pandas as pd

import autonn
from experiments import tables

FLAVOURS = ["A_malt_burn", "A_hops_all", "A_esters_all", "alcohol"]
INPUTS = [
    "ethanol..v.v.", "color.EBC.", "bitterness", "ethyl_acetate", "isobutyl_acetate",
    "ethyl.butyrate", "isopentyl_acetate", "ethyl_hexanoate", "acetaldehyde", "DMS", "H2S",
    "ethyl_octanoate", "isoamyl_alcohol", "isobutanol", "phenethyl_acetate", "phenethyl_alcohol",
    "X4VG", "acetic_acid.g.L.", "lactic_acid.mg.L.", "glycerol", "pH", "protein.g.L.",
    "unfermentables", "CO2.PSI.",
]  # fmt: skip


def main():
    frame = pd.read_csv(tables.DATA / "beer.csv.gz").sample(frac=1, random_state=0)
    options = {"space": "coors", "assessment": "none", "random_state": 0, "n_jobs": -1}
    budget = {"population": 8, "generations": 3}
    models = autonn.search(
        frame[80:], FLAVOURS, inputs=INPUTS, test=frame[:80], **options, **budget
    )
    for flavour, model in models.items():
        correlation = model.findings_.test.figures[0].correlation
        found = "not predictable" if isnan(correlation) else f"test correlation {correlation:.2f}"
        print(f"{flavour}: {len(model.selected_inputs_)} of 24 inputs, {found}")


if __name__ == "__main__":
    main()
