#!/usr/bin/env python3
"""Runs clang-tidy on the given sources, skipping each one that has passed before with the same inputs.

A pass is an empty file in the user's cache folder, named for a hash of the tool's version, its configuration, the
compiler's flags, and every file that the source includes. It leaves out the checkout's path, so clones share it.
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
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"  # It skips system headers, which takes less than half the time of version 19.
ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


@dataclass(frozen=True)
class Source:
    path: Path
    commands: list[list[str]]  # One for each target that compiles it, without `-o OBJECT`.
    includes: list[Path] | None  # Itself too. None if it does not preprocess, which clang-tidy will then explain.


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "tc-rewrite" / "clang-tidy"


def compile_commands() -> dict[Path, list[list[str]]]:
    commands: dict[Path, list[list[str]]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        commands.setdefault(Path(entry["file"]).resolve(), []).append(words[:output] + words[output + 2 :])
    return commands


@functools.cache
def real_path(word: str) -> Path:
    return (BUILD / word.replace("\\ ", " ")).resolve()


def scan(path: Path, commands: list[list[str]]) -> Source:
    includes: set[Path] = set()
    for command in commands:
        rule = subprocess.run([*command, "-M", "-w"], cwd=BUILD, capture_output=True, text=True)
        if rule.returncode != 0:
            return Source(path, commands, None)
        includes.update(map(real_path, re.findall(r"(?:\\ |[^\s\\])+", rule.stdout)[1:]))
    return Source(path, commands, list(includes))


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def tool_version() -> str:
    text = subprocess.run([CLANG_TIDY, "--version"], capture_output=True, text=True, check=True).stdout
    return "".join(line for line in text.splitlines() if "Host CPU" not in line)


def portable(text: object) -> str:
    return str(text).replace(str(ROOT), "<root>")


def stamp(source: Source) -> Path | None:
    """The file whose existence says that this source has passed."""
    if source.includes is None:
        return None
    configs = [folder / ".clang-tidy" for folder in source.path.parents if folder.is_relative_to(ROOT)]
    files = [Path(__file__).resolve(), *filter(Path.exists, configs), *source.includes]
    inputs = [tool_version(), portable(source.commands), sorted((portable(file), digest(file)) for file in files)]
    return cache_folder() / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def check(source: Source, passed: Path | None) -> tuple[bool, str]:
    started = time.time()
    command = [CLANG_TIDY, "-p", str(BUILD), "--quiet", str(source.path)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    ok = result.returncode == 0
    if ok and passed:
        with contextlib.suppress(OSError):  # A cache that cannot be written only costs time.
            # If a file was edited since it was hashed, it is not known which version passed.
            if all(digest(file) == digest.__wrapped__(file) for file in source.includes or []):
                passed.parent.mkdir(parents=True, exist_ok=True)
                passed.touch()
    verdict = f"{'ok' if ok else 'FAILED'} {source.path.relative_to(ROOT)} ({time.time() - started:.0f} s)"
    return ok, f"{result.stdout}{verdict}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="sources, or headers to check through an includer")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    wanted = {file.resolve() for file in options.files}
    headers = {file for file in wanted if file.suffix != ".cpp"}
    commands = compile_commands()
    for file in sorted(wanted - headers - commands.keys()):
        print(f"skipped {os.path.relpath(file)}: this configuration does not build it")

    with ThreadPoolExecutor(options.jobs) as pool:
        chosen = [path for path in commands if path in wanted]
        sources = list(pool.map(lambda path: scan(path, commands[path]), chosen))
        headers -= {file for source in sources for file in source.includes or []}
        for path in sorted(commands.keys() - wanted):
            if not headers:
                break
            source = scan(path, commands[path])
            if headers.intersection(source.includes or []):
                sources.append(source)
                headers.difference_update(source.includes or [])
        for file in sorted(headers):
            print(f"skipped {os.path.relpath(file)}: no source includes it")

        # Those with the most includes first, so that no core is left to finish a long file alone.
        sources.sort(key=lambda source: -len(source.includes or []))
        stamps = [(source, stamp(source)) for source in sources]
        jobs = [pool.submit(check, source, passed) for source, passed in stamps if not (passed and passed.exists())]
        failures = 0
        try:
            for job in as_completed(jobs):
                ok, report = job.result()
                failures += not ok
                print(report, flush=True)
        except KeyboardInterrupt:
            pool.shutdown(cancel_futures=True)
            return 130
    print(f"{len(jobs) - failures} passed, {failures} failed, {len(sources) - len(jobs)} unchanged since they passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
