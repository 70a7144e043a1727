"""Results are independent of the cache, and record how they were computed."""

import json

import pandas as pd
import pytest

import assocnet
from assocnet.simulated import simulate

TABLES = {
    **{
        name: lambda net, name=name: getattr(net.comparison("gender", permutations=99), name)
        for name in ("table", "overall", "drivers", "diversity")
    },
    **{name: lambda net, name=name: getattr(net.sibling_tree(), name)() for name in ("levels", "groups", "subtrees")},
    "tree": lambda net: net.sibling_tree().table(),
    "compare": lambda net: net.compare("gender", permutations=99),
    "norms": lambda net: net.where(gender="male").norms(),
    "stimuli": lambda net: net.stimuli(),
    "reactions": lambda net: net.reactions(),
    "answers": lambda net: net.answers(),
    "words": lambda net: net.words(),
    "neighbourhood": lambda net: net.neighbourhood("doctor").forward,
}


@pytest.mark.parametrize("name", TABLES)
def test_editing_a_result_does_not_change_later_ones(name, demo):
    table = TABLES[name](demo)
    expected, expected_attrs = table.copy(deep=True), json.dumps(table.attrs)
    for column_index, dtype in enumerate(table.dtypes):
        table.iloc[:, column_index] = pd.Series([0]).astype(dtype)[0]
    table["added"] = 1
    table.attrs["excluded"].append("edited")
    actual = TABLES[name](demo)
    pd.testing.assert_frame_equal(actual, expected)
    assert json.dumps(actual.attrs) == expected_attrs


def test_attrs_have_the_resolved_parameters(demo):
    attrs = demo.where(gender="female").neighbours("doctor", top=3).attrs
    assert attrs["parameters"] == {
        "word": "doctor",
        "top": 3,
        "method": "default",
        "by": None,
        "alone": False,
        "resamples": 2,
        "permutations": 999,
        "allow_few_stimuli": False,
        "seed": 0,
        "min_group": 5,
        "one_answer_each": False,
    }
    assert (attrs["selection"], attrs["build_id"]) == ("gender=female", demo.status()["build_id"].item())


def test_attrs_count_the_used_and_the_excluded_answers():
    answers = simulate(30, each=114)
    answers.loc[answers["respondent"] == "sim0001", "gender"] = None
    answers.loc[answers["respondent"].isin(["sim0002", "sim0003"]), "gender"] = "other"
    expected = [
        {"reason": "no gender", "respondents": 1, "answers": 114},
        {"reason": "group of fewer than 5 people", "respondents": 2, "answers": 228},
    ]
    with assocnet.build(answers, only="load") as net:
        cached_comparisons = [net.comparison("gender", permutations=9) for _ in range(2)]
        for result in [net.norms(by="gender"), net.hubs(group="gender"), *cached_comparisons]:
            assert result.attrs["excluded"] == expected
            assert (result.attrs["respondents"], result.attrs["answers"]) == (27, 27 * 114)
        assert net.where(gender="other").stimuli().attrs.items() >= {"respondents": 2, "answers": 228}.items()
