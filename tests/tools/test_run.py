"""`run`, and the kinds of `--emit` that generate code."""

import ctypes
import os
import struct
import subprocess

from tool_case import ROOT, ToolCase, main

SCALE = """\
function scale (float32 x[n], float32 y[n], int64 n)
{
  serial for (i, 0ll, n)
  {
    y[i] = (x[(i % n)] * 2.00000000f)
  }
}
"""
# Optimizing removes the only use of `unused`, which comes first in the inferred signature.
DUMP = """\
serial for (i, 0, 4)
{
  if ((i > 9)) {
    unused[i] = 1.00000000f
  }
  out[i] = 3.00000000f
}
"""


def npy(values: list[float]) -> bytes:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(values)},), }}".ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack(f"<H118s{len(values)}f", 118, header.encode(), *values)


class Interpreter(ToolCase):
    device = "--device=interpreter"

    def test_reads_and_writes_arrays(self) -> None:
        (self.folder / "x.npy").write_bytes(npy([1, 2.5, -4]))
        self.tool("run", self.device, "--arg", "x=x.npy", "-", "--out", "results", stdin=SCALE)
        self.assertEqual([path.name for path in (self.folder / "results").iterdir()], ["y.npy"])
        self.assertEqual(struct.unpack("<3f", (self.folder / "results/y.npy").read_bytes()[-12:]), (2, 5, -8))

    def test_prints_compares_and_times(self) -> None:
        report = self.tool("run", self.device, "-", "--arg", "n=20", "--compare", "--time", stdin=SCALE).stdout
        self.assertRegex(report, r"\Afloat32 y\[20\] = \{.*\.\.\.\}\nresults match, bit for bit\n")
        self.assertRegex(report, r"\ninput: +[\d.]+ ms.*\noptimized: +[\d.]+ ms")

    def test_compare_catches_a_false_rule(self) -> None:
        self.write("false.rules", "trusted rule untrue(x: float): log(exp(x)) => x\n")
        words = ["run", self.device, "-", "--rules", "false.rules", "--compare", "--out", "results"]
        overflowing = SCALE.replace("x[(i % n)]", "log(exp(x[i] * 1000.0f))")
        self.assertIn("results differ", self.rejects(*words, stdin=overflowing))
        self.assertFalse((self.folder / "results").exists())

    def test_an_index_out_of_bounds_is_located(self) -> None:
        message = self.rejects("run", self.device, "-", stdin=SCALE.replace("(i % n)", "(i + 1ll)"))
        self.assertRegex(message, r"<stdin>:5:\d+: error: ")

    def test_bad_arguments_are_named(self) -> None:
        for argument, fault in {"m=1": "m", "n=many": "many", "x=missing.npy": "missing.npy"}.items():
            self.assertRegex(self.rejects("run", self.device, "-", "--arg", argument, stdin=SCALE), rf"\b{fault}\b")

    def test_arguments_must_satisfy_the_assumptions(self) -> None:
        self.assertIn("--assume", self.rejects("run", self.device, "-", "--assume", "n > 9", "--arg=n=3", stdin=SCALE))

    def test_one_of_several_functions_is_chosen_by_name(self) -> None:
        both = SCALE + SCALE.replace("scale", "other").replace("y[", "z[")
        self.assertIn("--function: scale, other", self.rejects("run", self.device, "-", stdin=both))
        self.assertIn("float32 z[", self.tool("run", self.device, "-", "--function=other", stdin=both).stdout)

    def test_a_dump_runs_and_says_what_was_inferred(self) -> None:
        done = self.tool("run", self.device, "-", "--compare", stdin=DUMP)
        self.assertIn("results match", done.stdout)
        self.assertIn("<stdin>: note: ", done.stderr)

    def test_a_floor_of_an_undeclared_buffer_means_the_same_when_portable(self) -> None:
        for value in ("floormod(A[i], 4)", "floordiv(A[i], 2)", "A[i] % 4"):
            text = f"for (i, 0, 8) {{ B[i] = {value} }}"
            self.assertIn(
                "results match", self.tool("run", self.device, "-", "--portable", "--compare", stdin=text).stdout
            )

    def test_a_dump_whose_statements_are_all_dead_runs(self) -> None:
        done = self.tool("run", self.device, "-", "--compare", stdin="if ((1 > 2)) {\n  A[0] = 1.0f\n}\n")
        self.assertIn("results match", done.stdout)

    def test_the_examples_keep_their_results(self) -> None:
        for name in ("bias_clamp.ir", "shuffle_gpu.ir"):
            self.assertIn("bit for bit", self.tool("run", self.device, ROOT / "examples" / name, "--compare").stdout)


class Cpu(Interpreter):
    device = "--device=cpu"

    def setUp(self) -> None:
        super().setUp()
        self.needs_llvm()

    def library(self, *files: str) -> ctypes.CDLL:
        self.tool(*files, "--emit=obj", "-o", "k.o")
        subprocess.run([os.environ.get("CC", "cc"), "-shared", "k.o", "-o", "k.so"], cwd=self.folder, check=True)
        return ctypes.CDLL(str(self.folder / "k.so"))

    def test_one_object_holds_all_files_with_their_signatures(self) -> None:
        self.write("scale.ir", SCALE)
        self.write("dump.ir", DUMP)
        library = self.library("scale.ir", "dump.ir")
        x, y = (ctypes.c_float * 4)(1, 2, 3, 4), (ctypes.c_float * 4)()
        library.scale(x, y, ctypes.c_int64(3))
        self.assertEqual(list(y), [2, 4, 6, 0])
        library.kernel(x, y)
        self.assertEqual((list(x), list(y)), ([1, 2, 3, 4], [3, 3, 3, 3]))

    def test_emits_text(self) -> None:
        self.assertRegex(self.tool("-", "--emit=llvm", stdin=SCALE).stdout, r"define .*@scale\(")
        self.assertRegex(self.tool("-", "--emit=asm", stdin=SCALE).stdout, r"\nscale:")

    def test_says_when_it_leaves_threads_to_the_interpreter(self) -> None:
        text = "thread_bind[threadIdx.x] for (t, 0, 4) {\nout[t] = cinn_block_reduce_sum_fp32_internal(float32(t))\n}"
        done = self.tool("run", "-", "--compare", stdin=text)
        self.assertIn("runs in the interpreter", done.stderr)
        self.assertIn("{6.00000000f, 6.00000000f,", done.stdout)
        self.assertIn("results match, within 1e-05", done.stdout)
        self.assertRegex(
            self.rejects("-", "--emit=obj", "-o", "k.o", stdin=text), r"<stdin>:1:1: error: .*perfect nest"
        )

    def test_an_unknown_cpu_is_refused(self) -> None:
        for words in (["--emit=asm"], ["run"]):
            self.assertIn("no CPU named 'z80'", self.rejects(*words, "-", "--mcpu", "z80", stdin=SCALE))


class CudaSource(ToolCase):
    def test_needs_no_toolkit(self) -> None:
        self.assertRegex(self.tool(ROOT / "examples/shuffle_gpu.ir", "--emit=cuda").stdout, r"__global__ .*shuffle\(")

    def test_two_functions_may_not_share_a_name(self) -> None:
        example = ROOT / "examples/shuffle_gpu.ir"
        self.assertRegex(self.rejects(example, example, "--emit=cuda"), r"gpu\.ir:\d+:\d+: error: .*already.*'shuffle'")

    def test_a_call_that_cannot_be_compiled_is_located(self) -> None:
        output = self.write("k.cu", "precious")
        message = self.rejects("-", "--emit=cuda", "-o", output, stdin=SCALE.replace("2.00000000f", "mystery()"))
        self.assertRegex(message, r"<stdin>:5:\d+: error: .*mystery")
        self.assertEqual(output.read_text(), "precious")


class Ptx(ToolCase):
    def test_has_the_entry_point(self) -> None:
        self.needs_nvrtc()
        self.assertIn(".entry shuffle(", self.tool(ROOT / "examples/shuffle_gpu.ir", "--emit=ptx").stdout)


class Gpu(ToolCase):
    def test_agrees_with_the_interpreter(self) -> None:
        self.needs_gpu()
        for device in ("cuda", "interpreter"):
            self.tool("run", ROOT / "examples/shuffle_gpu.ir", f"--device={device}", "--compare", "--out", device)
        self.assertEqual(*((self.folder / device / "out.npy").read_bytes() for device in ("cuda", "interpreter")))


if __name__ == "__main__":
    main()
