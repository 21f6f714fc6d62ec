"""Values that a task makes for itself, so that they never travel as a task's result."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dask.delayed import Delayed
from dask.typing import Key


@dataclass(frozen=True)
class _Input:
    key: Key


class Lazy:
    """`function(*arguments)`, where an argument may be another `Lazy` or a `Delayed`.

    It is no dataclass, since Dask would search one for tasks and rebuild it.
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.inputs: dict[Key, Delayed] = {}
        for argument in arguments:
            if isinstance(argument, Lazy):
                self.inputs |= argument.inputs
            elif isinstance(argument, Delayed):
                self.inputs[argument.key] = argument
        self._function, self._token = function, uuid.uuid4().hex
        self._arguments = [_Input(each.key) if isinstance(each, Delayed) else each for each in arguments]

    def __dask_tokenize__(self) -> str:
        return self._token

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"inputs": dict.fromkeys(self.inputs)}  # their graphs stay behind

    def value(self, *computed: Any) -> Any:
        """Given the value of each of `inputs`."""
        return self._value(dict(zip(self.inputs, computed, strict=True)))

    def _value(self, computed: Mapping[Key, Any]) -> Any:
        def resolve(argument: Any) -> Any:
            if isinstance(argument, Lazy):
                return argument._value(computed)
            return computed[argument.key] if isinstance(argument, _Input) else argument

        return self._function(*map(resolve, self._arguments))


def together(*values: Any) -> Lazy:
    """A tuple, some of whose values may be lazy."""
    return Lazy(_as_tuple, *values)


def as_lazy(value: Any) -> Lazy:
    return value if isinstance(value, Lazy) else Lazy(_itself, value)


def _itself(value: Any) -> Any:
    return value


def _as_tuple(*values: Any) -> tuple[Any, ...]:
    return values
