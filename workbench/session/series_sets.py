"""The Align workspace's search, average and clusters. Each is computed only while it is in sight."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw import DtwOptions
from workbench.algorithms.dtw.search import Match, Search
from workbench.core.columns import unused_name
from workbench.core.dataset import ABSENT
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.pairs import Named
from workbench.core.series import Series
from workbench.engine.aligning.sets import Clustering, average_of, clustering_of
from workbench.engine.aligning.study import both_in_order, channel_names, channels_in_use, prepared
from workbench.engine.pipelines.stages import Stages
from workbench.figures import actions
from workbench.figures.aligning.search import pattern_figure, signal_figures
from workbench.figures.aligning.sets import average_page, cluster_page
from workbench.figures.model import FigurePage
from workbench.session.aligning import Aligning
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.selection import Selection

_FIRST_STRETCH = 1 / 3  # of A, until the user chooses one
_LONGEST_FIRST_STRETCH = 500


class Shown[Found](NamedTuple):
    page: FigurePage
    found: Found


class Watched[Found]:
    """A page that follows the pair and the data set."""

    kind: JobKind

    def __init__(self, bench: Bench, aligning: Aligning, jobs: Jobs) -> None:
        self._bench = bench
        self._aligning = aligning
        self._jobs = jobs
        self._is_watched = False
        self._asked: object = None
        self.shown: Shown[Found] | None = None
        self.problem = ""
        self.changed = Event()
        aligning.pair_changed.connect(self.update)
        bench.opened.connect(self._forget)
        bench.changed.connect(self.update)

    @property
    def _stages(self) -> Stages | None:
        return self._bench.experiment.stages if self._bench.experiment else None

    def _question(self) -> tuple[object, ...]:
        """All that the page depends on."""
        raise NotImplementedError

    def _work(self) -> Callable[[], Shown[Found]]:
        raise NotImplementedError

    def watch(self, watched: bool) -> None:
        self._is_watched = watched
        self.update()

    def choose(self, dragging: bool = False, **values: Any) -> None:
        vars(self).update(values)
        self.update(dragging)

    def update(self, dragging: bool = False) -> None:
        if not self._is_watched or self._question() == self._asked:
            return
        self._asked = self._question()
        if not dragging:
            self._show(None)
        self._jobs.start(
            self.kind, self._work(), self._show, lambda why: self._show(None, why), follow=dragging
        )

    def cancel(self) -> None:
        if self._jobs.busy(self.kind):
            self._jobs.cancel(self.kind)
            self._asked = None
            self._show(None, "Cancelled. Change anything to begin again.")

    def _forget(self, _view: object) -> None:
        """Opening a document has cancelled any job."""
        self._asked = None

    def _show(self, shown: Shown[Found] | None, problem: str = "") -> None:
        self.shown = shown
        self.problem = problem
        self.changed()


class Searching(Watched[list[Match]]):
    kind = JobKind("Searching")
    count = 3
    side = 1  # of the signal that is searched
    span = (0.0, 1.0)
    _chosen = range(0)

    @property
    def stretch(self) -> range:
        length = len(self._aligning.pair.both[0].series.values)
        if self._chosen and self._chosen.stop <= length:
            return self._chosen
        return range(min(max(round(_FIRST_STRETCH * length), 1), _LONGEST_FIRST_STRETCH))

    def perform(self, action: actions.Action) -> None:
        match action:
            case actions.SelectStretch(start, stop):
                self.choose(dragging=True, _chosen=range(start, stop))
            case actions.Zoom(start, stop):
                self.choose(dragging=True, span=(start, stop))

    def open_match(self, place: int) -> None:
        """The pattern and the match become the pair. Undo brings the whole series back."""
        if self.shown is None:
            return
        match = self.shown.found[place]
        both = self._aligning.pair.both
        cuts = ((both[0], self.stretch), (both[self.side], range(match.start, match.stop)))
        self._aligning.use({side: _cut(*cut) for side, cut in enumerate(cuts)})
        self._aligning.received()

    def _question(self) -> tuple[object, ...]:
        return self._aligning.pair, self.stretch, self.count, self.side, self.span

    def _work(self) -> Callable[[], Shown[list[Match]]]:
        pair = self._aligning.pair
        stretch = self.stretch
        count = self.count
        side = self.side
        span = self.span

        def work() -> Shown[list[Match]]:
            channels = channels_in_use(pair)
            unstretched = pair.preparation.model_copy(update={"resample": None})
            both = [prepared(one.values[:, channels], unstretched) for one in both_in_order(pair)]
            options = DtwOptions.checked(pair.options, "measure")
            search = Search(both[0][stretch.start : stretch.stop], both[side], options)
            matches = search.matches(count)
            label = channel_names(pair)[channels[0]]
            pattern = pattern_figure(pair.both[0], both[0][:, 0], label, stretch)
            found = signal_figures(
                pair.both[side], both[side][:, 0], label, matches, search.profile, span
            )
            caption = (
                f"Points {stretch.start} to {stretch.stop - 1} of {pair.both[0].name}, "
                f"searched for in {pair.both[side].name} by {search.title}."
            )
            page = FigurePage("Search", [[figure] for figure in (pattern, *found)], caption=caption)
            return Shown(page, matches)

        return work


def _cut(named: Named, points: range) -> Named:
    values = named.series.values[points.start : points.stop]
    return Named(
        f"{named.name}[{points.start}:{points.stop}]", Series(values, named.series.channels)
    )


class Averaging(Watched[Named]):
    kind = JobKind("Averaging")
    wanted = ""
    channel = 0

    @property
    def label(self) -> str:
        labels = self._bench.dataset.examples
        return self.wanted if self.wanted in labels else next(iter(labels), "")

    def use_as(self, side: int) -> None:
        if self.shown:
            self._aligning.use({side: self.shown.found})
            self._aligning.received()

    def _question(self) -> tuple[object, ...]:
        pair = self._aligning.pair
        return self._bench.experiment, self.label, self.channel, pair.options, pair.preparation

    def _work(self) -> Callable[[], Shown[Named]]:
        label = self.label
        channel = self.channel
        arguments = (self._bench.dataset, label, self._stages, self._aligning.pair)

        def work() -> Shown[Named]:
            if not label:
                raise WorkbenchError("Open a data set with labels, to average one of its classes.")
            average = average_of(*arguments)
            return Shown(
                average_page(average, label, channel), Named(f"average {label}", average.centre)
            )

        return work


class Grouping(Watched[Clustering]):
    kind = JobKind("Clustering")
    count = 4
    method = "hierarchical"

    def __init__(self, bench: Bench, aligning: Aligning, selection: Selection, jobs: Jobs) -> None:
        super().__init__(bench, aligning, jobs)
        self._selection = selection
        selection.selected.connect(self.update)

    @property
    def chosen_ids(self) -> frozenset[int]:
        """A selection of several samples is clustered in place of the whole set."""
        return self._selection.ids if len(self._selection.ids) > 2 else frozenset()

    def perform(self, action: actions.Action) -> None:
        if isinstance(action, actions.OpenPair) and self.shown:
            named = self.shown.found.members.named
            self._aligning.use({0: named[action.first], 1: named[action.second]})
            self._aligning.received()

    def add_the_column(self) -> str:
        """It returns the column's name. Samples that were not clustered get no value."""
        if self.shown is None:
            return ""
        found = self.shown.found
        name = unused_name("cluster", self._bench.dataset.columns)

        def with_column(document: Document) -> Document:
            positions = document.dataset.positions_of(found.members.ids)
            present = positions != ABSENT
            column = np.full(len(document.dataset), "", object)
            column[positions[present]] = [
                str(label + 1) for label in found.clusters.labels[present]
            ]
            return replace(document, dataset=document.dataset.with_column(name, column))

        self._bench.edit(with_column)
        return name

    def _question(self) -> tuple[object, ...]:
        bench = self._bench
        pair = self._aligning.pair
        data = (bench.dataset.store, bench.dataset.excluded.tobytes(), bench.spec, self.chosen_ids)
        return *data, self.count, self.method, pair.options, pair.preparation

    def _work(self) -> Callable[[], Shown[Clustering]]:
        dataset = self._bench.dataset
        ids = self.chosen_ids
        how = (self.count, self.method, self._stages, self._aligning.pair)

        def work() -> Shown[Clustering]:
            wanted = np.isin(dataset.ids, list(ids)) if ids else ~dataset.excluded
            found = clustering_of(dataset, np.flatnonzero(wanted), *how)
            return Shown(cluster_page(found), found)

        return work
