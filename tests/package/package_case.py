"""What the tests of the C++ package share. TC_BUILD_FOLDER in the environment is the build under test."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tool_case import ROOT

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("TC_BUILD_FOLDER", ROOT / "build")).resolve()
CMAKE = os.environ.get("CMAKE_COMMAND", "cmake")
SETTINGS = dict(line.split("=", 1) for line in (BUILD / "tests/package/settings.txt").read_text().splitlines())
COMPONENTS = SETTINGS.pop("TC_COMPONENTS").split(";")
LAUNCHER = SETTINGS.pop("CMAKE_CXX_COMPILER_LAUNCHER")
VERSION = SETTINGS.pop("PROJECT_VERSION")
LIBDIR = SETTINGS["CMAKE_INSTALL_LIBDIR"]

# What each program of consumer/ prints.
OUTPUTS = {
    "core": r"^x\nproved\ncaught: expected .*\n$",
    "cpu": r"(?s)^7\n.*void divide\(.*\ncaught: [^\n]*zero[^\n]*\ncaught: [^\n]*abacus",
    "cuda": r"(?s)__global__ .*fill\(.*\ncaught: [^\n]*fill",
}


class PackageCase(unittest.TestCase):
    """Works in a fresh folder outside the checkout."""

    def setUp(self) -> None:
        self.maxDiff = None
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def call(self, *words: str | Path, fails: bool = False) -> str:
        """Returns all that the command prints."""
        done = subprocess.run(
            words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=self.folder, check=False
        )
        self.assertEqual(done.returncode != 0, fails, f"{words}\n{done.stdout}")
        return done.stdout

    def needs(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"needs {program}")

    def install(self, build: Path = BUILD) -> Path:
        """Returns the prefix, which has been moved since it was installed."""
        self.call(CMAKE, "--install", build, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved prefix")

    def configure(self, source: Path, *options: str, name: str = "build", fails: bool = False) -> str:
        settings = [f"-D{key}={value}" for key, value in SETTINGS.items()]
        return self.call(CMAKE, "-S", source, "-B", name, "--no-warn-unused-cli", *settings, *options, fails=fails)

    def build(self, name: str = "build") -> Path:
        self.call(CMAKE, "--build", name, "--parallel", os.environ.get("JOBS", str(os.cpu_count())))
        return self.folder / name

    def find_package(self, prefix: Path, arguments: str, fails: bool = False) -> str:
        """Returns what CMake prints, on one line. It ends by saying whether the CPU back end was found."""
        project = Path(tempfile.mkdtemp(dir=self.folder))
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(finder NONE)\n"
            f'find_package(tc-rewrite {arguments})\nmessage("cpu: ${{tc-rewrite_cpu_FOUND}}")\n'
        )
        option = f"-Dtc-rewrite_DIR={prefix / LIBDIR}/cmake/tc-rewrite"
        return " ".join(self.configure(project, option, name=str(project / "build"), fails=fails).split())

    def run_consumers(self, folder: Path, components: list[str]) -> None:
        self.assertCountEqual([path.name for path in folder.glob("use_*")], [f"use_{name}" for name in components])
        for name in components:
            with self.subTest(name):
                self.assertRegex(self.call(folder / f"use_{name}"), OUTPUTS[name])
