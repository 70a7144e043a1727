"""One connection to a store, on which concurrent transactions share a commit and its fsync calls."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assocnet.core.stores.sqlite_file import SqliteFormat

_BUSY_TIMEOUT_SECONDS = 10  # for another process's lock


class _Batch:
    """The transactions of one commit. `error` is set if they were rolled back."""

    def __init__(self) -> None:
        self.has_ended = threading.Event()
        self.error: sqlite3.Error | None = None


class SharedWriter:
    """Runs the transactions of many threads in turn, each in a savepoint. The last one in the queue commits all.

    Each thread waits for that commit, so a batch has at most one transaction of each thread.
    """

    def __init__(self, store_format: SqliteFormat, path: Path) -> None:
        self._format = store_format
        self._path = path
        self._lock = threading.Lock()  # guards the connection and the batch
        self._queued_threads: set[int] = set()
        self._active_thread: int | None = None
        self._connection: sqlite3.Connection | None = None
        self._batch: _Batch | None = None
        store_format.create_file(path)

    @contextmanager
    def open_transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield the connection. The block's changes are on disk if it succeeds, and are undone if it raises.

        A nested block is part of the outer one.
        """
        thread = threading.get_ident()
        if self._active_thread == thread:
            yield self._get_connection()
            return
        with self._format.translate_errors(self._path):
            self._queued_threads.add(thread)
            with self._lock:
                self._queued_threads.remove(thread)
                batch = self._batch = self._batch or _Batch()
                self._active_thread = thread
                try:
                    with self._open_savepoint() as connection:
                        yield connection
                except sqlite3.Error as error:
                    batch.error = error  # after some errors, such as a full disk, SQLite has rolled back the batch
                finally:
                    self._active_thread = None
                    if batch.error or not self._queued_threads:
                        self._end_batch()
            batch.has_ended.wait()
            if batch.error:
                raise batch.error

    def vacuum_file(self) -> None:
        """Rewrite the file, so that it holds nothing but the current rows."""
        with self._format.translate_errors(self._path), self._lock:
            self._end_batch()
            self._get_connection().execute("VACUUM")

    def close(self) -> None:
        """Close the connection. A later transaction opens another."""
        with self._lock:
            self._end_batch()
            self._close_connection()

    def _get_connection(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = self._format.open_connection(self._path, True, _BUSY_TIMEOUT_SECONDS)
            self._connection.execute("PRAGMA temp_store = MEMORY")  # no answer reaches a temporary file
        return self._connection

    def _close_connection(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _open_savepoint(self) -> Iterator[sqlite3.Connection]:
        connection = self._get_connection()
        if not connection.in_transaction:
            connection.execute("BEGIN IMMEDIATE")
        connection.execute("SAVEPOINT block")
        try:
            yield connection
        except sqlite3.Error:
            raise
        except BaseException:
            connection.execute("ROLLBACK TO block")
            raise
        connection.execute("RELEASE block")

    def _end_batch(self) -> None:
        if not (batch := self._batch):
            return
        self._batch = None
        try:
            if self._connection and not batch.error:
                self._connection.commit()
        except sqlite3.Error as error:
            batch.error = error
        finally:
            if batch.error:
                self._close_connection()  # rolls back
            batch.has_ended.set()
