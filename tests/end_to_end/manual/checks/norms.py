"""Checks of the examples of norms, exports, word properties and reliability."""

import networkx as nx
import pandas as pd
import pytest

from tests.end_to_end.manual.assertions import assert_figure, assert_norms, assert_workbook, count_pairs
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import DEMO, GENDER_STIMULI, STUDY, VALENCES


@register_check("README", "norms work --where gender=female")
def check_selected_norms(table):
    assert_norms(table, STUDY.query("gender == 'female'"), "work")


@register_check("README", "export supplement.xlsx")
def check_study_workbook(table):
    assert_workbook(table, STUDY)


@register_check("norms", "export supplement.xlsx")
def check_demo_workbook(table):
    assert_workbook(table, DEMO)


@register_check("norms", "export by-gender.csv --by gender")
def check_group_export(table):
    norms = pd.read_csv(table["file"].item(), index_col=["group", "stimulus", "reaction"])
    assert norms["count"].to_dict() == count_pairs(DEMO, "gender").to_dict()


@register_check("norms", "export women.gexf --where gender=female")
def check_graph_export(table):
    edge_counts = nx.get_edge_attributes(nx.read_gexf(table["file"][0], relabel=True), "count")
    assert edge_counts == count_pairs(DEMO.query("gender == 'female'")).to_dict()


@register_check("properties", "properties")
def check_property_list(table):
    assert table[["name", "column"]].values.tolist() == [["valence", "V.Mean.Sum"]]
    assert table["coverage"][0] == pytest.approx(STUDY["reaction"].isin(VALENCES.index).mean())


@register_check("properties", "properties valence --by gender --plot valence.png")
def check_valence_means(table):
    values = STUDY.assign(value=STUDY["reaction"].map(VALENCES)).groupby(["stimulus", "gender", "respondent"])["value"]
    means = values.mean().dropna().groupby(["stimulus", "gender"])
    expected = means.mean()[means.size() >= 5]
    assert table.set_index(["stimulus", "group"])["mean"].dropna().to_dict() == pytest.approx(expected.to_dict())


@register_check("reliability", "reliability --target 0.9 --plot reliability.svg")
def check_reliability(table):
    assert table["respondents"].tolist() == DEMO.groupby("stimulus")["respondent"].nunique().tolist()
    assert (table["respondents_needed"] <= table["respondents"]).equals(table["reliability"] >= 0.9)
    assert_figure("reliability.svg", "mean of all stimuli")


@register_check("reliability", "reliability --by gender --power 0.8 --top 2")
def check_sample_sizes(table):
    assert set(table["stimulus"]) < GENDER_STIMULI
    assert (table["low"] < table["respondents_needed"]).all()


@register_check("reliability", "plan --effect-size 0.5")
def check_plan_for_effect_size(table):
    assert table["respondents_needed"].item() == 64  # Cohen's table


@register_check("reliability", "plan --share 0.2 --difference 0.1")
def check_plan_for_share(table):
    assert table["respondents_needed"].tolist() == [2481, 584, 313]  # as printed on the page


@register_check("reliability", "plan work holiday --difference 0.15")
def check_plan_from_norms(table):
    shares = DEMO.groupby("stimulus")["reaction"].agg(lambda words: words.value_counts(normalize=True).max())
    assert table["share"].tolist() == pytest.approx(shares[["work", "holiday"]].tolist())
    assert (table["other_share"] - table["share"]).abs().tolist() == pytest.approx([0.15, 0.15])
