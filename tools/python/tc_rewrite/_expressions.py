"""Builds the expressions that Python has no operator for."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from tc_rewrite import _native, _settings
from tc_rewrite._native import Expr

Operand: TypeAlias = Expr | int | float

_NAME = re.compile(r"[^\W\d][\w.]*")


def _name(name: str) -> str:
    if not _NAME.fullmatch(_settings.text("name", name)):
        raise ValueError(f"name must be one such as 'i' or 'threadIdx.x', not {name!r}")
    return name


def var(name: str, type: str = "int32") -> Expr:
    """A variable. Two with the same name and type are the same."""
    return _native.var(_name(name), _settings.text("type", type))


def const(value: bool | int | float, type: str | None = None) -> Expr:
    """A literal. Without a type it is a bool, a float64, or the first of int32, int64 and uint64 that holds it."""
    return _native.const(value, None if type is None else _settings.text("type", type))


def load(buffer: str, indices: Operand | Iterable[Operand], type: str = "float32") -> Expr:
    """The cell `buffer[indices]`, whose elements have `type`."""
    return _native.load(_name(buffer), _settings.text("type", type), indices)


def cast(value: Operand, type: str) -> Expr:
    return _native.cast(value, _settings.text("type", type))


def select(condition: Expr, then: Operand, otherwise: Operand) -> Expr:
    """`then if condition else otherwise`. Only the chosen one is evaluated."""
    return _native.select(condition, then, otherwise)


def eq(a: Operand, b: Operand) -> Expr:
    """The predicate that the values are equal. `a == b` compares structure, and gives a Python bool."""
    return _native.binary("eq", a, b)


def ne(a: Operand, b: Operand) -> Expr:
    """The predicate that the values differ."""
    return _native.binary("ne", a, b)


def min(a: Operand, b: Operand, *more: Operand) -> Expr:
    return functools.reduce(functools.partial(_native.binary, "min"), more, _native.binary("min", a, b))


def max(a: Operand, b: Operand, *more: Operand) -> Expr:
    return functools.reduce(functools.partial(_native.binary, "max"), more, _native.binary("max", a, b))


def truncdiv(a: Operand, b: Operand) -> Expr:
    """C's `/`, which rounds an integer toward zero."""
    return _native.binary("div", a, b)


def truncmod(a: Operand, b: Operand) -> Expr:
    """C's `%`, which has the sign of `a`."""
    return _native.binary("rem", a, b)


def value_for(variable: Expr, value: Operand) -> Operand:
    """A Python number must fit the variable, where an expression converts."""
    if isinstance(value, Expr | bool) or not isinstance(variable, Expr) or "int" not in variable.type:
        return value
    return const(value, variable.type)


def substitute(expr: Operand, values: Mapping[Expr, Operand]) -> Expr:
    """Replaces variables, all at once. A value converts to its variable's type. Nothing is simplified."""
    return _native.substitute(expr, {key: value_for(key, value) for key, value in dict(values).items()})
