"""What the text of a function leaves out, and the way back to TVM needs.

Whatever has no equal in the IR, and is no pure function of scalars, is written as a call `tvm_N(holes...)`.
The optimizer keeps such a call in place and in order, assumes that it touches all memory and may not return, and
simplifies its arguments.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import tvm_ffi
from tvm import tirx

from tc_rewrite.tvm._types import identity

# Makes a TVM node again, taking from the iterator a TVM node and its type for each hole. A scope also takes its body.
Rebuild: TypeAlias = Callable[[Iterator[tuple[Any, str]]], Any]


class Unsupported(Exception):
    """The function has no faithful conversion. The message is the reason, without names, so that it can be counted."""


class PureFunction(NamedTuple):
    make: Callable[..., Any]
    is_extern: bool  # It may fault, and TVM never folds it.
    of_literals: bool  # TVM's own function had only literals for arguments.


@dataclass
class Ledger:
    # Expressions and statements, by the name of their call.
    calls: dict[str, Rebuild] = field(default_factory=dict)
    # `if (tvm_N()) { body }` stands for a statement that runs its body any number of times. These wrap a new body.
    scopes: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    # The functions that the text declares pure, by name.
    functions: dict[str, PureFunction] = field(default_factory=dict)
    parameters: dict[str, Any] = field(default_factory=dict)
    buffers: dict[str, Any] = field(default_factory=dict)
    # The widest type that indexed each buffer that is not flat. TVM will compute the offset in it.
    index_types: dict[str, str] = field(default_factory=dict)
    # The lets that TVM had, unlike those that the optimizer adds.
    lets: set[str] = field(default_factory=set)

    def next_call(self) -> str:
        return f"tvm_{len(self.calls) + len(self.scopes)}"

    def call(self, rebuild: Rebuild, holes: list[str]) -> str:
        name = self.next_call()
        self.calls[name] = rebuild
        return f"{name}({', '.join(holes)})"

    def scope(self, wrap: Callable[[Any], Any]) -> str:
        name = self.next_call()
        self.scopes[name] = wrap
        return f"{name}()"


class Names:
    """Gives each variable a name of its own, and notes those that TVM must get back as the very same variable."""

    def __init__(self, pinned: set[int]) -> None:
        self.pinned = pinned
        self.visible: dict[int, str] = {}
        # The variables that the optimizer may rename, split or remove. If one is pinned, the text is written again.
        self.replaceable: set[int] = set()
        self._count = 0

    def fresh(self, hint: str) -> str:
        self._count += 1
        stem = re.sub("[^A-Za-z0-9]+", "_", hint).strip("_")[:40]
        reserved = not stem[:1].isalpha() or stem.startswith(("tvm", "cinn"))
        return f"{'v' if reserved else ''}{stem}_{self._count}"

    def define(self, var: Any) -> str:
        name = self.visible[identity(var)] = self.fresh(var.name)
        return name

    def pin(self, *kept: Any) -> None:
        """Pins the variables in nodes that go back as they are, those in the types of their buffers included."""
        self.pinned.update(map(identity, variables_in(*kept)))


def variables_in(*nodes: Any) -> list[Any]:
    found: list[Any] = []
    tvm_ffi.structural_walk(list(nodes), (tirx.Var, found.append))
    return found
