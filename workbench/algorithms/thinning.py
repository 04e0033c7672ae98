"""Skeletons by Guo and Hall's thinning, which keeps holes, ends and two-pixel diagonals.

It gives scikit-image's `thin` pixel for pixel, but frees the GIL and visits only the ink.
"""

import numpy as np

from workbench.algorithms.jit import kernel

# East first, then anticlockwise: bit k of a neighbourhood code is the pixel in direction k.
DIRECTIONS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])


def _removable() -> np.ndarray:
    """[pass, neighbourhood code]"""
    x = [(np.arange(256) >> k % 8) & 1 == 1 for k in range(9)]
    crossings = sum(~x[k] & (x[k + 1] | x[k + 2]) for k in (0, 2, 4, 6))
    even, odd = (sum(x[k] | x[k + 1] for k in range(start, 8, 2)) for start in (0, 1))
    simple = (crossings == 1) & np.isin(np.minimum(even, odd), (2, 3))
    return np.array(
        [simple & ~((x[k + 1] | x[k + 2] | ~x[k - 1 if k else 7]) & x[k]) for k in (0, 4)]
    )


_REMOVABLE = _removable()


def skeleton(mask: np.ndarray) -> np.ndarray:
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.bool_)
    padded[1:-1, 1:-1] = mask
    steps = DIRECTIONS @ (padded.shape[1], 1)
    _thin(padded.reshape(-1), np.flatnonzero(padded), steps, _REMOVABLE)
    return padded[1:-1, 1:-1]


@kernel
def _thin(pixels: np.ndarray, ink: np.ndarray, steps: np.ndarray, removable: np.ndarray) -> None:
    doomed, count, idle, turn = np.empty_like(ink), len(ink), 0, 0
    while idle < 2:
        kept = gone = 0
        for place in range(count):
            at, code = ink[place], 0
            for k in range(8):
                code |= pixels[np.uintp(at + steps[k])] << k
            ink[kept] = doomed[gone] = at
            gone += removable[turn, code]
            kept += not removable[turn, code]
        for place in range(gone):
            pixels[doomed[place]] = False
        count, turn, idle = kept, 1 - turn, 0 if gone else idle + 1
