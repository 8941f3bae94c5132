"""Counts the machine instructions and registers of GPU kernels for sm_90. It needs NVRTC and ptxas, but no GPU."""

import os
import re
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from markdown_tables import table

PTXAS = shutil.which("ptxas", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
INSTRUCTION_BYTES = 16
NOP = b"\x18\x79"


@dataclass(frozen=True)
class Counts:
    entry: str
    instructions: int
    registers: int
    spilled_bytes: int
    wide_divisions: int


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout + done.stderr


def sections(elf: bytes) -> dict[str, bytes]:
    (start,) = struct.unpack_from("<Q", elf, 0x28)
    stride, count, names = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, start + i * stride) for i in range(count)]
    strings = elf[headers[names][1] :]
    return {strings[name : strings.index(0, name)].decode(): elf[at : at + size] for name, at, size in headers}


def entries(tool: str | Path, kernel: Path, level: str) -> list[Counts]:
    """For a file of one kernel. The last entry is the one that the launcher prefers."""
    if PTXAS is None:
        raise SystemExit("bench: counting instructions needs ptxas, from the CUDA toolkit")
    with tempfile.TemporaryDirectory() as folder:
        ptx, cubin = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        output_of(tool, kernel, level, "--emit=ptx", "-o", ptx)
        log = output_of(PTXAS, "-arch=sm_90", "-v", ptx, "-o", cubin)
        code, bodies = sections(cubin.read_bytes()), ptx.read_text().split(".entry ")[1:]
    found = []
    for body in bodies:
        name = body[: body.index("(")]
        said = log.split(f"Compiling entry function '{name}'")[1].split("Compiling entry")[0]
        text = code[f".text.{name}"]
        found.append(
            Counts(
                entry=name,
                instructions=sum(not text.startswith(NOP, at) for at in range(0, len(text), INSTRUCTION_BYTES)),
                registers=int(re.findall(r"Used (\d+) registers", said)[0]),
                spilled_bytes=max(map(int, re.findall(r"(\d+) bytes spill", said))),
                wide_divisions=len(re.findall(r"\b(?:div|rem)\.[su]64\b", body)),
            )
        )
    return sorted(found, key=lambda counts: len(counts.entry))


def report(tool: Path, folder: Path) -> str:
    kernels = sorted(folder.glob("*.ir"))
    if not kernels:
        raise SystemExit(f"bench: there is no *.ir in {folder}")
    ends = {kernel.stem: (entries(tool, kernel, "-O0")[0], entries(tool, kernel, "-O2")[-1]) for kernel in kernels}
    columns = {"Instructions": "instructions", "Registers": "registers", "64-bit `div` and `rem`": "wide_divisions"}
    rows = [
        [f"`{name}`", *(f"{getattr(before, field)} → {getattr(after, field)}" for field in columns.values())]
        for name, (before, after) in ends.items()
    ]
    spills = " → ".join(str(sum(counts.spilled_bytes for counts in end)) for end in zip(*ends.values(), strict=True))
    version = re.findall(r"release ([\d.]+)", output_of(str(PTXAS), "--version"))[0]
    note = f"Compiled for `sm_90` with CUDA {version}. Bytes spilled in all: {spills}."
    return f"{table(['Kernel', *columns], rows)}\n\n{note}"
