"""What the end-to-end tests share. TC_REWRITE in the environment is the path of the program under test."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
TOOL = str(Path(os.environ.get("TC_REWRITE", ROOT / "build/bin/tc-rewrite")).resolve())
SKIPPED = 77


class ToolCase(unittest.TestCase):
    """Runs the tool in a fresh folder."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.cache)))

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path

    def tool(self, *words: str | Path, stdin: str = "", status: int | None = 0) -> subprocess.CompletedProcess[str]:
        """Requires the exit status `status`; None allows both 0 and 1."""
        done = subprocess.run([TOOL, *words], input=stdin, capture_output=True, text=True, cwd=self.folder, check=False)
        self.assertIn(done.returncode, (0, 1) if status is None else (status,), f"{words}\n{done.stdout}{done.stderr}")
        return done

    def rejects(self, *words: str | Path, stdin: str = "", status: int = 1) -> str:
        """Requires a failure that prints no result, and returns its message."""
        done = self.tool(*words, stdin=stdin, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def needs(self, what: str, *words: str) -> None:
        """Skips the test if the tool says that it lacks `what`. Any other failure on the example fails the test."""
        done = self.tool(*words, ROOT / "examples/shuffle_gpu.ir", status=None)
        if done.returncode != 0:
            self.assertRegex(done.stderr, what)
            self.skipTest(done.stderr.strip())

    def needs_llvm(self) -> None:
        self.needs("has no LLVM back end", "--emit=llvm")

    def needs_nvrtc(self) -> None:
        self.needs("needs NVRTC", "--emit=ptx")

    def needs_gpu(self) -> None:
        self.needs("there is no GPU|needs NVRTC", "run", "--device=cuda")


def main() -> None:
    """Like unittest's own, but tells CTest of a skip."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() or result.testsRun == 0 else SKIPPED if result.skipped else 0)
