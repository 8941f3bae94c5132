"""Nested calls that each use their argument three times: a small graph, and a tree of 3^40 leaves."""

from tool_case import ToolCase, main

SQUARE = "function d(a: int): int = a * a + a"
NESTED = "d(" * 40 + "x" + ")" * 40


def kernel(body: str) -> str:
    return f"function f (int32 A[9], int32 x)\n{{\n  {body}\n}}\n"


class NestedCalls(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("d.rules", SQUARE)
        self.write("k.ir", kernel(f"A[0] = {NESTED}"))

    def test_a_portable_result_is_refused_at_its_statement(self) -> None:
        for level in ("-O0", "-O1", "-O2"):
            with self.subTest(level):
                message = self.rejects("k.ir", "--rules=d.rules", "--portable", level)
                self.assertRegex(message, "k.ir:3:3: error: this expression is too long")
        self.assertIn("too long", self.rejects("simplify", NESTED, "--rules=d.rules", "--portable"))

    def test_a_few_are_written_out(self) -> None:
        self.assertNotIn("d(", self.tool("simplify", "d(d(x))", "--rules=d.rules", "--portable").stdout)

    def test_costly_calls_stay_where_their_bodies_would_not_print(self) -> None:
        self.write("costly.rules", SQUARE + "  cost 1000")
        self.assertNotIn("d(", self.tool("simplify", "d(d(x))", "--rules=costly.rules").stdout)
        self.assertIn("d(d(d(", self.tool("k.ir", "--rules=costly.rules", "-O1").stdout)

    def test_a_verdict_quotes_only_the_start(self) -> None:
        for words in (("prove", f"{NESTED} == 1"), ("equiv", "-e", NESTED, "x + 1")):
            with self.subTest(words[0]):
                done = self.tool(*words, "--rules=d.rules", status=1)
                self.assertIn("counterexample", done.stdout + done.stderr)
                self.assertLess(len(done.stdout + done.stderr), 10_000)

    def test_a_launch_size_is_generated_as_a_graph(self) -> None:
        self.write("k.ir", kernel(f"thread_bind[threadIdx.x] for (i, 0, {NESTED}) {{ A[i] = 1 }}"))
        self.assertLess(len(self.tool("k.ir", "--rules=d.rules", "--emit=cuda").stdout), 100_000)

    def test_a_broken_assumption_is_quoted_in_part(self) -> None:
        self.write("k.ir", kernel(f"assume ({NESTED} > 0)\n  A[0] = 1"))
        message = self.rejects("run", "k.ir", "--rules=d.rules", "--device=interpreter", "--arg", "x=0")
        self.assertIn("break the assumption", message)

    def test_a_dump_of_the_expanded_kernel_is_refused(self) -> None:
        message = self.rejects("k.ir", "--rules=d.rules", "-O0", "--dump-after=kernel")
        self.assertRegex(message, "k.ir:3:3: error: .* limit of 128 MiB")


if __name__ == "__main__":
    main()
