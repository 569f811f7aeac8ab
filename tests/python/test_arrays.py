"""Options that broadcast."""
import numpy
import pandas
import pytest
import torch

import alphacalc


@pytest.mark.parametrize("seed", range(10))
def test_each_element_is_the_scalar_call(seed):
    random = numpy.random.default_rng(seed)
    values = {"d": lambda shape: random.integers(1, 50, shape),
              "b": lambda shape: random.integers(1, 9, shape),
              "eta": lambda shape: random.uniform(0.01, 0.4, shape),
              "schedule": lambda shape: random.choice(["constant", "cyclic", "iid"], shape)}
    shapes = random.permutation(numpy.array([(2, 1, 1), (3, 1), (3, 2), ()], object))
    options = {key: draw(shape) for (key, draw), shape in zip(values.items(), shapes)}
    answer = alphacalc.solve(**options)
    assert answer.alpha.shape == answer.status.shape == (2, 3, 2)
    for index in numpy.ndindex(2, 3, 2):
        one = alphacalc.solve(**{key: numpy.broadcast_to(value, (2, 3, 2))[index]
                                 for key, value in options.items()})
        for key in "status", "alpha", "alpha_error", "rho_paper", "log_cycle_growth":
            element = getattr(answer, key)[index]
            assert element == getattr(one, key) or (getattr(one, key), element != element) == (
                None, True)


def test_many_rounds_keep_their_order_on_any_threads():
    eta = numpy.random.default_rng(1).uniform(0.1, 0.32, 3000)
    answer = alphacalc.solve(d=20, b=4, eta=eta)
    assert (answer.input.eta == eta).all() and answer.input.d == 20
    assert (numpy.diff(answer.alpha[eta.argsort()]) < 0).all()
    assert (alphacalc.solve(d=20, b=4, eta=eta, threads=1).alpha == answer.alpha).all()
    assert "line" not in dir(answer) and not answer.remarks


def test_lists_series_and_tensors_broadcast():
    expected = alphacalc.regimes(d=20, b=numpy.array([1, 4])).eta_variance
    assert expected == pytest.approx([2 / 22, 8 / 25])
    for b in [1, 4], (1.0, 4.0), range(1, 5, 3), pandas.Series([1, 4]), torch.tensor([1, 4]):
        assert (alphacalc.regimes(d=20, b=b).eta_variance == expected).all()
    assert alphacalc.regimes(d=20, b=[4]).eta_variance.shape == (1,)


def test_switches_seeds_and_orders_broadcast():
    given = {"d": 20, "b": 4, "eta": 0.12, "momentum": 0.6, "tol": 1e-3}
    assert list(alphacalc.solve(nesterov=[False, True], **given).alpha) == [
        alphacalc.solve(nesterov=each, **given).alpha for each in (False, True)]
    seeds = [1, 2 ** 62 + 1]
    answer = alphacalc.solve(d=20, b=4, method="mc", tol=0.1, seed=seeds)
    assert [int(seed) for seed in answer.input.seed] == seeds
    assert alphacalc.bounds(d=20, b=4, s=[1, 2]).moment_bound.shape == (2,)


def test_a_schedule_passes_over_what_it_does_not_use():
    answer = alphacalc.solve(schedule=["constant", "markov"], p=0.3, d=20, b=4)
    assert answer.alpha == pytest.approx([7.256595256, 2.721215195])


def test_lists_within_answers_become_arrays():
    answer = alphacalc.h(s=[0, 2], eta=[0.1, 0.2, 0.3], d=20, b=4)
    eta = answer.input.eta
    assert answer.values[1].rate == pytest.approx(1 - 2 * eta + eta ** 2 * 25 / 4)
    table = answer.to_pandas()
    assert list(zip(table.eta, table.s)) == [(eta, s) for eta in (0.1, 0.2, 0.3) for s in (0, 2)]
    assert list(table.rate[1::2]) == list(answer.values[1].rate)


def test_curves_of_different_lengths_end_in_nan():
    given = {"d": 20, "b": 4, "start": 1, "samples": 100}
    answer = alphacalc.forecast(iterations=[2, 3], **given)
    curve = alphacalc.forecast(iterations=3, **given).curve
    numpy.testing.assert_array_equal(answer.curve, [[*curve[:2], numpy.nan], curve])
    assert list(answer.to_pandas().step) == [1, 2, 3, 1, 2, 3]


def test_a_grid_and_a_frame_of_cases():
    grid = alphacalc.sweep(vary={"b": [4, 8], "eta": "0.1:0.2:2"}, d=20).to_pandas()
    assert list(zip(grid.b, grid.eta)) == [(4, 0.1), (4, 0.2), (8, 0.1), (8, 0.2)]
    cases = grid[["b", "eta"]].assign(run=list("pqrs"))
    again = alphacalc.sweep(cases=cases, d=20).to_pandas()
    assert list(again.alpha) == list(grid.alpha) and list(again.run) == list("pqrs")


def test_check_counts_the_elements_as_cases():
    assert alphacalc.check(d=[10, 20, 30], b=4, schedule="cyclic").cases == 3


def test_elements_past_the_budget_are_nan():
    with pytest.warns(alphacalc.AccuracyWarning, match="budget ran out after"):
        answer = alphacalc.solve(d=20, b=4, eta=numpy.full((100, 200), 0.2), budget=1e-3)
    assert answer.alpha.shape == (100, 200) and answer.status[0, 0] == "ok"
    assert numpy.isnan(answer.alpha[-1, -1]) and answer.status[-1, -1] is None


@pytest.mark.parametrize("options, cause", [
    ({"eta": [[0.1, 0.2], [-1, 0.3]]}, r"element \[1, 0\]: eta takes a stepsize"),
    ({"eta": [0.1, numpy.nan]}, "eta has a value that is missing"),
    ({"eta": [0.1, None]}, "eta takes numbers"),
    ({"eta": [0.1, numpy.inf]}, "eta"),
    ({"eta": numpy.ma.masked_array([0.1, 0.2], [0, 1])}, "masked"),
    ({"eta": []}, "empty"),
    ({"eta": [0.1, 0.2], "b": [1, 2, 3]}, r"don't broadcast: b \(3,\), eta \(2,\)"),
    ({"eta": numpy.ones((4000, 1)), "b": numpy.ones(4000)}, "limit"),
    ({"eta": 0.1, "loss": ["mse", "huber"]}, "loss takes half_mse or mse"),
    ({"schedule": ["iid", "NA"]}, "schedule takes"),
    ({"p": [0.1, 0.2]}, "p has no use"),
    ({"digits": [5, 6]}, "digits takes one value"),
    ({"eta": [0.1, 0.2], "vary": "b=1,2"}, "vary conflicts with an array for eta"),
])
def test_no_bad_element_is_passed_over(options, cause):
    with pytest.raises(ValueError, match=cause):
        alphacalc.solve(**{"d": 20, "b": 4, **options})


def test_curvatures_are_one_list_and_do_not_broadcast():
    given = [-1, 1, 4]
    for curvatures in (given, "-1,1,4", numpy.array(given), pandas.Series(given),
                       torch.tensor(given)):
        answer = alphacalc.solve(curvatures=curvatures, b=[1, 2], eta=0.3)
        assert answer.alpha[1] == pytest.approx(7.363687443, abs=1e-9)
    with pytest.raises(ValueError, match="curvatures conflicts with d"):
        alphacalc.solve(curvatures=given, d=1, b=2)
