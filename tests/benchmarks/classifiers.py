"""Classifiers beside scikit-learn's, in one run. Ours start from an empty cache."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from tests.benchmarks.timing import fastest
from workbench.algorithms.discriminant import fit_discriminants

_COLD_RUN = """
import sys, workbench as wb
mnist = wb.load_dataset("mnist")
wb.evaluate(mnist.take(slice(57000, 60100)), sys.argv[1])  # imports and loads the kernels
result = wb.evaluate(mnist, sys.argv[1])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(result.seconds, result.accuracy, int(peak) / 1e6)
"""


def lda():
    import tracemalloc

    rng = np.random.default_rng(0)
    for size in (4096, 16384):
        labels = np.arange(1200) % 10
        vectors = (
            rng.random((1200, size), np.float32) + 0.1 * rng.random((10, size), np.float32)[labels]
        )
        ours = fastest(partial(fit_discriminants, vectors, labels, 0.1), 2)
        theirs = fastest(partial(LinearDiscriminantAnalysis().fit, vectors, labels), 2)
        tracemalloc.start()
        fit_discriminants(vectors, labels, 0.1)
        peak = tracemalloc.get_traced_memory()[1] + vectors.nbytes
        tracemalloc.stop()
        print(
            f"lda fit 1,200 x {size:,}: {ours:.2f} s, {theirs / ours:.1f}x, {peak / 1e9:.2f} GB of arrays"
        )


def neighbours(presets):
    mnist = wb.load_dataset("mnist")
    vectors, start = mnist.samples.reshape(-1, 784) / np.float32(255), time.perf_counter()
    peer = KNeighborsClassifier(3, algorithm="brute").fit(vectors[:60000], mnist.labels[:60000])
    accuracy = peer.score(vectors[60000:], mnist.labels[60000:])
    theirs = time.perf_counter() - start
    print(f"scikit-learn kNN on MNIST: {theirs:.1f} s, {accuracy:.2%}")
    for preset in presets:
        with tempfile.TemporaryDirectory() as cache:
            output = subprocess.check_output(
                [sys.executable, "-c", _COLD_RUN, preset],
                env=os.environ | {"WORKBENCH_CACHE": cache},
            )
        ours, accuracy, memory = map(float, output.split())
        print(f"{preset}: {ours:.1f} s, {theirs / ours:.1f}x, {accuracy:.2%}, {memory:.2f} GB")


if __name__ == "__main__":
    lda()
    neighbours(sys.argv[1:] or ["knn", "contour-dtw", "elastic"])
