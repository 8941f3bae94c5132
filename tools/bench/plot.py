"""Draws reach against time, with a panel for each suite that the baseline reads."""

from pathlib import Path

from contenders import KEYS, OWN_KEYS
from matplotlib.figure import Figure
from suites import Result

COLORS = dict(zip(KEYS, ("#0072b2", "#56b4e9", "#003f63", "#e69f00", "#d55e00", "#009e73", "#cc79a7"), strict=True))
MARKERS = dict(zip(KEYS, "oXPs^Dv", strict=True))


def draw(results: list[Result], suites: list[str], path: Path) -> None:
    figure = Figure(figsize=(3.6 * len(suites), 4), layout="constrained")
    panels = figure.subplots(1, len(suites), squeeze=False)[0]
    for panel, suite in zip(panels, suites, strict=True):
        for result in results:
            if (score := result.scores.get(suite)) and score.time_ratio:
                style = {"color": COLORS[result.key], "marker": MARKERS[result.key], "s": 70, "clip_on": False}
                layer = 4 if result.key in OWN_KEYS else 3
                panel.scatter(score.time_ratio, score.reach, label=result.name, zorder=layer, alpha=0.85, **style)
        panel.set(xscale="log", xlabel="total time over Halide 14's")
        panel.margins(0.12)
        low, high = panel.get_xlim()
        panel.set_xlim(min(low, 0.5), max(high, 12))
        panel.set_ylim(max(panel.get_ylim()[0], 0), 100)
        panel.set_title(suite, pad=12)
        panel.xaxis.set_major_formatter("{x:g}x")
        panel.xaxis.set_minor_formatter("")
        panel.grid(color="#e4e4e4")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("improvable cases reached, %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(results), frameon=False)
    figure.savefig(path, dpi=100, metadata={"Software": None})
