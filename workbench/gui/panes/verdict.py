"""What the selected glyph was read as, each class's score, and the field for its true label."""

from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from workbench.core.short_names import short_names
from workbench.engine.explaining.explanation import Explanation
from workbench.figures.confusion import UNREAD_NAME
from workbench.gui.views.scores import ScoreBars
from workbench.gui.views.widgets import LabelField, column, plain_label, row, tooltip
from workbench.session.state import Session

Direction = QBoxLayout.Direction
_SHORT_ANSWER = 4  # characters
_NAME_LENGTH = 20


class VerdictPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench = session.bench
        self._selection = session.selection
        self._labelling = session.labelling
        self.answer = plain_label("…", scale=2.4)
        self.answer.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.answer.setMinimumWidth(30)
        self.answer.setMaximumWidth(260)
        self.detail = plain_label()
        self._meaning = plain_label(muted=True)
        lines = column(self.detail, self._meaning)
        lines.setSpacing(0)
        self.bars = ScoreBars()
        self.label = LabelField(placeholderText="True label, then Enter")
        self.label.setToolTip("Adds a drawing to the data set, or relabels the selected samples.")
        self.label.returnPressed.connect(self._teach)
        self._heading = row(self.answer, (lines, 1))
        self.setLayout(column(self._heading, self.bars, self.label, margin=4))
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
            self._show_answer(problem if problem == "No ink" else "–")
            self.detail.clear()
            self._meaning.clear()
            return
        subject = explanation.subject
        short = short_names(explanation.classes, _NAME_LENGTH)
        facts = [subject.title]
        answer = subject.overruled or explanation.predicted
        if subject.label:
            truth = short.get(subject.label, subject.label)
            facts.append("✓ right" if subject.label == answer else f"✗ true {truth}")
        if subject.overruled:
            facts.append(f"nearest class {explanation.predicted}")
        elif explanation.runner_up:
            facts.append(f"runner-up {short[explanation.runner_up]}")
        unread = UNREAD_NAME if explanation.author else "No path"
        self._show_answer(short.get(answer, answer) or unread)
        self.answer.setToolTip(tooltip(answer))
        self.detail.setText(" · ".join(facts))
        self._meaning.setText(self._about(explanation))
        for label in (self.detail, self._meaning):
            label.setToolTip(tooltip(label.text()))

    def _show_answer(self, text: str) -> None:
        """A long one gets a line of its own, in smaller type."""
        is_long = len(text) > _SHORT_ANSWER
        font = self.answer.font()
        font.setPointSizeF(self.font().pointSizeF() * (1.4 if is_long else 2.4))
        self.answer.setFont(font)
        self.answer.setText(text)
        self._heading.setDirection(Direction.TopToBottom if is_long else Direction.LeftToRight)

    def _about(self, explanation: Explanation) -> str:
        """Where two models are about, it says whose answer this is."""
        scores = explanation.decision.scores
        if explanation.author:
            return f"by {explanation.author}: {scores.meaning or 'no scores'}"
        if self._selection.imported:
            return f"by {self._bench.spec.name}, not the imported run"
        return f"{scores.meaning}; {'highest' if scores.higher_wins else 'lowest'} wins"
