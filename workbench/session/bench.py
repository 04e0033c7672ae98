"""The open document, and the experiment that its data set, pipeline and protocol make."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.core.dataset import Dataset
from workbench.core.document import Document, View
from workbench.core.errors import WorkbenchError
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.registry import Registry, registry, reload_plugins
from workbench.engine.pipelines.stages import Stages, fits
from workbench.io.presets import read_spec
from workbench.kinds import PICTURES
from workbench.session.events import Event
from workbench.session.history import Change, History
from workbench.session.jobs import Action, JobKind, Jobs, Policy

OPENING_PROTOCOL = Protocol(limit=2000)  # of the evaluation that starts by itself

EDIT = JobKind("Editing", Policy.IN_ORDER)
FEATURES = JobKind("Computing features")
PLUGINS = JobKind("Reloading plugins", outlives_document=True)


def empty_dataset() -> Dataset:
    return Dataset.of([], name="New set")


class Bench:
    """Every change of the document goes through here, and fires the events that it calls for."""

    def __init__(self, jobs: Jobs, failed: Event) -> None:
        self._jobs = jobs
        self._failed = failed
        blank = Document(empty_dataset(), read_spec(PICTURES.default_preset), OPENING_PROTOCOL)
        self.history = History(blank, blank)
        self.experiment: Experiment | None = None
        self.unavailable = ""  # why there is no experiment
        self.opened = Event()  # (view): another document is open
        self.dataset_edited = Event()
        self.pages_changed = Event()
        self.runs_changed = Event()
        self.audit_changed = Event()
        self.sweep_changed = Event()
        self.changed = Event()  # (dragging): there is a new experiment
        self.state_changed = Event()  # anything did, or the document was saved

    @property
    def document(self) -> Document:
        return self.history.present

    @property
    def dataset(self) -> Dataset:
        return self.document.dataset

    @property
    def spec(self) -> PipelineSpec:
        return self.document.spec

    @property
    def protocol(self) -> Protocol:
        return self.document.protocol

    def open(self, history: History, view: View) -> None:
        """Put another document on the bench. `Keeper.guard` comes first, so that none is lost."""
        self._jobs.cancel_where(lambda kind: not kind.outlives_document)
        self.history = history
        self._renew()
        self.opened(view)
        self.changed(False)
        self.state_changed()

    def edit(self, edit: Change) -> None:
        before = self.document
        try:
            self.history.commit(edit)
        except WorkbenchError as error:
            self._failed(str(error))
        self._announce(before)

    def amend(self, change: Change, by_user: bool = True, dragging: bool = False) -> None:
        before = self.document
        self.history.amend(change, by_user)
        self._announce(before, dragging)

    def undo(self) -> None:
        self._jobs.after(EDIT, lambda: self._travel(self.history.undo))

    def redo(self) -> None:
        self._jobs.after(EDIT, lambda: self._travel(self.history.redo))

    def _travel(self, step: Action) -> None:
        before = self.document
        step()
        self._announce(before)

    def _announce(self, before: Document, dragging: bool = False) -> None:
        after = self.document
        edited = after.dataset is not before.dataset
        renewed = edited or (after.spec, after.protocol) != (before.spec, before.protocol)
        if renewed:
            self._renew()
        if edited:
            self.dataset_edited()
        if after.pages != before.pages:
            self.pages_changed()
        if after.runs != before.runs:
            self.runs_changed()
        if after.audit is not before.audit:
            self.audit_changed()
        if after.sweep is not before.sweep:
            self.sweep_changed()
        if renewed:
            self.changed(dragging)
        self.state_changed()

    def _renew(self) -> None:
        """A pipeline that cannot run here stays in the document, and is shown as unavailable."""
        try:
            experiment = Experiment(self.dataset, self.spec, self.protocol)
        except WorkbenchError as error:
            self.experiment = None
            self.unavailable = f"The pipeline {self.spec.name} is unavailable. {error}"
            self._jobs.cancel(FEATURES)
            return
        self.experiment = experiment
        self.unavailable = ""
        # A job of its own, so that selecting another glyph does not start it over.
        self._jobs.start(FEATURES, lambda: experiment.encoded, on_error=lambda _: None)

    def check_plugins(self) -> None:
        """Start over if a plugin's files have changed since the experiment was made."""
        experiment = self.experiment
        if experiment and experiment.plugins != experiment.stages.user_plugins_fingerprint():
            self._start_over()

    def fresh_experiment(self) -> Experiment | None:
        """For work that the user asks for. Whatever failed before is tried again."""
        self.check_plugins()
        if self.experiment is None:
            self._failed(self.unavailable)
        elif self.experiment.has_failures:
            self._start_over()
        return self.experiment

    def _start_over(self) -> None:
        self._renew()
        self.changed(False)

    def reload_plugins(self) -> None:
        def reloaded(found: Registry) -> None:
            for source, reason in found.failures.items():
                self._failed(f"{source} failed to load: {reason}")
            self._start_over()

        self._jobs.start(PLUGINS, reload_plugins, reloaded)

    def load_pipeline(self, source: str | Path) -> None:
        try:
            self.use(read_spec(source), self.protocol)
        except WorkbenchError as error:
            self._failed(str(error))

    def use(self, spec: PipelineSpec, protocol: Protocol, dragging: bool = False) -> None:
        """A pipeline that cannot work is refused, and the forms return to the one that does."""
        try:
            Stages.of(spec).require_kind(self.dataset.kind)
        except WorkbenchError as error:
            self._failed(str(error))
            self.changed(dragging)
            return
        before = self.spec

        def used(old: Document) -> Document:
            """A step before a fix was applied keeps its own pipeline, for undo to return to."""
            return replace(old, spec=spec if old.spec == before else old.spec, protocol=protocol)

        self.amend(used, dragging=dragging)

    def change(self, settings: Mapping[str, Any], dragging: bool = False) -> None:
        """A representation that the classifier cannot use brings in one that can."""
        spec = self.spec.changed(settings)
        representation = registry().find("representation", spec.representation["plugin"])
        classifiers = registry().of_stage("classifier")
        fitting = [plugin.name for plugin in classifiers if fits(representation, plugin)]
        if spec.classifier["plugin"] not in fitting:
            spec = spec.changed({"classifier": "dtw" if "dtw" in fitting else fitting[0]})
        self.use(spec, self.protocol, dragging)

    def change_protocol(self, **values: Any) -> None:
        protocol = self.protocol.model_copy(update=values)
        self.amend(lambda old: replace(old, protocol=protocol))
