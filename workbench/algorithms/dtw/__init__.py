"""Dynamic time warping: one recurrence, for a batch on vector lanes and for a single pair."""

from workbench.algorithms.dtw.batch import dtw_matrix, warp_distances
from workbench.algorithms.dtw.options import DtwOptions, derivative
from workbench.algorithms.dtw.pair import DtwResult, dtw_align

__all__ = ["DtwOptions", "DtwResult", "derivative", "dtw_align", "dtw_matrix", "warp_distances"]
