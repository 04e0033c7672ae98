"""A model that was trained elsewhere, as an ONNX file or a Python function, run on pictures."""

import json
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.errors import WorkbenchError, describe
from workbench.core.fingerprints import digest
from workbench.core.labels import label_text

SUFFIX = ".onnx"
Scaling = Callable[[np.ndarray], np.ndarray]
"""From uint8 ink as [picture, row, column, channel] to the numbers that a network is given."""

_LARGEST_FILE = 2_000_000_000  # what ONNX can hold in one piece
_NUMBERS_AT_ONCE = 500_000
_MOST_AT_ONCE = 128
_COLOURS = (1, 3)
_LAST_LAYERS = ("Gemm", "MatMul", "Conv", "LinearClassifier", "QLinearMatMul", "MatMulInteger")
_INPUT_TYPES = {"float": "float32", "double": "float64"}


class Network(ABC):
    channels = 1
    takes_whole_numbers = False
    names: tuple[str, ...] = ()  # of its outputs' classes, if it gives them

    @abstractmethod
    def outputs(self, pictures: np.ndarray, scaling: Scaling) -> np.ndarray:
        """[picture, output], for uint8 pictures of ink."""

    def hidden(self, pictures: np.ndarray, scaling: Scaling) -> np.ndarray | None:
        """[picture, unit]: what its last layer is given, if that can be told."""
        return None


class FunctionNetwork(Network):
    """It is given float32 [picture, row, column], by one thread at a time."""

    def __init__(self, function: Callable[[np.ndarray], Any]) -> None:
        self._function = function
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return FunctionNetwork, (self._function,)  # a lock cannot be pickled

    def outputs(self, pictures: np.ndarray, scaling: Scaling) -> np.ndarray:
        with self._lock:
            answer = self._function(scaling(pictures[..., None])[..., 0])
        values = np.asarray(answer, np.float64)
        if values.ndim not in (1, 2) or len(values) != len(pictures):
            raise WorkbenchError(
                f"the function gave an array of shape {values.shape} for {len(pictures)} pictures, "
                "and not a row of scores for each"
            )
        return values.reshape(len(pictures), -1)


class OnnxNetwork(Network):
    """The shape and the layout of its input come from the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._session = _session_of(str(path))
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise WorkbenchError(f"it has {len(inputs)} inputs, and only pictures can be given")
        self._input = inputs[0]
        element = self._input.type.removeprefix("tensor(").removesuffix(")")
        self._dtype = np.dtype(_INPUT_TYPES.get(element, element))
        self.takes_whole_numbers = self._dtype.kind in "iu"
        sides = [side if isinstance(side, int) and side > 0 else None for side in self._input.shape]
        if not 2 <= len(sides) <= 4:
            raise WorkbenchError(f"its input has the shape {self._input.shape}, unlike pictures")
        self._batch, *self._sides = sides
        self._channels_first = len(sides) == 4 and (sides[1] in _COLOURS or not any(sides[1:]))
        if len(sides) == 4:
            self.channels = self._sides.pop(0 if self._channels_first else -1) or 1
        if self.channels not in _COLOURS:
            raise WorkbenchError(f"its input {self._input.shape} has neither one channel nor three")
        self._output = _scores_among(self._session.get_outputs())
        self.names = _names_in(self._session.get_modelmeta().custom_metadata_map)

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxNetwork, (self._path,)

    def outputs(self, pictures: np.ndarray, scaling: Scaling) -> np.ndarray:
        return self._run(self._session, self._output, pictures, scaling)

    def hidden(self, pictures: np.ndarray, scaling: Scaling) -> np.ndarray | None:
        if self._inner is None:
            return None
        return self._run(*self._inner, pictures, scaling).astype(np.float32)

    @cached_property
    def _inner(self) -> tuple[Any, str] | None:
        """A session that also gives the last layer's input, and that tensor's name."""
        import onnx

        model = onnx.load(self._path)
        name = _input_of_last_layer(model.graph, self._output)
        if name is None:
            return None
        if name not in [output.name for output in model.graph.output]:
            model.graph.output.add().name = name
        return _session_of(model.SerializeToString()), name

    def _shape_for(self, own: tuple[int, ...]) -> tuple[int, int]:
        if len(self._sides) == 2:
            return self._sides[0] or own[0], self._sides[1] or own[1]
        count = self._sides[0] or math.prod(own)
        if count == math.prod(own):
            return own[0], own[1]
        side = math.isqrt(count)
        if side * side != count:
            raise WorkbenchError(f"it takes {count} numbers, which make no square picture")
        return side, side

    def _fed(self, pictures: np.ndarray, scaling: Scaling) -> np.ndarray:
        rows, columns = self._shape_for(pictures.shape[1:])
        if pictures.shape[1:] != (rows, columns):
            method = cv2.INTER_AREA if rows * columns < pictures[0].size else cv2.INTER_LINEAR
            sized = [cv2.resize(one, (columns, rows), interpolation=method) for one in pictures]
            pictures = np.array(sized)
        values = scaling(pictures[..., None].repeat(self.channels, 3))
        if self._channels_first:
            values = np.moveaxis(values, 3, 1)
        elif len(self._input.shape) == 3:
            values = values[..., 0]
        elif len(self._input.shape) == 2:
            values = values.reshape(len(values), -1)
        return np.ascontiguousarray(values, self._dtype)

    def _run(self, session: Any, name: str, pictures: np.ndarray, scaling: Scaling) -> np.ndarray:
        def run_batch(values: np.ndarray) -> np.ndarray:
            count = len(values)
            if self._batch and count < self._batch:
                values = np.resize(values, (self._batch, *values.shape[1:]))
            try:
                (answer,) = session.run([name], {self._input.name: values})
            except Exception as error:  # onnxruntime's own errors share no base
                raise WorkbenchError(
                    f"it fails on an input of shape {values.shape}; if it needs another size, set "
                    f"normalise.frame=whole and normalise.size ({describe(error)})"
                ) from None
            if isinstance(answer, list):  # scikit-learn's converter gives a map for each row
                answer = np.array([[row[key] for key in sorted(row)] for row in answer])
            return answer.reshape(len(values), -1)[:count]

        def run(part: slice) -> np.ndarray:
            values = self._fed(pictures[part], scaling)
            batches = chunks(len(values), self._batch or len(values))
            return np.concatenate([run_batch(values[batch]) for batch in batches])

        numbers = self.channels * math.prod(self._shape_for(pictures.shape[1:]))
        at_once = max(self._batch or 1, min(_MOST_AT_ONCE, _NUMBERS_AT_ONCE // numbers))
        return np.concatenate(
            parallel_map(run, chunks(len(pictures), at_once), "Running the model")
        )


def files_of(path: Path) -> list[Path]:
    """The model's file, and that of its weights if they are kept apart."""
    beside = [Path(f"{path}{ending}") for ending in (".data", "_data")]
    return [path, *(file for file in beside if file.is_file())]


def fingerprint_of(path: Path) -> str:
    if not path.is_file():
        raise WorkbenchError(f"There is no model at {path}")
    if sum(file.stat().st_size for file in files_of(path)) > _LARGEST_FILE:
        raise WorkbenchError(f"{path} is past the limit of {_LARGEST_FILE:,} bytes")
    return digest(*(np.fromfile(file, np.uint8) for file in files_of(path)))


@lru_cache(maxsize=2)
def onnx_network(path: Path, _fingerprint: str) -> OnnxNetwork:
    """It is loaded again only once the file's fingerprint has changed."""
    try:
        return OnnxNetwork(path)
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from None
    except Exception as error:  # onnxruntime's own errors share no base
        raise WorkbenchError(f"{path} is no ONNX model that can run ({describe(error)})") from None


def _session_of(model: str | bytes) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side instead
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _scores_among(outputs: list[Any]) -> str:
    """The narrowest output of floats. A wider one beside it is a hidden layer."""

    def width(output: Any) -> int:
        return math.prod(side for side in (output.shape or [])[1:] if isinstance(side, int))

    floats = [output for output in outputs if "float" in output.type or "double" in output.type]
    if not floats:
        raise WorkbenchError("it gives no scores; export it without its final argmax")
    several = [output for output in floats if width(output) > 1]
    return min(several or floats, key=width).name


def _names_in(metadata: dict[str, str]) -> tuple[str, ...]:
    """A JSON list under one of the usual keys."""
    for key in ("classes", "labels", "class_names"):
        try:
            names = json.loads(metadata.get(key, ""))
        except ValueError:
            continue
        if isinstance(names, list):
            return tuple(map(label_text, names))
    return ()


def _input_of_last_layer(graph: Any, output: str) -> str | None:
    """Found by walking back from the output, along what depends on the pictures."""
    constants = {weights.name for weights in graph.initializer}
    pictures = {given.name for given in graph.input} - constants
    varying = set(pictures)
    maker: dict[str, Any] = {}
    for node in graph.node:
        if node.op_type != "Shape" and varying.intersection(node.input):
            varying.update(node.output)
            maker |= dict.fromkeys(node.output, node)
    name = output
    while name in maker:
        node = maker[name]
        name = next(given for given in node.input if given in varying)
        if node.op_type in _LAST_LAYERS:
            return None if name in pictures else name
    return None
