"""Exact tests of whether a first answer makes a second answer more likely."""

from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import stats

from assocnet.analytics.numerics.significance import compute_q_values
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef


class ChainingTests(NamedTuple):
    """`table` has the candidate pairs that occur. The others have a p-value of 1, and count in the q-values."""

    table: pd.DataFrame
    candidate_count: int


def pair_first_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the first answer (`reaction`) and the second (`other`) of each respondent who has exactly one of each."""
    first, second = (
        answers.loc[answers["position"].isin([position]), ["respondent", "reaction"]]
        .dropna()
        .drop_duplicates("respondent", keep=False)
        for position in (1, 2)
    )
    return first.merge(second.rename(columns={"reaction": "other"}), on="respondent")[["reaction", "other"]]


def compute_chaining(sequences: pd.DataFrame, min_count: int) -> ChainingTests:
    """Test each pair of a first answer and another second answer that `min_count` of the `sequences` have each.

    The test is Fisher's, one-sided. People rarely repeat a word, so in the full 2 x 2 table those who began with
    `other` lower the baseline, and so do those who went on with `reaction`, an option that the exposed group lacks.
    The tested table omits both. Candidates are selected by the margins alone.
    """
    first_counts = sequences["reaction"].value_counts()
    second_counts = sequences["other"].value_counts()
    pair_counts = sequences.value_counts(["reaction", "other"]).sort_index().rename("respondents")
    firsts = first_counts.index[first_counts >= min_count]
    seconds = second_counts.index[second_counts >= min_count]
    if not (candidate_count := len(firsts) * len(seconds) - len(firsts.intersection(seconds))):
        raise InsufficientDataError(
            t"No first answer and different second answer were each given by {min_count:,} or more of the "
            t"{len(sequences):,} people who gave both. Lower {OptionRef('min_count')}."
        )
    table = pair_counts.reset_index()
    table = table[table["reaction"].isin(firsts) & table["other"].isin(seconds) & (table["reaction"] != table["other"])]
    reaction, other, observed = (table[name].to_numpy() for name in ("reaction", "other", "respondents"))

    def get_counts(counts: pd.Series, *keys: np.ndarray) -> np.ndarray:
        index = pd.MultiIndex.from_arrays(keys) if len(keys) > 1 else keys[0]
        return counts.reindex(index, fill_value=0).to_numpy()

    first_total = get_counts(first_counts, reaction)
    second_total = get_counts(second_counts, other)
    omitted = get_counts(first_counts, other) + get_counts(second_counts, reaction)
    tested_total = len(sequences) - omitted + get_counts(pair_counts, other, reaction)
    tested_first = first_total - get_counts(pair_counts, reaction, reaction)
    tested_second = second_total - get_counts(pair_counts, other, other)
    p_values = stats.hypergeom.sf(observed - 1, tested_total, tested_first, tested_second)
    table = table.assign(
        jaccard=observed / (first_total + second_total - observed),
        first_total=first_total,
        baseline=second_total - observed,
        baseline_total=len(sequences) - first_total,
        expected=tested_first * tested_second / tested_total,
        p_value=p_values,
        q_value=np.minimum(compute_q_values(p_values) * candidate_count / max(len(table), 1), 1),
    )
    return ChainingTests(table.sort_values("p_value", kind="stable", ignore_index=True), candidate_count)
