"""Several data sets in one graph, against builds of each alone."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.simulated import simulate
from tests.helpers import SMALL_STUDY, get_address, get_error_message, get_rows, run_cli, simulate_lists, write_file
from validation.datasets import simulate_norms, summarize_scenario

SURVEY = simulate(30, 60, seed=1)
NORMS = simulate(200, 100, seed=2).groupby(["stimulus", "reaction"]).size().rename("count").reset_index()
NORMS = NORMS.assign(asked=NORMS.groupby("stimulus")["count"].transform("sum")).query("count > 1")
EDGES = simulate(100, 100, seed=3).groupby(["stimulus", "reaction"]).size().rename("count").reset_index()
TABLES = {"survey": SURVEY, "norms": NORMS, "edges": EDGES}
WORD = NORMS["stimulus"].iloc[0]
COUNTS = "cue,response,count,asked\ncat,dog,6,10\ncat,milk,2,10\ndog,cat,3,5\n"


@pytest.fixture(scope="module")
def merged(tmp_path_factory):
    with assocnet.build(db=tmp_path_factory.mktemp("datasets") / "all.db", dataset=TABLES, only="load") as network:
        yield network


def write_inputs():
    write_file("a.csv", SMALL_STUDY)
    write_file("b.csv", "who,cue,response,age\n1,cat,fur,old\n9,cat,dog,young\n")
    write_file("c.csv", COUNTS)


@pytest.mark.parametrize("name", TABLES)
def test_selected_dataset_equals_its_own_build(merged, name):
    with assocnet.build(TABLES[name], "alone.db", only="load") as alone:
        for method in ("norms", "stimuli", "reactions"):
            pd.testing.assert_frame_equal(getattr(merged.where(dataset=name), method)(), getattr(alone, method)())


def test_pooled_and_grouped_tables_keep_denominators_and_singletons(merged):
    pairs = NORMS[NORMS["stimulus"] == WORD]
    asked = pairs["asked"].iloc[0]
    total = asked + (SURVEY["stimulus"] == WORD).sum() + EDGES["count"][EDGES["stimulus"] == WORD].sum()
    pooled = merged.norms(WORD)
    assert pooled["forward"].tolist() == pytest.approx((pooled["count"] / total).tolist())
    assert ((pooled["low"] < pooled["forward"]) & (pooled["forward"] < pooled["high"])).all()
    omitted = asked - pairs["count"].sum()
    assert merged.stimuli(WORD)[["answers", "omitted_singletons"]].values.tolist() == [[total, omitted]]
    by_dataset = merged.stimuli(WORD, by="dataset").set_index("group")
    assert by_dataset["omitted_singletons"].to_dict() == {"edges": 0, "norms": omitted, "survey": 0}
    assert merged.groups("dataset")["answers"].tolist() == [EDGES["count"].sum(), NORMS["count"].sum(), len(SURVEY)]


@pytest.mark.slow
def test_queries_weight_aggregated_pairs(db):
    write_inputs()
    datasets = {"A": "a.csv", "b": {"inputs": "b.csv", "respondent": "who"}, "c": "c.csv"}
    with assocnet.build(db=db, dataset=datasets, only="load") as network:
        assert network.query("groups", attribute="dataset").values.tolist() == [["a", 4, 7], ["b", 2, 2], ["c", 0, 11]]
        shares = network.query("group_reactions", word="cat", attribute="dataset", value="c")
        assert shares.values.tolist() == [["dog", 6, 0.6, 0.5], ["milk", 2, 0.2, pytest.approx(1 / 6)]]
        shares = network.query("group_reactions", word="cat", attribute="dataset", value="b")
        assert shares["share_of_others"].tolist() == pytest.approx([8 / 14, 0])
        top = network.query("top_reactions_by_group", word="dog", attribute="dataset", top=1)
        assert top["share"].tolist() == pytest.approx([2 / 3, 3 / 5])
        assert network.query("spellings", word="milk").values.tolist() == [["milk", 3]]
        assert network.where(dataset="c").norms("cat")[["forward", "backward"]].values[0].tolist() == [0.6, 0.6]
        answers = network.answers()
        assert {"a:1", "b:1"} <= set(answers["respondent"])
        assert set(answers["age"].dropna()) == {"20", "31", "45", "old", "young"}


@pytest.mark.slow
def test_settings_file_options_exclusions_and_guards():
    Path("project").mkdir()
    write_inputs()
    write_file("withdrawn.txt", "9\n")
    datasets = {"a": "a*.csv", "b": {"inputs": "b.csv", "respondent": "who", "exclude_file": "withdrawn.txt"}}
    config = assocnet.init(config="project/assocnet.toml", dataset=datasets | {"c": "c.csv"}, only="load")
    assert "../a*.csv" in config.read_text()
    build = ["build", "--config", config]
    assert "'a:1', 'b:1'" in get_error_message(*build, "--exclude", "1")
    assert get_rows(*build, "--exclude", "a:1", "--exclude", "2")[0]["respondents"] == 3
    with assocnet.open() as network:
        assert set(network.answers()["respondent"].dropna()) == {"a:3", "a:4", "b:1"}
    assert "restore respondents who withdrew" in get_error_message(*build, "--exclude", "2")
    write_file("c.csv", COUNTS.replace("cat,dog,6,10\n", ""))
    assert "c.csv had 11 answers, and now has 5" in get_error_message(*build, "--exclude", "a:1", "--exclude", "2")


def test_stored_settings_hold_no_table_or_withdrawn_id():
    table = pd.DataFrame({"id": ["p1", "p2"], "cue": "cat", "response": ["dog", "secret"]})
    datasets = {"a": table.head(1), "b": {"inputs": table, "exclude": "p2"}}
    with assocnet.build(db="test.db", dataset=datasets, only="load") as network:
        settings = json.loads(network.history()["settings"].item())
    assert settings["dataset"] == {"a": {"inputs": ["DataFrame"]}, "b": {"inputs": ["DataFrame"]}}
    dropped = assocnet.inspect(dataset=datasets, dropped=True)
    assert dropped[["file", "reason"]].values.tolist() == [["DataFrame 2", "withdrawn"]]


def test_inspect_shows_each_layout():
    write_inputs()
    rows = get_rows("inspect", "--dataset", "a=a.csv", "--dataset", "c=c.csv")
    assert [row["value"] for row in rows if row["item"] in ("dataset", "layout")] == ["a", "long", "c", "aggregated"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--dataset a.csv", "NAME=PATTERN"),
        ("--dataset a:b=a.csv", "can't name a data set"),
        ("--dataset a=a.csv c.csv", "belong to none"),
        ("--dataset a=a.csv --dataset A=c.csv", "Two data sets are named a"),
        ("--dataset a=a.csv --dataset b=[ac].csv", "would count twice"),
        ("--dataset a=a.csv --dataset c=c.csv --positions 1", "Data set c:"),
        ("--dataset a=a.csv --attribute dataset=gender", "another meaning"),
        ("a.csv c.csv", "--dataset"),
    ],
)
def test_invalid_datasets_are_refused(arguments, expected):
    write_inputs()
    assert expected in get_error_message("build", *arguments.split())


@pytest.mark.slow
def test_agreement_command_lists_stimuli_and_plots(merged):
    db = ["--db", get_address(merged)]
    rows = get_rows("agreement", "norms", "edges", "--show", "stimuli", "--top", 3, *db)
    assert [row["distance"] for row in rows] == merged.agreement("edges", "norms").stimuli["distance"].head(3).tolist()
    pairs = NORMS[NORMS["stimulus"] == rows[0]["stimulus"]]
    assert rows[0]["forward_norms"] == pytest.approx((pairs["count"] / pairs["asked"]).max())
    assert "omitted from “norms”" in run_cli("agreement", "norms", "edges", "--plot", "a.svg", *db).stderr
    assert Path("a.svg").stat().st_size
    assert "edges, norms, survey" in get_error_message("agreement", "norms", "swow", *db)
    assert "twice" in get_error_message("agreement", "norms", "NORMS", *db)


def test_comparison_with_aggregated_counts_uses_first_answers_and_says_so(merged):
    arguments = ["compare", "--by", "dataset", "--permutations", 19, "--db", get_address(merged)]
    assert "data set edges has neither" in run_cli(*arguments).stderr
    result = run_cli(*arguments, "--one-answer-each")
    assert "each person counts with one answer" in result.stderr
    assert "--respondent" not in result.stderr
    comparison = merged.comparison("dataset", groups=["norms", "survey"], permutations=19)
    diversity = comparison.diversity.query("group == 'norms'").set_index("stimulus")
    assert diversity["answers"].to_dict() == NORMS.groupby("stimulus")["asked"].first().to_dict()
    assert comparison.drivers["reaction"].notna().all()


@pytest.mark.slow
def test_omitted_singletons_do_not_look_like_a_difference(tmp_path):
    first, second = simulate_norms(300, 150, 1, is_truncated=True), simulate_norms(300, 100, 2)
    summary, agreement = summarize_scenario(first, second, tmp_path / "test.db")
    assert 0.02 < summary["p ≤ .05"] < 0.085
    assert summary["distance"] < 0.015
    assert np.abs(agreement["value"] - agreement["ceiling"]).iloc[:3].max() < 0.03


def test_omitted_singletons_do_not_bias_a_property():
    """The commonest reactions of each stimulus have the value 1, so the listed answers alone have a higher mean."""
    population = simulate_norms(60, 5_000, 0)
    tables = {"a": simulate_norms(60, 150, 1, is_truncated=True), "b": simulate_norms(60, 150, 2)}
    words = pd.concat([table["response"] for table in tables.values()]).drop_duplicates()
    is_common = words.isin(population["response"][population["count"] > 50])
    pd.DataFrame({"word": words, "common": is_common.astype(int)}).to_csv("words.csv", index=False)
    with assocnet.build(db="test.db", dataset=tables, word_table="words.csv", only="load") as network:
        assert (network.compare("dataset", property="common", permutations=199)["p_value"] <= 0.05).mean() < 0.15


def test_large_survey_and_small_norms():
    """One reaction has 30% of the norms and 4% of the survey, which is 60 times larger and has a long tail."""
    rng = np.random.default_rng(0)
    tail = pd.DataFrame({"cue": "sky", "response": [f"w{rank}" for rank in rng.zipf(1.2, 9_000) % 5_000]})
    survey = pd.concat([tail.iloc[105:], pd.DataFrame({"cue": "sky", "response": ["blue"] * 360})])
    counts = pd.concat([tail.head(105), survey.tail(45)]).value_counts().reset_index()
    norms = pd.concat([counts, pd.DataFrame({"cue": ["sea"], "response": "shell", "count": 500})])
    datasets = {"survey": survey, "norms": norms, "lists": simulate_lists()}
    with assocnet.build(db="test.db", dataset=datasets, only="load") as network:
        test = network.compare("dataset", groups=["survey", "norms"], permutations=199, one_answer_each=True).iloc[0]
        assert (test["answers"], test["p_value"]) == (len(survey) + 150, 1 / 200)
        assert test["drivers"] == "norms: blue"
        zones = network.classify_zones("sea")
        pd.testing.assert_frame_equal(zones, network.where(dataset="lists").classify_zones("sea"))


@pytest.mark.slow
def test_usf_and_eat(data):
    datasets = {"usf": data / "usf/*", "eat": data / "eat/EAT.csv.gz"}
    with assocnet.build(db="test.db", dataset=datasets, only="load") as network:
        pair = network.where(dataset="usf").norms("cab", top=1).round(3).iloc[0]
        assert pair[["count", "forward", "backward"]].tolist() == [49, 0.386, 0.537]
        values = network.compare_datasets("usf", "eat").set_index("measure")["value"]
    assert values["shared_stimuli"] == 3_569
    assert values[["forward_correlation", "same_top_reaction"]].tolist() == pytest.approx([0.70, 0.44], abs=0.01)
