"""The answers in each sheet before exclusions and screening, which a rebuild compares with the previous build."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assocnet.loaders.layouts.entries import has_outcome
from assocnet.loaders.layouts.layout import COLLECTION_KIND

_HASH_MULTIPLIER = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class Tally:
    """One element for each usable entry of a sheet or a file."""

    keys: np.ndarray  # a hash of the stimulus, the answer as typed, and any impersonal id from the file
    counts: np.ndarray  # 1, or the count in aggregated norms
    is_withdrawn: np.ndarray
    participants: dict[str, int] | None = None  # in a collection, the number of typed answers of each id


def tally_answers(
    entries: pd.DataFrame, is_withdrawn: np.ndarray, reading_table: pd.DataFrame, has_personal_ids: bool
) -> dict[str, Tally]:
    """Return the tally of each answer sheet, by the sheet's name."""
    keys = _hash_values(entries["stimulus"].array) * _HASH_MULTIPLIER + _hash_values(entries["raw"].array)
    ids = entries["respondent"].array
    names_with_ids = set(reading_table["file"][reading_table["item"] == "respondent"])
    if names_with_ids and not has_personal_ids:
        local_ids = [str(text).rpartition(":")[2] for text in ids.categories]  # without a file's prefix
        has_id = entries["file"].isin(names_with_ids).to_numpy()
        keys = np.where(has_id, keys * _HASH_MULTIPLIER + _hash_values(ids, local_ids), keys)
    counts = entries["count"].to_numpy() if "count" in entries else np.ones(len(entries), np.int8)
    is_usable = (entries["cue"].notna() & entries["reaction"].notna()).to_numpy()
    files = entries["file"].array
    layouts = reading_table[reading_table["item"] == "layout"]
    collection_names = set(layouts["file"][layouts["value"] == COLLECTION_KIND])
    tallies = {}
    for code, name in enumerate(files.categories):
        mask = is_usable & (files.codes == code)
        participants = None
        if name in collection_names:
            typed_counts = ids[has_outcome(entries, "answered") & (files.codes == code)].value_counts()
            participants = typed_counts[typed_counts > 0].to_dict()
        tallies[name] = Tally(keys[mask], counts[mask], is_withdrawn[mask], participants)
    return tallies


def _hash_values(column: pd.Categorical, labels: list[str] | None = None) -> np.ndarray:
    """Return a 32-bit hash of each value, or of its category's element in `labels`. A null gives 0."""
    texts = np.asarray(column.categories if labels is None else labels, dtype=object)
    hashes = pd.util.hash_array(texts, categorize=False).astype(np.uint32)
    return np.append(hashes, np.uint32(0))[column.codes]
