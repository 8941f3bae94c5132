"""--verify, prove and equiv."""

import json

from tool_case import ROOT, ToolCase, main

# False only for x near 1408.1, which no property test hits. Z3 does not know log, so the rule stays undecided.
BAD_RULE = "trusted rule log_misses(x: float32): abs(log(x) - 7.25f) < 0.0001f => false\n"
MISSED = "abs(log(float32(n) + 1408.1f) - 7.25f) < 0.0001f"
HEADER = "function f (float32 x[n, 4], float32 y[n, 4], int32 n)\n"
FUSED = HEADER + "{\n  for (i, 0, n * 4)\n  {\n    y[i / 4, i % 4] = x[i / 4, (i + 8) % 4]\n  }\n}\n"
NESTED = HEADER + "{\n  for (i, 0, n)\n  {\n    for (j, 0, 4)\n    {\n      y[i, j] = x[i, j]\n    }\n  }\n}\n"


class Verify(ToolCase):
    def test_it_counts_and_leaves_the_output_alone(self) -> None:
        for example in sorted((ROOT / "examples").glob("*.ir")):
            done = self.tool("--verify", example)
            self.assertRegex(done.stderr, r"^verify: [1-9]\d* proved, 0 undecided\n$")
            self.assertEqual(done.stdout, self.tool(example).stdout)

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

    def test_one_structure_is_settled_store_by_store(self) -> None:
        self.assertEqual(self.equiv(FUSED, FUSED.replace("(i + 8)", "i"), status=0), "proved\n")
        report = self.equiv(FUSED, FUSED.replace("(i + 8)", "(i + 6)"), status=1)
        self.assertRegex(report, r"^counterexample: i = \d+, n = \d+, x\[.*\n  at .*a\.ir:5:5\n")

    def test_another_structure_is_only_tested(self) -> None:
        self.assertRegex(self.equiv(FUSED, NESTED, status=3), r"^undecided: only tested, .* [1-9]\d* runs")
        short = NESTED.replace("(j, 0, 4)", "(j, 0, 3)")
        self.assertRegex(self.equiv(FUSED, short, status=1), "^counterexample: n = 1")
        self.assertIn("undefined on line 7", self.equiv(FUSED, NESTED.replace("x[i, j]", "x[i + 1, j]"), status=1))

    def test_tests_keep_to_the_assumptions(self) -> None:
        small = NESTED.replace("(i, 0, n)", "(i, 0, min(n, 8))")
        self.equiv(FUSED, small, status=1)
        self.equiv(FUSED, small, "--assume", "n <= 8", status=3)

    def test_what_cannot_be_run_says_so(self) -> None:
        self.assertIn("cannot be run", self.equiv("poke(1)\n", "poke(1)\npoke(1)\n", status=3))
        self.assertIn("no parameter like 'z'", self.equiv(FUSED, NESTED.replace("x[", "z["), status=3))

    def test_functions_are_paired_by_name(self) -> None:
        def functions(*pairs: str) -> str:
            return "".join(f"function {pair[0]} (int32 a[1]) {{ a[0] = {pair[1]} }}\n" for pair in pairs)

        self.equiv(functions("f1", "g2"), functions("g2", "f1"), status=0)
        self.equiv(functions("f1", "g2"), functions("g1", "f2"), status=1)
        self.equiv(functions("f1", "g2"), functions("h1", "k2"), status=0)

    def test_a_type_that_one_dump_shows_holds_for_both(self) -> None:
        self.assertEqual(self.equiv("B[i] = A[i] * 1.0f\n", "B[i] = A[i]\n", status=0), "proved\n")


if __name__ == "__main__":
    main()
