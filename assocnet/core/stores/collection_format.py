"""The tables of a collection's store. The server writes it, and a build reads it.

It uses a rollback journal, so that the one file holds every acknowledged answer, and nothing of a deleted one.
"""

from assocnet.core.stores.allocation_counters import ALLOCATION_COUNTERS_SQL
from assocnet.core.stores.sqlite_file import SqliteFormat

FORMAT_VERSION = 1
OUTCOMES = ("answered", "unknown", "no_more", "timeout")  # of a trial; null while it is on display

COLLECTION_FORMAT = SqliteFormat(
    "collection",
    b"ASCO",
    FORMAT_VERSION,
    """
    CREATE TABLE IF NOT EXISTS properties (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS tasks (task INTEGER PRIMARY KEY, description TEXT NOT NULL UNIQUE);
    CREATE TABLE IF NOT EXISTS participants (
        participant TEXT PRIMARY KEY,
        task INTEGER NOT NULL REFERENCES tasks,
        step TEXT NOT NULL,
        attributes TEXT NOT NULL DEFAULT '{}',
        panel_digest TEXT UNIQUE,
        withdrawal_digest TEXT NOT NULL UNIQUE,
        start_time REAL NOT NULL,
        last_time REAL NOT NULL);
    CREATE TABLE IF NOT EXISTS trials (
        participant TEXT REFERENCES participants,
        trial INTEGER,
        stimulus TEXT NOT NULL,
        outcome TEXT,
        PRIMARY KEY (participant, trial)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS answers (
        participant TEXT,
        trial INTEGER,
        position INTEGER,
        reaction TEXT NOT NULL,
        first_key_ms INTEGER,
        submit_ms INTEGER,
        rating INTEGER,
        PRIMARY KEY (participant, trial, position)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS withdrawals (
        participant TEXT PRIMARY KEY,
        panel_digest TEXT UNIQUE,
        withdrawal_digest TEXT NOT NULL UNIQUE) WITHOUT ROWID;"""
    + ALLOCATION_COUNTERS_SQL,
)
