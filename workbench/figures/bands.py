"""The band and the path on a matrix of costs."""

import numpy as np

from workbench.figures.model import Layer, Lines, strokes, xy

_PATH_POINTS = 2000


def band_edges(band: np.ndarray, rows: range, columns: range, stride: int) -> np.ndarray:
    """The two edges of the allowed cells, where they do not run along the matrix's own border."""
    shown = np.array(rows[::stride])
    tops = shown - 0.5
    bottoms = np.minimum(shown + stride, rows.stop) - 0.5
    edges = []
    for side, shift in ((0, -0.5), (1, 0.5)):
        across = band[shown, side] + shift
        is_inside = (columns.start - 0.5 < across) & (across < columns.stop - 0.5)
        following = np.append(across[1:], across[-1]).clip(columns.start - 0.5, columns.stop - 0.5)
        corners = (xy(across, tops), xy(across, bottoms), xy(following, bottoms))
        edges.append(strokes(*(points[is_inside] for points in corners)))
    return np.concatenate(edges)


def path_layers(path: np.ndarray) -> list[Layer]:
    """White in a dark casing, so that it shows on any colour and along the border."""
    kept = np.unique(np.linspace(0, len(path) - 1, min(len(path), _PATH_POINTS)).astype(int))
    points = path[kept, ::-1].astype(np.float64)
    return [Lines(points, "casing", 3.5), Lines(points, "path", 1.5, name="path")]


def radius_at(x: float, y: float, n: int, m: int) -> int:
    """That of the band whose edge lies under the pointer."""
    beyond = max(y - x - max(0, n - m), x - y - max(0, m - n))
    return min(max(round(beyond - 0.5), 0), max(n, m))
