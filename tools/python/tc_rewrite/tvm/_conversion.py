"""A PrimFunc as IR text, and the way back."""

from typing import Any, Literal

from tvm import tirx

from tc_rewrite import Program, ir
from tc_rewrite.tvm._ledger import Unsupported
from tc_rewrite.tvm._memory import Memory
from tc_rewrite.tvm._read import Reader
from tc_rewrite.tvm._write_statements import FunctionWriter

_TOO_DEEP = "nesting beyond Python's recursion limit"


class Conversion:
    """Converts a PrimFunc, or raises Unsupported.

    `text` is its IR in the plain dialect, `target` the cost model that suits it, and `max_level` the highest level at
    which TVM's later passes can take the result: they match patterns in schedule blocks, which lets would break up.
    """

    def __init__(self, func: Any) -> None:
        if not isinstance(func, tirx.PrimFunc):
            raise TypeError(f"func must be a PrimFunc, not {type(func).__name__}")
        try:
            memory = Memory(func)
            pinned: set[int] = set()
            while not (writer := FunctionWriter(func, memory, pinned)).stands:
                pass
        except RecursionError:
            raise Unsupported(_TOO_DEEP) from None
        self._func = func
        self._ledger = writer.ledger
        self.text: str = writer.text
        self.target: Literal["cpu", "cuda"] = "cuda" if writer.has_threads else "cpu"
        self.max_level: int = 1 if writer.has_blocks else 2

    def to_prim_func(self, program: Program) -> Any:
        """The original with `program` for its body, which must have been parsed or optimized from `text`."""
        match program.statements:
            case (ir.Function(body=body),):
                try:
                    return self._func.with_body(Reader(self._ledger).body(body), self._func.span)
                except RecursionError:
                    raise Unsupported(_TOO_DEEP) from None
        raise Unsupported("a result that is not one function")
