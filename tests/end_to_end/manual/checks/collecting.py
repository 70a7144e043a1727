"""The checks of the pages on collecting associations."""

from collections import Counter
from pathlib import Path

import pandas as pd

from assocnet.config.settings_file import read_entries
from assocnet.studies.collection.design import read_design
from assocnet.studies.collection.questionnaires import Answer, Questionnaires
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import COLLECTED_STIMULI

SETTINGS = Path("assocnet.toml")
PARTICIPANT_COUNT = 8  # with three of four stimuli each, so each stimulus has six


def simulate_participants():
    """Everybody's first answer is `water`. Half of the people share each second answer, and nobody a third."""
    questionnaires = Questionnaires(read_design(SETTINGS))
    for index in range(PARTICIPANT_COUNT):
        participant = questionnaires.admit_participant(None)
        state = questionnaires.resume_questionnaire(participant)
        while trial := state.get("trial"):
            reactions = ["water", ["light", "dark"][index % 2], f"{trial['stimulus']}{'abcdefgh'[index]}"]
            for position, reaction in enumerate(reactions, 1):
                questionnaires.record_answer(participant, Answer(trial["number"], position, reaction, 800, 1500))
            state = questionnaires.finish_trial(participant, trial["number"], "answered")


@register_check("collecting", "collect init words.txt --stimuli-per-person 3 --target-count 20")
def check_design(table):
    design = read_design(Path(table["file"].item()))
    assert (list(design.stimuli), design.stimuli_per_person, design.answers) == (COLLECTED_STIMULI, 3, 3)


@register_check("collecting", "collect lists")
def check_lists(table):
    assert table["lists"].tolist() == [27, 27]
    assert sorted(Counter(pd.read_csv("lists.csv")["stimulus"]).values()) == [20, 20, 20, 21]
    assert "List 27" in Path("lists.html").read_text("utf-8")


@register_check("collecting-tutorial", "collect init words.txt --stimuli-per-person 3 --answers 3 --target-count 30")
def check_design_and_simulate_participants(table):
    check_design(table)
    simulate_participants()


@register_check("collecting-tutorial", "collect status")
def check_status(table):
    assert dict(table[["stimulus", "respondents"]].values) == dict.fromkeys(COLLECTED_STIMULI, 6)


@register_check("collecting-tutorial", "collect status --show proposals")
def check_proposals(table):
    assert dict(table[["word", "respondents"]].values) == {"water": 8, "light": 4, "dark": 4}


@register_check("collecting-tutorial", "collect status --accept water")
def check_accepted_stimulus(table):
    assert Path("words.txt").read_text("utf-8").split() == table["stimulus"].tolist() == [*COLLECTED_STIMULI, "water"]


@register_check("collecting-tutorial", "build")
def check_build(table):
    assert table[["answers", "respondents", "stimuli"]].values.tolist() == [[72, PARTICIPANT_COUNT, 4]]


@register_check("collecting-tutorial", "norms sea --top 5")
def check_norms(table):
    assert (len(table), table["reaction"][0], table["count"][0]) == (5, "water", 6)


@register_check("collecting-tutorial", "report report.html --record")
def check_recorded_report(table):
    assert "water" in Path("report.html").read_text("utf-8")
    assert [entry["command"] for entry in read_entries(SETTINGS)] == ["report"]
