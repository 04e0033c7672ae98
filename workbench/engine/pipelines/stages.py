"""A pipeline specification, checked and with its plugins made."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.algorithms.normalise import Steps
from workbench.core.dataset import Dataset, SampleKind
from workbench.core.errors import WorkbenchError
from workbench.core.fingerprints import digest, is_built_in
from workbench.core.plugin import (
    Classifier,
    Features,
    Gate,
    Glyph,
    Plugin,
    Representation,
    as_vectors,
)
from workbench.core.result import Result
from workbench.core.series import Series
from workbench.core.spec import PIPELINE_STAGES, Normalise, PipelineSpec
from workbench.engine.pipelines.registry import registry
from workbench.io.presets import preset_names, read_spec
from workbench.kinds import Kind, Nudge, kind_named

NO_NUDGE = Nudge()


def fits(representation: Any, classifier: Any) -> bool:
    """Whether the classifier can use the representation's features."""
    if representation.makes == "image" and classifier.takes == "vector":
        return True
    return representation.makes == classifier.takes


@dataclass(frozen=True)
class Stages:
    spec: PipelineSpec
    normalise: Normalise
    representation: Representation
    gate: Gate | None
    classifier: Classifier

    @classmethod
    def of(cls, spec: PipelineSpec) -> Stages:
        """It raises WorkbenchError for a missing plugin, a bad value or stages that do not fit."""

        def made(stage: str) -> Any:
            values = dict(getattr(spec, stage))
            plugin = registry().find(stage, values.pop("plugin", None))
            return plugin.checked(values, stage)

        representation = made("representation")
        classifier = made("classifier")
        if not fits(representation, classifier):
            raise WorkbenchError(
                f"{representation.name} makes {representation.makes} features, "
                f"but {classifier.name} takes {classifier.takes} features"
            )
        kind = kind_named(representation.takes)
        if spec.gate and not kind.has_ink:
            raise WorkbenchError(f"A gate works on pictures, not on {kind.plural}")
        gate = made("gate") if spec.gate else None
        normalise = Normalise.checked(spec.normalise, "normalise")
        return cls(spec, normalise, representation, gate, classifier)

    @property
    def kind(self) -> Kind:
        """Of the samples that the pipeline takes."""
        return kind_named(self.representation.takes)

    @property
    def plugins(self) -> list[Plugin]:
        stages = (self.representation, self.gate, self.classifier)
        return [plugin for plugin in stages if plugin is not None]

    def fingerprint(self) -> str:
        """Changes with any stage's parameters, code or files."""
        plugins = [plugin.fingerprint() for plugin in self.plugins]
        return digest(self.normalise.model_dump(), plugins)

    def user_plugins_fingerprint(self) -> str:
        """Changes with the code or files of plugins that are not built in. Empty without any."""
        own = [plugin for plugin in self.plugins if not is_built_in(type(plugin))]
        return digest([plugin.source_fingerprint() for plugin in own]) if own else ""

    def in_full(self) -> PipelineSpec:
        """The specification with every default written out."""
        stages = {plugin.stage: {"plugin": plugin.name, **dict(plugin)} for plugin in self.plugins}
        stages["normalise"] = dict(Normalise(**self.spec.normalise))
        return self.spec.model_copy(update=stages)

    def require_kind(self, kind: SampleKind) -> None:
        if self.kind.name != kind:
            raise WorkbenchError(
                f"The pipeline {self.spec.name} takes {self.kind.name} data, "
                f"not {kind} data; try the preset {kind_named(kind).default_preset}"
            )

    def suited_to(self, dataset: Dataset) -> Stages:
        """With "the data set's own size" made a number, so that every picture gets the same."""
        self.require_kind(dataset.kind)
        return replace(self, normalise=self.kind.suited(self.normalise, dataset))

    def adapted(self, features: Features) -> Features:
        """The representation's features in the form that the classifier takes."""
        return as_vectors(features) if self.classifier.takes == "vector" else features

    def glyph(self, sample: np.ndarray, nudge: Nudge = NO_NUDGE) -> tuple[Glyph, Steps]:
        """One sample through normalisation and representation, keeping what can be shown."""
        steps = self.kind.normalisation_steps(sample, self.normalise, nudge)
        picture = steps[-1][1] if steps else None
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
    preset = spec.name if spec.name in preset_names() else stages.kind.default_preset
    base = Stages.of(read_spec(preset))
    settings: dict[str, Any] = {}
    for stage in PIPELINE_STAGES:
        ours = getattr(stages, stage)
        theirs = getattr(base, stage)
        if ours is None:
            if theirs is not None:
                settings[stage] = None
            continue
        if type(ours) is not type(theirs):
            settings[stage] = ours.name
            theirs = type(ours)()  # a plugin that is swapped in starts from its defaults
        for name, value in ours:
            if value != getattr(theirs, name):
                settings[f"{stage}.{name}"] = value
    return preset, settings


def run_title(spec: PipelineSpec | None) -> str:
    """Such as "contour-dtw, radius 4"."""
    if spec is None:
        return "imported predictions"
    try:
        classifier = Stages.of(spec).classifier
        if not classifier.learns:
            chosen = {name: getattr(classifier, name, "auto") for name in ("scale", "ink")}
            changes = [f"{name} {value}" for name, value in chosen.items() if value != "auto"]
            return ", ".join([spec.name, *changes])
        preset, settings = departures(spec)
    except WorkbenchError:  # one of its plugins is not installed here
        return spec.name
    changes = [f"{key.rpartition('.')[2]} {str(value).lower()}" for key, value in settings.items()]
    return ", ".join([preset, *changes])


def result_title(result: Result) -> str:
    return result.name or run_title(result.spec)
