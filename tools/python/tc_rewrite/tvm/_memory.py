"""Decides which buffers the optimizer may reason about. It takes them not to overlap, and nobody else to write them."""

from collections import defaultdict
from typing import Any

import tvm_ffi
from tvm import s_tir, tirx

from tc_rewrite.tvm._types import SCALARS, identity, items, op_name

# Keys of allocations, beside the identities of their variables.
_CALLERS = -1  # All the arguments of a function without `tirx.noalias`.
_ANYWHERE = -2  # Behind a computed pointer.


def _element(buffer: Any) -> str:
    return str(buffer.ty.dtype.dtype)


def _is_dense(buffer: Any) -> bool:
    kind = buffer.ty
    return not kind.strides and (kind.layout is None or bool(kind.layout.is_trivial()))


def is_flat(buffer: Any) -> bool:
    offset = buffer.ty.elem_offset
    return len(buffer.ty.shape) == 1 and _is_dense(buffer) and type(offset) is tirx.IntImm and offset.value == 0


def _stands_for(base: Any, view: Any) -> bool:
    """Whether `base[i]` is `view[i]`, as when TVM reuses a temporary."""
    if not (is_flat(base) and is_flat(view) and _element(base) == _element(view)):
        return False
    room, size = base.ty.shape[0], view.ty.shape[0]
    if type(room) is tirx.IntImm and type(size) is tirx.IntImm:
        return bool(size.value <= room.value)
    return bool(tvm_ffi.structural_equal(room, size))


class Memory:
    def __init__(self, func: Any) -> None:
        separate = bool(func.attrs.get("tirx.noalias", False))
        self._allocations = {identity(var): identity(var) if separate else _CALLERS for var in func.params}
        self._bases: dict[int, Any] = {}
        self._volatile: set[int] = set()
        self._writers: defaultdict[int, set[int]] = defaultdict(set)
        self._verdicts: dict[int, Any] = {}
        self._scan(func.body)

    def plain(self, buffer: Any) -> Any:
        """The buffer through which the optimizer may see accesses to this one, or None if they must stay opaque."""
        key = identity(buffer)
        if key not in self._verdicts:
            base = self._bases.get(key, buffer)
            self._verdicts[key] = base if self._is_plain(base) else None
        return self._verdicts[key]

    def _is_plain(self, buffer: Any) -> bool:
        allocation = self._allocation(buffer)
        # Other threads write shared memory, and TVM may not have placed the barriers yet.
        if buffer.ty.storage_scope not in ("", "global", "local") or _element(buffer) not in SCALARS:
            return False
        if allocation == _ANYWHERE or allocation in self._volatile:
            return False
        writers = self._writers[allocation] | self._writers[_ANYWHERE]
        # With strides, two indices may be one cell.
        return not writers or (writers == {identity(buffer)} and _is_dense(buffer))

    def _allocation(self, var: Any) -> int:
        return self._allocations.get(identity(var), _ANYWHERE)

    def _declare(self, view: Any, pointer: Any) -> None:
        if op_name(pointer) == "tirx.buffer_data":
            pointer = self._bases.get(identity(pointer.args[0]), pointer.args[0])
            if _stands_for(pointer, view):
                self._bases[identity(view)] = pointer
        self._allocations[identity(view)] = self._allocation(pointer)

    def _scan(self, stmt: Any) -> None:
        match stmt:
            case tirx.BufferStore():
                base = self._bases.get(identity(stmt.buffer), stmt.buffer)
                self._writers[self._allocation(base)].add(identity(base))
            case tirx.SeqStmt():
                for part in items(stmt.seq):
                    self._scan(part)
            case tirx.For() | tirx.AttrStmt() | tirx.While():
                self._scan(stmt.body)
            case tirx.IfThenElse():
                self._scan(stmt.then_case)
                self._scan(stmt.else_case)
            case tirx.DeclBuffer():
                self._declare(stmt.buffer, stmt.data)
            case tirx.AllocBuffer():
                self._allocate(stmt.buffer)
                if stmt.annotations:
                    self._volatile.add(identity(stmt.buffer))
            case s_tir.SBlockRealize():
                for buffer in stmt.block.alloc_buffers:
                    self._allocate(buffer)
                for match in stmt.block.match_buffers:
                    self._allocations[identity(match.buffer)] = self._allocation(match.source.source)
                self._scan(stmt.block.init)
                self._scan(stmt.block.body)

    def _allocate(self, buffer: Any) -> None:
        self._allocations[identity(buffer)] = _ANYWHERE if buffer.ty.allocated_addr else identity(buffer)
