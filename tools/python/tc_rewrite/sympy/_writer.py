"""Writes a result with the kinds of function that the question came in."""

import sys
from typing import Any

import sympy

from tc_rewrite._analyzer import Analyzer
from tc_rewrite._native import Expr
from tc_rewrite.sympy._functions import TORCH, torch_name

_OPERATORS = {
    "mul": sympy.Mul,
    "eq": sympy.Eq,
    "ne": sympy.Ne,
    "lt": sympy.Lt,
    "le": sympy.Le,
    "gt": sympy.Gt,
    "ge": sympy.Ge,
}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "eq": sympy.Equivalent, "ne": sympy.Xor}


class Unwritable(Exception):
    """SymPy has no form for an operation."""


class Writer:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self.originals: dict[Expr, Any] = {}
        """The trees of the variables, and of the parts that need not be made anew."""
        self.kinds: set[type] = set()
        """The classes that the question has."""
        self._written: dict[Expr, Any] = {}

    def write(self, e: Expr) -> Any:
        if e in self.originals:
            return self.originals[e]
        if e not in self._written:
            self._written[e] = self._make(e)
        return self._written[e]

    def _torch(self, name: str, rival: type) -> Any:
        """PyTorch's function if the question has any of PyTorch's, unless it has only SymPy's `rival` of this one."""
        names = {torch_name(kind) for kind in self.kinds} - {None}
        return getattr(sys.modules[TORCH], name) if name in names or (names and rival not in self.kinds) else None

    def _has_torch(self, name: str) -> bool:
        return any(torch_name(kind) == name for kind in self.kinds)

    def _make(self, e: Expr) -> Any:
        op, operands = e.op, e.operands
        if op == "literal":
            return sympy.sympify(e.value)
        if op in ("add", "sub", "neg"):
            return self._sum(e)
        if op in ("div", "rem") and not self._is_natural(*operands):
            raise Unwritable
        if op in ("floordiv", "div"):
            return self._quotient(*operands)
        if op in ("floormod", "rem"):
            return self._remainder(*operands)
        parts = [self.write(operand) for operand in operands]
        if op == "select":
            return sympy.ITE(*parts) if e.type == "bool" else self._choice(*parts)
        if any(operand.type == "bool" for operand in operands):
            if op in _CONNECTIVES and all(operand.type == "bool" for operand in operands):
                return _CONNECTIVES[op](*parts)
        elif op in _OPERATORS:
            return _OPERATORS[op](*parts)
        elif op in ("min", "max"):
            plain = getattr(sympy, op.title())
            return (self._torch(op.title(), plain) or plain)(*parts)
        elif op == "call" and e.name == "abs":
            return sympy.Abs(*parts)
        if op == "cast" and e.type == "int64":
            return self._choice(parts[0], 1, 0) if operands[0].type == "bool" else parts[0]
        raise Unwritable

    def _sum(self, e: Expr) -> Any:
        terms, pending = [], [(1, e)]
        while pending:
            sign, part = pending.pop()
            if part.op in ("add", "sub", "neg"):
                pending += [(sign, first) for first in part.operands[:-1]]
                pending.append((sign if part.op == "add" else -sign, part.operands[-1]))
            elif part.type == "bool":
                raise Unwritable
            else:
                terms.append(self.write(part) if sign > 0 else -self.write(part))
        return sympy.Add(*terms)

    def _is_natural(self, base: Expr, *divisors: Expr) -> bool:
        """Whether all ways to round agree."""
        return all(map(self._analyzer.can_prove, [base >= 0, *(divisor >= 0 for divisor in divisors)]))

    def _quotient(self, a: Expr, b: Expr) -> Any:
        if floordiv := self._torch("FloorDiv", sympy.floor):
            # It merges nested quotients, which is wrong for a negative divisor.
            return floordiv(self.write(a), self.write(b), evaluate=self._analyzer.can_prove(b >= 0))
        return sympy.floor(self.write(a) / self.write(b))

    def _remainder(self, a: Expr, b: Expr) -> Any:
        # Generated code computes `ModularIndexing` and PyTorch's `Mod` with C's `%`.
        if self._has_torch("ModularIndexing"):
            base, *divisor = a.operands if a.op in ("floordiv", "div") else (a,)
            if self._is_natural(base, *divisor, b):
                written = self.write(divisor[0]) if divisor else 1
                return sys.modules[TORCH].ModularIndexing(self.write(base), written, self.write(b))
        if self._has_torch("Mod") and self._is_natural(a, b):
            return sys.modules[TORCH].Mod(self.write(a), self.write(b))
        remainder, dividend = self._torch("PythonMod", sympy.Mod) or sympy.Mod, self.write(a)
        # When SymPy 1.14 evaluates `Mod(y * Mod(x, 3), 7)`, as after `subs` or a pickle, it squares the inner one.
        if (
            remainder is sympy.Mod
            and dividend.is_Mul
            and any(isinstance(factor, sympy.Mod) for factor in dividend.args)
        ):
            raise Unwritable
        # SymPy's own evaluation of nested remainders is slow, and finds nothing that is left.
        return remainder(dividend, self.write(b), evaluate=False)

    def _choice(self, condition: Any, then: Any, otherwise: Any) -> Any:
        if where := self._torch("Where", sympy.Piecewise):
            return where(condition, then, otherwise)
        return sympy.Piecewise((then, condition), (otherwise, True))
