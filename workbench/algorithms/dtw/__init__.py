"""DTW and its relatives: one sweep, for a batch on vector lanes and for a single pair."""

from workbench.algorithms.dtw.averaging import dtw_average
from workbench.algorithms.dtw.batch import dtw_matrix, warp_distances
from workbench.algorithms.dtw.clustering import dtw_cluster
from workbench.algorithms.dtw.options import DtwOptions, derivative
from workbench.algorithms.dtw.pair import DtwResult, dtw_align
from workbench.algorithms.dtw.search import dtw_search

__all__ = [
    "DtwOptions",
    "DtwResult",
    "derivative",
    "dtw_align",
    "dtw_average",
    "dtw_cluster",
    "dtw_matrix",
    "dtw_search",
    "warp_distances",
]
