"""Exact tests of whether a first answer makes a second answer more likely."""

from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from scipy import stats

from assocnet.analytics.numerics.significance import compute_q_values
from assocnet.analytics.themes.lists import index_lists
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef


class ChainingTests(NamedTuple):
    """`table` has the candidate pairs that occur. The others have a p-value of 1, and count in the q-values."""

    table: pd.DataFrame
    candidate_count: int


def pair_first_answers(answers: pd.DataFrame) -> pd.DataFrame:
    """Return, by respondent, the first answer (`reaction`) and the second (`other`) of one list.

    It is their earliest list that has exactly one of each. One person's lists are alike, so a test can't use several.
    """
    answers = answers.assign(list=index_lists(answers))
    first, second = (
        answers.loc[answers["position"].isin([position]), ["respondent", "list", "reaction"]]
        .dropna()
        .drop_duplicates("list", keep=False)
        for position in (1, 2)
    )
    sequences = first.merge(second[["list", "reaction"]].rename(columns={"reaction": "other"}), on="list")
    return sequences.sort_values("list").drop_duplicates("respondent").set_index("respondent")[["reaction", "other"]]


def compute_chaining(sequences: pd.DataFrame, min_count: int) -> ChainingTests:
    """Test each pair of a first answer and another second answer that `min_count` of the `sequences` have each.

    The test is Fisher's, one-sided. People rarely repeat a word, so in the full 2 x 2 table those who began with
    `other` lower the baseline, and so do those who went on with `reaction`, an option that the exposed group lacks.
    The tested table omits both. Candidates are selected by the margins alone.
    """
    words, codes = np.unique([sequences["reaction"], sequences["other"]], return_inverse=True)
    first_counts, second_counts = (np.bincount(row, minlength=len(words)) for row in codes)
    is_first, is_second = first_counts >= min_count, second_counts >= min_count
    if not (candidate_count := int(is_first.sum() * is_second.sum() - (is_first & is_second).sum())):
        raise InsufficientDataError(
            t"No first answer and different second answer were each given by {min_count:,} or more of the "
            t"{len(sequences):,} people who gave both. Lower {OptionRef('min_count')}."
        )
    pair_keys = np.sort(codes[0] * len(words) + codes[1])

    def count_pairs(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        keys = firsts * len(words) + seconds
        return np.searchsorted(pair_keys, keys, "right") - np.searchsorted(pair_keys, keys)

    reaction, other = np.divmod(np.unique(pair_keys), len(words))
    is_candidate = is_first[reaction] & is_second[other] & (reaction != other)
    reaction, other = reaction[is_candidate], other[is_candidate]
    observed = count_pairs(reaction, other)
    first_total, second_total = first_counts[reaction], second_counts[other]
    tested_total = len(sequences) - first_counts[other] - second_counts[reaction] + count_pairs(other, reaction)
    tested_first = first_total - count_pairs(reaction, reaction)
    tested_second = second_total - count_pairs(other, other)
    p_values = stats.hypergeom.sf(observed - 1, tested_total, tested_first, tested_second)
    columns = {
        "reaction": words[reaction],
        "other": words[other],
        "respondents": observed,
        "jaccard": observed / (first_total + second_total - observed),
        "first_total": first_total,
        "baseline": second_total - observed,
        "baseline_total": len(sequences) - first_total,
        "expected": tested_first * tested_second / tested_total,
        "p_value": p_values,
        "q_value": np.minimum(compute_q_values(p_values) * candidate_count / max(len(p_values), 1), 1),
    }
    order = np.argsort(p_values, kind="stable")
    return ChainingTests(pd.DataFrame({name: values[order] for name, values in columns.items()}), candidate_count)
