"""Plugs tc-rewrite into torch.compile, and compiles a model with dynamic shapes with and without it.

This is an example and no API: PyTorch has no supported hook, so it replaces two private functions of PyTorch 2.14.

    python examples/inductor.py
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import sympy
import torch
from torch._inductor import sizevars
from torch.fx.experimental import symbolic_shapes
from torch.utils._sympy.functions import FloorDiv, ModularIndexing


def plug_in() -> None:
    from tc_rewrite.sympy import simplify

    def simplify_with_ranges(self: Any, expr: Any, var_ranges: dict[Any, Any]) -> Any:
        """Simplifies an index, where each loop variable runs from 0 to below its extent."""
        expr = sizevars.join_dimensions(self.simplify(expr))
        if not expr.has(FloorDiv, ModularIndexing):
            return expr
        ranges = {var: (0, extent - 1) for var, extent in var_ranges.items() if var in expr.free_symbols}
        symbols = expr.free_symbols.union(*(sympy.S(last).free_symbols for _, last in ranges.values()))
        for size in sorted(symbols - ranges.keys(), key=str):
            if (known := self.shape_env.var_to_range.get(size)) is not None:
                ranges[size] = (known.lower, known.upper)
        return simplify(expr, ranges)

    usual_worker = symbolic_shapes._maybe_evaluate_static_worker

    @functools.cache
    def evaluate_static(expr: Any, symbols: tuple[Any, ...], unbacked_only: bool, size_oblivious: bool) -> Any:
        """Decides a comparison of sizes, or gives None, and PyTorch then guards on it."""
        compares_integers = expr.is_Relational and all(side.is_integer for side in expr.args)
        # A size that depends on data cannot be guarded on, so it gets all of PyTorch's own reasoning.
        are_plain = all(info.vr is not None and isinstance(info.val, sympy.Integer) for info in symbols)
        if unbacked_only or size_oblivious or not compares_integers or not are_plain:
            return usual_worker(expr, symbols, unbacked_only, size_oblivious)
        truth = simplify(expr, {info.k: (info.vr.lower, info.vr.upper) for info in symbols})
        return truth if truth in (sympy.true, sympy.false) else None

    sizevars.SizeVarAllocator._simplify_with_ranges = simplify_with_ranges
    symbolic_shapes._maybe_evaluate_static_worker = evaluate_static


def model(x: Any) -> Any:
    """The index work of a Swin block: it shifts an image, cuts it into windows, and puts it together again."""
    batch, height, width, channels = x.shape
    tiles = x.roll((-2, -2), (1, 2)).view(batch, height // 4, 4, width // 4, 4, channels).transpose(2, 3)
    windows = tiles.reshape(-1, 16, channels).softmax(1)
    return x + windows.view(tiles.shape).transpose(2, 3).reshape(x.shape).roll((2, 2), (1, 2))


def measure(mode: str, result: Path) -> None:
    """Compiles the model, and saves its outputs at two shapes."""
    if mode == "with":
        plug_in()
    torch.manual_seed(0)
    inputs = [torch.randn(3, 20, 24, 32), torch.randn(5, 28, 12, 32)]
    compiled = torch.compile(
        model, dynamic=True, options={"cpp.vec_isa_ok": True, "cpp_cache_precompile_headers": False}
    )
    with torch.no_grad():
        wall, own, others = time.perf_counter(), time.process_time(), sum(os.times()[2:4])
        outputs = [compiled(x) for x in inputs]
        wall, own, others = time.perf_counter() - wall, time.process_time() - own, sum(os.times()[2:4]) - others
        torch.testing.assert_close(outputs, [model(x) for x in inputs], rtol=1e-4, atol=1e-4)
    torch.save(outputs, result)
    graphs = torch._dynamo.utils.counters["stats"]["unique_graphs"]
    print(
        f"{mode:>7} tc-rewrite: {own:.1f} s of CPU in Python, {others:.1f} s in the C++ compiler, "
        f"{wall:.1f} s by the clock, {graphs} graph(s)"
    )


def main() -> None:
    outputs = []
    for mode in ("without", "with"):
        # A process and a cache for each, so that neither gains from the other's work.
        with tempfile.TemporaryDirectory() as folder:
            result = Path(folder, "outputs.pt")
            settings = {"TMPDIR": folder, "TORCHINDUCTOR_CACHE_DIR": folder, "TORCHINDUCTOR_COMPILE_THREADS": "1"}
            subprocess.run([sys.executable, __file__, mode, result], env=os.environ | settings, check=True)
            outputs.append(torch.load(result))
    torch.testing.assert_close(outputs[0], outputs[1])
    difference = max((a - b).abs().max().item() for a, b in zip(*outputs, strict=True))
    print(f"the outputs agree; the greatest difference is {difference}")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(sys.argv[1], Path(sys.argv[2]))
    else:
        main()
