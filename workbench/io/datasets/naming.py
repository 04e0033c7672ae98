"""What the name of a file, a folder or an array says about it."""

import os
import re
from functools import lru_cache

TRAIN = "train"
VALIDATION = "val"
TEST = "test"
PARTS = (TRAIN, VALIDATION, TEST)

_PART_WORDS = {
    "train": TRAIN,
    "training": TRAIN,
    "val": VALIDATION,
    "valid": VALIDATION,
    "validation": VALIDATION,
    "tra": TRAIN,
    "tes": TEST,
    "test": TEST,
    "testing": TEST,
    "t10k": TEST,
}
_LABEL_WORDS = {"label", "labels", "target", "targets", "class", "classes", "y"}
_SAMPLE_WORDS = {"image", "images", "img", "imgs", "data", "sample", "samples", "series", "x"}
_SAMPLE_WORDS |= {"pixel", "pixels", "features", "set"}
_FORMAT_WORDS = {"idx", "ubyte", "int", "gz", "npy", "npz", "csv", "tsv", "txt", "arr"}
_ANY_WORD = "|".join(
    sorted(
        [*_PART_WORDS.keys() - {"tra", "tes"}, *_LABEL_WORDS, *_SAMPLE_WORDS], key=len, reverse=True
    )
)
_GLUED = re.compile(f"({_ANY_WORD})({_ANY_WORD})")  # as in "xtrain" and "trainlabels"
_ANY_PART = re.compile("|".join(sorted(_PART_WORDS, key=len, reverse=True)), re.IGNORECASE)
_SHARD = re.compile(r"-\d{5}-of-\d{5}[^.]*")
_PREDICTION_WORDS = {"pred", "preds", "predicted", "prediction", "predictions", "hat", "submission"}
_DOCUMENT = re.compile(r"readme.*|source|licen[cs]e|credits?|changelog", re.IGNORECASE)


@lru_cache(1 << 16)
def words_of(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words: list[str] = []
    for word in re.findall(r"t10k|[^\W\d_]+|\d+", spaced):
        glued = _GLUED.fullmatch(word) if word != "xy" else None
        words += glued.groups() if glued else [word]
    return tuple(words)


def part_of(name: str) -> str:
    """One of PARTS, or nothing. The last such word counts."""
    words = words_of(name)
    if words[-2:-1] == ("is",):  # is_test is a column
        return ""
    parts = [_PART_WORDS[word] for word in words if word in _PART_WORDS]
    return parts[-1] if parts else ""


def without_part(name: str) -> str:
    """`y` for `y_train`, so that the parts' columns have one name."""
    if not part_of(name):
        return name
    return (
        _ANY_PART.sub(lambda word: "" if _stands_alone(word) else word[0], name)
        .strip("_- ")
        .replace("__", "_")
        or name
    )


def says_labels(name: str) -> bool:
    return not (_LABEL_WORDS.isdisjoint(words_of(name)) or says_predictions(name))


def says_predictions(name: str) -> bool:
    """A model's answers must never become the labels. Kaggle's sample_submission is made up, too."""
    return not _PREDICTION_WORDS.isdisjoint(words_of(name))


def says_samples(name: str) -> bool:
    return not _SAMPLE_WORDS.isdisjoint(words_of(name))


def is_document(name: str) -> bool:
    """A text for people."""
    return bool(_DOCUMENT.fullmatch(stem_of(base_name(name))))


def distance(first: str, second: str) -> int:
    """The number of words that only one name has, apart from those for roles and formats."""
    return len(_own_words(first) ^ _own_words(second))


@lru_cache(1 << 16)
def _own_words(name: str) -> frozenset[str]:
    words = frozenset(words_of(re.sub(r"idx\d|arr_\d", "", name)))
    return words - _LABEL_WORDS - _SAMPLE_WORDS - _FORMAT_WORDS


def family_of(name: str) -> str:
    """The name with * for its part and its shard, which is the same for all the files of one set."""
    if part_of(name):
        name = _ANY_PART.sub(lambda word: "*" if _stands_alone(word) else word[0], name)
    return _SHARD.sub("-*", name)


def _stands_alone(word: re.Match[str]) -> bool:
    """As the "test" in "latest" does not."""
    before = re.split(r"[\W\d_]", word.string[: word.start()])[-1]
    after = re.split(r"[\W\d_]", word.string[word.end() :])[0]
    return word[0].lower() in words_of(before + word[0] + after)


def base_name(name: str) -> str:
    return name.rpartition("/")[2]


def stem_of(name: str) -> str:
    return os.path.splitext(name.removesuffix(".gz"))[0]
