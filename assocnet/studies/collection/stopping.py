"""Close stimuli at the target reliability. The estimates are computed outside requests, and stored."""

import itertools
import logging
import threading

from assocnet.config.collection import Design
from assocnet.core.errors import AssocnetError
from assocnet.core.stores.collection_format import COLLECTION_FORMAT
lazy from assocnet.studies.collection.reactions import (
    create_read_options,
    estimate_reliabilities,
    normalise_answers,
    read_answer_rows,
)

log = logging.getLogger(__name__)

MIN_STOPPING_RESPONDENTS = 30  # with a reaction; below this, no estimate closes a stimulus
_CHECK_DELAY_SECONDS = 10
_BATCH_SIZE = 25  # stimuli in one read transaction, which blocks the server's commits
_CHANGED_STIMULI_SQL = """
    SELECT stimulus, sum(counts.trial_count) FROM (
        SELECT stimulus, trial_count FROM stimulus_counts
        UNION ALL
        SELECT spellings.stimulus, -1 FROM pending_trials JOIN spellings ON spelling = pending_trials.stimulus
        WHERE is_reserved) AS counts
    LEFT JOIN reliability_checks AS checks USING (stimulus)
    GROUP BY stimulus
    HAVING coalesce(sum(counts.trial_count) != checks.trial_count, sum(counts.trial_count) >= ?)"""


def update_reliability_checks(design: Design) -> None:
    """Store the reliability of each stimulus whose number of respondents has changed since its last check."""
    with COLLECTION_FORMAT.open_transaction(design.store) as connection:
        changed_counts = connection.execute(_CHANGED_STIMULI_SQL, [MIN_STOPPING_RESPONDENTS]).fetchall()
        spellings = dict(connection.execute("SELECT spelling, stimulus FROM spellings"))
    options = create_read_options(design)
    for batch in map(dict, itertools.batched(changed_counts, _BATCH_SIZE, strict=False)):
        batch_spellings = {spelling: stimulus for spelling, stimulus in spellings.items() if stimulus in batch}
        with COLLECTION_FORMAT.open_transaction(design.store) as connection:
            rows = read_answer_rows(connection, batch_spellings)
        estimates = estimate_reliabilities(normalise_answers(rows, batch_spellings, options))
        reliabilities = estimates["reliability"][estimates["respondents"] >= MIN_STOPPING_RESPONDENTS].to_dict()
        with COLLECTION_FORMAT.open_transaction(design.store, is_writing=True) as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO reliability_checks VALUES (?, ?, ?)",
                [(stimulus, count, reliabilities.get(stimulus)) for stimulus, count in batch.items()],
            )


class ReliabilityMonitor:
    """Runs `update_reliability_checks` in a background thread, one run at a time."""

    def __init__(self) -> None:
        self._schedule_lock = threading.Lock()  # held from the scheduling of a run to its start
        self._run_lock = threading.Lock()

    def schedule_check(self, design: Design) -> None:
        """Schedule a run if `design` has a `target_reliability` and none is scheduled. This does not block."""
        if design.target_reliability is not None and self._schedule_lock.acquire(blocking=False):
            timer = threading.Timer(_CHECK_DELAY_SECONDS, self._run_check, [design])
            timer.daemon = True
            timer.start()

    def _run_check(self, design: Design) -> None:
        with self._run_lock:
            self._schedule_lock.release()
            try:
                update_reliability_checks(design)
            except AssocnetError as error:
                log.warning("The reliabilities were not updated: %s", error)
