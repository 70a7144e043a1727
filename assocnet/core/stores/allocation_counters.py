"""The counters from which a collection's stimuli are allocated. Triggers update them in each write's transaction.

They are derived data: `studies/collection/counters.py` rebuilds them whenever the design changes.

- A stratum is a value of the quota attribute, or the empty string.
- `spellings` maps each stored spelling of a stimulus to its spelling in the design.
- A trial is pending while it has neither an answer nor an outcome. It counts only while `is_reserved` is true.
- `sort_key` is drawn again at each change of `trial_count`, so equal counts are in random order in the index.
"""


def _format_increment(trial: str, increment: str) -> str:
    """Return the statement that adds `increment` to the counter of the row `trial`."""
    return f"""
        UPDATE stimulus_counts SET trial_count = trial_count + {increment}, sort_key = random()
        WHERE stimulus = (SELECT stimulus FROM spellings WHERE spelling = {trial}.stimulus)
            AND stratum = (SELECT stratum FROM participant_strata WHERE participant = {trial}.participant);"""


UPDATE_OPEN_FLAGS_SQL = """
    UPDATE stimulus_counts SET is_open = NOT is_open WHERE is_open = coalesce(
        (SELECT sum(trial_count) FROM stimulus_counts AS other WHERE other.stimulus = stimulus_counts.stimulus)
            >= (SELECT value FROM properties WHERE name = 'target_count')
        OR (SELECT reliability FROM reliability_checks WHERE stimulus = stimulus_counts.stimulus)
            >= (SELECT value FROM properties WHERE name = 'target_reliability'), 0)"""

ALLOCATION_COUNTERS_SQL = f"""
    CREATE TABLE IF NOT EXISTS spellings (spelling TEXT PRIMARY KEY, stimulus TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS stimulus_counts (
        stimulus TEXT,
        stratum TEXT,
        trial_count INTEGER NOT NULL DEFAULT 0,
        is_open INTEGER NOT NULL DEFAULT 1,
        sort_key INTEGER NOT NULL DEFAULT (random()),
        PRIMARY KEY (stimulus, stratum)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS pending_trials (
        participant TEXT PRIMARY KEY,
        stimulus TEXT NOT NULL,
        last_time REAL NOT NULL,
        is_reserved INTEGER NOT NULL DEFAULT 1) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS reliability_checks (
        stimulus TEXT PRIMARY KEY,
        trial_count INTEGER NOT NULL,
        reliability REAL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS allocation_order ON stimulus_counts (stratum, is_open, trial_count, sort_key);
    CREATE INDEX IF NOT EXISTS reservations_by_time ON pending_trials (last_time) WHERE is_reserved;
    CREATE INDEX IF NOT EXISTS trials_by_stimulus ON trials (stimulus);
    CREATE VIEW IF NOT EXISTS participant_strata AS
        SELECT participant, step, last_time, coalesce(
            CAST(attributes ->> (SELECT value FROM properties WHERE name = 'quota_path') AS TEXT), '') AS stratum
        FROM participants;

    CREATE TRIGGER IF NOT EXISTS count_trial AFTER INSERT ON trials BEGIN
        {_format_increment("new", "1")}
        INSERT OR REPLACE INTO pending_trials SELECT participant, new.stimulus, last_time, 1 FROM participants
        WHERE participant = new.participant AND new.outcome IS NULL;
    END;
    CREATE TRIGGER IF NOT EXISTS subtract_trial AFTER DELETE ON trials BEGIN
        DELETE FROM pending_trials WHERE participant = old.participant AND old.outcome IS NULL;
        {_format_increment("old", "-1")}
    END;
    CREATE TRIGGER IF NOT EXISTS confirm_finished_trial AFTER UPDATE OF outcome ON trials BEGIN
        DELETE FROM pending_trials WHERE participant = new.participant;
    END;
    CREATE TRIGGER IF NOT EXISTS confirm_answered_trial AFTER INSERT ON answers BEGIN
        DELETE FROM pending_trials WHERE participant = new.participant;
    END;
    CREATE TRIGGER IF NOT EXISTS renew_reservation AFTER UPDATE OF last_time ON participants BEGIN
        UPDATE pending_trials SET last_time = new.last_time, is_reserved = 1 WHERE participant = new.participant;
    END;
    CREATE TRIGGER IF NOT EXISTS count_reservation AFTER UPDATE OF is_reserved ON pending_trials
    WHEN new.is_reserved != old.is_reserved BEGIN
        {_format_increment("new", "new.is_reserved - old.is_reserved")}
    END;
    CREATE TRIGGER IF NOT EXISTS count_resumed_trial AFTER DELETE ON pending_trials WHEN NOT old.is_reserved BEGIN
        {_format_increment("old", "1")}
    END;
    CREATE TRIGGER IF NOT EXISTS apply_target_count AFTER UPDATE OF trial_count ON stimulus_counts BEGIN
        {UPDATE_OPEN_FLAGS_SQL} AND stimulus = new.stimulus;
    END;
    CREATE TRIGGER IF NOT EXISTS apply_target_reliability AFTER INSERT ON reliability_checks BEGIN
        {UPDATE_OPEN_FLAGS_SQL} AND stimulus = new.stimulus;
    END"""
