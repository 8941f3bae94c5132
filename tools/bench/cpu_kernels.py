"""The speed of the kernels that `--emit=obj` makes, and the time that optimizing them takes."""

import re
import subprocess
import sys
import time
from pathlib import Path

from markdown_tables import table


def milliseconds_of(*command: str | Path) -> str:
    """The best of five whole runs."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return f"{1000 * min(times):.0f} ms"


def report(tool: Path, folder: Path) -> str:
    """`folder` holds the fused kernels. Their nested forms are in ../nested, and the judge in ../../tools."""
    kernels = sorted(folder.glob("*.ir"))
    judge = folder.resolve().parents[1] / "tools/kernelbench"
    if not kernels or not judge.exists():
        sys.exit(f"bench: {folder} must hold kernels (*.ir), with the judge at {judge}")
    command = [sys.executable, str(judge), *map(str, kernels), "--tool", str(tool), "--at-least", "0.95"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}bench: a kernel is wrong, or too slow")
    *each, mean = re.findall(r"nested +([\d.]+x),? +tool +([\d.]+x)", done.stdout)
    rows = [
        [f"`{kernel.stem}`", *speeds, milliseconds_of(tool, kernel)]
        for kernel, speeds in zip(kernels, each, strict=True)
    ]
    return table(["Kernel", "Nested form", "tc-rewrite", "Optimizing"], [*rows, ["Geometric mean", *mean, ""]])
