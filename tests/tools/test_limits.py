"""The limits of docs/limits.md, each from both sides, with 2 GB of address space."""

import json
import resource
import struct
import subprocess
from pathlib import Path

from tool_case import TOOL, ToolCase, main

MIB = 1 << 20
SOURCE_BYTES = 16 * MIB
DEPTH = 50_000
TERMS = 10_000


def limit_address_space() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2048 * MIB, 2048 * MIB))


def kernel(value: str, element: str = "int32", name: str = "f") -> str:
    return f"function {name} ({element} a[{TERMS}], {element} b[1], int32 n)\n{{\n  b[0] = {value}\n}}\n"


def nested_sum(term: str) -> str:
    return "(" * (TERMS - 1) + term.format(0) + "".join(f" + {term.format(i)})" for i in range(1, TERMS))


def deep_forms(levels: int) -> dict[str, str]:
    return {
        "flat sum": "+".join(["n"] * levels),
        "flat and": "int32(" + "&&".join(["n"] * levels) + ")",
        "right sum": "(n+" * levels + "n" + ")" * levels,
        "unary": "~" * levels + "n",
        "casts": "int32(float32(" * (levels // 2) + "n" + "))" * (levels // 2),
        "calls": "abs(" * levels + "n" + ")" * levels,
        "loads": "a[" * levels + "n" + "]" * levels,
    }


def else_ifs(count: int) -> str:
    return "".join(f"if (n == {i}) {{ b[0] = {i} }} else " for i in range(count)) + "{ b[0] = n }\n"


def npy_header(shape: str) -> bytes:
    header = f"{{'descr': '<i4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


class LimitCase(ToolCase):
    def tool(self, *words: str | Path, stdin: str = "", status: int | None = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [TOOL, *words],
            input=stdin,
            capture_output=True,
            text=True,
            cwd=self.folder,
            check=False,
            preexec_fn=limit_address_space,
        )
        self.assertIn(done.returncode, (0, 1) if status is None else (status,), done.stderr[:1000])
        return done

    def replies(self, *lines: str, jobs: int = 1, status: int = 1) -> list[dict[str, str]]:
        done = self.tool("simplify", "--batch", "-", f"-j{jobs}", stdin="\n".join(lines), status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]


class Sizes(LimitCase):
    def test_a_file_at_the_limit_is_read_and_a_longer_one_is_not(self) -> None:
        text = "b[0] = 1\n".ljust(SOURCE_BYTES)
        self.assertEqual(self.tool(self.write("full.ir", text)).stdout, "b[0] = 1\n")
        self.write("over.ir", text + " ")
        self.assertRegex(self.rejects("over.ir"), "^over.ir: error: .*limit of 16 MiB")
        self.assertRegex(self.rejects("-", stdin=text + " "), "^<stdin>: error: .*limit of 16 MiB")

    def test_every_reader_gives_up_on_an_endless_file(self) -> None:
        self.write("k.ir", kernel("a[0]"))
        for words in (
            "/dev/zero",
            "--from-log /dev/zero",
            "run /dev/zero",
            "check-rules /dev/zero",
            "k.ir --rules /dev/zero",
            "k.ir --cost /dev/zero",
            "simplify --batch /dev/zero",
            "run k.ir --arg a=/dev/zero",
        ):
            with self.subTest(words):
                self.assertRegex(self.tool(*words.split(), status=1).stderr, "/dev/zero: error: .*(limit|not a valid)")

    def test_a_log_may_be_longer(self) -> None:
        message = "I0403 08:41:25.537708 1147173 lower.cc:120] "
        log = (message + "nothing to see " * 8 + "\n") * 200_000 + message + "body: { b[0] = 1 + 1 }\n"
        self.assertGreater(len(log), SOURCE_BYTES)
        self.assertIn("b[0] = 2", self.tool("--from-log", self.write("long.log", log)).stdout)
        self.assertIn("limit of 256 MiB", self.rejects("--from-log", "/dev/zero"))

    def test_tokens(self) -> None:
        self.assertRegex(self.rejects("-", stdin="(" * SOURCE_BYTES), "^<stdin>:1:4000001: .*more than 4000000 tokens")

    def test_a_long_batch_line_is_refused_alone(self) -> None:
        line = '{"id": 1, "expr": "x + 0"}'
        full, over, far_over, last = self.replies(
            *(line.ljust(size) for size in (SOURCE_BYTES, SOURCE_BYTES + 1, 2 * SOURCE_BYTES, 0))
        )
        self.assertEqual([full["result"], last["result"]], ["x", "x"])
        self.assertIn("limit of 16 MiB", self.replies(line.rjust(2 * SOURCE_BYTES))[0]["error"])
        self.assertRegex(over["error"], "^line 2: .*limit of 16 MiB")
        self.assertRegex(far_over["error"], "^line 3: .*limit of 16 MiB")


class Nesting(LimitCase):
    def test_expressions_past_the_limit(self) -> None:
        for name, form in (deep_forms(DEPTH + 2) | {"parentheses": "(" * 1_000_000}).items():
            with self.subTest(name):
                self.assertRegex(self.rejects("-", stdin=kernel(form)), r"^<stdin>:3:\d+: .*more than 50000 levels")

    def test_expressions_just_within_it(self) -> None:
        for name, form in deep_forms(DEPTH - 10).items():
            self.write("deep.ir", kernel(form))
            for words in ("--stats", "-O0 --emit=cuda", "run -O0 --device=interpreter --arg n=1"):
                with self.subTest(name, words=words):
                    self.assertIn("b[", self.tool(*words.split(), "deep.ir").stdout)

    def test_a_deep_extent(self) -> None:
        extent = deep_forms(DEPTH - 10)["flat sum"]
        self.write("header.ir", f"function f (int32 b[{extent}], int32 n) {{ b[0] = 1 }}")
        self.write("dump.ir", "b[0] = n")
        for words in (["header.ir"], ["dump.ir", "--type=n=int32", f"--type=b=int32[{extent}]"]):
            self.assertIn("__global__", self.tool("--emit=cuda", *words).stdout)
            self.assertIn("b[0] = ", self.tool("--verify", *words).stdout)
            self.assertIn("void", self.tool("--emit=header", *words).stdout)
            self.assertIn("b[49990] = {1,", self.tool("run", "--device=interpreter", "--arg=n=1", *words).stdout)

    def test_options(self) -> None:
        deep = "~" * (DEPTH + 1) + "n"
        self.assertIn("more than 50000 levels", self.rejects("simplify", deep))
        self.assertRegex(self.rejects("simplify", "n", "--assume", deep), "^<--assume>:1:.*more than 50000 levels")
        self.assertRegex(self.rejects("simplify", "n", "--type", f"a=int8[{deep}]"), "^<--type>:1:.*than 50000 levels")
        self.assertEqual(self.tool("simplify", "n < 0", "--assume", "!" * (DEPTH - 10) + "(n > 0)").stdout, "false\n")

    def test_statements(self) -> None:
        for text in (else_ifs(200), "{" * 100_000, "for (i, 0, 2) " * 100_000, "if (n) " * 100_000):
            self.assertRegex(self.rejects("-", stdin=text), r"^<stdin>:1:\d+: .*nest more than 200 levels")
        self.write("chain.ir", else_ifs(199))
        for words in ("--emit=ir", "--emit=cuda", "--emit=dot", "--emit=egraph-json", "--explain"):
            self.assertIn("198", self.tool(*words.split(), "chain.ir").stdout)
        self.assertIn("{198.0", self.tool("run", "--device=interpreter", "--arg=n=198", "chain.ir").stdout)

    def test_batch_lines(self) -> None:
        arrays, expr, last = self.replies(
            '{"id": ' + "[" * 1_000_000, json.dumps({"expr": "(" * 1_000_000}), '{"expr": "x + 0"}', jobs=2
        )
        self.assertIn("more than 32 levels", arrays["error"])
        self.assertIn("more than 50000 levels", expr["error"])
        self.assertEqual(last["result"], "x")


class RuleLimits(LimitCase):
    TALL = "function tall(x: int): int = " + "~" * 150 + "x\n"
    SQUARE = "function f0(x: int): int = x * x\n"

    def refusal(self, rules: str) -> str:
        self.write("my.rules", rules)
        return self.rejects("simplify", "x", "--rules", "my.rules")

    def test_includes(self) -> None:
        for i in range(33):
            self.write(f"{i}.rules", f'include "{i + 1}.rules"')
        self.write("33.rules", "")
        self.assertEqual(self.tool("simplify", "x", "--rules", "1.rules").stdout, "x\n")
        self.assertRegex(self.rejects("simplify", "x", "--rules", "0.rules"), "^32.rules:1:9: .*at most 32 deep")
        self.assertRegex(self.refusal('include "/dev/zero"'), "^my.rules:1:9: .*not a regular file")
        self.write("big.rules", " " * (9 * MIB))
        self.assertRegex(self.refusal('include "big.rules"\n' * 1000), "^my.rules:2:9: .*limit of 16 MiB")

    def test_patterns(self) -> None:
        self.assertRegex(self.refusal("rule r(x: int): " + "~" * 40_000 + "x => x"), "^my.rules:1:.*at most 200 deep")
        self.assertRegex(self.refusal("rule r(x: int): " + "~" * 198 + "x => x"), "^my.rules:1:.*side is too large")
        self.assertRegex(self.refusal("function f(x: int): int = " + "~" * 40_000 + "x"), "^my.rules:1:.*200 levels")

    def test_functions_that_double(self) -> None:
        doubling = "".join(f"function f{i + 1}(x: int): int = f{i}(x) + f{i}(x + 1)\n" for i in range(60))
        self.assertRegex(self.refusal(self.SQUARE + doubling), r"^my.rules:\d+:10: .*2000 operations")

    def test_calls_that_expand_in_a_rule(self) -> None:
        for function, name in ((self.SQUARE, "f0"), (self.TALL, "tall")):
            calls = f"{name}(" * 150 + "x" + ")" * 150
            for rest in (f"x if {calls} > 0", calls, f"x example {calls}", f"x have {calls} > 0"):
                with self.subTest(name, rest=rest[:12]):
                    refusal = self.refusal(f"{function}rule r(x: int): x / 1 => {rest}")
                    self.assertRegex(refusal, "^my.rules:2:.*once its calls are expanded")

    def test_calls_that_expand_in_a_program(self) -> None:
        self.write("my.rules", self.TALL)
        refusal = self.rejects("-", "--rules=my.rules", stdin=kernel("tall(" * 20_000 + "n" + ")" * 20_000))
        self.assertRegex(refusal, "^<stdin>:3:.*more than 50000 levels deep once its calls are expanded")


class RunMemory(LimitCase):
    def refusal(self, parameters: str, body: str, *words: str) -> str:
        self.write("k.ir", f"function f ({parameters})\n{{\n{body}\n}}\n")
        return self.rejects("run", "k.ir", "--device=interpreter", *words)

    def test_parameters(self) -> None:
        for parameters in (
            "int32 b[200000000]",
            "int32 b[4294967296ll, 4294967296ll, 4294967296ll]",
            "int32 a[60000000], int32 b[60000000]",
        ):
            self.assertRegex(self.refusal(parameters, ""), r"^k.ir:1:1: .* b\[.*limit .* is 409.6 MiB")
        refusal = self.refusal("int32 b[n, n], int32 n", "b[0, 0] = 1", "--arg=n=1000000")
        self.assertIn("b[1000000, 1000000] does not fit in memory", refusal)

    def test_local_buffers(self) -> None:
        for body in ("int32 t[200000000]", "for (i, 1, 2) { int32 t[i * 200000000] }"):
            self.assertRegex(self.refusal("int32 b[1]", body, "-O0"), "^k.ir:3:.*limit .* is 409.6 MiB")

    def test_npy_files(self) -> None:
        path = self.folder / "a.npy"
        words = ("int32 a[n], int32 n", "a[0] = 1", "--arg=a=a.npy")
        path.write_bytes(npy_header("(1000000000000,)"))
        self.assertRegex(self.refusal(*words), "^a.npy: .*needs 4000000000000 bytes of data, and it has 0")
        path.write_bytes(b"\x93NUMPY\2\0\xff\xff\xff\xff")
        self.assertRegex(self.refusal(*words), "^a.npy: .*header passes the limit")
        with path.open("wb") as file:
            file.truncate(file.write(npy_header("(1000000000,)")) + 4_000_000_000)
        self.assertRegex(self.refusal(*words), "^a.npy: .*limit .* is 409.6 MiB")


class RealUse(LimitCase):
    def test_a_long_sum_is_simplified(self) -> None:
        self.assertEqual(self.tool("simplify", nested_sum("x") + " - x * 9999").stdout, "x\n")

    def test_a_long_sum_in_every_form(self) -> None:
        self.write("sum.ir", kernel(nested_sum("a[{}]")))
        for words in ("--emit=ir", "--emit=cuda", "--emit=dot", "--emit=egraph-json", "--explain --stats"):
            with self.subTest(words):
                self.assertIn("9999", self.tool(*words.split(), "sum.ir").stdout)

    def test_long_sums_on_many_threads(self) -> None:
        self.write("sums.ir", "".join(kernel(nested_sum("n"), name=f"f{i}") for i in range(32)))
        self.assertEqual(self.tool("-j64", "sums.ir").stdout.count("(n * 10000)"), 32)
        replies = self.replies(*[json.dumps({"expr": nested_sum("x")})] * 32, jobs=64, status=0)
        self.assertEqual([reply["result"] for reply in replies], ["(x * 10000)"] * 32)

    def test_z3_keeps_to_its_budget_on_large_coefficients(self) -> None:
        # Its default simplex takes minutes over one question here, and counts them as little work.
        test = "x % m != 0 and select(x >= 1 and x - 1 < 8, a[x - 1], 0) / (x % m) < x"
        loops = f"for (i, 0, int32(min(m, 6))) for (x, 0, int32(n * m)) b[0] = uint64(b[0]) * 31ull + uint64({test})"
        self.write("k.ir", f"function f (int64 m, int64 n, int32 a[8], uint64 b[1]) {{ {loops} }}")
        self.assertNotIn("x >= 1", self.tool("k.ir", "--effort=max", "--target=cuda").stdout)

    def test_a_long_chain_of_lets(self) -> None:
        lets = "".join(f"int32 v{i + 1} = v{i} + 1\n" for i in range(2000))
        self.write("lets.ir", f"function f (int32 b[1], int32 v0) {{\n{lets}b[0] = v2000\n}}")
        self.assertIn("{2001}", self.tool("run", "--device=interpreter", "--arg=v0=1", "lets.ir").stdout)


class RealUseOnCpu(LimitCase):
    def setUp(self) -> None:
        super().setUp()
        self.needs_llvm()

    def test_a_long_sum_compiles_and_runs(self) -> None:
        scalars = "".join(f", int32 v{i}" for i in range(TERMS))
        self.write("scalars.ir", kernel(nested_sum("v{}")).replace(", int32 n", scalars))
        self.tool("scalars.ir", "--emit=obj", "-o", "scalars.o")
        for element in ("float32", "int32"):
            self.write("sum.ir", kernel(nested_sum("a[{}]"), element))
            self.assertIn("optnone", self.tool("sum.ir", "--emit=llvm").stdout)
            self.tool("sum.ir", "--emit=obj", "-o", "sum.o")
            self.assertIn("results match", self.tool("run", "--compare", "sum.ir").stdout)

    def test_buffers_near_the_limit(self) -> None:
        self.write("k.ir", "function f (int64 b[50000000]) { b[0] = 7 }")
        self.assertIn("results match", self.tool("run", "--compare", "k.ir").stdout)

    def test_a_local_buffer_whose_size_shows_late(self) -> None:
        self.write("k.ir", "function f (int32 b[1]) {\nfor (i, 1, 2) { int32 t[i * 200000000] }\n}")
        self.assertRegex(self.rejects("run", "-O0", "k.ir"), "^k.ir:2:.*limit .* is 409.6 MiB")


if __name__ == "__main__":
    main()
