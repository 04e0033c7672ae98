"""A pipeline specification brought to life: checked, with its plugins made."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.algorithms.normalise import Steps, normalisation_steps, nudged
from workbench.core.dataset import Dataset, SampleKind
from workbench.core.errors import NoInk, WorkbenchError
from workbench.core.plugin import Classifier, Gate, Glyph, Representation
from workbench.core.series import Series
from workbench.core.spec import PIPELINE_STAGES, Normalise, PipelineSpec, SuitedNormalise
from workbench.engine.pipelines.registry import registry
from workbench.io.presets import DEFAULT_PRESET, preset_names, read_spec

Nudge = tuple[float, float, float]  # right, down, slant
NO_NUDGE: Nudge = (0, 0, 0)


def fits(representation: Any, classifier: Any) -> bool:
    pair = (representation.makes, classifier.takes)
    return pair[0] == pair[1] or pair == ("image", "vector")


@dataclass(frozen=True)
class Stages:
    spec: PipelineSpec
    normalise: Normalise
    representation: Representation
    gate: Gate | None
    classifier: Classifier

    @classmethod
    def of(cls, spec: PipelineSpec) -> "Stages":
        def made(stage: str) -> Any:
            values = dict(getattr(spec, stage))
            return registry().find(stage, values.pop("plugin", None)).checked(values, stage)

        representation, classifier = made("representation"), made("classifier")
        if not fits(representation, classifier):
            raise WorkbenchError(
                f"{representation.name} makes {representation.makes} features, "
                f"but {classifier.name} takes {classifier.takes} features"
            )
        if spec.gate and representation.takes != "image":
            raise WorkbenchError("A gate works on pictures, not on series")
        normalise = Normalise.checked(spec.normalise, "normalise")
        return cls(spec, normalise, representation, made("gate") if spec.gate else None, classifier)

    def in_full(self) -> PipelineSpec:
        """The specification with every default written out."""
        stages = {stage: getattr(self, stage) for stage in PIPELINE_STAGES[1:]}
        written = {
            stage: {
                "plugin": plugin.name,
                **{name: getattr(plugin, name) for name in type(plugin).model_fields},
            }
            if plugin
            else {}
            for stage, plugin in stages.items()
        }
        return self.spec.model_copy(
            update={"normalise": dict(Normalise(**self.spec.normalise)), **written}
        )

    def require_kind(self, kind: SampleKind) -> None:
        if self.representation.takes != kind:
            raise WorkbenchError(
                f"The pipeline {self.spec.name} takes {self.representation.takes} data, "
                f"not {kind} data; try the preset {DEFAULT_PRESET[kind]}"
            )

    def suited_to(self, dataset: Dataset) -> "Stages":
        """With "the data set's own size" made a number, so that every picture gets the same."""
        self.require_kind(dataset.kind)
        if (
            dataset.kind != "image"
            or not len(dataset)
            or (self.normalise.size and self.normalise.frame != "whole")
        ):
            return self
        references = np.flatnonzero(~dataset.test | dataset.test.all())[:1000]
        shapes = [dataset.samples[index].shape for index in references]
        shape, count = Counter(shapes).most_common(1)[0]
        size = self.normalise.size or min(max(int(np.median(np.max(shapes, axis=1))), 8), 128)
        values = self.normalise.model_dump() | {
            "size": size,
            "shape": shape if count > len(shapes) / 2 else None,
        }
        return replace(self, normalise=SuitedNormalise.model_validate(values))

    def glyph(self, sample: np.ndarray, nudge: Nudge = NO_NUDGE) -> tuple[Glyph, Steps]:
        """One sample through normalisation and representation, keeping what can be shown."""
        picture, steps = None, []
        if self.representation.takes == "image":
            steps = normalisation_steps(sample, self.normalise)
            if any(nudge):
                steps.append(("Nudged", nudged(steps[-1][1], *nudge)))
            picture = steps[-1][1]
            if not picture.any():
                raise NoInk
        features = self.representation.encode(sample if picture is None else picture)
        if self.representation.makes == "series":
            series = features if isinstance(features, Series) else Series(features)
            values = np.asarray(series.values).reshape(len(series.values), -1)
            behind = picture if series.picture is None else series.picture
            features = replace(series, values=values, picture=behind)
        return Glyph(picture, features), steps


def departures(spec: PipelineSpec) -> tuple[str, dict[str, Any]]:
    """The preset that a pipeline came from, and the settings that lead from that to it."""
    stages = Stages.of(spec)
    preset = (
        spec.name if spec.name in preset_names() else DEFAULT_PRESET[stages.representation.takes]
    )
    base, settings = Stages.of(read_spec(preset)), {}
    for stage in PIPELINE_STAGES:
        ours, theirs = getattr(stages, stage), getattr(base, stage)
        if type(ours) is not type(theirs):
            settings[stage], theirs = ours and ours.name, ours and type(ours)()
        settings |= {
            f"{stage}.{name}": value for name, value in ours or () if value != getattr(theirs, name)
        }
    return preset, settings


def run_title(spec: PipelineSpec | None) -> str:
    if spec is None:
        return "imported predictions"
    preset, settings = departures(spec)
    return ", ".join(
        [
            preset,
            *(f"{key.rpartition('.')[2]} {str(value).lower()}" for key, value in settings.items()),
        ]
    )
