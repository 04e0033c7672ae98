"""The map on screen: where its points lie, and what colours them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.dataset import ABSENT
from workbench.core.document import Embeddings
from workbench.engine.analysis.mapping import SampleMap, map_of_embeddings, map_of_features
from workbench.figures.maps import Colouring, colouring_by
from workbench.io.datasets.sides.embeddings import read_embeddings
from workbench.session.bench import Bench
from workbench.session.browsing import Browsing
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs, Policy
from workbench.session.listing import Contents

LAY_OUT = JobKind("Laying out the map")
COLOUR = JobKind("")
IMPORT = JobKind("Importing embeddings", Policy.IN_ORDER)


@dataclass(frozen=True, eq=False)
class ColouredMap:
    """Of the samples that are still in the set."""

    layout: SampleMap
    contents: Contents
    rows: np.ndarray  # each point's, in the table
    points: np.ndarray
    colouring: Colouring


class Mapping:
    """It is laid out only while it is in sight."""

    def __init__(self, bench: Bench, browsing: Browsing, jobs: Jobs) -> None:
        self._bench = bench
        self._browsing = browsing
        self._jobs = jobs
        self._is_watched = False
        self._laid_out_for: tuple[object, ...] = ()
        self._layout: SampleMap | None = None
        self.by_embeddings = True  # if there are any
        self.colour = "label"
        self.shown: ColouredMap | None = None
        self.problem = ""
        self.changed = Event()
        bench.opened.connect(self._start_over)
        bench.state_changed.connect(self._lay_out)
        browsing.tabulated.connect(self._colour)

    @property
    def is_refining(self) -> bool:
        return self._jobs.busy(LAY_OUT)

    def watch(self, watched: bool) -> None:
        self._is_watched = watched
        is_finished = self._layout is not None and self._layout.is_final
        if watched and not (is_finished or self.is_refining):
            self._laid_out_for = ()
        self._lay_out()
        self._colour()

    def colour_by(self, column: str) -> None:
        self.colour = column
        self._colour()

    def use_embeddings(self, wanted: bool) -> None:
        self.by_embeddings = wanted
        self._lay_out()

    def import_embeddings(self, path: Path) -> None:
        dataset = self._bench.dataset

        def keep(embeddings: Embeddings) -> None:
            self.by_embeddings = True
            self._bench.edit(lambda document: replace(document, embeddings=embeddings))

        self._jobs.start(IMPORT, lambda: read_embeddings(path, dataset), keep)

    def _start_over(self, _view: object) -> None:
        self._laid_out_for = ()
        self.colour = "label"
        self._take(None)

    def _lay_out(self) -> None:
        """A new label or another classifier leaves the features, and so the map, as they are."""
        bench = self._bench
        embeddings = bench.document.embeddings if self.by_embeddings else None
        experiment = bench.experiment
        wanted: tuple[object, ...] = (embeddings,)
        if experiment and not embeddings:
            model = None if experiment.stages.classifier.learns else bench.spec.classifier
            stages = (bench.spec.normalise, bench.spec.representation, model, experiment.plugins)
            wanted = (bench.dataset.store, *stages)
        if not self._is_watched or wanted == self._laid_out_for:
            return
        self._laid_out_for = wanted

        def on_frame(frame: SampleMap) -> None:
            self._jobs.deliver(self._take, frame)

        if embeddings:
            self._jobs.start(LAY_OUT, lambda: map_of_embeddings(embeddings, on_frame), self._take)
        elif experiment:
            self._jobs.start(
                LAY_OUT,
                lambda: map_of_features(experiment, on_frame),
                self._take,
                lambda problem: self._take(None, problem),
            )
        else:
            self._jobs.cancel(LAY_OUT)
        self._take(None, "" if embeddings or experiment else bench.unavailable)

    def _take(self, layout: SampleMap | None, problem: str = "") -> None:
        self._layout = layout
        self.problem = problem
        if layout is None:
            self._jobs.cancel(COLOUR)
            self._show(None)
        self._colour()

    def _colour(self) -> None:
        layout = self._layout
        contents = self._browsing.contents
        if not (layout and contents and self._is_watched):
            return
        name = self.colour if self.colour in contents.columns else "label"

        def work() -> ColouredMap:
            rows = contents.sources.dataset.positions_of(layout.ids)
            present = rows != ABSENT
            colouring = colouring_by(contents.table, name)
            return ColouredMap(layout, contents, rows[present], layout.points[present], colouring)

        self._jobs.start(COLOUR, work, self._show)

    def _show(self, shown: ColouredMap | None) -> None:
        self.shown = shown
        self.changed()
