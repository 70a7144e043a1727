"""Each named query against values computed without Cypher. The test of query NAME is called `test_NAME_matches_…`.

The expected values come from the raw simulated answers, or from a Python analysis that does not read stored results.
"""

import networkx as nx
import pandas as pd
import pytest

import assocnet
from assocnet import simulated
from assocnet.analytics import fit_power_law
from assocnet.queries.catalogue import load_catalogue
from assocnet.simulated.themes import simulate_themes
from tests.helpers import SMALL_STUDY, get_rows, simulate_lists, write_file

DEFAULT_TOP = 20
COSINE_TOLERANCE = 1e-5  # cosines are computed in float32 and rounded to six decimals
INVERSE_RELATIONS = {"synonym": "synonym", "antonym": "antonym", "hypernym": "hyponym", "meronym": "holonym"}
INVERSE_RELATIONS |= {"effect": "cause"}


@pytest.fixture(scope="module")
def answers():
    return simulated.simulate()


@pytest.fixture(scope="module")
def pairs(answers):
    """A row per (stimulus, reaction), with its count, strengths, n-gram frequency and relations."""
    table = answers.value_counts(["stimulus", "reaction"]).rename("answers").reset_index()
    table["forward"] = table["answers"] / table.groupby("stimulus")["answers"].transform("sum")
    keys = list(zip(table["stimulus"], table["reaction"], strict=True))
    strengths = dict(zip(keys, table["forward"], strict=True))
    table["backward"] = [strengths.get(key[::-1], 0) for key in keys]
    table["backward"] = table["backward"].where(table["reaction"].isin(table["stimulus"]))

    bigrams = pd.read_csv(simulated.SETTINGS["ngrams"], sep=r"\s+", comment="#", header=None, index_col=[0, 1])
    bigram_counts = bigrams[2].to_dict()
    table["ngram_frequency"] = [max(bigram_counts.get(key, 0), bigram_counts.get(key[::-1], 0)) for key in keys]

    relations = {key: [] for key in keys}
    for word, other, relation in pd.read_csv(simulated.SETTINGS["thesaurus"]).to_numpy():
        relations.get((word, other), []).append(relation)
        if relation in INVERSE_RELATIONS:
            relations.get((other, word), []).append(INVERSE_RELATIONS[relation])
    table["relations"] = list(relations.values())
    return table


@pytest.fixture(scope="module")
def graph(pairs):
    """The association graph without self-loops, weighted by count."""
    digraph = nx.DiGraph()
    digraph.add_weighted_edges_from(pairs[["stimulus", "reaction", "answers"]].to_numpy())
    digraph.remove_edges_from(list(nx.selfloop_edges(digraph)))
    return digraph


@pytest.fixture(scope="module")
def tree_levels(demo):
    """A row per (threshold, word) for the clusters of at least two words, from a tree computed in Python."""
    return demo.sibling_tree().table().query("size > 1")


@pytest.fixture(scope="module")
def clusters(tree_levels, answers):
    """A row per cluster, with the round and threshold at which it forms and its three most frequent words."""
    table = tree_levels.assign(occurrences=tree_levels["word"].map(count_occurrences(answers)))
    table = table.sort_values(["occurrences", "word"], ascending=[False, True])
    return table.groupby("cluster", as_index=False).agg(
        threshold=("threshold", "max"),
        size=("size", "first"),
        label=("word", lambda words: ", ".join(words.unique()[:3])),
    )


def count_occurrences(answers):
    return pd.concat([answers["stimulus"], answers["reaction"]]).value_counts()


def select_top(table, column, tie_breakers, top=DEFAULT_TOP):
    """Return the first `top` rows by descending `column`, then by ascending `tie_breakers`."""
    ascending = [False] + [True] * len(tie_breakers)
    return table.sort_values([column, *tie_breakers], ascending=ascending).iloc[:top]


def assert_rows_equal(actual, expected, columns, tolerance=1e-9):
    """Assert that `actual` has exactly the space-separated `columns`, with the values and row order of `expected`."""
    assert len(expected)
    expected = expected[columns.split()].reset_index(drop=True)
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, rtol=1e-6, atol=tolerance)


def test_every_named_query_has_a_value_test():
    tested_names = {name.removeprefix("test_").partition("_matches_")[0] for name in globals() if "_matches_" in name}
    assert tested_names == load_catalogue().keys()


def test_top_reactions_matches_raw_answers(demo, pairs):
    expected = select_top(pairs.query("stimulus == 'cell'"), "answers", ["reaction"])
    assert_rows_equal(demo.query("top_reactions", word="cell"), expected, "reaction answers forward backward")


def test_evoked_by_matches_raw_answers(demo, pairs):
    expected = select_top(pairs.query("reaction == 'water'"), "forward", ["stimulus"])
    assert_rows_equal(demo.query("evoked_by", word="water"), expected, "stimulus answers forward")


def test_frequent_reactions_matches_raw_answers(demo, answers):
    counts = answers["reaction"].value_counts().rename("answers").reset_index()
    assert_rows_equal(demo.query("frequent_reactions"), select_top(counts, "answers", ["reaction"]), "reaction answers")


def test_strongest_pairs_matches_raw_answers(demo, pairs):
    expected = select_top(pairs.query("answers >= 5"), "forward", ["stimulus", "reaction"], top=None)
    assert_rows_equal(demo.query("strongest_pairs", top=len(pairs)), expected, "stimulus reaction answers forward")


def test_asymmetric_pairs_matches_raw_answers(demo, pairs):
    table = pairs.assign(difference=pairs["forward"] - pairs["backward"]).query("difference > 0")
    expected = select_top(table, "difference", ["stimulus", "reaction"], top=None)
    actual = demo.query("asymmetric_pairs", top=len(pairs))
    assert_rows_equal(actual, expected, "stimulus reaction forward backward difference")


def test_reciprocal_pairs_matches_raw_answers(demo, pairs):
    table = pairs.query("backward > 0 and stimulus < reaction")
    table = table.assign(word=table["stimulus"], other=table["reaction"])
    table["weaker"] = table[["forward", "backward"]].min(axis=1)
    expected = select_top(table, "weaker", ["word", "other"], top=None)
    assert_rows_equal(demo.query("reciprocal_pairs", top=len(pairs)), expected, "word other forward backward weaker")


def test_shared_reactions_matches_raw_answers(demo, pairs):
    strengths = pairs.set_index(["stimulus", "reaction"])["forward"]
    table = pd.DataFrame({"from_word": strengths["doctor"], "from_other": strengths["nurse"]}).dropna()
    expected = select_top(table.assign(overlap=table.min(axis=1)).reset_index(), "overlap", ["reaction"])
    actual = demo.query("shared_reactions", word="doctor", other="nurse")
    assert_rows_equal(actual, expected, "reaction from_word from_other overlap")


def test_mediators_matches_raw_answers(demo, pairs):
    first_steps = pairs.query("stimulus == 'doctor'").set_index("reaction")["forward"]
    second_steps = pairs.query("reaction == 'hospital'").set_index("stimulus")["forward"]
    table = pd.DataFrame({"first_step": first_steps, "second_step": second_steps}).drop(["doctor", "hospital"]).dropna()
    table = table.assign(strength=table.prod(axis=1)).reset_index(names="mediator")
    expected = select_top(table, "strength", ["mediator"])
    actual = demo.query("mediators", source="doctor", target="hospital")
    assert_rows_equal(actual, expected, "mediator first_step second_step strength")


def test_spellings_matches_raw_answers():
    study = write_file("a.csv", SMALL_STUDY + "5,cat,dog,female,22\n6,dog,DOG,male,22\n")
    with assocnet.build(study, only="load") as network:
        spellings = network.query("spellings", word="dog")
    assert spellings.to_dict("list") == {"raw": ["dog", "DOG", "Dog "], "answers": [2, 1, 1]}


@pytest.mark.parametrize("attribute", ["gender", "age"])
def test_groups_matches_raw_answers(demo, answers, attribute):
    expected = answers.groupby(attribute)["respondent"].agg(respondents="nunique", answers="size")
    actual = demo.query("groups", attribute=attribute)
    assert_rows_equal(actual, expected.reset_index(names="value"), "value respondents answers")


def test_group_reactions_matches_raw_answers(demo, answers):
    reactions = answers.query("stimulus == 'cell'").set_index("specialization")["reaction"]
    table = reactions["medicine"].value_counts().to_frame("answers")
    table["share"] = reactions["medicine"].value_counts(normalize=True)
    table["share_of_others"] = reactions.drop("medicine").value_counts(normalize=True)
    expected = select_top(table.fillna(0).reset_index(), "answers", ["reaction"])
    actual = demo.query("group_reactions", word="cell", attribute="specialization", value="medicine")
    assert_rows_equal(actual, expected, "reaction answers share share_of_others")


def test_top_reactions_by_group_matches_raw_answers(demo, answers):
    counts = answers.query("stimulus == 'evening'").value_counts(["gender", "reaction"])
    table = counts.to_frame("answers").assign(
        rank=counts.groupby("gender").rank(method="min", ascending=False),
        share=counts / counts.groupby("gender").transform("sum"),
    )
    expected = table.reset_index(names=["value", "reaction"]).query("rank <= 5")
    expected = expected.sort_values(["value", "rank", "reaction"])
    actual = demo.query("top_reactions_by_group", word="evening")
    assert_rows_equal(actual, expected, "value rank reaction answers share")


@pytest.mark.parametrize("word", ["cold", "fish"])
def test_reaction_types_matches_resource_files(demo, pairs, word):
    expected = select_top(pairs[pairs["stimulus"] == word], "answers", ["reaction"], top=None)
    assert expected["relations"].map(len).any()
    assert_rows_equal(demo.query("reaction_types", word=word), expected, "reaction answers ngram_frequency relations")


@pytest.mark.parametrize("relation", ["antonym", "hypernym", "hyponym"])
def test_related_pairs_matches_resource_files(demo, pairs, relation):
    related = pairs[[relation in relations for relations in pairs["relations"]]]
    expected = select_top(related, "forward", ["stimulus", "reaction"])
    assert_rows_equal(demo.query("related_pairs", relation=relation), expected, "stimulus reaction answers forward")


def test_syntagmatic_pairs_matches_resource_files(demo, pairs):
    expected = select_top(pairs.query("ngram_frequency > 0"), "forward", ["stimulus", "reaction"], top=None)
    actual = demo.query("syntagmatic_pairs", top=len(pairs))
    assert_rows_equal(actual, expected, "stimulus reaction forward ngram_frequency")


def test_shortest_path_matches_networkx(demo, graph):
    paths = sorted(nx.all_shortest_paths(graph, "trout", "exam"))
    expected = pd.DataFrame({"steps": len(paths[0]) - 1, "chain": sorted(" → ".join(path) for path in paths)})
    assert_rows_equal(demo.query("shortest_path", source="trout", target="exam", top=1000), expected, "steps chain")


def test_ego_network_matches_networkx(demo, pairs):
    frequent_pairs = pairs.query("answers >= 2")
    words = list(nx.ego_graph(nx.from_pandas_edgelist(frequent_pairs, "stimulus", "reaction"), "cat"))
    expected = frequent_pairs[frequent_pairs["stimulus"].isin(words) & frequent_pairs["reaction"].isin(words)]
    expected = expected.sort_values(["stimulus", "reaction"])
    assert_rows_equal(demo.query("ego_network", word="cat"), expected, "stimulus reaction answers forward")


def test_linked_words_matches_the_counts_in_both_directions(demo, pairs):
    links = pairs[(pairs["stimulus"] == "cat") != (pairs["reaction"] == "cat")]
    words = links["stimulus"].where(links["reaction"] == "cat", links["reaction"]).rename("word")
    expected = (
        links.groupby(words)["answers"].sum().reset_index().sort_values(["answers", "word"], ascending=[False, True])
    )
    assert_rows_equal(demo.query("linked_words", word="cat", top=1000), expected, "word answers")


def test_degree_distribution_matches_networkx(demo, graph):
    histogram = pd.Series(dict(graph.in_degree)).value_counts().sort_index()
    expected = histogram.to_frame("words").reset_index(names="in_degree").query("in_degree >= 2")
    assert_rows_equal(demo.query("degree_distribution", min_degree=2), expected, "in_degree words")


def test_hubs_matches_networkx(demo, graph):
    hub_scores, authority_scores = nx.hits(graph, tol=1e-12)
    table = pd.DataFrame(
        {
            "in_degree": dict(graph.in_degree),
            "out_degree": dict(graph.out_degree),
            "pagerank": nx.pagerank(graph, tol=1e-13, max_iter=1000),
            "hub": hub_scores,
            "authority": authority_scores,
        }
    )
    expected = select_top(table.reset_index(names="word"), "in_degree", ["word"])
    assert_rows_equal(demo.query("hubs"), expected, "word in_degree out_degree pagerank hub authority")


def test_degree_fits_matches_a_fit_of_networkx_degrees(demo, graph):
    rows = []
    for kind, view in [("in", graph.in_degree), ("out", graph.out_degree), ("total", graph.to_undirected().degree)]:
        fit = fit_power_law(pd.Series(dict(view)).sort_index().to_numpy(), seed=0)
        rows.append({"degree": kind, **fit.to_row()})
    assert_rows_equal(demo.query("degree_fits"), pd.DataFrame(rows), "degree alpha xmin n_tail ks p_value verdict")


def test_community_members_matches_computed_communities(demo, graph):
    communities = demo.communities(words=True).set_index("word")["community"]
    members = communities[communities == communities["doctor"]].reset_index()
    members["strength"] = members["word"].map(dict(graph.degree(weight="weight")))
    expected = select_top(members, "strength", ["word"])
    assert_rows_equal(demo.query("community_members", word="doctor"), expected, "word strength community")


def test_word_clusters_matches_computed_tree(demo, tree_levels, clusters):
    rounds = {threshold: index + 1 for index, threshold in enumerate(demo.sibling_tree().thresholds)}
    ancestors = clusters[clusters["cluster"].isin(tree_levels.query("word == 'trout'")["cluster"])]
    expected = ancestors.assign(round=ancestors["threshold"].map(rounds)).sort_values("round")
    assert_rows_equal(demo.query("word_clusters", word="trout"), expected, "cluster round threshold size label")


def test_clusters_at_matches_computed_tree(demo, tree_levels, clusters):
    for threshold, level in tree_levels.groupby("threshold"):
        table = clusters[clusters["cluster"].isin(level["cluster"])].rename(columns={"threshold": "formed_at"})
        expected = select_top(table, "size", ["cluster"], top=None)
        actual = demo.query("clusters_at", threshold=threshold, top=1000)
        assert_rows_equal(actual, expected, "cluster size formed_at label")


def test_cluster_members_matches_computed_tree(demo, tree_levels, answers):
    for _, level in tree_levels.groupby("threshold"):
        largest_cluster = level["cluster"].value_counts().idxmax()
        members = level[level["cluster"] == largest_cluster]
        members = members.assign(occurrences=members["word"].map(count_occurrences(answers)))
        expected = select_top(members, "occurrences", ["word"], top=None)
        assert_rows_equal(demo.query("cluster_members", cluster=largest_cluster), expected, "word occurrences")


@pytest.fixture(scope="module")
def refitted_neighbours(answers, tmp_path_factory):
    """The neighbours of `cell` in two models, fitted on a graph that stores no neighbours."""
    with assocnet.build(answers, tmp_path_factory.mktemp("load") / "a.db", only="load") as network:
        return {
            "all": network.neighbours("cell"),
            "specialization=medicine": network.where(specialization="medicine").neighbours("cell"),
        }


@pytest.mark.parametrize("model", ["all", "specialization=medicine"])
def test_neighbours_matches_a_new_fit(demo, refitted_neighbours, model):
    actual = demo.query("neighbours", word="cell", model=model)
    assert_rows_equal(actual, refitted_neighbours[model], "word rank cosine stability", COSINE_TOLERANCE)


def test_neighbours_only_in_matches_a_new_fit(demo, refitted_neighbours):
    group_neighbours = refitted_neighbours["specialization=medicine"]
    expected = group_neighbours[~group_neighbours["word"].isin(refitted_neighbours["all"]["word"])]
    actual = demo.query("neighbours_only_in", word="cell", model="specialization=medicine")
    assert_rows_equal(actual, expected, "word rank cosine stability", COSINE_TOLERANCE)


def test_models_matches_each_words_neighbours(answers):
    study = answers[answers["stimulus"].isin(["doctor", "nurse", "hospital"])]
    rows = []
    with assocnet.build(study, stability_resamples=3, only="neighbours", slices="gender=male") as network:
        for model, selection in [("all", network), ("gender=male", network.where(gender="male"))]:
            table = pd.concat([selection.neighbours(word) for word in selection.vectors().index])
            rows.append({"model": model, "edges": len(table), "mean_stability": table["stability"].mean()})
        assert_rows_equal(network.query("models"), pd.DataFrame(rows), "model edges mean_stability")


@pytest.mark.slow
def test_cooccurrences_matches_the_analysis_after_a_default_build_and_an_import(db):
    sea = simulate_lists()
    answers = pd.concat([sea, sea.head(200).assign(stimulus="lake")])
    with assocnet.build(answers, db) as network:
        get_rows("import", "more", "--triples", write_file("more.csv", "sea,wave,0.5\n"), "--db", db)
        for stimulus in ("sea", "lake"):
            expected = network.count_cooccurrences(stimulus).query("respondents >= 2")
            expected = expected.sort_values(
                ["respondents", "jaccard", "reaction", "other"], ascending=[False, False, True, True]
            )
            actual = network.query("cooccurrences", word=stimulus, top=1000)
            assert_rows_equal(actual, expected, "reaction other respondents jaccard")


@pytest.mark.slow
def test_list_links_matches_the_export_after_a_build_and_an_import(db):
    sea = simulate_lists().assign(weight="heavy")  # an attribute of another type than the edges' weight
    answers = pd.concat([sea, sea.head(200).assign(stimulus="lake"), sea.head(8).assign(stimulus="pond")])
    with assocnet.build(answers, db, only="load", estimators="tmfg,random-walk", attribute="weight") as network:
        get_rows("import", "more", "--triples", write_file("more.csv", "sea,wave,0.5\n"), "--db", db)
        for stimulus in ("sea", "lake"):
            tables = []
            for estimator in ("random-walk", "tmfg"):
                network.export("edges.parquet", stimulus=stimulus, estimator=estimator, force=True)
                tables.append(pd.read_parquet("edges.parquet").assign(estimator=estimator))
            actual = network.query("list_links", stimulus=stimulus, top=1000)
            assert_rows_equal(actual, pd.concat(tables), "estimator word other weight")
        assert network.query("list_links", stimulus="pond").empty


@pytest.fixture(scope="module", params=["embedded", "neo4j"])
def stored_themes(request, tmp_path_factory):
    """The rows of the theme queries after a default build and an import, and the themes of an analysis."""
    directory = tmp_path_factory.mktemp("themes")
    db = directory / "themes.db" if request.param == "embedded" else request.getfixturevalue("server")
    if request.param == "neo4j":
        request.getfixturevalue("admin")("MATCH (n) DETACH DELETE n")
    answers = pd.concat([simulate_themes(3), simulate_themes(2, seed=1).assign(stimulus="other")])
    with assocnet.build(answers, directory / "load.db", only="load") as network:
        expected = network.map_themes()
    with assocnet.build(answers, db) as network:
        get_rows("import", "more", "--triples", write_file(directory / "more.csv", "aax,abx,0.5\n"), "--db", db)
        pd.testing.assert_frame_equal(network.find_themes(), expected.table)
        return {
            "table": expected.table.rename(columns={"count": "answers"}),
            "summary": expected.summary,
            "themes": network.query("themes", stimulus="topic"),
            "theme_members": network.query("theme_members", stimulus="topic", theme=2),
            "word_themes": network.query("word_themes", word="abx"),
        }


def test_themes_matches_the_analysis(stored_themes):
    expected = stored_themes["summary"].query("stimulus == 'topic'")
    assert_rows_equal(stored_themes["themes"], expected, "theme label share reactions answers")


def test_theme_members_matches_the_analysis(stored_themes):
    expected = stored_themes["table"].query("stimulus == 'topic' and theme == 2")
    assert_rows_equal(stored_themes["theme_members"], expected, "reaction answers stability")


def test_word_themes_matches_the_analysis(stored_themes):
    expected = stored_themes["table"].query("reaction == 'abx'")
    assert_rows_equal(stored_themes["word_themes"], expected, "stimulus theme label answers stability")


def test_substitutes_matches_imported_judgements(db):
    columns = ["player", "first", "second", "answer", "choice"]
    judgements = pd.DataFrame(
        [
            ("1", "cat", "dog", "cat", "cat"),
            ("2", "cat", "dog", "cat", "dog"),
            ("1", "cat", "dog", "dog", "dog"),
            ("1", "bone", "cat", "cat", "cat"),
            ("1", "bone", "cat", "bone", "cat"),
            ("1", "dog", "milk", "dog", "dog"),
        ],
        columns=columns,
    ).assign(time="2026-01-01T00:00:00+00:00", kind="given")
    # An item is identified by its pair and its sentences, so each answer needs a different sentence.
    judgements["sentences"] = [f'[["The ", " is in room {index}."]]' for index in judgements["answer"].factorize()[0]]
    judgements.to_csv("judgements.csv", index=False)
    get_rows("cloze", "import", "judgements.csv", "--store", "cloze.sqlite")
    with assocnet.build(write_file("a.csv", SMALL_STUDY), db, only="cloze", cloze="cloze.sqlite") as network:
        actual = network.query("substitutes", word="cat")
    # Accuracy is the mean over a pair's two words: (0/1 + 1/1) / 2 and (1/2 + 1/1) / 2.
    expected = pd.DataFrame({"word": ["bone", "dog"], "judge": "people", "accuracy": [0.5, 0.75], "trials": [2, 3]})
    assert_rows_equal(actual, expected, "word judge accuracy trials")
