"""Split-half reliability."""

import itertools

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analytics.norms.reliability import ReliabilityCurves, Trials
from assocnet.config.reading import ReadOptions
from assocnet.core.responses import Counts
from assocnet.loaders.study import load_study
from tests.helpers import get_address, get_error_message, get_rows
from validation.reliability import STIMULI, measure_prediction_errors


def create_curves(counts, split_count=500):
    return ReliabilityCurves(Trials.from_counts(counts), split_count, 0)


def create_counts(values, asked=None):
    words = pd.RangeIndex(len(values))
    return Counts.from_pairs(words, np.zeros(len(values)), np.arange(len(values)), np.array(values), asked)


@pytest.mark.parametrize("seed", range(3))
def test_reliability_equals_the_mean_over_all_splits_of_respondents(seed):
    rng = np.random.default_rng(seed)
    rows = [(person, word, f"w{rng.geometric(0.4)}") for person in range(8) for word in ["cat", "dog"] * 4]
    table = pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"])
    expected = []
    for _, answers in table.groupby("stimulus"):
        counts = pd.crosstab(answers["respondent"], answers["reaction"]).to_numpy()
        halves = [counts[list(half)].sum(axis=0) for half in itertools.combinations(range(8), 4)]
        correlation = np.mean([np.corrcoef(half, counts.sum(axis=0) - half)[0, 1] for half in halves])
        expected.append(2 * correlation / (1 + correlation))
    curves = ReliabilityCurves(Trials.from_responses(load_study([table], ReadOptions()).responses), 20_000, 0)
    assert curves.predict_reliability(curves.respondents) == pytest.approx(expected, abs=0.005)


@pytest.mark.slow
def test_politics_survey_has_the_known_curve_and_is_predicted_from_a_quarter(data):
    responses = load_study([data / "politics-survey/qualtrics.csv"], ReadOptions(wide=STIMULI)).responses
    first = responses.select_rows((responses.answers["position"] == 1).to_numpy())
    curves = ReliabilityCurves(Trials.from_responses(first), 1000, 0)
    welfare = np.array([curves.predict_reliability(size)[-1] for size in (50, 100, 200, 500)])
    assert welfare / (2 - welfare) == pytest.approx([0.40, 0.68, 0.85, 0.95], abs=0.03)
    for subset in (responses, first):
        assert np.abs(measure_prediction_errors(subset, 0.25, 3)[0]).max() < 0.05


def test_extrapolation_allows_for_a_growing_vocabulary():
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(3, 3000)

    def draw_curves(size):
        reactions = rng.choice(len(weights), 40 * size, p=weights / weights.sum())
        return create_curves(Counts.from_pairs(pd.RangeIndex(3000), np.arange(40).repeat(size), reactions), 50)

    expected = draw_curves(1000).predict_mean_reliability(1000)
    assert draw_curves(200).predict_mean_reliability(1000) == pytest.approx(expected, abs=0.03)


def test_omitted_singletons_count_as_listed_ones():
    truncated = create_curves(create_counts([12, 5, 2, 2], np.array([51, 0, 0, 0])))
    complete = create_curves(create_counts([12, 5, 2, 2] + [1] * 30))
    assert truncated.predict_reliability(51) == complete.predict_reliability(51)


@pytest.mark.parametrize(
    ("values", "expected"), [([20], [1, 4]), ([1] * 20, [0, np.nan]), ([2, 1], [np.nan, np.nan])], ids=str
)
def test_degenerate_stimuli(values, expected):
    curves = create_curves(create_counts(values))
    actual = np.append(curves.predict_reliability(curves.respondents), curves.find_respondents_needed(0.8))
    assert actual == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("target", [0.5, 0.8, 0.99])
def test_needed_size_is_where_the_curve_reaches_the_target(target):
    curves = create_curves(create_counts([12, 5, 2, 2] + [1] * 30))
    size = curves.find_respondents_needed(target)
    assert curves.predict_reliability(size - 1) < target <= curves.predict_reliability(size)


@pytest.mark.slow
def test_command_prints_the_tables_and_plots(demo, tmp_path):
    command = ["reliability", "--splits", 20, "--where", "gender=female", "--db", get_address(demo)]
    table = pd.DataFrame(get_rows(*command, "--plot", "curve.png"))
    answers = demo.where(gender="female").answers()
    assert table["respondents"].tolist() == answers.groupby("stimulus", observed=True)["respondent"].nunique().tolist()
    assert get_rows(*command, "--show", "overall")[0]["reliability"] == pytest.approx(table["reliability"].mean())
    curve = pd.DataFrame(get_rows(*command, "--show", "curve")).query("respondents == 20")["reliability"]
    assert curve.iloc[0] == pytest.approx(curve.iloc[1:].mean())
    assert (tmp_path / "curve.png").stat().st_size
    assert "needs --by" in get_error_message(*command, "--power", 0.9)
    assert "--splits can't be used with --by" in get_error_message(*command, "--by", "gender")


def test_data_set_without_singletons_keeps_them_beside_one_with_ids():
    norms = pd.DataFrame({"stimulus": "cat", "reaction": ["dog", "fur", "pet"], "count": [12, 2, 2], "asked": 40})
    survey = pd.DataFrame({"respondent": range(6), "stimulus": "cat", "reaction": ["dog"] * 5 + ["Unknown word"]})
    with assocnet.build(dataset={"norms": norms, "survey": survey}, only="load") as network:
        selections = [network, network.where(dataset="norms"), network.where(dataset="survey")]
        assert [item.estimate_reliability()["respondents"].item() for item in selections] == [45, 40, 5]
        assert network.stimuli()["unknown"].item() == 1
