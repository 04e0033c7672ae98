"""The data sets that come with the workbench."""

from dataclasses import replace

import numpy as np

import workbench_resources
from workbench.core.dataset import Dataset
from workbench.io.datasets.bulk.idx import read_idx
from workbench.io.datasets.packing import arrays_in, unpacked
from workbench.io.sources import entry_of, open_zip

PRINTED_FOLDER = workbench_resources.ROOT / "printed"
BUNDLED = ("mnist", "printed", "digits")


def bundled_dataset(name: str) -> Dataset:
    if name == "mnist":
        dataset = _mnist()
    elif name == "printed":
        dataset = _packed("printed/size-350.npz")
    else:
        dataset = _mnist().appended(_packed("reading/styles.npz"))
    return replace(dataset, name=name, origin=name, edited=False)


def _mnist() -> Dataset:
    def parts(what: str) -> list[np.ndarray]:
        folder = workbench_resources.ROOT / "mnist"
        return [
            read_idx(entry_of(folder / f"{part}-{what}-ubyte.gz")) for part in ("train", "t10k")
        ]

    train, test = parts("labels-idx1")
    is_tested = np.repeat([False, True], [len(train), len(test)])
    pictures = np.concatenate(parts("images-idx3"))
    return Dataset.of(pictures, np.concatenate([train, test]), test=is_tested)


def _packed(name: str) -> Dataset:
    with open_zip(workbench_resources.ROOT / name) as archive:
        return unpacked(arrays_in(archive))
