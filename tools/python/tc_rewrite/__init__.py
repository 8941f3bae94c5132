"""An optimizer for the loop IR of tensor compilers.

>>> import tc_rewrite
>>> tc_rewrite.simplify("(i * 128 + j) / 128", assume="i >= 0 and 0 <= j and j < 128")
'i'
"""

from tc_rewrite import _native, ir
from tc_rewrite._analyzer import Analyzer
from tc_rewrite._answers import (
    Alignment,
    Bounds,
    BufferRegions,
    Decision,
    Explanation,
    KnownBits,
    RewriteStep,
    SymbolicBounds,
)
from tc_rewrite._expressions import cast, const, eq, load, ne, select, substitute, truncdiv, truncmod, var
from tc_rewrite._expressions import max as max
from tc_rewrite._expressions import min as min
from tc_rewrite._functions import check_rules, optimize, parse, prove, simplify
from tc_rewrite._functions import compile as compile
from tc_rewrite._kernel import Kernel
from tc_rewrite._native import Expr
from tc_rewrite._program import Program
from tc_rewrite._results import Error, Note, Proof, RuleCheck, RuleChecks

__version__: str = _native.VERSION

# Without `compile`, `min` and `max`, so that `import *` does not hide the built-in functions.
__all__ = [
    "Alignment",
    "Analyzer",
    "Bounds",
    "BufferRegions",
    "Decision",
    "Error",
    "Explanation",
    "Expr",
    "Kernel",
    "KnownBits",
    "Note",
    "Program",
    "Proof",
    "RewriteStep",
    "RuleCheck",
    "RuleChecks",
    "SymbolicBounds",
    "cast",
    "check_rules",
    "const",
    "eq",
    "ir",
    "load",
    "ne",
    "optimize",
    "parse",
    "prove",
    "select",
    "simplify",
    "substitute",
    "truncdiv",
    "truncmod",
    "var",
]

# Tracebacks and pickles then name each class by its public path.
for _name in __all__:
    if _name[0].isupper() and _name != "Expr":
        globals()[_name].__module__ = __name__
del _name
