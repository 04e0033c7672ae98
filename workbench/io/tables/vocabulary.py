"""What people call their columns. Names are compared as `cells.plain` gives them."""

import re

from workbench.io.tables.cells import plain

LABELS = (
    "label", "labels", "class", "target", "targets", "y", "digit", "character", "letter",
    "category", "classname", "classid", "classlabel", "labelname",
)  # fmt: skip
TRUTHS = ("truth", "true", "ytrue", "truelabel", "trueclass", "actual", "gt", "groundtruth")
GROUPS = ("group", "groups")
SPLITS = ("split", "splits", "istest", "istrain")
FILES = (
    "file", "files", "filename", "filenames", "filepath", "path", "paths",
    "image", "imagepath", "imagename", "img",
)  # fmt: skip
NAMES = ("id", "name", "names", *FILES)
PEOPLE = ("writer", "writers", "subject", "user", "participant", "author", "person")
SERIES_IDS = ("series", "seriesid", "sequence", "sequenceid", "signalid", "uniqueid")

PREDICTION = re.compile(
    r"(y|label|class|model)?(pred(s|icted|ictions?)?|hat|outputs?|guess)(labels?|class|y)?"
)
CONFIDENCE = re.compile(
    r"(pred(icted|iction)?|max|top1?|model)?(conf(idence)?|certainty|score|p|prob(a|ability)?)"
    r"(score|pct|percent)?"
)
TIME = re.compile(
    r"(unix|elapsed)?(t|ts|time|date|datetime|timestamps?|elapsed|seconds|secs?|ms|epoch|step|frame"
    r"|millis|micros|milliseconds|year|month|day)(s|ms|us|µs|ns|secs?|seconds|min|h|utc|elapsed)?"
)

_ID = re.compile(r"(^|[\W_])(id|idx|index|number|num|no|nr|key|row)\W*$|^(image|sample|row)id$")
_KNOWN = {*LABELS, *TRUTHS, *GROUPS, *SPLITS, *NAMES, *PEOPLE, "value", "index", "imageid"}


def is_id(name: str) -> bool:
    """Such as `id`, `sample_id` and `rowIndex`. It takes the name as it was written."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(_ID.search(spaced)) and plain(name) not in LABELS


def is_bookkeeping(name: str) -> bool:
    """It says which sample a row is, or where that belongs. It takes the name as it was written."""
    return plain(name) in (*GROUPS, *SPLITS, *NAMES, "index", "imageid")


def is_known(name: str) -> bool:
    is_time = name in ("time", "date", "datetime", "timestamp")
    return name in _KNOWN or is_time or bool(PREDICTION.fullmatch(name))
