"""Find the samples that are copies of one another, from their content alone.

No function sees labels, depends on the order of the samples or draws unseeded random numbers.
"""

from workbench.algorithms.copies.links import Copies, linked
from workbench.algorithms.copies.pictures import picture_copies, picture_copies_among
from workbench.algorithms.copies.series import series_copies, series_copies_among

__all__ = [
    "Copies",
    "linked",
    "picture_copies",
    "picture_copies_among",
    "series_copies",
    "series_copies_among",
]
