"""The package's functions, apart from `compile`. The command line is the reference for what the options mean."""

import builtins
import doctest
import json
import os
import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

from tool_case import ROOT, ToolCase, main

import tc_rewrite as tc
from tc_rewrite import _native

EXTREMES = "rule sum_of_extremes(x: int, y: int): min(x, y) + max(x, y) => x + y\n"
EXAMPLE = (ROOT / "examples/bias_clamp.ir").read_text()


class Simplify(ToolCase):
    def test_the_plain_dialect(self) -> None:
        self.assertEqual(tc.simplify("cinn_min(a, a)"), "a")
        self.assertEqual(tc.simplify("cinn_min(a, a)", dialect="plain"), "cinn_min(a, a)")
        self.assertEqual(tc.simplify("select(a < b, a, b)", dialect="plain"), "min(a, b)")
        text = "A[S0] = S0 >= 0"
        self.assertIn("true", str(tc.optimize(text)))
        self.assertNotIn("true", str(tc.optimize(text, dialect="plain", verify=True)))
        self.assertNotIn("true", str(tc.optimize(tc.optimize(tc.parse(text, dialect="plain")))))
        self.assertRaisesRegex(ValueError, "dialect already", tc.optimize, tc.parse(text), dialect="plain")
        self.assertRaisesRegex(ValueError, "dialect must be one of", tc.parse, text, dialect="tvm")

    def test_a_pure_function(self) -> None:
        pure = {"f": "pure int32(int32)"}
        self.assertEqual(tc.simplify("f(x + 0) - f(x)", types=pure, verify=True), "0")
        self.assertTrue(tc.prove("x != y or f(x) == f(y)", types=pure))
        calls = [tc.parse("f(1)", types=types).statements[0].value for types in (pure, {"f": "int32"})]
        self.assertEqual([(call.op, call.is_pure_call) for call in calls], [("extern", True), ("extern", False)])
        self.assertNotEqual(*calls)

    def test_assumptions_are_one_text_or_several(self) -> None:
        expr = "(i * 128 + j) / 128"
        self.assertEqual(tc.simplify(expr, assume="i >= 0 and 0 <= j and j < 128"), "i")
        self.assertEqual(tc.simplify(expr, assume=["i >= 0", "0 <= j", "j < 128"], verify=True), "i")
        self.assertNotEqual(tc.simplify(expr), "i")

    def test_options(self) -> None:
        floats = {"x": "float32"}
        self.assertEqual(tc.simplify("x + 0.0f", types=floats, fast_math=True), "x")
        self.assertNotEqual(tc.simplify("x + 0.0f", types=floats), "x")
        self.assertNotIn("/", tc.simplify("floordiv(x, 4) < y", overflow="ignore").replace("floordiv", "/"))
        self.assertIn("floordiv", tc.simplify("floordiv(x, 4) < y"))
        self.assertNotIn("select", tc.simplify("select(a > b, a, b)"))
        self.assertNotIn("select", tc.simplify("select(x < 1.0f, x, 1.0f)", types=floats))
        self.assertIn("select", tc.simplify("select(x < 1.0f, x, 1.0f)", types=floats, portable=True))
        self.assertIn("select", tc.simplify("select(a > b, a, b)", default_rules=False))
        self.assertIn("select", tc.simplify("select(a > b, a, b)", disable_rules="*"))

    def test_no_answer_depends_on_an_earlier_call(self) -> None:
        before = tc.simplify("x % 8")
        self.assertEqual(tc.simplify("x % 8", assume="0 <= x and x < 8"), "x")
        self.assertEqual(tc.simplify("x % 8"), before)

    def test_version(self) -> None:
        self.assertIn(f"project(tc-rewrite VERSION {tc.__version__} ", (ROOT / "CMakeLists.txt").read_text())


class Prove(ToolCase):
    def test_a_claim_must_hold_over_the_integers(self) -> None:
        proof = tc.prove("i * 4096 <= 2147483647")
        assert proof.counterexample is not None
        self.assertGreater(proof.counterexample["i"] * 4096, 2147483647)

    def test_proved(self) -> None:
        proof = tc.prove("x % 4 < 4")
        self.assertTrue(proof)
        self.assertEqual((proof.verdict, proof.counterexample, str(proof)), ("proved", None, "proved"))

    def test_refuted(self) -> None:
        proof = tc.prove("x * 3 != y + t[2]", assume=["y == -20", "t[2] == 2"], types={"t": "int32[4]"})
        self.assertFalse(proof)
        self.assertEqual((proof.verdict, proof.counterexample), ("refuted", {"x": -6, "y": -20, "t[2]": 2}))
        self.assertIn("x = -6", str(proof))
        self.assertEqual(tc.prove("1 > 2").counterexample, {})

    def test_values_keep_their_kind(self) -> None:
        types = {"b": "bool", "f": "float32", "u": "uint64"}
        found = tc.prove("!(b and f == 0.5f and u == 18446744073709551615ull)", types=types).counterexample
        self.assertEqual(repr(found), repr({"b": True, "f": 0.5, "u": 2**64 - 1}))

    def test_undecided(self) -> None:
        proof = tc.prove("!(exp(x) < 0.0f)", types={"x": "float32"})
        self.assertFalse(proof)
        self.assertEqual((proof.verdict, proof.counterexample), ("undecided", None))

    def test_an_empty_claim_warns_at_the_caller(self) -> None:
        with self.assertWarnsRegex(tc.Note, "no values meet the assumptions") as caught:
            self.assertTrue(tc.prove("x == 7", assume=["x < 0", "x > 0"]))
        self.assertEqual(caught.filename, __file__)


class Optimize(ToolCase):
    def test_agrees_with_the_command_line(self) -> None:
        aliased = "if (a[0] > 0) {\n b[0] = 1\n if (a[0] > 0) {\n c[0] = 2\n }\n}"
        threads = "a[threadIdx.x % 64] = b[blockIdx.y % 3]"
        cases: list[tuple[str, dict[str, Any], list[str]]] = [
            (EXAMPLE, {"level": 0}, ["-O0"]),
            (EXAMPLE, {"level": 1, "effort": "fast"}, ["-O1", "--effort=fast"]),
            ("a[0] = b[x * 8 + y / 4]", {"assume": "y == 5"}, ["--assume", "y == 5"]),
            (EXAMPLE, {"portable": True}, ["--portable"]),
            (aliased, {"no_alias": True}, ["--no-alias"]),
            (threads, {"block": 64}, ["--block", "64"]),
            (threads, {"grid": (9, 3)}, ["--grid", "9,3"]),
            ("a[max(S0, 0)] = 1", {"types": {"S0": "int32"}}, ["--type", "S0=int32"]),
        ]
        for text, options, words in cases:
            with self.subTest(options):
                result = str(tc.optimize(text, **options))
                self.assertEqual(result.strip(), self.tool("-", *words, stdin=text).stdout.strip())
                self.assertNotEqual(result, str(tc.optimize(text)))

    def test_a_program_is_left_as_it_was(self) -> None:
        program = tc.parse(EXAMPLE)
        with warnings.catch_warnings(action="error"):
            result = tc.optimize(program, verify=True)
        self.assertEqual(str(result), str(tc.optimize(EXAMPLE)))
        self.assertEqual(str(program).strip(), EXAMPLE.strip())

    def test_a_program_keeps_its_types(self) -> None:
        program = tc.parse("a[max(S0, 0)] = 1", types={"S0": "int32"})
        self.assertIn("max", str(tc.optimize(tc.optimize(program))))
        with self.assertRaisesRegex(ValueError, "give them to parse"):
            tc.optimize(program, types={"S0": "int64"})

    def test_plain_cost_is_that_of_the_statistics(self) -> None:
        for path in (ROOT / "examples").rglob("*.ir"):
            with self.subTest(path.name):
                counts = json.loads(self.tool(path, "-O1", "--stats=json").stderr)
                found = re.search(r'"cost_before": (\d+)', json.dumps(counts))
                assert found is not None
                self.assertEqual(tc.parse(path.read_text()).cost(weighted=False), int(found[1]))

    def test_cost_weighs_loops(self) -> None:
        def cost(index: str, **options: Any) -> int:
            return tc.parse(f"for (i, 0, 9) {{\n for (j, 0, 9) {{\n a[{index} / 7] = 1\n }}\n}}").cost(**options)

        self.assertLess(cost("n"), cost("i"))
        self.assertLess(cost("i"), cost("j"))
        self.assertEqual(cost("n", weighted=False), cost("j", weighted=0))
        self.assertNotEqual(cost("j", target="generic"), cost("j", target="cpu"))
        self.assertLess(tc.optimize(EXAMPLE).cost(), tc.parse(EXAMPLE).cost())


class RuleFiles(ToolCase):
    def with_rules(self, path: Path) -> str:
        return tc.simplify("min(a, b) + max(a, b)", rules=path, default_rules=False)

    def test_one_result_for_each_rule(self) -> None:
        path = self.write(
            "mine.rules",
            EXTREMES
            + "rule wrong(x: int): x / 2 * 2 => x\n"
            + "rule idle(x: int): x % 3 => x  if x < 0 and x > 0\n"
            + "rule misses(x: int, y: int): max(x, y) - min(x, y) => max(x - y, y - x)\n  example a * b\n",
        )
        good, wrong, idle, misses = tc.check_rules(path, default_rules=False)
        self.assertEqual((good.name, good.file, good.line, good.verdict), ("sum_of_extremes", str(path), 1, "proved"))
        self.assertEqual((wrong.verdict, idle.verdict, misses.verdict), ("refuted", "never_applies", "proved"))
        self.assertIn("x = ", wrong.detail)
        self.assertTrue(misses.errors)
        self.assertEqual([bool(each) for each in (good, wrong, idle, misses)], [True, False, False, False])

    def test_a_refuted_rule_gets_the_condition_that_saves_it(self) -> None:
        halve = "rule halve(x: int): x / 2 * 2 => x"
        good, wrong = tc.check_rules(self.write("mine.rules", f"{EXTREMES}{halve}\n"), default_rules=False)
        self.assertEqual((good.holds_if, wrong.holds_if), ("", "x % 2 == 0"))
        self.assertTrue(tc.check_rules(self.write("saved.rules", f"{halve} if {wrong.holds_if}"), default_rules=False))

    def test_the_results_are_true_only_if_each_is(self) -> None:
        self.assertTrue(tc.check_rules(self.write("good.rules", EXTREMES), default_rules=False))
        mixed = tc.check_rules(self.write("mixed.rules", EXTREMES + "rule wrong(x: int): x / 2 * 2 => x\n"))
        self.assertIsInstance(mixed, list)
        self.assertEqual((len(mixed), bool(mixed)), (2, False))

    def test_without_a_file_the_built_in_rules_are_checked(self) -> None:
        first, *others = [line.split()[1] for line in self.tool("check-rules", "--list").stdout.splitlines()]
        self.assertEqual(
            [(each.name, each.verdict) for each in tc.check_rules(disable_rules=others)], [(first, "proved")]
        )

    def test_a_wrong_rule_is_refused(self) -> None:
        with self.assertRaisesRegex(tc.Error, "rule 'wrong' is refuted") as caught:
            self.with_rules(self.write("bad.rules", "\nrule wrong(x: int): x / 2 * 2 => x\n"))
        self.assertEqual(caught.exception.line, 2)

    def test_rules_are_loaded_once_until_a_file_changes(self) -> None:
        top = self.write("top.rules", 'include "middle.rules"\n')
        self.write("middle.rules", 'include "bottom.rules"\n')
        self.write("bottom.rules", "")
        with mock.patch.object(_native, "load_rules", wraps=_native.load_rules) as load:
            self.assertIn("min", self.with_rules(top))
            self.assertIn("min", self.with_rules(top))
            self.assertEqual(load.call_count, 1)
            self.write("bottom.rules", EXTREMES)
            self.assertEqual(self.with_rules(top), "(a + b)")
            self.assertEqual(load.call_count, 2)

    def test_defined_functions(self) -> None:
        path = self.write("twice.rules", "function twice(a: int): int = a + a\n")
        self.assertTrue(tc.prove("twice(x) % 2 == 0", rules=[str(path)]))
        (store,) = tc.parse("a[0] = twice(n)", types={"n": "int32"}, rules=path).statements
        assert isinstance(store, tc.ir.Store)
        self.assertEqual((store.value.op, store.value.name), ("call", "twice"))

    def test_files_that_cannot_be_read(self) -> None:
        self.assertRaises(FileNotFoundError, tc.check_rules, self.folder / "none.rules")
        self.assertRaisesRegex(tc.Error, "longer than the limit", tc.check_rules, self.write("big", " " * (2**24 + 1)))
        self.assertRaisesRegex(tc.Error, "cycle", self.with_rules, self.write("a.rules", 'include "./a.rules"'))
        (self.folder / "bytes.rules").write_bytes(b"rule \xff\xfe")
        self.assertRaisesRegex(tc.Error, "bytes.rules:1:6", tc.check_rules, self.folder / "bytes.rules")


class Errors(ToolCase):
    def test_a_type_may_be_spare_but_not_misspelled_or_contradicted(self) -> None:
        for call, text in ((tc.simplify, "x"), (tc.prove, "x == x"), (tc.parse, "a[0] = x"), (tc.optimize, "a[0] = x")):
            self.assertRaisesRegex(tc.Error, "named 'X'; did you mean 'x'", call, text, types={"X": "float32"})
        self.assertEqual(tc.simplify("x - x", types={"y": "float32", "X": "bool", "x": "int64"}), "0ll")
        typed = "function f (float32 a[1]) { a[0] = 1.0f }"
        self.assertRaisesRegex(tc.Error, "declares 'a' as float32", tc.parse, typed, types={"a": "int32"})

    def test_a_handle_names_its_buffer(self) -> None:
        dump = "function f (_A, _B) { B[0] = A[0] - A[0] }"
        self.assertIn("B[0] = 0", str(tc.optimize(tc.parse(dump, types={"_A": "int32"}))))

    def test_an_assumption_that_bears_on_nothing_is_noted(self) -> None:
        for call, text in ((tc.simplify, "x"), (tc.prove, "x == x"), (tc.optimize, "a[x] = 0")):
            self.assertWarnsRegex(tc.Note, "'X > 0' bears on nothing.*did you mean 'x'", call, text, assume="X > 0")
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            without_n = tc.optimize("a[min(n, 0)] = 1", assume="n > 0")
            self.assertEqual(str(tc.optimize(without_n)).strip(), "a[0] = 1")

    def test_importing_all_hides_no_builtin(self) -> None:
        for module in ("tc_rewrite", "tc_rewrite.ir"):
            names: dict[str, Any] = {}
            exec(f"from {module} import *", names)
            self.assertEqual(names.keys() & vars(builtins).keys(), set())
        self.assertIsNot(tc.compile, compile)

    def test_an_error_has_its_place(self) -> None:
        with self.assertRaises(tc.Error) as caught:
            tc.parse("a[0] = 1\na[1] = (2 + )\n", name="k.ir")
        for error in (caught.exception, pickle.loads(pickle.dumps(caught.exception))):
            self.assertEqual((error.line, error.column), (2, 13))
            self.assertEqual(str(error), f"k.ir:2:13: error: {error.cause}\na[1] = (2 + )\n            ^")

    def test_bad_texts(self) -> None:
        self.assertRaisesRegex(tc.Error, "<assume>:1:", tc.simplify, "x", assume="x <")
        self.assertRaisesRegex(tc.Error, "<types>:1:", tc.simplify, "x", types={"x": "real"})
        self.assertRaisesRegex(tc.Error, "no predicate", tc.prove, "x + 1")
        self.assertRaisesRegex(tc.Error, "<expr>:1:", tc.simplify, "x\0y")
        self.assertRaises(UnicodeEncodeError, tc.simplify, "\ud800")
        with self.assertRaisesRegex(tc.Error, "matches no rule") as caught:
            tc.simplify("x", disable_rules="no_such_rule")
        self.assertIsNone(caught.exception.line)

    def test_bad_options(self) -> None:
        cases: list[tuple[type[Exception], dict[str, Any]]] = [
            (ValueError, {"level": 3}),
            (ValueError, {"effort": "hard"}),
            (ValueError, {"overflow": None}),
            (ValueError, {"target": "gpu"}),
            (ValueError, {"grid": (1, 2, 3, 4)}),
            (ValueError, {"block": 0}),
            (TypeError, {"assume": [1]}),
            (TypeError, {"types": ["n=int64"]}),
            (TypeError, {"rules": None}),
        ]
        for kind, options in cases:
            with self.subTest(options):
                self.assertRaisesRegex(kind, next(iter(options)), tc.optimize, EXAMPLE, **options)
        self.assertRaisesRegex(TypeError, "text of a program", tc.optimize, Path("k.ir"))


class Stubs(ToolCase):
    def differences(self, stub: str) -> list[str]:
        """What stubtest says, apart from how nanobind makes every class and function."""
        (self.folder / "stubs/tc_rewrite").mkdir(parents=True, exist_ok=True)
        for source in (ROOT / "tools/python/tc_rewrite").glob("*.py"):
            self.write(f"stubs/tc_rewrite/{source.name}", source.read_text())
        self.write("stubs/tc_rewrite/_native.pyi", stub)
        done = subprocess.run(
            [sys.executable, "-m", "mypy.stubtest", "--concise", "tc_rewrite._native"],
            env=os.environ | {"MYPYPATH": str(self.folder / "stubs")},
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        usual = r"metaclass differs|_native\.\w+ is not a function|__nb_enum__|__init__ .* \*args"
        return [line for line in (done.stdout + done.stderr).splitlines() if not re.search(usual, line)]

    def test_the_stubs_match_the_module(self) -> None:
        package = Path(tc.__file__).parent
        self.assertTrue((package / "py.typed").is_file())
        stub = (package / "_native.pyi").read_text()
        self.assertEqual(self.differences(stub), [])
        self.assertCountEqual(
            self.differences(stub.replace("def operands(", "def children(")),
            [
                "tc_rewrite._native.Expr.children is not present at runtime",
                "tc_rewrite._native.Expr.operands is not present in stub",
            ],
        )


class Manual(ToolCase):
    def test_the_examples_run(self) -> None:
        page = (ROOT / "docs/python.md").read_text()
        text = "\n".join(re.findall(r"^```pycon\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
        test = doctest.DocTestParser().get_doctest(f"{tc.__doc__}\n{text}", {}, "python.md", None, None)
        failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
        self.assertEqual(failed, 0)
        self.assertGreater(attempted, 10)


if __name__ == "__main__":
    main()
