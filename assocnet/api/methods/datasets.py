"""The methods of `Network` that compare data sets."""

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.common import MIN_GROUP
from assocnet.config.datasets import AgreementOptions
from assocnet.config.documentation import uses_options
lazy from assocnet.output.results.agreement import Agreement
lazy from assocnet.services import datasets


class DatasetMethods(NetworkBase):
    @uses_options(AgreementOptions)
    def compare_datasets(self, first: str, second: str, seed: int = 0, min_group: int = MIN_GROUP) -> pd.DataFrame:
        """Measure how far two data sets agree, beside the agreement that two samples of one population would have.

        Returns
        -------
        pandas.DataFrame
            `measure`, `value`, `ceiling`, and `ceiling_NAME` for each set: the value to expect if both were samples of
            that set's population. `ceiling` is their geometric mean. The measures are `shared_stimuli`; among those,
            `same_top_reaction`, Pearson's `forward_correlation` on the shared pairs, and `pair_jaccard`; then the
            `word_jaccard` of the whole vocabularies, and the `edge_jaccard` of undirected edges among shared words.
            If a set has no direction, only these last two are given.

        Raises
        ------
        InputError
            If the graph lacks one of the data sets, or they share no stimulus.

        Examples
        --------
        >>> from assocnet.simulated import simulate
        >>> studies = {"pilot": simulate(40, seed=1), "main": simulate(60, seed=2)}
        >>> with assocnet.build(db="two.db", dataset=studies, only="load") as both:
        ...     both.compare_datasets("pilot", "main").columns.tolist()
        ['measure', 'value', 'ceiling', 'ceiling_pilot', 'ceiling_main']
        """
        return self._get_table(datasets.compare_datasets, AgreementOptions.from_arguments(locals()))

    @uses_options(AgreementOptions)
    def agreement(self, first: str, second: str, seed: int = 0, min_group: int = MIN_GROUP) -> Agreement:
        """Compute the table of `compare_datasets`, with the stimuli that differ most and a plot.

        Returns
        -------
        Agreement

        References
        ----------
        Morisita (1959). Measuring of interspecific association and similarity between communities.
        """
        return Agreement(run_service(self, datasets.select_dataset_pair, AgreementOptions.from_arguments(locals())))
