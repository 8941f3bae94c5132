"""`-j N` changes nothing but the time taken."""

import json
import re
import subprocess
from pathlib import Path

from tool_case import ROOT, TOOL, ToolCase, main


def function(n: int) -> str:
    return f"""// Number {n}.
function f{n} (int32 A[m], int32 m)
{{
  int32 tile[(m + 0)]
  for (i, 0, m) {{
    for (j, 0, {n + 2}) {{
      int32 k = (i * {n + 2} + j) / {n + 2}
      if (m > 3) {{
        A[k % m] = min(k, m) + j % {n + 2}
      }}
    }}
  }}
}}
"""


def query(n: int) -> str:
    if n % 50 == 7:
        return "not JSON" if n % 100 == 7 else ""
    terms = 60 if n % 40 == 0 else 1  # Slow lines, which later ones overtake.
    return json.dumps({"id": n, "expr": " + ".join(f"min(x + {n}, y * {k}) / 4" for k in range(terms))})


class Jobs(ToolCase):
    def same_for_all_jobs(self, *words: str | Path, stdin: str = "", status: int = 0) -> str:
        """Compares the output and the statistics, and returns the output."""
        outcomes = []
        for jobs in (["-j", "1"], ["-j2"], ["--jobs=7"]):
            done = self.tool(*words, *jobs, "--stats", stdin=stdin, status=status)
            outcomes.append((re.sub(r', "micros": [\d.]+', "", done.stdout), re.sub(r" +[\d.]+ ms", "", done.stderr)))
        self.assertEqual(outcomes[1:], [outcomes[0]] * 2)
        return outcomes[0][0]

    def test_functions_keep_their_order_and_comments_and_get_the_assumptions(self) -> None:
        text = self.same_for_all_jobs("-", "--assume", "m > 5", stdin="".join(map(function, range(20))))
        self.assertEqual(re.findall(r"// Number (\d+)\.\nfunction f\1 ", text), [str(n) for n in range(20)])
        self.assertNotRegex(text, r"%|if \(")

    def test_functions_in_wrappers_and_among_bare_statements(self) -> None:
        wrapped = f"Module m {{\n{function(0)}{function(1)}}}\nExpr 0 {{\n{function(2)}}}  // end Expr 0\n"
        text = self.same_for_all_jobs("-", stdin=f"if (1 < 0) {{\nB[0] = 1\n}}\n{wrapped}B[x - x] = 2\n{function(3)}")
        self.assertEqual(re.findall(r"f\d|B\[0\] = \d", text), ["f0", "f1", "f2", "B[0] = 2", "f3"])
        self.assertNotIn("%", text)

    def test_several_files_are_optimized_as_each_is_alone(self) -> None:
        files = sorted((ROOT / "tests/text").glob("facts_*.ir")) + sorted((ROOT / "examples").glob("*.ir"))
        self.assertEqual(self.same_for_all_jobs(*files), "".join(self.tool(path).stdout for path in files))

    def test_generated_code(self) -> None:
        self.assertIn("__global__", self.same_for_all_jobs(*sorted((ROOT / "examples").glob("*.ir")), "--emit=cuda"))

    def test_deep_expressions(self) -> None:
        deep = "".join(f"function f{n} (int32 A[1], int32 x) {{\nA[0] = x{' + 1' * 20_000}\n}}\n" for n in range(2))
        self.assertEqual(self.same_for_all_jobs("-", stdin=deep).count("(x + 20000)"), 2)

    def test_the_first_bad_file_is_the_one_reported(self) -> None:
        files = [self.write("a.ir", function(0)), self.write("b.ir", "A[0] = *"), self.write("c.ir", ")")]
        self.assertRegex(self.rejects(*files, "-j", "3"), r"\A\S*b\.ir:1:")

    def test_batch_answers_and_errors_stay_in_order(self) -> None:
        lines = [query(n) for n in range(700)]
        text = self.same_for_all_jobs("simplify", "--batch", "-", stdin="\n".join(lines), status=1)
        expected = [None if line == "not JSON" else n for n, line in enumerate(lines) if line]
        self.assertEqual([json.loads(line)["id"] for line in text.splitlines()], expected)

    def test_each_reply_arrives_before_the_next_line_is_sent(self) -> None:
        command = [TOOL, "simplify", "--batch", "-", "-j", "4"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdin and process.stdout
            for n in range(50):
                print(json.dumps({"id": n, "expr": f"{n} * 2"}), file=process.stdin, flush=True)
                self.assertEqual(json.loads(process.stdout.readline())["result"], str(n * 2))
        self.assertEqual(process.returncode, 0)

    def test_a_failure_to_write_is_reported(self) -> None:
        command = [TOOL, "simplify", "--batch", "-", "-j", "2"]
        with Path("/dev/full").open("w") as full:
            lines = '{"expr": "1 + 1"}\n' * 2000
            done = subprocess.run(command, input=lines, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("error: ", done.stderr)

    def test_the_count_is_checked(self) -> None:
        for count in ("0", "-1", "two", "1.5", "", "1025", "99999999999"):
            self.assertIn("-j", self.rejects("-", "-j", count, status=2))
        self.assertIn("lacks its value", self.rejects("-", "-j", status=2))

    def test_an_expression_may_begin_with_minus_j(self) -> None:
        self.assertEqual(self.tool("simplify", "-j + j", "-j", "2").stdout, "0\n")


if __name__ == "__main__":
    main()
