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
from assocnet.analytics.comparison.permutations import (
    SETTLED_Q_VALUE,
    OverallTest,
    Statistic,
    run_overall_test,
    run_stimulus_tests,
)
from assocnet.analytics.comparison.projection import Projection
from assocnet.analytics.numerics.codes import combine_codes, count_distinct, map_codes, pack_codes, rank_codes
from assocnet.analytics.numerics.significance import compute_q_values
from assocnet.core import limits
from assocnet.core.errors import InsufficientDataError
from assocnet.core.memory import release_free_memory

MAX_BOUNDED_P_VALUE = 0.2  # a larger p-value decides nothing, so no second test is run to bound it
_MAX_TINY_GROUP = 10
_MAX_RETAINED_ANSWERS = 500_000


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
        sizes = self.answers.groupby("stimulus").size()
        counts = tests[["permutations", "respondents"]].reindex(sizes.index, fill_value=0)
        return tests.reindex(sizes.index).assign(**counts, p_value=p_values, q_value=q_values, answers=sizes)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each stimulus, by ascending p-value."""
        self._release_memory()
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
        tests = [
            run_overall_test(part._statistic, self.permutation_count, self.seed, self._settled_q_value)
            for part in self._parts
        ]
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
        if stimulus not in self._differences:
            self._differences[stimulus] = self._rank_reactions(stimulus)
        return self._differences[stimulus].copy(deep=False)

    @cached_property
    def _differences(self) -> dict[int, pd.DataFrame]:
        """The tables of `list_differences` so far, which the drivers, the findings and the figure all need."""
        return {}

    def _rank_reactions(self, stimulus: int) -> pd.DataFrame:
        table = self.test_reactions(stimulus)
        stimulus_q_values = self.tests["q_value"]
        selected_share = max((stimulus_q_values.to_numpy() <= 0.05).sum(), 1) / stimulus_q_values.count()
        q_values = np.clip(table["q_value"].to_numpy() / selected_share, stimulus_q_values[stimulus], 1)
        table["q_value"] = q_values
        return table.take(np.lexsort((-abs(table["difference"].to_numpy()).round(12), q_values > 0.05)))

    def test_reactions(self, stimulus: int) -> pd.DataFrame:
        """Return the table of `differences.compare_shares` for a stimulus code."""
        return compare_shares(*self._select_trials(stimulus), self.scores, self.min_driver_respondents)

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

    @property
    def reaction_texts(self) -> pd.Index:
        """The text of each reaction code."""
        return self.words if self.reactions is None else self.reactions

    def decode_columns(self, table: pd.DataFrame) -> pd.DataFrame:
        """Replace the codes in the columns `stimulus`, `reaction` and `group` by their text."""
        texts = {"stimulus": self.words, "reaction": self.reaction_texts, "group": pd.Index(self.groups)}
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
        # Only covariates make a unit's stratum depend on the other stimuli.
        all_units = (replace(self, answers=answers) if self.covariates is None else self)._units
        unit_codes = all_units.codes if self.covariates is None else all_units.codes[rows]
        units, first_rows, codes = np.unique(unit_codes, return_index=True, return_inverse=True)
        persons = answers["person"].to_numpy()[first_rows]
        return answers, Trials(codes, persons, *(column[units] for column in all_units[1:]))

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
        if not self.has_ids and self.covariates is None:  # no overall test reassigns the answers of the other stimuli
            stimuli = tested.answers["stimulus"].to_numpy()
            is_informative = np.bincount(stimuli, find_informative_answers(tested.answers)) > 0
            tested = replace(tested, answers=tested.answers[is_informative[stimuli]])
        if self.between_groups is None:
            return [tested]
        answers = tested.answers
        own_strata = combine_codes(answers["person"].to_numpy(), answers["stratum"].to_numpy())
        return [
            replace(tested, answers=answers.assign(stratum=own_strata), covariates=None),
            replace(tested, answers=answers.assign(group=self.between_groups[answers["group"]])),
        ]

    @property
    def _settled_q_value(self) -> float:
        """The q-value at which a part's test stops. Bonferroni's bound doubles those of a mixed design."""
        return SETTLED_Q_VALUE / (1 if self.between_groups is None else 2)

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
        self._release_memory()
        tests = run_stimulus_tests(
            self._statistic, np.flatnonzero(respondent_counts), self.permutation_count, self.seed, self._settled_q_value
        )
        return tests.set_axis(pd.Index(codes, name="stimulus")).assign(respondents=respondent_counts)

    def _release_memory(self) -> None:
        """Return the freed arrays of a large sample, which the allocator would keep beside the threads' own."""
        if len(self.answers) > _MAX_RETAINED_ANSWERS:
            release_free_memory()

    @cached_property
    def _statistic(self) -> Statistic:
        return self._create_statistic()

    @cached_property
    def _informative_answers(self) -> pd.DataFrame:
        return self.answers.loc[find_informative_answers(self.answers), ["stimulus", "person"]]

    @cached_property
    def _units(self) -> Units:
        groups = self.answers["group"].to_numpy()
        codes = rank_codes(pack_codes(self.answers["person"].to_numpy(), groups))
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
        stimuli = rank_codes(answers["stimulus"].to_numpy())
        return Design.from_answers(stimuli, answers["reaction"].to_numpy(), self._units.codes[rows], self._units.strata)


def _check_model_size(row_count: int, column_count: int) -> None:
    limits.check_limit("The model", row_count * column_count, limits.MODEL_CELLS, "answers times groups or levels")
