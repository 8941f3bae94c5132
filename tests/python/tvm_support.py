"""Builds and runs PrimFuncs for the tests of the TVM pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tvm
import tvm_ffi
from tvm import tirx

# Plain x86-64 has no fused multiply-add, which TVM would let LLVM use wherever it likes.
TARGET = tvm.target.Target("llvm")
SIMPLIFIERS = [
    *("s_tir.StmtSimplify", "tirx.StmtSimplify", "tirx.CommonSubexprElim", "tirx.RemoveNoOp"),
    *("s_tir.RewriteUnsafeSelect", "s_tir.RenormalizeSplitPattern", "s_tir.HoistIfThenElse", "tirx.UnrollLoop"),
]


def nodes(root: Any, *kinds: type) -> list[Any]:
    found: list[Any] = []
    tvm_ffi.structural_walk(root, (kinds, found.append), order="pre")
    return found


def module_of(funcs: dict[str, Any]) -> Any:
    return tvm.IRModule({name: func.with_attr("global_symbol", name) for name, func in funcs.items()})


def build(module: Any, *instruments: Any, simplify: bool = False) -> Any:
    with tvm.transform.PassContext(instruments=list(instruments), disabled_pass=[] if simplify else SIMPLIFIERS):
        return tvm.tirx.build(module, TARGET)


def run(function: Any, arguments: Sequence[Any]) -> list[bytes]:
    """The bytes of the arrays afterwards, with every NaN the same. An array that is given twice is one tensor."""
    tensors = {id(value): tvm.runtime.tensor(value) for value in arguments if isinstance(value, np.ndarray)}
    function(*(tensors.get(id(value), value) for value in arguments))
    arrays = [tensor.numpy() for tensor in tensors.values()]
    return [(np.where(np.isnan(a), np.nan, a) if a.dtype.kind == "f" else a).tobytes() for a in arrays]


def one_thread_at_a_time(func: Any) -> Any:
    """A GPU function for the CPU. It computes something else, but each thread makes its usual accesses."""

    def thread(stmt: Any) -> Any:
        if stmt.attr_key != "thread_extent":
            return stmt.body
        var = stmt.node.var
        return tirx.For(var, tirx.const(0, var.ty.dtype), stmt.value.astype(var.ty), tirx.ForKind.SERIAL, stmt.body)

    def call(node: Any) -> Any:
        name = node.op.name
        if name.startswith("tirx.tvm_warp_shuffle"):
            return node.args[1]
        return tirx.const(0, "uint32") if name in ("tirx.tvm_storage_sync", "tirx.tvm_warp_activemask") else node

    def cleared(allocation: Any) -> Any:
        buffer, index = allocation.buffer, tirx.Var("index", "int32")
        store = tirx.BufferStore(buffer, tirx.const(0).astype(buffer.ty.dtype), [index])
        loop = tirx.For(index, 0, buffer.ty.shape[0].astype("int32"), tirx.ForKind.SERIAL, store)
        return tirx.SeqStmt([allocation, loop])

    callbacks = [(tirx.AttrStmt, thread), (tvm.ir.Call, call), (tirx.AllocBuffer, cleared)]
    return tirx.PrimFunc(func.params, tvm_ffi.structural_map(func.body, callbacks))
