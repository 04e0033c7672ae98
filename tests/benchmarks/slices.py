"""Slices planted in predictions, and random errors, beside sliceline. Run it `--with sliceline`."""

import time

import numpy as np

import workbench as wb

RUNS = 20
BINS = 5  # sliceline takes categories alone, so it is given each trait's fifths
TRAITS = ("ink", "stroke_width", "slant", "size", "aspect", "parts", "holes")
FOUND = 0.5  # the least overlap with the planted samples, over their union


def with_metadata(dataset, rng):
    count = len(dataset)
    dataset = dataset.with_column("scanner", rng.choice(list("ABCDEF"), count))
    return dataset.with_column("site", rng.choice([f"site {k}" for k in range(12)], count))


def planted(kind, table, rng):
    of_a_class = table["label"].to_numpy() == str(rng.integers(10))
    if kind == "metadata":
        return of_a_class & (table["scanner"].to_numpy() == rng.choice(list("ABCDEF")))
    if kind == "trait":
        values = table[str(rng.choice(["ink", "stroke_width", "slant", "aspect"]))].to_numpy()
        values = values * rng.choice([-1, 1])
        return of_a_class & (values < np.quantile(values[of_a_class], rng.uniform(0.15, 0.35)))
    return np.zeros(len(table), bool)


def run_with(dataset, chances, rng):
    wrong = rng.random(len(dataset)) < chances
    return wb.evaluate(dataset, predictions=(dataset.labels + wrong) % 10)


def categories(table):
    columns = [
        np.unique(table[name], return_inverse=True)[1] for name in ("label", "scanner", "site")
    ]
    for name in TRAITS:
        values = table[name].to_numpy()
        edges = np.unique(np.quantile(values, np.linspace(0, 1, BINS + 1)[1:-1]))
        columns.append(np.searchsorted(edges, values, side="right"))
    return np.stack(columns, 1)


def by_sliceline(features, result):
    from sliceline.slicefinder import Slicefinder

    finder = Slicefinder(alpha=0.95, k=3, max_l=3, min_sup=10, verbose=False)
    finder.fit(features, (~result.correct).astype(float))
    if not len(finder.top_slices_):
        return []
    return [np.flatnonzero(column) for column in finder.transform(features).T]


def overlap(rows, truth):
    shared = truth[rows].sum()
    return shared / (len(rows) + truth.sum() - shared)


def measure(dataset):
    rng = np.random.default_rng(1)
    dataset = with_metadata(dataset, rng)
    table = run_with(dataset, 0.02, rng).table
    features = categories(table)
    finders = {
        "workbench": lambda result: [one.indices for one in wb.slices(result)],
        "sliceline": lambda result: by_sliceline(features, result),
    }
    for find in finders.values():
        find(run_with(dataset, np.where(planted("metadata", table, rng), 0.4, 0.02), rng))
    seconds = dict.fromkeys(finders, 0)
    for kind in ("metadata", "trait", "random"):
        hits = dict.fromkeys(finders, 0)
        for _ in range(RUNS):
            truth = planted(kind, table, rng)
            result = run_with(dataset, np.where(truth, 0.4, 0.02), rng)
            for name, find in finders.items():
                started = time.perf_counter()
                found = find(result)[:3]
                seconds[name] += time.perf_counter() - started
                is_hit = any(overlap(rows, truth) >= FOUND for rows in found)
                hits[name] += bool(found) if kind == "random" else is_hit
        what = "false alarms" if kind == "random" else f"a class with a {kind} found"
        print(f"{len(dataset):,} samples, {what} in {RUNS} runs: {hits}", flush=True)
    ours, theirs = (total / (3 * RUNS) for total in seconds.values())
    print(f"{ours:.3f} s a run; sliceline {theirs:.3f} s, {theirs / ours:.1f}x", flush=True)


if __name__ == "__main__":
    mnist = wb.load_dataset("mnist").as_part(test=False)
    measure(mnist.take(slice(3000)))
