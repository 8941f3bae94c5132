"""The scalar types that TVM and the IR share. Both call them by the same names."""

from typing import Any

import tvm
from tvm import tirx

FLOATS = frozenset({"float16", "float32", "float64"})
SIGNED = frozenset({"int32", "int64"})
# On narrower integers TVM's back ends disagree: LLVM wraps, and C promotes to int.
WORDS = SIGNED | {"uint32", "uint64"}
# In the order in which the IR converts mixed operands: to the later one.
_ORDER = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64"
_RANKS = {name: rank for rank, name in enumerate(_ORDER.split())}
SCALARS = frozenset(_RANKS)


def type_of(node: Any) -> str:
    """Such as "int32" or "float32x4". It is empty for a pointer, a buffer or a string."""
    kind = node.ty
    return str(kind.dtype) if type(kind) is tvm.ir.PrimType else ""


def op_name(node: Any) -> str:
    """The built-in that a call calls. It is empty for any other node."""
    return str(node.op.name) if type(node) is tvm.ir.Call and isinstance(node.op, tvm.ir.Op) else ""


def items(array: Any) -> list[Any]:
    """As `list(array)`, with half the calls into TVM."""
    return [array[index] for index in range(len(array))]


def common_type(a: str, b: str) -> str:
    return a if _RANKS[a] >= _RANKS[b] else b


def converted(node: Any, source: str, target: str) -> Any:
    """`node`, of type `source`, as the IR would convert it."""
    if source == target:
        return node
    if target == "bool":
        # On a CPU, TVM's cast and its `!=` both take a NaN for false.
        return tirx.Not(tirx.EQ(node, tirx.const(0, source)))
    if type(node) is tirx.IntImm and target in WORDS and (-(2**31) if target in SIGNED else 0) <= node.value < 2**31:
        return tirx.IntImm(target, node.value)
    return tirx.Cast(target, node)


def is_float_zero(node: Any) -> bool:
    """TVM folds `x * 0.0` to 0.0 and `x + 0.0` or `x - -0.0` to x whatever x is, and refuses `x / 0.0`."""
    return type(node) is tirx.FloatImm and node.value == 0


def identity(node: Any) -> int:
    """A key for a live node. Names repeat, and each look at a node makes a new Python object."""
    return int(node.__chandle__())
