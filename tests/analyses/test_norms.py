"""Norms of simulated studies with several answers a person, and the check values of real data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import assocnet
from assocnet import simulated
from assocnet.analyses.answers import norms
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from tests.helpers import POLITICS, get_address, get_error_message, get_rows, write_file

RESOURCES = {name: simulated.SETTINGS[name] for name in ("ngrams", "thesaurus")}


@pytest.fixture(scope="module")
def answers():
    """Each person has three answers to each of their stimuli, some of them repeated."""
    first = simulated.simulate(respondents=90, each=30)[["respondent", "gender", "stimulus", "reaction"]]
    rng = np.random.default_rng(0)
    tables = [
        first.assign(position=position, reaction=first.groupby("stimulus")["reaction"].transform(rng.permutation))
        for position in (1, 2, 3)
    ]
    tables[2].loc[::7, "reaction"] += " late"  # words that no earlier position has
    return pd.concat(tables, ignore_index=True)


@pytest.fixture(scope="module")
def study(answers, tmp_path_factory):
    with assocnet.build(answers, tmp_path_factory.mktemp("norms") / "all.db", only="types", **RESOURCES) as network:
        yield network


@pytest.fixture(scope="module")
def first_answers(answers, tmp_path_factory):
    path = tmp_path_factory.mktemp("norms") / "first.db"
    with assocnet.build(answers, path, only="types", positions=1, **RESOURCES) as network:
        yield network


@pytest.mark.slow
@pytest.mark.parametrize("reverse", [False, True])
def test_queried_words_agree_with_the_full_table(db, reverse, monkeypatch):
    monkeypatch.setattr(norms, "_MAX_QUERIED_ANSWER_SHARE", 1)
    rng = np.random.default_rng(0)
    choices = {"respondent": [*"123456", ""], "stimulus": ["cat", "dog", "owl"], "reaction": ["cat", "dog", "fur"]}
    frame = pd.DataFrame({name: rng.choice(values, 40) for name, values in choices.items()})
    with assocnet.build(frame, db, only="load") as network:
        queried = network.norms("cat", "dog", reverse=reverse, top=2)
        assert not network._manager.snapshot.has_responses(())
        single = network.norms("cat", reverse=reverse, top=1)
        table = network.norms(reverse=reverse, top=2)
    expected = table[table["reaction" if reverse else "stimulus"].isin(["cat", "dog"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(queried, expected)
    pd.testing.assert_frame_equal(single, expected.head(1))
    assert (queried["respondents"] < queried["count"]).any()


def test_word_that_is_only_a_reaction_has_an_empty_forward_table(study):
    with assocnet.open(get_address(study)) as network:
        neighbourhood = network.neighbourhood(next(word for word in study.reactions()["reaction"] if "late" in word))
    assert neighbourhood.forward.empty
    assert list(neighbourhood.forward)[1:] == list(neighbourhood.backward)[1:]


def test_reverse_norms_are_ordered_by_strength():
    source = write_file("a.csv", "cue,response,count,asked\ncat,pet,30,200\ndog,pet,20,100\nowl,pet,40,200\n")
    with assocnet.build(source, only="load") as network:
        network.export("reverse.csv", "reverse")
        tables = [
            network.norms("pet", reverse=True),
            network.norms(reverse=True),
            network.neighbourhood("pet").backward,
            network.query("evoked_by", word="pet"),
            pd.read_csv("reverse.csv"),
        ]
        assert network.norms("pet", reverse=True, top=2)["stimulus"].tolist() == ["owl", "dog"]
    assert [table["stimulus"].tolist() for table in tables] == [["owl", "dog", "cat"]] * 5


@pytest.mark.parametrize(
    "analyse",
    [
        pytest.param(lambda net: net.norms(), id="norms"),
        pytest.param(lambda net: net.norms("doctor", by="gender"), id="norms by"),
        pytest.param(lambda net: net.where(gender="female").norms("doctor"), id="norms where"),
        pytest.param(lambda net: net.stimuli(by="gender"), id="stimuli"),
        pytest.param(lambda net: net.reactions(), id="reactions"),
        pytest.param(lambda net: net.status().drop(columns=["build_id", "finished_at"]), id="status"),
        pytest.param(lambda net: net.answers(), id="answers"),
        pytest.param(lambda net: net.hubs(), id="hubs"),
        pytest.param(lambda net: net.types().drop(columns="group"), id="types"),
        pytest.param(lambda net: net.compare("gender", permutations=19), id="compare"),
        pytest.param(lambda net: net.vectors(), id="vectors"),
        pytest.param(lambda net: net.where(gender="female").vectors(), id="group vectors"),
    ],
)
def test_selected_position_equals_a_build_with_positions(study, first_answers, analyse):
    pd.testing.assert_frame_equal(analyse(study.where(position=1)), analyse(first_answers), atol=1e-4)


def test_positions_are_not_a_group_so_an_export_withholds_nothing(study, first_answers):
    get_rows("export", "a.csv", "--min-group", "1000", "--where", "position=1", "--db", get_address(study))
    first_answers.export("b.csv")
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


def test_range_of_positions(study, answers):
    (status,) = get_rows("status", "--where", "position=2..3", "--db", get_address(study))
    assert status["answers"] == (answers["position"] > 1).sum()
    assert "runs from 1 to 3" in get_error_message("norms", "--where", "position=4", "--db", get_address(study))


@pytest.mark.parametrize(
    ("text", "message"),
    [("cue,response,count\ncat,dog,3\n", "aggregated counts"), ("cue,response\ncat,dog\n", "can't order")],
)
def test_position_needs_ordered_answers(text, message):
    source = write_file("a.csv", text)
    with assocnet.build(source, only="load") as network, pytest.raises(assocnet.InputError, match=message):
        network.where(position=1)


def test_groups_are_compared_at_the_smaller_number_of_answers(study):
    table = study.stimuli(by="gender")
    assert table["sample_size"].equals(table.groupby("stimulus")["answers"].transform("min"))
    observed = pd.concat([study.where(gender=name).stimuli().assign(group=name) for name in ("female", "male")])
    merged = table.merge(observed, on=["group", "stimulus", "answers"], suffixes=("", "_observed"))
    is_smaller = merged["answers"] == merged["sample_size"]
    for name in ("reactions", "entropy_bits"):
        assert np.isclose(merged[name], merged[f"{name}_observed"]).tolist() == is_smaller.tolist()
    table = study.stimuli(by="gender", sample_size=30)
    assert table["entropy_bits"].isna().equals(table["answers"] < 30)


def test_coverage_of_a_group_counts_the_stimuli_of_all_groups():
    rows = [("1", "male", "cat", "dog"), ("2", "female", "cat", "dog"), ("2", "female", "dog", "bone")]
    frame = pd.DataFrame(rows, columns=["respondent", "gender", "stimulus", "reaction"])
    with assocnet.build(frame, only="load") as network:
        assert network.stimuli("cat", by="gender", min_group=1)["coverage"].tolist() == [1, 1]


def test_politics_survey_has_the_check_values(data):
    with assocnet.build(data / "politics-survey/qualtrics.csv", only="load", **POLITICS) as network:
        poor = network.norms("welfare").iloc[0]
        table = network.stimuli("democrat", by="party", sample_size=521).set_index("group")
        observed = network.where(party="democrat").stimuli("democrat")
        counts = network.where(party="democrat").norms("democrat")["count"]
    assert (poor["reaction"], poor["respondents"], poor["respondent_share"]) == ("poor", 576, 576 / 1053)
    assert poor["forward"] == pytest.approx(0.047, abs=0.0005)
    assert observed["entropy_bits"].item() == pytest.approx(9.00, abs=0.005)
    assert table["entropy_bits"]["other party (please specify)"] == pytest.approx(8.30, abs=0.005)
    samples = np.random.default_rng(0).multivariate_hypergeometric(counts.to_numpy(), 521, size=500)
    entropies = entropy(samples, base=2, axis=1)
    assert table["entropy_bits"]["democrat"] == pytest.approx(entropies.mean(), abs=0.01)
    assert table["entropy_bits"]["democrat"] == pytest.approx(7.82, abs=entropies.std())


def test_usf_has_the_check_values(usf):
    table = usf.stimuli()
    assert table["share_once"].mean() == pytest.approx(0.181, abs=0.0005)
    assert table["entropy_bits"].mean() == pytest.approx(3.86, abs=0.005)


def test_eat_has_no_omitted_singletons(data):
    counts = load_study(sorted((data / "eat").iterdir()), ReadOptions()).counts
    assert (counts.asked > counts.answers).any()
    assert not counts.omitted_singletons.any()
