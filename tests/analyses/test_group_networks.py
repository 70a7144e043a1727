import networkx as nx
import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.simulated import simulate
from benchmarks.group_networks import measure_plainly
from tests.analyses.prose_checks import list_prose_faults
from tests.output.figure_checks import check_figure, read_svg_texts
from validation.group_networks import Scenario, simulate_answers

MEASURES = ["path_length", "clustering", "modularity"]


def simulate_lists(design="independent"):
    """The network of the kind `random` has less clustering than that of the kind `regular`."""
    answers = simulate_answers(Scenario((60, 60), design=design, rewired_share=0.8), np.random.default_rng(0))
    answers = answers[answers["position"] <= 10]
    columns = {
        "respondent": "p" + answers["person"].astype(str),
        "stimulus": "animals",
        "reaction": "word" + answers["reaction"].astype(str),
        "position": answers["position"],
        "kind": answers["group"].map({0: "regular", 1: "random"}),
        "site": np.where(answers["person"] < 2, "tiny", np.where(answers["person"] % 3, "large", "medium")),
        "age": 20 + answers["person"] % 40,
    }
    return pd.DataFrame(columns)


def build_study(answers, db):
    return assocnet.build(answers, db, attribute={name: name for name in ("kind", "site", "age")}, only="load")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with build_study(simulate_lists(), tmp_path_factory.mktemp("lists") / "study.db") as network:
        yield network


@pytest.fixture(scope="module")
def result(network):
    return network.network_comparison("kind", permutations=99)


def test_planted_difference_is_found_and_described(result):
    row = result.differences.set_index("measure").loc["clustering"]
    assert (row["group"], row["other_group"], row["p_value"]) == ("regular", "random", 0.01)
    assert 0 < row["low"] < row["difference"] < row["high"]
    assert result.findings[0].startswith("The networks of “animals” differed by kind in")
    assert "for “regular” against" in result.findings[1]
    assert list_prose_faults(result) == []


def test_values_are_those_of_each_group_alone_if_sizes_and_words_are_equal(network, result):
    for group, rows in result.table.groupby("group"):
        expected = network.where(kind=group).network(stimulus="animals", random=0).iloc[0]
        assert rows["value"][:3].tolist() == pytest.approx(expected[MEASURES].tolist())
        assert (result.edges["group"] == group).sum() == expected["edges"]


def test_association_networks_are_on_shared_words(tmp_path):
    answers = simulate(20, each=114)
    answers = answers.assign(kind=np.where(answers["respondent"].factorize()[0] % 2, "odd", "even"))
    with assocnet.build(answers, tmp_path / "study.db", attribute={"kind": "kind"}, only="load") as network:
        table = network.compare_networks("kind", permutations=1).set_index("group")
        answers = network.answers().astype({"stimulus": str, "reaction": str}).query("stimulus != reaction")
    graphs = {kind: nx.Graph(rows[["stimulus", "reaction"]].values.tolist()) for kind, rows in answers.groupby("kind")}
    for kind, graph in graphs.items():
        expected = measure_plainly(graph.subgraph(set(graphs["odd"]) & set(graphs["even"])))
        assert table.loc[kind, "value"].tolist()[:2] == pytest.approx(expected[:2])


def test_row_order_does_not_matter_for_unequal_stratified_groups(network, tmp_path):
    options = {"stratify": ["kind"], "permutations": 9, "estimator": "random-walk"}
    with build_study(simulate_lists().sample(frac=1, random_state=0), tmp_path / "study.db") as shuffled:
        pd.testing.assert_frame_equal(*(item.compare_networks("site", **options) for item in (network, shuffled)))


def test_repeated_measure_is_paired(tmp_path):
    with build_study(simulate_lists("paired"), tmp_path / "study.db") as network:
        result = network.network_comparison("kind", permutations=19, paired=True)
    assert "by kind within respondents" in result.findings[0]
    assert result.sizes["sample"].tolist() == [60, 60]
    assert result.differences.set_index("measure")["p_value"]["clustering"] == 0.05


@pytest.mark.slow
def test_figure_has_each_word_at_one_position_in_both_panels(result):
    figure = check_figure(result.plot, ["word", "animals", "kind", "regular", "random"])
    labels = pd.DataFrame([(text.get_text(), *text.get_position()) for text in figure.axes[0].texts])
    shifts = labels[labels[0].str.startswith("word")].groupby(0).agg(np.ptp).round(6)
    assert len(shifts) > 30
    assert shifts.drop_duplicates().to_numpy().tolist() == [[pytest.approx(243, abs=1), 0]]


def test_file_has_no_network_of_a_small_or_a_complementary_group(network, tmp_path):
    result = network.network_comparison("site", permutations=9, estimator="random-walk")
    assert set(result.edges["group"]) == {"large", "medium"}
    file_result = result._get_file_result(None)
    assert set(file_result.edges["group"]) == {"large"}
    assert file_result.sizes["respondents"].isna().all()
    pd.testing.assert_frame_equal(file_result.table, result.table)
    result.plot(tmp_path / "figure.svg")
    texts = read_svg_texts((tmp_path / "figure.svg").read_text("utf-8"))
    assert [texts.count(name) for name in ("large", "medium", "tiny")] == [2, 1, 0]  # a heading, and a legend entry


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "age"}, "Give ranges"), ({"by": "kind", "min_count": 99}, "no links among the words")],
)
def test_unusable_groups_are_refused(network, options, message):
    with pytest.raises(assocnet.InputError, match=message):
        network.compare_networks(**options)


def test_study_of_a_few_stimuli_asks_for_one(tmp_path):
    answers = pd.concat([simulate_lists(), simulate_lists().assign(stimulus="tools")])
    with build_study(answers, tmp_path / "study.db") as network:
        with pytest.raises(assocnet.InputError, match="lists of one stimulus with `stimulus=`"):
            network.compare_networks("kind")
        assert network.compare_networks("kind", stimulus="Tools", permutations=1).attrs["answers"] == 1200
