"""These tests run against the installed package, and the command beside it: see .ci/package.sh."""
import json
import os
import subprocess

import numpy
import pandas
import pytest

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture
def command():
    """Runs the command, and returns its JSON."""
    def run(*words):
        ran = subprocess.run(["alphacalc", *map(str, words), "--format", "json"], check=True,
                             capture_output=True)
        return json.loads(ran.stdout)
    return run


@pytest.fixture
def frame():
    """60 rows of the features u, v and w, and a target y."""
    random = numpy.random.default_rng(1)
    table = pandas.DataFrame(random.normal(size=(60, 3)) * [1, 2, 0.5] + 0.3, columns=list("uvw"))
    return table.assign(y=table.u - table.v + random.normal(size=60))
