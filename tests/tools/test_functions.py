"""Functions that a rule file defines, and cost files."""

import json
import math
import re
import struct

from tool_case import ROOT, ToolCase, main

RULES = """
function ceil_div(a: int, b: int): int = (a + b - 1) / b  cost 5
function madd(a: float, b: float, c: float): float = fma(a, b, c)  cost 1
function tiles(n: int): int = ceil_div(n, 128)
function scale(x: float32, n: int32): float32 = x * float32(n)

rule use_ceil_div(a: int, b: int): (a + b - 1) / b => ceil_div(a, b)
fast_math rule contract(a: float32, b: float32, c: float32): a * b + c => madd(a, b, c)
"""

KERNEL = """
function f (float32 x[8], int32 k[8], float32 y[8], int32 n)
{
  serial for (i, 0, 8) {
    k[i] = ceil_div(i + 9, n) + tiles(i * 100)
    y[i] = madd(scale(1.0f, i), 0.1f, -0.5f)
  }
}
"""


class FunctionCase(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("f.rules", RULES)

    def simplify(self, *words: str) -> str:
        return self.tool("simplify", "--rules", "f.rules", *words).stdout.strip()


class Functions(FunctionCase):
    def test_a_call_is_kept_while_it_is_cheapest(self) -> None:
        self.assertEqual(self.simplify("ceil_div(x + 0, y)"), "ceil_div(x, y)")
        self.assertEqual(self.simplify("ceil_div(x * 4, 4)", "--assume", "x >= 0"), "x")
        self.assertEqual(self.simplify("tiles(300)"), "3")

    def test_a_file_may_use_the_name_of_a_newer_built_in(self) -> None:
        for name in ("rint", "ctz", "width", "bits", "bit_cast", "bit_cast_like", "is_pow2"):
            with self.subTest(name):
                self.write(
                    "f.rules",
                    f"rule as_variable({name}: int, y: int): min({name}, y) + max({name}, y) => {name} + y\n"
                    f"rule as_operator(x: int, y: int, {name}: min|max): {name}({name}(x, y), y) => {name}(x, y)\n"
                    f"function {name}(x: int): int = x * x * x + 1  cost 1\n"
                    f"rule as_function(x: int): {name}(-x) + {name}(x) => 2\n",
                )
                self.assertEqual(self.simplify(f"{name}(4)"), "65")

    def test_a_rule_introduces_a_call(self) -> None:
        self.assertEqual(self.simplify("(x + y - 1) / y"), "ceil_div(x, y)")
        floats = [word for name in "abc" for word in ("--type", f"{name}=float32")]
        self.assertEqual(self.simplify(*floats, "a * b + c"), "((a * b) + c)")
        self.assertEqual(self.simplify(*floats, "--fast-math", "a * b + c"), "madd(a, b, c)")

    def test_assumptions_and_batch_lines_call_functions(self) -> None:
        self.assertEqual(self.simplify("--assume", "tiles(n) <= 2", "n <= 256"), "true")
        line = json.dumps({"id": 1, "assume": ["tiles(n) <= 2"], "expr": "tiles(n) < 3"})
        done = self.tool("simplify", "--rules", "f.rules", "--batch", "-", stdin=line + "\n")
        self.assertEqual(json.loads(done.stdout)["result"], "true")

    def test_a_dump_gives_free_arguments_the_parameters_types(self) -> None:
        done = self.tool("--rules", "f.rules", "-", stdin="A[ceil_div(n, 1)] = 0\n")
        self.assertEqual(done.stdout.strip(), "A[n] = 0")

    def test_rules_are_proved_through_the_body(self) -> None:
        self.assertIn("use_ceil_div: proved", self.tool("check-rules", "f.rules").stdout)
        self.write("g.rules", RULES + "rule wrong(a: int, b: int): ceil_div(a, b) => a / b + 1\n")
        self.assertIn("wrong: counterexample", self.tool("check-rules", "g.rules", status=1).stdout)

    def test_a_proof_does_not_outlive_a_change_of_the_body(self) -> None:
        text = "function f(a: int): int = a * {}\nrule r(a: int): f(a) => a + a\n"
        self.write("f.rules", text.format(2))
        self.simplify("f(x)")
        self.write("f.rules", text.format(3))
        self.assertIn("counterexample", self.rejects("simplify", "--rules", "f.rules", "f(x)"))

    def test_wrong_arguments(self) -> None:
        message = self.rejects("simplify", "--rules", "f.rules", "1 + ceil_div(x, 1.5f)")
        self.assertIn("<expr>:1:5: error: 'ceil_div' takes (int32, int32) or (int64, int64), found", message)


BIT_RULES = """
function rotl(x: uint, n: uint): uint = (x << n) | (x >> (width(x) - n))  cost 1
rule rotate(x: uint, n: const uint): (x << n) | (x >> (width(x) - n)) => rotl(x, n)  if n > 0 and n < width(x)
rule top_bit(x: uint): x >> (width(x) - 1) != 0 => x >= 1 << (width(x) - 1)
rule zeros(x: uint): popc(~x & (x - 1)) => ctz(x)
rule to_shift(x: int, c: const int): x * c => x << ctz(c)  if is_pow2(c)
rule reciprocal(x: float, c: const float): x / c => x * (1.0 / c)  if is_pow2(abs(c)) and isfinite(1.0 / c)
rule round_trip(x: float64): bit_cast<float64>(bit_cast<int64>(x)) => x
rule clear_sign(x: float32): bit_cast<float32>(bit_cast<int32>(x) & 0x7fffffff) => abs(x)
rule flip_sign(x: float): bit_cast_like(bits(x) ^ (1 << (width(x) - 1)), x) => -x
fast_math rule exp_product(x: float, y: float): exp(x) * exp(y) => exp(x + y)
"""


class WidthsAndBits(FunctionCase):
    def test_the_rules_fire(self) -> None:
        self.write("f.rules", BIT_RULES)
        for kind, text, result in [
            ("uint32", "(x << 5) | (x >> 27)", "rotl(x, (uint32_t)5)"),
            ("uint64", "(x << 5) | (x >> 59)", "rotl(x, 5ull)"),
            ("uint64", "(x << 5) | (x >> 27)", "bitwise_or(left_shift(x, 5), right_shift(x, 27))"),
            ("uint64", "x >> 63 != 0", "(9223372036854775808ull <= x)"),
            ("uint32", "popc(~x & (x - 1))", "ctz(x)"),
            ("float32", "x / 8.0f", "(x * 0.125000000f)"),
            ("float32", "x / 3.0f", "(x / 3.0f)"),
            ("float32", "x / 1.40129846e-45f", "(x / 1.40129846e-45f)"),
            ("float64", "bit_cast<float64>(bit_cast<int64>(x))", "x"),
            ("float32", "bit_cast<float32>(bit_cast<int32>(x) & 0x7fffffff)", "abs(x)"),
            ("float16", "bit_cast<float16>(bit_cast<uint16>(x) ^ uint16(0x8000))", "-(x)"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.simplify("--verify", "--type", f"x={kind}", text), result)
        self.assertEqual(self.simplify("--target=cuda", "i * 8"), "left_shift(i, 3)")
        product = ["--verify", "--type", "x=float32", "--type", "y=float32", "exp(x) * exp(y)"]
        self.assertEqual(self.simplify(*product), "(exp(x) * exp(y))")
        self.assertEqual(self.simplify("--fast-math", *product), "exp((x + y))")

    def test_a_programs_own_ctz_stays_its_own(self) -> None:
        self.assertEqual(self.tool("simplify", "ctz(8)").stdout, "3\n")
        for words in (["ctz(a, b)"], ["ctz(1.5f)"], ["ctz(8)", "--type", "ctz=int32"]):
            self.assertEqual(self.tool("simplify", *words).stdout, words[0] + "\n")


class CostFiles(FunctionCase):
    def test_entries_steer_extraction(self) -> None:
        self.write("a.costs", "multiply 0\nadd 9 // slow\n")
        self.assertEqual(self.simplify("x + x"), "(x + x)")
        self.assertEqual(self.simplify("--cost", "a.costs", "x + x"), "(x * 2)")

    def test_a_costly_function_gives_way_to_its_body(self) -> None:
        self.write("a.costs", "base cpu\nfunction ceil_div 100\n")
        self.assertEqual(self.simplify("--cost", "a.costs", "ceil_div(x, y)"), "(((x + y) - 1) / y)")

    def test_the_built_in_tables_are_cost_files(self) -> None:
        kernel = ROOT / "examples/shuffle_gpu.ir"
        for target in ("generic", "cpu", "cuda"):
            table = ROOT / f"egraph/extract/costs/{target}.costs"
            self.assertEqual(len(re.findall(r"^\w+ +\d+$", table.read_text(), re.MULTILINE)), 20)
            self.assertEqual(self.tool("--cost", table, kernel).stdout, self.tool("--target", target, kernel).stdout)

    def test_costs_of_zero(self) -> None:
        self.write("a.costs", re.sub(r"\d+", "0", (ROOT / "egraph/extract/costs/cpu.costs").read_text()))
        self.assertEqual(self.simplify("--cost", "a.costs", "(x * 4 + y) % 4"), "(((x * 4) + y) % 4)")

    def test_errors_are_located(self) -> None:
        for text, message in (
            ("add 1\nmultipy 2", "a.costs:2:1: error: unknown cost 'multipy'; did you mean 'multiply'?"),
            ("function ceil_dv 2", "1:10: error: unknown function 'ceil_dv'; did you mean 'ceil_div'?"),
            ("ceil_div 2", "write 'function ceil_div'"),
            ("base gpu", "1:6: error: unknown table 'gpu'"),
            ("add -1", "1:5: error: expected a whole number from 0 to 10000"),
            ("add 1.5", "expected a whole number"),
            ("add 99999999999", "expected a whole number"),
            ("add", "expected a whole number"),
            ("add 1\nadd 2", "2:1: error: 'add' is given twice"),
        ):
            with self.subTest(text):
                self.write("a.costs", text)
                self.assertIn(message, self.rejects("simplify", "--rules", "f.rules", "--cost", "a.costs", "x"))


class Kernels(FunctionCase):
    def run_on(self, device: str) -> None:
        self.write("k.ir", KERNEL)
        words = ("--rules", "f.rules", "k.ir", f"--device={device}", "--arg", "n=4", "--out", "out", "--compare")
        self.tool("run", *words)
        counts = struct.unpack("8i", (self.folder / "out/k.npy").read_bytes()[-32:])
        self.assertEqual(list(counts), [math.ceil((i + 9) / 4) + math.ceil(i * 100 / 128) for i in range(8)])
        # 5 * 0.1f rounds to 0.5f, so only a fused operation leaves anything.
        self.assertEqual(struct.unpack("8f", (self.folder / "out/y.npy").read_bytes()[-32:])[5], 2.0**-27)

    def test_a_call_on_undeclared_loads_takes_the_inferred_types(self) -> None:
        loop = "serial for (i, 0, 8) {{\n B[i] = {}\n}}\n"
        for call, body in {
            "madd(A[i], 2.0f, madd(C[i], C[i], A[i]))": "fma(A[i], 2.0f, fma(C[i], C[i], A[i]))",
            "ceil_div(K[i], 4)": "(K[i] + 4 - 1) / 4",
        }.items():
            words = ["run", "-", "--rules=f.rules", "--device=interpreter"]
            types = ["--type=K=int32[8]"] if "K" in body else []
            expected = self.tool(*words, *types, stdin=loop.format(body)).stdout
            self.assertEqual(self.tool(*words, stdin=loop.format(call)).stdout, expected)
        words = ["-", "--rules=f.rules", "--emit=cuda"]
        self.assertIn("fma", self.tool(*words, stdin=loop.format("madd(A[i], 2.0f, C[i])")).stdout)
        self.assertIn("--type", self.rejects(*words, stdin=loop.format("madd(A[i], 2.0f, C[A[i]])")))

    def test_interpreter(self) -> None:
        self.run_on("interpreter")

    def test_cpu(self) -> None:
        self.needs_llvm()
        self.run_on("cpu")

    def test_cuda_source(self) -> None:
        self.assertIn("fmaf(", self.tool("--rules", "f.rules", "--emit=cuda", "-", stdin=KERNEL).stdout)


if __name__ == "__main__":
    main()
