"""Races the kernels of `--emit=obj` against PyTorch, and rewrites their tables in docs/benchmarks.md and README.md."""

import argparse
import ctypes
import functools
import re
import runpy
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from bench import PAGE, TOOL, hardware
from contenders import ROOT
from markdown_tables import replace_section, table

import tc_rewrite

# By heading: the threads of both sides, and our options.
MODES = {"Default": (1, []), "`--fast-math`": (1, ["--fast-math"]), "`--threads`, 2 against 2": (2, ["--threads"])}
TURNS = 12
RUNS_IN_A_TURN = 4


def arguments_of(text: str) -> tuple[list[torch.Tensor], list[int]]:
    """The buffers, of which the last is the output, and the sizes that a line `// sizes: S0=48` gives."""
    sizes = dict(re.findall(r"(\w+)=(\d+)", " ".join(re.findall(r"// sizes:.*", text))))
    header = re.findall(r"^function .*", text, re.MULTILINE)[0]

    def extent_of(extent: str) -> int:
        numbers = re.sub(r"\w+", lambda word: sizes.get(word[0], word[0]), extent)
        return int(tc_rewrite.simplify(numbers).removesuffix("ll"))

    shapes = [[*map(extent_of, shape.split(","))] for shape in re.findall(r"\[(.*?)\]", header)]
    torch.manual_seed(1)
    return [torch.randn(shape) for shape in shapes], [int(sizes[name]) for name in re.findall(r"int64 (\w+)", header)]


def best_times(contenders: list[Callable[[], object]]) -> list[float]:
    best = [float("inf")] * len(contenders)
    for _ in range(TURNS):
        for place, run in enumerate(contenders):
            for _ in range(RUNS_IN_A_TURN):
                start = time.perf_counter()
                run()
                best[place] = min(best[place], time.perf_counter() - start)
    return best


def race(kernel: Path, threads: int, options: list[str], scratch: Path) -> tuple[float, float]:
    """Our speed over the faster PyTorch's, and the seconds that optimizing and compiling took."""
    library = Path(tempfile.mkdtemp(dir=scratch)) / "kernel.so"
    start = time.perf_counter()
    subprocess.run([TOOL, kernel, *options, "--emit=obj", "-o", library.with_suffix(".o")], check=True)
    seconds = time.perf_counter() - start
    subprocess.run(["cc", "-shared", library.with_suffix(".o"), "-o", library, "-lm", "-fopenmp"], check=True)

    (*inputs, output), sizes = arguments_of(kernel.read_text())
    pointers = [ctypes.c_void_p(buffer.data_ptr()) for buffer in (*inputs, output)]
    ours = functools.partial(ctypes.CDLL(str(library))[kernel.stem], *pointers, *map(ctypes.c_int64, sizes))
    eager = runpy.run_path(str(kernel.parent.parent / "pytorch.py"))[kernel.stem]
    torch.set_num_threads(threads)
    torch.compiler.reset()
    theirs = [functools.partial(function, *inputs) for function in (eager, torch.compile(eager, dynamic=False))]
    ours()
    for run in theirs:
        torch.testing.assert_close(output, run().reshape(output.shape), rtol=1e-4, atol=1e-4)
    own, *others = best_times([ours, *theirs])
    return min(others) / own, seconds


def summary(speeds: dict[str, float]) -> list[str]:
    losses = [f"`{name}` {speed:.2f}x" for name, speed in speeds.items() if speed < 1]
    least = min(speeds, key=speeds.__getitem__)
    return [
        f"{statistics.geometric_mean(speeds.values()):.2f}x",
        ", ".join(losses) or f"None; `{least}` {speeds[least]:.2f}x",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench --race", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="kernels, beside DIR/../pytorch.py")
    kernels = [kernel for folder in parser.parse_args().folders for kernel in sorted(folder.resolve().glob("*.ir"))]
    if not kernels:
        parser.error("there is no DIR/*.ir")
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        results = {
            mode: {kernel.stem: race(kernel, threads, options, Path(scratch)) for kernel in kernels}
            for mode, (threads, options) in MODES.items()
        }
    speeds = {mode: {name: speed for name, (speed, _) in each.items()} for mode, each in results.items()}
    rows = [
        [f"`{name}`", *(f"{speeds[mode][name]:.2f}x" for mode in MODES), f"{1000 * seconds:.0f} ms"]
        for name, (_, seconds) in results["Default"].items()
    ]
    rows.append(["Geometric mean", *(summary(speeds[mode])[0] for mode in MODES), ""])
    text = f"{table(['Kernel', *MODES, 'Compiling'], rows)}\n\nPyTorch {torch.__version__}. {hardware()}"
    print(text)
    replace_section(PAGE, "race", text)
    headline = [[mode, *summary(each)] for mode, each in speeds.items()]
    replace_section(ROOT / "README.md", "race", table(["Mode", "Geometric mean", "Losses"], headline))


if __name__ == "__main__":
    main()
