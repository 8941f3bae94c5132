"""What the functions of SymPy and PyTorch mean on integers. PyTorch's are known by name, so it is never imported."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import sympy

from tc_rewrite import _expressions
from tc_rewrite._native import Expr

TORCH = "torch.utils._sympy.functions"

Meaning: TypeAlias = Callable[..., Expr]


def folding(combine: Meaning) -> Meaning:
    return lambda *operands: functools.reduce(combine, operands)


def ceildiv(a: Expr, b: Expr) -> Expr:
    return -(-a // b)


_SYMPY: dict[Any, Meaning] = {
    sympy.Add: folding(operator.add),
    sympy.Mul: folding(operator.mul),
    sympy.Mod: operator.mod,
    sympy.Min: folding(_expressions.min),
    sympy.Max: folding(_expressions.max),
    sympy.Abs: abs,
}

# `Where` takes a condition, so it is read beside `Piecewise`. `CeilDiv`, `LShift` and `RShift` turn into these as they
# are made. `Mod` has no value for negative operands.
_TORCH: dict[str, Meaning] = {
    "FloorDiv": operator.floordiv,
    "CleanDiv": operator.floordiv,
    "ModularIndexing": lambda base, divisor, modulus: (base if divisor.value == 1 else base // divisor) % modulus,
    "Mod": operator.mod,
    "PythonMod": operator.mod,
    "Min": folding(_expressions.min),
    "Max": folding(_expressions.max),
}

COMPARISONS: dict[Any, Meaning] = {
    sympy.Eq: _expressions.eq,
    sympy.Ne: _expressions.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
}

CONNECTIVES: dict[Any, Meaning] = {
    sympy.And: folding(operator.and_),
    sympy.Or: folding(operator.or_),
    sympy.Not: operator.invert,
    sympy.Xor: folding(_expressions.ne),
    sympy.Implies: lambda premise, conclusion: ~premise | conclusion,
    sympy.ITE: _expressions.select,
}


def torch_name(kind: type) -> str | None:
    return kind.__name__ if kind.__module__ == TORCH else None


def meaning_of(kind: type) -> Meaning | None:
    """For a function from integers to an integer."""
    name = torch_name(kind)
    return _SYMPY.get(kind) if name is None else _TORCH.get(name)
