"""Each constraint of `select`, checked by a count from the raw answers."""

import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.simulated import simulate
from tests.analyses.test_pairs import read_usf_rows
from tests.helpers import get_address, get_error_message, run_cli, write_file


@pytest.fixture(scope="module")
def rows(data):
    return read_usf_rows(data).eval("strength = count / asked")


@pytest.fixture(scope="module")
def graph(rows):
    return nx.from_pandas_edgelist(rows, "cue", "target", "strength", nx.DiGraph)


@pytest.fixture(scope="module")
def valences(data):
    table = pd.read_csv(data / "valence/warriner2013.csv.gz", keep_default_na=False, usecols=["Word", "V.Mean.Sum"])
    return table.set_index("Word")["V.Mean.Sum"]


@pytest.fixture(scope="module")
def rated_usf(data, valences, tmp_path_factory):
    directory = tmp_path_factory.mktemp("rated")
    valences[valences.index.str.islower()].rename("valence").to_csv(directory / "ratings.csv")
    with assocnet.build(
        data / "usf/*", directory / "a.db", only="load", word_table=directory / "ratings.csv"
    ) as network:
        yield network


def get_strength(graph, word, other):
    return graph.get_edge_data(word, other, {"strength": 0})["strength"]


def list_pairs(trials, condition):
    return trials.loc[trials["condition"] == condition, ["prime", "target"]].to_numpy().tolist()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_80_usf_pairs_meet_each_constraint(seed, rated_usf, rows, graph, valences):
    ranges = {"ranges": {"length": (3, 9)}, "target_ranges": "valence=5..", "strength": (0.2, 0.6)}
    trials = rated_usf.select_pairs(80, match="length,frequency,valence", seed=seed, **ranges)
    words = pd.concat([trials["prime"], trials["target"]])
    assert (len(trials), words.nunique(), words.str.len().between(3, 9).all()) == (160, 240, True)
    assert valences[trials["target"]].min() >= 5
    assert all(0.2 <= get_strength(graph, *pair) <= 0.6 for pair in list_pairs(trials, "related"))
    for pair in list_pairs(trials, "unrelated"):
        assert all(graph.out_degree(word) for word in pair)
        first, second = ({word, *nx.all_neighbors(graph, word)} for word in pair)
        assert first.isdisjoint(second)
    frequencies = rows.groupby("target")["count"].sum().reindex(trials["prime"], fill_value=0).to_numpy()
    columns = [trials["prime"].str.len(), frequencies, np.log(1 + frequencies), valences[trials["prime"]]]
    groups = pd.DataFrame(np.column_stack(columns)).groupby(trials["condition"])
    expected = -groups.mean().diff().iloc[1] / groups.var().mean() ** 0.5
    assert expected.abs().max() < 0.05
    assert [row["standardised_difference"] for row in trials.attrs["balance"]] == pytest.approx(expected.tolist())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "is_valid"),
    [
        ({"direction": "forward"}, lambda forward, backward: forward >= 0.1 and backward == 0),
        ({"direction": "backward"}, lambda forward, backward: forward == 0 and backward >= 0.1),
        ({"direction": "symmetric"}, lambda forward, backward: min(forward, backward) >= 0.1),
        ({"backward": "0.02..0.05"}, lambda forward, backward: forward >= 0.1 and 0.02 <= backward <= 0.05),
    ],
)
def test_direction_holds_in_the_raw_file(options, is_valid, rated_usf, graph):
    for prime, target in list_pairs(rated_usf.select_pairs(30, **options), "related"):
        assert graph.out_degree(prime) * graph.out_degree(target) > 0
        assert is_valid(get_strength(graph, prime, target), get_strength(graph, target, prime))


@pytest.mark.slow
def test_error_gives_the_binding_constraint_and_the_maximum(rated_usf, rows):
    strong_rows = rows[rows["strength"] >= 0.82]
    maximum = len(nx.max_weight_matching(nx.from_pandas_edgelist(strong_rows, "cue", "target"), maxcardinality=True))
    expected = rf"Only {maximum} of 80 items are possible.* is `strength='0.82..'`: {len(strong_rows)} pairs meet"
    with pytest.raises(assocnet.InputError, match=expected):
        rated_usf.select_pairs(80, "0.82..", ranges="length=1..20")
    assert len(rated_usf.select_pairs(maximum, "0.82..")) == 2 * maximum


@pytest.mark.slow
def test_drm_list_has_the_published_strengths(rated_usf):
    table = rated_usf.select_drm_lists("sleep", top=4)
    expected = {"nap": 0.730, "doze": 0.682, "bed": 0.638, "drowsy": 0.551}
    assert table["word"].tolist() == list(expected)
    assert table["backward"].tolist() == pytest.approx(list(expected.values()), abs=5e-4)


@pytest.mark.parametrize("targets", [("sleep", "bed", "tired", "smoke", "foot"), ()])
@pytest.mark.slow
def test_drm_lists_share_no_word(targets, rated_usf, graph, rows):
    table = rated_usf.select_drm_lists(*targets, length=12, avoid="nap,cash")
    assert len(table) == table["word"].nunique() == 12 * (len(targets) or 10)
    assert not table["word"].isin([*table["target"], "nap", "cash", "feet", "smoking", "smoky", "asleep"]).any()
    strengths = pd.Series([get_strength(graph, *pair) for pair in table[["word", "target"]].to_numpy()])
    assert table["mean_backward"].tolist() == pytest.approx(
        strengths.groupby(table["target"]).transform("mean").tolist()
    )
    if not targets:
        strongest = rows.query("cue not in ('nap', 'cash')").sort_values("strength").groupby("target").tail(12)
        assert table["target"][0] == strongest.groupby("target")["strength"].sum().idxmax()


@pytest.mark.slow
def test_mediated_triples_have_two_links_and_unlinked_ends(rated_usf, graph):
    table = rated_usf.select_mediated_pairs(count=60, strength="0.15..", prime_ranges={"length": "..5"})
    triples = table[["prime", "mediator", "target"]].to_numpy()
    assert len(set(triples.ravel())) == 180
    for prime, mediator, target in triples:
        assert min(get_strength(graph, prime, mediator), get_strength(graph, mediator, target)) >= 0.15
        assert (target in set(nx.all_neighbors(graph, prime)), graph.out_degree(target) > 0) == (False, True)
        assert len(prime) <= 5
    assert ["tiger", "stripe"] in rated_usf.select_mediated_pairs("lion")[["mediator", "target"]].to_numpy().tolist()


def test_command_writes_counterbalanced_lists_of_a_selection(demo):
    options = "--count 12 --lists 4 --where gender=female --avoid doctor,nurse --match length --output items.csv"
    result = run_cli("select", "pairs", *options.split(), "--db", get_address(demo))
    assert re.search(r"matched on length \(means [\d.]+ and [\d.]+; d = −?0\.0[0-4]\d\)", result.stderr)
    trials = pd.read_csv("items.csv")
    assert all(name.isascii() and name.isidentifier() for name in trials)
    assert pd.crosstab(trials["target"], trials["condition"]).to_numpy().tolist() == [[2, 2]] * 12
    for number in range(1, 5):
        words = pd.read_csv(f"items_{number}.csv")[["prime", "target"]].to_numpy().ravel()
        assert len(set(words) - {"doctor", "nurse"}) == 24
    answers = simulate().query("gender == 'female'")
    strengths = pd.crosstab(answers["stimulus"], answers["reaction"], normalize="index").stack()
    assert trials["forward"].tolist() == pytest.approx(
        [strengths[*pair] for pair in trials[["prime", "target"]].values]
    )
    graph = nx.from_pandas_edgelist(answers, "stimulus", "reaction", create_using=nx.DiGraph)
    for prime, target in list_pairs(trials, "unrelated"):
        assert target not in nx.single_source_shortest_path(graph, prime, 2)
        assert prime not in nx.single_source_shortest_path(graph, target, 2)


@pytest.mark.parametrize("name", ["select_pairs", "select_mediated_pairs"])
def test_selection_repeats_under_a_seed_and_avoids_a_file(name, demo):
    select = getattr(demo, name)
    first = select(count=8, seed=1, path="first.csv")
    pd.testing.assert_frame_equal(select(count=8, seed=1), first)
    assert not select(count=8, seed=2).equals(first)
    words = [*first["prime"], *first["target"]]
    for path in ("first.csv", write_file("words.txt", "\n".join(words).upper())):
        assert not select(count=8, seed=1, avoid=path)[["prime", "target"]].isin(words).any(axis=None)


def simulate_chains():
    """Twelve chains a, b, c, and eight stimuli without links. Only 4 of the 9 people in the west answered `a0`."""
    links = [(f"{first}{index}", f"{second}{index}") for index in range(12) for first, second in ("ab", "bc")]
    links += [(f"d{index}", "common") for index in range(8)] + [(word, "common") for word, _ in links]
    rows = [(person, "west" if person < 9 else "east", *link) for person in range(14) for link in links]
    table = pd.DataFrame(rows, columns=["respondent", "region", "stimulus", "reaction"])
    return table.query("not (stimulus == 'a0' and respondent < 5)")


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    db = tmp_path_factory.mktemp("chains") / "a.db"
    with assocnet.build(
        simulate_chains(), db, attribute={"region": "region"}, only="load", real_answers="common"
    ) as network:
        yield network


def test_controls_may_share_an_associate_if_all_do(chains):
    trials = chains.select_pairs(4, match=(), target_ranges="frequency=..14")
    assert trials["target"].str.startswith("b").all()
    assert "some may have a shared associate" in trials.attrs["note"]


def test_targets_that_were_no_stimuli_leave_more_controls(chains):
    trials = chains.select_pairs(12, match=())
    assert set(trials["target"]) == {f"c{index}" for index in range(12)}
    assert "Links from 12 targets never shown as a stimulus" in trials.attrs["note"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("select_drm_lists", {"length": 1}),
        ("select_pairs", {"count": 1, "match": (), "target_ranges": "frequency=..4"}),
        ("select_mediated_pairs", {"count": 12}),
    ],
)
def test_file_of_a_selection_omits_small_cells(name, arguments, chains):
    """Only the answers to `a0` make the requested number of items possible."""
    select = getattr(chains.where(region="west"), name)
    words = [f"b{index}" for index in range(12)] if name == "select_drm_lists" else []
    select(*words, path="a.csv", min_group=4, **arguments)
    assert "a0" in Path("a.csv").read_text()
    with pytest.raises(assocnet.InputError, match="Only"):
        select(*words, path="b.csv", **arguments)
    assert not Path("b.csv").exists()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("pairs --range length=30..", "Only 0 of 40 items are possible. The binding constraint is --range length=30.."),
        ("pairs --count 17 --match ,", "Only 12 of 17 items were found possible. The binding constraint is that each"),
        ("pairs --strength 0.6..0.9", "The binding constraint is --strength 0.6..0.9: 0 pairs"),
        ("pairs --match valence", "only length and frequency"),
        ("pairs --strength 0.5..0.1", "is empty"),
        ("pairs --lists 3", "--lists must be even"),
        ("pairs --output a.xlsx", "--output must end in .csv"),
        ("pairs --avoid absent.txt", "absent.txt"),
        ("drm b1 --top 3", "Only 1 of 3 words a list are possible"),
        ("drm common --length 32 --avoid a1", "31 of 32 words a list are possible. The binding constraint is --avoid"),
        ("drm --top 3", "Only 1 of 3 lists of 15 words"),
        ("mediated --count 13", "Only 12 of 13 items are possible"),
        ("mediated c1", "0 triples"),
    ],
)
def test_unmet_constraint_is_named(arguments, expected, chains):
    assert expected in get_error_message("select", *arguments.split(), "--db", get_address(chains))
