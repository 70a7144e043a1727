"""The result of `Network.sibling_tree`."""

from typing import override

import pandas as pd

from assocnet.config.common import MIN_GROUP
from assocnet.config.documentation import uses_options
from assocnet.config.siblings import NewickOptions, SubtreeRanking, SubtreesOptions, TreeGroupsOptions, TreePlotOptions
from assocnet.core.errors import InsufficientDataError
from assocnet.core.files import PathLike, write_atomically
from assocnet.core.messages import OptionRef
from assocnet.core.text import find_stored_form
from assocnet.output.results.view import ResultView
lazy from assocnet.analytics.siblings.tree import SiblingTree
lazy from assocnet.output.plots.dendrogram import plot_dendrogram
lazy from assocnet.output.plots.figure import Plot


class Tree(ResultView):
    """A sibling tree: rounds of merging under a falling threshold."""

    _value: SiblingTree

    @property
    def recommended(self) -> float:
        """The threshold at which a word's group is most informative about the word."""
        return self._value.recommended

    @property
    def thresholds(self) -> list[float]:
        """The threshold of each round, the highest first."""
        return self._value.thresholds.tolist()

    def table(self) -> pd.DataFrame:
        """Return every word at every threshold: `threshold`, `cluster`, `word`, and the cluster's `size`."""
        return self._copy_table(self._value.to_table())

    def levels(self) -> pd.DataFrame:
        """Return a row for each round: `threshold`, `groups`, `coverage`, `largest`, `information`, `recommended`."""
        return self._copy_table(self._value.summarise_levels())

    @uses_options(TreeGroupsOptions)
    def groups(self, threshold: float | None = None) -> pd.DataFrame:
        """List the groups of one round, the largest first.

        Returns
        -------
        pandas.DataFrame
            `cluster`, the `threshold` at which it formed, `size`, `cohesion`, `persistence` and `words`.
        """
        return self._copy_table(self._value.get_groups(TreeGroupsOptions(threshold=threshold).threshold))

    @uses_options(SubtreesOptions)
    def subtrees(
        self,
        rank: SubtreeRanking = SubtreesOptions.rank,
        top: int | None = SubtreesOptions.top,
        min_size: int = SubtreesOptions.min_size,
    ) -> pd.DataFrame:
        """List the highest-ranking groups, none inside another.

        `persistence` is how far the threshold falls before a group gains a word, and `cohesion` is the mean
        similarity of its words.

        Returns
        -------
        pandas.DataFrame
            The columns of `groups`.
        """
        options = SubtreesOptions.from_arguments(locals())
        top = options.top or self._value.group_count or 1
        return self._copy_table(self._value.rank_subtrees(options.rank, top, options.min_size))

    def newick(self) -> str:
        """Return the tree in Newick format. A branch's length is the fall in threshold along it."""
        return self._value.to_newick()

    @uses_options(NewickOptions)
    def save_newick(self, path: PathLike, *, force: bool = False, min_group: int = MIN_GROUP) -> None:
        """Write the tree as a Newick file, in which a selection of respondents counts as a group.

        Raises
        ------
        InputError
            If the file exists and `force` is false, or if the selection could identify respondents.
        """
        options = NewickOptions.from_arguments(locals())
        text = self._get_file_view(options).newick()
        with write_atomically(options.path, options.force) as temporary_path:
            temporary_path.write_text(text, encoding="utf-8")

    @uses_options(TreePlotOptions)
    def plot(
        self,
        path: PathLike | None = None,
        word: str | None = None,
        threshold: float | None = None,
        *,
        min_group: int = MIN_GROUP,
    ) -> Plot:
        """Plot part of the tree as a dendrogram.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self._make_plot(TreePlotOptions.from_arguments(locals()))

    @override
    def _create_plot(self, options: TreePlotOptions) -> Plot:
        words, word_index = self._value.contexts.words, None
        if options.word is not None:
            kind = t"word in the tree (rare ones need a lower {OptionRef('min_count')})"
            word_index = words.get_loc(find_stored_form(options.word, words, kind))
        return plot_dendrogram(self._value, word_index, options.threshold)

    def __repr__(self) -> str:
        return repr(self._value)

    def _repr_html_(self) -> str:
        try:
            return self._render_html(plot=self.plot(), table=self.groups())
        except InsufficientDataError:
            return self._render_html(table=self.groups())
