"""What people call their columns. Names are compared as `cells.plain` gives them."""

import re

LABELS = (
    "label", "labels", "class", "target", "targets", "y", "digit", "character", "letter",
    "category", "classname", "classid", "classlabel", "labelname",
)  # fmt: skip
TRUTHS = ("truth", "true", "ytrue", "truelabel", "trueclass", "actual", "gt", "groundtruth")
GROUPS = ("group", "groups")
SPLITS = ("split", "splits")
FILES = (
    "file", "files", "filename", "filenames", "filepath", "path", "paths",
    "image", "imagepath", "imagename", "img",
)  # fmt: skip
NAMES = ("id", "name", "names", *FILES)
NUMBERINGS = ("index", "imageid", "id")
SERIES_IDS = ("id", "series", "seriesid", "sampleid", "signal", "signalid", "uniqueid", "name")

PREDICTION = re.compile(
    r"(y|label|class|model)?(pred(s|icted|ictions?)?|hat|outputs?|guess)(labels?|class|y)?"
)
TIME = re.compile(
    r"(t|ts|time|date|datetime|timestamps?|elapsed|seconds|secs?|ms|epoch|step|frame|year|month|day)"
    r"(s|ms|us|µs|ns|secs?|seconds|min|h|utc)?"
)

_KNOWN = {*LABELS, *TRUTHS, *GROUPS, *SPLITS, *NAMES, *NUMBERINGS, "value", "writer"}


def is_known(name: str) -> bool:
    is_time = name in ("time", "date", "datetime", "timestamp")
    return name in _KNOWN or is_time or bool(PREDICTION.fullmatch(name))
