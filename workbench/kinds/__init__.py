"""The kinds of sample. Whatever differs between pictures and series is in their `Kind`."""

from workbench.core.errors import WorkbenchError
from workbench.kinds.base import Kind, Nudge, Thumbnail, Trait
from workbench.kinds.pictures import PictureKind
from workbench.kinds.series import SeriesKind

__all__ = ["KINDS", "PICTURES", "SERIES", "Kind", "Nudge", "Thumbnail", "Trait", "kind_named"]

PICTURES = PictureKind()
SERIES = SeriesKind()
KINDS: dict[str, Kind] = {kind.name: kind for kind in (PICTURES, SERIES)}
"""Numbers of no stated kind are taken for the first of these that they look like."""


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise WorkbenchError(f"There is no kind of sample called {name!r}: {', '.join(KINDS)}")
    return KINDS[name]
