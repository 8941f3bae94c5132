"""The protocol of `tc-rewrite simplify --batch -`, for another simplifier to stand behind."""

import json
import sys
from collections.abc import Callable

from notation import Node, UnsupportedError, convert, parse

# Takes an expression and assumptions. Returns the result's text, or None to keep the input, and the seconds spent on
# simplifying alone.
Simplify = Callable[[Node, list[Node]], tuple[str | None, float]]


def serve(simplify: Simplify, failures: tuple[type[Exception], ...] = ()) -> None:
    """Answers standard input line by line. `failures` are the exceptions by which the simplifier gives up on a line."""
    sys.setrecursionlimit(20_000)
    expected: tuple[type[Exception], ...] = (UnsupportedError, ValueError, KeyError, *failures)
    for line in filter(str.strip, sys.stdin):
        reply: dict[str, object] = {"id": None}
        try:
            query = json.loads(line)
            reply["id"] = query.get("id")
            types = query.get("types", {})
            assumptions = [convert(parse(text, types), "bool") for text in query.get("assume", [])]
            result, seconds = simplify(parse(query["expr"], types), assumptions)
            reply |= {"result": result or query["expr"], "micros": round(seconds * 1e6, 3)}
        except expected as error:
            reply["error"] = f"{type(error).__name__}: {error}"
        print(json.dumps(reply), flush=True)
