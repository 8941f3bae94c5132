"""Installs and uses the wheel, in the folder that in_bare_root.sh fills."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

(WHEEL,) = Path("wheels").glob("tc_rewrite-*.whl")
VENV = Path("venv").resolve()
SITE = VENV / "lib/python3.11/site-packages"
COMMAND = VENV / "bin/tc-rewrite"
OURS = f"{SITE}/tc_rewrite"
THEIRS = (f"{SITE}/z3/", "/check/llvm/")
RUNTIMES = re.compile(r"(ld-linux[\w-]*|lib(c|m|dl|pthread|gcc_s|stdc\+\+))\.so")
BINDING = re.compile(r"binding file (\S+) \[\d+\] to (\S+) \[\d+\]: \w+ symbol `([^']+)'")
# A neighbour may export its instances of the standard library's templates, and any one of them will do.
STANDARD = re.compile(r"_Z(T[ISV]|GV|Z)*N?K?(S[tsoida]|9__gnu_cxx)")


def call(*words, **environment):
    done = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise AssertionError(f"{words} gave {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def setUpModule():
    call(sys.executable, "-m", "venv", VENV)
    call(VENV / "bin/pip", "install", "--no-index", WHEEL)
    call(VENV / "bin/pip", "install", "--no-index", "--find-links=wheels", "z3-solver")


class Contents(unittest.TestCase):
    def test_the_root_is_bare(self):
        self.assertEqual([name for name in ("cc", "gcc", "clang", "ld") if shutil.which(name)], [])
        self.assertNotRegex(call("ldconfig", "--print-cache"), "libz3|libLLVM|libfmt|libboost|libg?omp")

    def test_one_small_file_for_every_python(self):
        self.assertIn("-cp311-abi3-manylinux_", WHEEL.name)
        self.assertLess(WHEEL.stat().st_size, 80_000_000)

    def test_it_needs_only_the_c_and_cpp_runtimes(self):
        binaries = [*SITE.glob("tc_rewrite*/**/*.so*"), SITE / "tc_rewrite/bin/tc-rewrite"]
        needed = {line.strip() for binary in binaries for line in call("ldd", binary).splitlines() if "=>" in line}
        self.assertTrue(any("libz3" in line for line in needed))
        self.assertEqual([line for line in needed if not RUNTIMES.match(line) and f"=> {OURS}" not in line], [])

    def test_it_carries_the_licences(self):
        (folder,) = SITE.glob("tc_rewrite-*.dist-info/licenses")
        self.assertIn("Apache License", (folder / "LICENSE").read_text())
        names = " ".join(path.name for path in (folder / "bundled").iterdir())
        for part in ("z3", "llvm", "boost", "fmt", "cli11", "zlib", "zstd", "gcc", "GPL", "nanobind", "robin-map"):
            self.assertIn(part, names)


class Command(unittest.TestCase):
    def test_simplify_and_prove(self):
        self.assertEqual(call(COMMAND, "simplify", "x / 4 * 4 + x % 4"), "x\n")
        self.assertIn("proved", call(COMMAND, "prove", "x * y % y == 0", "--assume", "y > 0"))

    def test_emit_an_object(self):
        call(COMMAND, "bias_clamp.ir", "--emit=obj", "-o", "kernel.o")
        self.assertEqual(Path("kernel.o").read_bytes()[:4], b"\x7fELF")

    def test_run(self):
        self.assertIn("results match", call(COMMAND, "run", "bias_clamp.ir", "--compare"))

    def test_check_rules_gives_a_counterexample(self):
        Path("false.rules").write_text("rule halve(x: int): x / 2 * 2 => x\n")
        with self.assertRaisesRegex(AssertionError, r"x = -?1\b"):
            call(COMMAND, "check-rules", "false.rules")


class Process(unittest.TestCase):
    def share(self, *order):
        """Has each library work, while the dynamic linker records where every symbol binds."""
        log = "-".join(order)
        record = {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": log}
        call(VENV / "bin/python", "global_neighbours.py", *order, LD_LIBRARY_PATH="/check/llvm", **record)
        bindings = {binding for path in Path().glob(f"{log}.*") for binding in BINDING.findall(path.read_text())}

        ours = [(to, name) for user, to, name in bindings if user.startswith(OURS)]
        theirs = [(to, name) for user, to, name in bindings if user.startswith(THEIRS)]
        self.assertEqual({to.startswith(OURS) for to, name in ours if name.endswith("Z3_solver_check")}, {True})
        self.assertEqual([(to, name) for to, name in ours if to.startswith(THEIRS) and not STANDARD.match(name)], [])
        self.assertNotEqual(theirs, [])
        self.assertEqual([(to, name) for to, name in theirs if to.startswith(OURS)], [])

    def test_alone(self):
        call(VENV / "bin/python", "global_neighbours.py", "tc_rewrite")

    def test_beside_a_global_z3(self):
        self.share("z3", "tc_rewrite")
        self.share("tc_rewrite", "z3")

    def test_beside_a_global_llvm(self):
        self.share("llvm", "tc_rewrite")
        self.share("tc_rewrite", "llvm")


if __name__ == "__main__":
    unittest.main()
