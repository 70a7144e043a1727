"""Sample sizes from a pilot, from a stated effect, and from norms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import assocnet
from assocnet.analytics.planning.pilot import PilotTest, create_pilot
from assocnet.analytics.planning.power import estimate_weights
from tests.helpers import get_address, get_error_message, get_rows
from validation.reliability import (
    ZIPF_WEIGHTS,
    compare_normal_values,
    compute_t_test_power,
    draw_studies,
    measure_power,
    measure_share_power,
    plan_studies,
)

SIGNIFICANT = PilotTest(0.0001, 9999, 0.05)


def create_values(effect_size, sizes, deviations=(1, 1)):
    """Return a pilot whose groups have exactly these standard deviations and this difference."""
    scores = [stats.zscore(np.arange(size), ddof=1) for size in sizes]
    values = np.append(scores[0] * deviations[0], scores[1] * deviations[1] + effect_size)
    return pd.DataFrame({"person": range(len(values)), "group": np.repeat([0, 1], sizes), "value": values})


def plan_property(answers, test=SIGNIFICANT, power=0.8):
    return create_pilot(answers, "property", 0).estimate_sample_size(power, 0.05, test)


@pytest.mark.slow
def test_four_plans_in_five_from_ordinary_pilots_reach_the_power():
    sizes = plan_studies(compare_normal_values(np.random.default_rng(0), 0.5, (40, 40), 1, 200), "property")["planned"]
    assert len(sizes) > 100
    assert 0.8 <= (compute_t_test_power(0.5, sizes) >= 0.8).mean() < 0.97
    assert sizes.max() == pytest.approx(5 * 40, abs=1)


@pytest.mark.parametrize(("sizes", "deviations"), [((1000, 1000), (1, 1)), ((2000, 400), (0.5, 1.75**0.5))])
def test_strong_pilot_is_planned_at_the_lower_confidence_bound(sizes, deviations):
    bound = 0.5 - stats.norm.ppf(0.9) * np.sqrt((np.square(deviations) / sizes).sum())
    size = plan_property(create_values(0.5, sizes, deviations))
    assert size.planned == pytest.approx(2 * (2.8 / bound) ** 2 + 1, abs=2)
    assert size.low < 64 < size.planned < size.high
    assert not size.is_capped


def test_barely_significant_pilot_is_capped():
    answers = create_values(0.47, (40, 40))
    test = PilotTest(0.039, 9999, 0.05)
    size = plan_property(answers, test)
    assert (size.is_capped, np.isnan(size.high)) == (True, True)
    assert size.planned == pytest.approx(5 * 40, rel=0.03)
    assert plan_property(answers, test, 0.9).planned / size.planned == pytest.approx((3.24 / 2.8) ** 2, rel=0.02)


def test_selection_among_stimuli_enlarges_the_plan():
    answers = create_values(0.5, (200, 200))
    for test in (SIGNIFICANT._replace(threshold=0.0005), SIGNIFICANT._replace(selected_share=0.1)):
        assert plan_property(answers, test).planned > plan_property(answers).planned


def test_degenerate_properties():
    assert np.isnan(plan_property(create_values(0, (10, 10), (0, 0)))[:3]).all()
    assert plan_property(create_values(1, (10, 10), (0, 0))).planned == 5
    size = plan_property(create_values(0, (10, 10)), PilotTest(1, 9999, 0.05))
    assert np.isnan(size.planned)
    assert size.low > 10


def test_very_strong_pilot_of_reactions_gives_a_little_more_than_the_power():
    rng = np.random.default_rng(0)
    size = create_pilot(draw_studies(rng, 1.5, 1500, 1, 1), "reactions", 0).estimate_sample_size(0.8, 0.05, SIGNIFICANT)
    assert size.low < size.planned < size.high
    assert 0.75 < measure_power(rng, "reactions", 1.5, size.planned, 1, 200) < 0.95


def test_equal_groups_give_only_a_lower_bound():
    answers = draw_studies(np.random.default_rng(0), 0, 20, 1, 1)
    answers = pd.concat([answers.assign(group=0), answers.assign(group=1, person=answers["person"] + 40)])
    size = create_pilot(answers, "reactions", 0).estimate_sample_size(0.8, 0.05, SIGNIFICANT)
    assert np.isnan([size.planned, size.high]).all()
    assert size.low > 30


def test_trend_has_no_sample_size(demo):
    with pytest.raises(assocnet.InputError, match="Give ranges"):
        demo.estimate_sample_size("age")


def test_pilot_without_ids_or_evidence_is_told_what_to_do():
    study = pd.DataFrame({"stimulus": "cat", "reaction": ["dog", "fur", "pet"] * 20, "gender": ["f", "m"] * 30})
    with assocnet.build(study, only="load") as network:
        with pytest.raises(assocnet.InputError, match="one_answer_each"):
            network.estimate_sample_size("gender")
        table = network.estimate_sample_size("gender", one_answer_each=True)
    assert table["respondents_needed"].isna().all()
    assert "state the smallest difference" in table.attrs["note"]


@pytest.mark.parametrize(("effect_size", "expected"), [(0.2, 394), (0.5, 64), (0.8, 26), (10, 5)])
def test_stated_effect_size_needs_the_size_of_a_t_test(effect_size, expected):
    assert get_rows("plan", "--effect-size", effect_size)[0]["respondents_needed"] == expected


def test_size_permits_a_p_value_below_alpha():
    # Two groups of 6 have 462 splits, and two of 7 have 1,716.
    assert assocnet.plan_sample_size(effect_size=10, alpha=0.001)["respondents_needed"].item() == 7


@pytest.mark.parametrize("share", [0.2, 0.8])
def test_stated_share_needs_the_sizes_of_the_closed_forms(share):
    sizes = assocnet.plan_sample_size(share=share, difference=0.1).set_index("test")["respondents_needed"]
    fleiss = (1.96 * np.sqrt(2 * 0.25 * 0.75) + 0.8416 * np.sqrt(0.16 + 0.21)) ** 2 / 0.1**2 + 2 / 0.1
    assert sizes["one share"] == pytest.approx(fleiss, rel=0.01)
    noncentrality = sizes["themes"] * 0.1**2 / (2 * 0.25 * 0.75)
    assert stats.ncx2.sf(stats.chi2.isf(0.05, 9), 9, noncentrality) == pytest.approx(0.8, abs=0.01)


def test_stated_share_has_the_power_in_compare():
    size = assocnet.plan_sample_size(share=0.3, difference=0.3)["respondents_needed"][0]
    power = measure_share_power(np.random.default_rng(0), 0.3, 0.6, ZIPF_WEIGHTS, size, 300)
    assert power == pytest.approx(0.8, abs=0.07)


@pytest.mark.parametrize(("counts", "omitted"), [([], 0), ([9], 0), ([1], 0), ([2, 2], 0), ([], 30), ([9, 2, 1], 400)])
def test_weights_of_small_norms_are_shares(counts, omitted):
    weights = estimate_weights(np.array(counts, int), omitted)
    assert weights.min() > 0
    assert weights.sum() <= 1 + 1e-9


def test_norms_plan_counts_omitted_singletons_as_listed_ones():
    norms = pd.DataFrame({"stimulus": "cat", "reaction": ["dog", "fur", "pet"], "count": [12, 6, 2], "asked": 40})
    singletons = pd.DataFrame({"stimulus": "cat", "reaction": [f"w{letter}" for letter in "abcdefghijklmnopqrst"]})
    tables = []
    for table in (norms, pd.concat([norms, singletons.assign(count=1, asked=40)])):
        with assocnet.build(table, only="load") as network:
            tables.append(network.plan_sample_size("CAT", difference=0.2))
            assert network.plan_sample_size("cat", difference=0.2, reaction="fur")["share"].item() == 0.15
    pd.testing.assert_frame_equal(*tables)
    assert tables[0].iloc[0].tolist()[:5] == ["cat", 40, "dog", 0.3, 0.5]
    assert tables[0]["respondents_needed"].item() > 2 * 103  # Fleiss's size for that share alone


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", "State one smallest effect"),
        ("--share 0.2", "with --difference"),
        ("--effect-size 0.5 --share 0.2 --difference 0.1", "State one smallest effect"),
        ("--share 0.4 --difference 0.7", "--difference must be at most 0.6"),
        ("--share 20 --difference 0.1", "--share must be at most 1"),
        ("--reaction dog --difference 0.1", "--reaction needs STIMULUS"),
        ("work", "STIMULUS needs --difference"),
        ("work --difference 0.1 --effect-size 0.5", "--effect-size can't be used with --difference and STIMULUS"),
        ("wrok --difference 0.1", "Unknown stimulus"),
        ("work --difference 0.1 --reaction zzz", "Unknown reaction to 'work'"),
    ],
)
def test_invalid_plan_names_the_cause(arguments, expected, demo):
    database = ["--db", get_address(demo)] if arguments.startswith("w") else []
    assert expected in get_error_message("plan", *arguments.split(), *database)
