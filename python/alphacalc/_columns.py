"""Turns the columns of many answers into arrays."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._core import Column

NULL, TRUTH, INTEGER, REAL, TEXT, ARRAY, LIST, RECORD = range(8)  # alphacalc_type


def _series(places: NDArray[Any], kept: list[Any]) -> NDArray[Any]:
    """A row for each answer, filled up with NaN."""
    table = numpy.full((len(kept) + 1, max(map(len, kept))), numpy.nan)
    for row, values in zip(table, kept):
        row[:len(values)] = values
    return numpy.take(table, numpy.nan_to_num(places, nan=-1).astype(int), axis=0)


def _values(types: NDArray[Any], numbers: NDArray[Any], kept: list[Any]) -> NDArray[Any]:
    if kept and isinstance(kept[0], numpy.ndarray):
        return _series(numbers, kept)
    if (types == TRUTH).all() or (types == INTEGER).all():
        return numbers.astype(bool if types[0] == TRUTH else int)
    if not kept and TRUTH not in types:
        return numbers
    objects = numpy.full(len(types), None, object)
    for kind, cast in (TRUTH, bool), (INTEGER, int), (REAL, float):
        objects[types == kind] = numbers[types == kind].astype(cast)
    objects[types == TEXT] = numpy.array(kept, object)[numbers[types == TEXT].astype(int)]
    return objects


def unpack(column: Column, shape: tuple[int, ...], folds: bool = False) -> Any:
    """An array of that shape; or a list or a dict of them. With `folds`, a value that is the same
    in every answer stands once."""
    key, raw_types, numbers, kept, parts = column
    types = numpy.frombuffer(raw_types, numpy.uint8)
    folds = folds or key in ("input", "version")
    if LIST in raw_types:
        return [unpack(part, shape, folds) for part in parts]
    if parts or RECORD in raw_types:
        return {part[0]: unpack(part, shape, folds) for part in parts}
    if folds and (types == types[0]).all() and (numbers == numbers[0]).all():
        return kept[0] if kept else _values(types[:1], numbers[:1], kept).item()
    values = _values(types, numbers, kept)
    if unreached := math.prod(shape) - len(values):  # the budget ran out
        has_numbers = values.dtype.kind in "if"
        blank = numpy.full((unreached, *values.shape[1:]), numpy.nan if has_numbers else None)
        values = numpy.concatenate([values, blank])
    return values.reshape(shape + values.shape[1:])
