"""Turns the keywords of a call into settings of the library.

A DataFrame, and arrays that broadcast, reach the library as CSV files. They then have the rules of
`--data` and `--cases`, and no second set of them.
"""

from __future__ import annotations

import csv
import decimal
import functools
import numbers
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from ._library import core
from ._options import OPTIONS, Option, in_python, keyword_of

if TYPE_CHECKING:
    from ._core import Setting

# The keywords that take a table or a path, and the option that reads it.
READERS = {"data": "data", "transitions": "transitions", "steps": "steps-file",
           "spectrum": "spectrum-file"}

# Lists that the library takes only as text.
TEXT_LISTS = ("s", "columns")

# That of a file of cases, which is known only once all its rows are answered.
MOST_ELEMENTS = 1e7

# For each command, the names of the options to which a number or a word goes as it is.
PLAIN = {command: {key: option.name for key, option in options.items()
                   if option.value not in (None, "FILE") and key not in (*READERS, "target")}
         for command, options in OPTIONS.items()}


def is_from(module: str, kind: str, value: object) -> bool:
    """isinstance() for a package that need not be installed."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], kind))


def is_pandas(value: object) -> bool:
    return is_from("pandas", "DataFrame", value) or is_from("pandas", "Series", value)


def as_array(key: str, value: Any) -> NDArray[Any]:
    if is_from("torch", "Tensor", value):
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    if isinstance(value, numpy.ndarray) and getattr(value, "mask", numpy.False_).any():
        raise ValueError(f"{key} has masked values")
    try:
        array = numpy.asarray(value)
    except (ValueError, TypeError, RuntimeError) as error:
        raise ValueError(f"{key} is no array: {error}") from None
    if array.dtype.kind not in "biufUO":
        raise ValueError(f"{key} takes real numbers or text, not {array.dtype}")
    if array.size == 0:
        raise ValueError(f"{key} is empty")
    return array


def as_matrix(key: str, value: object) -> NDArray[numpy.float64]:
    """A list becomes one column."""
    array = as_array(key, value)
    if array.ndim > 2 or (array.ndim == 2 and key not in ("data", "transitions")
                          and 1 not in array.shape):
        raise ValueError(f"{key} can't have the shape {array.shape}")
    try:
        array = numpy.ascontiguousarray(array, float)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{key} takes numbers: {error}") from None
    return array.reshape(len(array), -1) if key in ("data", "transitions") else array.reshape(-1, 1)


def as_text(key: str, item: object) -> str:
    if isinstance(item, (bool, numpy.bool_)):
        return "true" if item else "false"
    if isinstance(item, (str, decimal.Decimal, numbers.Integral)):
        return str(item)
    if isinstance(item, numbers.Real):
        return repr(float(item))
    raise ValueError(f"{key} takes numbers or text, not {type(item).__name__}")


def as_list(key: str, value: object) -> str:
    array = as_array(key, value)
    if array.ndim > 1:
        raise ValueError(f"{key} can't have the shape {array.shape}")
    return ",".join(as_text(key, item) for item in array.ravel().tolist())


def as_axes(key: str, value: Any) -> str:
    """`vary`, from a dict of values or from the command's own text."""
    if isinstance(value, Mapping):
        return ";".join(f"{name}={as_list(f'{key}[{name!r}]', values)}"
                        for name, values in value.items())
    return ";".join(as_text(key, axis) for axis in as_array(key, value).ravel().tolist())


@functools.cache
def can_vary(command: str, name: str) -> bool:
    """The library refuses an axis without values either way, but names it only if it can vary."""
    parts, _ = core.ask(command, [("vary", f"{name}=")])
    return str(parts[0][1]["text"]).startswith(f"--vary {name} ")


def join_target(frame: Any, target: Any) -> tuple[Any, str]:
    """The table with the target as a column, so that a missing value drops the whole row."""
    if is_from("pandas", "DataFrame", target) and target.shape[1] == 1:
        target = target.iloc[:, 0]
    if is_from("pandas", "Series", target):
        if target.name in frame.columns and target.equals(frame[target.name]):
            return frame, str(target.name)
        if not target.index.equals(frame.index) and set(target.index) == set(frame.index):
            raise ValueError("data and target have the same index in different orders; give "
                             "target.loc[data.index], or target.to_numpy() to go by position")
        values = target.array
    else:
        values = as_matrix("target", target).ravel()
    if len(values) != len(frame):
        raise ValueError(f"target has {len(values)} values, but data has {len(frame)} rows")
    name = "target"
    while name in frame.columns:
        name += "_"
    return frame.assign(**{name: values}), name


def column_of(frame: Any, key: str, label: object) -> str:
    """How the library is told of a column. An integer is a label, and never a position."""
    if label not in frame.columns and not isinstance(label, str):
        raise ValueError(f"{key} asks for {label!r}, which is no column of the DataFrame")
    has_comma = "," in str(label) and label in frame.columns
    return str(list(frame.columns).index(label) + 1 if has_comma else label)


class Inputs:
    """The settings of one call. Close it to remove its files."""

    def __init__(self, command: str) -> None:
        self.command = command
        self.settings: list[Setting] = []
        self.shape: tuple[int, ...] | None = None  # of the arrays that broadcast
        self.folder: tempfile.TemporaryDirectory[str] | None = None

    def close(self) -> None:
        if self.folder:
            self.folder.cleanup()

    def take(self, keywords: dict[str, Any]) -> None:
        plain = PLAIN[self.command]
        others = {}
        for key, value in keywords.items():
            if key in plain and type(value) in (float, str):
                self.settings.append((plain[key], value))
            elif key in plain and type(value) is int:
                self.settings.append((plain[key], str(value)))
            elif key not in OPTIONS[self.command]:
                raise self._unknown(key)
            elif value is not None:
                others[key] = value
        if others:
            self._take_others(others, keywords)

    def _unknown(self, key: str) -> TypeError:
        takers = [command or "overview" for command in OPTIONS if key in OPTIONS[command]]
        hint = f"; it belongs to: {', '.join(takers)}" if takers else ""
        hint = "; call plot() on the result" if key == "plot" else hint
        return TypeError(f"{self.command or 'overview'}() has no option {key!r}{hint}")

    def _take_others(self, others: dict[str, Any], keywords: dict[str, Any]) -> None:
        """Files come last, since other options say how to read them."""
        options = OPTIONS[self.command]
        response = self._settle_table(others, keywords.get("columns"))
        arrays: dict[str, NDArray[Any]] = {}
        files: dict[str, object] = {}
        for key, value in others.items():
            option = options[key]
            if key == "cases":
                path = self._write(key, value) if is_pandas(value) else self._path(key, value)
                self.settings.append((key, os.fsdecode(path)))
            elif option.is_read or key in READERS:
                self._take_source(key, value, files)
            elif option.repeats:
                self.settings.append((option.name, as_axes(key, value)))
            elif option.value == "LIST" and (key != "s" or self.command == "h"):
                is_text = key in TEXT_LISTS or as_array(key, value).dtype.kind in "UO"
                self.settings.append((option.name, as_list(key, value) if is_text
                                      else as_matrix(key, value)))
            elif (array := as_array(key, value)).ndim > 0:
                arrays[key] = array
            elif option.value or array.item() is not False:
                self.settings.append((option.name, as_text(key, array.item())))
        if arrays:
            self._broadcast(arrays)
        for name, source in files.items():
            self._read(name, source)
        if response is not None:
            self.settings.append(("response", response))

    # ---- Tables ----

    def _settle_table(self, others: dict[str, Any], columns: object
                      ) -> NDArray[numpy.float64] | None:
        """Fits `target` and `columns` to `data`. Returns a target that is no column of it."""
        data, target = others.get("data"), others.get("target")
        is_name = isinstance(target, (str, numbers.Integral))
        if is_from("pandas", "Series", data):
            data = others["data"] = others["data"].to_frame()
        is_array = not (data is None or is_pandas(data) or isinstance(data, (str, os.PathLike)))
        if is_array and (columns is not None or (is_name and not os.path.isfile(str(target)))):
            raise ValueError("an array has no names of columns: give the features as data, and "
                             "the values to predict as target")
        if isinstance(target, os.PathLike) or (is_array and is_name):
            target, width = core.get("data", [("data", self._path("target", target))])
            if width != 1:
                raise ValueError(f"the file of target has {width} columns, not one")
            is_name = False
        if is_pandas(data):
            if target is not None and not is_name:
                others["data"], others["target"] = join_target(data, target)
            elif target is not None:
                others["target"] = column_of(data, "target", target)
            if "columns" in others:
                labels = as_array("columns", numpy.array(columns, object)).ravel()
                others["columns"] = [column_of(data, "columns", label) for label in labels]
        elif target is not None and not is_name:
            del others["target"]
            return as_matrix("target", target)
        return None

    def _take_source(self, key: str, value: object, files: dict[str, object]) -> None:
        reader = READERS.get(key, OPTIONS[self.command][key].name)
        is_typed = isinstance(value, str) and re.fullmatch(r"[ .]*\d[-+\d.eE, ]*", value)
        if key in ("steps", "spectrum") and is_typed:
            self.settings.append((key, str(value)))
        elif key in READERS and not (isinstance(value, (str, os.PathLike)) or is_pandas(value)):
            self.settings.append((key, as_matrix(key, value)))
        elif reader in files:
            raise ValueError(f"{keyword_of(reader)} conflicts with {reader.partition('-')[0]}")
        else:
            files[reader] = value

    def _read(self, name: str, source: object) -> None:
        key = name.partition("-")[0]
        if not is_pandas(source):
            self.settings.append((name, self._path(key, source)))
            return
        layout = {"header": "yes", "separator": "comma"}
        given = dict(self.settings)
        self.settings += [*layout.items(), (name, self._write(key, source)),
                          *((each, given.get(each)) for each in layout)]

    @staticmethod
    def _path(key: str, value: Any) -> bytes:
        if not isinstance(value, (str, os.PathLike)):
            raise ValueError(f"{key} takes a path or a DataFrame, not {type(value).__name__}")
        return os.fsencode(value)

    def _new_file(self, name: str) -> str:
        self.folder = self.folder or tempfile.TemporaryDirectory(prefix="alphacalc-")
        return os.path.join(self.folder.name, name)

    def _write(self, key: str, table: Any) -> bytes:
        if table.empty:
            raise ValueError(f"{key} is empty")
        if table.ndim == 1:
            table = table.to_frame({"steps": "lr", "spectrum": "eigenvalue"}.get(key, table.name))
        # A log's index can count its steps, and that of a chain names its states.
        has_index = key == "transitions" or (key == "steps" and table.index.name is not None
                                             and table.index.name not in table.columns)
        narrow = {name: float for name, kind in table.dtypes.items()
                  if kind in (numpy.float16, numpy.float32)}
        path = self._new_file(key)
        (table.astype(narrow) if narrow else table).set_axis(
            [str(name) for name in table.columns], axis=1).to_csv(
            path, index=has_index, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC)
        return os.fsencode(path)

    # ---- Broadcasting ----

    def _cells(self, key: str, option: Option, array: NDArray[Any]) -> NDArray[Any]:
        """An array as text. A file of cases would take a missing value for the default, and a
        wrong word for a label, so the library is shown each as an option first."""
        if "cases" not in OPTIONS[self.command] or not can_vary(
                self.command if "vary" in OPTIONS[self.command] else "sweep", option.name):
            raise ValueError(f"{key} takes one value in {self.command or 'overview'}(), "
                             "not an array")
        if array.dtype.kind in "iuf":
            cells = list(map(repr, array.astype(float if array.dtype.kind == "f" else array.dtype)
                             .ravel().tolist()))
            doubtful = ["nan"] if numpy.isnan(array).any() else []
        else:
            cells = [as_text(key, item) for item in array.ravel().tolist()]
            doubtful = list(dict.fromkeys(cells))
        if any(not re.fullmatch(r"[\w.+-]+", cell) or cell.lower() == "nan" for cell in doubtful):
            raise ValueError(f"{key} has a value that is missing, or is not one number or word")
        # As a setting, the first has the option refused if no element has a use for it.
        self.settings += [(option.name, cell) for cell in (*doubtful, cells[0])]
        return numpy.array(cells, object).reshape(array.shape)

    def _broadcast(self, arrays: dict[str, NDArray[Any]]) -> None:
        for name, _ in self.settings:
            if name in ("vary", "cases"):
                raise ValueError(f"{name} conflicts with an array for {', '.join(arrays)}")
        try:
            self.shape = numpy.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            shapes = ", ".join(f"{key} {array.shape}" for key, array in arrays.items())
            raise ValueError(f"the shapes don't broadcast: {shapes}") from None
        if numpy.prod(self.shape, dtype=float) > MOST_ELEMENTS:
            raise ValueError(f"the shape {self.shape} is past the limit of 1e7 elements")
        options = OPTIONS[self.command]
        columns = [numpy.broadcast_to(self._cells(key, options[key], array), self.shape).flat
                   for key, array in arrays.items()]
        path = self._new_file("arrays")
        with open(path, "w", encoding="utf-8") as file:
            print(*arrays, sep=",", file=file)
            print("\n".join(map(",".join, zip(*columns))), file=file)
        self.settings.append(("cases", path))

    # ---- What comes back ----

    def hide_files(self, fields: dict[str, Any]) -> None:
        """Takes out of an answer what only speaks of this call's own files."""
        if self.shape:
            fields.pop("line", None)
        given = fields.get("input", {})
        for name, value in list(given.items()):
            if self.folder and isinstance(value, str) and value.startswith(self.folder.name):
                del given[name]

    def reword(self, message: str) -> str:
        """A message of the library, in the caller's terms. Empty if it has none."""
        if self.folder:
            folder = self.folder.name + os.sep
            if message.startswith(folder + "arrays: took"):
                return ""
            if folder in message:
                message = re.sub(r"\bline (\d+)", lambda line: f"row {int(line[1]) - 2}", message)
                message = re.sub(r"column \d+ \((.*?)\):", r'column "\1":', message)
                message = message.replace(folder, "")
            elif self.shape:
                message = re.sub(r"\bline (\d+)", self._element, message)
        return in_python(message)

    def _element(self, line: re.Match[str]) -> str:
        index = numpy.unravel_index(int(line[1]) - 2, self.shape or ())
        return f"element {[int(each) for each in index]}"
