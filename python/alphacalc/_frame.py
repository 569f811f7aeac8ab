"""An answer as a DataFrame."""

import math
from typing import Any

import numpy
import pandas

from ._options import OPTIONS, keyword_of

# The lists whose items are rows: the first of them that is not empty.
ROWS = ("values", "levels", "quantiles", "comparison", "claims")

# An input that is a list may be as long as the problems are many, and is still no column.
LISTS = {option.name for options in OPTIONS.values() for option in options.values()
         if option.value == "LIST"} - {"s"}


def _columns(fields: dict[str, Any], shape: tuple[int, ...]) -> dict[str, Any]:
    """The inputs, the labels and the results that are one value for each problem."""
    columns = {}
    for key, value in [*fields.get("input", {}).items(), *fields.items(),
                       *fields.get("labels", {}).items()]:
        if isinstance(value, numpy.ndarray) and value.shape == shape and key not in LISTS:
            columns[keyword_of(key)] = value.ravel()
        elif not isinstance(value, (numpy.ndarray, list, dict)) and key != "version":
            columns[keyword_of(key)] = numpy.nan if value is None else value
    return columns


def frame_of(fields: dict[str, Any], shape: tuple[int, ...]) -> pandas.DataFrame:
    problems = pandas.RangeIndex(math.prod(shape))
    frame = pandas.DataFrame(_columns(fields, shape), problems)
    series = {key: value.reshape(len(problems), -1) for key, value in fields.items()
              if isinstance(value, numpy.ndarray) and value.ndim > len(shape)}
    if series:
        steps = max(value.shape[1] for value in series.values())
        frame = frame.loc[problems.repeat(steps)].assign(
            step=numpy.tile(numpy.arange(1, steps + 1), len(problems)),
            **{key: value.ravel() for key, value in series.items()})
    elif items := next((fields[key] for key in ROWS if fields.get(key)), None):
        # An item with inputs of its own is a whole answer.
        frame = pandas.concat([
            pandas.DataFrame({**({} if "input" in item else frame), **_columns(item, shape)},
                             problems) for item in items]).sort_index(kind="stable")
    return frame.reset_index(drop=True)
