"""Options that would do nothing, and outputs that would destroy an input."""

import json
import subprocess

from tool_case import TOOL, ToolCase, main

TYPED = "function f (float32 x[4], float32 y[4], int32 n) {\n  for (i, 0, 4) { y[i] = x[i] + y[i] }\n}\n"
RULE = "rule sum_of_extremes(x: int, y: int): min(x, y) + max(x, y) => x + y\n"


def lines(*queries: dict[str, object]) -> str:
    return "".join(json.dumps(query) + "\n" for query in queries)


class Types(ToolCase):
    def test_a_name_that_no_input_has(self) -> None:
        self.write("k.ir", "y[0] = x\n")
        commands = (["simplify", "x"], ["prove", "x == x"], ["equiv", "-e", "x", "x"], ["equiv", "k.ir", "k.ir"])
        for words in (*commands, ["k.ir"], ["run", "k.ir", "--device=interpreter"]):
            message = self.rejects(*words, "--type", "X=float32")
            self.assertRegex(message, r"^<--type>:1:1: error: .* named 'X'; did you mean 'x'\?\nX=float32\n")

    def test_one_of_several_inputs_is_enough(self) -> None:
        self.write("a.ir", "y[0] = a - a\n")
        self.write("b.ir", "y[0] = b - b\n")
        self.assertEqual(self.tool("a.ir", "b.ir", "--type=a=int32", "--type=b=int32").stdout, "y[0] = 0\n" * 2)
        self.tool("equiv", "-e", "0", "w - w", "--type", "w=int64")

    def test_every_place_where_a_name_can_stand(self) -> None:
        self.tool("simplify", "x", "--assume", "x < n", "--type", "n=int64")
        self.tool("-", "--type", "n=int64", "--type", "A=float32[n]", stdin="A[0] = 1.0f\n")
        for text in (
            "A__reduce_init[0] = 0",
            "B[0] = A[Ramp(i, 1, 4)]",
            "poke(get_addr(A[0]))",
            "poke(Tensor(A, [4]))",
            "function f (_A) { poke() }",
        ):
            self.tool("-", "--type", "A=float32", stdin=text + "\n")

    def test_a_header_may_not_contradict_it(self) -> None:
        self.write("k.ir", TYPED)
        for given in ("n=int64", "x=float16", "_x=float16", "x=float32[5]", "x=float32[2,2]", "n=int32[4]"):
            self.assertRegex(self.rejects("k.ir", "--type", given), r"^k\.ir:1:1: error: this header declares")
        for given in ("n=int32", "x=float32", "x=float32[4]"):
            self.tool("k.ir", "--type", given)

    def test_nor_may_a_local_declaration(self) -> None:
        self.write("k.ir", TYPED)
        self.assertIn("declares 'i' itself", self.rejects("k.ir", "--type", "i=int64"))
        self.tool("k.ir", "--type", "i=int32")

    def test_nor_may_another_type(self) -> None:
        self.assertIn("two types", self.rejects("simplify", "x", "--type=x=float32", "--type=x=int32"))
        self.tool("simplify", "x", "--type=x=float32", "--type=x=float32")
        self.assertIn("two types", self.rejects("-", "--type=A=int8", "--type=_A=int32", stdin="A[0] = 1\n"))

    def test_a_handle_names_its_buffer(self) -> None:
        self.write("k.ir", "function f (_A, _B) { B[0] = A[0] - A[0] }\n")
        self.assertIn("B[0] = 0", self.tool("k.ir", "--type", "_A=int32").stdout)
        done = self.tool("run", "k.ir", "--device=interpreter", "--type=_A=int32[3]", "--type=_B=int64[2]")
        self.assertRegex(done.stdout, r"^int64 B\[2\] = ")

    def test_an_underscore_may_be_part_of_a_name(self) -> None:
        both = self.tool("-", "--type", "_A=int32", stdin="B[0] = _A[0] - _A[0]\nB[1] = A[0] - A[0]\n").stdout
        self.assertEqual(both, "B[0] = 0\nB[1] = (A[0] - A[0])\n")
        self.rejects("-", "--type", "A=int32", stdin="B[0] = _A[0]\n")


class Assumptions(ToolCase):
    def test_one_that_bears_on_nothing(self) -> None:
        done = self.tool("simplify", "max(x, 0)", "--assume", "X >= 0")
        self.assertRegex(
            done.stderr, r"^tc-rewrite: warning: --assume 'X >= 0' bears on nothing.*did you mean 'x'\?\n$"
        )
        self.assertIn("max", done.stdout)
        self.assertIn("'i' is local", self.tool("-", "--assume", "i < 2", stdin=TYPED).stderr)

    def test_one_that_bears_through_another_or_on_one_input(self) -> None:
        self.assertEqual(self.tool("prove", "x > 0", "--assume", "m > 0", "--assume", "x > m").stderr, "")
        self.write("k.ir", TYPED)
        self.assertEqual(self.tool("-", "k.ir", "--assume", "n > 0", stdin="a[0] = 1\n").stderr, "")


class Batches(ToolCase):
    def batch(self, text: str, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.tool("simplify", "--batch", "-", *words, stdin=text, status=status)

    def test_an_option_needs_one_line_that_uses_it(self) -> None:
        text = lines({"expr": "x"}, {"expr": "y"}, {"expr": "z"})
        for jobs in ("-j1", "-j3"):
            self.assertEqual(self.batch(text, jobs, "--type=y=int64", "--assume=z > 0").stderr, "")
            self.assertIn("did you mean 'y'", self.batch(text, jobs, "--type=Y=int64", status=1).stderr)
            self.assertIn("bears on nothing", self.batch(text, jobs, "--assume=w > 0").stderr)

    def test_a_misspelled_field(self) -> None:
        slips = {"type": "types", "Types": "types", "assumes": "assume", "asume": "assume", "assumptions": "assume"}
        for key, intended in (slips | {"ID": "id"}).items():
            reply = json.loads(self.batch(lines({"expr": "x", key: {}}), status=1).stdout)
            self.assertIn(f"no field '{key}'; did you mean '{intended}'?", reply["error"])
        self.assertIn("did you mean 'expr'", self.batch(lines({"expression": "x"}), status=1).stdout)

    def test_other_fields_and_spare_types_are_ignored(self) -> None:
        extra = {key: "y" for key in ("reference", "kind", "source", "exp", "expected", "idx", "time", "expr_before")}
        done = self.batch(lines({"expr": "x - x", "types": {"n": "int64"}, "assume": ["m > 0"], **extra}))
        self.assertEqual((json.loads(done.stdout)["result"], done.stderr), ("0", ""))

    def test_a_type_in_the_wrong_case(self) -> None:
        self.assertIn("did you mean 'x'", self.batch(lines({"expr": "x", "types": {"X": "bool"}}), status=1).stdout)
        self.batch(lines({"expr": "x", "types": {"X": "bool", "x": "int32"}}))


class Overwriting(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.ir", TYPED)

    def refuses(self, *words: str) -> None:
        before = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        self.assertIn("which is an input", self.rejects(*words, status=2))
        self.assertEqual({path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}, before)

    def test_ir_may_replace_ir(self) -> None:
        for words in ([], ["--diff"]):
            self.write("k.ir", "a[x - x] = 1\n")
            self.tool("k.ir", "-o", "k.ir", *words)
            self.assertEqual((self.folder / "k.ir").read_text(), "a[0] = 1\n")

    def test_nothing_else_may(self) -> None:
        for kind in ("dot", "egraph-json", "llvm", "asm", "obj", "header", "cuda", "ptx"):
            self.refuses("k.ir", "--emit=" + kind, "-o", "k.ir")

    def test_logs_rules_and_costs(self) -> None:
        self.write("run.log", "I0101 00:00:00.000000 1 lower.cc:1] After lowering:\n" + TYPED)
        self.refuses("--from-log", "run.log", "-o", "run.log")
        self.write("top.rules", 'include "middle.rules"\n')
        self.write("middle.rules", 'include "bottom.rules"\n')
        self.write("bottom.rules", RULE)
        for name in ("top.rules", "middle.rules", "bottom.rules"):
            self.refuses("k.ir", "--rules", "top.rules", "-o", name)
        self.write("my.cost", "")
        self.refuses("k.ir", "--cost", "my.cost", "--diff", "-o", "my.cost")

    def test_other_names_of_the_file(self) -> None:
        (self.folder / "soft").symlink_to("k.ir")
        (self.folder / "hard").hardlink_to(self.folder / "k.ir")
        (self.folder / "here").symlink_to(".")
        for name in ("soft", "hard", "./k.ir", "here/k.ir", str(self.folder / "k.ir")):
            self.refuses("k.ir", "--emit=header", "-o", name)
            self.refuses(name, "--emit=header", "-o", "k.ir")

    def test_a_file_on_standard_input(self) -> None:
        path = self.folder / "k.ir"
        with path.open() as file:
            done = subprocess.run(
                [TOOL, "-", "--emit=header", "-o", path], stdin=file, capture_output=True, check=False
            )
        self.assertEqual((done.returncode, path.read_text()), (2, TYPED))

    def test_a_device_is_no_file_to_lose(self) -> None:
        self.tool("k.ir", "--rules", "/dev/null", "-o", "/dev/null")

    def test_arrays(self) -> None:
        run = ["run", "k.ir", "--device=interpreter"]
        self.tool(*run, "--out", ".")
        for argument in ("x=y.npy", "y=y.npy"):
            for folder in (".", "new/.."):
                self.refuses(*run, "--arg", argument, "--out", folder)
        self.tool(*run, "--arg", "y=y.npy", "--out", "next")
        (self.folder / "y.npy").rename(self.folder / "x.npy")
        self.tool(*run, "--arg", "x=x.npy", "--out", ".")


if __name__ == "__main__":
    main()
