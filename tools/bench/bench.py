"""Measures tc-rewrite and its peers, and rewrites the figures in docs/benchmarks.md and README.md."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import comparison
import cpu_kernels
import cuda_counts
import restored_rules
import scaling
import suites
from contenders import BASELINE, KEYS, OWN_KEYS, ROOT, all_contenders
from markdown_tables import replace_section, table

PAGE = ROOT / "docs/benchmarks.md"
CACHE = ROOT / ".cache/bench"
TOOL = ROOT / "build/bin/tc-rewrite"
PARTS = (*KEYS, "scaling", "stages", "suggest")


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    system = platform.freedesktop_os_release().get("PRETTY_NAME", "Linux")
    return f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {system}."


def publish(section: str, text: str) -> None:
    print(f"\n{text}\n")
    replace_section(PAGE, section, f"{text}\n\n{hardware()}")


def stages() -> str:
    command = [str(TOOL.with_name("tc_bench")), "--benchmark_format=json", "--benchmark_min_time=0.1"]
    runs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)["benchmarks"]
    times: dict[str, dict[str, str]] = {}
    for run in runs:
        stage, size, *_ = run["name"].split("/")
        times.setdefault(stage, {})[size] = f"{run['real_time']:,.1f} {run['time_unit']}"
    header = ["Stage", *(f"{size} loads" for size in next(iter(times.values())))]
    return table(header, [[f"`{stage}`", *cells.values()] for stage, cells in times.items()])


def compare(corpus: Path, keys: list[str]) -> bool:
    """Measures the contenders named and takes the others from the cache. Returns whether tc-rewrite was faultless."""
    import plot  # Matplotlib is large, and a child process's peak memory counts its parent's.

    tools = corpus.parent / "tools"
    CACHE.mkdir(parents=True, exist_ok=True)
    saved = {key: CACHE / f"{key}.json" for key in KEYS}
    wanted = {*keys, BASELINE, *(key for key in KEYS if not saved[key].exists())}
    chosen = [contender for contender in all_contenders(TOOL, tools) if contender.key in wanted]
    for result in suites.measure(chosen, corpus, tools / "score", CACHE):
        result.save(CACHE)
    results = [suites.Result.load(path) for path in saved.values()]
    publish("comparison", comparison.full(results))
    replace_section(ROOT / "README.md", "headline", comparison.headline(results))
    if timed := comparison.suites_of([result for result in results if result.key == BASELINE]):
        plot.draw(results, timed, ROOT / "docs/reach-and-time.png")
    own = [score for result in results if result.key in OWN_KEYS for score in result.scores.values()]
    return not any(score.faults or score.unanswered or score.grew for score in own)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="the suites, as DIR/*.jsonl, beside DIR/../tools")
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--gpu-kernels", type=Path, metavar="DIR", help="only count the instructions of DIR/*.ir")
    parser.add_argument("--cpu-kernels", type=Path, metavar="DIR", help="only time the fused kernels DIR/*.ir")
    parser.add_argument("--analyzer", action="store_true", help="only compare the analyzer's answers with TVM's")
    options = parser.parse_args()
    if options.analyzer:
        import analyzer_queries  # It alone needs TVM.

        answers = analyzer_queries.report()
        print(answers)
        replace_section(PAGE, "analyzer", answers)
        return
    if options.cpu_kernels:
        publish("kernels", cpu_kernels.report(TOOL, options.cpu_kernels))
        return
    if options.gpu_kernels:
        counts = cuda_counts.report(TOOL, options.gpu_kernels)
        print(counts)
        replace_section(ROOT / "docs/cuda.md", "counts", counts)
        return
    corpus = options.corpus and options.corpus.resolve()
    parts = options.only or [part for part in PARTS if corpus or part not in KEYS]
    keys = [part for part in parts if part in KEYS]
    if keys and not corpus:
        parser.error(f"{keys[0]} needs --corpus")
    if corpus and not (any(corpus.glob("*.jsonl")) and (corpus.parent / "tools/score").exists()):
        parser.error(f"{corpus} must hold the suites (*.jsonl), with the scorer at ../tools/score")
    if "scaling" in parts:
        publish("scaling", scaling.report(TOOL))
    if "stages" in parts:
        publish("stages", stages())
    if "suggest" in parts:
        publish("suggest", restored_rules.report(TOOL))
    if keys and not compare(corpus, keys):
        sys.exit(f"bench: some of tc-rewrite's answers are wrong, missing or grown; the reports are in {CACHE}")


if __name__ == "__main__":
    main()
