"""What the plots share: the page's colours, quiet axes, and text that is never read as maths or HTML."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal

from bokeh.core.property.vectorization import value
from bokeh.models import (
    ColumnDataSource,
    Grid,
    HoverTool,
    LinearAxis,
    NoOverlap,
    NumeralTickFormatter,
    Plot,
    Range1d,
    TapTool,
    Text,
)
from bokeh.models.annotations.labels import Title

from lab.core.errors import unknown
from lab.core.measures.units import Unit
from lab.ui.templating import STATIC

THEMES = "light", "dark"
DESIGNS = 5  # colours
FONT = "system-ui, sans-serif"
HEIGHT = 250  # of the frame, in pixels
LINE = 15  # of text
Palette = Mapping[str, str]


@cache
def palette(theme: str) -> Palette:
    if theme not in THEMES:
        raise unknown("theme", theme, THEMES)
    tokens = (STATIC / "tokens.css").read_text("utf-8")
    found = re.findall(r"--(card|line|edge|ink|faint|design-\d): light-dark\((#\w+), (#\w+)\)", tokens)
    return {name: colours[THEMES.index(theme)] for name, *colours in found}


def design_colour(colours: Palette, index: int) -> str:
    return colours[f"design-{index % DESIGNS}"]


def padded(values: Sequence[float], most: float = float("inf")) -> tuple[float, float]:
    """A range around some values, that goes only a marker's width past what is possible."""
    low, high = min(values, default=0), max(values, default=1)
    pad = 0.08 * (high - low or abs(high) or 1)
    return max(low - pad, min(0, low) - pad / 4), min(high + pad, most + pad)


def frame(colours: Palette, title: str, x: tuple[float, float], y: tuple[float, float], **more: Any) -> Plot:
    """No drag or wheel tool is on, so the page scrolls over it."""
    options: dict[str, Any] = {
        "frame_height": HEIGHT,
        "toolbar_location": None,
        "min_border_right": 16,
    } | more
    plot = Plot(
        x_range=Range1d(start=x[0], end=x[1]),
        y_range=Range1d(start=y[0], end=y[1]),
        sizing_mode="stretch_width",
        height_policy="min",
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        context_menu=None,
        title=Title(text=title, **_lettering("", colours)) if title else None,
        **options,
    )
    plot.toolbar.update(logo=None, active_drag=None, active_scroll=None)
    return plot


def _lettering(prefix: str, colours: Palette) -> dict[str, Any]:
    look: dict[str, Any] = {
        "font": FONT,
        "font_size": "12px",
        "font_style": "normal",
        "color": colours["faint"],
    }
    return {f"{prefix}text_{name}": each for name, each in look.items()}


def add_axis(
    plot: Plot,
    colours: Palette,
    side: Literal["below", "left"],
    unit: Unit,
    label: str = "",
    kind: Any = LinearAxis,
    **more: Any,
) -> None:
    """`label` is the lab's own text, since Bokeh looks for maths in it."""
    digits = "0,0.[00]%" if unit.factor == 100 else "0.[00]a" if unit.abbreviates else "0,0.[00000]"
    axis = kind(
        axis_label=label or None,
        axis_line_color=colours["edge"] if side == "below" else None,
        major_tick_line_color=colours["edge"] if side == "below" else None,
        major_tick_in=0,
        major_tick_out=4 if side == "below" else 0,
        minor_tick_line_color=None,
        major_label_policy=NoOverlap(min_distance=8),
        formatter=NumeralTickFormatter(format=unit.before + digits),
        **_lettering("axis_label_", colours),
        **_lettering("major_label_", colours),
        **more,
    )
    plot.add_layout(axis, side)
    if side == "left":
        plot.add_layout(Grid(dimension=1, axis=axis, grid_line_color=colours["line"]))


def titled(label: str, unit: Unit) -> str:
    """With the unit, where the ticks do not carry it."""
    return f"{label} ({unit.after.strip()})" if unit.after.startswith(" ") else label


def add(plot: Plot, glyph: Any, level: str = "glyph", /, **columns: Sequence[Any]) -> Any:
    source = ColumnDataSource({name: list(values) for name, values in columns.items()})
    return plot.add_glyph(source, glyph, level=level, nonselection_glyph=None, selection_glyph=None)


def add_label(
    plot: Plot, text: str, x: float, y: float, colour: str, clipped: bool = False, **more: Any
) -> None:
    """A `Text` glyph shows its text as it is, where a `Label` would take `$$` for maths."""
    look: dict[str, Any] = {
        "text_font": value(FONT),
        "text_font_size": "12px",
        "text_font_style": "bold",
        "anchor": "center_left",
    }
    glyph = Text(x="x", y="y", text="text", text_color=colour, **(look | more))
    add(plot, glyph, "glyph" if clipped else "annotation", x=[x], y=[y], text=[text])


def backed(colours: Palette) -> dict[str, Any]:
    """For a label that lines may run behind."""
    return {"background_fill_color": colours["card"], "background_fill_alpha": 0.85, "padding": 1}


def add_targets(
    plot: Plot,
    area: Any,
    ring: Any,
    tips: Sequence[tuple[str, Sequence[str]]],
    picks: Sequence[Mapping[str, Any]],
    **columns: Sequence[Any],
) -> None:
    """Unseen areas, each with a tooltip and what a tap picks. Of several under the pointer, the first counts.

    Tooltips come from columns, which Bokeh escapes.
    """
    area.update(fill_alpha=0, line_alpha=0)
    texts = {
        f"tip{index}": [f"{label}: {each}" if label else each for each in values]
        for index, (label, values) in enumerate(tips)
    }
    targets = add(
        plot, area, pick=[json.dumps(each) for each in picks], rank=range(len(picks)), **texts, **columns
    )
    targets.data_source.name = "targets"
    unseen = ring.clone(line_alpha=0)
    plot.add_glyph(
        targets.data_source, unseen, hover_glyph=ring, nonselection_glyph=None, selection_glyph=None
    )
    rows = [("", f"@{column}") for column in texts]  # Bokeh's own labels are too pale to read
    hover = HoverTool(
        renderers=[targets],
        tooltips=rows,
        point_policy="follow_mouse",
        attachment="vertical",
        show_arrow=False,
        sort_by="rank",
        limit=1,
        visible=False,
    )
    plot.add_tools(hover, TapTool(renderers=[targets], mode="replace", visible=False))
