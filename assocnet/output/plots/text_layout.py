"""Figures that consist of text, laid out in points on a `Plot.add_canvas` so that no two labels overlap."""

import bisect
from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, TransformedPath

from assocnet.output.plots.style import FigureStyle

# Text is not clipped, but `Axes.text` computes a clip box for each text that has no clip path.
_UNUSED_CLIP_PATH = TransformedPath(Path.unit_rectangle(), IdentityTransform())


def draw_text(axes: Axes, x: float, y: float, text: str, **properties: Any) -> None:
    """Add `text` to a canvas. `properties` are those of `Axes.text`."""
    axes.text(x, y, text, clip_path=_UNUSED_CLIP_PATH, **properties)


class Label(NamedTuple):
    """Wrapped text, with its font and its extent in points."""

    text: str
    font_size: float
    weight: str
    width: float
    height: float

    def draw_on_axes(self, axes: Axes, x: float, y: float, **properties: Any) -> None:
        """Draw the text, centred vertically on `y`."""
        draw_text(axes, x, y, self.text, size=self.font_size, weight=self.weight, va="center", **properties)


def create_label(
    style: FigureStyle, text: str, font_size: float, max_width: float, max_lines: int | None = 2, weight: str = "normal"
) -> Label:
    """Wrap `text` at `max_width`, truncate it if it exceeds `max_lines`, and measure it."""
    text = style.wrap_text(text, max_width, font_size, max_lines, weight)
    width = style.measure_text(text, font_size, weight)
    return Label(text, font_size, weight, width, style.measure_height(text, font_size))


def find_largest_count(max_count: int, measure_height: Callable[[int], float], max_height: float) -> int:
    """Return the largest count from 1 to `max_count` whose height is at most `max_height`, or else 1."""
    if measure_height(max_count) <= max_height:
        return max_count
    return max(1, bisect.bisect_right(range(1, max_count), max_height, key=measure_height))
