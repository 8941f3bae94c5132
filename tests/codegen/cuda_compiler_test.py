"""What NVIDIA's compilers make of the CUDA output, which running it on the host cannot show."""

import os
import re
import sys
from unittest import mock

from cuda_tools_test import CudaCase
from tool_case import ROOT, main

sys.path.append(str(ROOT / "tools/bench"))
import cuda_counts

FLOATS = ("float16", "bfloat16", "float32", "float64")
# The low nine bits of an instruction for sm_90.
FMNMX, FADD = 0x009, 0x021
CLAMP = "cinn_max(ZERO, cinn_min(x[0], ONE))"
ROWS = """function f (int32 y[S0, S1], int64 S0, int64 S1) {
  thread_bind[blockIdx.x] for (b, 0ll, S0) {
    thread_bind[threadIdx.x] for (t, 0ll, S1) {
      y[b, t] = 1
    }
  }
}"""


def kernels(bodies: list[str], kind: str) -> str:
    """A function `f0`, `f1`, ... for each body."""
    text = "".join(f"function f{i} (T x[2], T y[2], T a) {{\n{body}\n}}\n" for i, body in enumerate(bodies))
    return re.sub(r"\bT\b", kind, text.replace("ZERO", "T(0.0f)").replace("ONE", "T(1.0f)"))


class CompilerCase(CudaCase):
    def setUp(self) -> None:
        super().setUp()
        self.needs_nvrtc()

    def entries(self, text: str, level: str = "-O0") -> list[str]:
        """The PTX of each."""
        self.tool("-", level, "--emit=ptx", "-o", "k.ptx", stdin=text)
        return (self.folder / "k.ptx").read_text().split(".entry ")[1:]

    def assemble(self) -> str:
        if cuda_counts.PTXAS is None:
            self.skipTest("this needs ptxas")
        return self.call(cuda_counts.PTXAS, "-arch=sm_90", "-v", "k.ptx", "-o", "k.cubin")

    def opcodes(self, text: str, level: str = "-O0") -> list[set[int]]:
        """Those in the machine code of `f0`, `f1`, ..."""
        count = len(self.entries(text, level))
        self.assemble()
        sections = cuda_counts.sections((self.folder / "k.cubin").read_bytes())
        return [
            {code[at] | (code[at + 1] & 1) << 8 for at in range(0, len(code), cuda_counts.INSTRUCTION_BYTES)}
            for code in (sections[f".text.f{i}"] for i in range(count))
        ]


class Barriers(CompilerCase):
    def test_a_store_stays_before_its_barrier(self) -> None:
        for barrier in ("__syncthreads()", "sums[t] = cinn_block_reduce_sum_int32_internal(k)"):
            with self.subTest(barrier):
                (ptx,) = self.entries(f"""function f (int32 out[64], int32 sums[64], int32 n) {{
                  thread_bind[threadIdx.x] for (t, 0, 64) {{
                    for (k, 0, n) {{
                      out[t] = k
                      {barrier}
                    }}
                    out[63 - t] = -1
                  }}
                }}""")
                waiting = [block for block in re.split(r"\n\$L__BB\w+:", ptx) if "bar.sync" in block]
                self.assertTrue(waiting)
                self.assertIn("st.global", ptx[: ptx.index("bar.sync")])
                if barrier == "__syncthreads()":
                    for block in waiting:
                        self.assertGreaterEqual(block.count("st.global"), block.count("bar.sync"))


class FloatOrder(CompilerCase):
    def test_no_min_or_max_gives_the_wrong_zero(self) -> None:
        bodies = [
            "y[0] = cinn_min(x[0], ZERO)",
            "y[0] = cinn_max(T(-0.0f), x[0])",
            "y[0] = select(x[0] < ZERO, x[0], ZERO)",
            "y[0] = select(ZERO > a, a, ZERO)",
            "y[0] = select(!(x[0] < ZERO), ZERO, x[0])",
            "if (x[0] < ZERO) {\ny[0] = x[0]\n} else {\ny[0] = ZERO\n}",
            "bool below = x[0] < ZERO\ny[0] = select(below, x[0], ZERO)",
            "T limit = ZERO\ny[0] = cinn_min(x[0], limit)",
            "T least[1]\nleast[0] = ZERO\ny[0] = cinn_min(x[0], least[0])",
            "y[1] = ZERO\ny[0] = cinn_min(x[0], y[1])",
            "unroll for (i, 0, 1) {\ny[i] = cinn_min(x[i], T(i))\n}",
        ]
        for kind in FLOATS:
            for level in ("-O0", "-O2"):
                for body, ptx in zip(bodies, self.entries(kernels(bodies, kind), level), strict=True):
                    with self.subTest(body, kind=kind, level=level):
                        self.assertNotRegex(ptx, r"\b(min|max)\.f")
            for body, opcodes in zip(bodies, self.opcodes(kernels(bodies, kind)), strict=True):
                with self.subTest(body, kind=kind):
                    self.assertNotIn(FMNMX, opcodes)

    def test_a_clamp_does_not_saturate(self) -> None:
        bodies = [
            f"y[0] = {CLAMP}",
            "T cut = select(x[0] < ONE, x[0], ONE)\ny[0] = select(cut > ZERO, cut, ZERO)",
            "y[1] = cinn_min(x[0], ONE)\ny[0] = cinn_max(ZERO, y[1])",
            "T low = ZERO\nT high = ONE\ny[0] = cinn_max(low, cinn_min(a, high))",
            "T cut = cinn_min(a, ONE)\nif (ZERO < cut) {\ny[0] = cut\n} else {\ny[0] = ZERO\n}",
        ]
        for kind in FLOATS:
            for level in ("-O0", "-O2"):
                for body, opcodes in zip(bodies, self.opcodes(kernels(bodies, kind), level), strict=True):
                    with self.subTest(body, kind=kind, level=level):
                        self.assertNotIn(FADD, opcodes)
                self.assertNotIn(".sat", (self.folder / "k.ptx").read_text())

    def test_the_plain_form_stays_where_it_is_right(self) -> None:
        values = [
            "cinn_max(ZERO, x[0])",
            "x[0] + a",
            "cinn_max(x[0], ZERO)",
            "cinn_max(y[1], ZERO)",
            "cinn_min(ZERO, y[1])",
            "cinn_min(x[0], a)",
            "cinn_min(cinn_max(y[1], ZERO), T(6.0f))",
            "select(x[0] > ZERO, x[1], ZERO)",
            "select(y[1] < ZERO, y[1] * a, y[1])",
        ]
        text = kernels([f"y[0] = {value}" for value in values], "float32").replace("float32(", "(")
        for value, ptx in zip(values, self.entries(text), strict=True):
            self.assertNotIn("set.", ptx, value)
        opcodes = self.opcodes(text)
        self.assertIn(FMNMX, opcodes[0])
        self.assertIn(FADD, opcodes[1])


class Resources(CompilerCase):
    def test_shared_memory_is_refused_exactly_where_it_does_not_fit(self) -> None:
        def kernel(buffers: list[tuple[str, int]], reduces: bool) -> str:
            declarations = "".join(f"shared {kind} b{i}[{count}]\n" for i, (kind, count) in enumerate(buffers))
            stores = "".join(f"b{i}[t] = {kind}(n)\n" for i, (kind, _) in enumerate(buffers))
            total = " + ".join(f"float64(b{i}[n])" for i in range(len(buffers)))
            result = f"cinn_block_reduce_sum_fp64_internal({total})" if reduces else total
            loop = f"thread_bind[threadIdx.x] for (t, 0, n) {{\n{stores}__syncthreads()\ny[t] = {result}\n}}"
            return f"function f (float64 y[n], int32 n) {{\n{declarations}{loop}\n}}"

        for buffers, reduces in (
            ([("int8", 2), ("float64", 6142), ("int8", 8)], False),
            ([("float64", 6143), ("int8", 3), ("int16", 2)], False),
            ([("int8", 3), ("float32", 12158), ("int8", 4)], True),
        ):
            with self.subTest(buffers):
                self.entries(kernel(buffers, reduces))
                self.assertIn("49152 bytes smem", self.assemble())
                *others, (kind, count) = buffers
                said = self.rejects("-", "-O0", "--emit=cuda", stdin=kernel([*others, (kind, count + 1)], reduces))
                self.assertIn("shared memory", said)

    def test_parameters_are_refused_exactly_where_they_do_not_fit(self) -> None:
        def kernel(last: str) -> str:
            buffers = "".join(f"int32 b{i}[1], " for i in range(4094))
            return f"function f (int8 a, {buffers}{last}) {{\nb0[0] = 1\n}}"

        self.entries(kernel("int32 n"))
        self.assemble()
        self.assertIn("32768 bytes of parameter memory", self.rejects("-", "--emit=cuda", stdin=kernel("int64 n")))


class Vectors(CompilerCase):
    @staticmethod
    def accesses(ptx: str) -> list[tuple[str, int]]:
        """Each load and store of a buffer, with its bits."""
        found = re.findall(r"\b(ld|st)\.(?:global|shared|local)(?:\.nc)?(?:\.v(\d))?\.[a-z](\d+)", ptx)
        return [(kind, int(count or 1) * int(bits)) for kind, count, bits in found]

    def test_an_ordered_sum_and_a_store_take_whole_vectors(self) -> None:
        kernel = """function f (float16 x[T, 256], float16 g[256], float16 out[T, 256], int64 T) {
          thread_bind[blockIdx.x] for (t, 0, T) {
            thread_bind[threadIdx.x] for (u, 0, 32) {
              float32 sum[1]
              sum[0] = 0.0f
              vectorize[8] for (k, 0, 8) { sum[0] = sum[0] + float32(x[t, u * 8 + k]) }
              vectorize[8] for (k, 0, 8) { out[t, u * 8 + k] = float16(sum[0]) * g[u * 8 + k] }
            }
          }
        }"""
        for level in ("-O0", "-O2"):
            entries = {ptx[: ptx.index("(")]: self.accesses(ptx) for ptx in self.entries(kernel, level)}
            self.assertEqual(entries.pop("f_fast"), [("ld", 128), ("ld", 128), ("st", 128)])
            self.assertEqual({bits for found in entries.values() for _, bits in found}, {16})

    def test_a_vector_is_as_wide_as_the_loop_allows(self) -> None:
        cases = [("float32", 2, [64]), ("float32", 8, [128] * 2), ("float64", 2, [128]), ("int8", 16, [128])]
        cases += [("int8", 2, [16]), ("bfloat16", 4, [64])]
        text = "".join(
            f"function f{i} ({kind} x[32, {n}], {kind} y[32, {n}]) {{\nthread_bind[threadIdx.x] for (t, 0, 32) {{\n"
            f"vectorize[{n}] for (k, 0, {n}) {{ y[t, k] = x[t, k] * x[t, k] }}\n}}\n}}\n"
            for i, (kind, n, _) in enumerate(cases)
        )
        fast = [ptx for ptx in self.entries(text, "-O2") if re.match(r"f\d_fast", ptx)]
        for (kind, n, widths), ptx in zip(cases, fast, strict=True):
            self.assertEqual(sorted(self.accesses(ptx)), [(way, w) for way in ("ld", "st") for w in widths], (kind, n))

    def test_a_shared_buffer_is_aligned(self) -> None:
        kernel = """function f (float32 x[128], float32 y[32]) {
          shared float32 tile[128]
          thread_bind[threadIdx.x] for (t, 0, 32) {
            vectorize[4] for (k, 0, 4) { tile[t * 4 + k] = x[t * 4 + k] }
            __syncthreads()
            y[t] = tile[127 - t]
          }
        }"""
        ptx = self.entries(kernel, "-O2")[-1]
        self.assertIn(".shared .align 16", ptx)
        self.assertIn("st.shared.v4", ptx)

    def test_a_loop_that_stays_scalar_is_named(self) -> None:
        kernel = """function f (float32 y[256]) {
          thread_bind[threadIdx.x] for (t, 0, 32) {
            vectorize[4] for (k, 0, 4) { y[t * 8 + INDEX] = 1.0f }
          }
        }"""
        said = [self.tool("-", "--emit=cuda", stdin=kernel.replace("INDEX", i)).stderr for i in ("k * 2", "k")]
        self.assertIn("note: the `vectorize` loop on line 3 gets no vector load or store", said[0])
        self.assertEqual(said[1], "")


class Multipliers(CompilerCase):
    def test_only_the_released_entries_divide(self) -> None:
        kernel = """function f (float32 x[S1, S0, S2], float32 y[S0, S1, S2], int64 S0, int64 S1, int64 S2) {
          thread_bind[blockIdx.x] for (b, 0ll, S0 * S1 * S2) {
            y[b / (S1 * S2), b / S2 % S1, b % S2] = x[b / S2 % S1, b / (S1 * S2), b % S2]
          }
        }"""
        general, narrow, fast = self.entries(kernel, "-O2")
        for ptx in (general, narrow):
            self.assertRegex(ptx, r"\b(div|rem)\.[su]")
            self.assertEqual(ptx[: ptx.index(")")].count(".param"), 5)
        self.assertNotRegex(fast, r"\b(div|rem)\.[su]")
        self.assertIn("mul.hi.u32", fast)
        self.tool("-", "--emit=cuda", "-o", "k.cu", stdin=kernel)
        self.call(self.nvcc(), "-arch=sm_90", "-Werror=all-warnings", "-c", "k.cu")


class Launchers(CudaCase):
    def test_any_size_compiles_for_the_host(self) -> None:
        sizes = ["pow(2, n)", "clz(n)", "popc(int64(n))", "int32(cinn_min(float32(n), float32(1.0f / 0.0f)))"]
        for kind in FLOATS:
            x = f"{kind}(n)"
            sizes += [f"int32({name}({x}))" for name in ("rsqrt", "sigmoid", "erf", "log2", "ceil", "isnan")]
            sizes += [f"int32(mod({x}, {x} + {x}))", f"int32(cinn_min(fma({x}, {x}, {x}), {x}))"]
        text = "".join(
            f"function f{i} (int32 y[1], int32 n) {{\nthread_bind[blockIdx.x] for (b, 0, {size}) {{\ny[b] = 1\n}}\n}}\n"
            for i, size in enumerate(sizes)
        )
        self.tool("-", "-O0", "--emit=cuda", "-o", "k.cu", stdin=text)
        self.call(self.nvcc(), "-arch=sm_90", "-Werror=all-warnings", "-c", "k.cu")


class MockGpu(CompilerCase):
    """`run`, with the real NVRTC and a driver that only says what it is asked."""

    def run_on(self, architecture: int, *words: str, status: int = 0, kernel: str = ROWS) -> str:
        source = ROOT / "tests/codegen/mock_driver.c"
        self.call(os.environ["CC"], "-shared", "-fPIC", f"-DARCHITECTURE={architecture}", source, "-o", "libcuda.so.1")
        with mock.patch.dict(
            os.environ, LD_LIBRARY_PATH=f"{self.folder}:{os.environ.get('LD_LIBRARY_PATH', '/usr/lib')}"
        ):
            return self.tool("run", "-", "--device=cuda", *words, stdin=kernel, status=status).stderr

    def test_a_known_card_gets_machine_code(self) -> None:
        said = self.run_on(80, "--arg=S0=3", "--arg=S1=5")
        self.assertIn("driver: loads machine code\ndriver: launches 3 blocks of 5\n", said)

    def test_the_fast_entry_gets_its_multiplier(self) -> None:
        with mock.patch.dict(os.environ, MOCK_PARAMETERS="5"):
            said = self.run_on(80, "--arg=S0=7", "--arg=S1=50", kernel=ROWS.replace("= 1", "= t / S0"))
        self.assertIn("driver: calls f_fast 0 7 50 3 613566757\n", said)

    def test_a_kernel_without_threads_gets_a_grid_or_a_note(self) -> None:
        kernel = "function f (int32 y[S0], int64 S0) {\nfor (i, 1ll, S0) { y[i] = y[INDEX] + 1 }\n}"
        said = self.run_on(80, "--arg=S0=1000", "--verify", kernel=kernel.replace("INDEX", "i"))
        self.assertIn("driver: launches 4 blocks of 256\n", said)
        self.assertNotRegex(said, r"runs on one|is undecided")
        said = self.run_on(80, "--arg=S0=1000", kernel=kernel.replace("INDEX", "i - 1ll"))
        self.assertIn("note: `f` runs on one thread: in the loop on line 2, y[i] in one trip may be y[(i - 1ll)]", said)
        self.assertIn("driver: launches 1 blocks of 1\n", said)

    def test_a_card_newer_than_nvrtc_gets_ptx(self) -> None:
        self.assertIn("driver: loads PTX", self.run_on(990))

    def test_a_card_older_than_every_nvrtc_is_named(self) -> None:
        self.assertRegex(
            self.run_on(20, status=1), r"no installed NVRTC serves this GPU, which is sm_20 .*\n  NVRTC \d"
        )

    def test_an_empty_launch_is_left_out(self) -> None:
        self.assertNotIn("launches", self.run_on(80, "--arg=S0=0", "--arg=S1=5000"))
        self.assertIn("CUDA allows 1024", self.run_on(80, "--arg=S0=1", "--arg=S1=5000", status=1))


if __name__ == "__main__":
    main()
