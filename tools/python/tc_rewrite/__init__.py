"""An optimizer for the loop IR of tensor compilers.

>>> import tc_rewrite
>>> tc_rewrite.simplify("(i * 128 + j) / 128", assume="i >= 0 and 0 <= j and j < 128")
'i'
"""

from tc_rewrite import _native, ir
from tc_rewrite._functions import check_rules, optimize, parse, prove, simplify
from tc_rewrite._functions import compile as compile
from tc_rewrite._kernel import Kernel
from tc_rewrite._program import Program
from tc_rewrite._results import Error, Note, Proof, RuleCheck, RuleChecks

__version__: str = _native.VERSION

# Without `compile`, so that `import *` does not hide the built-in function.
__all__ = [
    "Error",
    "Kernel",
    "Note",
    "Program",
    "Proof",
    "RuleCheck",
    "RuleChecks",
    "check_rules",
    "ir",
    "optimize",
    "parse",
    "prove",
    "simplify",
]

# Tracebacks and pickles then name each class by its public path.
for _class in (Error, Kernel, Note, Program, Proof, RuleCheck, RuleChecks):
    _class.__module__ = __name__
del _class
