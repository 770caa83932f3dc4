"""Every design that a search tried, by cost and success."""

import math
from collections.abc import Callable
from typing import Any

from bokeh.models import (
    BoxZoomTool,
    LinearAxis,
    LogAxis,
    LogScale,
    PanTool,
    Plot,
    ResetTool,
    Scatter,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.models.annotations.geometry import Span

from lab.analysis.candidates import TRADED, Candidate
from lab.analysis.curves import WIDE
from lab.analysis.frontier import MARKS, Frontier, reading
from lab.core.measures.metrics import COST, SUCCESS_RATE
from lab.ui.plots import style
from lab.ui.plots.style import HEIGHT, add, add_label

NARROWEST = 240  # pixels of frame, at which the letters must still stand apart
LINE_LABEL = 90, 16  # pixels
CORNERS = (13, -12), (-13, -12), (13, 13), (-13, 13), (0, -26), (0, 27)
Pair = tuple[float, float]


def _point(design: Candidate) -> Pair:
    return design.figure(COST.name).value or 0, design.figure(SUCCESS_RATE.name).value or 0


def draw(frontier: Frontier, theme: str) -> Plot:
    colours, advice, designs = style.palette(theme), frontier.advice, frontier.designs
    xs, ys = ([_point(each)[axis] for each in designs] for axis in (0, 1))
    least = [advice.question.min_success] if advice.question.min_success else []
    # A plausible range can be many times the spread of the dots, so it is left to the tooltip and the table.
    wide = min(xs, default=0) > 0 and max(xs) / min(xs) >= WIDE
    x = (min(xs) / 1.4, max(xs) * 1.2) if wide else style.padded(xs)
    y = style.padded([*ys, *least], most=1)
    plot = style.frame(colours, SUCCESS_RATE.label, x, y, toolbar_location="above")
    if wide:
        plot.x_scale = LogScale()
    label, kind = (f"{COST.label}, log scale", LogAxis) if wide else (COST.label, LinearAxis)
    style.add_axis(plot, colours, "below", COST.unit, label, kind)
    style.add_axis(plot, colours, "left", SUCCESS_RATE.unit)
    plot.add_tools(ZoomInTool(factor=0.4), ZoomOutTool(factor=0.4), BoxZoomTool(), PanTool(), ResetTool())
    for bound in least:
        plot.add_layout(
            Span(location=bound, dimension="width", line_color=colours["faint"], line_dash="dashed")
        )
        anchor = _clearest(
            [_pixels(_point(each), x, y, wide) for each in designs], _pixels((x[0], bound), x, y, wide)[1]
        )
        right = anchor.endswith("right")
        look: dict[str, Any] = {"anchor": anchor, "x_offset": -2 if right else 4, "text_font_style": "normal"}
        add_label(plot, "least success", x[right], bound, colours["faint"], clipped=True, **look)

    def add_dots(shown: list[Candidate], colour: str, size: int) -> None:
        for filled in False, True:
            if points := [_point(each) for each in shown if (each in advice.frontier) == filled]:
                fill = colour if filled else colours["card"]
                dot = Scatter(x="x", y="y", size=size, fill_color=fill, line_color=colour, line_width=1.5)
                add(plot, dot, x=[each[0] for each in points], y=[each[1] for each in points])

    add_dots([each for each in designs if not each.ranged], colours["edge"], 7)
    options = {MARKS[index]: each for index, each in enumerate(advice.options) if each.feasible}
    for (mark, design), (across, down) in zip(options.items(), _corners(options, x, y, wide), strict=True):
        colour, (cost, success) = style.design_colour(colours, MARKS.index(mark) - 1), _point(design)
        add_dots([design], colour, 11)
        offsets = {
            "x_offset": across * (1.5 if len(mark) > 1 else 1),
            "y_offset": down,
            **style.backed(colours),
        }
        add_label(plot, mark, cost, success, colour, clipped=True, anchor="center", **offsets)
    readings = [(each.label, [reading(design, each) for design in designs]) for each in TRADED]
    style.add_targets(
        plot,
        Scatter(x="x", y="y", size=20),
        Scatter(x="x", y="y", size=17, fill_color=None, line_color=colours["ink"], line_width=1.5),
        [("", [each.name for each in designs]), *readings],
        [{"changes": each.differences} for each in designs],
        x=xs,
        y=ys,
    )
    return plot


def _pixels(point: Pair, x: Pair, y: Pair, wide: bool) -> Pair:
    """From the top left of the narrowest frame."""
    along: Callable[[float], float] = math.log if wide else float
    first, last = map(along, x)
    return NARROWEST * (along(point[0]) - first) / (last - first), HEIGHT * (y[1] - point[1]) / (y[1] - y[0])


def _clearest(dots: list[Pair], line: float) -> str:
    """The anchor that puts a level line's label inside the frame and over the fewest dots."""
    width, height = LINE_LABEL
    covered = {
        f"{edge}_{side}": sum(
            abs(across - end) < width and abs(down - middle) < height for across, down in dots
        )
        for edge, middle in (("bottom", line - height / 2), ("top", line + height / 2))
        for side, end in (("right", NARROWEST), ("left", 0))
        if height / 2 <= middle <= HEIGHT - height / 2
    }
    return min(covered, key=covered.__getitem__)


def _corners(options: dict[str, Candidate], x: Pair, y: Pair, wide: bool) -> list[tuple[int, int]]:
    """For each letter, the first side of its dot that is clear of the other options and their letters."""
    dots = [_pixels(_point(each), x, y, wide) for each in options.values()]
    taken, chosen = list(dots), []
    for left, top in dots:
        spots = {corner: (left + corner[0], top + corner[1]) for corner in CORNERS}
        room = {
            corner: min(17, *(math.dist(spot, each) for each in taken))
            * (8 < spot[0] < NARROWEST - 8 and 8 < spot[1] < HEIGHT - 8)
            for corner, spot in spots.items()
        }
        chosen.append(max(room, key=room.__getitem__))
        taken.append(spots[chosen[-1]])
    return chosen
