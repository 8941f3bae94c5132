"""Reads rule files, and keeps the rules that have been proved and compiled."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from tc_rewrite import _native

FilePath: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = tuple[tuple[bytes, bytes], ...]

# A read allocates all that it is asked for.
_USUAL_BYTES = 1 << 16


def read_files(paths: Iterable[FilePath]) -> Files:
    """The name and the contents of each. Of a file that is too long, enough to show that."""
    files = []
    for path in paths:
        with Path(path).open("rb") as file:
            text = file.read(_USUAL_BYTES)
            if len(text) == _USUAL_BYTES:
                text += file.read(_native.MAX_SOURCE_BYTES)
        files.append((os.fsencode(path), text))
    return tuple(files)


def _included(files: Files) -> Files:
    """All that `files` may include, at any depth. Whatever stands in quotes is tried as a path."""
    found: dict[bytes, bytes] = {}
    seen: set[tuple[str, str]] = set()
    pending = list(files)
    while pending:
        name, text = pending.pop()
        for quoted in re.findall(rb'(?="([^"\n\0]+)")', text):
            path = Path(os.fsdecode(name)).parent / os.fsdecode(quoted)
            try:
                place = (os.path.realpath(path.parent), path.name)
                if place not in seen and path.is_file():
                    seen.add(place)
                    pending += read_files([path])
                    found.update(pending[-1:])
            except OSError:
                continue  # If it is included, loading says so.
    return tuple(found.items())


@functools.lru_cache(maxsize=16)
def _load(files: Files, _includes: Files, builtin: bool, disabled: tuple[str, ...]) -> _native.Rules:
    return _native.load_rules(files, builtin, disabled)


def load(paths: Iterable[FilePath], builtin: bool, disabled: Iterable[str]) -> _native.Rules:
    """The same object as before, unless one of the files has changed."""
    files = read_files(paths)
    return _load(files, _included(files) if files else (), builtin, tuple(disabled))
