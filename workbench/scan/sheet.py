"""Finding a sheet of paper on a desk."""

import cv2
import numpy as np

from workbench.scan.light import paper_of, shrunk


def find_sheet(grey: np.ndarray) -> np.ndarray | None:
    """The sheet's outline as (x, y) points, or None if the paper fills the picture.

    A shadow is no desk: the bright region must be convex, crisp, and mostly inside the frame.
    """
    small, factor = shrunk(grey, 320)
    if min(small.shape) < 48:
        return None
    paper = paper_of(cv2.medianBlur(small, 3), 11)
    bright = cv2.threshold(paper, 0, 1, cv2.THRESH_OTSU)[1]
    bright = cv2.morphologyEx(bright, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    outlines = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    hull, area = cv2.convexHull(outline), cv2.contourArea(outline)
    x, y = outline[:, 0].T
    inner = (x > 0) & (y > 0) & (x < small.shape[1] - 1) & (y < small.shape[0] - 1)
    if area < 0.12 * small.size or area < 0.93 * cv2.contourArea(hull) or inner.mean() < 0.4:
        return None
    corners = cv2.approxPolyDP(hull, 0.012 * cv2.arcLength(hull, True), True)
    step = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))[
        y[inner], x[inner]
    ]
    outside = cv2.fillConvexPoly(np.ones_like(paper), hull, 0) > 0
    is_desk = outside.any() and np.mean(bright[outside]) < 0.25  # not a drawn box on more paper
    if len(corners) > 7 or np.percentile(step, 25) < 18 or not is_desk:
        return None
    return (corners[:, 0] + 0.5) / factor


def inside_of(outline: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """255 on the sheet, a little short of its edge."""
    centre = outline.mean(0)
    return cv2.fillConvexPoly(
        np.zeros(shape, np.uint8),
        np.rint(centre + 0.975 * (outline - centre)).astype(np.int32),
        255,
    )


def squaring(outline: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    """The homography that makes a whole sheet a rectangle; for any other, the identity."""
    margin = 0.01 * max(shape)
    if (
        outline is None
        or len(outline) != 4
        or (outline < margin).any()
        or (outline > np.array(shape[::-1]) - margin).any()
    ):
        return np.eye(3)
    corners = outline[np.argsort(np.arctan2(*(outline - outline.mean(0)).T[::-1]))]
    sides = np.hypot(*(corners - np.roll(corners, -1, 0)).T)
    wide, tall = sides[::2].mean(), sides[1::2].mean()
    square = np.array([(0, 0), (wide, 0), (wide, tall), (0, tall)], np.float32)
    return cv2.getPerspectiveTransform(corners.astype(np.float32), square)
