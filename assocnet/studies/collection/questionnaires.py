"""The course of a questionnaire, from consent to its end. Repeating a call changes nothing, so a client can retry.

A participant's `step` is `questions`, `task`, `done`, or `full` if there was no stimulus or quota left for them.
"""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from assocnet.config.collection import Design
from assocnet.core.errors import InputError
from assocnet.core.stores.collection_format import COLLECTION_FORMAT, OUTCOMES
from assocnet.studies.collection.allocation import has_open_stimulus, is_quota_full, select_stimulus
from assocnet.studies.collection.keys import get_key_path, load_key
from assocnet.studies.collection.stopping import ReliabilityMonitor

type State = dict[str, Any]  # `step`; after consent also `task` and `withdrawal_code`; during the task also `trial`


class Answer(NamedTuple):
    """An answer as typed. The times are milliseconds since its field was shown."""

    trial: int
    position: int
    reaction: str
    first_key_ms: int | None
    submit_ms: int | None


class Questionnaires:
    """The questionnaires in one store. Threads can share an instance."""

    def __init__(self, design: Design, get_time: Callable[[], float] = time.time) -> None:
        self.design = design
        self._get_time = get_time
        self._reliability_monitor = ReliabilityMonitor()
        self._lock = threading.Lock()  # SQLite's own waiting sleeps, and is not fair
        with self._open_transaction() as connection:
            self.key = load_key(design.store)
            check = self.key.compute_digest("check", "")
            connection.execute("INSERT OR IGNORE INTO properties VALUES ('key_check', ?)", [check])
            if not connection.execute("SELECT 1 FROM properties WHERE value = ?", [check]).fetchone():
                raise InputError(f"{get_key_path(design.store)} is not the key of {design.store}. Restore that key.")

    def find_participant(self, panel_id: str) -> str | None:
        """Return the participant who was admitted under `panel_id`, also if they have withdrawn."""
        with self._open_transaction() as connection:
            return self._find_participant(connection, self.key.compute_digest("panel", panel_id))

    def admit_participant(self, panel_id: str | None) -> str:
        """Record a consent, and return the participant. A panel id always has the same one."""
        panel_digest = panel_id and self.key.compute_digest("panel", panel_id)
        with self._open_transaction() as connection:
            if participant := panel_digest and self._find_participant(connection, panel_digest):
                return participant
            participant, now = f"p{secrets.token_hex(8)}", self._get_time()
            description = json.dumps(self.design.describe_task(), ensure_ascii=False)
            connection.execute("INSERT OR IGNORE INTO tasks (description) VALUES (?)", [description])
            code_digest = self.key.compute_withdrawal_digest(self.key.create_withdrawal_code(participant))
            step = "questions" if self.design.question else "task"
            connection.execute(
                "INSERT INTO participants SELECT ?, task, ?, '{}', ?, ?, ?, ? FROM tasks WHERE description = ?",
                [participant, step, panel_digest, code_digest, now, now, description],
            )
            return participant

    def resume_questionnaire(self, participant: str) -> State:
        """Return what the participant is to see. During the task, that is an unfinished trial."""
        with self._open_transaction() as connection:
            return self._advance(connection, participant)

    def record_attributes(self, participant: str, values: Mapping[str, str]) -> State:
        """Store the answers to the questions."""
        with self._open_transaction() as connection:
            step, task = _read_step(connection, participant)
            if step == "questions":
                attributes = {item["name"]: values.get(item["name"], "") for item in task["questions"]}
                is_full = is_quota_full(connection, self.design, attributes, self._get_time())
                connection.execute(
                    "UPDATE participants SET step = ?, attributes = ? WHERE participant = ?",
                    ["full", "{}", participant]
                    if is_full
                    else ["task", json.dumps(attributes, ensure_ascii=False), participant],
                )
            return self._advance(connection, participant)

    def record_answer(self, participant: str, answer: Answer) -> bool:
        """Store an answer to the unfinished trial. Return whether the store holds this answer."""
        with self._open_transaction() as connection:
            step, task = _read_step(connection, participant)
            trial = _read_open_trial(connection, participant) if step == "task" else None
            if trial and (answer.trial, answer.position) == (trial["number"], len(trial["answers"]) + 1):
                if answer.position > task["answers"]:
                    raise InputError(f"A stimulus takes at most {task['answers']} answers.")
                connection.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, NULL)", [participant, *answer])
                self._record_activity(connection, participant)
            sql = "SELECT 1 FROM answers WHERE (participant, trial, position, reaction) = (?, ?, ?, ?)"
            return bool(connection.execute(sql, [participant, *answer[:3]]).fetchone())

    def finish_trial(self, participant: str, number: int, outcome: str, ratings: Sequence[int | None] = ()) -> State:
        """End a trial with one of `OUTCOMES`, and with the rating of each of its answers."""
        if outcome not in OUTCOMES:
            raise InputError(f"The outcome must be one of {', '.join(OUTCOMES)}.")
        with self._open_transaction() as connection:
            sql = "UPDATE trials SET outcome = ? WHERE participant = ? AND trial = ? AND outcome IS NULL"
            if connection.execute(sql, [outcome, participant, number]).rowcount:
                connection.executemany(
                    "UPDATE answers SET rating = ? WHERE participant = ? AND trial = ? AND position = ?",
                    [(rating, participant, number, position) for position, rating in enumerate(ratings, 1)],
                )
            return self._advance(connection, participant)

    def withdraw_participant(self, code: str) -> bool:
        """Delete all that the holder of `code` has entered. Return whether the code is a participant's."""
        digest = self.key.compute_withdrawal_digest(code)
        with self._open_transaction() as connection:
            connection.execute(
                "INSERT INTO withdrawals SELECT participant, panel_digest, withdrawal_digest FROM participants "
                "WHERE withdrawal_digest = ?",
                [digest],
            )
            sql = "SELECT participant FROM withdrawals WHERE withdrawal_digest = ?"
            if row := connection.execute(sql, [digest]).fetchone():
                for table in ("answers", "trials", "participants"):
                    connection.execute(f"DELETE FROM {table} WHERE participant = ?", row)
            return bool(row)

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, COLLECTION_FORMAT.open_transaction(self.design.store, is_writing=True) as connection:
            yield connection

    def _find_participant(self, connection: sqlite3.Connection, panel_digest: str) -> str | None:
        sql = "SELECT participant FROM {} WHERE panel_digest = :digest"
        query = f"{sql.format('participants')} UNION {sql.format('withdrawals')}"
        return next((row[0] for row in connection.execute(query, {"digest": panel_digest})), None)

    def _record_activity(self, connection: sqlite3.Connection, participant: str) -> None:
        connection.execute(
            "UPDATE participants SET last_time = ? WHERE participant = ?", [self._get_time(), participant]
        )

    def _advance(self, connection: sqlite3.Connection, participant: str) -> State:
        step, task = _read_step(connection, participant)
        self._reliability_monitor.schedule_check(self.design)
        if step == "consent" and not has_open_stimulus(connection, self.design, self._get_time()):
            return {"step": "full"}
        if not task:
            return {"step": step}
        if step == "task" and not _read_open_trial(connection, participant):
            (count,) = connection.execute("SELECT count(*) FROM trials WHERE participant = ?", [participant]).fetchone()
            stimulus = None
            if count < task["stimuli_per_person"]:
                stimulus = select_stimulus(connection, self.design, participant, self._get_time())
            if stimulus is None:
                step = "done" if count else "full"
                connection.execute("UPDATE participants SET step = ? WHERE participant = ?", [step, participant])
            else:
                connection.execute("INSERT INTO trials VALUES (?, ?, ?, NULL)", [participant, count + 1, stimulus])
            self._record_activity(connection, participant)
        state = {"step": step, "task": task, "withdrawal_code": self.key.create_withdrawal_code(participant)}
        if trial := _read_open_trial(connection, participant):
            state["trial"] = trial | {"total": min(task["stimuli_per_person"], len(self.design.stimuli))}
        return state


def _read_step(connection: sqlite3.Connection, participant: str) -> tuple[str, dict[str, Any]]:
    """Return the step and the task. Someone who is not a participant has the step `withdrawn` or `consent`."""
    sql = "SELECT step, description FROM participants JOIN tasks USING (task) WHERE participant = ?"
    if row := connection.execute(sql, [participant]).fetchone():
        return row[0], json.loads(row[1])
    has_withdrawn = connection.execute("SELECT 1 FROM withdrawals WHERE participant = ?", [participant]).fetchone()
    return "withdrawn" if has_withdrawn else "consent", {}


def _read_open_trial(connection: sqlite3.Connection, participant: str) -> dict[str, Any] | None:
    sql = "SELECT trial, stimulus FROM trials WHERE participant = ? AND outcome IS NULL"
    if not (row := connection.execute(sql, [participant]).fetchone()):
        return None
    sql = "SELECT reaction FROM answers WHERE participant = ? AND trial = ? ORDER BY position"
    answers = [reaction for (reaction,) in connection.execute(sql, [participant, row[0]])]
    return {"number": row[0], "stimulus": row[1], "answers": answers}
