"""Which lines are ruling, and how to take them off the page without cutting the strokes."""

from collections import defaultdict

import cv2
import numpy as np

from workbench.scan.light import shrunk
from workbench.scan.tracing import Rule, trace_rules

_FAINT = 0.6  # of the writing's depth: a line this pale is ruling whatever its length


def find_ruling(depth: np.ndarray, noise: float) -> list[Rule]:
    """A stroke can be long too, so a line as dark as the writing must dwarf the glyphs."""
    shortest = 0.18 * min(depth.shape)
    lines = [rule for upright in (False, True) for rule in trace_rules(depth, upright, shortest)]
    lines = _without_strokes(depth, lines) if lines else lines
    if not lines:
        return _box_edges(depth, noise)
    sizes, ink = _writing(without_ruling(depth, lines), noise)
    glyph = float(np.median(sizes)) if len(sizes) else 0.0
    faint = [rule for rule in lines if rule.depth < _FAINT * ink and len(rule.path) > 1.5 * glyph]
    long = [
        rule
        for rule in lines
        if rule.depth >= _FAINT * ink and len(rule.path) > max(2.5 * glyph, 60)
    ]
    level = [rule for rule in long if not rule.upright]
    if len(sizes) < 2 and len(level) < 3:
        level = []
    across = level + [rule for rule in faint if not rule.upright]

    def belongs(rule: Rule) -> bool:
        meets = sum(_meet(rule, other, 0.01 * max(depth.shape) + 3) for other in across)
        return (
            meets >= 2
            or (len(sizes) >= 3 and len(rule.path) > max(0.9 * len(depth), 4 * glyph))
            or (len(sizes) > 20 and len(rule.path) > 8 * glyph)
        )

    ruling = faint + level + [rule for rule in long if rule.upright and belongs(rule)]
    return ruling + _box_edges(depth, noise, ruling)


def _without_strokes(depth: np.ndarray, lines: list[Rule]) -> list[Rule]:
    """Less those that belong to a compact shape with few others: the bar of a large 7, say."""
    small, factor = shrunk(depth, 1100)
    _, shapes, stats, _ = cv2.connectedComponentsWithStats(
        cv2.threshold(small, 0, 1, cv2.THRESH_OTSU)[1]
    )
    owners, sides = [], defaultdict(set)
    for rule in lines:
        x, y = (rule.points[::4] * factor).astype(int).clip(0, np.array(small.shape[::-1]) - 1).T
        owners.append(owner := int(np.bincount(shapes[y, x]).argmax()))
        start, extent = stats[owner, 1 - rule.upright], stats[owner, 3 - rule.upright]
        sides[owner].add(
            (rule.upright, int(4 * (np.mean(x if rule.upright else y) - start) / extent))
        )

    def is_stroke(rule: Rule, owner: int) -> bool:
        wide, tall, area = stats[owner, 2:]
        compact = (wide if rule.upright else tall) > 0.3 * len(rule.path) * factor
        bold = area > max(wide, tall) ** 2 / 14
        stout = max(wide, tall) < (16 if bold else 4) * min(wide, tall)
        return bool(
            owner and stout and (compact or bold) and len(sides[owner]) < (6 if bold else 4)
        )

    return [rule for rule, owner in zip(lines, owners) if not is_stroke(rule, owner)]


def _meet(upright: Rule, level: Rule, slack: float) -> bool:
    x = upright.path[len(upright.path) // 2]
    y = np.interp(x, level.span, level.path)
    x = np.interp(y, upright.span, upright.path)
    return bool(
        -slack < x - level.start < len(level.path) + slack
        and -slack < y - upright.start < len(upright.path) + slack
    )


def _writing(depth: np.ndarray, noise: float) -> tuple[np.ndarray, float]:
    """The sizes of the main marks on a page, and the depth of their ink."""
    inked = depth[depth > 6 * noise]
    if len(inked) < 20:
        return np.empty(0), 0.0
    level = max(cv2.threshold(inked, 0, 1, cv2.THRESH_OTSU)[0], 6 * noise)
    stats = cv2.connectedComponentsWithStats((depth > level).view(np.uint8))[2][1:]
    if not len(stats):
        return np.empty(0), 0.0
    areas = np.sort(stats[:, 4])
    usual = areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)]
    return stats[stats[:, 4] > usual / 4, 2:4].max(1), float(
        np.percentile(inked[inked > level], 75)
    )


def _box_edges(depth: np.ndarray, noise: float, known: list[Rule] | None = None) -> list[Rule]:
    """The sides of printed boxes that are too short to trace: rectangular holes with thin walls."""
    level = max(6 * noise, 0.5 * cv2.threshold(depth[::2, ::2], 0, 1, cv2.THRESH_OTSU)[0])
    mask = (depth > level).view(np.uint8)
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes, filled = [], 0
    for outline, relatives in zip(outlines, () if family is None else family[0]):
        if relatives[3] < 0 or min(cv2.boundingRect(outline)[2:]) < 20:
            continue
        hull = cv2.convexHull(outline)
        centre, (wide, tall), angle = cv2.minAreaRect(hull)
        if cv2.contourArea(hull) > 0.93 * wide * tall:
            boxes.append(cv2.boxPoints((centre, (wide + 2, tall + 2), angle)))
            x, y, reach = round(centre[0]), round(centre[1]), round(0.3 * min(wide, tall))
            filled += bool(mask[y - reach : y + reach, x - reach : x + reach].any())
    edges, left = [], without_ruling(depth, known) if known and filled else depth
    for corners in boxes if filled else ():  # a squarish 0 is a rectangle too, but an empty one
        for a, b in zip(corners, np.roll(corners, 1, 0)):
            upright = bool(abs(a[1] - b[1]) > abs(a[0] - b[0]))
            (x0, y0), (x1, y1) = sorted(tuple(p[::-1] if upright else p) for p in (a, b))
            rows, columns = depth.shape[::-1] if upright else depth.shape
            span = np.arange(max(0, int(x0) - 3), min(columns, int(x1) + 4))
            edge = Rule(
                int(span[0]), np.interp(span, (x0, x1), (y0, y1)).clip(0, rows - 1), upright
            )
            along = tuple(edge.points.astype(int).T[::-1])
            if np.median(left[along]) > 0.5 * np.median(depth[along]):  # no traced line took it
                edges.append(edge)
    return edges


def rule_mask(
    rules: list[Rule], shape: tuple[int, ...], thickness: int, overshoot: int = 0
) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    for rule in rules:
        points = rule.points[np.linspace(0, len(rule.path) - 1, 24).astype(int)]
        points[[0, -1], int(rule.upright)] += (-overshoot, overshoot)
        cv2.polylines(mask, [np.rint(points).astype(np.int32)], False, 255, thickness)
    return mask


def without_ruling(depth: np.ndarray, rules: list[Rule]) -> np.ndarray:
    """Subtract each line's own cross-section, then mend the strokes that show on both its sides."""
    clean, bands = depth.copy(), []
    reach = max(6, round(0.011 * max(depth.shape)))
    for rule in rules:
        source, target = (depth.T, clean.T) if rule.upright else (depth, clean)
        rows = (np.rint(rule.path).astype(np.intp) + np.arange(-reach, reach + 1)[:, None]).clip(
            0, len(source) - 1
        )
        patch = source[rows, rule.span]
        profile = _cross_section(patch)
        usual = np.median(profile[:, ::8], axis=1)
        crest = reach - 3 + int(usual[reach - 3 : reach + 4].argmax())
        bare = np.flatnonzero(usual < 0.25 * usual[crest])
        top = max(int(bare[bare < crest].max(initial=0)) - 1, 0)
        bottom = min(int(bare[bare > crest].min(initial=2 * reach)) + 1, 2 * reach)
        band = rows[top : bottom + 1], rule.span
        line = cv2.dilate(profile, np.ones((3, 1), np.uint8))[top : bottom + 1]
        # Ink and ruling multiply, so what is left is scaled back up.
        left = (target[band] - 1.15 * line) / np.maximum(1 - line / 255, 0.6)
        target[band] = left.clip(0, 255)
        bands.append((target, band, patch[top : bottom + 1]))
    for target, (rows, span), original in bands:
        slant = np.ones((1, len(rows) | 1), np.uint8)
        sides = (
            target[(rows[k] + step).clip(0, len(target) - 1), span][None]
            for k, step in ((0, -1), (-1, 1))
        )
        above, below = (cv2.dilate(side, slant) for side in sides)
        target[rows, span] = np.maximum(
            target[rows, span], np.minimum(original, np.minimum(above, below))
        )
    return clean


def _cross_section(patch: np.ndarray) -> np.ndarray:
    """The running median along a line, in stretches longer than a stroke would lie on it."""
    stretches = max(1, min(8, patch.shape[1] // 200))
    thinned = patch[:, :: 1 + patch.shape[1] // 400]
    usable = thinned.shape[1] // stretches * stretches
    medians = np.median(thinned[:, :usable].reshape(len(patch), stretches, -1), axis=2).astype(
        np.float32
    )
    return cv2.resize(medians, patch.shape[::-1], interpolation=cv2.INTER_LINEAR)
