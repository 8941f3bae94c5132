"""Unknown calls: those that are declared pure, and the arithmetic around all of them."""

import re

from tool_case import ToolCase, main

PURE = ("--type", "f=pure int32(int32)")


class Calls(ToolCase):
    def proved(self, *words, stdin=""):
        done = self.tool(*words, "--verify", stdin=stdin)
        self.assertNotRegex(done.stderr, r"[1-9]\d* undecided|is undecided")
        return done.stdout

    def simplified(self, expr, *options):
        return self.proved("simplify", expr, *options).strip()

    def stays(self, expr, *options):
        self.assertEqual(self.simplified(expr, *options), expr)

    def optimized(self, text, *options):
        """The result on one line. It must read back as it was printed."""
        result = self.proved("-", *options, stdin=text)
        self.assertEqual(self.tool("-", "-O0", stdin=result).stdout, result)
        return re.sub(r"\s+", " ", result)


class PureCalls(Calls):
    def kernel(self, body, *options):
        header = "pure int32 f(int32 x)\nfunction k (int32 A[8], int32 B[8], int32 n, int32 m)\n"
        return self.optimized(f"{header}{{\n{body}\n}}\n", *options)

    def test_equal_arguments_give_equal_results(self):
        self.assertEqual(self.simplified("f(x + 1) - f(1 + x)", *PURE), "0")
        self.assertEqual(self.simplified("f(x) * 0", *PURE), "0")
        self.assertEqual(self.simplified("f((x + y) - y)", *PURE), "f(x)")
        self.assertEqual(self.simplified("f(x) == f(3)", *PURE, "--assume", "x == 3"), "true")
        self.stays("(f(x) - f(y))", *PURE)
        self.stays("(f(x) - g(x))", *PURE, "--type", "g=pure int32(int32)")

    def test_a_buffer_of_the_same_name_is_another_thing(self):
        self.assertIn("(f(n) - f[n])", self.optimized("pure int32 f(int32)\nint32 f[8]\nA[0] = f(n) - f[n]"))

    def test_any_number_and_type_of_arguments(self):
        many = ("--type", "g=pure int64(float32, bool, int64, uint8, int32)", "--type", "h=pure int32()")
        call = "g(x, i < 2, i + 0, 3, h())"
        self.assertEqual(self.simplified(f"{call} - {call}", *many), "0ll")
        self.assertEqual(self.simplified(call, *many), "g(float32(x), (i < 2), int64(i), (uint8_t)3, h())")
        self.assertEqual(self.simplified("h() > 0", *many[2:], "--assume", "h() > 5"), "true")

    def test_the_signs_of_zero_are_different_arguments(self):
        self.assertIn(" - ", self.simplified("g(0.0f) - g(-0.0f)", "--type", "g=pure int32(float32)"))

    def test_calls_are_shared_hoisted_and_dropped(self):
        result = self.kernel("for (i, 0, 8) { int32 idle = f(i)\nA[i] = f(n) + i\nB[i] = f(n) * i }")
        self.assertRegex(result, r"= f\(n\) for ")
        self.assertEqual(result.count("f("), 2)

    def test_a_call_leaves_a_thread_loop(self):
        result = self.kernel("thread_bind[threadIdx.x] for (t, 0, 8) { for (i, 0, 4) { A[t] = A[t] + f(n) * i } }")
        self.assertRegex(result, r"= f\(n\) .*for \(i")

    def test_a_call_stays_under_its_guard(self):
        self.assertRegex(self.kernel("for (i, 0, 8) { if (A[i] > 0) { B[i] = f(n) } }"), r"if .* B\[i\] = f\(n\)")
        self.assertRegex(self.kernel("for (i, 0, m) { B[i] = f(n) }"), r"for .* B\[i\] = f\(n\)")

    def test_facts_outlive_it_and_its_facts_outlive_stores(self):
        self.assertIn("B[1] = 1 ", self.kernel("if (A[0] > 0) { B[0] = f(n)\nB[1] = select(A[0] > 0, 1, 2) }"))
        self.assertIn("B[1] = 1 ", self.kernel("if (f(n) > 0) { g()\nB[1] = select(f(n) > 0, 1, 2) }"))
        self.assertIn("select", self.kernel("if (f(A[0]) > 0) { A[0] = n\nB[1] = select(f(A[0]) > 0, n, m) }"))
        self.assertIn("B[1] = 1 ", self.kernel("B[1] = select(f(n) > 0, 1, 2)", "--assume", "f(n) > 3"))

    def test_the_declaration_is_printed_back(self):
        text = "// Two.\npure float32 f(float32, int32)\npure int32 g()\nA[0] = f(1.00000000f, g())\n"
        self.assertEqual(self.tool("-", "-O0", stdin=text).stdout, text)
        self.assertEqual(self.optimized("A[i] = f(i + 0)", *PURE), "pure int32 f(int32) A[i] = f(i) ")

    def test_pure_is_still_a_name(self):
        self.assertEqual(self.optimized("A[pure] = pure(pure + 0)\npure and x"), "A[pure] = pure(pure) (pure and x) ")

    def test_a_float_parameter_puts_a_guess_in_doubt(self):
        text = "pure int32 g({})\nfor (i, 0, 8) {{ if (t < i + 1) {{ A[i] = g(t) }} }}"
        self.assertNotIn("(i + 1)", self.optimized(text.format("int32"), "-O1"))
        self.assertIn("(t < (i + 1))", self.optimized(text.format("float32"), "-O1"))

    def test_equiv_knows_only_that_it_is_a_function(self):
        self.tool("equiv", "-e", "f(x + x)", "f(2 * x)", *PURE)
        self.assertRegex(self.tool("equiv", "-e", "f(x) + f(y)", "f(x) * 2", *PURE, status=1).stdout, r"f\(-?\d+\) = ")
        first = self.write("a.ir", "pure int32 f(int32)\nA[i] = f(i) + f(i)")
        self.tool("equiv", first, self.write("b.ir", "pure int32 f(int32)\nA[i] = 2 * f(i)"))

    def test_it_cannot_be_run(self):
        text = "function k (int32 A[1], int32 n) { A[0] = f(n) }"
        for words in (("run", "--device=interpreter", "--arg", "n=1"), ("--emit=cuda",)):
            for declaration in ("", "pure int32 f(int32)\n"):
                message = self.rejects(*words, "-", stdin=declaration + text)
                self.assertIn("a call of `f`, which is not a known function", message)

    def test_mistakes(self):
        for text, message in (
            ("pure int32 f(int32)\nA[0] = f(1, 2)", "2:8: error: 'f' takes 1 argument, found 2"),
            ("pure int32 f(int32)\npure int64 f(int32)", "2:12: error: 'f' is declared twice"),
            ("pure void f(int32)", "1:6: error: expected a scalar type"),
            ("pure int32 f(x)", "1:14: error: expected a scalar type"),
            ("pure int32 f(int32 x) { x }", "has no body"),
            ("{\npure int32 f(int32)\n}", "2:1: error: a pure function is declared outside all statements"),
            ("pure float32 exp(float32)\nA[0] = exp(x)", "'exp' is a known function"),
            ("pure int32 f(int32)\nA[0] = f(get_addr(x))", "'f' takes scalars"),
        ):
            self.assertIn(message, self.rejects("-", stdin=text))

    def test_only_a_pure_call_may_be_repeated_by_a_chain(self):
        self.assertEqual(self.simplified("0 < f(x) < 1", *PURE), "false")
        self.assertIn("would repeat a call", self.rejects("simplify", "0 < f(x) < 1"))


class AroundCalls(Calls):
    def test_the_arithmetic_is_simplified(self):
        for expr, result in (
            ("(f(x) + i) - i", "f(x)"),
            ("(f(x + 0) + i) + (g(y) - i)", "(f(x) + g(y))"),
            ("A[(f(x) * 4 + i * 4) / 4 - i]", "A[f(x)]"),
            ("A[(f(x) + i) - i]", "A[f(x)]"),
            ("g((f(x) + i) - i)", "g(f(x))"),
            ("(int64(f(x)) + 3ll) - 3ll", "int64(f(x))"),
            ("next_fp32(x) * 1.0f", "next_fp32(x)"),
        ):
            self.assertEqual(self.simplified(expr), result)

    def test_a_long_sum(self):
        result = self.simplified(" + ".join(f"f({k}) + i - i" for k in range(60)))
        self.assertEqual(re.findall(r"\d+|i", result), [str(k) for k in range(60)])

    def test_each_call_is_made_once(self):
        typed = ("--type", "f=int32")
        self.stays("(f(x) - f(x))", *typed)
        self.stays("(f(x) * 0)", *typed)
        self.stays("(f(x) + f(x))", *typed)
        self.assertEqual(self.simplified("(f(x) * 0 + i) - i"), "(f(x) * 0)")

    def test_calls_keep_their_order(self):
        for expr in ("(i - f(x)) + g(x) - i", "i - (f(x) - g(x)) - i", "!(f(x) + i < g(x) + i)"):
            self.assertRegex(self.simplified(expr), r"f\(x\).*g\(x\)")

    def test_a_load_keeps_its_side_of_a_call(self):
        typed = ("--type", "A=int32", "--type", "f=int32")
        self.stays("((A[0] + f(x)) - A[0])", *typed)
        self.assertEqual(self.simplified("(f(x) + A[0]) - A[0]", *typed), "f(x)")
        self.assertEqual(self.simplified("(A[0] + i) + (f(x) - i)", *typed), "(A[0] + f(x))")
        self.assertRegex(self.simplified("(i - A[0]) + (f(x) - i)", *typed), r"A\[0\].*f\(x\)")

    def test_a_division_does_not_pass_a_call_that_may_not_return(self):
        self.assertRegex(self.simplified("(i - f(n)) + (x / n - i)"), r"f\(n\).*x / n")

    def test_a_call_stays_under_its_guard(self):
        self.assertEqual(self.simplified("select(i > 0, (f(x) + i) - i, 0)"), "select((i > 0), f(x), 0)")
        self.assertEqual(self.simplified("(select(i > 0, f(x), f(x)) + i) - i"), "select((i > 0), f(x), f(x))")
        self.stays("((i > 0) and (f(x) > i))")

    def test_a_guess_in_doubt_licenses_nothing(self):
        loop = "for (i, 0, 8) {{ A[i] = (f({}) + i) - i\n{} }}"
        self.assertIn("A[i] = f(x) ", self.optimized(loop.format("x", "")))
        for doubt in ("B[i] = f(x) * 0.5f", "float32 y = f(x)", "B[i] = f(x) + C[i]", "B[i] = int32(f(x))"):
            self.assertIn("((f(x) + i) - i)", self.optimized(loop.format("x", doubt)))
        for argument in ("0.5f", "C[i]"):
            self.assertIn("+ i) - i)", self.optimized(loop.format(argument, "")))
        self.stays("((f(x) + 1) - 1)")
        self.stays("((f(x) + i) - i)", "--type", "f=float32")

    def test_a_result_that_is_compared_or_divided_may_be_a_float(self):
        self.assertIn(
            "(drand48() * 8) < (i + 1)", self.optimized("for (i, 0, 8) { A[i] = drand48() * 8 < i + 1 }", "-O1")
        )
        self.stays("((lgammaf(i) + i) > i)")
        self.stays("(((f(x) * 8) + i) / 8)", "--assume", "0 <= i and i < 8")
        self.assertEqual(self.simplified("f(x) + i > i", "--type", "f=int32"), "(f(x) >= 1)")

    def test_under_a_typed_header(self):
        text = "function k ({} A[8], int32 x) {{ for (i, 0, 8) {{ A[i] = (f(x) + i) - i }} }}"
        self.assertIn("A[i] = f(x) ", self.optimized(text.format("int32")))
        self.assertIn("((f(x) + i) - i)", self.optimized(text.format("float32")))
        self.assertIn("A[i] = f(x) ", self.optimized(text.format("float32"), "--type", "f=int32"))

    def test_a_call_still_leaves_a_variable_in_doubt(self):
        self.assertIn("(t < (i + 1))", self.optimized("for (i, 0, 8) { if (t < i + 1) { A[i] = t + f(i) } }", "-O1"))

    def test_equiv_takes_the_result_type_from_the_first_side(self):
        self.tool("equiv", "-e", "(f(x) + i) - i", "f(x)")
        text = "for (i, 0, 8) {{ A[i] = {} }}"
        first, second = self.write("a.ir", text.format("(f(x) + i) - i")), self.write("b.ir", text.format("f(x)"))
        self.tool("equiv", first, second)
        self.assertNotEqual(self.tool("equiv", "-e", "f(x) + i", "f(x)", status=None).returncode, 0)


if __name__ == "__main__":
    main()
