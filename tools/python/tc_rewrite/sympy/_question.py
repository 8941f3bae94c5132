"""Reads SymPy's trees. A part that has no meaning here becomes a variable, of which SymPy's assumptions are facts."""

import contextlib
import operator
from collections.abc import Iterator
from typing import Any

import sympy
from sympy.core.function import Application
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean, BooleanAtom

from tc_rewrite import _native
from tc_rewrite._analyzer import Analyzer
from tc_rewrite._expressions import const, eq, ne, select, var
from tc_rewrite._native import Expr
from tc_rewrite.sympy import _functions
from tc_rewrite.sympy._writer import Unwritable, Writer

_GREATEST_EXPONENT = 16
# These bind no symbol, as `Sum` and `Derivative` do, so the facts hold of their arguments.
_TRANSPARENT = (Application, Relational, ExprCondPair, sympy.Add, sympy.Mul, sympy.Pow, sympy.Indexed)


class Question:
    def __init__(self, analyzer: Analyzer, facts: contextlib.ExitStack) -> None:
        self._analyzer = analyzer
        self._facts = facts
        self._writer = Writer(analyzer)
        self._integers: dict[Any, Expr | None] = {}
        self._truths: dict[Any, Expr] = {}
        self._simplified: dict[Any, Any] = {}
        self._variables = 0
        self._guards = 0
        # Whether the arguments of an unknown function have changed, so that the trees around it are out of date.
        self._has_rewritten = False

    def limit(self, subject: Any, low: Any, high: Any) -> None:
        if (value := self._integer(subject)) is None:
            return
        for end, inward, compare in ((low, sympy.ceiling, operator.ge), (high, sympy.floor, operator.le)):
            if end is None or (end.is_number and not (end.is_Rational or end.is_Float)):
                continue
            if (bound := self._integer(inward(end) if end.is_number and not end.is_Integer else end)) is not None:
                self._learn(compare(value, bound))

    def assume(self, predicate: Any) -> None:
        self._learn(self._truth(predicate))

    def can_prove(self, predicate: Any) -> bool:
        return self._analyzer.can_prove(self._truth(predicate))

    def simplify(self, e: Any) -> Any:
        if e not in self._simplified:
            is_predicate = isinstance(e, Boolean) and not isinstance(e, sympy.Expr)
            read = self._truth(e) if is_predicate else self._integer(e)
            try:
                made = (
                    self._with_simple_arguments(e)
                    if read is None
                    else self._writer.write(self._analyzer.simplify(read))
                )
            except (Unwritable, ZeroDivisionError):
                made = e
            self._simplified[e] = made
        return self._simplified[e]

    def _learn(self, fact: Expr) -> None:
        self._facts.enter_context(self._analyzer.assume(fact))

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        self._guards += 1
        yield
        self._guards -= 1

    def _with_simple_arguments(self, e: Any) -> Any:
        if not isinstance(e, _TRANSPARENT):
            return e
        with self._guarded():
            arguments = tuple(self.simplify(argument) for argument in e.args)
        if arguments == e.args:
            return e
        self._has_rewritten = True
        # Under a guard, a divisor may have become 0.
        made = e.func(*arguments)
        return e if made.has(sympy.zoo, sympy.nan) else made

    def _remember(self, read: Expr, e: Any) -> None:
        # What is under a guard may have no value elsewhere.
        if self._guards == 0 and not self._has_rewritten and read.operands:
            self._writer.originals[read] = e

    def _integer(self, e: Any) -> Expr | None:
        """None unless `e` is known to be an integer."""
        if e not in self._integers:
            self._writer.kinds.add(type(e))
            read = self._arithmetic(e)
            if read is not None:
                self._remember(read, e)
            # SymPy takes some products of fractions for integers that are none.
            elif isinstance(e, sympy.Expr) and not (e.is_Add or e.is_Mul) and e.is_integer:
                read = self._unknown_integer(e)
            self._integers[e] = read
        return self._integers[e]

    def _apply(self, meaning: _functions.Meaning, arguments: Any) -> Expr | None:
        operands = [self._integer(argument) for argument in arguments]
        return None if any(operand is None for operand in operands) else meaning(*operands)

    def _arithmetic(self, e: Any) -> Expr | None:
        kind = type(e)
        if isinstance(e, sympy.Integer):
            return const(int(e), "int64") if abs(int(e)) < 2**63 else None
        if meaning := _functions.meaning_of(kind):
            return self._apply(meaning, e.args)
        if kind in (sympy.floor, sympy.ceiling):
            quotient = operator.floordiv if kind is sympy.floor else _functions.ceildiv
            return self._apply(quotient, e.args[0].as_numer_denom())
        name = _functions.torch_name(kind)
        if kind is sympy.Pow or name == "PowByNatural":
            base, exponent = e.args
            is_small = exponent.is_Integer and 0 <= int(exponent) <= _GREATEST_EXPONENT
            return self._apply(lambda factor: factor ** int(exponent), [base]) if is_small else None
        if name == "Where":
            return self._choice([(e.args[1], e.args[0])], e.args[2])
        if kind is sympy.Piecewise and e.args[-1].cond is sympy.true:
            return self._choice([pair.args for pair in e.args[:-1]], e.args[-1].expr)
        return None

    def _choice(self, cases: list[Any], otherwise: Any) -> Expr | None:
        with self._guarded():
            made = self._integer(otherwise)
            for value, condition in reversed(cases):
                then = self._integer(value)
                made = None if made is None or then is None else select(self._truth(condition), then, made)
        return made

    def _unknown_integer(self, e: Any) -> Expr:
        self._variables += 1
        value = _native.unbounded_var(self._variables)
        self._writer.originals[value] = self._with_simple_arguments(e)
        if e.is_nonnegative:
            self._learn(value >= (1 if e.is_positive else 0))
        if e.is_nonpositive:
            self._learn(value <= (-1 if e.is_negative else 0))
        if e.is_nonzero and not (e.is_positive or e.is_negative):
            self._learn(ne(value, 0))
        if e.is_even or e.is_odd:
            self._learn(eq(value % 2, 1 if e.is_odd else 0))
        return value

    def _truth(self, e: Any) -> Expr:
        if e not in self._truths:
            read = self._logic(e)
            if read is None:
                self._variables += 1
                read = var(f"p{self._variables}", "bool")
                self._writer.originals[read] = self._with_simple_arguments(e)
            self._remember(read, e)
            self._truths[e] = read
        return self._truths[e]

    def _logic(self, e: Any) -> Expr | None:
        if isinstance(e, BooleanAtom):
            return const(bool(e))
        if comparison := _functions.COMPARISONS.get(type(e)):
            return self._apply(comparison, e.args)
        if connective := _functions.CONNECTIVES.get(type(e)):
            with self._guarded():
                return connective(*map(self._truth, e.args))
        return None
