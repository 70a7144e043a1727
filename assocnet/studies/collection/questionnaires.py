"""The course of a questionnaire, from consent to its end. Repeating a call changes nothing, so a client can retry.

A participant's `step` is `questions`, `task`, `done`, or `full` if there was no stimulus or quota left for them.
"""

import json
import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, NamedTuple

from assocnet.config.collection import Design
from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.stores.collection_format import COLLECTION_FORMAT
from assocnet.core.stores.shared_writer import SharedWriter
from assocnet.studies.collection import fields
from assocnet.studies.collection.allocation import has_open_stimulus, is_quota_full, select_stimulus
from assocnet.studies.collection.keys import load_key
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
        self._writer = SharedWriter(COLLECTION_FORMAT, design.store)
        self._reliability_monitor = ReliabilityMonitor(self._open_transaction)
        try:
            with self._open_transaction() as connection:
                self.key = load_key(connection, design.store)
                self.load_design(design)
        except BaseException:
            self.close()
            raise
        with suppress(AssocnetError):  # the server also starts on a full disk
            self._erase_deleted_rows()

    def close(self) -> None:
        """Close the connection to the store."""
        self._reliability_monitor.cancel_check()
        self._writer.close()

    def load_design(self, design: Design) -> None:
        """Follow `design` from now on. Those who have consented keep their task."""
        if design.store != self.design.store:
            raise InputError("A change of `store` needs a restart of the server.")
        with self._open_transaction():
            self.design = design

    @contextmanager
    def combine_calls(self) -> Iterator[None]:
        """Make the calls in the block one transaction."""
        with self._open_transaction():
            yield

    def find_participant(self, panel_id: str) -> str | None:
        """Return the participant who was admitted under `panel_id`, also if they have withdrawn."""
        with self._open_transaction() as connection:
            return self._find_participant(connection, self._compute_panel_digest(panel_id))

    def admit_participant(self, panel_id: str | None, nonce: str | None = None) -> str:
        """Record a consent, and return the participant. A panel id always has the same one, and so has a `nonce`."""
        panel_digest = None
        if panel_id is not None or self.design.id_parameter:
            panel_digest = self._compute_panel_digest(panel_id)
        nonce = secrets.token_hex(16) if nonce is None else fields.parse_nonce(nonce)
        with self._open_transaction() as connection:
            if participant := panel_digest and self._find_participant(connection, panel_digest):
                return participant
            participant = "p" + self.key.compute_digest("participant", f"{nonce} {panel_digest}")[:16]
            if _read_step(connection, participant)[0] != "consent":
                return participant
            now = self._get_time()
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
            return self._advance_questionnaire(connection, participant)

    def record_attributes(self, participant: str, values: Mapping[str, str]) -> State:
        """Store the answers to the questions."""
        with self._open_transaction() as connection:
            step, task = _read_step(connection, participant)
            if step == "questions":
                attributes = fields.parse_attributes(task["questions"], values)
                is_full = is_quota_full(connection, self.design, attributes, self._get_time())
                connection.execute(
                    "UPDATE participants SET step = ?, attributes = ? WHERE participant = ?",
                    ["full", "{}", participant]
                    if is_full
                    else ["task", json.dumps(attributes, ensure_ascii=False), participant],
                )
            return self._advance_questionnaire(connection, participant)

    def record_answer(self, participant: str, answer: Answer) -> bool:
        """Store an answer to the unfinished trial. Return whether the store holds this answer."""
        fields.check_answer(*answer)
        with self._open_transaction() as connection:
            step, task = _read_step(connection, participant)
            trial = _read_open_trial(connection, participant) if step == "task" else None
            if trial and (answer.trial, answer.position) == (trial["number"], len(trial["answers"]) + 1):
                if answer.position > task["answers"]:
                    raise fields.InvalidFieldError(f"A stimulus takes at most {task['answers']} answers.")
                connection.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, NULL)", [participant, *answer])
                self._record_activity(connection, participant)
            sql = "SELECT 1 FROM answers WHERE (participant, trial, position, reaction) = (?, ?, ?, ?)"
            return bool(connection.execute(sql, [participant, *answer[:3]]).fetchone())

    def finish_trial(self, participant: str, number: int, outcome: str, ratings: Sequence[int | None] = ()) -> State:
        """End a trial with one of `OUTCOMES`, and with the rating of each of its answers."""
        fields.check_trial_fields(number, outcome, ratings)
        with self._open_transaction() as connection:
            if (trial := _read_open_trial(connection, participant)) and trial["number"] == number:
                task = _read_step(connection, participant)[1]
                fields.check_trial_result(task, len(trial["answers"]), outcome, ratings)
                sql = "UPDATE trials SET outcome = ? WHERE participant = ? AND trial = ?"
                connection.execute(sql, [outcome, participant, number])
                connection.executemany(
                    "UPDATE answers SET rating = ? WHERE participant = ? AND trial = ? AND position = ?",
                    [(rating, participant, number, position) for position, rating in enumerate(ratings, 1)],
                )
            return self._advance_questionnaire(connection, participant)

    def withdraw_participant(self, code: str) -> bool:
        """Delete all that the holder of `code` has entered. Return whether the code is a participant's."""
        digest = self.key.compute_withdrawal_digest(fields.parse_text("code", code))
        with self._open_transaction() as connection:
            cursor = connection.execute(
                "INSERT INTO withdrawals SELECT participant, panel_digest, withdrawal_digest FROM participants "
                "WHERE withdrawal_digest = ?",
                [digest],
            )
            sql = "SELECT participant FROM withdrawals WHERE withdrawal_digest = ?"
            row = connection.execute(sql, [digest]).fetchone()
            if cursor.rowcount:
                for table in ("answers", "trials", "participants"):
                    connection.execute(f"DELETE FROM {table} WHERE participant = ?", row)
                connection.execute("INSERT OR REPLACE INTO properties VALUES ('pending_vacuum', ?)", row)
        if row:
            self._erase_deleted_rows()
        return bool(row)

    def _open_transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._writer.open_transaction()

    def _erase_deleted_rows(self) -> None:
        """Rewrite the file after a withdrawal. `secure_delete` does not reach stale copies in unused space."""
        with self._open_transaction() as connection:
            pending = connection.execute("SELECT value FROM properties WHERE name = 'pending_vacuum'").fetchone()
        if pending:
            self._writer.vacuum_file()
            with self._open_transaction() as connection:
                connection.execute("DELETE FROM properties WHERE name = 'pending_vacuum' AND value = ?", pending)

    def _compute_panel_digest(self, panel_id: object) -> str:
        return self.key.compute_digest("panel", fields.parse_panel_id(panel_id))

    def _find_participant(self, connection: sqlite3.Connection, panel_digest: str) -> str | None:
        sql = "SELECT participant FROM {} WHERE panel_digest = :digest"
        query = f"{sql.format('participants')} UNION {sql.format('withdrawals')}"
        return next((row[0] for row in connection.execute(query, {"digest": panel_digest})), None)

    def _record_activity(self, connection: sqlite3.Connection, participant: str) -> None:
        connection.execute(
            "UPDATE participants SET last_time = ? WHERE participant = ?", [self._get_time(), participant]
        )

    def _advance_questionnaire(self, connection: sqlite3.Connection, participant: str) -> State:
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
