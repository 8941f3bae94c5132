"""Takes a Relax module through TVM's own fusion and schedules, and counts what its functions hold."""

import time
from dataclasses import dataclass
from typing import Any

import tvm
import tvm_ffi
from tvm import relax, tirx
from tvm.relax.backend.cpu_generic import pipeline as cpu_generic
from tvm.s_tir import dlight

import tc_rewrite
from tc_rewrite.tvm import Conversion, Unsupported

CPU = tvm.target.Target({"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()})
GPU = tvm.target.Target(
    {"kind": "cuda", "arch": "sm_80", "max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
)
DIVISIONS = (tirx.Div, tirx.Mod, tirx.FloorDiv, tirx.FloorMod)


class GemvOfMatrices(dlight.cpu.GEMV):  # type: ignore[misc]
    """Leaves out convolutions of one pixel: so scheduled, one of EfficientNet's takes LLVM over 6 minutes."""

    def apply(self, func: Any, target: Any, tunable: bool) -> Any:
        has_images = any(tirx.is_buffer_var(each) and len(each.ty.shape) >= 4 for each in func.params)
        return None if has_images else super().apply(func, target, tunable)


def scheduled(module: Any, target: Any) -> Any:
    """All that TVM does before it builds the PrimFuncs. Its default pipeline has no schedules for a CPU."""
    if target.kind.name == "llvm":
        passes = [
            *cpu_generic.library_dispatch_passes(target),
            *cpu_generic.legalize_passes(target),
            dlight.ApplyDefaultSchedule(GemvOfMatrices(), dlight.cpu.Reduction()),
            *cpu_generic.dataflow_lower_passes(target),
            *cpu_generic.finalize_passes(target),
        ]
    else:
        passes = [relax.get_default_pipeline(target)]
    with target, tvm.transform.PassContext(opt_level=3):
        return tvm.transform.Sequential([relax.transform.DecomposeOpsForInference(), *passes])(module)


def built(module: Any, target: Any, *instruments: Any) -> Any:
    """The executable of a scheduled module."""
    with tvm.transform.PassContext(opt_level=3, instruments=list(instruments)):
        return tvm.compile(module, target, relax_pipeline=None)


def cuda_source(executable: Any) -> str:
    return str(executable.mod.imports[0].imports[0].inspect_source())


@dataclass(frozen=True)
class Census:
    cost: int
    divisions: int


def census(func: Any) -> Census:
    """Measures the PrimFunc itself, so that nothing rests on what the pass says of its work."""
    found: list[Any] = []
    tvm_ffi.structural_walk(func.body, (DIVISIONS, found.append))
    divisions = sum("int" in str(node.ty.dtype) for node in found)
    conversion = Conversion(func)
    return Census(tc_rewrite.parse(conversion.text).cost(conversion.target), divisions)


class Recorder:
    """Runs a pass, and keeps its CPU time and the modules that went in and came out."""

    def __init__(self, optimize: Any) -> None:
        self._optimize = optimize

    def __call__(self, module: Any) -> Any:
        self._before = module.clone()
        start = time.process_time()
        self._after = self._optimize(module)
        self.seconds = time.process_time() - start
        return self._after

    def functions(self) -> dict[str, tuple[Any, Any]]:
        """Each function, before and after."""
        return {var.name_hint: (func, self._after[var]) for var, func in self._before.functions_items()}

    def censuses(self) -> list[tuple[Census, Census]]:
        """A function that cannot be converted has no cost, and counts for nothing. Its result must be the same."""
        counted = []
        for before, after in self.functions().values():
            try:
                counted.append((census(before), census(after)))
            except Unsupported:
                if not before.same_as(after):
                    raise
                counted.append((Census(0, 0), Census(0, 0)))
        return counted
