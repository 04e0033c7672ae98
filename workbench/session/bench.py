"""What is on the bench: the data set, the pipeline and the protocol."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.project import new_key
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.registry import Registry, registry, reload_plugins
from workbench.engine.pipelines.stages import Stages, fits
from workbench.io.presets import DEFAULT_PRESET, read_spec
from workbench.session.events import Event
from workbench.session.jobs import Jobs

OPENING_LIMIT = 2000  # samples in the evaluation that starts by itself


class Bench:
    def __init__(self, jobs: Jobs, failed: Event) -> None:
        self._jobs, self._failed = jobs, failed
        self.dataset: Dataset | None = None
        self.spec = read_spec(DEFAULT_PRESET["image"])
        self.protocol = Protocol(limit=OPENING_LIMIT)
        self.experiment: Experiment | None = None
        self.lineage, self.reloads = "", 0
        self.dataset_replaced, self.dataset_edited = Event(), Event()
        self.changed = Event()  # (dragging): any of the three changed

    def set_dataset(
        self,
        dataset: Dataset,
        spec: PipelineSpec | None = None,
        protocol: Protocol | None = None,
        lineage: str = "",
    ) -> None:
        spec = spec or self.spec
        if Stages.of(spec).representation.takes != dataset.kind:
            spec = read_spec(DEFAULT_PRESET[dataset.kind])
        self._renew(dataset, spec, protocol or self.protocol.model_copy(update={"groups": "auto"}))
        self.lineage = lineage or new_key()
        self.dataset_replaced()
        self.changed(False)

    def edit_dataset(self, dataset: Dataset) -> None:
        """The same samples in the same places, give or take some at the end."""
        self._renew(dataset, self.spec, self.protocol)
        self.dataset_edited()
        self.changed(False)

    def load_pipeline(self, source: str | Path) -> None:
        try:
            self.set_spec(read_spec(source))
        except WorkbenchError as error:
            self._failed(str(error))

    def set_spec(self, spec: PipelineSpec, dragging: bool = False) -> None:
        """A pipeline that cannot work is refused, and the forms return to the one that does."""
        try:
            self._renew(self.dataset, spec, self.protocol)
        except WorkbenchError as error:
            self._failed(str(error))
        self.changed(dragging)

    def change(self, settings: Mapping[str, Any], dragging: bool = False) -> None:
        spec = self.spec.changed(settings)
        representation = registry().find("representation", spec.representation["plugin"])
        if not fits(representation, registry().find("classifier", spec.classifier["plugin"])):
            fitting = [c.name for c in registry().of_stage("classifier") if fits(representation, c)]
            spec = spec.changed({"classifier": fitting[0]})
        if spec != self.spec:
            self.set_spec(spec, dragging)

    def reload_plugins(self) -> None:
        def reloaded(found: Registry) -> None:
            for source, reason in found.failures.items():
                self._failed(f"{source} failed to load: {reason}")
            try:
                self._renew(self.dataset, self.spec, self.protocol)
            except WorkbenchError as error:
                self._failed(f"The pipeline was reset: {error}")
                self._renew(
                    self.dataset,
                    read_spec(
                        DEFAULT_PRESET[self.dataset.kind if self.dataset is not None else "image"]
                    ),
                    self.protocol,
                )
            self.reloads += 1
            self.changed(False)

        self._jobs.start("plugins", "Reloading plugins", reload_plugins, reloaded)

    def restore(self, spec: PipelineSpec, protocol: Protocol) -> None:
        if (spec, protocol) != (self.spec, self.protocol):
            try:
                self._renew(self.dataset, spec, protocol)
            except WorkbenchError as error:
                self._failed(str(error))
            self.changed(False)

    def change_protocol(self, **values: Any) -> None:
        self._renew(self.dataset, self.spec, self.protocol.model_copy(update=values))
        self.changed(False)

    def _renew(self, dataset: Dataset | None, spec: PipelineSpec, protocol: Protocol) -> None:
        Stages.of(spec)
        experiment = None if dataset is None else Experiment(dataset, spec, protocol)
        self.dataset, self.spec, self.protocol, self.experiment = (
            dataset,
            spec,
            protocol,
            experiment,
        )
        if experiment:
            # A job of its own, so that selecting another glyph does not start it over.
            self._jobs.start(
                "features",
                "Computing features",
                lambda: experiment.encoded,
                on_error=lambda _: None,
            )
