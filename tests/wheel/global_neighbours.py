"""Loads the libraries that the command line names, each with RTLD_GLOBAL. Each works as it arrives, and at the end."""

import array
import ctypes
import os
import re
import sys
from pathlib import Path


def use_tc_rewrite():
    import tc_rewrite

    assert tc_rewrite.prove("x * y % y == 0", assume="y > 0")
    assert tc_rewrite.prove("x * x != 1369", assume="x > 0").counterexample == {"x": 37}
    y = array.array("i", [0] * 99)
    tc_rewrite.compile("function f (int32 y[n], int32 n) {\n parallel for (i, 0, n) {\n y[i] = i * i\n }\n}")(y)
    assert list(y) == [i * i for i in range(99)]


def use_z3():
    import z3

    # The package holds two copies of its library, which crash if both are loaded.
    (library,) = set(re.findall(r"/\S*/z3/lib/libz3\S*", Path("/proc/self/maps").read_text()))
    assert ctypes.CDLL(library, os.RTLD_GLOBAL) and ctypes.CDLL(None).Z3_mk_solver
    x, y = z3.Ints("x y")
    solver = z3.Solver()
    solver.add(x * y == 391, x > 1, x < y)
    assert solver.check() == z3.sat
    assert solver.model()[x].as_long() == 17


def use_llvm():
    llvm = ctypes.CDLL("libLLVM.so.19.1", os.RTLD_GLOBAL)
    llvm.LLVMContextCreate.restype = llvm.LLVMGetFirstTarget.restype = ctypes.c_void_p
    llvm.LLVMContextDispose(ctypes.c_void_p(llvm.LLVMContextCreate()))
    assert llvm.LLVMGetFirstTarget() is None, "tc_rewrite registered its target with this LLVM"


if __name__ == "__main__":
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
    uses = {"tc_rewrite": use_tc_rewrite, "z3": use_z3, "llvm": use_llvm}
    for name in sys.argv[1:] * 2:
        uses[name]()
