"""Reading a program node by node."""

import copy
import dataclasses
import gc
import typing
import unittest

from tool_case import main

import tc_rewrite as tc
from tc_rewrite import ir

TYPES = {"a": "int32", "b": "int32", "p": "bool", "f": "float32", "t": "int64[4, 4]"}


def expr(text: str) -> ir.Expr:
    (store,) = tc.parse(f"out[0] = {text}", types=TYPES).statements
    assert isinstance(store, ir.Store)
    return store.value


class Expressions(unittest.TestCase):
    def test_each_operation_has_its_name(self) -> None:
        symbols = (
            "add + sub - mul * div / rem % bit_and & bit_or | bit_xor ^ shl << shr >> eq == ne != lt < le <= gt > ge >="
        )
        words = symbols.split()
        texts = {op: f"(a {symbol} b)" for op, symbol in zip(words[::2], words[1::2], strict=True)}
        texts |= {op: f"{op}(a, b)" for op in ("floordiv", "floormod", "min", "max")}
        texts |= {"literal": "1", "var": "a", "load": "t[a, b]", "cast": "int64(a)", "neg": "-(a)", "not": "!p"}
        texts |= {"bit_not": "~a", "and": "(p and p)", "or": "(p or p)", "select": "select(p, a, b)"}
        texts |= {"call": "exp(f)", "extern": "mystery(a)", "verbatim": "Ramp(a,1,4)"}
        self.assertCountEqual(texts, typing.get_args(ir.Op))
        self.assertEqual({op: expr(text).op for op, text in texts.items()}, {op: op for op in texts})

    def test_fields(self) -> None:
        load = expr("t[a, 2]")
        self.assertEqual(
            (load.name, load.type, load.value, load.operands), ("t", "int64", None, (expr("a"), expr("2")))
        )
        self.assertEqual((str(load), repr(load)), ("t[a, 2]", "<Expr t[a, 2]>"))
        self.assertEqual([expr(text).name for text in ("cinn_nvgpu_exp_fp32(f)", "g(a)", "a + b")], ["exp", "g", None])
        values = [expr(text).value for text in ("true", "7ll", "18446744073709551615ull", "0.25f")]
        self.assertEqual(repr(values), repr([True, 7, 2**64 - 1, 0.25]))
        with self.assertRaises(AttributeError):
            load.op = "var"
        self.assertRaises(TypeError, ir.Expr)

    def test_equality_is_by_structure_across_programs_and_spellings(self) -> None:
        same = [("a + b", "(a+b)"), ("expf(f) * 0.5f", "exp(f) * 0.500000000f"), ("a & b", "bitwise_and(a, b)")]
        for left, right in same:
            self.assertEqual(expr(left), expr(right))
            self.assertEqual(hash(expr(left)), hash(expr(right)))
        different = ["a + b", "b + a", "a - b", "1", "1ll", "0.0f", "exp(f)", "log(f)", "g(a)", "g(a, a)", "h(a)"]
        self.assertEqual(len({expr(text) for text in different}), len(different))
        self.assertNotEqual(expr("1"), 1)

    def test_a_node_outlives_its_program(self) -> None:
        leaf = expr("t[a, b] * 3ll").operands[0]
        gc.collect()
        for _ in range(50):
            expr("mystery(a, b, a, b) + 9")
        self.assertEqual(str(leaf), "t[a, b]")

    def test_deep_expressions(self) -> None:
        text = " + ".join(f"t[{i}, a]" for i in range(20_000))
        self.assertEqual(expr(text), expr(text))
        self.assertNotEqual(expr(text), expr("a + " + text))
        program = tc.parse(f"out[0] = {text}", types=TYPES)
        self.assertGreater(program.cost(), 20_000)
        self.assertEqual(tc.optimize(program, level=0).statements, program.statements)


PROGRAM = """
Module m {
function f (float32 x[n, 4], int32 n)
{
  assume (n >= 1)
  shared float32 tile[4]
  thread_bind[blockIdx.x] for (i, 0, n)
  {
    int32 a = (i * 2)
    if (a < 3) {
      __syncthreads()
    } else {
      {
        x[i, 0] = 1.0f
      }
    }
  }
  poly_for (j, 0, (j < 4), 2)
  {
    ScheduleBlock(s)
    {
      b = axis.bind(j)
      attrs(k:1)
      if (b < 1) {
        x[0, b] = 2.0f
      }
    }
  }
}
}
"""


def shown(node: object) -> object:
    """Nested tuples of class names and texts."""
    if dataclasses.is_dataclass(node):
        return (type(node).__name__, *(shown(getattr(node, field.name)) for field in dataclasses.fields(node)))
    if isinstance(node, tuple):
        return [shown(item) for item in node]
    return str(node) if isinstance(node, ir.Expr) else node


class Statements(unittest.TestCase):
    def test_every_kind(self) -> None:
        inner = ("Block", [("Store", "x[i, 0]", "1.0f")])
        branch = ("If", "(a < 3)", [("Evaluate", "__syncthreads()")], [inner])
        guarded: object = ("If", "(b < 1)", [("Store", "x[0, b]", "2.0f")], [])
        body = [
            ("Assume", "(n >= 1)"),
            ("Allocate", "tile", "float32", ["4"], True),
            ("For", "i", "0", "n", "thread_bind", "blockIdx.x", [("Let", "a", "(i * 2)"), branch]),
            (
                "PolyFor",
                "j",
                "0",
                "(j < 4)",
                "2",
                False,
                [("ScheduleBlock", "s", [("Binding", "b", "j")], ["attrs(k:1)"], [guarded])],
            ),
        ]
        function = (
            "Function",
            "f",
            [("Parameter", "x", "float32", ["n", "4"]), ("Parameter", "n", "int32", None)],
            body,
        )
        self.maxDiff = None
        self.assertEqual(shown(tc.parse(PROGRAM).statements), [("Wrapper", "Module m", [function])])

    def test_loop_kinds(self) -> None:
        heads = ["", "serial", "default", "parallel", "unroll", "vectorize[4]", "thread_bind[threadIdx.x]"]
        loops = tc.parse("\n".join(f"{head} for (i, 0, 4) {{\n a[i] = 1\n}}" for head in heads)).statements
        self.assertEqual(tuple(loop.kind for loop in loops if isinstance(loop, ir.For)), typing.get_args(ir.LoopKind))

    def test_statements_are_values(self) -> None:
        first, second = tc.parse(PROGRAM).statements, tc.parse(PROGRAM).statements
        self.assertEqual({first}, {second, copy.deepcopy(first)})
        self.assertNotEqual(first, tc.parse(PROGRAM.replace("2.0f", "3.0f")).statements)
        with self.assertRaises(dataclasses.FrozenInstanceError):
            first[0].body = ()


if __name__ == "__main__":
    main()
