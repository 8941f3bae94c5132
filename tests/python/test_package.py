"""Each way to install, from a copy of the sources that is deleted before the result is used. pip needs its index."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from tool_case import ROOT, main

BUILD = Path(os.environ["TC_BUILD_FOLDER"])
SAME_BUILD = (BUILD / "tests/python/same_build.txt").read_text().splitlines()
EXAMPLE = ROOT / "examples/bias_clamp.ir"

USE = """
import array, importlib.metadata, pathlib, sys
import tc_rewrite

assert tc_rewrite.__version__ == importlib.metadata.version("tc-rewrite")
assert tc_rewrite.simplify("x / 4 * 4 + x % 4") == "x"
assert tc_rewrite.prove("x % 4 < 4")
y = array.array("i", [0, 0, 0])
tc_rewrite.compile("function f (int32 y[n], int32 n) {\\n y[1] = n\\n}")(y)
assert list(y) == [0, 3, 0]
maps = pathlib.Path("/proc/self/maps").read_text().splitlines()
ours = {line.split()[-1] for line in maps if "libtc_llvm" in line or "/_native." in line}
assert len(ours) == 2 and all(path.startswith(sys.prefix) for path in ours), ours
"""


class Installation(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.source = self.folder / "source"
        self.venv = self.folder / "venv"
        pins = self.folder / "pins.txt"
        shutil.copy(ROOT / "tests/python/requirements.txt", pins)
        self.environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
            "TMPDIR": str(self.folder),
            "PIP_CONSTRAINT": str(pins),
            "PIP_BUILD_CONSTRAINT": str(pins),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "CCACHE_BASEDIR": str(self.folder),
            "CCACHE_STATSLOG": str(self.folder / "ccache.log"),
        }

    def call(self, *words: str | Path, succeeds: bool = True) -> str:
        done = subprocess.run(
            words,
            cwd=self.source if self.source.exists() else self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode == 0, succeeds, f"{words}\n{done.stdout}")
        return done.stdout

    def prepare(self) -> None:
        def not_source(folder: str, names: list[str]) -> list[str]:
            return [name for name in names if folder == str(ROOT) and name.startswith((".", "build", "compile_"))]

        shutil.copytree(ROOT, self.source, ignore=not_source)
        shutil.copy(ROOT / ".gitignore", self.source)
        self.call(sys.executable, "-m", "venv", self.venv)

    def pip_build(self, *words: str | Path, defines: tuple[str, ...] = (), succeeds: bool = True) -> str:
        settings = ["build-dir=build", *(f"cmake.define.{each}" for each in (*SAME_BUILD, *defines) if each[-1] != "=")]
        options = [f"--config-settings={setting}" for setting in settings]
        return self.call(self.venv / "bin/pip", *words, *options, succeeds=succeeds)

    def check_command(self, command: Path) -> None:
        self.assertEqual(self.call(command, "simplify", "x - x"), "0\n")
        self.assertIn("results match", self.call(command, "run", EXAMPLE, "--compare"))
        self.assertIn("error", self.call(command, "simplify", "x +", succeeds=False))

    def check_installed(self) -> None:
        shutil.rmtree(self.source)
        self.call(self.venv / "bin/python", "-c", USE)
        self.check_command(self.venv / "bin/tc-rewrite")
        if os.environ["CCACHE_DIR"]:
            outcomes = (self.folder / "ccache.log").read_text().splitlines()
            hits = sum(line in ("direct_cache_hit", "preprocessed_cache_hit") for line in outcomes)
            print(f"ccache: {hits} hits, {outcomes.count('cache_miss')} misses")
            self.assertGreater(hits, 100)
            self.assertLess(outcomes.count("cache_miss"), hits / 10, "it did not reuse the objects of `./dev test`")


class FromFolder(Installation):
    def test_pip_install(self) -> None:
        self.prepare()
        self.pip_build("install", ".")
        self.check_installed()


class FromWheel(Installation):
    def test_pip_wheel_and_install(self) -> None:
        self.prepare()
        self.pip_build("wheel", ".", "--wheel-dir", self.folder)
        (wheel,) = self.folder.glob("tc_rewrite-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            names = archive.namelist()
            metadata = archive.read(next(name for name in names if name.endswith("/METADATA"))).decode()
        self.assertLessEqual({"tc_rewrite/py.typed", "tc_rewrite/_native.pyi", "tc_rewrite/bin/tc-rewrite"}, set(names))
        self.assertEqual([name for name in names if name.endswith((".a", ".h", ".cmake", ".pyc"))], [])
        self.assertRegex(metadata, r"Requires-Dist: apache-tvm.*extra == .tvm.")
        self.call(self.venv / "bin/pip", "install", "--no-index", wheel)
        self.check_installed()


class FromGit(Installation):
    def test_pip_install(self) -> None:
        self.prepare()
        self.environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self.call("git", "init")
        self.call("git", "add", ".")
        self.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", "Add all")
        self.pip_build("install", f"git+{self.source.as_uri()}")
        self.check_installed()


class MissingLibraries(Installation):
    def test_the_message_names_the_debian_packages(self) -> None:
        self.prepare()
        hidden = tuple(f"CMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "LLVM"))
        output = self.pip_build("install", ".", defines=hidden, succeeds=False)
        self.assertIn("apt-get install libfmt-dev llvm-19-dev zlib1g-dev\n", output)
        self.assertIn("TC_WITH_LLVM=OFF", output)


if __name__ == "__main__":
    main()
