import time
from contextlib import closing
from pathlib import Path

import pytest

import assocnet
from assocnet.studies.collection.design import read_design
from assocnet.studies.collection.questionnaires import Answer, Questionnaires
from tests.helpers import get_error_message, get_rows, run_cli, write_file

SETTINGS = """missing_codes = ["zzz"]
[collect]
stimuli = [
    "Sea", # the first
    "cat",
] # the list
stimuli_per_person = 2
answers = 6
consent = "I agree."
quota_attribute = "group"
quotas = {a = 3}
[[collect.question]]
name = "group"
text = "Group?"
choices = ["a", "b"]
"""


@pytest.fixture
def settings_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_file("assocnet.toml", SETTINGS)


def answer_questionnaire(questionnaires, group, reactions, trial_count=2):
    participant = questionnaires.admit_participant(None)
    state = questionnaires.record_attributes(participant, {"group": group})
    for number in range(1, trial_count + 1):
        for position, reaction in enumerate(reactions, 1):
            questionnaires.record_answer(participant, Answer(number, position, reaction, 1, 2))
        state = questionnaires.finish_trial(participant, number, "no_more" if reactions else "unknown")
    return state


def test_status_before_any_answer_creates_no_file(settings_path):
    result = run_cli("collect", "status")
    assert "Nobody has started yet." in result.stderr
    assert [(row["stimulus"], row["respondents"]) for row in get_rows("collect", "status")] == [("Sea", 0), ("cat", 0)]
    assert get_rows("collect", "status", "--show", "proposals") == []
    assert list(Path().iterdir()) == [settings_path]


def test_status_counts_people_quotas_stimuli_and_proposals(settings_path):
    design = read_design(settings_path)
    with closing(Questionnaires(design, lambda: time.time() - 7200)) as questionnaires:
        answer_questionnaire(questionnaires, "a", [], 0)
    questionnaires = Questionnaires(design)
    answer_questionnaire(questionnaires, "a", ["Water", "sea", "N/A", "=1+1", "zzz"])
    answer_questionnaire(questionnaires, "a", ["water ", "SEA", "n/a", "=1+1", "zzz"])
    answer_questionnaire(questionnaires, "b", ["water", "alone", "alone"])
    answer_questionnaire(questionnaires, "b", [])
    answer_questionnaire(questionnaires, "a", [], 0)
    assert answer_questionnaire(questionnaires, "a", [], 0)["step"] == "full"
    questionnaires.withdraw_participant(answer_questionnaire(questionnaires, "b", ["alone"])["withdrawal_code"])
    write_file("assocnet.toml", SETTINGS.replace('"cat"', '"dog"').replace('"Sea"', '"sea"'))
    questionnaires.close()
    content = design.store.read_bytes()
    status = assocnet.Collection().get_status()
    assert status.findings == (
        "8 people have started: 1 active, 4 finished, 1 abandoned, 1 turned away, 1 withdrawn.",
        "The 2 stimuli each have 0 to 4 respondents, and 2 are open.",
    )
    assert status.stimuli.drop(columns="reliability").fillna(-1).to_numpy().tolist() == [
        ["sea", 4, 0.25, "open"],
        ["dog", 0, -1, "open"],
        ["cat", 4, 0.25, "removed"],
    ]
    assert status.quotas.fillna(-1).to_numpy().tolist() == [["a", 3, 1, 2, 1, 0], ["b", -1, 0, 2, 0, -1]]
    output = run_cli("collect", "status", "--show", "proposals", "--format", "csv").stdout
    assert output.splitlines() == ["word,respondents,stimuli", "water,3,2", "'=1+1,2,2"]
    assert design.store.read_bytes() == content


def test_accepted_words_are_appended_with_the_comments_kept(settings_path):
    result = run_cli("collect", "status", "--accept", "water", "SEA", 'a "b"', "Water")
    assert result.exit_code == 0
    assert read_design(settings_path).stimuli == ("Sea", "cat", "water", 'a "b"')
    assert settings_path.read_text() == SETTINGS.replace('"cat",\n', '"cat",\n    "water",\n    "a \\"b\\"",\n')
    assert "blank" in get_error_message("collect", "status", "--accept", " ")


def test_accepted_words_go_to_the_stimuli_file(settings_path):
    write_file("assocnet.toml", SETTINGS.replace("answers = 6", 'stimuli_file = "words.txt"'))
    path = write_file("words.txt", "sun\r\nmoon")
    assert assocnet.Collection().accept_stimuli(["海", "Moon"]) == ["海"]
    assert path.read_bytes().decode() == "sun\r\nmoon\r\n海\r\n"
    assert assocnet.Collection().accept_stimuli(["yes, please"]) == ["yes, please"]
    assert read_design(settings_path).stimuli == ("Sea", "cat", "yes, please", "sun", "moon", "海")
