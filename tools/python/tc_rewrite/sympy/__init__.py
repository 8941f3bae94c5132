"""Simplifies SymPy's integer expressions, and proves claims about them. docs/python.md has the rules."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sympy

from tc_rewrite import _settings
from tc_rewrite._analyzer import Analyzer
from tc_rewrite._settings import Effort, Texts
from tc_rewrite.sympy._question import Question

__all__ = ["can_prove", "simplify"]

# Every host has these. The others, such as `min` and `select`, stay only where the input has them.
_USUAL_OPERATORS = "add,sub,mul,neg,floordiv,floormod,eq,ne,lt,le,gt,ge,and,or,not"


@functools.lru_cache(maxsize=16)
def _idle_analyzers(_effort: Effort, _operators: tuple[str, ...]) -> list[Analyzer]:
    """They have no facts. One that has started Z3 is worth keeping."""
    return []


def _expression(value: Any) -> Any:
    if isinstance(value, bool):
        raise TypeError("a Python bool is no expression: a == b and a != b compare structure, so write Eq or Ne")
    if isinstance(value, sympy.Basic):
        return value
    if isinstance(value, int | float):
        return sympy.sympify(value)
    raise TypeError(f"expected a SymPy expression, not {type(value).__name__}")


def _predicate(value: Any) -> Any:
    if not isinstance(_expression(value), sympy.logic.boolalg.Boolean) or getattr(value, "is_number", False):
        raise TypeError(f"expected a predicate such as i < n, not {value}")
    return value


@contextlib.contextmanager
def _question(ranges: Any, assume: Any, effort: Effort, operators: Texts) -> Iterator[Question]:
    if not isinstance(ranges, Mapping | None):
        raise TypeError(f"ranges must be a mapping such as {{i: (0, n - 1)}}, not {type(ranges).__name__}")
    names = tuple(_settings.texts("operators", operators))
    idle = _idle_analyzers(effort, names)
    try:
        analyzer = idle.pop()
    except IndexError:
        analyzer = Analyzer(effort=effort, overflow="ignore", operators=names)
    with contextlib.ExitStack() as facts:
        question = Question(analyzer, facts)
        for symbol, ends in (ranges or {}).items():
            if not isinstance(ends, Iterable):
                raise TypeError(f"the range of {symbol} must be a pair (low, high), not {ends!r}")
            low, high = ends
            question.limit(_expression(symbol), *(None if end is None else _expression(end) for end in (low, high)))
        for predicate in _settings.several(assume):
            question.assume(_predicate(predicate))
        yield question
    idle.append(analyzer)


def simplify(
    expr: Any,
    ranges: Mapping[Any, tuple[Any, Any]] | None = None,
    *,
    assume: Any | Iterable[Any] = (),
    effort: Effort = "default",
    operators: Texts | None = None,
) -> Any:
    """An expression that equals `expr` wherever that is defined, or `expr` itself if none is cheaper.

    `ranges` maps a symbol to its least and greatest value, each a number, an expression or None.
    """
    with _question(ranges, assume, effort, _USUAL_OPERATORS if operators is None else operators) as question:
        return question.simplify(_expression(expr))


def can_prove(
    predicate: Any,
    ranges: Mapping[Any, tuple[Any, Any]] | None = None,
    *,
    assume: Any | Iterable[Any] = (),
    effort: Effort = "default",
) -> bool:
    """Whether `predicate` is shown to hold wherever it is defined. False means unknown."""
    with _question(ranges, assume, effort, _USUAL_OPERATORS) as question:
        return question.can_prove(_predicate(predicate))
