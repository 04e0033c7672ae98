"""A class's average with its members, and a set's clusters."""

from collections.abc import Sequence

import numpy as np

from workbench.core.evidence import Table
from workbench.core.series import Series
from workbench.engine.aligning.sets import Average, Clustering
from workbench.figures.actions import OpenPair
from workbench.figures.aligning.sight import curve_of, range_of
from workbench.figures.alignment import outline_layers, places_of
from workbench.figures.model import (
    Figure,
    FigurePage,
    Layer,
    Lines,
    Picture,
    Scale,
    bounds_of,
    box,
    cell_at,
    grid_bounds,
    strokes,
    xy,
)

_LEGEND = (("barycentre", "query"), ("medoid", "reference"), ("members", "muted"))
_TREE = 0.3  # of the matrix's side
_MOST_CENTRES = 10
_BREAK = np.full((1, 2), np.nan)


def _curve(values: np.ndarray, channel: int) -> np.ndarray:
    return curve_of(values[:, channel], range(len(values)))


def _overlaid(members: Sequence[np.ndarray], channel: int) -> Lines:
    pieces = [piece for values in members for piece in (_curve(values, channel), _BREAK)]
    return Lines(np.concatenate(pieces), "link", 1)


def average_page(average: Average, label: str, channel: int) -> FigurePage:
    members = average.members
    centre = average.centre
    channel = min(channel, centre.values.shape[1] - 1)
    name = centre.channels[channel] if centre.channels else "value"
    before = _overlaid([members.batch.one(k) for k in range(len(average.warped))], channel)
    mean = Lines(_curve(centre.values, channel), "query", 2.5, name="barycentre")
    middle = Lines(
        _curve(members.batch.one(average.medoid), channel), "reference", 2, name="medoid"
    )
    bounds = bounds_of(np.concatenate([before.points, mean.points, middle.points]))
    after = _overlaid(average.warped, channel)
    rows: list[list[Figure | Table]] = [
        [Figure("Before warping", [before, middle, mean], bounds, "point", name, legend=_LEGEND)],
        [Figure("Warped onto the barycentre", [after, mean], bounds, "its point", name)],
    ]
    medoid = members.named[average.medoid]
    if centre.points is not None:
        rows[0].append(_shape("The mean shape", centre, "query"))
        rows[1].append(_shape(f"The medoid, {medoid.name}", medoid.series, "reference"))
    caption = (
        f"Class {label}: the average of {members.count_text} by {members.options.title}. "
        f"{len(average.warped)} are drawn. The medoid is {medoid.name}."
    )
    return FigurePage("Average", rows, channels=centre.channels, caption=caption)


def _shape(title: str, series: Series, colour: str) -> Figure:
    points = places_of(series)
    layers = outline_layers(series, points, colour, 0)
    return Figure(title, layers, bounds_of(points, 0.15), square=True, downward=True, weight=0.55)


def cluster_page(found: Clustering) -> FigurePage:
    members = found.members
    count = len(found.clusters.centres)
    caption = f"{count} clusters of {members.count_text} by {members.options.title}."
    sizes = np.bincount(found.clusters.labels)
    centres = [
        Lines(_curve(centre, 0), f"class {place}", 2, name=f"centre {place + 1}")
        for place, centre in enumerate(found.clusters.centres[:_MOST_CENTRES])
    ]
    legend = [(f"{place + 1}: {sizes[place]:,}", f"class {place}") for place in range(len(centres))]
    bounds = bounds_of(np.concatenate([line.points for line in centres]))
    name = (*members.named[0].series.channels, "value")[0]
    title = "Each cluster's barycentre and size"
    beside = Figure(title, centres, bounds, "point", name, legend=legend, weight=0.6)
    return FigurePage("Clusters", [[_ordered_matrix(found), beside]], caption=caption)


def _ordered_matrix(found: Clustering) -> Figure:
    order = found.order
    count = len(order)
    values = found.distances[np.ix_(order, order)]
    scale = Scale("heat", *range_of(values[np.isfinite(values)]), "distance")
    layers: list[Layer] = [Picture(values, scale, name="distances")]
    labels = found.clusters.labels[order]
    for label in np.unique(labels).tolist():
        block = np.flatnonzero(labels == label)
        layers.append(Lines(box(block.mean(), block.mean(), len(block), len(block)), "path", 1))
        beside = xy(count - 0.5 + 0.015 * count, [block[0] - 0.4, block[-1] + 0.4])
        layers.append(Lines(beside, f"class {label}", 5))
    left, right, top, bottom = grid_bounds(count, count)
    if found.clusters.linkage is not None:
        layers.append(Lines(_dendrogram(found.clusters.linkage, order), "text", 1))
        left -= 1.03 * _TREE * count

    def click(x: float, y: float) -> OpenPair | None:
        cell = cell_at(values.shape, x, y)
        return OpenPair(int(order[cell[0]]), int(order[cell[1]])) if cell else None

    def tip(x: float, y: float) -> str:
        pair = click(x, y)
        if pair is None:
            return ""
        names = " and ".join(found.members.named[one].name for one in (pair.first, pair.second))
        return f"{names}: {found.distances[pair.first, pair.second]:.4g}. Click to align them."

    bounds = (left, right + 0.03 * count, top, bottom)
    title = "Distances, by cluster. Click a cell to open its pair."
    return Figure(
        title, layers, bounds, square=True, downward=True, bar=scale, click=click, tip=tip
    )


def _dendrogram(linkage: np.ndarray, order: np.ndarray) -> np.ndarray:
    """It grows leftward from the matrix's rows."""
    count = len(order)
    heights = np.append(np.zeros(count), linkage[:, 2])
    across = -0.5 - _TREE * count * heights / (heights.max() or 1)
    down = np.append(order.argsort(), np.zeros(count - 1))
    joined = linkage[:, :2].astype(int)
    for node, children in enumerate(joined, count):
        down[node] = down[children].mean()
    one, other = joined.T
    fork = across[count:]
    corners = (xy(across[one], down[one]), xy(fork, down[one]), xy(fork, down[other]))
    return strokes(*corners, xy(across[other], down[other]))
