"""The CUDA output under NVIDIA's own tools, and the folder that checks and times it on a GPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tool_case import ROOT, TOOL, ToolCase, main

sys.path.append(str(ROOT / "tools/bench"))
import cuda_counts

SHARED = Path(os.environ.get("TC_SHARED", ROOT.parent / "shared"))
NVCC = shutil.which("nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
SOFTMAX = (ROOT / "examples/gpu/softmax.ir").read_text().replace("S0=384 S1=500", "S0=4 S1=77")
HALVES = """function halves (float16 x[S0], float16 a, float16 y[S0], int8 signs[S0], int64 S0) {
  thread_bind[threadIdx.x] for (t, 0ll, S0) {
    y[t] = a * x[t] + y[t]
    signs[t] = int8(x[t] < a)
  }
}
"""


class CudaCase(ToolCase):
    def call(self, *command: str | Path, status: int = 0) -> str:
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def nvcc(self) -> str:
        if NVCC is None:
            self.skipTest("nvcc is not installed")
        return NVCC

    def make_folder(self, *files: Path, status: int = 0) -> str:
        kernels = files or (self.write("softmax.ir", SOFTMAX), self.write("halves.ir", HALVES))
        return self.call(Path(TOOL).with_name("tc-gpu-folder"), "out", *kernels, status=status)


class FolderOnHost(CudaCase):
    def test_finds_right_and_wrong_results(self) -> None:
        self.make_folder()
        fibers = Path(os.environ["TC_CUDA_FIBERS"])
        header = ROOT / "tests/codegen/cuda_host/cuda.inc"
        with (self.folder / "out/O0.cu").open("a") as source:
            source.write("HOST_FLOAT16\n")
        flags = ["-std=c++17", "-w", "-ffp-contract=off", f"-Wl,-rpath,{fibers.parent}", "-include", str(header)]
        self.call(os.environ["CXX"], *flags, "-Wl,--no-as-needed", fibers, "-x", "c++", *self.folder.glob("out/*.cu"))
        run = ("sh", "-c", "cd out && ../a.out 1")
        self.assertEqual(self.call(*run).count("| right |"), 2)

        for name, byte in (("0.1.out", 2), ("1.2.out", 0), ("1.3.out", 0)):
            expected = self.folder / "out/data" / name
            right = expected.read_bytes()
            expected.write_bytes(right[:byte] + bytes([right[byte] ^ 0x41]) + right[byte + 1 :])
            self.assertEqual(self.call(*run, status=1).count("| WRONG |"), 1)
            expected.write_bytes(right)

    def test_refuses_bad_input_and_keeps_what_is_there(self) -> None:
        large = self.write("large.ir", "// sizes: S0=5\n" + HALVES.replace("0ll, S0)", "0ll, 2000ll)"))
        self.assertRegex(self.make_folder(large, status=1), r"large\.ir:3:\d+: error: .*CUDA allows 1024")
        self.assertIn("cannot read", self.make_folder(self.folder / "missing.ir", status=1))
        self.assertFalse((self.folder / "out").exists())
        self.make_folder()
        self.assertIn("name a new or empty folder", self.make_folder(status=1))


class FolderWithNvcc(CudaCase):
    def test_builds_and_says_that_there_is_no_gpu(self) -> None:
        if self.tool("run", "--device=cuda", ROOT / "examples/shuffle_gpu.ir", status=None).returncode == 0:
            self.skipTest("there is a GPU")
        words = (f"NVCC={self.nvcc()}", "ARCH=sm_90")
        self.make_folder()
        said = self.call("env", *words, "out/run.sh", status=1)
        self.assertIn("there is no GPU to run on", said)
        self.assertNotIn("warning", said)


class FolderOnGpu(CudaCase):
    def test_every_result_is_right(self) -> None:
        self.needs_gpu()
        self.make_folder(*ROOT.glob("examples/gpu/*.ir"), *SHARED.glob("kernels/gpu/*.ir"))
        print(self.call("env", f"NVCC={self.nvcc()}", "out/run.sh"))


class NvccContracts(CudaCase):
    def test_only_under_fast_math(self) -> None:
        kernel = """function f (float32 x[32], float64 y[32], float16 z[32], float32 out[32]) {
          thread_bind[threadIdx.x] for (t, 0, 32) {
            y[t] = 3.0 - y[t] * y[t]
            z[t] = z[t] * z[t] + z[t]
            out[t] = x[t] * x[t] + cinn_block_reduce_sum_fp32_internal(x[t] * 3.0f)
          }
        }"""
        for words, fuses in (([], False), (["--fast-math"], True)):
            self.tool("-", "--emit=cuda", "-o", "k.cu", *words, stdin=kernel)
            self.call(self.nvcc(), "-arch=sm_90", "--ptx", "k.cu")
            ptx = (self.folder / "k.ptx").read_text()
            self.assertEqual("fma." in ptx, fuses)
            if not fuses:
                # ptxas may fuse a sum that names no rounding.
                self.assertNotRegex(ptx, r"\b(add|sub)\.f(32|64)")


class MachineCode(CudaCase):
    def test_no_wide_division_and_no_spill(self) -> None:
        self.needs_nvrtc()
        kernels = sorted(SHARED.glob("kernels/gpu/*.ir"))
        if not kernels or cuda_counts.PTXAS is None:
            self.skipTest("this needs ptxas and the corpus")
        for kernel in (*kernels, *ROOT.glob("examples/gpu/*.ir")):
            with self.subTest(kernel.name):
                entries = cuda_counts.entries(TOOL, kernel, "-O2")
                self.assertEqual(any(each.entry.endswith("_32") for each in entries), "int64 S0" in kernel.read_text())
                self.assertEqual(entries[-1].wide_divisions, 0)
                self.assertEqual([entry.spilled_bytes for entry in entries], [0] * len(entries))

    def test_the_counts_see_a_wide_division_and_a_spill(self) -> None:
        self.needs_nvrtc()
        if cuda_counts.PTXAS is None:
            self.skipTest("this needs ptxas")
        loads = "".join(f"int64 v{i} = x[t, {i}] / S0\n" for i in range(48))
        stores = "".join(f"x[t, {i}] = v{47 - i}\n" for i in range(48))
        body = f"thread_bind[threadIdx.x] for (t, 0, 1024) {{\n{loads}__syncthreads()\n{stores}}}"
        kernel = self.write("k.ir", f"function f (int64 x[1024, 48], int64 S0) {{\n{body}\n}}")
        (counts,) = cuda_counts.entries(TOOL, kernel, "-O0")
        self.assertEqual(counts.wide_divisions, 48)
        self.assertGreater(counts.spilled_bytes, 0)


if __name__ == "__main__":
    main()
