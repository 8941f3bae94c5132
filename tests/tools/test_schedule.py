"""Scheduling for the CPU: what the passes make, what they refuse, and that the bits stay the same."""

import json
import os
import re
from collections import Counter

from schedule_kernels import COLUMNS, CONVOLUTION, PRODUCT, SOFTMAX, random_nest
from tool_case import ToolCase, main

SEEDS = int(os.environ.get("TC_SCHEDULE_SEEDS", "40"))


class ScheduleCase(ToolCase):
    def setUp(self):
        super().setUp()
        self.needs_llvm()
        if self.tool("--mcpu=haswell", "--schedule", self.write("k.ir", PRODUCT), status=None).returncode != 0:
            self.skipTest("the expected widths are those of x86-64")

    def scheduled(self, text, *words, cpu="haswell"):
        return self.tool(self.write("k.ir", text), "--schedule", f"--mcpu={cpu}", *words)

    def remarks(self, text, *words):
        return "\n".join(re.findall(r"the loop over .*", self.scheduled(text, "--explain", *words).stderr))

    def same_bits(self, text, *words, **sizes):
        arguments = [f"--arg={name}={size}" for name, size in sizes.items()]
        return self.tool("run", self.write("k.ir", text), "--compare", *arguments, *words)


class Tiles(ScheduleCase):
    def test_printed_ir_is_scheduled_only_on_request(self):
        self.assertNotIn("vectorize", self.tool(self.write("k.ir", PRODUCT)).stdout)
        self.assertNotIn("vectorize", self.scheduled(PRODUCT, "--portable").stdout)
        self.assertIn("<8 x float>", self.tool("k.ir", "--emit=llvm", "--mcpu=haswell").stdout)

    def test_a_product_gets_a_packed_tile_that_suits_the_registers(self):
        for cpu, tile in (("x86-64", "6ll, 8ll"), ("haswell", "6ll, 16ll"), ("skylake-avx512", "6ll, 64ll")):
            with self.subTest(cpu):
                text = self.scheduled(PRODUCT, cpu=cpu).stdout
                self.assertRegex(text, rf"float32 acc\w+\[1, {tile}\]")
                self.assertRegex(text, r"panel0\[\w+, lane0\] = b\[")

    def test_each_step_is_proved_and_prints_as_ir(self):
        for text in (PRODUCT, SOFTMAX, CONVOLUTION):
            with self.subTest(text.split()[1]):
                done = self.scheduled(text, "--threads", "--verify")
                self.assertRegex(done.stderr, r"verify: \d+ proved, 0 undecided")
                self.tool(self.write("again.ir", done.stdout), "-O0")

    def test_rows_are_summed_side_by_side_and_scaled_one_by_one(self):
        remarks = self.remarks(SOFTMAX)
        self.assertIn("over i is vectorized, 8 trips at a time", remarks)
        self.assertIn("over k is not vectorized: it accumulates in sum[0], and floats keep their order", remarks)
        self.assertRegex(self.scheduled(SOFTMAX).stdout, r"serial for \(lane0, 0ll, 8ll\)")

    def test_a_sum_that_may_be_reordered_keeps_its_loop(self):
        self.assertNotIn("vectorize", self.scheduled(SOFTMAX, "--fast-math").stdout)
        integers = SOFTMAX.replace("float32", "int32").replace(".0f", "")
        self.assertIn("which the back end's vectorizer may reorder", self.remarks(integers))

    def test_loops_are_interchanged_unless_that_reverses_a_dependence(self):
        self.assertIn("over j is moved inside that over i", self.remarks(COLUMNS.replace("SOURCE", "1.0f")))
        self.assertIn(
            "over j is not interchanged with that over i: y[(i - 1), (j + 1)] in one trip may be y[i, j] in a later",
            self.remarks(COLUMNS.replace("SOURCE", "y[i - 1, j + 1]")),
        )

    def test_buffers_that_may_overlap_are_named(self):
        fragment = "for (i, 0, 40000) { A[i] = B[i] + 1.0f }"
        self.assertIn("may overlap; declare their buffers, or say --no-alias", self.remarks(fragment))
        self.assertNotIn("parallel", self.scheduled(fragment, "--threads").stdout)
        self.assertIn("parallel for (i", self.scheduled(fragment, "--threads", "--no-alias").stdout)

    def test_threads_take_the_outermost_loop_without_dependences(self):
        steps = "function f (float32 y[T, N], int64 T, int64 N) {\nfor (t, 1ll, T) { for (i, 0ll, N) { BODY } }\n}"
        text = self.tool(
            self.write("k.ir", steps.replace("BODY", "y[t, i] = y[t - 1ll, i] * 0.5f")), "--threads"
        ).stdout
        self.assertEqual(re.findall(r"parallel for \((\w+)", text), ["i"])
        self.assertIn("-fopenmp", self.tool("k.ir", "--threads", "--emit=header").stdout)
        small = "function f (float32 y[8]) {\nfor (i, 0, 8) { y[i] = 1.0f }\n}"
        self.assertIn("does not run on threads: it has too little work", self.remarks(small, "--threads"))


class SameBits(ScheduleCase):
    def test_whole_tiles_short_tiles_and_none(self):
        for m, n, k in ((13, 37, 22), (6, 16, 4), (1, 1, 1), (0, 5, 3), (3, 2, 0), (250, 3, 2), (2, 2, 600000)):
            with self.subTest(m=m, n=n, k=k):
                self.same_bits(PRODUCT, "--threads", M=m, N=n, K=k)
        for m, n in ((19, 23), (8, 4), (3, 1)):
            self.same_bits(SOFTMAX, M=m, N=n)
        self.same_bits(CONVOLUTION)

    def test_a_panel_reads_no_unwritten_or_racing_cell(self):
        product = """for (i, 0, 12) { for (j, 0, 16) {
            c[p, i, j] = 0.0f
            for (k, 0, 20) { if (m[k] > 3) { c[p, i, j] = c[p, i, j] + a[i, k] * b[j, k] } }
        } }"""
        header = "function f (float32 a[12, 20], float32 c[2, 12, 16], int32 m[20]"
        fill = "float32 b[16, 20]\nfor (j, 0, 16) { for (k, 0, 20) { if (m[k] > 3) { b[j, k] = 2.0f } } }"
        change = "for (k, 0, 20) { if (m[k] <= 3) { b[p, k] = 1.0f } }"
        for text in (
            f"{header}) {{\n{fill}\nfor (p, 0, 2) {{ {product} }}\n}}",
            f"{header}, float32 b[16, 20]) {{\nparallel for (p, 0, 2) {{ {change}\n{product} }}\n}}",
        ):
            self.assertIn("vectorize", self.scheduled(text).stdout)
            self.same_bits(text, "--device=interpreter", "--schedule")

    def test_any_pass_can_be_left_out(self):
        passes = json.loads(self.scheduled(PRODUCT, "--threads", "--stats=json").stderr.splitlines()[-1])["passes"]
        for name in passes:
            with self.subTest(name):
                words = ("--device=interpreter", "--schedule", "--threads", "--disable-pass", name)
                self.same_bits(PRODUCT, *words, M=7, N=19, K=5)


class RandomNests(ScheduleCase):
    def test_the_bits_stay_and_no_trips_race(self):
        changes = Counter()
        for seed in range(SEEDS):
            text = random_nest(seed)
            with self.subTest(seed=seed, text=text):
                size = (40, 23, 9, 33)[seed % 4]
                done = self.same_bits(text, "--device=interpreter", "--schedule", "--threads", "--stats=json", n=size)
                passes = json.loads(re.findall(r"^\{.*", done.stderr, re.MULTILINE)[-1])["passes"]
                changes.update(name for name, count in passes.items() if count["changes"])
                self.same_bits(text, n=size)
        for name in ("promote-accumulators", "strip-mine", "unroll-and-jam", "interchange", "parallelize"):
            self.assertGreater(changes[name], 0, name)


if __name__ == "__main__":
    main()
