"""Writes a PrimFunc as one function of IR text."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tvm import s_tir, tirx

from tc_rewrite.tvm._ledger import Ledger, Names, Rebuild, Unsupported, variables_in
from tc_rewrite.tvm._memory import Memory
from tc_rewrite.tvm._types import SCALARS, SIGNED, identity, items, op_name, type_of
from tc_rewrite.tvm._write_expressions import ExpressionWriter

_LOOP_KINDS = {tirx.ForKind.SERIAL: "serial", tirx.ForKind.PARALLEL: "parallel"}
_DECLARATIONS = (tirx.AllocBuffer, tirx.DeclBuffer)
_JUMPS = ("tirx.break_loop", "tirx.continue_loop")
_THREAD_KEYS = ("thread_extent", "virtual_thread")


class FunctionWriter:
    """One attempt at the text. It stands unless it pinned a variable that it had already let go."""

    def __init__(self, func: Any, memory: Memory, pinned: set[int]) -> None:
        self.ledger = Ledger()
        self.has_threads = False
        self.has_blocks = False
        self._names = Names(pinned)
        self._expressions = ExpressionWriter(self.ledger, self._names, memory)
        self._lines: list[str] = []
        self._indent = ""
        self._loops: list[Any] = []
        self._under_pragma = False
        self._parameters(func)
        with self._braces(""):
            self._statement(func.body)
        header = f"{self._expressions.declarations}function kernel ({', '.join(self._expressions.parameters)})"
        self.text = "\n".join([header, *self._lines, ""])
        self.stands = self._names.replaceable.isdisjoint(pinned)

    def _parameters(self, func: Any) -> None:
        for var in variables_in(*func.params):
            if type_of(var) in SCALARS and identity(var) not in self._names.visible:
                name = self._names.define(var)
                self.ledger.parameters[name] = var
                self._expressions.parameters.append(f"{type_of(var)} {name}")

    def _line(self, text: str) -> None:
        self._lines.append(self._indent + text)

    @contextlib.contextmanager
    def _braces(self, head: str) -> Iterator[None]:
        self._line(f"{head} {{".lstrip())
        indent, visible = self._indent, dict(self._names.visible)
        self._indent += "  "
        yield
        self._indent, self._names.visible = indent, visible
        self._line("}")

    def _statement(self, stmt: Any) -> None:
        match stmt:
            case tirx.BufferStore():
                self._store(stmt)
            case tirx.Bind():
                self._bind(stmt.var, stmt.value)
            case tirx.SeqStmt():
                self._sequence(items(stmt.seq))
            case tirx.For():
                self._loop(stmt)
            case tirx.IfThenElse():
                self._branch(stmt)
            case tirx.AttrStmt():
                self._attribute(stmt)
            case tirx.Evaluate() if op_name(stmt.value) not in _JUMPS:
                self._opaque(tirx.Evaluate, stmt.value)
            case tirx.AllocBuffer() | tirx.DeclBuffer() | tirx.AssertStmt() | tirx.Return():
                self._keep(stmt)
            case tirx.Break() | tirx.Continue() | tirx.Evaluate():
                self._names.pin(*self._loops[-1:])
                self._keep(stmt)
            case tirx.While():
                with self._scope(lambda body: tirx.While(stmt.condition, body, stmt.span), [stmt.condition]):
                    self._loop_body(None, stmt.body)
            case s_tir.SBlockRealize():
                self._block(stmt)
            case _:
                raise Unsupported(f"a statement of type {type(stmt).__name__}")

    def _sequence(self, parts: list[Any]) -> None:
        for declares, run in itertools.groupby(parts, lambda part: type(part) in _DECLARATIONS):
            if declares:
                self._keep(tirx.stmt_seq(*run))
            else:
                for part in run:
                    self._statement(part)

    def _keep(self, stmt: Any) -> None:
        self._names.pin(stmt)
        self._line(self.ledger.call(lambda _: stmt, []))

    def _opaque(self, make: Callable[..., Any], *operands: Any) -> None:
        holes: list[str] = []
        parts: list[Rebuild] = [self._expressions.operand(operand, holes) for operand in operands]
        self._line(self.ledger.call(lambda values: make(*(part(values) for part in parts)), holes))

    def _store(self, store: Any) -> None:
        buffer, value, indices = store.buffer, store.value, store.indices
        kind = type_of(value)
        if kind in SCALARS and (cell := self._expressions.access(buffer, indices)):
            self._line(f"{cell} = {self._expressions.scalar(value, kind)}")
        else:
            self._opaque(lambda value, *indices: tirx.BufferStore(buffer, value, list(indices)), value, *items(indices))

    def _bind(self, var: Any, value: Any) -> None:
        kind = type_of(var)
        if kind in SCALARS and identity(var) not in self._names.pinned:
            text = self._expressions.scalar(value, kind)
            name = self._names.define(var)
            self._names.replaceable.add(identity(var))
            self.ledger.lets.add(name)
            self._line(f"{kind} {name} = {text}")
            return
        self._opaque(lambda value: tirx.Bind(var, value), value)
        if kind in SCALARS:
            known = self._expressions.constant_in_time(value) if kind in SIGNED else None
            name = self._reveal(var)
            if known:
                self._line(f"assume ({name} == {known})")

    def _reveal(self, var: Any) -> str:
        """Names a variable that something opaque has just defined."""
        name, kind = self._names.define(var), type_of(var)
        self._line(f"{kind} {name} = {kind}({self.ledger.call(lambda _: var, [])})")
        return name

    def _reveal_in_range(self, var: Any, start: Any, extent: Any) -> None:
        if type_of(var) not in SCALARS:
            return
        bounds = [self._expressions.constant_in_time(bound) for bound in (start, extent)]
        name = self._reveal(var)
        if all(bounds) and {type_of(node) for node in (var, start, extent)} <= SIGNED:
            self._line(f"assume ({bounds[0]} <= {name} and {name} < {_end(start, *bounds)})")

    def _scope(self, wrap: Callable[[Any], Any], kept: Sequence[Any]) -> contextlib.AbstractContextManager[None]:
        self._names.pin(*kept)
        return self._braces(f"if ({self.ledger.scope(wrap)})")

    def _branch(self, branch: Any) -> None:
        if type_of(branch.condition) != "bool":
            raise Unsupported("a condition that is not a bool")
        with self._braces(f"if ({self._expressions.scalar(branch.condition)})"):
            self._statement(branch.then_case)
        if branch.else_case is not None:
            with self._braces("else"):
                self._statement(branch.else_case)

    def _loop_body(self, var: Any, body: Any) -> None:
        self._loops.append(var)
        self._statement(body)
        self._loops.pop()

    def _loop(self, loop: Any) -> None:
        var, kind = loop.loop_var, _LOOP_KINDS.get(loop.kind)
        is_free = kind and not (loop.annotations or self._under_pragma or identity(var) in self._names.pinned)
        if is_free and loop.step is None and type_of(var) in SIGNED:
            start, extent = (self._expressions.constant_in_time(bound) for bound in (loop.min, loop.extent))
            if start and extent:
                name = self._names.fresh(var.name)
                begin = start if type_of(loop.min) == type_of(var) else f"{type_of(var)}({start})"
                with self._braces(f"{kind} for ({name}, {begin}, {_end(loop.min, begin, extent)})"):
                    self._names.visible[identity(var)] = name
                    self._names.replaceable.add(identity(var))
                    self._loop_body(var, loop.body)
                return
        self._fixed_loop(loop)

    def _fixed_loop(self, loop: Any) -> None:
        """A loop that keeps its variable, bounds, kind and annotations."""
        head = [loop.loop_var, loop.min, loop.extent, loop.kind]
        tail = [loop.thread_binding, loop.annotations, loop.step]
        self.has_threads |= loop.kind == tirx.ForKind.THREAD_BINDING
        with self._scope(lambda body: tirx.For(*head, body, *tail, loop.span), head + tail):
            self._reveal_in_range(loop.loop_var, loop.min, loop.extent)
            self._loop_body(loop.loop_var, loop.body)

    def _attribute(self, attribute: Any) -> None:
        node, key, value = attribute.node, attribute.attr_key, attribute.value
        is_thread = key in _THREAD_KEYS and isinstance(node, tirx.IterVar)
        self.has_threads |= is_thread and key == "thread_extent"
        under_pragma = self._under_pragma
        self._under_pragma |= not is_thread  # It may speak of the loops inside.
        with self._scope(lambda body: tirx.AttrStmt(node, key, value, body, attribute.span), [node, value]):
            if is_thread:
                self._reveal_in_range(node.var, tirx.IntImm("int32", 0), value)
            self._statement(attribute.body)
        self._under_pragma = under_pragma

    def _block(self, realize: Any) -> None:
        block = realize.block
        head = [block.iter_vars, block.reads, block.writes, block.name_hint]
        tail = [block.init, block.alloc_buffers, block.match_buffers, block.annotations]
        self.has_blocks = True

        def wrap(body: Any) -> Any:
            return s_tir.SBlockRealize(realize.iter_values, realize.predicate, s_tir.SBlock(*head, body, *tail))

        with self._scope(wrap, [realize.iter_values, realize.predicate, *head, *tail]):
            for axis in block.iter_vars:
                self._reveal_in_range(axis.var, axis.dom.min, axis.dom.extent)
            for var in variables_in(*(match.buffer for match in block.match_buffers)):
                if type_of(var) in SCALARS and identity(var) not in self._names.visible:
                    self._reveal(var)
            self._statement(block.body)


def _end(start: Any, begin: str | None, extent: str | None) -> str | None:
    return extent if type(start) is tirx.IntImm and start.value == 0 else f"({begin} + {extent})"
