"""equiv on loops that were split, fused or interchanged."""

import struct

from schedules import FAMILIES, OK, Family, bump, nest, total
from tool_case import ROOT, ToolCase, main

VECTOR = FAMILIES["vector"]
SPLIT = VECTOR.right["guard"]
# Right, but a store that is made twice has no counterpart, so it is only tested.
COPY = nest("i, 0, N", "y[i] = x[i]")
COPY_TWICE = nest("i, 0, N | t, 0, 12", "y[i] = x[i]")


class EquivCase(ToolCase):
    def equiv(self, family: Family, first: str, second: str, *words: str, status: int) -> str:
        self.write("a.ir", family.text(first))
        self.write("b.ir", family.text(second))
        done = self.tool("equiv", "a.ir", "b.ir", *words, status=status)
        return done.stdout + done.stderr


class Schedules(EquivCase):
    def test_right_ones_are_proved_both_ways(self) -> None:
        for title, family in FAMILIES.items():
            for name, schedule in family.right.items():
                with self.subTest(f"{title}: {name}"):
                    self.assertEqual(self.equiv(family, family.plain, schedule, status=0), "proved\n")
                    self.assertEqual(self.equiv(family, schedule, family.plain, status=0), "proved\n")

    def test_wrong_ones_are_seen_to_fail(self) -> None:
        for title, family in FAMILIES.items():
            for name, schedule in family.wrong.items():
                with self.subTest(f"{title}: {name}"):
                    self.assertRegex(self.equiv(family, family.plain, schedule, status=1), "^counterexample: .*seed")

    def test_one_schedule_against_another(self) -> None:
        by_three = nest("o, 0, N / 3 | k, 0, 3", bump("o * 3 + k")) + nest("t, N / 3 * 3, N", bump("t"))
        self.equiv(VECTOR, VECTOR.right["tail"], by_three, status=0)

    def test_calls_and_threads_around_the_loops_are_walked_in_step(self) -> None:
        self.equiv(VECTOR, f"poke(1); {VECTOR.plain} poke(2)", f"poke(1); {SPLIT} poke(2)", status=0)
        self.equiv(VECTOR, f"{VECTOR.plain} poke(2)", f"poke(2); {SPLIT}", status=3)
        rows, threads = FAMILIES["matrix"], "thread_bind[blockIdx.x]: i, 0, M"
        split = nest(f"{threads} | o, 0, (N + 7) / 8 | k, 0, 8", f"y[i, {OK}] = 1.0f", f"{OK} < N")
        self.equiv(rows, nest(f"{threads} | j, 0, N", "y[i, j] = 1.0f"), split, status=0)


class Limits(EquivCase):
    def test_rounding_an_int32_up_may_overflow(self) -> None:
        narrow = VECTOR._replace(header=VECTOR.header.replace("int64", "int32"))
        report = self.equiv(narrow, narrow.plain, SPLIT, status=3)
        self.assertRegex(report, r"\(\(N \+ 7\) / 8\) on line 3 of the second file may be undefined \(N = 21474836")
        self.equiv(narrow, narrow.plain, SPLIT, "--assume", "N <= 1000000", status=0)
        self.equiv(narrow, narrow.plain, SPLIT, "--overflow=ignore", status=0)
        self.equiv(narrow, narrow.plain, VECTOR.right["tail"], status=0)

    def test_only_an_extent_is_known_to_be_natural(self) -> None:
        counts = Family("float32 y[1], int64 M, int64 N", nest("i, 0, M | j, 0, N", "y[0] = y[0] * 0.5f"), {}, {})
        fused = nest("f, 0, M * N", "y[0] = y[0] * 0.5f")
        small = ("--assume", "-9 < M and M < 9 and -9 < N and N < 9")
        self.assertIn("M = -2, N = -3", self.equiv(counts, counts.plain, fused, *small, status=1))
        self.equiv(counts, counts.plain, fused, *small, "--assume", "M >= 0 and N >= 0", status=0)

    def test_a_guarded_part_of_a_condition_excuses_nothing(self) -> None:
        first = nest("i, 0, N", "if (i > 0 and 9 / i > 9) { }; y[i] = x[i]")
        second = nest("o, 0, N | k, 0, 1", "int64 u = 9 / o; y[o] = x[o]")
        self.assertIn("division by zero", self.equiv(VECTOR, first, second, status=1))

    def test_a_reordered_integer_sum_is_not_refuted(self) -> None:
        sums = Family("uint32 x[N, N], uint32 s[1], int64 N", nest("i, 0, N | j, 0, N", total("i", "j")), {}, {})
        report = self.equiv(sums, sums.plain, nest("j, 0, N | i, 0, N", total("i", "j")), status=3)
        self.assertIn("a dependence on line 7 of the first file may be broken", report)

    def test_a_float_need_not_equal_itself(self) -> None:
        header = VECTOR._replace(header=VECTOR.header + ", float32 a")
        guarded = nest("o, 0, N | k, 0, 1", "y[o] = x[o]", "a == a")
        self.assertNotIn("proved\n", self.equiv(header, COPY, guarded, "--arg", "a=nan", status=1))

    def test_loops_that_changed_places_are_no_wrong_index(self) -> None:
        square = Family("float32 x[n, n], float32 y[n, n], uint32 n", "", {}, {})
        rows, columns = (nest(loops, "y[i, j] = x[i, j]") for loops in ("i, 0, n | j, 0, n", "j, 0, n | i, 0, n"))
        self.assertIn("only tested, as the files store in another order", self.equiv(square, rows, columns, status=3))
        self.assertIn("for index", self.equiv(square, rows, rows.replace("y[i, j]", "y[j, i]"), status=1))

    def test_an_index_that_is_wrong_only_at_great_sizes_stays_refuted(self) -> None:
        far = nest("i, 0, N", "y[i % 3000000000ll] = x[i]")
        self.assertIn("for index 1", self.equiv(VECTOR, COPY, far, status=1))

    def test_undeclared_buffers_may_overlap(self) -> None:
        dump = "for ({}, 0, 4) {{\nfor ({}, 0, 4) {{\ny[i, j] = x[i, j] * 2.0f\n}}\n}}\n".format
        files = self.write("a.ir", dump("i", "j")), self.write("b.ir", dump("j", "i"))
        self.tool("equiv", *files, status=3)
        self.tool("equiv", *files, "--no-alias")


class OwnOutput(EquivCase):
    def test_the_examples(self) -> None:
        for example in sorted((ROOT / "examples").rglob("*.ir")):
            with self.subTest(example.name):
                self.tool(example, "-o", "out.ir")
                self.assertEqual(self.tool("equiv", example, "out.ir").stdout, "proved\n")

    def test_tiles_with_accumulators_of_their_own(self) -> None:
        product = FAMILIES["product"]
        fixed = product._replace(header="float32 a[48, 100], float32 b[100, 64], float32 c[48, 64]")
        self.write("a.ir", fixed.text(product.plain.replace("M", "48").replace("N", "64").replace("K", "100")))
        tiled = self.tool("a.ir", "--schedule", "--threads").stdout
        self.assertIn("vectorize", tiled)
        self.tool("equiv", "a.ir", self.write("b.ir", tiled))
        self.tool("equiv", "a.ir", self.write("b.ir", tiled.replace("(k, 0, 100)", "(k, 0, 99)")), status=1)

    def test_a_float_identity_deep_inside_a_value(self) -> None:
        norm = nest("i, 0, N", "y[i] = x[i] * (1.0f / sqrt(x[0] * x[0] {} + 1e-06f))").replace
        self.equiv(VECTOR, norm("{}", "/ 64.0f"), norm("{}", "* 0.015625f"), status=0)
        self.equiv(VECTOR, norm("x[0] {}", "(x[i - i] / 2)"), norm("x[0] {}", "(x[0] * 0.5f)"), status=0)
        self.equiv(VECTOR, norm("{}", "/ 10.0f"), norm("{}", "* 0.1f"), status=1)

    def test_indices_of_undeclared_buffers(self) -> None:
        for first, second in (("int32(float32(i) / 2)", "int32(float32(i) * 0.5f)"), ("i / 2 * 2", "i & 14")):
            self.tool("equiv", "-e", f"A[{first}]", f"A[{second}]", "--assume", "0 <= i < 16")

    def test_a_false_rule_proves_nothing(self) -> None:
        missed = "abs(log({}) - 7.25f) < 0.0001f"
        rules = self.write("bad.rules", f"trusted rule log_misses(x: float32): {missed.format('x')} => false\n")
        self.write("a.ir", f"function f (bool y[1], int32 n) {{ y[0] = {missed.format('float32(n) + 1408.1f')} }}\n")
        self.tool("a.ir", "--rules", rules, "-o", "b.ir")
        self.assertIn("counterexample: n = 0", self.tool("equiv", "a.ir", "b.ir", "--rules", rules, status=1).stdout)


class Trials(EquivCase):
    def test_sizes_come_from_the_literals_of_either_file(self) -> None:
        short = VECTOR.wrong["no tail past one tile"]
        self.assertRegex(self.equiv(VECTOR, VECTOR.plain, short, status=1), "^counterexample: N = 257,")
        self.assertRegex(self.equiv(VECTOR, short, VECTOR.plain, status=1), "^counterexample: N = 257,")

    def test_it_says_what_it_tried(self) -> None:
        report = self.equiv(VECTOR, COPY, COPY_TWICE, status=3)
        self.assertRegex(report, r"^undecided: only tested, as .*\n  tried f at N = 0, 1, .*11, 12, 13, 24, 25, ")

    def test_sizes_keep_to_the_assumptions(self) -> None:
        report = self.equiv(VECTOR, COPY, COPY_TWICE, "--assume", "N >= 5000 and N % 500 == 0", status=3)
        self.assertRegex(report, r"tried f at N = 5000(, \d+[05]00)+\b")
        self.assertIn("tried f at N = 777\n", self.equiv(VECTOR, "assume (N == 777); " + COPY, COPY_TWICE, status=3))

    def test_a_run_that_is_too_large_is_left_out(self) -> None:
        huge = Family("float32 x[1000000000], float32 y[1000000000]", "", {}, {})
        first, second = (text.replace("N", "1000000000") for text in (COPY, COPY_TWICE))
        self.assertIn("would take too long, except with --effort=max", self.equiv(huge, first, second, status=3))

    def test_each_size_takes_its_turn(self) -> None:
        matrix = FAMILIES["matrix"]
        capped = matrix.plain.replace("j, 0, N", "j, 0, min(N, 300)")
        self.assertIn("counterexample: M = 3, N = 301,", self.equiv(matrix, matrix.plain, capped, status=1))


class Arguments(EquivCase):
    RARE = nest("i, 0, N", "y[i] = x[i]", "i * i * i != 1000000000ll")

    def npy(self, count: int) -> str:
        header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},), }}\n".encode()
        data = struct.pack(f"<{count}f", *range(count))
        (self.folder / "x.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)
        return "x=x.npy"

    def test_a_size_that_no_literal_suggests(self) -> None:
        self.equiv(VECTOR, COPY, self.RARE, status=3)
        self.assertIn("N = 1001, ", self.equiv(VECTOR, COPY, self.RARE, "--arg", "N=1001", status=1))
        self.assertIn("tried f at N = 9\n", self.equiv(VECTOR, COPY, self.RARE, "--arg", "N=9", status=3))

    def test_a_buffer_brings_its_size(self) -> None:
        report = self.equiv(VECTOR, COPY, self.RARE, "--arg", self.npy(1200), status=1)
        self.assertRegex(report, r"N = 1200, .*y\[1000\] is .*, expected 1000")

    def test_the_other_sizes_still_vary(self) -> None:
        matrix = FAMILIES["matrix"]
        capped = matrix.plain.replace("j, 0, N", "j, 0, min(N, 300)")
        self.assertIn("M = 9, N = 301,", self.equiv(matrix, matrix.plain, capped, "--arg", "M=9", status=1))

    def test_mistakes_are_refused_even_beside_a_proof(self) -> None:
        for words, message in (
            (["M=3"], "'f' has no parameter 'M'; it has x, y, N"),
            (["N"], "'N' is not NAME=NUMBER or NAME=FILE.npy"),
            (["N=many"], "'many' is not such a value"),
            (["N=3", "--arg", "N=4"], "'N' is given twice"),
            (["N=-1"], "would have the extent -1"),
            (["N=1"], "the arguments break the assumption"),
            (["N=9", "--assume", "N < 9"], "the arguments break --assume"),
            ([self.npy(4), "--arg", "N=5"], "must be float32[5], not float32[4]"),
        ):
            with self.subTest(message):
                plain = "assume (N != 1); " + VECTOR.plain
                self.assertIn(message, self.equiv(VECTOR, plain, SPLIT, "--arg", *words, status=1))


if __name__ == "__main__":
    main()
