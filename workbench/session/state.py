"""The session: its parts, wired together, and the ways in for files and for figures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from workbench.algorithms.ink import grey_of, ink_of
from workbench.engine.explanation import Subject
from workbench.figures.actions import (
    Action,
    Cursor,
    SelectCell,
    SelectSample,
    SetParameter,
    SetView,
)
from workbench.io.datasets import read_dataset
from workbench.io.fonts import FontOptions, read_fonts
from workbench.io.pictures import flattened, is_picture, read_picture
from workbench.session.bench import Bench
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import Jobs, Post
from workbench.session.selection import Selection
from workbench.session.topology import Topology


class Session:
    def __init__(self, post: Post) -> None:
        self.failed = Event()  # (message)
        self.jobs = Jobs(post, self.failed)
        self.bench = Bench(self.jobs, self.failed)
        self.selection = Selection(self.bench, self.jobs)
        self.topology = Topology(self.bench, self.selection, self.jobs)
        self.evaluation = Evaluation(self.bench, self.selection, self.jobs)

    def open(self, sources: Sequence[str | Path]) -> None:
        """Pictures become the selected glyph, and anything else the data set."""
        needs_data = self.bench.dataset is None

        def work() -> None:
            pictures = [Path(source) for source in sources if is_picture(Path(source))]
            sets = [source for source in sources if Path(source) not in pictures]
            if sets or needs_data:
                self.jobs.deliver(
                    self.bench.set_dataset, read_dataset(sets[0] if sets else "mnist")
                )
            if pictures:
                self.jobs.deliver(self.open_pixels, read_picture(pictures[0]), pictures[0].name)

        self.jobs.start("open", "Opening", work)

    def open_fonts(self, sources: Sequence[Path], options: FontOptions) -> None:
        self.jobs.start(
            "open", "Rendering fonts", lambda: read_fonts(sources, options), self.bench.set_dataset
        )

    def open_pixels(self, pixels: np.ndarray, title: str) -> None:
        self.jobs.start(
            "ink",
            "Finding the ink",
            lambda: Subject(ink_of(grey_of(flattened(pixels))), title),
            self.selection.select,
        )

    def perform(self, action: Action) -> None:
        match action:
            case Cursor():
                self.selection.move_cursor(action)
            case SetParameter(key, value):
                self.selection.hold_reference()
                self.bench.change({key: value}, dragging=True)
            case SetView(options):
                self.topology.set_options(**options)
            case SelectCell():
                self.evaluation.open_cell(action)
            case SelectSample(index):
                self.selection.select_sample(index)

    def cancel(self) -> None:
        self.jobs.cancel(*self.jobs.active)
        self.evaluation.changed()
