"""Skeletons by Guo and Hall's thinning, which keeps holes, ends and two-pixel diagonals.

It gives scikit-image's `thin` pixel for pixel, but frees the GIL and visits only the ink.
"""

import numpy as np

from workbench.algorithms.jit import kernel

# East first, then anticlockwise: bit k of a neighbourhood code is the pixel in direction k.
DIRECTIONS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])


def _removable() -> np.ndarray:
    """Whether a pixel may be removed, as [pass, neighbourhood code]. The two passes alternate."""
    codes = np.arange(256)
    # x[k]: whether the neighbour in direction k is ink. x[8] is x[0] again.
    x = [((codes >> (k % 8)) & 1) == 1 for k in range(9)]
    crossings = sum(~x[k] & (x[k + 1] | x[k + 2]) for k in (0, 2, 4, 6))
    even_pairs = sum(x[k] | x[k + 1] for k in (0, 2, 4, 6))
    odd_pairs = sum(x[k] | x[k + 1] for k in (1, 3, 5, 7))
    keeps_connections = crossings == 1
    is_edge_not_end = np.isin(np.minimum(even_pairs, odd_pairs), (2, 3))
    # Each pass peels one side of a stroke and spares the other.
    spared_first = (x[1] | x[2] | ~x[7]) & x[0]
    spared_second = (x[5] | x[6] | ~x[3]) & x[4]
    return keeps_connections & is_edge_not_end & ~np.array([spared_first, spared_second])


_REMOVABLE = _removable()


def skeleton(mask: np.ndarray) -> np.ndarray:
    """Thin a boolean picture to lines one pixel wide."""
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.bool_)
    padded[1:-1, 1:-1] = mask
    steps = DIRECTIONS @ (padded.shape[1], 1)
    _thin(padded.reshape(-1), np.flatnonzero(padded), steps, _REMOVABLE)
    return padded[1:-1, 1:-1]


@kernel
def _thin(pixels: np.ndarray, ink: np.ndarray, steps: np.ndarray, removable: np.ndarray) -> None:
    """Thin a flattened picture in place, until neither pass removes a pixel.

    `ink` lists the pixels that are set, and `steps` the offsets of a pixel's eight neighbours.
    """
    to_remove = np.empty_like(ink)
    count = len(ink)
    idle_passes = 0
    turn = 0
    while idle_passes < 2:
        kept = gone = 0
        for place in range(count):
            at = ink[place]
            code = 0
            for k in range(8):
                code |= pixels[np.uintp(at + steps[k])] << k
            # Write to both lists and lengthen one: a branch here could not be predicted.
            ink[kept] = to_remove[gone] = at
            gone += removable[turn, code]
            kept += not removable[turn, code]
        for place in range(gone):
            pixels[to_remove[place]] = False
        count = kept
        turn = 1 - turn
        idle_passes = 0 if gone else idle_passes + 1
