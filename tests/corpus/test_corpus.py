"""Outside cases, judged by outside tools. They live in the folder that TC_SHARED names, by default ../shared."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from tool_case import ROOT, TOOL, ToolCase, main

SHARED = Path(os.environ.get("TC_SHARED", ROOT.parent / "shared")).resolve()


def tokens(text: str) -> list[str]:
    return re.findall(r"[\w.]+|\S", text)


class CorpusCase(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        if not (SHARED / "corpus").is_dir():
            self.skipTest(f"there is no corpus in {SHARED}")

    def files(self, pattern: str) -> list[Path]:
        found = sorted(SHARED.glob(pattern))
        self.assertTrue(found, pattern)
        return found

    def judge(self, name: str, *words: str | Path) -> str:
        command = [sys.executable, SHARED / "tools" / name, *words]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        print(done.stdout)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout


class Selects(CorpusCase):
    def test_the_select_rules_alone_give_cinns_bytes(self) -> None:
        for answer in self.files("corpus/select/*.cinn"):
            words = ["-O1", "--no-default-rules", "--rules", str(ROOT / "rules/select.rules")]
            self.assertEqual(self.tool(*words, answer.with_suffix(".ir")).stdout, answer.read_text())

    def test_all_rules_also_cancel_the_clamps_index(self) -> None:
        store = "var_45[i, j, j_0] = cinn_min(cinn_max(var_18[i, j], 9.99999975e-05f), 3.40282347e+38f)\n"
        for name in ("select_clamp.ir", "select_clamp_int64.ir"):
            self.assertIn(store, self.tool("-O1", SHARED / "corpus/select" / name).stdout)

    def test_without_rules_the_selects_and_the_division_stay(self) -> None:
        for answer in self.files("corpus/select/*.cinn"):
            case = answer.with_suffix(".ir")
            result = self.tool("-O1", "--no-default-rules", case).stdout
            for form in ("select(", " / 128"):
                self.assertEqual(result.count(form), case.read_text().count(form), result)


class Dumps(CorpusCase):
    def test_level_0_prints_the_same_tokens(self) -> None:
        for dump in self.files("corpus/cinn-dumps/*.ir"):
            with self.subTest(dump.name):
                self.assertEqual(tokens(self.tool("-O0", dump).stdout), tokens(dump.read_text()))

    def test_a_second_pass_changes_nothing(self) -> None:
        for dump in self.files("corpus/cinn-dumps/*.ir"):
            with self.subTest(dump.name):
                once = self.tool("-O1", dump).stdout
                self.assertEqual(self.tool("-O1", "-", stdin=once).stdout, once)


class ScoreCase(CorpusCase):
    def reached(self, tool_options: list[str], score_options: list[str]) -> dict[str, float]:
        """Requires that no answer is wrong or costlier than its input, and gives each suite's percentage."""
        suites = self.files("corpus/*.jsonl")
        command = shlex.join([TOOL, "simplify", "--batch", "-", *tool_options])
        report = self.judge("score", *suites, "--run", command, "--quick", "--points", "12", *score_options)
        rows = re.findall(r"^(\S+): reached \S+ \(([\d.]+)%\), beat \d+, grew 0, faults 0;", report, re.MULTILINE)
        self.assertEqual([name for name, _ in rows], [suite.stem for suite in suites])
        return {name: float(share) for name, share in rows}


class ScoreIgnoringOverflow(ScoreCase):
    def test_is_right_and_reaches_most_references(self) -> None:
        shares = self.reached(["--overflow=ignore"], [])
        self.assertGreaterEqual(shares["cinn"], 70)
        self.assertGreaterEqual(shares["tvm"], 70)


class ScoreOnMachineIntegers(ScoreCase):
    def test_is_right_and_adds_no_overflow(self) -> None:
        self.reached([], ["--machine"])


class Verification(CorpusCase):
    def cases(self, suite: Path) -> list[dict[str, Any]]:
        return [json.loads(line) for line in suite.read_text().splitlines()]

    def check_counts(self, stderr: str) -> None:
        proved, undecided = map(int, re.findall(r"^verify: (\d+) proved, (\d+) undecided$", stderr, re.MULTILINE)[0])
        print(f"{proved} proved, {undecided} undecided")
        self.assertGreaterEqual(proved, 19 * undecided + 1)

    def test_every_known_wrong_answer_is_refuted(self) -> None:
        wrong = [case for suite in self.files("corpus/*.jsonl") for case in self.cases(suite) if "wrong" in case]
        self.assertTrue(wrong)
        for case in wrong:
            words = [f"--assume={fact}" for fact in case.get("assume", [])]
            words += [f"--type={name}={kind}" for name, kind in case.get("types", {}).items()]
            self.assertIn(
                "counterexample", self.tool("equiv", "-e", *words, case["expr"], case["wrong"], status=1).stdout
            )

    def test_a_sample_of_each_suite_is_proved(self) -> None:
        sample = [case for suite in self.files("corpus/*.jsonl") for case in self.cases(suite)[::20]]
        lines = "".join(json.dumps(case) + "\n" for case in sample)
        self.check_counts(self.tool("simplify", "--batch", "-", "--verify", stdin=lines).stderr)

    def test_the_dumps_and_kernels_are_proved(self) -> None:
        for pattern in ("corpus/*/*.ir", "kernels/*/*.ir"):
            self.check_counts(self.tool("--verify", *self.files(pattern)).stderr)


class CpuKernels(CorpusCase):
    def test_every_result_is_right(self) -> None:
        self.needs_llvm()
        kernels = self.files("kernels/cpu/*.ir")
        self.assertEqual(self.judge("kernelbench", *kernels, "--tool", TOOL).count(" tool "), len(kernels) + 1)


class PtxKernels(CorpusCase):
    def test_nvrtc_compiles_every_kernel(self) -> None:
        self.needs_nvrtc()
        for kernel in self.files("kernels/gpu/*.ir"):
            with self.subTest(kernel.name):
                self.assertIn(f".entry {kernel.stem}(", self.tool(kernel, "--emit=ptx").stdout)


class GpuKernels(CorpusCase):
    def test_optimizing_keeps_every_result(self) -> None:
        self.needs_gpu()
        for kernel in self.files("kernels/gpu/*.ir"):
            with self.subTest(kernel.name):
                self.assertIn("results match", self.tool("run", kernel, "--device=cuda", "--compare").stdout)


if __name__ == "__main__":
    main()
