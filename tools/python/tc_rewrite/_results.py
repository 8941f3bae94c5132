"""What the functions raise, warn of and return."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["proved", "refuted", "undecided"]
RuleVerdict: TypeAlias = Literal["proved", "refuted", "never_applies", "undecided"]


class Error(Exception):
    """Rejected input. `str(error)` is the whole message, with the line and a caret where there is one."""

    def __init__(
        self, message: str, cause: str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(message)
        self.cause: str = message if cause is None else cause
        self.line = line
        self.column = column


class Note(UserWarning):
    """What the command line says on standard error: an inferred shape, an undecided rewrite, an idle assumption."""


@dataclass(frozen=True)
class Proof:
    """The answer of `prove`. It is true only if the claim is proved."""

    verdict: Verdict
    counterexample: dict[str, bool | int | float] | None
    """If refuted, the value of each variable, and of each cell under a key such as `x[3]`."""
    message: str

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class RuleCheck:
    """What `check_rules` found of one rule. It is true only if the rule is proved and has no errors."""

    name: str
    file: str
    line: int
    verdict: RuleVerdict
    detail: str
    """Unless proved, the counterexample or the reason."""
    errors: tuple[str, ...]
    """Faults besides the proof, such as an example on which the rule does not fire."""
    warnings: tuple[str, ...]
    holds_if: str = ""
    """If refuted, a condition under which it is proved. Empty if none was found."""

    def __bool__(self) -> bool:
        return self.verdict == "proved" and not self.errors


class RuleChecks(list[RuleCheck]):
    """The answer of `check_rules`. Unlike other lists, it is true only if each of its items is."""

    def __bool__(self) -> bool:
        return all(self)
