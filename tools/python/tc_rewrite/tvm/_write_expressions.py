"""Writes TVM's expressions as IR text. An operation becomes the IR's own only where the two mean the same."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tvm
from tvm import tirx

from tc_rewrite.tvm._ledger import Ledger, Names, PureFunction, Rebuild, Unsupported
from tc_rewrite.tvm._memory import Memory, is_flat
from tc_rewrite.tvm._types import (
    FLOATS,
    SCALARS,
    SIGNED,
    WORDS,
    converted,
    identity,
    is_float_zero,
    items,
    op_name,
    type_of,
)

# TVM's back ends wrap an unsigned result, but its analyzer takes none to wrap. So `x + 1 - 3` is not `x + 4294967294`.
_NEVER_WRAP = SIGNED | FLOATS
_INTEGERS = SCALARS - FLOATS - {"bool"}
# Each binary node's text, and the types of operands for which that is right.
_BINARY = {
    tirx.Add: ("({} + {})", _NEVER_WRAP),
    tirx.Sub: ("({} - {})", _NEVER_WRAP),
    tirx.Mul: ("({} * {})", _NEVER_WRAP),
    tirx.Div: ("({} / {})", WORDS | FLOATS),
    tirx.Mod: ("({} % {})", WORDS),
    tirx.FloorDiv: ("floordiv({}, {})", WORDS),
    tirx.FloorMod: ("floormod({}, {})", WORDS),
    tirx.Min: ("min({}, {})", _INTEGERS),  # On floats, each back end has its own answer for NaN and -0.0.
    tirx.Max: ("max({}, {})", _INTEGERS),
    tirx.BitwiseAnd: ("({} & {})", WORDS),
    tirx.BitwiseOr: ("({} | {})", WORDS),
    tirx.BitwiseXor: ("({} ^ {})", WORDS),
    # TVM's signed shift wraps, and the IR's must not. Casts to unsigned would not do: TVM takes them to keep the value.
    tirx.LShift: ("({} << {})", frozenset()),
    tirx.RShift: ("({} >> {})", WORDS),
    tirx.EQ: ("({} == {})", SCALARS),
    tirx.NE: ("({} != {})", SCALARS - FLOATS),  # NaN != NaN is false on a CPU, and true on CUDA.
    tirx.LT: ("({} < {})", SCALARS - {"bool"}),
    tirx.LE: ("({} <= {})", SCALARS - {"bool"}),
    tirx.GT: ("({} > {})", SCALARS - {"bool"}),
    tirx.GE: ("({} >= {})", SCALARS - {"bool"}),
}
_FLOAT_FUNCTIONS = (tirx.Min, tirx.Max, tirx.Mod, tirx.FloorDiv, tirx.FloorMod)
_CONSTANTS = (tirx.IntImm, tirx.FloatImm, tvm.ir.StringImm)
_LAZY = "prim.if_then_else"
# Calls that take values, as pure ones do. Any other may look at the form of an argument, so it keeps them as they are.
_TAKE_VALUES = ("tirx.call_extern", "tirx.tvm_warp_shuffle", "prim.likely")
_PURE, _READS_STATE = 1, 2


def _effect(call: Any) -> int:
    effect = call.op.get_attr("TCallEffectKind") if isinstance(call.op, tvm.ir.Op) else None
    return _READS_STATE + 1 if effect is None else int(effect)


def _with_arguments(call: Any, arguments: list[Any]) -> Any:
    return tvm.ir.Call(call.op, arguments, call.attrs, call.ty_args, call.span, call.ty)


def _integer(value: int, kind: str) -> str:
    if kind == "bool":
        return "true" if value else "false"
    if kind == "int32" and value > -(2**31):
        return str(value)
    return {"int64": f"{value}ll", "uint64": f"{value}ull"}.get(kind) or f"({kind}_t){value}"


def _float(value: float, kind: str) -> str:
    with np.errstate(over="ignore"):
        value = float(np.array(value, kind))  # TVM holds every literal as a float64.
    if math.isinf(value):
        return f"{kind}({value})"
    return f"{value:.17e}" if kind == "float64" else f"{'(float16)' if kind == 'float16' else ''}{value:.9e}f"


class ExpressionWriter:
    def __init__(self, ledger: Ledger, names: Names, memory: Memory) -> None:
        self._ledger = ledger
        self._names = names
        self._memory = memory
        self._buffers: dict[int, str] = {}
        self._functions: dict[tuple[object, ...], str] = {}
        self._effects = 0  # How many calls with effects have been written.
        self._loads = 0
        self.parameters: list[str] = []  # What the function's header must declare.
        self.declarations = ""  # Of the pure functions.

    def scalar(self, node: Any, name: str = "") -> str:
        """The text of an expression whose type the IR has. Naming the type saves asking TVM, which is slow."""
        kind = type(node)
        if kind is tirx.Var:
            if (text := self._names.visible.get(identity(node))) is None:
                raise Unsupported("a variable that is not defined where it is used")
            return text
        name = name or type_of(node)
        if kind is tirx.IntImm:
            return _integer(node.value, name)
        return self._own_form(node, kind, name) or f"{name}({self._untyped(node, name)})"

    def constant_in_time(self, node: Any) -> str | None:
        """The text of a value that neither reads memory nor holds anything opaque, or else None."""
        if type_of(node) not in SCALARS:
            return None
        before = self._loads, self._ledger.next_call()
        text = self.scalar(node)
        return text if before == (self._loads, self._ledger.next_call()) else None

    def operand(self, node: Any, holes: list[str], name: str = "") -> Rebuild:
        """Adds the scalars in an operand of an opaque node to its holes."""
        kind = type(node)
        if kind in _CONSTANTS:
            return lambda _: node
        name = name or type_of(node)
        if name in SCALARS:
            holes.append(self.scalar(node, name))
            return lambda values: converted(*next(values), name)
        if kind is tirx.Var:
            return lambda _: node
        if kind is tirx.Select or kind is tvm.ir.Call:
            # These may guard a hole or change what it reads, so the optimizer has to see them.
            holes.append(self._guarded(node, name) or self._untyped(node, name))
            return lambda values: next(values)[0]
        return self._structure(node, holes, name)

    def access(self, buffer: Any, indices: Any) -> str | None:
        """The text of a cell, if the optimizer may see it."""
        if (base := self._memory.plain(buffer)) is None:
            return None
        indices = items(indices)
        types = list(map(type_of, indices))
        if not SIGNED.issuperset(types):
            return None
        if (name := self._buffers.get(identity(base))) is None:
            name = self._declare(base)
        if "int64" in types and not is_flat(base):
            self._ledger.index_types[name] = "int64"
        self._loads += 1
        return f"{name}[{', '.join(map(self.scalar, indices, types)) or 0}]"

    def _declare(self, buffer: Any) -> str:
        name = self._buffers[identity(buffer)] = self._names.fresh(buffer.name)
        self._ledger.buffers[name] = buffer
        # The sizes are left unknown. TVM's need not be true, and the optimizer would load early on their word.
        sizes = [self._names.fresh("size") for _ in buffer.ty.shape]
        self.parameters.append(f"{buffer.ty.dtype.dtype} {name}[{', '.join(sizes) or 1}]")
        self.parameters += [f"int64 {size}" for size in sizes]
        return name

    def _own_form(self, node: Any, kind: type, name: str) -> str | None:
        if kind in _BINARY:
            return self._binary(node, kind, name)
        if kind is tvm.ir.TensorLoad:
            return self.access(node.source, node.indices)
        if kind is tirx.FloatImm:
            return None if math.isnan(node.value) else _float(node.value, name)
        if kind is tirx.Cast:
            source = type_of(node.value)
            differs = source not in SCALARS or (source in FLOATS and name == "bool")
            return None if differs else f"{name}({self.scalar(node.value, source)})"
        if kind is tirx.Not:
            return f"(!{self.scalar(node.a)})"
        if kind is tirx.BitwiseNot and name in WORDS:
            return f"(~{self.scalar(node.a)})"
        if kind is tirx.And or kind is tirx.Or:
            first = self.scalar(node.a)
            effects = self._effects
            text = f"({first} {'and' if kind is tirx.And else 'or'} {self.scalar(node.b)})"
            return text if effects == self._effects else None
        if kind is tvm.ir.Call and op_name(node) != _LAZY:
            return self._pure_call(node, name)
        return self._guarded(node, name)

    def _binary(self, node: Any, kind: type, result: str) -> str | None:
        form, types = _BINARY[kind]
        a, b = node.a, node.b
        name = type_of(a) if result == "bool" else result
        if result in FLOATS and name in types and (is_float_zero(a) or is_float_zero(b)):
            return None
        if name in types:
            return form.format(self.scalar(a, name), self.scalar(b, name))
        if kind in _FLOAT_FUNCTIONS and name in FLOATS:
            return self._pure(kind.__name__, name, kind, [a, b], is_extern=False)
        return None

    def _pure_call(self, call: Any, name: str) -> str | None:
        """For a math function or `call_pure_extern`. TVM's other pure calls may be marks for its later passes."""
        arguments, is_extern = items(call.args), op_name(call) == "tirx.call_pure_extern"
        head, values = arguments[:is_extern], arguments[is_extern:]
        if not (is_extern or name in FLOATS) or _effect(call) != _PURE or call.attrs is not None or call.ty_args:
            return None
        if not SCALARS.issuperset(map(type_of, values)):
            return None
        function = f"extern {head[0].value}" if is_extern else op_name(call)
        return self._pure(function, name, lambda *new: _with_arguments(call, [*head, *new]), values, is_extern)

    def _pure(self, function: str, result: str, make: Callable[..., Any], values: list[Any], is_extern: bool) -> str:
        types = tuple(map(type_of, values))
        key = function, result, types, all(type(each) is tirx.FloatImm for each in values)
        if (name := self._functions.get(key)) is None:
            name = self._functions[key] = self._names.fresh(function)
            self._ledger.functions[name] = PureFunction(make, is_extern, key[-1])
            self.declarations += f"pure {result} {name}({', '.join(types)})\n"
        return f"{name}({', '.join(map(self.scalar, values, types))})"

    def _guarded(self, node: Any, name: str) -> str | None:
        """A lazy `select`. It also serves for TVM's Select, which may evaluate both arms, unless one has an effect."""
        is_select = type(node) is tirx.Select
        if not is_select and op_name(node) != _LAZY:
            return None
        condition, *arms = (node.condition, node.true_value, node.false_value) if is_select else node.args
        if type_of(condition) != "bool":
            return None
        texts = [self.scalar(condition)]
        effects = self._effects
        texts += map(self.scalar if name in SCALARS else self._arm, arms)
        return None if is_select and effects != self._effects else f"select({', '.join(texts)})"

    def _arm(self, node: Any) -> str:
        holes: list[str] = []
        return self._ledger.call(self.operand(node, holes), holes)

    def _untyped(self, node: Any, name: str) -> str:
        holes: list[str] = []
        return self._ledger.call(self._structure(node, holes, name), holes)

    def _structure(self, node: Any, holes: list[str], name: str) -> Rebuild:
        """Keeps the node, and opens its operands to the optimizer if all are certain to be evaluated."""
        kind = type(node)
        if kind in _BINARY:
            operands = "" if name.startswith("bool") else name
            a, b = self.operand(node.a, holes, operands), self.operand(node.b, holes, operands)
            return lambda values: kind(a(values), b(values))
        if kind is tvm.ir.TensorLoad:
            buffer, indices, count = node.source, items(node.indices), len(holes)
            parts = [self.operand(index, holes) for index in indices]
            if len(holes) == count:
                return lambda _: node
            return lambda values: tirx.BufferLoad(buffer, [part(values) for part in parts])
        if kind is tirx.Ramp:
            base, stride = self.operand(node.base, holes), self.operand(node.stride, holes)
            return lambda values: tirx.Ramp(base(values), stride(values), node.lanes)
        if kind is tirx.Broadcast:
            value = self.operand(node.value, holes)
            return lambda values: tirx.Broadcast(value(values), node.lanes)
        if kind is tirx.Cast:
            value = self.operand(node.value, holes)
            return lambda values: tirx.Cast(node.ty, value(values))
        if kind is tvm.ir.Call and self._takes_values(node):
            self._effects += _effect(node) > _READS_STATE
            arguments = [self.operand(argument, holes) for argument in items(node.args)]
            return lambda values: _with_arguments(node, [argument(values) for argument in arguments])
        self._effects += kind not in _CONSTANTS
        self._names.pin(node)
        return lambda _: node

    @staticmethod
    def _takes_values(call: Any) -> bool:
        name = op_name(call)
        # A pure call that gives a pointer, such as address_of, takes a place.
        is_pure = _effect(call) == _PURE and name != _LAZY and type_of(call) != ""
        return is_pure or name.startswith(_TAKE_VALUES)
