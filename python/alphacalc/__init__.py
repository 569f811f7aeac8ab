"""How heavy are the tails of SGD on least squares, and will a run spike?

There is a function for each command of `alphacalc`. Its keywords are the command's options, with
`_` for `-` and `for_` for `--for`, and its result has the keys of the command's JSON as attributes.

>>> round(solve(schedule="markov", p=0.3, d=20, b=4).alpha, 9)
2.721215195

Options that take one number or word also take arrays, which broadcast. `data`, `target`, `spectrum`
and `steps` take arrays, DataFrames, Series, tensors or a path. Bad input raises ValueError, and an
answer that misses its tolerance comes with an AccuracyWarning.
"""

import inspect as _inspect
import textwrap as _textwrap
import typing as _typing

from . import _options
from ._ask import AccuracyWarning, ask as _ask
from ._library import core as _compiled
from ._result import Result
from ._torch import from_torch

__all__ = ["AccuracyWarning", "Result", "bounds", "check", "forecast", "from_torch", "h",
           "overview", "regimes", "solve", "sweep", "tail", "tune"]
__version__: str = _compiled.version()

_Function = _typing.TypeVar("_Function", bound=_typing.Callable[..., Result])


def _command(function: _Function) -> _Function:
    """Shows the library's options in the function's help, and to a notebook's completion."""
    options = _options.OPTIONS["" if function.__name__ == "overview" else function.__name__]
    lines = [_inspect.cleandoc(function.__doc__ or ""), "", "Parameters", "----------"]
    for key, option in options.items():
        words = f" : {{{', '.join(map(repr, option.words))}}}" if option.words else ""
        lines += [key + (words if option.value else " : bool"),
                  _textwrap.indent(_options.in_python(option.help), "    ")]
    function.__doc__ = "\n".join(lines)
    setattr(function, "__signature__", _inspect.Signature(
        [_inspect.Parameter(key, _inspect.Parameter.KEYWORD_ONLY, default=None) for key in options],
        return_annotation=Result))
    return function


@_command
def overview(**options: _typing.Any) -> Result:
    """The bare command: `alpha` and `rho`, a `comparison` of schedules, and the `claims`."""
    return _ask("", options)


@_command
def solve(**options: _typing.Any) -> Result:
    """The tail index `alpha`, and the mean log growth per step `rho`.

    `status` is "ok" where there is an alpha, and else says why not, such as "unstable".
    """
    return _ask("solve", options)


@_command
def h(**options: _typing.Any) -> Result:
    """The growth per step of the moment of each order in `s`: `values[i].rate`, 1 at s = alpha."""
    return _ask("h", options)


@_command
def sweep(**options: _typing.Any) -> Result:
    """`alpha` and `rho` over a grid, or for each row of `cases`, a DataFrame or a path.

    `vary` is a dict such as {"schedule": ["cyclic", "iid"], "eta": "0.2:0.3:11"}. The results are
    flat arrays, in which the last of its options runs fastest.
    """
    return _ask("sweep", options)


@_command
def tune(**options: _typing.Any) -> Result:
    """The smallest `value` of the option `for_` that gives the tail index `alpha`."""
    return _ask("tune", options)


@_command
def regimes(**options: _typing.Any) -> Result:
    """The stepsizes `eta_variance`, `eta_mean` and `eta_stable`.

    At these the variance, the mean and the stationary law first end.
    """
    return _ask("regimes", options)


@_command
def check(**options: _typing.Any) -> Result:
    """The paper's `claims`, each with the count of cases in which it `holds` or is `violated`.

    Arrays are so many cases of one answer. With `rises` or `falls`, the one claim is that alpha
    does so along that option. A violated claim is an answer, and raises nothing.
    """
    return _ask("check", options)


@_command
def bounds(**options: _typing.Any) -> Result:
    """The paper's bounds: `alpha_lower`, `moment_bound`, `second_moment` and `wasserstein_rate`."""
    return _ask("bounds", options)


@_command
def tail(**options: _typing.Any) -> Result:
    """The stationary law: its `quantiles`, and the `levels` of `above` and `spike`.

    Each level has a long-run `probability`, a mean `wait`, and a `risk` within `iterations`.
    """
    return _ask("tail", options)


@_command
def forecast(**options: _typing.Any) -> Result:
    """The loss along a run that ends: its mean `curve`, its `median`, and a band for 99% of runs.

    `levels[i].risk` is the chance that the loss passes `spike[i]` times its start.
    """
    return _ask("forecast", options)
