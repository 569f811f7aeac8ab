"""Data, targets, spectra and stepsizes, in each form that they come in."""
import tempfile

import numpy
import pandas
import pytest
import torch

import alphacalc

FEATURES = ["u", "v", "w"]


def losses(**table):
    """They depend on every cell, and on which target goes with which row."""
    return list(alphacalc.forecast(b=4, eta=0.05, iterations=3, samples=100, **table).curve)


def test_every_form_of_a_table_gives_what_the_file_does(frame, command, tmp_path):
    path, labels = tmp_path / "table.csv", tmp_path / "y.csv"
    frame.to_csv(path, index=False)
    frame.y.to_csv(labels, index=False)
    expected = command("forecast", "--data", path, "--target", "y", "--b", 4, "--eta", 0.05,
                       "--iterations", 3, "--samples", 100)["curve"]
    X, y = frame[FEATURES], frame.y
    for data, target in [
            (path, "y"), (str(path), "y"), (frame, "y"), (frame, y), (X, y), (X, frame[["y"]]),
            (X, y.values), (X.values, y), (X.values, labels), (X.values, str(labels)),
            (X.values.tolist(), list(y)), (numpy.asfortranarray(X), y.values[:, None]),
            (torch.tensor(X.values, requires_grad=True), torch.tensor(y.values)),
            (pandas.DataFrame(frame.values), 3), (pandas.DataFrame(X.values), y),
            (X.set_axis(range(100, 160)), y), (X.rename(columns={"u": "target"}), y),
            (X.rename(columns={"u": "[u]", "v": 'a "v", in m', "w": "# ω"}), y)]:
        assert losses(data=data, target=target) == expected
    assert losses(data=path, columns=FEATURES, target=y.values) == expected


def test_single_precision_is_widened_exactly(frame):
    narrow = frame.astype("float32")
    expected = losses(data=narrow[FEATURES].values, target=narrow.y.values)
    assert losses(data=narrow, target="y") == expected
    assert losses(data=torch.tensor(narrow[FEATURES].values), target=narrow.y) == expected


def test_rows_with_a_missing_cell_are_dropped_with_a_warning(frame):
    holed = frame.astype({"v": "Float64"})
    holed.loc[3, "u"], holed.loc[5, "v"], holed.loc[7, "y"] = numpy.nan, pandas.NA, None
    holed.loc[9] = None
    with pytest.warns(UserWarning, match="^data: read 56 rows .* dropped 4 rows"):
        got = losses(data=holed[FEATURES], target=holed.y)
    assert got == losses(data=frame.drop([3, 5, 7, 9]), target="y")


def test_text_columns_and_names_follow_the_rules_of_a_file(frame):
    wide = frame.assign(kind="a", id=range(7, 67), flag=frame.u > 0)
    with pytest.raises(ValueError, match='^data, row 0, column "kind": .* with columns, from "u"'):
        losses(data=wide, target="y")
    assert losses(data=wide.drop(columns="kind"), target="Y") == losses(
        data=frame.assign(flag=1.0 * wide.flag), target="y")
    named = wide.rename(columns={"v": "v, in m"})
    assert losses(data=named, columns=["u", "v, in m", "w"], target="y") == losses(
        data=frame, target="y")


def test_one_column_is_one_feature(frame):
    assert losses(data=frame.u, target=frame.y) == losses(data=frame.u.values, target=frame.y)


def test_what_is_ambiguous_is_refused(frame):
    X = frame[FEATURES]
    for table, cause in [
            ({"data": X, "target": frame.y[::-1]}, "same index in different orders"),
            ({"data": X, "target": frame.y[:9]}, "target has 9 values, but data has 60"),
            ({"data": X.values, "target": frame.y[:9]}, "target"),
            ({"data": frame, "target": 3}, "no column"),
            ({"data": frame.values, "target": 3}, "an array has no names"),
            ({"data": frame.values, "columns": [0, 1]}, "an array has no names"),
            ({"data": X.where(X.u > 0).values, "target": frame.y}, "data takes .* not 'nan'"),
            ({"data": numpy.ones((2, 2, 2))}, "shape"),
            ({"data": X[:0]}, "empty")]:
        with pytest.raises(ValueError, match=cause):
            losses(**table)


@pytest.mark.parametrize("key, given", [("steps", {"d": 20}), ("spectrum", {"eta": 1})])
def test_every_form_of_a_list(key, given, tmp_path):
    values = [0.25, 0.125, 0.375]
    path = tmp_path / "list.txt"
    numpy.savetxt(path, values)
    forms = [values, numpy.array(values), torch.tensor(values), pandas.Series(values, name=7),
             pandas.DataFrame(values), path, str(path), "0.25,0.125,0.375"]
    rates = {alphacalc.h(s=2, b=4, **given, **{key: form}).values[0].rate for form in forms}
    assert len(rates) == 1


def test_a_log_has_its_counts_and_momenta():
    log = pandas.DataFrame({"step": [0, 3, 4], "lr": [0.03, 0.02, 0.01], "beta": [0.5, 0.6, 0.7]})
    given = {"d": 20, "b": 4, "start": 1, "samples": 100}
    expected = alphacalc.forecast(steps=[0.03] * 3 + [0.02, 0.01], momenta=[0.5] * 3 + [0.6, 0.7],
                                  **given).curve
    for steps in log, log.set_index("step"):
        with pytest.warns(UserWarning, match="faster change"):
            answer = alphacalc.forecast(steps=steps, momentum_column="beta", **given)
        assert answer.curve == pytest.approx(expected, rel=1e-14)


def test_a_chain_as_an_array_or_a_frame():
    chain = [[0.7, 0.3], [0.3, 0.7]]
    for form in chain, pandas.DataFrame(chain), pandas.DataFrame(chain, ["a", "b"], ["a", "b"]):
        answer = alphacalc.solve(steps=[0.216, 0.36], transitions=form, d=20, b=4)
        assert answer.alpha == pytest.approx(2.721215195)


def test_no_file_is_left_or_named(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    answer = alphacalc.h(s=2, data=frame, b=[1, 2], eta=0.1)
    with pytest.raises(ValueError) as caught:
        alphacalc.h(s=2, data=frame, b=[1, 0], eta=0.1)
    assert str(tmp_path) not in f"{answer} {caught.value}" and not list(tmp_path.iterdir())
