"""A pipeline as Python programs hold it."""

from collections.abc import Mapping
from typing import Any

from workbench.core.spec import PipelineSpec
from workbench.engine.stages import Stages


class Pipeline:
    def __init__(self, spec: PipelineSpec) -> None:
        self.spec = spec

    def changed(self, settings: Mapping[str, Any]) -> "Pipeline":
        """A copy with {"stage.parameter": value} applied and checked."""
        return Pipeline(Stages.of(self.spec.changed(settings)).spec)

    def __repr__(self) -> str:
        return f"Pipeline({self.spec.name!r})"
