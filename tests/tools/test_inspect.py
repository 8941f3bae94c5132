"""The options that show what happened: explanations, statistics, diffs, dumps and e-graphs."""

import json
import os
import pty
import random
import re
import shutil
import subprocess
from typing import Any

from tool_case import ROOT, TOOL, ToolCase, main

RULES = """\
rule twice(x: float): x * 2.0 => x + x
rule small(x: int, c: const int): x % c => x  if 0 <= x and x < c
rule spell_out(x: int, y: int): min(x, y) => select(x < y, x, y)
fast_math rule no_zero(x: float): x + 0.0 => x
explore rule absorb(x: int, y: int): min(x, max(x, y)) => x
"""
LOOP = "function f (int32 A[8], int32 n)\n{\n  serial for (i, 0, 8)\n  {\n    A[(i % 8)] = (n % 4)\n  }\n}\n"
EXAMPLE = ROOT / "examples/bias_clamp.ir"


class OwnRules(ToolCase):
    """Runs with RULES alone, so that the expected texts do not depend on the built-in rules."""

    def setUp(self) -> None:
        super().setUp()
        self.write("my.rules", RULES)
        self.write("k.ir", LOOP)

    def shown(self, *words: str) -> str:
        return self.tool(*words, "--no-default-rules", "--rules", "my.rules").stderr


class Explain(OwnRules):
    def test_names_the_rule_and_its_line(self) -> None:
        text = self.shown("simplify", "v * 2.0f", "--type", "v=float32", "--explain")
        self.assertRegex(text, r"1\. twice \(my\.rules:1\)\n.* => \(v \+ v\)\n  result: \(v \+ v\)\n")

    def test_gives_the_condition_and_only_the_facts_that_settled_it(self) -> None:
        text = self.shown("simplify", "x % 8", "--assume=x >= 0", "--assume=x < 5", "--assume=y > 1", "--explain")
        self.assertRegex(text, r"small \(my\.rules:2\)\n +\(x % 8\) => x\n +if .*x.*\n +proved by .* from .*x < 5")
        self.assertNotIn("y > 1", text[text.index("<expr>") :])

    def test_places_each_change_in_its_own_file(self) -> None:
        self.write("other.ir", "\n\n" + LOOP)
        text = self.shown("k.ir", "other.ir", "--explain", "-j2")
        self.assertEqual(re.findall(r"(?m)^(\S+\.ir:\d+):", text), ["k.ir:5", "other.ir:7"])

    def test_says_when_no_rule_was_needed_and_when_nothing_changed(self) -> None:
        self.assertIn("with no rule", self.shown("simplify", "x + y - x", "--explain"))
        self.assertIn("no expression was rewritten", self.shown("simplify", "x / y", "--explain"))

    def test_no_step_leads_back_to_an_earlier_term(self) -> None:
        facts = "0 <= b and b < 16 and 0 <= t and t < 4 and k == 0"
        for term in ("4 * (b / 2 % 2) + (t % 4 + k)", "t % 4 + (4 * (b / 2 % 2) + k)"):
            text = self.tool("simplify", term, "--assume", facts, "--explain").stderr
            for change in text.split("\n\n"):
                steps = re.findall(r"\d+\. .*\n +(.*?)\s+=> (.*)", change)
                for i, (_, after) in enumerate(steps):
                    self.assertNotIn(after, [before for before, _ in steps[: i + 1]], change)
            self.assertIn("scaled_bit", text)
            self.assertNotIn("select_on_bit", text)

    def test_gives_the_same_steps_once(self) -> None:
        self.write("two.ir", "serial for (i, 0, 8) {\n  A[i % 8] = 1\n  B[i % 8] = 2\n}\n")
        text = self.shown("two.ir", "-O1", "--explain")
        self.assertEqual(text.count("small (my.rules:2)"), 1)
        self.assertIn("two.ir:3:3: (i % 8)\n  by the same steps as at two.ir:2:3\n  result: i\n", text)

    def test_elides_long_terms(self) -> None:
        text = self.shown("simplify", "x" + " + 1" * 2000, "--explain")
        self.assertIn("(...)", text)
        self.assertLess(len(text), 400)

    def test_looking_changes_no_result_and_no_counter(self) -> None:
        plain = self.tool(EXAMPLE, "--stats")
        watched = self.tool(EXAMPLE, "--stats", "--explain", "--why-not=select_to_min", "--dump-after=all")
        self.assertEqual(watched.stdout, self.tool(EXAMPLE).stdout)
        self.assertIn(plain.stderr.split("\n\n")[0], watched.stderr)

    def test_a_batch_refuses_what_it_cannot_show(self) -> None:
        for option in ("--explain", "--diff", "--why-not=twice", "--dump-after=parse", "--emit=dot"):
            message = self.rejects("simplify", "--batch", "-", option, status=2)
            self.assertIn(f"{option.split('=')[0]} does not work with --batch", message)


class WhyNot(OwnRules):
    def test_the_counterexample_meets_the_facts_and_breaks_the_condition(self) -> None:
        text = self.shown("simplify", "v % 8", "--assume", "v >= 0", "--why-not", "small")
        self.assertIn("matched (v % 8)\n  with x = v, c = 8\n  the condition fails", text)
        self.assertGreaterEqual(int(re.findall(r"counterexample: v = (-?\d+)", text)[0]), 8)

    def test_lists_each_match(self) -> None:
        text = self.shown("k.ir", "--why-not", "small")
        self.assertIn("rule small (my.rules:2) matched 2 times, and the output needs 1\n", text)
        self.assertRegex(text, r"k\.ir:5:\d+: matched \(i % 8\)\n.*\n  fired, and the output uses i\n")

    def test_a_result_is_priced_with_its_constants_folded(self) -> None:
        text = self.tool("simplify", "floordiv(floordiv(i, 2) + j, 3)", "--why-not", "div_of_div").stderr
        self.assertIn("not safe: floordiv((i + (j * 2)), 6) is cheaper", text)

    def test_a_result_that_lost_on_cost(self) -> None:
        self.assertIn("lost on cost: select(", self.shown("simplify", "min(a, b)", "--why-not", "spell_out"))

    def test_says_why_there_was_no_match(self) -> None:
        for words, reason in (
            (["--why-not=twice"], "matched nowhere"),
            (["--why-not=no_zero"], "needs --fast-math"),
            (["--why-not=no_zero", "--fast-math"], "matched nowhere"),
            (["--why-not=absorb", "--effort=fast"], "--effort=fast leaves"),
            (["--why-not=select_to_min"], "--no-default-rules leaves"),
            (["--why-not=small", "--disable-rule=sm*"], "disabled by --disable-rule"),
            (["--why-not=small", "-O0"], "-O0 rewrites nothing"),
        ):
            with self.subTest(words):
                self.assertIn(reason, self.shown("k.ir", *words))

    def test_an_option_that_keeps_a_rule_out_is_named_where_it_matches_too(self) -> None:
        self.assertIn("needs --fast-math", self.shown("simplify", "v + 0.0f", "--why-not=no_zero"))
        text = self.shown("simplify", "min(a, max(a, b))", "--why-not=absorb", "--effort=fast")
        self.assertIn("--effort=fast leaves", text)

    def test_says_what_took_a_rules_turn(self) -> None:
        self.write("first.rules", "final rule hide(x: int): x & 3 => floormod(x, 4)\n")
        self.write("second.rules", "final rule mask(x: int): x & 3 => x - floordiv(x, 4) * 4\n")
        words = ("--no-default-rules", "--rules=first.rules", "--rules=second.rules", "--why-not=mask")
        self.assertIn("no turn: a final rule replaced", self.tool("simplify", "a & 3", *words).stderr)
        self.assertIn("shown to be constant", self.shown("simplify", "min(a, b) <= a", "--why-not=spell_out"))

    def test_an_unknown_name_gets_a_suggestion(self) -> None:
        message = self.rejects("k.ir", "--rules=my.rules", "--why-not=twise", status=2)
        self.assertIn("no rule is named 'twise'; did you mean 'twice'?", message)


class NearestMiss(ToolCase):
    def why_not(self, rule: str, *words: str) -> str:
        self.write("r.rules", rule + "\n")
        return self.tool(*words, "--rules=r.rules", "--why-not=r").stderr

    def test_only_a_rule_that_goes_first_matches_a_replaced_sum(self) -> None:
        rule = "rule r(x: int, y: int): (x & 240) > y => (x & 240) >= y + 1"
        term = "(a & 240) > ~b + b + c + 1"
        self.assertIn("with x = a, y = c\n", self.why_not(rule, "simplify", term))
        self.assertIn("matched nowhere", self.why_not("explore " + rule, "simplify", term))

    def test_a_rule_that_brings_in_a_call_is_needed(self) -> None:
        rule = "function g(x: int): int = (x & -8) + 5 cost 0\nrule r(x: int): (x & -8) + 5 => g(x)"
        text = self.why_not(rule, "simplify", "(a & -8) + 5", "--explain")
        self.assertRegex(text, r"\d\. r \(r\.rules:2\)\n.* => g\(a\)\n")
        self.assertNotIn("the output needs none", text)

    def test_a_literal_of_another_type_and_both_ways_to_mend_it(self) -> None:
        rule = "rule r(x: uint16): x / 2 * 2 => x & 65534\n  example x / 2 * 2"
        text = self.why_not(rule, "simplify", "u / 2 * 2 + 1", "--type=u=uint16")
        self.assertIn("<expr>: the nearest miss is ((u / 2) * 2)\n", text)
        self.assertIn("another type: 2 is int32, where the rule has uint16\n", text)
        [typed] = re.findall(r"to match, write (\S+) for 2;", text)
        self.assertIn("matched 1 time", self.why_not(rule, "simplify", f"u / {typed} * {typed}", "--type=u=uint16"))
        for_int = "rule r(x: int): x / 2 * 2 => x - x % 2"
        self.assertIn("or write the rule for int,", text)
        self.assertIn("matched 1 time", self.why_not(for_int, "simplify", "u / 2 * 2", "--type=u=uint16"))

    def test_a_variable_of_another_type(self) -> None:
        rule = "rule r(x: float32|float64): x * 2.0 => x + x"
        text = self.why_not(rule, "simplify", "2 * n", "--type=n=int32")
        self.assertIn("n is int32, where the rule's x is float32|float64\n", text)
        self.assertIn("or declare x: int in the rule", text)
        self.write("k.ir", "B[0] = (2 * A[0])\n")
        self.assertRegex(self.why_not(rule, "k.ir"), r"A\[0\] has no known type.*\n.*--type A=float32")
        self.assertIn("matched 1 time", self.why_not(rule, "k.ir", "--type=A=float32"))

    def test_each_other_difference(self) -> None:
        absorb = "rule r(x: int, y: int): min(x, max(x, y)) => x"
        digit = "rule r(x: int, y: int, c: const int): floormod(x * c + y, c) => floormod(y, c)"
        by_constant = "rule r(x: int, c: const int): floordiv(x, c) => floordiv(-x, -c)"
        for rule, term, difference in (
            (absorb, "min(max(b, c), a)", "a repeated variable: x would be both"),
            (absorb, "min(a, a / b)", "another operator: (a / b) stands where the rule has 'max'"),
            (digit, "(j + i * 4) % 4", "another operator: ((j + (i * 4)) % 4) stands where the rule has 'floormod'"),
            (digit, "floormod(i + j, n)", "not a constant: n stands where the rule has the const c"),
            ("rule r(x: int, d: int): x * d % d => 0 if d != 0", "(i * 8 + j) % 8", "where the rule has '*'"),
            (by_constant, "abs(i) / max(n, 1)", "not a constant: cinn_max(n, 1) stands"),
            ("rule r(x: int): x % 4 % 2 => x % 2", "i % 5 % 2", "another literal: 5 stands where the rule has 4"),
            ("rule r(x: int, y: int): x + y - y => x", "a + b - b", "rules see its normal form: a\n"),
            (absorb, "a", "no operation to try it on"),
        ):
            with self.subTest(term):
                text = self.why_not(rule, "simplify", term)
                self.assertIn("matched nowhere", text)
                self.assertIn(difference, text)

    def test_the_nearest_of_all_files_is_shown(self) -> None:
        self.write("far.ir", "A[i + j] = 1\nA[i % 3] = 2\n")
        self.write("near.ir", "A[i * j] = 1\nA[k + i % 4 % 3] = 2\nA[i / 4] = 3\n")
        text = self.why_not("rule r(x: int): x % 4 % 2 => x % 2", "far.ir", "near.ir")
        self.assertIn("near.ir:2:1: the nearest miss is ((i % 4) % 3)\n", text)

    def test_a_product_does_not_match_by_taking_nothing(self) -> None:
        self.assertIn("matched nowhere", self.why_not("rule r(x: int): x * 8 => x << 3", "simplify", "i * 3 + j + 5"))


class Lowering(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.ir", LOOP.replace("(n % 4)", "floormod(n, 4)"))

    def test_names_what_never_lowers(self) -> None:
        for words, reason in (
            (["simplify", "floormod(n, 4)"], "simplify EXPR never lowers"),
            (["k.ir", "-O1"], "-O1 never lowers"),
            (["k.ir", "--disable-pass=lower"], "--disable-pass lower leaves"),
            (["k.ir", "--disable-pass=plain-form"], "--disable-pass plain-form leaves"),
        ):
            with self.subTest(words):
                text = self.tool(*words, "--why-not=floor_remainder_to_mask").stderr
                self.assertRegex(text, f"was not tried: it is a lowering rule, .*{reason}")

    def test_says_what_the_lower_pass_did(self) -> None:
        self.write("q.ir", "A[0] = floordiv(n, 4)\n")
        text = self.tool("q.ir", "--why-not=floor_quotient_to_shift").stderr
        self.assertIn("matched 1 time, and the output needs 1\n", text)
        self.assertIn("fired, and the output uses right_shift(n, 2)", text)
        self.write("dear.rules", "lowering rule dear(x: int): floormod(x, 4) => x - floordiv(x, 4) * 4\n")
        self.assertIn("lost on cost", self.tool("k.ir", "--rules=dear.rules", "--why-not=dear").stderr)

    def test_a_term_that_went_before_the_lower_pass(self) -> None:
        text = self.tool("k.ir", "--why-not=remainder_to_mask").stderr
        self.assertRegex(text, r"matched \(i % 8\)\n.*\n.*the lower pass did not get this term")


STATEMENTS = """\
function f (int32 A[8], int32 B[8], int32 n)
{
  serial for (i, 0, 8)
  {
    // The first store.
    A[(i % 8)] = (n +
      (i / 8)
      ) *
      3

    ScheduleBlock(B)
    {
      k = axis.bind((i % 16))
      {
        B[k] = (floormod(n, 4) + (i / 32))
      }
    }
  }
}
"""


class At(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.ir", STATEMENTS)

    def lines_in(self, text: str) -> set[int]:
        return {int(line) for line in re.findall(r"k\.(?:ir|log):(\d+)", text)}

    def test_every_view_shows_one_statement(self) -> None:
        for view in ("--explain", "--why-not=floor_remainder_to_mask", "--dump-after=saturate", "--emit=dot"):
            with self.subTest(view):
                whole, one = (self.tool("k.ir", view, *at) for at in ([], ["--at=6"]))
                self.assertLessEqual({6, 15}, self.lines_in(whole.stdout + whole.stderr))
                self.assertEqual(self.lines_in(one.stdout + one.stderr), {6})
        nodes = json.loads(self.tool("k.ir", "--emit=egraph-json", "--at=6").stdout)["nodes"].values()
        self.assertIn("8", [node["op"] for node in nodes])
        self.assertNotIn("32", [node["op"] for node in nodes])

    def test_changes_no_result(self) -> None:
        self.assertEqual(self.tool("k.ir", "--explain", "--at=13").stdout, self.tool("k.ir").stdout)

    def test_any_line_of_a_statement_chooses_it(self) -> None:
        for first, others in ((6, (7, 8, 9)), (11, (13,))):
            expected = self.tool("k.ir", "--explain", f"--at={first}").stderr
            self.assertIn(first, self.lines_in(expected))
            for line in others:
                self.assertEqual(self.tool("k.ir", "--explain", f"--at={line}").stderr, expected)

    def test_a_line_without_a_statement_names_the_nearest(self) -> None:
        for line, nearest in (
            (1, [3]),
            (4, [3, 6]),
            (5, [3, 6]),
            (10, [6, 11]),
            (14, [11, 15]),
            (16, [15]),
            (99, [15]),
        ):
            with self.subTest(line):
                message = self.rejects("k.ir", "--explain", f"--at={line}")
                self.assertIn(f"--at {line}: k.ir has no statement on that line", message)
                self.assertEqual([int(each) for each in re.findall(r"\n  line (\d+): \S", message)], nearest)

    def test_a_statement_with_nothing_to_show_says_so(self) -> None:
        self.assertEqual(
            self.tool("k.ir", "-O1", "--explain", "--at=3").stderr, "k.ir:3: no expression was rewritten\n"
        )
        self.assertIn("k.ir:3: note: the statement has no e-graph", self.tool("k.ir", "--emit=dot", "--at=3").stderr)
        text = self.tool("k.ir", "--why-not=floor_remainder_to_mask", "--at=3").stderr
        self.assertIn("matched nowhere in the statement on line 3", text)

    def test_a_pass_shows_only_its_change_to_the_statement(self) -> None:
        text = self.tool("k.ir", "--explain", "--at=15").stderr
        self.assertRegex(
            text, r"pass share-and-hoist\n-B\[i\] = bitwise_and\(n, 3\)\n\+int32 (\w+) = .*\n\+B\[i\] = \1\n"
        )
        self.assertNotIn("A[", text)

    def test_follows_a_let_into_its_users_and_an_if_into_the_outer_one(self) -> None:
        body = "int32 r = floormod(n, 4)\nint32 s = r + 1\nA[0] = floormod(n, 2)\nA[s] = 1\n"
        body += "if (n > 9) {\nif (floormod(m, 8) < 3) {\nA[1] = 2\n}\n}\n"
        self.write("k.ir", f"function f (int32 A[8], int32 n, int32 m) {{\n{body}}}\n")
        for line, moved_to, result in ((2, 5, "bitwise_and(n, 3)"), (7, 6, "bitwise_and(m, 7)")):
            text = self.tool("k.ir", "--why-not=floor_remainder_to_mask", f"--at={line}").stderr
            self.assertEqual(self.lines_in(text), {moved_to})
            self.assertRegex(text, f"fired, .*{re.escape(result)}")

    def test_the_lines_of_a_log_are_its_own(self) -> None:
        message = "I0101 12:00:00.000000  1234 optimize.cc:10] After a pass:\n"
        log = 2 * (message + STATEMENTS) + "PASSED\n"
        self.write("k.log", "".join(f"67: {line}\n" for line in log.splitlines()))
        words = ("k.log", "--from-log", "--explain", "--dump-after=saturate")
        text = self.tool(*words, "--at=29").stderr
        self.assertEqual(self.lines_in(text), {27})
        self.assertEqual(text.count("// After saturate"), 1)
        self.assertNotIn("no expression was rewritten", text)
        self.assertRegex(self.rejects(*words, "--at=21"), r"line 16: B\[k\].*\n  line 24: serial for")


class Stats(OwnRules):
    def test_counts_each_rule_and_round(self) -> None:
        self.write("b.jsonl", '{"expr": "n % 4"}\n{"expr": "i % 8", "assume": ["0 <= i and i < 8"]}\n')
        for words in (["k.ir"], ["k.ir", "-j2"], ["simplify", "--batch=b.jsonl", "-j2"]):
            with self.subTest(words):
                stats = json.loads(self.shown(*words, "--stats=json"))
                self.assertEqual(stats["rules"]["small"]["applications"], 1)
                self.assertGreaterEqual(stats["rules"]["small"]["matches"], 2)
                self.assertGreater(stats["nodes_after_round"][0], 0)
                self.assertIn("saturated", stats["stop_reason"])

    def test_text_has_the_table(self) -> None:
        self.assertRegex(self.shown("k.ir", "--stats"), r"(?s)stop reason: \d.*\nsmall +\d+ +\d+ +1 +[\d.]+ ms\n")


def patched(lines: list[str], diff: str) -> list[str]:
    """Applies a unified diff, and raises where its context or its line numbers are wrong."""
    result: list[str] = []
    done = 0
    for hunk in re.finditer(r"@@ -(\d+),(\d+) \+(\d+),(\d+) @@\n((?:[-+ ].*\n)*)", diff):
        old_at, old_count, new_at, new_count = map(int, hunk.groups()[:4])
        old, new = ([line[1:] for line in hunk[5].splitlines() if line[0] != mark] for mark in "+-")
        start = old_at - bool(old)
        result += lines[done:start]
        done = start + old_count
        assert (lines[start:done], len(new), len(result)) == (old, new_count, new_at - bool(new))
        result += new
    return result + lines[done:]


class Diff(ToolCase):
    def test_turns_the_input_into_the_output(self) -> None:
        draw = random.Random(1)
        statements = ["A[0] = 1", "A[1] = x", "A[(x - x)] = 1", "A[1] = (x + 0)", "if ((1 < 0)) {\n  A[0] = 1\n}"]
        for size in (1, 2, 3, 5, 8, 13, 40, 400):
            for weights in ([1] * 5, [9, 9, 1, 1, 1]):
                text = "\n".join(draw.choices(statements, weights, k=size)) + "\n"
                before, after, diff = (self.tool("-", word, stdin=text).stdout for word in ("-O0", "-O2", "--diff"))
                self.assertEqual(patched(before.splitlines(), diff), after.splitlines())

    def test_shows_only_what_changed(self) -> None:
        diff = self.tool("-", "-O1", "--diff", stdin=LOOP).stdout
        self.assertEqual(
            re.findall(r"(?m)^([-+]) +(.*)", diff), [("-", "A[(i % 8)] = (n % 4)"), ("+", "A[i] = (n % 4)")]
        )
        self.assertEqual(self.tool("simplify", "x / y", "--diff").stdout, "")

    def test_leaves_other_outputs_whole(self) -> None:
        self.assertIn("@@", self.tool(EXAMPLE, "--diff", "-o", "out.ir").stdout)
        self.assertEqual((self.folder / "out.ir").read_text(), self.tool(EXAMPLE).stdout)
        done = self.tool(EXAMPLE, "--diff", "--emit=cuda")
        self.assertEqual(done.stdout, self.tool(EXAMPLE, "--emit=cuda").stdout)
        self.assertIn("@@", done.stderr)

    def test_is_coloured_on_a_terminal_unless_no_color_is_set(self) -> None:
        for no_color, line in (("", "\x1b[32m+y\x1b[0m"), ("1", "\n+y\r\n")):
            reader, terminal = pty.openpty()
            environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run([TOOL, "simplify", "y + 0", "--diff"], stdout=terminal, env=environment, check=True)
            os.write(terminal, b"end\n")
            with os.fdopen(reader, newline="") as screen:
                self.assertIn(line, "".join(iter(screen.readline, "end\r\n")))
            os.close(terminal)


class Dumps(OwnRules):
    def test_each_stage(self) -> None:
        self.assertEqual(self.shown("k.ir", "--dump-after=parse"), "// After parse: k.ir\n" + LOOP)
        self.assertIn("A[i] = (n % 4)", self.shown("k.ir", "-O1", "--dump-after=optimize"))
        self.assertRegex(self.shown("k.ir", "--dump-after=saturate"), r"c\d+ = i  <- chosen\n +\| c\d+ % c\d+\n")
        self.write("dump.ir", "serial for (i, 0, 8)\n{\n  B[i] = 1.0f\n}\n")
        self.assertIn("function kernel (float32 B[8", self.shown("dump.ir", "--dump-after=kernel"))

    def test_all_gives_the_stages_in_order(self) -> None:
        text = self.shown("run", "k.ir", "--device=interpreter", "--dump-after=all")
        self.assertEqual(re.findall(r"// After (\w+)", text), ["parse", "saturate", "optimize", "kernel"])

    def test_a_stage_that_does_not_exist(self) -> None:
        self.assertIn("parse|saturate", self.rejects("k.ir", "--dump-after=lunch", status=2))
        self.assertIn("no kernel stage", self.rejects("simplify", "x", "--dump-after=kernel", status=2))


class Graphs(ToolCase):
    def serialized(self, *words: str) -> dict[str, Any]:
        graph: dict[str, Any] = json.loads(self.tool(*words, "--emit=egraph-json").stdout)
        nodes = graph["nodes"]
        self.assertLessEqual(set(graph["root_eclasses"]), {node["eclass"] for node in nodes.values()})
        for node in nodes.values():
            self.assertLessEqual(set(node["children"]), set(nodes))
            self.assertGreaterEqual(node["cost"], 0)
        return graph

    def test_json_holds_the_equal_forms_and_marks_the_choice(self) -> None:
        graph = self.serialized("simplify", "select(a < b, a, b)", "--type=a=float32", "--type=b=float32")
        [root] = graph["root_eclasses"]
        forms = [node for node in graph["nodes"].values() if node["eclass"] == root]
        self.assertIn("select", [node["op"] for node in forms])
        [chosen] = [node for node in forms if node["chosen"]]
        self.assertIn("min", chosen["op"])
        self.assertEqual([graph["nodes"][child]["op"] for child in chosen["children"]], ["a", "b"])

    def test_several_graphs_share_a_document_and_no_class(self) -> None:
        once = self.serialized(str(EXAMPLE))
        twice = self.serialized(str(EXAMPLE), str(EXAMPLE))
        self.assertGreater(len(once["root_eclasses"]), 1)
        self.assertEqual(len(set(twice["root_eclasses"])), 2 * len(once["root_eclasses"]))
        self.assertEqual(len(twice["nodes"]), 2 * len(once["nodes"]))


class Graphviz(ToolCase):
    def test_a_repeated_graph_is_drawn_once_and_the_others_fill_a_square(self) -> None:
        self.write("k.ir", "".join(f"A[i / {3 + line % 9}] = 0\n" for line in range(18)))
        source = self.tool("k.ir", "-O1", "--emit=dot").stdout
        self.assertEqual(len(re.findall(r"subgraph cluster_g\d+ ", source)), 9)
        self.assertIn("k.ir:1:1, line 10: (i / 3)", source)
        self.assertIn("packmode=array_ult3", source)

    def test_renders_without_a_warning_and_keeps_odd_labels(self) -> None:
        if not shutil.which("dot"):
            self.skipTest("Graphviz is not installed")
        name = 'a"b\\N&lt;.ir'
        self.write(name, EXAMPLE.read_text())
        source = self.tool(name, "--emit=dot").stdout
        done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        self.assertIn("a&quot;b\\N&amp;lt;.ir", done.stdout)
        self.assertIn('class="node chosen"', done.stdout)
        self.assertIn('class="node"', done.stdout)


if __name__ == "__main__":
    main()
