"""Word properties and answer measures, from the build to the summary."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import assocnet
from assocnet.analyses.answers import property_values
from assocnet.analytics.properties.means import compute_property_means
from assocnet.graph.neo4j import model_update
from tests.helpers import POLITICS, SMALL_STUDY, get_address, get_rows, import_or_skip, write_file

TABLE = "Word,V.Mean,frequency,order\ncat,6,100,1.5\ndog,8,200,2.5\nmilk,5,,3.5\n"
VALENCES = {f"w{index}": 1 + index / 10 for index in range(80)}


def simulate_answers():
    """40 people with 1 to 4 answers to each of two stimuli. The words from w80 on are not in the table."""
    rng = np.random.default_rng(0)
    rows = [
        (person, "ab"[person % 2], stimulus, f"w{rng.integers(60, 100)}", rng.integers(11))
        for person in range(40)
        for stimulus in ("cat", "dog")
        for _ in range(rng.integers(1, 5))
    ]
    return pd.DataFrame(rows, columns=["respondent", "party", "stimulus", "reaction", "rating"])


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    directory = tmp_path_factory.mktemp("properties")
    table = pd.DataFrame({"word": VALENCES.keys(), "V.Mean": VALENCES.values()})
    table["noise"] = np.random.default_rng(1).normal(size=len(table))
    table["rare"] = np.where(table["word"] == "w70", 2.5, np.nan)
    table.to_csv(directory / "t.csv", index=False)
    options = {"attribute": "party", "word_table": directory / "t.csv", "only": "load"}
    with assocnet.build(simulate_answers(), directory / "a.db", **options) as network:
        yield network


@pytest.mark.parametrize("name", ["V.Mean", "vmean", "Rating"])
def test_means_equal_those_of_the_respondents_means(network, name):
    answers = simulate_answers()
    answers["value"] = answers["rating"] if name == "Rating" else answers["reaction"].map(VALENCES)
    table = network.summarize_property(name, by="party").set_index(["stimulus", "group"])
    assert table.columns.tolist() == ["mean", "low", "high", "respondents", "coverage"]
    for key, rows in answers.groupby(["stimulus", "party"]):
        means = rows.groupby("respondent")["value"].mean().dropna()
        row = table.loc[key]
        assert row[["mean", "respondents", "coverage"]].tolist() == pytest.approx(
            [means.mean(), len(means), rows["value"].notna().mean()]
        )
        degrees_of_freedom = 2 / (2 / (len(means) - 1) + (max(stats.kurtosis(means), 0) + 4) / len(means))
        low, high = stats.t.interval(0.95, degrees_of_freedom, means.mean(), means.sem())
        unshifted_side, expected = ("low", low) if stats.skew(means) > 0 else ("high", high)
        assert row[unshifted_side] == pytest.approx(expected)


def test_mean_of_too_few_respondents_with_a_value_is_withheld(network):
    table = network.summarize_property("rare", by="party", min_group=0)
    assert 0 < table["respondents"].max() < 5
    shown = network.summarize_property("rare", by="party")
    assert shown["mean"].isna().all()
    assert shown.attrs["withheld_cells"] == (table["respondents"] > 0).sum()


def test_command_lists_and_plots_properties(network, tmp_path):
    db = ["--db", get_address(network)]
    assert [row["name"] for row in get_rows("properties", *db)] == ["rating", "v_mean", "noise", "rare"]
    assert len(get_rows("properties", "v.mean", "--by", "party", "--plot", "p.svg", *db)) == 4
    assert (tmp_path / "p.svg").stat().st_size
    with pytest.raises(assocnet.InputError, match="Unknown property 'valence'"):
        network.summarize_property("valence")
    with pytest.raises(assocnet.InputError, match="rating"):
        network.norms(by="rating")


def test_predictions_are_trained_on_the_table_and_marked(network, monkeypatch):
    import_or_skip("sklearn")
    # The value is linear in this embedding, and the words from w80 on repeat those from w0 on, which nobody gave.
    monkeypatch.setattr(property_values, "encode_texts", lambda _, texts: np.array([[int(t[1:]) % 80] for t in texts]))
    words = network.summarize_property("v_mean", text_model="linear", per_word=True)
    indices = words["reaction"].str[1:].astype(int)
    assert words["is_predicted"].tolist() == (indices >= 80).tolist()
    assert words["value"].tolist() == pytest.approx(1 + indices % 80 / 10, abs=0.01)
    table = network.summarize_property("v_mean", text_model="linear")
    assert table["coverage"].tolist() == network.summarize_property("v_mean")["coverage"].tolist()
    assert (table["coverage"] + table["predicted"]).tolist() == pytest.approx([1, 1])
    assert "r = 1.00 on 80 words" in table.attrs["note"]
    noise = network.summarize_property("noise", text_model="linear")
    assert (noise["predicted"].max(), "too inaccurate" in noise.attrs["note"]) == (0, True)


def test_aggregated_norms_equal_their_single_answers():
    counts = pd.DataFrame({"stimulus": "pet", "reaction": ["cat", "dog", "milk", "fur"], "count": [5, 3, 1, 2]})
    options = {"word_table": write_file("t.csv", TABLE), "only": "load"}
    with assocnet.build(counts, "a.db", **options) as network:
        row = network.summarize_property("v_mean").iloc[0]
    answers = pd.DataFrame({"value": np.repeat([6, 8, 5, np.nan], counts["count"]), "unit": range(11)})
    expected = compute_property_means(answers.assign(stimulus=0, group=0, copies=1, is_predicted=False)).iloc[0]
    names = ["mean", "low", "high", "respondents", "coverage"]
    assert row[names].tolist() == pytest.approx(expected[names].tolist())


@pytest.mark.slow
def test_properties_survive_an_import_and_follow_the_table(db, monkeypatch):
    monkeypatch.setattr(model_update, "read_max_transaction_edges", lambda session: 0)
    answers = write_file("a.csv", "respondent,stimulus,reaction,rt\n1,cat,dog,800\n1,dog,cat,950\n2,cat,dog,700\n")
    with assocnet.build(answers, db, word_table=write_file("t.csv", TABLE), only="load") as network:
        network.import_triples(write_file("n.csv", "cat,zebra,0.5\n"), "news", all_words=True)
        cypher = "MATCH (w:Word {text: 'dog'}) RETURN w.v_mean, w.frequency, w.table_frequency"
        assert network.query(cypher).to_numpy().tolist() == [[8, 2, 200]]
        assert network.query("MATCH ()-[r:RESPONSE]->() RETURN sum(r.rt)").iloc[0, 0] == 2450
        for name, expected in {"frequency": [200, 100], "order": [2.5, 1.5], "rt": [750, 950]}.items():
            assert network.summarize_property(name)["mean"].tolist() == expected
        write_file("t.csv", TABLE.replace("dog,8", "dog,9"))
        assocnet.build(answers, db, word_table="t.csv", word_property={"valence": "v mean"}, only="load").close()
        word = network.query("MATCH (w:Word {text: 'dog'}) RETURN w").iloc[0, 0]
        assert (word["valence"], word.keys() & {"v_mean", "table_frequency", "order"}) == (9, set())


@pytest.mark.slow
def test_word_table_does_not_replace_user_properties(neo4j, admin):
    options = {"word_table": write_file("t.csv", TABLE), "only": "load"}
    assocnet.build(write_file("a.csv", SMALL_STUDY), neo4j, **options).close()
    admin("MATCH (w:Word {text: 'dog'}) SET w.valence = 'mine'")
    with pytest.raises(assocnet.InputError, match="'valence' that assocnet did not create"):
        assocnet.build("a.csv", neo4j, word_property="valence=V.Mean", **options)
    assocnet.build("a.csv", neo4j, only="load").close()
    assert admin("MATCH (w:Word {text: 'dog'}) RETURN w.valence, w.v_mean") == [["mine", None]]


def test_word_without_a_row_takes_its_lemmas_value():
    answers = write_file("a.csv", "stimulus,reaction,reaction_lemma\npet,dogs,dog\npet,cat,dog\n")
    write_file("t.csv", TABLE)
    settings = write_file("assocnet.toml", 'word_table = ["t.csv"]\nword_property = { valence = "V.Mean" }\n')
    with assocnet.build(answers, "a.db", config=settings, only="load") as network:
        words = network.summarize_property("valence", per_word=True)
    assert dict(zip(words["reaction"], words["value"], strict=True)) == {"cat": 6, "dogs": 8}


def test_mean_of_under_five_respondents_has_no_interval():
    answers = pd.DataFrame({"stimulus": [0] * 4 + [1] * 5, "unit": range(9), "value": np.arange(9.0)})
    table = compute_property_means(answers.assign(group=0, copies=1, is_predicted=False))
    assert table["mean"].tolist() == [1.5, 6]
    assert table["low"].isna().tolist() == table["high"].isna().tolist() == [True, False]


@pytest.mark.slow
def test_valence_of_the_answers_to_welfare(data):
    options = {"word_table": data / "valence/warriner2013.csv.gz", "word_property": "valence=V.Mean.Sum"}
    with assocnet.build(data / "politics-survey/qualtrics.csv", "a.db", only="load", **POLITICS, **options) as network:
        table = network.summarize_property("valence", by="party").set_index(["stimulus", "group"]).loc["welfare"]
        coverage = network.summarize_property("valence").set_index("stimulus").loc["welfare", "coverage"]
    table = table.loc[["democrat", "republican"]]
    assert table["mean"].tolist() == pytest.approx([5.143, 4.402], abs=0.0005)
    assert ((table["high"] - table["low"]) / 3.94).tolist() == pytest.approx([0.050, 0.069], abs=0.001)
    assert (table["respondents"].tolist(), round(coverage, 2)) == ([408, 255], 0.66)
