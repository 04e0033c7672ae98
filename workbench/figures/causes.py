"""An opened cause, and the tables of a diagnosis."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.causes import Diagnosis, Fix
from workbench.core.evidence import Table
from workbench.engine.diagnosing.demonstration import Demonstration
from workbench.figures.model import (
    Figure,
    FigurePage,
    Layer,
    Lines,
    Picture,
    Scale,
    Share,
    ViewOptions,
    bounds_of,
    xy,
)
from workbench.figures.pages import page_of
from workbench.figures.pixels import picture_figure
from workbench.figures.sheets import choosable_samples

CAUSE = "Cause"
_MOST_ACROSS = 3


def cause_page(shown: Demonstration, options: ViewOptions) -> FigurePage:
    """What was changed above, and the new reading's evidence below."""
    above: list[Figure | Table] = [_sample_figure("As it is", shown.before)]
    if shown.after is not None:
        above += [_sample_figure("Changed", shown.after), _changes(shown.before, shown.after)]
    if shown.witnesses:
        thumbnails = [witness.thumbnail for witness in shown.witnesses]
        captions = [witness.caption for witness in shown.witnesses]
        positions = [witness.position for witness in shown.witnesses]
        figure = choosable_samples(shown.heading, thumbnails, captions, positions, across=4)
        above.append(replace(figure, weight=2))
    if shown.evidence is None:
        return FigurePage(CAUSE, [above])
    page = page_of(shown.evidence, options)
    panels = [panel for row in page.rows for panel in row]
    if len(panels) > _MOST_ACROSS:
        panels = [panels[0], *panels[-2:]]
    below = [
        replace(one, drag=None, tip=None) if isinstance(one, Figure) else one for one in panels
    ]
    note = f"The second row is the reading after the change. {page.note}".strip()
    return replace(page, title=CAUSE, rows=[above, below], note=note, channels=(), morphs=False)


def _sample_figure(title: str, sample: np.ndarray) -> Figure:
    if sample.dtype == np.uint8:
        return replace(picture_figure(title, sample / 255, Scale("ink")), marks=None, hover=None)
    points = xy(np.arange(len(sample)), sample[:, 0])
    return Figure(
        title, [Lines(points, "query", name="value")], bounds_of(points), "point", "value"
    )


def _changes(before: np.ndarray, after: np.ndarray) -> Figure:
    legend = (("added", "right"), ("erased", "wrong"))
    figure = _sample_figure("", before)  # the legend is its title
    if before.shape != after.shape:
        return _sample_figure("What changed", after)
    if before.dtype != np.uint8:
        kept = Lines(xy(np.arange(len(after)), after[:, 0]), "query")
        gone = Lines(xy(np.arange(len(before)), before[:, 0]), "wrong")
        return replace(figure, layers=[gone, kept], legend=legend[1:])
    gain = (after.astype(np.float64) - before) / 255
    layers: list[Layer] = [
        Picture(np.minimum(before, after) / 255, Scale("ink"), opacity=0.35),
        Picture(gain, Scale("right"), name="change"),
        Picture(-gain, Scale("wrong")),
    ]
    return replace(figure, layers=[*layers, figure.layers[-1]], legend=legend)


def count_table(diagnosis: Diagnosis) -> Table:
    total = len(diagnosis.errors)
    rows = tuple((kind, count, Share(count / total)) for kind, count in diagnosis.counts.items())
    return Table(("Cause", "Errors", "Share"), rows)


def fix_table(fixes: Sequence[Fix]) -> Table:
    """Those whose gain is beyond chance are marked."""
    rows = tuple(
        (fix.title, fix.fixed, fix.broke, f"×{fix.time:.1f}", chance_text(fix)) for fix in fixes
    )
    marked = tuple(place for place, fix in enumerate(fixes) if fix.is_beyond_chance)
    return Table(("Change", "Fixed", "Broke", "Time", "Gain"), rows, marked=marked)


def chance_text(fix: Fix) -> str:
    if fix.gain <= 0:
        return "none"
    return "beyond chance" if fix.is_beyond_chance else "within chance"
