"""Builds whole models with TVM, with and without the pass, and rewrites their table in docs/benchmarks.md."""

import argparse
import gc
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import lowering
import networks
import numpy as np
import tvm
from bench import publish
from markdown_tables import table
from tqdm import tqdm
from tvm.support import nvcc

from tc_rewrite.tvm import InPipeline, Optimize

T = TypeVar("T")
TARGETS = {"CPU": lowering.CPU, "GPU": lowering.GPU}
HEADER = ["Model", "Cheaper", "Cost", "Div and mod", "Pass, s", "Share of build", "Run, ms"]


@dataclass
class Row:
    cells: list[str]
    faults: list[str]
    functions: Counter[str]


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """In CPU seconds, which other load on the machine changes little."""
    start = time.process_time()
    return work(), time.process_time() - start


def machine_code(executable: Any, device: str) -> Any:
    """Finishes a build, as TVM does when it loads one. For the CPU this gives the model's function."""
    if device == "CPU":
        return tvm.relax.VirtualMachine(executable, tvm.cpu())["main"]
    with lowering.GPU:
        return nvcc.compile_cuda(lowering.cuda_source(executable), target_format="cubin", compiler="nvrtc")


def compare_runs(mains: list[Any], network: networks.Network, repeats: int) -> tuple[list[float], list[str]]:
    """The best time of each function, from runs that take turns, and what is wrong with the outputs."""

    def run(main: Any, data: Any) -> tuple[Any, float]:
        return timed(lambda: main(tvm.runtime.tensor(data), *network.weights)[0].numpy())

    rounds = [[run(main, network.inputs[0]) for main in mains] for _ in range(repeats)]
    others = [[run(main, data) for main in mains] for data in network.inputs[1:]]
    outputs = [[output for output, _ in turns] for turns in rounds + others]
    faults = ["the pass changes the output"] if any(a.tobytes() != b.tobytes() for a, b in outputs) else []
    spread = network.expected.std()
    if not (spread > 0 and np.abs(outputs[0][0] - network.expected).max() < 0.01 * spread):
        faults.append("TVM's own output is not PyTorch's, or is constant")
    return [min(seconds for _, seconds in turns) for turns in zip(*rounds, strict=True)], faults


def measure(name: str, network: networks.Network, device: str, repeats: int, step: Callable[[str], None]) -> Row:
    target = TARGETS[device]
    step(f"{name}, {device}: scheduling")
    module, scheduling = timed(lambda: lowering.scheduled(network.module, target))
    step(f"{name}, {device}: building")
    plain, building = timed(lambda: machine_code(lowering.built(module, target), device))
    step(f"{name}, {device}: building with the pass")
    optimize = Optimize()
    recorder = lowering.Recorder(optimize)
    optimized = machine_code(lowering.built(module, target, InPipeline(recorder)), device)
    step(f"{name}, {device}: {'running' if device == 'CPU' else 'counting'}")
    times, faults = compare_runs([plain, optimized], network, repeats) if device == "CPU" else ([], [])
    before, after = zip(*recorder.censuses(), strict=True)
    for reason, count in optimize.report.skipped.items():
        tqdm.write(f"{name}, {device}: {count} skipped for {reason}")
    changes = [new.cost - old.cost for old, new in zip(before, after, strict=True)]
    cells = [
        f"{name}, {device}",
        f"{sum(change < 0 for change in changes)}/{len(changes)}",
        f"{sum(changes) / sum(census.cost for census in before):+.1%}",
        " → ".join(f"{sum(census.divisions for census in side):,}" for side in (before, after)),
        f"{recorder.seconds:.2f}",
        f"{recorder.seconds / (scheduling + building):.1%}",
        " → ".join(f"{seconds * 1000:,.0f}" for seconds in times),
    ]
    counts = Counter(all=len(changes), converted=optimize.report.converted, dearer=sum(each > 0 for each in changes))
    return Row(cells, [f"{name}, {device}: {fault}" for fault in faults], counts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench --models", description=__doc__)
    names = list(networks.NETWORKS)
    parser.add_argument("names", nargs="*", metavar="MODEL", help=f"print only these, of: {', '.join(names)}")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="take the best of N runs (default 3)")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in names]:
        parser.error(f"{unknown[0]} is none of: {', '.join(names)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    os.environ["TVM_NUM_THREADS"] = "1"  # Idle workers spin, which would count as CPU time.
    chosen, rows = options.names or names, []
    with tqdm(total=len(chosen) * (1 + 4 * len(TARGETS)), unit="step") as progress:

        def step(text: str) -> None:
            progress.set_description(text, refresh=False)
            progress.update()

        for name in chosen:
            step(f"{name}: importing")
            network = networks.NETWORKS[name]()
            gc.collect()
            gc.freeze()  # Otherwise both sides are charged for sweeps over PyTorch's objects.
            rows += [measure(name, network, device, options.repeats, step) for device in TARGETS]
    text = table(HEADER, [row.cells for row in rows])
    totals = sum((row.functions for row in rows), Counter[str]())
    text += "\n\nOf {all} functions, {converted} were converted and {dearer} became dearer.".format_map(totals)
    if faults := [fault for row in rows for fault in row.faults]:
        sys.exit("\n".join([text, *(f"bench: {fault}" for fault in faults)]))
    if options.names:
        print(text)
    else:
        publish("models", text)


if __name__ == "__main__":
    main()
