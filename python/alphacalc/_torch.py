"""Reads the options of a run from PyTorch's objects."""

import copy
import numbers
import warnings
import weakref
from collections.abc import Iterator
from typing import Any

import numpy

MOST_STEPS = 1_000_000  # of a list of stepsizes


def _chain(scheduler: Any) -> Iterator[Any]:
    """A scheduler, and those within it."""
    yield scheduler
    for part in getattr(scheduler, "_schedulers", []):
        yield from _chain(part)


def _hyperparameters(optimizer: Any) -> dict[str, float]:
    """Those that all parameter groups have now."""
    shared = {}
    for name in "lr", "momentum", "weight_decay", "nesterov", "dampening", "maximize":
        values = [float(group.get(name, 0)) for group in optimizer.param_groups]
        if len(set(values)) > 1:
            raise ValueError(f"the parameter groups differ in {name}: {values}; the theory has one "
                             "for all weights")
        shared[name] = values[0]
    if shared["maximize"]:
        raise ValueError("maximize=True is not covered: least squares has no maximum")
    if shared["dampening"] and shared["momentum"]:
        raise ValueError(f"dampening={shared['dampening']} is not covered: the theory needs 0")
    return shared


def _stand_in(optimizer: Any, scheduler: Any) -> Any:
    """A copy of the scheduler that drives a copy of the optimizer. No weight is copied."""
    twin = object.__new__(type(optimizer))
    twin.defaults = dict(optimizer.defaults)
    twin.param_groups = [{key: value if key == "params" else copy.deepcopy(value)
                          for key, value in group.items()} for group in optimizer.param_groups]
    memo = {id(optimizer): twin}
    for part in _chain(scheduler):
        # CyclicLR holds its own method by a weak reference, which can't be copied.
        memo.update({id(value): value for value in vars(part).values()
                     if isinstance(value, weakref.ref)})
    stand_in = copy.deepcopy(scheduler, memo)
    for part in _chain(stand_in):
        part.verbose = False
    return twin, stand_in


def _check_scheduler(optimizer: Any, scheduler: Any, steps: int) -> None:
    from torch.optim.lr_scheduler import ReduceLROnPlateau
    for part in _chain(scheduler):
        name = type(part).__name__
        if isinstance(part, ReduceLROnPlateau):
            raise ValueError(f"{name} needs a metric, so its stepsizes are not known before the "
                             "run; give a log of them as steps")
        if getattr(part, "optimizer", None) is not optimizer:
            raise ValueError(f"the scheduler {name} does not belong to this optimizer")
    left = getattr(scheduler, "total_steps", numpy.inf) - getattr(scheduler, "last_epoch", 0)
    if steps > left:
        raise ValueError(f"steps is {steps}, but {type(scheduler).__name__} has only {left} left")


def from_torch(optimizer: Any, scheduler: Any = None, steps: int | None = None) -> dict[str, Any]:
    """The keywords that describe a `torch.optim.SGD` and its scheduler, to pass on with `**`.

    The result has `weight_decay`, `nesterov`, and `momentum` or, if that changes, `momenta`. Its
    `steps` are the next so many learning rates, with one call of `scheduler.step()` after each.
    With neither a scheduler nor `steps`, it has `eta` instead. Both objects are left as they were.
    The loss is not known to them: for `MSELoss`, pass `loss="mse"` too.

    Raises ValueError for what the theory does not cover: another optimizer, dampening, parameter
    groups that differ, or a scheduler that needs a metric.
    """
    import torch
    if type(optimizer) is not torch.optim.SGD:
        raise ValueError(f"{type(optimizer).__name__} is not covered: the theory is that of "
                         "torch.optim.SGD")
    first = _hyperparameters(optimizer)
    options = {"momentum": first["momentum"], "weight_decay": first["weight_decay"],
               "nesterov": bool(first["nesterov"])}
    if scheduler is None and steps is None:
        return {"eta": first["lr"], **options}
    if scheduler is not None:
        _check_scheduler(optimizer, scheduler, steps if isinstance(steps, numbers.Real) else 0)
    if not isinstance(steps, numbers.Integral) or not 1 <= steps <= MOST_STEPS:
        raise ValueError(f"steps takes a whole number from 1 to 1e6, not {steps!r}")

    rates, momenta = numpy.full(steps, first["lr"]), numpy.full(steps, first["momentum"])
    if scheduler is not None:
        twin, stand_in = _stand_in(optimizer, scheduler)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*`optimizer.step\\(\\)`")  # the twin takes none
            for step in range(1, steps):
                stand_in.step()
                now = _hyperparameters(twin)
                if now["weight_decay"] != first["weight_decay"]:
                    raise ValueError("a weight_decay that changes is not covered")
                rates[step], momenta[step] = now["lr"], now["momentum"]
    if (momenta != momenta[0]).any():
        del options["momentum"]
        return {"steps": rates, "momenta": momenta, **options}
    return {"steps": rates, **options}
