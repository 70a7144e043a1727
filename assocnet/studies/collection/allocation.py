"""Choose the stimulus that a participant gets next."""

import random
import sqlite3

from assocnet.config.collection import Design


def select_stimulus(connection: sqlite3.Connection, design: Design, participant: str, now: float) -> str | None:
    """Return one of the least-answered open stimuli that `participant` has not had, or None."""
    counts = dict(
        connection.execute(
            "SELECT stimulus, count(*) FROM trials JOIN participants USING (participant) "
            "WHERE outcome IS NOT NULL OR last_time > ? GROUP BY stimulus",
            [now - 60 * design.abandon_minutes],
        )
    )
    seen = {word for (word,) in connection.execute("SELECT stimulus FROM trials WHERE participant = ?", [participant])}
    limit = design.target_count or float("inf")
    candidates = [word for word in design.stimuli if word not in seen and counts.get(word, 0) < limit]
    return min(candidates, key=lambda word: (counts.get(word, 0), random.random()), default=None)
