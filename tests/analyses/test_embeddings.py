import gzip
import struct

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analytics.embeddings import overlap
from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.loaders.resources import word2vec
from assocnet.simulated import simulate
from tests.helpers import get_address, get_error_message, get_rows


def test_small_group_is_shrunk_and_single_respondent_is_rejected(demo):
    pooled = set(demo.neighbours("doctor")["word"])
    small_group = demo.where(location="omsk", gender="male", age=(18, 20))
    shrunk, alone = (set(small_group.neighbours("doctor", alone=alone, resamples=0)["word"]) for alone in (False, True))
    assert len(shrunk & pooled) >= 9 > len(alone & pooled)
    oldest = demo.answers()["age"].max()
    assert "1 respondents and 40 answers" in get_error_message(
        "neighbours", "doctor", "--where", f"age={oldest}", "--db", get_address(demo)
    )


def test_group_neighbours_differ_only_for_simulated_effect(demo):
    planted, control = (demo.neighbours("cell", by=by).iloc[0] for by in ("specialization", "location"))
    assert planted.overlap < planted.random_overlap - 0.2
    assert planted.p_value == 1 / 1000
    assert control.p_value > 0.05
    assert planted.respondents == (simulate()["stimulus"] == "cell").sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_large", "options", "expected"),
    [(False, {}, 4), (True, {}, 1), (True, {"alone": True}, 4), (True, {"resamples": 6}, 6)],
)
def test_only_large_groups_that_borrow_get_one_random_grouping(is_large, options, expected, demo, monkeypatch):
    split_counts = []
    monkeypatch.setattr(overlap, "_compute_random_overlaps", lambda *values: split_counts.append(values[-1]) or [1])
    if is_large:
        monkeypatch.setattr(overlap, "_LARGE_ANSWER_COUNT", 1000)
    demo.neighbours("cell", by="gender", permutations=19, **options)
    assert split_counts == [expected]


def test_group_lists_of_an_earlier_method_are_fitted_again(demo, monkeypatch):
    stored = demo.neighbours("cell", by="gender", permutations=19)
    monkeypatch.setattr("assocnet.graph.migrations.GROUP_MODEL_MARKER", {"group_model_method": "a later one"})
    monkeypatch.setattr("assocnet.analyses.similarity.neighbour_groups.read_neighbours", pytest.fail)
    pd.testing.assert_frame_equal(demo.neighbours("cell", by="gender", permutations=19), stored)


def test_groups_without_ids_are_tested_only_on_answers_of_different_people():
    answers = simulate(60)[["stimulus", "reaction", "gender"]]
    answers = answers[answers["stimulus"].isin(answers["stimulus"].value_counts().index[:30])]
    word = answers["stimulus"].mode()[0]
    options = {"by": "gender", "resamples": 0, "permutations": 19, "allow_few_stimuli": True}
    with assocnet.build(answers, "a.db", attribute="gender", only="load") as network:
        unstated, stated = (network.neighbours(word, one_answer_each=flag, **options) for flag in (None, True))
    assert unstated["p_value"].isna().all()
    assert "were not tested. This study has neither respondent ids nor positions" in unstated.attrs["note"]
    assert stated["respondents"][0] == (answers["stimulus"] == word).sum()
    repeated = pd.concat([answers.assign(position=position) for position in (1, 2, 3)])
    with assocnet.build(repeated, "b.db", attribute="gender", only="load") as network:
        table = network.neighbours(word, **options)
    assert table["respondents"][0] == stated["respondents"][0]
    assert table["p_value"].notna().all()


def parse_word2vec(name):
    """Parse the format that word2vec.c writes."""
    with (gzip.open if name.endswith(".gz") else open)(name, "rb") as file:
        word_count, dimensions = map(int, file.readline().split())
        vectors = {}
        for _ in range(word_count):
            word = b"".join(iter(lambda: file.read(1), b" ")).decode()
            if ".bin" in name:
                vectors[word] = struct.unpack(f"<{dimensions}fx", file.read(4 * dimensions + 1))
            else:
                vectors[word] = [float(value) for value in file.readline().split()]
        assert file.read() == b""
    return pd.DataFrame(vectors).T


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz"])
def test_exported_vectors_follow_the_word2vec_format(name, demo, tmp_path):
    get_rows("vectors", name, "--db", get_address(demo))
    parsed = parse_word2vec(name)
    expected = demo.vectors()
    np.testing.assert_allclose(parsed.loc[expected.index], expected, atol=1e-6)
    cosines = (parsed @ parsed.loc["doctor"] / np.linalg.norm(parsed, axis=1)).drop("doctor")
    assert cosines.nlargest(10).index.tolist() == demo.neighbours("doctor")["word"].tolist()
    words, vectors = word2vec.read_vectors(tmp_path / name)
    np.testing.assert_allclose(normalise_rows(vectors), normalise_rows(expected.loc[words].to_numpy()), atol=1e-6)


def test_build_stores_neighbours_of_configured_method():
    with assocnet.build(simulate(), only="neighbours", method="katz", slices="none", stability_resamples=2) as network:
        stored = network.query("neighbours", word="doctor")["word"].tolist()
        assert stored == network.neighbours("doctor", method="katz", resamples=0)["word"].tolist()
        assert stored != network.neighbours("doctor", method="default")["word"].tolist()


def test_stored_group_neighbours_equal_computed_ones(demo):
    assert "gender=female" in demo.models
    stored = demo.neighbours("cell", by="gender")
    with assocnet.build(simulate(), only="load") as network:
        computed = network.neighbours("cell", by="gender")
    pd.testing.assert_frame_equal(stored, computed, check_dtype=False)


@pytest.mark.parametrize("where", [{}, {"gender": "female"}])
def test_stored_neighbours_equal_computed_ones(where, demo):
    with assocnet.build(simulate(), only="load") as unanalysed:
        pd.testing.assert_frame_equal(
            unanalysed.where(**where).neighbours("work"), demo.where(**where).neighbours("work"), atol=1e-5
        )


def test_stability_is_lower_for_shuffled_reactions(demo):
    study = simulate()
    study["reaction"] = np.random.default_rng(0).permutation(study["reaction"])
    with assocnet.build(study, only="neighbours", slices="none") as noise:
        real, random = (network.query("models").set_index("model").mean_stability["all"] for network in (demo, noise))
    assert real > random + 0.25


def test_zero_resamples_omit_stability_and_keep_the_list(demo):
    table = demo.neighbours("doctor", resamples=0)
    assert table["stability"].isna().all()
    assert table["word"].tolist() == demo.neighbours("doctor")["word"].tolist()
    assert not demo.neighbours("doctor").attrs["note"]


def test_list_with_one_respondent_of_the_group_is_noted_as_borrowed():
    study = simulate(150)
    is_removed = (study["gender"] == "male") & study[["stimulus", "reaction"]].eq("doctor").any(axis=1)
    is_removed[is_removed.idxmax()] = False
    with assocnet.build(study[~is_removed], only="load") as network:
        table = network.where(gender="male").neighbours("doctor")
        assert table["stability"].max() <= 0.99
        assert "come mostly from the other respondents" in table.attrs["note"]
        assert "other respondents" not in network.where(gender="female").neighbours("doctor").attrs["note"]
