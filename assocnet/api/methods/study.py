"""The methods of `Network` that select respondents and describe the study."""

from typing import Any, Self

import pandas as pd
lazy import networkx as nx

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.comparison import GroupSizesOptions
from assocnet.config.documentation import uses_options
from assocnet.config.norms import (
    WordsOptions,
)
from assocnet.config.options import Options
lazy from assocnet.services import study


class StudyMethods(NetworkBase):
    @uses_options(
        conditions="An attribute's value, a list of alternative values, or a pair of numbers for a closed range."
    )
    def where(self, /, **conditions: Any) -> Self:
        """Select the respondents who meet all conditions. `position=1` selects their first answers.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If no respondent meets the conditions.

        Examples
        --------
        >>> net.where(gender="female", age=(18, 25), location=["omsk", "tomsk"]).status()["respondents"].tolist()
        [105]
        """
        selection = run_service(
            self, lambda context, _: study.narrow_selection(context, conditions), Options(), is_quiet=True
        ).value
        return type(self)(self._manager, selection)

    @property
    def attributes(self) -> list[str]:
        """The names of the respondent attributes."""
        return run_service(self, study.list_attributes, Options(), is_quiet=True).value

    @property
    def models(self) -> list[str]:
        """The names of the models that have NEIGHBOUR edges."""
        return run_service(self, study.list_models, Options(), is_quiet=True).value

    @property
    def engine(self) -> str:
        """`embedded` or `neo4j`."""
        return self._manager.store.engine

    @uses_options()
    def status(self) -> pd.DataFrame:
        """Describe the current build.

        Returns
        -------
        pandas.DataFrame
            One row: `build_id`, the numbers of `answers`, `respondents`, `stimuli`, `words` and `pairs`, and
            `finished_at`.

        Examples
        --------
        >>> net.status()["answers"].item()
        24000
        """
        return self._get_table(study.get_status, Options())

    summary = status

    @uses_options()
    def history(self) -> pd.DataFrame:
        """List the builds, the newest first.

        Returns
        -------
        pandas.DataFrame
            `build_id`, `answers`, `respondents`, `stimuli`, `finished_at`, the `changes` from the previous build,
            `version`, and `inputs` and `settings` as JSON.

        Examples
        --------
        >>> net.history()["changes"].tolist()
        ['first build']
        """
        return self._get_table(study.get_history, Options())

    @uses_options()
    def cleaning(self) -> pd.DataFrame:
        """Count the rows that the build loaded, dropped for each reason, and changed in each step.

        Returns
        -------
        pandas.DataFrame
            `item` and `value`.

        Examples
        --------
        >>> net.cleaning().values.tolist()
        [['loaded', 24000]]
        """
        return self._get_table(study.get_cleaning_summary, Options())

    @uses_options()
    def answers(self) -> pd.DataFrame:
        """List every answer.

        Returns
        -------
        pandas.DataFrame
            `respondent`, `stimulus`, `position`, `reaction`, the text as typed (`raw`), and each attribute. If
            people gave repeated lists, there is also a `list_number`.

        Raises
        ------
        InputError
            If the graph was built from aggregated counts.

        Examples
        --------
        >>> net.answers().shape
        (24000, 9)
        """
        return self._get_table(study.list_answers, Options())

    @uses_options(WordsOptions)
    def words(self, start: str = WordsOptions.start, top: int | None = None) -> pd.DataFrame:
        """List the words in sorted order.

        Returns
        -------
        pandas.DataFrame
            `word`.

        Examples
        --------
        >>> net.words("doc")["word"].tolist()
        ['doctor']
        """
        return self._get_table(study.list_words, WordsOptions.from_arguments(locals()))

    @uses_options(GroupSizesOptions)
    def groups(self, by: str) -> pd.DataFrame:
        """List the values of an attribute.

        Returns
        -------
        pandas.DataFrame
            `value`, and its numbers of `respondents` and `answers`.

        Examples
        --------
        >>> net.groups("gender")["value"].tolist()
        ['female', 'male']
        """
        return self._get_table(study.count_group_sizes, GroupSizesOptions.from_arguments(locals()))

    @uses_options()
    def to_networkx(self) -> nx.Graph:
        """Convert the network to NetworkX.

        Returns
        -------
        networkx.DiGraph
            Nodes have `is_stimulus`. Edges have `count`, `forward`, and `weight`, which equals `count`. Data
            without a direction gives a `networkx.Graph`, with `count` and `weight` only.

        Examples
        --------
        >>> net.to_networkx().has_edge("doctor", "nurse")
        True
        """
        return run_service(self, study.create_networkx_graph, Options()).value
