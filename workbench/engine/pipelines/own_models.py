"""The pipeline that runs a model of the user's own."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.spec import PipelineSpec
from workbench.plugin.networks import SUFFIX, fingerprint_of, onnx_network

NETWORK = "network"  # the classifier
OwnModel = str | Path | Callable[[Any], Any]


def is_model_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == SUFFIX


def spec_of_model(model: OwnModel) -> PipelineSpec:
    """A set's pictures reach it unchanged. Drawings and scanned glyphs are centred in their shape."""
    classifier: dict[str, Any] = {"plugin": NETWORK, "model": model}
    if callable(model):
        name = getattr(model, "__name__", type(model).__name__).strip("<>")
    elif not isinstance(model, str | os.PathLike):
        raise WorkbenchError(
            f"A model is an ONNX file or a function, not {type(model).__name__}. For a fitted "
            "estimator, give a function that flattens the pictures and calls its predict_proba"
        )
    else:
        path = Path(model).expanduser().resolve()
        checksum = fingerprint_of(path)
        onnx_network(path, checksum)  # so that a file which cannot run is refused at once
        classifier |= {"model": str(path), "checksum": checksum}
        name = path.name
    return PipelineSpec(
        name=name,
        description="A model that was trained elsewhere.",
        normalise={"frame": "given", "size": None},
        representation={"plugin": "pixels"},
        classifier=classifier,
    )
