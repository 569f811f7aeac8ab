"""Threads, signals, other processes, and what the package needs to load."""
import functools
import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy
import pytest

import alphacalc

# Each would take many minutes.
ENDLESS = [
    "solve(spectrum=[1, 0.5], b=2, tol=1e-6)",
    "solve(spectrum=[1, 0.5], b=2, tol=[0.3, 1e-6], threads=2)",
    "solve(spectrum=[1, 0.5], b=2, tol=[1e-6, 0.3], threads=2)",
    "solve(d=20, b=4, method='mc', samples=10 ** 12)",
    "solve(d=20, b=4, schedule='cyclic', levels=200, digits=100)",
    "solve(d=20, b=4, schedule='markov', p=0.7, levels=1000, eta=[0.2] * 10 ** 5)",
    "bounds(d=200, b=200, s=1, samples=10 ** 10)",
    "tail(spectrum=[1, 0.5], b=2, samples=10 ** 11)",
]
PATIENCE = 60  # seconds until a process is taken to hang


def python(program, **options):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True,
                          timeout=PATIENCE, **options)


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_stops_a_call(call):
    """The signal comes from a thread, which could not run if the call held the GIL."""
    ran = python(f"""
import alphacalc, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    alphacalc.{call}
except KeyboardInterrupt:
    print(round(alphacalc.solve(d=20, b=4, eta=[0.3, 0.32]).alpha[1], 6))
""")
    assert ran.stdout == "2.0\n", ran.stderr


def test_threads_get_their_own_answers():
    found = {}

    def work(b):
        found[b] = alphacalc.regimes(d=numpy.arange(1, 200), b=b).eta_variance

    threads = [threading.Thread(target=work, args=[b]) for b in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for b in range(1, 5):
        assert found[b] == pytest.approx(2 * b / (numpy.arange(1, 200) + b + 1))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_work_and_send_results_back(method):
    job = functools.partial(alphacalc.tail, spectrum=[1, 0.5], b=[2, 4], samples=20000, threads=2)
    here = job()  # so that there are threads to lose in a fork
    with multiprocessing.get_context(method).Pool(1) as pool:
        there = pool.apply_async(job).get(PATIENCE)
    assert there.to_pandas().equals(here.to_pandas())


def test_numpy_is_all_it_needs():
    ran = python("import alphacalc, sys; repr(alphacalc.solve(d=20, b=4, eta=[0.1, 0.2]));"
                 "print({'pandas', 'matplotlib', 'torch', 'scipy'} & set(sys.modules))")
    assert ran.stdout == "set()\n", ran.stderr


@pytest.mark.parametrize("library, package", [("libgsl.so.999", "libgsl-dev"),
                                              ("libflint-arb.so.999", "libflint-arb-dev")])
def test_a_missing_library_is_named_with_its_package(library, package, tmp_path):
    copy = shutil.copytree(Path(alphacalc.__file__).parent, tmp_path / "alphacalc")
    subprocess.run(["patchelf", "--add-needed", library, *copy.glob("_core*.so")], check=True)
    ran = python("import alphacalc", env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert library in ran.stderr and ran.stderr.endswith(f"apt-get install {package}\n")
