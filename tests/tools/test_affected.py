"""`./dev test --changed`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

from tool_case import ROOT, TOOL, ToolCase, main

sys.path.append(str(ROOT / "tools/dev"))

from affected_labels import ALL, READERS, labels_of


class AffectedLabels(ToolCase):
    def test_paths(self) -> None:
        for path, labels in {
            "ir/expr.h": ALL,
            "rules/index.rules": ALL,
            "cmake/Install.cmake": ALL,
            "never/seen.txt": ALL,
            "tests/new_folder/a_test.cpp": ALL,
            "tests/tools/tool_case.py": ALL,
            "examples/bias_clamp.ir": ALL,
            "examples/cinn_pass/main.cpp": "package",
            "tests/egraph/graph_test.cpp": "unit",
            "tests/ir/smt/solver_test.cpp": "unit",
            "tests/text/deleted.expected": "text",
            "tests/text/float_clamp.ir": "fuzz text unit",
            "tests/package/consumer/use_cpu.cpp": "package",
            "tests/codegen/cuda_host/module.cpp": "codegen corpus gpu unit",
            "docs/tutorial.md": "text",
            "docs/engine.md": "",
        }.items():
            with self.subTest(path):
                self.assertEqual(labels_of(path), set(labels.split()))

    def test_each_test_is_reached_from_its_own_files(self) -> None:
        # From another folder, so that CTest leaves the logs of the present run alone.
        self.write("CTestTestfile.cmake", f'subdirs("{Path(TOOL).parents[1]}")\n')
        listing = subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=self.folder)
        files = [path for path in (ROOT / "tests").rglob("*") if path.is_file()]
        reached = {str(path): labels_of(str(path.relative_to(ROOT))) for path in files}
        reachable = set[str]().union(*reached.values())
        existing = set()
        for test in json.loads(listing)["tests"]:
            labels = {name for item in test["properties"] if item["name"] == "LABELS" for name in item["value"]}
            if test["name"].endswith("_NOT_BUILT"):
                continue
            self.assertTrue(labels, f"{test['name']} has no label")
            existing |= labels
            for word in reached.keys() & test.get("command", []):
                self.assertTrue(labels <= reached[word] or reached[word] == {ALL}, f"{word} misses {test['name']}")
        self.assertLessEqual({"unit", "text", "package"}, existing)
        self.assertLessEqual(existing, reachable)
        self.assertLessEqual({label for _, labels in READERS for label in labels.split()}, reachable)

    def test_pages_that_tests_read_are_listed(self) -> None:
        scripts = [path for path in (ROOT / "tests").rglob("*.py") if path.name != Path(__file__).name]
        for page in (ROOT / "docs").glob("*.md"):
            for script in scripts:
                if f'{page.name}"' in script.read_text().replace('.md"""', ""):
                    readers = labels_of(str(script.relative_to(ROOT)))
                    self.assertTrue(labels_of(f"docs/{page.name}") & readers, f"{script} reads {page}")


class ChangedFiles(ToolCase):
    """Runs `dev` in a small repository, where the programs that it calls only say that they were called."""

    def setUp(self) -> None:
        super().setUp()
        for name in ("dev", "tools/dev/affected_labels.py", "docs/cpp.md", "docs/rules.md", "docs/limits.md"):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.folder / name)
        dev = (self.folder / "dev").read_text()
        self.write("dev", dev.replace("\ncase ${1:-help} in", '\nrun_tests() { echo "ran $*"; }\ncase ${1:-help} in'))
        self.enterContext(mock.patch.dict(os.environ, GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1"))

    def git(self, *words: str) -> None:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", *identity, *words], cwd=self.folder, capture_output=True, check=True)

    def start_branch(self) -> None:
        self.git("init", "--initial-branch=main")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.git("switch", "-c", "work")

    def dev(self, *words: str, status: int = 0) -> str:
        done = subprocess.run([self.folder / "dev", "test", *words], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr + done.stdout

    def test_committed_uncommitted_and_untracked_files_count(self) -> None:
        self.start_branch()
        self.write("docs/limits.md", "changed")
        self.assertNotIn("ran ", self.dev("--changed"))
        self.write("docs/cpp.md", "changed")
        self.git("commit", "-am", "Edit")
        self.assertEqual(self.dev("--changed"), "package: docs/cpp.md\nran release -L ^(package)$\n")
        self.git("mv", "docs/rules.md", "docs/other.md")
        self.assertIn("text: docs/rules.md\nran release -L ^(package|text)$ -R x\n", self.dev("-R", "x", "--changed"))
        self.assertIn("-L ^(text)$\n", self.dev("--changed=HEAD"))
        self.write("new file", "")
        self.assertEqual(self.dev("--changed"), "all: new file\nran release\n")

    def test_later_commits_on_main_do_not_count(self) -> None:
        self.start_branch()
        self.git("switch", "main")
        self.write("docs/cpp.md", "changed")
        self.git("commit", "-am", "Edit")
        self.git("switch", "work")
        self.assertNotIn("ran ", self.dev("--changed"))

    def test_without_a_base(self) -> None:
        self.assertRegex(self.dev("--changed"), "no branch main.*\nran release\n")
        self.start_branch()
        self.assertIn("'mian'", self.dev("--changed=mian", status=2))
        self.assertEqual(self.dev("-L", "text"), "ran release -L text\n")


if __name__ == "__main__":
    main()
