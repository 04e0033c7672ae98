"""Seeded random sets read back as they were written, and damaged files never crash a reader."""

import gzip
import os
import shutil
import warnings

import numpy as np
import pytest

import workbench as wb
from tests.io.writing import write_idx, write_pictures, write_rows
from workbench.core.samples import stack

SEEDS = int(os.environ.get("READER_SEEDS", 40))
TEXTS = [
    *"aA07-=+@'\",;\t/\\.#|០é", "07", "6.0", "1e+05", " a", "a ", "a\nb", "a\r\nb", "a\n\nb", "\r",
    "=1+1", "-1", "'=", "<b>x", "e\u0301", "train", "Test", "NA", "nan", "none", "label", "Total",
    "class 1", "a.png", "../up", "con", 'say "a", "b"', "2024-01-01", "```", "x" * 300,
]  # fmt: skip


def random_texts(rng, count):
    return rng.choice(rng.choice(TEXTS, rng.integers(1, 6)), count)


def random_pictures(rng, count, ragged):
    side = rng.integers(1, 12)
    shape = (side, side) if rng.random() < 0.6 else tuple(rng.integers(1, 12, 2))
    brightest = rng.choice([1, 90, 255])
    cover = rng.choice([0, 0.2, 0.9, 1])
    pictures = []
    for _ in range(count):
        size = tuple(rng.integers(1, 12, 2)) if ragged else shape
        ink = rng.integers(0, brightest, size, np.uint8, endpoint=True)
        pictures.append(ink * (rng.random(size) < cover))
    return stack(pictures)


def random_series(rng, count):
    channels = rng.choice([1, 1, 3])
    lengths = (
        rng.integers(1, 40, count) if rng.random() < 0.5 else [rng.choice([1, 2, 16, 30])] * count
    )
    scale = rng.choice([1e-9, 1, 1e9])
    series = [rng.normal(size=(length, channels)) * scale for length in lengths]
    return stack([values.round() for values in series] if rng.random() < 0.3 else series)


def random_set(rng, suffix):
    count = rng.integers(1, 15)
    kind = "image" if not suffix or rng.random() < 0.5 else "series"
    if kind == "image":
        samples = random_pictures(rng, count, ragged=suffix != ".csv" and rng.random() < 0.4)
    else:
        samples = random_series(rng, count)
    labels = np.where(rng.random(count) < rng.choice([0, 0, 0.3, 1]), "", random_texts(rng, count))
    columns = {"order": np.arange(count)}
    if rng.random() < 0.5:
        columns["slant"] = rng.normal(size=count)
        columns["remark"] = np.char.add("on ", random_texts(rng, count))
    return wb.Dataset.of(
        samples,
        labels,
        kind=kind,
        test=rng.random(count) < rng.choice([0, 0.4, 1]),
        groups=random_texts(rng, count) if rng.random() < 0.5 else "",
        names=[f"scan {k}.png" for k in range(count)] if suffix and rng.random() < 0.5 else "",
        columns=columns,
    )


@pytest.mark.parametrize("suffix", [".npz", ".csv", ""])
def test_every_export_reads_back_equal(tmp_path, suffix):
    for seed in range(SEEDS):
        data = random_set(np.random.default_rng(seed), suffix)
        path = tmp_path / str(seed) / f"set{suffix}"
        path.parent.mkdir()
        wb.save_dataset(data, path)
        back = wb.load_dataset(path)
        back = back.take(np.argsort(back.columns["order"]))  # folders are read class by class
        assert (back.kind, back.texts.tolist()) == (data.kind, data.texts.tolist()), seed
        assert all(map(np.array_equal, back.samples, data.samples)), seed
        for name in set(data.columns) - ({"name"} if not suffix else set()):
            assert back.columns[name].tolist() == data.columns[name].tolist(), (seed, name)


def small_files(folder, few):
    """One of each format that is parsed here, wholly or in part."""
    small = wb.Dataset.of(few.samples[:, 6:22:2, 6:22:2], few.texts)
    walks = np.random.default_rng(0).normal(size=(6, 9)).round(2)
    wb.save_dataset(small, folder / "ours.npz")
    wb.save_dataset(small, folder / "pixels.csv")
    (folder / "pixels.csv.gz").write_bytes(gzip.compress((folder / "pixels.csv").read_bytes()))
    np.savez_compressed(folder / "theirs.npz", x=small.samples, y=small.texts)
    np.save(folder / "array.npy", small.samples)
    write_idx(folder / "images.gz", small.samples)
    (folder / "images.idx").write_bytes(gzip.decompress((folder / "images.gz").read_bytes()))
    write_rows(folder / "X_TEST.tsv", [[k % 2, *walk] for k, walk in enumerate(walks)], "\t")
    lines = [",".join(map(str, walk)) for walk in walks]
    (folder / "plain.ts").write_text(
        "@classLabel true a\n@data\n" + "".join(f"{x}:{x}:a\n" for x in lines)
    )
    stamped = ",".join(f"(2020-01-{k + 13} 10:00:00,{value})" for k, value in enumerate(walks[0]))
    (folder / "stamped.ts").write_text(
        f"@timeStamps true\n@classLabel true a\n@data\n{stamped}:a\n"
    )
    steps = [(k // 4, f"2020-01-1{k % 4}", walks.flat[k], "ab"[k // 4 % 2]) for k in range(16)]
    write_rows(folder / "long.csv", [("id", "date", "value", "label"), *steps])
    write_pictures(folder / "set", [f"{k % 2}/{k}.png" for k in range(4)], small)
    shutil.make_archive(folder / "set", "zip", folder / "set")
    shutil.make_archive(folder / "set", "gztar", folder / "set")
    return folder


def damaged(data, rng):
    place = rng.integers(len(data) if rng.random() < 0.5 else min(len(data), 140))
    how = rng.choice(["cut", "changed", "changed", "shortened"])
    if how == "cut":
        return how, data[:place]
    if how == "shortened":
        return how, data[:place] + data[place + rng.integers(1, 20) :]
    byte = rng.integers(256) if rng.random() < 0.5 else rng.choice(list(b'\n",:?@(-. e'))
    return how, data[:place] + bytes([byte]) + data[place + 1 :]


CHECKSUMMED = ["ours.npz", "theirs.npz", "pixels.csv.gz", "images.gz", "set.zip", "set.tar.gz"]
UNCHECKED = [
    "pixels.csv",
    "array.npy",
    "images.idx",
    "X_TEST.tsv",
    "plain.ts",
    "stamped.ts",
    "long.csv",
]


@pytest.mark.parametrize("name", CHECKSUMMED + UNCHECKED)
def test_a_damaged_file_gives_a_clear_error_or_the_right_data(tmp_path, few, name):
    """Without a checksum, a changed digit makes another valid file. A cut must still show."""
    (tmp_path / "whole").mkdir()
    original = small_files(tmp_path / "whole", few) / name
    whole = wb.load_dataset(original)
    for seed in range(3 * SEEDS):
        how, data = damaged(original.read_bytes(), np.random.default_rng(seed))
        (tmp_path / name).write_bytes(data)
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                found = wb.load_dataset(tmp_path / name)
        except wb.WorkbenchError as error:
            assert str(error).startswith(str(tmp_path / name)), seed
            continue
        if name.startswith("set."):  # a damaged member is listed, and the others load
            is_known = [
                any(np.array_equal(ink, known) for known in whole.samples) for ink in found.samples
            ]
            assert all(is_known), seed
        elif name in CHECKSUMMED:
            assert np.array_equal(found.samples, whole.samples), seed
            assert found.texts.tolist() == whole.texts.tolist() or "no labels" in found.notes[-1], (
                seed
            )
        elif how == "cut":
            intact = len(found) - 1  # the last sample may itself be cut
            assert all(map(np.array_equal, found.samples[:intact], whole.samples)), seed
