"""Seeded PrimFuncs, built and run by TVM with and without the pass. `test_tvm_generated.py COUNT FIRST` runs others.

On odd seeds TVM's simplifier runs first. It can introduce a division by 0, so check the pass's input when a case fails.
"""

import random
import sys
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np
import tvm
from tvm import tirx
from tvm_support import build, module_of, run

from tc_rewrite.tvm import InPipeline, Optimize, Report

SIZE = 24
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 2.5, 6.0, float("inf"), float("nan")]
COMPARISONS = [tirx.EQ, tirx.NE, tirx.LT, tirx.LE, tirx.GT, tirx.GE]
DIVISIONS = [tirx.FloorDiv, tirx.FloorMod, tirx.FloorDiv, tirx.FloorMod, tirx.Div, tirx.Mod]


class Generator:
    """Makes a function that is defined on all small inputs: every integer that it names or stores is under 100."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.type = self.random.choice(["int32", "int32", "int64"])
        self.separate = self.random.random() < 0.7
        arrays = [tirx.decl_buffer((SIZE,), kind, "a", layout=None) for kind in [self.type] * 2 + ["float32"] * 2]
        self.sizes = [tirx.Var("n", self.type), tirx.Var("n", self.type)]
        self.integers = list(self.sizes)
        self.floats: list[Any] = []
        self.integer_arrays, self.float_arrays = arrays[:2], arrays[2:]
        views = []
        if self.random.random() < 0.4:
            view = tirx.decl_buffer((SIZE - 2,), self.type, "a", elem_offset=self.random.choice([0, 2]), layout=None)
            views = [tirx.DeclBuffer(view, data=arrays[0].data)]
            self.integer_arrays.append(view)
        body = tirx.stmt_seq(*views, self.loop(3), self.block(2))
        self.func = tirx.PrimFunc(arrays + self.sizes, body).with_attr("tirx.noalias", self.separate)

    def arguments(self, zeros: int) -> list[Any]:
        integers = [np.array(self.random.choices(range(-9, 10), k=SIZE), self.type) for _ in range(2)]
        floats = [np.array(self.random.choices(FLOATS, k=SIZE), "float32") for _ in range(2)]
        arrays = integers + floats if self.separate else integers[:1] * 2 + floats[:1] * 2
        return [*arrays, *self.random.choices([-3, -1, 1, 2, 5, 8] + [0] * zeros, k=2)]

    def pick(self, *makers: Callable[[], Any]) -> Any:
        return self.random.choice(makers)()

    def constant(self, *choices: int) -> Any:
        return tirx.IntImm(self.type, self.random.choice(choices))

    def index(self, depth: int) -> Any:
        return tirx.FloorMod(self.integer(depth), self.constant(2, 7, 16, SIZE - 2))

    def load(self, arrays: list[Any], depth: int, otherwise: Any) -> Any:
        array = self.random.choice(arrays)
        if self.random.random() < 0.6:
            return array[self.index(depth) if self.random.random() < 0.6 else self.constant(0, 2)]
        index = self.integer(depth)  # Far out of bounds, unless the guard holds.
        inside = tirx.And(tirx.LE(self.constant(0), index), tirx.LT(index, self.constant(1, 5, SIZE - 2)))
        return tirx.if_then_else(inside, array[index], otherwise)

    def division(self, depth: int) -> Any:
        divide, divisor = self.random.choice(DIVISIONS), self.random.choice(self.sizes)
        if self.random.random() < 0.8:
            return divide(self.integer(depth), self.constant(2, 3, 4, 4, 6, 8, -3))
        guard = tirx.NE(divisor, self.constant(0))
        return tirx.if_then_else(guard, divide(self.integer(depth), divisor), self.constant(1))

    def integer(self, depth: int) -> Any:
        if depth <= 0:
            return (
                self.constant(-2, 0, 1, 3, 4) if self.random.random() < 0.2 else self.random.choice(self.integers[-4:])
            )
        d = depth - 1
        bits = [tirx.BitwiseAnd, tirx.BitwiseOr, tirx.BitwiseXor, tirx.RShift, tirx.LShift]
        return self.pick(
            lambda: self.integer(0),
            lambda: tirx.Add(tirx.Mul(self.integer(d), self.constant(-1, 2, 4, 6)), self.integer(d)),
            lambda: self.random.choice([tirx.Add, tirx.Sub, tirx.Min, tirx.Max])(self.integer(d), self.integer(d)),
            lambda: self.division(d),
            lambda: self.division(d),
            lambda: tirx.Mul(self.integer(d), self.index(0)),
            lambda: self.random.choice(bits)(self.integer(d), self.constant(1, 3)),
            lambda: tirx.Select(self.condition(d), self.integer(d), self.integer(d)),
            lambda: tirx.Cast(self.type, self.condition(d)),
            lambda: tirx.Cast(self.type, tirx.Cast(self.random.choice(["int8", "uint8", "int64"]), self.varying(d))),
            lambda: self.load(self.integer_arrays, d, self.constant(0)),
        )

    def varying(self, depth: int) -> Any:
        """TVM raises an error where it would fold a cast that changes a constant."""
        return self.integer_arrays[0][self.constant(23)] * 29 + tirx.Min(self.integer(depth), self.constant(50))

    def condition(self, depth: int) -> Any:
        compare, d = self.random.choice(COMPARISONS), depth - 1
        if depth <= 0:
            return compare(self.integer(0), self.integer(0))
        return self.pick(
            lambda: compare(self.integer(d), self.integer(d)),
            lambda: compare(self.integer(depth), self.constant(0, 1, 5)),
            lambda: compare(self.real(d), self.real(d)),
            lambda: self.random.choice([tirx.And, tirx.Or])(self.condition(d), self.condition(d)),
            lambda: tirx.if_then_else(self.condition(d), self.condition(d), tirx.const(False)),
            lambda: tirx.Not(self.condition(d)),
            lambda: tirx.Cast("bool", self.pick(lambda: self.varying(d), lambda: self.float_arrays[0][self.index(d)])),
        )

    def real(self, depth: int) -> Any:
        literal = tirx.FloatImm("float32", self.random.choice(FLOATS))
        if depth <= 0:
            return self.random.choice([literal, *self.floats, self.load(self.float_arrays, 0, literal)])
        d, a, b = depth - 1, self.real(depth - 1), self.real(0)
        return self.pick(
            lambda: self.random.choice([tirx.Add, tirx.Sub, tirx.Mul, tirx.Min, tirx.Max])(a, b),
            lambda: tirx.Div(a, self.float_arrays[1][self.index(0)]),
            lambda: self.random.choice([tirx.Add, tirx.Mul, tirx.Min, tirx.Max])(self.real(d), a),
            lambda: tirx.Select(self.random.choice(COMPARISONS)(a, b), *self.random.sample([a, b], 2)),
            lambda: tirx.if_then_else(self.condition(d), a, b),
            lambda: self.random.choice([tirx.abs, tirx.sqrt, tirx.round, tirx.floor])(
                self.load(self.float_arrays, d, b)
            ),
            lambda: tirx.Cast("float32", self.integer(d)),
        )

    def small(self) -> Any:
        return tirx.Mod(self.integer(3), self.constant(16, 61))

    def let(self) -> Any:
        value, names = (self.small(), self.integers) if self.random.random() < 0.7 else (self.real(2), self.floats)
        names.append(tirx.Var("i", value.ty))
        return tirx.Bind(names[-1], value)

    def store(self) -> Any:
        is_integer = self.random.random() < 0.6
        array, index = self.random.choice(self.integer_arrays if is_integer else self.float_arrays), self.index(2)
        # An integer cell keeps a trace of every store, and of their order.
        value = tirx.Mod(array[index] * 3 + self.small(), self.constant(97)) if is_integer else self.real(3)
        return tirx.BufferStore(array, value, [index])

    def lanes(self) -> Any:
        """A loop whose trips are independent."""
        var, kind = tirx.Var("i", self.type), self.random.choice([tirx.ForKind.VECTORIZED, tirx.ForKind.PARALLEL])
        array, base = self.integer_arrays[1], self.random.choice(self.integers)
        term = tirx.FloorDiv(base * 4 + var, self.constant(2, 4))
        guard = tirx.LT(var if kind == tirx.ForKind.PARALLEL else base, self.constant(3))
        cell = tirx.FloorMod(base, self.constant(4)) * 4 + var
        store = tirx.BufferStore(array, tirx.if_then_else(guard, array[cell], term) % 50, [cell])
        return tirx.For(var, self.constant(0), self.constant(4, 8), kind, store)

    def loop(self, depth: int) -> Any:
        var, size = tirx.Var("i", self.type), self.random.choice(self.sizes)
        start = self.pick(lambda: self.constant(0), lambda: self.constant(0, -2, 3), lambda: size)
        extent = self.pick(lambda: self.constant(0, 1, 5, 12, 16), lambda: size * self.constant(1, 4))
        self.integers.append(var)
        body = self.block(depth - 1)
        self.integers.pop()
        annotations = {"note": 1} if self.random.random() < 0.1 else {}
        return tirx.For(var, start, extent, tirx.ForKind.SERIAL, body, annotations=annotations)

    def branch(self, depth: int) -> Any:
        condition = self.condition(self.random.choice([0, 1, 2]))
        return tirx.IfThenElse(condition, self.block(depth), self.block(depth) if self.random.random() < 0.3 else None)

    def block(self, depth: int) -> Any:
        integers, floats = list(self.integers), list(self.floats)
        makers = [self.store] * 3
        if depth > 0:
            makers += [lambda: self.loop(depth), lambda: self.branch(depth - 1)] * 2 + [self.lanes]
            makers.append(lambda: tirx.AttrStmt(0, "note", self.constant(1), self.block(depth - 1)))
        statements = []
        for _ in range(self.random.choice([1, 1, 2])):
            statements += [self.let()] if self.random.random() < 0.3 else []
            statements.append(self.pick(*makers))
        self.integers, self.floats = integers, floats
        return tirx.stmt_seq(*statements)


def check(seeds: range) -> tuple[list[int], Report]:
    """The seeds for which the pass changes a result. For even ones it gets what TVM has not simplified."""
    optimize, failures = Optimize(), []
    for seed in seeds:
        generator, simplify = Generator(seed), seed % 2 == 1
        module = module_of({"f": generator.func})
        try:
            plain = build(module, simplify=simplify)["f"]
        except (tvm.error.InternalError, ValueError):
            continue  # TVM cannot build a few by itself.
        optimized = build(module, InPipeline(optimize), simplify=simplify)["f"]
        # TVM's own CSE lifts a division over its guard.
        inputs = [generator.arguments(zeros=0 if simplify else 2) for _ in range(12)]
        if any(run(plain, each) != run(optimized, each) for each in inputs):
            failures.append(seed)
    return failures, optimize.report


class Generated(unittest.TestCase):
    def test_results_are_the_same(self) -> None:
        failures, report = check(range(100))
        self.assertEqual(failures, [])
        reasons = {"arithmetic with a float 0 in the result", "a float function of literals in the result"}
        self.assertLessEqual(set(report.skipped), reasons)
        self.assertGreater(report.changed, 75)


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1].isdigit():
        differing, summary = check(range(int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[1])))
        print(summary)
        sys.exit(f"seeds whose results differ: {differing}" if differing else 0)
    unittest.main()
