"""The causes of a run's errors, counted, and the fixes that they suggest."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QWidget

from workbench.core.causes import Diagnosis, Fix
from workbench.core.evidence import Table
from workbench.core.wording import counted
from workbench.figures.causes import chance_text, count_table, fix_table
from workbench.figures.model import FigurePage
from workbench.gui.panes.samples import NO_IDS, SampleGallery
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say
from workbench.session.state import Session

_ABOUT_FIXES = "The causes suggest changes, which are measured on held-out references."
_MOST_COUNTS = 8  # in sight at once


class _FixList(QListWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="Fixes", wordWrap=True, alternatingRowColors=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSpacing(1)
        self.fixes: tuple[Fix, ...] = ()

    @property
    def chosen(self) -> Fix | None:
        return self.fixes[self.currentRow()] if self.currentRow() >= 0 else None

    def show_fixes(self, fixes: tuple[Fix, ...]) -> None:
        """The best is chosen, unless the user has chosen another."""
        if fixes == self.fixes:
            return
        kept = self.fixes[self.currentRow()].title if self.currentRow() > 0 else None
        self.fixes = fixes
        self.clear()
        for fix in fixes:
            gain = f"gain {chance_text(fix)}" if fix.gain > 0 else "no gain"
            figures = f"fixes {fix.fixed:,}, breaks {fix.broke:,} · time ×{fix.time:.1f} · {gain}"
            self.addItem(f"{fix.title}\n{figures}")
            item = self.item(self.count() - 1)
            item.setToolTip(f"For {', '.join(fix.kinds)}. p = {fix.p_value:.2g}")
            font = item.font()
            font.setBold(fix.is_beyond_chance)
            item.setFont(font)
        titles = [fix.title for fix in fixes]
        self.setCurrentRow(titles.index(kept) if kept in titles else 0)

    def for_export(self) -> FigurePage:
        return FigurePage("Fixes", [[fix_table(self.fixes)]] if self.fixes else [])


class DiagnosisPane(QWidget):
    kind_chosen = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._diagnosing = session.diagnosing
        self._drawn: tuple[object, ...] = ()
        self.summary = plain_label(wrap=True, muted=True)
        self.survey = button("Find the causes", "Examine every error.", self._diagnosing.survey)
        self.counts = TableView(sortable=True)
        self.counts.chosen.connect(self._open_kind)
        self.gallery = SampleGallery(session, "Errors of the cause")
        self.try_fixes = button("Try fixes", _ABOUT_FIXES, self._try_or_stop)
        self.apply = button(
            "Apply", "Make this change, and evaluate it. Undo takes it back.", self._apply
        )
        self.fixes = _FixList()
        self.fixes.itemActivated.connect(lambda _: self._apply())
        self.about_fixes = plain_label(wrap=True, muted=True)
        self._fixing = holder(
            column(row(self.try_fixes, None, self.apply), self.about_fixes, (self.fixes, 1))
        )
        self._layout_of_parts = column(self.counts, (self.gallery, 1), self._fixing)
        self._parts = holder(self._layout_of_parts)
        layout = column(self.summary, row(self.survey, None), (self._parts, 1), margin=4)
        layout.addStretch()
        self.setLayout(layout)
        self._diagnosing.changed.connect(self._show)
        self._show()

    def showEvent(self, _event: QShowEvent) -> None:
        self._diagnosing.watch(True)

    def hideEvent(self, _event: QHideEvent) -> None:
        self._diagnosing.watch(False)

    def _try_or_stop(self) -> None:
        if self._diagnosing.is_trying:
            self._diagnosing.stop()
        else:
            self._diagnosing.try_fixes()

    def _apply(self) -> None:
        if self.fixes.chosen:
            self._diagnosing.apply(self.fixes.chosen)

    def _open_kind(self, place: int) -> None:
        diagnosis = self._diagnosing.diagnosis
        if diagnosis:
            kind = list(diagnosis.counts)[place]
            self._show_errors(diagnosis, kind)
            self.kind_chosen.emit(kind)

    def _show_errors(self, diagnosis: Diagnosis, kind: str | None = None) -> None:
        errors = [error for error in diagnosis.errors if kind in (None, error.causes[0].kind)]

        def caption(place: int) -> tuple[str, str]:
            return self.gallery.change(errors[place].truth, errors[place].predicted), "wrong"

        self.gallery.show_samples(diagnosis.ids[[error.index for error in errors]], caption)

    def _show(self) -> None:
        diagnosing = self._diagnosing
        diagnosis = diagnosing.diagnosis
        say(self.summary, self._summary(diagnosis))
        self.survey.setVisible(diagnosing.is_current and not (diagnosis or diagnosing.is_surveying))
        self._parts.setVisible(bool(diagnosis and diagnosis.errors))
        errors = diagnosis.errors if diagnosis else ()
        if errors is not self._drawn:
            self._drawn = errors
            self.counts.show_table(count_table(diagnosis) if diagnosis else Table((), ()))
            self.counts.fit_the_rows(_MOST_COUNTS)
            if diagnosis:
                self._show_errors(diagnosis)
            else:
                self.gallery.show_samples(NO_IDS)
        self._show_fixes(diagnosis)

    def _show_fixes(self, diagnosis: Diagnosis | None) -> None:
        diagnosing = self._diagnosing
        result = self._session.evaluation.result
        fixes = diagnosis.fixes if diagnosis else ()
        self._fixing.setVisible(bool(result and result.spec))
        self.fixes.show_fixes(fixes)
        self.fixes.setVisible(bool(fixes))
        self._layout_of_parts.setStretchFactor(self._fixing, 2 if fixes else 0)
        self.try_fixes.setText("Stop" if diagnosing.is_trying else "Try fixes")
        self.try_fixes.setEnabled(diagnosing.can_fix or diagnosing.is_trying)
        self.apply.setVisible(bool(fixes))
        self.apply.setEnabled(diagnosing.can_fix)
        self.about_fixes.setText((diagnosis.validation if diagnosis else "") or _ABOUT_FIXES)

    def _summary(self, diagnosis: Diagnosis | None) -> str:
        diagnosing = self._diagnosing
        evaluation = self._session.evaluation
        if diagnosis:
            stale = "" if diagnosing.is_current else " The data or the settings have changed since."
            if not diagnosis.errors:
                return f"No sample was misread.{stale}"
            errors = counted(len(diagnosis.errors), "error")
            return " ".join([f"The first cause of each of {errors}.{stale}", *diagnosis.notes])
        if diagnosing.is_surveying:
            return "Examining each error…"
        if diagnosing.is_current:
            return diagnosing.problem
        if evaluation.running:
            return "Waiting for the evaluation…"
        return "Causes are found for a run of the present data and settings. Run an evaluation."
