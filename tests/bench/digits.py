#!/usr/bin/python3
"""Compares 40 digits of the headline alpha with mpmath, in CPU time on one thread.

Usage: tests/bench/digits.py build/tests/bench/bench_digits

mpmath integrates Tricomi's U over X. It is given every advantage: a start that is good to a
double's precision, a split at the kink, a cut-off tail, three spare digits, and the fewest secant
steps that reach 40 digits. Unlike alphacalc, it neither confirms them nor computes rho.
"""
import subprocess
import sys
import time

import mpmath
from mpmath import mp, mpf

DIGITS = 40
DIMENSION, BATCH, P = 20, 4, "0.3"
STEPSIZES = ("0.216", "0.36")
LARGEST_X = 240
TARGET = 20


def moment(s: mpf, eta: mpf) -> mpf:
    """h(s) = E (2 t^2 X)^(s/2) U(-s/2, (3 - s - d)/2, (1 - tX)^2 / (2 t^2 X))"""
    t = eta / BATCH
    half = mpf(BATCH) / 2

    def integrand(x: mpf) -> mpf:
        scale = 2 * t * t * x
        tricomi = mp.hyperu(-s / 2, (3 - s - DIMENSION) / 2, (1 - t * x) ** 2 / scale)
        return x ** (half - 1) * mp.exp(-x / 2) * scale ** (s / 2) * tricomi

    return mp.quad(integrand, [0, 1 / t, LARGEST_X]) / (2**half * mp.gamma(half))


def log_rate(s: mpf) -> mpf:
    """The log of the Perron root of the two-state chain."""
    low, high = (moment(s, mpf(eta)) for eta in STEPSIZES)
    p = mpf(P)
    mean = (1 - p) * (low + high) / 2
    return mp.log(mean + mp.sqrt(mean**2 - (1 - 2 * p) * low * high))


def solve(start: float) -> mpf:
    """Secant steps from 16 digits give about 32, and then more than 40."""
    last, here = mpf(start), mpf(start) * (1 + mpf(2) ** -52)
    last_value = log_rate(last)
    for _ in range(2):
        value = log_rate(here)
        last, here, last_value = here, here - value * (here - last) / (value - last_value), value
    return here


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    ours, seconds = subprocess.check_output([sys.argv[1]], text=True).split()
    mp.dps = DIGITS + 3
    began = time.process_time()
    theirs = mp.nstr(solve(float(ours)), DIGITS, strip_zeros=False)
    peer_seconds = time.process_time() - began
    ratio = peer_seconds / float(seconds)
    print(f"alphacalc  {ours}  {float(seconds):7.3f} s")
    print(f"mpmath     {theirs}  {peer_seconds:7.3f} s"
          f"  (version {mpmath.__version__}, {mpmath.libmp.BACKEND} integers)")
    print(f"ratio      {ratio:.1f}, against a target of {TARGET}")
    return 0 if ours == theirs and ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
