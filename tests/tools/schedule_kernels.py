"""Kernels for the tests of scheduling: a few usual ones, and random nests whose trips may depend on each other."""

import random

PRODUCT = """\
function product (float32 a[M, K], float32 b[N, K], float32 c[M, N], int64 M, int64 N, int64 K)
{
  for (i, 0ll, M) {
    for (j, 0ll, N) {
      c[i, j] = 0.0f
      for (k, 0ll, K) { c[i, j] = c[i, j] + a[i, k] * b[j, k] }
    }
  }
}
"""

SOFTMAX = """\
function softmax (float32 x[M, N], float32 y[M, N], int64 M, int64 N)
{
  for (i, 0ll, M) {
    float32 sum[1]
    sum[0] = 0.0f
    for (k, 0ll, N) {
      y[i, k] = x[i, k] * x[i, k]
      sum[0] = sum[0] + y[i, k]
    }
    float32 scale = 1.0f / sum[0]
    for (k, 0ll, N) { y[i, k] = y[i, k] * scale }
  }
}
"""

CONVOLUTION = """\
function convolution (float32 x[7, 9], float32 w[19, 7, 3], float32 y[19, 9])
{
  for (f, 0, 171) {
    y[f / 9, f % 9] = 0.0f
    for (g, 0, 21) {
      int32 at = f % 9 + g % 3 - 1
      y[f / 9, f % 9] = y[f / 9, f % 9] + select(at >= 0 and at < 9, x[g / 3, at], 0.0f) * w[f / 9, g / 3, g % 3]
    }
  }
}
"""

COLUMNS = """\
function columns (float32 x[40, 30], float32 y[40, 30])
{
  for (j, 0, 29) {
    for (i, 1, 40) { y[i, j] = x[i, j] + SOURCE }
  }
}
"""


def random_nest(seed: int) -> str:
    """Reductions in two loops, over buffers that it also writes. Every index lies below 48, for n up to 40."""
    draw = random.Random(seed)
    element = draw.choice(["float32"] * 5 + ["float64", "float16", "int16"])

    def index(names: list[str]) -> str:
        name = draw.choice(names)
        return draw.choice([name] * 6 + [f"{name} + 1", f"{name} / 2", f"44 - {name}", "3"])

    def load(names: list[str], buffers: str = "aabb") -> str:
        last = [names[-1], draw.choice(names[:-1] or names)]
        draw.shuffle(last)
        cell = f"{draw.choice(buffers)}[{index(last[:1])}, {index(last[1:])}]"
        return f"select({draw.choice(names)} % 3 != 1, {cell}, a[0, 0])" if draw.random() < 0.15 else cell

    def loop(name: str, body: list[str], ends: list[str]) -> str:
        return f"for ({name}, {draw.choice([0, 0, 0, 2])}, {draw.choice(ends)}) {{\n" + "\n".join(body) + "\n}"

    def reduction(cell: str, names: list[str]) -> str:
        inner = [*names, "k"]
        term = f"{load(inner)} * {load(inner, 'aaaabbbc')}"
        body = [draw.choice([f"{cell} = {cell} + {term}"] * 3 + [f"{cell} = max({term}, {cell})"])]
        if draw.random() < 0.25:
            body.insert(draw.randrange(2), f"d[{index(names)}, {index(['k'])}] = {load(inner, 'abd')}")
        if draw.random() < 0.15:
            body = [f"if ({draw.choice(inner)} > 4) {{\n" + "\n".join(body) + "\n}"]
        return loop("k", body, ["n", "19", "24", "37", names[-1]])

    names = ["i", "j"][: draw.choice([1, 2, 2])]
    target = f"c[{index(names[:1])}, {index(names[-1:])}]"
    if draw.random() < 0.5:
        body = [draw.choice(["", *[f"{target} = {load(names)}"] * 2]), reduction(target, names)]
    else:
        body = [f"{element} s[1]", f"s[0] = {load(names)}", reduction("s[0]", names), f"{element} t = s[0]"]
        if draw.random() < 0.4:
            body.append(reduction("s[0]", names))
        body.append(f"{target} = s[0] + t")
    for name in reversed(names):
        body = [loop(name, body, ["n", "n", "5", "16", "27", "40"])]
    buffers = ", ".join(f"{element} {name}[48, 48]" for name in "abcd")
    return f"function f ({buffers}, int32 n)\n{{\nassume (n <= 40)\n{body[0]}\n}}\n"
