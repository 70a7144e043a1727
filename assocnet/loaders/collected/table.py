"""The table of a collection's store, which a build reads and an export writes."""

import json
import sqlite3
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from assocnet.core.errors import InputError
from assocnet.core.stores.collection_format import COLLECTION_FORMAT
from assocnet.core.stores.snapshots import open_snapshot
from assocnet.loaders.collected.columns import (
    FINISHED_COLUMN,
    FIXED_COLUMNS,
    TIME_COLUMNS,
    WITHDRAWN,
    create_column_name,
)
from assocnet.loaders.formats.cells import format_cell

type Tasks = dict[int, dict[str, Any]]

# No text field produces these, and neither a workbook nor a line of CSV holds all of them.
_CONTROL_PATTERN = "[\x00-\x1f\x7f\ufffe\uffff]"
_INTEGER_COLUMNS = ["trial", "position", *TIME_COLUMNS]
_ANSWERS_SQL = """
    SELECT participant AS respondent, trial, position, reaction, first_key_ms, submit_ms, rating FROM answers"""
_TRIALS_SQL = """
    SELECT participant AS respondent, trial, stimulus, outcome, task,
        (SELECT coalesce(max(position), 0) FROM answers a WHERE (a.participant, a.trial) = (t.participant, t.trial))
        AS answer_count
    FROM trials t JOIN participants USING (participant) ORDER BY participant, trial"""


def tabulate_store(path: Path) -> pd.DataFrame:
    """Return a row for each answer, each position that was left without one, and each participant who withdrew.

    The rows are sorted by the random ids, so their order does not tell when a person took part. Raises InputError if
    `path` is not a collection's store, or is damaged.
    """
    with open_snapshot(path) as connection:
        _check_format(path, connection)
        sql = "SELECT task, description FROM tasks ORDER BY task"
        tasks = {task: json.loads(description) for task, description in connection.execute(sql)}
        answers = _read_rows(connection, _ANSWERS_SQL)
        trials = _read_rows(connection, _TRIALS_SQL)
        participants = _read_rows(connection, "SELECT participant AS respondent, step, attributes FROM participants")
        withdrawals = _read_rows(connection, "SELECT participant AS respondent FROM withdrawals ORDER BY participant")
    trials["stimulus"] = _replace_control_characters(trials["stimulus"])
    answers["reaction"] = _replace_control_characters(answers["reaction"])
    rows = _list_positions(trials, tasks).merge(answers, "left", ["respondent", "trial", "position"])
    question_columns, rating_columns = _create_column_names(tasks)
    table = rows[FIXED_COLUMNS].astype(dict.fromkeys(_INTEGER_COLUMNS, "Int64"))
    for name in dict.fromkeys(rating_columns.values()):
        task_ids = [task for task, column in rating_columns.items() if column == name]
        table[name] = rows["rating"].where(rows["task"].isin(task_ids)).astype("Int64")
    table = table.merge(_tabulate_attributes(participants, question_columns), "left", "respondent")
    withdrawals["outcome"] = pd.Series(WITHDRAWN, withdrawals.index, "str")
    return pd.concat([table, withdrawals], ignore_index=True)


def _check_format(path: Path, connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != int.from_bytes(COLLECTION_FORMAT.application_id):
        raise InputError(f"{path} is an SQLite file, but not the store of a collection. Export its answers as CSV.")
    if connection.execute("PRAGMA user_version").fetchone()[0] > COLLECTION_FORMAT.version:
        raise InputError(f"{path} was written by a newer version of assocnet. Upgrade assocnet.")


def _read_rows(connection: sqlite3.Connection, sql: str) -> pd.DataFrame:
    """Return the result of `sql`, with the same types also if it is empty."""
    types = dict.fromkeys(["trial", "position", "task", "answer_count"], "int64")
    types |= dict.fromkeys([*TIME_COLUMNS, "rating"], "float64")
    cursor = connection.execute(sql)
    table = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])
    return table.astype({name: types.get(name, "str") for name in table})


def _replace_control_characters(texts: pd.Series) -> pd.Series:
    return texts.str.replace(_CONTROL_PATTERN, " ", regex=True)


def _list_positions(trials: pd.DataFrame, tasks: Tasks) -> pd.DataFrame:
    """Repeat each trial for each of its positions, with that position's outcome.

    A finished trial has every position that its task offered, as in the Small World of Words. A timed list has no
    fixed length, so it has a position without an answer only if it is empty. An open trial has only its answers.
    """
    offered_counts = {task_id: 1 if task["seconds"] else task["answers"] for task_id, task in tasks.items()}
    min_counts = trials["task"].map(offered_counts).where(trials["outcome"].notna(), 0)
    row_counts = np.maximum(trials["answer_count"], min_counts).astype("int64")
    rows = trials.loc[trials.index.repeat(row_counts)]
    rows = rows.assign(position=rows.groupby(level=0).cumcount().to_numpy() + 1).reset_index(drop=True)
    is_unknown = (rows["outcome"] == "unknown") & (rows["answer_count"] == 0)
    outcomes = rows["outcome"].where(is_unknown | (rows["outcome"] == "timeout"), "no_more")
    return rows.assign(outcome=outcomes.mask(rows["position"] <= rows["answer_count"], "answered"))


def _create_column_names(tasks: Tasks) -> tuple[dict[str, str], dict[int, str]]:
    """Return the column of each question by name, and of each task's rating. A later task renames no column."""
    columns: dict[Hashable, str] = {}

    def get_column(key: Hashable, name: str, is_rating: bool) -> str:
        return columns.setdefault(key, create_column_name(name, columns.values(), is_rating))

    question_columns = {}
    rating_columns = {}
    for task_id, task in tasks.items():
        if rating := task["rating"]:  # ratings on different scales can't be pooled
            key = rating["name"], rating["minimum"], rating["maximum"]
            rating_columns[task_id] = get_column(key, rating["name"], True)
        for name in (question["name"] for question in task["questions"]):
            question_columns[name] = get_column(name, name, False)
    return question_columns, rating_columns


def _tabulate_attributes(participants: pd.DataFrame, question_columns: dict[str, str]) -> pd.DataFrame:
    table = participants[["respondent"]].copy()
    table[FINISHED_COLUMN] = (participants["step"] == "done").map({True: "yes", False: "no"}).astype("str")
    attributes = [*map(json.loads, participants["attributes"])]
    for name, column in question_columns.items():
        texts = pd.Series([format_cell(values.get(name)) or None for values in attributes], dtype="str")
        table[column] = _replace_control_characters(texts)
    return table
