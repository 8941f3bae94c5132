"""The TVM pass, and each place where TVM's meaning is not the IR's."""

import contextlib
import io
import itertools
import runpy
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import tvm
import tvm_ffi
from tvm import s_tir, tirx
from tvm.script import tirx as script
from tvm_support import build, module_of, nodes, one_thread_at_a_time, run

import tc_rewrite
from tc_rewrite.tvm import Conversion, InPipeline, Optimize, Unsupported

DIVISIONS = (tirx.Div, tirx.Mod, tirx.FloorDiv, tirx.FloorMod)
INTEGERS = 'A: T.Buffer((64,), "int32"), B: T.Buffer((64,), "int32"), n: T.int32'
FLOATS = INTEGERS.replace('"int32"', '"float32"')
SPECIAL = [0.0, -0.0, 1.0, -2.5, 0.5, np.inf, -np.inf, np.nan]


def function(body: str, parameters: str = INTEGERS, noalias: bool = True) -> Any:
    lines = textwrap.indent(f'T.func_attr({{"tirx.noalias": {noalias}}})\n{textwrap.dedent(body)}', "    ")
    return tvm.script.from_source(f"@T.prim_func(s_tir=True)\ndef main({parameters}):\n{lines}", {"T": script})


def rewritten(func: Any) -> Any:
    """The optimizer's result, whether or not it is cheaper."""
    conversion = Conversion(func)
    program = tc_rewrite.optimize(
        conversion.text, dialect="plain", level=conversion.max_level, target=conversion.target
    )
    result = conversion.to_prim_func(program)
    tirx.analysis.verify_well_formed(result) if conversion.max_level == 2 else s_tir.analysis.verify_well_formed(result)
    return result


def calls(root: Any) -> list[str]:
    return [call.op.name for call in nodes(root, tvm.ir.Call)]


def integers() -> Any:
    return np.arange(64, dtype="int32") * 7 % 23 - 9


class Case(unittest.TestCase):
    def check(self, func: Any, *inputs: list[Any], sizes: tuple[int, ...] = (-2, 0, 1, 3, 8)) -> Any:
        """Requires the same results as the original gives, and returns the rewritten body."""
        result = rewritten(func)
        library = build(module_of({"before": func, "after": result}))
        for arguments in inputs or [[integers(), integers(), size] for size in sizes]:
            self.assertEqual(run(library["before"], arguments), run(library["after"], arguments), result.script())
        return result.body


class Arithmetic(Case):
    def test_a_fused_loop_loses_its_divisions(self) -> None:
        body = self.check(function("for i in range(63):\n B[i % 9 * 7 + i // 9] = A[i]"))
        self.assertEqual(nodes(body, *DIVISIONS), [])

    def test_an_index_gains_no_select(self) -> None:
        body = self.check(function("for i in range(40):\n B[i] = A[5 * (i // 4 % 2) + i * 0]"))
        self.assertEqual((nodes(body, tirx.Select), calls(body)), ([], []))

    def test_a_pure_extern_is_shared_but_stays_under_its_guard(self) -> None:
        call = "T.call_pure_extern('int32', 'abs', {})"
        body = self.check(function(f"B[0] = {call.format('n')} - {call.format('n * 3 - n * 2')} + A[0]"))
        self.assertEqual(calls(body), [])
        body = self.check(function(f"B[0] = T.if_then_else(n > 0, {call.format('n')}, 7)"))
        self.assertCountEqual(calls(body), ["prim.if_then_else", "tirx.call_pure_extern"])

    def test_arithmetic_around_a_call_with_effects(self) -> None:
        call = "T.call_extern('int32', 'abs', n)"
        body = self.check(function(f"B[0] = ({call} + n) - n\nB[1] = {call} - {call}"))
        self.assertEqual((nodes(body, tirx.Add), calls(body)), ([], ["tirx.call_extern"] * 3))

    def test_cinns_names_mean_nothing(self) -> None:
        call = "T.call_extern('int32', 'cinn_min', 1, 1)"
        func = function(f"B[0] = T.Select(S0 < 0, 1, 2) + {call}", INTEGERS.replace("n: T.int32", "S0: T.int64"))
        body = rewritten(func).body
        self.assertEqual((len(nodes(body, tirx.Select)), calls(body)), (1, ["tirx.call_extern"]))

    def test_both_roundings_of_division_survive(self) -> None:
        self.check(function("for i in range(64):\n B[i] = A[i] // 4 + T.truncdiv(A[i], 4) * 9 + T.truncmod(A[i], -3)"))

    def test_a_guard_stays_lazy_over_a_load_or_a_division(self) -> None:
        for value in ("A[n * 10000000]", "A[0] // (n - 3)"):
            body = self.check(function(f"B[0] = T.if_then_else(T.if_then_else(n == 0, {value} > 1, False), 5, 7)"))
            self.assertEqual(calls(body), ["prim.if_then_else"])
            self.assertEqual(nodes(body, tirx.And), [])

    def test_tvm_is_not_handed_a_division_by_zero(self) -> None:
        conversion = Conversion(function("if A[0] > 99:\n B[0] = n // 77"))
        with self.assertRaisesRegex(Unsupported, "division by 0"):
            conversion.to_prim_func(tc_rewrite.parse(conversion.text.replace("77", "0")))

    def test_a_guarded_overflow_is_not_an_operand_of_and(self) -> None:
        func = function("B[0] = T.Cast('int32', T.if_then_else(n < 1000, n * n * n > A[0] , False))")
        self.assertEqual(nodes(rewritten(func).body, tirx.And), [])
        func = function("x: T.let = A[0]\nB[0] = T.Cast('int32', T.Select(n < 1000, n * n * n > x, False))")
        self.assertEqual(nodes(rewritten(func).body, tirx.And), [])

    def test_an_effect_in_an_eager_arm_stays(self) -> None:
        call = "T.call_extern('int32', 'rand')"
        for value in (f"T.Select(i < 9, 1, {call})", f"T.Cast('int32', i > 9 and {call} > 0)"):
            body = rewritten(function(f"for i in range(4):\n B[i] = {value}")).body
            self.assertEqual(calls(body), ["tirx.call_extern"])

    def test_a_signed_shift_may_wrap(self) -> None:
        self.check(
            function("for i in range(32):\n B[i] = T.Cast('int32', ((A[i] & 3) << 30) >= 0) + ((i << 28) >> 28)")
        )

    def test_a_shifted_value_may_be_negative(self) -> None:
        self.check(function("B[0] = (n << 1) % 22"))

    def test_no_unsigned_value_is_made_to_wrap(self) -> None:
        for kind in ("uint32", "uint64"):
            parameters, arrays = INTEGERS.replace('"int32"', f'"{kind}"'), np.full((2, 64), 7, kind)
            func = function(f"B[0] = T.min(A[0] + T.{kind}(1) - T.{kind}(3), T.{kind}(10))", parameters)
            _, after = run(build(module_of({"f": rewritten(func)}))["f"], [*arrays, 0])
            self.assertEqual(np.frombuffer(after, kind)[0], 5)

    def test_a_rule_cannot_bring_in_unsigned_arithmetic(self) -> None:
        conversion = Conversion(function("B[0] = A[0] ^ A[1]", INTEGERS.replace('"int32"', '"uint32"')))
        for op in ("+", "-", "*", "<<"):
            with self.assertRaisesRegex(Unsupported, "of uint32"):
                conversion.to_prim_func(tc_rewrite.parse(conversion.text.replace("^", op)))

    def test_truth_values_are_compared_as_integers(self) -> None:
        for test in ("(A[0] > 0 and A[1] < n) or (A[0] <= 0 and A[1] >= n)", "T.Select(A[0] > 0, n >= 2, n < 2)"):
            body = self.check(function(f"B[0] = T.Cast('int32', {test})"))
            self.assertEqual(len(nodes(body, tirx.EQ, tirx.NE)), 1)

    def test_mixed_and_narrow_types(self) -> None:
        value = "T.Cast('int8', A[i] * 20) + T.int8(100)"
        self.check(function(f"for i in range(T.int64(63)):\n B[i] = T.Cast('int32', i // 7 + i % 5) * ({value})"))

    def test_extreme_literals(self) -> None:
        literals: dict[str, list[float]] = {
            "int32": [-(2**31), 2**31 - 1],
            "int64": [-(2**63), 2**63 - 1],
            "uint64": [2**64 - 1],
            "int8": [-128],
            "bool": [True],
            "float16": [-0.0, 0.1, 6e-8, 65504.0, -np.inf],
            "float32": [-0.0, 0.1, 1e-45, 3.4028234663852886e38, np.inf, np.nan],
            "float64": [-0.0, 0.1, 5e-324, -np.inf],
        }
        for kind, values in literals.items():
            out = tirx.decl_buffer((len(values),), kind, layout=None)
            stores = [tirx.BufferStore(out, tirx.const(value, kind), [i]) for i, value in enumerate(values)]
            func = tirx.PrimFunc([out], tirx.stmt_seq(*stores))
            kept = [store.value.value for store in nodes(rewritten(func).body, tirx.BufferStore)]
            self.assertEqual(np.array(kept, kind).tobytes(), np.array(values, kind).tobytes(), kind)


class Floats(Case):
    def check_value(self, value: str) -> Any:
        pairs = np.array(list(itertools.product(SPECIAL, repeat=2)), "float32")
        func = function(f"for i in range(64):\n B[i] = {value}", FLOATS)
        return self.check(func, [pairs[:, 0].copy(), pairs[:, 1].copy(), 0])

    def test_tvm_keeps_its_min_and_max(self) -> None:
        self.assertEqual(len(nodes(self.check_value("T.max(T.max(A[i], B[i]), B[i])"), tirx.Max)), 2)

    def test_a_select_never_becomes_one(self) -> None:
        for value in ("T.Select(A[i] < B[i], A[i], B[i])", "T.Select(A[i] > B[i], A[i], B[i])"):
            self.assertEqual(nodes(self.check_value(value), tirx.Min, tirx.Max), [])

    def test_tests_of_nan(self) -> None:
        for test in ("A[i] != B[i]", "not (A[i] == B[i])", "not (A[i] != B[i])", "T.Cast('bool', A[i])"):
            self.check_value(f"T.Cast('float32', {test})")

    def test_functions_are_tvms_own(self) -> None:
        self.assertEqual(calls(self.check_value("T.round(A[i]) + T.pow(A[i], B[i])")), ["tirx.round", "tirx.pow"])

    def test_a_function_is_declared_pure_and_hoisted(self) -> None:
        func = function("for i in range(64):\n B[i] = A[i] * T.exp(A[0]) + T.exp(A[0])", FLOATS)
        self.assertRegex(Conversion(func).text, r"^pure float32 \w*exp\w*\(float32\)\n")
        body = self.check_value("A[i] * T.exp(A[0]) + T.exp(A[0])")
        self.assertEqual((calls(body), calls(nodes(body, tirx.For)[0])), (["tirx.exp"], []))

    def test_nothing_is_proved_of_a_function(self) -> None:
        func = function("B[0] = T.Select(T.min(A[2], T.float32('inf')) < T.float32(5), A[2], T.float32(3))", FLOATS)
        after = run(build(module_of({"f": rewritten(func)}))["f"], [np.ones(64, "float32"), np.ones(64, "float32"), 0])
        self.assertEqual(np.frombuffer(after[1], "float32")[0], 1)
        for test in (
            "T.max(T.float32('-inf'), A[i]) == T.float32(1)",
            "T.atan2(A[i], T.float32('inf')) < T.float32(5)",
            "A[i] == T.float32('-inf') and T.exp(A[i]) == T.float32(0)",
        ):
            self.check_value(f"T.Cast('float32', {test})")

    def test_negation_keeps_the_sign_of_zero(self) -> None:
        self.check_value("A[i] * T.float32(-1)")

    def test_tvm_is_not_handed_a_zero_to_fold(self) -> None:
        func = function("for i in range(8):\n B[i] = A[i] * T.if_then_else(i < 1, T.float32(0), A[9])", FLOATS)
        self.assertRaisesRegex(Unsupported, "float 0", rewritten, func)

    def test_a_split_exposes_no_literal_that_tvm_mishandles(self) -> None:
        for value, literal, reason in (
            ("A[i] - {}", "-0.0", "float 0"),
            ("A[i] / T.max({}, T.float32(0))", "-1", "function of literals"),
            ("A[i] * T.ceil({})", "-0.5", "function of literals"),
            ("T.max({}, T.float32(0))", "-0.0", "function of literals"),
            ("T.if_then_else(n > 99, T.Cast('float32', T.Cast('int32', {})), A[i])", "'inf'", "out of range"),
            ("T.if_then_else(n > 99, T.Cast('float32', T.Cast('uint8', {})), A[i])", "-5", "out of range"),
        ):
            padded = f"T.if_then_else(i < 27, T.float32({literal}), A[i - 27])"
            func = function(f"for i in range(64):\n B[i] = {value.format(padded)}", FLOATS)
            self.assertRaisesRegex(Unsupported, reason, rewritten, func)

    def test_tvms_own_function_of_literals_stays(self) -> None:
        self.assertEqual(calls(self.check_value("A[i] / T.sqrt(T.float32(64))")), ["tirx.sqrt"])

    def test_a_product_stays_beside_its_sum(self) -> None:
        (store,) = nodes(self.check_value("B[i] + A[0] * A[9]"), tirx.BufferStore)
        self.assertIsInstance(store.value.b, tirx.Mul)
        self.assertIsInstance(store.value.b.a, tirx.Var)


class Memory(Case):
    LOOP = "for i in range(8):\n {}[i] = {}[2] + 1"

    def hoists(self, body: Any) -> bool:
        return not nodes(nodes(body, tirx.For)[-1], tvm.ir.TensorLoad)

    def test_arguments_overlap_without_noalias(self) -> None:
        self.assertTrue(self.hoists(self.check(function(self.LOOP.format("B", "A")))))
        self.check(function(self.LOOP.format("B", "A"), noalias=False), [*[integers()] * 2, 0])

    def test_views_of_one_pointer(self) -> None:
        for view in ("(64,), 'int32'", "(32,), 'int32', elem_offset=1", "(64,), 'uint32'", "(256,), 'int8'"):
            for pair in (("V", "A"), ("A", "V")):
                loop = f"for i in range(12):\n {pair[0]}[i] = T.Cast({pair[0]}.dtype, {pair[1]}[2] + 1)"
                self.check(function(f"V = T.decl_buffer({view}, data=A.data)\n{loop}"), sizes=(0,))

    def test_a_view_of_a_computed_pointer(self) -> None:
        view = "p: T.let[T.handle('int32')] = T.address_of(B[1])\nV = T.decl_buffer((8,), 'int32', data=p)\n"
        self.check(function(view + self.LOOP.format("V", "B")))

    def test_strides_may_repeat_a_cell(self) -> None:
        view = "V = T.decl_buffer((2, 8), 'int32', data=A.data, strides=(0, 1))\n"
        self.assertFalse(self.hoists(rewritten(function(view + "for i in range(8):\n V[0, i] = V[1, 2] + 1")).body))

    def test_shared_and_volatile_memory_is_read_where_it_was(self) -> None:
        for options in ("scope='shared'", "annotations={'tirx.volatile': True}"):
            func = function(f"S = T.alloc_buffer((64,), 'int32', {options})\nfor i in range(8):\n S[i + 9] = S[2]")
            self.assertFalse(self.hoists(rewritten(func).body))

    def test_address_of_keeps_its_place(self) -> None:
        call = "T.call_extern('int32', 'f', T.address_of(A[n]))"
        body = rewritten(function(f"B[0] = A[n] * A[n]\nfor i in range(4):\n B[i] = {call}")).body
        (address,) = [call for call in nodes(body, tvm.ir.Call) if call.op.name == "tirx.address_of"]
        self.assertIsInstance(address.args[0], tvm.ir.TensorLoad)

    def test_a_size_may_name_a_local(self) -> None:
        body = """
            for i in range(1, 4):
                size: T.let = i * 2
                V = T.alloc_buffer((size,), "int32")
                V[size - 1] = A[size // 2]
                B[i] = V[i * 2 - 1]
            """
        self.assertEqual(nodes(self.check(function(body)), *DIVISIONS), [])

    def test_no_dimensions_and_several(self) -> None:
        parameters = 'A: T.Buffer((), "int32"), B: T.Buffer((T.int64(7), T.int64(9)), "int32")'
        func = function("for i in range(T.int64(63)):\n B[i // 9, i % 9] = A[()]", parameters)
        (store,) = nodes(self.check(func, [np.array(5, "int32"), np.zeros((7, 9), "int32")]), tirx.BufferStore)
        self.assertEqual([str(index.ty.dtype) for index in store.indices], ["int64", "int64"])

    def test_an_index_stays_wide_beside_a_stride(self) -> None:
        parameters = 'A: T.Buffer((64,), "int8", strides=(100000000,)), B: T.Buffer((64,), "int8")'
        func = function("for i in T.thread_binding(T.int64(64), 'threadIdx.x'):\n B[i] = A[i // 3 * 3 + 1]", parameters)
        (load,) = nodes(rewritten(func).body, tvm.ir.TensorLoad)
        self.assertEqual(str(load.indices[0].ty.dtype), "int64")


class Structure(Case):
    def test_a_loop_has_an_extent_not_an_end(self) -> None:
        self.check(function("for i in range(n + 2, n * 2 + 2):\n if i > 4:\n  B[i] = i"))

    def test_a_parallel_loop_starts_at_zero(self) -> None:
        body = self.check(function("for i in T.parallel(64):\n if i >= n:\n  B[i] = A[i]"))
        self.assertEqual([int(loop.min) for loop in nodes(body, tirx.For)], [0])

    def test_variables_that_share_a_name(self) -> None:
        for name in ("i", "", "for", "threadIdx.x", "tvm_0", "t0", "é 1"):
            out, i, j = tirx.decl_buffer((64,), "int32", name, layout=None), *(tirx.Var(name, "int32") for _ in "ij")
            inner = tirx.For(j, 0, 8, tirx.ForKind.SERIAL, tirx.BufferStore(out, i - j, [i * 8 + j]))
            self.check(tirx.PrimFunc([out], tirx.For(i, 0, 8, tirx.ForKind.SERIAL, inner)), [integers()])

    def test_special_loops_keep_their_heads(self) -> None:
        for head in ("T.vectorized(8)", "T.unroll(8)", "T.serial(8, annotations={'a': 1})", "T.serial(0, 8, step=3)"):
            func = function(f"for i in {head}:\n B[i] = T.if_then_else(i < 2, A[i // 8], A[i])")
            body = self.check(func)
            self.assertEqual(nodes(body, *DIVISIONS), [])
            for part in ("loop_var", "min", "extent", "kind", "annotations", "step"):
                self.assertTrue(tvm_ffi.structural_equal(getattr(body, part), getattr(func.body, part)), head)

    def test_attributes_survive(self) -> None:
        func = function("with T.attr(0, 'note', 3):\n if n > 0:\n  for i in range(8):\n   B[i // 8] = i")
        body = self.check(func)
        self.assertEqual((body.attr_key, int(body.value)), ("note", 3))
        self.assertTrue(tvm_ffi.structural_equal(rewritten(func).attrs, func.attrs))

    def test_vectors_keep_their_form_around_simplified_indices(self) -> None:
        value = "T.if_then_else(n != 0, A[T.Ramp(8 // n + 8, 1, 4)], T.Broadcast(i // 16, 4))"
        body = self.check(function(f"for i in range(16):\n B[T.Ramp(i * 8 // 2, 1, 4)] = {value}"))
        self.assertEqual(len(nodes(body, *DIVISIONS)), 1)
        self.assertEqual(len(nodes(body, tirx.Ramp)), 2)

    def test_while_break_and_continue(self) -> None:
        body = """
            B[0] = 0
            while B[0] < n:
                B[0] = B[0] + 1
                for i in range(1):
                    if B[0] == 2:
                        break
                    B[1] = B[1] + i // 4 + B[0]
            for i in range(9):
                if i % 3 == 1:
                    continue
                B[i + 2] = i
            """
        self.check(function(body))

    def test_nothing_moves_above_an_assertion(self) -> None:
        library = build(
            module_of({"f": rewritten(function("for i in range(8):\n assert n != 0, 'no'\n B[i] = 9 // n"))})
        )
        with self.assertRaisesRegex(RuntimeError, "no"):
            run(library["f"], [integers(), integers(), 0])

    def test_threads_and_barriers(self) -> None:
        body = """
            block = T.launch_thread("blockIdx.x", 2)
            S = T.alloc_buffer((32,), "int32", scope="shared")
            thread = T.launch_thread("threadIdx.x", 32)
            for i in range(3):
                if thread < 5:
                    S[thread] = A[(block * 32 + thread) // 32 + i]
                T.tvm_storage_sync("shared")
                B[block * 32 + thread] = S[(block * 32 + thread) % 32] + B[0]
                T.tvm_storage_sync("shared")
            """
        func = function(body)
        result = rewritten(func)
        self.assertEqual(Conversion(func).target, "cuda")
        self.assertEqual(nodes(result.body, *DIVISIONS), [])
        self.assertEqual(calls(nodes(result.body, tirx.For)), ["tirx.tvm_storage_sync"] * 2)
        for old, new in zip(nodes(func.body, tirx.AttrStmt), nodes(result.body, tirx.AttrStmt), strict=True):
            self.assertTrue(old.node.same_as(new.node) and old.value.same_as(new.value))
        library = build(module_of({"before": one_thread_at_a_time(func), "after": one_thread_at_a_time(result)}))
        self.assertEqual(*(run(library[name], [integers(), integers(), 0]) for name in ("before", "after")))

    def test_schedule_blocks_are_rewritten_in_place(self) -> None:
        body = """
            for i, k in T.grid(8, 8):
                with T.sblock("sum"):
                    row, column = T.axis.remap("SR", [i, k])
                    with T.init():
                        B[row] = 0
                    B[row] = B[row] + A[(row * 8 + column) // 8 * 8 + column]
            """
        result = self.check(function(body))
        (block,) = [block for block in nodes(result, s_tir.SBlock) if block.name_hint == "sum"]
        self.assertEqual(nodes(block.body, tirx.Bind, *DIVISIONS), [])


class Pass(unittest.TestCase):
    FUSED = "for i in range(63):\n B[i % 9 * 7 + i // 9] = A[i]"

    def test_each_function_is_counted(self) -> None:
        out, stray = tirx.decl_buffer((1,), "int32"), tirx.Var("stray", "int32")
        broken = tirx.PrimFunc([out], tirx.BufferStore(out, stray, [0]))
        module = module_of({"fused": function(self.FUSED), "plain": function("B[0] = A[n]"), "broken": broken})
        text, optimize = module.script(), Optimize()
        result = tvm.transform.Sequential([optimize])(module)
        self.assertEqual(module.script(), text)
        self.assertEqual(
            [name for name in ("fused", "plain", "broken") if not result[name].same_as(module[name])], ["fused"]
        )
        self.assertEqual((optimize.report.converted, optimize.report.changed), (2, 1))
        self.assertEqual(optimize.report.skipped, {"a variable that is not defined where it is used": 1})
        self.assertIn("2 of 3 functions converted, 1 changed", str(optimize.report))

    def test_deep_nesting_is_counted(self) -> None:
        out = tirx.decl_buffer((1,), "int32")
        value = out[0]
        for _ in range(sys.getrecursionlimit()):
            value = tirx.BitwiseXor(value, out[0])
        with self.assertRaisesRegex(Unsupported, "nesting"):
            Conversion(tirx.PrimFunc([out], tirx.BufferStore(out, value, [0])))

    def test_a_foreign_program_is_refused(self) -> None:
        with self.assertRaisesRegex(Unsupported, "unknown name"):
            Conversion(function(self.FUSED)).to_prim_func(tc_rewrite.parse("function f (int32 x[1]) {\n x[0] = 1\n}"))

    def test_bad_arguments(self) -> None:
        self.assertRaises(ValueError, Optimize, level=3)
        self.assertRaises(ValueError, Optimize, effort="some")
        self.assertRaises(TypeError, Conversion, "text")
        self.assertRaises(TypeError, InPipeline, Optimize)

    def test_rules_from_an_iterator_serve_every_function(self) -> None:
        module = module_of({"f": function("B[0] = (A[0] & n) + (A[0] | n)")})
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "mine.rules").write_text("rule mine(x: int, y: int): (x & y) + (x | y) => x + y\n")
            passes = Optimize(), Optimize(rules=Path(folder).glob("*.rules"))
            kept = [len(nodes(each(module)["f"].body, tirx.BitwiseOr)) for each in passes]
        self.assertEqual(kept, [1, 0])

    def test_level_zero_changes_nothing(self) -> None:
        module = module_of({"f": function(self.FUSED)})
        self.assertTrue(Optimize(level=0)(module)["f"].same_as(module["f"]))

    def test_the_example_in_the_manual(self) -> None:
        page = (Path(__file__).parents[2] / "docs/tvm.md").read_text()
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as output:
            example = Path(folder) / "example.py"  # TVMScript reads a function's source from its file.
            example.write_text(page.split("```python\n")[1].split("```")[0])
            runpy.run_path(str(example))
        self.assertIn("range(9)", output.getvalue())
        self.assertNotIn("%", output.getvalue())

    def test_in_the_pipeline(self) -> None:
        module, optimize = module_of({"f": function(self.FUSED)}), Optimize()
        plain, optimized = build(module, simplify=True), build(module, InPipeline(optimize), simplify=True)
        self.assertEqual(optimize.report.changed, 1)
        self.assertNotEqual(plain.inspect_source(), optimized.inspect_source())
        self.assertEqual(*(run(library["f"], [integers(), integers(), 0]) for library in (plain, optimized)))
        self.assertEqual(len(nodes(module["f"].body, *DIVISIONS)), 2)


if __name__ == "__main__":
    unittest.main()
