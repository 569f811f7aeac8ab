#!/usr/bin/python3
"""Compares the end of the variance for 20,000 rows of 784 correlated columns with NumPy.

Usage: tests/bench/variance_end.py build/src/cli/alphacalc

Both read the same CSV file, on one thread. NumPy runs the same renewal iteration: two products with
the table a round, in its principal axes, with the mean step inverted exactly.
"""
import json
import os
import subprocess
import sys
import tempfile

import numpy

ROWS, COLUMNS, BATCH = 20000, 784, 32
TOLERANCE = 1e-9
QUESTION = f"tune --for eta --alpha 2 --b {BATCH} --threads 1 --format json"


def numpy_variance_end(path: str) -> float:
    table = numpy.loadtxt(path, delimiter=",")
    variances, axes = numpy.linalg.eigh(table.T @ table / ROWS)
    table = table @ axes
    sums, products = numpy.add.outer(variances, variances), numpy.outer(variances, variances)
    moment, eta, last = numpy.eye(COLUMNS), 0.0, 1.0
    while abs(eta - last) > TOLERANCE * eta:
        weights = numpy.einsum("ij,ij->i", table @ moment, table)
        scaled = table * numpy.sqrt(weights)[:, None]
        scatter = scaled.T @ scaled / ROWS - products * moment
        # The stepsize at which this round leaves the loss as it is.
        last, low, high = eta, 0.0, 2 / variances[-1]
        for _ in range(60):
            eta = (low + high) / 2
            loss = eta / BATCH * (scatter.diagonal() / (2 - eta * variances)).sum()
            low, high = (low, eta) if loss > variances @ moment.diagonal() else (eta, high)
        moment = eta / BATCH * scatter / (sums - eta * products)
    return eta


def measure(*command: str) -> tuple[str, float, float]:
    """The output, the seconds, and the peak memory over that of the table's doubles."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], check=True, text=True,
                          capture_output=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return done.stdout, user + system, kilobytes / (ROWS * COLUMNS / 128)


def compare(alphacalc: str) -> None:
    generator = numpy.random.default_rng(1)
    mixing = numpy.linalg.qr(generator.standard_normal((COLUMNS, COLUMNS)))[0]
    for decay in (0.5, 1, 2):
        deviations = numpy.arange(1, COLUMNS + 1) ** (-decay / 2)
        table = generator.standard_normal((ROWS, COLUMNS)) * deviations @ mixing
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            numpy.savetxt(file.name, table, fmt="%.6g", delimiter=",")
            answer, ours, memory = measure(alphacalc, *QUESTION.split(), "--data", file.name)
            peer, theirs, their_memory = measure(sys.executable, __file__, "--numpy", file.name)
        difference = json.loads(answer)["value"] / float(peer) - 1
        print(f"variances k^-{decay}: alphacalc {ours:.1f} s and {memory:.2f} tables of memory; "
              f"NumPy takes {theirs / ours:.2f} times as long and {their_memory:.2f} tables; "
              f"they differ by {difference:.0e}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "--numpy":
        print(numpy_variance_end(sys.argv[2]))
    elif len(sys.argv) == 2:
        compare(sys.argv[1])
    else:
        sys.exit(__doc__)
