import numpy as np
import pandas as pd
import pytest

from tests.helpers import read_answers

WORDS = ["sun", "moon", "star", "sky", "rain", "snow", "wind", "leaf"]
COLUMNS = ["respondent", "stimulus", "occasion", "position", "reaction"]


def simulate_waves(answer_count):
    rng = np.random.default_rng(0)
    rows = [
        (f"p{person}", stimulus, wave, position, word)
        for person in range(30)
        for wave in ("after", "before")
        for stimulus in ("work", "home")
        for position, word in enumerate(rng.choice(WORDS, answer_count, replace=False).tolist(), 1)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def list_rows(table):
    return sorted(table.itertuples(index=False, name=None))


@pytest.mark.parametrize("answer_count", [1, 3])
@pytest.mark.parametrize("name", ["wave", "season"])
@pytest.mark.parametrize("has_positions", [False, True])
def test_positions_restart_in_each_wave(answer_count, name, has_positions):
    study = simulate_waves(answer_count).rename(columns={"occasion": name})
    table = study if has_positions else study.drop(columns="position")
    expected = study.assign(list_number=1 + (study[name] == "before"))
    assert read_answers(table, columns=" ".join(expected), attribute=name) == list_rows(expected)


def test_wave_with_dropouts_is_known_by_its_name():
    study = simulate_waves(2).query("occasion == 'after' or respondent < 'p2'")
    table = study.drop(columns="position")
    assert read_answers(table, columns=" ".join(COLUMNS), attribute="occasion") == list_rows(study)


def test_attribute_of_single_answers_does_not_restart_positions():
    study = simulate_waves(2).query("occasion == 'after'").drop(columns="occasion")
    study["kind"] = np.random.default_rng(1).choice(["noun", "verb"], len(study))
    assert read_answers(study.drop(columns="position"), columns=" ".join(study), attribute="kind") == list_rows(study)


@pytest.mark.parametrize("has_positions", [False, True])
def test_one_stimulus_with_a_row_for_each_answer(has_positions):
    study = simulate_waves(3).query("occasion == 'after' and stimulus == 'work'").drop(columns="occasion")
    table = study.drop(columns="stimulus").rename(columns={"reaction": "answer"})
    table = table.sample(frac=1, random_state=0) if has_positions else table.drop(columns="position")
    assert read_answers(table, columns=" ".join(study), wide="work=answer") == list_rows(study)
