"""Reads the scalar expressions of the batch protocol into typed trees, and spells operations in that notation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import tc_rewrite

WIDENING = ("bool", "int32", "int64", "float32", "float64")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
FUNCTIONS = ("min", "max", "floordiv", "floormod", "select")
# fmt: off
SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "and": "and", "or": "or", "not": "!",
    "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
    "bit_and": "&", "bit_or": "|", "bit_xor": "^", "bit_not": "~", "shl": "<<", "shr": ">>",
}
# fmt: on
VARIABLE = re.compile(r"(?<![\w.])(?!(?:and|or|true|false)\b)[A-Za-z_][\w.]*+(?!\s*\()")


class UnsupportedError(Exception):
    """The expression is malformed, or has a form that the peer lacks."""


@dataclass(frozen=True)
class Node:
    """`op` is an operator, a function, "cast", "literal" or "var". The operands of an operator have one type."""

    op: str
    type: str
    operands: tuple["Node", ...] = ()
    value: int | float = 0
    name: str = ""


def convert(node: Node, to: str) -> Node:
    if node.type == to:
        return node
    if to == "bool":
        return apply("!=", node, Node("literal", node.type))
    if node.op == "literal" and (node.type, to) == ("int32", "int64"):
        return Node("literal", to, value=node.value)
    return Node("cast", to, (node,))


def apply(op: str, *operands: Node) -> Node:
    """Makes the implicit conversions explicit."""
    if op in ("and", "or", "!"):
        return Node(op, "bool", tuple(convert(operand, "bool") for operand in operands))
    guard = (convert(operands[0], "bool"),) if op == "select" else ()
    values = operands[len(guard) :]
    common = max((value.type for value in values), key=WIDENING.index)
    return Node(op, "bool" if op in COMPARISONS else common, (*guard, *(convert(value, common) for value in values)))


def negated(node: Node) -> Node:
    if node.op == "literal":
        return Node("literal", node.type, value=-node.value)
    if node.type.startswith("float"):
        return apply("*", node, Node("literal", node.type, value=-1.0))  # 0 - x has the wrong sign at 0.
    return apply("-", Node("literal", "int32"), node)


def node_of(expr: tc_rewrite.ir.Expr) -> Node:
    if expr.type not in WIDENING:
        raise UnsupportedError(f"the type {expr.type}")
    if expr.op in ("literal", "var"):
        return Node(expr.op, expr.type, value=0 if expr.value is None else expr.value, name=expr.name or "")
    operands = [node_of(operand) for operand in expr.operands]
    if expr.op == "cast":
        return convert(operands[0], expr.type)
    if expr.op == "neg":
        return negated(operands[0])
    if expr.op not in (*SYMBOLS, *FUNCTIONS):
        raise UnsupportedError(f"the {expr.op} of {expr.name}")
    return apply(SYMBOLS.get(expr.op, expr.op), *operands)


def parse(text: str, types: Mapping[str, str]) -> Node:
    """The package reads only programs, so the expression is wrapped in a call, with all its variables declared."""
    try:
        program = tc_rewrite.parse(f"query({text})", types=dict.fromkeys(VARIABLE.findall(text), "int32") | dict(types))
    except tc_rewrite.Error as error:
        raise UnsupportedError(error.cause) from error
    match program.statements:
        case (tc_rewrite.ir.Evaluate(call),) if len(call.operands) == 1:
            return node_of(call.operands[0])
    raise UnsupportedError("not one expression")


def spell(op: str, *operands: str) -> str:
    is_infix = op in SYMBOLS.values() and len(operands) == 2
    return f"({operands[0]} {op} {operands[1]})" if is_infix else f"{op}({', '.join(operands)})"
