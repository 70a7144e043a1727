"""Figures of a comparison. Colours and markers stand only for groups, so everything else is drawn in grey."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from assocnet.analyses.groups.compare_findings import (
    MAX_NAMED_STIMULI,
    find_trend_step,
    select_named_differences,
)
from assocnet.analytics.comparison.curves import average_in_bins, fit_curve
from assocnet.core.errors import InsufficientDataError
from assocnet.core.responses import UNASSIGNED_LABEL
from assocnet.output.plots.dots import MAX_SERIES, DotChart, format_percent_tick
from assocnet.output.plots.figure import Plot
from assocnet.output.plots.style import FONT_SIZE, MAX_HEIGHT, MUTED_COLOUR, POINTS_PER_INCH, FigureStyle
lazy from assocnet.analyses.groups.comparison import AttributeComparison

_MAX_STIMULI = 15
_MAX_OVERVIEW_STIMULI = 6  # whose reactions are drawn in one figure
_MAX_ROWS = 20  # that fit a page with labels of two lines
_MAX_CHART_HEIGHT = 520  # leaves room for a title and a caption
_MIN_ROWS = 8  # of one stimulus, which its most frequent reactions fill
_MAX_PANELS = 12
_MIN_PANELS = 6
_MAX_THEMES = 12
_PANEL_WIDTH = 150
_PANEL_HEIGHT = 105
_NEUTRAL_COLOUR = "0.15"


class _Row(NamedTuple):
    """A row or a panel: a stimulus, or one of its reactions."""

    stimulus: str
    reaction: str | None
    signs: str  # "*" if it differs, and "†" if the words within the theme do


def plot_comparison(style: FigureStyle, comparison: AttributeComparison, stimulus: str | None) -> Plot:
    """Plot what differs for `stimulus` or for a few stimuli, or else the stimuli that differ most."""
    model = comparison.sample.model
    tested = comparison.tested.index.tolist()
    stimuli = [stimulus] if stimulus else tested
    if model.property:
        return _plot_property(style, comparison, stimuli[: MAX_NAMED_STIMULI + 2 if model.is_trend else _MAX_STIMULI])
    if len(stimuli) > _MAX_OVERVIEW_STIMULI:
        if not 0 < len(comparison.discoveries) <= _MAX_OVERVIEW_STIMULI:
            return _plot_distances(style, comparison, tested[:_MAX_STIMULI])
        stimuli = comparison.discoveries
    return (_plot_reaction_trends if model.is_trend else _plot_reaction_shares)(style, comparison, stimuli)


def plot_theme_shares(style: FigureStyle, table: pd.DataFrame, stimulus: str) -> Plot:
    """Plot each group's share of the largest themes. `table` has `group`, `theme`, `label`, `count` and the share."""
    names = table["theme"].astype("str") + "  " + table["label"].str.partition(", ")[0]
    table = table.assign(row=names.fillna(table["label"]))  # the unassigned answers have no number
    themes = table.dropna(subset="theme").groupby("row", sort=False)["count"].sum().nlargest(_MAX_THEMES).index
    rows = [*themes, *table.loc[names.isna(), "row"].unique()]
    sizes = table.groupby("group", sort=False)["count"].sum()
    groups = [group for group in sizes.index if group in sizes.nlargest(MAX_SERIES).index]
    chart = DotChart(style, rows, groups, "Share of the group's answers, with 95% interval")
    title = style.translate(t"The largest themes of “{stimulus:.40}”")
    figure = _create_plot(style, chart.height, title, [describe_drawn_groups(style, groups, len(sizes))])
    chart.draw_dots(axes := figure.add_subplot(), table.assign(series=table["group"], value=table["share"]))
    _format_share_axis(axes)
    return figure


def _create_plot(style: FigureStyle, height: float, title: str, sentences: Iterable[str]) -> Plot:
    """Return a figure whose contents are reduced from `height` if the page has no room for them."""
    caption = " ".join(filter(None, sentences))
    figure = Plot(style, height, title, caption)
    excess = figure.get_figheight() * POINTS_PER_INCH - MAX_HEIGHT
    return Plot(style, height - excess - 0.01, title, caption) if excess > 0 else figure


def _create_title(style: FigureStyle, comparison: AttributeComparison, stimuli: Sequence[str]) -> str:
    model = comparison.sample.model
    attribute, name, stimulus = " × ".join(model.attributes), model.property, stimuli[0]
    if len(stimuli) > 1:
        themes_or_answers = t"Themes by {attribute}" if model.is_of_themes else t"Answers by {attribute}"
        return style.translate(t"Mean {name} by {attribute}" if name else themes_or_answers)
    if model.score:
        return style.translate(t"Mean {name} in the lists for “{stimulus:.40}”, by {attribute}")
    if name:
        return style.translate(t"Mean {name} of the answers to “{stimulus:.40}”, by {attribute}")
    if model.is_of_themes:
        return style.translate(t"Themes of “{stimulus:.40}”, by {attribute}")
    return style.translate(t"Answers to “{stimulus:.40}”, by {attribute}")


def _describe_signs(style: FigureStyle, comparison: AttributeComparison, rows: Sequence[_Row]) -> str:
    model = comparison.sample.model
    attribute, signs = " × ".join(model.attributes), "".join(row.signs for row in rows)
    if "*" not in signs:
        sentences = [style.translate("Taken singly, none of these is significant after correction for multiple tests.")]
    elif model.is_trend:
        sentences = [style.translate(t"* Changes with {attribute} (q ≤ .05, corrected for multiple tests).")]
    else:
        sentences = [style.translate(t"* Differs by {attribute} (q ≤ .05, corrected for multiple tests).")]
    if "†" in signs:
        sentences.append(style.translate("† The choice of words within the theme differs (q ≤ .05)."))
    if names := ", ".join(model.strata + model.covariates):
        sentences.append(style.translate(t"The tests are adjusted for {names}."))
    return " ".join(sentences)


def describe_drawn_groups(style: FigureStyle, groups: Sequence[str], total: int) -> str:
    if len(groups) == 1:  # a single series has no legend
        group = groups[0]
        return style.translate(t"Only {group} is drawn.")
    count = len(groups)
    return style.translate(t"The {count} largest of {total} groups are drawn.") if total > count else ""


def _select_groups(style: FigureStyle, comparison: AttributeComparison, stimuli: list[str]) -> tuple[list[str], str]:
    """Return the groups to draw, and a sentence if those are not all."""
    stimulus = stimuli[0] if len(stimuli) == 1 else None
    groups = comparison.list_largest_groups(stimulus, MAX_SERIES)
    return groups, describe_drawn_groups(style, groups, len(comparison.list_largest_groups(stimulus)))


def assign_symbols(comparison: AttributeComparison, groups: list[str]) -> list[int]:
    """Return each group's index in the study. In a study with more groups than symbols, take the next unused one."""
    symbols: list[int] = []
    for group in groups:
        start = comparison.sample.study_groups.index(group)
        candidates = ((start + offset) % MAX_SERIES for offset in range(MAX_SERIES))
        symbols.append(next(symbol for symbol in candidates if symbol not in symbols))
    return symbols


def _select_reactions(
    comparison: AttributeComparison, stimulus: str, drivers: pd.DataFrame, min_count: int, max_count: int
) -> list[_Row]:
    """Return the reactions that the findings name, in their order, and the most frequent others up to `min_count`."""
    signs: dict[str, str] = {}
    significant: set[str] = set()
    if stimulus in comparison.discoveries:
        table = comparison.list_differences(stimulus)
        significant = set(table["reaction"][table["q_value"] <= 0.05])
        signs = dict.fromkeys(select_named_differences(comparison, table)["reaction"], "")
    for theme in comparison.list_varying_themes(stimulus)["theme"]:
        signs[theme] = "†"
    drivers = drivers[drivers["stimulus"] == stimulus]
    frequent = drivers.groupby("reaction")["count"].sum().sort_values(ascending=False, kind="stable").index
    count = min(max(len(signs), min_count), max_count)
    others = [name for name in frequent[: count + len(signs)] if name not in signs]
    reactions = [name for name in signs if name in frequent] + others
    return [_Row(stimulus, name, "*" * (name in significant) + signs.get(name, "")) for name in reactions[:count]]


def _list_stimulus_rows(comparison: AttributeComparison, stimuli: list[str]) -> list[_Row]:
    return [_Row(stimulus, None, "*" * (stimulus in comparison.discoveries)) for stimulus in stimuli]


def _format_label(style: FigureStyle, row: _Row) -> str:
    """The signs come first, so that they remain in a label that is cut."""
    name = row.stimulus if row.reaction is None else row.reaction
    return f"{row.signs} {style.translate('unassigned') if row.reaction == UNASSIGNED_LABEL else name}".strip()


def _create_chart(style: FigureStyle, rows: Sequence[_Row], series: Sequence[str], axis_label: str) -> DotChart:
    """`axis_label` is a fixed phrase without values."""
    labels = {row.stimulus: _format_label(style, row) for row in rows}
    return DotChart(style, labels, series, axis_label, [row.stimulus for row in rows if row.signs])


def _format_share_axis(axes: Axes) -> None:
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(format_percent_tick)


def _draw_neutral_dots(chart: DotChart, axes: Axes, table: pd.DataFrame) -> None:
    chart.draw_dots(axes, table.assign(series=""))
    for artist in [*axes.lines, *axes.collections]:
        artist.set(color=_NEUTRAL_COLOUR)
    axes.axvline(0, color=MUTED_COLOUR, linewidth=0.6)


def _plot_distances(style: FigureStyle, comparison: AttributeComparison, stimuli: list[str]) -> Plot:
    rows = _list_stimulus_rows(comparison, stimuli)
    chart = _create_chart(style, rows, [""], "Distance, with 95% interval")
    count, total = len(stimuli), len(comparison.tested)
    caption = [
        style.translate(t"The {count} clearest of {total:,} tested stimuli.") if total > count else "",
        style.translate("The distance is 0 for equal shares of the answers, and 1 if no answer is shared."),
        style.translate("It is between the lowest and the highest third.") if comparison.sample.model.is_trend else "",
        _describe_signs(style, comparison, rows),
    ]
    figure = _create_plot(style, chart.height, _create_title(style, comparison, stimuli), caption)
    table = comparison.table.assign(row=comparison.table["stimulus"], value=comparison.table["distance"])
    _draw_neutral_dots(chart, figure.add_subplot(), table)
    return figure


def _plot_reaction_shares(style: FigureStyle, comparison: AttributeComparison, stimuli: list[str]) -> Plot:
    """With several stimuli, each has a heading row and its first reactions."""
    groups, group_note = _select_groups(style, comparison, stimuli)
    has_headings = len(stimuli) > 1
    drivers = comparison.list_drivers(stimuli)
    min_count = min(_MAX_ROWS // len(stimuli) - has_headings, _MIN_ROWS)
    reactions = {word: _select_reactions(comparison, word, drivers, min_count, _MAX_ROWS) for word in stimuli}
    if not any(reactions.values()):
        raise InsufficientDataError(f"No reaction to {stimuli[0]!r} was given twice, so there is nothing to draw.")
    for max_count in range(max(map(len, reactions.values())), 0, -1):
        rows = [
            row
            for heading in _list_stimulus_rows(comparison, stimuli)
            for row in [heading] * has_headings + reactions[heading.stimulus][:max_count]
        ]
        labels = {str(i): "" if row.reaction is None else _format_label(style, row) for i, row in enumerate(rows)}
        marked = [str(index) for index, row in enumerate(rows) if row.signs]
        chart = DotChart(style, labels, groups, "Share of the group's answers, with 95% interval", marked)
        if len(rows) <= _MAX_ROWS or chart.height <= _MAX_CHART_HEIGHT:
            break
    table = pd.DataFrame(rows).assign(row=list(labels)).dropna().merge(drivers)
    table = table.assign(series=table["group"], value=table["share"])
    caption = [_describe_order(style, stimuli), _describe_signs(style, comparison, rows), group_note]
    figure = _create_plot(style, chart.height, _create_title(style, comparison, stimuli), caption)
    chart.draw_dots(axes := figure.add_subplot(), table, assign_symbols(comparison, groups))
    _format_share_axis(axes)
    for band in axes.patches if has_headings else []:
        band.set_visible(False)
    for index, row in enumerate(rows):
        if row.reaction is None:
            axes.axhspan(index - 0.35, index + 0.35, color="0.92", linewidth=0)
            heading = style.wrap_text(f"{row.signs} “{row.stimulus}”", 0.48 * style.width, max_lines=1, weight="bold")
            axes.text(0.01, index, heading, weight="bold", va="center", transform=axes.get_yaxis_transform())
        elif has_headings and index and rows[index - 1].reaction is not None:
            axes.axhline(index - 0.5, color="0.9", linewidth=0.5)
    return figure


def _describe_order(style: FigureStyle, stimuli: list[str]) -> str:
    if len(stimuli) > 1:
        return style.translate(
            "For each stimulus, only the largest differences or the most frequent answers are drawn."
        )
    return style.translate("Significant differences come first, by size, and then the most frequent other answers.")


def _plot_reaction_trends(style: FigureStyle, comparison: AttributeComparison, stimuli: list[str]) -> Plot:
    drivers = comparison.list_drivers(stimuli)
    max_count = _MAX_PANELS // len(stimuli)
    rows = [row for word in stimuli for row in _select_reactions(comparison, word, drivers, _MIN_PANELS, max_count)]
    if not rows:
        raise InsufficientDataError(f"Too few people gave any one reaction to {stimuli[0]!r} to draw its trend.")
    caption = [_describe_order(style, stimuli), _describe_curves(style), _describe_signs(style, comparison, rows)]
    shape = _arrange_panels(style, len(rows))
    figure = _create_plot(style, shape[0] * _PANEL_HEIGHT + 20, _create_title(style, comparison, stimuli), caption)
    panels = [figure.add_subplot(*shape, index + 1) for index in range(len(rows))]
    _draw_curves(style, comparison, rows, panels, shape[1], names_stimuli=len(stimuli) > 1)
    return figure


def _arrange_panels(style: FigureStyle, count: int) -> tuple[int, int]:
    """Return the numbers of rows and columns."""
    row_count = math.ceil(count / max(int(style.width // _PANEL_WIDTH), 2))
    return row_count, math.ceil(count / row_count)


def _describe_curves(style: FigureStyle) -> str:
    return style.translate("Lines are unadjusted fits with 95% bands, and dots are observed in bins of respondents.")


def _draw_curves(
    style: FigureStyle,
    comparison: AttributeComparison,
    rows: Sequence[_Row],
    panels: Sequence[Axes],
    column_count: int,
    names_stimuli: bool = False,
) -> None:
    """Draw the trend of each row's share or mean. A trend without evidence is dashed."""
    tests, model = comparison.tests, comparison.sample.model
    name, width = model.property, style.content_width / column_count - 45
    axis_label = style.translate(t"Mean {name}" if name else "Share of answers")
    for index, (row, axes) in enumerate(zip(rows, panels, strict=True)):
        reaction = None
        if row.reaction is not None:
            codes = comparison.select_answers(row.stimulus)[["reaction"]].drop_duplicates()
            reaction = codes["reaction"][tests.decode_columns(codes)["reaction"] == row.reaction].iloc[0]
        trials = tests.list_trials(tests.words.get_loc(row.stimulus), reaction)
        fit = fit_curve(trials, reaction is not None, tests.min_driver_respondents)
        bins = average_in_bins(trials, tests.min_driver_respondents)
        axes.fill_between(fit["x"], fit["low"], fit["high"], color="0.87", linewidth=0)
        axes.plot(fit["x"], fit["value"], "-" if "*" in row.signs else "--", color=_NEUTRAL_COLOUR, linewidth=1)
        axes.plot(bins["x"], bins["value"], "o", color=_NEUTRAL_COLOUR, markersize=2.2, clip_on=False)
        weight = "bold" if row.signs else "normal"
        title = style.wrap_text(_format_label(style, row), width, FONT_SIZE, 2, weight)
        if names_stimuli:
            title = f"{style.wrap_text(f'“{row.stimulus}”', width, FONT_SIZE, 1, weight)}\n{title}"
        axes.set_title(title, weight=weight, pad=3)
        axes.xaxis.set_major_locator(MaxNLocator(max(int(width / 26), 3), steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        if not name:
            axes.set_ylim(bottom=0)
            axes.yaxis.set_major_formatter(format_percent_tick)
        if index % column_count == 0:
            axes.set_ylabel(style.wrap_text(axis_label, 60, max_lines=2))
        if index + column_count >= len(rows):
            axes.set_xlabel(style.wrap_text(model.attributes[0], width, max_lines=1))


def _plot_property(style: FigureStyle, comparison: AttributeComparison, stimuli: list[str]) -> Plot:
    """Plot the groups' means or the trends. For one stimulus, add the contributions of the words that move it."""
    model = comparison.sample.model
    name, rows = model.property, _list_stimulus_rows(comparison, stimuli)
    caption = [_describe_signs(style, comparison, rows)]
    if len(comparison.tested) > len(stimuli) > 1:
        count, total = len(stimuli), len(comparison.tested)
        caption.insert(0, style.translate(t"The {count} clearest of {total:,} tested stimuli."))
    if model.is_trend:
        shape = _arrange_panels(style, len(rows))
        heights = [float(_PANEL_HEIGHT)] * shape[0]
        caption.insert(0, _describe_curves(style))
    else:
        groups, group_note = _select_groups(style, comparison, stimuli)
        labels = {row.stimulus: _format_label(style, row) for row in rows}
        chart = DotChart(style, labels, groups, t"Mean {name}, with 95% interval", comparison.discoveries)
        shape, heights = (1, 1), [chart.height]
        caption.append(group_note)
    words = pd.DataFrame()
    if len(rows) == 1 and rows[0].signs and not model.score:
        words = select_named_differences(comparison, comparison.list_differences(stimuli[0])).dropna()
    if len(words):
        word_rows = [_Row(word, None, "*") for word in words["reaction"]]
        word_chart = _create_chart(style, word_rows, [""], "Contribution of the word, with 95% interval")
        heights.append(word_chart.height)
        caption.append(_describe_contributions(style, comparison, words))
    figure = _create_plot(style, sum(heights) + 20, _create_title(style, comparison, stimuli), caption)
    grid = figure.add_gridspec(len(heights), shape[1], height_ratios=[max(height - 45, 25) for height in heights])
    if model.is_trend:
        panels = [figure.add_subplot(grid[index]) for index in range(len(rows))]
        _draw_curves(style, comparison, rows, panels, shape[1])
    else:
        means = comparison.list_drivers(stimuli)
        means = means.assign(row=means["stimulus"], series=means["group"], value=means["mean"])
        chart.draw_dots(figure.add_subplot(grid[0]), means, assign_symbols(comparison, groups))
    if len(words):
        table = find_trend_step(comparison) * words[["difference", "low", "high"]]
        table = table.assign(row=words["reaction"], value=table["difference"])
        _draw_neutral_dots(word_chart, figure.add_subplot(grid[-1]), table)
    return figure


def _describe_contributions(style: FigureStyle, comparison: AttributeComparison, words: pd.DataFrame) -> str:
    if comparison.sample.model.is_trend:
        step = find_trend_step(comparison)
        return style.translate(t"Below is each word's part of the change for an increase of {step:,g}.")
    group, other_group = words[["group", "other_group"]].iloc[0]
    return style.translate(t"Below is each word's part of the mean of {group} less that of {other_group}.")
