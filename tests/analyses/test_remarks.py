"""A remark on how to read a result reaches its note, the explorer and the report, whether or not it is cached."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analyses.answers import property_values
from assocnet.simulated import simulate
from assocnet.web.explorer import create_explorer
from tests.helpers import simulate_lists

ANALYSES = {
    "zones": (lambda net: net.classify_zones("sea"), "several lists"),
    "salience": (lambda net: net.compute_salience("sea"), "several lists"),
    "cooccurrence": (lambda net: net.count_cooccurrences("sea"), "several lists"),
    "chaining": (lambda net: net.count_cooccurrences("sea", ordered=True), "earliest list"),
    "misspellings": (lambda net: net.misspellings(), "no dictionary"),
    "network": (lambda net: net.network(random=0), "no path lengths"),
    "selected network": (lambda net: net.where(gender="male").network(random=0), "equal size"),
    "hubs": (lambda net: net.hubs("pagerank", allow_few_stimuli=True), "artefact"),
    "sibling tree": (lambda net: net.sibling_tree(min_count=1, thresholds=[0.5], allow_few_stimuli=True), "artefact"),
    "pair": (lambda net: net.get_pair_features([("sea", "salt")]), "cosine is missing"),
    "properties": (lambda net: net.summarize_property("valence", text_model="simulated"), "are predicted"),
    "comparison": (lambda net: net.compare("gender", property="valence", text_model="simulated"), "are predicted"),
    "reliability": (lambda net: net.reliability(), ""),
}


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    directory = tmp_path_factory.mktemp("remarks")
    answers = simulate_lists()
    answers = answers.assign(respondent=answers["respondent"] % 60, session=answers["respondent"] // 60)
    words = [*answers["reaction"].unique()[2:], *("x" * length for length in range(1, 60))]
    pd.DataFrame({"word": words, "valence": [*map(len, words)]}).to_csv(directory / "words.csv", index=False)
    with assocnet.build(answers, directory / "a.db", only="load", word_table=directory / "words.csv") as built:
        yield built


@pytest.mark.parametrize("name", ANALYSES)
def test_second_call_has_the_same_note(network, monkeypatch, name):
    monkeypatch.setattr(
        property_values, "encode_texts", lambda _, texts: np.array([[len(text), 20.0] for text in texts])
    )
    analyse, remark = ANALYSES[name]
    first, second = (analyse(network).attrs["note"] for _ in range(2))
    assert remark in first
    assert first == second


def test_cached_page_keeps_its_remarks(network):
    client = create_explorer(network._manager).test_client()
    first, second = (client.get("/stimulus?by=gender").text for _ in range(2))
    assert "A pair must stand in one list" in first
    assert first == second


@pytest.mark.slow
def test_report_of_a_selection_has_the_remarks():
    answers = simulate(respondents=30)
    with assocnet.build(answers[answers["stimulus"] < "d"], only="load", resamples=0) as network:
        path = network.where(position=1).report("a.html", allow_few_stimuli=True)
    assert "Compare only samples of equal size" in Path(path).read_text(encoding="utf-8")
