"""A data set before it is opened: how it would be read, and what else it could mean."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, NONE, Ambiguous, Layout
from workbench.io.datasets.files.patterns import Piece, pattern_of, pieces_of
from workbench.io.datasets.roles import Survey
from workbench.io.reading import loaded, survey_source
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs

PREVIEW = JobKind("Looking at the data set", outlives_document=True)
ROLES = ("label", "group", "split")
_EXAMPLES = 120


class Doubt(NamedTuple):
    question: Ambiguous
    answer: int  # the place of the choice that is shown


@dataclass(frozen=True, eq=False)
class Outlook:
    """What one layout gives."""

    doubts: tuple[Doubt, ...] = ()
    survey: Survey | None = None
    examples: Dataset | None = None
    summary: str = ""
    problem: str = ""


class Preview:
    def __init__(self, jobs: Jobs, source: Path, asked: Layout) -> None:
        self._jobs = jobs
        self.source = source
        self.asked = asked
        self._answers: dict[str, int] = {}  # by question
        self.outlook = Outlook()
        self.last_survey: Survey | None = None  # so that a mistake can be corrected from it
        self.changed = Event()

    @property
    def busy(self) -> bool:
        return self._jobs.busy(PREVIEW)

    @property
    def layout(self) -> Layout:
        """As it was worked out, or else as far as it was asked for."""
        return self.outlook.survey.layout if self.outlook.survey else self.asked

    @property
    def pieces(self) -> list[Piece]:
        """Of an example path, if each sample is a file."""
        survey = self.last_survey
        if survey is None or not survey.contents.example_path:
            return []
        return pieces_of(survey.contents.example_path, survey.layout.pattern)

    def role_of(self, column: str) -> str:
        survey = self.last_survey
        return next((role for role in ROLES if survey and getattr(survey, role) == column), "")

    def ask_for(self, **changes: Any) -> None:
        self.asked = self.asked.changed(**changes)
        self.look()

    def answer(self, question: Ambiguous, choice: int) -> None:
        self._answers[question.question] = choice
        self.look()

    def give_piece(self, place: int, role: str) -> None:
        """Make a part of the path the label, the group or the split; with no role, nothing."""
        pieces = self.pieces
        pieces[place] = pieces[place]._replace(role=role)
        if all(piece.role != "label" for piece in pieces) or role == "label":
            self.asked = self.asked.changed(label_column=AUTO)
        if role:
            self.asked = self.asked.changed(**{f"{role}_column": AUTO})
        self.ask_for(pattern=pattern_of(pieces))

    def give_column(self, column: str, role: str) -> None:
        changes = {}
        if before := self.role_of(column):
            changes[f"{before}_column"] = NONE
        if role:
            changes[f"{role}_column"] = column
        if self.pieces:  # the same paths, whatever now gives the labels
            changes["pattern"] = self.layout.pattern
        self.ask_for(**changes)

    def look(self) -> None:
        asked = self.asked
        answers = dict(self._answers)
        self._jobs.start(
            PREVIEW,
            lambda: _outlook(self.source, asked, answers),
            self._show,
            lambda problem: self._show(Outlook(problem=problem)),
        )
        self.changed()

    def close(self) -> None:
        self._jobs.cancel(PREVIEW)

    def _show(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.last_survey = outlook.survey or self.last_survey
        self._jobs.after(PREVIEW, self.changed)


def _outlook(source: Path, layout: Layout, answers: Mapping[str, int]) -> Outlook:
    """Where several layouts fit, the likeliest is shown until the user picks another."""
    outlook = Outlook()
    while True:
        try:
            survey = survey_source(source, layout)
            examples = loaded(survey, survey.spread(_EXAMPLES))
        except Ambiguous as question:
            if any(doubt.question.question == question.question for doubt in outlook.doubts):
                return replace(outlook, problem=question.question)
            answer = min(answers.get(question.question, 0), len(question.choices) - 1)
            outlook = replace(outlook, doubts=(*outlook.doubts, Doubt(question, answer)))
            layout = layout.changed(**question.choices[answer].changes)
        except WorkbenchError as error:
            return replace(outlook, problem=str(error))
        else:
            return replace(
                outlook,
                survey=survey,
                examples=examples,
                summary=survey.line(survey.contents.count, examples.store.shape),
            )
