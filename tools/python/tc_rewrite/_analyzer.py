"""Questions about expressions, under the facts that a compiler pass gathers."""

import warnings
from collections.abc import Iterable, Mapping
from typing import TypeAlias, overload

from tc_rewrite import _native, _settings
from tc_rewrite._answers import (
    Alignment,
    Bounds,
    BufferRegions,
    Decision,
    Explanation,
    KnownBits,
    Region,
    RewriteStep,
    SymbolicBounds,
)
from tc_rewrite._expressions import Operand, substitute, value_for
from tc_rewrite._native import Expr
from tc_rewrite._program import Program
from tc_rewrite._results import Note
from tc_rewrite._settings import Effort, Overflow, Paths, Target, Texts

Exprs: TypeAlias = Expr | Iterable[Expr]
Indices: TypeAlias = Expr | Iterable[Expr | int]


def _region(axes: Iterable[tuple[Expr | None, Expr | None]]) -> Region:
    return tuple(SymbolicBounds(*axis) for axis in axes)


def _regions(buffers: Mapping[str, Iterable[tuple[Expr | None, Expr | None]]]) -> dict[str, Region]:
    return {name: _region(axes) for name, axes in buffers.items()}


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
        assume: Exprs = (),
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
            self._native.tell(var, value_for(var, first))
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

    def bounds_over(self, expr: Expr | int, variables: Exprs) -> SymbolicBounds:
        """Bounds that mention none of `variables`, and hold for all their values. Other variables stay."""
        return SymbolicBounds(*self._native.bounds_over(expr, variables))

    def region(self, access: Expr, variables: Exprs) -> Region:
        """`bounds_over` for each index of `access`, which is a load."""
        return _region(self._native.region(access, variables))

    def regions(self, nest: Program) -> BufferRegions:
        """What `nest` accesses over all trips of its loops, but for the buffers that it allocates."""
        if not isinstance(nest, Program):
            raise TypeError(f"nest must be a Program, not {type(nest).__name__}")
        reads, writes, is_complete = self._native.regions(nest._unit)
        return BufferRegions(_regions(reads), _regions(writes), is_complete)

    def alignment(self, expr: Expr | int) -> Alignment:
        return Alignment(*self._native.alignment(expr))

    def known_bits(self, expr: Expr | int) -> KnownBits:
        return KnownBits(*self._native.known_bits(expr))

    def stride(self, expr: Expr | int, var: Expr) -> Expr | None:
        """What `expr` gains when `var` grows by 1 within its range, if that is known and free of `var`."""
        return self._native.stride(expr, var)

    def substitute(self, expr: Operand, values: Mapping[Expr, Operand]) -> Expr:
        """The function of this name. It uses no facts."""
        return substitute(expr, values)

    def is_one_to_one(self, indices: Indices, variables: Exprs) -> bool:
        """Whether different values of `variables` are proved to give different `indices`."""
        return self._native.is_one_to_one(indices, variables)

    def inverse(self, indices: Indices, variables: Exprs, outputs: Exprs) -> tuple[Expr, ...] | None:
        """Each of `variables` in terms of `outputs`, which are new variables, one for each index. None if unknown."""
        return self._native.inverse(indices, variables, outputs)

    def decide(self, predicate: Expr) -> Decision:
        """`can_prove` for a predicate and for its opposite, and a search for a counterexample."""
        return Decision(*self._native.decide(predicate))

    def explain(self, expr: Operand) -> Explanation:
        """`simplify`, with the rules and the facts that it took."""
        result, steps, facts = self._native.explain(expr)
        return Explanation(result, tuple(RewriteStep(*step) for step in steps), facts)
