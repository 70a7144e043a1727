"""Numba intrinsics that keep sums in SIMD registers, which the loop vectoriser does not do for a row of an array.

They check no bounds. Numba's cache does not track this file: after a change, delete the `.nbi` files of the callers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

ROW_WIDTH = 64  # float32 values in a `FloatRow`

_INT32 = ir.IntType(32)
_FLOAT_ROW = ir.VectorType(ir.FloatType(), ROW_WIDTH)


class FloatRow(types.Type):
    """The Numba type of `ROW_WIDTH` float32 values. LLVM splits it into the registers of any processor."""


@register_model(FloatRow)
class _FloatRowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: FloatRow) -> None:
        super().__init__(manager, numba_type, _FLOAT_ROW)


_float_row = FloatRow("FloatRow")


def _define_intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel calls the result without `typing_context`, which Numba's own annotations do not express."""
    return intrinsic(function)


@_define_intrinsic
def create_zero_row(typing_context: Any) -> Any:
    """Return a row of zeros."""
    return _float_row(), lambda *_: ir.Constant(_FLOAT_ROW, None)


@_define_intrinsic
def add_scaled_row(typing_context: Any, total: Any, scale: Any, row: Any) -> Any:
    """Return `total + scale * row`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, scale, row = arguments
        product = builder.fmul(_broadcast_scalar(builder, scale, ROW_WIDTH), row, flags=["contract"])
        return builder.fadd(total, product, flags=["contract"])

    return _float_row(_float_row, types.float32, _float_row), generate_code


@_define_intrinsic
def load_row(typing_context: Any, block: Any, index: Any) -> Any:
    """Return `block[index]`, for a C-contiguous float32 array with `ROW_WIDTH` columns."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _get_data(context, builder, block, arguments[0], _FLOAT_ROW)
        return builder.load(builder.gep(data, [arguments[1]]), align=4)

    return _float_row(block, types.intp), generate_code


@_define_intrinsic
def prefetch_row(typing_context: Any, block: Any, index: Any) -> Any:
    """Start to load `block[index]` into the CPU cache."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = builder.gep(_get_data(context, builder, block, arguments[0], _FLOAT_ROW), [arguments[1]])
        for offset in range(0, 4 * ROW_WIDTH, 64):  # each cache line
            _emit_prefetch(builder, builder.gep(builder.bitcast(row, cgutils.voidptr_t), [_INT32(offset)]))

    return types.void(block, types.intp), generate_code


@_define_intrinsic
def prefetch_element(typing_context: Any, array: Any, flat_index: Any) -> Any:
    """Start to load an element of a contiguous array into the CPU cache."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _get_data(context, builder, array, arguments[0], context.get_data_type(array.dtype))
        _emit_prefetch(builder, builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t))

    return types.void(array, types.uintp), generate_code


@_define_intrinsic
def store_row(typing_context: Any, block: Any, index: Any, row: Any) -> Any:
    """Set `block[index]` to `row`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _get_data(context, builder, block, arguments[0], _FLOAT_ROW)
        builder.store(arguments[2], builder.gep(data, [arguments[1]]), align=4)

    return types.void(block, types.intp, _float_row), generate_code


def _emit_prefetch(builder: Any, address: Any) -> None:
    function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    prefetch = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    builder.call(prefetch, [address, _INT32(0), _INT32(3), _INT32(1)])  # a read, to all levels, of data


def _get_data(context: Any, builder: Any, array_type: Any, array: Any, element_type: Any) -> Any:
    """Return a pointer to the array's first byte, as a pointer to `element_type`."""
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, element_type.as_pointer())


def _broadcast_scalar(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.Constant(ir.VectorType(value.type, count), None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, count), None))


@_define_intrinsic
def count_set_bits(typing_context: Any, value: Any) -> Any:
    """Return the population count of the int64 `value`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate_code
