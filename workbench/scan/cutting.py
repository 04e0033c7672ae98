"""Where shape cannot tell, the classifier chooses: which parts to join, and where to cut."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from workbench.scan.parts import Part, neighbouring, united, usual_size

_SURE = 0.9
_CUT_TRUST = 0.75  # the best of many trial pieces looks surer than it is, so it stays doubtful
_MOST_TRIALS = 3000  # pieces read on one page, so that a page of prose still ends soon
_PIECE_COST = 0.25  # each further piece must earn this much log confidence


@dataclass(frozen=True)
class Read:
    part: Part
    text: str
    confidence: float


Reader = Callable[[Sequence[Part]], list[Read]]


def rejoined(reads: list[Read], read: Reader, reach: float) -> list[Read]:
    """Join close neighbours that read better as one, such as the two strokes of a 4."""
    pairs: list[tuple[int, int, Part]] = []
    usual = usual_size([one.part for one in reads]) if reads else 0
    for a, b in neighbouring([r.part for r in reads], reach):
        first, second = reads[a].part, reads[b].part
        uneven = min(first.tall, second.tall) < 0.75 * max(first.tall, second.tall, usual)
        if (uneven or min(reads[a].confidence, reads[b].confidence) < _SURE) and len(
            pairs
        ) < _MOST_TRIALS:
            union = united([first, second])
            if union.wide < 1.3 * union.tall and first.gap_to(second) < reach * union.tall / (
                1 if uneven else 2
            ):
                pairs.append((a, b, union))
    used: set[int] = set()
    unions = []
    for (a, b, _), whole in sorted(
        zip(pairs, read([pair[2] for pair in pairs])), key=lambda both: -both[1].confidence
    ):
        # A part much shorter than the pair is unlikely to be a glyph, however well it reads.
        full = 0.8 * (whole.part.tall if whole.part.tall < 1.7 * usual else usual)
        worse, better = sorted(
            reads[k].confidence * min(1, reads[k].part.tall / full) ** 2 for k in (a, b)
        )
        if whole.confidence > max(0.5, worse + 0.1, better - 0.15) and not used & {a, b}:
            used |= {a, b}
            unions.append(whole)
    return [one for k, one in enumerate(reads) if k not in used] + unions


def cut_apart(reads: list[Read], read: Reader) -> list[Read]:
    """Cut each wide, doubtful part into the pieces that read best, if they beat the whole."""
    result, trials, usual = [], 0, usual_size([one.part for one in reads]) if reads else 0
    for whole in sorted(reads, key=lambda one: one.part.wide / one.part.tall):
        aspect = whole.part.wide / whole.part.tall
        suspect = 0.7 < aspect < 12 and whole.confidence < (_SURE if aspect < 1.3 else 0.99)
        suspect &= (
            len(reads) > 1 or aspect > 1.3
        )  # a picture of one shape is most likely of one glyph
        if suspect and whole.part.tall >= 12 and trials < _MOST_TRIALS:
            pieces, tried = best_cut(whole, read, usual)
            result += pieces
            trials += tried
        else:
            result.append(whole)
    return result


def best_cut(
    whole: Read, read: Reader, usual: float, insist: bool = False
) -> tuple[list[Read], int]:
    """The pieces, and how many were tried. Unless told to `insist`, it may leave the part whole."""
    part = whole.part
    seams = [np.zeros(part.tall, int), *_seams(part.ink), np.full(part.tall, part.wide)]
    columns, pieces = np.arange(part.wide), {}
    for a, b in combinations(range(len(seams)), 2):
        if 0.12 * part.tall < np.mean(seams[b] - seams[a]) < 1.3 * part.tall and (a, b) != (
            0,
            len(seams) - 1,
        ):
            between = (seams[a][:, None] <= columns) & (columns < seams[b][:, None])
            piece = Part.cropped(part.x, part.y, part.ink * between)
            if piece and piece.tall > 0.55 * max(part.tall, min(usual, 1.3 * part.tall)):
                pieces[a, b] = piece
    best: dict[int, tuple[float, list[Read]]] = {0: (0.0, [])}
    for (a, b), one in zip(pieces, read(list(pieces.values()))):
        if a in best:
            score = best[a][0] + np.log(one.confidence + 1e-4) - _PIECE_COST
            if b not in best or score > best[b][0]:
                best[b] = (score, [*best[a][1], one])
    score, chosen = best.get(len(seams) - 1, (-np.inf, []))
    # Any stroke reads as a fine 1, so the narrower the whole, the more a cut has to prove.
    narrowness = 4 * max(0, 1.15 - part.wide / part.tall)
    if all(one.part.wide < 0.45 * one.part.tall for one in chosen):  # as in a u, an n or an H
        narrowness += 6
    chosen = [replace(one, confidence=_CUT_TRUST * one.confidence) for one in chosen]
    side_by_side = sum(piece.part.wide for piece in chosen) < 1.35 * part.wide
    convincing = (
        chosen
        and side_by_side
        and score / len(chosen) > -1.2
        and score - narrowness > np.log(whole.confidence + 1e-4)
    )
    return (chosen if convincing or insist else [whole]), len(pieces)


def _seams(ink: np.ndarray) -> list[np.ndarray]:
    """Top-to-bottom cuts through little ink, one from each stretch of the width, left to right."""
    tall, wide = ink.shape
    anchors = np.linspace(0, wide, max(4, round(7 * wide / tall)) + 1)[1:-1]
    columns = np.arange(wide)
    strays = ((columns - anchors[:, None]) / (0.2 * tall)) ** 2 * 0.03
    totals = [np.zeros((len(anchors), wide))]
    for row in ink / 255:
        padded = np.pad(totals[-1], ((0, 0), (1, 1)), constant_values=np.inf)
        totals.append(
            np.minimum(totals[-1], np.minimum(padded[:, :-2], padded[:, 2:]) + 0.02) + row + strays
        )
    at, each = totals[-1].argmin(1), np.arange(len(anchors))[:, None]
    seams = np.empty((len(anchors), tall), int)
    for row in range(tall - 1, -1, -1):
        seams[:, row] = at
        options = (at[:, None] + (0, -1, 1)).clip(0, wide - 1)
        at = options[each[:, 0], totals[row][each, options].argmin(1)]
    sides = {
        int((ink * (columns < seam[:, None]) > 0).sum()) * 40 // np.count_nonzero(ink): seam
        for seam in seams
    }
    return [seam for share, seam in sorted(sides.items()) if 2 < share < 37]
