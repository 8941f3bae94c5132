"""Puts the contenders' results into tables."""

from contenders import BASELINE
from markdown_tables import table
from suites import Result, Score

FIRST_SUITES = ("pipeline-queries", "pipeline-hard", "pipeline-bounds", "halide", "tvm", "cinn", "reports")


def suites_of(results: list[Result]) -> list[str]:
    names = {suite for result in results for suite in result.scores}
    return [suite for suite in FIRST_SUITES if suite in names] + sorted(names.difference(FIRST_SUITES))


def cell(score: Score | None) -> str:
    if score is None:
        return "n/a"
    ratio = score.time_ratio
    time = f"{score.p99_micros / 1e3:.2f} ms" if ratio is None else f"{ratio:.{2 if ratio < 10 else 0}f}x"
    return f"{score.reach:.1f}%, {time}"


def full(results: list[Result]) -> str:
    rows = [[f"`{suite}`", *(cell(result.scores.get(suite)) for result in results)] for suite in suites_of(results)]
    scores = [result.scores.values() for result in results]
    rows.append(["Failed", *(f"{sum(score.faults + score.unanswered for score in each):,}" for each in scores)])
    rows.append(["Grown", *(f"{sum(score.grew for score in each):,}" for each in scores)])
    return table(["Suite", *(result.name for result in results)], rows)


def headline(results: list[Result]) -> str:
    suites = suites_of(results)[:3]
    shown = [result for result in results if result.key in ("default", "fast", BASELINE, "tvm")]
    rows = [[f"`{suite}`", *(cell(result.scores.get(suite)) for result in shown)] for suite in suites]
    return table(["Suite", *(result.name for result in shown)], rows)
