"""Reads rule files, and keeps the rules that have been proved and compiled."""

import functools
import os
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


@functools.lru_cache(maxsize=16)
def _load(files: Files, _includes: Files, builtin: bool, disabled: tuple[str, ...]) -> _native.Rules:
    return _native.load_rules(files, builtin, disabled)


def load(paths: Iterable[FilePath], builtin: bool, disabled: Iterable[str]) -> _native.Rules:
    """The same object as before, unless one of the files has changed."""
    files = read_files(paths)
    included = read_files(map(os.fsdecode, _native.included_paths(files))) if files else ()
    return _load(files, included, builtin, tuple(disabled))
