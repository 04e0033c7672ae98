"""One document through time: its undo steps, and how it stands to its file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from workbench.core.document import Document
from workbench.io.files import Stamp

Change = Callable[[Document], Document]

_UNDO_STEPS = 200


class History:
    """Opening another document makes another history, so nothing here can be mixed up with it."""

    def __init__(self, present: Document, saved: Document | None) -> None:
        self.past: list[Document] = []
        self.present = present
        self.future: list[Document] = []
        self.saved = saved  # what could be had again without this session; None if nothing
        self.path: Path | None = None
        self.stamps: dict[Path, Stamp] = {}  # each file, as this document last knew it

    def commit(self, edit: Change) -> None:
        """An edit by the user, which undo takes back."""
        edited = edit(self.present)
        if edited is self.present:
            return
        self.past = [*self.past, self.present][-_UNDO_STEPS:]
        self.present = edited
        self.future = []
        used = edited.next_id
        self.amend(lambda document: replace(document, ids_used=used))

    def amend(self, change: Change, by_user: bool = True) -> None:
        """What arrives, such as a page or a run, and what is set. Undo leaves these in place.

        What the workbench adds unasked is not unsaved work.
        """
        self.past = [change(document) for document in self.past]
        self.present = change(self.present)
        self.future = [change(document) for document in self.future]
        if self.saved and not by_user:
            self.saved = change(self.saved)

    def undo(self) -> None:
        if self.past:
            self.future.append(self.present)
            self.present = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.present)
            self.present = self.future.pop()

    @property
    def unsaved(self) -> bool:
        if self.saved is None or self.unsaved_apart_from_pages:
            return True
        return self.present.pages != self.saved.pages

    @property
    def unsaved_apart_from_pages(self) -> bool:
        """Trying out settings is unsaved work only in a project that has a file."""
        if self.saved is None:
            return True
        parts = ["dataset", "runs", "audit", "sweep", "filters", "embeddings", "notes", "diagnoses"]
        if self.path:
            parts += ["spec", "protocol"]
        return any(getattr(self.present, part) != getattr(self.saved, part) for part in parts)

    @property
    def dataset_is_saved(self) -> bool:
        """Whether the project's file holds the data set as it now is."""
        return bool(self.path and self.saved and self.saved.dataset is self.present.dataset)
