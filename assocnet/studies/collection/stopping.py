"""Close stimuli at the target reliability. The estimates are computed outside requests, and stored."""

import itertools
import logging
import sqlite3
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager

from assocnet.config.collection import Design
from assocnet.core.errors import AssocnetError
lazy from assocnet.studies.collection.reactions import (
    create_read_options,
    estimate_reliabilities,
    normalise_answers,
    read_answer_rows,
)

log = logging.getLogger(__name__)

MIN_STOPPING_RESPONDENTS = 30  # with a reaction; below this, no estimate closes a stimulus
_CHECK_DELAY_SECONDS = 10
_BATCH_SIZE = 10  # stimuli in one transaction, during which requests wait
_CHANGED_STIMULI_SQL = """
    SELECT stimulus, sum(counts.trial_count) FROM (
        SELECT stimulus, trial_count FROM stimulus_counts
        UNION ALL
        SELECT spellings.stimulus, -1 FROM pending_trials JOIN spellings ON spelling = pending_trials.stimulus
        WHERE is_reserved) AS counts
    LEFT JOIN reliability_checks AS checks USING (stimulus)
    GROUP BY stimulus
    HAVING coalesce(sum(counts.trial_count) != checks.trial_count, sum(counts.trial_count) >= ?)"""


type TransactionFactory = Callable[[], AbstractContextManager[sqlite3.Connection]]


def update_reliability_checks(open_transaction: TransactionFactory, design: Design) -> None:
    """Store the reliability of each stimulus whose number of respondents has changed since its last check."""
    with open_transaction() as connection:
        changed_counts = connection.execute(_CHANGED_STIMULI_SQL, [MIN_STOPPING_RESPONDENTS]).fetchall()
        spellings = dict(connection.execute("SELECT spelling, stimulus FROM spellings"))
    options = create_read_options(design)
    for batch in map(dict, itertools.batched(changed_counts, _BATCH_SIZE, strict=False)):
        batch_spellings = {spelling: stimulus for spelling, stimulus in spellings.items() if stimulus in batch}
        with open_transaction() as connection:
            rows = read_answer_rows(connection, batch_spellings)
        estimates = estimate_reliabilities(normalise_answers(rows, batch_spellings, options))
        reliabilities = estimates["reliability"][estimates["respondents"] >= MIN_STOPPING_RESPONDENTS].to_dict()
        with open_transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO reliability_checks VALUES (?, ?, ?)",
                [(stimulus, count, reliabilities.get(stimulus)) for stimulus, count in batch.items()],
            )


class ReliabilityMonitor:
    """Runs `update_reliability_checks` in a background thread, one run at a time."""

    def __init__(self, open_transaction: TransactionFactory) -> None:
        self._open_transaction = open_transaction
        self._timer: threading.Timer | None = None
        self._schedule_lock = threading.Lock()  # held from the scheduling of a run to its start
        self._run_lock = threading.Lock()

    def schedule_check(self, design: Design) -> None:
        """Schedule a run if `design` has a `target_reliability` and none is scheduled. This does not block."""
        if design.target_reliability is not None and self._schedule_lock.acquire(blocking=False):
            self._timer = threading.Timer(_CHECK_DELAY_SECONDS, self._run_check, [design])
            self._timer.daemon = True
            self._timer.start()

    def cancel_check(self) -> None:
        """Cancel a run that has not started. No further run is scheduled after that one."""
        if self._timer:
            self._timer.cancel()

    def _run_check(self, design: Design) -> None:
        with self._run_lock:
            self._schedule_lock.release()
            try:
                update_reliability_checks(self._open_transaction, design)
            except AssocnetError as error:
                log.warning("The reliabilities were not updated: %s", error)
