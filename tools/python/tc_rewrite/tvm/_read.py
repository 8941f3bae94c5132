"""Builds TVM's nodes from the IR's. A form that the writer cannot have caused is refused, not guessed at."""

import enum
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from tvm import tirx

from tc_rewrite import ir
from tc_rewrite.tvm._ledger import Ledger, PureFunction, Unsupported
from tc_rewrite.tvm._types import FLOATS, SCALARS, SIGNED, WORDS, common_type, converted, is_float_zero, type_of

_ARITHMETIC = {"add": tirx.Add, "sub": tirx.Sub, "mul": tirx.Mul, "div": tirx.Div}
_INTEGER_ARITHMETIC = {
    **_ARITHMETIC,
    "rem": tirx.Mod,
    "floordiv": tirx.FloorDiv,
    "floormod": tirx.FloorMod,
    "bit_and": tirx.BitwiseAnd,
    "bit_or": tirx.BitwiseOr,
    "bit_xor": tirx.BitwiseXor,
    "shl": tirx.LShift,
    "shr": tirx.RShift,
}
_COMPARISONS = {"eq": tirx.EQ, "ne": tirx.NE, "lt": tirx.LT, "le": tirx.LE, "gt": tirx.GT, "ge": tirx.GE}
_DIVISIONS = ("div", "rem", "floordiv", "floormod")
_MAY_WRAP = ("add", "sub", "mul", "shl")


class Risk(enum.IntEnum):
    """What may come of evaluating an expression where a guard would have skipped it."""

    NONE = 0
    POISON = 1  # An overflow. LLVM's `select` discards it, but its `and` and `or` do not.
    FAULT = 2  # A load, a division or a call.


class Value(NamedTuple):
    node: Any
    type: str
    risk: Risk = Risk.NONE

    def to(self, target: str) -> Any:
        return converted(self.node, self.type, target)


def _risk(values: Iterable[Value], least: Risk = Risk.NONE) -> Risk:
    return max((least, *(value.risk for value in values)))


def _choose(condition: Any, then: Any, otherwise: Any, risk: Risk) -> Any:
    return (tirx.if_then_else if risk == Risk.FAULT else tirx.Select)(condition, then, otherwise)


def _sequence(statements: list[Any]) -> Any:
    return tirx.SeqStmt(statements) if len(statements) > 1 else statements[0] if statements else tirx.Evaluate(0)


class Reader:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._visible = {name: Value(var, type_of(var)) for name, var in ledger.parameters.items()}
        self._used: set[str] = set()
        self._literals: dict[ir.Expr, Value] = {}

    def body(self, statements: Iterable[ir.Stmt]) -> Any:
        visible = dict(self._visible)
        built: list[Any] = []
        for statement in statements:
            self._statement(statement, built)
        self._visible = visible
        return _sequence(built)

    def _statement(self, statement: ir.Stmt, built: list[Any]) -> None:
        match statement:
            case ir.Let(var, value) if value is not None:
                self._let(var, value, built)
            case ir.Store(target, value) if target.op == "load":
                buffer, indices = self._cell(target)
                built.append(tirx.BufferStore(buffer, self._value(value).to(target.type), indices))
            case ir.Evaluate(value):
                node = self._value(value).node
                if isinstance(node, tirx.Stmt):
                    built += tirx.stmt_list(node)
                elif not isinstance(node, tirx.Var):
                    built.append(tirx.Evaluate(node))
            case ir.For(kind="plain" | "serial" | "default" | "parallel"):
                built.append(self._loop(statement))
            case ir.If(condition, then, ()):
                built.append(self._guarded([condition], then))
            case ir.If(condition, then, otherwise):
                built.append(tirx.IfThenElse(self._value(condition).to("bool"), self.body(then), self.body(otherwise)))
            case ir.Block(body):
                built.append(self.body(body))
            case ir.Assume():
                pass
            case _:
                raise Unsupported(f"a statement of type {type(statement).__name__} in the result")

    def _name(self, name: str, value: Value, built: list[Any]) -> Value:
        if isinstance(value.node, tirx.Var | tirx.IntImm | tirx.FloatImm):
            return Value(value.node, value.type)
        var = tirx.Var(name, value.type)
        built.append(tirx.Bind(var, value.node))
        return Value(var, value.type)

    def _let(self, var: ir.Expr, value: ir.Expr, built: list[Any]) -> None:
        name, kind = str(var.name), var.type
        if kind not in SCALARS:
            raise Unsupported("a let of no scalar type in the result")
        node = self._value(value).to(kind)
        if kind in FLOATS and type(node) is tirx.Mul and name not in self._ledger.lets:
            # TVM fuses a product with the sum beside it. Hoisted, it would be rounded once more.
            factors = (self._name(name, Value(factor, kind), built).node for factor in (node.a, node.b))
            self._visible[name] = Value(tirx.Mul(*factors), kind)
        else:
            self._visible[name] = self._name(name, Value(node, kind), built)

    def _guarded(self, conditions: list[ir.Expr], body: tuple[ir.Stmt, ...]) -> Any:
        """The body under all the conditions. The optimizer joins nested ifs, so scopes may stand among them."""
        if not conditions:
            return self.body(body)
        first, *rest = conditions
        if first.op == "extern" and first.name in self._ledger.scopes:
            self._use(first.name)
            return self._ledger.scopes[first.name](self._guarded(rest, body))
        if first.op == "and" and self._holds_scope(first):
            return self._guarded([*first.operands, *rest], body)
        return tirx.IfThenElse(self._value(first).to("bool"), self._guarded(rest, body), None)

    def _holds_scope(self, condition: ir.Expr) -> bool:
        if condition.op == "and":
            return any(map(self._holds_scope, condition.operands))
        return condition.op == "extern" and condition.name in self._ledger.scopes

    def _loop(self, loop: ir.For) -> Any:
        name, kind = str(loop.var.name), loop.var.type
        begin, end = (self._value(bound).to(kind) for bound in (loop.begin, loop.end))
        var, zero = tirx.Var(name, kind), tirx.IntImm(kind, 0)
        is_constant = type(begin) is tirx.IntImm
        if is_constant and begin.value == 0:
            start, extent, index = zero, end, var
        else:
            # The difference is taken of ordered bounds, so that an empty range cannot overflow.
            extent = tirx.max(end, begin) - begin
            # TVM starts a parallel loop at 0.
            start, index = (zero, tirx.Add(begin, var)) if loop.kind == "parallel" else (begin, var)
        visible = self._visible
        self._visible = {**visible, name: Value(index, kind)}
        body = self.body(loop.body)
        self._visible = visible
        return tirx.For(var, start, extent, tirx.ForKind["PARALLEL" if loop.kind == "parallel" else "SERIAL"], body)

    def _use(self, name: str) -> None:
        if name in self._used:
            raise Unsupported("an opaque node that the result holds twice")
        self._used.add(name)

    def _cell(self, load: ir.Expr) -> tuple[Any, list[Any]]:
        name = str(load.name)
        if (buffer := self._ledger.buffers.get(name)) is None:
            raise Unsupported("an unknown name in the result")
        least = self._ledger.index_types.get(name, "int32")
        indices = map(self._value, load.operands if buffer.ty.shape else ())
        return buffer, [index.to(least if index.type == "int32" else "int64") for index in indices]

    def _value(self, expr: ir.Expr) -> Value:
        op = expr.op
        if op == "var":
            if (value := self._visible.get(str(expr.name))) is None:
                raise Unsupported("an unknown name in the result")
            return value
        if op == "literal":
            if expr not in self._literals:
                node = (tirx.FloatImm if expr.type in FLOATS else tirx.IntImm)(expr.type, expr.value)
                self._literals[expr] = Value(node, expr.type)
            return self._literals[expr]
        if op == "load":
            return Value(tirx.BufferLoad(*self._cell(expr)), expr.type, Risk.FAULT)
        operands = [self._value(operand) for operand in expr.operands]
        if op == "call" and expr.name == "abs" and expr.type in SIGNED:
            return Value(tirx.abs(operands[0].node), operands[0].type, _risk(operands, Risk.POISON))
        if op == "extern" and expr.name in self._ledger.functions:
            return _pure_call(self._ledger.functions[expr.name], expr.type, operands)
        if op == "extern" and expr.name in self._ledger.calls:
            self._use(expr.name)
            node = self._ledger.calls[expr.name]((operand.node, operand.type) for operand in operands)
            return Value(node, "" if isinstance(node, tirx.Stmt) else type_of(node), Risk.FAULT)
        if op == "select":
            return _select(*operands)
        if op not in ("call", "extern", "verbatim") and all(operand.type in SCALARS for operand in operands):
            return _unary(expr, *operands) if len(operands) == 1 else _binary(op, *operands)
        raise Unsupported("an unknown call in the result")


def _pure_call(function: PureFunction, result: str, operands: list[Value]) -> Value:
    arguments = [operand.node for operand in operands]
    # TVM would fold it, not always to what it gives at run time, and perhaps to a 0 that it then folds wrongly.
    if not (function.is_extern or function.of_literals) and all(type(each) is tirx.FloatImm for each in arguments):
        raise Unsupported("a float function of literals in the result")
    return Value(function.make(*arguments), result, _risk(operands, Risk.FAULT if function.is_extern else Risk.NONE))


def _select(condition: Value, then: Value, otherwise: Value) -> Value:
    kind = then.type if then.type == otherwise.type else common_type(then.type, otherwise.type)
    node = _choose(condition.to("bool"), then.to(kind), otherwise.to(kind), _risk((then, otherwise)))
    return Value(node, kind, _risk((condition, then, otherwise)))


def _unary(expr: ir.Expr, a: Value) -> Value:
    op, kind = expr.op, a.type
    if op == "cast":
        least = Risk.POISON if kind in FLOATS and expr.type not in FLOATS else Risk.NONE
        # A peeled trip may hold one under a guard. TVM refuses it, even where it never runs.
        if least == Risk.POISON and type(a.node) is tirx.FloatImm and not _holds(expr.type, a.node.value):
            raise Unsupported("a cast out of range in the result")
        return Value(a.to(expr.type), expr.type, _risk([a], least))
    if op == "not":
        return Value(tirx.Not(a.to("bool")), "bool", a.risk)
    if op == "neg" and kind in FLOATS:
        return Value(tirx.Mul(a.node, tirx.FloatImm(kind, -1.0)), kind, a.risk)  # 0 - x is not -x at 0.
    if op == "neg" and kind in SIGNED:
        return Value(tirx.Sub(tirx.IntImm(kind, 0), a.node), kind, _risk([a], Risk.POISON))
    if op == "bit_not" and kind in WORDS:
        return Value(tirx.BitwiseNot(a.node), kind, a.risk)
    raise Unsupported(f"{op} of {kind} in the result")


def _logic(op: str, a: Value, b: Value) -> Value:
    x, y = a.to("bool"), b.to("bool")
    if b.risk == Risk.NONE:
        node = (tirx.And if op == "and" else tirx.Or)(x, y)
    else:
        node = _choose(x, *((y, tirx.const(False)) if op == "and" else (tirx.const(True), y)), b.risk)
    return Value(node, "bool", _risk((a, b)))


def _binary(op: str, a: Value, b: Value) -> Value:
    if op in ("and", "or"):
        return _logic(op, a, b)
    kind, risk = common_type(a.type, b.type), _risk((a, b))
    x, y = a.to(kind), b.to(kind)
    if op == "ne" and kind in FLOATS:
        return Value(tirx.Not(tirx.EQ(x, y)), "bool", risk)
    if op in _COMPARISONS:
        # TVM's LLVM back end takes two bools for floats, and the build fails.
        compared = "int32" if kind == "bool" else kind
        return Value(_COMPARISONS[op](a.to(compared), b.to(compared)), "bool", risk)
    if op in ("min", "max") and kind in FLOATS:
        return Value(_float_extremum(op, x, y), kind, risk)
    if op in ("min", "max") and kind != "bool":
        return Value((tirx.Min if op == "min" else tirx.Max)(x, y), kind, risk)
    if kind in FLOATS and op in _ARITHMETIC:
        if is_float_zero(y) or (is_float_zero(x) and op != "sub"):
            raise Unsupported("arithmetic with a float 0 in the result")
        return Value(_ARITHMETIC[op](x, y), kind, risk)
    if op in _INTEGER_ARITHMETIC and kind in (SIGNED if op in _MAY_WRAP else WORDS):
        # A peeled trip may hold one of these under a guard. TVM refuses them, even where they never run.
        if type(y) is tirx.IntImm and _is_undefined(op, kind, y.value):
            raise Unsupported("a division by 0 or a shift out of range in the result")
        may_fault = op in _DIVISIONS and not (type(y) is tirx.IntImm and y.value > 0)
        return Value(_INTEGER_ARITHMETIC[op](x, y), kind, max(risk, Risk.FAULT if may_fault else Risk.POISON))
    raise Unsupported(f"{op} of {kind} in the result")


def _holds(kind: str, number: float) -> bool:
    return kind == "bool" or np.iinfo(kind).min - 1 < number < np.iinfo(kind).max + 1


def _is_undefined(op: str, kind: str, second: int) -> bool:
    return not 0 <= second < int(kind[-2:]) if op in ("shl", "shr") else op in _DIVISIONS and second == 0


def _float_extremum(op: str, x: Any, y: Any) -> Any:
    """The IR's min and max are selects, whatever a back end makes of TVM's."""
    return tirx.Select(tirx.LT(x, y), *((x, y) if op == "min" else (y, x)))
