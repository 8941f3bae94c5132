"""What is, and is not, taken for granted of CINN's names: sizes, thread indices and `__reduce_init`."""

import re

from tool_case import ToolCase, main

TRANSPOSE = """\
function f (_A, _B, S0, S1)
{
  serial for (i, 0ll, (S0 * S1))
  {
    B[(i % S1), (i / S1)] = A[(i / S1), (i % S1)]
  }
}
"""


class Conventions(ToolCase):
    def optimized(self, text, *options):
        """The result, on one line, of an optimization whose every step is proved."""
        done = self.tool("-", "--verify", *options, stdin=text)
        self.assertNotRegex(done.stderr, r"[1-9]\d* undecided")
        return re.sub(r"\s+", " ", done.stdout)

    def interpreted(self, text, *options):
        done = self.tool("run", "--device=interpreter", "--compare", "-", *options, stdin=text)
        self.assertIn("results match", done.stdout)
        return done


class SizeNames(Conventions):
    BRANCHES = """\
function f (_A, S0)
{
  if (S0 >= 1ll) { A[0] = 1.0f } else { A[0] = 2.0f }
  if (S0 > 2147483647ll) { A[1] = 3.0f }
  if (S0 < 0ll) { A[1] = 4.0f }
}
"""

    def test_a_size_may_be_zero_or_huge_but_not_negative(self):
        self.assertEqual(re.findall(r"= (\d)\.", self.optimized(self.BRANCHES)), ["1", "2", "3"])
        self.assertIn("{2.00000000f, 0.0", self.interpreted(self.BRANCHES, "--arg", "S0=0").stdout)
        self.assertIn("{1.00000000f, 3.0", self.interpreted(self.BRANCHES, "--arg", "S0=2147483648").stdout)
        message = self.rejects("run", "--device=interpreter", "-", "--arg", "S0=-1", stdin=self.BRANCHES)
        self.assertIn("break the assumption (S0 >= 0ll)", message)

    def test_an_assumption_gives_the_narrower_range(self):
        result = self.optimized(self.BRANCHES, "--assume", "S0 >= 1 and S0 <= 2147483647")
        self.assertEqual(re.findall(r"= (\d)\.", result), ["1"])

    def test_the_verifier_knows_no_more(self):
        self.write("a.ir", self.BRANCHES)
        self.write("b.ir", "function f (_A, S0) { A[0] = 1.0f }")
        self.assertIn("counterexample", self.tool("equiv", "a.ir", "b.ir", status=1).stdout)

    def test_the_factors_of_a_count_are_positive_in_its_loop(self):
        for count in ("S0 * S1", "S0 * S1 * S2 * 4ll", "(S0 * S1 + 1023ll) / 1024ll", "S0 * S1 * (S2 + 1ll)"):
            with self.subTest(count):
                text = f"for (i, 0ll, {count}) {{ A[i] = max(S0, 1ll) + max(S1, 1ll) }}"
                self.assertNotIn("max", self.optimized(text, "-O1"))

    def test_the_terms_of_a_count_are_not(self):
        text = "for (i, 0ll, S0 + S1) { A[i] = max(S0, 1ll) }"
        self.assertIn("max", self.optimized(text, "-O1"))

    def test_a_fused_loop_is_split_and_not_copied(self):
        result = self.optimized(TRANSPOSE)
        self.assertNotRegex(result, r"[/%]|else")
        for rows, columns in ((0, 3), (3, 0), (0, 0), (2, 3)):
            self.interpreted(TRANSPOSE, "--arg", f"S0={rows}", "--arg", f"S1={columns}")

    def test_shapes_are_inferred_in_the_sizes(self):
        notes = self.interpreted(TRANSPOSE).stderr
        self.assertIn("`A` is taken as float32[S0,S1]", notes)
        self.assertIn("`B` is taken as float32[S1,S0]", notes)

    def test_shapes_are_inferred_under_the_guard_of_a_padded_launch(self):
        text = """thread_bind[blockIdx.x] for (b, 0ll, (S0 * S1 + 255ll) / 256ll) {
          thread_bind[threadIdx.x] for (t, 0ll, 256ll) {
            if (b * 256ll + t < S0 * S1) { A[(b * 256ll + t) / S1, (b * 256ll + t) % S1] = 1.0f } } }"""
        self.assertIn("`A` is taken as float32[S0,S1]", self.interpreted(text, "--arg", "S0=0").stderr)

    def test_an_inferred_shape_holds_where_a_loop_is_empty(self):
        text = "A[0] = 1.0f\nfor (i, 0ll, S0 * S1) { A[(i + 5ll) / S1] = 2.0f }"
        for sizes in (("S0=0", "S1=0"), ("S0=0", "S1=9"), ("S0=2", "S1=0")):
            self.assertRegex(self.interpreted(text, "--arg", sizes[0], "--arg", sizes[1]).stdout, r"A\[\d+\] = \{1")

    def test_only_the_32_bit_entry_narrows_a_size(self):
        text = "function f (_A, _B, S0, S1) { thread_bind[blockIdx.x] for (i, 0ll, S0) { B[i] = A[i % S1] } }"
        self.assertNotRegex(self.optimized(text), r"int32\(S[01]\)")


class ThreadIndices(Conventions):
    WIDE = "if (threadIdx.x < 2048) { A[threadIdx.x] = threadIdx.x / 1024 + 1 }"

    def test_a_guard_cannot_launch_more_threads_than_the_optimizer_allows_for(self):
        for words in (("run", "--device=interpreter"), ("--emit=cuda",), ("--emit=header",)):
            self.assertRegex(self.rejects(*words, "-", stdin=self.WIDE), "size 2048.*below 1024.*--block")

    def test_a_block_that_is_given_may_be_larger(self):
        self.assertIn("A[2048]", self.interpreted(self.WIDE, "--block", "2048").stdout)

    def test_a_size_that_shows_at_run_time_is_checked_then(self):
        for index, largest in (("threadIdx.y", 1024), ("blockIdx.x", 2147483647)):
            text = f"if ({index} < S0) {{ A[{index} % 4] = 1 }}"
            self.interpreted(text, "--arg", "S0=1024")
            message = self.rejects("run", "--device=interpreter", "-", "--arg", f"S0={largest + 1}", stdin=text)
            self.assertIn(f"break the assumption (S0 <= {largest}ll)", message)

    def test_a_loop_may_show_a_larger_block(self):
        text = "thread_bind[threadIdx.x] for (i, 0, 2048) { A[i] = threadIdx.x / 1024 + threadIdx.x / 2048 }"
        self.assertRegex(self.optimized(text, "-O1"), r"A\[i\] = \(threadIdx.x / 1024\) }")

    def test_generated_code_says_what_it_requires(self):
        notes = self.tool("--emit=header", "-", stdin="if (threadIdx.x < S0) { A[threadIdx.x] = 1 }").stderr
        self.assertIn("must not pass 1024", notes)

    def test_each_kernel_has_its_own_target(self):
        host = "function h (float32 y[64]) { for (i, 0ll, 64ll) { y[i * 3ll % 64ll] = 1.0f } }\n"
        device = (
            "function d (float32 y[64]) { thread_bind[threadIdx.x] for (i, 0ll, 64ll) { y[i * 3ll % 64ll] = 1.0f } }\n"
        )
        self.assertNotEqual(self.optimized(host), self.optimized(host, "--target=cuda"))
        self.assertEqual(self.optimized(host + device), self.optimized(host) + self.optimized(device))


class Aliases(Conventions):
    DECLARED = """\
function f (int32 A[1], int32 A__reduce_init[1], int32 B[1])
{
  {
    int32 A[1]
    A[0] = 1
    A__reduce_init[0] = 2
    B[0] = A[0]
  }
}
"""

    def test_a_declared_buffer_is_no_alias(self):
        self.assertIn("A__reduce_init[0] = 2", self.optimized(self.DECLARED))
        self.assertIn("B[1] = {1}", self.interpreted(self.DECLARED).stdout)

    def test_the_verifier_tells_them_apart(self):
        self.write("a.ir", self.DECLARED)
        self.write("b.ir", self.DECLARED.replace("A__reduce_init[0] = 2", "A[0] = 2"))
        self.assertIn("counterexample", self.tool("equiv", "a.ir", "b.ir", status=1).stdout)

    def test_an_alias_follows_a_local_that_is_renamed(self):
        text = "A[0] = 5\n{\nint32 A[1]\nA__reduce_init[0] = 2\nB[0] = A[0]\n}"
        self.assertIn("B[1] = {2.0", self.interpreted(text).stdout)

    def test_a_local_captures_no_alias_after_its_block(self):
        text = "{\nint32 A[1]\nA[0] = 1\nB[0] = A[0]\n}\nA__reduce_init[0] = 2"
        self.assertIn("A[1] = {2.0", self.interpreted(text).stdout)

    def test_a_new_name_captures_no_alias(self):
        text = "{\nint32 A[1]\nA[0] = 1\nA_0__reduce_init[0] = 3\nB[0] = A[0]\n}\nA[0] = 7"
        self.assertIn("B[1] = {1", self.interpreted(text).stdout)

    def test_an_alias_has_the_type_of_its_buffer(self):
        text = "A__reduce_init[0] = 5\nB[0] = A[0]"
        self.assertIn("int8 A[1] = {", self.interpreted(text, "--type", "A__reduce_init=int8").stdout)
        message = self.rejects("-", "--type", "A__reduce_init=int8", "--type", "A=float32", stdin=text)
        self.assertIn("'A' is given two types", message)

    def test_a_loop_captures_no_alias(self):
        text = "for (i, 0, 2) { for (i, 0, 3) { i__reduce_init[i] = 2 } }"
        self.assertIn("i__reduce_init[", self.optimized(text))

    def test_a_local_ends_the_facts_about_its_alias(self):
        text = "if (A__reduce_init[0] > 9) {\nint32 A[1]\nif (A__reduce_init[0] > 0) { B[0] = 1 }\n}"
        self.assertIn("> 0", self.tool("-", "-O1", "--type", "A__reduce_init=int32[1]", stdin=text).stdout)


if __name__ == "__main__":
    main()
