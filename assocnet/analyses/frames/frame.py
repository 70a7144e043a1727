"""A word's semantic frame: its associates, with their labels and auras."""

from typing import Annotated, Any, override

lazy import numpy as np
lazy import pandas as pd
lazy from scipy import sparse

from assocnet.analyses import AnalysisContext, Figure, FigureStyle, Task, register_analysis, table_property
from assocnet.analyses.options import Word
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import Option
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.frames.frame_figure import plot_frame
lazy from assocnet.analyses.frames.frame_findings import describe_frame, describe_frame_methods, list_frame_remarks
lazy from assocnet.analyses.frames.word_labels import WordLabels, label_words
lazy from assocnet.analytics.properties.labels import LABELS, find_auras
lazy from assocnet.core.tables import DataFrame


class SemanticFrame(DescribedResult):
    """A word and its associates. Its figure has the word in the middle, and the associates around it by label."""

    def __init__(self, frame: DataFrame, links: DataFrame, labels: WordLabels, min_count: int, top: int | None) -> None:
        """`frame` has all associates, and `links` those among the first `top`."""
        super().__init__(
            frame.iloc[: top and top + 1],
            lambda: describe_frame(frame, labels),
            lambda: describe_frame_methods(labels, min_count),
        )
        self._links = links
        self._labels = labels

    @table_property
    def links(self) -> DataFrame:
        """The links among the listed words, the most frequent first.

        Columns
        -------
        word, other: The two words, in the order of the main table
        count: How often either was given as a reaction to the other
        """
        return self._links

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_frame(style, self.details, self._links, self._labels)


@register_analysis(
    "frame",
    Task.ANSWERS,
    examples=[{"word": "welfare", "property": "valence", "plot": "welfare.png"}],
    direction="ignored",
    title="Emotional frame of a word",
    needs=["valence"],
    main_options=["property"],
)
def get_semantic_frame(
    context: AnalysisContext,
    word: Word,
    *,
    property: Annotated[
        str | None,
        Option(
            "The rating or word property that labels the words.",
            metavar="NAME",
            default_text="the valence",
            refers_to="property",
        ),
    ] = None,
    min_count: Annotated[
        int, Option("Two words are associates if one was a reaction to the other this often.", minimum=1)
    ] = 2,
    top: Annotated[
        int | None, Option("Maximum number of listed associates. Auras use all.", minimum=1, command_default=20)
    ] = None,
    min_group: Annotated[
        int, Option("In a file, withhold a selection's rating of a word if fewer people gave one.", minimum=0)
    ] = MIN_GROUP,
) -> SemanticFrame:
    """Label a word and its associates as positive, neutral or negative, and give each one's aura.

    Columns
    -------
    word: The word itself in the first row, and then its associates, the most frequent first
    count: How often it was linked with the first word, in either direction
    as_reaction: How often it was the reaction in those links; in the others, it was the stimulus
    value: The mean over respondents of their ratings of the word, or its value in the word table
    n: The number of people who rated the word
    p_value: From the rank test of the word's ratings against those of all other words, without correction
    label: positive, neutral or negative; unknown without a value, or with fewer than 3 raters
    aura: The commonest label among the word's own associates; missing for a tie, or if none has a label
    positive, neutral, negative, unknown: The number of the word's own associates with this label

    Notes
    -----
    A word is positive or negative if its ratings differ from those of all other words by a rank test at .1, and its
    aura is the commonest label among its associates (Stella et al. 2019). With a word table, a word is positive above
    the table's upper quartile, and negative below its lower quartile.

    Raises
    ------
    If the graph has no such property, or if the word has no associate.
    """
    code = context.find_word_code(word)
    labels = label_words(context, property)
    counts = context.get_counts()
    links = (counts.links + counts.links.T).tocsr()
    links.data[links.data < min_count] = 0
    links.eliminate_zeros()
    row = links[[code]]
    if not row.nnz:
        advice = t" Lower {OptionRef('min_count')}." if min_count > 1 else t""
        raise InsufficientDataError(
            t"{counts.words[code]!r} has no associate with a count of {min_count} or more." + advice
        )
    order = np.lexsort((row.indices, -row.data))
    codes = np.r_[code, row.indices[order]]
    auras, label_counts = find_auras(links[codes], labels.codes)
    frame = pd.DataFrame(
        {
            "word": counts.words[codes],
            "count": pd.array([None, *row.data[order]], "Int64"),
            "as_reaction": pd.array([None, *counts.links[[code]].toarray()[0, codes[1:]]], "Int64"),
            **labels.evidence.iloc[codes].reset_index(drop=True),
            "label": pd.Series(labels.codes[codes]).map(dict(enumerate(LABELS))).astype("str"),
            "aura": pd.Series(auras).map(dict(enumerate(LABELS))).astype("str"),
            **dict(zip(LABELS, label_counts.T, strict=True)),
        }
    )
    if context.is_undirected:
        frame = frame.drop(columns="as_reaction")
    has_few_stimuli = not context.is_undirected and counts.is_stimulus[codes[1:]].mean() < 0.5
    context.remarks += list_frame_remarks(frame, labels, has_few_stimuli)
    listed_codes = codes[: top and top + 1]
    link_table = _tabulate_links(links[listed_codes][:, listed_codes], counts.words[listed_codes])
    return SemanticFrame(frame, link_table, labels, min_count, top)


def _tabulate_links(links: sparse.csr_array, words: pd.Index) -> pd.DataFrame:
    pairs = sparse.triu(links, format="coo")
    order = np.lexsort((pairs.col, pairs.row, -pairs.data))
    return pd.DataFrame({"word": words[pairs.row[order]], "other": words[pairs.col[order]], "count": pairs.data[order]})
