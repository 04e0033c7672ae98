from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from workbench.core.dataset import Dataset, digest
from workbench.gui.views.scores import ScoreBars
from workbench.gui.views.widgets import column, plain_label, row, tooltip
from workbench.session.state import Session


class VerdictPane(QWidget):
    """What the selected glyph was read as, and each class's score."""

    def __init__(self, session: Session, selected_samples: Callable[[], list[int]]) -> None:
        super().__init__()
        self._selection = session.selection
        self.answer, self.detail, self.bars = (
            plain_label("…", scale=2.4),
            plain_label(),
            ScoreBars(),
        )
        self._meaning = plain_label(muted=True)
        self.answer.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.answer.setMinimumWidth(30)
        self.answer.setMaximumWidth(140)
        lines = column(self.detail, self._meaning)
        lines.setSpacing(0)
        self._document, self._selected_samples = session.document, selected_samples
        self.label = QLineEdit(placeholderText="True label, then Enter")
        self.label.setToolTip("Adds a drawing to the data set, or relabels the selected samples.")
        self.label.returnPressed.connect(self._teach)
        self.setLayout(column(row(self.answer, (lines, 1)), self.bars, self.label, margin=4))
        session.selection.explained.connect(self._show)

    def _teach(self) -> None:
        subject, label = self._selection.subject, self.label.text().strip()
        if subject is None or not label:
            return
        if subject.index is None:
            # Named by its content, so that labelling it again corrects it instead of copying it.
            name = f"{subject.title} {digest(subject.sample)[:12]}"
            self._document.add_samples(Dataset.of([subject.sample], [label], names=name))
        else:
            several = self._selected_samples()
            indices = several if subject.index in several else [subject.index]
            self._document.relabel(indices, [label] * len(indices))
        self.label.clear()

    def _show(self) -> None:
        explanation, problem = self._selection.explanation, self._selection.problem
        self.bars.show_scores(explanation)
        if explanation is None:
            self.answer.setText(problem if problem == "No ink" else "–")
            self.detail.clear()
            self._meaning.clear()
            return
        subject, scores = explanation.subject, explanation.scores
        facts = [subject.title]
        if subject.label:
            facts.append(
                "✓ right" if subject.label == explanation.predicted else f"✗ true {subject.label}"
            )
        if explanation.runner_up:
            facts.append(f"runner-up {explanation.runner_up}")
        self.answer.setText(explanation.predicted or "No path")
        self.answer.setToolTip(tooltip(explanation.predicted))
        self.detail.setText(" · ".join(facts))
        self._meaning.setText(
            f"{scores.meaning}; {'highest' if scores.higher_wins else 'lowest'} wins"
        )
