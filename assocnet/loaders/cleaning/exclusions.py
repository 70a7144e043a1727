"""The exclusion list, and ids on it that nearly match an id in the data."""

import re
from collections.abc import Iterable
from pathlib import PurePath

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.respondents import normalise_respondent_id
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.resources.side_tables import read_ids


def read_excluded_ids(options: ReadOptions, id_aliases: dict[str, str]) -> set[str]:
    """Return the ids in `options.exclude` and `options.exclude_file`, with each alias replaced by its final id."""
    file_ids = read_ids(options.exclude_file, options.encoding) if options.exclude_file else []
    listed_ids = filter(None, map(normalise_respondent_id, [*options.exclude, *file_ids]))
    return {id_aliases.get(listed_id, listed_id) for listed_id in listed_ids}


def fold_id(respondent_id: str) -> str:
    """Return `respondent_id` without letter case, whitespace and the leading zeros of its numbers."""
    return re.sub(r"(?<!\d)0+(?=\d)|\s", "", respondent_id.casefold())


def list_file_prefixes(files: Iterable[str]) -> list[str]:
    """Return the prefixes that `disambiguate_respondent_ids` can add to the ids in `files`."""
    return [f"{name}:" for file in files for name in (file, PurePath(file).name)]


def remove_file_prefix(respondent_id: str, prefixes: list[str]) -> str:
    """Return `respondent_id` without the first of `prefixes` that it starts with."""
    if ":" not in respondent_id:
        return respondent_id
    return respondent_id.removeprefix(next(filter(respondent_id.startswith, prefixes), ""))


def find_withdrawn(entries: pd.DataFrame, excluded_ids: set[str], cleaning_log: CleaningLog) -> np.ndarray:
    """Return a mask of the entries of `excluded_ids`. Raise InputError if one of them only nearly matches an id."""
    ids = entries["respondent"].array
    if not excluded_ids or entries.empty:
        return np.zeros(len(ids), bool)
    if not len(ids.categories):
        raise InputError(
            t"There is an exclusion list, but the data has no respondent ids. Name them with {OptionRef('respondent')}."
        )
    if unmatched_ids := excluded_ids.difference(ids.categories):
        retained_ids = [data_id for data_id in ids.categories.tolist() if data_id not in excluded_ids]
        _check_similar_ids(unmatched_ids, retained_ids, list_file_prefixes(entries["file"].cat.categories))
        cleaning_log.add_note(
            f"{len(unmatched_ids):,} of the {len(excluded_ids):,} ids on the exclusion list are not in the data."
        )
    return categorical.match_values(ids, excluded_ids.__contains__)


def _check_similar_ids(unmatched_ids: set[str], retained_ids: list[str], prefixes: list[str]) -> None:
    """Raise InputError if an unmatched id differs from a retained id only by `fold_id` or by a file prefix."""
    candidates_by_key: dict[str, list[str]] = {}
    for data_id in retained_ids:
        candidates_by_key.setdefault(fold_id(remove_file_prefix(data_id, prefixes)), []).append(data_id)
    for listed_id in sorted(unmatched_ids):
        for variant in (listed_id, listed_id.partition(":")[2], listed_id.rpartition(":")[2]):
            if candidates := candidates_by_key.get(fold_id(variant)):
                raise InputError(
                    f"The exclusion list has {listed_id!r}, and the data has {format_list(map(repr, candidates))}. "
                    "Write the id exactly as in the data, or remove it from the list if it denotes someone else."
                )


def check_replacement_numbers(excluded_ids: set[str], all_ids: pd.Index, numbered_ids: pd.Index) -> None:
    """Raise InputError if an excluded id is a number that the graph shows in place of one of `numbered_ids`."""
    for listed_id in sorted(excluded_ids.difference(all_ids)):
        if re.fullmatch(r"[0-9]{1,9}", listed_id) and 1 <= (number := int(listed_id)) <= len(all_ids):
            candidate = (numbered_ids if number <= len(numbered_ids) else all_ids)[number - 1]
            raise InputError(
                f"The exclusion list has {listed_id!r}, a number that the graph shows in place of a personal "
                f"id. With the current inputs it denotes {candidate!r}, but the numbers change between builds. "
                "Write the id exactly as in the data."
            )
