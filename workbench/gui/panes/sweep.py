from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.core.parameters import ParameterInfo
from workbench.core.spec import PIPELINE_STAGES
from workbench.engine.analysis.sweep import PER_CLASS
from workbench.engine.pipelines.stages import Stages
from workbench.figures.actions import Cursor
from workbench.figures.analysis import sweep_page
from workbench.figures.model import FigurePage
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session

_EXPLANATION = (
    "Each value is cross-validated on the references alone, so the test part stays unseen. "
    "Click a point to open its run."
)


def _suggested(info: ParameterInfo, now: object) -> str:
    if info.choices or info.kind == "boolean":
        return ", ".join(map(str, info.choices or ("false", "true")))
    middle = (
        now
        if isinstance(now, int | float) and now
        else max(info.low or 0, 0.2 if info.kind == "number" else 4)
    )
    values = (
        min(max(middle * factor, info.low or 0), info.high or 1e9)
        for factor in (0.25, 0.5, 1, 1.5, 2)
    )
    return ", ".join(
        dict.fromkeys(
            f"{round(value) if info.kind == 'integer' else value:.4g}" for value in values
        )
    )


class SweepPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench, self._sweeping = session.bench, session.sweeping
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
        note = plain_label(_EXPLANATION, wrap=True, muted=True)
        self.setLayout(
            column(self.parameter, row((self.values, 1), self.run), note, (self.view, 1), margin=4)
        )
        session.bench.changed.connect(self._offer)
        session.sweeping.changed.connect(self._show)

    def _offer(self, dragging: bool) -> None:
        if dragging:
            return
        stages, current = Stages.of(self._bench.spec), self.parameter.currentText()
        plugins = [
            (stage, plugin)
            for stage in PIPELINE_STAGES[::-1]
            if (plugin := getattr(stages, stage)) is not None
        ]
        self._suggestions = {PER_CLASS: "1, 3, 10, 30, 100, 300"} | {
            f"{stage}.{info.name}": _suggested(info, getattr(plugin, info.name))
            for stage, plugin in plugins
            for info in plugin.declared()
            if stage != "normalise" or stages.representation.takes == "image"
        }
        self.parameter.offer(self._suggestions, current if current in self._suggestions else 0)
        if self.parameter.currentText() != current:
            self.values.setText(self._suggestions[PER_CLASS])

    def _run(self) -> None:
        self._sweeping.run(self.parameter.currentText(), self.values.text())

    def _show(self) -> None:
        points = self._sweeping.points
        self.view.show_page(
            sweep_page(self._sweeping.parameter, points) if points else FigurePage("", []), Cursor()
        )
