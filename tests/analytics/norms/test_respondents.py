import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from assocnet.analytics.norms.respondents import compute_respondent_statistics
from assocnet.analytics.numerics.intervals import compute_clustered_interval


def tabulate(stimuli, reactions, respondents):
    answers = pd.DataFrame({"stimulus": stimuli, "reaction": reactions, "respondent": pd.Categorical(respondents)})
    pairs = answers[["stimulus", "reaction"]].drop_duplicates(ignore_index=True)
    return answers, pairs.join(compute_respondent_statistics(answers, *pairs.to_numpy().T))


def get_wilson_bounds(count, total):
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return (-np.log(0.95) / total if count == 1 else low), high


@pytest.mark.parametrize("seed", range(3))
def test_statistics_match_a_table_of_people_by_reactions(seed):
    rng = np.random.default_rng(seed)
    answers, table = tabulate(rng.integers(3, size=60), rng.integers(4, size=60), rng.choice([*"abcdef", None], 60))
    answers["unit"] = answers["respondent"].astype(object).fillna(answers.index.to_series().astype(str))
    for stimulus, rows in answers.groupby("stimulus"):
        lists = pd.crosstab(rows["unit"], rows["reaction"])
        has_id = lists.index.str.isalpha()
        for pair in table[table["stimulus"] == stimulus].itertuples():
            repeats = lists[pair.reaction]
            residuals = repeats - lists.sum(axis=1) * repeats.sum() / len(rows)
            sums = [repeats.sum(), len(rows), (residuals**2).sum(), (repeats**2).sum()]
            low, high = map(float, compute_clustered_interval(*sums, (lists**2).sum(axis=None) / len(rows)))
            if np.count_nonzero(repeats) == 1:
                low = min(low, -np.log(0.95) * repeats.sum() / len(rows))
            assert (pair.low, pair.high) == pytest.approx((low, high))
            assert pair.respondents == np.count_nonzero(repeats[has_id])
            assert pair.respondent_share == pair.respondents / has_id.sum()
            expected = get_wilson_bounds(pair.respondents, int(has_id.sum()))
            assert (pair.respondent_low, pair.respondent_high) == pytest.approx(expected)


@pytest.mark.parametrize("repeat_count", [1, 4])
def test_repeating_every_answer_leaves_wilsons_interval(repeat_count):
    table = tabulate(0, np.tile([0] * 7 + [1] * 3, repeat_count), np.tile(np.arange(10), repeat_count))[1]
    expected = np.array([get_wilson_bounds(7, 10), get_wilson_bounds(3, 10)])
    assert table[["low", "high"]].to_numpy() == pytest.approx(expected)


def test_interval_has_a_width_when_everyone_gives_the_same_list():
    table = tabulate(0, np.tile([0, 1, 2], 30), np.repeat(np.arange(30), 3))[1]
    assert (table["high"] - table["low"]).between(0.03, 0.1).all()


def test_pair_of_one_respondent_has_the_poisson_bound():
    table = tabulate(0, [0] + [1] * 9, range(10))[1]
    assert table.loc[0, ["low", "respondent_low"]].tolist() == pytest.approx([0.00513] * 2, abs=1e-5)


def test_stimulus_without_ids_has_no_share():
    table = tabulate([0, 0, 1], [2, 2, 2], [None, None, "a"])[1]
    assert table["respondent_share"].isna().tolist() == [True, False]
