"""Runs the commands in a page of docs/, in order and in one fresh folder, and compares what they print.

A `console` block holds commands, each after `$ `, and their output, in which `...` stands for any text. A block opened
with a language and a file name is written to that file. A `rules` block without a name must pass `check-rules`.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tool_case import ROOT, TOOL, ToolCase, main

BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([\w./-]*)#?([\w-]*)\)")


class Page(ToolCase):
    prelude = ""

    def run_transcript(self, transcript: str) -> int:
        """Returns the number of commands. Each sees the exit status of the one before as `$?`."""
        environment = os.environ | {"PATH": f"{Path(TOOL).parent}{os.pathsep}{os.environ['PATH']}"}
        steps = re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]
        status = 0
        for step in steps:
            command, expected = step.split("\n", 1)
            self.assertTrue(status == 0 or command == "echo $?", f"an unreported failure before: {command}")
            done = subprocess.run(
                ["bash", "-c", f"{self.prelude}(exit {status}); {command}"],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                cwd=self.folder,
                env=environment,
                check=False,
            )
            status = done.returncode
            pattern = ".*".join(re.escape(part) for part in expected.split("..."))
            if not re.fullmatch(pattern, done.stdout, re.DOTALL):
                self.assertEqual(done.stdout, expected, command)
        self.assertEqual(status, 0, "an unreported failure ends the block")
        return len(steps)

    def run_page(self, name: str) -> None:
        self.maxDiff = None
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        commands = 0
        for language, file, text in BLOCK.findall((ROOT / "docs" / name).read_text()):
            with self.subTest(text):
                if file:
                    self.write(file, text)
                elif language == "rules":
                    self.tool("check-rules", "-", stdin=text)
                elif language == "console":
                    commands += self.run_transcript(text)
        self.assertGreater(commands, 0)


class Tutorial(Page):
    def test_commands(self) -> None:
        # A reader who has taken the last step has the rule built in, and the page starts from a tool without it.
        if ": less_past_xor\n" in self.tool("check-rules", "--list").stdout:
            self.prelude = """tc-rewrite() {
                [[ $* == *.rules* ]] || set -- "$@" --disable-rule less_past_xor
                command tc-rewrite "$@"
            }; """
        self.run_page("tutorial.md")


class RuleReference(Page):
    def test_commands(self) -> None:
        self.run_page("rules.md")


class Walkthroughs(Page):
    def test_architecture(self) -> None:
        self.run_page("architecture.md")

    def test_ir(self) -> None:
        self.run_page("ir.md")

    def test_suggest(self) -> None:
        self.run_page("suggest.md")

    def test_inspecting(self) -> None:
        self.run_page("inspecting.md")


class Links(ToolCase):
    def test_each_leads_to_a_file_and_a_heading(self) -> None:
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for path, anchor in LINK.findall(BLOCK.sub("", page.read_text())):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings])

    def test_the_readme_lists_every_page(self) -> None:
        listed = {path for path, _ in LINK.findall((ROOT / "README.md").read_text())}
        self.assertLessEqual({f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md")}, listed)


if __name__ == "__main__":
    main()
