"""The balance and order of allocated stimuli, and the bias of stopping at a reliability, in simulated collections."""

import heapq
import itertools
import json
import random
import sqlite3
from collections import Counter

import numpy as np
import pandas as pd
from scipy import stats

from assocnet.config.collection import Design
from assocnet.core.stores.collection_format import COLLECTION_FORMAT
from assocnet.studies.collection.allocation import is_quota_full, select_stimulus
from assocnet.studies.collection.reactions import estimate_reliabilities
from assocnet.studies.collection.stopping import MIN_STOPPING_RESPONDENTS

# Stimuli, stimuli a person, people, and runs.
DESIGNS = [(1200, 100, 100, 2), (200, 18, 200, 5), (30, 10, 200, 15), (5, 5, 200, 10)]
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


def count_shared_neighbours(sequences):
    """Return the mean number of ordered pairs of adjacent stimuli that two people have in common."""
    counts = Counter(pair for sequence in sequences for pair in itertools.pairwise(sequence))
    return sum(count * (count - 1) for count in counts.values()) / (len(sequences) * (len(sequences) - 1))


def print_orders():
    print("| Design | Uniform positions, p | Repeated sequences | Shared neighbours, expected | Late: first, p |")
    for stimulus_count, per_person in [(200, 18), (30, 10), (5, 5)]:
        design = create_design(stimulus_count, per_person)
        connection = create_store(design, 0)
        sequences = simulate_people(connection, design, 600, 3600).values()
        sequences = [sequence for sequence in sequences if len(sequence) == per_person]
        cells = Counter(cell for sequence in sequences for cell in enumerate(sequence))
        table = [[cells[index, word] for index in range(per_person)] for word in design.stimuli]
        design = design.replace(stimuli=[*design.stimuli, "late"])
        later = simulate_people(connection, design, 600 * per_person // stimulus_count, 3600, 10_000).values()
        positions = [item.index("late") for item in later if len(item) == per_person and "late" in item]
        connection.close()
        expected = (per_person - 1) ** 2 / (stimulus_count * (stimulus_count - 1))
        print(
            f"| {stimulus_count} × {per_person} | {stats.chi2_contingency(table).pvalue:.2f} "
            f"| {len(sequences) - len({*map(tuple, sequences)})} of {len(sequences)} "
            f"| {count_shared_neighbours(sequences):.4f}, {expected:.4f} | {positions.count(0)} of {len(positions)}, "
            f"{stats.chisquare(np.bincount(positions, minlength=per_person)).pvalue:.2f} |",
            flush=True,
        )


def estimate_samples(samples):
    """Return the reliability of each array of reactions, which has a row for each respondent."""
    stimuli = np.repeat(np.arange(len(samples)), [sample.size for sample in samples])
    respondents = np.concatenate([np.indices(sample.shape)[0].ravel() for sample in samples])
    reactions = np.concatenate(samples).ravel() + len(samples)
    answers = pd.DataFrame({"stimulus": stimuli, "reaction": reactions, "respondent": respondents})
    return estimate_reliabilities(answers)["reliability"].to_numpy()


def print_stopping_bias(cases=((1, 0.8), (3, 0.8)), run_count=200, max_count=400):
    """Check after each respondent, and compare the closing estimate with that of a new sample of the same size."""
    print("| Answers | Target | Closed | Median respondents | Estimate at closing | New sample | Bias, SE |")
    weights = 1 / np.arange(1, 301) / (1 / np.arange(1, 301)).sum()
    for answer_count, target in cases:
        rng = np.random.default_rng(0)
        samples, new_samples = rng.choice(len(weights), (2, run_count, max_count, answer_count), p=weights)
        sizes = np.zeros(run_count, int)
        estimates = np.zeros(run_count)
        for size in range(MIN_STOPPING_RESPONDENTS, max_count + 1):
            if len(indices := np.flatnonzero(sizes == 0)):
                estimates[indices] = estimate_samples(samples[indices, :size])
                sizes[indices[estimates[indices] >= target]] = size
        indices = np.flatnonzero(sizes)
        replications = estimate_samples([new_samples[index, : sizes[index]] for index in indices])
        biases = estimates[indices] - replications
        print(
            f"| {answer_count} | {target} | {len(indices)} | {np.median(sizes[indices]):.0f} "
            f"| {estimates[indices].mean():.3f} | {replications.mean():.3f} "
            f"| {biases.mean():+.3f}, {stats.sem(biases):.3f} |",
            flush=True,
        )


def run():
    print_spreads()
    print_orders()
    print_stopping_bias()
