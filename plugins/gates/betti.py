"""A gate on the numbers of parts and holes."""

import numpy as np

from workbench.algorithms.topology import GATE_SCALE, SIDE, betti_numbers_of_many, skeleton_points
from workbench.plugin import Barcode, Gate, barcode, parameter


class BettiGate(Gate):
    """Only classes whose references have the glyph's numbers of parts and holes may compete."""

    name = "betti"
    signature_name = "Betti numbers"

    scale: float = parameter(
        GATE_SCALE, "Skeleton pixels at most this far apart are joined.", 1, 24
    )
    side: int = parameter(SIDE, "The glyph is stretched to a square of this side first.", 16, 256)

    def signatures(self, pictures: np.ndarray) -> np.ndarray:
        skeletons = [skeleton_points(picture, self.side) for picture in pictures]
        return betti_numbers_of_many(skeletons, self.scale)

    def explain(self, picture: np.ndarray, reference: np.ndarray | None) -> Barcode:
        return barcode(picture, reference, "rips", self.scale, self.side)
