"""Questions about expressions, under the facts that a compiler pass gathers."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple, overload

from tc_rewrite import _native, _settings
from tc_rewrite._expressions import Operand
from tc_rewrite._native import Expr
from tc_rewrite._results import Note
from tc_rewrite._settings import Effort, Overflow, Paths, Target, Texts


class Bounds(NamedTuple):
    """The least and greatest value, both included. One that is past int64, or is no integer's, is None."""

    min: int | None
    max: int | None


class Assumption:
    """Holds a fact for the length of a `with` block."""

    def __init__(self, analyzer: _native.Analyzer, predicate: Expr) -> None:
        self._analyzer = analyzer
        self._predicate = predicate
        self._numbers: list[int] = []
        self._was_entered = False

    def __enter__(self) -> None:
        self._was_entered = True
        self._numbers.append(self._analyzer.tell(self._predicate))

    def __exit__(self, *_: object) -> None:
        self._analyzer.retract(self._numbers.pop())

    def __del__(self) -> None:
        if not self._was_entered:
            warnings.warn(f"assume({self._predicate}) has no effect outside a with statement", Note, stacklevel=2)


class Analyzer:
    """Each answer holds wherever the expression is defined and the facts hold. Threads share its facts."""

    def __init__(
        self,
        *,
        assume: Expr | Iterable[Expr] = (),
        effort: Effort = "default",
        overflow: Overflow = "safe",
        target: Target = "generic",
        fast_math: bool = False,
        portable: bool = False,
        operators: Texts | None = None,
        rules: Paths = (),
        default_rules: bool = True,
        disable_rules: Texts = (),
    ) -> None:
        self._native = _native.Analyzer(_settings.of(locals(), "self", "assume"))
        for predicate in _settings.several(assume):
            self._native.tell(predicate)

    @overload
    def bind(self, var: Expr, value: Operand, /) -> None: ...
    @overload
    def bind(self, var: Expr, begin: Expr | int, end: Expr | int, /) -> None: ...
    def bind(self, var: Expr, first: Operand, end: Expr | int | None = None, /) -> None:
        """From now on `var` has a value, or runs over `begin <= var < end`. What was known of it is forgotten."""
        if end is None:
            self._native.tell(var, first)
        else:
            self._native.tell(var, first, end)

    def assume(self, predicate: Expr) -> Assumption:
        """For `with analyzer.assume(i < n):`."""
        return Assumption(self._native, _native.as_expr(predicate))

    def simplify(self, expr: Operand) -> Expr:
        """The cheapest known form of `expr`, in the same type."""
        return self._native.simplify(expr)

    def can_prove(self, predicate: Expr) -> bool:
        """False means unknown, and not that the opposite holds."""
        return self._native.can_prove(predicate)

    def bounds(self, expr: Expr | int) -> Bounds:
        """Where nothing more is known, they are those of the type."""
        return Bounds(*self._native.bounds(expr))
