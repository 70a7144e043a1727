"""Checks that stop a rebuild from publishing partial data."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import format_count
from assocnet.graph.store import Row, Store
from assocnet.loaders.formats.endings import TRUNCATION_ADVICE
from assocnet.pipeline.file_records import FileRecord, compute_participant_key, read_file_records

DEMO_FILE = "assocnet-simulated-study.csv"
_MIN_RETAINED_PERCENT = 95

type Match = tuple[FileRecord, FileRecord | None]  # a file of the previous build, and its current version


@dataclass(frozen=True)
class BuildOrigin:
    """How the caller selected the inputs and the database of a build."""

    uses_settings_inputs: bool = False
    uses_settings_database: bool = False
    patterns: Sequence[Path] = ()  # the paths and patterns that the caller named
    is_simulated: bool = False  # the demo, which has no real respondent


def is_demo(build: Row) -> bool:
    """Return whether `build` is that of the simulated study."""
    return [item["file"] for item in json.loads(build["inputs"])] == [DEMO_FILE]


def count_published_answers(store: Store, respondent_ids: set[str]) -> int:
    """Return the number of answers of `respondent_ids` in the published graph."""
    if not respondent_ids or not store.read_build():
        return 0
    cypher = "MATCH (:Word)-[r:RESPONSE]->(:Word) WHERE r.respondent IN $ids RETURN count(r)"
    return int(store.run_query(cypher, {"ids": sorted(respondent_ids)})[1][0][0])


def check_data_loss(
    previous_build: Row | None,
    records: list[FileRecord],
    origin: BuildOrigin,
    newly_excluded_count: int = 0,
    excluded_ids: Collection[str] = (),
) -> None:
    """Raise InputError if `records` lack answers of `previous_build`. Otherwise carry its peak counts over to them.

    `newly_excluded_count` is the number of published answers of the respondents on the current exclusion list.
    A collection is compared by participant, and only those in `excluded_ids` may have lost an answer.
    """
    if not previous_build or is_demo(previous_build) or json.loads(previous_build["settings"]).get("corpus"):
        return
    stored_records = read_file_records(previous_build)
    previous_records = stored_records or [
        FileRecord(item["file"], item["sha256"]) for item in json.loads(previous_build["inputs"])
    ]
    matches = _match_files([record for record in previous_records if record.sha256], records)
    previous_total = sum(record.answer_count for record in previous_records) or previous_build["answers"]
    total = sum(record.answer_count for record in records)
    is_repeat = any(new or any(fnmatch(old.name, path.name) for path in origin.patterns) for old, new in matches)
    is_unchanged = bool(matches) and all(new and new.sha256 == old.sha256 for old, new in matches)
    # The rows of withdrawn respondents may be deleted from the files.
    withdrawn_count = sum(record.withdrawn_count for record in previous_records) + newly_excluded_count
    deleted_count = max(withdrawn_count - sum(record.withdrawn_count for record in records), 0)
    excluded_keys = set(map(compute_participant_key, excluded_ids))
    losses = []
    if origin.uses_settings_inputs or is_repeat:
        if not origin.uses_settings_inputs:  # a file that still exists, and was not named, is omitted on purpose
            directories = {path.parent for path in origin.patterns}
            absent_names = {old.name for old in previous_records} - {record.name for record in records}
            omitted_names = {name for name in absent_names if any((path / name).exists() for path in directories)}
            matches = [(old, new) for old, new in matches if new or old.name not in omitted_names]
        if stored_records:
            file_matches = [(old, new) for old, new in matches if old.participants is None]
            losses = _compare_files(file_matches, records, deleted_count) + _list_truncations(matches)
            losses += _compare_participants([old for old, _ in matches], records, excluded_keys)
        else:
            losses = _compare_totals(matches, records, previous_total - deleted_count)
    is_guarded = origin.uses_settings_inputs or origin.uses_settings_database or is_repeat
    expected_total = previous_total - deleted_count
    if not _compare_participants(previous_records, records, excluded_keys):  # withdrawals explain what they lost
        expected_total -= sum(record.answer_count for record in previous_records if record.participants)
    if not losses and is_guarded and not is_unchanged and 2 * total < expected_total:
        old_names, new_names = (format_list(item.name for item in items) for items in (previous_records, records))
        losses = [f"The study from {old_names} would be replaced by a much smaller one from {new_names}."]
    if losses:
        raise InputError(
            t"Nothing was published, because the inputs may be incomplete or cut short. {' '.join(losses)} "
            t"Answers in all files: {previous_total:,} before, {total:,} now. If this is intended, pass "
            t"{OptionRef('force', True)}, or choose another {OptionRef('db')}."
        )


def _match_files(previous_records: list[FileRecord], records: list[FileRecord]) -> list[Match]:
    """Pair files by checksum, then by name. Files of one name in several directories are paired by content."""
    by_checksum: dict[str | None, FileRecord] = {record.sha256: record for record in records if record.sha256}
    pairs = {index: by_checksum.pop(old.sha256, None) for index, old in enumerate(previous_records)}
    candidates = [
        (old.compute_overlap([new]), index, new.sha256)
        for index, old in enumerate(previous_records)
        for new in by_checksum.values()
        if not pairs[index] and new.name == old.name
    ]
    for _, index, checksum in sorted(candidates, reverse=True):
        pairs[index] = pairs[index] or by_checksum.pop(checksum, None)
    return [(old, pairs[index]) for index, old in enumerate(previous_records)]


def _is_retained(count: float, expected_count: float) -> bool:
    return 100 * count >= _MIN_RETAINED_PERCENT * expected_count


def _compare_files(matches: list[Match], records: list[FileRecord], deleted_count: int) -> list[str]:
    """Describe each file that is gone or has shrunk, unless its answers have moved. Update each `peak_count`.

    Withdrawals explain the loss of up to `deleted_count` answers in all files together.
    """
    previous_counts = {id(new): old.answer_count for old, new in matches if new}
    grown_records = [record for record in records if record.answer_count > previous_counts.get(id(record), 0)]
    gained_count = sum(record.answer_count - previous_counts.get(id(record), 0) for record in grown_records)
    new_table_count = sum(not record.has_answers and id(record) not in previous_counts for record in records)
    losses = []
    for old, new in matches:
        if new and new.sha256 == old.sha256:  # only the settings or another file's duplicates can change the count
            new.peak_count = (
                new.answer_count * old.peak_count // old.answer_count if old.answer_count else new.peak_count
            )
            continue
        if not new and not old.has_answers:
            new_table_count -= 1
            if new_table_count < 0:
                losses.append(f"{old.name}, a table of respondents, is gone.")
            continue
        count = new.answer_count if new else 0
        explained_count = min(deleted_count, max(old.answer_count - count, 0))
        deleted_count -= explained_count
        expected_count = old.peak_count - explained_count
        if _is_retained(count, expected_count):
            if new:
                new.peak_count = max(count, expected_count)
            continue
        moved_count = min(gained_count, expected_count - count)
        holders = [record for record in grown_records if record is not new] + ([new] if new else [])
        if _is_retained(count + moved_count, expected_count) and _is_retained(old.compute_overlap(holders), 1):
            gained_count -= moved_count
            max(holders, key=lambda record: record.answer_count).peak_count += expected_count - count - moved_count
        elif new:
            losses.append(f"{old.name} had {old.peak_count:,} answers, and now has {count:,}.")
        else:
            losses.append(f"{old.name} had {old.answer_count:,} answers, and is gone.")
    return losses


def _compare_participants(
    previous_records: list[FileRecord], records: list[FileRecord], excluded_keys: set[str]
) -> list[str]:
    """Describe each collection that has lost an answer of a participant who is not in `excluded_keys`."""
    counts = Counter[str]()
    for record in records:
        counts.update(record.participants)
    losses = []
    for old in previous_records:
        if lost_keys := (Counter(old.participants) - counts).keys() - excluded_keys:
            losses.append(
                f"Answers that {old.name} had are gone for {format_count(len(lost_keys), 'participant')} who did not "
                "withdraw, as if an older copy or another collection had replaced it."
            )
    return losses


def _list_truncations(matches: list[Match]) -> list[str]:
    """Describe each file with a new, unterminated last row, if it had a final newline or was longer before."""
    return [
        _describe_truncation(new)
        for old, new in matches
        if new and old.ending and new.ending and not new.ending.is_complete
        if new.ending.checksum != old.ending.checksum
        if old.ending.has_newline or new.ending.byte_count < old.ending.byte_count
    ]


def _describe_truncation(record: FileRecord) -> str:
    return f"{record.name} now seems to end in the middle of a row. {TRUNCATION_ADVICE}"


def _compare_totals(matches: list[Match], records: list[FileRecord], previous_total: int) -> list[str]:
    """Describe the losses since a build that recorded only its files' names and checksums, and its total."""
    unchanged_ids = {id(new) for old, new in matches if new and new.sha256 == old.sha256}
    expected_count = previous_total - sum(record.answer_count for record in records if id(record) in unchanged_ids)
    changed_records = [new for _, new in matches if new and id(new) not in unchanged_ids]
    if missing_names := [old.name for old, new in matches if not new]:
        is_superseded = len(matches) == 1 and sum(record.answer_count for record in records) >= previous_total
        return [] if is_superseded else [f"{name} is gone." for name in missing_names]
    count = sum(record.answer_count for record in changed_records)
    if changed_records and not _is_retained(count, expected_count):
        names = format_list(record.name for record in changed_records)
        return [f"{names} had {expected_count:,} answers, and now has {count:,}."]
    return [
        _describe_truncation(record)
        for record in changed_records
        if count <= expected_count and record.ending and not record.ending.is_complete
    ]
