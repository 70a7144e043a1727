"""The tests that all kinds of comparison share."""

from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.adjustment import assign_propensity_blocks, expand_covariates
from assocnet.analytics.comparison.design import Design
from assocnet.analytics.comparison.differences import Trials, compare_shares
from assocnet.analytics.comparison.membership import find_informative_answers
from assocnet.analytics.comparison.permutations import OverallTest, Statistic, run_overall_test, run_stimulus_tests
from assocnet.analytics.comparison.projection import Projection
from assocnet.analytics.numerics.codes import combine_codes, count_distinct, map_codes, pack_codes
from assocnet.analytics.numerics.significance import compute_q_values
from assocnet.core import limits
from assocnet.core.errors import InsufficientDataError

MAX_BOUNDED_P_VALUE = 0.2  # a larger p-value decides nothing, so no second test is run to bound it
_MAX_TINY_GROUP = 10


class Units(NamedTuple):
    """What is permuted: a respondent or, in a paired design, a respondent in one group."""

    codes: np.ndarray  # each answer's unit
    groups: np.ndarray
    strata: np.ndarray  # with covariates, these are divided further by propensity
    covariates: np.ndarray  # units × regressors


@dataclass
class StimulusComparison(ABC):
    """Permutation tests, for each stimulus and overall, of whether answers depend on an attribute.

    `answers` has the integer columns `stimulus`, `reaction`, `person`, `group` and `stratum`. A person is in one
    stratum. In a paired design that stratum is their own, and they are in several groups. An optional column
    `is_surplus` marks answers that are described, but left out of the tests.
    """

    words: pd.Index
    groups: list[str]
    answers: pd.DataFrame
    permutation_count: int | None  # None selects the adaptive default
    seed: int
    min_driver_respondents: int = 0
    scores: np.ndarray | None = None  # for a trend, each group's numeric value
    covariates: pd.DataFrame | None = None  # a row for each answer
    reactions: pd.Index | None = None  # the text of each reaction code, if that is not a word's
    # In a mixed design, each group's value of the attribute that varies only between respondents.
    between_groups: np.ndarray | None = None
    has_ids: bool = True  # if false, each `person` is one answer, and their answers to other stimuli are unknown

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The test of each stimulus, indexed by its code. One for which the attribute doesn't vary has no p-value."""
        parts = pd.concat([part._run_tests() for part in self._parts])
        tests = parts.sort_values("p_value", kind="stable").groupby(level=0).head(1).sort_index()
        p_values = (tests["p_value"] * parts["p_value"].groupby(level=0).count()).clip(upper=1)  # Bonferroni's bound
        q_values = pd.Series(compute_q_values(p_values.dropna().to_numpy()), p_values.dropna().index)
        return tests.assign(p_value=p_values, q_value=q_values, answers=self.answers.groupby("stimulus").size())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each stimulus, by ascending p-value."""
        with ThreadPoolExecutor(1) as pool:  # the preparation of the tests leaves a core idle
            distances = pool.submit(self.estimate_distances)
            table = self.tests
        table = table.join(distances.result().reindex(table.dropna().index))
        descriptions = self._describe_drivers(table.index[table["q_value"] <= 0.05])
        table.insert(0, "stimulus", self.words[table.index])
        table["drivers"] = table["stimulus"].map(descriptions)
        return table.sort_values(["p_value", "effect"], ascending=[True, False], kind="stable", ignore_index=True)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """One test of all the stimuli together."""
        tests = self.tests.dropna()
        row = {
            "groups": ", ".join(self.groups) if self.scores is None else "trend",
            "respondents": self.count_respondents(),
            "stimuli": len(tests),
            "effect": np.average(tests["effect"], weights=tests["answers"]),
            **(self._combine_tests(tests) if len(tests) == 1 or not self.has_ids else self.test_overall())._asdict(),
            "discoveries": int((tests["q_value"] <= 0.05).sum()),
        }
        return pd.DataFrame([row])

    def test_overall(self) -> OverallTest:
        """Test the statistic's sum over the stimuli, by permuting whole respondents.

        With a tiny group, a studentised statistic keeps a small bias, which the sum accumulates. A p-value that could
        be significant is then at least Fisher's combination of the stimuli's.
        """
        tests = [run_overall_test(part._statistic, self.permutation_count, self.seed) for part in self._parts]
        p_value, count = min(tests)
        p_value = min(p_value * len(tests), 1.0)
        if self.bounds_overall_test and p_value <= MAX_BOUNDED_P_VALUE:
            p_values = self.tests["p_value"].dropna()
            p_value = max(p_value, special.chdtrc(2 * len(p_values), -2 * np.log(p_values).sum()))
        return OverallTest(p_value, count)

    def list_differences(self, stimulus: int) -> pd.DataFrame:
        """Return the test of each reaction to a tested stimulus, with those that differ first, and the largest first.

        A reaction can differ only if its stimulus does. Its q-value is also divided by the share of the stimuli that
        differ, which corrects for their selection (Benjamini & Bogomolov 2014).
        """
        if stimulus not in self._reaction_tests:
            self._reaction_tests[stimulus] = self.test_reactions(stimulus)
        table = self._reaction_tests[stimulus].copy(deep=False)
        q_values = self.tests["q_value"]
        selected_share = max((q_values <= 0.05).sum(), 1) / q_values.count()
        table["q_value"] = np.clip(table["q_value"].to_numpy() / selected_share, q_values[stimulus], 1)
        return table.iloc[np.lexsort((-table["difference"].abs().round(12), table["q_value"] > 0.05))]

    def test_reactions(self, stimulus: int) -> pd.DataFrame:
        """Return the table of `differences.compare_shares` for a stimulus code."""
        return compare_shares(*self._select_trials(stimulus), self.scores, self.min_driver_respondents)

    @cached_property
    def _reaction_tests(self) -> dict[int, pd.DataFrame]:
        """The results of `test_reactions` by stimulus code, which the findings, tables and figures share."""
        return {}

    def select_tested_answers(self) -> pd.DataFrame:
        """Return the answers that could inform the test of a stimulus."""
        is_tested = self.answers["stimulus"].isin(self.tests.index[self.tests["p_value"].notna()])
        return self.answers[is_tested.to_numpy() & find_informative_answers(self.answers)]

    @property
    def uses_divergence(self) -> bool:
        """Whether the statistic is the Jensen-Shannon divergence, and not the least-squares one."""
        return not isinstance(self._parts[-1]._statistic, Projection)

    @property
    def bounds_overall_test(self) -> bool:
        """Whether a small overall p-value is bounded by Fisher's combination."""
        has_tiny_group = self.scores is None and np.bincount(self._parts[-1]._units.groups).min() <= _MAX_TINY_GROUP
        return bool(has_tiny_group) and not self.uses_divergence

    def count_respondents(self) -> int:
        """Return the number of respondents who could inform a test. Without ids, it is a lower bound."""
        if self.has_ids:
            return self.select_tested_answers()["person"].nunique()
        return int(self.tests["respondents"].max())

    @abstractmethod
    def list_drivers(self, stimuli: pd.Index | None = None) -> pd.DataFrame:
        """Return what lies behind the differences, for some stimulus codes or for all."""

    def list_trials(self, stimulus: int, reaction: int | None) -> pd.DataFrame:
        """Return the input of `curves.fit_curve`: the share of `reaction` in each trial, or else its mean `value`."""
        assert self.scores is not None
        answers = self.answers[self.answers["stimulus"] == stimulus]
        values = answers["value"] if reaction is None else answers["reaction"] == reaction
        trials = values.groupby([answers["person"], answers["group"]]).agg(value="mean", weight="size").reset_index()
        return trials.assign(x=self.scores[trials["group"]], weight=1 if reaction is None else trials["weight"])

    def decode_columns(self, table: pd.DataFrame) -> pd.DataFrame:
        """Replace the codes in the columns `stimulus`, `reaction` and `group` by their text."""
        reactions = self.words if self.reactions is None else self.reactions
        texts = {"stimulus": self.words, "reaction": reactions, "group": pd.Index(self.groups)}
        return table.assign(**{name: values[table[name]] for name, values in texts.items() if name in table})

    @abstractmethod
    def estimate_distances(self) -> pd.DataFrame:
        """Return `distance`, `low` and `high`, indexed by stimulus code."""

    @abstractmethod
    def _describe_drivers(self, stimuli: pd.Index) -> dict[str, str]:
        """Return a short description for some stimulus codes, keyed by the stimulus's text."""

    def _select_trials(self, stimulus: int) -> tuple[pd.DataFrame, Trials]:
        """Return the answers to a stimulus code, and their trials."""
        rows = np.flatnonzero(self.answers["stimulus"].to_numpy() == stimulus)
        answers = self.answers.iloc[rows]
        units, first_rows, codes = np.unique(self._units.codes[rows], return_index=True, return_inverse=True)
        persons = answers["person"].to_numpy()[first_rows]
        return answers, Trials(codes, persons, *(column[units] for column in self._units[1:]))

    @abstractmethod
    def _create_statistic(self) -> Statistic:
        """Return the statistic, with the stimuli in ascending order of their codes."""

    @staticmethod
    def _combine_tests(tests: pd.DataFrame) -> OverallTest:
        """The smallest q-value is Simes's test, which stays valid if the same people answered several stimuli."""
        return OverallTest(float(tests["q_value"].min()), int(tests["permutations"][tests["p_value"].idxmin()]))

    @cached_property
    def _parts(self) -> list[Self]:
        """The comparisons that are permuted: one or, in a mixed design, one within respondents and one between them."""
        tested = self
        if "is_surplus" in self.answers:
            is_tested = ~self.answers["is_surplus"].to_numpy()
            covariates = None if self.covariates is None else self.covariates[is_tested]
            tested = replace(self, answers=self.answers[is_tested], covariates=covariates)
        if self.between_groups is None:
            return [tested]
        answers = tested.answers
        own_strata = combine_codes(answers["person"].to_numpy(), answers["stratum"].to_numpy())
        return [
            replace(tested, answers=answers.assign(stratum=own_strata), covariates=None),
            replace(tested, answers=answers.assign(group=self.between_groups[answers["group"]])),
        ]

    def _run_tests(self) -> pd.DataFrame:
        """Return `effect`, `p_value`, `permutations` and `respondents` for all of `answers`."""
        codes = np.flatnonzero(np.bincount(self.answers["stimulus"]))
        stimuli, persons = (self._informative_answers[name].to_numpy() for name in ("stimulus", "person"))
        respondent_counts = count_distinct(stimuli, persons, len(self.words))[codes]
        if not respondent_counts.any():
            raise InsufficientDataError(
                "No stimulus was seen by two of these groups (within one stratum, if stratified)."
            )
        respondent_counts = np.where(self._statistic.ranks > 0, respondent_counts, 0)
        if not respondent_counts.any():
            raise InsufficientDataError(
                "The covariates determine the compared attribute, so nothing is left to test. Adjust for fewer."
            )
        tests = run_stimulus_tests(
            self._statistic, np.flatnonzero(respondent_counts), self.permutation_count, self.seed
        )
        return tests.set_axis(pd.Index(codes, name="stimulus")).assign(respondents=respondent_counts)

    @cached_property
    def _statistic(self) -> Statistic:
        return self._create_statistic()

    @cached_property
    def _informative_answers(self) -> pd.DataFrame:
        return self.answers.loc[find_informative_answers(self.answers), ["stimulus", "person"]]

    @cached_property
    def _units(self) -> Units:
        groups = self.answers["group"].to_numpy()
        codes = pd.factorize(pack_codes(self.answers["person"].to_numpy(), groups), sort=True)[0]
        groups = map_codes(codes, groups)
        strata = map_codes(codes, self.answers["stratum"].to_numpy())
        if self.covariates is None:
            return Units(codes, groups, strata, np.empty((len(groups), 0)))
        stimuli = self.answers["stimulus"].to_numpy()
        trial_counts = np.bincount(map_codes(combine_codes(stimuli, codes), stimuli))
        sample_size = float(np.median(trial_counts[trial_counts > 0]))
        covariates = expand_covariates(self.covariates.iloc[map_codes(codes, np.arange(len(codes)))], sample_size)
        _check_model_size(int(trial_counts.sum()), covariates.shape[1])
        if covariates.shape[1]:
            stratum_size = sample_size / len(np.unique(strata))
            strata = combine_codes(
                strata, assign_propensity_blocks(self._get_predictors(groups), covariates, stratum_size)
            )
        return Units(codes, groups, strata, covariates)

    def _get_predictors(self, groups: np.ndarray) -> np.ndarray:
        """Return the standardised score of each group code, or an indicator for each group."""
        if self.scores is None:
            _check_model_size(len(self.answers), len(self.groups))
            return np.eye(len(self.groups))[groups]
        return self.scores[groups, None] / self.scores.std()

    def _create_design(self, rows: np.ndarray | slice = slice(None)) -> Design:
        """Index the answers at `rows`, which must include every stimulus and unit."""
        answers = self.answers.iloc[rows]
        stimuli = answers["stimulus"].factorize(sort=True)[0]
        return Design.from_answers(stimuli, answers["reaction"].to_numpy(), self._units.codes[rows], self._units.strata)


def _check_model_size(row_count: int, column_count: int) -> None:
    limits.check_limit("The model", row_count * column_count, limits.MODEL_CELLS, "answers times groups or levels")
