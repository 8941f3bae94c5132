"""Asks tc-rewrite and TVM about generated loop nests, and judges their answers by enumeration."""

import itertools
import math
import operator
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import tvm
from markdown_tables import table
from tvm import sym, tirx

import tc_rewrite as tc

QUESTIONS = 200
SIZES = range(1, 13)
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "^": operator.xor,
}

# A name, a number, or (operator, left, right).
Tree = Any
# An int, or an expression of either library.
Term = Any
Span = tuple[float, float]


def build(
    tree: Tree, names: dict[str, Term], number: Callable[[int], Term] = int, least: Callable[..., Term] = min
) -> Term:
    if not isinstance(tree, tuple):
        return names[tree] if isinstance(tree, str) else number(tree)
    left, right = (build(part, names, number, least) for part in tree[1:])
    return least(left, right) if tree[0] == "min" else OPERATORS[tree[0]](left, right)


@dataclass
class Nest:
    """Loops from 0, whose extents are numbers or the size `n`, which is at least 1."""

    extents: dict[str, int | str]

    def values(self, trees: list[Tree], size: int) -> list[tuple[int, ...]]:
        ranges = [range(build(extent, {"n": size})) for extent in self.extents.values()]
        points = ({"n": size, **dict(zip(self.extents, each, strict=True))} for each in itertools.product(*ranges))
        return [tuple(build(tree, point) for tree in trees) for point in points]

    def sizes(self) -> range:
        return SIZES if "n" in self.extents.values() else SIZES[:1]


def scheduled(dice: random.Random, is_symbolic: bool) -> tuple[Nest, list[Tree]]:
    """The axes of a nest after a few splits, fuses, shifts, reversals and swizzles."""
    extents: dict[str, int | str] = {name: dice.choice([2, 3, 4, 6, 8, 16]) for name in "ijk"[: dice.randint(2, 3)]}
    if is_symbolic:
        extents[dice.choice(list(extents))] = "n"
    axes: list[tuple[Tree, Tree]] = list(extents.items())
    for _ in range(dice.randint(1, 4)):
        dice.shuffle(axes)
        index, extent = axes.pop()
        factor = dice.choice([2, 3, 4, 8])
        step = dice.choice(["split", "split", "fuse", "fuse", "fuse", "shift", "reverse", "swizzle", "overlap"])
        if step == "split":
            axes += [(("//", index, factor), ("//", ("+", extent, factor - 1), factor)), (("%", index, factor), factor)]
        elif step in ("fuse", "overlap") and axes:
            outer, outer_extent = axes.pop()
            pitch = extent if step == "fuse" else factor
            axes.append((("+", ("*", outer, pitch), index), ("+", ("*", ("-", outer_extent, 1), pitch), extent)))
        elif step == "swizzle" and axes and extent in (4, 8, 16):
            axes.append((("^", index, ("%", axes[0][0], 4)), extent))
        elif step == "reverse":
            axes.append((("-", ("-", extent, 1), index), extent))
        else:
            axes.append((("+", index, factor), ("+", extent, factor)))
    return Nest(extents), [index for index, _ in axes]


def address(dice: random.Random, axes: list[Tree]) -> Tree:
    total: Tree = dice.choice([0, 0, 1, 4, 6])
    for axis in axes:
        total = ("+", ("*", axis, dice.choice([1, 2, 4, 6, 16, 32])), total)
    return dice.choice([total, total, total, ("//", total, 2), ("%", total, 32), ("min", total, 40)])


class Ours:
    def __init__(self, nest: Nest) -> None:
        self.names = {name: tc.var(name) for name in (*nest.extents, "n")}
        self.loops = [self.names[name] for name in nest.extents]
        self.analyzer = tc.Analyzer(assume=self.names["n"] >= 1)
        for name, extent in nest.extents.items():
            self.analyzer.bind(self.names[name], 0, self.expr(extent))

    def expr(self, tree: Tree) -> Term:
        return build(tree, self.names, tc.const, tc.min)

    def spans(self, tree: Tree, sizes: range) -> Iterator[Span]:
        low, high = self.analyzer.bounds_over(self.expr(tree), self.loops)
        at = tc.Analyzer()
        for size in sizes:
            at.bind(self.names["n"], size)
            least, most = (None if end is None else at.bounds(end).min for end in (low, high))
            yield (-math.inf if least is None else least, math.inf if most is None else most)

    def alignment(self, tree: Tree) -> tuple[int, int]:
        modulus, remainder = self.analyzer.alignment(self.expr(tree))
        return modulus, remainder

    def inverts(self, trees: list[Tree]) -> bool:
        outputs = [tc.var(f"x{k}") for k in range(len(trees))]
        return self.analyzer.inverse([self.expr(tree) for tree in trees], self.loops, outputs) is not None


class Tvm:
    def __init__(self, nest: Nest) -> None:
        self.names = {name: tirx.Var(name, "int32") for name in (*nest.extents, "n")}
        self.loops = {
            self.names[name]: tvm.ir.Range(self.expr(0), self.expr(end)) for name, end in nest.extents.items()
        }
        self.analyzer = sym.Analyzer()
        self.analyzer.update(self.names["n"], sym.ConstIntBound(1, 2**31 - 1))
        for var, loop in self.loops.items():
            self.analyzer.bind(var, loop)

    def expr(self, tree: Tree) -> Term:
        return build(tree, self.names, lambda number: tirx.const(number, "int32"), tirx.min)

    def spans(self, tree: Tree, sizes: range) -> Iterator[Span]:
        """The better of the answers for the expression as it is and simplified."""
        sets = {var: sym.IntervalSet(loop.min, loop.extent - 1) for var, loop in self.loops.items()}
        expr = self.expr(tree)
        found = [self.analyzer.int_set(form, sets) for form in (expr, self.analyzer.simplify(expr))]
        for size in sizes:
            at = sym.Analyzer()
            at.bind(self.names["n"], self.expr(size))
            yield (
                max(self.number(at, each.min_value, -math.inf) for each in found),
                min(self.number(at, each.max_value, math.inf) for each in found),
            )

    @staticmethod
    def number(at: sym.Analyzer, end: Term, unknown: float) -> float:
        return unknown if "_inf" in str(end) else getattr(at.simplify(end), "value", unknown)

    def alignment(self, tree: Tree) -> tuple[int, int]:
        expr = self.expr(tree)
        found = [self.analyzer.modular_set(form) for form in (expr, self.analyzer.simplify(expr))]
        return max(((int(each.coeff), int(each.base)) for each in found), key=lambda pair: pair[0] or math.inf)

    def inverts(self, trees: list[Tree]) -> bool:
        indices = [self.expr(tree) for tree in trees]
        return bool(sym.detect_iter_map(indices, self.loops, check_level="bijective", analyzer=self.analyzer).indices)


@dataclass
class Mark:
    """`slack` is 0 for an exact answer, and larger for a looser one."""

    is_sound: bool
    slack: float


def mark_bounds(side: Ours | Tvm, nest: Nest, tree: Tree) -> Mark:
    gaps = []
    for size, (low, high) in zip(nest.sizes(), side.spans(tree, nest.sizes()), strict=True):
        values = [value for (value,) in nest.values([tree], size)]
        gaps += [min(values) - low, high - max(values)]
    return Mark(min(gaps) >= 0, sum(gaps))


def mark_alignment(side: Ours | Tvm, nest: Nest, tree: Tree) -> Mark:
    values = [value for size in nest.sizes() for (value,) in nest.values([tree], size)]
    best = math.gcd(*(value - values[0] for value in values))
    modulus, remainder = side.alignment(tree)
    is_sound = all((value - remainder) % modulus == 0 if modulus else value == remainder for value in values)
    return Mark(is_sound, 0 if modulus == best else 1 / max(modulus, 1))


def kind_of_map(nest: Nest, axes: list[Tree]) -> str:
    images = [nest.values(axes, size) for size in nest.sizes()]
    if any(len(set(image)) < len(image) for image in images):
        return "not one-to-one"
    boxes = [math.prod(max(axis) - min(axis) + 1 for axis in zip(*image, strict=True)) for image in images]
    return "onto a box" if boxes == [len(image) for image in images] else "with gaps"


def report() -> str:
    dice = random.Random(0)
    rows: dict[str, Counter[str]] = {}

    def count(row: str, ours: Mark, theirs: Mark) -> None:
        are_sound = ours.is_sound and theirs.is_sound
        rows.setdefault(row, Counter()).update(
            {
                "Asked": 1,
                "Ours exact": int(ours.is_sound and ours.slack == 0),
                "TVM's exact": int(theirs.is_sound and theirs.slack == 0),
                "Ours tighter": int(are_sound and ours.slack < theirs.slack),
                "TVM's tighter": int(are_sound and theirs.slack < ours.slack),
                "Ours wrong": int(not ours.is_sound),
                "TVM's wrong": int(not theirs.is_sound),
            }
        )

    for number in range(QUESTIONS):
        is_symbolic = number % 2 == 1
        nest, axes = scheduled(dice, is_symbolic)
        tree = address(dice, axes)
        sides = Ours(nest), Tvm(nest)
        sizes = "symbolic" if is_symbolic else "constant"
        count(f"Bounds, {sizes} sizes", *(mark_bounds(side, nest, tree) for side in sides))
        count("Alignment", *(mark_alignment(side, nest, tree) for side in sides))
        kind = kind_of_map(nest, axes)
        is_right = [side.inverts(axes) == (kind != "not one-to-one") for side in sides]
        count(f"Index maps, {kind}", *(Mark(right or kind != "not one-to-one", int(not right)) for right in is_right))
    columns = list(rows["Alignment"])
    return table(["Question", *columns], [[row, *(str(rows[row][name]) for name in columns)] for row in sorted(rows)])
