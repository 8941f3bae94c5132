"""Times contenders on the corpus's suites, has the corpus's scorer judge their answers, and keeps the results."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from contenders import BASELINE, Contender

Json = dict[str, Any]
SUMMARY = re.compile(r"reached (\d+)/(\d+) .* grew (\d+), faults (\d+);")


@dataclass(frozen=True)
class Score:
    """One contender on one suite."""

    reached: int
    improvable: int
    grew: int
    faults: int
    unanswered: int
    total_micros: float
    p99_micros: float
    # The baseline's total in the same run, if it reads the suite.
    baseline_micros: float | None

    @property
    def reach(self) -> float:
        return 100 * self.reached / self.improvable if self.improvable else 100

    @property
    def time_ratio(self) -> float | None:
        return self.total_micros / self.baseline_micros if self.baseline_micros else None


@dataclass(frozen=True)
class Result:
    key: str
    name: str
    scores: dict[str, Score]

    def save(self, cache: Path) -> None:
        (cache / f"{self.key}.json").write_text(json.dumps(asdict(self), indent=1))

    @staticmethod
    def load(path: Path) -> "Result":
        saved = json.loads(path.read_text())
        return Result(saved["key"], saved["name"], {suite: Score(**score) for suite, score in saved["scores"].items()})


class Suite:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.stem
        self.cases: list[Json] = [json.loads(line) for line in path.read_text().splitlines()]

    def ask(self, contender: Contender) -> list[Json]:
        """The contender's reply to each case, in order. It never sees the references."""
        queries = [{key: case[key] for key in ("id", "types", "assume", "expr") if key in case} for case in self.cases]
        request = "".join(json.dumps(query) + "\n" for query in queries)
        environment = {key: value for key, value in os.environ.items() if key != "HALIDE_FLAGS"} | contender.environment
        done = subprocess.run(
            contender.command, input=request, stdout=subprocess.PIPE, text=True, env=environment, check=False
        )
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        if [reply["id"] for reply in replies] != [case["id"] for case in self.cases]:
            sys.exit(f"bench: {contender.name} did not answer all of {self.name} (exit status {done.returncode})")
        return replies

    def race(self, contenders: list[Contender]) -> dict[str, list[Json]]:
        """The contenders take turns, since a machine's speed drifts. A case gets its mean time, and not its best."""
        runs: dict[str, list[list[Json]]] = {contender.key: [] for contender in contenders}
        for round_number in range(max((contender.rounds for contender in contenders), default=0)):
            for contender in contenders:
                if round_number < contender.rounds:
                    runs[contender.key].append(self.ask(contender))
        return {
            key: [
                same[0] | {"micros": fmean(reply.get("micros", 0) for reply in same)}
                for same in zip(*each, strict=True)
            ]
            for key, each in runs.items()
        }

    def judge(self, contender: Contender, replies: list[Json], scorer: Path, cache: Path) -> str:
        """The scorer's report. A case without an answer stays as it was. The same answers are judged only once."""
        answers = "".join(
            json.dumps({"id": case["id"], "result": reply.get("result", case["expr"]), "micros": 0}) + "\n"
            for case, reply in zip(self.cases, replies, strict=True)
        )
        digest = hashlib.sha256(answers.encode() + self.path.read_bytes() + scorer.read_bytes()).hexdigest()
        report = cache / f"{contender.key}.{self.name}.txt"
        if report.exists() and report.read_text().startswith(digest):
            return report.read_text()
        recording = report.with_suffix(".jsonl")
        recording.write_text(answers)
        command = [sys.executable, str(scorer), str(self.path), "--run", shlex.join(["cat", str(recording)])]
        command += ["--machine"] if contender.is_overflow_safe else []
        # Proving each of a peer's answers right would take most of the run, so those are only sampled.
        command += [] if contender.is_own else ["--quick", "--points", "20"]
        text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
        if not SUMMARY.search(text):
            sys.exit(f"bench: the scorer failed on the answers in {recording}")
        report.write_text(f"{digest}\n{text}")
        return text


def score_of(report: str, replies: list[Json], baseline: list[Json] | None) -> Score:
    reached, improvable, grew, faults = map(int, SUMMARY.findall(report)[-1])
    times = sorted(reply["micros"] for reply in replies if "result" in reply)
    return Score(
        reached=reached,
        improvable=improvable,
        grew=grew,
        faults=faults,
        unanswered=len(replies) - len(times),
        total_micros=sum(times),
        p99_micros=times[len(times) * 99 // 100] if times else 0,
        baseline_micros=sum(reply["micros"] for reply in baseline) if baseline else None,
    )


def measure(contenders: list[Contender], corpus: Path, scorer: Path, cache: Path) -> list[Result]:
    """All timing is over before any judging starts, so that the judges can have every core."""
    races = {}
    for suite in map(Suite, sorted(corpus.glob("*.jsonl"))):
        print(f"timing {suite.name}", file=sys.stderr)
        races[suite] = suite.race([each for each in contenders if re.match(each.suites, suite.name)])

    def result_of(contender: Contender) -> Result:
        scores = {}
        for suite, race in races.items():
            if replies := race.get(contender.key):
                report = suite.judge(contender, replies, scorer, cache)
                scores[suite.name] = score_of(report, replies, race.get(BASELINE))
        print(f"judged {contender.name}", file=sys.stderr)
        return Result(contender.key, contender.name, scores)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(result_of, contenders))
