"""The parts of the benchmark scripts that need no peer installed."""

import json
import sys

from tool_case import ROOT, ToolCase, main

sys.path += [str(ROOT / "tools/bench"), str(ROOT / "tools/peers")]

import scaling
from markdown_tables import replace_section
from notation import Node, UnsupportedError, parse, spell


def spelled(node: Node) -> str:
    if not node.operands:
        return node.name or str(node.value)
    return spell(node.type if node.op == "cast" else node.op, *map(spelled, node.operands))


class Scripts(ToolCase):
    def test_the_notation_has_the_precedence_and_conversions_of_the_ir(self) -> None:
        node = parse("a - b - -2 * n < 3 || cinn_min(a, 1) and p", {"n": "int64", "p": "bool"})
        self.assertEqual(spelled(node), "(((int64((a - b)) - (-2 * n)) < 3) or ((min(a, 1) != 0) and p))")

    def test_the_notation_refuses_what_it_cannot_read(self) -> None:
        for text in ("", "a +", "(a", "a b", "exp(a)", "min(a)", "A[0]", "u"):
            with self.subTest(text), self.assertRaises(UnsupportedError):
                parse(text, {"u": "uint8"})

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
