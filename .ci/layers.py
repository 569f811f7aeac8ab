#!/usr/bin/env python3
"""Checks the includes of src/ against the order of `layers` in src/meson.build.

A file includes only its own layer and those before it, and no folders form a cycle at any depth.
The command includes only the public header, and only the list of models names a model.

Usage: .ci/layers.py [PATH_OF_SRC]
"""
import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

COMMAND = "cli"
MODELS = "models"
LIST_OF_MODELS = Path("problem/models.c")

Include = tuple[Path, Path]


def includes(src: Path) -> Iterator[Include]:
    """Each file with each file of src/ that it includes, both relative to src/."""
    for file in sorted(src.rglob("*")):
        if file.suffix not in (".c", ".h", ".inc"):
            continue
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text("utf-8"), re.M):
            found = [path for path in (file.parent / name, src / name) if path.is_file()]
            if found and found[0].resolve().is_relative_to(src):
                yield file.relative_to(src), found[0].resolve().relative_to(src)


def layers_of(src: Path) -> list[str]:
    listed = (src / "meson.build").read_text("utf-8").split("layers = [")[1].split("]")[0]
    return [*re.findall(r"^\s*'(.+?)'", listed, re.M), COMMAND]


def faults_of_order(edges: list[Include], layers: list[str]) -> Iterator[str]:
    rank = {}
    for file in sorted({file for edge in edges for file in edge}):
        if homes := [layer for layer in layers if file.is_relative_to(layer)]:
            rank[file] = layers.index(max(homes, key=len))
        else:
            yield f"{file} is in no layer"
    for file, header in edges:
        if file in rank and header in rank and rank[header] > rank[file]:
            yield f"{file} includes {header}, of a later layer"


def faults_of_privacy(edges: list[Include]) -> Iterator[str]:
    for file, header in edges:
        if file.is_relative_to(COMMAND) and not header.is_relative_to(COMMAND):
            yield f"{file} includes {header}, which is not public"
        elif header.is_relative_to(MODELS) and not file.is_relative_to(MODELS):
            if file != LIST_OF_MODELS:
                yield f"{file} includes {header}, and should ask model/model.h"


def cycles(edges: list[Include]) -> Iterator[str]:
    """An include links the two folders at which the paths part."""
    uses = defaultdict(set)
    for file, header in edges:
        for user, used in zip(reversed(file.parents), reversed(header.parents)):
            if user != used:
                uses[str(user)].add(str(used))
                break
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "a cycle of includes: " + " <- ".join(error.args[1])


def main() -> None:
    src = (Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "../src").resolve()
    edges = list(includes(src))
    faults = [*faults_of_order(edges, layers_of(src)), *faults_of_privacy(edges), *cycles(edges)]
    print(*faults, f"{len(edges)} includes, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults) or not edges)


if __name__ == "__main__":
    main()
