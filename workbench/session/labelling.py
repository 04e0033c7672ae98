"""Labels, tags, notes and exclusions, for samples, drawings and boxes alike. Each takes effect at once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from workbench.core.dataset import Dataset
from workbench.core.document import Document
from workbench.core.fingerprints import digest
from workbench.core.page import DOUBTFUL, Box
from workbench.engine.explaining.subject import Subject
from workbench.kinds import kind_named
from workbench.scan.editing import labelled_in_sequence
from workbench.session import edits
from workbench.session.bench import EDIT, Bench
from workbench.session.events import Event
from workbench.session.jobs import Jobs
from workbench.session.questions import Question
from workbench.session.scans import READ_PAGE, Scans
from workbench.session.selection import Selection


class Labelling:
    def __init__(
        self,
        bench: Bench,
        selection: Selection,
        scans: Scans,
        jobs: Jobs,
        failed: Event,
        asked: Event,
    ) -> None:
        self._bench = bench
        self._selection = selection
        self._scans = scans
        self._jobs = jobs
        self._failed = failed
        self._asked = asked

    def relabel(self, labels: Mapping[int, str]) -> None:
        """`labels` has a new one for each of some ids."""
        self._bench.edit(lambda document: edits.relabelled(document, labels))

    def relabel_all(self, ids: Collection[int], label: str) -> None:
        self._bench.edit(lambda document: edits.with_one_label(document, ids, label))

    def toggle_tag(self, ids: Collection[int], tag: str) -> None:
        self._bench.edit(lambda document: edits.with_tag_toggled(document, ids, tag))

    def annotate(self, ids: Collection[int], note: str) -> None:
        self._bench.edit(lambda document: edits.with_note(document, ids, note))

    def toggle_excluded(self, ids: Collection[int]) -> None:
        self._bench.edit(lambda document: edits.with_exclusion_toggled(document, ids))

    def teach(self, label: str) -> None:
        """Give the glyph in focus its true label. A drawing or a box joins the set by it."""
        subject = self._selection.subject
        if subject is None:
            return
        if subject.id is not None:
            self._relabel_selection(subject.id, label)
        elif self._takes_pictures():
            self._add(subject, label)

    def _relabel_selection(self, focus: int, label: str) -> None:
        ids = self._selection.ids
        history = self._bench.history

        def relabel(some: Collection[int]) -> None:
            if self._bench.history is history:
                self.relabel_all(some, label)

        if len(ids) == 1:
            relabel(ids)
            return
        text = f"{len(ids):,} samples are selected. Which are to be labelled {label}?"
        answers = {
            "The one in focus": partial(relabel, [focus]),
            f"All {len(ids):,}": partial(relabel, ids),
        }
        self._asked(Question(text, answers))

    def _add(self, subject: Subject, label: str) -> None:
        page = self._bench.document.page(subject.box[0]) if subject.box else None
        if subject.box and page and any(mark.box == subject.box[1] for mark in page.marks):
            self._add_box(*subject.box, label)
            return
        # Named by its content, so that labelling it again corrects it instead of copying it.
        name = f"{subject.title} {digest(subject.sample)[:12]}"
        dataset = self._bench.dataset
        known = dataset.ids[dataset.names == name].tolist()
        id = known[0] if known else self._bench.document.next_id
        if known:
            self.relabel({id: label})
        else:
            added = Dataset.of([subject.sample], [label], names=name)
            self._bench.edit(lambda document: edits.with_samples(document, added))
        self._selection.select(replace(subject, id=id).following(self._bench.dataset))

    def _add_box(self, key: str, box: Box, label: str) -> None:
        def add(document: Document) -> Document:
            labelled = edits.with_box_labels(document, key, {box: label})
            return edits.with_boxes_in_set(labelled, key, [box])

        self._bench.edit(add)

    def _takes_pictures(self) -> bool:
        kind = kind_named(self._bench.dataset.kind)
        if not kind.has_ink:
            self._failed(
                f"The open data set holds {kind.plural}. Choose Data → New empty set for pictures."
            )
        return kind.has_ink

    def label_boxes(self, labels: Mapping[Box, str]) -> None:
        """On the page on screen."""
        if page := self._scans.page:
            self._bench.edit(lambda document: edits.with_box_labels(document, page.key, labels))

    def label_chosen(self, label: str, doubtful_first: bool = False) -> None:
        """Label the chosen boxes and move on."""
        self.label_boxes(dict.fromkeys(self._scans.chosen, label))
        if doubtful_first:
            self._scans.next_doubtful()
        else:
            self._scans.step(1)

    def label_in_sequence(self, text: str, by_rows: bool) -> None:
        self.label_boxes(labelled_in_sequence(self._scans.marks, text, by_rows))

    def accept_confident(self) -> None:
        """It waits for the readings of the present pipeline."""
        page = self._scans.page

        def accept() -> None:
            if self._scans.page is None or page is None or self._scans.page.key != page.key:
                return
            if self._scans.stale:
                self._failed("No label was taken, since this pipeline has not read the page.")
                return
            unlabelled = [mark for mark in self._scans.marks if not (mark.label or mark.is_sign)]
            sure = [mark for mark in unlabelled if mark.confidence >= DOUBTFUL]
            self.label_boxes({mark.box: mark.reading for mark in sure})

        self._scans.refresh()
        self._jobs.after(READ_PAGE, accept)

    def add_pages_to_set(self) -> None:
        self._jobs.after(EDIT, self._add_pages)

    def _add_pages(self) -> None:
        def add(document: Document) -> Document:
            for page in document.pages:
                document = edits.with_boxes_in_set(document, page.key)
            return document

        if not any(mark.claimed for page in self._bench.document.pages for mark in page.marks):
            self._failed("Label some glyphs first: only labelled ones join the data set.")
        elif self._takes_pictures():
            self._bench.edit(add)
