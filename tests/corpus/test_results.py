"""At every level, the outside kernels and dumps give what the interpreter makes of them unoptimized."""

import array
import ast
import math
import re
import shutil
from pathlib import Path

from test_corpus import CorpusCase
from tool_case import main

LEVELS = ("-O0", "-O1", "-O2")
TOLERANCE = 1e-5
INEXACT = re.compile(r"(exp|log|erf|tanh|sigmoid|rsqrt|pow|sin|cos)(_fp\d+)?\(|_reduce_\w+\(")
# The values of S0, S1, ...: all 1; primes that stay below a block; primes that end inside a later block.
SIZES = ((1, 1, 1, 1), (3, 2, 7, 5), (2, 13, 11, 3))

# Why a dump may be refused, and what the message then says.
REASONS = {
    "an unbounded variable or index": r"has no bound|no guard bounds",
    "a vector or a pointer": r"not a scalar operation|is a vector or a pointer",
    "a host or unknown call": r"not a known function",
    "a reduction across blocks": r"a reduction across blocks",
    "a dump taken in mid-schedule": r"in mid-schedule",
}
MUST_RUN = {"block_reduce_shm", "reduce_max_after_schedule", "softmax_device_module"}
MUST_BE_REFUSED = {"matmul_syncthreads", "reduce_max_before_schedule", "reduce_factored_1d"}


def floats_in(npy: bytes) -> "array.array[float]":
    start = 10 + int.from_bytes(npy[8:10], "little")
    code = {"<f4": "f", "<f8": "d"}[ast.literal_eval(npy[10:start].decode())["descr"]]
    return array.array(code, npy[start:])


def is_close(wanted: float, got: float, tolerance: float) -> bool:
    if math.isnan(wanted):
        return math.isnan(got)
    if tolerance == 0 or math.isinf(wanted):
        return wanted == got and math.copysign(1, wanted) == math.copysign(1, got)
    return abs(wanted - got) <= tolerance * max(1.0, abs(wanted))


class ResultsCase(CorpusCase):
    def setUp(self) -> None:
        super().setUp()
        self.needs_llvm()

    def results(self, source: Path, *words: str, status: int | None = 0) -> dict[str, bytes] | str:
        """The files that a run writes, or its error."""
        folder = self.folder / "results"
        shutil.rmtree(folder, ignore_errors=True)
        done = self.tool("run", source, "--out", folder, *words, status=status)
        if done.returncode != 0:
            return next(line for line in done.stderr.splitlines() if "error: " in line)
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    def check_levels(self, source: Path, wanted: dict[str, bytes], *words: str) -> None:
        tolerance = TOLERANCE if INEXACT.search(source.read_text()) else 0
        for level in LEVELS:
            with self.subTest(f"{source.parent.name}/{source.name} {level} {' '.join(words)}"):
                got = self.results(source, level, *words)
                assert isinstance(got, dict)
                self.assertEqual(got.keys(), wanted.keys())
                for name in (name for name in wanted if got[name] != wanted[name]):
                    pairs = zip(floats_in(wanted[name]), floats_in(got[name]), strict=True)
                    wrong = [(at, a, b) for at, (a, b) in enumerate(pairs) if not is_close(a, b, tolerance)]
                    self.assertEqual(wrong[:3], [], f"{len(wrong)} elements of {name} differ")

    def check_kernels(self, folder: str) -> None:
        for kernel in self.files(f"kernels/{folder}/*.ir"):
            names = sorted(set(re.findall(r"\bint64 (S\d)\b", kernel.read_text())))
            for sizes in SIZES if names else SIZES[:1]:
                words = [f"--arg={name}={size}" for name, size in zip(names, sizes, strict=False)]
                wanted = self.results(kernel, "-O0", "--device=interpreter", *words)
                assert isinstance(wanted, dict)
                self.assertTrue(wanted, kernel)
                self.check_levels(kernel, wanted, *words)


class FusedKernelResults(ResultsCase):
    def test_every_level_gives_the_interpreters_results(self) -> None:
        self.check_kernels("cpu")


class NestedKernelResults(ResultsCase):
    def test_every_level_gives_the_interpreters_results(self) -> None:
        self.check_kernels("nested")


class ThreadedKernelResults(ResultsCase):
    def test_every_level_gives_the_interpreters_results(self) -> None:
        self.check_kernels("gpu")


class DumpResults(ResultsCase):
    def test_each_dump_runs_or_is_refused_with_its_reason(self) -> None:
        dumps = self.files("corpus/cinn-dumps/*.ir")
        ran = set()
        for dump in dumps:
            wanted = self.results(dump, "-O0", "--device=interpreter", status=None)
            if isinstance(wanted, dict):
                print(f"{dump.stem}: run")
                ran.add(dump.stem)
                self.check_levels(dump, wanted)
                continue
            reason = next((reason for reason, said in REASONS.items() if re.search(said, wanted)), None)
            print(f"{dump.stem}: refused for {reason}: {wanted.split('error: ', 1)[1]}")
            with self.subTest(dump.name):
                self.assertIsNotNone(reason, wanted)
                self.assertRegex(wanted, r"\.ir:\d+:\d+: error: ")
                self.assertEqual(self.results(dump, "-O2", status=1), wanted)
        print(f"{len(ran)} of {len(dumps)} dumps run")
        self.assertLessEqual(MUST_RUN, ran)
        self.assertFalse(MUST_BE_REFUSED & ran)
        self.assertGreaterEqual(len(ran), 50)


if __name__ == "__main__":
    main()
