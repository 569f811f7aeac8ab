#!/usr/bin/python3
"""Tail indices of data that is not isotropic, by methods that share nothing with the library.

Prints truths.inc. A case with an even index is made by solving for the stepsize at which the
exact moment operator has spectral radius 1. A fractional index in the plane comes from the
transfer operator on the circle of directions, on two meshes.
"""
import itertools
import math
from typing import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats

Array = NDArray[np.float64]
Operator = Callable[[float], Array]  # of one step, for a stepsize


def table(count: int, columns: int, decay: float, tail: float) -> Array:
    """The same rows as make_table in cases.c."""
    state, cells = 123456789, []
    for _ in range(count * columns):
        state = state * 48271 % 2147483647
        cells.append(state / 2147483647)
    u = np.array(cells).reshape(count, columns)
    rows = (u**-tail - (1 - u) ** -tail) / tail * decay ** np.arange(columns)
    rows[:, 1:] += decay / 2 * rows[:, :-1]
    return rows


def gaussian_second(spectrum: Array, b: int) -> Operator:
    """E x_i^2 after a step."""
    noise = (np.diag(spectrum**2) + np.outer(spectrum, spectrum)) / b
    return lambda eta: np.diag((1 - eta * spectrum) ** 2) + eta**2 * noise


def gaussian_fourth(spectrum: Array, b: int) -> Operator:
    """E x_i^2 x_j^2 after a step. Given X ~ chi2(b), M x is Gaussian: Isserlis' theorem."""
    d = len(spectrum)
    i, j = np.triu_indices(d)
    k = np.arange(len(i))
    index = np.zeros((d, d), int)
    index[i, j] = index[j, i] = k
    moments = np.cumprod([1.0] + [b + 2 * n for n in range(4)])
    li, lj, same = spectrum[i], spectrum[j], i == j
    loss_squared = np.where(same, 1, 2) * li * lj

    def operator(eta: float) -> Array:
        t = eta / b

        def mean(*factors: list[Array]) -> Array:
            picks = itertools.product(*(enumerate(f) for f in factors))
            return sum(moments[sum(n for n, _ in p)] * math.prod(c for _, c in p) for p in picks)

        own_i, own_j = ([1, -2 * t * v - (t * v) ** 2, (t * v) ** 2] for v in (li, lj))
        cross = [0, -t * t * li * lj]
        drifts = [[1, -t * li], [1, -t * lj]]
        matrix = np.diag(mean(own_i, own_j) + 2 * mean(cross, cross) + 4 * mean(*drifts, cross))
        in_i, in_j = [0, t * t * li], [0, t * t * lj]
        matrix += np.outer(np.where(same, 3, 1) * mean(in_i, in_j), loss_squared)
        with_i = np.where(same, 5, 1) * mean(own_i, in_j)
        for axis, factor in ((i, with_i), (j, mean(own_j, in_i))):
            np.add.at(matrix, (k[:, None], index[axis]), np.outer(factor, spectrum))
        return matrix

    return operator


def power_on_polynomials(matrices: Array, chances: Array, s: int) -> Array:
    """E p(M x) for the forms p of degree s, by their values at random points."""
    d = matrices.shape[1]
    picks = list(itertools.combinations_with_replacement(range(d), s))
    powers = np.array([np.bincount(p, minlength=d) for p in picks])
    scale = np.sqrt(math.factorial(s) / special.factorial(powers).prod(axis=1))
    points = np.random.default_rng(1).normal(size=(3 * len(picks), d))
    points /= np.linalg.norm(points, axis=1, keepdims=True)

    def basis(x: Array) -> Array:
        return scale * (x[:, None, :] ** powers).prod(axis=2)

    moved = sum(p * basis(points @ m) for p, m in zip(chances, matrices))
    return np.linalg.lstsq(basis(points), moved, rcond=None)[0]


def batches(rows: Array, b: int) -> tuple[Array, Array]:
    """Every batch's mean of a a^T, and its chance."""
    n = len(rows)
    picks = itertools.combinations_with_replacement(range(n), b)
    counts = np.array([np.bincount(p, minlength=n) for p in picks])
    chances = stats.multinomial.pmf(counts, b, np.full(n, 1 / n))
    return np.einsum("kn,ni,nj->kij", counts, rows, rows) / b, chances


def table_even(rows: Array, b: int, s: int) -> Operator:
    means, chances = batches(rows, b)
    unit = np.eye(rows.shape[1])
    return lambda eta: power_on_polynomials(unit - eta * means, chances, s)


def radius(operator: Operator, eta: float, schedule: str) -> float:
    """A cosine falls from 2 eta to 0 in 30 levels. The others have eta (1 -+ 1/4), and p = 0.3."""
    if schedule == "constant":
        matrix = operator(eta)
    elif schedule == "cosine":
        levels = [operator(eta * (1 + math.cos(math.pi * k / 29))) for k in range(30)]
        matrix = np.linalg.multi_dot(levels + levels[-2:0:-1])
    elif schedule == "uniform":
        nodes, weights = special.roots_legendre(5)
        matrix = sum(w / 2 * operator(eta * (1 + x / 4)) for x, w in zip(nodes, weights))
    else:
        low, high = operator(0.75 * eta), operator(1.25 * eta)
        p = {"cyclic": 1, "iid": 0.5, "markov": 0.3}[schedule]
        matrix = np.block([[(1 - p) * low, p * low], [p * high, (1 - p) * high]])
    return np.linalg.eigvals(matrix).real.max()


def stepsize(operator: Operator, schedule: str, top: float) -> float:
    high = 2.5 / top
    while radius(operator, high * 0.7, schedule) > 1:
        high *= 0.7
    return optimize.brentq(lambda eta: radius(operator, eta, schedule) - 1, 0.7 * high, high,
                           xtol=1e-11 / top)


def gaussian_images(spectrum: Array, b: int, eta: float, x: Array, n: int) -> tuple[Array, Array]:
    """M x on a trapezoid rule in (log X, N), with its weights."""
    reach = 45 / b if b < 8 else 12 / math.sqrt(b)
    chi = b * np.exp(np.linspace(-reach, math.log1p(60 / b + 9 / math.sqrt(b)), 3 * n))
    normal = np.linspace(-8, 8, n)
    weights = np.outer(stats.chi2.pdf(chi, b) * chi, stats.norm.pdf(normal)).ravel()
    u = np.sqrt(spectrum) * x
    pull = chi[:, None, None] * u + np.outer(np.sqrt(chi), normal)[..., None] * [-u[1], u[0]]
    return x - eta / b * np.sqrt(spectrum) * pull.reshape(-1, 2), weights / weights.sum()


def angle_of(place: Array) -> Array:
    """Crowds an even mesh at the two axes."""
    return place - 0.245 * np.sin(4 * place)


def circle_alpha(images: Callable[[Array], tuple[Array, Array]], cells: int) -> float:
    """The root of the transfer operator, with cubic interpolation between directions."""
    grid = np.arange(cells) * math.pi / cells
    places = np.linspace(0, math.pi, 400001)
    angles = angle_of(places)
    moves = []
    for angle in angle_of(grid):
        y, weights = images(np.array([math.cos(angle), math.sin(angle)]))
        turned = np.arctan2(y[:, 1], y[:, 0]) % math.pi
        place = np.interp(turned, angles, places) * cells / math.pi
        moves.append((place, np.log(np.hypot(y[:, 0], y[:, 1])), weights))

    def log_rate(s: float) -> float:
        matrix = np.zeros((cells, cells))
        for row, (place, log_growth, weights) in zip(matrix, moves):
            cell, f = np.floor(place).astype(int), place % 1
            mass = weights * np.exp(s * log_growth)
            cubic = (-f * (f - 1) * (f - 2) / 6, (f + 1) * (f - 1) * (f - 2) / 2,
                     -(f + 1) * f * (f - 2) / 2, (f + 1) * f * (f - 1) / 6)
            for shift, share in enumerate(cubic, -1):
                row += np.bincount((cell + shift) % cells, mass * share, cells)
        return math.log(np.linalg.eigvals(matrix).real.max()) / s

    high = 1.0
    while log_rate(high) < 0:
        high *= 1.5
    return optimize.brentq(log_rate, 0.05 if high == 1 else high / 1.5, high, xtol=1e-6)


def emit(name: str, options: str, recipe: tuple[float, ...], alpha: float, slack: float) -> None:
    numbers = ", ".join(f"{x:g}" for x in recipe)
    print(f'{{"{name}",\n "{options}",\n {{{numbers}}}, {alpha:.7g}, {slack:.1e}}},', flush=True)


def emit_even(name: str, recipe: tuple[int, int, float, float], b: int, s: int, kind: str) -> None:
    count, d, decay, _ = recipe
    spectrum = np.arange(1.0, d + 1) ** -decay
    if count > 0:
        rows = table(*recipe)
        eta = stepsize(table_even(rows, b, s), kind, np.linalg.norm(rows, 2) ** 2 / count)
    elif s == 4:
        eta = stepsize(gaussian_fourth(spectrum, b), kind, 1)
    else:
        eta = stepsize(gaussian_second(spectrum, b), kind, 1)
    more = {"markov": " p=0.3", "cosine": f" levels=30 range={eta:.10g}"}.get(kind, "")
    emit(name, f"schedule={kind}{more} b={b} eta={eta:.10g}", recipe, s, 1e-7)


def emit_plane(name: str, small: float, b: int, eta: float) -> None:
    spectrum = np.array([1, small])
    coarse, fine = (circle_alpha(lambda x: gaussian_images(spectrum, b, eta, x, n), cells)
                    for n, cells in ((61, 160), (91, 240)))
    emit(name, f"spectrum=1,{small:g} b={b} eta={eta}", (0, 0, 0, 0), fine,
         abs(fine - coarse) + 1e-5)


def main() -> None:
    print("/* Written by truths.py. */")
    emit_even("1/k, d = 30", (0, 30, 1, 0), 8, 4, "constant")
    emit_even("1/k^2, d = 50", (0, 50, 2, 0), 4, 2, "cyclic")
    emit_even("1/k^6, d = 10", (0, 10, 6, 0), 2, 4, "markov")
    emit_even("1/k^2, d = 3", (0, 3, 2, 0), 64, 4, "uniform")
    emit_plane("condition 4, very heavy", 0.25, 2, 1.6)
    emit_plane("condition 100, no mean", 0.01, 4, 1.75)
    emit_plane("condition 100", 0.01, 4, 1.5)
    emit_plane("condition 1e4", 1e-4, 4, 1.45)
    emit_plane("condition 3, small step", 0.3, 4, 0.3)
    emit_even("table, 60 x 3", (60, 3, 0.6, 0.1), 1, 10, "iid")
    emit_even("table with outliers", (200, 3, 0.8, 0.4), 1, 4, "constant")
    emit_even("table, condition 1e6", (30, 3, 0.03, 0.1), 2, 2, "cyclic")
    emit_even("table, 8 x 3", (8, 3, 0.7, 0.3), 3, 6, "markov")
    emit_even("table of 3 rows, b = 30", (3, 2, 0.7, 0.1), 30, 20, "constant")
    emit_even("1/k^4, d = 3, cosine", (0, 3, 4, 0), 4, 4, "cosine")
    emit_even("table, 6 x 2, cosine", (6, 2, 0.3, 0.2), 3, 8, "cosine")


if __name__ == "__main__":
    main()
