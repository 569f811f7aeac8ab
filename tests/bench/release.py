#!/usr/bin/python3
"""Times the library beside another build of it, on isotropic data: release.py LIBRARY OTHER."""

import ctypes
import math
import statistics
import sys
import time

HEADLINE = "d=20 b=4 schedule=markov p=0.3"
SHAPES = ["d=20 b=4", "d=2 b=1", "d=10 b=1", "d=100 b=10", "d=5 b=32 eta=1.5", "d=1 b=1",
          "d=1000000 b=256", "d=20 b=4 eta=0.1"]
COUNT = 1000000
LONG = (ctypes.c_double * COUNT)(*(0.2 + 0.2 * math.cos(math.pi * i / COUNT) for i in range(COUNT)))
OUT = (ctypes.c_double * 32)()
TWO = ctypes.c_double(2)

# Each job's options, and the functions that it calls with their arguments.
SOLVE = [("solve", OUT, OUT)]
JOBS = {
    **{f"two states, {shape}": (f"{shape} schedule=markov p=0.3", SOLVE) for shape in SHAPES},
    "a ring of 100 levels": ("d=20 b=4 schedule=markov p=0.7 levels=100", SOLVE),
    "its h": ("d=20 b=4 schedule=markov p=0.7 levels=100", [("rate", TWO, OUT, OUT)]),
    "uniform": ("d=20 b=4 schedule=uniform", SOLVE),
    "a cosine of 1,000 levels": ("d=20 b=4 schedule=cosine levels=1000", SOLVE),
    "a million stepsizes": ("d=20 b=4 steps", SOLVE),
    "their growth": ("d=20 b=4 steps", [("cycle_growth", OUT)]),
    "their moment bound": ("d=20 b=4 steps", [("moment_bound", TWO, OUT)]),
    "tune": (HEADLINE, [("tune", b"eta", ctypes.c_double(4), OUT)]),
    "the end of stationarity": (HEADLINE, [("regime_end", ctypes.c_double(0), OUT)]),
    "cubature": (HEADLINE + " method=cubature", SOLVE),
    "Monte Carlo": (HEADLINE + " method=mc", SOLVE),
    "20 digits": (HEADLINE, [("solve_digits", 20, OUT, OUT, ctypes.c_size_t(256))]),
}


def seconds(library, options, calls):
    """The processor time of one job, over as many as fill 20 ms."""
    library.alphacalc_new.restype = ctypes.c_void_p
    problem = ctypes.c_void_p(library.alphacalc_new())
    for option in (options + " threads=1").encode().split():
        if option == b"steps":
            shape = ctypes.c_size_t(COUNT), ctypes.c_size_t(1)
            library.alphacalc_set_array(problem, option, LONG, *shape)
        else:
            library.alphacalc_set(problem, *option.split(b"="))
    library.alphacalc_validate(problem)
    start = time.thread_time()
    runs = 0
    while time.thread_time() < start + 0.02:
        runs += 1
        for name, *arguments in calls:
            if getattr(library, "alphacalc_" + name)(problem, *arguments) != 0:
                sys.exit(f"{name} failed on {options}")
    spent = time.thread_time() - start
    library.alphacalc_free(problem)
    return spent / runs


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    libraries = [ctypes.CDLL(path) for path in sys.argv[1:]]
    print("| Job | ms | Over the other's |\n| --- | ---: | ---: |")
    for name, job in JOBS.items():
        rounds = [[seconds(library, *job) for library in libraries] for _ in range(21)]
        best = min(own for own, _ in rounds)
        ratio = statistics.median(own / other for own, other in rounds)
        print(f"| {name} | {1000 * best:.3g} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
