"""The themes' shares, below a map with a disc for each theme and its frequent reactions."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from assocnet.analytics.themes.theme_layout import compute_radii
from assocnet.core.numbers.formatting import format_share
from assocnet.core.responses import UNASSIGNED_LABEL
from assocnet.output.plots.figure import Plot, measure_free_height
from assocnet.output.plots.style import FONT_SIZE, MUTED_COLOUR, SMALL_FONT_SIZE, FigureStyle
from assocnet.output.plots.text_layout import Label, create_label, draw_text, find_largest_count
lazy from assocnet.analyses.lists.theme_tables import select_largest_themes

_MAX_THEMES = 24
_MAX_LABELS_PER_THEME = 14
_MIN_STABILITY = 0.2
_UNSTABLE_COLOUR = "0.48"
_MAX_FONT_SIZE = 12
_MAX_MAP_HEIGHT = 400
_MIN_MAP_HEIGHT = 220  # that the list of shares leaves free
_AREA_PER_LABEL = 2_000  # in square points; it keeps a map of few reactions small
_OVERHANG = 5  # of a label's corners beyond its disc, at most
_LABEL_PADDING = 2  # to the left and to the right
_MIN_COLUMN_WIDTH = 225
_COLUMN_GAP = 14
_BAR_SHARE = 0.18  # of a column's width
_PERCENTAGE_WIDTH = 30
_PANEL_GAP = 8
_ROTATIONS = np.exp(1j * np.linspace(0, np.pi, 24, endpoint=False))
_GRID = (np.linspace(-1, 1, 15) + 1j * np.linspace(-1, 1, 31)[:, None]).ravel()  # positions in a disc of radius 1


class _Row(NamedTuple):
    """A line of the list of shares. A heading has no `share`."""

    label: Label
    share: float | None = None
    is_theme: bool = False

    @property
    def height(self) -> float:
        return self.label.height + (_PANEL_GAP if self.share is None else 1.5)


class _ShareList:
    """The largest themes with their shares: a block for each stimulus, or one stimulus in several columns."""

    def __init__(self, style: FigureStyle, summary: pd.DataFrame, theme_count: int) -> None:
        self._style = style
        column_count = max(1, int(style.content_width / _MIN_COLUMN_WIDTH))
        self._column_width = (style.content_width + _COLUMN_GAP) / column_count - _COLUMN_GAP
        self._bar_width = _BAR_SHARE * self._column_width
        self._label_width = self._column_width - self._bar_width - _PERCENTAGE_WIDTH - 3
        stimuli = dict(iter(summary.groupby("stimulus", sort=False)))
        blocks = [self._list_rows(themes, theme_count) for themes in stimuli.values()]
        if len(blocks) == 1:
            blocks = [
                list(rows)
                for rows in itertools.batched(blocks[0], math.ceil(len(blocks[0]) / column_count), strict=False)
            ]
        else:
            for stimulus, rows in zip(stimuli, blocks, strict=True):
                rows.insert(0, _Row(create_label(style, str(stimulus), FONT_SIZE, self._column_width, 1, "bold")))
        self._bands = list(itertools.batched(blocks, column_count, strict=False))
        self._heights = [max(sum(row.height for row in rows) for rows in band) for band in self._bands]
        self._max_share = max(row.share or 0 for rows in blocks for row in rows)
        self.height = sum(self._heights)

    def _list_rows(self, themes: pd.DataFrame, theme_count: int) -> list[_Row]:
        largest_themes = select_largest_themes(themes, theme_count)
        count = themes["theme"].count() - largest_themes["theme"].count()
        rows = []
        for theme, label, share in largest_themes[["theme", "label", "share"]].itertuples(index=False):
            if is_theme := pd.notna(theme):
                text = f"{theme}. {label}"
            else:
                text = self._style.translate(label if label == UNASSIGNED_LABEL else t"{count} smaller themes")
            rows.append(_Row(create_label(self._style, text, SMALL_FONT_SIZE, self._label_width), share, is_theme))
        return rows

    def draw_on_axes(self, axes: Axes, top: float) -> None:
        """Draw all bars at one scale."""
        for band, height in zip(self._bands, self._heights, strict=True):
            for index, rows in enumerate(band):
                y = top
                for row in rows:
                    y += row.height
                    self._draw_row(axes, row, index * (self._column_width + _COLUMN_GAP), y - row.label.height / 2 - 1)
            top += height

    def _draw_row(self, axes: Axes, row: _Row, left: float, y: float) -> None:
        row.label.draw_on_axes(axes, left, y)
        if row.share is not None:
            x = left + self._column_width - self._bar_width
            colour = self._style.colours[0] if row.is_theme else MUTED_COLOUR
            axes.add_artist(Rectangle((x, y - 3), self._bar_width * row.share / self._max_share, 6, facecolor=colour))
            text = self._style.wording.localise_number(format_share(row.share))
            draw_text(axes, x - 3, y, text, size=SMALL_FONT_SIZE, ha="right", va="center")


def plot_themes(style: FigureStyle, table: pd.DataFrame, summary: pd.DataFrame, has_shares: bool = True) -> Plot:
    """Plot one stimulus's map, with the list of shares if `has_shares`. Several stimuli get their lists alone."""
    if summary["stimulus"].nunique() > 1:
        return _plot_overview(style, summary)
    stimulus = style.shorten_name(summary["stimulus"].iloc[0])
    title = style.translate(t"Themes of “{stimulus}”")
    free_height = measure_free_height(style, title, _write_caption(style, summary, has_shares, True, len(summary)))
    theme_count = _MAX_THEMES
    share_list = None
    if has_shares:
        theme_count, share_list = _fit_share_list(style, summary, free_height - _MIN_MAP_HEIGHT)
    list_height = share_list.height + _PANEL_GAP if share_list else 0
    themes = summary.dropna(subset="theme")
    themes = themes.assign(radius=compute_radii(themes["share"].to_numpy()))
    drawn_themes = themes[themes["theme"].isin(select_largest_themes(summary, theme_count)["theme"].dropna())]
    words = table[table["theme"].isin(drawn_themes["theme"])]
    theme_map = _Map(style, words, drawn_themes, min(_MAX_MAP_HEIGHT, free_height - list_height))
    has_unstable = any(colour == _UNSTABLE_COLOUR for *_, colour in theme_map.labels)
    caption = _write_caption(style, summary, has_shares, has_unstable, len(themes) - len(drawn_themes))
    figure = Plot(style, theme_map.height + list_height, title, caption)
    theme_map.draw_on_axes(axes := figure.add_canvas())
    if share_list:
        share_list.draw_on_axes(axes, theme_map.height + _PANEL_GAP)
    return figure


def _plot_overview(style: FigureStyle, summary: pd.DataFrame) -> Plot:
    title = style.translate("Themes of each stimulus")
    caption = _describe_bars(style, summary)
    _, share_list = _fit_share_list(style, summary, measure_free_height(style, title, caption))
    figure = Plot(style, share_list.height, title, caption)
    share_list.draw_on_axes(figure.add_canvas(), 0)
    return figure


def _fit_share_list(style: FigureStyle, summary: pd.DataFrame, max_height: float) -> tuple[int, _ShareList]:
    theme_count = find_largest_count(_MAX_THEMES, lambda count: _ShareList(style, summary, count).height, max_height)
    return theme_count, _ShareList(style, summary, theme_count)


def _describe_bars(style: FigureStyle, summary: pd.DataFrame) -> str:
    sentences = [style.translate("A bar is a theme's share of all answers to the stimulus.")]
    if summary["theme"].hasnans:
        sentences.append(style.translate("Unassigned reactions belong to no theme."))
    return " ".join(sentences)


def _write_caption(style: FigureStyle, summary: pd.DataFrame, has_shares: bool, has_unstable: bool, count: int) -> str:
    """`count` is the number of omitted themes."""
    sentences = [
        style.translate("Each numbered disc is a theme, with those of its frequent reactions that fit."),
        style.translate("Larger discs and words stand for more answers. Distances are not to scale."),
    ]
    if has_unstable:
        stability = _MIN_STABILITY
        sentences.append(style.translate(t"Grey words have a stability below {stability}."))
    if count:
        sentences.append(style.translate(t"Smaller themes left off the map: {count:,}."))
    if has_shares:
        sentences.append(_describe_bars(style, summary))
    elif summary["theme"].hasnans:
        sentences.append(style.translate("The unassigned reactions are not on the map."))
    return " ".join(sentences)


class _Map:
    """The discs and the labels that fit them. Positions are complex numbers, in points."""

    def __init__(self, style: FigureStyle, words: pd.DataFrame, themes: pd.DataFrame, max_height: float) -> None:
        self._style = style
        words = words.assign(disc=pd.Index(themes["theme"]).get_indexer(words["theme"]))
        points = (words["x"] - 1j * words["y"]).to_numpy()
        centres = points[np.unique(words["disc"], return_index=True)[1]]  # of each theme's most frequent reaction
        radii = themes["radius"].to_numpy()
        gaps = np.abs(centres - centres[:, None]) / (radii + radii[:, None])
        radii = radii * gaps[gaps > 0].min(initial=1)  # so that no two discs overlap
        words = words.assign(point=points)[words["count"] > 0]  # a group may lack some
        words = words.sort_values("count", ascending=False, kind="stable")
        words = words.assign(rank=words.groupby("disc").cumcount())
        words = words[words["rank"] < _MAX_LABELS_PER_THEME]
        factor, offset = self._fit_frame(
            centres, radii, max_height, math.sqrt(_AREA_PER_LABEL * max(len(words), 4) / np.pi)
        )
        self._centres = centres * factor + offset
        self._radii = radii * abs(factor)
        self.labels: list[tuple[Label, complex, str]] = []
        self._boxes = np.empty((0, 4))  # the centre's x and y, and half of the width and of the height
        for disc, theme in enumerate(themes["theme"]):
            label = create_label(style, str(theme), FONT_SIZE, style.width, weight="bold")
            position = self._centres[disc] - 1j * max(self._radii[disc] - 0.65 * label.height, 0)
            if self._mark_free_positions(label, np.array([position]))[0]:
                self._add_label(label, position, style.colours[0])
        self._add_words(words.assign(point=words["point"] * factor + offset))

    def _fit_frame(
        self, centres: np.ndarray, radii: np.ndarray, max_height: float, max_scale: float
    ) -> tuple[complex, complex]:
        """Set `height`, and return the factor and the offset that rotate and scale the discs to fill the frame."""
        rotated = centres * _ROTATIONS[:, None]
        lows = np.array([(part - radii).min(axis=1) for part in (rotated.real, rotated.imag)])
        widths, heights = np.array([(part + radii).max(axis=1) for part in (rotated.real, rotated.imag)]) - lows
        scales = np.minimum(self._style.content_width / widths, max_height / heights).clip(max=max_scale)
        index = np.lexsort((heights.round(6), -scales.round(6)))[0]
        scale = scales[index]
        self.height = float(scale * heights[index])
        margin = (self._style.content_width - scale * widths[index]) / 2
        return scale * _ROTATIONS[index], margin - scale * complex(*lows[:, index])

    def _add_words(self, words: pd.DataFrame) -> None:
        """Give each reaction the free position in its disc that is nearest to its own, the most frequent first."""
        max_font_size = min(_MAX_FONT_SIZE, SMALL_FONT_SIZE + self._radii.max() / 18)
        sizes = np.interp(np.sqrt(words["count"] / words["count"].max()), (0.2, 1), (SMALL_FONT_SIZE, max_font_size))
        words = words.assign(font_size=(2 * sizes).round() / 2).sort_values(["rank", "disc"])
        width = self._style.content_width
        # The pairs of discs in which a label of the first can touch the second.
        is_near = np.abs(self._centres[:, None] - self._centres) <= self._radii[:, None] + self._radii + _OVERHANG
        np.fill_diagonal(is_near, False)
        columns = ["reaction", "disc", "point", "font_size", "stability"]
        for reaction, disc, point, font_size, stability in words[columns].itertuples(index=False):
            centre = self._centres[disc]
            radius = self._radii[disc]
            label = create_label(self._style, reaction, font_size, max(1.7 * radius, 9 * font_size))
            positions = np.append(point, centre + radius * _GRID)
            half_size = complex(label.width, label.height) / 2
            corner_distances = np.abs(_fold_offsets(positions - centre) + half_size)
            is_inside = corner_distances <= radius + _OVERHANG
            is_inside &= np.abs(positions.real - width / 2) <= (width - label.width) / 2
            is_inside &= np.abs(positions.imag - self.height / 2) <= (self.height - label.height) / 2
            indices = np.flatnonzero(is_inside)
            indices = indices[self._mark_free_positions(label, positions[indices])]
            gaps = _fold_offsets(positions[indices, None] - self._centres[is_near[disc]]) - half_size
            distances = np.hypot(np.maximum(gaps.real, 0), np.maximum(gaps.imag, 0))
            indices = indices[(distances >= self._radii[is_near[disc]]).all(axis=1)]
            if len(indices):
                order = np.lexsort((np.abs(positions[indices] - point), corner_distances[indices] > radius))
                colour = _UNSTABLE_COLOUR if stability < _MIN_STABILITY else "black"
                self._add_label(label, positions[indices[order[0]]], colour)

    def _mark_free_positions(self, label: Label, positions: np.ndarray) -> np.ndarray:
        """Return the mask of the `positions` at which `label` overlaps no other label."""
        if not len(positions):
            return np.zeros(0, bool)
        x, y, half_widths, half_heights = self._boxes.T
        min_x_gaps = half_widths + (label.width / 2 + _LABEL_PADDING)
        min_y_gaps = half_heights + label.height / 2
        is_near = np.abs(x - x.clip(positions.real.min(), positions.real.max())) < min_x_gaps
        is_near &= np.abs(y - y.clip(positions.imag.min(), positions.imag.max())) < min_y_gaps
        is_blocked = np.abs(positions.real - x[is_near, None]) < min_x_gaps[is_near, None]
        is_blocked &= np.abs(positions.imag - y[is_near, None]) < min_y_gaps[is_near, None]
        return ~is_blocked.any(axis=0)

    def _add_label(self, label: Label, position: complex, colour: str) -> None:
        self.labels.append((label, position, colour))
        box = [position.real, position.imag, label.width / 2 + _LABEL_PADDING, label.height / 2]
        self._boxes = np.vstack([self._boxes, box])

    def draw_on_axes(self, axes: Axes) -> None:
        """The discs have no outline, which would cross the labels."""
        for centre, radius in zip(self._centres, self._radii, strict=True):
            axes.add_artist(Circle((centre.real, centre.imag), radius, facecolor=(self._style.colours[0], 0.11)))
        for label, position, colour in self.labels:
            label.draw_on_axes(axes, position.real, position.imag, ha="center", color=colour)


def _fold_offsets(offsets: np.ndarray) -> np.ndarray:
    """Return complex offsets with the absolute values of both parts."""
    return np.abs(offsets.real) + 1j * np.abs(offsets.imag)
