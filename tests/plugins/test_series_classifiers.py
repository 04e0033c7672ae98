import numpy as np
import pytest

import workbench as wb


def bumps(count, seed, lengths=(40, 41)):
    """One bump or two, anywhere, so that only a warping measure tells them apart."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    series = []
    for label in labels:
        time = np.linspace(0, 1, random.integers(*lengths))
        centres = random.uniform(0.15, 0.5) + 0.3 * np.arange(label + 1)
        peaks = np.exp(-(((time[:, None] - centres) / 0.05) ** 2)).sum(1)
        series.append(peaks + random.normal(0, 0.03, len(time)))
    return series, labels


@pytest.mark.parametrize(
    ("preset", "settings"), [("dtw-tuned", {}), ("dtw", {"classifier": "barycentres"})]
)
def test_they_read_unseen_warped_series(preset, settings):
    series, labels = bumps(20, seed=0)
    fitted = wb.load_pipeline(preset, settings).fit(np.array(series), labels)
    series, labels = bumps(40, seed=1)
    assert (fitted.predict(np.array(series)) == labels).mean() >= 0.95


def test_a_result_counts_the_references_that_itakura_rules_out(tmp_path):
    series, labels = bumps(20, seed=0, lengths=(20, 80))
    lines = ["\t".join(map(str, [label, *one])) for label, one in zip(labels, series)]
    for part, some in (("TRAIN", lines[:12]), ("TEST", lines[12:])):
        (tmp_path / f"Bumps_{part}.tsv").write_text("\n".join(some))
    result = wb.evaluate(tmp_path, "dtw", settings={"classifier.itakura": 1.5})
    without_path = np.isinf(wb.dtw_matrix(series[12:], series[:12], itakura=1.5)).sum()
    assert without_path and f"no path for {without_path} of 96 pairs" in " ".join(result.notes)
