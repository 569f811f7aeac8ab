"""One call of the library, from keywords to a result."""

import warnings
from typing import Any

import numpy

from ._columns import unpack
from ._inputs import Inputs
from ._library import core
from ._options import in_python
from ._result import Result

ANSWER, ROW, TEXT, FIGURE, NOTE = range(5)  # alphacalc_part

# A warning names the line that called the package: past _heed(), ask() and the public function.
CALLER = 4


class AccuracyWarning(RuntimeWarning):
    """The tolerance or the budget was not met. A result `x` lies from `x_low` to `x_high`."""

    __module__ = "alphacalc"


def _heed(notes: list[tuple[str, str]], has_answer: bool) -> None:
    """Raises or warns of what must not go unseen."""
    for status, text in notes:
        if status == "bad_input":
            raise ValueError(text)
        if status == "no_memory":
            raise MemoryError(text)
    shortfall = "\n".join(text for status, text in notes if status == "inaccurate")
    if shortfall and not has_answer:
        raise RuntimeError(shortfall)
    for status, text in notes:
        if status == "ok" and ("warning: " in text or "; dropped " in text):
            warnings.warn(text.removeprefix("warning: "), UserWarning, CALLER)
    if shortfall:
        warnings.warn(shortfall, AccuracyWarning, CALLER)


def _reworded(message: Any) -> Any:
    """For one message, or an array of them with gaps."""
    return numpy.frompyfunc(lambda text: in_python(text) if isinstance(text, str) else None, 1, 1)(
        message)


def ask(command: str, keywords: dict[str, Any]) -> Result:
    inputs = Inputs(command)
    try:
        inputs.take(keywords)
        parts, rows = core.ask(command, inputs.settings)
    except ValueError as error:
        raise ValueError(inputs.reword(str(error))) from None
    finally:
        inputs.close()

    fields: dict[str, Any] = {}
    figure, text, notes = None, "", []
    for part, record in parts:
        if part == ANSWER:
            fields = record
        elif part == FIGURE:
            figure = record
        elif part == TEXT:
            text += record["text"]
        elif part == NOTE and (note := inputs.reword(record["text"])):
            notes.append((record["status"], note))
    if notes:
        _heed(notes, bool(fields or rows or text))

    shape: tuple[int, ...] = ()
    if rows:
        shape = inputs.shape or (len(rows[1]),)
        fields = unpack(rows, shape)
    if inputs.folder:
        inputs.hide_files(fields)
    if (message := fields.get("message")) is not None:
        fields["message"] = _reworded(message)
    return Result(command, fields, shape, figure, text, [note for _, note in notes])
