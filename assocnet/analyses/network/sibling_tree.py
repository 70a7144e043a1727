"""The sibling tree: rounds of merging under a falling threshold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, override

from assocnet.analyses import AnalysisContext, Figure, FigureStyle, register_analysis
from assocnet.analyses.options import BuildSeed, MinGroup, OutputFile, Top
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.result import PlotFile, PlotMinGroup
from assocnet.config.common import MIN_GROUP, AllowFewStimuli, Linkage, Overwrite, SiblingMeasure
from assocnet.config.declaration import validate_arguments
from assocnet.config.figures import FigureKeywords
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core.files import write_atomically
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.network.corpus import CorpusContext
lazy from assocnet.analyses.network.sibling_findings import SiblingSettings, describe_sibling_methods, describe_tree
lazy from assocnet.analyses.network.sibling_tree_figure import plot_dendrogram
lazy from assocnet.analyses.network.stored_tree import read_stored_tree
lazy from assocnet.analyses.sufficiency import check_sufficiency
lazy from assocnet.analytics.siblings.contexts import Contexts
lazy from assocnet.analytics.siblings.tree import SiblingTree
lazy from assocnet.config.build import THRESHOLDS_OPTION
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.core.text import normalise_text
lazy from assocnet.graph.migrations import find_stored_form

type SiblingContext = AnalysisContext | CorpusContext
type SubtreeRanking = Literal["persistence", "cohesion"]
type Level = Annotated[
    float | None, Option("Use the round nearest to this threshold.", default_text="the recommended one")
]
type MinWordCount = Annotated[int | None, Option("Omit rarer words.", minimum=1, build_setting="min_count")]
type Thresholds = Annotated[Sequence[float] | None, THRESHOLDS_OPTION]
type LinkageChoice = Annotated[
    Linkage | None,
    Option("How clusters are compared. Setting it selects the published measure.", default_text="the build's"),
]
type MeasureChoice = Annotated[
    SiblingMeasure | None,
    Option(
        "The similarity measure.", default_text="published for a word; for a tree the build's, or smoothed for a corpus"
    ),
]


class Tree(DescribedResult):
    """A sibling tree. Each of its tables is a method.

    Columns
    -------
    threshold: The similarity threshold of the round, or the one at which a group formed
    cluster, size: A group's id, and its number of words
    word, words: A word of the tree, or the words of a group
    cohesion: The mean similarity of a group's words
    persistence: How far the threshold falls before the group gains a word
    groups, largest: A round's number of groups, and the size of the largest
    coverage: The share of the words that are in a group
    information, recommended: The mean information of a word's group in bits, and whether it is highest in this round
    """

    details: SiblingTree
    _displayed_table = "groups"

    def __init__(self, tree: SiblingTree, settings: SiblingSettings) -> None:
        super().__init__(tree, lambda: describe_tree(tree), lambda: describe_sibling_methods(settings, tree))

    @classmethod
    @override
    def list_tables(cls) -> list[str]:
        return ["table", "levels", "groups", "subtrees"]

    @property
    def recommended(self) -> float:
        """The threshold at which a word's group is most informative about the word."""
        return self.details.recommended

    @property
    def thresholds(self) -> list[float]:
        """The threshold of each round, the highest first."""
        return self.details.thresholds.tolist()

    def table(self) -> DataFrame:
        """Return every word's cluster at every threshold."""
        return self._copy_table(self.details.to_table())

    def levels(self) -> DataFrame:
        """Return a row for each round."""
        return self._copy_table(self.details.summarize_levels())

    @validate_arguments
    def groups(self, threshold: Level = None) -> DataFrame:
        """List the groups of one round, the largest first."""
        return self._copy_table(self.details.get_groups(threshold))

    @validate_arguments
    def subtrees(
        self,
        rank: Annotated[SubtreeRanking, Option("The column that ranks the groups.")] = "persistence",
        top: Top = 20,
        min_size: Annotated[int, Option("Omit groups of fewer words.", minimum=1)] = 3,
    ) -> DataFrame:
        """List the highest-ranking groups, none inside another."""
        return self._copy_table(self.details.rank_subtrees(rank, top or self.details.group_count or 1, min_size))

    def newick(self) -> str:
        """Return the tree in Newick format. A branch's length is the fall in threshold along it."""
        return self.details.to_newick()

    @validate_arguments
    def save_newick(self, path: OutputFile, *, force: Overwrite = False, min_group: MinGroup = MIN_GROUP) -> None:
        """Write the tree as a Newick file, in which a selection of respondents counts as a group.

        Raises
        ------
        InputError
            If the file exists and `force` is false, or if the selection could identify respondents.
        """
        text = self._get_file_result(min_group).newick()
        with write_atomically(Path(path), force) as temporary_path:
            temporary_path.write_text(text, encoding="utf-8")

    @validate_arguments
    def plot(
        self,
        path: PlotFile = None,
        word: Annotated[
            str | None, Option("Draw the part around this word.", default_text="the most persistent groups")
        ] = None,
        threshold: Level = None,
        *,
        min_group: PlotMinGroup = None,
        **style: FigureKeywords,
    ) -> Figure:
        """Plot part of the tree as a dendrogram."""
        return self._make_plot(path, min_group, style, word, threshold)

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        word, threshold = options
        words, word_index = self.details.contexts.words, None
        if word is not None:
            kind = t"word in the tree (rare ones need a lower {OptionRef('min_count')})"
            word_index = words.get_loc(find_stored_form(word, words, kind))
        return plot_dendrogram(style, self.details, word_index, threshold)

    def __repr__(self) -> str:
        return repr(self.details)


@register_analysis()
def grow_sibling_tree(
    context: SiblingContext,
    min_count: MinWordCount = FROM_BUILD,
    thresholds: Thresholds = None,
    linkage: LinkageChoice = None,
    measure: MeasureChoice = None,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> Tree:
    """Merge siblings in rounds under a falling threshold.

    Notes
    -----
    Words are clustered by their shared contexts, at falling thresholds (after Grönqvist & Gunnarsson 2003).

    Raises
    ------
    If the stimuli are too few for siblings.

    Examples
    --------
    >>> net.sibling_tree(thresholds=[0.4, 0.2]).levels()["threshold"].tolist()
    [0.4, 0.2]
    """
    has_build_method = linkage is None and measure is None and thresholds is None
    if linkage is None and measure is None:
        linkage, measure = context.settings["linkage"], context.settings["measure"]
        thresholds = tuple(context.settings["thresholds"]) if thresholds is None else thresholds

    settings = SiblingSettings(is_corpus(context), min_count, measure or "published", seed, linkage or "average")

    def compute_tree() -> SiblingTree:
        contexts = collect_contexts(context, min_count)[0]
        if isinstance(context, AnalysisContext) and has_build_method:
            matches_build = (min_count, seed) == (context.settings["min_count"], context.settings["seed"])
            if matches_build and (tree := read_stored_tree(context, contexts)):
                return tree
        return SiblingTree.from_contexts(contexts, thresholds, settings.linkage, settings.measure, seed)

    if not isinstance(context, AnalysisContext):
        return Tree(compute_tree(), settings)
    check_sufficiency(context, "siblings", allow_few_stimuli)
    return Tree(context.get_cached(("tree", min_count, thresholds, linkage, measure, seed), compute_tree), settings)


def is_corpus(context: SiblingContext) -> bool:
    """Return whether the counts are the bigrams of running text."""
    return not isinstance(context, AnalysisContext) or bool(context.settings.get("corpus"))


def collect_contexts(context: SiblingContext, min_count: int | None, *words: str) -> tuple[Contexts, list[int]]:
    """Return the contexts of the frequent words and of `words`, and the row of each of `words`."""
    if not isinstance(context, AnalysisContext):
        stored_words = [normalise_text(word, context.settings["language"]) for word in words]
        contexts = Contexts.from_corpus(context.counts, min_count, stored_words)
    else:
        stored_words = [context.snapshot.words[context.find_word_code(word)] for word in words]
        create_contexts = Contexts.from_corpus if is_corpus(context) else Contexts.from_graph
        contexts = create_contexts(context.get_counts(), min_count, stored_words)
    return contexts, contexts.words.get_indexer(stored_words).tolist()
