#!/usr/bin/python3
"""Compares reading a table of 20,000 by 784 with NumPy and pandas, in CPU time and peak memory.

Usage: tests/bench/read.py build/tests/bench/bench_read

The peers' time to start is subtracted. pandas uses its exact parser, as the others do.
"""
import os
import subprocess
import sys
import tempfile

import numpy

ROWS, COLUMNS = 20000, 784
PEERS = {
    "numpy": "numpy.loadtxt(sys.argv[1], delimiter=',')",
    "pandas": "pandas.read_csv(sys.argv[1], header=None, float_precision='round_trip')",
}


def cost(*command: str) -> tuple[float, float]:
    """Seconds, and peak memory over that of the table's doubles."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], check=True, text=True,
                          capture_output=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return user + system, kilobytes * 1024 / (8 * ROWS * COLUMNS)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    table = numpy.random.default_rng(1).standard_normal((ROWS, COLUMNS))
    for form in ("%.6g", "%.18e"):
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            numpy.savetxt(file.name, table, fmt=form, delimiter=",")
            ours, memory = cost(sys.argv[1], file.name)
            print(f"{form}: alphacalc {ours:.2f} s, {memory:.2f} tables of memory")
            for name, call in PEERS.items():
                start, _ = cost(sys.executable, "-c", f"import {name}")
                seconds, _ = cost(sys.executable, "-c", f"import sys, {name}; {call}", file.name)
                print(f"  {name} takes {(seconds - start) / ours:.2f} times as long")


if __name__ == "__main__":
    main()
