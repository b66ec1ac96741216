"""The list of network families."""

from autonn.networks.family import Family
from autonn.networks.kernels import Grnn, Pnn
from autonn.networks.lvq import Lvq
from autonn.networks.mlp import Mlp
from autonn.networks.modular import Modular
from autonn.networks.rbf import Rbf

FAMILIES: dict[str, Family] = {
    family.name: family for family in (Mlp(), Rbf(), Grnn(), Pnn(), Lvq(), Modular())
}
