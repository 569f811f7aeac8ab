#!/usr/bin/env python3
"""Runs commands.txt, and compares exit codes, keys and values with those of release 1.0.0.

New keys and columns may appear. A result may move within the two errors, and prose may change.
A verdict may gain a proof, with its certificate.

Usage: tests/compat/replay.py PATH_OF_ALPHACALC
       tests/compat/replay.py PATH_OF_THE_RELEASED_ALPHACALC --record
"""
import csv
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RECORDED = HERE / "recorded.jsonl"
PROSE = {"message", "statement", "hypothesis", "version", "notes"}
NEW_CLAIMS = {"stride"}
# For numbers that come without an error, such as a table's default stepsize.
RELATIVE_SLACK = 1e-8


def commands() -> Iterator[str]:
    for line in (HERE / "commands.txt").read_text("utf-8").splitlines():
        if "--format" in line and not line.startswith("#"):
            yield line
        elif line.startswith("alphacalc"):
            yield from (f"{line} --format json", f"{line} --format csv")


def cell(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def run(command: str, folder: str) -> dict[str, Any]:
    ran = subprocess.run(["bash", "-c", command], cwd=folder, stdin=subprocess.DEVNULL,
                         capture_output=True, encoding="utf-8")
    result: dict[str, Any] = {"command": command, "code": ran.returncode}
    if ran.stdout and command.endswith("json"):
        result["json"] = json.loads(ran.stdout)
    elif ran.stdout and command.endswith("csv"):
        reader = csv.DictReader(io.StringIO(ran.stdout))
        result["csv"] = [{name: cell(text) for name, text in row.items() if text} for row in reader]
        result["columns"] = reader.fieldnames
    elif ran.stdout:
        result["printed"] = True
    return result


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def member_agrees(key: str, old: dict[str, Any], new: dict[str, Any], is_prose: bool) -> bool:
    was, now = old[key], new[key]
    if key == "proved" and was is False and now is True:
        return is_number(new["certificate_s"])
    if not (is_number(was) and is_number(now)):
        return type(was) is type(now) and (is_prose or was == now)
    if key.endswith("error"):
        return bool(now >= 0)
    error = "error" if key == "log_rate" else f"{key}_error"
    errors = (old.get(error) or 0) + (new.get(error) or 0)
    # Two 99% intervals of one truth fail to meet once in a few thousand times.
    return bool(abs(now - was) <= errors + RELATIVE_SLACK * abs(was))


def differences(old: Any, new: Any, path: str = "") -> Iterator[str]:
    """Each place at which `new` does not give what `old` gave. `old` is a list or an object."""
    if isinstance(new, list) and path.endswith((".claims", ".csv")):
        new = [item for item in new if item.get("id") not in NEW_CLAIMS]
    if type(old) is not type(new) or (isinstance(old, list) and len(old) != len(new)):
        yield f"{path}: was {old}, is {new}"
        return
    if isinstance(old, list):
        old, new = ({str(i): item for i, item in enumerate(items)} for items in (old, new))
    for key, was in old.items():
        place = f"{path}.{key}"
        if key not in new:
            yield f"{place} is missing"
        elif key == "columns" and not path:
            if [name for name in new[key] if name in was] != was:
                yield f"the columns were {was}, and are {new[key]}"
        elif isinstance(was, (dict, list)):
            yield from differences(was, new[key], place)
        elif not member_agrees(key, old, new, not PROSE.isdisjoint(place.split("."))):
            yield f"{place}: was {was!r}, is {new[key]!r}"


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve().parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "files", folder, dirs_exist_ok=True)
        results = [run(command, folder) for command in commands()]
    if sys.argv[2:] == ["--record"]:
        lines = (json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in results)
        RECORDED.write_text("\n".join(lines) + "\n", "utf-8")
        return
    recorded = map(json.loads, RECORDED.read_text("utf-8").splitlines())
    failures = 0
    for old, new in zip(recorded, results, strict=True):
        if found := list(differences(old, new)):
            print(old["command"], *found, sep="\n    ")
            failures += 1
    print(f"{len(results) - failures} of {len(results)} commands answer as they did")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
