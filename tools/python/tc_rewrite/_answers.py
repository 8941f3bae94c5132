"""What an Analyzer answers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from tc_rewrite._native import Expr

Truth: TypeAlias = Literal["always", "never", "unknown"]


class Bounds(NamedTuple):
    """The least and greatest value, both included. One that is past int64, or is no integer's, is None."""

    min: int | None
    max: int | None


class SymbolicBounds(NamedTuple):
    """The same as expressions. One that is not known is None."""

    min: Expr | None
    max: Expr | None


Region: TypeAlias = tuple[SymbolicBounds, ...]


class BufferRegions(NamedTuple):
    """By the buffer's name, the bounds of the index on each axis."""

    reads: dict[str, Region]
    writes: dict[str, Region]
    is_complete: bool
    """False if the nest has an unknown call, which may access more."""


class Alignment(NamedTuple):
    """A value is `modulus * k + remainder`. A modulus of 1 says nothing, and one of 0 that it is `remainder`."""

    modulus: int
    remainder: int


class KnownBits(NamedTuple):
    """Masks of the bits that are always 0 and always 1, within the width of the type."""

    zeros: int
    ones: int


@dataclass(frozen=True)
class Decision:
    """It is true only if the predicate always holds."""

    truth: Truth
    counterexample: dict[Expr, bool | int | float] | None
    """Values of variables at which the facts hold and the predicate does not, if any were found."""

    def __bool__(self) -> bool:
        return self.truth == "always"


@dataclass(frozen=True)
class RewriteStep:
    """One rewrite of a part, as `--explain` shows it."""

    before: str
    after: str
    rule: str
    """Empty where the part was shown to be constant."""
    file: str
    line: int
    condition: str
    settled_by: str
    """The dearest means that the condition took: "analyses", "bounds procedure" or "Z3". May be empty."""
    facts: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """Between its steps sums are kept in normal form and constants are folded, so it may have none."""

    result: Expr
    steps: tuple[RewriteStep, ...]
    facts: tuple[str, ...]
