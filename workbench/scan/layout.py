"""Reading order. Boxes here are [glyph, (left, top, right, bottom)]."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from workbench.core.page import Mark


def slope_of_text(bounds: np.ndarray) -> float:
    """The median direction from each glyph to the next like it, in radians clockwise."""
    bounds = bounds[:: 1 + len(bounds) // 1500] if len(bounds) > 3000 else bounds
    centres, heights = (bounds[:, :2] + bounds[:, 2:]) / 2, bounds[:, 3] - bounds[:, 1]
    slopes = []
    for centre, height in zip(
        centres[:: 1 + len(bounds) // 300], heights[:: 1 + len(bounds) // 300]
    ):
        across, down = (centres - centre).T
        alike = (
            (across > 1.2 * height)
            & (np.abs(down) < 0.45 * across)
            & (np.abs(np.log(heights / height)) < 0.4)
        )
        if alike.any():
            nearest = np.where(alike, np.hypot(across, 2 * down), np.inf).argmin()
            slopes.append(np.arctan2(down[nearest], across[nearest]))
    agreed = len(slopes) >= 3 and np.median(np.abs(slopes - np.median(slopes))) < 0.07
    return float(np.median(slopes)) if agreed else 0.0


def mapped(bounds: np.ndarray, upright: np.ndarray) -> np.ndarray:
    """Boxes of the same size, at their centres' places on the straightened page."""
    centres = (bounds[:, :2] + bounds[:, 2:]) / 2
    return bounds + np.tile(
        cv2.perspectiveTransform(centres[None].astype(np.float64), upright)[0] - centres, 2
    )


def in_lines(bounds: np.ndarray) -> list[list[int]]:
    """Top to bottom, each left to right. A line follows its last glyphs, so it may bend."""
    lines: list[list[int]] = []
    tops, bottoms = np.empty((2, len(bounds)))
    for k in np.argsort(bounds[:, 0] + bounds[:, 2], kind="stable").tolist():
        top, bottom, their_tops, their_bottoms = (
            bounds[k, 1],
            bounds[k, 3],
            tops[: len(lines)],
            bottoms[: len(lines)],
        )
        shared = np.minimum(their_bottoms, bottom) - np.maximum(their_tops, top)
        fitting = shared > 0.3 * np.minimum(their_bottoms - their_tops, bottom - top)
        if fitting.any():
            line = int(
                np.where(
                    fitting, np.abs(their_tops + their_bottoms - top - bottom), np.inf
                ).argmin()
            )
            tops[line], bottoms[line] = (tops[line] + top) / 2, (bottoms[line] + bottom) / 2
            lines[line].append(k)
        else:
            tops[len(lines)], bottoms[len(lines)] = top, bottom
            lines.append([k])
    return sorted(lines, key=lambda line: np.mean(bounds[line, 1] + bounds[line, 3]))


def ordered(marks: Sequence[Mark], upright: np.ndarray) -> list[Mark]:
    """With `line` and `word` set. A form's rows are lines, and its cells words."""
    if not marks:
        return []
    boxes = np.array([mark.box for mark in marks], np.float64)
    bounds = mapped(np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]), upright)
    loose = [k for k, mark in enumerate(marks) if mark.cell is None]
    lines = [[loose[k] for k in line] for line in in_lines(bounds[loose])]
    rows: dict[int, list[int]] = {}
    for (row, _), _, k in sorted(
        (mark.cell, bounds[k, 0], k) for k, mark in enumerate(marks) if mark.cell
    ):
        rows.setdefault(row, []).append(k)
    if rows:  # what is written beside a form must not break into its rows
        top = min(bounds[k, 1] for k in next(iter(rows.values())))
        before = sum(np.mean(bounds[line, 1]) < top for line in lines)
        lines[before:before] = rows.values()
    result = []
    for number, line in enumerate(lines):
        gaps, height = bounds[line[1:], 0] - bounds[line[:-1], 2], np.median(boxes[line, 3])
        usual = np.percentile(gaps, 40) if len(gaps) else 0
        space = 0.42 * height if usual > 0.7 * height else max(0.42 * height, 2 * usual)
        breaks = [
            marks[a].cell != marks[b].cell or gap > space for a, b, gap in zip(line, line[1:], gaps)
        ]
        result += [
            replace(marks[k], line=number, word=int(word))
            for k, word in zip(line, np.cumsum([0, *breaks]))
        ]
    return result
