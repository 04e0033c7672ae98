"""Labels are text. A data set numbers its classes, and keeps a number for each sample."""

import numpy as np

from workbench.core import limits

UNLABELLED = -1


def label_text(label: object) -> str:
    """6, 6.0 and b"6" all name the class "6"; None and NaN name none."""
    if type(label) is str:
        return label
    if label is None:
        return ""
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, float | np.floating):
        if np.isnan(label):
            return ""
        if label.is_integer():
            return str(int(label))
    return str(label)


def encode_labels(labels: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes in natural order (2 before 10), and each label's place among them."""
    from natsort import natsorted, ns

    if labels.dtype == object:
        labels = np.array([label_text(label) for label in labels], str)
    distinct, inverse = np.unique(labels, return_inverse=True)
    texts = [label_text(value) for value in distinct.tolist()]
    limits.require_within(len(texts), limits.CLASSES, "classes")
    order = ns.REAL if labels.dtype.kind in "if" else ns.DEFAULT
    natural = natsorted(sorted(set(texts) - {""}), alg=order)
    # Natural order knows other scripts' numerals too, and would shuffle them in among 0 to 9.
    classes = tuple(sorted(natural, key=lambda text: not text.isascii()))
    place = {text: index for index, text in enumerate(classes)}
    places = np.array([place.get(text, UNLABELLED) for text in texts], np.int64)
    return classes, places[inverse]


def renumbered(names: list[str], codes: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """As `encode_labels`, for samples that are called names[codes]. Unused names are dropped."""
    texts = np.array([*names, ""])  # the last is what UNLABELLED picks
    used = np.zeros(len(texts), bool)
    used[codes] = True
    classes, places = encode_labels(np.where(used, texts, ""))
    return classes, places[codes]
