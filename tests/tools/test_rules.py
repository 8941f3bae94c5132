"""A user's rule files: loading, proving, caching, disabling, listing and lint."""

import os
from pathlib import Path
from unittest import mock

from tool_case import ROOT, ToolCase, main

TWICE = "rule twice(x: float): x * 2.0 => x + x\n"
FALSE = "rule cancel(x: int): x / x => 1\n"
UNDECIDED = "rule first_power(x: float32): pow(x, 1.0) => x\n"
EXTREMES = "rule extremes(x: int, y: int): min(x, y) + max(x, y) => x + y\n"
ALONE = ("--no-default-rules", "--rules", "my.rules")


class RuleCase(ToolCase):
    def simplified(self, rules: str, *words: str) -> str:
        self.write("my.rules", rules)
        return self.tool("simplify", *ALONE, *words).stdout.strip()

    def refusal(self, rules: str) -> str:
        self.write("my.rules", rules)
        return self.rejects("simplify", *ALONE, "v")


class Loading(RuleCase):
    def test_a_one_line_rule_fires_and_is_named(self) -> None:
        words = ["--type", "v=float32", "v * 2.0f"]
        self.assertEqual(self.simplified(TWICE, *words), "(v + v)")
        done = self.tool("simplify", *ALONE, *words, "--explain")
        self.assertRegex(done.stdout + done.stderr, r"twice.*my\.rules:1")

    def test_a_rule_sees_terms_that_the_built_in_rules_make_into_sums(self) -> None:
        for kind, pattern in (
            ("bool", "(x & 240) == 0"),
            ("bool", "(x & 240) > y"),
            ("bool", "(x & 15) == 0 and (x & 240) == 0"),
            ("int", "(x & -8) + (y & 240)"),
            ("int", "(x | 3) + 7"),
            ("int", "min(~x + 1, y)"),
        ):
            with self.subTest(pattern):
                names = "x, y" if "y" in pattern else "x"
                typed = names.replace("x", "x: int").replace("y", "y: int")
                rules = f"function f({typed}): {kind} = {pattern} cost 0\nrule r({typed}): {pattern} => f({names})\n"
                self.write("my.rules", rules)
                done = self.tool("simplify", "--rules", "my.rules", "--overflow=ignore", "--verify", pattern)
                self.assertEqual(done.stdout, f"f({names})\n")

    def test_a_variable_takes_the_rest_of_a_replaced_sum(self) -> None:
        self.write(
            "my.rules",
            "function f(x: int, y: int): bool = (x & 240) > y cost 0\nrule r(x: int, y: int): (x & 240) > y => f(x, y)",
        )
        done = self.tool(
            "simplify", "--rules", "my.rules", "--overflow=ignore", "--verify", "(a & 240) > ~b + b + c + 1"
        )
        self.assertEqual(done.stdout, "f(a, c)\n")

    def test_a_two_way_rule_fires_in_both_directions(self) -> None:
        rule = "rule pair(x: int, y: int): x + y {} min(x, y) + max(x, y)\n"
        self.assertEqual(self.simplified(rule.format("<=>"), "min(a, b) + max(a, b)"), "(a + b)")
        self.assertIn("cinn_min", self.simplified(rule.format("=>"), "min(a, b) + max(a, b)"))
        forward = EXTREMES.replace("=>", "<=>")
        self.assertEqual(self.simplified(forward, "min(a, b) + max(a, b)"), "(a + b)")

    def test_an_include_is_relative_to_its_file_and_read_once(self) -> None:
        (self.folder / "lib").mkdir()
        self.write("lib/first.rules", 'include "second.rules"\n')
        self.write("lib/second.rules", EXTREMES)
        rules = 'include "lib/first.rules"\ninclude "lib/../lib/second.rules"\n'
        self.assertEqual(self.simplified(rules, "--rules=lib/second.rules", "min(a, b) + max(a, b)"), "(a + b)")
        self.assertEqual(self.tool("check-rules", "--list", "my.rules").stdout, "lib/second.rules:1: extremes\n")

    def test_bad_includes_are_located(self) -> None:
        self.write("back.rules", '\ninclude "my.rules"\n')
        self.write("false.rules", FALSE)
        for i in range(40):
            self.write(f"{i}.rules", f'include "{i + 1}.rules"\n')
        for rules, message in {
            'include "none.rules"': r"my\.rules:1:9: error: cannot include 'none.rules'",
            'include "."': r"my\.rules:1:9: error: .*not a regular file",
            "include none": r"my\.rules:1:9: error: expected a path in double quotes",
            'include "back.rules"': r"back\.rules:2:9: error: include cycle: my.rules -> back.rules -> my.rules",
            'include "0.rules"': r"31\.rules:1:9: error: .*at most 32 deep",
            'include "false.rules"': r"false\.rules:1:6: error: .*refuted",
            'include "false.rules"\n' + FALSE: r"my\.rules:2:6: error: duplicate.*false\.rules:1",
        }.items():
            self.assertRegex(self.refusal(rules), r"\A" + message)

    def test_errors_suggest_the_fix(self) -> None:
        for rules, message in {
            "rule r(size: int): size / 1 => szie": "1:32: error: 'szie' is unbound.*did you mean 'size'",
            "rule r(x: int): x / 1 => y": "1:26: error: .*add 'y: TYPE'",
            "rule r(x: int, y: int): x / 1 => y": "1:34: error: .*left side; use it there",
            "rule r(x: int, y: int): x * y / y <=> x * 1": "1:29: error: .*right side.*write =>",
            "rule r(x: int): x / 1 <=> x": "1:27: error: .*match everything; write =>",
            "rule r(x: int): x => x / 1": "1:17: error: .*match everything; swap the sides",
            "final rule r(x: int): x / 1 <=> x * 1": "1:29: error: .*cannot be 'final'",
            "rule r(x: int): x / 1 => x < 1": r"1:23: error: type mismatch.*int64\(\.\.\.\)",
            "rule r(x: int): x / 1 => x if x": "1:31: error: type mismatch.*x != 0",
            "rule r(x: int): floordvi(x, 1) => x": "1:17: error: unknown function.*did you mean 'floordiv'",
            "rule r(x: int): x / 1 => x\nexmaple x / 1": "2:1: error: .*did you mean 'example'",
        }.items():
            self.assertRegex(self.refusal(rules), r"\Amy\.rules:" + message)

    def test_a_rule_sees_what_the_user_wrote_before_the_builtin_rules_replace_it(self) -> None:
        function = "function eighth(a: int): int = -(a / -8)  cost 0\n"
        self.write("my.rules", function + "rule mine(x: int): x / 8 => eighth(x)\n")
        self.assertEqual(self.tool("simplify", "--rules=my.rules", "--assume=a >= 0", "a / 8").stdout, "eighth(a)\n")

    def test_rules_are_disabled_by_glob(self) -> None:
        text = "min(a, b) + max(a, b)"
        self.assertIn("cinn_min", self.simplified(EXTREMES, "--disable-rule", "ext*", text))
        self.assertEqual(
            self.simplified(EXTREMES + FALSE + TWICE, "--disable-rule=c?ncel", "--disable-rule=twice", text), "(a + b)"
        )
        self.assertEqual(self.tool("simplify", "a / 2 / 2").stdout, "(a / 4)\n")
        self.assertEqual(self.tool("simplify", "a / 2 / 2", "--disable-rule=*").stdout, "((a / 2) / 2)\n")

    def test_a_glob_that_matches_no_rule_is_wrong_usage(self) -> None:
        self.write("my.rules", "function halve(a: int): int = a / 2\n")
        for glob, message in {
            "div_of_dvi": "did you mean 'div_of_div'",
            "zzz*": "check-rules --list",
            "halve": "'halve' is a function",
            "h?lve*": "'halve' is a function",
        }.items():
            for command in (["simplify", "a"], ["check-rules"]):
                self.assertIn(message, self.rejects(*command, "--rules=my.rules", f"--disable-rule={glob}", status=2))

    def test_simplify_says_that_it_takes_no_output_file(self) -> None:
        self.assertIn("does not accept -o", self.rejects("simplify", "x+0", "-o", "out", status=2))
        self.assertIn("o", self.tool("simplify", "-o").stdout)

    def test_the_list_gives_each_builtin_rule_its_line(self) -> None:
        entries = [line.split(":") for line in self.tool("check-rules", "--list").stdout.splitlines()]
        self.assertGreater(len(entries), 100)
        for file, line, name in entries:
            self.assertIn(f"rule{name}(", (ROOT / file).read_text().splitlines()[int(line) - 1])


class Proofs(RuleCase):
    def entries(self) -> list[Path]:
        return [path for path in self.cache.rglob("*") if path.is_file()]

    def test_a_refuted_rule_is_refused_every_time(self) -> None:
        for _ in range(2):
            self.assertRegex(
                self.refusal("\n" + FALSE), r"\Amy\.rules:2:6: error: .*counterexample: x = 0.*\nrule cancel"
            )
        self.assertEqual(self.entries(), [])

    def test_an_undecided_rule_needs_trust(self) -> None:
        self.assertRegex(self.refusal(UNDECIDED), r"\Amy\.rules:1:6: error: .*undecided.*'trusted rule first_power'")
        self.assertEqual(self.simplified("trusted " + UNDECIDED, "--type=v=float32", "pow(v, 1.0f)"), "v")

    def test_trust_does_not_admit_a_refuted_rule(self) -> None:
        for _ in range(2):
            self.assertIn("refuted", self.refusal("trusted " + FALSE))
        self.assertEqual(self.entries(), [])

    def test_a_trusted_rule_is_examined_once_and_never_passes_for_proved(self) -> None:
        self.simplified("trusted " + UNDECIDED, "v")
        [entry] = self.entries()
        written = entry.stat().st_ino
        self.simplified("trusted " + UNDECIDED, "v")
        self.assertEqual([path.stat().st_ino for path in self.entries()], [written])
        self.assertIn("undecided", self.refusal(UNDECIDED))

    def test_a_counterexample_has_a_zero_divisor_only_if_it_must(self) -> None:
        for equation in ("x / y * y => x", "floordiv(x, y) * y => x", "x % y => 0", "x / (y - 1) * (y - 1) => x"):
            zero = 1 if "y - 1" in equation else 0
            self.assertRegex(self.refusal(f"rule r(x: int, y: int): {equation}"), rf"x = -?\d, y = (?!{zero}:)-?\d:")
        self.assertIn("x = 0:", self.refusal(FALSE))

    def test_literals_cannot_cancel_all_the_bits_of_a_variable(self) -> None:
        for equation in (
            "(x | y) / 4611686018427387904 / 4096 => 0",
            "(x | y) >> 40 >> 40 => (x | y) >> 40 >> 41",
            "(x ^ y) / 4611686018427387904 < 4096 => true",
        ):
            self.assertRegex(self.refusal(f"rule r(x: int, y: int): {equation}"), "is undecided")
        self.simplified("rule r(x: int, y: int): (x | y) >> 40 >> 40 => (x >> 40 >> 40) | (y >> 40 >> 40)", "v")

    def test_the_cache_goes_by_content(self) -> None:
        self.simplified(EXTREMES, "v")
        [entry] = self.entries()
        written = entry.stat().st_ino
        self.simplified("// Moved and renamed.\n" + EXTREMES.replace("extremes", "other"), "v")
        self.assertEqual([path.stat().st_ino for path in self.entries()], [written])
        self.assertIn("refuted", self.refusal(EXTREMES.replace("=> x + y", "=> x - y")))

    def test_the_cache_covers_the_functions_that_a_rule_calls(self) -> None:
        rules = "function inner(a: int): int = a / {}\nfunction outer(a: int): int = inner(a) / 2\n"
        rules += "rule quarter(x: int): outer(x) => x / 4\n"
        self.simplified(rules.format(2), "v")
        written = {path.stat().st_ino for path in self.entries()}
        self.assertTrue(written)
        self.simplified(rules.format(2), "v")
        self.assertEqual({path.stat().st_ino for path in self.entries()}, written)
        self.assertIn("refuted", self.refusal(rules.format(3)))

    def test_a_proof_over_the_reals_does_not_serve_for_exact_floats(self) -> None:
        rule = "rule zero(x: float): x + 0.0 => x\n"
        self.simplified("fast_math " + rule, "v")
        self.assertIn("refuted", self.refusal(rule))

    def test_a_damaged_entry_is_replaced(self) -> None:
        self.simplified(EXTREMES, "v")
        [entry] = self.entries()
        whole = entry.read_bytes()
        for damaged in (b"", whole[:-1], bytes(len(whole))):
            entry.write_bytes(damaged)
            self.simplified(EXTREMES, "v")
            self.assertEqual(entry.read_bytes(), whole)

    def test_an_unwritable_cache_is_harmless(self) -> None:
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.write("a_file", ""))):
            self.assertEqual(self.simplified(EXTREMES, "min(a, b) + max(a, b)"), "(a + b)")
            self.assertIn("refuted", self.refusal(FALSE))

    def test_a_copy_of_builtin_rules_needs_no_proof(self) -> None:
        self.assertEqual(self.simplified((ROOT / "rules/index.rules").read_text(), "a / 2 / 2"), "(a / 4)")
        self.assertEqual(self.entries(), [])


class Lint(RuleCase):
    SMALL = "rule small(x: int, n: int): x % n => x  if 0 <= x and x < n\n"

    def report(self, rules: str, *words: str, status: int = 0) -> str:
        self.write("my.rules", rules)
        return self.tool("check-rules", "my.rules", *words, status=status).stdout

    def test_true_examples_pass_in_every_spelling(self) -> None:
        facts = "if 0 <= i and i < m"
        examples = [f"i % m => i {facts}", f"i % m {facts}", "not i % m", "never i % m => i if i < m", "i % m => i % m"]
        report = self.report(self.SMALL + "".join(f"example {text}\n" for text in examples), "--no-default-rules")
        self.assertNotRegex(report, "error|warning")

    def test_false_examples_fail(self) -> None:
        for example, message in {
            "i / m": "never fires.*does not match",
            "i % m => i": "never fires.*condition",
            "not i % m if 0 <= i and i < m": "fires on.*must not",
            "i % m => m if 0 <= i and i < m": "example is false",
            "i % m + j / 2 / 2 => i + j / 4 if 0 <= i and i < m": "example becomes",
        }.items():
            report = self.report(f"{self.SMALL}example {example}\n", "--no-default-rules", status=1)
            self.assertRegex(report, rf"my\.rules:2:\d+: error: small: .*{message}")

    def test_an_example_that_is_int32_by_default_is_told_the_name_to_use(self) -> None:
        hint = "'v' is int32 here: name it 'x'"
        self.assertIn(hint, self.report(TWICE + "example v * 2\n", status=1))
        self.assertIn(hint, self.refusal(TWICE + "example v * 2.0f => v + v\n"))
        self.assertNotIn("int32 here", self.report(TWICE + "example x * 3.0\n", status=1))
        self.assertNotIn("int32 here", self.report(self.SMALL + "example i / m\n", status=1))

    def test_a_rule_may_fire_on_an_example_that_bounds_alone_settle(self) -> None:
        report = self.report("rule least(x: int, y: int): min(x, y) <= x => true\nexample min(a, b) <= a => true\n")
        self.assertIn("already derive", report)

    def test_a_derived_rule_is_a_warning(self) -> None:
        rule = "rule thrice(x: int): x / 2 / 3 / 5 => x / 30\n"
        self.assertRegex(self.report(rule), r"my\.rules:1:6: warning: thrice: .*already derive")
        self.assertNotIn("warning", self.report(rule, "--no-default-rules"))

    def test_a_renamed_copy_is_derived(self) -> None:
        copy = "rule again(a: int, k: const int): a % k => a % -k  if k < 0\n"
        self.assertRegex(self.report(copy), r"already derive it: see 'trunc_mod_by_negative' at rules/index\.rules:\d+")

    def test_a_runaway_rule_is_a_warning(self) -> None:
        rule = "rule grow(x: int, c: const int): floordiv(x, c) => floordiv(x + c, c) - 1  if c > 0\n"
        report = self.report(rule + "example floordiv(i, 4)\n", "--no-default-rules")
        self.assertRegex(report, r"my\.rules:2:9: warning: grow: exhausts the budget")


if __name__ == "__main__":
    main()
