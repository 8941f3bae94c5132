"""The default command: inputs, outputs, options and errors."""

import json
import os
import re
import stat

from tool_case import ROOT, ToolCase, main

KERNEL = """\
function f (int32 out[8], int64 n)
{
  serial for (i, 0, 8)
  {
    out[(i % 8)] = 1
  }
  out[0] = int32(cinn_max(n, 0ll))
}
"""
OPTIMIZED = KERNEL.replace("(i % 8)", "i")


class Inputs(ToolCase):
    def test_level_0_only_reads_and_prints(self) -> None:
        self.assertEqual(self.tool("-O0", "-", stdin=KERNEL).stdout, KERNEL)

    def test_results_go_to_stdout_alone(self) -> None:
        for level in ([], ["-O1"], ["-O2"]):
            done = self.tool("-", *level, stdin=KERNEL)
            self.assertEqual((done.stdout, done.stderr), (OPTIMIZED, ""))

    def test_several_files_print_in_order(self) -> None:
        self.write("a.ir", "A[0] = (1 + 1)")
        self.write("b.ir", "B[0] = (2 + 2)")
        self.assertEqual(self.tool("b.ir", "-", "a.ir", stdin="C[0] = 3").stdout, "B[0] = 4\nC[0] = 3\nA[0] = 2\n")

    def test_options_never_swallow_a_file(self) -> None:
        self.write("k.ir", KERNEL)
        self.write("empty.rules", "")
        options = [["--rules", "empty.rules"], ["--assume", "n > -9"], ["--type", "n=int64"], ["--stats"], ["-O1"]]
        for option in [*options, ["--grid", "2,2"], ["--fast-math"], ["--no-alias"], ["--effort=max"]]:
            self.assertEqual(self.tool(*option, "k.ir").stdout, OPTIMIZED)
            self.assertEqual(self.tool("k.ir", *option).stdout, OPTIMIZED)

    def test_files_may_be_named_like_options_and_commands(self) -> None:
        for name in ("-k.ir", "run"):
            self.write(name, KERNEL)
            self.assertEqual(self.tool("--", name).stdout, OPTIMIZED)

    def test_assume_speaks_of_the_programs_variables(self) -> None:
        self.assertIn("out[0] = int32(n)", self.tool("-", "--assume", "n >= 0", stdin=KERNEL).stdout)
        self.assertEqual(self.tool("-", "--assume", "S0 < 4", stdin="A[(S0 % 4ll)] = 1").stdout, "A[S0] = 1\n")

    def test_stats_go_to_stderr(self) -> None:
        done = self.tool("-", "--stats=json", stdin=KERNEL)
        counts = json.loads(done.stderr)
        self.assertEqual(done.stdout, OPTIMIZED)
        self.assertLess(counts["cost_after"], counts["cost_before"])
        self.assertIn("proved_by_z3", counts)
        text = self.tool("-", "--stats", stdin=KERNEL).stderr.split("\n\n")[0]
        counters = {name: count for name, count in counts.items() if isinstance(count, int)}
        self.assertEqual({name: int(count) for name, count in map(str.split, text.splitlines())}, counters)


class Output(ToolCase):
    def test_replaces_a_file_and_keeps_its_mode(self) -> None:
        path = self.write("k.ir", KERNEL)
        path.chmod(0o640)
        self.assertEqual(self.tool("k.ir", "-o", "k.ir").stdout, "")
        self.assertEqual((path.read_text(), stat.S_IMODE(path.stat().st_mode)), (OPTIMIZED, 0o640))
        self.assertEqual(list(self.folder.iterdir()), [path])

    def test_writes_through_a_link(self) -> None:
        target = self.write("target.ir", "old")
        (self.folder / "link.ir").symlink_to("target.ir")
        self.tool("-", "-o", "link.ir", stdin=KERNEL)
        self.assertEqual(target.read_text(), OPTIMIZED)

    def test_writes_into_a_pipe(self) -> None:
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.tool("-", "-o", "pipe", stdin=KERNEL)
        self.assertEqual(os.read(reader, 4096).decode(), OPTIMIZED)

    def test_names_an_output_that_cannot_be_written(self) -> None:
        (self.folder / "folder").mkdir()
        for path in ("missing/out.ir", "folder"):
            self.assertIn(f"{path}: error: cannot write", self.rejects("-", "-o", path, stdin=KERNEL))


class Errors(ToolCase):
    def message(self, *words: str) -> str:
        """Also requires that the good file before the bad input changes nothing on disk."""
        self.write("good.ir", KERNEL)
        output = self.write("out.ir", "precious")
        before = sorted(self.folder.iterdir())
        message = self.rejects("good.ir", *words, "-o", "out.ir")
        self.assertEqual(output.read_text(), "precious")
        self.assertEqual(sorted(self.folder.iterdir()), before)
        self.assertEqual(self.rejects("good.ir", *words), message)
        return message

    def test_syntax_error(self) -> None:
        self.write("bad.ir", "A[0] = 1\nA[1] = (2 + )\n")
        self.assertRegex(self.message("bad.ir"), r"\Abad\.ir:2:13: error: .+\nA\[1\] = \(2 \+ \)\n {12}\^\n\Z")

    def test_type_error(self) -> None:
        self.write("bad.ir", "function f (float32 x[4])\n{\n  x[1.5f] = 0.0f\n}\n")
        self.assertRegex(self.message("bad.ir"), r"\Abad\.ir:3:\d+: error: .+\n  x\[1\.5f\] = 0\.0f\n +\^\n\Z")

    def test_missing_file_and_directory(self) -> None:
        (self.folder / "folder").mkdir()
        for option in ([], ["--rules"]):
            self.assertRegex(self.message(*option, "missing"), r"\Amissing: error: .*No such file")
            self.assertRegex(self.message(*option, "folder"), r"\Afolder: error: .*directory")

    def test_bad_rule(self) -> None:
        self.write("bad.rules", "\nrule stray(x: int): x / 1 => y\n")
        self.assertRegex(self.message("--rules", "bad.rules"), r"\Abad\.rules:2:30: error: .*y.*\n.*\n {29}\^\n\Z")

    def test_bad_assumption_and_type(self) -> None:
        self.assertRegex(self.message("--assume", "n >"), r"\A<--assume>:1:\d+: error: ")
        self.assertIn("must be a predicate", self.message("--assume", "1.5f"))
        self.assertRegex(self.message("--type", "n=int65"), r"\A<--type>:1:3: error: ")

    def test_binary_input(self) -> None:
        (self.folder / "bad.ir").write_bytes(bytes(range(128)))
        self.assertRegex(self.message("bad.ir"), r"\Abad\.ir:1:1: error: ")


class Usage(ToolCase):
    def test_wrong_usage_exits_2_and_names_the_fault(self) -> None:
        for line, fault in {
            "": "no input",
            "k.ir --bogus": "--bogus",
            "k.ir -O3": "'3'",
            "k.ir --emit=exe": "'exe'",
            "k.ir --stats=xml": "'xml'",
            "k.ir --grid 0": "--grid",
            "k.ir --block 1,2,3,4": "--block",
            "k.ir -o": "-o lacks",
            "k.ir --rules= --no-alias": "--rules= lacks",
            "k.ir --compare": "--compare",
            "- -": "only once",
            "simplify": "one expression",
            "simplify x + y": "one expression",
            "simplify x --batch -": "not both",
            "simplify x --fastmath": "--fastmath",
            "run a.ir b.ir": "one file",
            "run a.ir --device=tpu": "'tpu'",
        }.items():
            with self.subTest(line):
                self.assertIn(fault, self.rejects(*line.split(), status=2))

    def test_version_is_the_projects(self) -> None:
        version = re.findall(r"project\(tc-rewrite VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
        for command in ([], ["simplify"]):
            self.assertEqual(self.tool(*command, "--version").stdout, f"tc-rewrite {version}\n")

    def test_help_has_examples_and_the_manual_has_every_option(self) -> None:
        manual = (ROOT / "docs/command-line.md").read_text()
        for command in ([], ["simplify"], ["run"], ["check-rules"]):
            text = self.tool(*command, "--help").stdout
            self.assertIn(" ".join(["Examples:\n  tc-rewrite", *command]), text)
            for option in re.findall(r"--[a-z-]+", text):
                self.assertIn(option, manual)


if __name__ == "__main__":
    main()
