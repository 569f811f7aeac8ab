#!/usr/bin/env python3
"""Runs the examples that the manual shows, in order, a page at a time in a folder of its own.

An `sh` or a `python` block must succeed. In a `console` block each `$` line, and in a `pycon` block
each `>>>` line, must print what follows it, apart from spacing and the errors of quadrature, which
differ between processors.

Python's blocks need the package. With --python, the pages that have any are run. Without it they
are left out, and so is a page that starts with one.

Usage: tests/docs.py PATH_OF_ALPHACALC [--python]
"""
import contextlib
import doctest
import io
import os
import re
import subprocess
import sys
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ("python", "pycon")

Example = tuple[str, str, str]  # the kind of its block, its source, and the output that is shown


def comparable(output: str) -> list[str]:
    return re.sub(r"(?<![\d.])\d(\.\d)?e-\d+", "error", output).split()


def examples_of(page: Path) -> Iterator[Example]:
    for kind, block in re.findall(r"^```(sh|console|python|pycon)\n(.*?)^```",
                                  page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        if kind == "console":
            for source, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                yield kind, source, shown
        elif kind == "pycon":
            for example in doctest.DocTestParser().get_examples(block):
                yield kind, example.source, example.want
        else:
            yield kind, block, ""


def run(kind: str, source: str, names: dict[str, Any]) -> tuple[bool, str, str]:
    """Whether it succeeds, its output, and its complaints. In Python a warning is a failure."""
    if kind not in PYTHON:
        ran = subprocess.run(["bash", "-euo", "pipefail", "-c", source], capture_output=True,
                             encoding="utf-8")
        return ran.returncode == 0, ran.stdout, ran.stderr
    with contextlib.redirect_stdout(io.StringIO()) as output, warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        warnings.simplefilter("error", RuntimeWarning)
        try:
            exec(compile(source, "example", "single" if kind == "pycon" else "exec"), names)
        except Exception:
            return False, output.getvalue(), traceback.format_exc()
    return True, output.getvalue(), ""


def failures_of(examples: list[Example]) -> Iterator[str]:
    names: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for kind, source, shown in examples:
            succeeds, output, complaints = run(kind, source, names)
            if not succeeds or (shown and comparable(output) != comparable(shown)):
                yield f"{source}\n{output}{complaints}"
        os.chdir(ROOT)


def chosen(examples: list[Example], with_python: bool) -> list[Example]:
    in_shell = [example for example in examples if example[0] not in PYTHON]
    if with_python:
        return examples if examples != in_shell else []
    return in_shell if examples[:1] == in_shell[:1] else []


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve().parent}:{os.environ['PATH']}"
    os.environ["MPLBACKEND"] = "agg"
    total, failures = 0, []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        examples = chosen(list(examples_of(page)), sys.argv[2:] == ["--python"])
        total += len(examples)
        failures += [f"{page.name}: {failure}" for failure in failures_of(examples)]
    print(*failures, f"{total - len(failures)} of {total} blocks work", sep="\n")
    sys.exit(bool(failures) or total == 0)


if __name__ == "__main__":
    main()
