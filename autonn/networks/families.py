"""The list of network families."""

from autonn.networks.family import Family
from autonn.networks.mlp import Mlp

FAMILIES: dict[str, Family] = {family.name: family for family in (Mlp(),)}
