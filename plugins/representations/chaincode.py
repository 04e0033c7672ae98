"""A glyph as the Freeman chain code of its boundary."""

from typing import ClassVar

import numpy as np

from workbench.algorithms.boundary import boundary_walk, freeman_codes
from workbench.plugin import FeatureKind, Representation, Series


class ChainCode(Representation):
    """Freeman's eight directions along the outer boundary: 0 is east, 2 north, 4 west, 6 south."""

    name = "chaincode"
    makes: ClassVar[FeatureKind] = "series"

    def encode(self, sample: np.ndarray) -> Series:
        walk, parts = boundary_walk(sample)
        codes = freeman_codes(walk, parts)[:, None].astype(np.float32)
        return Series(codes, ("direction",), walk, parts, directed=True)
