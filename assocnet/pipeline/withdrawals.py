"""The graph's record of withdrawn respondents, and the checks that keep them out of later builds.

A record holds salted digests of the keys in `loaders/cleaning/identities.py`. Each record is matched to the respondent
who shares the most keys with it, and that respondent must be on the exclusion list.
"""

import hashlib
import json
import secrets
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.graph.store import Row
from assocnet.loaders.cleaning.identities import Identity, Roster, format_id_key

_RESTORE_OPTION = OptionRef("restore_withdrawn", True)
_MAX_LISTED_RESPONDENTS = 20


class WithdrawalOverrides(NamedTuple):
    """The options of `build` that each override one check."""

    restore_withdrawn: bool = False
    confirm_exclusions: bool = False


NO_OVERRIDES = WithdrawalOverrides()


@dataclass
class _Record:
    """The digests that are stored for one withdrawn respondent."""

    keys: list[str]
    others: list[str] = field(default_factory=list)  # the exact keys of different people who share one of `keys`
    row_numbers: list[str] = field(default_factory=list)  # the generated ids under which the person is excluded


@dataclass(frozen=True, eq=False)
class _Respondent:
    """An identity in the current inputs, with the digests of its keys."""

    identity: Identity
    is_excluded: bool
    exact_key: str
    keys: frozenset[str]
    row_numbers: frozenset[str]


def has_withdrawals(build: Row | None) -> bool:
    """Return whether `build` records a withdrawn respondent."""
    return bool(build and build.get("withdrawals"))


def update_withdrawals(previous_build: Row | None, roster: Roster, overrides: WithdrawalOverrides) -> str | None:
    """Return the `withdrawals` property of the new build, or None if nobody has withdrawn.

    Raises InputError if the build would restore a withdrawn respondent, or drop another one under their row number.
    """
    stored = json.loads((previous_build or {}).get("withdrawals") or "{}")
    salt = stored.get("salt") or secrets.token_hex(16)
    records = [_Record(**record) for record in stored.get("records", [])]
    respondents = [_digest_identity(identity, roster, salt) for identity in roster.identities]
    respondents_by_key = defaultdict(list)
    for respondent in respondents:
        for key in respondent.keys:
            respondents_by_key[key].append(respondent)
    matches = _match_records(records, respondents_by_key)
    matched = set(matches.values())
    newly_excluded = [respondent for respondent in respondents if respondent.is_excluded and respondent not in matched]
    if not overrides.restore_withdrawn:
        recognised = matched | _find_copies(records, respondents_by_key)
        _check_restored([item for item in respondents if item in recognised and not item.is_excluded], roster)
        if len(matches) < len(records) and not stored["has_files_without_ids"]:
            _check_files_have_ids(roster)
    if not overrides.confirm_exclusions:
        _check_row_numbers(newly_excluded, records)

    listed_row_numbers = {_compute_digest(f"number {listed_id}", salt) for listed_id in roster.excluded_ids}
    updated_records = []
    for index, record in enumerate(records):
        match = matches.get(index)
        if match and match.is_excluded:
            updated_records.append(_Record(sorted(match.keys.union(record.keys)), [], sorted(match.row_numbers)))
        elif not match or match.exact_key not in record.keys:  # a partial match may be a different person
            row_numbers = record.row_numbers if listed_row_numbers.intersection(record.row_numbers) else []
            updated_records.append(_Record(record.keys, record.others, row_numbers))
    updated_records += [_Record(sorted(item.keys), [], sorted(item.row_numbers)) for item in newly_excluded]
    updated_records += _record_absent_ids(roster, updated_records, salt)
    for record in updated_records:
        sharers = _find_sharers(record, respondents_by_key)
        retained_keys = Counter(respondent.exact_key for respondent in sharers if not respondent.is_excluded)
        record.others = sorted((Counter(record.others) | retained_keys).elements())
    if not updated_records:
        return None
    return json.dumps(
        {
            "salt": salt,
            "has_files_without_ids": bool(roster.files_without_ids),
            "records": sorted(map(asdict, updated_records), key=lambda record: record["keys"]),
        }
    )


def _compute_digest(key: str, salt: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=16, key=bytes.fromhex(salt)).hexdigest()


def _digest_identity(identity: Identity, roster: Roster, salt: str) -> _Respondent:
    is_excluded = identity.respondent_id in roster.excluded_ids
    exact_key = _compute_digest(identity.exact_key, salt)
    keys = frozenset([exact_key, *(_compute_digest(key, salt) for key in identity.partial_keys)])
    numbers = [identity.respondent_id, identity.qualified_id] if is_excluded and identity.is_row_number else []
    row_numbers = frozenset(_compute_digest(f"number {number}", salt) for number in numbers)
    return _Respondent(identity, is_excluded, exact_key, keys, row_numbers)


def _find_sharers(record: _Record, respondents_by_key: dict[str, list[_Respondent]]) -> list[_Respondent]:
    """Return the respondents who share a key with `record`, the retained ones first."""
    sharers = dict.fromkeys(respondent for key in record.keys for respondent in respondents_by_key.get(key, ()))
    return sorted(sharers, key=lambda respondent: respondent.is_excluded)


def _match_records(records: list[_Record], respondents_by_key: dict[str, list[_Respondent]]) -> dict[int, _Respondent]:
    """Return the best match of each record that has one, by record index. A respondent matches at most one record."""
    candidates = []
    for index, record in enumerate(records):
        other_counts = Counter(record.others)
        for respondent in _find_sharers(record, respondents_by_key):
            other_counts[respondent.exact_key] -= 1
            if other_counts[respondent.exact_key] < 0:
                shared_key_count = len(respondent.keys.intersection(record.keys))
                score = (respondent.exact_key in record.keys, shared_key_count, respondent.is_excluded)
                candidates.append((score, index, respondent))
    matches: dict[int, _Respondent] = {}
    matched = set()
    for _, index, respondent in sorted(candidates, key=lambda candidate: candidate[0], reverse=True):
        if index not in matches and respondent not in matched:
            matches[index] = respondent
            matched.add(respondent)
    return matches


def _find_copies(records: list[_Record], respondents_by_key: dict[str, list[_Respondent]]) -> set[_Respondent]:
    """Return all exact matches that have an id or a timestamp, such as a copy in an added file."""
    return {
        respondent
        for record in records
        for respondent in _find_sharers(record, respondents_by_key)
        if respondent.exact_key in record.keys
        and respondent.exact_key not in record.others
        and not respondent.identity.has_only_answers
    }


def _record_absent_ids(roster: Roster, records: list[_Record], salt: str) -> list[_Record]:
    """Return a record for each excluded id that is neither in the data nor in `records`. Row numbers have none."""
    has_ids = not all(identity.is_row_number for identity in roster.identities)
    ids = roster.excluded_ids if has_ids else roster.withdrawn_ids
    absent_ids = ids.difference(identity.respondent_id for identity in roster.identities)
    recorded_keys = {key for record in records for key in record.keys}
    key_sets = (  # the text before a colon may be a file prefix
        {_compute_digest(format_id_key(form), salt) for form in (absent_id, absent_id.rpartition(":")[2])}
        for absent_id in absent_ids
    )
    return [_Record(sorted(keys)) for keys in key_sets if keys.isdisjoint(recorded_keys)]


def _describe_respondents(respondents: list[_Respondent], has_personal_ids: bool = False) -> str:
    """List each respondent's location and, unless it is a name or an address, their id."""
    descriptions = [
        item.location if has_personal_ids and not item.is_row_number else f"{item.respondent_id!r} ({item.location})"
        for item in (respondent.identity for respondent in respondents)
    ]
    return format_list(descriptions, _MAX_LISTED_RESPONDENTS)


def _check_restored(restored: list[_Respondent], roster: Roster) -> None:
    if not restored:
        return
    has_row_numbers = any(respondent.identity.is_row_number for respondent in restored)
    advice = " Row numbers shift, so replace each outdated number." if has_row_numbers else ""
    raise InputError(
        t"This build would restore respondents who withdrew, so nothing was published: "
        t"{_describe_respondents(restored, roster.has_personal_ids)}. Name them in {OptionRef('exclude')} or "
        t"{OptionRef('exclude_file')}.{advice} If they consented again, or are different people with the same id or "
        t"answers, pass {_RESTORE_OPTION} once."
    )


def _check_files_have_ids(roster: Roster) -> None:
    if roster.files_without_ids:
        raise InputError(
            t"Respondents withdrew from this graph, and {format_list(roster.files_without_ids)} has no respondent ids "
            t"to recognise them by, so nothing was published. Name the id column with {OptionRef('respondent')}. "
            t"If their answers are not in this data, pass {_RESTORE_OPTION} once."
        )


def _check_row_numbers(newly_excluded: list[_Respondent], records: list[_Record]) -> None:
    row_numbers = {number for record in records for number in record.row_numbers}
    if displaced := [respondent for respondent in newly_excluded if respondent.row_numbers & row_numbers]:
        raise InputError(
            t"The exclusion list has row numbers that denoted other respondents in the last build, so nothing was "
            t"published: {_describe_respondents(displaced)}. Remove them from the list. If the respondents who are "
            t"now in these rows withdrew too, pass {OptionRef('confirm_exclusions', True)} once."
        )
