"""Vectors: they are simplified, verified, run and compiled lane by lane."""

import json
import operator
import random
import re

from tool_case import ToolCase, main

NATURAL = ("--assume", "i >= 0")
SMALL = ("--assume", "i >= 0 and i < 100 and j >= 0 and j < 100")


def function(body: str) -> str:
    """`A` holds 1 to 8 when `body` starts, and `B` zeros."""
    start = "for (k, 0, 8) {\nA[k] = k + 1\nB[k] = 0\n}"
    return f"function f (int32 A[8], int32 B[8])\n{{\n{start}\n{body}\n}}\n"


class Vectors(ToolCase):
    def proved(self, *words: str, stdin: str = "") -> str:
        done = self.tool(*words, "--verify", stdin=stdin)
        self.assertNotRegex(done.stderr, r"[1-9]\d* undecided|is undecided")
        return done.stdout.strip()

    def gives(self, expr: str, expected: str, *options: str) -> None:
        self.assertEqual(self.proved("simplify", expr, *options), expected)

    def stays(self, expr: str, *options: str) -> None:
        self.gives(expr, expr, *options)


class VectorRewrites(Vectors):
    def test_scalar_rules_apply_to_each_lane(self) -> None:
        self.gives("Ramp(i*4,1,4) / Broadcast(4,4)", "Broadcast(i,4)", *NATURAL)
        self.gives("Ramp(i*4,1,4) % Broadcast(4,4)", "Ramp(0,1,4)", *NATURAL)
        self.gives("floordiv(Ramp(i*4,1,4), 4)", "Broadcast(i,4)")
        self.gives("Ramp(i*8,2,4) / 2", "Ramp((i * 4),1,4)")
        self.gives("Ramp(i,1,4) < Broadcast(i + 4,4)", "Broadcast(true,4)")
        self.gives("min(Ramp(i,1,4), Broadcast(i,4))", "Broadcast(i,4)")
        self.stays("(Ramp((i * 4),1,4) / Broadcast(4,4))")
        self.stays("(Ramp((i * 4),1,8) / Broadcast(4,8))", *NATURAL)

    def test_ramps_and_broadcasts_combine(self) -> None:
        self.gives("Broadcast(i,4) + Broadcast(j,4)", "Broadcast((i + j),4)")
        self.gives("Ramp(i,1,4) + Broadcast(j,4)", "Ramp((i + j),1,4)")
        self.gives("Ramp(i,1,4) * Broadcast(2,4)", "Ramp((i * 2),2,4)")
        self.gives("Ramp(i,3,4) - Ramp(i,1,4)", "Ramp(0,2,4)")
        self.gives("Ramp(i,0,4)", "Broadcast(i,4)")
        self.gives("Ramp(Ramp(i,1,4),Broadcast(4,4),2)", "Ramp(i,1,8)")
        self.gives("Broadcast(Broadcast(i,2),4)", "Broadcast(i,8)")

    def test_no_ramp_overflows_where_the_input_does_not(self) -> None:
        for expr in ("(Ramp(i,1,4) * Broadcast(j,4))", "(Ramp(i,a,4) + Ramp(j,b,4))"):
            self.stays(expr)
            self.assertRegex(self.proved("simplify", expr, "--overflow=ignore"), r"^Ramp\(")
        self.gives("Ramp(i,1,4) * Broadcast(j,4)", "Ramp((i * j),j,4)", *SMALL)
        # The first lane, which would show that `i + j` fits, may not be computed.
        self.stays("select((Ramp(0,1,4) > Broadcast(n,4)), (Ramp(i,1,4) + Broadcast(j,4)), Broadcast(0,4))")

    def test_loads_casts_calls_and_selects(self) -> None:
        floats = ("--type", "A=float32")
        self.gives("A[Ramp(i*4,1,4) / 4]", "Broadcast(A[i],4)", *NATURAL, *floats)
        self.gives("A[Ramp(i,1,4)] * Broadcast(1.0f,4)", "A[Ramp(i,1,4)]", *floats)
        self.gives("exp(Broadcast(x,4))", "Broadcast(exp(x),4)", "--type", "x=float32")
        self.gives("int64<4>(Ramp(i,1,4))", "Ramp(int64(i),1ll,4)")
        self.gives("select(Ramp(0,1,4) < 4, A[Ramp(i,1,4)], Broadcast(0.5f,4))", "A[Ramp(i,1,4)]", *floats)
        self.stays("int32<4>(Ramp(x,(uint8_t)1,4))", "--type", "x=uint8")

    def test_what_has_no_meaning_is_carried(self) -> None:
        self.gives("Ramp(i + 0,1,n) * 1", "(Ramp(i,1,n) * 1)")
        self.stays("(Broadcast(f(i),4) - Broadcast(f(i),4))")
        self.stays("f(A[Broadcast(i,4)])")
        self.stays("(Broadcast(1.5f,4) % Broadcast(1.5f,4))")

    def test_lanes_must_match(self) -> None:
        message = self.rejects("simplify", "Ramp(0,1,4) + Broadcast(1,8)")
        self.assertRegex(message, r"<expr>:1:\d+: error: a vector of 4 lanes meets one of 8")
        self.assertIn("at least one lane", self.rejects("simplify", "Ramp(0,1,0)"))
        message = self.rejects("-", stdin="B[0] = 1\nA[Ramp(0,1,4)] = Broadcast(1,2)\n")
        self.assertRegex(message, r"<stdin>:2:\d+: error: a vector of 4 lanes meets one of 2")

    def test_the_names_in_a_vector_index_are_integers(self) -> None:
        self.assertEqual(self.proved("-", stdin="C[Ramp(n,1,4) - n] = 1\n"), "C[Ramp(0,1,4)] = 1")
        self.assertIn("Broadcast(t,4)", self.proved("-", stdin="C[Ramp(0,1,4)] = Ramp(t,1,4) - Broadcast(t,4)\n"))
        wide = self.tool("run", "--device=interpreter", "-", "--arg=n=4294967296", stdin="C[Ramp(n,1ll,4) % 4] = 1\n")
        self.assertIn("C[", wide.stdout)

    def test_programs_at_each_level(self) -> None:
        text = function("for (i, 0, 2) {\nB[Ramp(i*8,2,4) / 2] = A[Ramp(i*4,1,4) % 4] + Ramp(i*4,1,4) / 4\n}")
        for options in (["-O1"], ["-O2"], ["--portable"]):
            self.assertRegex(
                self.proved("-", *options, stdin=text),
                r"B\[Ramp\(\(i (\* 4|<< 2)\),1,4\)\] = \((A\[Ramp\(0,1,4\)\]|Broadcast\(i,4\)| \+ ){3}\)",
            )


class VectorProofs(Vectors):
    def test_a_claim_is_about_every_lane(self) -> None:
        self.tool("prove", "Ramp(i,1,4) < Broadcast(i + 4,4)")
        self.assertIn("lane = 3", self.tool("prove", "Ramp(i,1,4) < Broadcast(i + 3,4)", status=1).stdout)
        self.assertIn("no predicate", self.rejects("prove", "Ramp(i,1,4)"))

    def test_expressions_are_compared_by_lane(self) -> None:
        self.tool("equiv", "-e", "Ramp(i,1,4) + Broadcast(j,4)", "Ramp(i + j,1,4)")
        self.tool("equiv", "-e", "Ramp(i*4,1,8) / 4", "Broadcast(i,8)", *NATURAL, status=1)
        self.tool("equiv", "-e", "Ramp(i,1,4) * Broadcast(j,4)", "Ramp(i * j,j,4)", status=1)
        for other in ("Broadcast(i,8)", "i"):
            self.tool("equiv", "-e", "Broadcast(i,4)", other, status=3)

    def test_stores_are_compared_by_lane(self) -> None:
        first = self.write("first.ir", function("B[Ramp(0,1,4)] = A[Ramp(0,2,4)]"))
        for store, status in {
            "B[Ramp(0,2,4) / 2] = A[Ramp(0,1,4) * 2]": 0,
            "B[Ramp(0,2,4)] = A[Ramp(0,2,4)]": 1,
            "B[Ramp(0,1,4)] = A[Ramp(0,1,4)]": 1,
            "B[Ramp(0,1,2)] = A[Ramp(0,2,2)]": 1,
        }.items():
            self.tool("equiv", first, self.write("second.ir", function(store)), status=status)


class Lanes(tuple[int, ...]):
    """A vector of the model below."""


def lanes_of(value: "int | Lanes") -> tuple[int, ...]:
    return value if isinstance(value, Lanes) else (value,)


def lane_by_lane(operation):
    def apply(*operands):
        count = max(len(lanes_of(operand)) for operand in operands)
        if not any(isinstance(operand, Lanes) for operand in operands):
            return operation(*operands)
        return Lanes(map(operation, *(lanes_of(each) * (count // len(lanes_of(each))) for each in operands)))

    return apply


def quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda a, b: a - b * quotient(a, b),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "min": min,
    "max": max,
    "floordiv": operator.floordiv,
    "floormod": operator.mod,
    "select": lambda c, a, b: a if c else b,
}
INFIX = {"bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^", "left_shift": "<<", "right_shift": ">>"}


def evaluate(text: str, values: dict[str, int]) -> "int | Lanes":
    """A model of the meaning, for integer expressions with all their parentheses."""
    tokens = re.findall(r"-?\d+|\w+|[<>=!]=|<<|>>|\S", text)[::-1]

    def term():
        token = tokens.pop()
        if token in "-!":
            return lane_by_lane(operator.neg if token == "-" else operator.not_)(term())
        if token == "(":
            value = term()
            while (symbol := tokens.pop()) != ")":
                value = lane_by_lane(OPERATORS[symbol])(value, term())
            return value
        if not tokens or tokens[-1] != "(":
            return {"true": 1, "false": 0, **values}[token] if token.isalpha() else int(token)
        operands = []
        while tokens.pop() != ")":
            operands.append(term())
        if token == "Broadcast":
            return Lanes(lanes_of(operands[0]) * operands[1])
        if token == "Ramp":
            step = lane_by_lane(lambda base, stride, k: base + k * stride)
            return Lanes(x for k in range(operands[2]) for x in lanes_of(step(*operands[:2], k)))
        return lane_by_lane(OPERATORS[INFIX.get(token, token.removeprefix("cinn_"))])(*operands)

    return term()


def random_vector(rng: random.Random, lanes: int, depth: int) -> str:
    def scalar() -> str:
        return rng.choice(["i", "j", "(i * 4)", "((j * 8) + 1)", "0", "3", "-2"])

    def part(count: int = lanes) -> str:
        return random_vector(rng, count, depth - 1)

    if depth == 0:
        stride = rng.choice(["1", "1", "2", "4", "-1", "0", "j"])
        return rng.choice([f"Ramp({scalar()},{stride},{lanes})"] * 2 + [f"Broadcast({scalar()},{lanes})"])
    constant = rng.choice(["{}", f"Broadcast({{}},{lanes})"]).format(rng.choice([2, 3, 4, 8]))
    forms = [
        lambda: f"({part()} {rng.choice('+-')} {part()})",
        lambda: f"({part()} {rng.choice('*/%&')} {constant})",
        lambda: f"{rng.choice(['floordiv', 'floormod'])}({part()}, {constant})",
        lambda: f"{rng.choice(['min', 'max'])}({part()}, {part()})",
        lambda: f"select(({part()} {rng.choice(['<', '=='])} {part()}), {part()}, {part()})",
        lambda: f"Ramp({part(lanes // 2)},{part(lanes // 2)},2)",
        lambda: f"Broadcast({part(lanes // 2)},2)",
    ]
    return rng.choice(forms if lanes > 2 else forms[:-2])()


class RandomVectors(Vectors):
    def test_results_keep_every_lane_and_are_stable(self) -> None:
        rng = random.Random(1)
        inputs = [random_vector(rng, rng.choice([4, 8]), rng.choice([1, 2])) for _ in range(150)]

        def simplified(exprs: list[str]) -> list[str]:
            lines = "".join(json.dumps({"expr": expr}) + "\n" for expr in exprs)
            done = self.tool("simplify", "--batch", "-", "--assume", "i >= 0 and i < 50", stdin=lines)
            return [json.loads(line)["result"] for line in done.stdout.splitlines()]

        results = simplified(inputs)
        for before, after in zip(inputs, results, strict=True):
            for _ in range(20):
                values = {"i": rng.randrange(50), "j": rng.randrange(-9, 10)}
                self.assertEqual(evaluate(after, values), evaluate(before, values), f"{before}\n{after}\n{values}")
        self.assertEqual(simplified(results), results)
        self.assertGreater(sum(len(after) < len(before) - 8 for before, after in zip(inputs, results, strict=True)), 50)


class VectorsInterpreted(Vectors):
    device = "--device=interpreter"

    def leaves(self, body: str, buffer: str, expected: list[int]) -> None:
        for level in ("-O0", "-O2"):
            report = self.tool("run", self.device, level, "-", stdin=function(body)).stdout
            self.assertIn(f"{buffer}[8] = {{{', '.join(map(str, expected))}}}", report)

    def test_all_lanes_are_read_before_any_is_stored(self) -> None:
        self.leaves("A[Ramp(1,1,4)] = A[Ramp(0,1,4)]", "A", [1, 1, 2, 3, 4, 6, 7, 8])
        self.leaves("A[A[Ramp(0,1,3)]] = Broadcast(7,3)", "A", [1, 7, 7, 7, 5, 6, 7, 8])

    def test_the_last_lane_to_store_a_cell_wins(self) -> None:
        self.leaves("B[Ramp(0,1,4) / 2] = Ramp(5,1,4)", "B", [6, 8, 0, 0, 0, 0, 0, 0])

    def test_a_select_guards_each_lane(self) -> None:
        self.leaves("B[Ramp(0,1,4)] = select(Ramp(6,1,4) < 8, A[Ramp(6,1,4)], -1)", "B", [7, 8, -1, -1, 0, 0, 0, 0])

    def test_nested_forms_casts_and_calls(self) -> None:
        self.leaves("B[Ramp(0,1,8)] = Ramp(Ramp(0,1,2),Broadcast(10,2),4)", "B", [0, 1, 10, 11, 20, 21, 30, 31])
        self.leaves("B[Ramp(0,1,8)] = int32<8>(sqrt(float32<8>(A[Ramp(0,1,8)])))", "B", [1, 1, 1, 2, 2, 2, 2, 2])

    def test_a_variable_keeps_its_lanes(self) -> None:
        body = "int32<4> v = A[Ramp(0,1,4)]\nA[1] = 0\nv[0] = 9\nB[Ramp(0,2,4)] = v * 2\nB[1] = abs(v[3] - 9)"
        self.leaves(body, "B", [18, 5, 4, 0, 6, 0, 8, 0])

    def test_a_dump_gets_its_shapes_from_the_lanes(self) -> None:
        dump = "for (i, 0, 4) {\nB[Ramp(10 * i,1,10)] = Broadcast(2,10) * A[Ramp(10 * i,1,10)]\n}\n"
        done = self.tool("run", self.device, "-", "--compare", stdin=dump)
        self.assertIn("`A` is taken as float32[40]", done.stderr)
        self.assertIn("results match", done.stdout)

    def test_a_vector_is_no_scalar(self) -> None:
        message = self.rejects("run", self.device, "-", stdin=function("B[0] = Ramp(0,1,4)"))
        self.assertRegex(message, r"<stdin>:7:\d+: error: cannot run")


class VectorsOnCpu(VectorsInterpreted):
    device = "--device=cpu"

    def setUp(self) -> None:
        super().setUp()
        self.needs_llvm()


class VectorsInCuda(Vectors):
    def test_each_lane_is_stored(self) -> None:
        loop = "thread_bind[threadIdx.x] for (i, 0, 2) {\nB[Ramp(i * 4,1,4)] = A[Ramp(i * 4,1,4)] + 1\n}"
        text = f"function f (int32 A[8], int32 B[8])\n{{\n{loop}\n}}\n"
        self.assertEqual(len(re.findall(r"\bB\[.*\] =", self.tool("-", "--emit=cuda", stdin=text).stdout)), 4)
        self.needs_nvrtc()
        self.assertIn("st.global", self.tool("-", "--emit=ptx", stdin=text).stdout)


if __name__ == "__main__":
    main()
