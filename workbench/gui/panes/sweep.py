"""Accuracy and time against one parameter."""

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.parameters import ParameterInfo
from workbench.core.spec import PIPELINE_STAGES, Normalise
from workbench.engine.analysis.sweep import PER_CLASS
from workbench.figures.actions import Cursor
from workbench.figures.analysis import sweep_page
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session

_EXPLANATION = (
    "Each value is cross-validated on the references alone, so the test part stays unseen. "
    "Click a point to open its run."
)
_STALE = "Stale: the data set has been edited since this sweep."
_FACTORS = (0.25, 0.5, 1, 1.5, 2)


def _suggested(info: ParameterInfo, now: object) -> str:
    if info.choices or info.kind == "boolean":
        return ", ".join(map(str, info.choices or ("false", "true")))
    lowest = info.low or 0
    if isinstance(now, int | float) and now:
        middle = now
    else:
        middle = max(lowest, 0.2 if info.kind == "number" else 4)
    values = [min(max(middle * factor, lowest), info.high or 1e9) for factor in _FACTORS]
    if info.kind == "integer":
        values = [round(value) for value in values]
    return ", ".join(dict.fromkeys(f"{value:.4g}" for value in values))


class SweepPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench = session.bench
        self._sweeping = session.sweeping
        self._suggestions: dict[str, str] = {}
        self.parameter = Choice(
            "The parameter to vary; per_class is the number of references a class."
        )
        self.parameter.textActivated.connect(
            lambda name: self.values.setText(self._suggestions[name])
        )
        self.values: QLineEdit = QLineEdit(
            toolTip="Values such as 1, 2, none; or a range such as 0:10:2.", accessibleName="Values"
        )
        self.values.returnPressed.connect(self._run)
        self.run = button("Sweep", "Evaluate each value. An interrupted sweep resumes.", self._run)
        self.view = PageView()
        self.view.acted.connect(session.perform)
        self.note = plain_label(_EXPLANATION, wrap=True, muted=True)
        values = row((self.values, 1), self.run)
        layout = column(self.parameter, values, self.note, (self.view, 1), margin=4)
        layout.addStretch()
        self.setLayout(layout)
        session.bench.changed.connect(self._offer)
        session.bench.sweep_changed.connect(self._show)
        session.bench.dataset_edited.connect(self._show)
        session.bench.opened.connect(lambda _: self._show())

    def _offer(self, dragging: bool) -> None:
        if dragging or self._bench.experiment is None:
            return
        stages = self._bench.experiment.stages
        self._suggestions = {PER_CLASS: "1, 3, 10, 30, 100, 300"}
        for stage in reversed(PIPELINE_STAGES):
            settings = getattr(stages, stage)
            if settings is None or (stage == "normalise" and not stages.kind.has_ink):
                continue
            declared = Normalise.declared() if stage == "normalise" else settings.declared()
            for info in declared:
                now = getattr(settings, info.name)
                self._suggestions[f"{stage}.{info.name}"] = _suggested(info, now)
        current = self.parameter.currentText()
        self.parameter.offer(self._suggestions, current if current in self._suggestions else 0)
        if self.parameter.currentText() != current:
            self.values.setText(self._suggestions[PER_CLASS])

    def _run(self) -> None:
        self._sweeping.run(self.parameter.currentText(), self.values.text())

    def _show(self) -> None:
        sweep = self._bench.document.sweep
        made_with = f"Made with {sweep.pipeline}. " if sweep else ""
        self.note.setText(made_with + (_STALE if self._sweeping.stale else _EXPLANATION))
        self.view.setVisible(sweep is not None)
        if sweep:
            self.view.show_page(sweep_page(sweep.parameter, sweep.points), Cursor())
