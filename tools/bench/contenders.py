"""The simplifiers that are compared, and how each is started. The peers come from tools/peers/requirements.txt."""

import importlib.metadata
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BASELINE = "halide-14"
SIGNED_SUITES = "(?!unsigned|wrapping)"
OWN_KEYS = ("default", "fast", "ignore")
KEYS = (*OWN_KEYS, BASELINE, "halide-new", "tvm", "z3")


@dataclass(frozen=True)
class Contender:
    key: str
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    # Matches the start of the name of each suite that its driver can read.
    suites: str = ""
    # It promises no new overflow, and is judged on that too.
    is_overflow_safe: bool = False
    rounds: int = 7

    @property
    def is_own(self) -> bool:
        return self.key in OWN_KEYS


def wheel_halide_flags() -> str:
    folder = Path(str(importlib.metadata.distribution("halide").locate_file("halide")))
    library = next(folder.glob("lib*/libHalide.so"))
    return shlex.join([f"-I{folder / 'include'}", str(library), f"-Wl,-rpath,{library.parent}"])


def named(name: str, package: str, digits: int) -> str:
    return f"{name} {'.'.join(importlib.metadata.version(package).split('.')[:digits])}"


def all_contenders(tool: Path, corpus_tools: Path) -> list[Contender]:
    batch = [str(tool), "simplify", "--batch", "-"]
    halide = [sys.executable, str(corpus_tools / "peers/halide")]
    flags = {"HALIDE_FLAGS": wheel_halide_flags()}

    def peer(script: str) -> list[str]:
        return [sys.executable, str(ROOT / "tools/peers" / script)]

    return [
        Contender("default", "tc-rewrite", batch, is_overflow_safe=True),
        Contender("fast", "tc-rewrite, fast", [*batch, "--effort=fast"], is_overflow_safe=True),
        Contender("ignore", "tc-rewrite, overflow ignored", [*batch, "--overflow=ignore"]),
        Contender(BASELINE, "Halide 14", halide, suites="pipeline-"),
        Contender("halide-new", named("Halide", "halide", 1), halide, flags, suites="pipeline-"),
        Contender("tvm", named("TVM", "apache-tvm", 2), peer("tvm_peer.py"), suites=SIGNED_SUITES, rounds=1),
        Contender("z3", named("Z3", "z3-solver", 2), peer("z3_peer.py"), suites=SIGNED_SUITES, rounds=1),
    ]
