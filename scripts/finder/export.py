"""The trained network as an ONNX file, with its body in 8-bit integers."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from scripts.finder.examples import SHAPE
from scripts.finder.model import Network, Shipped

_OUTPUTS = ["ink", "centres", "offsets", "rules", "sorts", "sizes", "small"]
_HEADS = 4  # the last convolutions. They stay in floats, since their answers differ in scale.


class _Pictures(CalibrationDataReader):
    def __init__(self, pictures: Iterable[np.ndarray]) -> None:
        self._feeds = ({"grey": picture.astype(np.uint8)} for picture in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def export(network: Network, pictures: Iterable[np.ndarray], target: Path) -> None:
    """The range of each layer's values is measured on `pictures`."""
    shipped = Shipped(network.to(memory_format=torch.contiguous_format)).eval()
    free = torch.export.Dim.DYNAMIC
    program = torch.onnx.export(
        shipped,
        (torch.zeros(SHAPE, dtype=torch.uint8),),
        input_names=["grey"],
        output_names=_OUTPUTS,
        dynamic_shapes=[(free, free)],
        opset_version=18,
    )
    nodes = list(program.model.graph)
    for node in nodes:
        node.metadata_props.clear()  # they hold the paths of these files
    convolutions = [place for place, node in enumerate(nodes) if node.op_type == "Conv"]
    body = nodes[convolutions[0] : convolutions[-_HEADS]]
    with tempfile.TemporaryDirectory() as scratch:
        in_floats = Path(scratch) / "floats.onnx"
        program.save(in_floats)
        quantize_static(
            in_floats,
            target,
            _Pictures(pictures),
            per_channel=True,
            reduce_range=True,  # full weights overflow on processors without VNNI
            activation_type=QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in body],
        )
