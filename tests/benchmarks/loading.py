"""Loading data sets, beside the few lines that a researcher would write for each format."""

import io
import os
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import workbench as wb
from tests.benchmarks.timing import fastest


def pictures_in_folder(folder):
    return np.array([np.asarray(Image.open(path).convert("L")) for path in folder.glob("*/*.png")])


def pictures_in_zip(path):
    with zipfile.ZipFile(path) as archive:
        files = [io.BytesIO(archive.read(name)) for name in archive.namelist()]
    return np.array([np.asarray(Image.open(file).convert("L")) for file in files])


def table(path):
    return pd.read_csv(path).to_numpy()


def signals_in_folder(folder):
    return [pd.read_csv(path)["value"].to_numpy() for path in folder.glob("*/*.csv")]


def compare(title, path, peer, **layout):
    ours = fastest(partial(wb.load_dataset, path, **layout), 2)
    theirs = fastest(partial(peer, path), 2)
    print(f"{title}: {ours:.2f} s, {theirs / ours:.1f}x", flush=True)


def main(folder):
    mnist = wb.load_dataset("mnist")
    for count in (1000, 60_000):
        wb.save_dataset(mnist.take(slice(0, count)), folder / f"{count}.csv")
        compare(f"{count:,} rows of pixels, against pandas", folder / f"{count}.csv", table)
    for count in (1000, 20_000):
        for position in range(count):
            path = folder / str(count) / mnist.label(position) / f"{position}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(255 - mnist.samples[position]).save(path)
        compare(f"{count:,} pictures, against Pillow", folder / str(count), pictures_in_folder)
    walks = np.random.default_rng(0).normal(size=(1000, 500)).cumsum(1).round(4)
    for number, walk in enumerate(walks):
        path = folder / "signals" / str(number % 4) / f"{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame({"time": np.arange(500) / 100, "value": walk}).to_csv(path, index=False)
    compare("1,000 signals, against pandas", folder / "signals", signals_in_folder)
    if public := os.environ.get("WORKBENCH_PUBLIC_DATA"):
        omniglot = Path(public) / "omniglot" / "images_background.zip"
        pattern = "{label}/{label}/*_{group}.png"
        compare("Omniglot's zip, against Pillow", omniglot, pictures_in_zip, pattern=pattern)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
