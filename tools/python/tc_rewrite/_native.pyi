import enum
from collections.abc import Sequence
from typing import Self, TypeAlias, final

from tc_rewrite._results import RuleVerdict, Verdict
from tc_rewrite.ir import Op, Stmt

VERSION: str
MAX_SOURCE_BYTES: int

_Files: TypeAlias = Sequence[tuple[bytes, bytes]]
_Notes: TypeAlias = tuple[str, ...]

class Effort(enum.Enum):
    fast = 0
    default = 1
    max = 2

class Overflow(enum.Enum):
    safe = 0
    ignore = 1

class Dialect(enum.Enum):
    cinn = 0
    plain = 1

class Target(enum.Enum):
    generic = 0
    cpu = 1
    cuda = 2

@final
class Expr:
    @property
    def op(self) -> Op: ...
    @property
    def type(self) -> str: ...
    @property
    def is_pure_call(self) -> bool: ...
    @property
    def operands(self) -> tuple[Expr, ...]: ...
    @property
    def name(self) -> str | None: ...
    @property
    def value(self) -> bool | int | float | None: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object, /) -> Self: ...

@final
class Rules: ...

@final
class Settings:
    rules: Rules
    assume: Sequence[str]
    inherited_assumptions: int
    types: Sequence[str]
    dialect: Dialect
    verify: bool
    level: int
    effort: Effort
    overflow: Overflow
    target: Target | None
    fast_math: bool
    no_alias: bool
    threads: bool
    portable: bool
    grid: Sequence[int] | None
    block: Sequence[int] | None

@final
class Unit:
    def text(self) -> str: ...
    def statements(self) -> tuple[Stmt, ...]: ...
    def cost(self, target: Target | None, weighted: bool) -> int: ...

@final
class Compiled:
    def name(self) -> str: ...
    def parameters(self) -> tuple[tuple[str, str, tuple[Expr, ...] | None], ...]: ...
    def call(self, arguments: list[object], /) -> None: ...

def included_paths(files: _Files, /) -> tuple[bytes, ...]: ...
def load_rules(files: _Files, builtin: bool, disabled: Sequence[str], /) -> Rules: ...
def check_rules(
    files: _Files, builtin: bool, disabled: Sequence[str], /
) -> list[tuple[str, str, int, RuleVerdict, str, tuple[str, ...], tuple[str, ...]]]: ...
def simplify(text: str, settings: Settings, /) -> tuple[str, _Notes]: ...
def prove(
    text: str, settings: Settings, /
) -> tuple[tuple[Verdict, dict[str, bool | int | float] | None, str], _Notes]: ...
def parse(name: str, text: str, settings: Settings, /) -> Unit: ...
def optimize(unit: Unit, settings: Settings, /) -> tuple[Unit, _Notes]: ...
def compile(unit: Unit, settings: Settings, function: str, checked: bool, /) -> tuple[Compiled, _Notes]: ...
