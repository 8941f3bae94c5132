"""How the benchmark's peers read their queries."""

import sys

from tool_case import ROOT, ToolCase, main

sys.path.append(str(ROOT / "tools/peers"))

from notation import Node, UnsupportedError, parse, spell


def spelled(node: Node) -> str:
    if not node.operands:
        return node.name or str(node.value)
    return spell(node.type if node.op == "cast" else node.op, *map(spelled, node.operands))


class Notation(ToolCase):
    def test_the_notation_has_the_precedence_and_conversions_of_the_ir(self) -> None:
        node = parse("a - b - -2 * n < 3 || cinn_min(a, 1) and p", {"n": "int64", "p": "bool"})
        self.assertEqual(spelled(node), "(((int64((a - b)) - (-2 * n)) < 3) or ((min(a, 1) != 0) and p))")

    def test_the_notation_refuses_what_it_cannot_read(self) -> None:
        for text in ("", "a +", "(a", "a b", "exp(a)", "min(a)", "A[0]", "u"):
            with self.subTest(text), self.assertRaises(UnsupportedError):
                parse(text, {"u": "uint8"})


if __name__ == "__main__":
    main()
