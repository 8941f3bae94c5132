"""A function that has been compiled for this CPU."""

from tc_rewrite import _native, ir


class Kernel:
    """What `compile` returns. Threads may call it at once."""

    def __init__(self, compiled: _native.Compiled) -> None:
        if not isinstance(compiled, _native.Compiled):
            raise TypeError("a Kernel is made by compile()")
        self._compiled = compiled
        self._parameters = tuple(ir.Parameter(*fields) for fields in compiled.parameters())
        self._places = {parameter.name: place for place, parameter in enumerate(self._parameters)}

    @property
    def name(self) -> str:
        return self._compiled.name()

    @property
    def parameters(self) -> tuple[ir.Parameter, ...]:
        """In the order of the positional arguments."""
        return self._parameters

    def __call__(self, /, *positional: object, **named: object) -> None:
        """Runs the kernel, which writes to its outputs in place.

        A buffer takes a NumPy array or any DLPack tensor, and a scalar takes a number. A size that follows from the
        arrays' shapes may be left out, or given as None.
        """
        count = len(self._parameters)
        if len(positional) > count:
            raise TypeError(f"{self._signature()} takes at most {count} arguments, not {len(positional)}")
        arguments = [*positional, *[None] * (count - len(positional))]
        for name, argument in named.items():
            place = self._places.get(name)
            if place is None:
                raise TypeError(f"{self._signature()} has no parameter '{name}'")
            if place < len(positional):
                raise TypeError(f"'{name}' is given twice")
            arguments[place] = argument
        self._compiled.call(arguments)

    def _signature(self) -> str:
        def declaration(parameter: ir.Parameter) -> str:
            shape = "" if parameter.shape is None else f"[{', '.join(map(str, parameter.shape))}]"
            return f"{parameter.type} {parameter.name}{shape}"

        return f"{self.name}({', '.join(map(declaration, self._parameters))})"

    def __repr__(self) -> str:
        return f"<Kernel {self._signature()}>"
