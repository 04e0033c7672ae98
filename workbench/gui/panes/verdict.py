"""What the selected glyph was read as, each class's score, and the field for its true label."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui.views.scores import ScoreBars
from workbench.gui.views.widgets import LabelField, column, plain_label, row, tooltip
from workbench.session.state import Session


class VerdictPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = session.selection
        self._labelling = session.labelling
        self.answer = plain_label("…", scale=2.4)
        self.answer.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.answer.setMinimumWidth(30)
        self.answer.setMaximumWidth(140)
        self.detail = plain_label()
        self._meaning = plain_label(muted=True)
        lines = column(self.detail, self._meaning)
        lines.setSpacing(0)
        self.bars = ScoreBars()
        self.label = LabelField(placeholderText="True label, then Enter")
        self.label.setToolTip("Adds a drawing to the data set, or relabels the selected samples.")
        self.label.returnPressed.connect(self._teach)
        self.setLayout(column(row(self.answer, (lines, 1)), self.bars, self.label, margin=4))
        session.selection.explained.connect(self._show)

    def _teach(self) -> None:
        if label := self.label.text().strip():
            self._labelling.teach(label)
            self.label.clear()

    def _show(self) -> None:
        explanation = self._selection.explanation
        problem = self._selection.problem
        self.bars.show_scores(explanation)
        if explanation is None:
            self.answer.setText(problem if problem == "No ink" else "–")
            self.detail.clear()
            self._meaning.clear()
            return
        subject = explanation.subject
        scores = explanation.decision.scores
        facts = [subject.title]
        answer = subject.overruled or explanation.predicted
        if subject.label:
            facts.append("✓ right" if subject.label == answer else f"✗ true {subject.label}")
        if subject.overruled:
            facts.append(f"nearest class {explanation.predicted}")
        elif explanation.runner_up:
            facts.append(f"runner-up {explanation.runner_up}")
        self.answer.setText(answer or "No path")
        self.answer.setToolTip(tooltip(answer))
        self.detail.setText(" · ".join(facts))
        self._meaning.setText(
            f"{scores.meaning}; {'highest' if scores.higher_wins else 'lowest'} wins"
        )
