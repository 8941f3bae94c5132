"""--operators, and the selects that --portable withholds."""

import json
import random
import re

from schedule_kernels import CONVOLUTION
from tool_case import ToolCase, main

SPELLINGS = {
    "add": r" \+ ", "sub": r" - ", "neg": r"-\(", "mul": r" \* ", "div": r" / ", "rem": r" % ", "floordiv": "floordiv",
    "floormod": "floormod", "min": r"min\(", "max": r"max\(", "bit_and": "bitwise_and", "bit_xor": "bitwise_xor",
    "shr": "right_shift", "select": "select", "lt": r" < ", "le": r" <= ", "gt": r" > ", "ge": r" >= ", "eq": r" == ",
    "and": r" and ", "cast": r"int\d+\(",
}  # fmt: skip
AFFINE = {"add", "sub", "neg", "mul", "div", "rem", "floordiv", "floormod"}


def operators_in(text):
    return {name for name, spelling in SPELLINGS.items() if re.search(spelling, text)}


def random_index(draw, depth):
    if depth == 0:
        return draw.choice("ijf")
    left, right = random_index(draw, depth - 1), random_index(draw, draw.randrange(depth))
    constant = draw.choice([2, 2, 4, 5, 8])
    forms = [f"({left} {op} {right})" for op in "++-"] + [f"({left} {op} {constant})" for op in "*/%%"]
    return draw.choice([*forms, f"floordiv({left}, {constant})", f"min({left}, {right})"])


class Operators(ToolCase):
    def simplified(self, text, *words):
        return self.tool("simplify", text, "--assume=0 <= f and f < 64 and 0 <= j and j < 4", *words).stdout.strip()

    def test_an_index_gains_no_select(self):
        index = "5 * (f / 4 % 2) + j"
        self.assertIn("select", self.simplified(index))
        for option in ("--operators=affine", "--operators=add,mul", "--portable"):
            self.assertNotIn("select", self.simplified(index, option))
        self.assertNotIn("select", self.simplified("floordiv(i, n) + floormod(k, 3)", "--portable"))

    def test_the_operators_of_the_input_still_simplify(self):
        self.assertEqual(self.simplified("(f * 4 + j) / 8", "--operators=add"), "(f / 2)")
        self.assertEqual(self.simplified("f * 4 + j >= 16", "--operators=add"), "(f >= 4)")
        self.assertEqual(
            self.simplified("select(j < 9, select(i > 0, f, j), 0)", "--operators=add"), "select((i > 0), f, j)"
        )

    def test_affine_divides_by_constants_alone(self):
        words = ("i - i / n * n", "--assume=n > 0")
        self.assertEqual(self.simplified(*words, "--operators=rem"), "(i % n)")
        self.assertNotIn("%", self.simplified(*words, "--operators=affine"))

    def test_random_indices_gain_only_what_is_listed(self):
        draw = random.Random(1)
        facts = ["0 <= f and f < 64", "0 <= j and j < 4", "-9 < i and i < 99"]
        indices = [random_index(draw, 4) for _ in range(300)]
        lines = "".join(json.dumps({"id": 0, "assume": facts, "expr": index}) + "\n" for index in indices)
        for option, allowed in (("affine", AFFINE), ("add,mul,floordiv", {"add", "mul", "floordiv"}), ("sub", {"sub"})):
            replies = self.tool("simplify", "--batch=-", f"--operators={option}", stdin=lines).stdout.splitlines()
            results = [json.loads(reply)["result"] for reply in replies]
            for index, result in zip(indices, results, strict=True):
                self.assertLessEqual(operators_in(result), allowed | operators_in(index), (index, result))
            self.assertLess(len("".join(results)), 0.9 * len("".join(indices)))

    def test_a_pass_that_needs_another_operator_is_taken_back(self):
        ragged = "function f (float32 y[64, 8], int32 n) {\nfor (i, 0, n) { y[i / 8, i % 8] = 1.0f }\n}"
        self.assertIn("min", operators_in(self.tool(self.write("k.ir", ragged)).stdout))
        for text in (ragged, CONVOLUTION):
            output = self.tool(self.write("k.ir", text), "--operators=affine", "--verify").stdout
            self.assertLessEqual(operators_in(output), AFFINE | operators_in(self.tool("k.ir", "-O0").stdout))
        self.assertNotIn("f / 9", output)

    def test_a_wrong_name_is_refused(self):
        self.assertIn("did you mean 'floordiv'", self.rejects("simplify", "x", "--operators=add,flordiv", status=2))


if __name__ == "__main__":
    main()
