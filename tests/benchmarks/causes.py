"""How often a planted fault is found as the first cause, and how long the causes take."""

import os
import time
from pathlib import Path

import numpy as np

import workbench as wb
from tests.helpers import run_cli
from tests.planting import KINDS, planted

PLANTED = 40


def sets():
    """The ranking was fitted on MNIST's training part, and on Omniglot's first 480 classes."""
    yield "MNIST", wb.load_dataset("mnist").take(slice(40_000, 64_000))
    if public := os.environ.get("WORKBENCH_PUBLIC_DATA"):
        path = Path(public) / "omniglot/images_background.zip"
        whole = wb.load_dataset(path, pattern="{label}/{label}/*_{group}.png")
        rest = whole.take(whole.labels >= 480)
        yield "Omniglot", wb.Dataset.of(rest.samples, rest.texts, test=rest.groups.astype(int) > 18)


def planted_faults():
    for name, dataset in sets():
        for preset in ("contour-dtw", "elastic"):
            counts = {}
            for kind in KINDS:
                found = wb.diagnose(planted(dataset, preset, kind, PLANTED, seed=1), fixes=False)
                counts[kind] = (found.counts.get(kind, 0), len(found.errors))
            mean = np.mean([right / count for right, count in counts.values()])
            each = ", ".join(f"{kind} {right}/{count}" for kind, (right, count) in counts.items())
            print(f"{name}, {preset}: {mean:.1%}; {each}", flush=True)


def seconds(*arguments):
    started = time.perf_counter()
    run_cli(*arguments, check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    planted_faults()
    seconds("evaluate", "mnist", "--limit", 10)
    plain = seconds("evaluate", "mnist")
    causes = seconds("diagnose", "mnist", "--no-fixes")
    print(f"evaluate {plain:.1f} s; with the causes {causes:.1f} s, {causes / plain:.1f} times")
