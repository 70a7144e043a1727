"""Stores of simulated participants, written with SQL in the tables of the format."""

import hashlib
import json
from pathlib import Path

from assocnet.config.collection import Design
from assocnet.core.stores.collection_format import COLLECTION_FORMAT

STORE = Path("collection.sqlite")


def get_id(number):
    return f"p{hashlib.sha256(str(number).encode()).hexdigest()[:16]}"


def add_participants(trials_by_number, attributes=None, path=STORE, **design):
    """A trial is (stimulus, outcome, reactions). Each answer gets the rating 9, and times that resemble codes."""
    description = json.dumps(Design(**design).describe_task())
    with COLLECTION_FORMAT.open_transaction(path, is_writing=True) as connection:
        connection.execute("INSERT OR IGNORE INTO tasks (description) VALUES (?)", [description])
        for number, trials in trials_by_number.items():
            participant = get_id(number)
            step = "done" if all(outcome for _, outcome, _ in trials) else "task"
            connection.execute(
                "INSERT INTO participants (participant, task, step, attributes, withdrawal_digest, start_time,"
                "last_time) SELECT ?, task, ?, ?, ?, 0, 0 FROM tasks WHERE description = ?",
                [participant, step, json.dumps(attributes or {}), participant, description],
            )
            for trial, (stimulus, outcome, reactions) in enumerate(trials, 1):
                sql = "INSERT INTO trials (participant, trial, stimulus, outcome) VALUES (?, ?, ?, ?)"
                connection.execute(sql, [participant, trial, stimulus, outcome])
                connection.executemany(
                    "INSERT INTO answers VALUES (?, ?, ?, ?, 99, ?, ?)",
                    [
                        (participant, trial, position, reaction, 99999 if position == 1 else 200, 9)
                        for position, reaction in enumerate(reactions, 1)
                    ],
                )


def add_answers(numbers, path=STORE):
    """Each participant gives the same two answers to `cat`, and one of their own."""
    add_participants({number: [("cat", "answered", ["dog", "milk", f"own{number}"])] for number in numbers}, path=path)


def withdraw_participants(numbers, path=STORE):
    with COLLECTION_FORMAT.open_transaction(path, is_writing=True) as connection:
        for participant in map(get_id, numbers):
            sql = "INSERT INTO withdrawals (participant, withdrawal_digest) VALUES (?, ?)"
            connection.execute(sql, [participant, participant])
            for table in ("answers", "trials", "participants"):
                connection.execute(f"DELETE FROM {table} WHERE participant = ?", [participant])
