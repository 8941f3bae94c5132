"""TVM's `Analyzer.simplify` behind the batch protocol. Each line gets a new Analyzer, which is made off the clock."""

import contextlib
import math
import time

import tvm
from notation import Node, UnsupportedError, spell
from protocol import serve
from tvm import tirx

# fmt: off
CLASSES = {
    "+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Mod", "floordiv": "FloorDiv", "floormod": "FloorMod",
    "min": "Min", "max": "Max", "==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE",
    "and": "And", "or": "Or", "!": "Not", "select": "Select",
    "<<": "LShift", ">>": "RShift", "&": "BitwiseAnd", "|": "BitwiseOr", "^": "BitwiseXor", "~": "BitwiseNot",
}
# fmt: on
OPERATORS = {name: op for op, name in CLASSES.items()}
FIELDS = {"select": ("condition", "true_value", "false_value"), "!": ("a",), "~": ("a",)}


def build(node: Node, variables: dict[str, tirx.Var]) -> tirx.Expr:
    """Uses the node constructors, since TVM's operators would fold constants before the clock starts."""
    if node.op == "var":
        return variables.setdefault(node.name, tirx.Var(node.name, node.type))
    if node.op == "literal":
        return tirx.const(node.value, node.type)
    operands = [build(operand, variables) for operand in node.operands]
    return tirx.Cast(node.type, *operands) if node.op == "cast" else getattr(tirx, CLASSES[node.op])(*operands)


def text_of(expr: tirx.Expr) -> str:
    kind, dtype = type(expr).__name__, str(expr.ty.dtype)
    if kind == "Var":
        return str(expr.name)
    if kind == "IntImm" and dtype == "bool":
        return "true" if expr.value else "false"
    if kind == "IntImm":
        return f"{expr.value}{'ll' if dtype == 'int64' else ''}"
    if kind == "FloatImm" and math.isfinite(expr.value):
        return f"{float(expr.value)!r}{'f' if dtype == 'float32' else ''}"
    if kind == "Cast":
        return spell(dtype, text_of(expr.value))
    if kind not in OPERATORS:
        raise UnsupportedError(f"a result with {kind}")
    op = OPERATORS[kind]
    return spell(op, *(text_of(getattr(expr, field)) for field in FIELDS.get(op, ("a", "b"))))


def simplify(node: Node, assumptions: list[Node]) -> tuple[str, float]:
    variables: dict[str, tirx.Var] = {}
    expr = build(node, variables)
    analyzer = tvm.sym.Analyzer()
    scopes = [analyzer.constraint_scope(build(assumption, variables)) for assumption in assumptions]
    with contextlib.ExitStack() as stack:
        start = time.perf_counter()
        for scope in scopes:
            stack.enter_context(scope)
        result = analyzer.simplify(expr)
        seconds = time.perf_counter() - start
    return text_of(result), seconds


if __name__ == "__main__":
    serve(simplify, (RuntimeError, TypeError))
