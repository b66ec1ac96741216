"""Search spaces: TOML files that state what differs from the default."""

import tomllib
from dataclasses import fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from autonn.errors import AutoNNError, listed, suggestion
from autonn.networks.activations import ACTIVATIONS
from autonn.networks.families import FAMILIES
from autonn.networks.optimisers import OPTIMISERS
from autonn.networks.stack import Architecture, Training
from autonn.tables.encoding.basis import KINDS
from autonn.tables.encoding.preparation import Preparation

T = TypeVar("T")
Some = Annotated[list[T], Field(min_length=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Size = Annotated[int, Field(ge=1, le=4096)]
ALTERNATIVE_NUMBERS = ("bins", "fine-bins", "log", "plain")


def among(choices: Any) -> AfterValidator:
    def check(name: str) -> str:
        if name not in choices:
            raise ValueError(f"there is no {name!r}. {suggestion(name, choices)}")
        return name

    return AfterValidator(check)


def ascending(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("a range is [low, high]")
    return ends


def sensible(training: Training) -> Training:
    if training.optimiser not in OPTIMISERS:
        raise ValueError(f"no optimiser {training.optimiser!r}. Choose from {listed(OPTIMISERS)}")
    for name in (field.name for field in fields(training) if field.name != "optimiser"):
        value = getattr(training, name)
        if not value >= 0 or (not value and name in ("learning_rate", "length", "batch_size")):
            raise ValueError(f"{name} must be positive, and is {value}")
    if training.momentum >= 1:
        raise ValueError("momentum must be below 1")
    return training


def enough_intervals(preparation: Preparation) -> Preparation:
    if preparation.intervals < 2:
        raise ValueError("intervals must be at least 2")
    return preparation


Tunable = Literal["learning_rate", "weight_decay", "input_penalty", "length", "batch_size"]
Range = Annotated[tuple[Positive, Positive], AfterValidator(ascending)]


class Space(BaseModel):
    """The genes that a search may try. The first of each list is where it starts."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    families: Some[Annotated[str, among(FAMILIES)]]
    depths: Some[Annotated[int, Field(ge=0, le=3)]]
    widths: Some[Size]
    student_widths: Some[Size]
    activations: Some[Annotated[str, among(ACTIVATIONS)]]
    skips: Some[bool]
    numbers: Some[Annotated[str, among(KINDS)]]
    constructed: list[Literal["ratios", "products"]]
    spreads: Some[Positive]
    scout: bool
    restarts: Annotated[int, Field(ge=2, le=200)]
    training: Annotated[Training, AfterValidator(sensible)]
    tune: list[Tunable]
    ranges: dict[Tunable, Range]
    preparation: Annotated[Preparation, AfterValidator(enough_intervals)]

    def for_task(self, classify: bool) -> "Space":
        able = [
            name
            for name in self.families
            if (FAMILIES[name].classifies if classify else FAMILIES[name].regresses)
        ]
        if not able:
            task = "classification" if classify else "regression"
            raise AutoNNError(
                f"None of the space's families ({listed(self.families)}) can do {task}. "
                "Add one that can, such as 'mlp', or set the task."
            )
        return self.model_copy(update={"families": able})

    def shape(self, like: Architecture | None = None, **genes: Any) -> Architecture:
        """The valid architecture nearest to `like` with some genes changed; `depth` is one."""
        first = Architecture(
            self.families[0],
            (),
            self.activations[0],
            self.skips[0],
            self.numbers[0],
            self.spreads[0],
        )
        if like is not None:
            read = FAMILIES[like.family].genes if like.hidden or like.family != "mlp" else ()
            kept = {gene: getattr(like, gene) for gene in ("family", "numbers", *read)}
            first = replace(first, **kept)
        depth = genes.pop("depth", len(genes.get("hidden", like.hidden if like else ())))
        shape = replace(first, **genes)
        family = FAMILIES[shape.family]
        depths = [d for d in self.depths if d in family.depths] or family.depths[:1]
        depth = depth if depth in depths else depths[0]
        hidden = list(shape.hidden[:depth])
        while len(hidden) < depth:
            wanted = hidden[-1] / 2 if hidden else self.widths[0]
            hidden.append(min(self.widths, key=lambda width: abs(width - wanted)))
        return family.normal(replace(shape, hidden=tuple(hidden)))

    @property
    def has_linear(self) -> bool:
        return "mlp" in self.families and 0 in self.depths and "linear" in self.numbers

    @property
    def distils(self) -> bool:
        """Whether students can be made in it."""
        return "mlp" in self.families and bool(self.entries)

    @property
    def entries(self) -> list[str]:
        """The ways in which a number may enter a student. Whitening would mix it with others."""
        return [kind for kind in self.numbers if kind != "whitened"]

    def alternatives(self, shape: Architecture) -> list[Architecture]:
        """The few other shapes that are most often much better."""
        found = [self.shape(shape, numbers=k) for k in self.numbers if k in ALTERNATIVE_NUMBERS]
        found += [self.shape(shape, activation=each) for each in self.activations[:2]]
        found += [self.shape(shape, depth=depth) for depth in self.depths[:3]]
        wider = [min((w for w in self.widths if w > n), default=n) for n in shape.hidden]
        found.append(self.shape(shape, hidden=tuple(wider)))
        return [other for other in dict.fromkeys(found) if other != shape]

    def start(self, family: str | None = None) -> Architecture:
        kind = FAMILIES[family or self.families[0]]
        numbers = kind.numbers if kind.numbers in self.numbers else self.numbers[0]
        return self.shape(family=kind.name, depth=-1, numbers=numbers)

    def neighbours(self, shape: Architecture) -> list[Architecture]:
        """The architectures one change away, the larger changes first."""
        widths = sorted(self.widths)
        found = [self.start(name) for name in self.families if name != shape.family]
        found += [self.shape(shape, numbers=numbers) for numbers in self.numbers]
        found += [self.shape(shape, depth=depth) for depth in self.depths]
        found += [self.shape(shape, activation=activation) for activation in self.activations]
        found += [self.shape(shape, spread=spread) for spread in self.spreads]
        steps = [
            (
                next((w for w in widths if w > width), width),
                next((w for w in reversed(widths) if w < width), width),
            )
            for width in shape.hidden
        ]
        found += [self.shape(shape, hidden=hidden) for hidden in zip(*steps, strict=True)]
        for i, both in enumerate(steps):
            changed = [(*shape.hidden[:i], width, *shape.hidden[i + 1 :]) for width in both]
            found += [self.shape(shape, hidden=hidden) for hidden in changed]
        found += [self.shape(shape, skip=skip) for skip in self.skips]
        return [other for other in dict.fromkeys(found) if other != shape]

    def representatives(self, most: int) -> list[Architecture]:
        """The start of every family, then their neighbours in turn, until there are `most`."""
        starts = [self.start(family) for family in self.families]
        others = [
            [s for s in self.neighbours(start) if s.family == start.family] for start in starts
        ]
        in_turn = [each[i] for i in range(most) for each in others if i < len(each)]
        return [*starts, *in_turn][: max(most, len(starts))]


def presets() -> dict[str, Any]:
    found = files("autonn_spaces").iterdir()
    return {file.name.removesuffix(".toml"): file for file in found if file.name.endswith(".toml")}


def load(name: str | Path | dict[str, Any]) -> Space:
    """A preset by its name, a TOML file by its path, or what such a file would hold."""
    if isinstance(name, dict):
        return validated(name, "The space")
    known = presets()
    file = known.get(str(name), Path(str(name)))
    try:
        stated = tomllib.loads(file.read_text("utf-8-sig"))
    except OSError:
        raise AutoNNError(
            f"The space {str(name)!r} is neither a file nor a preset. "
            + suggestion(name, sorted(known))
        ) from None
    except ValueError as error:
        raise AutoNNError(f"The space {str(name)!r} is not TOML in UTF-8: {error}.") from None
    return validated(stated, f"The space {str(name)!r}")


def validated(stated: dict[str, Any], source: str) -> Space:
    default = tomllib.loads(presets()["default"].read_text("utf-8"))
    if "widths" in stated:  # whoever names the widths means those of the model that they get
        default["student_widths"] = stated["widths"]
    try:
        return Space.model_validate(merged(default, stated, source))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(part for part in problem["loc"] if isinstance(part, str))
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        raise AutoNNError(f"{source} has a bad value for {key!r}: {cause}.") from None


def merged(default: dict[str, Any], stated: dict[str, Any], source: str) -> dict[str, Any]:
    result = dict(default)
    for key, value in stated.items():
        if key not in default:
            raise AutoNNError(f"{source} has the unknown key {key!r}. {suggestion(key, default)}")
        both_tables = isinstance(value, dict) and isinstance(default[key], dict)
        result[key] = merged(default[key], value, source) if both_tables else value
    return result
