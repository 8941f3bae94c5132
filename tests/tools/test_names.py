"""Names and strings from the input stay names and strings in all that is generated, as real compilers read it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from tool_case import ToolCase, main

AWKWARD = """new threadIdx main exp expf memset malloc a.b a_b a::b class NULL NAN M_PI M_PI_ errno linux I _
    INT32_MAX __global__ _Bool restrict float4 uint tc std printf cudaFree WARP_SZ x.y.z float_
    atomicAdd"""
NAMES = AWKWARD.split()
TYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
]
# The IR reads these as C or Python does, so they are no names.
C_RESERVED = re.compile(
    r"char|short|int|long|(un)?signed|float|double|(u?int\d+|b?float\d+|s?size|ptrdiff|u?intptr)_t"
    r"|_Float16|__half|(__)?nv_bfloat16|not|True|False"
)
STANDARD_HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ["assert", "errno", "math", "stdio", "stdlib", "string", "time"]
)
STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")


def kernel_with(name: str) -> str:
    """Has `name` for a function, a buffer, a scalar and loop variables. Each function leaves 7 in its buffer."""
    return f"""function {name} (float32 {name}[1], float32 value) {{
  {name}[0] = exp(value - value) * value
}}
function scalar_{NAMES.index(name)} (float32 out[1], float32 {name}) {{
  float32 given = {name}
  for ({name}, 0, 1) {{ for ({name}, 0, 1) {{ for ({name}, 1, 2) {{ out[0] = given * float32({name}) }} }} }}
}}
"""


def crowded_kernel() -> str:
    """Has all the names side by side."""
    total = " + ".join(f"{name} * {i}" for i, name in enumerate(NAMES))
    return f"function all (int32 out[1], {', '.join(f'int32 {name}' for name in NAMES)}) {{\nout[0] = {total}\n}}\n"


class Compiling(ToolCase):
    def program(self, *names: str) -> str:
        for name in names:
            if path := shutil.which(name, path=os.environ["PATH"] + ":/usr/local/cuda/bin"):
                return path
        return self.skipTest(f"needs {names[0]}")

    def call(self, *words: str | Path) -> str:
        done = subprocess.run(words, capture_output=True, text=True, cwd=self.folder, check=False)
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stdout}{done.stderr[:4000]}")
        return done.stdout


class Header(Compiling):
    def build(self, text: str) -> list[str]:
        """Makes k.h and k.o, requires that they agree, and returns the declared names."""
        self.needs_llvm()
        self.tool("-", "--emit=header", "-o", "k.h", stdin=text)
        self.tool("-", "--emit=obj", "-o", "k.o", stdin=text)
        declared = re.findall(r"^void (\w+)\(", (self.folder / "k.h").read_text(), re.MULTILINE)
        defined = self.call(self.program("nm"), "--defined-only", "--extern-only", "-j", "k.o").split()
        self.assertCountEqual(declared, defined)
        return declared

    def run_in_c_and_cxx(self, body: str) -> None:
        includes = f'{STANDARD_HEADERS}#include "k.h"\n#include "k.h"\n'
        self.write("main.c", f"{includes}int main(void) {{\n{body}\nreturn 0;\n}}\n")
        for compiler in (self.program("gcc"), self.program("clang-19", "clang")):
            for language in (("-xc", "-std=gnu99"), ("-xc++", "-std=c++20")):
                self.call(compiler, *STRICT, *language, "main.c", "-xnone", "k.o", "-lm", "-o", "main")
                self.call("./main")

    def test_declares_a_kernel(self) -> None:
        text = "function GEMM (float32 x[S0, 4], float16 y[2], int64 S0) {\ny[0] = x[0, 0]\n}\nfunction nothing () {\n}"
        header = self.tool("-", "--emit=header", stdin=text).stdout
        self.assertIn("/* function GEMM (float32 x[S0, 4], float16 y[2], int64 S0) */\n", header)
        self.assertIn("void GEMM(const float* x, uint16_t* y, int64_t S0);\n", header)
        self.assertIn("void nothing(void);\n", header)

    def test_awkward_names_link_and_run(self) -> None:
        symbols = self.build("".join(map(kernel_with, NAMES)) + crowded_kernel())
        self.assertEqual([symbols[2 * NAMES.index(name)] for name in ("a_b", "a.b", "exp")], ["a_b", "a_b_1", "exp_"])
        calls = "".join(f"{{ float r = 0; {symbol}(&r, 7); assert(r == 7); }}\n" for symbol in symbols[:-1])
        numbers = range(len(NAMES))
        self.run_in_c_and_cxx(
            f"{calls}int32_t r; all(&r, {', '.join(map(str, numbers))}); assert(r == {sum(i * i for i in numbers)});"
        )

    def test_every_type_is_passed_as_the_object_expects(self) -> None:
        self.build("".join(f"function put_{t} ({t} a[2], {t} v) {{\na[1] = v\n}}\n" for t in TYPES))
        header = (self.folder / "k.h").read_text()
        body = ""
        for name, element, scalar in re.findall(r"void (\w+)\((\w+)\* a, (\w+) v\)", header):
            body += (
                f"{{ {element} a[2] = {{0, 0}}; {scalar} v; memset(&v, {1 if scalar == 'bool' else 0xC1}, sizeof v);"
            )
            body += f" {name}(a, v); assert(a[0] == 0 && memcmp(&a[1], &v, sizeof *a) == 0); }}\n"
        self.assertEqual(body.count("\n"), len(TYPES))
        self.run_in_c_and_cxx(body)

    def test_two_headers_go_together(self) -> None:
        self.tool("-", "--emit=header", "-o", "first.h", stdin="function f (float16 v) {\n}")
        self.tool("-", "--emit=header", "-o", "second.h", stdin="function g (float16 v) {\n}")
        self.write("main.c", '#include "first.h"\n#include "second.h"\nvoid h(tc_float16 v) { f(v); g(v); }\n')
        self.call(self.program("gcc"), *STRICT, "-fsyntax-only", "main.c")


class Cuda(Compiling):
    def test_nvrtc_compiles_awkward_names(self) -> None:
        self.needs_nvrtc()
        ptx = self.tool("-", "--emit=ptx", stdin="".join(map(kernel_with, NAMES)) + crowded_kernel()).stdout
        self.assertEqual(len(set(re.findall(r"\.entry (\w+)", ptx))), 2 * len(NAMES) + 1)

    def test_nvcc_compiles_every_name_in_its_own_headers(self) -> None:
        nvcc = self.program("nvcc")
        self.write("empty.cu", "")
        macros = re.findall(r"#define (\w+)", self.call(nvcc, "-E", "-Xcompiler", "-dM", "empty.cu"))
        words = re.findall(r"\b[A-Za-z]\w*", re.sub(r"(?m)^#.*", "", self.call(nvcc, "-E", "empty.cu")))
        taken = {*TYPES, *NAMES, *["true", "false", "inf", "nan", "and", "or", "else", "const", "void", "string"]}
        names = sorted(name for name in {*macros, *words} - taken if not C_RESERVED.fullmatch(name))
        self.write("k.ir", "".join(f"function {name} (int8 {name}) {{\n}}\n" for name in names))
        self.tool("-O0", "k.ir", "--emit=cuda", "-o", "all.cu")
        self.call(nvcc, "--cuda", "all.cu")
        self.tool("-", "--emit=cuda", "-o", "k.cu", stdin="".join(map(kernel_with, NAMES)) + crowded_kernel())
        self.call(nvcc, "-c", "k.cu")


class Strings(Compiling):
    TEXT = r"""// */ #error ??/ \
function f (float32 A[4]) {
  for (i, 0, 4) {
    ScheduleBlock(a*/b"*/ #error \"/*) {
      attrs(k:"*/ #error \, j:<b>&amp;\N\)
      A[i + 0] = 1.0f  // \
      A[0] = 2.0f
    }
  }
}
"""
    CALL = 'B[x + 0] = say("\\N <b>&amp; \\u00 \t\x7f é \\", y * 1) + 0\n'
    FILE = os.fsdecode(b'a"b\\\n*?\xff&lt;\\')

    def test_cuda_and_the_header(self) -> None:
        path = self.write(self.FILE, self.TEXT)
        self.tool(path, "--emit=header", "-o", "k.h")
        self.call(self.program("gcc"), *STRICT, "-std=c99", "-fsyntax-only", "k.h")
        self.needs_nvrtc()
        self.assertIn("1073741824", self.tool(path, "--emit=ptx").stdout)  # The second store's 2.0f.

    def test_json_and_dot(self) -> None:
        path = self.write(self.FILE, self.TEXT + self.CALL)
        self.assertIn("say(", self.tool(path).stdout)
        self.assertGreater(len(json.loads(self.tool(path, "--emit=egraph-json").stdout)["nodes"]), 0)
        self.assertIn("rules", json.loads(self.tool(path, "--stats=json").stderr))
        self.tool(path, "--emit=dot", "-o", "k.dot")
        drawn = json.loads(self.call(self.program("dot"), "-Tjson", "k.dot"))
        texts = [step["text"] for item in drawn["objects"] for step in item.get("_ldraw_", []) if "text" in step]
        self.assertTrue(any('a"b\\?*??&lt;\\:' in text for text in texts), texts)


if __name__ == "__main__":
    main()
