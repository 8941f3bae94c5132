"""--verify, prove and equiv."""

import json

from tool_case import ROOT, ToolCase, main

# False only for x near 1408.1, which no property test hits. Z3 does not know log, so the rule stays undecided.
BAD_RULE = "trusted rule log_misses(x: float32): abs(log(x) - 7.25f) < 0.0001f => false\n"
MISSED = "abs(log(float32(n) + 1408.1f) - 7.25f) < 0.0001f"
HEADER = "function f (float32 x[n, 4], float32 y[n, 4], int32 n)\n"
FUSED = HEADER + "{\n  for (i, 0, n * 4)\n  {\n    y[i / 4, i % 4] = x[i / 4, (i + 8) % 4]\n  }\n}\n"
NESTED = HEADER + "{\n  for (i, 0, n)\n  {\n    for (j, 0, 4)\n    {\n      y[i, j] = x[i, j]\n    }\n  }\n}\n"


def functions(*specs: str) -> str:
    """Each spec is a name and then the digit that the function stores."""
    return "".join(f"function {spec[:-1]} (int32 a[1]) {{ a[0] = {spec[-1]} }}\n" for spec in specs)


def module(name: str, *specs: str) -> str:
    return f"Module {name} {{\n{functions(*specs)}}}\n"


class Verify(ToolCase):
    def test_it_counts_and_leaves_the_output_alone(self) -> None:
        for example in sorted((ROOT / "examples").glob("*.ir")):
            done = self.tool("--verify", example)
            self.assertRegex(done.stderr, r"^verify: [1-9]\d* proved, 0 undecided\n$")
            self.assertEqual(done.stdout, self.tool(example).stdout)

    def test_it_checks_the_32_bit_entry(self) -> None:
        self.write("k.ir", "function f (int64 y[S0], int64 S0) { for (i, 0ll, S0) { y[i] = i / 3ll } }")
        done = self.tool("k.ir", "--emit=cuda", "--verify")
        self.assertIn("f_32(", done.stdout)
        self.assertRegex(done.stderr, r"\nverify, in 32 bits: [1-9]\d* proved, 0 undecided\n$")
        done = self.tool("k.ir", "--emit=cuda", "--verify", "--disable-pass", "narrow")
        self.assertNotIn("f_32(", done.stdout)
        self.assertNotIn("32 bits", done.stderr)

    def test_a_bad_trusted_rule_is_caught(self) -> None:
        rules = self.write("bad.rules", BAD_RULE)
        self.write("k.ir", f"function f (bool y[1], int32 n)\n{{\n  y[0] = {MISSED}\n}}\n")
        self.assertIn("y[0] = false", self.tool("k.ir", "--rules", rules).stdout)
        out = self.write("out.ir", "old")
        message = self.rejects("k.ir", "--rules", rules, "--verify", "-o", out)
        self.assertRegex(message, r"^k\.ir:3:3: error: .*counterexample: n = 0: the first gives true")
        self.assertEqual(out.read_text(), "old")

    def test_what_is_undecided_is_located_and_kept(self) -> None:
        rules = self.write("true.rules", "trusted rule exp_is_positive(x: float32): exp(x) < 0.0f => false\n")
        self.write("k.ir", "function f (bool y[1], float32 x)\n{\n  y[0] = exp(x) < 0.0f\n}\n")
        done = self.tool("k.ir", "--rules", rules, "--verify")
        self.assertEqual(done.stderr, "k.ir:3:3: note: a rewrite here is undecided\nverify: 0 proved, 1 undecided\n")
        self.assertIn("y[0] = false", done.stdout)

    def test_an_expression_and_a_batch(self) -> None:
        self.assertEqual(self.tool("simplify", "--verify", "x + y - x").stderr, "verify: 1 proved, 0 undecided\n")
        lines = [{"expr": "x - x"}, {"expr": MISSED}]
        words = ["simplify", "--verify", "--batch", "-", "--rules", str(self.write("bad.rules", BAD_RULE))]
        done = self.tool(*words, stdin="".join(json.dumps(line) + "\n" for line in lines), status=1)
        good, bad = map(json.loads, done.stdout.splitlines())
        self.assertEqual((good["result"], good["verify"]), ("0", "proved"))
        self.assertIn("counterexample: n = 0", bad["error"])
        self.assertNotIn("result", bad)


class Prove(ToolCase):
    def test_the_three_verdicts(self) -> None:
        self.assertEqual(self.tool("prove", "-x % 2 <= 0", "--assume", "x >= 0").stdout, "proved\n")
        refuted = self.tool("prove", "x % 2 >= 0", status=1)
        self.assertEqual(refuted.stdout, "counterexample: x = -1: the predicate is false\n")
        self.assertEqual(self.tool("prove", "!(exp(x) < 0.0f)", "--type=x=float32", status=3).stdout, "undecided\n")

    def test_a_claim_must_hold_over_the_integers(self) -> None:
        fits, facts = "i * 4096 + j <= 2147483647", "i >= 0 and j >= 0 and j < 4096"
        for mode in ("--overflow=safe", "--overflow=ignore"):
            self.assertIn("counterexample: i = ", self.tool("prove", fits, "--assume", facts, mode, status=1).stdout)
        self.tool("prove", fits, "--assume", facts, "--assume", "i < 524288")
        self.tool("prove", fits, "--assume", facts, "--assume", "i <= 524288", status=1)
        for claim in ("-x <= 2147483647", "abs(x) <= 2147483647", "x / -1 <= 2147483647", "x * 65536 * 65536 == 0"):
            self.tool("prove", claim, status=1)
        self.tool("prove", "w * w <= 9223372036854775807ll", "--type", "w=int64", status=1)
        for claim in ("x + 1 > x", "2147483647 + 1 > 0", "x <= 2147483647"):
            self.assertEqual(self.tool("prove", claim).stderr, "")

    def test_a_shift_has_no_width_to_stay_within(self) -> None:
        self.tool("prove", "(1 << n) <= 4294967296ll", status=1)
        self.tool("prove", "(w >> n) >= 0 or n < 32", "--assume", "w < 0", status=1)
        self.tool("prove", "((1 << n) >> 40) <= 2147483647", status=3)
        self.tool("prove", "(1 << n) > 0")
        self.tool("prove", "(x >> n) <= x", "--assume", "x >= 0")

    def test_a_division_by_zero_is_no_counterexample(self) -> None:
        self.tool("prove", "x / x == 1")
        self.tool("prove", "x * 65536 * 65536 / y * 0 == 0 and y != 0")
        # Z3 knows nothing about exp, so only samples are left, and they overflow before they divide.
        self.tool("prove", "2147483647 + 1 + y / y > 2147483648ll and !(exp(f) < 0.0f)", "--type=f=float32", status=3)

    def test_an_empty_proof_gets_a_warning(self) -> None:
        self.assertIn("warning", self.tool("prove", "x == 7", "--assume", "x > 1 and x < 0").stderr)
        self.assertEqual(self.tool("prove", "x == 7", "--assume", "x > 6 and x < 8").stderr, "")

    def test_bad_input(self) -> None:
        self.assertIn("<expr>:1:1: error: this is no predicate", self.rejects("prove", "x + 1"))
        self.rejects("prove", "x", ">", "1", status=2)


class Equiv(ToolCase):
    def equiv(self, first: str, second: str, *words: str, status: int) -> str:
        return self.tool("equiv", self.write("a.ir", first), self.write("b.ir", second), *words, status=status).stdout

    def test_expressions(self) -> None:
        self.assertEqual(self.tool("equiv", "-e", "-x + x * 2", "x").stdout, "proved\n")
        self.assertRegex(self.tool("equiv", "-e", "x / 2", "x >> 1", status=1).stdout, "^counterexample: x = -1: ")
        self.tool("equiv", "-e", "a + b + c", "a + (b + c)", status=1)
        self.tool("equiv", "-e", "a + b + c", "a + (b + c)", "--overflow=ignore")
        self.rejects("equiv", "-e", "x", status=2)

    def test_ignoring_overflow_frees_both_sides(self) -> None:
        huge = "x * 65536 * 65536"
        self.tool("equiv", "-e", huge, "0")
        self.assertIn("4294967296", self.tool("equiv", "-e", huge, "0", "--overflow=ignore", status=1).stdout)
        wide = self.tool("equiv", "-e", huge + " * 65536 * 65536", "0", "--overflow=ignore", status=1).stdout
        self.assertIn("18446744073709551616", wide)
        self.tool("equiv", "-e", "x + 1 <= 2147483647", "true", "--overflow=ignore", status=1)
        self.tool("equiv", "-e", huge + " / 65536", "x * 65536", "--overflow=ignore")
        kernel = "function f (int32 A[2], int32 x) {{\n{}\n}}\n".format
        for first, second in (
            (f"A[0] = {huge}", "A[0] = 0"),
            (f"int32 t = {huge}\nA[0] = x", "A[0] = 0"),
            (f"A[0] = {huge}\nA[1] = x", f"A[0] = {huge}\nA[1] = 0"),
        ):
            self.equiv(kernel(first), kernel(second), status=0)
            self.equiv(kernel(first), kernel(second), "--overflow=ignore", status=1)

    def test_one_structure_is_settled_store_by_store(self) -> None:
        self.assertEqual(self.equiv(FUSED, FUSED.replace("(i + 8)", "i"), status=0), "proved\n")
        report = self.equiv(FUSED, FUSED.replace("(i + 8)", "(i + 6)"), status=1)
        self.assertRegex(report, r"^counterexample: i = \d+, n = \d+, x\[.*\n  at .*a\.ir:5:5\n")

    def test_another_structure_is_proved_or_run(self) -> None:
        self.assertEqual(self.equiv(FUSED, NESTED, status=0), "proved\n")
        short = NESTED.replace("(j, 0, 4)", "(j, 0, 3)")
        self.assertRegex(self.equiv(FUSED, short, status=1), "^counterexample: n = 1")
        self.assertIn("undefined on line 7", self.equiv(FUSED, NESTED.replace("x[i, j]", "x[i + 1, j]"), status=1))

    def test_the_assumptions_count(self) -> None:
        small = NESTED.replace("(i, 0, n)", "(i, 0, min(n, 8))")
        self.equiv(FUSED, small, status=1)
        self.equiv(FUSED, small, "--assume", "n <= 8", status=0)

    def test_what_cannot_be_run_says_so(self) -> None:
        self.assertIn("cannot be run", self.equiv("poke(1)\n", "poke(1)\npoke(1)\n", status=3))
        self.assertIn("no parameter like 'z'", self.equiv(FUSED, NESTED.replace("x[", "z["), status=3))

    def test_functions_are_paired_by_name(self) -> None:
        self.equiv(functions("f1", "g2"), functions("g2", "f1"), status=0)
        self.equiv(functions("f1", "g2"), functions("g1", "f2"), status=1)
        self.equiv(functions("f1", "g2"), functions("h1", "k2"), status=0)

    def test_functions_in_modules_are_paired_by_name(self) -> None:
        self.equiv(module("m", "f1", "g2"), module("m", "g1", "f2"), status=1)
        self.equiv(module("m", "f1", "g2"), module("n", "g2", "f1"), status=0)
        self.equiv(module("m", "f1", "g2"), functions("g2", "f1"), status=0)
        two = module("m", "f1") + module("n", "f2")
        self.equiv(two, module("n", "f1") + module("m", "f2"), status=1)
        self.equiv(two, module("n", "f2") + module("m", "f1"), status=0)

    def test_a_function_that_keeps_its_name_is_not_renamed(self) -> None:
        self.equiv(functions("f1", "g2"), functions("g1", "h2"), status=1)
        self.equiv(functions("f1", "g2"), functions("g2", "h1"), status=0)
        self.assertIn("'h' is taken as a new name for 'f'", self.tool("equiv", "a.ir", "b.ir").stderr)
        self.assertIn("'f' has no counterpart", self.equiv(functions("f1", "f2"), functions("f1", "h2"), status=3))

    def test_order_does_not_outweigh_the_new_names(self) -> None:
        self.equiv(functions("f1", "g2"), functions("f_new1", "g_new2"), status=0)
        self.equiv(functions("f1", "g2"), functions("g_new1", "f_new2"), status=3)

    def test_a_function_on_one_side_alone_is_not_proved(self) -> None:
        self.assertIn("'g' has no counterpart", self.equiv(functions("f1", "g1"), functions("f1"), status=3))
        self.assertIn("'g' has no counterpart", self.equiv(functions("f1"), functions("g1", "f1"), status=3))
        self.equiv(functions("f1", "g1"), functions("g2"), status=1)

    def test_a_type_that_the_first_dump_shows_holds_for_both(self) -> None:
        self.assertEqual(self.equiv("B[i] = A[i] * 1.0f\n", "B[i] = A[i]\n", status=0), "proved\n")

    def test_the_second_dump_settles_no_type(self) -> None:
        copy, rounded = "Y[0] = X[0]\n", "Y[0] = float16(X[0] * (float16)1.0f)\n"
        self.equiv(copy, rounded, status=1)
        self.equiv(copy, rounded, "--type", "X=float16", status=0)
        self.equiv("Y[0] = x\n", "Y[0 * x] = int32(x)\n", status=1)
        self.equiv("Y[0] = X[0] * 1.0f\n", rounded, status=1)

    def test_each_function_has_its_own_types(self) -> None:
        def dump(first: str, second: str) -> str:
            return f"function f (_X, _Y) {{ Y[0] = {first} }}\nfunction g (_X, _Y) {{ Y[0] = {second} }}\n"

        half = "X[0] * (float16)1.0f"
        self.equiv(dump(half, "X[0]"), dump("float16(X[0])", "X[0]"), status=0)
        self.equiv(dump(half, "X[0]"), dump(half, f"float16({half})"), status=1)


class Races(ToolCase):
    PARALLEL = "parallel for (i, 0, 8)"
    THREADS = "thread_bind[threadIdx.x] for (i, 0, 8)"

    def equiv(self, first: str, second: str, status: int) -> str:
        kernel = "function f (int32 A[8], int32 B[8]) {{\n{}\n}}\n".format
        files = self.write("a.ir", kernel(first)), self.write("b.ir", kernel(second))
        return self.tool("equiv", *files, status=status).stdout

    def races(self, first: str, second: str) -> None:
        self.assertIn("data race", self.equiv(first, second, status=1))

    def test_a_new_load_of_what_others_write(self) -> None:
        for loop in (self.PARALLEL, self.THREADS, "thread_bind[blockIdx.x] for (i, 0, 8)"):
            with self.subTest(loop):
                plain = loop + " { A[i] = i }"
                self.races(plain, loop + " { A[i] = i + A[7 - i] * 0 }")
                self.races(plain, loop + " {\nint32 unused = A[7 - i]\nA[i] = i\n}")
                self.races(plain, loop + " {\nif (A[7 - i] * 0 == 0) { A[i] = i }\n}")
                self.equiv(plain, loop + " { A[i] = i + B[7 - i] * 0 }", status=0)
                self.equiv(loop + " { A[i] = A[i + 0] + 1 }", loop + " { A[i] = 1 + A[i] }", status=0)

    def test_a_new_load_is_harmless_where_nothing_else_runs(self) -> None:
        self.equiv("for (i, 0, 8) { A[i] = i }", "for (i, 0, 8) { A[i] = i + A[7 - i] * 0 }", status=0)
        loop = self.PARALLEL + " { A[i] = i }\n"
        self.equiv(loop + "B[0] = 0", loop + "B[0] = A[3] * 0", status=0)

    def test_threads_run_beside_what_is_outside_their_loops(self) -> None:
        first, second = self.THREADS + " { A[i] = i }\n", self.THREADS + " { B[i] = 1 }\n"
        self.races(first + second, first + second.replace("= 1", "= 1 + A[7 - i] * 0"))
        self.races(first, "int32 unused = A[3]\n" + first)

    def test_a_load_that_leaves_a_thread_loop(self) -> None:
        one = "thread_bind[threadIdx.x] for (t, 0, 1) {{ {} }}\n".format
        rest = one("A[0] = 5") + self.THREADS + " { if (i > 0) { B[i] = 1 } }"
        self.races(one("B[0] = A[0]") + rest, "int32 v = A[0]\n" + one("B[0] = v") + rest)
        self.equiv(self.THREADS + " { B[i] = A[0] }", "int32 v = A[0]\n" + self.THREADS + " { B[i] = v }", status=0)

    def test_more_that_runs_at_once(self) -> None:
        total = " { A[0] = A[0] + i }"
        self.races("for (i, 0, 8)" + total, self.PARALLEL + total)
        count = "A[0] = A[0] + 1\n"
        self.races(count, count + "if (false) { " + self.THREADS + " { B[i] = 0 } }")

    def test_barriers_axes_and_sharing_must_stay(self) -> None:
        def exchange(loop: str = self.THREADS, between: str = "__syncthreads()", extra: str = "") -> str:
            return f"{loop} {{\nA[i] = i\n{between}\nB[i] = A[7 - i]{extra}\n}}"

        self.races(exchange(), exchange(between=""))
        self.races(exchange(), exchange(loop=self.THREADS.replace("threadIdx", "blockIdx")))
        self.races(exchange(), exchange(extra=" + B[7 - i] * 0"))
        own = self.THREADS + " {\nt[0] = i\nA[i] = t[0]\n}"
        self.races("int32 t[1]\n" + own, "shared int32 t[1]\n" + own)

    def test_a_barrier_writes_nothing(self) -> None:
        body = self.THREADS + " {{\n__syncthreads()\nA[i] = {}\n}}"
        self.equiv(body.format("0"), body.format("B[i] * 0"), status=0)


if __name__ == "__main__":
    main()
