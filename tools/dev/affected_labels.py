#!/usr/bin/env python3
"""Finds the CTest labels that the changed files of a checkout can affect.

It prints `all`, or the labels joined by `|`, or nothing. The reasons go to standard error.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ALL = "all"

# The first pattern that matches a path gives the labels that read it. `*` matches `/` too. A file under tests/ also
# affects the labels of its own folder, and any other file that is not listed affects all.
READERS = (
    ("codegen/*", "codegen corpus fuzz gpu limits package python text unit"),
    ("tools/python/*", "package python"),
    ("tools/bench/*", "codegen corpus gpu python unit"),
    ("tools/peers/*", "python"),
    ("tools/wheel/*", ""),
    ("tools/dev/tidy.py", ""),
    ("tools/dev/*", "unit"),
    ("examples/cinn_pass/*", "package"),
    ("tests/tools/tool_case.py", ALL),
    ("tests/CMakeLists.txt", ALL),
    ("tests/*CMakeLists.txt", "unit"),  # The test of this table reads them.
    ("tests/codegen/cuda_host/*", "unit"),
    ("tests/text/*.ir", "fuzz unit"),
    ("tests/rules/*.rules", "fuzz"),
    ("tests/*", ""),
    ("docs/architecture.md", "text"),
    ("docs/ir.md", "text"),
    ("docs/inspecting.md", "text"),
    ("docs/command-line.md", "unit"),
    ("docs/cpp.md", "package"),
    ("docs/python.md", "python"),
    ("docs/tvm.md", "python"),
    ("docs/rules.md", "text"),
    ("docs/suggest.md", "text"),
    ("docs/tutorial.md", "text"),
    ("docs/*", ""),
    ("README.md", "package"),
    ("LICENSE", "package"),
    ("pyproject.toml", "package python"),
    (".clang-*", ""),
    (".github/*", ""),
)


def labels_of_folder(path: str) -> set[str]:
    """Those that the nearest CMakeLists.txt above a file under tests/ gives to its tests."""
    for folder in Path(path).parents[:-2]:
        lists = ROOT / folder / "CMakeLists.txt"
        if lists.exists() and (found := re.findall(r"\b(?:arg_)?LABELS? ([a-z]\w*)", lists.read_text())):
            return set(found)
    return {ALL}


def labels_of(path: str) -> set[str]:
    labels = set(next((listed for pattern, listed in READERS if fnmatchcase(path, pattern)), ALL).split())
    if path.startswith("tests/"):
        labels |= labels_of_folder(path)
    return {ALL} if ALL in labels else labels


def git(*words: str) -> str:
    return subprocess.run(["git", *words], cwd=ROOT, capture_output=True, text=True, check=True).stdout


def changed_files(reference: str) -> list[str]:
    """Those that differ from the merge base with `reference`, or are untracked. A renamed file has both names."""
    base = git("merge-base", "--end-of-options", reference, "HEAD").strip()
    names = git("diff", "--name-only", "--no-renames", "--relative", "-z", base, "--")
    names += git("ls-files", "--others", "--exclude-standard", "-z")
    return sorted(set(filter(None, names.split("\0"))))


def changed_since_main() -> list[str] | None:
    for reference in ("main", "origin/main"):
        try:
            return changed_files(reference)
        except (OSError, subprocess.CalledProcessError):
            continue
    return None


def explain(paths: Iterable[str]) -> set[str]:
    causes: dict[str, list[str]] = {}
    for path in paths:
        for label in labels_of(path):
            causes.setdefault(label, []).append(path)
    if ALL in causes:
        causes = {ALL: causes[ALL]}
    for label, files in sorted(causes.items()):
        more = f" and {len(files) - 3} more" if len(files) > 3 else ""
        print(f"{label}: {', '.join(files[:3])}{more}", file=sys.stderr)
    return set(causes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", nargs="?", help="compare with this commit's merge base, and not main's")
    reference = parser.parse_args().reference
    try:
        paths = changed_files(reference) if reference else changed_since_main()
    except (OSError, subprocess.CalledProcessError):
        print(f"error: git finds no merge base of HEAD and '{reference}'", file=sys.stderr)
        return 2
    if paths is None:
        print(f"{ALL}: git finds no branch main to compare with", file=sys.stderr)
    print(ALL if paths is None else "|".join(sorted(explain(paths))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
