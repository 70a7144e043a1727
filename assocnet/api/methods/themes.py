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
        predict. Without a text model, a reaction needs 3 answers. A build's `theme_table` replaces the computed themes.

        Returns
        -------
        pandas.DataFrame
            `stimulus`, `theme` (1 is the largest), its `label`, `reaction`, `count`, `stability`, the map coordinates
            `x` and `y`, and the theme's `share` of the answers to the stimulus. `stability` is the share of random
            splits of the respondents in which both halves put the reaction in its theme.

        Raises
        ------
        InputError
            If each person gave one answer and there is no `text_model`, or if the model cannot be loaded.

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
