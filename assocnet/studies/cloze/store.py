"""Items, model margins and human judgements, in one SQLite file. Builds only read it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.stores.sqlite_file import SqliteFormat
from assocnet.studies.cloze.items import Item

FORMAT_VERSION = 2
_DISPLAY_TABLE_SQL = "display (item TEXT PRIMARY KEY, language, first_spelling, second_spelling)"  # new in version 2
_TABLES_SQL = f"""
    CREATE TABLE IF NOT EXISTS items (item TEXT PRIMARY KEY, first, second, kind, answer, sentences);
    CREATE TABLE IF NOT EXISTS margins (item REFERENCES items, model, margin, PRIMARY KEY (item, model));
    CREATE TABLE IF NOT EXISTS judgements (item REFERENCES items, player, choice, time, PRIMARY KEY (item, player));
    CREATE TABLE IF NOT EXISTS {_DISPLAY_TABLE_SQL}"""
_FORMAT = SqliteFormat("cloze", b"ASCZ", FORMAT_VERSION, _TABLES_SQL, is_private=False)
_ITEMS_SQL = """
    SELECT first, second, kind, answer, sentences, language, first_spelling, second_spelling
    FROM items LEFT JOIN display USING (item)"""
_NEXT_ITEM_SQL = f"""
    WITH pairs AS (SELECT first, second, count(*) AS judged_count FROM judgements JOIN items USING (item)
                   WHERE player = :player GROUP BY first, second)
    {_ITEMS_SQL} LEFT JOIN pairs USING (first, second)
    WHERE NOT EXISTS (SELECT 1 FROM judgements j WHERE j.item = items.item AND player = :player)
    ORDER BY coalesce(judged_count, 0), (SELECT count(*) FROM judgements j WHERE j.item = items.item), random()
    LIMIT 1"""
_JUDGEMENTS_SQL = """
    SELECT * FROM judgements JOIN items USING (item) WHERE ?1 IS NULL OR player = ?1 ORDER BY time, player, item"""
_MARGINS_SQL = "SELECT * FROM margins JOIN items USING (item) WHERE margin IS NOT NULL ORDER BY margins.rowid"


class Judgement(NamedTuple):
    """A player's choice for an item."""

    item_id: str
    player: str
    choice: str
    time: str


class Margin(NamedTuple):
    """A model's score for an item's answer, minus its score for the distractor."""

    item_id: str
    model: str
    margin: float


class ClozeRecords(NamedTuple):
    """The content of a store."""

    items: list[Item]
    margins: list[Margin]
    judgements: list[Judgement]


class ClozeStore:
    """A study's SQLite file. Each method opens its own connection, so threads can share an instance."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def insert_records(self, items: Iterable[Item], judgements: Sequence[Judgement] = ()) -> int:
        """Insert items and judgements in one transaction, keeping existing rows. Return the new judgement count."""
        records = ClozeRecords(list(items), [], list(judgements))
        with self._open_transaction(is_writing=True) as connection:
            return _insert_new_rows(connection, records)["judgements"]

    def import_records(self, records: ClozeRecords) -> dict[str, int]:
        """Insert `records` in one transaction, keeping existing rows. Return the number of new rows in each table.

        Raises InputError if a stored item has the pair and sentences of one of `records.items`, and another answer.
        """
        with self._open_transaction(is_writing=True) as connection:
            row_counts = _insert_new_rows(connection, records)
            stored_answers = dict(connection.execute("SELECT item, answer FROM items"))
            for item in records.items:
                if stored_answers[item.id] != item.answer:
                    raise InputError(
                        t"The item {'___'.join(item.sentences[0])!r} has the answer {item.answer!r}, but "
                        t"{item.distractor!r} in {self.path}. Nothing was imported. Correct the answer, "
                        t"or import into another file with {OptionRef('store')}."
                    )
            return row_counts

    def read_records(self) -> ClozeRecords:
        """Return all items, margins and judgements."""
        margins = self.read_margins()[["item", "model", "margin"]].itertuples(index=False)
        judgements = self.read_judgements()[["item", "player", "choice", "time"]].itertuples(index=False)
        items = self.read_items()  # read last, so that it includes the item of every concurrently added row
        return ClozeRecords(items, list(map(Margin._make, margins)), list(map(Judgement._make, judgements)))

    def read_items(self) -> list[Item]:
        """Return all items in insertion order."""
        return self._query_items(f"{_ITEMS_SQL} ORDER BY items.rowid")

    def find_item(self, item_id: str) -> Item | None:
        """Return the item with `item_id`, or None."""
        return next(iter(self._query_items(f"{_ITEMS_SQL} WHERE item = :item_id", item_id=item_id)), None)

    def select_next_item(self, player: str) -> Item | None:
        """Return an item that `player` has not judged: the least judged one of the pairs they have seen least."""
        return next(iter(self._query_items(_NEXT_ITEM_SQL, player=player)), None)

    def record_judgement(self, item_id: str, player: str, choice: str) -> bool:
        """Store `choice`, unless `player` has already judged the item. Return whether it was stored."""
        judgement = Judgement(item_id, player, choice, datetime.now(UTC).isoformat(timespec="seconds"))
        return bool(self.insert_records([], [judgement]))

    def read_judgements(self, player: str | None = None) -> pd.DataFrame:
        """Return the judgements of `player`, or of all players, joined with their items."""
        with self._open_transaction() as connection:
            return pd.read_sql(_JUDGEMENTS_SQL, connection, params=[player])

    def write_margins(self, model: str, items: Sequence[Item], margins: Sequence[float]) -> None:
        """Store or replace the margin of `model` for each item."""
        rows = [(item.id, model, margin) for item, margin in zip(items, margins, strict=True)]
        with self._open_transaction(is_writing=True) as connection:
            connection.executemany("INSERT OR REPLACE INTO margins VALUES (?, ?, ?)", rows)

    def read_margins(self) -> pd.DataFrame:
        """Return the margins that are not NaN, joined with their items."""
        with self._open_transaction() as connection:
            return pd.read_sql(_MARGINS_SQL, connection)

    def _query_items(self, sql: str, **parameters: str) -> list[Item]:
        with self._open_transaction() as connection:
            return [
                Item(first, second, kind, answer, json.loads(sentences_json), *(text or "" for text in display))
                for first, second, kind, answer, sentences_json, *display in connection.execute(sql, parameters)
            ]

    @contextmanager
    def _open_transaction(self, is_writing: bool = False) -> Iterator[sqlite3.Connection]:
        if not is_writing and not self.path.is_file():
            raise InputError(f"There is no file {self.path}. Create the cloze items first.")
        with _FORMAT.open_transaction(self.path, is_writing) as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] < FORMAT_VERSION:
                connection.execute(f"CREATE TEMP TABLE {_DISPLAY_TABLE_SQL}")  # a reader must not modify the file
            yield connection


def _insert_new_rows(connection: sqlite3.Connection, records: ClozeRecords) -> dict[str, int]:
    """Insert the rows whose keys are new, and return their number for each table."""
    item_rows = [
        (item.id, item.first, item.second, item.kind, item.answer, json.dumps(item.sentences, ensure_ascii=False))
        for item in records.items
    ]
    display_rows = [(item.id, item.language, item.first_spelling, item.second_spelling) for item in records.items]
    connection.executemany(
        "INSERT OR IGNORE INTO display VALUES (?, ?, ?, ?)", [row for row in display_rows if any(row[1:])]
    )
    cursors = {
        "items": connection.executemany("INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?, ?)", item_rows),
        "margins": connection.executemany("INSERT OR IGNORE INTO margins VALUES (?, ?, ?)", records.margins),
        "judgements": connection.executemany(
            "INSERT OR IGNORE INTO judgements VALUES (?, ?, ?, ?)", records.judgements
        ),
    }
    return {table: max(cursor.rowcount, 0) for table, cursor in cursors.items()}
