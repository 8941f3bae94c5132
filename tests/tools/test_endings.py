"""Runs that cannot finish end cleanly, and those that do always give the same bytes."""

import json
import os
import re
import resource
import signal
import stat
import subprocess
from pathlib import Path
from unittest import mock

from tool_case import ROOT, TOOL, ToolCase, main

KERNEL = "function f (float32 y[4096])\n{\n" + "".join(f"  y[{i}] = 1.0f\n" for i in range(400)) + "}\n"
QUERY = '{"expr": "x + 0"}\n'
RUN = ("run", "k.ir", "--device=interpreter")


class Files(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.ir", KERNEL)

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def test_a_full_disk_leaves_every_file_as_it_was(self) -> None:
        self.write("y.npy", "old")
        before = self.contents()
        for words in (("k.ir", "-o", "k.ir"), ("k.ir", "-o", "new.ir"), (*RUN, "--out", ".")):
            done = subprocess.run(
                [TOOL, *words],
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=False,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
            )
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"^\S+: error: cannot write the file: File too large\n$")
            self.assertEqual(self.contents(), before)

    def test_a_full_device(self) -> None:
        self.assertIn("No space left", self.rejects("k.ir", "-o", "/dev/full"))
        self.write("batch", QUERY * 50)
        for words in (["k.ir"], RUN, ["simplify", "x"], ["simplify", "--batch", "batch", "-j3"], ["--help"]):
            with Path("/dev/full").open("w") as full:
                done = subprocess.run([TOOL, *words], cwd=self.folder, stdout=full, stderr=subprocess.PIPE, check=False)
            message = b"<stdout>: error: cannot write the file: No space left on device\n"
            self.assertEqual((done.returncode, done.stderr), (1, message))

    def test_descriptors_and_devices_are_written_and_not_replaced(self) -> None:
        self.tool("k.ir", "-o", "/dev/null")
        self.assertTrue(Path("/dev/null").is_char_device())
        self.assertEqual(self.tool("k.ir", "-o", "/dev/stdout").stdout, KERNEL)
        for name in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"):
            log = self.write("log", "earlier\n")
            with log.open("a") as appended:
                subprocess.run([TOOL, "k.ir", "-o", name], cwd=self.folder, stdout=appended, check=True)
            self.assertEqual(log.read_text(), "earlier\n" + KERNEL)

    def test_run_keeps_links_and_permissions(self) -> None:
        target = self.write("kept.npy", "old")
        target.chmod(0o600)
        (self.folder / "y.npy").symlink_to("kept.npy")
        self.tool(*RUN, "--out", ".")
        self.assertEqual((target.read_bytes()[:6], stat.S_IMODE(target.stat().st_mode)), (b"\x93NUMPY", 0o600))
        self.assertTrue((self.folder / "y.npy").is_symlink())

    def test_a_loop_of_links_is_left_alone(self) -> None:
        (self.folder / "loop").symlink_to("loop")
        self.assertIn("symbolic links", self.rejects("k.ir", "-o", "loop"))
        self.assertTrue((self.folder / "loop").is_symlink())


class Signals(ToolCase):
    def start(self, *words: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [TOOL, *words],
            cwd=self.folder,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def test_a_closed_pipe_ends_the_run_in_silence(self) -> None:
        for words, text in ((["-"], KERNEL), (["simplify", "--batch", "-", "-j3"], QUERY * 50)):
            reader, writer = os.pipe()
            os.close(reader)
            done = subprocess.run(
                [TOOL, *words], input=text.encode(), stdout=writer, stderr=subprocess.PIPE, check=False
            )
            os.close(writer)
            self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_ctrl_c_ends_a_batch_on_several_threads(self) -> None:
        process = self.start("simplify", "--batch", "-", "-j3")
        assert process.stdin and process.stdout
        os.write(process.stdin.fileno(), QUERY.encode() * 50)
        self.assertIn(b'"result"', process.stdout.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.communicate()[1], process.returncode), (b"", -signal.SIGINT))

    def test_z3_never_takes_ctrl_c_for_itself(self) -> None:
        """Nearly all of this run is inside Z3, whose handler would show among the caught signals."""
        for words in (["check-rules"], ["check-rules", str(ROOT / "tests/rules/hard.rules")]):
            process = self.start(*words)
            samples = 0
            while process.poll() is None and samples < 20_000:
                status = Path(f"/proc/{process.pid}/status").read_text()
                caught = int(re.findall(r"SigCgt:\s*(\w+)", status)[0], 16)
                self.assertEqual(caught & 1 << (signal.SIGINT - 1), 0)
                samples += 1
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate()[1], b"")
            self.assertIn(process.returncode, (-signal.SIGINT,) if samples == 20_000 else (0, 1, 3))

    def test_ctrl_c_while_the_draft_exists_leaves_one_whole_file(self) -> None:
        self.write("k.ir", "function f (float32 y[8000000]) {\ny[0] = 1.0f\n}\n")
        old = self.write("y.npy", "old")
        process = self.start(*RUN, "--out", ".")
        while process.poll() is None and len(list(self.folder.iterdir())) == 2:
            pass
        process.send_signal(signal.SIGINT)
        process.communicate()
        self.assertCountEqual([path.name for path in self.folder.iterdir()], ["k.ir", "y.npy"])
        self.assertGreater(old.stat().st_size, 32_000_000)


class Budget(ToolCase):
    def test_a_search_that_is_cut_short_keeps_its_gains_and_says_so(self) -> None:
        self.write(
            "grow.rules", "rule grow(x: int, c: const int): floordiv(x, c) => floordiv(x + c, c) - 1  if c > 0\n"
        )
        self.write("k.ir", "function f (int32 y[9]) {\nfor (i, 0, 9) {\ny[i] = floordiv(i - 5, 4)\n}\n}\n")
        for effort in ("fast", "default", "max"):
            words = ("k.ir", "--rules", "grow.rules", f"--effort={effort}")
            done = self.tool(*words, "--stats=json")
            stats = json.loads(done.stderr)
            self.assertGreater(stats["stopped_at_budget"], 0)
            self.assertLess(stats["cost_after"], stats["cost_before"])
            self.assertNotIn("floordiv", done.stdout)
            report = self.tool("run", *words, "--device=interpreter", "--compare", "--stats")
            self.assertIn("results match", report.stdout)
            self.assertRegex(report.stderr, "stop reason: .*ran out of budget")


class SameBytes(ToolCase):
    def check(self, *forms: str) -> None:
        """The runs differ in their threads, and in where their memory lies and what it held."""
        body = "for (i, 0, n) {\nfor (j, 0, 8) {\ny[(i * 8 + j) / 8, (i * 8 + j) % K] = max(x[i], x[min(j, i)])\n}\n}"
        header = "(float32 x[n], float32 y[n, 8], int32 n)"
        self.write(
            "k.ir", "".join(f"function f{k} {header} {{\n{body.replace('K', str(k))}\n}}\n" for k in range(2, 9))
        )
        for form in forms:
            outputs = []
            for number, jobs in enumerate((1, 1, 2, 7)):
                with mock.patch.dict(os.environ, MALLOC_PERTURB_=str(number), MALLOC_TOP_PAD_=str(4096 << number)):
                    done = self.tool("k.ir", ROOT / "examples/bias_clamp.ir", form, f"-j{jobs}", "-o", "out")
                outputs.append(((self.folder / "out").read_bytes(), done.stdout, done.stderr))
            self.assertGreater(len(outputs[0][0]), 500)
            self.assertEqual(outputs[1:], outputs[:1] * 3, form)

    def test_text(self) -> None:
        self.check(
            "--emit=ir", "--emit=dot", "--emit=egraph-json", "--emit=header", "--emit=cuda", "--explain", "--diff"
        )

    def test_llvm(self) -> None:
        self.needs_llvm()
        self.check("--emit=llvm", "--emit=asm", "--emit=obj")

    def test_ptx(self) -> None:
        self.needs_nvrtc()
        self.check("--emit=ptx")


if __name__ == "__main__":
    main()
