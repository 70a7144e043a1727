"""The check of a rebuild over a graph from version 0.1.0, which counted withdrawn rows and identified nobody.

Those who withdrew are among the respondents that the published graph lacks. Once a build excludes them,
`withdrawals.py` records them.
"""

import json
from collections import Counter

import pandas as pd

from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.graph.migrations import UNIDENTIFIED_ROWS_KEY
from assocnet.graph.store import Row, Store
from assocnet.loaders.study import Study

_MAX_LISTED_RESPONDENTS = 20


def count_unidentified_rows(build: Row | None) -> int:
    """Return the number of rows that were dropped as withdrawn without a record of their respondents."""
    return int(json.loads((build or {}).get("withdrawals") or "{}").get(UNIDENTIFIED_ROWS_KEY, 0))


def check_unidentified_withdrawals(store: Store, expected_row_count: int, study: Study) -> None:
    """Raise InputError unless the exclusion list of `study` accounts for `expected_row_count` withdrawn rows."""
    row_count = study.cleaning_log.count_dropped().get("withdrawn", 0)
    columns = {"respondent": "text", "raw": "text"}
    published = store.read_edges("RESPONSE", columns).select(list(columns)).to_pandas()
    loaded = study.responses.answers if study.responses else published.iloc[:0]
    roster = study.roster
    has_stable_ids = not roster.has_personal_ids and not any(item.is_row_number for item in roster.identities)
    published_keys = _compute_respondent_keys(published, has_stable_ids)
    loaded_keys = _compute_respondent_keys(loaded, has_stable_ids)
    added_ids = _list_unmatched_ids(loaded_keys, published_keys)
    removed_ids = _list_unmatched_ids(published_keys, loaded_keys)
    # The rows of a published respondent are not among those that version 0.1.0 dropped.
    removed_row_count = int(published["respondent"].isin(removed_ids).sum())
    if added_ids:
        is_accounted_for = row_count == expected_row_count and not removed_ids
    else:
        is_accounted_for = row_count - removed_row_count >= expected_row_count
    if is_accounted_for:
        return
    details = ""
    if removed_ids:
        details += f" Respondents in the graph and not in this build: {len(removed_ids):,}."
    if added_ids and not roster.has_personal_ids:  # a replacement number is not valid in an exclusion list
        listed_ids = format_list(map(repr, added_ids), _MAX_LISTED_RESPONDENTS)
        details += f" Respondents in this build and not in the graph: {listed_ids}."
    raise InputError(
        t"This build may restore respondents who withdrew, so nothing was published. Version 0.1.0 dropped their rows "
        t"without recording who they are. Rows dropped as withdrawn: {expected_row_count:,} then, {row_count:,} now."
        t"{details} Name everyone who withdrew in {OptionRef('exclude')} or {OptionRef('exclude_file')}. If the list "
        t"already names each of them who is in this data and did not consent again, pass "
        t"{OptionRef('restore_withdrawn', True)} once; those on the list stay excluded."
    )


def _compute_respondent_keys(answers: pd.DataFrame, has_stable_ids: bool) -> dict[str, object]:
    """Return a key for each respondent id: the id itself if `has_stable_ids`, or else the answers as typed."""
    if has_stable_ids:
        return {respondent_id: respondent_id for respondent_id in answers["respondent"].dropna().unique()}
    groups = answers["raw"].astype(object).groupby(answers["respondent"], observed=True)
    return {str(respondent_id): tuple(sorted(texts)) for respondent_id, texts in groups}


def _list_unmatched_ids(keys_by_id: dict[str, object], other_keys_by_id: dict[str, object]) -> list[str]:
    """Return the sorted ids whose key is more frequent in `keys_by_id` than in `other_keys_by_id`."""
    surplus = Counter(keys_by_id.values()) - Counter(other_keys_by_id.values())
    return sorted(respondent_id for respondent_id, key in keys_by_id.items() if key in surplus)
