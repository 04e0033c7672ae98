"""The slices of the run on screen."""

from workbench.core.findings import Slice
from workbench.engine.analysis.slices import find_slices
from workbench.engine.samples.filters import Filter
from workbench.session.browsing import Browsing
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.listing import Contents

SEARCH = JobKind("Searching for slices")


class Slicing:
    """They are searched for only while they are in sight."""

    def __init__(self, browsing: Browsing, jobs: Jobs) -> None:
        self._browsing = browsing
        self._jobs = jobs
        self._is_watched = False
        self._found: tuple[Contents, list[Slice]] | None = None
        self.changed = Event()
        browsing.tabulated.connect(self._search)

    @property
    def slices(self) -> list[Slice] | None:
        """None until they are known for the table on screen."""
        if self._found and self._found[0] is self._browsing.contents:
            return self._found[1]
        return None

    @property
    def is_searching(self) -> bool:
        return self._jobs.busy(SEARCH)

    def watch(self, watched: bool) -> None:
        self._is_watched = watched
        self._search()

    def open(self, place: int) -> None:
        contents = self._browsing.contents
        if contents and self.slices:
            self._browsing.set_filter(Filter(contents.of_the_tested(self.slices[place].where)))

    def _search(self) -> None:
        contents = self._browsing.contents
        result = contents.result if contents else None
        if contents and result and result.count and self._is_watched and self.slices is None:
            self._jobs.start(
                SEARCH, lambda: (contents, find_slices(result, contents.table)), self._take
            )
        else:
            self._jobs.cancel(SEARCH)
        self.changed()

    def _take(self, found: tuple[Contents, list[Slice]]) -> None:
        self._found = found
        self.changed()
