"""The maximum spanning tree of co-occurrences, and the strongest chains from first to second answers."""

import functools
import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
lazy import networkx as nx

from assocnet.analyses.lists.cooccurrence_findings import format_weight
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import format_p_value
from assocnet.output.plots.dots import DotChart, format_percent_tick
from assocnet.output.plots.figure import Plot, measure_free_height
from assocnet.output.plots.style import NOTE_COLOUR, SMALL_FONT_SIZE, FigureStyle
from assocnet.output.plots.text_layout import create_label, draw_text, find_largest_count
from assocnet.output.plots.tree_layout import Drawing, Edge, TreeLayout

_MAX_FONT_SIZE = 11
_MAX_LABEL_WIDTH = 105
_MAX_TREE_REACTIONS = 130  # more than a page holds
_MAX_CHAINS = 15
_EDGE_WIDTHS = (0.6, 2.2)
_COMPONENT_GAP = 5
_WEIGHT_CAPTIONS = {
    "count": "A number counts the people who listed both reactions. Larger words are more frequent.",
    "jaccard": "A number is the pair’s Jaccard index. Larger words are more frequent.",
    "cosine": "A number is the pair’s cosine. Larger words are more frequent.",
    "phi": "A number is the pair’s phi coefficient. Larger words are more frequent.",
    "log-likelihood": "A number is the pair’s log-likelihood ratio against chance. Larger words are more frequent.",
}
_NO_PAIRS_MESSAGE = t"No pair occurs, so there is nothing to draw. Lower {OptionRef('min_count')}."


def plot_tree(style: FigureStyle, tree: pd.DataFrame, reaction_counts: pd.Series, attrs: Mapping[str, Any]) -> Plot:
    """Plot each component from its most frequent reaction. `reaction_counts` is in descending order."""
    if tree.empty:
        raise InsufficientDataError(_NO_PAIRS_MESSAGE)
    graph = nx.from_pandas_edgelist(tree, "reaction", "other", "weight")
    parents = _list_parents(graph, [reaction for reaction in reaction_counts.index if reaction in graph])
    weights = {node: graph.edges[node, parent]["weight"] for node, parent in parents.items() if parent is not None}
    font_sizes = SMALL_FONT_SIZE + (_MAX_FONT_SIZE - SMALL_FONT_SIZE) * reaction_counts / reaction_counts.max()
    labels = {node: create_label(style, node, round(2 * font_sizes[node]) / 2, _MAX_LABEL_WIDTH) for node in parents}
    texts = {
        node: style.wording.localise_number(format_weight(value, attrs["weight"])) for node, value in weights.items()
    }
    edge_length = max(style.measure_text(text, SMALL_FONT_SIZE) for text in ["000", *texts.values()]) + 4
    weight_height = style.line_height * SMALL_FONT_SIZE

    @functools.cache
    def lay_out(count: int) -> tuple[TreeLayout, dict[str, float]]:
        """Return the layout of the first `count` reactions, and the height of each root's component."""
        children: dict[str | None, list[str]] = {None: []} | {node: [] for node in [*parents][:count]}
        for node in sorted([*parents][:count], key=lambda node: -weights.get(node, 0)):
            children[parents[node]].append(node)
        branches = {node: nodes for node, nodes in children.items() if node is not None}
        layout = TreeLayout(branches, labels, edge_length, weight_height)
        roots = children[None]
        return layout, {root: layout.measure_height(root, style.content_width) + _COMPONENT_GAP for root in roots}

    stimulus = style.shorten_name(attrs["stimulus"])
    title = style.translate(t"Co-occurrence tree of “{stimulus}”")
    unpaired_count = len(reaction_counts) - len(graph)
    free_height = measure_free_height(style, title, _write_tree_caption(style, attrs, unpaired_count, len(graph)))
    count = find_largest_count(len(parents), lambda count: sum(lay_out(count)[1].values()), free_height)
    layout, heights = lay_out(count)
    caption = _write_tree_caption(style, attrs, unpaired_count, len(graph) - count)
    figure = Plot(style, sum(heights.values()), title, caption)
    axes = figure.add_canvas()
    bridges = tree.loc[tree["community"] != tree["other_community"], ["reaction", "other"]].to_numpy()
    bridge_children = {
        first if parents.get(first) == second else second
        for first, second in bridges
        if {first, second} <= parents.keys()
    }
    top = 0.0
    for root, height in heights.items():
        drawing = layout.compute_drawing(root, style.content_width, top)
        _draw_edges(style, axes, drawing, weights, bridge_children)
        for edge in drawing.edges:
            _draw_weight(axes, edge, texts[edge.child], drawing.centres[edge.child][0])
        for node, centre in drawing.centres.items():
            labels[node].draw_on_axes(axes, *centre, ha="center")
        top += height
    return figure


def _list_parents(graph: nx.Graph, reactions: list[str]) -> dict[str, str | None]:
    """Return the parents of the first `reactions`. Each follows its ancestors, so that any prefix is a forest."""
    all_parents: dict[str, str | None] = {}
    parents: dict[str, str | None] = {}
    for reaction in reactions[:_MAX_TREE_REACTIONS]:
        if reaction not in all_parents:
            all_parents |= {reaction: None} | {child: parent for parent, child in nx.bfs_edges(graph, reaction)}
        path = [reaction]
        while (parent := all_parents[path[-1]]) is not None and parent not in parents:
            path.append(parent)
        parents |= {node: all_parents[node] for node in reversed(path)}
    return dict([*parents.items()][:_MAX_TREE_REACTIONS])


def _draw_edges(
    style: FigureStyle, axes: Axes, drawing: Drawing, weights: Mapping[str, float], bridge_children: set[str]
) -> None:
    """The edge to each of `bridge_children` joins two communities."""
    colour = style.colours[0]
    min_width, max_width = _EDGE_WIDTHS
    max_weight = max([0, *weights.values()]) or 1
    axes.add_collection(LineCollection(drawing.stems, colors=colour, linewidths=min_width, capstyle="projecting"))
    for is_bridge in (False, True):
        edges = [edge for edge in drawing.edges if (edge.child in bridge_children) == is_bridge]
        widths = [min_width + (max_width - min_width) * max(weights[edge.child], 0) / max_weight for edge in edges]
        # Matplotlib scales a dash pattern by the width of the line.
        patterns: list[Any] = [(0, (2 / width, 1.6 / width)) if is_bridge else "solid" for width in widths]
        if edges:
            segments = [(edge.start, edge.end) for edge in edges]
            axes.add_collection(LineCollection(segments, colors=colour, linewidths=widths, linestyles=patterns))


def _draw_weight(axes: Axes, edge: Edge, text: str, child_x: float) -> None:
    (x, y), (end_x, _) = edge.start, edge.end
    position: dict[str, Any] = {"x": (x + end_x) / 2, "y": y - 0.6, "ha": "center", "va": "bottom"}
    if x == end_x:
        side = math.copysign(1, child_x - x)
        position = {"x": x + 2.5 * side, "y": y + 0.6, "ha": "left" if side > 0 else "right", "va": "top"}
    draw_text(axes, text=text, size=SMALL_FONT_SIZE, color=NOTE_COLOUR, **position)


def _write_tree_caption(style: FigureStyle, attrs: Mapping[str, Any], unpaired_count: int, count: int) -> str:
    """`count` is the number of omitted reactions."""
    min_count = attrs["min_count"]
    respondents = attrs["respondents"]
    sentences = [
        style.translate(
            t"The strongest pairs connect the reactions that {min_count:,} or more of {respondents:,} respondents gave."
        ),
        style.translate(_WEIGHT_CAPTIONS[attrs["weight"]]),
        style.translate("Dashed lines join different communities."),
    ]
    if unpaired_count:
        sentences.append(style.translate(t"Reactions in no pair: {unpaired_count:,}."))
    if count:
        sentences.append(style.translate(t"Less frequent reactions left out for lack of space: {count:,}."))
    return " ".join(sentences)


def plot_chaining(style: FigureStyle, table: pd.DataFrame, attrs: Mapping[str, Any]) -> Plot:
    """Plot the share of each second answer after its first answer and after the others, for the first rows."""
    if table.empty:
        raise InsufficientDataError(_NO_PAIRS_MESSAGE)
    stimulus = style.shorten_name(attrs["stimulus"])
    title = style.translate(t"First and second answers to “{stimulus}”")
    series = [style.translate("after this first answer"), style.translate("after any other")]
    pairs = table.head(_MAX_CHAINS)
    pairs = pairs.assign(row=pairs.index.astype(str), low=math.nan, high=math.nan)

    def create_chart(pairs: pd.DataFrame) -> DotChart:
        labels = {}
        notes = []
        columns = ["row", "reaction", "other", "respondents", "first_total", "q_value"]
        for row, first, second, count, total, q_value in pairs[columns].to_numpy():
            words = (style.wrap_text(word, 0.3 * style.width, max_lines=1) for word in (first, second))
            labels[row] = " → ".join(words)
            test = style.wording.localise_number(format_p_value(q_value, "q")).replace(" ", "\u00a0")
            notes.append(style.translate(t"{count:,} of {total:,}") + f"; {test}")
        marked_rows = pairs.loc[pairs["q_value"] <= 0.05, "row"].tolist()
        return DotChart(style, labels, series, "Share who gave the second answer", marked_rows, notes)

    def write_caption(count: int) -> str:
        total = len(table)
        respondents = attrs["respondents"]
        sentences = [
            style.translate("An arrow leads from a first answer to a second."),
            style.translate("The counts say how many of those who gave the first went on with the second."),
            style.translate("Bold pairs occur more often than by chance (q ≤ .05, corrected for all possible pairs)."),
            style.translate(t"Respondents: {respondents:,}."),
        ]
        if count < total:
            sentences.append(style.translate(t"Of {total:,} pairs, the {count} with the lowest p-values are drawn."))
        return " ".join(sentences)

    pairs = pairs.head(create_chart(pairs).count_fitting_rows(measure_free_height(style, title, write_caption(0))))
    chart = create_chart(pairs)
    figure = Plot(style, chart.height, title, write_caption(len(pairs)))
    shares = [pairs["respondents"] / pairs["first_total"], pairs["baseline"] / pairs["baseline_total"]]
    points = pd.concat(pairs.assign(series=name, value=share) for name, share in zip(series, shares, strict=True))
    chart.draw_dots(axes := figure.add_subplot(), points, colour=style.colours[0])
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(format_percent_tick)
    return figure
