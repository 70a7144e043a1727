"""The balance and order of allocated stimuli, and the bias of stopping at a reliability, in simulated collections."""

import heapq
import json
import random
import sqlite3
from collections import Counter

from assocnet.config.collection import Design
from assocnet.core.stores.collection_format import COLLECTION_FORMAT
from assocnet.studies.collection.allocation import is_quota_full, select_stimulus

# Stimuli, stimuli a person, people, and runs.
DESIGNS = [(1200, 100, 150, 3), (200, 18, 200, 10), (30, 10, 200, 20), (5, 5, 200, 20)]
QUESTION = {"name": "group", "text": "Group?", "choices": ["a", "b"]}


def create_design(stimulus_count, stimuli_per_person, **options):
    stimuli = [f"s{index}" for index in range(stimulus_count)]
    return Design(stimuli=stimuli, stimuli_per_person=stimuli_per_person, **options)


def create_store(design, seed):
    """Return an empty store in memory, and seed the allocation."""
    random.seed(seed)
    connection = sqlite3.connect(":memory:")
    connection.create_function("random", 0, lambda: random.getrandbits(62))
    connection.executescript(COLLECTION_FORMAT.tables_sql)
    connection.execute("INSERT INTO tasks VALUES (1, ?)", [json.dumps(design.describe_task())])
    return connection


def simulate_person(connection, design, participant, now, sequence):
    """Yield the time of each next request, and append each answered stimulus to `sequence`.

    A fifth of the people stop at a uniform trial. A trial takes a log-normal time, with a median of 10 seconds.
    """
    attributes = {"group": random.choices("ab", [2, 1])[0]}
    if is_quota_full(connection, design, attributes, now):
        return
    connection.execute(
        "INSERT INTO participants (participant, task, step, attributes, withdrawal_digest, start_time, last_time) "
        "VALUES (?, 1, 'task', ?, ?, ?, ?)",
        [participant, json.dumps(attributes), participant, now, now],
    )
    last_index = random.randrange(design.stimuli_per_person) if random.random() < 0.2 else None
    median_seconds = 10 * random.lognormvariate(0, 0.4)
    for index in range(design.stimuli_per_person):
        if (stimulus := select_stimulus(connection, design, participant, now)) is None:
            break
        connection.execute("INSERT INTO trials VALUES (?, ?, ?, NULL)", [participant, index + 1, stimulus])
        connection.execute("UPDATE participants SET last_time = ? WHERE participant = ?", [now, participant])
        if index == last_index:
            return
        now += median_seconds * random.lognormvariate(0, 0.5)
        yield now
        sql = "UPDATE trials SET outcome = 'answered' WHERE participant = ? AND trial = ?"
        connection.execute(sql, [participant, index + 1])
        sequence.append(stimulus)
    connection.execute("UPDATE participants SET step = 'done' WHERE participant = ?", [participant])


def simulate_people(connection, design, person_count, arrival_seconds, start_time=0):
    """Return the sequence of each of `person_count` people, who arrive at uniform times within `arrival_seconds`."""
    sequences = {f"p{start_time}-{index}": [] for index in range(person_count)}
    events = []
    for participant, sequence in sequences.items():
        now = start_time + random.uniform(0, arrival_seconds)
        heapq.heappush(events, (now, participant, simulate_person(connection, design, participant, now, sequence)))
    while events:
        _, participant, person = heapq.heappop(events)
        if (now := next(person, None)) is not None:
            heapq.heappush(events, (now, participant, person))
    return sequences


def measure_spread(connection, design, condition="1"):
    """Return the largest difference between the respondents of two stimuli within a stratum."""
    sql = f"SELECT stratum, stimulus FROM trials JOIN participant_strata USING (participant) WHERE {condition}"
    counts = Counter(connection.execute(f"{sql} AND outcome IS NOT NULL"))
    rows = [[counts[stratum, word] for word in design.stimuli] for stratum in {stratum for stratum, _ in counts}]
    return max(max(row) - min(row) for row in rows)


def print_spreads():
    print("| Design | Quotas | Arrival | Runs | Within two | Largest spread | Among finishers |")
    for stimulus_count, per_person, person_count, run_count in DESIGNS:
        quotas = dict.fromkeys("ab", person_count // 3)
        quota_options = {"question": [QUESTION], "quota_attribute": "group", "quotas": quotas}
        for options, arrival_seconds in [({}, 3600), (quota_options, 3600), ({}, 60)]:
            design = create_design(stimulus_count, per_person, **options)
            spreads, finisher_spreads = [], []
            for seed in range(run_count):
                connection = create_store(design, seed)
                simulate_people(connection, design, person_count, arrival_seconds)
                spreads.append(measure_spread(connection, design))
                finisher_spreads.append(measure_spread(connection, design, "step = 'done'"))
                connection.close()
            cells = [f"{stimulus_count} × {per_person}", bool(options), arrival_seconds, run_count]
            cells += [sum(spread <= 2 for spread in spreads), max(spreads), max(finisher_spreads)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def run():
    print_spreads()
