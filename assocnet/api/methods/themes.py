"""The methods of `Network` for themes."""

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.documentation import uses_options
from assocnet.config.themes import ThemesOptions
lazy from assocnet.output.results.themes import ThemeMap
lazy from assocnet.services import themes


class ThemeMethods(NetworkBase):
    @uses_options(ThemesOptions)
    def find_themes(
        self, stimulus: str | None = None, text_model: str | None = None, seed: int | None = None
    ) -> pd.DataFrame:
        """Group each stimulus's reactions by meaning.

        Reactions share a theme if people gave them close together more often than their frequencies and positions
        predict, and if that theme replicates better than those of shuffled lists. The other reactions are unassigned.
        If the study has valence, no theme joins clearly positive and clearly negative words. A build's `theme_table`
        replaces the computed themes. The seed only orders answers that share a position in a list.

        Returns
        -------
        pandas.DataFrame
            `stimulus`, `theme` (1 is the largest), its `label`, `reaction`, `count`, `stability`, the map coordinates
            `x` and `y`, and the theme's `share` of the answers to the stimulus. An unassigned reaction has no `theme`,
            and the label `unassigned`. `stability` is 1 if every random half of the respondents puts the reaction in
            its theme, and 0 if that happens no more often than in shuffled lists.

        Raises
        ------
        InputError
            If there is no `text_model` and no stimulus's lists hold evidence of themes, or if the model cannot be
            loaded.

        Examples
        --------
        >>> from assocnet.simulated.themes import simulate_themes
        >>> with assocnet.build(simulate_themes(theme_count=3), "lists.db", only="load") as study:
        ...     study.find_themes("topic")["theme"].nunique()
        3

        References
        ----------
        Lancichinetti and Fortunato (2012), Consensus clustering in complex networks.
        """
        return self._get_table(themes.get_themes, ThemesOptions.from_arguments(locals()))

    @uses_options(ThemesOptions)
    def map_themes(
        self, stimulus: str | None = None, text_model: str | None = None, seed: int | None = None
    ) -> ThemeMap:
        """Find themes as `find_themes` does, with a summary and a map.

        Returns
        -------
        ThemeMap
        """
        return ThemeMap(run_service(self, themes.get_themes, ThemesOptions.from_arguments(locals())))
