#!/usr/bin/python3
"""Everyday questions about public tables, each with 5 s of one processor.

    real_data.py [--tables NAME,...] [--copies N] ALPHACALC...

The commands take turns at each question. Needs python3-sklearn and python3-statsmodels.
"""
import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import sklearn.datasets
import statsmodels.datasets

SECONDS = 5
USUAL = "breast_cancer,diabetes,digits,randhie,wine"


def features(name):
    if name == "diabetes":
        return sklearn.datasets.load_diabetes(scaled=False).data
    if hasattr(sklearn.datasets, f"load_{name}"):
        return getattr(sklearn.datasets, f"load_{name}")().data
    return getattr(statsmodels.datasets, name).load_pandas().exog.to_numpy(float)


def write_table(path, rows, copies):
    """Further copies are jittered by 1%, so that their rows are distinct."""
    jitter = np.random.default_rng(1).normal(1, 0.01, (copies, *rows.shape))
    jitter[0] = 1
    np.savetxt(path, np.concatenate(jitter * rows), "%.12g", ",")


def ask(command, words):
    """The answer or None, and the processor's seconds."""
    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = used()
    done = subprocess.run([command, *map(str, words), "--threads", "1", "--format", "json"],
                          capture_output=True, preexec_fn=limit)
    answer = json.loads(done.stdout) if done.returncode == 0 else None
    return None if answer and answer.get("status") == "borderline" else answer, used() - start


def one_cycle():
    """PyTorch's OneCycleLR over 1,000 steps, with a peak of 1."""
    rise = 0.52 - 0.48 * np.cos(np.linspace(0, np.pi, 300, endpoint=False))
    return np.concatenate([rise, np.cos(np.linspace(0, np.pi / 2, 700, endpoint=False)) ** 2])


def questions(command, data, steps):
    """Stepsizes are shares of the one at which the variance ends."""
    def to_two(b):
        return ["tune", "--for", "eta", "--alpha", 2, "--b", b]

    ends = {b: ask(command, to_two(b) + data)[0]["value"] for b in (1, 32, 256)}
    np.savetxt(steps, ends[32] * one_cycle())
    yield "tune", to_two(32)
    yield "regimes", ["regimes", "--b", 32]
    for b, share in (32, 0.05), (32, 0.5), (32, 0.9), (32, 1.5), (1, 0.9), (256, 0.9):
        yield f"{share} at b = {b}", ["solve", "--b", b, "--eta", share * ends[b]]
    yield "one cycle", ["solve", "--b", 32, "--steps-file", steps]


def shown(answer):
    if not answer:
        return "-"
    keys = [key for key in ("value", "alpha", "eta_stable") if answer.get(key)]
    return f"{answer[keys[0]]:.5g} ± {answer[keys[0] + '_error']:.1g}" if keys else answer["status"]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--tables", default=USUAL)
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("commands", nargs="+")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        for name in options.tables.split(","):
            write_table(table, features(name), options.copies)
            for form, flags in ("raw", []), ("standardized", ["--standardize"]):
                data = ["--data", table, *flags]
                for title, words in questions(options.commands[0], data, Path(folder, "steps.txt")):
                    results.append([ask(command, words + data) for command in options.commands])
                    cells = [f"{used:5.2f} s {shown(answer):22}" for answer, used in results[-1]]
                    print(f"{name:14}{form:13}{title:15}", *cells, flush=True)
    for command, own in zip(options.commands, zip(*results)):
        print(f"{command}: {sum(bool(answer) for answer, _ in own)} of {len(own)} answered; "
              f"median {np.median([seconds for _, seconds in own]):.3f} s")


main()
