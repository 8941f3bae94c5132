#!/usr/bin/env python3
"""Checks that `tc-rewrite -O1 NAME.ir` prints NAME.expected, and that a second pass changes nothing.

A case with a typed header is also interpreted before and after. Two comment lines are directives:
`// options: ...` adds to every command line, and `// run: ...` to that of the interpreter.
"""

import argparse
import difflib
import re
import shlex
import subprocess
import sys
from pathlib import Path


def directive(text: str, name: str) -> list[str]:
    return shlex.split(" ".join(re.findall(rf"^// {name}:(.*)$", text, re.MULTILINE)))


def output_of(command: list[str], text: str) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)}: exit {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def require_same(expected: str, actual: str, label: str) -> None:
    if actual != expected:
        sys.exit("".join(difflib.unified_diff(expected.splitlines(True), actual.splitlines(True), "expected", label)))


def check(tool: str, case: Path, update: bool) -> None:
    text = case.read_text()
    # Comments become blank lines, which keeps them out of the output and leaves the line numbers right.
    program = re.sub(r"^//.*$", "", text, flags=re.MULTILINE)
    options = ["-O1", "-", *directive(text, "options")]
    result = output_of([tool, *options], program)
    expected = case.with_suffix(".expected")
    if update:
        expected.write_text(result)
    require_same(expected.read_text(), result, f"output for {case.name}")
    require_same(result, output_of([tool, *options], result), f"second pass over {case.name}")
    if re.search(r"^function \w+ \(\w+ \w+", program, re.MULTILINE):
        output_of([tool, "run", "--device=interpreter", "--compare", *options, *directive(text, "run")], program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the path of tc-rewrite")
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--update", action="store_true", help="write the .expected files from the output")
    arguments = parser.parse_args()
    for case in arguments.cases:
        check(arguments.tool, case, arguments.update)


if __name__ == "__main__":
    main()
