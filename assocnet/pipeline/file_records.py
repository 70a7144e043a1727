"""What a build records about each input file, so that the next build can detect lost answers."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from assocnet.graph.store import Row
from assocnet.loaders.formats.endings import Ending
from assocnet.loaders.sources import Input
from assocnet.loaders.study import Study
from assocnet.loaders.tally import Tally

_SAMPLE_SIZE = 100


@dataclass
class FileRecord:
    """An input's answers, counted after duplicates are dropped and before exclusions and screening."""

    name: str
    sha256: str | None  # None for an in-memory table
    has_answers: bool = True  # false for a table of respondents
    answer_count: int = 0
    withdrawn_count: int = 0
    peak_count: int = 0  # the highest `answer_count` since the first or the last forced build
    sample: list[list[int]] = field(default_factory=list)  # [key, count] for the lowest keys that are not withdrawn
    ending: Ending | None = None
    participants: dict[str, int] | None = None  # of a collection, the typed answers by `compute_participant_key`
    tallies: list[Tally] = field(default_factory=list)  # not stored

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that the graph stores."""
        values = {name: value for name, value in vars(self).items() if name != "tallies"}
        if self.participants is None:
            del values["participants"]
        return values | {"ending": self.ending and asdict(self.ending)}

    def compute_overlap(self, records: Sequence[FileRecord]) -> float:
        """Estimate the fraction of this file's answers that `records`, of the current build, contain."""
        if not self.sample:
            return 1.0
        keys, expected_counts = np.array(self.sample).T
        counts = np.zeros(len(keys))
        for tally in (tally for record in records for tally in record.tallies):
            is_sampled = np.isin(tally.keys, keys)
            np.add.at(counts, np.searchsorted(keys, tally.keys[is_sampled]), tally.counts[is_sampled])
        return float(np.minimum(counts, expected_counts).sum() / max(expected_counts.sum(), 1))


def compute_participant_key(respondent_id: str) -> str:
    """Return a digest of a collection's random id, without the prefix of its file or data set."""
    return hashlib.blake2b(respondent_id.rpartition(":")[2].encode(), digest_size=6).hexdigest()


def create_file_records(inputs: Sequence[Input], descriptions: list[Row], study: Study) -> list[FileRecord]:
    """Return a record for each of `inputs`, from which `study` was loaded."""
    records = {
        str(item) if isinstance(item, Path) else f"DataFrame {number}": FileRecord(row["file"], row["sha256"])
        for number, (item, row) in enumerate(zip(inputs, descriptions, strict=True), 1)
    }
    for sheet_name, tally in study.tallies.items():
        # The name of a worksheet or of an archive member starts with the path of its file.
        path = max((path for path in records if Path(sheet_name).as_posix().startswith(Path(path).as_posix())), key=len)
        records[path].tallies.append(tally)
    endings = dict(study.reading_table[["file", "ending"]].dropna().to_numpy())
    for path, record in records.items():
        record.has_answers = bool(record.tallies)
        record.answer_count = sum(int(tally.counts.sum()) for tally in record.tallies)
        record.withdrawn_count = sum(int(tally.counts[tally.is_withdrawn].sum()) for tally in record.tallies)
        record.peak_count = record.answer_count
        record.sample = _sample_keys(record.tallies) if record.tallies else []
        record.ending = endings.get(path)
        record.participants = _count_participant_answers(record.tallies)
    return list(records.values())


def read_file_records(build: Row) -> list[FileRecord] | None:
    """Return the records of a published build, or None if it has none, as in version 0.1.0."""
    rows = json.loads(build["cleaning"]).get("files")
    return [FileRecord(**row | {"ending": row["ending"] and Ending(**row["ending"])}) for row in rows] if rows else None


def has_collection(build: Row | None) -> bool:
    """Return whether `build` read a collection's store or export."""
    return bool(build) and any(record.participants is not None for record in read_file_records(build or {}) or [])


def _count_participant_answers(tallies: list[Tally]) -> dict[str, int] | None:
    if not tallies or any(tally.participants is None for tally in tallies):
        return None
    counts = Counter[str]()
    for tally in tallies:
        counts.update({compute_participant_key(item): count for item, count in (tally.participants or {}).items()})
    return dict(counts)


def _sample_keys(tallies: list[Tally]) -> list[list[int]]:
    keys = np.concatenate([tally.keys[~tally.is_withdrawn] for tally in tallies])
    counts = np.concatenate([tally.counts[~tally.is_withdrawn] for tally in tallies])
    # With `return_counts`, NumPy sorts. Its hash table is far slower for millions of distinct keys.
    sampled_keys = np.unique(keys, return_counts=True)[0][:_SAMPLE_SIZE]
    is_sampled = keys <= sampled_keys.max(initial=0)
    totals = np.bincount(np.searchsorted(sampled_keys, keys[is_sampled]), counts[is_sampled])
    return [[int(key), int(total)] for key, total in zip(sampled_keys, totals, strict=True)]
