"""Expressions that Python builds, and the Analyzer."""

import copy
import itertools
import operator
import pickle
import random
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tool_case import main

import tc_rewrite as tc

i, j, n = tc.var("i"), tc.var("j"), tc.var("n")


def parsed(text: str, **types: str) -> tc.Expr:
    return tc.parse(f"out[0] = {text}", types=types).statements[0].value


def value_at(e: tc.Expr, point: dict[tc.Expr, int]) -> int | None:
    analyzer = tc.Analyzer()
    for var, value in point.items():
        analyzer.bind(var, value)
    return analyzer.simplify(e).value


class Building(unittest.TestCase):
    def test_operators_mean_what_they_do_in_python(self) -> None:
        names = ["add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor", "lt", "le", "gt", "ge"]
        cases = [(getattr(operator, name),) * 2 for name in names]
        cases += [(tc.min, min), (tc.max, max), (tc.eq, operator.eq), (tc.ne, operator.ne)]
        cases += [(tc.truncdiv, lambda a, b: int(a / b)), (tc.truncmod, lambda a, b: a - int(a / b) * b)]
        for (built, python), a, b in itertools.product(cases, (-7, 0, 3, 7), (-2, 3)):
            for e in (built(i, j), built(i, b), built(a, j)):
                self.assertEqual(value_at(e, {i: a, j: b}), python(a, b), (e, a, b))
        unary = [operator.neg, operator.pos, operator.invert, abs, lambda x: x**3, lambda x: x**0, lambda x: x << 2]
        unary += [lambda x: x >> 1, lambda x: sum(divmod(x, 4))]
        for function, a in itertools.product(unary, (-7, 5)):
            self.assertEqual(value_at(function(i), {i: a}), function(a))

    def test_logic(self) -> None:
        p, q = i < n, j < n
        self.assertEqual([e.op for e in (p & q, p | q, ~p, tc.select(p, i, 0))], ["and", "or", "not", "select"])
        self.assertEqual(value_at(p ^ q, {i: 0, j: 5, n: 3}), True)

    def test_a_number_takes_the_type_beside_it_if_it_can(self) -> None:
        cases = [("int64", 1, "int64"), ("uint8", 1, "uint8"), ("uint8", 300, "int32"), ("int32", 2**40, "int64")]
        cases += [("uint32", -1, "int64"), ("float32", 0.1, "float32"), ("float16", 2, "float16")]
        cases += [("int32", 0.5, "float64"), ("uint64", 2**64 - 1, "uint64"), ("int64", np.int32(3), "int64")]
        for type, number, wanted in cases:
            self.assertEqual((tc.var("x", type) + number).type, wanted, (type, number))
        self.assertEqual((tc.var("x", "float32") / 10).operands[1], tc.const(10.0, "float32"))
        self.assertEqual([tc.const(x).type for x in (True, 1, 2**40, 0.5)], ["bool", "int32", "int64", "float64"])
        self.assertEqual(np.int64(2) * i, 2 * i)

    def test_what_has_no_meaning_is_refused(self) -> None:
        cases = [
            (TypeError, lambda: i / 2),
            (TypeError, lambda: i + "j"),
            (TypeError, lambda: tc.min(i, None)),
            (TypeError, lambda: i**j),
            (ValueError, lambda: i**-1),
            (ValueError, lambda: tc.var("a b")),
            (ValueError, lambda: tc.var("i", "int")),
            (ValueError, lambda: tc.const(256, "uint8")),
            (ValueError, lambda: tc.const(0.5, "int32")),
            (OverflowError, lambda: i + 2**64),
            (OverflowError, lambda: i < 2**63),
            (OverflowError, lambda: tc.var("u", "uint64") > -1),
            (tc.Error, lambda: tc.var("x", "float32") % 2),
            (tc.Error, lambda: tc.Analyzer().bind(i + 1, 0)),
            (tc.Error, lambda: tc.prove(i < tc.var("i", "int64"))),
        ]
        for number, (kind, attempt) in enumerate(cases):
            with self.subTest(number):
                self.assertRaises(kind, attempt)

    def test_the_traps_are_loud(self) -> None:
        analyzer = tc.Analyzer()
        for attempt in (lambda: bool(i < n), lambda: 0 <= i < n, lambda: min(i, n), lambda: not i % 2):
            self.assertRaisesRegex(TypeError, "neither true nor false", attempt)
        self.assertRaises(TypeError, bool, parsed("a < b"))
        takers = [analyzer.can_prove, analyzer.assume, analyzer.simplify, tc.prove, lambda p: tc.select(p, i, j)]
        takers += [lambda p: p & (i < n), lambda p: tc.Analyzer(assume=p), lambda p: tc.simplify(i, assume=[p])]
        for taker, truth in itertools.product(takers, (i == j, i != j)):
            self.assertRaisesRegex(TypeError, "compare structure", taker, truth)
        with self.assertWarnsRegex(tc.Note, "outside a with"):
            analyzer.assume(i < n)
        self.assertEqual([bool(e) for e in (tc.const(False), analyzer.simplify(i <= i), parsed("0"))], [0, 1, 1])

    def test_built_and_parsed_expressions_mix(self) -> None:
        e = parsed("i * 4 + j", i="int32", j="int32")
        self.assertEqual({e}, {i * 4 + j})
        self.assertEqual(repr(e // 4), "<Expr floordiv(((i * 4) + j), 4)>")
        self.assertEqual(tc.simplify(e % 4, assume=[j >= 0, "j < 4"]), j)
        self.assertEqual(tc.simplify("min(k, 0)", assume=tc.var("k", "int64") < 0), "k")
        self.assertTrue(tc.prove(e % 4 < 4))
        self.assertEqual(tc.prove(tc.ne(i * i, 49), assume=i > 0).counterexample, {"i": 7})

    def test_pickles(self) -> None:
        types = {"f": "float32", "t": "int64[4, 4]", "g": "pure int32(int32)", "a": "int32"}
        texts = ["expf(f) * 0.50f", "t[a, 2] + int64(g(a))", "h(a, u)", "Ramp(a,1,4)", "select(!(a < 1), ~a, -(a))"]
        texts.append("ctz(bit_cast<int32>(f))")
        exprs = [parsed(text, **types) for text in texts] + [tc.const(2**64 - 1), abs(i) // n]
        for e in exprs:
            again = pickle.loads(pickle.dumps(e))
            self.assertEqual((again, hash(again), again.type), (e, hash(e), e.type))
            self.assertIs(copy.deepcopy(e), e)
        script = "import pickle, sys; print(pickle.load(sys.stdin.buffer) + 1)"
        done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(i), capture_output=True, check=True)
        self.assertEqual(done.stdout, b"(i + 1)\n")

    def test_deep_and_shared_expressions(self) -> None:
        deep, shared = sum(i * k for k in range(20_000)), i
        for _ in range(200):
            shared = tc.min(shared, shared + 1)
        for e in (deep, shared):
            self.assertEqual(pickle.loads(pickle.dumps(e)), e)
        self.assertEqual(tc.Analyzer().simplify(deep), i * sum(range(20_000)))


class Facts(unittest.TestCase):
    def test_no_number_changes_silently(self) -> None:
        for value in (2**40, 1.5):
            self.assertRaises((OverflowError, TypeError, ValueError), tc.Analyzer().bind, i, value)
            self.assertRaises((OverflowError, TypeError, ValueError), tc.substitute, i + 1, {i: value})
        self.assertRaisesRegex(TypeError, "unsigned", operator.lt, i, tc.var("w", "uint32"))
        self.assertEqual(divmod(7, i), (7 // i, 7 % i))

    def test_bindings_and_assumptions(self) -> None:
        analyzer = tc.Analyzer(assume=n > 0)
        analyzer.bind(i, 0, n)
        analyzer.bind(j, 0, 128)
        self.assertEqual(analyzer.simplify((i * 128 + j) // 128), i)
        self.assertEqual(analyzer.bounds(j * 2 + 1), (1, 255))
        with self.assertRaises(KeyError), analyzer.assume(j < 4):
            self.assertEqual(analyzer.bounds(j).max, 3)
            raise KeyError
        self.assertFalse(analyzer.can_prove(j < 4))
        analyzer.bind(j, 7)
        self.assertEqual(analyzer.simplify(j + 1).value, 8)

    def test_a_result_gains_only_the_operators_given(self) -> None:
        e = (n + 31) // 32 * 32
        self.assertEqual(tc.Analyzer().simplify(e).op, "bit_and")
        for operators in ("affine", "add,mul", ["add", "mul"]):
            results = [tc.Analyzer(operators=operators).simplify(e), tc.simplify(e, operators=operators)]
            program = tc.optimize(f"out[0] = {e}", types={"n": "int32"}, operators=operators)
            self.assertNotIn("&", f"{results} {program}")
        self.assertRaisesRegex(ValueError, "operators: .*'plus'", tc.Analyzer, operators="plus")

    def test_a_long_life_takes_bounded_room_and_keeps_the_facts(self) -> None:
        analyzer, k, old = tc.Analyzer(), tc.var("k"), tc.var("old")
        with analyzer.assume(k < 0):
            # This hides the assumption, and must go on doing so once it is hidden itself.
            analyzer.bind(k, 0, 10)
            analyzer.bind(old, k + tc.cast(tc.load("t", [0], "uint8"), "int32"))
            analyzer.bind(k, 50)
            analyzer.bind(i, 0, n)
            analyzer.bind(n, 3)
            with analyzer.assume(j > 5):
                questions = (old, k, i, j, n)
                before = [analyzer.bounds(e) for e in questions]
                trip, largest = tc.var("trip"), 0
                for end in range(1, 40_000):
                    analyzer.bind(trip, 0, end)
                    largest = max(largest, analyzer._native.size())
                self.assertLess(largest, 25_000)
                self.assertEqual([analyzer.bounds(e) for e in questions], before)
                self.assertEqual((before[0], analyzer.bounds(trip)), ((0, 264), (0, 39_998)))
            self.assertFalse(analyzer.can_prove(j > 5))

    def test_dropped_expressions_are_freed(self) -> None:
        script = (
            "import tc_rewrite as tc\n"
            "def pages(): return int(open('/proc/self/statm').read().split()[1])\n"
            "i, before = tc.var('i'), pages()\n"
            "for k in range(400_000): i * k\n"
            "print(pages() - before)"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        self.assertLess(int(done.stdout), 2000)

    def test_threads_share_expressions_and_an_analyzer(self) -> None:
        analyzer = tc.Analyzer()
        analyzer.bind(j, 0, 4)

        def work(seed: int) -> bool:
            numbers = random.Random(seed).sample(range(4, 10**6), 1500)
            return all(analyzer.simplify((i * k + j) % k) == j == tc.var("j") for k in numbers)

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(work, range(4))), [True] * 4)


class Scheduling(unittest.TestCase):
    def setUp(self) -> None:
        self.analyzer = tc.Analyzer()
        self.analyzer.bind(i, 0, n)
        self.analyzer.bind(j, 0, 128)

    def at_five(self, bounds: tc.SymbolicBounds) -> list[int | None]:
        return [value_at(end, {n: 5}) for end in bounds]

    def test_bounds_and_regions(self) -> None:
        self.assertEqual(self.at_five(self.analyzer.bounds_over(i * 128 + j, [i, j])), [0, 639])
        self.assertEqual(self.analyzer.bounds_over(i + j, j).min, i)
        region = self.analyzer.region(tc.load("x", [i + 1, j // 2]), (i, j))
        self.assertEqual([self.at_five(axis) for axis in region], [[1, 5], [0, 63]])
        nest = tc.parse("for (k, 0, n) {\n y[k] = x[k * 2, 3]\n}", types={"n": "int32"})
        reads, writes, is_complete = self.analyzer.regions(nest)
        self.assertEqual((is_complete, self.analyzer.regions(tc.parse("mystery()")).is_complete), (True, False))
        self.assertEqual([self.at_five(axis) for axis in (*reads["x"], *writes["y"])], [[0, 8], [3, 3], [0, 4]])
        self.assertRaises(tc.Error, self.analyzer.region, i + 1, i)
        self.assertRaises(TypeError, self.analyzer.regions, "y[0] = 1")

    def test_alignment_bits_and_strides(self) -> None:
        self.assertEqual(self.analyzer.alignment(i * 8 + j * 12 + 5), (4, 1))
        self.assertEqual(self.analyzer.known_bits(j * 2 + 1), (0xFFFFFF00, 1))
        self.assertEqual([self.analyzer.stride(e, j) for e in (j * n + i, j * j)], [n, None])

    def test_substitution(self) -> None:
        self.assertEqual(tc.substitute(i * n + j, {i: j, j: i, n: 4}), j * 4 + i)
        self.assertEqual(self.analyzer.substitute(i + 1, {i: n}), n + 1)
        self.assertRaises(tc.Error, tc.substitute, i, {i + 1: j})

    def test_index_maps(self) -> None:
        f = tc.var("f")
        self.assertEqual([self.analyzer.is_one_to_one(i * k + j, [i, j]) for k in (128, 127)], [True, False])
        back = self.analyzer.inverse([i * 128 + j], [i, j], [f])
        self.assertEqual([value_at(e, {f: 3 * 128 + 5}) for e in back], [3, 5])
        self.assertIsNone(self.analyzer.inverse(i + j, [i, j], f))

    def test_decisions(self) -> None:
        decisions = [self.analyzer.decide(p) for p in (j < 128, j > 127, j < 127)]
        self.assertEqual([(d.truth, bool(d)) for d in decisions], [("always", 1), ("never", 0), ("unknown", 0)])
        self.assertEqual(pickle.loads(pickle.dumps(decisions[2])).counterexample, {j: 127})
        self.assertRaises(TypeError, self.analyzer.decide, i != j)

    def test_explanations(self) -> None:
        explanation = self.analyzer.explain(tc.min(i, n))
        self.assertEqual(explanation.result, i)
        self.assertEqual([step.after for step in explanation.steps], ["i"])
        self.assertIn("n", " ".join(explanation.facts))


if __name__ == "__main__":
    main()
