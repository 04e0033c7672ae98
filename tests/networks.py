"""Small ONNX models, trained and written by the tests."""

from functools import cache

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from sklearn.neural_network import MLPClassifier

import workbench as wb

SCALINGS = {
    "0 to 1": lambda ink: ink / 255,
    "0 to 255": lambda ink: ink * 1.0,
    "-1 to 1": lambda ink: ink / 127.5 - 1,
}


@cache
def _layers(columns):
    """For light ink of 0 to 1, in this many of MNIST's middle columns."""
    mnist = wb.load_dataset("mnist")
    pictures = narrowed(mnist.samples[:4000], columns).reshape(4000, -1) / 255
    network = MLPClassifier(
        (32,), random_state=0, learning_rate_init=0.01, tol=0.02, n_iter_no_change=2
    )
    network.fit(pictures, mnist.labels[:4000])
    return [*network.coefs_, *network.intercepts_]


def narrowed(pictures, columns):
    margin = (28 - columns) // 2
    return np.ascontiguousarray(pictures[:, :, margin : 28 - margin])


def logits(pictures):
    first, second, bias, last_bias = _layers(pictures.shape[2])
    return (
        np.maximum(pictures.reshape(len(pictures), -1) / 255 @ first + bias, 0) @ second + last_bias
    )


def write_model(
    path,
    shape=("n", 1, 28, 28),
    scale="0 to 1",
    dark=False,
    softmax=False,
    columns=28,
    order=range(10),
):
    """Whatever its input, it computes `logits`."""
    first, second, bias, last_bias = _layers(columns)
    paper, ink = SCALINGS[scale](np.array([255, 0] if dark else [0, 255]))
    first = first / (ink - paper)
    bias = bias - paper * first.sum(0)
    if 3 in shape:
        first = (np.tile(first, (3, 1)) if shape[1] == 3 else first.repeat(3, 0)) / 3
    weights = {"w1": first, "b1": bias, "w2": second[:, order], "b2": last_bias[list(order)]}
    nodes = [
        helper.make_node("Flatten", ["x"], ["flat"]),
        helper.make_node("Gemm", ["flat", "w1", "b1"], ["sums"]),
        helper.make_node("Relu", ["sums"], ["hidden"]),
        helper.make_node("MatMul", ["hidden", "w2"], ["product"]),
        helper.make_node("Add", ["b2", "product"], ["logits"]),
        helper.make_node("Softmax" if softmax else "Identity", ["logits"], ["y"]),
    ]
    graph = helper.make_graph(
        nodes,
        "digits",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, (shape[0], len(order)))],
        [
            numpy_helper.from_array(value.astype(np.float32), name)
            for name, value in weights.items()
        ],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path
    )
    return path


def hidden(pictures):
    first, _, bias, _ = _layers(28)
    return np.maximum(pictures.reshape(len(pictures), -1) / 255 @ first + bias, 0)
