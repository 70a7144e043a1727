"""`salience` on real lists, on messy ones, and by group."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assocnet
from tests.analyses.prose_checks import list_prose_faults
from tests.output.figure_checks import check_figure, read_svg_texts

COLUMNS = ["respondent", "stimulus", "reaction", "position"]


def get_salience(network, **options):
    return dict(network.compute_salience(**options)[["reaction", "smiths_s"]].values)


def simulate_groups():
    """The 20 `small` people and the 100 `large` ones differ in one word for `sea`, and only in list length for `sky`.

    Two people are in a third group. Half of the others are at each `site`.
    """
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, 21) ** 1.5
    rows = []
    for person, group in enumerate(["small"] * 20 + ["large"] * 100 + ["tiny"] * 2):
        for stimulus, length in [("sea", 4), ("sky", 2 if group == "small" else 9)]:
            words = rng.choice([*"abcdefghijklmnopqrst"], length, False, weights / weights.sum()).tolist()
            words = [f"{word}x" for word in words]
            if stimulus == "sea" and group == "small" and person % 3:
                words[0] = "storm"
            rows += [(person, stimulus, word, index, group, "uv"[person % 2]) for index, word in enumerate(words, 1)]
    return pd.DataFrame(rows, columns=[*COLUMNS, "cohort", "site"]).eval("age = 18 + respondent // 2")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    db = tmp_path_factory.mktemp("salience") / "study.db"
    with assocnet.build(simulate_groups(), db, only="load", attribute=["cohort", "site", "age"]) as built:
        yield built


def test_first_lists_of_animals_have_the_values_of_anthrotools(data):
    table = pd.read_csv(data / "fluency/snafu_sample.csv.gz").query("category == 'animals'")
    table = table[["id", "category", "item", "listnum"]].set_axis([*COLUMNS[:3], "list_number"], axis=1)
    with assocnet.build(table, only="load") as fluency:
        first = fluency.where(list_rank=1).compute_salience("animals", top=4)
        with pytest.raises(assocnet.InputError, match="list_rank selects the earliest lists"):
            fluency.where(list_rank=2)
    assert first["reaction"].tolist() == ["cat", "dog", "lion", "tiger"]
    assert first["smiths_s"].round(4).tolist() == [0.8653, 0.8614, 0.6067, 0.5423]
    assert (first["sample"] == 82).all()


def test_gaps_are_closed_ties_share_a_rank_and_a_repeat_counts_in_the_length():
    lists = [
        [("wave", 1), ("", 2), ("salt", 3)],
        [("wave", 1), ("salt", 2), ("sand", 2)],
        [("salt", 1), ("wave", 2), ("salt", 3), ("sand", 4)],
    ]
    rows = [(person, "sea", *answer) for person, answers in enumerate(lists) for answer in answers]
    with assocnet.build(pd.DataFrame(rows, columns=COLUMNS), only="load") as messy:
        assert get_salience(messy) == pytest.approx({"wave": 2.75 / 3, "salt": 2 / 3, "sand": 0.75 / 3})
        assert "gaps or ties" in messy.compute_salience().attrs["note"]


def test_selection_of_positions_must_keep_the_start_of_the_lists(network):
    answers = simulate_groups().query("stimulus == 'sea' and position <= 2")
    expected = ((3 - answers["position"]) / 2).groupby(answers["reaction"]).sum() / 122
    assert get_salience(network.where(position=(1, 2)), stimulus="sea") == pytest.approx(expected.to_dict())
    for position, message in [((2, 4), "omits earlier answers"), ([1, 3], "omits earlier answers"), (1, "one answer")]:
        with pytest.raises(assocnet.InputError, match=message):
            network.where(position=position).compute_salience()


def test_answers_without_respondents_are_refused():
    table = pd.DataFrame({"stimulus": "sea", "reaction": ["wave", "salt", "wave"]})
    with assocnet.build(table, only="load") as anonymous, pytest.raises(assocnet.InputError, match="no respondent ids"):
        anonymous.compute_salience()


@pytest.mark.parametrize("stratify", [(), "site"])
def test_planted_word_differs_and_shorter_lists_do_not(network, stratify):
    result = network.salience(by="cohort", stratify=stratify, top=1)
    discoveries = result.differences.query("q_value <= 0.05")
    assert discoveries.iloc[0][["stimulus", "reaction", "salient_group"]].tolist() == ["sea", "storm", "small"]
    assert "sky" not in set(discoveries["stimulus"])
    overall = result.overall.set_index("stimulus")
    assert overall["is_cut"].to_dict() == {"sea": False, "sky": True}
    assert overall["p_value"]["sea"] < 0.01 < 0.05 < overall["p_value"]["sky"]
    assert "“storm” (S = .65 in “small” against .00 in “large”" in " ".join(result.findings)
    assert [note for note in result.notes if "shares" in note] == list_prose_faults(result) == []
    assert len(result.table) == 4


def test_group_has_the_values_of_its_selection(network):
    table = network.compute_salience("sky", by="age", groups=["..27", "28.."], permutations=9)
    expected = network.where(cohort="small").compute_salience("sky")
    actual = table.query("group == '..27' and respondents > 0")[expected.columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(actual, expected)
    assert (table.query("respondents == 0")["high"] > 0.1).all()


def test_waves_are_paired_and_a_repeated_word_is_not_left_out():
    rows = [
        (person, "sea", word, position, wave)
        for person in range(12)
        for wave, words in [(1, ["wave", "salt", "wave"]), (2, ["salt", "wave", "sand"])]
        for position, word in enumerate(words, 1)
    ]
    with assocnet.build(pd.DataFrame(rows, columns=[*COLUMNS, "wave"]), only="load", attribute="wave") as panel:
        result = panel.salience(by="wave")
        assert get_salience(panel) == pytest.approx({"wave": 5 / 6, "salt": 5 / 6, "sand": 1 / 6})
    assert "by wave within respondents" in result.findings[0]
    assert (result.differences["q_value"] < 0.01).tolist() == [True] * 3
    assert (result.attrs["excluded"], result.attrs["answers"]) == ([], len(rows))


def test_options_that_do_not_apply_are_refused(network):
    with pytest.raises(assocnet.InputError, match="age is a number with many values"):
        network.salience(by="age")
    with pytest.raises(assocnet.InputError, match="needs an attribute"):
        network.salience(stratify="site")
    with pytest.raises(assocnet.InputError, match="Name an attribute"):
        network.salience().get_table("differences")


def test_saved_figure_lacks_the_complementary_cell(network):
    result = network.salience("sea", by="cohort", permutations=999)
    assert set(result.table["group"]) == {"large", "small"}
    result.plot("salience.svg")
    text = " ".join(read_svg_texts(Path("salience.svg").read_text("utf-8")))
    assert "Only large is drawn" in text
    assert "storm" not in text


@pytest.mark.slow
def test_figure_of_several_stimuli_fits(network):
    words = {*simulate_groups()[["stimulus", "reaction"]].to_numpy().flat}
    check_figure(network.salience().plot, words)
