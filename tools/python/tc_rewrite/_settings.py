"""Checks the keyword options, and puts them in the extension's form."""

import enum
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypeVar

from tc_rewrite import _native, _rules

Dialect: TypeAlias = Literal["cinn", "plain"]
Effort: TypeAlias = Literal["fast", "default", "max"]
Overflow: TypeAlias = Literal["safe", "ignore"]
Target: TypeAlias = Literal["generic", "cpu", "cuda"]
Texts: TypeAlias = str | Iterable[str]
Predicates: TypeAlias = str | _native.Expr | Iterable[str | _native.Expr]
Paths: TypeAlias = _rules.FilePath | Iterable[_rules.FilePath]
Types: TypeAlias = Mapping[str, str] | None
LaunchSize: TypeAlias = int | Sequence[int] | None

_Choice = TypeVar("_Choice", bound=enum.Enum)
_Item = TypeVar("_Item")


def text(option: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{option} must be a str, not {type(value).__name__}")
    if not value.isascii():
        value.encode()  # A lone surrogate raises UnicodeEncodeError.
    return value


def texts(option: str, values: Texts) -> list[str]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        return [text(option, values)]
    return [text(f"each item of {option}", value) for value in values]


def several(values: _Item | Iterable[_Item]) -> list[_Item]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | bytes) else [values]


def subject(option: str, value: object) -> str | _native.Expr:
    """A text or an Expr. A bool gets the message that says what `==` does."""
    return _native.as_expr(value) if isinstance(value, _native.Expr | bool) else text(option, value)


def choice(option: str, kind: type[_Choice], word: str) -> _Choice:
    try:
        return kind[word]
    except (KeyError, TypeError):
        words = ", ".join(repr(member.name) for member in kind)
        raise ValueError(f"{option} must be one of {words}, not {word!r}") from None


def _launch_size(option: str, size: int | Sequence[int]) -> list[int]:
    extents = [operator.index(extent) for extent in (size if isinstance(size, Iterable) else [size])]
    if not 1 <= len(extents) <= 3 or not all(1 <= extent < 2**31 for extent in extents):
        raise ValueError(f"{option} must be one to three sizes from 1 to 2**31 - 1, not {size!r}")
    return [*extents, 1, 1][:3]


def _declarations(types: Mapping[str, str]) -> list[str]:
    if not isinstance(types, Mapping):
        raise TypeError(f"types must be a mapping such as {{'n': 'int64'}}, not {type(types).__name__}")
    return [f"{text('each key of types', name)}={text('each value of types', kind)}" for name, kind in types.items()]


def paths(rules: Paths) -> tuple[_rules.FilePath, ...]:
    if isinstance(rules, str | os.PathLike):
        return (rules,)
    if isinstance(rules, bytes) or not isinstance(rules, Iterable):
        raise TypeError(f"rules must be a path or several, not {type(rules).__name__}")
    return tuple(rules)


def inherit(settings: _native.Settings, premises: _native.Settings) -> None:
    """Adds what an earlier optimization took for granted."""
    settings.assume = list(dict.fromkeys([*premises.assume, *settings.assume]))
    settings.inherited_assumptions = len(set(premises.assume))
    settings.no_alias |= premises.no_alias
    for option in ("grid", "block"):
        if (earlier := getattr(premises, option)) is not None:
            if getattr(settings, option) not in (None, earlier):
                raise ValueError(f"the Program was optimized for {option}={tuple(earlier)}")
            setattr(settings, option, earlier)


def make(
    *,
    level: int = 2,
    effort: Effort = "default",
    overflow: Overflow = "safe",
    target: Target | None = None,
    fast_math: bool = False,
    no_alias: bool = False,
    threads: bool = False,
    portable: bool = False,
    operators: Texts | None = None,
    assume: Texts = (),
    types: Types = None,
    dialect: Dialect | None = None,
    rules: Paths = (),
    default_rules: bool = True,
    disable_rules: Texts = (),
    grid: LaunchSize = None,
    block: LaunchSize = None,
    verify: bool = False,
) -> _native.Settings:
    if level not in (0, 1, 2):
        raise ValueError(f"level must be 0, 1 or 2, not {level!r}")
    settings = _native.Settings()
    settings.level = int(level)
    settings.effort = choice("effort", _native.Effort, effort)
    settings.overflow = choice("overflow", _native.Overflow, overflow)
    settings.fast_math = bool(fast_math)
    settings.no_alias = bool(no_alias)
    settings.threads = bool(threads)
    settings.verify = bool(verify)
    settings.assume = texts("assume", assume)
    settings.portable = bool(portable)
    if operators is not None:
        settings.allow_operators(",".join(texts("operators", operators)))
    if dialect is not None:
        settings.dialect = choice("dialect", _native.Dialect, dialect)
    if target is not None:
        settings.target = choice("target", _native.Target, target)
    if types is not None:
        settings.types = _declarations(types)
    if grid is not None:
        settings.grid = _launch_size("grid", grid)
    if block is not None:
        settings.block = _launch_size("block", block)
    settings.rules = _rules.load(paths(rules), bool(default_rules), texts("disable_rules", disable_rules))
    return settings


def of(arguments: dict[str, Any], *others: str) -> _native.Settings:
    """All of a function's `arguments` but the `others` are options."""
    return make(**{name: value for name, value in arguments.items() if name not in others})


def of_question(arguments: dict[str, Any], other: str) -> _native.Settings:
    """The same for a question about one expression, whose assumptions may be expressions too."""
    settings = of(arguments, other, "assume")
    predicates = [subject("each item of assume", each) for each in several(arguments["assume"])]
    settings.assume = [each for each in predicates if isinstance(each, str)]
    settings.facts = [each for each in predicates if not isinstance(each, str)]
    return settings
