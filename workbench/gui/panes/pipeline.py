"""The pipeline: its preset, and a form for each stage."""

import inspect
from functools import cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QScrollArea, QToolButton, QWidget

from workbench.core.spec import PIPELINE_STAGES, PipelineSpec
from workbench.engine.pipelines.own_models import NETWORK
from workbench.engine.pipelines.registry import registry
from workbench.engine.pipelines.stages import Stages, fits
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.widgets import column, holder, plain_label, row, say, tooltip
from workbench.io.presets import preset_names, read_spec
from workbench.kinds import kind_named
from workbench.session.state import Session

_HEADING_WIDTH = 130
_KEPT = "It stays in the project. Install its plugin and reload the plugins, or choose a preset."


@cache
def _all_presets() -> list[PipelineSpec]:
    return [read_spec(name) for name in preset_names()]


def _presets(kind: str) -> dict[str, PipelineSpec]:
    takes = {plugin.name: plugin.takes for plugin in registry().of_stage("representation")}
    return {
        spec.name: spec for spec in _all_presets() if takes[spec.representation["plugin"]] == kind
    }


class Section(QWidget):
    """One stage: its plugin, and that plugin's form behind a disclosure arrow."""

    def __init__(self, stage: str, opened: bool) -> None:
        super().__init__()
        self.choice = Choice()
        self.form = Form(hidden=["checksum"])
        self.toggle = QToolButton(text=stage.capitalize(), autoRaise=True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setIconSize(self.toggle.iconSize() * 0.6)
        self.toggle.clicked.connect(lambda: self._open(self.form.isHidden()))
        heading = holder(row(self.toggle, None))
        heading.setFixedWidth(_HEADING_WIDTH)
        self.setLayout(
            column(row(heading, None if stage == "normalise" else (self.choice, 1)), self.form)
        )
        self._open(opened)

    def _open(self, opened: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
        self.form.setVisible(opened)


class PipelinePane(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        self._bench = session.bench
        self._evaluation = session.evaluation
        self.preset = Choice()
        self.preset.textActivated.connect(self._use_preset)
        self.sections = {stage: Section(stage, stage == "classifier") for stage in PIPELINE_STAGES}
        for stage, section in self.sections.items():
            section.choice.textActivated.connect(partial(self._change, stage, "plugin"))
            section.form.edited.connect(partial(self._change, stage))
        self.problem = plain_label(wrap=True)
        top = row(QLabel("Preset"), (self.preset, 1))
        self.setWidget(holder(column(top, self.problem, *self.sections.values(), None, margin=4)))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        session.bench.changed.connect(self._show)
        self._show()

    def _use_preset(self, name: str) -> None:
        if name in preset_names():
            self._bench.load_pipeline(name)

    def _change(self, stage: str, name: str, value: Any) -> None:
        if name == "model" and self._bench.spec.classifier["plugin"] == NETWORK:
            self._evaluation.use_model(Path(value))  # another file has another checksum
        else:
            self._bench.change({f"{stage}.{name}": value})

    def _show(self, _dragging: bool = False) -> None:
        spec = self._bench.spec
        unavailable = self._bench.unavailable
        presets = _presets(self._bench.dataset.kind)
        name = spec.name
        if unavailable:
            name += " (unavailable)"
        elif presets.get(spec.name, spec) != spec:
            name += " (edited)"
        self.preset.offer(dict.fromkeys([*presets, name]), name)
        self.preset.setToolTip(tooltip(spec.description))
        say(self.problem, _KEPT if unavailable else "")
        if unavailable:
            for section in self.sections.values():
                section.hide()
        else:
            self._show_stages(Stages.of(spec))

    def _show_stages(self, stages: Stages) -> None:
        kind = kind_named(self._bench.dataset.kind)
        installed = registry().of_stage
        offers = {
            "representation": [r.name for r in installed("representation") if r.takes == kind.name],
            "gate": ["none", *(gate.name for gate in installed("gate"))],
            "classifier": [
                c.name for c in installed("classifier") if fits(stages.representation, c)
            ],
        }
        for stage, section in self.sections.items():
            plugin = getattr(stages, stage)
            section.setVisible(kind.has_ink or stage in ("representation", "classifier"))
            section.form.show_values(plugin)
            if stage in offers:
                section.choice.offer(offers[stage], plugin.name if plugin else "none")
                about = inspect.getdoc(plugin) if plugin else "No gate."
                section.choice.setToolTip(tooltip(about or ""))
