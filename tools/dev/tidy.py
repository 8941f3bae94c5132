#!/usr/bin/env python3
"""Runs clang-tidy on the given sources, skipping those that have passed before with the same inputs.

The sources that one target has in one folder are checked as one unit, since most of the time goes on their headers.

A pass is an empty file in the user's cache folder, named for a hash of the tool's version, its configuration, the
compiler's flags, and every file that the unit includes. It leaves out the checkout's path, so clones share it.
"""

import argparse
import contextlib
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"  # It skips system headers, which takes less than half the time of version 19.
ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


@dataclass(frozen=True)
class Unit:
    sources: tuple[Path, ...]
    command: tuple[str, ...]  # The compiler and its flags.

    def preamble(self) -> list[str]:
        """The flags that put the other sources in front of the last."""
        return [word for source in self.sources[:-1] for word in ("-include", str(source))]


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "tc-rewrite" / "clang-tidy"


def sources_in(file: Path) -> list[Path]:
    """The file itself, or the sources that it stands for in a unity build."""
    paths = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
    return [Path(path).resolve() for path in paths]


def units_of(wanted: Callable[[Path], bool]) -> list[Unit]:
    groups: dict[tuple[str, Path, tuple[str, ...]], list[Path]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")  # CMake ends a command with `-o OBJECT -c SOURCE`.
        for source in filter(wanted, sources_in(Path(entry["file"]))):
            target = words[output + 1].partition(".dir/")[0]
            groups.setdefault((target, source.parent, tuple(words[:output])), []).append(source)
    return [Unit(tuple(sources), command) for (_, _, command), sources in groups.items()]


@functools.cache
def real_path(word: str) -> Path:
    return (BUILD / word.replace("\\ ", " ")).resolve()


@functools.cache
def includes(unit: Unit) -> set[Path]:
    """Its sources too. Empty if it does not preprocess, which clang-tidy will then explain."""
    command = [*unit.command, *unit.preamble(), "-M", "-w", str(unit.sources[-1])]
    rule = subprocess.run(command, cwd=BUILD, capture_output=True, text=True)
    return set(map(real_path, re.findall(r"(?:\\ |[^\s\\])+", rule.stdout)[1:])) if rule.returncode == 0 else set()


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def tool_version() -> str:
    text = subprocess.run([CLANG_TIDY, "--version"], capture_output=True, text=True, check=True).stdout
    return "".join(line for line in text.splitlines() if "Host CPU" not in line)


def portable(text: object) -> str:
    return str(text).replace(str(ROOT), "<root>")


def stamp(unit: Unit) -> Path | None:
    """The file whose existence says that this unit has passed."""
    if not includes(unit):
        return None
    configs = [folder / ".clang-tidy" for folder in unit.sources[-1].parents if folder.is_relative_to(ROOT)]
    files = [Path(__file__).resolve(), *filter(Path.exists, configs), *includes(unit)]
    inputs = [tool_version(), portable(unit), sorted((portable(file), digest(file)) for file in files)]
    return cache_folder() / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def check(unit: Unit, passed: Path | None) -> tuple[bool, str]:
    started, last = time.time(), unit.sources[-1]
    command = [CLANG_TIDY, "--quiet", str(last), "--", *unit.command[1:], *unit.preamble()]
    result = subprocess.run(
        command, cwd=BUILD, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    ok = result.returncode == 0
    if ok and passed:
        with contextlib.suppress(OSError):  # A cache that cannot be written only costs time.
            # If a file was edited since it was hashed, it is not known which version passed.
            if all(digest(file) == digest.__wrapped__(file) for file in includes(unit)):
                passed.parent.mkdir(parents=True, exist_ok=True)
                passed.touch()
    others = f" and {len(unit.sources) - 1} beside it" if len(unit.sources) > 1 else ""
    verdict = f"{'ok' if ok else 'FAILED'} {last.relative_to(ROOT)}{others} ({time.time() - started:.0f} s)"
    return ok, f"{result.stdout}{verdict}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="sources, or headers to check through an includer")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    wanted = {file.resolve() for file in options.files}
    headers = {file for file in wanted if file.suffix != ".cpp"}
    units = units_of(lambda source: source in wanted)
    for file in sorted(wanted.difference(headers, *(unit.sources for unit in units))):
        print(f"skipped {os.path.relpath(file)}: this configuration does not build it")

    with ThreadPoolExecutor(options.jobs) as pool:
        headers.difference_update(*pool.map(includes, units))
        for unit in units_of(lambda source: source not in wanted):
            if headers and headers & includes(unit):
                units.append(unit)
                headers -= includes(unit)
        for file in sorted(headers):
            print(f"skipped {os.path.relpath(file)}: no source includes it")

        # The largest first, so that no core is left to finish a long one alone.
        units.sort(key=lambda unit: -len(unit.sources))
        stamps = [(unit, stamp(unit)) for unit in units]
        jobs = [pool.submit(check, unit, passed) for unit, passed in stamps if not (passed and passed.exists())]
        failures = 0
        try:
            for job in as_completed(jobs):
                ok, report = job.result()
                failures += not ok
                print(report, flush=True)
        except KeyboardInterrupt:
            pool.shutdown(cancel_futures=True)
            return 130
    print(f"{len(jobs) - failures} passed, {failures} failed, {len(units) - len(jobs)} unchanged since they passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
