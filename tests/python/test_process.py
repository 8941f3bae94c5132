"""The package shares a process with other users of Z3 and LLVM, and leaves that process as it finds it."""

import ctypes
import functools
import locale
import os
import re
import signal
import subprocess
import sys
import sysconfig
import unittest
from pathlib import Path

import numpy as np
from tool_case import TOOL, ToolCase, main

NEIGHBOURS = ("z3", "llvmlite", "tvm")
THEIRS = tuple(f"{sysconfig.get_path('platlib')}/{name}" for name in NEIGHBOURS)
LLVM_MODULE = Path(TOOL).parents[1] / "lib/tc-rewrite/libtc_llvm.so"
BINDING = re.compile(r"binding file (\S+) \[\d+\] to (\S+) \[\d+\]: \w+ symbol `([^']+)'")
OURS = re.compile(r"/(_native\.[^/]*|libtc_llvm\.so|libLLVM[^/]*|libz3\.so[.\d]*)$")
# Every C++ library carries its own instances of the standard library's templates, and any one of them will do.
STANDARD = re.compile(r"_Z(T[ISV]|GV|Z)*N?K?(S[tsoida]|9__gnu_cxx)")


def is_theirs(library: str) -> bool:
    return library.startswith(THEIRS)


@functools.cache
def is_ours(library: str) -> bool:
    return OURS.search(library) is not None and not is_theirs(library)


def symbols(library: str | Path, which: str) -> list[str]:
    return subprocess.check_output(["nm", "--dynamic", which, "--just-symbols", library], text=True).split()


class Exports(unittest.TestCase):
    def test_the_extension_exports_only_its_entry(self) -> None:
        from tc_rewrite import _native

        self.assertEqual(symbols(_native.__file__, "--defined-only"), ["PyInit__native"])

    def test_the_llvm_module_exports_only_its_entry(self) -> None:
        # GNU ld keeps the standard templates that libLLVM exports too.
        own = [name for name in symbols(LLVM_MODULE, "--defined-only") if not STANDARD.match(name)]
        self.assertEqual(own, ["tc_llvm_backend"])


class Neighbours(ToolCase):
    def share(self, *order: str) -> None:
        """Has each library work, while the dynamic linker records where every symbol binds."""
        record = {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(self.folder / "-".join(order))}
        script = Path(__file__).with_name("neighbours.py")
        done = subprocess.run(
            [sys.executable, script, *order], env=os.environ | record, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        logs = self.folder.glob(f"{'-'.join(order)}.*")
        bindings = {binding for log in logs for binding in BINDING.findall(log.read_text())}

        for call in ("Z3_solver_check", "LLVMOrcCreateLLJIT"):
            self.assertEqual({is_ours(to) for user, to, name in bindings if is_ours(user) and name == call}, {True})
        self.assertTrue(any(is_theirs(user) for user, _, _ in bindings))
        crossing = [
            (user, to, name)
            for user, to, name in bindings
            if ((is_ours(user) and is_theirs(to)) or (is_theirs(user) and is_ours(to))) and not STANDARD.match(name)
        ]
        self.assertEqual(crossing, [])

    def test_each_in_both_orders(self) -> None:
        for other in NEIGHBOURS:
            for order in (("tc_rewrite", other), (other, "tc_rewrite")):
                with self.subTest(order):
                    self.share(*order)

    def test_all_in_both_orders(self) -> None:
        self.share("tc_rewrite", *NEIGHBOURS)
        self.share(*NEIGHBOURS, "tc_rewrite")


def process_state() -> dict[str, object]:
    libc = ctypes.CDLL(None)
    handlers = {}
    # The C library keeps the signals just above these for its threads.
    for number in range(1, signal.SIGSYS + 1):
        action = ctypes.create_string_buffer(256)
        libc.sigaction(number, None, action)
        handlers[number] = action.raw[:8]
    return {
        "handlers": handlers,
        "locale": locale.setlocale(locale.LC_ALL),
        "rounding": ctypes.CDLL("libm.so.6").fegetround(),
        "keeps subnormals": sys.float_info.min / 2 > 0,
        "global symbols": [
            name for name in ("Z3_mk_solver", "LLVMContextCreate", "GOMP_parallel") if hasattr(libc, name)
        ],
    }


class ProcessState(ToolCase):
    def test_nothing_process_wide_changes(self) -> None:
        before = process_state()
        import tc_rewrite as tc

        floats = {"x": "float32", "y": "float32"}
        self.assertEqual(tc.prove("x * 0.1f + y / 3.0f != 1.5f", types=floats).verdict, "refuted")
        self.assertTrue(all(tc.check_rules(self.write("a.rules", "fast_math rule r(x: float): x * 3.0 / 3.0 => x\n"))))
        loops = "parallel for (j, 0, 2) {\n vectorize[8] for (i, 0, 99) {\n y[j] = y[j] + x[i]\n }\n}"
        x, y = np.ones(99, np.float32), np.zeros(2, np.float32)
        tc.compile(f"function f (float32 x[99], float32 y[2]) {{\n{loops}\n}}")(x, y)
        self.assertEqual(y.tolist(), [99, 99])
        self.assertEqual(process_state(), before)

    def test_no_library_can_set_a_global_option(self) -> None:
        from tc_rewrite import _native

        setters = r"Z3_global_param|_ZN4llvm2cl|LLVMParseCommandLine|\b(signal|sigaction|mallopt|setlocale|setenv)\b"
        for library in (_native.__file__, LLVM_MODULE):
            needed = " ".join(symbols(library, "--undefined-only"))
            self.assertIn("memcpy", needed)
            self.assertNotRegex(needed, setters)


if __name__ == "__main__":
    main()
