"""The parts of the benchmark scripts that need no peer installed."""

import json
import sys

from tool_case import ROOT, ToolCase, main

sys.path += [str(ROOT / "tools/bench")]

import scaling
from markdown_tables import replace_section


class Scripts(ToolCase):
    def test_only_the_marked_section_is_replaced(self) -> None:
        page = self.write("page.md", "above\n<!-- begin t -->\nold\n<!-- end t -->\nbelow\n")
        replace_section(page, "t", "new")
        with self.assertRaises(SystemExit):
            replace_section(page, "missing", "lost")
        self.assertEqual(page.read_text(), "above\n<!-- begin t -->\n\nnew\n\n<!-- end t -->\nbelow\n")

    def test_the_tool_reads_every_scaling_input(self) -> None:
        for shape in scaling.SUMS:
            reply = self.tool("simplify", "--batch", "-", stdin=scaling.sum_query(shape, 6)).stdout
            self.assertIn("result", json.loads(reply))
        for shape in scaling.FUNCTIONS:
            self.assertIn("function f", self.tool("-", stdin=scaling.function_text(shape, 6)).stdout)


if __name__ == "__main__":
    main()
