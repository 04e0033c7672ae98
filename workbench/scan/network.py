"""The finder's network: what it sees in a small grey picture. `scripts/finder` trains it."""

import threading
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import workbench_resources
from workbench.core.fingerprints import digest

_FILE = workbench_resources.ROOT / "reading" / "finder.onnx"
_loading = threading.Lock()


class Sight(NamedTuple):
    """Planes of chances, but for the ink, the offsets and the sizes. `sorts.py` has their steps."""

    ink: np.ndarray  # uint8: that of glyphs alone, mended and sharpened
    centres: np.ndarray  # a peak at the middle of each glyph
    offsets: np.ndarray  # from ink to its glyph's middle: pixels across, and pixels down
    rules: np.ndarray  # the level ones, and the upright ones
    sorts: np.ndarray  # a plane for each of SORTS
    sizes: np.ndarray  # of the text, in pixels
    small: np.ndarray  # where text is too small to be read well


def look(grey: np.ndarray) -> Sight:
    """`grey` is uint8 with dark ink, and its sides are multiples of SIDE_MULTIPLE."""
    with _loading:
        session = _session()
    return Sight(*session.run(Sight._fields, {"grey": grey}))


@cache
def network_fingerprint() -> str:
    return digest(_FILE.read_bytes())


@cache
def _session() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # tiles and pages run side by side instead
    options.enable_mem_pattern = False  # it would keep a plan for each size of picture
    return onnxruntime.InferenceSession(_FILE.read_bytes(), options, ["CPUExecutionProvider"])
