"""The record of every row that reading and cleaning dropped or changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from string.templatelib import Template
from typing import Any

import numpy as np
import pandas as pd

from assocnet.core.errors import format_list
from assocnet.core.messages import Message

_RECORDED_COLUMNS = ["file", "line", "stimulus", "raw"]


@dataclass
class CleaningLog:
    """Warnings for the user, counts of changed answers, and the dropped entries with their reasons."""

    notes: list[str | Template] = field(default_factory=list)
    change_counts: Counter[str] = field(default_factory=Counter)  # changed answers by cleaning step
    are_ids_replaced: bool = False  # the respondent ids are personal data, which neither the graph nor a note may hold
    scale_points: set[tuple[str, str, float]] = field(default_factory=set)  # attribute, label, and the code it replaced
    _dropped: list[tuple[str, pd.DataFrame]] = field(default_factory=list)

    def add_note(self, note: str | Template) -> None:
        """Record a warning for the user."""
        self.notes.append(note)

    def format_example_ids(self, ids: Iterable[str]) -> str:
        """Return up to three respondent ids for a message, unless they are personal data."""
        return "ids not shown" if self.are_ids_replaced else format_list(ids, 3)

    def extend(self, other: CleaningLog, note_prefix: str) -> None:
        """Append the records of `other`."""
        self.notes += [t"{note_prefix}{Message(note)}" for note in other.notes]
        self.change_counts += other.change_counts
        self.scale_points |= other.scale_points
        self._dropped += other._dropped

    def rename_files(self, rename: Callable[[str], str]) -> None:
        """Apply `rename` to the file name of each dropped entry."""
        self._dropped = [
            (reason, entries.assign(file=entries["file"].map(rename))) for reason, entries in self._dropped
        ]

    def record_dropped(self, reason: str, entries: pd.DataFrame) -> None:
        """Record that `entries` were dropped for `reason`."""
        if len(entries):
            self._dropped.append((reason, entries))

    def drop_entries(self, entries: pd.DataFrame, masks_by_reason: dict[str, np.ndarray]) -> pd.DataFrame:
        """Return the entries that no mask selects, and record each other entry under its first matching reason."""
        is_kept = np.ones(len(entries), bool)
        for reason, mask in masks_by_reason.items():
            if mask.any():
                self.record_dropped(reason, entries[_RECORDED_COLUMNS][mask & is_kept])
                is_kept &= ~mask
        return entries if is_kept.all() else entries[is_kept].reset_index(drop=True)

    def count_dropped(self) -> dict[str, int]:
        """Return the number of dropped entries by reason."""
        totals: Counter[str] = Counter()
        for reason, entries in self._dropped:
            totals[reason] += len(entries)
        return dict(totals)

    def list_dropped(self) -> pd.DataFrame:
        """Return the dropped entries, with the columns file, line, stimulus, answer and reason."""
        parts = [entries.assign(reason=reason) for reason, entries in self._dropped]
        table = (pd.concat(parts) if parts else pd.DataFrame()).reindex(columns=[*_RECORDED_COLUMNS, "reason"])
        table = table.astype({"file": "str", "stimulus": "str", "raw": "str"}).rename(columns={"raw": "answer"})
        return table.sort_values(["file", "line"], kind="stable", ignore_index=True)


def list_cleaning_counts(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Flatten a stored cleaning record into rows of `item` and `value`."""
    counts = {"loaded": record["loaded"]}
    for action in ("dropped", "changed"):
        counts |= {f"{action}: {reason}": count for reason, count in record[action].items()}
    return [{"item": item, "value": value} for item, value in counts.items()]
