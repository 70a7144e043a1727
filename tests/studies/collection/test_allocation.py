import json
import random
import sqlite3
import threading
from collections import Counter
from contextlib import ExitStack, closing

import numpy as np
import pytest
from scipy import stats

from assocnet.studies.collection import stopping
from assocnet.studies.collection.allocation import MAX_TIER_GAP, select_stimulus
from assocnet.studies.collection.counters import MAX_RESERVATION_SECONDS, update_counters
from assocnet.studies.collection.questionnaires import Answer, Questionnaires
from validation.allocation import QUESTION, create_design, create_store, measure_spread, simulate_people


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_collection(tmp_path, clock):
    with ExitStack() as stack:
        yield lambda *sizes, **options: stack.enter_context(
            closing(Questionnaires(create_design(*sizes, store=tmp_path / "collection.sqlite", **options), clock))
        )


def start_person(questionnaires, group="a"):
    participant = questionnaires.admit_participant(None)
    return participant, questionnaires.record_attributes(participant, {"group": group})


def answer_stimulus(questionnaires, reaction="word"):
    """Let a new person answer one stimulus, and return their state."""
    participant, _ = start_person(questionnaires)
    questionnaires.record_answer(participant, Answer(1, 1, reaction, 1, 2))
    return questionnaires.finish_trial(participant, 1, "no_more")


def count_trials_slowly(connection, design, now):
    """Count the answered and the reserved trials by stimulus and stratum, from the base tables alone."""
    counts = Counter()
    answered = set(connection.execute("SELECT participant, trial FROM answers"))
    sql = "SELECT participant, trial, stimulus, outcome, attributes, last_time FROM trials NATURAL JOIN participants"
    for participant, trial, stimulus, outcome, attributes, last_time in connection.execute(sql):
        if outcome or (participant, trial) in answered or now - last_time < MAX_RESERVATION_SECONDS:
            counts[stimulus.lower(), json.loads(attributes).get(design.quota_attribute, "")] += 1
    return counts


def list_valid_choices(connection, design, participant, now):
    counts = count_trials_slowly(connection, design, now)
    ((attributes,),) = connection.execute("SELECT attributes FROM participants WHERE participant = ?", [participant])
    stratum = json.loads(attributes).get(design.quota_attribute, "")
    seen = [
        row[0].lower() for row in connection.execute("SELECT stimulus FROM trials WHERE participant = ?", [participant])
    ]
    candidates = {
        word: counts[word.lower(), stratum]
        for word in design.stimuli
        if word.lower() not in seen
        and sum(counts[word.lower(), value] for value in ("", "a", "b")) < (design.target_count or np.inf)
    }
    remaining_count = max(design.stimuli_per_person - len(seen), 1)
    if len(candidates) <= remaining_count:
        return set(candidates) or {None}
    lowest = sorted(candidates.values())[:remaining_count]
    tier_starts = {count for count in lowest if not any(0 < count - other <= MAX_TIER_GAP for other in lowest)}
    return {word for word, count in candidates.items() if count in tier_starts}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_counters_and_choices_equal_those_from_the_base_tables(open_collection, clock, seed):
    rng = random.Random(seed)
    questionnaires = open_collection(6, 3, question=[QUESTION], quota_attribute="group")
    states = {}
    for _ in range(80):
        clock.now += rng.choice([0, 1, 40])
        participant = rng.choice([*states, None])
        trial = participant and states[participant].get("trial")
        action = rng.random()
        if action < 0.1:
            questionnaires.design = questionnaires.design.replace(
                stimuli=[f"{rng.choice('sS')}{index}" for index in rng.sample(range(8), 6)],
                quota_attribute=rng.choice(["group", None]),
                target_count=rng.choice([None, 3]),
            )
        elif participant and action < 0.15:
            questionnaires.withdraw_participant(states.pop(participant)["withdrawal_code"])
        elif trial and action < 0.4:
            questionnaires.record_answer(participant, Answer(trial["number"], 1, "word", 1, 2))
            trial["answers"] = ["word"]
        elif trial:
            states[participant] = questionnaires.finish_trial(
                participant, trial["number"], "no_more" if trial["answers"] else "unknown"
            )
        else:
            participant, state = start_person(questionnaires, rng.choice("ab"))
            states[participant] = state
        design = questionnaires.design
        with closing(sqlite3.connect(design.store)) as connection:  # never committed
            update_counters(connection, design, clock.now)
            expected = count_trials_slowly(connection, design, clock.now)
            for word, stratum, count in connection.execute(
                "SELECT stimulus, stratum, trial_count FROM stimulus_counts"
            ):
                assert count == expected[word.lower(), stratum]
            for participant in list(states)[-2:]:
                choice = select_stimulus(connection, design, participant, clock.now)
                assert choice in list_valid_choices(connection, design, participant, clock.now)


@pytest.mark.parametrize("options", [{}, {"question": [QUESTION], "quota_attribute": "group"}])
def test_stimuli_differ_by_at_most_two_respondents(options):
    design = create_design(30, 10, **options)
    with closing(create_store(design, 0)) as connection:
        sequences = simulate_people(connection, design, 60, 600)
        assert measure_spread(connection, design) <= 2
    assert any(len(sequence) < 10 for sequence in sequences.values())
    complete = [tuple(sequence) for sequence in sequences.values() if len(sequence) == 10]
    assert len(set(complete)) == len(complete)
    assert all(len(set(sequence)) == 10 for sequence in complete)


@pytest.mark.parametrize("stimulus_count", [3, 6])
def test_a_late_stimulus_has_a_uniform_position(stimulus_count):
    design = create_design(stimulus_count, 4)
    with closing(create_store(design, 0)) as connection:
        simulate_people(connection, design, 100, 600)
        design = design.replace(stimuli=[*design.stimuli, "late"])
        sequences = simulate_people(connection, design, 80, 600, 10_000).values()
    positions = [sequence.index("late") for sequence in sequences if len(sequence) == 4]
    assert stats.chisquare(np.bincount(positions, minlength=4)).pvalue > 0.01


def test_a_quota_counts_finished_and_active_people(open_collection, clock):
    questionnaires = open_collection(4, 1, question=[QUESTION], quota_attribute="group", quotas={"a": 2})
    finished = answer_stimulus(questionnaires)
    paused, _ = start_person(questionnaires)
    surplus, state = start_person(questionnaires)
    assert state["step"] == "full"
    with closing(sqlite3.connect(questionnaires.design.store)) as connection:
        assert dict(connection.execute("SELECT participant, attributes FROM participants"))[surplus] == "{}"
    assert start_person(questionnaires, "b")[1]["step"] == "task"
    clock.now = 30 * 60
    assert [start_person(questionnaires)[1]["step"] for _ in range(2)] == ["task", "full"]
    questionnaires.withdraw_participant(finished["withdrawal_code"])
    assert start_person(questionnaires)[1]["step"] == "task"
    assert questionnaires.finish_trial(paused, 1, "unknown")["step"] == "done"


def test_newcomers_see_full_while_every_stimulus_is_closed(open_collection, clock):
    questionnaires = open_collection(1, 1, target_count=1)
    paused, state = start_person(questionnaires)
    assert questionnaires.resume_questionnaire("") == {"step": "full"}
    clock.now = MAX_RESERVATION_SECONDS
    assert questionnaires.resume_questionnaire("") == {"step": "consent"}
    assert questionnaires.record_answer(paused, Answer(1, 1, "word", 1, 2))
    clock.now = 10_000
    assert questionnaires.resume_questionnaire("") == {"step": "full"}
    questionnaires.withdraw_participant(state["withdrawal_code"])
    assert questionnaires.resume_questionnaire("") == {"step": "consent"}


@pytest.mark.slow
def test_a_reliable_stimulus_closes_only_at_the_minimum_count(open_collection, monkeypatch):
    monkeypatch.setattr(stopping, "MIN_STOPPING_RESPONDENTS", 6)
    monkeypatch.setattr(stopping.ReliabilityMonitor, "schedule_check", lambda *_: None)
    questionnaires = open_collection(1, 1, target_reliability=0.8)

    def get_newcomer_step():
        stopping.update_reliability_checks(questionnaires._open_transaction, questionnaires.design)
        return questionnaires.resume_questionnaire("")["step"]

    for reaction in ["sea", "Sea", " SEA", "sea ", "ｓｅａ", "n/a"]:
        answer_stimulus(questionnaires, reaction)
    assert get_newcomer_step() == "consent"
    state = answer_stimulus(questionnaires, "sea")
    assert get_newcomer_step() == "full"
    questionnaires.withdraw_participant(state["withdrawal_code"])
    assert get_newcomer_step() == "consent"
    for index in range(8):
        answer_stimulus(questionnaires, f"word {index}")
    questionnaires.design = questionnaires.design.replace(target_reliability=0.99)
    assert get_newcomer_step() == "consent"


def test_a_request_schedules_the_reliability_check_in_another_thread(open_collection, monkeypatch):
    threads = []
    has_run = threading.Event()
    monkeypatch.setattr(stopping, "_CHECK_DELAY_SECONDS", 0)
    monkeypatch.setattr(
        stopping, "update_reliability_checks", lambda *_: (threads.append(threading.current_thread()), has_run.set())
    )
    open_collection(1, 1, target_reliability=0.8).resume_questionnaire("")
    assert has_run.wait(10)
    assert threading.current_thread() not in threads
