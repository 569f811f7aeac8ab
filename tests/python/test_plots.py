"""plot() shows the answer's own numbers, and lays them out to be read."""
import io

import numpy
import pytest
from matplotlib import pyplot

import alphacalc

MODEL = {"d": 20, "b": 4}
STEPSIZES = numpy.linspace(0.2, 0.36, 17)
SCHEDULES = numpy.array(["constant", "cyclic", "iid"])[:, None]
QUESTIONS = {
    "solve": lambda **more: alphacalc.solve(eta=STEPSIZES, schedule=SCHEDULES, **MODEL, **more),
    "sampled": lambda **more: alphacalc.solve(eta=[0.28, 0.3], method="mc", samples=200, **MODEL,
                                              **more),
    "phases": lambda **more: alphacalc.sweep(
        vary={"eta": STEPSIZES, "range": [0, 0.05, 0.1], "schedule": ["cyclic", "iid"]}, **MODEL,
        **more),
    "h": lambda **more: alphacalc.h(s=numpy.linspace(0, 8, 9), **MODEL, **more),
    "regimes": lambda **more: alphacalc.regimes(d=20, b=[1, 4, 16, 64, 256], **more),
    "tune": lambda **more: alphacalc.tune(for_="eta", alpha=[2, 3, 4], **MODEL, **more),
    "tail": lambda **more: alphacalc.tail(**MODEL, **more),
    "forecast": lambda **more: alphacalc.forecast(steps=STEPSIZES, start=9, **MODEL, **more),
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def curves(ax):
    return {line.get_label(): line.get_xydata().T for line in ax.lines}


def legend_of(ax):
    legend, = ax.figure.legends
    return [text.get_text() for text in legend.texts]


@pytest.mark.parametrize("size", ["3.3x2.5", None])
@pytest.mark.parametrize("name", QUESTIONS)
def test_the_legend_is_on_the_page_and_covers_nothing(name, size):
    page = QUESTIONS[name](size=size).plot().figure
    page.savefig(io.BytesIO(), format="png")
    assert not size or list(page.get_size_inches()) == [3.3, 2.5]
    for legend in page.legends:
        box = legend.get_window_extent()
        assert 0 <= box.x0 < box.x1 <= page.bbox.x1 and box.y0 >= 0
        assert all(ax.get_tightbbox().y0 >= box.y1 for ax in page.axes)
    assert page.legends or name == "tune"  # whose one curve needs no name
    assert page.axes[-1].get_xlabel() and page.axes[0].get_ylabel()


def test_a_curve_for_each_schedule():
    answer = QUESTIONS["solve"]()
    ax = answer.plot()
    for name, alpha in zip(SCHEDULES.ravel(), answer.alpha):
        numpy.testing.assert_array_equal(curves(ax)[name], [STEPSIZES, alpha])
    assert legend_of(ax) == ["constant", "cyclic", "iid", "$α$ = 2", "unstable"]


def test_a_sampled_curve_has_its_interval():
    answer = QUESTIONS["sampled"]()
    ax = answer.plot()
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert heights.max() == pytest.approx(max(answer.alpha + answer.alpha_error))
    assert "99% interval" in legend_of(ax)


def test_a_cell_has_the_phase_of_its_alpha():
    answer = QUESTIONS["phases"]()
    alpha = answer.alpha.reshape(len(STEPSIZES), 3, 2)
    phases = numpy.where(numpy.isnan(alpha), 0, numpy.searchsorted([0, 1, 2, 4, 10], alpha))
    is_clear = ~numpy.isclose(alpha, 2)
    for panel, ax in enumerate(answer.plot().figure.axes):
        cells = ax.collections[0].get_array().reshape(3, -1).T
        assert (cells == phases[..., panel])[is_clear[..., panel]].all()
    with pytest.raises(ValueError, match="needs 2 axes"):
        answer.plot(pyplot.gca())


def test_cells_without_a_phase_are_hatched():
    with pytest.warns(Warning):
        ax = alphacalc.sweep(spectrum=[1, 0.5], vary={"eta": [0.2, 0.3], "b": [2, 3]},
                             budget=1e-6).plot()
    assert numpy.isfinite(ax.lines[0].get_xdata()).sum() == 2 * 4
    assert "no answer" in [text.get_text() for text in ax.figure.legends[0].get_texts()]


def test_a_forecast_is_drawn_above_its_stepsizes():
    answer = QUESTIONS["forecast"]()
    above, below = answer.plot().figure.axes
    assert any(list(y[-17:]) == list(answer.curve) for _, y in curves(above).values())
    assert list(below.lines[0].get_ydata()[-17:]) == list(STEPSIZES)


def test_two_answers_share_the_callers_axes():
    ax = pyplot.subplot()
    for b, eta in (4, STEPSIZES), (8, 2 * STEPSIZES):
        assert alphacalc.solve(d=20, b=b, eta=eta).plot(ax, label=f"b = {b}", color=f"C{b}") is ax
    assert {"b = 4", "b = 8"} < {text.get_text() for text in ax.get_legend().texts}
    assert ax.get_xlim()[0] <= 0.2 and ax.get_xlim()[1] >= 0.72


def test_a_title_stays_text():
    page = QUESTIONS["h"](title=r"from $5 to $\nosuch{6").plot().figure
    page.savefig(io.BytesIO(), format="png")  # as mathematics, it would raise
    assert "nosuch" in page.texts[0].get_text()


def test_one_number_has_no_figure():
    with pytest.raises(ValueError, match="no figure.*varies"):
        alphacalc.solve(**MODEL).plot()


def test_many_points_are_drawn_only_on_request():
    eta = numpy.linspace(0.2, 0.3, 10_001)
    unasked, asked = (alphacalc.solve(eta=eta, size=size, **MODEL) for size in (None, "4x3"))
    assert list(asked.plot().lines[0].get_ydata()) == list(unasked.alpha)
    with pytest.raises(ValueError, match="give a size"):
        unasked.plot()
