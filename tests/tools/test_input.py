"""Files as people bring them: in logs, with other line ends and encodings, and under other locales."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from unittest import mock

from tool_case import TOOL, ToolCase, main

KERNEL = """// Größe: 尺寸
function f (float32 x[4], float32 y[4])
{
  for (i, 0, 4) {

    y[(i * 4 + 1) / 4] = x[min(i, 2) + max(i, 2) - 2] * (1000.5f + 0.25f)
  }
}
"""
RULES = "// Größe\nrule sum(x: int, y: int): min(x, y) + max(x, y) => x + y\n  example min(a, b) + max(a, b) => a + b\n"
COSTS = "// Größe\nbase generic\nmin_max 900\n"
BATCH = '{"id": "é", "expr": "1000.5f + 0.25f"}\n\n  nonsense\n{"id": 2, "expr": "select(a < b, a, b)"}\n'
GLOG = "I0403 08:41:25.537708 1147173 op_lowering.cc:120] "

VARIANTS: dict[str, Callable[[str], str]] = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("  ", "\t"),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "no final newline": lambda text: text.rstrip("\n"),
}


def replies(text: str) -> list[dict[str, object]]:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    parsed = [json.loads(line, parse_constant=refuse) for line in text.splitlines()]
    return [{key: value for key, value in reply.items() if key != "micros"} for reply in parsed]


class Forms(ToolCase):
    def results(self, change: Callable[[str], str] = str) -> list[object]:
        (self.folder / "données 数据").mkdir(exist_ok=True)
        kernel, rules, costs, batch = (
            self.write(f"données 数据/{i}", change(text)) for i, text in enumerate((KERNEL, RULES, COSTS, BATCH))
        )
        return [
            self.tool(kernel, "--no-default-rules", "--rules", rules).stdout,
            replies(self.tool("simplify", "--batch", batch, "--cost", costs, status=1).stdout),
            self.tool("check-rules", rules).stdout,
            self.tool("run", kernel, "--device=interpreter").stdout,
            self.tool(kernel, "--emit=cuda").stdout,
            self.tool(kernel, "--emit=egraph-json").stdout,
        ]

    def test_each_variant_gives_the_result_of_the_clean_files(self) -> None:
        clean = self.results()
        self.assertIn("= (x[i] * 1000.75000f)", str(clean[0]))
        self.assertRegex(str(clean[1]), r"1000\.75000f.*line 3: .*select")
        for name, change in VARIANTS.items():
            with self.subTest(name):
                self.assertEqual(self.results(change), clean)

    def test_a_locale_with_decimal_commas(self) -> None:
        command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", str(self.folder / "de_DE")]
        if not shutil.which("localedef") or subprocess.run(command, check=False).returncode != 0:
            self.skipTest("needs localedef and Debian's package 'locales'")
        clean = self.results()
        with mock.patch.dict(os.environ, LOCPATH=str(self.folder), LC_ALL="de_DE"):
            self.assertEqual(subprocess.check_output(["locale", "decimal_point"]), b",\n")
            self.assertEqual(self.results(), clean)

    def test_wide_encodings_are_named(self) -> None:
        commands = {KERNEL: ["--from-log"], RULES: ["check-rules"], BATCH: ["simplify", "--batch"]}
        commands[COSTS] = ["simplify", "x", "--cost"]
        for encoding in ("UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32", "UTF-32BE"):
            for text, words in [(KERNEL, []), *commands.items()]:
                (self.folder / "wide").write_bytes(text.encode(encoding))
                self.assertIn(f"wide: error: the text is in {encoding}; convert it", self.rejects(*words, "wide"))

    def test_comments_in_other_encodings_are_kept(self) -> None:
        text = "// Größe\n".encode("latin-1") + "// 尺寸\nA[0] = 1\n".encode("gbk")
        self.assertEqual(subprocess.check_output([TOOL, "-"], input=text), text)

    def test_each_bad_batch_line_gets_its_own_error_in_valid_json(self) -> None:
        bad = [b"\xff\xfe\xfd", b'{"expr": "\xc3"}', b"[1]", b"null", b'{"expr": 1}', b"{}", b'{"expr": "x"} x', b"\0"]
        bad += [b'{"expr": "x", "types": [1]}', b'{"expr": "x", "types": {"x": 1}}', b'{"expr": "x", "assume": "x"}']
        bad += [b'{"id": [1e999], "expr": "x"}', b'{"expr": "\\ud800"}', b'{"expr": "\\u0000\\n\\""}', b"[" * 100_000]
        bad += [json.dumps({"expr": f'x "{pad}{"é" * 40}"'}).encode() for pad in ("", "a")]
        good = b'{"id": "\\"\\n", "expr": "x + 0"}'
        for jobs in ("-j1", "-j3"):
            lines = b"".join(good + b"\n" + line + b"\n" for line in bad) + good
            done = subprocess.run(
                [TOOL, "simplify", "--batch", "-", jobs], input=lines, capture_output=True, check=False
            )
            answers = replies(done.stdout.decode())
            self.assertEqual((done.returncode, answers[::2]), (1, [{"id": '"\n', "result": "x"}] * (len(bad) + 1)))
            for i, answer in enumerate(answers[1::2]):
                self.assertRegex(str(answer["error"]), f"^line {2 * i + 2}: ")


class Notation(ToolCase):
    def test_two_slashes_are_refused_wherever_no_comment_can_stand(self) -> None:
        for words in (
            ["simplify", "(i * 8 + j) // 8"],
            ["prove", "x < 4 // 2"],
            ["equiv", "-e", "x // 2", "x // 3"],
            ["simplify", "x", "--assume", "x < 8 // 2"],
            ["simplify", "A[0]", "--type", "A=int32[8 // 2]"],
        ):
            done = self.tool(*words, status=None)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("floordiv", done.stderr)
        for query in ({"expr": "x // 2"}, {"expr": "x", "assume": ["x < 8 // 2"]}):
            answer = json.loads(self.tool("simplify", "--batch", "-", stdin=json.dumps(query), status=1).stdout)
            self.assertIn("floordiv", answer["error"])

    def test_an_assumption_may_be_a_chain(self) -> None:
        self.assertEqual(self.tool("simplify", "i % n", "--assume", "0 <= i < n").stdout, "i\n")

    def test_an_assumption_cannot_make_a_float_of_a_guessed_integer(self) -> None:
        words, dump = ("-O1", "-", "--assume", "t > 0.5f"), "for (i, 0, 4) B[i] = t < i + 1\n"
        self.assertIn("'t' as a float", self.rejects(*words, stdin=dump))
        self.assertIn("(t < (i + 1))", self.tool(*words, "--type", "t=float32", stdin=dump).stdout)


class Logs(ToolCase):
    def log(self, *dumps: str) -> str:
        text = "".join(f"{GLOG}After pass {i}:\n{dump}" for i, dump in enumerate(dumps)) + "PASSED\n"
        return self.write("test.log", "".join(f"67: {line}\n" for line in text.splitlines())).name

    def test_dumps_read_as_separate_files_would(self) -> None:
        dumps = [KERNEL, "int32 n = 1\n", "A[max(n, 0)] = 1\n", KERNEL]
        files = [self.write(f"{i}.ir", dump) for i, dump in enumerate(dumps)]
        text = self.tool("--from-log", self.log(*dumps), "-j2", "--stats").stdout
        self.assertEqual(text, self.tool(*files).stdout)
        self.assertIn("cinn_max(n, 0)", text)

    def test_code_is_generated_and_run(self) -> None:
        clean = self.write("clean.ir", KERNEL)
        for words in (["--emit=cuda"], ["run", "--device=interpreter"]):
            for path in (self.log(KERNEL), clean):
                self.assertEqual(self.tool(*words, "--from-log", path).stdout, self.tool(*words, clean).stdout)

    def test_run_takes_the_last_dump_of_a_function(self) -> None:
        log = self.log(*(f"function {name} (int32 A[1]) {{\nA[0] = {i}\n}}\n" for i, name in enumerate("ffg")))
        words = ("run", "--device=interpreter", "--from-log", log)
        self.assertIn("holds 3 dumps; choose a function", self.rejects(*words))
        done = self.tool(*words, "--function=f")
        self.assertEqual(done.stdout, "int32 A[1] = {1}\n")
        self.assertIn("from line 6", done.stderr)

    def test_a_fragment_that_is_not_ir_is_skipped_with_a_note(self) -> None:
        done = self.tool("--from-log", "-", stdin="I wrote:\nfor (i, 0, 4) {\n  ...\n}\nand got:\n" + KERNEL)
        self.assertEqual(done.stdout, self.tool("-", stdin=KERNEL).stdout)
        self.assertIn("note: skipped a fragment that is not IR, at line 3", done.stderr)

    def test_later_errors_point_into_the_log(self) -> None:
        log = self.log("function f (int32 A[1]) {\n  A[1] = 0\n}\n")
        self.assertRegex(self.rejects("run", "--device=interpreter", "--from-log", log), r"test.log:3:7: .*\n67:   A")

    def test_the_flag_is_suggested_for_logs_alone(self) -> None:
        self.assertIn("--from-log", self.rejects(self.log(KERNEL)))
        self.assertIn("--from-log", self.rejects("-", stdin="This is my kernel:\n" + KERNEL))
        for text in (KERNEL.replace("for", "fro"), KERNEL + "}", "flot32 x = 1\n" + KERNEL, "just some words"):
            self.assertNotIn("--from-log", self.rejects("-", stdin=text))


if __name__ == "__main__":
    main()
