"""Writes small data sets as other programs do, and compares what is read back."""

import gzip
import struct

import numpy as np
import pytest
from PIL import Image

import workbench as wb
from workbench.core.layout import Ambiguous


def same(data, original):
    if data.texts.tolist() != original.texts.tolist():
        return False
    return np.abs(data.samples.astype(int) - original.samples).max() <= 1


def write_idx(path, array):
    code = {"u": 0x08, "i": 0x0C}[array.dtype.kind]
    header = struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape)
    values = array.astype(">i4" if code == 0x0C else np.uint8)
    path.write_bytes(gzip.compress(header + values.tobytes()))


def write_rows(path, rows, separator=",", encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows)
    path.write_bytes(text.encode(encoding))
    return path


def pixel_rows(data):
    return data.samples.reshape(len(data), -1).tolist()


def write_pictures(folder, names, data):
    for name, ink in zip(names, data.samples):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - ink).save(folder / name)
    return folder


def write_alphabets(folder, word, data):
    """Two alphabets, of two and four characters, each drawn by five people."""
    names = [
        f"{alphabet}/{word}{number}/{alphabet[0]}{number}_{drawer:02}.png"
        for alphabet, count in (("Greek", 2), ("Latin", 4))
        for number in range(count)
        for drawer in range(5)
    ]
    return write_pictures(folder, names, data)


def label_of_each(data):
    return dict(zip(data.names.tolist(), data.texts.tolist()))


def choices_for(source, **options):
    with pytest.raises(Ambiguous) as raised:
        wb.load_dataset(source, **options)
    return raised.value.choices


def load(source, **options):
    """It also checks that the layout which was worked out reads the same set again."""
    data = wb.load_dataset(source, **options)
    again = wb.load_dataset(source, **data.layout.keywords)
    assert (again.fingerprint, list(again.columns)) == (data.fingerprint, list(data.columns))
    return data
