"""An answer as text, for its repr."""

import decimal
import math
from typing import Any

import numpy

from ._options import keyword_of

# This many items of a list are shown; and of a longer array, half as many from each end.
MOST_SHOWN = 6


def _digits(number: Any, count: int, rounding: str) -> str:
    rounded = decimal.Context(count, rounding).create_decimal(repr(float(number)))
    return f"{float(rounded):.{count}g}"


def _spell(value: Any, error: Any = None, rounding: str = decimal.ROUND_HALF_EVEN) -> str:
    """A number has the digits that its error supports, and its ± covers those left out."""
    if isinstance(value, dict):
        pieces = [f"{key} = " + text.replace("\n", "\n" + " " * (len(key) + 3))
                  for key, text in spell_fields(value, False)]
        return ("\n" if any("\n" in piece for piece in pieces) else ", ").join(pieces)
    if isinstance(value, numpy.ndarray):
        if value.dtype == object and value.size > 1 and (value == value.flat[0]).all():
            return f"all {value.flat[0]}"
        text = numpy.array2string(value, 80, threshold=MOST_SHOWN, edgeitems=MOST_SHOWN // 2,
                                  formatter={"float_kind": lambda each: _digits(each, 6, rounding)})
        known = error[numpy.isfinite(error)] if isinstance(error, numpy.ndarray) else []
        return text + (f", errors up to {_round_up(float(numpy.max(known)))}" if len(known) else "")
    if not isinstance(value, float):
        return str(value)
    if not (error and value and math.isfinite(value) and math.isfinite(error)):
        return _digits(value, 10, rounding)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 2
    shown = f"{value:.{min(max(digits, 1), 10)}g}"
    return f"{shown} ± {_round_up(error + abs(float(shown) - value))}"


def _round_up(error: float) -> str:
    return _digits(error, 2, decimal.ROUND_UP)


def spell_fields(fields: dict[str, Any], all_brackets: bool) -> list[tuple[str, str]]:
    """A result is shown with its error, or else by its bracket. What does not exist is left out."""
    errors = {key: fields[f"{key}_error"] for key in fields if f"{key}_error" in fields}
    hidden = {f"{key}_error" for key in errors} | {"version"}
    for key in () if all_brackets else errors:
        value = fields[key]
        if value is not None and not (isinstance(value, numpy.ndarray) and _has_gaps(value)):
            hidden |= {f"{key}_low", f"{key}_high"}
    outwards = {key + end: rounding for key in errors for end, rounding in
                [("_low", decimal.ROUND_FLOOR), ("_high", decimal.ROUND_CEILING)]}
    lines = []
    for key, value in fields.items():
        if key in hidden or value is None or (isinstance(value, (list, dict)) and not value):
            continue
        if isinstance(value, list):
            items = [_spell(_without_provenance(item)) for item in value[:MOST_SHOWN]]
            more = [f"and {len(value) - MOST_SHOWN} more"] if len(value) > MOST_SHOWN else []
            lines.append((keyword_of(key), "\n".join(items + more)))
        elif not (isinstance(value, numpy.ndarray) and _is_blank(value)):
            rounding = outwards.get(key, decimal.ROUND_HALF_EVEN)
            lines.append((keyword_of(key), _spell(value, errors.get(key), rounding)))
    return lines


def _has_gaps(array: Any) -> bool:
    return array.dtype.kind == "f" and bool(numpy.isnan(array).any())


def _is_blank(array: Any) -> bool:
    return array.dtype.kind == "f" and bool(numpy.isnan(array).all())


def _without_provenance(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if key not in ("input", "method")}
