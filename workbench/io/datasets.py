"""One way in for every data set: a bundled name, a file, or a folder of parts."""

import re
from dataclasses import replace
from pathlib import Path

import workbench_resources
from workbench.core.dataset import Dataset, stack
from workbench.core.errors import WorkbenchError
from workbench.io.class_folders import pictures_under, read_class_folders
from workbench.io.files import entries, naming
from workbench.io.idx import idx_shape, read_idx
from workbench.io.options import ReadOptions
from workbench.io.packing import read_npz, unpacked
from workbench.io.tables import read_table
from workbench.io.ts import read_ts

PRINTED_FOLDER = workbench_resources.ROOT / "printed"
BUNDLED = {
    "mnist": workbench_resources.ROOT / "mnist",
    "printed": PRINTED_FOLDER / "size-350.npz",
    "digits": workbench_resources.ROOT / "reading" / "styles.npz",  # these, after all of MNIST
}
# Where one part comes in several formats, the earliest of these is read.
DATA_SUFFIXES = (".ts", ".tsv", ".csv", ".txt", ".data", ".train", ".test")
_PART = re.compile(r"(?<![a-z])(?:(train(?:ing)?)|test(?:ing)?|t10k)(?![a-z])", re.IGNORECASE)


def read_dataset(source: str | Path, options: ReadOptions | None = None) -> Dataset:
    options = options or ReadOptions()
    bundled = isinstance(source, str) and source in BUNDLED
    path = BUNDLED[str(source)] if bundled else Path(source).expanduser()
    if not path.exists():
        raise WorkbenchError(
            f"{source}: no such file or folder (bundled sets: {', '.join(BUNDLED)})"
        )
    dataset = _read(path, options)
    if bundled and source == "digits":
        dataset = _read(BUNDLED["mnist"], options).joined(dataset)
    if options.transpose and dataset.kind == "image":
        dataset = replace(dataset, samples=stack([sample.T for sample in dataset.samples]))
    return replace(dataset, name=str(source) if bundled else path.resolve().name)


def with_test_part(references: Dataset, test: Dataset) -> Dataset:
    """One set from two. Of a set that is itself split, only the matching part is used."""
    if references.test.any() and not references.test.all():
        references = references.take(~references.test)
    if test.test.any():
        test = test.take(test.test)
    return references.as_part(test=False).joined(test.as_part(test=True))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read(path: Path, options: ReadOptions) -> Dataset:
    with naming(path):
        if path.is_dir():
            return _read_folder(path, options)
        if _suffix(path) == ".npz":
            return unpacked(read_npz(path))
        if idx_shape(path):
            return read_idx(path, options)
        return read_ts(path) if _suffix(path) == ".ts" else read_table(path, options)


def _read_folder(folder: Path, options: ReadOptions) -> Dataset:
    inside = entries(folder)
    files = [path for path in inside if _holds_samples(path)]
    parts = [(path, match) for path in files if (match := [*_PART.finditer(path.name)])]
    train = [path for path, matches in parts if matches[-1][1]]
    test = [path for path, matches in parts if not matches[-1][1]]
    if train and test:
        return with_test_part(*(_read(_one_of(part), options) for part in (train, test)))
    if not files or any(next(pictures_under(path), None) for path in inside if path.is_dir()):
        return read_class_folders(folder)
    return _read(_one_of(train or test or files), options)


def _holds_samples(path: Path) -> bool:
    if not path.is_file() or re.match(
        r"(readme|source|licen[cs]e|credit)", path.name, re.IGNORECASE
    ):
        return False
    return (
        _suffix(path) in DATA_SUFFIXES
        or path.name.endswith(("_TRAIN", "_TEST"))
        or len(idx_shape(path)) > 1
    )


def _one_of(paths: list[Path]) -> Path:
    if len({Path(path.name.removesuffix(".gz")).stem for path in paths}) > 1:
        names = ", ".join(path.name for path in paths[:6])
        raise WorkbenchError(f"it holds several data sets ({names}); open one of them")
    rank = {suffix: place for place, suffix in enumerate(DATA_SUFFIXES)}
    return min(paths, key=lambda path: rank.get(_suffix(path), len(rank)))
