"""A parsed or optimized program."""

import functools

from tc_rewrite import _native, _settings, ir


class Program:
    """What `parse` and `optimize` return. It never changes, and threads may share it. `str(program)` is its text."""

    def __init__(self, unit: _native.Unit, _premises: _native.Settings | None = None) -> None:
        if not isinstance(unit, _native.Unit):
            raise TypeError("a Program is made by parse() or optimize()")
        self._unit = unit
        # The options that it was optimized under. It may be right only where they hold.
        self._premises = _premises

    @functools.cached_property
    def _statements(self) -> tuple[ir.Stmt, ...]:
        return self._unit.statements()

    @property
    def statements(self) -> tuple[ir.Stmt, ...]:
        """The outermost statements: functions, wrappers and bare statements."""
        return self._statements

    def cost(self, target: _settings.Target | None = None, *, weighted: bool = True) -> int:
        """The sum of the expressions' costs, in the optimizer's model for `target`.

        If `weighted`, an operation counts more for each loop that its value changes with, as it does when the optimizer
        chooses a form. If not, it is the number that `--stats` gives.
        """
        model = None if target is None else _settings.choice("target", _native.Target, target)
        return self._unit.cost(model, bool(weighted))

    def __str__(self) -> str:
        return self._unit.text()
