"""An SQLite file with an application id and a format version."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from assocnet.core.errors import AssocnetError, InputError
from assocnet.core.messages import OptionRef

_BUSY_TIMEOUT_SECONDS = 60


class SqliteFormat(NamedTuple):
    """A kind of store. `tables_sql` creates each table and index if it does not exist."""

    name: str
    application_id: bytes
    version: int
    tables_sql: str
    is_private: bool = True  # whether only the owner can read a new file

    @contextmanager
    def open_transaction(self, path: Path, is_writing: bool = False) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a transaction, which is on disk when the block has succeeded.

        A writer creates or upgrades the file, and holds the write lock from the start.
        """
        with self.translate_errors(path):
            if is_writing:
                self.create_file(path)
            with closing(self.open_connection(path, is_writing)) as connection, connection:
                connection.execute("BEGIN IMMEDIATE" if is_writing else "BEGIN")
                yield connection

    def create_file(self, path: Path) -> None:
        """Create an empty file if there is none. `open_connection` reports a failure."""
        with suppress(OSError):
            path.touch(0o600 if self.is_private else 0o644, exist_ok=False)

    def open_connection(
        self, path: Path, is_writing: bool, timeout_seconds: float = _BUSY_TIMEOUT_SECONDS
    ) -> sqlite3.Connection:
        """Open an existing file, and check its format. Threads may use the connection in turn."""
        uri = f"file:{quote(os.fsencode(path), safe='')}?mode=rw"  # read-only if the file is write-protected
        connection = sqlite3.connect(uri, timeout=timeout_seconds, check_same_thread=False, uri=True)
        try:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA synchronous = EXTRA")  # also syncs the journal's deletion, which is the commit
            self._check_format(path, connection, is_writing)
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def translate_errors(self, path: Path) -> Iterator[None]:
        """Raise AssocnetError for a database error in the block."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self._create_format_error(path) from None
            raise AssocnetError(f"{path} can't be used: {error}.") from None

    def _check_format(self, path: Path, connection: sqlite3.Connection, is_writing: bool) -> None:
        application_id = int.from_bytes(self.application_id)
        is_new = is_writing and not connection.execute("SELECT 1 FROM sqlite_master").fetchone()
        if not is_new and connection.execute("PRAGMA application_id").fetchone()[0] != application_id:
            raise self._create_format_error(path)
        if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > self.version:
            raise AssocnetError(f"{path} was written by a newer version of assocnet. Upgrade assocnet.")
        if is_writing and version < self.version:
            connection.executescript(
                f"BEGIN IMMEDIATE; {self.tables_sql}; PRAGMA application_id = {application_id};"
                f"PRAGMA user_version = {self.version}; COMMIT"
            )

    def _create_format_error(self, path: Path) -> InputError:
        return InputError(
            t"{path} is not a {self.name} store, and was not modified. Choose another file with {OptionRef('store')}."
        )
