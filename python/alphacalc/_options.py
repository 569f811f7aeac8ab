"""The library's table of options, under Python's names."""

import keyword
import re
from typing import NamedTuple

from ._library import core


class Option(NamedTuple):
    """As alphacalc_option."""

    name: str
    value: str | None  # what the manual calls its value, or None for a switch
    help: str
    words: list[str]
    is_read: bool
    repeats: bool


def keyword_of(name: str) -> str:
    return name.replace("-", "_") + "_" * keyword.iskeyword(name)


# Python has help(), __version__ and Result.plot() for these.
LEFT_OUT = ("help", "version", "plot")

# Each command's options, by keyword.
OPTIONS = {command: {keyword_of(row[0]): Option(*row) for row in rows if row[0] not in LEFT_OUT}
           for command, rows in core.commands()}

_ANY = {option.name: option for options in OPTIONS.values() for option in options.values()}
_FLAG = re.compile(r"(?<![\w'\"/-])(--[a-z]+(?:-[a-z]+)*|[a-z]+(?:-[a-z]+)+(?=[,;]))( \w+)?")


def _respell(flag: re.Match[str]) -> str:
    name, after = flag[1].removeprefix("--"), flag[2] or ""
    name = "target" if name == "response" else name
    if name not in _ANY:
        return flag[0]
    is_value = after.strip() in _ANY[name].words
    return keyword_of(name) + (f"={after.strip()!r}" if is_value else after)


def in_python(message: str) -> str:
    """A message of the library, with keywords in place of the command's options."""
    return _FLAG.sub(_respell, message).replace("the response takes", "target takes")
