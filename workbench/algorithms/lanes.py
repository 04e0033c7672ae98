"""A vector type for numba: ordinary scalar code, run on many references at once.

An array's precision sets the width. A float32 array is read `LANES` at a time, which LLVM lowers
to the widest registers at hand. A float64 array is read one lane at a time, so the same source
also serves a single pair at full precision. Positions count whole vectors, not elements.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from llvmlite.binding import get_host_cpu_features
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from workbench.algorithms.jit import allocating, inlined

# Four of the widest registers. More would leave a kernel too few for its other values.
LANES = 64 if get_host_cpu_features().get("avx512f") else 32
_CACHE_LINE = 64  # bytes
# LLVM's fast-math flags. Fusing a multiply and an add speeds up wide vectors, but slows a single
# lane, where each step waits for the one before.
_WIDE_FLAGS = ["contract", "nsz"]
_SINGLE_FLAGS = ["nsz"]


class Lanes(types.Type):
    """The numba type of one vector. Vectors support +, −, * and /, lane by lane."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.width = LANES if dtype == types.float32 else 1
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [args[1]], inbounds=True)


@intrinsic
def width(_: Any, array: Any) -> Any:
    """The number of lanes in the vectors of `array`: `LANES` for float32, 1 for float64."""

    def emit(context: Any, _builder: Any, _signature: Any, _args: Any) -> Any:
        return context.get_constant(types.intp, Lanes(array.dtype).width)

    return types.intp(array), emit


@intrinsic
def load(_: Any, array: Any, position: Any) -> Any:
    """Vector number `position` of `array`. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, position: Any, value: Any) -> Any:
    """Write `value` as vector number `position` of `array`. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def splat(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, at the width of the array `like`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        first = builder.insert_element(vector(ir.Undefined), args[1], ir.IntType(32)(0))
        all_from_first = ir.VectorType(ir.IntType(32), vector.count)(None)
        return builder.shuffle_vector(first, first, all_from_first)

    return Lanes(like.dtype)(like, like.dtype), emit


@intrinsic
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then` where a < b and `otherwise` elsewhere."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], args[1]), args[2], args[3])

    return a(a, a, a, a), emit


@intrinsic
def less(_: Any, a: Any, b: Any) -> Any:
    """A bit for each lane in which a < b."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(a.width))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, a), emit


@intrinsic
def lowest_lane(_: Any, bits: Any) -> Any:
    """The lane of the lowest bit that is set in a result of `less`."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


def _unary(name: str) -> Any:
    """A function of one vector that applies the LLVM intrinsic `name` to each lane."""

    @intrinsic
    def apply(_: Any, value: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            full_name = f"llvm.{name}.v{value.width}f{value.dtype.bitwidth}"
            kind = ir.FunctionType(args[0].type, [args[0].type])
            function = cgutils.get_or_insert_function(builder.module, kind, full_name)
            return builder.call(function, args)

        return value(value), emit

    return apply


def _binary(symbol: Callable[..., Any], instruction: str) -> None:
    """Make the operator `symbol` work on two vectors, by the LLVM `instruction`."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            flags = _WIDE_FLAGS if a.width > 1 else _SINGLE_FLAGS
            return getattr(builder, instruction)(*args, flags=flags)

        return a(a, a), emit

    @overload(symbol, jit_options={"forceinline": True})
    def _for_lanes(a, b):  # type: ignore[no-untyped-def]  # numba compares the two signatures
        return (lambda a, b: apply(a, b)) if isinstance(a, Lanes) else None


absolute = _unary("fabs")
root = _unary("sqrt")
exponential = _unary("exp")  # these two are slow on more than one lane
logarithm = _unary("log")
_binary(operator.add, "fadd")
_binary(operator.sub, "fsub")
_binary(operator.mul, "fmul")
_binary(operator.truediv, "fdiv")


@inlined
def minimum(a: Any, b: Any) -> Any:
    """The smaller of two vectors, lane by lane."""
    return where_less(a, b, a, b)


@inlined
def maximum(a: Any, b: Any) -> Any:
    """The greater of two vectors, lane by lane."""
    return where_less(b, a, a, b)


@allocating
def scratch(like: np.ndarray, vectors: int) -> np.ndarray:
    """An uninitialised array of the type of `like`, with room for so many vectors.

    It starts on a cache line, because a load that straddles two lines costs double.
    """
    spare = _CACHE_LINE // 4  # a cache line of the smaller type, float32
    raw = np.empty(vectors * width(like) + spare, like.dtype)
    bytes_to_skip = (_CACHE_LINE - np.intp(raw.ctypes.data) % _CACHE_LINE) % _CACHE_LINE
    return raw[bytes_to_skip // raw.itemsize :]


@inlined
def fill(array: np.ndarray, vectors: int, value: float) -> None:
    """Set every lane of the first `vectors` vectors of `array` to `value`."""
    for position in range(vectors):
        store(array, position, splat(array, value))
