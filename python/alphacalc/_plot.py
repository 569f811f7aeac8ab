"""Draws the library's record of a figure, which docs/api.md describes, with Matplotlib."""

import math
from typing import Any

import numpy
from matplotlib import colors, patches, pyplot

Part = dict[str, Any]

MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D"}

# As in the command's plots: widths in points; and the size of text in a figure of one column,
# which is narrower than so many inches.
CURVE_WIDTH, THIN = 1.2, 0.6
ERROR_OPACITY = 0.22
SMALL_TEXT, ONE_COLUMN = 8, 4


def _named(part: Part, key: str = "name") -> str:
    """A legend would pass over a name that starts with an underscore."""
    name: str = part[f"{key}_tex"]
    return " " * name.startswith("_") + name


def _set_axes(ax: Any, x: Part, y: Part, is_overlaid: bool) -> None:
    """The record's limits and ticks are for its own curves, and might hide earlier ones."""
    for letter, axis in ("x", x), ("y", y):
        ax.set(**{f"{letter}scale": "log" if axis["log"] else "linear",
                  f"{letter}label": axis["label_tex"]})
        if is_overlaid:
            ax.autoscale(axis=letter)
            continue
        ruler = getattr(ax, f"{letter}axis")
        ruler.set_ticks([tick["at"] for tick in axis["ticks"]],
                        [tick["label_tex"] for tick in axis["ticks"]])
        ruler.set_ticks(axis["minor"], [""] * len(axis["minor"]), minor=True)
        ax.set(**{f"{letter}lim": (axis["low"], axis["high"])})


def _line_style(curve: Part) -> Part:
    return {"color": curve["colour"], "linewidth": CURVE_WIDTH,
            "linestyle": (0, tuple(curve["dashes"])) if len(curve["dashes"]) else "-"}


def _draw_curve(ax: Any, curve: Part, style: Part, is_listed: bool) -> None:
    marked = numpy.asarray(curve["marked"], int)
    kind, _, shape = curve["marker"].rpartition(" ")
    line, = ax.plot(curve["x"], curve["y"], **{
        **_line_style(curve), "label": _named(curve) if is_listed else "", "markersize": 3.5,
        "marker": MARKERS[shape] if len(marked) else "", "markevery": list(marked),
        "fillstyle": "none" if kind == "open" else "full", **style})
    if "low" in curve:
        ax.fill_between(curve["x"], curve["low"], curve["high"], color=line.get_color(),
                        alpha=ERROR_OPACITY, linewidth=0)
        ax.vlines(*(curve[key][marked] for key in ("x", "low", "high")), line.get_color(),
                  linewidth=THIN)


def _draw_curves(ax: Any, panel: Part, x: Part, style: Part, is_main: bool) -> list[Any]:
    """Returns what the legend lists."""
    is_overlaid = ax.has_data()
    for curve in panel["series"]:
        _draw_curve(ax, curve, style, is_main)
    if level := panel.get("level"):
        ax.axhline(level["at"], color="0.4", linewidth=THIN, dashes=(6, 3), zorder=1.5,
                   label=_named(level, "label"))
    if band := panel.get("band"):
        ax.fill_between(band["x"], band["low"], band["high"], color=band["colour"], linewidth=0,
                        zorder=0.8, label=_named(band))
    if panel.get("interval"):
        ax.fill([], [], color="black", alpha=ERROR_OPACITY, linewidth=0,
                label=_named(panel, "interval"))
    for stretch in panel.get("stretches", []):
        ends = stretch["from"], stretch["to"]
        ax.fill_between(ends, stretch["low"], stretch["high"], color=stretch["colour"], linewidth=0,
                        label=_named(stretch))
        ax.plot(ends, [stretch["at"]] * 2, **_line_style(panel["series"][stretch["series"]]))
    _set_axes(ax, x, panel["y"], is_overlaid)
    return list(ax.get_legend_handles_labels()[0])


def _draw_phases(ax: Any, figure: Part, panel: Part) -> list[Any]:
    """Returns what the legend lists."""
    across, up = (numpy.arange(len(figure[axis]["values"]) + 1) - 0.5 for axis in "xy")
    ax.pcolormesh(across, up, panel["cells"].reshape(len(up) - 1, -1), rasterized=True,
                  cmap=colors.ListedColormap(figure["colours"]), vmin=-0.5,
                  vmax=len(figure["colours"]) - 0.5)
    listed = [patches.Patch(color=colour, label=name)
              for colour, name in zip(figure["colours"], figure["phases_tex"])]
    if hatching := panel.get("hatching"):
        ax.plot(hatching["x"], hatching["y"], color="0.4", linewidth=THIN)
        listed.append(patches.Patch(fill=False, color="0.4", hatch="////", linewidth=THIN,
                                    label=_named(hatching)))
    if contour := panel.get("contour"):
        listed += ax.plot(contour["x"], contour["y"], "k", linewidth=1, label=_named(contour))
    ax.set_title(panel["name_tex"], size="medium")
    _set_axes(ax, figure["x"], figure["y"], False)
    return listed


def _draw(figure: Part, axes: list[Any], style: Part) -> list[Any]:
    """Returns what the legend lists, with each name once."""
    if figure["kind"] == "phases":
        listed = [entry for ax, panel in zip(axes, figure["series"])
                  for entry in _draw_phases(ax, figure, panel)]
    else:
        listed = _draw_curves(axes[0], figure, figure["x"], style, True)
        if "below" in figure and len(axes) > 1:
            _draw_curves(axes[1], figure["below"], figure["x"], {}, False)
    names = [entry.get_label() for entry in listed]
    return [entry for place, entry in enumerate(listed) if names.index(names[place]) == place]


def _new_axes(page: Any, figure: Part) -> list[Any]:
    if below := figure.get("below"):
        return list(page.subplots(2, height_ratios=[1 - below["share"], below["share"]]))
    panels = len(figure["series"]) if figure["kind"] == "phases" else 1
    columns = figure.get("columns", 1)
    return [page.add_subplot(math.ceil(panels / columns), columns, place + 1)
            for place in range(panels)]


def _put_legend_below(page: Any, listed: list[Any]) -> None:
    """In the fewest rows that fit."""
    for rows in range(1, len(listed) + 1):
        legend = page.legend(handles=listed, loc="lower center", frameon=False, borderaxespad=0.1,
                             ncols=math.ceil(len(listed) / rows), columnspacing=1)
        box = legend.get_window_extent().transformed(page.transFigure.inverted())
        if box.width <= 1 or rows == len(listed):
            page.get_layout_engine().set(rect=(0, box.y1, 1, 1 - box.y1))
            return
        legend.remove()


def _on_new_page(figure: Part, style: Part) -> Any:
    with pyplot.rc_context({"font.size": SMALL_TEXT} if figure["width"] < ONE_COLUMN else {}):
        page = pyplot.figure(figsize=(figure["width"], figure["height"]), layout="constrained")
        axes = _new_axes(page, figure)
        _put_legend_below(page, _draw(figure, axes, style))
        for place, ax in enumerate(axes):
            ax.tick_params(labelsize=pyplot.rcParams["font.size"])
            ax.spines[["top", "right"]].set_visible(False)
            if place + figure.get("columns", 1) < len(axes):
                ax.set(xlabel="", xticklabels=[])
            if place % figure.get("columns", 1):
                ax.set(ylabel="", yticklabels=[])
        if figure["title"]:
            page.suptitle(figure["title_tex"], size="medium", wrap=True)
    return axes[0]


def draw(figure: Part, ax: Any, style: Part) -> Any:
    if ax is None:
        return _on_new_page(figure, style)
    axes = list(numpy.ravel(ax))
    if figure["kind"] == "phases" and len(axes) < len(figure["series"]):
        raise ValueError(f"this phase diagram needs {len(figure['series'])} axes, not {len(axes)}")
    if listed := _draw(figure, axes, style):
        axes[0].legend(handles=listed, fontsize="small", loc="best")
    if figure["kind"] == "curves":
        axes[0].set_title(figure["title_tex"], size="medium", wrap=True)
    return axes[0]
