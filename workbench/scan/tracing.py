"""Following long, nearly level lines across a page, however faint, bent or crossed."""

from dataclasses import dataclass

import cv2
import numpy as np

from workbench.algorithms.jit import kernel
from workbench.scan.light import shrunk

_POOL = 3  # columns to a step, so a line may climb one pixel in three
_SIDE = 1100


@dataclass(frozen=True)
class Rule:
    """A line's centre: y at each whole x from `start`. For an upright one, x and y are swapped."""

    start: int
    path: np.ndarray
    upright: bool
    depth: float = 0.0

    @property
    def span(self) -> np.ndarray:
        return np.arange(self.start, self.start + len(self.path))

    @property
    def points(self) -> np.ndarray:
        """(x, y) on the page."""
        return np.stack([self.path, self.span] if self.upright else [self.span, self.path], 1)

    @property
    def slope(self) -> float:
        """Clockwise on screen, in radians."""
        return float(np.arctan2(self.path[-1] - self.path[0], len(self.path))) * (
            -1 if self.upright else 1
        )


def trace_rules(depth: np.ndarray, upright: bool, shortest: float) -> list[Rule]:
    """Every smooth line of at least `shortest` pixels, be it ruling or a long stroke."""
    small, factor = shrunk(depth, _SIDE)
    small = small.T if upright else small
    if small.shape[1] < 8 * _POOL or len(small) < 8:
        return []
    pooled = (
        small[:, : small.shape[1] // _POOL * _POOL]
        .reshape(len(small), -1, _POOL)
        .mean(2, dtype=np.float32)
    )
    pooled = cv2.GaussianBlur(pooled, (3, 5), sigmaX=0.6, sigmaY=0.8)
    ridge = cv2.morphologyEx(pooled, cv2.MORPH_TOPHAT, np.ones((19, 1), np.uint8))
    least = max(2.5, 3 * float(np.median(ridge[::2, ::2])))
    crest = (ridge > least) & (pooled >= 0.93 * cv2.dilate(pooled, np.ones((5, 1), np.uint8)))
    gains = np.where(crest, 1, np.where(pooled > 3 * least, -0.3, -3)).astype(np.float32)
    rules = []
    for start, steps in _best_paths(
        np.ascontiguousarray(gains.T), max(6, int(shortest * factor / _POOL))
    ):
        columns = np.arange(start, start + len(steps))
        degree = 1 + min(3, len(steps) // 60)
        curve = np.polynomial.Polynomial.fit(columns, steps, degree)
        curve = np.polynomial.Polynomial.fit(
            columns, steps, degree, w=1 / (1 + (steps - curve(columns)) ** 2)
        )
        if np.percentile(np.abs(steps - curve(columns)), 80) > 1.1 + len(steps) / 300:
            continue
        full = depth.shape[::-1] if upright else depth.shape
        span = np.arange(
            max(0, int((start - 1) * _POOL / factor)),
            min(full[1], int((columns[-1] + 2) * _POOL / factor)),
        )
        path = (curve((span + 0.5) * factor / _POOL - 0.5) + 0.5) * full[0] / len(small) - 0.5
        rules.append(Rule(int(span[0]), path, upright, float(np.median(pooled[steps, columns]))))
    return rules


@kernel
def _best_paths(gains: np.ndarray, shortest: int) -> list[tuple[int, np.ndarray]]:
    """Local alignment over [column, row]: the paths of greatest total gain, none sharing a cell."""
    columns, rows = gains.shape
    totals, came = np.zeros((columns + 1, rows + 2), np.float32), np.zeros((columns, rows), np.int8)
    ends = [(0.0, 0, 0)]
    for x in range(columns):
        for y in range(rows):
            best = totals[x, y + 1]
            for step in (-1, 1):
                if totals[x, y + 1 + step] - 0.4 > best:
                    best, came[x, y] = totals[x, y + 1 + step] - 0.4, step
            # The cap stops a long line from paying its way across bare paper.
            carried = best if gains[x, y] > -1 else best - 0.02 * best
            totals[x + 1, y + 1] = max(0, carried + gains[x, y])
            if gains[x, y] > 0 and totals[x + 1, y + 1] > 0.6 * shortest:
                ends.append((-float(totals[x + 1, y + 1]), x, y))
    ends.sort()
    taken, path = np.zeros((columns, rows + 6), np.bool_), np.empty(columns, np.int64)
    found = [(0, path[:0])]
    for _, end, y in ends[:-1]:
        x, gained = end, 0.0
        while x >= 0 and totals[x + 1, y + 1] > 0 and not taken[x, y + 3]:
            path[x], gained = y, gained + gains[x, y]
            x, y = x - 1, y + came[x, y]
        if end - x >= shortest and gained > 0.5 * (end - x):
            found.append((x + 1, path[x + 1 : end + 1].copy()))
            for column in range(x + 1, end + 1):
                for row in range(path[column], path[column] + 7):
                    taken[column, row] = True
    return found[1:]
