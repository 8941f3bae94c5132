"""The package's functions. Their options mean what the command line's do; docs/python.md lists them."""

import warnings
from collections.abc import Iterable
from typing import TypeVar, cast

from tc_rewrite import _native, _rules, _settings
from tc_rewrite._kernel import Kernel
from tc_rewrite._native import Expr
from tc_rewrite._program import Program
from tc_rewrite._results import Note, Proof, RuleCheck, RuleChecks
from tc_rewrite._settings import Dialect, Effort, LaunchSize, Overflow, Paths, Predicates, Target, Texts, Types

_UNNAMED = "<string>"
_Subject = TypeVar("_Subject", str, Expr)


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, Note, stacklevel=3)


def _unit_of(source: str | Program, settings: _native.Settings, dialect: Dialect | None) -> _native.Unit:
    if isinstance(source, str):
        return _native.parse(_UNNAMED, _settings.text("source", source), settings)
    if not isinstance(source, Program):
        raise TypeError(f"source must be the text of a program or a Program, not {type(source).__name__}")
    if settings.types:
        raise ValueError("a Program has its types already; give them to parse()")
    if dialect is not None:
        raise ValueError("a Program has its dialect already; give it to parse()")
    if source._premises is not None:
        _settings.inherit(settings, source._premises)
    return source._unit


def simplify(
    expr: _Subject,
    *,
    assume: Predicates = (),
    types: Types = None,
    dialect: Dialect | None = None,
    effort: Effort = "default",
    overflow: Overflow = "safe",
    target: Target = "generic",
    fast_math: bool = False,
    portable: bool = False,
    operators: Texts | None = None,
    rules: Paths = (),
    default_rules: bool = True,
    disable_rules: Texts = (),
    verify: bool = False,
) -> _Subject:
    """The cheapest known form of a text, as a text, or of an Expr. A variable that `types` leaves out is an int32."""
    settings = _settings.of_question(locals(), "expr")
    result, notes = _native.simplify(_settings.subject("expr", expr), settings)
    _warn(notes)
    return cast(_Subject, result)


def prove(
    predicate: str | Expr,
    *,
    assume: Predicates = (),
    types: Types = None,
    dialect: Dialect | None = None,
    overflow: Overflow = "safe",
    fast_math: bool = False,
    rules: Paths = (),
) -> Proof:
    """Asks Z3 whether `predicate` holds over the mathematical integers, wherever it does not divide by zero.

    So `overflow` makes no difference. The predicate may call the functions that `rules` define.
    """
    settings = _settings.of_question(locals(), "predicate")
    fields, notes = _native.prove(_settings.subject("predicate", predicate), settings)
    _warn(notes)
    return Proof(*fields)


def check_rules(*paths: _rules.FilePath, default_rules: bool = True, disable_rules: Texts = ()) -> RuleChecks:
    """Proves and tests the rules of the files, or with no file the built-in ones. There is one result for each rule.

    The list is true only if each of them is.
    """
    if not paths and not default_rules:
        raise ValueError("default_rules=False leaves no rules to check")
    disabled = _settings.texts("disable_rules", disable_rules)
    results = _native.check_rules(_rules.read_files(paths), bool(default_rules), disabled)
    return RuleChecks(RuleCheck(*fields) for fields in results)


def parse(
    text: str, *, name: str = _UNNAMED, types: Types = None, dialect: Dialect | None = None, rules: Paths = ()
) -> Program:
    """Reads and type-checks a program. Messages call it `name`. It may call the functions that `rules` define."""
    settings = _settings.of(locals(), "text", "name")
    return Program(_native.parse(_settings.text("name", name), _settings.text("text", text), settings))


def optimize(
    source: str | Program,
    *,
    level: int = 2,
    assume: Texts = (),
    types: Types = None,
    dialect: Dialect | None = None,
    effort: Effort = "default",
    overflow: Overflow = "safe",
    target: Target | None = None,
    fast_math: bool = False,
    no_alias: bool = False,
    portable: bool = False,
    operators: Texts | None = None,
    grid: LaunchSize = None,
    block: LaunchSize = None,
    rules: Paths = (),
    default_rules: bool = True,
    disable_rules: Texts = (),
    verify: bool = False,
) -> Program:
    """A new program that is defined wherever `source` is, and gives the same bits.

    It keeps `assume`, `no_alias`, `grid` and `block` for a later `optimize` or `compile`, but its text does not.
    """
    settings = _settings.of(locals(), "source")
    unit, notes = _native.optimize(_unit_of(source, settings, dialect), settings)
    _warn(notes)
    return Program(unit, settings)


def compile(
    source: str | Program,
    *,
    function: str | None = None,
    checked: bool = False,
    threads: bool = False,
    level: int = 2,
    assume: Texts = (),
    types: Types = None,
    dialect: Dialect | None = None,
    effort: Effort = "default",
    overflow: Overflow = "safe",
    target: Target | None = None,
    fast_math: bool = False,
    no_alias: bool = False,
    grid: LaunchSize = None,
    block: LaunchSize = None,
    rules: Paths = (),
    default_rules: bool = True,
    disable_rules: Texts = (),
    verify: bool = False,
) -> Kernel:
    """Optimizes a program and compiles its function, or the one named `function`, for this CPU.

    A `checked` kernel is the program as written, and slower: it raises Error at a bad index, division, shift, cast,
    overflow or assumption, where an unchecked one may crash.
    """
    settings = _settings.of(locals(), "source", "function", "checked")
    chosen = "" if function is None else _settings.text("function", function)
    compiled, notes = _native.compile(_unit_of(source, settings, dialect), settings, chosen, bool(checked))
    _warn(notes)
    return Kernel(compiled)
