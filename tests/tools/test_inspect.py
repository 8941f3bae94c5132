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

    def test_an_unknown_name_gets_a_suggestion(self) -> None:
        message = self.rejects("k.ir", "--rules=my.rules", "--why-not=twise", status=2)
        self.assertIn("no rule is named 'twise'; did you mean 'twice'?", message)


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
