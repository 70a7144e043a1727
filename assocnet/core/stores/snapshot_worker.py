"""Write the committed content of an SQLite file to standard output. The arguments are its path and its URI.

One `read` into memory that is already mapped holds the lock for a fraction of the time that SQLite needs to copy the
pages. It needs a second descriptor, which is only safe in a process that has no other use of the file.
"""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

BUSY_TIMEOUT_SECONDS = 60
RETRY_SECONDS = 0.001  # SQLite's own backoff reaches 100 ms, and misses the gaps between a busy server's commits


def acquire_shared_lock(connection: sqlite3.Connection) -> None:
    """Begin a read transaction on a connection without a busy timeout."""
    deadline = time.monotonic() + BUSY_TIMEOUT_SECONDS
    connection.execute("BEGIN")
    while True:
        try:
            connection.execute("PRAGMA schema_version").fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)
        else:
            return


def write_content(path: Path, uri: str) -> None:
    with path.open("rb", buffering=0) as file, closing(sqlite3.connect(uri, timeout=0, uri=True)) as connection:
        content = bytearray(path.stat().st_size)
        file.readinto(content)  # maps the buffer and fills the page cache before the lock is taken
        file.seek(0)
        acquire_shared_lock(connection)
        byte_count = file.readinto(content)
        appended_content = file.readall()
        if connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
            sys.exit("The file alone lacks the commits in its write-ahead log.")
    sys.stdout.buffer.writelines([memoryview(content)[:byte_count], appended_content])


if __name__ == "__main__":
    write_content(Path(sys.argv[1]), sys.argv[2])
