"""The sample table on screen: its filter, its order, and what the samples in scope come to."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.columns import unused_name
from workbench.core.document import View
from workbench.engine.samples.conditions import one_of
from workbench.engine.samples.filters import Drill, Filter
from workbench.session.bench import Bench
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.listing import Contents, Listing, Sources, Wishes, contents_of, listing_of
from workbench.session.selection import Selection

TABULATE = JobKind("Measuring the samples")
LIST = JobKind("Filtering")


class Browsing:
    """Nothing is computed while the Data workspace is out of sight."""

    def __init__(
        self, bench: Bench, selection: Selection, evaluation: Evaluation, jobs: Jobs, failed: Event
    ) -> None:
        self._bench = bench
        self._selection = selection
        self._evaluation = evaluation
        self._jobs = jobs
        self._failed = failed
        self._is_watched = False
        self._wishes = Wishes(Filter())
        self._asked_for: Sources | None = None  # of the table that is there or on its way
        self._filtered: frozenset[int] = frozenset()  # the selection that the filter last made
        self._selects = False  # whether the next listing is to become the selection
        self.contents: Contents | None = None
        self.listing: Listing | None = None
        self.problem = ""  # with the filter; the last good listing stays
        self.tabulated = Event()
        self.changed = Event()
        bench.opened.connect(self._restore)
        bench.state_changed.connect(self._follow_the_document)
        evaluation.changed.connect(self._follow_the_document)
        selection.selected.connect(self._follow_the_selection)

    @property
    def sources(self) -> Sources:
        """While an evaluation runs, the latest finished one stands in."""
        document = self._bench.document
        latest = document.runs[-1] if document.runs else None
        shown = self._evaluation.shown or latest
        return Sources(
            document.dataset, shown, document.runs, document.audit, document.diagnosis_of(shown)
        )

    @property
    def filter(self) -> Filter:
        return self._wishes.filter

    @property
    def working_filter(self) -> Filter:
        """The last one that could be applied."""
        return self.listing.wishes.filter if self.problem and self.listing else self.filter

    @property
    def wishes(self) -> Wishes:
        ids = self._selection.ids
        is_own_choice = len(ids) > 1 and not self.selects_the_filtered
        return self._wishes._replace(selected=ids if is_own_choice else frozenset())

    @property
    def selects_the_filtered(self) -> bool:
        return self._selection.ids is self._filtered

    def watch(self, watched: bool) -> None:
        self._is_watched = watched
        self._follow_the_document()
        self._follow_the_selection()

    def set_filter(self, wanted: Filter) -> None:
        """Its samples become the selection."""
        self._selects = True
        self.wish(filter=wanted)

    def type_condition(self, condition: str) -> None:
        self.set_filter(Filter(condition.strip(), lasso=self.filter.lasso))

    def drill(self, view: str, condition: str) -> None:
        self.set_filter(self.filter.drilled(Drill(view, condition)))

    def filter_by_cause(self, kind: str) -> None:
        own = self.contents.table.own if self.contents else ()
        self.set_filter(Filter(one_of(unused_name("cause", own), [kind])))

    def lasso(self, ids: np.ndarray | None) -> None:
        self.set_filter(replace(self.filter, lasso=ids))

    def wish(self, **values: Any) -> None:
        self._wishes = self._wishes._replace(**values)
        self._list()

    def select_all(self) -> None:
        """All that the filter keeps."""
        if self.listing:
            self._select(self.listing, frozenset(self.listing.ids.tolist()))

    def toggle(self, id: int) -> None:
        """Add one sample to the selection, or take it out."""
        if self.selects_the_filtered:  # those are not marked, so the user means the one that is
            self._selection.select_beside_the_focus(frozenset())
        self._selection.toggle(id)

    def go_to(self, text: str) -> None:
        """To a sample's number or its name. A filter that hides it is cleared."""
        dataset = self._bench.dataset
        number = text.strip().removeprefix("#")
        positions = np.flatnonzero(dataset.names == text.strip()).tolist()
        if number.isdecimal() and len(number) < 10 and int(number) < len(dataset):
            positions = [int(number)]
        if not positions:
            self._failed(f"{dataset.name} has no sample with the number or the name {text}")
            return
        id = int(dataset.ids[positions[0]])
        self._selection.select_sample(id)
        if self.listing and id not in self.listing.ids:
            self.wish(filter=Filter())

    def save_filter(self, name: str) -> None:
        condition = self.filter.condition
        self._bench.edit(lambda old: replace(old, filters={**old.filters, name: condition}))

    def forget_filter(self, name: str) -> None:
        others = {key: one for key, one in self._bench.document.filters.items() if key != name}
        self._bench.edit(lambda old: replace(old, filters=others))

    def cancel(self) -> None:
        """A table that was stopped is made again at the next chance."""
        if self._jobs.busy(TABULATE):
            self._asked_for = None

    def _restore(self, view: View) -> None:
        self._wishes = Wishes(Filter(view.condition))
        self._asked_for = None
        self._selects = False
        self.contents = None
        self.listing = None
        self.problem = ""
        self.tabulated()
        self.changed()

    def _follow_the_document(self) -> None:
        sources = self.sources
        if self._is_watched and sources != self._asked_for:
            self._asked_for = sources
            self._jobs.start(TABULATE, lambda: contents_of(sources), self._take_contents)

    def _take_contents(self, contents: Contents) -> None:
        before = self.contents
        self.contents = contents
        if before and before.sources.shown is not contents.sources.shown:
            self._selects |= self.selects_the_filtered and not self.filter.is_empty
        self.tabulated()
        self._list()

    def _follow_the_selection(self) -> None:
        if self._is_watched and self.listing and not self._selects:
            is_outdated = self.wishes.selected != self.listing.wishes.selected
            if is_outdated or self._jobs.busy(LIST):
                self._list()

    def _list(self) -> None:
        self._follow_the_document()
        contents = self.contents
        selects = self._selects
        wishes = self._wishes if selects else self.wishes
        filtered = self._filtered if self.selects_the_filtered else frozenset()
        if contents is None:
            return

        def work() -> tuple[Listing, frozenset[int] | None]:
            listing = listing_of(contents, wishes)
            if selects:
                return listing, frozenset([] if wishes.filter.is_empty else listing.ids.tolist())
            if len(filtered) > 1 and not listing.has_just(filtered):
                # An edit has moved some out of the filter. They stay selected, and are marked.
                return listing_of(contents, wishes._replace(selected=filtered)), None
            return listing, None

        self._jobs.start(LIST, work, lambda done: self._take_listing(*done), self._refuse)

    def _take_listing(self, listing: Listing, selected: frozenset[int] | None) -> None:
        self.listing = listing
        self.problem = ""
        self._selects = False
        if selected is not None:
            self._select(listing, selected)
        elif listing.wishes.selected:
            self._filtered = frozenset()
        self.changed()

    def _select(self, listing: Listing, ids: frozenset[int]) -> None:
        """The focus stays where it is, if that is among them."""
        self._filtered = ids
        subject = self._selection.subject
        if not ids or (subject and subject.id in ids):
            self._selection.select_beside_the_focus(ids)
        else:
            self._selection.select_sample(int(listing.ids[0]), ids)

    def _refuse(self, problem: str) -> None:
        self.problem = problem
        self._selects = False
        listing = self.listing
        contents = self.contents
        if contents and not (listing and listing.contents is contents):
            # The last good listing is of another table, so all of this one is shown instead.
            plain = self._wishes._replace(filter=Filter())
            self._jobs.start(LIST, lambda: listing_of(contents, plain), self._stand_in)
        self.changed()

    def _stand_in(self, listing: Listing) -> None:
        self.listing = listing
        self.changed()
