"""Hints to the compiler and the processor that Numba does not offer. Neither changes a result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# A loop of exactly this many pixels compiles to a few vector instructions, with no slow tail.
LANES = 32


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, i)` starts loading `array.flat[i]`. It never faults."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, keep, as data

    return types.void(array, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def no_overlap(_: Any) -> Any:
    """Promises that no array which the kernel writes shares memory with another argument.

    Without it, each vector loop starts by checking that, which costs more than a short loop does.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for argument in builder.function.args:
            if isinstance(argument.type, ir.PointerType):
                argument.add_attribute("noalias")

    return types.void(), emit
