"""The pass, its report, and its place in TVM's build."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, get_args

import tvm
from tvm import tirx

import tc_rewrite
from tc_rewrite._settings import Effort, Paths, paths
from tc_rewrite.tvm._conversion import Conversion
from tc_rewrite.tvm._ledger import Unsupported

# A select in an index would end TVM's analysis of its strides.
_OPERATORS = [name for name in get_args(tc_rewrite.ir.Op) if name != "select"]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What became of one function. `reason` says why it was not converted, and then both costs are 0."""

    name: str
    cost_before: int = 0
    cost_after: int = 0
    reason: str | None = None


@dataclass
class Report:
    """Adds up over all the runs of a pass."""

    outcomes: list[Outcome] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def converted(self) -> int:
        return sum(outcome.reason is None for outcome in self.outcomes)

    @property
    def changed(self) -> int:
        return sum(outcome.cost_after < outcome.cost_before for outcome in self.outcomes)

    @property
    def skipped(self) -> Counter[str]:
        """How many functions were left untouched, for each reason."""
        return Counter(outcome.reason for outcome in self.outcomes if outcome.reason is not None)

    def __str__(self) -> str:
        before = sum(outcome.cost_before for outcome in self.outcomes)
        after = sum(outcome.cost_after for outcome in self.outcomes)
        summary = f"{self.converted} of {len(self.outcomes)} functions converted, {self.changed} changed"
        lines = [f"{summary}; cost {before} -> {after}; {self.seconds:.2f} s"]
        return "\n".join(lines + [f"{count} skipped for {reason}" for reason, count in self.skipped.most_common()])


@tvm.transform.module_pass(opt_level=0, name="tc_rewrite.Optimize")
class Optimize:
    """A module pass that optimizes every PrimFunc. One that would not get cheaper stays the very same object.

    The options are those of `tc_rewrite.optimize`. Where level 2 costs more than it saves, level 1 is tried.
    """

    def __init__(self, *, level: int = 2, effort: Effort = "default", rules: Paths = ()) -> None:
        self.report = Report()
        self._options: dict[str, Any] = {"effort": effort, "rules": paths(rules), "operators": _OPERATORS}
        tc_rewrite.optimize("{}", level=level, **self._options)  # Raises now if an option is bad.
        self._level = int(level)

    if TYPE_CHECKING:  # The decorator adds it.

        def __call__(self, module: Any) -> Any: ...

    def transform_module(self, module: Any, _context: Any) -> Any:
        start = time.perf_counter()
        result = module.clone()
        for var, func in module.functions_items():
            if isinstance(func, tirx.PrimFunc):
                name = str(var.name_hint)
                try:
                    result[var], before, after = self._function(func)
                    self.report.outcomes.append(Outcome(name=name, cost_before=before, cost_after=after))
                except Unsupported as reason:
                    self.report.outcomes.append(Outcome(name=name, reason=str(reason)))
                except tc_rewrite.Error as error:
                    self.report.outcomes.append(Outcome(name=name, reason=f"refused text ({error.cause})"))
        self.report.seconds += time.perf_counter() - start
        return result

    def _function(self, func: Any) -> tuple[Any, int, int]:
        conversion = Conversion(func)
        target = conversion.target
        program = tc_rewrite.parse(conversion.text, dialect="plain")
        before = program.cost(target)
        for level in range(min(self._level, conversion.max_level), 0, -1):
            result = tc_rewrite.optimize(program, level=level, target=target, **self._options)
            after = result.cost(target)
            if after == before:
                break
            if after < before:
                try:
                    return conversion.to_prim_func(result), before, after
                except Unsupported:
                    if level == 1:
                        raise
        return func, before, before


@tvm.ir.instrument.pass_instrument
class InPipeline:
    """An instrument for a PassContext, under which TVM's build runs a pass after its simplifier, CSE and barriers.

    TVM's pipelines have no place for another pass, so this one updates the module on its way to SplitHostDevice.
    """

    def __init__(self, optimize: Any, /) -> None:
        if isinstance(optimize, type) or not callable(optimize):
            raise TypeError(f"InPipeline takes a pass, such as Optimize(), not {optimize!r}")
        self._optimize = optimize

    def run_before_pass(self, module: Any, info: Any) -> None:
        if info.name == "tirx.SplitHostDevice":
            module.update(self._optimize(module))
