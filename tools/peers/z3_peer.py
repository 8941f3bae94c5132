"""Z3 alone behind the batch protocol, over unbounded integers.

An expression goes through `z3.simplify`. A predicate that is still open then goes to the solver, under the assumptions,
to see whether it is always true or always false. Floats and bit operations, but for constant shifts, are not read.
"""

import functools
import operator
import time
from collections.abc import Callable

import z3
from notation import Node, UnsupportedError, spell
from protocol import serve

# The limit on work makes the answers repeatable. The one on time is for the searches that do not count their work.
MOST_WORK = 30_000
MOST_MILLISECONDS = 200
# Each truncating division repeats its operands, so nested ones grow exponentially as text. Then the input is kept.
MOST_CHARACTERS = 4000


def floordiv(a: z3.ArithRef, b: z3.ArithRef) -> z3.ArithRef:
    """Z3's quotient is Euclidean, which is the floor for a positive divisor."""
    return a / b if is_positive(b) else z3.If(b > 0, a / b, -a / -b)


def floormod(a: z3.ArithRef, b: z3.ArithRef) -> z3.ArithRef:
    return a % b if is_positive(b) else z3.If(b > 0, a % b, -(-a % -b))


def is_positive(term: z3.ExprRef) -> bool:
    return bool(z3.is_int_value(term) and term.as_long() > 0)


def power_of_two(count: z3.ArithRef) -> z3.ArithRef:
    if not z3.is_int_value(count) or not 0 <= count.as_long() < 64:
        raise UnsupportedError("a shift by a variable")
    return z3.IntVal(1 << count.as_long())


# fmt: off
ENCODINGS: dict[str, Callable[..., z3.ExprRef]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "floordiv": floordiv, "floormod": floormod,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "and": z3.And, "or": z3.Or, "!": z3.Not, "select": z3.If,
    "/": lambda a, b: z3.If(a >= 0, a / b, -(-a / b)),
    "%": lambda a, b: z3.If(a >= 0, a % b, -(-a % b)),
    "min": lambda a, b: z3.If(a <= b, a, b),
    "max": lambda a, b: z3.If(a <= b, b, a),
    "<<": lambda a, b: a * power_of_two(b),
    ">>": lambda a, b: a / power_of_two(b),
    "cast": lambda a: z3.If(a, 1, 0) if z3.is_bool(a) else a,
}
OPERATORS = {
    z3.Z3_OP_SUB: "-", z3.Z3_OP_MUL: "*", z3.Z3_OP_AND: "and", z3.Z3_OP_OR: "or", z3.Z3_OP_XOR: "!=",
    z3.Z3_OP_EQ: "==", z3.Z3_OP_LE: "<=", z3.Z3_OP_LT: "<", z3.Z3_OP_GE: ">=", z3.Z3_OP_GT: ">",
}
# fmt: on


@functools.lru_cache(maxsize=4096)
def encode(node: Node) -> z3.ExprRef:
    if node.type.startswith("float"):
        raise UnsupportedError("floats")
    if node.op == "var":
        return z3.Bool(node.name) if node.type == "bool" else z3.Int(node.name)
    if node.op == "literal":
        return z3.BoolVal(bool(node.value)) if node.type == "bool" else z3.IntVal(node.value)
    if node.op not in ENCODINGS:
        raise UnsupportedError(f"the operator {node.op}")
    return ENCODINGS[node.op](*map(encode, node.operands))


class TooLongError(Exception):
    pass


class Writer:
    """Spells a term, with the subtractions, minima and maxima that Z3 has no operators for."""

    def __init__(self) -> None:
        self.texts: dict[int, str] = {}

    def text_of(self, term: z3.ExprRef) -> str:
        key = term.get_id()
        if key not in self.texts:
            self.texts[key] = self.write(term)
        if len(self.texts[key]) > MOST_CHARACTERS:
            raise TooLongError
        return self.texts[key]

    def write(self, term: z3.ExprRef) -> str:
        kind, children = term.decl().kind(), term.children()
        if not children:
            return str(term.as_string() if kind == z3.Z3_OP_ANUM else term.decl().name())
        parts = [self.text_of(child) for child in children]
        if kind == z3.Z3_OP_ADD:
            return write_sum(parts)
        if kind == z3.Z3_OP_ITE:
            return write_choice(*parts)
        if kind == z3.Z3_OP_NOT:
            return spell("!", *parts)
        if kind in (z3.Z3_OP_IDIV, z3.Z3_OP_MOD):
            return write_division(kind == z3.Z3_OP_IDIV, *parts)
        if kind == z3.Z3_OP_MUL and len(parts) == 2 and parts[0] == "-1":
            return f"-({parts[1]})"
        if kind not in OPERATORS:
            raise UnsupportedError(f"a result with {term.decl().name()}")
        return functools.reduce(functools.partial(spell, OPERATORS[kind]), parts)


def write_sum(parts: list[str]) -> str:
    total, *rest = sorted(parts, key=lambda part: part.startswith("-("))
    for part in rest:
        total = spell("-", total, part[2:-1]) if part.startswith("-(") else spell("+", total, part)
    return total


def write_choice(condition: str, a: str, b: str) -> str:
    if condition in (spell("<=", a, b), spell(">=", b, a)):
        return spell("min", a, b)
    if condition in (spell("<=", b, a), spell(">=", a, b)):
        return spell("max", a, b)
    return spell("select", condition, a, b)


def write_division(is_quotient: bool, a: str, b: str) -> str:
    function = "floordiv" if is_quotient else "floormod"
    if b.isdigit():
        return spell(function, a, b)
    flipped = spell(function, a, f"-({b})")
    return spell("select", spell(">", b, "0"), spell(function, a, b), f"-({flipped})" if is_quotient else flipped)


def decide(solver: z3.Solver, predicate: z3.BoolRef, facts: list[z3.BoolRef]) -> z3.BoolRef:
    for truth, denial in ((True, z3.Not(predicate)), (False, predicate)):
        solver.push()
        solver.add(*facts, denial)
        verdict = solver.check()
        solver.pop()
        if verdict == z3.unsat:
            return z3.BoolVal(truth)
    return predicate


def simplify(solver: z3.Solver, node: Node, assumptions: list[Node]) -> tuple[str | None, float]:
    term, facts = encode(node), [encode(assumption) for assumption in assumptions]
    start = time.perf_counter()
    result = z3.simplify(term)
    if node.type == "bool" and not z3.is_true(result) and not z3.is_false(result):
        result = decide(solver, result, facts)
    seconds = time.perf_counter() - start
    try:
        return Writer().text_of(result), seconds
    except TooLongError:
        return None, seconds


def main() -> None:
    solver = z3.SimpleSolver()
    solver.set(rlimit=MOST_WORK, timeout=MOST_MILLISECONDS)
    serve(functools.partial(simplify, solver), (z3.Z3Exception,))


if __name__ == "__main__":
    main()
