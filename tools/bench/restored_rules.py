"""Takes built-in rules away, one at a time, and counts those that `suggest` writes again from their first example."""

import json
import os
import random
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from markdown_tables import table

RULES = Path(__file__).resolve().parents[2] / "rules"
DRAWN = 40
RULE = re.compile(
    r"^(?P<marks>(?:\w+ )*)rule (?P<name>\w+)\((?P<variables>.*?)\):.*?"
    r"^  example (?!not )(?P<input>[^\n]*?) => (?P<result>[^\n]*?)(?:  if (?P<facts>[^\n]*))?$",
    re.MULTILINE | re.DOTALL,
)
USUAL_TYPES = {"int": "int32", "int64": "int32", "any": "int32", "float": "float32", "uint": "uint32"}


@dataclass
class Example:
    rule: str
    input: str
    result: str
    options: list[str]


@dataclass
class Trial:
    is_restored: bool

    seconds: float
    output: str


def examples() -> list[Example]:
    found = []
    for path in sorted(RULES.glob("*.rules")):
        for rule in RULE.finditer(path.read_text()):
            options = ["--overflow=ignore", *(["--fast-math"] if "fast_math" in rule["marks"] else [])]
            options += ["--assume", rule["facts"]] if rule["facts"] else []
            for name, written in re.findall(r"(\w+): (?:const )?([\w|]+)", rule["variables"]):
                members = [USUAL_TYPES.get(member, member) for member in written.split("|")]
                usual = next((each for each in ("int32", "float32", "uint32") if each in members), members[0])
                if re.search(rf"\b{name}\b", rule["input"]) and re.fullmatch(r"bool|b?float\d+|u?int\d+", usual):
                    options += ["--type", f"{name}={usual}"]
            found.append(Example(rule["name"], rule["input"], rule["result"], options))
    return found


def cost_after(tool: Path, example: Example, *options: str) -> int:
    command = [str(tool), "simplify", "--stats=json", *example.options, *options, "--", example.input]
    return int(json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stderr)["cost_after"])


def is_missed(tool: Path, example: Example) -> bool:
    """Whether the example gets dearer without its rule. If not, there is nothing to restore."""
    return cost_after(tool, example, "--disable-rule", example.rule) > cost_after(tool, example)


def try_to_restore(tool: Path, example: Example, *, gives_result: bool) -> Trial:
    disabled = ["--disable-rule", example.rule]
    target = ["--to", example.result] if gives_result else []
    start = time.monotonic()
    command = [str(tool), "suggest", *example.options, *disabled, *target, "--", example.input]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - start
    with tempfile.NamedTemporaryFile("w", suffix=".rules") as file:
        file.write(done.stdout)
        file.flush()
        check = [str(tool), "check-rules", file.name, *disabled]
        is_restored = (
            done.returncode == 0
            and subprocess.run(check, capture_output=True, check=False).returncode == 0
            and cost_after(tool, example, *disabled, "--rules", file.name) <= cost_after(tool, example)
        )
    return Trial(is_restored, seconds, done.stdout + done.stderr)


def report(tool: Path) -> str:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        every = examples()
        missed = [example for example in every if is_missed(tool, example)]
        drawn = random.Random(1).sample(range(len(missed)), DRAWN)
        rows = []
        for label, gives_result in (("The input and its facts", False), ("With `--to` the result", True)):
            trials = [try_to_restore(tool, example, gives_result=gives_result) for example in missed]
            seconds = sorted(trial.seconds for trial in trials)
            counts = (sum(trials[i].is_restored for i in drawn), sum(trial.is_restored for trial in trials))
            rows.append([label, *map(str, counts), f"{seconds[len(seconds) // 2]:.1f} s", f"{seconds[-1]:.1f} s"])
    header = ["Given", f"Of {DRAWN} drawn at random", f"Of all {len(missed)}", "Median time", "Longest"]
    rest = (
        f"Of the {len(every)} rules, {len(every) - len(missed)} are left out: their example costs no more without them."
    )
    return f"{table(header, rows)}\n\n{rest}"
