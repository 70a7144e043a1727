"""The progress of a collection. It is computed on a copy in memory, so that it delays no answer for long."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pandas as pd

from assocnet.config.collection import Design
from assocnet.config.reading import ReadOptions
from assocnet.core.numbers.formatting import format_count
from assocnet.core.stores.collection_format import COLLECTION_FORMAT
from assocnet.studies.collection.counters import map_spellings, update_counters
from assocnet.studies.collection.proposals import list_proposals
from assocnet.studies.collection.reactions import estimate_reliabilities, normalise_answers, read_answer_rows

_PERSON_STATES = ("active", "finished", "abandoned", "turned_away")
_PERSON_COUNTS_SQL = """
    SELECT stratum, CASE WHEN step = 'done' THEN 'finished' WHEN step = 'full' THEN 'turned_away'
        WHEN last_time > ? THEN 'active' ELSE 'abandoned' END, count(*)
    FROM participant_strata GROUP BY 1, 2"""
_TRIAL_COUNTS_SQL = """
    SELECT stimulus, count(*), sum(outcome IS 'unknown') FROM trials
    WHERE outcome IS NOT NULL OR participant NOT IN (SELECT participant FROM pending_trials) GROUP BY stimulus"""

type PersonCounts = Counter[tuple[str, str]]  # by stratum and state


@dataclass(frozen=True)
class CollectionStatus:
    """The progress of a collection.

    Attributes
    ----------
    findings
        The progress in two sentences.
    stimuli
        `stimulus`, `respondents`, `unknown_share`, `reliability`, and `state`: open, closed or removed.
    people
        One row: `started`, `active`, `finished`, `abandoned`, `turned_away` and `withdrawn`.
    quotas
        For each `value` of the quota attribute: `quota`, `active`, `finished`, `abandoned` and `remaining`.
    proposals
        The frequent reactions that are not stimuli: `word`, and the `respondents` and `stimuli` that it has.
    """

    findings: tuple[str, ...]
    stimuli: pd.DataFrame
    people: pd.DataFrame
    quotas: pd.DataFrame
    proposals: pd.DataFrame


def compute_status(design: Design, options: ReadOptions, now: float, proposal_count: int) -> CollectionStatus:
    """Read the store without changing or creating it. `options` determine how reactions are normalised."""
    with _copy_store(design) as connection:
        update_counters(connection, design, now)
        spellings = map_spellings(connection, design)
        answers = normalise_answers(read_answer_rows(connection, spellings), spellings, options)
        stimuli = _tabulate_stimuli(connection, spellings, answers)
        rows = connection.execute(_PERSON_COUNTS_SQL, [now - 60 * design.abandon_minutes])
        person_counts = Counter({(stratum, state): count for stratum, state, count in rows})
        (withdrawn_count,) = connection.execute("SELECT count(*) FROM withdrawals").fetchone()
    people = {state: sum(n for key, n in person_counts.items() if key[1] == state) for state in _PERSON_STATES}
    people = {"started": person_counts.total() + withdrawn_count, **people, "withdrawn": withdrawn_count}
    return CollectionStatus(
        (_describe_people(people), _describe_stimuli(stimuli)),
        stimuli,
        pd.DataFrame([people]),
        _tabulate_quotas(design, person_counts),
        list_proposals(answers, [*spellings, *design.practice], options, proposal_count),
    )


@contextmanager
def _copy_store(design: Design) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as copy:
        if design.store.exists() and design.store.stat().st_size:
            with COLLECTION_FORMAT.open_transaction(design.store) as connection:
                connection.backup(copy)
        else:
            copy.executescript(COLLECTION_FORMAT.tables_sql)
        yield copy


def _tabulate_stimuli(connection: sqlite3.Connection, spellings: dict[str, str], answers: pd.DataFrame) -> pd.DataFrame:
    states = dict.fromkeys(spellings.values(), "removed")
    for stimulus, is_open in connection.execute("SELECT stimulus, is_open FROM stimulus_counts WHERE stratum = ''"):
        states[stimulus] = "open" if is_open else "closed"
    respondents: Counter[str] = Counter()
    unknown_counts: Counter[str] = Counter()
    for spelling, trial_count, unknown_count in connection.execute(_TRIAL_COUNTS_SQL):
        respondents[spellings[spelling]] += trial_count
        unknown_counts[spellings[spelling]] += unknown_count
    table = pd.DataFrame({"stimulus": list(states), "respondents": [respondents[word] for word in states]})
    table["unknown_share"] = table["stimulus"].map(unknown_counts) / table["respondents"]
    table["reliability"] = table["stimulus"].map(estimate_reliabilities(answers)["reliability"])
    table["state"] = list(states.values())
    return table


def _tabulate_quotas(design: Design, person_counts: PersonCounts) -> pd.DataFrame:
    choices = [choice for item in design.question if item.name == design.quota_attribute for choice in item.choices]
    values = list(dict.fromkeys([*choices, *design.quotas, *(stratum for stratum, _ in person_counts if stratum)]))
    table = pd.DataFrame({"value": values, "quota": pd.array([*map(design.quotas.get, values)], "Int64")})
    for state in ("active", "finished", "abandoned"):
        table[state] = [person_counts[value, state] for value in values]
    table["remaining"] = (table["quota"] - table["active"] - table["finished"]).clip(lower=0)
    return table


def _describe_people(people: dict[str, int]) -> str:
    if not (started_count := people["started"]):
        return "Nobody has started yet."
    states = (f"{count:,} {state.replace('_', ' ')}" for state, count in people.items() if count and state != "started")
    return f"{started_count:,} {'person has' if started_count == 1 else 'people have'} started: {', '.join(states)}."


def _describe_stimuli(stimuli: pd.DataFrame) -> str:
    counts = stimuli["respondents"][stimuli["state"] != "removed"]
    count_range = f"{counts.min():,} to " * int(counts.min() < counts.max()) + format_count(counts.max(), "respondent")
    subject = "The one stimulus has" if len(counts) == 1 else f"The {len(counts):,} stimuli each have"
    open_count = int((stimuli["state"] == "open").sum())
    open_phrase = {0: "none is", 1: "1 is"}.get(open_count, f"{open_count:,} are")
    return f"{subject} {count_range}, and {open_phrase} open."
