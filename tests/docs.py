#!/usr/bin/env python3
"""Runs the commands that the manual shows, a page at a time in a folder of its own.

An `sh` block must succeed. In a `console` block, each `$` line must print what follows it, apart
from spacing and the errors of quadrature, which differ between processors.

Usage: tests/docs.py PATH_OF_ALPHACALC
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def comparable(output: str) -> list[str]:
    return re.sub(r"(?<![\d.])\d(\.\d)?e-\d+", "error", output).split()


def failures_of(page: Path, folder: str) -> tuple[int, list[str]]:
    commands: list[tuple[str, str | None]] = []
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text("utf-8"),
                                  re.MULTILINE | re.DOTALL):
        commands += ([(block, None)] if kind == "sh" else
                     re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE))
    failures = []
    for command, shown in commands:
        ran = subprocess.run(["bash", "-euo", "pipefail", "-c", command], cwd=folder,
                             capture_output=True, encoding="utf-8")
        if ran.returncode != 0 or (shown and comparable(ran.stdout) != comparable(shown)):
            failures.append(f"{page.name}: {command}\n{ran.stdout}{ran.stderr}")
    return len(commands), failures


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve().parent}:{os.environ['PATH']}"
    total, failures = 0, []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as folder:
            count, failed = failures_of(page, folder)
        total += count
        failures += failed
    print(*failures, f"{total - len(failures)} of {total} blocks work", sep="\n")
    sys.exit(bool(failures) or total == 0)


if __name__ == "__main__":
    main()
