"""Kernels with schedules of them, right and wrong, for test_equiv_schedules.py."""

import re
from typing import NamedTuple


class Family(NamedTuple):
    """Bodies under one header. All of `right` do what `plain` does, and the other way round. None of `wrong` does."""

    header: str
    plain: str
    right: dict[str, str]
    wrong: dict[str, str]

    def text(self, body: str) -> str:
        """`;` and braces break lines."""
        return f"function f ({self.header})\n{{\n" + re.sub(r"\s*([{}])\s*|; ", r"\n\1\n", body) + "\n}\n"


def bump(i: str) -> str:
    return f"y[{i}] = y[{i}] + x[{i}]"


def add(i: str, j: str) -> str:
    return f"y[{i}, {j}] = y[{i}, {j}] + x[{j}, {i}]"


def flat(i: str, j: str) -> str:
    return f"y[({i}) * N + {j}] = y[({i}) * N + {j}] + x[({j}) * M + {i}]"


def down(i: str, j: str) -> str:
    return f"y[{i}, {j}] = y[{i} - 1, {j}] + y[{i}, {j} - 1]"


def skewed(i: str, j: str) -> str:
    return f"y[{i}, {j}] = y[{i} - 1, {j} + 1] * 0.5f"


def clear(i: str, j: str) -> str:
    return f"c[{i}, {j}] = 0.0f"


def mac(i: str, j: str, k: str) -> str:
    return f"c[{i}, {j}] = c[{i}, {j}] + a[{i}, {k}] * b[{k}, {j}]"


def row(i: str, loops: str = "for (k, 0, N) { s[0] = s[0] + x[ROW, k] }") -> str:
    return f"float32 s[1]; s[0] = 0.0f; {loops} y[ROW] = s[0]".replace("ROW", i)


def total(i: str, j: str) -> str:
    return f"s[0] = s[0] + x[{i}, {j}]"


def swap(i: str) -> str:
    return f"float32 t = x[{i}]; x[{i}] = y[{i}]; if (t > 0.0f) {{ y[{i}] = t }}"


def conv(i: str, r: str) -> str:
    return f"y[{i}] = y[{i}] + x[({i}) * 2 + {r}] * w[{r}]"


def nest(loops: str, body: str, guard: str = "") -> str:
    """`loops` is as in `i, 0, N | j, 0, M`."""
    body = f"if ({guard}) {{ {body} }}" if guard else body
    for loop in reversed(loops.split(" | ")):
        kind, _, head = loop.rpartition(": ")
        body = f"{kind} for ({head}) {{ {body} }} ".lstrip()
    return body


OK, IO, JO = "o * 8 + k", "io * 4 + ii", "jo * 8 + ji"
TILES = "io, 0, (M + 3) / 4 | jo, 0, (N + 7) / 8"
INSIDE = f"{IO} < M and {JO} < N"

FAMILIES = {
    "vector": Family(
        "float32 x[N], float32 y[N], int64 N",
        nest("i, 0, N", bump("i")),
        {
            "guard": nest("o, 0, (N + 7) / 8 | k, 0, 8", bump(OK), f"{OK} < N"),
            "let": nest("o, 0, N / 8 + 1 | k, 0, 8", f"int64 i = {OK}; if (i < N) {{ {bump('i')} }}"),
            "min": nest("o, 0, (N + 7) / 8 | k, 0, min(8, N - o * 8)", bump(OK)),
            "from the corner": nest("o, 0, (N + 7) / 8 | i, o * 8, min(o * 8 + 8, N)", bump("i")),
            "tail": nest("o, 0, N / 8 | k, 0, 8", bump(OK)) + nest("t, N / 8 * 8, N", bump("t")),
            "tail from 0": nest("o, 0, N / 8 | k, 0, 8", bump(OK)) + nest("t, 0, N % 8", bump("N - N % 8 + t")),
            "shifts": nest("o, 0, (N + 7) >> 3 | k, 0, 8", bump("(o << 3) + k"), "(o << 3) + k < N"),
            "masked tail": nest("o, 0, N >> 3 | k, 0, 8", bump(OK)) + nest("t, N & ~7, N", bump("t")),
            "twice": nest("p, 0, (N + 31) / 32 | o, 0, 4 | k, 0, 8", bump(f"p * 32 + {OK}"), f"p * 32 + {OK} < N"),
            "strided": nest("k, 0, 8 | o, 0, (N + 7) / 8", bump(OK), f"{OK} < N"),
            "four parts": nest(
                "p, 0, 4 | k, 0, (N + 3) / 4", bump("p * ((N + 3) / 4) + k"), "p * ((N + 3) / 4) + k < N"
            ),
            "parallel": nest("parallel: o, 0, (N + 7) / 8 | vectorize[8]: k, 0, 8", bump(OK), f"{OK} < N"),
            "unrolled": nest("o, 0, N / 2", f"{bump('2 * o')}; {bump('2 * o + 1')}")
            + f"if (N % 2 == 1) {{ {bump('N - 1')} }}",
            "versions": nest(
                "o, 0, (N + 7) / 8",
                f"if (o * 8 + 8 <= N) {{ {nest('k, 0, 8', bump(OK))} }} else {{ {nest('k, 0, N - o * 8', bump(OK))} }}",
            ),
            "backward": nest("i, 0, N", bump("N - 1 - i")),
        },
        {
            "no tail": nest("o, 0, N / 8 | k, 0, 8", bump(OK)),
            "no tail past one tile": nest("o, 0, max(N / 256, 1) | k, 0, 256", bump("o * 256 + k"), "o * 256 + k < N"),
            "no guard": nest("o, 0, (N + 7) / 8 | k, 0, 8", bump(OK)),
            "one too many": nest("o, 0, (N + 7) / 8 | k, 0, 8", bump(OK), f"{OK} <= N"),
            "rounds up too little": nest("o, 0, (N + 62) / 64 | k, 0, 64", bump("o * 64 + k"), "o * 64 + k < N"),
            "overlapping tiles": nest("o, 0, (N + 7) / 8 | k, 0, 9", bump(OK), f"{OK} < N"),
            "tail twice": nest("o, 0, N / 64 | k, 0, 64", bump("o * 64 + k")) + nest("t, N / 128 * 128, N", bump("t")),
            "load before the guard": nest(
                "o, 0, (N + 7) / 8 | k, 0, 8", f"float32 u = x[{OK}]; if ({OK} < N) {{ {bump(OK)} }}"
            ),
            "racing load": nest("parallel: i, 0, N", f"float32 u = y[N - 1 - i]; {bump('i')}"),
            "new assumption": nest("o, 0, (N + 7) / 8 | k, 0, 8", f"assume (o < 100); {bump(OK)}", f"{OK} < N"),
            "capped": nest("i, 0, min(N, 100000)", bump("i")),
        },
    ),
    "symbolic factor": Family(
        "float32 x[N], float32 y[N], int64 N, int64 T",
        "assume (T >= 1 and T <= 1024); " + nest("i, 0, N", bump("i")),
        {
            "guard": "assume (T >= 1 and T <= 1024); "
            + nest("o, 0, (N + T - 1) / T | k, 0, T", bump("o * T + k"), "o * T + k < N"),
            "tail": "assume (T >= 1 and T <= 1024); "
            + nest("o, 0, N / T | k, 0, T", bump("o * T + k"))
            + nest("t, N / T * T, N", bump("t")),
        },
        {"no tail": nest("o, 0, N / T | k, 0, T", bump("o * T + k"))},
    ),
    "multiple": Family(
        "float32 x[N], float32 y[N], int32 N",
        "assume (N % 48 == 0); " + nest("i, 0, N", bump("i")),
        {"no guard": "assume (N % 48 == 0); " + nest("o, 0, N / 8 | k, 0, 8", bump(OK))},
        {"no factor": nest("o, 0, N / 32 | k, 0, 32", bump("o * 32 + k"))},
    ),
    "matrix": Family(
        "float32 x[N, M], float32 y[M, N], int64 M, int64 N",
        nest("i, 0, M | j, 0, N", add("i", "j")),
        {
            "interchange": nest("j, 0, N | i, 0, M", add("i", "j")),
            "swapped names": nest("i, 0, N | j, 0, M", add("j", "i")),
            "fuse": nest("f, 0, M * N", add("f / N", "f % N")),
            "fuse columns": nest("f, 0, M * N", add("f - f / M * M", "f / M")),
            "fuse and split": nest(
                "o, 0, (M * N + 7) / 8 | k, 0, 8", add(f"({OK}) / N", f"({OK}) % N"), f"{OK} < M * N"
            ),
            "tiles": nest(f"{TILES} | ii, 0, 4 | ji, 0, 8", add(IO, JO), INSIDE),
            "min tiles": nest(f"{TILES} | ji, 0, min(8, N - jo * 8) | ii, 0, min(M - io * 4, 4)", add(IO, JO)),
            "fused tiles": nest(
                "t, 0, (M + 3) / 4 * ((N + 7) / 8) | ii, 0, 4 | ji, 0, 8",
                f"int64 io = t / ((N + 7) / 8); int64 jo = t % ((N + 7) / 8); if ({INSIDE}) {{ {add(IO, JO)} }}",
            ),
            "two tails": nest("io, 0, M / 4 | jo, 0, N / 8 | ii, 0, 4 | ji, 0, 8", add(IO, JO))
            + nest("i, 0, M / 4 * 4 | j, N / 8 * 8, N", add("i", "j"))
            + nest("i, M / 4 * 4, M | j, 0, N", add("i", "j")),
        },
        {
            "wrong radix": nest("f, 0, M * N", add("f / M", "f % M")),
            "corner twice": nest("io, 0, M / 4 | jo, 0, N / 8 | ii, 0, 4 | ji, 0, 8", add(IO, JO))
            + nest("i, 0, M | j, N / 8 * 8, N", add("i", "j"))
            + nest("i, M / 4 * 4, M | j, 0, N", add("i", "j")),
            "half a guard": nest(f"{TILES} | ii, 0, 4 | ji, 0, 8", add(IO, JO), f"{IO} < M"),
        },
    ),
    "cube": Family(
        "float32 x[A, B, C], float32 y[A, B, C], int64 A, int64 B, int64 C",
        nest("a, 0, A | b, 0, B | c, 0, C", bump("a, b, c")),
        {
            "fuse": nest("f, 0, A * B * C", bump("f / C / B, f % (B * C) / C, f % C")),
            "fuse and split": nest(
                "o, 0, (A * B * C + 7) / 8 | k, 0, 8",
                f"int64 f = {OK}; if (f < A * B * C) {{ {bump('f / (B * C), f / C % B, f % C')} }}",
            ),
        },
        {"wrong digit": nest("f, 0, A * B * C", bump("f / (B * C), f % B, f % C"))},
    ),
    "scatter": Family(
        "float32 x[N], float32 y[N], int32 d[N], int64 N",
        nest("i, 0, N", "y[d[i]] = x[i]"),
        {"split": nest("o, 0, (N + 7) / 8 | k, 0, 8", f"y[d[{OK}]] = x[{OK}]", f"{OK} < N")},
        {"strided": nest("k, 0, 8 | o, 0, (N + 7) / 8", f"y[d[{OK}]] = x[{OK}]", f"{OK} < N")},
    ),
    "square": Family(
        "float32 x[20, 20], float32 y[20, 20]",
        nest("i, 0, 20 | j, 0, 20", add("i", "j")),
        {
            "interchange": nest("j, 0, 20 | i, 0, 20", add("i", "j")),
            "tiles": nest("io, 0, 5 | jo, 0, 3 | ii, 0, 4 | ji, 0, 8", add(IO, JO), f"{JO} < 20"),
            "fuse": nest("f, 0, 400", add("f / 20", "f % 20")),
        },
        {"short": nest("f, 0, 399", add("f / 20", "f % 20"))},
    ),
    "flat": Family(
        "float32 x[M * N], float32 y[M * N], int64 M, int64 N",
        "assume (M >= 1 and N >= 1); " + nest("i, 0, M | j, 0, N", flat("i", "j")),
        {
            "interchange": "assume (M >= 1 and N >= 1); " + nest("j, 0, N | i, 0, M", flat("i", "j")),
            "fuse": "assume (M >= 1 and N >= 1); " + nest("f, 0, M * N", "y[f] = y[f] + x[f % N * M + f / N]"),
            "tiles": "assume (M >= 1 and N >= 1); " + nest(f"{TILES} | ii, 0, 4 | ji, 0, 8", flat(IO, JO), INSIDE),
        },
        {"no transpose": nest("f, 0, M * N", "y[f] = y[f] + x[f]")},
    ),
    "wavefront": Family(
        "float32 y[M, N], int64 M, int64 N",
        nest("i, 1, M | j, 1, N", down("i", "j")),
        {
            "interchange": nest("j, 1, N | i, 1, M", down("i", "j")),
            "tiles": nest(
                f"{TILES} | i, max(io * 4, 1), min(io * 4 + 4, M) | j, max(1, jo * 8), min(N, jo * 8 + 8)",
                down("i", "j"),
            ),
        },
        {
            "parallel": nest("i, 1, M | parallel: j, 1, N", down("i", "j")),
            "backward": nest("i, 1, M | j, 1, N", down("i", "(N - j)")),
        },
    ),
    "skewed": Family(
        "float32 y[N, N], int64 N",
        nest("i, 1, N | j, 0, N - 1", skewed("i", "j")),
        {"split": nest("i, 1, N | jo, 0, (N + 6) / 8 | ji, 0, 8", skewed("i", JO), f"{JO} < N - 1")},
        {
            "interchange": nest("j, 0, N - 1 | i, 1, N", skewed("i", "j")),
            "tiles": nest("jo, 0, (N + 6) / 8 | i, 1, N | ji, 0, 8", skewed("i", JO), f"{JO} < N - 1"),
        },
    ),
    "triangle": Family(
        "float32 x[N, N], float32 y[N, N], int64 N",
        nest("i, 0, N | j, i, N", add("i", "j")),
        {"interchange": nest("j, 0, N | i, 0, j + 1", add("i", "j"))},
        {"no diagonal": nest("j, 0, N | i, 0, j", add("i", "j"))},
    ),
    "product": Family(
        "float32 a[M, K], float32 b[K, N], float32 c[M, N], int64 M, int64 N, int64 K",
        nest("i, 0, M | j, 0, N", f"{clear('i', 'j')}; " + nest("k, 0, K", mac("i", "j", "k"))),
        {
            "ikj": nest("i, 0, M", nest("j, 0, N", clear("i", "j")) + nest("k, 0, K | j, 0, N", mac("i", "j", "k"))),
            "fuse": nest("f, 0, M * N", f"{clear('f / N', 'f % N')}; " + nest("k, 0, K", mac("f / N", "f % N", "k"))),
            "tiles": nest(
                TILES,
                nest("ii, 0, 4 | ji, 0, 8", clear(IO, JO), INSIDE)
                + nest("o, 0, (K + 7) / 8 | ii, 0, 4 | k, 0, min(8, K - o * 8) | ji, 0, 8", mac(IO, JO, OK), INSIDE),
            ),
        },
        {
            "strided sum": nest(
                "i, 0, M | j, 0, N",
                f"{clear('i', 'j')}; " + nest("k, 0, 8 | o, 0, (K + 7) / 8", mac("i", "j", OK), f"{OK} < K"),
            ),
            "cleared late": nest(
                "i, 0, M", nest("k, 0, K | j, 0, N", mac("i", "j", "k")) + nest("j, 0, N", clear("i", "j"))
            ),
        },
    ),
    "local": Family(
        "float32 x[M, N], float32 y[M], int64 M, int64 N",
        nest("i, 0, M", row("i")),
        {
            "tail": nest("io, 0, M / 4 | ii, 0, 4", row(IO)) + nest("t, M / 4 * 4, M", row("t").replace("s[", "acc[")),
            "strided rows": nest("ii, 0, 4 | io, 0, (M + 3) / 4", row(IO), f"{IO} < M"),
            "split sum": nest(
                "i, 0, M",
                row("i", nest("o, 0, N / 8 | k, 0, 8", total("i", OK)) + nest("t, N / 8 * 8, N", total("i", "t"))),
            ),
        },
        {
            "tail first": nest(
                "i, 0, M",
                row("i", nest("t, N / 8 * 8, N", total("i", "t")) + nest("o, 0, N / 8 | k, 0, 8", total("i", OK))),
            ),
            "shared by threads": "float32 s[1]; " + nest("parallel: i, 0, M", row("i").removeprefix("float32 s[1]; ")),
        },
    ),
    "float sum": Family(
        "float32 x[N, N], float32 s[1], int64 N",
        nest("i, 0, N | j, 0, N", total("i", "j")),
        {"fuse": nest("f, 0, N * N", total("f / N", "f % N"))},
        {"interchange": nest("j, 0, N | i, 0, N", total("i", "j"))},
    ),
    "old value": Family(
        "float32 x[N], float32 y[N], int64 N",
        nest("i, 0, N", swap("i")),
        {"tail": nest("o, 0, N / 8 | k, 0, 8", swap(OK)) + nest("u, N / 8 * 8, N", swap("u"))},
        {
            "loaded late": nest(
                "o, 0, (N + 7) / 8 | k, 0, 8",
                f"x[{OK}] = y[{OK}]; float32 t = x[{OK}]; if (t > 0.0f) {{ y[{OK}] = t }}",
                f"{OK} < N",
            )
        },
    ),
    "window": Family(
        "float32 x[2 * N + 1], float32 w[3], float32 y[N], int64 N",
        nest("i, 0, N | r, 0, 3", conv("i", "r")),
        {
            "taps outside": nest("o, 0, (N + 7) / 8 | r, 0, 3 | k, 0, 8", conv(OK, "r"), f"{OK} < N"),
            "unrolled": nest("i, 0, N", "; ".join(conv("i", r) for r in "012")),
        },
        {"taps backward": nest("i, 0, N", "; ".join(conv("i", r) for r in "210"))},
    ),
    "time steps": Family(
        "float32 x[N], float32 y[N], int64 N",
        nest("t, 0, 10 | i, 0, N", bump("i")),
        {
            "interchange": nest("i, 0, N | t, 0, 10", bump("i")),
            "split": nest("to, 0, 3 | ti, 0, 4 | i, 0, N", bump("i"), "to * 4 + ti < 10"),
        },
        {"no guard": nest("to, 0, 3 | ti, 0, 4 | i, 0, N", bump("i"))},
    ),
}
