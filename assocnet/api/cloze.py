"""A fill-in-the-blank study."""

import os
from collections.abc import Iterable, Sequence

import pandas as pd

from assocnet.config.cloze import (
    ClozeExportOptions,
    ClozeImportOptions,
    ClozeItemsOptions,
    ClozeModel,
    ClozeResultsOptions,
    ClozeScoreOptions,
    ClozeStoreOptions,
    PairSource,
)
from assocnet.config.common import PlotOptions, ServeOptions
from assocnet.config.documentation import uses_options
from assocnet.core.files import PathLike, Patterns, expand_single_pattern
from assocnet.services import cloze
from assocnet.services.result import to_dataframe
from assocnet.studies.cloze.store import ClozeStore
lazy from assocnet.api.methods.base import run_service
lazy from assocnet.api.network import Network
lazy from assocnet.loaders.resources.pairs import read_word_pairs
lazy from assocnet.output.plots.figure import Plot, save_plot
lazy from assocnet.output.plots.scores import plot_cloze_accuracies
lazy from assocnet.web.game import create_game
lazy from assocnet.web.server import serve_app


class Cloze:
    """Items in which one word of a pair is blanked, with the choices of people and of models (Mickus et al. 2021)."""

    @uses_options(ClozeStoreOptions)
    def __init__(self, store: PathLike = ClozeStoreOptions.store) -> None:
        """Open a study. Its file is created with the first items."""
        self._store = ClozeStore(ClozeStoreOptions.from_arguments(locals()).store)

    @uses_options(
        ClozeItemsOptions,
        pairs="Pairs of words, or a file with a pair on each row.",
        network="Take the pairs from this network instead.",
    )
    def items(
        self,
        corpus: Patterns,
        pairs: PathLike | Iterable[tuple[str, str]] = (),
        network: Network | None = None,
        source: PairSource = ClozeItemsOptions.source,
        top: int | None = None,
        controls: bool = False,
        each: int = ClozeItemsOptions.each,
        sentences: int = ClozeItemsOptions.sentences,
        language: str | None = None,
        seed: int = ClozeItemsOptions.seed,
    ) -> pd.DataFrame:
        """Add items for some pairs of words.

        Returns
        -------
        pandas.DataFrame
            For each pair, its words `first` and `second`, its `kind`, and its numbers of `items` and `sentences`.

        Raises
        ------
        InputError
            If the corpus has no sentences for any pair.
        """
        options = ClozeItemsOptions.from_arguments(locals())
        word_groups: Iterable[Sequence[str]]
        if network:
            word_groups = run_service(network, cloze.list_similar_words, options).value
        elif isinstance(pairs, str | os.PathLike):
            word_groups = read_word_pairs(expand_single_pattern(pairs))
        else:
            word_groups = pairs
        return to_dataframe(cloze.add_items(self._store, word_groups, bool(network), options))

    @uses_options(ClozeScoreOptions)
    def score(
        self,
        corpus: Patterns = (),
        model: ClozeModel | Iterable[ClozeModel] = (),
        mlm: str | Iterable[str] = (),
        language: str | None = None,
        seed: int = ClozeScoreOptions.seed,
    ) -> pd.DataFrame:
        """Let models answer every item. A model whose extra is not installed is skipped, unless `model` names it.

        Returns
        -------
        pandas.DataFrame
            The columns of `results`.
        """
        options = ClozeScoreOptions.from_arguments(locals())
        return to_dataframe(cloze.score_items(self._store, options))

    @uses_options(ServeOptions)
    def play(self, port: int = ServeOptions.port) -> None:
        """Serve the game on 127.0.0.1, until interrupted."""
        self._store.read_items()  # raises if the store does not exist
        serve_app(create_game(self._store), ServeOptions.from_arguments(locals()).port)

    @uses_options(ClozeResultsOptions)
    def results(self, pairs: bool = False, seed: int = ClozeResultsOptions.seed) -> pd.DataFrame:
        """Summarise the accuracy of people and of each model.

        Returns
        -------
        pandas.DataFrame
            `judge`, `kind`, `pairs`, `trials`, the number `correct`, and `accuracy`, which is a mean over pairs, with
            its interval `low` to `high`. With random controls, their lead `gap`; with people's judgements, the
            `correlation` over that kind's items and its `ceiling`. With `pairs`, a row for each pair.
        """
        options = ClozeResultsOptions.from_arguments(locals())
        return to_dataframe(cloze.summarise_results(self._store, options))

    @uses_options(PlotOptions)
    def plot(self, path: PathLike | None = None) -> Plot:
        """Plot the accuracies.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return save_plot(plot_cloze_accuracies(self.results()), PlotOptions.from_arguments(locals()).path)

    @uses_options(ClozeExportOptions)
    def export(self, path: PathLike, force: bool = False) -> pd.DataFrame:
        """Write a whole backup as CSV: all items, the models' margins and people's judgements.

        Returns
        -------
        pandas.DataFrame
            The `file` and its numbers of `judgements`, `items` and `margins`.
        """
        return cloze.export_store(self._store, ClozeExportOptions.from_arguments(locals()))

    @uses_options(ClozeImportOptions)
    def import_(self, path: PathLike) -> pd.DataFrame:
        """Add exported items, margins and judgements. An existing record is not replaced.

        Returns
        -------
        pandas.DataFrame
            The numbers of judgements `added` and `already_here`, and `items_added` and `margins_added`.

        Raises
        ------
        InputError
            If a row is invalid, or if the same pair and sentences have two different answers. Nothing is imported.
        """
        return cloze.import_store(self._store, ClozeImportOptions.from_arguments(locals()))
