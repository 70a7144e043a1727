"""Checks of the examples of Cypher."""

import networkx as nx
import pandas as pd

from tests.end_to_end.manual.assertions import assert_top_rows, count_pairs
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import DEMO, MEDICAL_WORDS, STUDY


@register_check("README", "query MATCH (w:Word) RETURN w.text ORDER BY w.pagerank DESC LIMIT 5")
def check_pagerank(table):
    edges = count_pairs(STUDY.query("stimulus != reaction")).reset_index(name="weight")
    ranks = nx.pagerank(nx.from_pandas_edgelist(edges, "stimulus", "reaction", "weight", nx.DiGraph))
    assert table["w.text"].tolist() == pd.Series(ranks).nlargest(5).index.tolist()


@register_check("graph", "query MATCH (:Word {text: $word})-[r:RESPONSE]->(w)")
def check_reactions_by_gender(table):
    expected = DEMO.query("stimulus == 'work'").value_counts(["gender", "reaction"])
    assert_top_rows(table.set_index(["gender", "reaction"])["n"], expected, 10)


@register_check("graph", "cypher 1")
def check_reactions_by_age(table):
    expected = DEMO.query("stimulus == 'work' and age <= 25")["reaction"].value_counts()
    assert_top_rows(table.set_index("reaction")["n"], expected, 10)


@register_check("graph", "cypher 2")
def check_stable_neighbours(table):
    groups = {f"{name}={value}" for name in ("gender", "specialization") for value in DEMO[name]}
    assert set(table["model"]) == {"all", *groups}
    assert set(table.query("rank <= 3")["word"]) <= MEDICAL_WORDS


@register_check("graph", "cypher 3")
def check_two_step_chains(table):
    strengths = pd.crosstab(DEMO["stimulus"], DEMO["reaction"], normalize="index")
    expected = strengths.mul(strengths.loc["trout"], axis="index").stack().dropna()
    assert_top_rows(table.set_index(["via", "word"])["strength"], expected, 10)


@register_check("graph", "cypher 4")
def check_unique_answer_shares(table):
    is_unique = ~DEMO.duplicated(["stimulus", "reaction"], keep=False)
    assert_top_rows(table.set_index("respondent")["share"], is_unique.groupby(DEMO["respondent"]).mean(), 10)
