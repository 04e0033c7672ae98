"""The figures of the four source articles, beside ours."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.core.dataset import Dataset
from workbench.engine.api import evaluate, load_dataset
from workbench.io.datasets.bundled import PRINTED_FOLDER

REFERENCE_FAMILIES = 13
DRAWS = 20
_MNIST = {
    "darkness": "22.25 %",
    "template-dot": "63.11 %",
    "template-cosine": "82.15 %",
    "template": "82.05 %",
    "multi-template": "better than one",
    "knn": "about 97 %",
    "mlp": "94.95 %",
    "tangent": "better still",
    "contour-dtw-classic": "about 80 %",
    "contour-euclidean": "worse than DTW",
}
_FONT_PRESETS = ("chaincode-dtw", "betti-chaincode-dtw")


@dataclass(frozen=True)
class ReproducedFigure:
    data: str
    preset: str
    source: str
    accuracy: float | None  # None: skipped
    remark: str = ""


def reproduce(khmer: Path | None = None) -> Iterator[ReproducedFigure]:
    """Each figure as it is measured. Those on the Khmer digits need their folder."""
    if khmer and (khmer / "dataset").is_dir():
        khmer = khmer / "dataset"
    khmer_set = load_dataset(khmer) if khmer else None
    mnist = load_dataset("mnist")
    for preset, source in _MNIST.items():
        result = evaluate(mnist, preset)
        remark = ""
        if preset == "template":
            confusion = result.confusion
            remark = f"5→3 {confusion[5, 3]} times (source 119), 4→9 {confusion[4, 9]} (114)"
        yield ReproducedFigure("MNIST", preset, source, result.accuracy, remark)
    yield from _khmer(khmer_set)
    yield from _fonts()


def _khmer(dataset: Dataset | None) -> Iterator[ReproducedFigure]:
    cases = [
        ("Khmer 64×64, random split", "99 %", "none", None),
        ("Khmer 128×128, random split", "fit in 470.8 s", "none", 128),
        ("Khmer 64×64, grouped by drawing", "not tried", "auto", None),
    ]
    for name, source, groups, size in cases:
        if dataset is None:
            yield ReproducedFigure(
                name, "lda", source, None, "skipped: give the folder with --khmer"
            )
        else:
            result = evaluate(dataset, "lda", groups=groups, settings={"normalise.size": size})
            yield ReproducedFigure(
                name, "lda", source, result.accuracy, f"five folds in {result.seconds:.1f} s"
            )


def unseen_family_accuracies(settings: dict[str, object] | None = None) -> np.ndarray:
    """[draw of the reference families, (without the gate, with it)], on all the other families."""
    printed = load_dataset("printed")
    families = np.unique(printed.groups)
    accuracies = []
    for seed in range(DRAWS):
        chosen = np.random.default_rng(seed).choice(families, REFERENCE_FAMILIES, replace=False)
        drawn = printed.with_column("test", ~np.isin(printed.groups, chosen))
        result = evaluate(drawn, _FONT_PRESETS[1], settings=settings)
        ungated = np.mean(result.readings["ungated"] == result.readings["truth"])
        accuracies.append((ungated, result.accuracy))
    return np.array(accuracies)


def _fonts() -> Iterator[ReproducedFigure]:
    printed = load_dataset("printed")
    references = printed.take(~printed.test)
    smaller = load_dataset(PRINTED_FOLDER / "size-250.npz")
    resized = smaller.joined(load_dataset(PRINTED_FOLDER / "size-450.npz"))
    for count, sources in ((10, ("93.5 %", "95 %")), (13, ("91.92 %", "93.85 %"))):
        test = resized.take(np.isin(resized.groups, np.unique(references.groups)[:count]))
        for preset, source in zip(_FONT_PRESETS, sources):
            accuracy = evaluate(references, preset, test=test).accuracy
            yield ReproducedFigure(
                f"{count} reference fonts at other sizes", preset, source, accuracy
            )
    variants: list[tuple[str, dict[str, object], tuple[str, str]]] = [
        ("Unseen fonts", {}, ("85 %", "92 %")),
        (
            "Unseen fonts, angular cost",
            {"classifier.cost": "circular"},
            ("future work", "future work"),
        ),
        ("Unseen fonts, gate never lifted", {"gate.lift": None}, ("85 %", "92 %")),
    ]
    for name, settings, sources in variants:
        for preset, source, draws in zip(
            _FONT_PRESETS, sources, unseen_family_accuracies(settings).T
        ):
            spread = f"mean of {DRAWS} draws, s.d. {100 * draws.std(ddof=1):.1f}"
            yield ReproducedFigure(name, preset, source, float(draws.mean()), spread)
