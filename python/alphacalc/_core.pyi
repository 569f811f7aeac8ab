from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

# An option's name, and its value: text, a number, a matrix, the path of a file to read (bytes), or
# None to unset it. Settings apply in order, and a bad one raises ValueError.
Setting: TypeAlias = tuple[str, str | float | NDArray[numpy.float64] | bytes | None]

# As object_of_column() in objects.h makes it.
Column: TypeAlias = tuple[str, bytes, NDArray[numpy.float64], list[Any], list[Any]]


def ask(command: str, settings: list[Setting]
        ) -> tuple[list[tuple[int, dict[str, Any]]], Column | None]:
    """Each alphacalc_part but rows and progress, with its record; and the rows."""


def get(name: str, settings: list[Setting]) -> tuple[NDArray[numpy.float64], int]:
    """The cells of a list or a matrix under these settings, and its count of columns."""


def commands() -> list[tuple[str, list[tuple[str, str | None, str, list[str], bool, bool]]]]:
    """Each command's name and options: the members of alphacalc_option, without the topic."""


def version() -> str:
    """alphacalc_version()."""
