"""The read-only nodes of a Program. Each stays valid for as long as it is held, and compares by structure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from tc_rewrite._native import Expr

__all__ = [
    "Allocate",
    "Assume",
    "Binding",
    "Block",
    "Evaluate",
    "Expr",
    "For",
    "Function",
    "If",
    "Let",
    "LoopKind",
    "Op",
    "Parameter",
    "PolyFor",
    "ScheduleBlock",
    "Stmt",
    "Store",
    "Wrapper",
]

# fmt: off
Op: TypeAlias = Literal[
    "literal", "var", "load", "cast", "neg", "not", "bit_not",
    "add", "sub", "mul", "div", "rem", "floordiv", "floormod", "min", "max",
    "bit_and", "bit_or", "bit_xor", "shl", "shr",
    "eq", "ne", "lt", "le", "gt", "ge", "and", "or", "select",
    "call", "extern", "verbatim",
]
# fmt: on
LoopKind: TypeAlias = Literal["plain", "serial", "default", "parallel", "unroll", "vectorize", "thread_bind"]


@dataclass(frozen=True, slots=True)
class Binding:
    var: Expr
    value: Expr


@dataclass(frozen=True, slots=True)
class Parameter:
    """A buffer, or with no shape a scalar. In an untyped header its type is "unknown"."""

    name: str
    type: str
    shape: tuple[Expr, ...] | None


@dataclass(frozen=True, slots=True)
class For:
    """Runs `begin <= var < end`. `argument` is a thread axis such as "blockIdx.x", a vector width, or empty."""

    var: Expr
    begin: Expr
    end: Expr
    kind: LoopKind
    argument: str
    body: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class PolyFor:
    """Runs from `begin` while `condition` holds, adding `step` after each trip."""

    var: Expr
    begin: Expr
    condition: Expr
    step: Expr
    parallel: bool
    body: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class If:
    """`otherwise` is empty if there is no `else`."""

    condition: Expr
    then: tuple[Stmt, ...]
    otherwise: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class Let:
    """Names a value, converted to the type of `var`, for the statements after it. A bare declaration has no value."""

    var: Expr
    value: Expr | None


@dataclass(frozen=True, slots=True)
class Allocate:
    """A dense row-major buffer, for the statements after it. `type` is that of its elements."""

    name: str
    type: str
    shape: tuple[Expr, ...]
    shared: bool


@dataclass(frozen=True, slots=True)
class Store:
    """`target` is a "load" that names the cell, or a "verbatim" form. `value` converts to its type."""

    target: Expr
    value: Expr


@dataclass(frozen=True, slots=True)
class Evaluate:
    value: Expr


@dataclass(frozen=True, slots=True)
class Assume:
    condition: Expr


@dataclass(frozen=True, slots=True)
class Block:
    """A scope of its own."""

    body: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class ScheduleBlock:
    """All the bindings' values are evaluated before any name is bound. The annotations are lines, as written."""

    name: str
    bindings: tuple[Binding, ...]
    annotations: tuple[str, ...]
    body: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    body: tuple[Stmt, ...]


@dataclass(frozen=True, slots=True)
class Wrapper:
    """`Module name { ... }` or `Expr 0 { ... }`."""

    heading: str
    body: tuple[Stmt, ...]


Stmt: TypeAlias = (
    For | PolyFor | If | Let | Allocate | Store | Evaluate | Assume | Block | ScheduleBlock | Function | Wrapper
)
