"""Exceptions for errors that the caller can correct. A message gives the cause, then the remedy."""

from collections.abc import Callable
from typing import NamedTuple, Self


class Parameter(NamedTuple):
    """A Python parameter in an error message, optionally with a value. The CLI shows its option instead."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value!r}"


class GreedyCWSError(ValueError):
    """Base class of the package's exceptions. The message is the concatenation of the arguments.

    Example: `InputError("Pass ", Parameter("format", "pos"), ".")`.
    """

    def __str__(self) -> str:
        return "".join(map(str, self.args))

    def replace_parameters(self, replace: Callable[[Parameter], Parameter | str]) -> None:
        """Substitute `replace(parameter)` for each `Parameter` in the message."""
        self.args = tuple(replace(part) if isinstance(part, Parameter) else part for part in self.args)

    def with_location(self, file_name: str, line_number: int) -> Self:
        """Return an error of the same type whose message starts with `file_name` and `line_number`."""
        return type(self)(f"{file_name}, line {line_number}: ", *self.args)


class InputError(GreedyCWSError):
    """A text, corpus, dictionary or setting is malformed."""


class MissingFileError(InputError, FileNotFoundError):
    """An input file does not exist."""


class LimitError(InputError):
    """An input exceeds one of the limits in `limits.py`."""


class ModelError(GreedyCWSError):
    """A saved model is missing, corrupt or of a newer format version."""
