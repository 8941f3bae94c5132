"""How time and memory grow with the size of the input. Run by itself, it prints one input, for a profiler."""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cpu_kernels import milliseconds_of
from markdown_tables import table

TERMS = 2000
STATEMENTS = 10_000
MOST_SECONDS = 20

# Term number k of each kind of sum.
SUMS: dict[str, Callable[[int], str]] = {
    "products": lambda k: f"x{k} * {k % 7 + 2}",
    "cancelling": lambda k: f"(x{k} - x{k + 1})",
    "quotients": lambda k: f"x{k} / {k % 7 + 2}",
    "digits": lambda k: f"x{k // 2} % 8" if k % 2 else f"x{k // 2} / 8 * 8",
    "remainders of one variable": lambda k: f"floormod(x + {k}, {k + 2})",
    "minima": lambda k: f"min(x{k}, y + {k})",
}

# Statement number k of each kind of function, and the number of statements that it counts as.
FUNCTIONS: dict[str, tuple[Callable[[int], str], int]] = {
    "stores": (lambda k: f"A[(i * 8 + {k}) / 8 % n] = B[i] + {k}", 1),
    "chained lets": (lambda k: f"int32 v{k + 1} = v{k} + {k % 5} - i", 1),
    "chained lets with division": (lambda k: f"int32 v{k + 1} = (v{k} * 4 + {k % 4}) / 4 + i % {k % 5 + 2}", 1),
    "ifs": (lambda k: f"if (i + {k} < n) {{\nA[min(i + {k}, n - 1)] = {k}\n}}", 2),
    "assumes": (lambda k: f"assume (B[{k}] < n + {k})\nint32 w{k} = min(B[{k}], n + {k})", 2),
    "loops": (lambda k: f"for (j, 0, {k + 2}) {{\nA[(i * {k + 2} + j) / {k + 2}] = j % {k + 2}\n}}", 2),
}


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def sum_query(shape: str, terms: int) -> str:
    return json.dumps({"expr": " + ".join(map(SUMS[shape], range(terms)))}) + "\n"


def function_text(shape: str, statements: int) -> str:
    statement, weight = FUNCTIONS[shape]
    body = "\n".join(map(statement, range(statements // weight)))
    return f"function f (int32 A[n], int32 B[n], int32 n, int32 v0)\n{{\nfor (i, 0, n) {{\n{body}\n}}\n}}\n"


def run(command: list[str | Path], text: str) -> Usage | None:
    """None if the command runs out of time. A batch reports its own, and any other takes its processor time."""
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+") as output:
        source.write(text)
        source.seek(0)
        process = subprocess.Popen(command, stdin=source, stdout=output)
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        seconds = usage.ru_utime + usage.ru_stime
        if process.returncode < 0 and seconds > MOST_SECONDS - 1:
            return None
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Usage(json.load(output)["micros"] / 1e6 if "--batch" in command else seconds, usage.ru_maxrss / 1024)


def best_of_three(command: list[str | Path], text: str) -> Usage | None:
    """A run of over a second is not repeated."""
    runs: list[Usage] = []
    while len(runs) < 3 and sum(usage.seconds for usage in runs) < 1:
        if (usage := run(command, text)) is None:
            return None
        runs.append(usage)
    return min(runs, key=lambda usage: usage.seconds)


def row(name: str, small: Usage | None, large: Usage | None, overhead: float = 0) -> list[str]:
    if small is None or large is None:
        return [name, f"over {MOST_SECONDS} s", "", ""]
    seconds = large.seconds - overhead
    return [
        name,
        f"{seconds * 1e3:,.1f} ms",
        f"{seconds / (small.seconds - overhead):.1f}",
        f"{large.megabytes:.0f} MB",
    ]


def report(tool: Path) -> str:
    rows = []
    for shape in SUMS:
        queries = (sum_query(shape, size) for size in (TERMS // 10, TERMS))
        small, large = (best_of_three([tool, "simplify", "--batch", "-"], query) for query in queries)
        rows.append(row(f"Sum: {shape}", small, large))
    for shape in FUNCTIONS:
        texts = (function_text(shape, size) for size in (0, STATEMENTS // 10, STATEMENTS))
        empty, small, large = (best_of_three([tool, "-"], text) for text in texts)
        rows.append(row(f"Function: {shape}", small, large, empty.seconds if empty else 0))
    start_up = f"`tc-rewrite simplify 'x + 0'` takes {milliseconds_of(tool, 'simplify', 'x + 0')} as a whole process."
    return f"{table(['Input', 'Full size', 'Ratio to a tenth', 'Peak memory'], rows)}\n\n{start_up}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", required=True, choices=[*SUMS, *FUNCTIONS], help="the shape of the input")
    chosen = parser.parse_args().print
    print(sum_query(chosen, TERMS) if chosen in SUMS else function_text(chosen, STATEMENTS), end="")
