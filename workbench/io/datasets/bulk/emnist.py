"""EMNIST is published with its pictures sideways, and with the classes' letters in a file apart."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.layout import Layout
from workbench.io.datasets.contents import Column, Contents, as_texts
from workbench.io.datasets.naming import base_name
from workbench.io.files import text_of
from workbench.io.sources import Entry

_PUBLISHED_NAME = re.compile(
    r"(emnist-(?:balanced|byclass|bymerge|digits|letters|mnist))"
    r"(?:-(?:train|test)(?:-images.idx3|\.csv)|\.mat/dataset/)"
)
_MAPPING_LINE = re.compile(r"^(\d+) +(\d{2,3})\b", re.MULTILINE)  # a class, and a character's code


def mapping_name(name: str) -> str | None:
    """That of the file with the letters, if `name` is one of EMNIST's own."""
    published = _PUBLISHED_NAME.search(name)
    return f"{published[1]}-mapping.txt" if published else None


def as_meant(contents: Contents, name: str, files: Sequence[Entry], layout: Layout) -> Contents:
    """Upright, and with letters for labels. Any other set is left as it is."""
    wanted = mapping_name(name)
    if wanted is None:
        return contents
    if layout.transpose is None:
        contents = contents.assuming("pictures turned upright, as EMNIST needs", transpose=True)
    mapping = next((entry for entry in files if base_name(entry.name) == wanted), None)
    if mapping is None or len(contents.label_columns) != 1:
        return contents
    letters = {
        label: chr(int(code)) for label, code in _MAPPING_LINE.findall(text_of(mapping.read()))
    }
    (label,) = contents.label_columns
    numbers, origin = contents.columns[label]
    values = np.array([letters.get(number, number) for number in as_texts(numbers)], object)
    column = Column(values, f"{origin} by {wanted}")
    return replace(contents, columns={**contents.columns, label: column})
