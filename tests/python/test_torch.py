"""from_torch() against the objects' own steps."""
import numpy
import pytest
import torch
from torch.optim import SGD, lr_scheduler as schedulers

import alphacalc

SCHEDULERS = {
    "OneCycleLR": lambda sgd: schedulers.OneCycleLR(sgd, 0.1, total_steps=30),
    "CyclicLR": lambda sgd: schedulers.CyclicLR(sgd, 0.01, 0.1, 4, mode="exp_range", gamma=0.9),
    "WarmRestarts": lambda sgd: schedulers.CosineAnnealingWarmRestarts(sgd, 5, T_mult=2),
    "StepLR": lambda sgd: schedulers.StepLR(sgd, 4, 0.5, verbose=True),
    "LambdaLR": lambda sgd: schedulers.LambdaLR(sgd, lambda step: 1 / (1 + step)),
    "SequentialLR": lambda sgd: schedulers.SequentialLR(
        sgd, [schedulers.LinearLR(sgd, 0.1), schedulers.ExponentialLR(sgd, 0.9)], [8]),
}


def weights():
    return [torch.nn.Parameter(torch.ones(2))]


def run(optimizer, scheduler, steps):
    """The learning rate and the momentum of each step."""
    used = []
    for _ in range(steps):
        group = optimizer.param_groups[0]
        used.append((group["lr"], group["momentum"]))
        group["params"][0].grad = torch.ones(2)
        optimizer.step()
        scheduler.step()
    return used


@pytest.mark.filterwarnings("ignore:The epoch parameter")
@pytest.mark.parametrize("taken", [0, 5])
@pytest.mark.parametrize("name", SCHEDULERS)
def test_it_foretells_the_steps_and_changes_nothing(name, taken, capsys):
    optimizer = SGD(weights(), lr=0.05, momentum=0.8, nesterov=True, weight_decay=0.01)
    scheduler = SCHEDULERS[name](optimizer)
    run(optimizer, scheduler, taken)
    capsys.readouterr()

    def state():
        return repr((vars(optimizer), vars(scheduler)))

    before = state()
    options = alphacalc.from_torch(optimizer, scheduler, steps=25)
    assert state() == before and capsys.readouterr().out == ""
    assert ("momenta" in options) == (name in ("OneCycleLR", "CyclicLR")) != ("momentum" in options)
    momenta = numpy.broadcast_to(options.get("momenta", options.get("momentum")), 25)
    assert list(zip(options["steps"], momenta)) == run(optimizer, scheduler, 25)
    assert (options["weight_decay"], options["nesterov"]) == (0.01, True)
    assert len(alphacalc.forecast(d=2, b=2, samples=100, **options).curve) == 25


def test_a_table_of_one_row_has_pytorchs_own_losses():
    X, y = torch.tensor([[1.0, -2.0]]).double(), torch.tensor([3.0]).double()
    w = torch.zeros(2, dtype=torch.double, requires_grad=True)
    optimizer = SGD([w], lr=0.05, momentum=0.8, nesterov=True, weight_decay=0.1)
    scheduler = SCHEDULERS["OneCycleLR"](optimizer)
    answer = alphacalc.forecast(data=X, target=y, b=1, loss="mse",
                                **alphacalc.from_torch(optimizer, scheduler, steps=30))
    for foretold in answer.curve:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(X @ w, y).backward()
        optimizer.step()
        scheduler.step()
        assert float(torch.nn.functional.mse_loss(X @ w, y)) == pytest.approx(foretold, abs=1e-9)


def test_without_a_scheduler():
    optimizer = SGD([{"params": weights()}, {"params": weights()}], lr=0.3)
    assert alphacalc.solve(d=20, b=4, **alphacalc.from_torch(optimizer)).alpha == pytest.approx(
        5.308285614)
    assert list(alphacalc.from_torch(optimizer, steps=2)["steps"]) == [0.3, 0.3]


def test_what_is_not_covered_is_refused_by_name():
    def two_groups(**second):
        return SGD([{"params": weights()}, {"params": weights(), **second}], lr=0.1)

    sgd, both = SGD(weights(), lr=0.1), two_groups()
    for arguments, cause in [
            ([torch.optim.Adam(weights())], "Adam"),
            ([SGD(weights(), lr=0.1, momentum=0.9, dampening=0.5)], "dampening"),
            ([SGD(weights(), lr=0.1, maximize=True)], "maximize"),
            ([two_groups(lr=0.2)], "parameter groups differ in lr"),
            ([two_groups(weight_decay=0.2)], "parameter groups differ in weight_decay"),
            ([both, schedulers.LambdaLR(both, [lambda k: 1, lambda k: 0.5 ** k]), 3], "groups"),
            ([sgd, schedulers.ReduceLROnPlateau(sgd), 3], "ReduceLROnPlateau needs a metric"),
            ([sgd, schedulers.StepLR(both, 2), 3], "does not belong"),
            ([sgd, schedulers.StepLR(sgd, 2)], "steps takes"),
            ([sgd, schedulers.StepLR(sgd, 2), 10 ** 7], "steps takes"),
            ([sgd, SCHEDULERS["OneCycleLR"](sgd), 31], "OneCycleLR has only 30 left")]:
        with pytest.raises(ValueError, match=cause):
            alphacalc.from_torch(*arguments)
