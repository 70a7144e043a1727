import numpy as np
import pytest

import assocnet
from assocnet import InputError
from assocnet.analytics import fit_power_law
from assocnet.simulated import simulate
from tests.helpers import get_address, get_error_message, get_rows, write_file


def test_stored_communities_match_computed_ones_and_demo_topics(demo):
    computed = demo.communities(words=True)
    stored = demo.query("MATCH (w:Word) RETURN w.text AS word, w.community AS community")
    assert len(computed.merge(stored)) == len(stored)
    medical_words = set(demo.query("community_members", word="doctor", top=99)["word"])
    assert {"nurse", "pill", "surgeon"} <= medical_words
    assert not medical_words & {"trout", "car", "school"}


def test_unreachable_target_suggests_undirected_in_each_interface(demo):
    assert "--undirected" in get_error_message("path", "ambulance", "cat", "--db", get_address(demo))
    with pytest.raises(InputError, match="`undirected=True`"):
        demo.path("ambulance", "cat")
    assert get_rows("path", "ambulance", "hospital", "--undirected", "--db", get_address(demo))[0]["steps"] == 1


def test_commands_apply_respondent_selection(demo):
    selection = ["--where", "gender=female", "--db", get_address(demo)]
    assert get_rows("network", *selection)[0]["edges"] < get_rows("network", "--db", get_address(demo))[0]["edges"]
    activation_rows = get_rows("spread", "evening", "--steps", 1, "--top", 2, *selection)
    assert [row["word"] for row in activation_rows] == ["evening", "music"]
    community_sizes = [row["size"] for row in get_rows("communities", *selection)]
    assert sum(community_sizes) == get_rows("status", *selection)[0]["words"]


def test_sampled_betweenness_is_labelled_and_approximates_exact_total(demo):
    exact = demo.hubs("betweenness", top=999)
    sampled = demo.hubs("betweenness", top=999, sources=60)
    assert set(sampled["method"]) == {"sampled: 60 of 114 sources"}
    assert sampled["score"].sum() == pytest.approx(exact["score"].sum(), rel=0.05)


@pytest.mark.parametrize("gender", ["female", "male"])
def test_grouped_hubs_match_hubs_of_selection(demo, gender):
    table = demo.hubs("strength", top=3, group="gender")
    expected = demo.where(gender=gender).hubs("strength", top=3)
    assert table[table["group"] == gender].iloc[:, 1:].to_numpy().tolist() == expected.to_numpy().tolist()


def test_power_law_reads_values_file_without_database():
    values = np.random.default_rng(0).zipf(2.2, 2000)
    write_file("counts.txt", "degree\r\n" + "\r\n".join(f"{value:,}" for value in values) + "\r\n\r\n")
    assert get_rows("powerlaw", "--values", "counts.txt") == [fit_power_law(values).to_row()]
    assert "line 2" in get_error_message("powerlaw", "--values", write_file("invalid.txt", "3\n2.5\n"))
    assert "too short" in get_rows("powerlaw", "--values", write_file("short.txt", "1\n1\n2\n9\n"))[0]["verdict"]


@pytest.mark.slow
def test_group_degrees_are_compared_at_equal_answers():
    """Both groups are drawn from one population, and one has four times the answers."""
    study = simulate(400).assign(gender=lambda table: np.where(table["respondent"] <= "sim0080", "male", "female"))
    with assocnet.build(study, only="load") as network:
        totals = network.hubs(top=None, group="gender").groupby("group")[["score", "observed"]].sum()
    ratios = totals.loc["female"] / totals.loc["male"]
    assert ratios["observed"] > 1.4
    assert ratios["score"] == pytest.approx(1, abs=0.05)
