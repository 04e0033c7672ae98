"""DTW beside the faster of dtaidistance (C, parallel) and aeon, on equal threads.

aeon caps numba's version, so uv runs this same file for it in an environment of its own.
"""

import json
import os
import subprocess
import sys
from functools import partial

import numpy as np

from tests.benchmarks.timing import fastest, summary

THREADS = len(os.sched_getaffinity(0))
REFERENCES = 1024
CASES = [
    (kind, length, channels, banded)
    for kind in ("matrix", "ragged", "one query", "align")
    for length in (32, 128, 512)
    for channels in (1, 2)
    for banded in (False, True)
]


def inputs(kind, length, channels, banded):
    rng = np.random.default_rng(length + channels)
    queries = {32: 200, 128: 32, 512: 6}[length] if kind in ("matrix", "ragged") else 1
    count = queries + (1 if kind == "align" else REFERENCES)
    data = rng.normal(size=(count, length, channels)).cumsum(1)
    if kind == "ragged":
        data = [series[: rng.integers(length // 2, length + 1)].copy() for series in data]
    return data[:queries], data[queries:], length // 10 if banded else None


def ours(case):
    import workbench as wb

    queries, references, radius = inputs(*case)
    if case[0] == "align":
        a, b = queries[0], references[0]
        return lambda: wb.dtw_align(a, b, radius).path
    return partial(wb.dtw_matrix, queries, references, radius)


def dtaidistance(case):
    from dtaidistance import dtw, dtw_cc, dtw_ndim

    queries, references, radius = inputs(*case)
    kind, _, channels, _ = case
    series = [one[:, 0].copy() if channels == 1 else one for one in (*queries, *references)]
    window = None if radius is None else radius + 1
    if kind == "align":
        if channels == 1:
            return partial(dtw.warping_path_fast, *series, window=window)
        return partial(dtw_cc.warping_path_ndim, *series, channels, window=window or 0)
    if kind == "one query":  # it shares rows among threads, so give it a row for each reference
        series, block = series[::-1], ((0, len(series) - 1), (len(series) - 1, len(series)))
    else:
        block = ((0, len(queries)), (len(queries), len(series)))
    series = series if kind == "ragged" else np.array(series)
    module = dtw if channels == 1 else dtw_ndim
    return partial(module.distance_matrix_fast, series, block=block, window=window, compact=True)


def aeon(case):
    from aeon.distances import dtw_alignment_path, dtw_pairwise_distance

    queries, references, radius = inputs(*case)
    kind, length, _, _ = case
    gather = list if kind == "ragged" else np.array
    queries, references = (gather([one.T.copy() for one in part]) for part in (queries, references))
    window = None if radius is None else radius / length
    if kind == "align":
        return partial(dtw_alignment_path, queries[0], references[0], window=window)
    return partial(dtw_pairwise_distance, references, queries, window=window, n_jobs=THREADS)


def main():
    command = ["uv", "run", "-q", "--isolated", "--no-project", "--with", "aeon", "--with"]
    command += ["numba>=0.61", "python", "-m", "tests.benchmarks.dtw", "aeon"]
    aeon_times = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    ratios = {}
    for case, aeon_time in zip(CASES, aeon_times):
        job, peer = ours(case), dtaidistance(case)
        if case[0] in ("matrix", "ragged"):
            np.testing.assert_allclose(job().ravel(), peer(), rtol=1e-4)
        peer_time, seconds = fastest(peer), fastest(job)
        ratios.setdefault(case[0], []).append(min(peer_time, aeon_time) / seconds)
        print(
            f"{case[0]:9} length {case[1]:3} x {case[2]} {'band' if case[3] else 'full'}: "
            f"{seconds * 1e3:8.3f} ms, dtaidistance {peer_time / seconds:5.1f}x, "
            f"aeon {aeon_time / seconds:5.1f}x"
        )
    for kind, values in ratios.items():
        summary(kind, values)


if __name__ == "__main__":
    if sys.argv[1:] == ["aeon"]:
        print(json.dumps([fastest(aeon(case)) for case in CASES]))
    else:
        main()
