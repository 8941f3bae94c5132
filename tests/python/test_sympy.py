"""SymPy in and out."""

import itertools
import math
import operator
import random
import subprocess
import sys
import types
import unittest
from fractions import Fraction

import sympy
from sympy import Eq, Max, Min, Mod, Ne, Piecewise, floor
from tool_case import main

from tc_rewrite.sympy import can_prove, simplify

i, j, k = sympy.symbols("i j k", integer=True)
n = sympy.Symbol("n", integer=True, positive=True)

try:
    import torch.utils._sympy.functions as torch_functions
except ImportError:
    # Functions with PyTorch's names, that evaluate nothing.
    torch_functions = sys.modules["torch.utils._sympy.functions"] = types.ModuleType("torch.utils._sympy.functions")
    for _name in ("FloorDiv", "CleanDiv", "ModularIndexing", "Mod", "PythonMod", "Min", "Max", "Where", "Identity"):
        _members = {"__module__": torch_functions.__name__, "is_integer": True}
        setattr(torch_functions, _name, type(sympy.Function)(_name, (sympy.Function,), _members))
T = torch_functions


def natural_mod(a: int, b: int) -> int:
    assert a >= 0, "generated code would compute something else"
    return a % b


MEANINGS = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": lambda base, exponent: Fraction(base) ** exponent,
    "floor": math.floor,
    "ceiling": math.ceil,
    "Abs": abs,
    "Min": min,
    "Max": max,
    "Mod": operator.mod,
    "PythonMod": operator.mod,
    "FloorDiv": operator.floordiv,
    "CleanDiv": operator.floordiv,
    "ModularIndexing": lambda a, b, c: a // b % c,
    "Where": lambda condition, then, otherwise: then if condition else otherwise,
    "Equality": operator.eq,
    "Unequality": operator.ne,
    "StrictLessThan": operator.lt,
    "LessThan": operator.le,
    "StrictGreaterThan": operator.gt,
    "GreaterThan": operator.ge,
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "ITE": lambda condition, then, otherwise: then if condition else otherwise,
    "BooleanTrue": lambda: True,
    "BooleanFalse": lambda: False,
    "f": lambda x: x * x % 7 - 3,
}


def evaluate(e, point):
    if e.is_Symbol:
        return point[e]
    if e.is_Rational:
        return Fraction(e.p, e.q)
    if isinstance(e, Piecewise):
        return next(evaluate(value, point) for value, condition in e.args if evaluate(condition, point))
    meaning = natural_mod if type(e) is T.Mod else MEANINGS[type(e).__name__]
    return meaning(*(evaluate(argument, point) for argument in e.args))


class Sympy(unittest.TestCase):
    def test_ranges_are_inclusive_and_may_be_symbolic(self) -> None:
        self.assertEqual(simplify((i * 128 + j) // 128, ranges={j: (0, 127)}), i)
        self.assertNotEqual(simplify((i * 128 + j) // 128, ranges={j: (0, 128)}), i)
        self.assertEqual(simplify((i * n + j) % n, ranges={j: (0, n - 1)}), j)
        self.assertEqual(simplify(Max(i, 0) + Min(j, 3), ranges={i: (0, sympy.oo), j: (None, 3.5)}), i + j)
        self.assertIs(simplify(i < n, assume=[i < j, j <= n]), sympy.true)
        self.assertEqual(simplify(sympy.ceiling(j / 8), ranges={j: (1, 8)}), 1)
        self.assertFalse(can_prove(i < n))

    def test_a_result_keeps_its_value_when_sympy_evaluates_it_again(self) -> None:
        result = simplify(Mod(j * (k + Mod(i, 3)), 7), ranges={k: (0, 0)})
        self.assertEqual(result.subs(j, n).subs({i: 2, n: 3, k: 0}), 6)

    def test_a_guarded_divisor_may_be_zero(self) -> None:
        real = sympy.Symbol("r")
        for guarded in (Mod(real, j), real / j):
            result = simplify(Piecewise((guarded, i > 0), (real, True)), ranges={j: (0, 0)})
            self.assertFalse(result.has(sympy.zoo))
            self.assertEqual(result.subs(i, 0), real)

    def test_assumptions_of_symbols(self) -> None:
        def symbol(**facts: bool):
            return sympy.Symbol("s", integer=True, **facts)

        self.assertTrue(can_prove(i + n > i, ranges={i: (0, 5)}))
        self.assertEqual(simplify(Mod(symbol(odd=True) + 2 * (i // 3), 2, evaluate=False)), 1)
        self.assertTrue(can_prove(symbol(negative=True) < i, ranges={i: (0, None)}))
        self.assertFalse(can_prove(symbol(nonpositive=True) < i, ranges={i: (0, None)}))
        self.assertTrue(can_prove(symbol(nonzero=True) >= i, ranges={i: (0, 1), symbol(nonzero=True): (0, 9)}))

    def test_what_may_be_no_integer_is_not_taken_for_one(self) -> None:
        for x in (sympy.Symbol("x"), sympy.Symbol("x", positive=True), sympy.Function("g")(i), i / 2):
            self.assertFalse(can_prove(x >= 1, assume=x > 0))
            self.assertFalse(can_prove(Eq(x, 0) | Eq(x, 1), ranges={x: (0, 1)}))
            self.assertEqual(simplify(2 * floor(x / 2) + x % 2), 2 * floor(x / 2) + x % 2)
        self.assertEqual(simplify(sympy.Symbol("i") + i % 4, ranges={i: (0, 3)}), sympy.Symbol("i") + i)

    def test_integers_are_unbounded(self) -> None:
        big = 2**40
        for effort in ("default", "max"):
            self.assertFalse(can_prove(i <= 2**63 - 1, effort=effort))
            self.assertFalse(can_prove(i < 2**64, effort=effort))
            self.assertFalse(can_prove(i < big, assume=j >= big * i, effort=effort))
            self.assertFalse(can_prove(i < big, assume=j >= i * i, effort=effort))
            self.assertFalse(can_prove(i * k < big * k, assume=[j >= i * i, k > 0], effort=effort))
            for e in (n // big // big, n * big * big % 3, Min(n, 2**63 - 1), (n + 2**62) * 4 // 3, n % 2**70):
                self.assertEqual(evaluate(simplify(e, effort=effort), {n: 5**50}), evaluate(e, {n: 5**50}))

    def test_unknown_functions_pass_through(self) -> None:
        f, g = sympy.Function("f", integer=True, nonnegative=True), sympy.Function("g")
        ranges = {j: (0, 3)}
        self.assertEqual(simplify((f(j % 4) * 4 + j) // 4, ranges), f(j))
        self.assertEqual(simplify(g(j % 4) / 3 + sympy.sin(j // 4), ranges), g(j) / 3)
        self.assertTrue(can_prove(f(i) + j >= 0, ranges))
        self.assertFalse(can_prove(Eq(f(i), f(j))))
        total = sympy.Sum(j % 4, (j, 0, 9))
        self.assertEqual(simplify(total, ranges), total)

    def test_bad_calls(self) -> None:
        for bad in (i == j, i != j, "i < j", i + j):
            self.assertRaises(TypeError, can_prove, bad)
            self.assertRaises(TypeError, simplify, i, assume=bad)
        self.assertRaises(TypeError, simplify, i, ranges={"i": (0, 1)})
        self.assertRaises(TypeError, simplify, i, ranges=[(i, 0, 1)])

    def test_nothing_is_imported_that_the_caller_has_not(self) -> None:
        script = "import sys, tc_rewrite; a = 'sympy' in sys.modules; import tc_rewrite.sympy"
        script += "; print(a, 'torch' in sys.modules)"
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout, "False False\n")

    def test_pytorch_functions(self) -> None:
        ranges = {i: (0, None), j: (0, 3)}
        self.assertEqual(simplify(T.FloorDiv(i, 4) * 4 + T.ModularIndexing(i, 1, 4), ranges), i)
        self.assertEqual(simplify(T.ModularIndexing(i * 4 + j, 4, 8), ranges), T.ModularIndexing(i, 1, 8))
        self.assertEqual(simplify(T.Where(j < 4, T.Max(j, 0), 9) + T.PythonMod(j, 4) + T.Mod(j, 5), ranges), 3 * j)
        self.assertEqual(simplify(T.ModularIndexing(k * 4 + j, 4, 8), ranges), T.PythonMod(k, 8))
        self.assertEqual(simplify(T.CleanDiv(n, 4) + T.Min(j, 9), ranges), T.CleanDiv(n, 4) + j)
        self.assertEqual(simplify(T.Identity(T.PythonMod(j, 4) + 1), ranges), T.Identity(j + 1))


class RandomSympy(unittest.TestCase):
    def tree(self, chance: random.Random, depth: int, is_torch: bool):
        if depth == 0:
            return chance.choice([i, j, n, i * 4 + j, i * n + j, sympy.Integer(chance.randint(-4, 9))])
        a, b = (self.tree(chance, chance.randrange(depth), is_torch) for _ in range(2))
        d = chance.choice([2, 3, 4, 4, 8, -2, n])
        forms = [lambda: a + b, lambda: a - b, lambda: a * d + b, lambda: sympy.Function("f", integer=True)(a)]
        if is_torch:
            forms += [lambda: T.FloorDiv(a, d), lambda: T.PythonMod(a, d), lambda: T.ModularIndexing(a, 2, 4)]
            forms += [lambda: T.Min(a, b), lambda: T.Where(a < b, a, d), lambda: T.Mod(j + n, 4) + a]
        else:
            forms += [lambda: a // d, lambda: a % d, lambda: sympy.ceiling(a / d), lambda: Max(a, b), lambda: abs(a)]
            forms += [lambda: Piecewise((a, (a < b) | Ne(j, 1)), (b, True))]
        return chance.choice(forms)()

    def test_against_evaluation(self) -> None:
        chance, changed, proved = random.Random(1), 0, 0
        for case in range(300):
            is_torch = case % 2 == 0
            low = chance.choice([-3, 0, 0])
            ranges = {i: (low, None), j: (0, chance.choice([3, n - 1]))}
            points = [
                {i: a, j: b, n: c}
                for a, b, c in itertools.product((low, 1, 2, 7, 3**50), range(4), (1, 4, 5, 2**70))
                if b <= evaluate(sympy.S(ranges[j][1]), {n: c})
            ]
            e = self.tree(chance, 3, is_torch)
            claim = e >= self.tree(chance, 1, is_torch)
            for given in (e, claim):
                result = simplify(given, ranges)
                changed += result != given
                self.assertEqual([evaluate(result, p) for p in points], [evaluate(given, p) for p in points], given)
                gained = {type(x) for x in result.atoms(sympy.Function)} - set(map(type, given.atoms(sympy.Function)))
                self.assertLessEqual(gained, {T.FloorDiv, T.PythonMod, floor, Mod} if is_torch else {floor, Mod}, given)
            if can_prove(claim, ranges):
                proved += 1
                self.assertTrue(all(evaluate(claim, point) for point in points), claim)
        self.assertGreater(changed, 100)
        self.assertGreater(proved, 20)


if __name__ == "__main__":
    main()
