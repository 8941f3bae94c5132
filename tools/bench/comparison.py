"""Puts the contenders' results into words and tables."""

from contenders import BASELINE
from markdown_tables import table
from suites import Result, Score

FIRST_SUITES = ("pipeline-queries", "pipeline-hard", "pipeline-bounds", "halide", "tvm", "cinn", "reports")


def suites_of(results: list[Result]) -> list[str]:
    names = {suite for result in results for suite in result.scores}
    return [suite for suite in FIRST_SUITES if suite in names] + sorted(names.difference(FIRST_SUITES))


def cell(score: Score | None) -> str:
    if score is None:
        return "not read"
    ratio = score.time_ratio
    time = f"{score.p99_micros / 1e3:.2f} ms" if ratio is None else f"{ratio:.{2 if ratio < 10 else 0}f}x"
    return f"{score.reach:.1f}%, {time}"


def blemishes(result: Result, suites: list[str]) -> str:
    kinds = {"faults": "faulted", "unanswered": "unanswered", "grew": "grown"}
    found = []
    for field, label in kinds.items():
        counts = {suite: getattr(result.scores[suite], field) for suite in suites if suite in result.scores}
        if listed := ", ".join(f"{count} in `{suite}`" for suite, count in counts.items() if count):
            found.append(f"{label}: {listed}")
    return f"- **{result.name}**, {'; '.join(found) or 'none'}."


def full(results: list[Result]) -> str:
    suites = suites_of(results)
    rows = [[each.name, each.version, *(cell(each.scores.get(suite)) for suite in suites)] for each in results]
    notes = "\n".join(blemishes(result, suites) for result in results)
    header = ["Simplifier", "Version", *(f"`{suite}`" for suite in suites)]
    return f"{table(header, rows)}\n\nAnswers that the scorer faults, that are missing, or that grew:\n\n{notes}"


def headline(results: list[Result]) -> str:
    suites = suites_of(results)[:2]
    shown = [result for result in results if result.key in ("default", "fast", BASELINE, "tvm")]
    rows = [[f"`{suite}`", *(cell(result.scores.get(suite)) for result in shown)] for suite in suites]
    return table(["Suite", *(result.name for result in shown)], rows)
