"""The `tc-rewrite` command, which hands over to the program in the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "tc-rewrite", ["tc-rewrite", *sys.argv[1:]])


if __name__ == "__main__":
    main()
