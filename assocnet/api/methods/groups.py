"""The methods of `Network` that compare groups of respondents."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.common import MIN_GROUP
from assocnet.config.comparison import CompareOptions, NgramWeight, TypesOptions
from assocnet.config.documentation import uses_options
from assocnet.config.profiling import ProfileRespondentsOptions, View
from assocnet.core.files import Patterns
lazy from assocnet.output.results.association_types import AssociationTypes
lazy from assocnet.output.results.comparison import Comparison
lazy from assocnet.output.results.profile import Profile
lazy from assocnet.services import association_types, comparison, profiling


class GroupMethods(NetworkBase):
    @uses_options(CompareOptions)
    def compare(
        self,
        by: str | Sequence[str],
        groups: Sequence[Any] = (),
        stratify: str | Sequence[str] = (),
        permutations: int | None = None,
        min_group: int = MIN_GROUP,
        seed: int | None = None,
        property: str | None = None,
        themes: bool = False,
        text_model: str | None = None,
        trend: bool | None = None,
        adjust: str | Sequence[str] = (),
        paired: bool | None = None,
        one_answer_each: bool | None = None,
    ) -> pd.DataFrame:
        """Test for each stimulus whether reactions, themes or a property depend on an attribute of the respondents.

        Returns
        -------
        pandas.DataFrame
            `stimulus`, `effect`, `p_value`, the Benjamini-Hochberg `q_value`, `answers`, `permutations`, the reactions
            that drive the difference (`drivers`), Morisita's `distance` with its 95% interval `low` to `high`, the
            `respondents` who could inform the test, and the `verdict`. With `property`, the distance is the difference
            of the means, or a trend's slope. With `themes`, `within_themes` names the words that differ inside a theme.

        Raises
        ------
        InputError
            If fewer than two groups have `min_group` respondents, or if the groups overlap.

        Examples
        --------
        >>> sorted(net.compare("gender", permutations=9999).query("q_value <= 0.01")["stimulus"])
        ['evening', 'holiday', 'work']
        """
        return self._get_table(comparison.compare_stimuli, CompareOptions.from_arguments(locals()))

    @uses_options(CompareOptions)
    def comparison(
        self,
        by: str | Sequence[str],
        groups: Sequence[Any] = (),
        stratify: str | Sequence[str] = (),
        permutations: int | None = None,
        min_group: int = MIN_GROUP,
        seed: int | None = None,
        property: str | None = None,
        themes: bool = False,
        text_model: str | None = None,
        trend: bool | None = None,
        adjust: str | Sequence[str] = (),
        paired: bool | None = None,
        one_answer_each: bool | None = None,
    ) -> Comparison:
        """Run the tests of `compare`, with an overall test, the drivers, diversity and plots.

        Returns
        -------
        Comparison

        Examples
        --------
        >>> net.comparison("gender", permutations=999).overall["p_value"].item()
        0.001
        """
        return Comparison(run_service(self, comparison.compare_groups, CompareOptions.from_arguments(locals())))

    @uses_options(TypesOptions)
    def types(
        self,
        ngrams: Patterns = (),
        thesaurus: Patterns = (),
        corpus: Patterns = (),
        by: str | None = None,
        adjust: bool = False,
        weight: NgramWeight = TypesOptions.weight,
        language: str | None = None,
        min_group: int = MIN_GROUP,
    ) -> pd.DataFrame:
        """Measure how syntagmatic and how paradigmatic the answers are. Without files, the build's resources apply.

        Returns
        -------
        pandas.DataFrame
            `group`, `measure`, and `value` with its interval `low` to `high`. Where the study has genders,
            `normalised` is the mean over the two most frequent ones.

        Examples
        --------
        >>> net.types()["measure"][:3].tolist()
        ['ngram_score', 'ngram_matched', 'synonym']

        References
        ----------
        Vylomova et al. (2017). Men are from Mars, women are from Venus: evaluation and modelling of verbal
        associations.
        """
        return self._get_table(association_types.get_association_types, TypesOptions.from_arguments(locals()))

    @uses_options(TypesOptions)
    def association_types(
        self,
        ngrams: Patterns = (),
        thesaurus: Patterns = (),
        corpus: Patterns = (),
        by: str | None = None,
        adjust: bool = False,
        weight: NgramWeight = TypesOptions.weight,
        language: str | None = None,
        min_group: int = MIN_GROUP,
    ) -> AssociationTypes:
        """Compute the table of `types`, with its plots.

        Returns
        -------
        AssociationTypes

        Examples
        --------
        >>> net.association_types(by="gender").table["group"].unique().tolist()
        ['female', 'male']
        """
        options = TypesOptions.from_arguments(locals())
        return AssociationTypes(run_service(self, association_types.get_association_types, options))

    @uses_options(ProfileRespondentsOptions)
    def profile(
        self,
        by: str,
        views: Sequence[View] = ProfileRespondentsOptions.views,
        ngram: int = ProfileRespondentsOptions.ngram,
        shuffles: int = ProfileRespondentsOptions.shuffles,
        most: int = ProfileRespondentsOptions.most,
        seed: int | None = None,
        min_group: int = MIN_GROUP,
    ) -> Profile:
        """Predict an attribute from each respondent's answers as typed. A number is split at its median.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If the answers have no respondent ids.
        """
        options = ProfileRespondentsOptions.from_arguments(locals())
        return Profile(run_service(self, profiling.profile_respondents, options))
