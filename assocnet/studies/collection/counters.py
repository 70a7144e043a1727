"""Keep the store's allocation counters consistent with the design and the clock."""

import functools
import hashlib
import json
import sqlite3
from collections import Counter

from assocnet.config.collection import Design
from assocnet.core.stores.allocation_counters import UPDATE_OPEN_FLAGS_SQL
from assocnet.core.text import normalise_text

# A reservation covers the time to the first answer. If it lasted `abandon_minutes`, the stimuli on which the last
# dropouts stopped would stay behind at the end of the collection.
MAX_RESERVATION_SECONDS = 60
_STRATIFIED_COUNTS_SQL = """
    WITH strata AS MATERIALIZED (SELECT participant, stratum FROM participant_strata)
    SELECT stimulus, stratum, count(*) FROM strata CROSS JOIN {} USING (participant) GROUP BY stimulus, stratum"""


def update_counters(connection: sqlite3.Connection, design: Design, now: float) -> None:
    """Rebuild the counters if they belong to another design, and release the reservations that expired by `now`."""
    properties = {
        "stimuli_digest": _compute_digest(design.stimuli),
        "quota_path": design.quota_attribute and f"$.{json.dumps(design.quota_attribute, ensure_ascii=False)}",
        "target_count": design.target_count,
        "target_reliability": design.target_reliability,
    }
    if not properties.items() <= dict(connection.execute("SELECT name, value FROM properties")).items():
        connection.executemany("INSERT OR REPLACE INTO properties VALUES (?, ?)", properties.items())
        _rebuild_counters(connection, design)
    expiry_time = now - min(MAX_RESERVATION_SECONDS, 60 * design.abandon_minutes)
    connection.execute("UPDATE pending_trials SET is_reserved = 0 WHERE is_reserved AND last_time <= ?", [expiry_time])


def create_stratum(connection: sqlite3.Connection, stratum: str) -> None:
    """Add a counter of 0 for each stimulus, unless `stratum` has counters."""
    if not connection.execute("SELECT 1 FROM stimulus_counts WHERE stratum = ?", [stratum]).fetchone():
        connection.execute(
            "INSERT INTO stimulus_counts (stimulus, stratum, is_open) "
            "SELECT stimulus, ?, is_open FROM stimulus_counts WHERE stratum = ''",
            [stratum],
        )


def map_spellings(connection: sqlite3.Connection, design: Design) -> dict[str, str]:
    """Map each spelling in the design or in a trial to the design's spelling, or else to the first stored one."""
    stored = [spelling for (spelling,) in connection.execute("SELECT DISTINCT stimulus FROM trials")]
    stimuli: dict[str, str] = {}
    return {word: stimuli.setdefault(normalise_text(word), word) for word in [*design.stimuli, *stored]}


@functools.lru_cache(1)
def _compute_digest(stimuli: tuple[str, ...]) -> str:
    return hashlib.sha256(json.dumps(stimuli).encode()).hexdigest()


def _rebuild_counters(connection: sqlite3.Connection, design: Design) -> None:
    spellings = map_spellings(connection, design)
    strata = {"", *(stratum for (stratum,) in connection.execute("SELECT DISTINCT stratum FROM participant_strata"))}
    counts: Counter[tuple[str, str]] = Counter()
    sql = _STRATIFIED_COUNTS_SQL if len(strata) > 1 else "SELECT stimulus, '', count(*) FROM {} GROUP BY stimulus"
    for sign, source in [(1, "trials"), (-1, "(SELECT * FROM pending_trials WHERE NOT is_reserved)")]:
        for spelling, stratum, count in connection.execute(sql.format(source)):
            counts[spellings[spelling], stratum] += sign * count
    connection.execute("DELETE FROM spellings")
    connection.execute("DELETE FROM stimulus_counts")
    connection.executemany("INSERT INTO spellings VALUES (?, ?)", spellings.items())
    connection.executemany(
        "INSERT INTO stimulus_counts (stimulus, stratum, trial_count) VALUES (?, ?, ?)",
        ((word, stratum, counts[word, stratum]) for stratum in strata for word in design.stimuli),
    )
    connection.execute(UPDATE_OPEN_FLAGS_SQL)
