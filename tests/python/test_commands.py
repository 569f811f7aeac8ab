"""Each function gives what its command gives, and speaks of options in Python's names."""
import decimal
import doctest
import inspect
import math
import subprocess

import numpy
import pytest

import alphacalc

CHAIN = {"schedule": "markov", "p": 0.3, "d": 20, "b": 4}
QUESTIONS = {
    "overview": {}, "solve": {"digits": 20}, "h": {"s": [1, 2.5]}, "regimes": {}, "check": {},
    "tune": {"for_": "eta", "alpha": 3}, "bounds": {"s": 1.5, "seed": 2 ** 64 - 1},
    "tail": {"above": [10, 20]}, "forecast": {"iterations": 5, "spike": [2], "start": 1},
    "sweep": {"vary": "eta=0.2,0.4"},
}


def words_of(options):
    for key, value in options.items():
        yield "--" + key.strip("_").replace("_", "-")
        yield ",".join(map(str, value)) if isinstance(value, list) else value


def as_json(value):
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    if isinstance(value, (list, numpy.ndarray)):
        return [as_json(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def test_every_command_has_a_function():
    usage = subprocess.check_output(["alphacalc", "--help"], text=True)
    listed = usage.partition("of each):\n")[2].partition("\n\n")[0].splitlines()
    names = {line.split()[0].replace("(none)", "overview") for line in listed}
    assert names == set(QUESTIONS) < set(alphacalc.__all__)


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_attributes_are_the_json(name, command):
    options = {**CHAIN, **QUESTIONS[name]}
    expected = command(*[name] * (name != "overview"), *words_of(options))
    answer = getattr(alphacalc, name)(**options)
    if name == "sweep":
        expected = {key: [row[key] for row in expected] for key in ("status", "alpha", "rho_error")}
    assert {key: as_json(getattr(answer, key)) for key in expected} == expected
    assert len(answer.to_pandas()) > 0 and repr(answer)


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_keywords_are_the_options(name):
    usage = subprocess.check_output(["alphacalc", name.replace("overview", "solve"), "--help"],
                                    text=True)
    flags = {line.split()[0][2:] for line in usage.splitlines() if line.startswith("  --")}
    function = getattr(alphacalc, name)
    keywords = {key.strip("_").replace("_", "-") for key in inspect.signature(function).parameters}
    assert keywords == flags - {"help", "version", "plot"} or name == "overview"
    assert "weight_decay\n" in function.__doc__ and " --" not in function.__doc__


def test_the_docstring_is_true():
    assert doctest.testmod(alphacalc) == (0, 1)


def test_parts_have_attributes_and_keys():
    answer = alphacalc.tail(above=10, **CHAIN)
    assert answer.levels[0].probability == answer.levels[0]["probability"] > 0
    assert answer.input.eta == answer.input["eta"] == pytest.approx(0.288)
    assert "onset" in dir(answer)
    assert alphacalc.tune(for_="b", alpha=3, d=20, eta=0.3).for_ == "b"
    with pytest.raises(AttributeError, match="'alpah'.*alpha"):
        answer.alpah


def test_what_does_not_exist_is_none():
    answer = alphacalc.solve(d=20, b=4, eta=1)
    assert (answer.status, answer.alpha) == ("unstable", None) and answer.rho > 0


def test_the_repr_shows_an_error_that_covers_its_rounding():
    answer = alphacalc.solve(**CHAIN)
    line, = (line for line in repr(answer).splitlines() if " alpha: " in line)
    value, error = map(float, line.split(": ")[1].split(" ± "))
    assert abs(value - answer.alpha) + answer.alpha_error <= error < 1e-9


@pytest.mark.parametrize("eta", [0.2, 0.25, 0.3, [0.2], [0.25], [0.3]])
def test_the_repr_rounds_a_proof_outwards(eta):
    answer = alphacalc.solve(d=20, b=4, eta=eta, prove=True)
    shown = dict(line.strip().split(": ", 1) for line in repr(answer).splitlines())
    low, high = (float(shown[key].strip("[]")) for key in ("alpha_low", "alpha_high"))
    assert low <= answer.alpha_low < answer.alpha < answer.alpha_high <= high < low + 1e-3


def test_a_conjecture_runs_along_an_array():
    given = {"d": 20, "b": [[4], [8]], "eta": [0.2, 0.25, 0.3]}
    assert alphacalc.check(falls="eta", **given).claims[0].holds == 4
    assert alphacalc.check(rises="eta", **given).claims[0].violated == 4


def test_any_kind_of_number_will_do():
    alpha = alphacalc.solve(d=20, b=4, eta=0.25).alpha
    for eta in numpy.float32(0.25), numpy.array(0.25), decimal.Decimal("0.25"), "0.25":
        assert alphacalc.solve(d=numpy.int8(20), b=4.0, eta=eta, p=None, nesterov=False,
                               standardize=False).alpha == alpha


def test_a_format_gives_the_commands_text():
    expected = subprocess.check_output(
        "alphacalc sweep --vary eta=0.2,0.3 --d 20 --b 4 --format latex".split(), text=True)
    assert str(alphacalc.sweep(vary={"eta": [0.2, 0.3]}, d=20, b=4, format="latex")) == expected


@pytest.mark.parametrize("options, cause", [
    ({"weight_decay": -1}, "^weight_decay takes a number from 0"),
    ({"seed": 3}, "seed has no use without method='mc'"),
    ({"steps_column": "lr"}, "steps_column needs steps_file"),
    ({"eta": math.nan}, "eta takes a stepsize"),
    ({"eta": 1j}, "eta takes real numbers"),
    ({"eta": True}, "eta takes a stepsize"),
    ({"eta": object()}, "eta takes numbers or text"),
    ({"d": 10 ** 400}, "d takes a whole number"),
    ({"steps": []}, "steps is empty"),
    ({"steps": [[0.1, 0.2], [0.3, 0.4]]}, "shape"),
    ({"steps": [0.1, None]}, "steps takes"),
    ({"steps": "no such file"}, "no such file: No such file"),
    ({"schedule": "a\0b"}, "null"),
    ({"vary": {"speed": [1]}}, "weight_decay, loss"),
])
def test_bad_input_is_named_as_in_python(options, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        alphacalc.solve(**{"d": 20, "b": 4, **options})
    assert "--" not in str(caught.value)


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="'spike'; it belongs to: tail, forecast"):
        alphacalc.solve(spike=10, **CHAIN)
    with pytest.raises(ValueError, match="tune needs for_"):
        alphacalc.tune(alpha=3, **CHAIN)


def test_an_inaccurate_answer_warns_and_has_brackets():
    with pytest.warns(alphacalc.AccuracyWarning, match="raise budget") as caught:
        answer = alphacalc.solve(spectrum=[1, 0.5], b=4, tol=1e-6, budget=0.05)
    assert caught[0].filename == __file__
    assert (answer.status, answer.alpha) == ("inaccurate", None)
    assert 2 <= answer.alpha_low <= (answer.alpha_high or math.inf)
    assert "alpha_low" in repr(answer) and "--" not in answer.message


def test_the_commands_warnings_are_pythons():
    with pytest.warns(UserWarning, match="^midway through each cycle"):
        alphacalc.solve(schedule="cyclic", eta=0.25, range=0.15, levels=2001, d=20, b=4)
