"""The four-zone table of a prototypical analysis."""

import functools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from assocnet.analytics.themes.zones import ZONES
from assocnet.core.numbers.formatting import format_share
from assocnet.output.plots.figure import Plot, measure_free_height
from assocnet.output.plots.style import FONT_SIZE, NOTE_COLOUR, SMALL_FONT_SIZE, FigureStyle
from assocnet.output.plots.text_layout import Label, create_label, draw_text, find_largest_count

_PADDING = 4
_NUMBER_GAP = 5
_MIN_COLUMN_WIDTH = 112
_MAX_ZONE_REACTIONS = 200  # more than any page holds
_MAX_SINGLE_COLUMN_REACTIONS = 12


class _Row(NamedTuple):
    label: Label
    answer_count: str = ""
    position: str = ""
    colour: str = "black"


class _Zone:
    """The layout of one quadrant, for any number of its reactions."""

    def __init__(self, style: FigureStyle, table: pd.DataFrame, index: int, attrs: Mapping[str, Any]) -> None:
        self._style = style
        self.width = style.content_width / 2
        self.reactions = table[table["zone"] == ZONES[index]].sort_values("count", ascending=False, kind="stable")
        text_width = self.width - 2 * _PADDING
        self.headings = [
            create_label(style, style.translate(ZONES[index].capitalize()), FONT_SIZE, text_width, None, "bold"),
            create_label(style, _describe_cuts(style, index, attrs), SMALL_FONT_SIZE, text_width, None),
        ]
        max_column_count = max(1, int(self.width / _MIN_COLUMN_WIDTH))
        self._column_count = max(
            1, min(max_column_count, math.ceil(len(self.reactions) / _MAX_SINGLE_COLUMN_REACTIONS))
        )
        self._position_width = style.measure_text(f"{table['mean_position'].max():.2f}", SMALL_FONT_SIZE) + _NUMBER_GAP
        count_width = style.measure_text(f"{self.reactions['count'].max():,}", SMALL_FONT_SIZE) + _NUMBER_GAP
        frame_width = 2 * _PADDING + self._position_width + count_width
        self._column_width = self.width / self._column_count
        if self._column_count == 1:  # keep the numbers near their words
            widths = [
                style.measure_text(text, SMALL_FONT_SIZE) + frame_width + 1
                for text in self.reactions["reaction"][:_MAX_ZONE_REACTIONS]
            ]
            self._column_width = min(self.width, max([self.width / max_column_count, *widths]))
        label_width = self._column_width - frame_width
        self._create_label = functools.cache(lambda text: create_label(style, text, SMALL_FONT_SIZE, label_width, 3))

    def list_columns(self, max_count: int) -> list[list[_Row]]:
        """Return the rows of at most `max_count` reactions, and a last row that counts any others."""
        localise = self._style.wording.localise_number
        values = self.reactions[["reaction", "count", "mean_position"]].head(max_count).to_numpy()
        rows = [
            _Row(self._create_label(reaction), localise(f"{count:,}"), localise(f"{position:.2f}"))
            for reaction, count, position in values
        ]
        if count := len(self.reactions) - len(rows):
            rows.append(_Row(self._create_label(self._style.translate(t"and {count:,} more")), colour=NOTE_COLOUR))
        row_count = max(1, math.ceil(len(rows) / self._column_count))
        return [rows[start : start + row_count] for start in range(0, len(rows), row_count)]

    def measure_list(self, max_count: int) -> float:
        """Return the height below the headings."""
        heights = (sum(row.label.height for row in rows) for rows in self.list_columns(max_count))
        return max(heights, default=SMALL_FONT_SIZE) + 2 * _PADDING

    def draw_list(self, axes: Axes, left: float, top: float, max_count: int) -> None:
        """Draw the reactions, each with its count and mean position."""
        for index, rows in enumerate(self.list_columns(max_count)):
            x = left + index * self._column_width
            right = x + self._column_width - _PADDING
            y = top + _PADDING
            if index:
                axes.vlines(x, y, top + self.measure_list(max_count) - _PADDING, "0.8", linewidth=0.5)
            for label, count, position, colour in rows:
                centre = y + label.height / 2
                label.draw_on_axes(axes, x + _PADDING, centre, color=colour)
                for text, end in [(count, right - self._position_width), (position, right)]:
                    draw_text(axes, end, centre, text, size=SMALL_FONT_SIZE, ha="right", va="center")
                y += label.height


def plot_zones(style: FigureStyle, table: pd.DataFrame, attrs: Mapping[str, Any]) -> Plot:
    """Plot each zone's reactions in a quadrant: frequent ones at the top, and early ones on the left."""
    zones = [_Zone(style, table, index, attrs) for index in range(len(ZONES))]
    stimulus = style.shorten_name(attrs["stimulus"])
    title = style.translate(t"Core and periphery of “{stimulus}”")
    header_height = max(sum(label.height for label in zone.headings) for zone in zones) + 2 * _PADDING

    def measure_rows(max_count: int) -> list[float]:
        return [header_height + max(zone.measure_list(max_count) for zone in pair) for pair in (zones[:2], zones[2:])]

    free_height = measure_free_height(style, title, _write_caption(style, table, attrs, len(table)))
    max_count = find_largest_count(_MAX_ZONE_REACTIONS, lambda count: sum(measure_rows(count)), free_height)
    omitted_count = sum(len(zone.reactions[max_count:]) for zone in zones)
    heights = measure_rows(max_count)
    figure = Plot(style, sum(heights), title, _write_caption(style, table, attrs, omitted_count))
    axes = figure.add_canvas()
    for index, zone in enumerate(zones):
        is_rare, is_late = divmod(index, 2)
        left = is_late * zone.width
        top = is_rare * heights[0]
        header_colour = (style.colours[0], 0.22) if index == 0 else "0.93"
        axes.add_artist(Rectangle((left, top), zone.width, header_height, facecolor=header_colour))
        axes.add_artist(Rectangle((left, top), zone.width, heights[is_rare], fill=False, linewidth=0.6, clip_on=False))
        y = top + _PADDING
        for label in zone.headings:
            label.draw_on_axes(axes, left + _PADDING, y + label.height / 2)
            y += label.height
        zone.draw_list(axes, left, top + header_height, max_count)
    return figure


def _describe_cuts(style: FigureStyle, zone_index: int, attrs: Mapping[str, Any]) -> str:
    is_rare, is_late = divmod(zone_index, 2)
    count_cut = f"{'≥<'[is_rare]}\u00a0" + style.wording.localise_number(f"{attrs['count_cut']:,.2f}")
    position_cut = f"{'<≥'[is_late]}\u00a0" + style.wording.localise_number(f"{attrs['position_cut']:.2f}")
    return style.translate(t"count {count_cut}, mean position {position_cut}")


def _write_caption(style: FigureStyle, table: pd.DataFrame, attrs: Mapping[str, Any], count: int) -> str:
    """`count` is the number of omitted reactions."""
    min_count = attrs["min_count"]
    answers = attrs["answers"]
    share = format_share(table["count"].sum() / answers)
    sentences = [
        style.translate("Each reaction is followed by its count and its mean position in the lists."),
        style.translate(t"Reactions with a count of {min_count:,} or more make up {share} of the {answers:,} answers."),
    ]
    if respondents := attrs["respondents"]:
        sentences.append(style.translate(t"Respondents: {respondents:,}."))
    if count:
        sentences.append(style.translate(t"Less frequent reactions left out for lack of space: {count:,}."))
    return " ".join(sentences)
