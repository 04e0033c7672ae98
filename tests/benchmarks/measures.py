"""The elastic measures, averaging, k-means and search, beside the fastest peer on equal threads.

Run it with `uv run --with aeon`. It also checks our distances against aeon's.
"""

import os
import warnings
from functools import partial

import numpy as np
from aeon import distances as aeon
from aeon.clustering import TimeSeriesKMeans as AeonKMeans
from aeon.clustering.averaging import elastic_barycenter_average
from dtaidistance import dtw_barycenter
from dtaidistance.subsequence.dtw import subsequence_alignment
from tslearn import metrics as tslearn
from tslearn.barycenters import dtw_barycenter_averaging
from tslearn.clustering import TimeSeriesKMeans

import workbench as wb
from tests.benchmarks.timing import fastest

THREADS = len(os.sched_getaffinity(0))
MEASURES = ("euclidean", "adtw", "msm", "twe", "erp", "lcss", "soft", "frechet")
rng = np.random.default_rng(0)


def walks(count, length):
    values = rng.normal(size=(count, length)).cumsum(1)
    return (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)


def peers_of(name, queries, references):
    if name == "frechet":
        return {"tslearn": partial(tslearn.cdist_frechet, queries, references, n_jobs=THREADS)}
    function = getattr(aeon, f"{'soft_dtw' if name == 'soft' else name}_pairwise_distance")
    peers = {"aeon": partial(function, references, queries, n_jobs=THREADS)}
    if name == "soft":
        peers["tslearn"] = partial(tslearn.cdist_soft_dtw, queries, references)
    return peers


def matrices():
    for name in MEASURES:
        ratios = []
        for count, length in ((48, 32), (8, 128), (2, 512)):
            queries, references = walks(count, length), walks(256, length)
            ours = partial(wb.dtw_matrix, queries, references, measure=name)
            peers = peers_of(name, queries, references)
            if "aeon" in peers:  # it takes no root for ADTW, and drops soft-DTW's sign
                comparable = np.abs(ours()) ** (2 if name == "adtw" else 1)
                np.testing.assert_allclose(comparable, peers["aeon"]().T, rtol=2e-4, atol=1e-5)
            ratios.append(min(map(fastest, peers.values())) / fastest(ours))
        print(f"{name}, at lengths 32, 128 and 512:", *(f"{x:.1f}x" for x in ratios), flush=True)


def against_itself():
    series = walks(1024, 64)
    ratio = fastest(partial(wb.dtw_matrix, series, series)) / fastest(
        partial(wb.dtw_matrix, series)
    )
    print(f"a set against itself: {ratio:.2f} times as fast as against a copy")


def race(title, ours, peers, series):
    """Each gives centres. The inertia is that of each series' nearest."""

    def inertia(job):
        centres = np.reshape(job(), (-1, series.shape[1]))
        return np.square(wb.dtw_matrix(centres, series)).min(0).sum()

    seconds, least = fastest(ours), inertia(ours)
    for name, peer in peers.items():
        ratios = f"{fastest(peer) / seconds:.1f}x, its inertia {inertia(peer) / least:.3f} of ours"
        print(f"{title} in {seconds:.3f} s; {name}: {ratios}", flush=True)


def averages():
    series = walks(200, 128)
    peers = {
        "aeon": partial(elastic_barycenter_average, series[:, None], n_jobs=THREADS),
        "tslearn": partial(dtw_barycenter_averaging, series, n_jobs=THREADS),
        "dtaidistance": partial(dtw_barycenter.dba_loop, series, max_it=30, use_c=True),
    }
    race("an average", partial(wb.dtw_average, series), peers, series)


def clusters():
    series = walks(200, 96)
    common = {"n_clusters": 4, "n_init": 1, "random_state": 0, "n_jobs": THREADS}
    aeons = AeonKMeans(distance="dtw", averaging_method="ba", **common)
    peers = {
        "aeon": lambda: aeons.fit(series[:, None]).cluster_centers_,
        "tslearn": lambda: TimeSeriesKMeans(metric="dtw", **common).fit(series).cluster_centers_,
    }
    race("k-means", lambda: wb.dtw_cluster(series, 4).centres, peers, series)


def search():
    signal = rng.normal(size=1_000_000).cumsum()
    pattern = signal[600_000:600_100] + rng.normal(0, 0.3, 100)
    peers = {
        "tslearn": lambda: tslearn.dtw_subsequence_path(pattern, signal)[1],
        "dtaidistance": lambda: subsequence_alignment(pattern, signal, 0, True).best_match(),
    }
    np.testing.assert_allclose(wb.dtw_search(pattern, signal)[0].distance, peers["tslearn"]())
    seconds = fastest(partial(wb.dtw_search, pattern, signal))
    for name, peer in peers.items():
        print(f"a million points in {seconds:.3f} s; {name}: {fastest(peer) / seconds:.1f}x")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (matrices, against_itself, averages, clusters, search):
        part()
