"""What the benchmarks share."""

import time

import numpy as np


def fastest(job, budget=0.3):
    """Seconds for one call: the least of as many as fit the budget, after a warm-up call."""
    start = time.perf_counter()
    job()
    first = time.perf_counter() - start
    times = []
    while len(times) < (2 if first < budget else 1) or sum(times) < budget:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(first, *times)


def summary(name, ratios):
    mean = np.exp(np.log(ratios).mean())
    print(f"{name}: geometric mean {mean:.1f}x, least {min(ratios):.1f}x", flush=True)
