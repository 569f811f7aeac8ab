"""The first things that a user tries, which CI runs after each way of installing."""
import numpy
import pytest
import torch

import alphacalc


def test_the_headline():
    assert alphacalc.solve(schedule="markov", p=0.3, d=20, b=4).alpha == pytest.approx(
        2.721215195, abs=1e-9)


def test_an_array_of_stepsizes():
    alpha = alphacalc.solve(d=20, b=4, eta=numpy.linspace(0.2, 0.34, 15)).alpha
    assert alpha.shape == (15,) and (numpy.diff(alpha[:14]) < 0).all()
    assert alpha[12] == pytest.approx(2, abs=1e-9)  # at 2b / (d + b + 1)
    assert numpy.isnan(alpha[14])


def test_the_regimes_of_a_frame(frame):
    table = alphacalc.regimes(data=frame, standardize=True, momentum=0.9, b=[32, 256]).to_pandas()
    assert list(table.b) == [32, 256]
    assert table.eta_variance[0] < table.eta_variance[1]
    assert (table.eta_variance <= table.eta_stable + table.eta_stable_error).all()


def test_the_forecast_of_a_pytorch_run(frame):
    X, y = torch.tensor(frame[["u", "v", "w"]].values), torch.tensor(frame.y.values)
    optimizer = torch.optim.SGD(torch.nn.Linear(3, 1).parameters(), lr=0.01, momentum=0.9)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.02, total_steps=1000)
    answer = alphacalc.forecast(data=X, target=y, b=32, loss="mse",
                                **alphacalc.from_torch(optimizer, scheduler, steps=1000))
    assert answer.starting_loss == pytest.approx(float((y ** 2).mean()))
    assert answer.optimal_loss < answer.curve[999] < 1.1 * answer.optimal_loss
    assert any(list(line.get_ydata()[-1000:]) == list(answer.curve) for line in answer.plot().lines)
