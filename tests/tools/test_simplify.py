"""`simplify`, its batch mode, and `check-rules`."""

import json
import subprocess
from typing import Any

from tool_case import ROOT, TOOL, ToolCase, main


class Simplify(ToolCase):
    def simplified(self, *words: str) -> str:
        return self.tool("simplify", *words).stdout.removesuffix("\n")

    def test_an_expression_may_begin_with_a_minus(self) -> None:
        for text, result in {"-x + (x + y)": "y", "-(-x)": "x", "-3": "-3", "-h + h": "0", "-o": "-(o)"}.items():
            self.assertEqual(self.simplified(text, "--effort=default"), result)
        self.assertEqual(self.simplified("--", "-h"), "-(h)")

    def test_stats_count_a_side_condition_that_only_z3_settles(self) -> None:
        rules = self.write("mod.rules", "rule small_mod(x: int, n: int): x % n => x  if 0 <= x and x < n")
        words = ["simplify", "int32(u & v) % n", "--type=u=uint8", "--type=v=uint8", "--assume=int32(u) < n"]
        words += ["--no-default-rules", f"--rules={rules}", "--stats=json"]
        for effort, calls in {"default": 1, "fast": 0}.items():
            done = self.tool(*words, f"--effort={effort}")
            counts = json.loads(done.stderr)
            self.assertEqual((counts["z3_calls"], counts["proved_by_z3"]), (calls, calls))
            self.assertEqual("%" in done.stdout, calls == 0)

    def test_a_variable_may_be_named_like_a_command(self) -> None:
        self.assertEqual(self.simplified("run"), "run")

    def test_options_may_come_before_the_command(self) -> None:
        self.assertEqual(self.tool("--assume", "-x <= 0", "simplify", "max(x, 0)").stdout, "x\n")

    def test_all_assumptions_apply(self) -> None:
        self.assertEqual(self.simplified("--assume", "x >= 0", "x % 8", "--assume", "x < 8"), "x")
        self.assertEqual(self.simplified("--assume", "x < 8", "x % 8"), "(x % 8)")

    def test_types_apply(self) -> None:
        self.assertEqual(self.simplified("x - x"), "0")
        self.assertEqual(self.simplified("x - x", "--type", "x=float32"), "(x - x)")

    def test_rule_files_apply(self) -> None:
        words = ["--no-default-rules", "max(a, b) + min(a, b)"]
        self.assertIn("cinn_max", self.simplified(*words))
        self.assertEqual(self.simplified(*words, "--rules", str(ROOT / "examples/my.rules")), "(a + b)")

    def test_fast_math_rules_need_the_option(self) -> None:
        self.write("f.rules", "fast_math rule drop_zero(x: float): x + 0.0 => x\n")
        words = ["--no-default-rules", "--rules", "f.rules", "--type", "v=float32", "v + 0.0f"]
        self.assertEqual(self.simplified(*words), "(v + 0.0f)")
        self.assertEqual(self.simplified(*words, "--fast-math"), "v")

    def test_an_error_is_located(self) -> None:
        self.assertRegex(self.rejects("simplify", "x + * y"), r"\A<expr>:1:5: error: .+\nx \+ \* y\n {4}\^\n\Z")


class Batch(ToolCase):
    def replies(self, lines: list[Any], *words: str, status: int = 0) -> list[Any]:
        text = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
        done = self.tool("simplify", "--batch", "-", *words, stdin=text, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_a_reply_echoes_its_id_and_has_a_time(self) -> None:
        ids = ['a "b"\né', 7, [1, 2]]
        replies = self.replies([{"id": name, "expr": "x + 0", "extra": 1} for name in ids])
        self.assertEqual([(reply["id"], reply["result"]) for reply in replies], [(name, "x") for name in ids])
        for reply in replies:
            self.assertEqual(set(reply), {"id", "result", "micros"})
            self.assertIsInstance(reply["micros"], float)

    def test_types_and_facts_stay_on_their_line(self) -> None:
        lines = [
            {"assume": ["x >= 0"], "expr": "max(x, 0)"},
            {"expr": "max(x, 0)"},
            {"types": {"x": "float32"}, "expr": "x - x"},
            {"expr": "x - x"},
        ]
        self.assertEqual([reply["result"] for reply in self.replies(lines)], ["x", "cinn_max(x, 0)", "(x - x)", "0"])

    def test_options_apply_to_every_line(self) -> None:
        lines = [{"expr": "max(n, 0)", "types": {"n": "int64"}}, {"expr": "v - v"}]
        replies = self.replies(lines, "--assume", "n > 0", "--type", "v=float32")
        self.assertEqual([reply["result"] for reply in replies], ["n", "(v - v)"])

    def test_a_bad_line_gets_its_own_error(self) -> None:
        bad = [
            "{not json",
            "[1]",
            {"id": 2},
            {"id": 3, "expr": "x +"},
            {"id": 4, "expr": "x", "types": {"x": "real"}},
            {"id": 5, "expr": "x", "types": ["x"]},
            {"id": 6, "expr": "x", "assume": "x > 0"},
            {"id": 7, "expr": "x é"},
        ]
        *errors, last = self.replies([*bad, "", {"id": 8, "expr": "1 + 1"}], status=1)
        self.assertEqual([reply["id"] for reply in errors], [None, None, 2, 3, 4, 5, 6, 7])
        for number, reply in enumerate(errors, 1):
            self.assertEqual(set(reply), {"id", "error"})
            self.assertRegex(reply["error"], f"^line {number}: .*error: ")
        self.assertEqual(last["result"], "2")

    def test_each_reply_arrives_before_the_next_line_is_sent(self) -> None:
        command = [TOOL, "simplify", "--batch", "-"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdin and process.stdout
            for n in range(3):
                print(json.dumps({"id": n, "expr": f"{n} * 2"}), file=process.stdin, flush=True)
                self.assertEqual(json.loads(process.stdout.readline())["result"], str(n * 2))

    def test_reads_a_file_with_long_lines(self) -> None:
        self.write("q.jsonl", (json.dumps({"id": "i" * 100_000, "expr": "2 * 3"}) + "\r\n") * 3)
        self.assertEqual(self.tool("simplify", "--batch", "q.jsonl").stdout.count('"result": "6"'), 3)
        self.assertIn("missing: error: ", self.rejects("simplify", "--batch", "missing"))


class CheckRules(ToolCase):
    def test_a_true_rule_is_proved(self) -> None:
        self.assertIn("sum_of_extremes: proved", self.tool("check-rules", ROOT / "examples/my.rules").stdout)

    def test_a_false_rule_is_refuted_and_the_rest_are_still_checked(self) -> None:
        self.write("r.rules", "rule wrong(x: int): x / 2 * 2 => x\nrule right(x: int): min(x, x + 1) => x\n")
        report = self.tool("check-rules", "r.rules", status=1).stdout
        self.assertRegex(report, r"r\.rules:1:\d+: wrong: counterexample.*x = -?\d*[13579]\b")
        self.assertRegex(report, r"r\.rules:2:\d+: right: proved")

    def test_counts_the_proved_and_the_tested(self) -> None:
        self.write(
            "r.rules", "rule a(x: int): x / 1 => x\nrule b(k: int, m: int): m / k => 3 if m == k * 3 and k > 0\n"
        )
        self.assertRegex(
            self.tool("check-rules", "r.rules").stdout, r"\n2 rules: 2 proved, 2 tested on \d{3,} inputs\n"
        )

    def test_well_known_false_rules_are_refuted_with_small_values(self) -> None:
        for rule in (
            "(x: int, c: int, y: int): (x * c + y) / c => x + y / c",
            "(x: int, a: int, b: int): x % a % b => x % b",
            "(x: int, y: int): x / y * y => x",
            "(x: int): x / x => 1",
            "(x: float): x + 0.0 => x",
            "(x: float): x - x => 0.0",
            "(a: float, b: float): max(a, b) => max(b, a)",
            "(x: uint32): x + 1 > x => true",
        ):
            with self.subTest(rule):
                self.write("r.rules", f"rule wrong{rule}\n")
                value = r"(-?\d|-?[01]\.0|nan|-?inf|4294967295)"
                self.assertRegex(
                    self.tool("check-rules", "r.rules", status=1).stdout,
                    rf"wrong: counterexample: (with .*: )?(\w = {value}[,:] )+"
                    r"the left side is \S+ and the right side is ",
                )

    def test_a_rule_on_an_inexact_function_is_undecided(self) -> None:
        self.write("r.rules", "rule a(x: float): pow(x, 2.0) => x * x\nrule b(x: float): log(exp(x)) => x\n")
        report = self.tool("check-rules", "r.rules", status=3).stdout
        self.assertIn("2 rules: 2 undecided", report)
        self.assertNotIn("counterexample", report)

    def test_a_condition_that_is_never_met_is_a_failure(self) -> None:
        self.write("r.rules", "rule a(x: int): x / 2 => x if x * x < 0\n")
        self.assertIn("a: never applies", self.tool("check-rules", "r.rules", status=1).stdout)

    def test_a_malformed_file_is_located(self) -> None:
        self.write("r.rules", "rule broken(x: int) x => x\n")
        self.assertRegex(self.rejects("check-rules", "r.rules"), r"\Ar\.rules:1:\d+: error: ")
        self.assertIn("missing.rules: error: ", self.rejects("check-rules", "missing.rules"))


if __name__ == "__main__":
    main()
