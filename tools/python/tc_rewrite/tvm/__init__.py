"""tc-rewrite as a TVM pass. It needs the `tvm` extra; docs/tvm.md is its manual."""

try:
    import tvm as _tvm  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "tvm":
        raise
    raise ModuleNotFoundError("tc_rewrite.tvm needs TVM: pip install 'tc-rewrite[tvm]'", name="tvm") from None

from tc_rewrite.tvm._conversion import Conversion
from tc_rewrite.tvm._ledger import Unsupported
from tc_rewrite.tvm._pass import InPipeline, Optimize, Outcome, Report

__all__ = ["Conversion", "InPipeline", "Optimize", "Outcome", "Report", "Unsupported"]
