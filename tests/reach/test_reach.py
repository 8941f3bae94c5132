#!/usr/bin/env python3
"""Floors on what the optimizer reaches, and ceilings on the work that it counts. `--record` writes new figures.

A line of cases/GROUP.txt is `EXPR => BEST if FACT; FACT`, where `i in 0..n` stands for `0 <= i and i < n`.
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))
from tool_case import ROOT, TOOL, ToolCase, main

HERE = Path(__file__).resolve().parent
RECORDED = HERE / "recorded.json"
GROUPS = sorted(HERE.glob("cases/*.txt"))
KERNELS = sorted(ROOT.glob("examples/**/*.ir"))
EFFORTS = ("default", "fast")
COUNTS = ("graphs", "nodes", "rounds", "matches", "applications", "z3_calls")
LOOP_STEPS = ("fused_loops_split", "ranges_split", "values_hoisted", "values_shared")
MOST_GROWTH = 1.15
# Lets a count too small for percentages move a little.
SLACK = 2
HOW_TO_RECORD = "If this is intended, run `tests/reach/test_reach.py --record` and commit recorded.json."

Figure = dict[str, Any]


@dataclass
class Case:
    line: str
    expr: str
    best: str
    facts: list[str]


def cases_in(group: Path) -> list[Case]:
    cases = []
    for line in group.read_text().splitlines():
        if line and not line.startswith("#"):
            claim, _, given = line.partition(" if ")
            expr, best = claim.split(" => ")
            facts = [
                re.sub(r"(\w+) in (.+)\.\.(.+)", r"\2 <= \1 and \1 < \3", fact) for fact in given.split("; ") if fact
            ]
            cases.append(Case(line, expr, best, facts))
    return cases


def weight(expr: str) -> int:
    """The operations in an expression, with 4 for a division. It does not depend on the tool's cost model."""
    expr = re.sub(r"(?<![\w)] )-(?=\d)|\bint64\(", "", expr)
    operations = re.findall(r"\w+\(|<<|>>|[<>=!]=|\band\b|\bor\b|[-+*/%<>!&|^~]", expr)
    return sum(4 if name in ("/", "%", "floordiv(", "floormod(") else 1 for name in operations)


def run(*words: str | Path, stdin: str = "") -> tuple[str, Figure]:
    done = subprocess.run([TOOL, *words, "--stats=json"], input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{words}\n{done.stdout}{done.stderr}")
    return done.stdout, json.loads(done.stderr.splitlines()[-1])


def measure_group(group: Path, *options: str) -> Figure:
    cases = cases_in(group)
    batch = "".join(json.dumps({"expr": case.expr, "assume": case.facts}) + "\n" for case in cases)
    replies, stats = run("simplify", "--batch", "-", *options, stdin=batch)
    results = [json.loads(reply)["result"] for reply in replies.splitlines()]
    missed = {
        case.line: result for case, result in zip(cases, results, strict=True) if weight(result) > weight(case.best)
    }
    return {"reached": len(cases) - len(missed), "missed": missed} | {name: stats[name] for name in COUNTS}


def measure_kernel(kernel: Path, *options: str) -> Figure:
    stats = run(kernel, *options)[1]
    return {name: stats[name] for name in ("cost_after", *LOOP_STEPS, *COUNTS)}


def measure(*options: str) -> dict[str, Figure]:
    figures = {}
    for effort in EFFORTS:
        for group in GROUPS:
            figures[f"{group.stem}, {effort}"] = measure_group(group, f"--effort={effort}", *options)
        for kernel in KERNELS:
            figures[f"{kernel.relative_to(ROOT)}, {effort}"] = measure_kernel(kernel, f"--effort={effort}", *options)
    return figures


def losses_in(old: Figure, new: Figure) -> list[str]:
    losses = [f"`{line}` now gives `{got}`" for line, got in new.get("missed", {}).items() if line not in old["missed"]]
    for name in ("reached", *LOOP_STEPS):
        if new.get(name, 0) < old.get(name, 0):
            losses.append(f"{name} fell from {old[name]} to {new[name]}")
    if new.get("cost_after", 0) > old.get("cost_after", 0):
        losses.append(f"the result's cost rose from {old['cost_after']} to {new['cost_after']}")
    for name in COUNTS:
        if new[name] > max(old[name] * MOST_GROWTH, old[name] + SLACK):
            losses.append(f"{name} grew from {old[name]} to {new[name]}")
    return losses


def losses(old: dict[str, Figure], new: dict[str, Figure]) -> list[str]:
    found = [f"{name}: {'not recorded' if name in new else 'gone'}" for name in sorted(old.keys() ^ new.keys())]
    return found + [f"{name}: {loss}" for name in new if name in old for loss in losses_in(old[name], new[name])]


class Figures(ToolCase):
    def test_nothing_is_lost(self) -> None:
        if found := losses(json.loads(RECORDED.read_text()), measure()):
            self.fail("\n".join(["", *found, HOW_TO_RECORD]))


class Comparison(ToolCase):
    """Evidence that `Figures` can fail."""

    def test_lost_rules_lose_cases(self) -> None:
        group = HERE / "cases/selects.txt"
        found = "\n".join(losses_in(measure_group(group), measure_group(group, "--disable-rule=select_*")))
        self.assertIn("`select(x < y, x, y) => min(x, y)` now gives `select(", found)
        self.assertIn("reached fell from", found)

    def test_lost_rules_raise_a_kernels_cost(self) -> None:
        kernel = ROOT / "examples/shuffle_gpu.ir"
        found = losses_in(measure_kernel(kernel), measure_kernel(kernel, "--no-default-rules"))
        self.assertIn("cost rose from", "\n".join(found))

    def test_a_lost_pass_is_noticed(self) -> None:
        kernel = ROOT / "examples/gpu/softmax.ir"
        found = losses_in(measure_kernel(kernel), measure_kernel(kernel, "--disable-pass=share-and-hoist"))
        self.assertIn("values_shared fell from", "\n".join(found))

    def test_a_longer_search_passes_a_ceiling(self) -> None:
        group = HERE / "cases/index_arithmetic.txt"
        found = losses_in(measure_group(group, "--effort=fast"), measure_group(group))
        self.assertIn("rounds grew from", "\n".join(found))

    def test_weights(self) -> None:
        for expr, wanted in {
            "-3": 0,
            "(x - 3)": 1,
            "((x * -3) / 2)": 5,
            "((x <= 1) and (!(y != -2)))": 4,
            "cinn_max(floormod(x, 3), (-(y)))": 6,
        }.items():
            self.assertEqual(weight(expr), wanted, expr)


class BestAnswers(ToolCase):
    def test_each_is_proved_and_lighter_than_its_case(self) -> None:
        for case in (case for group in GROUPS for case in cases_in(group)):
            with self.subTest(case.line):
                self.assertLess(weight(case.best), weight(case.expr))
                self.tool("equiv", "-e", *(f"--assume={fact}" for fact in case.facts), "--", case.expr, case.best)


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        RECORDED.write_text(json.dumps(measure(), indent=1) + "\n")
    else:
        main()
