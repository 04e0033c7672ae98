"""A pipeline as plain data, and how an evaluation divides a data set."""

from collections.abc import Mapping
from typing import Any, Literal

from workbench.core.errors import WorkbenchError
from workbench.core.parameters import Parameters, parameter

PIPELINE_STAGES = ("normalise", "representation", "gate", "classifier")


class Normalise(Parameters):
    """How a picture is brought to a standard size and pose. Series pass unchanged."""

    frame: Literal["centre", "stretch", "whole", "given"] = parameter(
        "centre",
        "Centre: fit the ink in 5/7 of the frame around its centre of mass, as MNIST does. "
        "Stretch: fill the frame with the ink. Whole: scale the set's own pictures as they are. "
        "Given: leave them unchanged, even if they are oblong.",
    )
    size: int | None = parameter(
        28, "Side of the frame in pixels; none keeps the data set's own size.", 8, 256
    )
    pen: Literal["keep", "limit", "even"] = parameter(
        "limit",
        "When centring: keep the stroke width, limit it to a legible range, or make it even.",
    )
    deskew: bool = parameter(False, "Shear the glyph upright, by its second moments.")
    spread: float = parameter(
        0.0,
        "Above 0, scale by the ink's spread instead of its box, and widen a narrow glyph "
        "this share of the way to square.",
        0,
        1,
    )
    mend: float = parameter(
        0.0, "First join parts whose gap is at most this share of the glyph's size.", 0, 1
    )
    strays: float = parameter(
        0.0, "First erase detached parts that have less than this share of the ink.", 0, 0.5
    )

    @property
    def own_shape(self) -> tuple[int, ...] | None:
        return None


class SuitedNormalise(Normalise):
    """Normalise for one data set. Under "whole", a picture of another shape is centred instead."""

    shape: tuple[int, ...] | None = None

    @property
    def own_shape(self) -> tuple[int, ...] | None:
        return self.shape


class PipelineSpec(Parameters):
    """Each plugin stage is {"plugin": name, parameter: value, ...}; an empty gate is none."""

    name: str = "custom"
    description: str = ""
    normalise: dict[str, Any] = parameter({}, "See Normalise.")
    representation: dict[str, Any]
    gate: dict[str, Any] = parameter({}, "Optional.")
    classifier: dict[str, Any]

    def plain(self) -> dict[str, Any]:
        """For JSON. An estimator object cannot be stored, so it is only described."""
        return self.model_dump(mode="json", fallback=repr)

    def changed(self, settings: Mapping[str, Any]) -> PipelineSpec:
        """Apply {"stage.parameter": value}. {"stage": name} swaps in a plugin at its defaults."""
        stages = {stage: dict(getattr(self, stage)) for stage in PIPELINE_STAGES}
        # A plugin is swapped before its parameters are set.
        for key in sorted(settings, key=_names_a_parameter):
            stage, _, name = key.partition(".")
            value = settings[key]
            if stage not in stages or (stage == "normalise" and not name):
                raise WorkbenchError(
                    f"Cannot set {key!r}: write stage.name=value, the stages being "
                    + ", ".join(PIPELINE_STAGES)
                )
            if name not in ("", "plugin"):
                stages[stage][name] = value
            elif value != stages[stage].get("plugin"):
                stages[stage] = {} if value in (None, "none") else {"plugin": value}
        return self.model_copy(update=stages)


def _names_a_parameter(key: str) -> bool:
    return "." in key and not key.endswith(".plugin")


class Protocol(Parameters):
    """How a data set is divided into references and samples to test."""

    folds: int | None = parameter(
        None, "Cross-validate with this many folds; none: the set's own test part, or 5.", 2, 1000
    )
    groups: str = parameter(
        "auto", "What stays in one fold: auto, none, or a regular expression on the file names."
    )
    per_class: int | None = parameter(None, "Draw only this many references of each class.", 1)
    limit: int | None = parameter(None, "Test only this many samples, drawn by the seed.", 1)
    validation: bool = parameter(
        False, "Leave the set's own test part out, and cross-validate the rest."
    )
    where: str = parameter(
        "", "Score only the samples for which this SQL condition holds. The references stay."
    )
    seed: int = parameter(0, "Decides the folds and every random draw.", 0, 2**31 - 1)
