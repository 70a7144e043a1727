"""Siblings in running text."""

from collections.abc import Sequence

import pandas as pd

from assocnet.config.common import Linkage, SiblingMeasure
from assocnet.config.documentation import uses_options
from assocnet.config.siblings import (
    CorpusOptions,
    CorpusStoreOptions,
    SharedContextsOptions,
    SiblingsOptions,
    SiblingTreeOptions,
)
from assocnet.core.files import PathLike, Patterns
from assocnet.output.results.tree import Tree
from assocnet.services import siblings
from assocnet.services.result import to_dataframe
lazy from assocnet.api.network import Network, open


class Corpus:
    """Plain text, in which a word's contexts are the words directly before and after it. It needs no database."""

    @uses_options(CorpusOptions)
    def __init__(self, files: Patterns, language: str | None = None, encoding: str | None = None) -> None:
        """Read text files, which may be gzipped."""
        self._context = siblings.CorpusContext(CorpusOptions.from_arguments(locals()))

    @uses_options(SiblingsOptions)
    def siblings(
        self,
        word: str | None = None,
        top: int | None = SiblingsOptions.top,
        min_count: int | None = None,
        thresholds: Sequence[float] | None = None,
        linkage: Linkage | None = None,
        measure: SiblingMeasure | None = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """List a word's siblings, or the whole tree.

        Returns
        -------
        pandas.DataFrame
            The columns of `Network.siblings`.
        """
        return to_dataframe(self._context.run_service(siblings.find_siblings, SiblingsOptions.from_arguments(locals())))

    @uses_options(SharedContextsOptions)
    def shared_contexts(self, word: str, other: str, top: int | None = None) -> pd.DataFrame:
        """List the contexts that two words share.

        Returns
        -------
        pandas.DataFrame
            The columns of `Network.shared_contexts`.
        """
        options = SharedContextsOptions.from_arguments(locals())
        return to_dataframe(self._context.run_service(siblings.find_shared_contexts, options))

    @uses_options(SiblingTreeOptions)
    def sibling_tree(
        self,
        min_count: int | None = None,
        thresholds: Sequence[float] | None = None,
        linkage: Linkage | None = None,
        measure: SiblingMeasure | None = None,
        seed: int | None = None,
    ) -> Tree:
        """Merge siblings in rounds under a falling threshold.

        Returns
        -------
        Tree
        """
        return Tree(self._context.run_service(siblings.grow_sibling_tree, SiblingTreeOptions.from_arguments(locals())))

    @uses_options(CorpusStoreOptions)
    def store(
        self,
        db: PathLike | None = None,
        force: bool = False,
        min_count: int | None = None,
        thresholds: Sequence[float] | None = None,
        linkage: Linkage | None = None,
        measure: SiblingMeasure | None = None,
        seed: int | None = None,
    ) -> Network:
        """Publish a graph of the words, their bigrams and the sibling tree.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If the database holds association data, and `force` is false.
        """
        return open(siblings.store_corpus(self._context, CorpusStoreOptions.from_arguments(locals())))
