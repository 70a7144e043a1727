"""The methods of `Network` that analyse the lists of answers to one stimulus."""

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.documentation import uses_options
from assocnet.config.zones import CooccurrenceOptions, ZonesOptions
lazy from assocnet.output.results.zones import Cooccurrences, Zones
lazy from assocnet.services.cooccurrence import compute_cooccurrences
lazy from assocnet.services.zones import compute_zones


class ZoneMethods(NetworkBase):
    @uses_options(ZonesOptions)
    def classify_zones(self, stimulus: str | None = None, min_count: int | None = None) -> pd.DataFrame:
        """Classify a stimulus's reactions by how often and how early they were given (prototypical analysis).

        The cuts are the mean of the reactions' counts and the mean of their mean positions.

        Returns
        -------
        pandas.DataFrame
            `reaction`, `count`, `mean_position` and `zone`: `core` (frequent and early), `first periphery` (frequent
            and late), `contrast` (rare and early) or `second periphery`. `attrs` has the `min_count` that applied,
            `count_cut` and `position_cut`.

        Raises
        ------
        InputError
            If people gave one answer each, or the graph holds aggregated counts.

        Examples
        --------
        >>> lists = ["wave salt sand", "wave sand salt", "wave salt"]
        >>> rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words.split()]
        >>> with assocnet.build(pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "sea.db") as sea:
        ...     sea.classify_zones()[["reaction", "zone"]].values.tolist()
        [['wave', 'core'], ['salt', 'first periphery'], ['sand', 'second periphery']]

        References
        ----------
        Vergès (1992). L'évocation de l'argent: une méthode pour la définition du noyau central d'une représentation.
        """
        return self.zones(stimulus, min_count).table

    @uses_options(ZonesOptions)
    def zones(self, stimulus: str | None = None, min_count: int | None = None) -> Zones:
        """Compute the table of `classify_zones`, with its four-zone figure.

        Returns
        -------
        Zones
        """
        return Zones(run_service(self, compute_zones, ZonesOptions.from_arguments(locals())))

    @uses_options(CooccurrenceOptions)
    def count_cooccurrences(
        self, stimulus: str | None = None, min_count: int | None = None, tree: bool = False, ordered: bool = False
    ) -> pd.DataFrame:
        """Count the people who gave both of two reactions to a stimulus in one list.

        Returns
        -------
        pandas.DataFrame
            A row for each pair that occurs: the more frequent `reaction`, the `other`, the `respondents` who gave
            both, and their share of those who gave either (`jaccard`). `tree` adds `community` and `other_community`.

            With `ordered`, `reaction` is the first answer and `other` the second. `respondents` of the `first_total`
            people who began with `reaction` went on with `other`, as did `baseline` of the other `baseline_total`.
            `expected` and `p_value` come from a one-sided exact test that allows for people not repeating a word.
            The Benjamini-Hochberg `q_value` counts every candidate pair, including those that nobody gave. Of a
            person's repeated lists, the test uses the earliest.

        Raises
        ------
        InputError
            If people gave one answer each, or the answers have no respondent ids.

        Examples
        --------
        >>> lists = ["wave salt sand", "wave sand", "wave salt"]
        >>> rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words.split()]
        >>> with assocnet.build(pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "sea.db") as sea:
        ...     sea.count_cooccurrences(tree=True)[["reaction", "other", "respondents"]].values.tolist()
        [['wave', 'salt', 2], ['wave', 'sand', 2]]
        """
        return self.cooccurrences(stimulus, min_count, tree, ordered).table

    @uses_options(CooccurrenceOptions)
    def cooccurrences(
        self, stimulus: str | None = None, min_count: int | None = None, tree: bool = False, ordered: bool = False
    ) -> Cooccurrences:
        """Compute the table of `count_cooccurrences`, with the figure of its tree or of its ordered pairs.

        Returns
        -------
        Cooccurrences
        """
        return Cooccurrences(run_service(self, compute_cooccurrences, CooccurrenceOptions.from_arguments(locals())))
