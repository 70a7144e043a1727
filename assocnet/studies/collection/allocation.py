"""Choose the stimulus that a participant gets next, and decide whether a newcomer is admitted.

Each function needs a write transaction, because it first updates the counters.
"""

import json
import random
import sqlite3
from collections.abc import Mapping

from assocnet.config.collection import Design
from assocnet.studies.collection.counters import create_stratum, update_counters

MAX_TIER_GAP = 2  # a larger difference between consecutive counts starts a new tier
# One JSON value, because `sqlite3` releases and acquires the GIL for each row.
_CANDIDATES_SQL = """
    SELECT json_group_array(json_array(stimulus, trial_count)) FROM (
        SELECT stimulus, trial_count FROM stimulus_counts
        WHERE stratum = ? AND is_open = 1 AND stimulus NOT IN (
            SELECT spellings.stimulus FROM trials JOIN spellings ON spelling = trials.stimulus WHERE participant = ?)
        ORDER BY trial_count, sort_key LIMIT ?)"""


def select_stimulus(connection: sqlite3.Connection, design: Design, participant: str, now: float) -> str | None:
    """Return one of the least-answered open stimuli that `participant` has not had, or None.

    With r trials left, the candidates are the r stimuli with the lowest counts in the participant's stratum. One is
    drawn, and the first of its tier is returned. So similar counts are levelled at once, while a stimulus that is far
    behind, such as a new one, has a uniform serial position. If the participant will get every open stimulus, the
    drawn one is returned: the counts would otherwise impose the same order on one participant after another.
    """
    update_counters(connection, design, now)
    stratum, remaining_count = connection.execute(
        "SELECT stratum, max(1, (description ->> '$.stimuli_per_person') "
        "- (SELECT count(*) FROM trials WHERE participant = :participant)) "
        "FROM participant_strata JOIN participants USING (participant) JOIN tasks USING (task) "
        "WHERE participant = :participant",
        {"participant": participant},
    ).fetchone()
    create_stratum(connection, stratum)
    (candidates_json,) = connection.execute(_CANDIDATES_SQL, [stratum, participant, remaining_count + 1]).fetchone()
    candidates: list[tuple[str, int]] = json.loads(candidates_json)
    if len(candidates) <= remaining_count:
        return random.choice(candidates)[0] if candidates else None
    index = random.randrange(remaining_count)
    while index and candidates[index][1] - candidates[index - 1][1] <= MAX_TIER_GAP:
        index -= 1
    return candidates[index][0]


def has_open_stimulus(connection: sqlite3.Connection, design: Design, now: float) -> bool:
    """Return whether a new participant would get a stimulus."""
    update_counters(connection, design, now)
    return bool(connection.execute("SELECT 1 FROM stimulus_counts WHERE stratum = '' AND is_open = 1").fetchone())


def is_quota_full(connection: sqlite3.Connection, design: Design, attributes: Mapping[str, object], now: float) -> bool:
    """Return whether the finished and the active participants fill the quota of a newcomer with `attributes`."""
    if not design.quota_attribute or (value := str(attributes.get(design.quota_attribute))) not in design.quotas:
        return False
    update_counters(connection, design, now)
    (participant_count,) = connection.execute(
        "SELECT count(*) FROM participant_strata "
        "WHERE (step = 'done' OR step = 'task' AND last_time > ?) AND stratum = ?",
        [now - 60 * design.abandon_minutes, value],
    ).fetchone()
    return bool(participant_count >= design.quotas[value])
