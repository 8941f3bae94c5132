"""`compile`, its kernels, and calls from several threads."""

import ctypes
import functools
import subprocess
import sys
import threading
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from tool_case import ROOT, main

import tc_rewrite as tc

AXPY = """
function axpy (float32 x[n, 4], float32 y[n, 4], float32 a, int64 n)
{
  assume (n >= 2ll)
  for (i, 0, n * 4) {
    y[i / 4, i % 4] = a * x[i / 4, i % 4] + y[i / 4, i % 4]
  }
}
"""
GATHER = """
function gather (float32 x[4], int32 at[1], float32 y[1])
{
  y[0] = x[at[0]]
}
"""


def rows(count: int = 3) -> NDArray[np.float32]:
    return np.arange(count * 4, dtype=np.float32).reshape(count, 4)


def copier(kind: str) -> tc.Kernel:
    return tc.compile(f"function f ({kind} x[n], {kind} y[n], {kind} s, int32 n) {{\n y[0] = x[1]\n y[1] = s\n}}")


class Tensor:
    """Offers DLPack and nothing else. It can claim to be on another device."""

    def __init__(self, array: NDArray[Any], device: int = 1) -> None:
        self._array = array
        self._device = device

    def __dlpack__(self, **_options: object) -> object:
        capsule = self._array.__dlpack__()
        address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = address_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + ctypes.sizeof(ctypes.c_void_p)).value = self._device
        return capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device, 0


class Calls(unittest.TestCase):
    def test_by_position_or_name_with_sizes_inferred(self) -> None:
        kernel = tc.compile(tc.parse(AXPY))
        self.assertEqual(repr(kernel), "<Kernel axpy(float32 x[n, 4], float32 y[n, 4], float32 a, int64 n)>")
        for count in (2, 37):
            x, y = rows(count), np.zeros((count, 4), np.float32)
            kernel(x, y, 1.0)
            kernel(x, y, 2, count)
            kernel(x, y, np.float32(3), None)
            kernel(a=4.0, y=y, x=x, n=np.int8(count))
            np.testing.assert_array_equal(y, 10 * x)

    def test_sizes_are_solved_for(self) -> None:
        kernel = tc.compile("function f (int32 y[2 * n + 1], int32 n) {\n y[0] = n\n}")
        y = np.zeros(7, np.int32)
        kernel(y)
        self.assertEqual(y[0], 3)
        self.assertRaisesRegex(tc.Error, "no value for it follows", kernel, np.zeros(8, np.int32))

    def test_the_example_matches_numpy(self) -> None:
        random = np.random.default_rng(0)
        x, bias = (random.normal(2, 3, shape).astype(np.float32) for shape in ((64, 56, 56), 64))
        out = np.empty_like(x)
        tc.compile((ROOT / "examples/bias_clamp.ir").read_text())(x, bias, out)
        np.testing.assert_array_equal(out, np.clip(x + bias[:, None, None], np.float32(0.001), 6))

    def test_dlpack_tensors_and_views_are_not_copied(self) -> None:
        kernel = tc.compile(AXPY)
        whole = np.zeros((5, 4), np.float32)
        kernel(Tensor(rows()), Tensor(whole[1:4]), 2.0)
        np.testing.assert_array_equal(whole, np.pad(2 * rows(), ((1, 1), (0, 0))))

    def test_an_output_whose_producer_copies_is_shared_or_refused(self) -> None:
        class CopiesUnlessForbidden(Tensor):
            def __dlpack__(self, **options: Any) -> object:
                return self._array.__dlpack__(max_version=(1, 0), copy=options.get("copy") is not False)

        class CopiesSilently(Tensor):
            def __dlpack__(self, **_options: object) -> object:
                return self._array.copy().__dlpack__()

        class MustCopy(Tensor):
            def __dlpack__(self, **options: Any) -> object:
                if options.get("copy") is False:
                    raise BufferError("this needs a copy")
                return self._array.__dlpack__(max_version=(1, 0), copy=True)

        kernel = tc.compile(AXPY)
        y = np.zeros((3, 4), np.float32)
        for producer in (CopiesSilently, MustCopy):
            self.assertRaisesRegex(tc.Error, "'y' cannot be shared without a copy", kernel, rows(), producer(y), 1.0)
            kernel(producer(rows()), CopiesUnlessForbidden(y), 1.0)
        np.testing.assert_array_equal(y, 2 * rows())

    def test_every_element_type(self) -> None:
        integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
        scalars: dict[str, object] = {kind: np.iinfo(kind).max for kind in integers}
        scalars |= {"bool": np.True_, "float16": 0.1, "bfloat16": 0.1, "float32": 0.1, "float64": 0.1}
        for kind, scalar in scalars.items():
            with self.subTest(kind):
                dtype = ml_dtypes.bfloat16 if kind == "bfloat16" else kind
                y = np.zeros(2, dtype)
                copier(kind)(np.array([0, 1], dtype), y, scalar)
                self.assertEqual(y.tobytes(), np.array([1, scalar], dtype).tobytes())

    def test_kernels_find_the_libraries_that_they_call(self) -> None:
        text = (
            "function f (float64 x[64], float16 y[64]) {\n parallel for (i, 0, 64) {\n y[i] = float16(exp(x[i]))\n }\n}"
        )
        x, y = np.linspace(-2, 2, 64), np.zeros(64, np.float16)
        tc.compile(text)(x, y)
        np.testing.assert_array_equal(y, np.exp(x).astype(np.float16))

    def test_what_is_harmless_is_accepted(self) -> None:
        add = tc.compile(
            "function f (int8 a[n], int8 b[n], int8 c[n], int32 n) {\n for (i, 0, n) {\n c[i] = a[i] + b[i]\n }\n}"
        )
        memory = np.arange(4, dtype=np.int8)
        frozen = memory[:2]
        frozen.flags.writeable = False
        add(frozen, frozen, memory[2:])
        self.assertEqual(memory.tolist(), [0, 1, 0, 2])
        add(memory[:0], memory[:0], memory[:0])
        add(memory[1::9], memory[1::9], memory[::9])
        self.assertEqual(memory[0], 2)

    def test_a_dump_says_what_is_inferred_and_may_run_in_place(self) -> None:
        dump = "for (i, 0, 4) {\n b[i] = a[i] * 2.0f\n}"
        with self.assertWarnsRegex(tc.Note, "float32"):
            kernel, apart = tc.compile(dump), tc.compile(dump, no_alias=True)
        x = np.ones(4, np.float32)
        kernel(a=x, b=x)
        self.assertEqual(x.tolist(), [2] * 4)
        self.assertRaisesRegex(tc.Error, "overlap", apart, a=x, b=x)

    def test_one_of_several_functions(self) -> None:
        self.assertRaisesRegex(tc.Error, "choose one with function=: axpy, gather", tc.compile, AXPY + GATHER)
        self.assertEqual(tc.compile(AXPY + GATHER, function="gather").name, "gather")
        self.assertRaisesRegex(tc.Error, "no function named .g.", tc.compile, AXPY, function="g")


class Refusals(unittest.TestCase):
    def test_arrays_that_do_not_fit(self) -> None:
        kernel = tc.compile(AXPY)
        frozen = rows()
        frozen.flags.writeable = False
        x = rows(4)
        cases: list[tuple[str, object]] = [
            (r"'y' must have the shape \[3, 4\], not \[2, 4\], where a = 1.0, n = 3", rows(2)),
            (r"'y' must have 2 dimensions, but has the shape \[12\]", rows().ravel()),
            ("'y' must hold float32, not float64", rows().astype(np.float64)),
            ("'y' must hold float32, not complex64", rows().astype(np.complex64)),
            ("'y' must hold float32, not >f4", rows().astype(">f4")),
            ("'y' must hold float32, not object", rows().astype(object)),
            ("'y' must be contiguous", np.asfortranarray(rows())),
            ("'y' must be contiguous", rows(6)[::2]),
            ("'y' must be contiguous", rows()[::-1]),
            ("'y' must be aligned to 4 bytes", np.zeros(49, np.uint8)[1:].view(np.float32).reshape(3, 4)),
            ("'y' is read-only", frozen),
            ("'y' must be in the CPU's memory", Tensor(rows(), device=2)),
            ("'x' and 'y' overlap", x[1:]),
        ]
        for message, y in cases:
            with self.subTest(message):
                self.assertRaisesRegex(tc.Error, message, kernel, x[:3], y, 1.0)
        np.testing.assert_array_equal(x, rows(4))
        np.testing.assert_array_equal(frozen, rows())

    def test_calls_that_do_not_fit(self) -> None:
        kernel = tc.compile(AXPY)
        x, y = rows(), rows()
        self.assertRaisesRegex(TypeError, "no argument for 'y'", kernel, x, a=1.0)
        self.assertRaisesRegex(TypeError, "at most 4", kernel, x, y, 1.0, 3, 3)
        self.assertRaisesRegex(TypeError, "no parameter 'z'", kernel, x, z=y)
        self.assertRaisesRegex(TypeError, "'x' is given twice", kernel, x, x=y)
        self.assertRaisesRegex(TypeError, "'x' takes a NumPy array or a DLPack tensor, not list", kernel, [1], y, 1.0)
        self.assertRaisesRegex(TypeError, "'a' takes a number, not str", kernel, x, y, "1")
        for unreal in (np.str_("1"), np.complex64(1)):
            self.assertRaisesRegex(TypeError, "'a' takes a number", kernel, x, y, unreal)
        self.assertRaisesRegex(TypeError, "'n' takes an integer, not float", kernel, x, y, 1.0, 3.0)
        self.assertRaisesRegex(tc.Error, "'a' is not given", kernel, x, y)
        self.assertRaisesRegex(tc.Error, r"'x' must have the shape \[5, 4\]", kernel, x, y, 1.0, 5)

    def test_scalars_out_of_range(self) -> None:
        for kind, number in (("int8", 128), ("uint64", -1), ("int64", 2**63), ("uint64", 2**64), ("bool", 2)):
            with self.subTest(kind):
                arrays = np.zeros(2, kind), np.zeros(2, kind)
                self.assertRaisesRegex(tc.Error, f"{number} is not such a value", copier(kind), *arrays, number)

    def test_broken_assumptions(self) -> None:
        kernel = tc.compile(AXPY, assume="n % 2ll == 1ll")
        with self.assertRaisesRegex(tc.Error, r"break the assumption \(n >= 2ll\)") as caught:
            kernel(rows(1), rows(1), 1.0)
        self.assertEqual(caught.exception.line, 4)
        self.assertRaisesRegex(tc.Error, "break the assumption .*% 2ll", kernel, rows(4), rows(4), 1.0)
        x, y = rows(1)[0], np.zeros(1, np.float32)
        for gather in tc.compile(GATHER, assume="at[0] < 4"), tc.compile(GATHER.replace("{", "{ assume (at[0] < 4)")):
            gather(x, np.array([3], np.int32), y)
            self.assertRaisesRegex(tc.Error, "break the assumption", gather, x, np.array([4], np.int32), y)

    def test_an_optimized_program_keeps_its_premises(self) -> None:
        program = tc.optimize(tc.optimize(AXPY, assume="n == 3ll"), assume="a > 0.0f")
        kernel, y = tc.compile(program), rows()
        kernel(rows(), y, 1.0)
        np.testing.assert_array_equal(y, 2 * rows())
        self.assertRaisesRegex(tc.Error, r"break the assumption \(n == 3ll\)", kernel, rows(4), rows(4), 1.0)
        self.assertRaisesRegex(tc.Error, r"break the assumption \(a > ", kernel, rows(), y, -1.0)
        with self.assertWarns(tc.Note):
            apart = tc.compile(tc.optimize("for (i, 0, 4) {\n b[i] = a[i] * 2.0f\n}", no_alias=True))
        self.assertRaisesRegex(tc.Error, "overlap", apart, a=y[0], b=y[0])
        launched = tc.optimize("a[threadIdx.x % 64] = 1", block=64)
        self.assertEqual(str(tc.optimize(launched, block=(64, 1))), str(launched))
        self.assertRaisesRegex(ValueError, r"optimized for block=\(64, 1, 1\)", tc.compile, launched, block=128)

    def test_a_checked_kernel_stops_at_a_bad_index(self) -> None:
        kernel = tc.compile(GATHER, checked=True)
        x, y = rows(1)[0], np.zeros(1, np.float32)
        kernel(x, np.array([2], np.int32), y)
        self.assertEqual(y[0], 2)
        self.assertRaisesRegex(tc.Error, "<string>:4:3: error: .*'x'", kernel, x, np.array([4], np.int32), y)

    def test_a_kernel_that_needs_real_threads(self) -> None:
        self.assertRaisesRegex(tc.Error, "CPU", tc.compile, (ROOT / "examples/gpu/softmax.ir").read_text())


def lets_another_thread_run(call: Callable[[], object]) -> bool:
    """With switching off, the other thread can run only while a call has let go of the GIL."""
    call()  # The first call may import, which lets go too.
    go, ran = threading.Event(), threading.Event()

    def follow() -> None:
        go.wait()
        ran.set()

    other = threading.Thread(target=follow)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(3600)
    try:
        other.start()
        go.set()
        for _ in range(100_000):
            call()
            if ran.is_set():
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        other.join()


class Threads(unittest.TestCase):
    def test_long_calls_release_the_gil(self) -> None:
        self.assertFalse(lets_another_thread_run(lambda: sum(range(100))))
        program, kernel = tc.parse(AXPY), tc.compile(AXPY)
        calls: dict[str, Callable[[], object]] = {
            "simplify": lambda: tc.simplify("x / 2 * 2 + x % 2"),
            "prove": lambda: tc.prove("x % 2 < 2"),
            "check_rules": lambda: tc.check_rules(disable_rules="*"),
            "parse": lambda: tc.parse(AXPY),
            "optimize": lambda: tc.optimize(program),
            "compile": lambda: tc.compile(program),
            "cost": program.cost,
            "text": lambda: str(program),
            "kernel": functools.partial(kernel, rows(9999), rows(9999), 0.0),
        }
        for name, call in calls.items():
            with self.subTest(name):
                self.assertTrue(lets_another_thread_run(call))

    def test_python_exits_while_daemon_threads_work(self) -> None:
        script = """
import threading, tc_rewrite
started = threading.Barrier(4)
def work():
    started.wait()
    while True:
        tc_rewrite.simplify("x / 4 * 4 + x % 4")
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
started.wait()
for _ in range(100):
    tc_rewrite.simplify("x - x")
"""
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_threads_share_a_program_and_a_kernel(self) -> None:
        program, kernel = tc.parse(AXPY), tc.compile(AXPY)

        def work(number: int) -> tuple[object, ...]:
            x, y = rows(1000), np.zeros((1000, 4), np.float32)
            kernel(x, y, number)
            if number % 8 == 0:
                tc.compile(program)(x, y, 1)
            result = tc.optimize(program, assume=f"n == {number + 2}ll", verify=number % 4 == 0)
            proof = tc.prove(f"x * x != {number * number}", assume="x >= 0")
            return str(result), result.cost(), program.cost(), hash(program.statements), proof, y.tobytes()

        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(work, range(32)))
        self.assertEqual(together, [work(number) for number in range(32)])


if __name__ == "__main__":
    main()
