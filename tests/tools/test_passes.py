"""The named passes, as --dump-after, --disable-pass, --explain and --stats show them."""

import json
import re

from schedule_kernels import PRODUCT
from tool_case import ToolCase, main

KERNEL = """\
function f (float32 x[10], float32 y[10, 6], int32 z[64], int64 n)
{
  serial for (i, 0, 60)
  {
    ScheduleBlock(y)
    {
      row, column, unused = axis.bind((i / 6), (i % 6), i)
      y[row, column] = select((column > 0), x[row], 0.0f)
    }
  }
  serial for (j, 0, 64)
  {
    if ((n > 3ll)) {
      if ((z[j] > 0)) {
        z[j] = ((j * j) / 8) + ((j * j) / 7) + (j * 0)
      }
    }
  }
}
"""
REQUIRED = {"shift-to-zero", "write-portably"}


class Passes(ToolCase):
    def setUp(self):
        super().setUp()
        self.write("k.ir", KERNEL)

    def counts(self, *words):
        return json.loads(self.tool("k.ir", "--stats=json", *words).stderr.splitlines()[-1])["passes"]

    def test_each_listed_pass_can_be_dumped(self):
        listed = re.findall(r"^  ([a-z-]+)  +[A-Z]", self.rejects("k.ir", "--dump-after=?", status=2), re.MULTILINE)
        self.assertGreater(len(listed), 10)
        dumped = set()
        for mode in (["-O1"], ["--portable"], ["--emit=cuda"]):
            text = self.tool("k.ir", *mode, *(f"--dump-after={name}" for name in listed)).stderr
            dumped.update(re.findall(r"^// After ([a-z-]+): k\.ir\nfunction f", text, re.MULTILINE))
        self.write("k.ir", PRODUCT.replace("function product", "function f"))
        text = self.tool("k.ir", "--schedule", "--threads", *(f"--dump-after={name}" for name in listed)).stderr
        dumped.update(re.findall(r"^// After ([a-z-]+): k\.ir\nfunction f", text, re.MULTILINE))
        self.assertEqual(dumped, set(listed))

    def test_a_dump_shows_the_program_right_after_its_pass(self):
        first = self.tool("k.ir", "--dump-after=split-fused-loops").stderr.split("// After ")[1]
        self.assertIn("for (i1, 0, 6)", first)
        self.assertIn("% 6", first)

    def test_disabling_a_pass_changes_the_result_and_keeps_it_right(self):
        usual = self.tool("k.ir").stdout
        for name, count in self.counts().items():
            with self.subTest(name):
                self.assertNotIn(name, self.counts("--disable-pass", name))
                self.tool("run", "k.ir", "--device=interpreter", "--compare", "--verify", "--disable-pass", name)
                if name in ("simplify", "plain-form", "split-fused-loops", "split-ranges", "share-and-hoist"):
                    self.assertGreater(count["changes"], 0)
                    self.assertNotEqual(self.tool("k.ir", "--disable-pass", name).stdout, usual)

    def test_a_wrong_name_and_a_required_pass_are_refused(self):
        self.assertIn("did you mean 'narrow'", self.rejects("k.ir", "--disable-pass", "narow", status=2))
        for name in REQUIRED:
            self.assertIn("portable result needs", self.rejects("k.ir", "--disable-pass", name, status=2))
        self.assertIn("passes work on files", self.rejects("simplify", "x", "--dump-after=narrow", status=2))

    def test_an_explanation_shows_each_loop_pass_in_its_turn(self):
        text = self.tool("k.ir", "--explain").stderr
        self.assertRegex(
            text, r"(?s)pass split-fused-loops\n@@.*\n\+ +serial for \(i0, 0, 10\).*result: i0\n.*pass split-ranges"
        )
        self.assertNotIn("pass simplify", text)

    def test_the_statistics_count_runs_and_changes(self):
        self.assertEqual(self.counts()["split-fused-loops"], {"runs": 2, "changes": 1})
        self.assertRegex(self.tool("k.ir", "--stats").stderr, r"\nsplit-ranges +1 +1\n")

    def test_a_refutation_names_its_pass(self):
        self.write("false.rules", "trusted rule miss(x: float32): abs(log(x) - 7.25f) < 0.0001f => false\n")
        self.write(
            "a.ir", "function f (bool y[1], int32 n) { y[0] = abs(log(float32(n) + 1408.1f) - 7.25f) < 0.0001f }"
        )
        self.assertIn("by the pass 'simplify'", self.rejects("a.ir", "--rules", "false.rules", "--verify"))


if __name__ == "__main__":
    main()
