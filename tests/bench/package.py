#!/usr/bin/env python3
"""Times the installed package beside bare solves in a library, which can be that of a release.

The two take turns on one thread, and the median of the ratios of processor time is printed. What
ctypes adds to the bare solves is measured on a function that does nothing, and taken off.

Usage: python tests/bench/package.py PATH_OF_A_LIBRARY
"""
import ctypes
import statistics
import sys
import time

import numpy

import alphacalc

PROBLEMS = {"two states": {"schedule": "markov", "p": 0.3, "d": 20, "b": 4},
            "constant": {"d": 20, "b": 4}}
ARRAY, ARRAY_TURNS = numpy.linspace(0.25, 0.3, 100_000), 7
SCALARS, SCALAR_TURNS = ARRAY[::100].tolist(), 31


def seconds(job, clock=time.process_time):
    start = clock()
    job()
    return clock() - start


def bare_seconds(library, options, stepsizes):
    library.alphacalc_new.restype = ctypes.c_void_p
    problem = ctypes.c_void_p(library.alphacalc_new())
    for name, value in {**options, "threads": 1}.items():
        library.alphacalc_set(problem, name.encode(), str(value).encode())
    out = (ctypes.c_double * 2)()
    doubles = [ctypes.c_double(eta) for eta in stepsizes]

    def loop(set_number, solve):
        return [set_number(problem, b"eta", eta) | solve(problem, out, out) for eta in doubles]

    spent = seconds(lambda: any(loop(library.alphacalc_set_number, library.alphacalc_solve))
                    and sys.exit("a bare solve failed"))
    spent -= seconds(lambda: loop(library.alphacalc_version, library.alphacalc_version))
    library.alphacalc_free(problem)
    return spent


def compare(name, job, library, options, stepsizes, turns):
    times = [(seconds(job), bare_seconds(library, options, stepsizes)) for _ in range(turns)]
    own, bare = (1e6 * statistics.median(each) / len(stepsizes) for each in zip(*times))
    ratio = statistics.median(own / bare for own, bare in times)
    print(f"| {name} | {own:.1f} µs | {bare:.1f} µs | {ratio:.2f} |", flush=True)


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    library = ctypes.CDLL(sys.argv[1])
    print("| Call | For each stepsize | A bare solve | Ratio |\n| --- | ---: | ---: | ---: |")
    for name, options in PROBLEMS.items():
        compare(f"{name}, an array (target 1.2)",
                lambda: alphacalc.solve(eta=ARRAY, threads=1, **options).alpha,
                library, options, ARRAY, ARRAY_TURNS)
        compare(f"{name}, scalars (target 2)",
                lambda: [alphacalc.solve(eta=eta, threads=1, **options).alpha for eta in SCALARS],
                library, options, SCALARS, SCALAR_TURNS)
    one, every = (seconds(lambda: alphacalc.solve(eta=ARRAY, threads=threads, **options),
                          time.perf_counter) for threads in (1, None))
    print(f"On all cores, the last array is {one / every:.2f} times as fast.")


if __name__ == "__main__":
    main()
