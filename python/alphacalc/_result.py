"""An answer, and the ways to look at it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._options import keyword_of
from ._spelling import spell_fields

if TYPE_CHECKING:
    import pandas


def _find(fields: dict[str, Any], attribute: str) -> Any:
    if attribute in fields:
        return fields[attribute]
    for key, value in fields.items():
        if keyword_of(key) == attribute:
            return value
    raise AttributeError(f"there is no {attribute!r} here, but: "
                         + ", ".join(map(keyword_of, fields)))


class Record(dict[str, Any]):
    """A part of an answer: a dict whose keys are attributes too."""

    def __getattr__(self, attribute: str) -> Any:
        return _with_attributes(_find(self, attribute))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(keyword_of, self)]


def _with_attributes(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_attributes(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


class Result:
    """The answer to a command. The keys of the command's JSON are its attributes.

    A result `x` comes with `x_error`. What does not exist is None, or NaN in an array of numbers.
    For many problems each attribute is an array of their shape, apart from the values in `input`
    that they share. `remarks` holds what the command would print on standard error.
    """

    __module__ = "alphacalc"

    def __init__(self, command: str, fields: dict[str, Any], shape: tuple[int, ...],
                 figure: dict[str, Any] | None, text: str, remarks: list[str]) -> None:
        self._command = command
        self._fields = fields
        self._shape = shape
        self._figure = figure
        self._text = text
        self.remarks = remarks

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # pickle asks before there are any fields
            raise AttributeError(attribute)
        if self._text and not self._fields:
            raise AttributeError(f"with format, many problems give only str(), not {attribute!r}")
        return _with_attributes(_find(self._fields, attribute))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(keyword_of, self._fields)]

    def __repr__(self) -> str:
        if self._text:
            return self._text
        # Elsewhere a bracket is news: the answer is proved, or is inaccurate.
        lines = spell_fields(self._fields, all_brackets=self._command != "tail")
        lines += [("remarks", "\n".join(self.remarks))] if self.remarks else []
        width = max((len(key) for key, _ in lines), default=0)
        return "\n".join(f"{key:>{width}}: " + text.replace("\n", "\n" + " " * (width + 2))
                         for key, text in lines)

    def to_pandas(self) -> pandas.DataFrame:
        """A DataFrame of the inputs and the results, with a row for each problem.

        Within a problem, `h` has a row for each order, `tail` for each level or else each quantile,
        `forecast` for each step, `overview` for each schedule, and `check` for each claim.
        """
        from ._frame import frame_of
        if not self._fields:
            raise ValueError("with format, many problems give only str()")
        return frame_of(self._fields, self._shape)

    def plot(self, ax: Any = None, **style: Any) -> Any:
        """Draws what the command's `--plot` draws, with Matplotlib. Returns the main Axes.

        `ax` is an Axes to draw on, or one for each panel. Without it there is a new figure, shaped
        by the call's `size` and `title`. `style`, such as `color` or `label`, goes to each curve.
        """
        if not self._figure:
            raise ValueError(
                "this answer has no figure. solve, sweep, tune, regimes and h draw up to 8 curves "
                "along one number that varies; name a second in the call's pivot, and give a size "
                "for over 10,000 points. tail and forecast draw one problem that has results. With "
                "format there is only text")
        from ._plot import draw
        return draw(self._figure, ax, style)
