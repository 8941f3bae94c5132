"""Reads the scalar expressions of the batch protocol into typed trees, and spells operations in that notation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

WIDENING = ("bool", "int32", "int64", "float32", "float64")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
LEVELS = ("or", "and", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
BINDING = {op: level for level, ops in enumerate(LEVELS, 1) for op in ops.split()}
SYNONYMS = {"&&": "and", "||": "or", "cinn_min": "min", "cinn_max": "max"}
ARITY = {"min": 2, "max": 2, "floordiv": 2, "floormod": 2, "select": 3} | dict.fromkeys(WIDENING, 1)
TOKEN = re.compile(r"\d[\d.]*(?:[eE][-+]?\d+)?(?:f|ll)?|[A-Za-z_][\w.]*|[<>=!]=|<<|>>|&&|\|\||\S")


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
    if op in WIDENING:
        return convert(operands[0], op)
    if op in ("and", "or", "!"):
        return Node(op, "bool", tuple(convert(operand, "bool") for operand in operands))
    guard = (convert(operands[0], "bool"),) if op == "select" else ()
    values = operands[len(guard) :]
    common = max((value.type for value in values), key=WIDENING.index)
    return Node(op, "bool" if op in COMPARISONS else common, (*guard, *(convert(value, common) for value in values)))


def number(token: str) -> Node:
    if (digits := token.removesuffix("ll")).isdigit():
        return Node("literal", "int32" if digits == token and int(digits) < 2**31 else "int64", value=int(digits))
    return Node("literal", "float32" if token.endswith("f") else "float64", value=float(token.removesuffix("f")))


class Parser:
    def __init__(self, text: str, types: Mapping[str, str]) -> None:
        self.tokens: list[str] = [SYNONYMS.get(token, token) for token in TOKEN.findall(text)]
        self.position = 0
        self.types = types

    def peek(self) -> str:
        return self.tokens[self.position] if self.position < len(self.tokens) else ""

    def take(self, expected: str | None = None) -> str:
        token = self.peek()
        if expected is not None and token != expected:
            raise UnsupportedError(f"expected {expected or 'the end'}, found {token or 'the end'}")
        self.position += 1
        return token

    def expression(self, above: int = 0) -> Node:
        left = self.operand()
        while (level := BINDING.get(self.peek(), 0)) > above:
            left = apply(self.take(), left, self.expression(level))
        return left

    def operand(self) -> Node:
        token = self.take()
        if token == "(":
            inner = self.expression()
            self.take(")")
            return inner
        if token == "-":
            inner = self.operand()
            if inner.op == "literal":
                return Node("literal", inner.type, value=-inner.value)
            if inner.type.startswith("float"):
                return apply("*", inner, Node("literal", inner.type, value=-1.0))  # 0 - x has the wrong sign at 0.
            return apply("-", Node("literal", "int32"), inner)
        if token in ("!", "~"):
            return apply(token, self.operand())
        if token[:1].isdigit():
            return number(token)
        if not re.match(r"[A-Za-z_]", token):
            raise UnsupportedError(f"expected an operand, found {token or 'the end'}")
        return self.call(token) if self.peek() == "(" else self.word(token)

    def word(self, name: str) -> Node:
        if name in ("true", "false"):
            return Node("literal", "bool", value=name == "true")
        if (declared := self.types.get(name, "int32")) not in WIDENING:
            raise UnsupportedError(f"the type {declared}")
        return Node("var", declared, name=name)

    def call(self, function: str) -> Node:
        if function not in ARITY:
            raise UnsupportedError(f"the function {function}")
        arguments = []
        for index in range(ARITY[function]):
            self.take("," if index else "(")
            arguments.append(self.expression())
        self.take(")")
        return apply(function, *arguments)


def parse(text: str, types: Mapping[str, str]) -> Node:
    parser = Parser(text, types)
    node = parser.expression()
    parser.take("")
    return node


def spell(op: str, *operands: str) -> str:
    return f"({operands[0]} {op} {operands[1]})" if op in BINDING else f"{op}({', '.join(operands)})"
