"""Loads the libraries that the command line names, in that order. Each works as it arrives, and again at the end."""

import ctypes
import sys

import numpy as np


def use_tc_rewrite() -> None:
    import tc_rewrite

    assert tc_rewrite.prove("x * y % y == 0", assume="y > 0")
    assert tc_rewrite.prove("x * x != 1369", assume="x > 0").counterexample == {"x": 37}
    text = "function f (float32 x[n], float32 y[n], int64 n) {\n parallel for (i, 0, n) {\n y[i] = exp(x[i])\n }\n}"
    x, y = np.linspace(0, 1, 99, dtype=np.float32), np.zeros(99, np.float32)
    tc_rewrite.compile(text)(x, y)
    np.testing.assert_allclose(y, np.exp(x), rtol=1e-6)


def use_z3() -> None:
    import z3

    x, y = z3.Ints("x y")
    solver = z3.Solver()
    solver.add(x * y == 391, x > 1, x < y)
    assert solver.check() == z3.sat
    assert solver.model()[x].as_long() == 17


def use_llvmlite() -> None:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    module = binding.parse_assembly("define i64 @square(i64 %x) {\n %y = mul i64 %x, %x\n ret i64 %y\n}")
    with binding.create_mcjit_compiler(module, binding.Target.from_default_triple().create_target_machine()) as engine:
        engine.finalize_object()
        assert ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(engine.get_function_address("square"))(12) == 144


def use_tvm() -> None:
    import tvm
    from tvm import te

    a = te.placeholder((8,), name="a")
    built = tvm.compile(te.create_prim_func([a, te.compute((8,), lambda i: a[i] * 2 + 1)]), target="llvm")
    x, y = (tvm.runtime.tensor(np.arange(8, dtype=np.float32)) for _ in range(2))
    built(x, y)
    assert y.numpy().tolist() == list(range(1, 17, 2))
    if "tc_rewrite" in sys.modules:
        sys.modules["tc_rewrite"].compile("function f (float32 y[8]) {\n y[0] = 5.0f\n}")(y)
        assert y.numpy()[0] == 5


if __name__ == "__main__":
    uses = {"tc_rewrite": use_tc_rewrite, "z3": use_z3, "llvmlite": use_llvmlite, "tvm": use_tvm}
    for name in sys.argv[1:] * 2:
        uses[name]()
