"""Transactions that share a commit stay atomic, and none is acknowledged before that commit."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from assocnet.core.errors import AssocnetError
from assocnet.core.stores.shared_writer import SharedWriter
from assocnet.core.stores.sqlite_file import SqliteFormat

FORMAT = SqliteFormat("test", b"TEST", 1, "CREATE TABLE IF NOT EXISTS items (value)")
PATH = Path("a #1%20.sqlite")


def read_values():
    with FORMAT.open_transaction(PATH) as connection:
        return {value for (value,) in connection.execute("SELECT value FROM items")}


def run_batch(writer, actions):
    """Queue one transaction for each action behind one that inserts -1, and return the errors of all."""

    def run_transaction(value, action):
        with writer.open_transaction() as connection:
            connection.execute("INSERT INTO items VALUES (?)", [value])
            action(connection)
        assert value in read_values()

    def queue_transactions(connection):
        futures.extend(executor.submit(run_transaction, *item) for item in enumerate(actions))
        while len(writer._queued_threads) < len(actions):
            time.sleep(0.001)

    futures = []
    with ThreadPoolExecutor(len(actions) + 1) as executor:
        first_error = executor.submit(run_transaction, -1, queue_transactions).exception()
    return [first_error, *(future.exception() for future in futures)]


@pytest.fixture
def writer():
    with closing(SharedWriter(FORMAT, PATH)) as writer:
        with writer.open_transaction():
            pass
        yield writer


def test_one_commit_holds_all_transactions_but_those_that_raised(writer):
    def read_commit_count():
        return int.from_bytes(PATH.read_bytes()[24:28])

    commit_count = read_commit_count()
    errors = run_batch(writer, [id, lambda connection: 1 / 0, id, lambda connection: 1 / 0])
    assert [error and type(error) for error in errors] == [None, None, ZeroDivisionError, None, ZeroDivisionError]
    assert read_values() == {-1, 0, 2}
    assert read_commit_count() == commit_count + 1


def test_database_error_fails_the_whole_batch_and_the_next_one_succeeds(writer):
    def exceed_page_limit(connection):
        connection.execute("PRAGMA max_page_count = 3")
        connection.execute("INSERT INTO items VALUES (zeroblob(100000))")

    errors = run_batch(writer, [exceed_page_limit])
    assert all(isinstance(error, AssocnetError) and "full" in str(error) for error in errors)
    assert read_values() == set()
    assert run_batch(writer, [id]) == [None, None]


def test_failed_commit_is_not_acknowledged(writer, monkeypatch):
    monkeypatch.setattr("assocnet.core.stores.shared_writer._BUSY_TIMEOUT_SECONDS", 0.01)
    writer.close()
    with closing(sqlite3.connect(PATH)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM items").fetchall()
        assert all("locked" in str(error) for error in run_batch(writer, [id, id]))
    assert read_values() == set()
