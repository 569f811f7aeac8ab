#!/usr/bin/python3
"""Measures a solve, a sweep and a long list, each as a ratio to a peer in the same run.

Usage: tests/bench/speed.py BUILD_FOLDER
"""
import csv
import math
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import Callable

from scipy import integrate, optimize, special

TOL = 1e-10
HEADLINE = ["--schedule", "markov", "--p", "0.3", "--d", "20", "--b", "4"]
SWEEP_POINTS = 100_000
LIST_LENGTH = 1_000_000


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True,
                          text=True).stdout


def best_times(rounds: int, *tasks: Callable[[], object],
               clock: Callable[[], float] = time.perf_counter) -> list[float]:
    """The least time of each task. They take turns, so that they meet the same machine."""
    best = [math.inf] * len(tasks)
    for _ in range(rounds):
        for i, task in enumerate(tasks):
            start = clock()
            task()
            best[i] = min(best[i], clock() - start)
    return best


def scipy_moment(s: float, d: float, b: float, eta: float) -> float:
    """h(s) = E 2F1(-s/2, b/2; n/2; tS(2 - tS)), with S ~ chi^2(n) and n = b + d - 1."""
    n, t = b + d - 1, eta / b
    log_scale = n / 2 * math.log(2) + math.lgamma(n / 2)

    def integrand(x: float) -> float:
        density = math.exp((n / 2 - 1) * math.log(x) - x / 2 - log_scale)
        return density * special.hyp2f1(-s / 2, b / 2, n / 2, t * x * (2 - t * x))

    end = n + 12 * math.sqrt(2 * n) + 60
    return integrate.quad(integrand, 0, end, points=[1 / t], epsabs=0, epsrel=TOL, limit=200)[0]


def scipy_alpha(row: dict[str, float]) -> float:
    """It is handed a bracket of a factor 2 around the answer."""
    def rate_minus_one(s: float) -> float:
        low, high = (scipy_moment(s, row["d"], row["b"], row["eta"] + sign * row["range"])
                     for sign in (-1, 1))
        p, q = row["p"], 1 - row["p"]
        root = math.sqrt((q * (low - high)) ** 2 + 4 * p * p * low * high)
        return (q * (low + high) + root) / 2 - 1

    truth = row["truth"]
    return optimize.brentq(rate_minus_one, truth / math.sqrt(2), truth * math.sqrt(2), rtol=TOL)


def speedup(rows: list[dict[str, float]], peer: str) -> float:
    return statistics.geometric_mean(row[f"{peer}_seconds"] / row["seconds"] for row in rows)


def time_solves(build: Path) -> None:
    lines = output_of(build / "tests/bench/bench_solve").splitlines()
    rows = [{key: float(text) for key, text in row.items()} for row in csv.DictReader(lines)]
    print("| d | b | alphacalc | off by | hcubature | off by | SciPy | off by |")
    print("| ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    for row in rows:
        row["scipy_alpha"] = scipy_alpha(row)
        row["scipy_seconds"], = best_times(5, lambda: scipy_alpha(row), clock=time.thread_time)
        off = [abs(row[key] - row["truth"]) for key in ("alpha", "hcubature_alpha", "scipy_alpha")]
        print(f"| {row['d']:g} | {row['b']:g} | {row['seconds'] * 1e6:.0f} µs | {off[0]:.0e} "
              f"| {row['hcubature_seconds']:.2f} s | {off[1]:.0e} "
              f"| {row['scipy_seconds'] * 1e3:.1f} ms | {off[2]:.0e} |")
    own = statistics.geometric_mean(row["seconds"] for row in rows)
    print(f"\nGeometric mean: {own * 1e6:.0f} µs")
    print(f"  {speedup(rows, 'hcubature'):.0f} times as fast as hcubature (target 20000)")
    right = [row for row in rows
             if abs(row["scipy_alpha"] - row["truth"]) <= TOL * max(1, row["truth"])]
    print(f"  {speedup(right, 'scipy'):.0f} times as fast as SciPy, on the {len(right)} of "
          f"{len(rows)} rows where it meets the tolerance (target 100)")


def peak_megabytes(*command: object) -> float:
    """Measured by GNU time, since a child of Python starts with Python's own peak."""
    report = subprocess.run(["time", "-f", "%M", *map(str, command)], check=True,
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return int(report.stderr.split()[-1]) / 1024


def time_sweep(build: Path) -> None:
    def sweep(threads: int) -> list[object]:
        return [build / "src/cli/alphacalc", "sweep", *HEADLINE, "--format", "csv",
                "--threads", threads, "--vary", f"eta=0.25:0.3:{SWEEP_POINTS}"]

    def task(command: list[object]) -> Callable[[], object]:
        return lambda: subprocess.run(list(map(str, command)), check=True,
                                      stdout=subprocess.DEVNULL)

    one, two = best_times(3, task(sweep(1)), task(sweep(2)))
    print(f"\nA sweep of {SWEEP_POINTS} points takes {one:.2f} s:\n"
          f"  two threads are {one / two:.2f} times as fast as one (target 1.7)\n"
          f"  peak memory {peak_megabytes(*sweep(2)):.1f} MB")


def time_list(build: Path) -> None:
    program = build / "tests/bench/bench_bare_solves"
    one = float(output_of(program, "headline"))
    long = float(output_of(program, "list", LIST_LENGTH))
    print(f"\nA cycle of {LIST_LENGTH} distinct stepsizes, once read, takes {long * 1e3:.0f} ms:\n"
          f"  {long / one:.0f} headline solves")


def main() -> None:
    build = Path(sys.argv[1])
    warnings.simplefilter("ignore", integrate.IntegrationWarning)
    time_solves(build)
    memory = peak_megabytes(build / "src/cli/alphacalc", "solve", *HEADLINE)
    print(f"  peak memory of one solve {memory:.1f} MB (target 20)")
    time_sweep(build)
    time_list(build)


if __name__ == "__main__":
    main()
