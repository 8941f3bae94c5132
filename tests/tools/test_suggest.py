"""`suggest`, and what `check-rules` says about a rule's condition."""

import json
import os
import pty
import re
import subprocess

from tool_case import TOOL, ToolCase, main

ALONE = "--no-default-rules"
DIGIT = ("--assume", "x >= 0 and 0 <= y and y < 8")


class SuggestCase(ToolCase):
    def suggested(self, *words, shared=()):
        """The rules go to my.rules, and must pass check-rules."""
        text = self.tool("suggest", *words, *shared).stdout
        self.write("my.rules", text)
        self.assertNotIn("not needed", self.tool("check-rules", "my.rules", *shared).stdout)
        return text

    def simplified(self, *words):
        return self.tool("simplify", "--rules", "my.rules", *words).stdout.strip()


class Suggest(SuggestCase):
    def test_the_rule_holds_for_other_numbers_and_only_where_it_is_true(self):
        text = self.suggested("(x * 8 + y) / 8", *DIGIT, shared=[ALONE])
        self.assertIn("(x * c + y) / c => x  if x >= 0 and 0 <= y and y < c\n", text)
        self.assertIn("  example (x * 8 + y) / 8 => x  if x >= 0 and 0 <= y and y < 8\n", text)
        self.assertEqual(self.simplified(ALONE, "(a * 12 + b) / 12", "--assume", "a >= 0 and 0 <= b < 12"), "a")
        self.assertIn("/", self.simplified(ALONE, "(a * 12 + b) / 12", "--assume", "a >= 0 and 0 <= b < 13"))

    def test_a_number_on_the_right_is_computed_from_those_on_the_left(self):
        self.suggested("i / 2 / 3", shared=[ALONE])
        self.assertEqual(self.simplified(ALONE, "k / 5 / 7"), "(k / 35)")

    def test_relations_between_constants_are_found(self):
        self.assertIn("c % d == 0", self.suggested("i % 12 % 4", shared=[ALONE]))
        self.assertEqual(self.simplified(ALONE, "k % 35 % 7"), "(k % 7)")
        self.assertEqual(self.simplified(ALONE, "k % 35 % 6"), "((k % 35) % 6)")

    def test_a_power_of_two_is_found(self):
        self.assertIn("is_pow2(c)", self.suggested("(i ^ j) < 16", "--assume", "0 <= j < 8"))
        self.assertEqual(self.simplified("(a ^ b) < 64", "--assume", "0 <= b < 64"), "(a < 64)")

    def test_a_number_that_matters_stays(self):
        self.assertNotIn("const", self.suggested("floordiv(i, 2) + floordiv(i + 1, 2)", shared=[ALONE]))

    def test_parts_become_variables_and_the_rest_of_the_input_is_left_out(self):
        text = self.suggested("k * 3 + (min(a / 5, A[n]) + max(a / 5, A[n]))", "--type", "A=int32[9]", shared=[ALONE])
        self.assertNotIn("/", text.partition("example")[0])
        self.assertEqual(self.simplified(ALONE, "min(u, v) + max(u, v)"), "(u + v)")

    def test_the_condition_is_weaker_than_the_facts(self):
        self.suggested("abs(i)", "--assume", "5 <= i < 9", shared=[ALONE])
        self.assertEqual(self.simplified(ALONE, "abs(k)", "--assume", "k >= 0"), "k")

    def test_other_types_get_an_example_that_has_them(self):
        for expr, kind, result in (
            ("-(-value)", "float32", "value"),
            ("!!value", "bool", "value"),
            ("min(value, value)", "float64", "value"),
        ):
            with self.subTest(expr):
                self.assertIn("example", self.suggested(expr, "--type", f"value={kind}", shared=[ALONE]))
                self.assertEqual(self.simplified(ALONE, expr, "--type", f"value={kind}"), result)

    def test_a_float_rule_that_changes_bits_needs_fast_math(self):
        words = ["x + 0.0f", "--type", "x=float32", ALONE]
        self.rejects("suggest", *words, status=3)
        self.assertRegex(self.tool("suggest", *words, "--fast-math").stdout, r"^fast_math rule .*x \+ 0\.0 => x")

    def test_a_rule_keeps_to_the_domains_of_its_operations(self):
        shared = ["--fast-math", ALONE]
        text = self.tool("suggest", "exp(log(x))", "--type", "x=float32", "--assume", "x > 2.0f", *shared).stdout
        self.assertIn("exp(log(x)) => x  if x > 0.0\n", text)
        self.assertEqual(self.suggested("x >> 2 >> 3", "--to", "x >> 5", shared=[ALONE]).count(" and "), 2)
        self.assertEqual(self.simplified(ALONE, "k >> 4 >> 7"), "right_shift(k, 11)")

    def test_a_disabled_rule_is_written_again_under_another_name(self):
        disabled = ["--disable-rule", "extremum_distributes"]
        self.suggested("min(max(x, a), max(x, b))", shared=disabled)
        self.assertEqual(self.simplified(*disabled, "min(max(k, 3), max(k, n))").count("cinn_"), 2)

    def test_a_form_that_is_equal_at_most_points_is_not_taken(self):
        self.rejects("suggest", "select(x == 123456789, y, z)", status=3)

    def test_finding_nothing_is_status_3(self):
        self.assertIn("found no rule", self.rejects("suggest", "x * y + z", status=3))
        self.assertIn("already simplifies to x", self.rejects("suggest", "(x * 8 + y) / 8", *DIGIT, status=3))

    def test_a_form_that_may_overflow_is_named_as_that(self):
        self.assertIn("may overflow", self.rejects("suggest", "floordiv(i, n) < m", "--assume", "n > 0", status=3))
        done = self.tool("suggest", "floordiv(i, n) < m", "--assume", "n > 0", ALONE)
        self.assertIn("may overflow", done.stderr)
        self.assertIn("if n > 0", done.stdout)

    def test_every_run_gives_the_same_text(self):
        words = ["suggest", "i / 8 % 4 * 8 + i % 8", ALONE]
        self.assertEqual(self.tool(*words).stdout, self.tool(*words).stdout)

    def test_wrong_usage_and_bad_input(self):
        self.assertIn("suggest takes", self.rejects("suggest", status=2))
        self.assertIn("in quotes", self.rejects("suggest", "x", "+", "y", status=2))
        self.assertIn("--to goes with one expression", self.rejects("suggest", "--batch", "f", "--to", "x", status=2))
        self.assertIn("<expr>:1:5: error", self.rejects("suggest", "x + * y"))
        self.assertIn("missing.ir", self.rejects("suggest", "missing.ir"))
        self.assertIn("with --batch", self.rejects("suggest", "work.jsonl", status=2))
        self.assertIn("not a file", self.rejects("suggest", "k.ir", "--to", "x", status=2))
        self.assertIn("A[i] has no known type", self.rejects("suggest", "(A[i] & j) + (A[i] | j)", status=3))


class Targets(SuggestCase):
    def test_the_target_is_reached_at_other_numbers(self):
        self.suggested("(x * 8 + y) / 8", "--to", "x", *DIGIT, shared=[ALONE])
        self.assertEqual(self.simplified(ALONE, "(a * 12 + b) / 12", "--assume", "a >= 0 and 0 <= b < 12"), "a")

    def test_what_the_two_share_is_left_out(self):
        text = self.suggested(
            "A[min(k, i / 2 / 3)]", "--to", "A[min(k, i / 6)]", "--type", "A=int32[9]", shared=[ALONE]
        )
        self.assertIn(": i / c / d => i / (c * d)\n", text)

    def test_a_false_target_gets_a_counterexample(self):
        self.assertIn("counterexample: x = ", self.rejects("suggest", "(x * 8 + y) / 8", "--to", "x"))

    def test_a_target_that_the_rules_reach_needs_none(self):
        self.assertRegex(self.suggested("(x * 8 + y) / 8", "--to", "x", *DIGIT), r"^// No rule is needed.*\n$")

    def test_the_numbers_of_a_target_are_folded(self):
        self.assertIn(
            "No rule is needed", self.suggested("(x + 7) / 8 * 8", "--to", "(x + 7) & ~7", "--assume", "x >= 0")
        )

    def test_a_target_without_a_rule_gets_the_reason(self):
        self.assertIn("no cheaper", self.rejects("suggest", "x + 1", "--to", "int64(x) + 1", status=3))
        self.assertIn(
            "cannot prove", self.rejects("suggest", "sin(-x)", "--to", "-sin(x)", "--type", "x=float32", status=3)
        )

    def test_a_dearer_target_gets_a_rule_and_a_warning(self):
        done = self.tool("suggest", "min(a, b)", "--to", "a + b - max(a, b)")
        self.assertIn("min(a, b) => a + b - max(a, b)", done.stdout)
        self.assertIn("no cheaper", done.stderr)


class Mining(SuggestCase):
    def batch(self, *exprs):
        return self.write("work.jsonl", "".join(json.dumps({"expr": expr}) + "\n" for expr in exprs)).name

    def test_one_rule_for_each_kind_ranked_by_what_it_saves(self):
        nested = [f"a / {c} / {d} + b" for c, d in ((2, 3), (5, 7), (4, 4))]
        text = self.suggested("--batch", self.batch("min(p, q) + max(p, q)", "x * y", *nested), shared=[ALONE])
        self.assertEqual(
            re.findall(r"Saves (\d+) in (\d+) expressions?, first at (\S+)\.", text),
            [("12", "3", "work.jsonl:3"), ("2", "1", "work.jsonl:1")],
        )
        self.assertNotIn("derive", self.tool("check-rules", "my.rules", ALONE).stdout)
        self.assertEqual(self.simplified(ALONE, "k / 9 / 11"), "(k / 99)")

    def test_a_file_gives_the_facts_of_its_loops(self):
        self.write(
            "k.ir", "serial for (r, 0, 8)\n{\n  serial for (c, 0, 32)\n  {\n    out[r, c] = (r ^ c) < 16\n  }\n}\n"
        )
        self.assertIn("first at k.ir:5.", self.suggested("k.ir"))
        self.assertIn("(c < 16)", self.tool("-O1", "k.ir", "--rules", "my.rules").stdout)
        self.assertIn("first at <stdin>:5.", self.tool("suggest", "-", stdin=(self.folder / "k.ir").read_text()).stdout)

    def test_a_clean_workload_is_status_3(self):
        self.assertIn("in 1 expression", self.rejects("suggest", "--batch", self.batch("x * y"), status=3))

    def test_a_bad_line_is_located(self):
        self.assertIn("work.jsonl:2: ", self.rejects("suggest", "--batch", self.batch("x", "x +")))

    def test_a_file_name_stays_inside_its_comment(self):
        name = self.write("a\nrule.jsonl", '{"expr": "a / 2 / 3"}\n').name
        self.assertIn("first at a?rule.jsonl:1", self.suggested("--batch", name, shared=[ALONE]))


class Repair(ToolCase):
    def condition_for(self, rule):
        """Also requires that the rule is proved with it."""
        found = re.search(
            r"^  holds if (.*)$", self.tool("check-rules", "-", stdin=rule, status=1).stdout, re.MULTILINE
        )
        if found is None:
            return None
        self.tool("check-rules", "-", ALONE, stdin=f"{rule.partition(' if ')[0]} if {found[1]}")
        return found[1]

    def test_the_condition_covers_the_usual_one(self):
        condition = self.condition_for("rule wrap(x: int, n: int): x % n => select(x < n, x, x - n)")
        self.tool("prove", condition, "--assume", "0 <= x and x < 2 * n")

    def test_conditions_of_each_kind(self):
        for rule, condition in (
            ("(x: int): x / x => 1", "x != 0"),
            ("(x: int, a: int, b: int): x % a % b => x % b", "a % b == 0"),
            ("(x: int, c: const int): x % c => x & (c - 1)", "x >= 0 and is_pow2(c)"),
            ("(x: int, y: int, c: int, op: min|max): op(x * c, y * c) => op(x, y) * c", "c >= 0"),
            ("(x: float): x + 0.0 => x", "x != 0.0"),
            ("(x: int, y: int): x + y => x - y", "y == 0"),
            ("(x: int): x >> 31 => 0", "0 <= x and x <= 2147483647"),
        ):
            with self.subTest(rule):
                self.assertEqual(self.condition_for(f"rule r{rule}"), condition)

    def test_a_divisor_of_zero_is_excluded_over_the_reals(self):
        self.assertEqual(self.condition_for("fast_math rule r(x: float): x / x => 1.0"), "x != 0.0")

    def test_the_rules_own_condition_is_kept(self):
        rule = "rule r(x: int, y: int, c: const int): (x * c + y) / c => x if 0 <= y and y < c"
        self.assertEqual(self.condition_for(rule), "0 <= y and y < c and x >= 0")

    def test_a_rule_that_is_never_true_gets_none(self):
        self.assertIsNone(self.condition_for("rule r(x: int): x / 2 + 1 => x / 2"))

    def test_a_needless_condition_is_named(self):
        rule = "rule r(x: int, y: int, c: const int): (x * c + y) / c => x if c > 0 and x >= 0 and 0 <= y and y < c"
        lines = self.tool("check-rules", "-", ALONE, stdin=rule).stdout
        self.assertEqual(re.findall(r"warning: r: the condition '(.*)' is not needed", lines), ["c > 0"])

    def test_of_two_conditions_that_stand_in_for_each_other_one_stays(self):
        lines = self.tool("check-rules", "-", ALONE, stdin="rule r(x: int): abs(x) => x if x > 0 and x > 5").stdout
        self.assertEqual(lines.count("not needed"), 1)

    def test_a_rule_that_its_example_needs_is_not_called_derived(self):
        rule = "rule r(c: const int, x: int): floormod(c, x) < c => x <= c if c > 0 and x > 0"
        example = "\n example floormod(5, x) < 5 if x > 0"
        self.assertNotIn("derive", self.tool("check-rules", "-", stdin=rule + example).stdout)

    def test_a_condition_that_binds_or_has_an_example_is_needed(self):
        for rule in (
            "rule r(x: int, c: const int, q: const int): floordiv(x, c) => q if floordiv(x, c) == q",
            "rule r(x: int, c: const int): x / c / c => x / (c * c) if c < 100\n example not i / 200 / 200",
            "rule r(x: int, n: const int): x << n => x * pow2(n)",
        ):
            with self.subTest(rule):
                self.assertNotIn("not needed", self.tool("check-rules", "-", ALONE, stdin=rule).stdout)


class Progress(ToolCase):
    RULE = "rule extremes(x: int, y: int): min(x, y) + max(x, y) => x + y\n"

    def on_terminal(self, *words):
        master, terminal = pty.openpty()
        with subprocess.Popen([TOOL, *words], stdout=subprocess.DEVNULL, stderr=terminal, cwd=self.folder):
            os.close(terminal)
            shown = b""
            try:
                while chunk := os.read(master, 4096):
                    shown += chunk
            except OSError:  # The terminal has closed.
                pass
        os.close(master)
        return shown.decode()

    def test_a_search_shows_on_a_terminal_and_is_wiped(self):
        shown = self.on_terminal("suggest", "i / 2 / 3", ALONE)
        self.assertRegex(shown, r"\[ *\d+%\] searching i / 2")
        self.assertTrue(shown.endswith("\r\x1b[K"))
        self.assertEqual(self.tool("suggest", "i / 2 / 3", ALONE).stderr, "")

    def test_check_rules_keeps_its_proofs_for_loading(self):
        self.write("first.rules", self.RULE)
        self.write("second.rules", self.RULE.replace("x + y", "y + x"))
        self.assertIn("proving extremes", self.on_terminal("simplify", "v", "--rules", "second.rules"))
        self.assertIn("proving extremes", self.on_terminal("check-rules", "first.rules"))
        self.assertEqual(self.on_terminal("simplify", "v", "--rules", "first.rules"), "")

    def test_a_kept_proof_is_reported_like_a_new_one(self):
        self.write(
            "my.rules",
            self.RULE + "rule odd_bits(x: int): (x ^ 5) & 10 => x & 10\nrule no(x: int): x / x => 1 if x < x\n",
        )
        first, second = (self.tool("check-rules", "my.rules", status=1).stdout for _ in range(2))
        self.assertEqual(first, second)


if __name__ == "__main__":
    main()
