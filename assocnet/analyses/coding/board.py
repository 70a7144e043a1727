"""The themes that a stimulus will have after the next build: those of the theme table, or else the computed ones."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from assocnet.analyses.coding.table import ThemeTable
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.lists.theme_tables import find_default_themes, has_lists, list_valence_answers
from assocnet.analyses.snapshot import Snapshot
from assocnet.analytics.themes.discovery import complete_labels
from assocnet.analytics.themes.suggestions import Suggestion, ThemeEvidence
from assocnet.core.errors import UnknownNameError
from assocnet.core.selection import Selection

type Assignment = dict[str, str]  # the name of each assigned word's theme

_CACHE_SIZE = 64


class Theme(NamedTuple):
    """A theme's words by descending count, and its number of answers."""

    name: str
    words: list[str]
    answer_count: int


class Board:
    """One stimulus's words and their themes. It uses no attribute of the respondents.

    `stimulus` defaults to the first. Without a `table`, the board has the themes that the graph stores.
    """

    def __init__(self, snapshot: Snapshot, stimulus: str | None, table: ThemeTable | None) -> None:
        self.snapshot = snapshot
        self.table = table
        self._context = AnalysisContext(snapshot, Selection(), is_quiet=True)
        self._cache: dict[Hashable, Any] = snapshot.get_cached("coding", dict)
        self.stimuli: list[str] = self._get_cached(
            "stimuli", lambda: snapshot.words[snapshot.counts.is_stimulus].tolist()
        )
        self.stimulus = stimulus or self.stimuli[0]
        if self.stimulus not in self.stimuli:
            self.stimulus = snapshot.normalise_text(stimulus)
        if self.stimulus not in self.stimuli:
            raise UnknownNameError("stimulus", self.stimulus, self.stimuli)
        self._code = int(snapshot.words.get_indexer([self.stimulus])[0])
        self.counts: dict[str, int] = self._get_cached(("counts", self._code), self._count_words)
        self.numbers: dict[str, int] = {}  # of the table's themes, by name
        self.assignment = self._read_table_assignment(table) if table else {}
        self.is_edited = bool(self.assignment)
        self.assignment = self.assignment or self.get_default_assignment()

    @property
    def has_lists(self) -> bool:
        """Whether people gave several answers to a stimulus, which computed themes need."""
        return self._get_cached("has lists", lambda: has_lists(self._context))

    @cached_property
    def themes(self) -> list[Theme]:
        """The themes, in the order of their numbers."""
        members: dict[str, list[str]] = {name: [] for name in self.assignment.values()}
        for word in self.counts:
            if word in self.assignment:
                members[self.assignment[word]].append(word)
        return [Theme(name, words, sum(self.counts[word] for word in words)) for name, words in members.items()]

    @cached_property
    def unassigned(self) -> Theme:
        words = [word for word in self.counts if word not in self.assignment]
        return Theme("", words, sum(self.counts[word] for word in words))

    def get_default_assignment(self) -> Assignment:
        """Return the themes that the stimulus has if the table lacks it."""

        def find_assignment() -> Assignment:
            rows = find_default_themes(self._context, self._code, keeps_edited=self.table is None).sort_values("theme")
            return dict(zip(self.snapshot.words[rows["reaction"]], rows["label"], strict=True))

        return self._get_cached(("default", self._code, self.table is None), find_assignment)

    def suggest_themes(self) -> dict[str, Suggestion]:
        """Return the suggestions for unassigned words, by descending count."""
        suggestions = self._get_evidence().suggest_themes(self.assignment) if self.assignment else {}
        return {word: suggestions[word] for word in self.unassigned.words if word in suggestions}

    def suggest_split(self, name: str) -> list[str]:
        """Return the words that could leave the theme `name` for a new one."""
        return self._get_evidence().suggest_split({word for word, theme in self.assignment.items() if theme == name})

    def _get_cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        self._cache[key] = value = self._cache.pop(key) if key in self._cache else compute()
        if len(self._cache) > _CACHE_SIZE:
            del self._cache[next(iter(self._cache))]
        return value

    def _count_words(self) -> dict[str, int]:
        row = self.snapshot.counts.matrix[[self._code]].tocoo()
        order = np.lexsort((row.col, -row.data.astype(np.int64)))
        return dict(zip(self.snapshot.words[row.col[order]].tolist(), row.data[order].tolist(), strict=True))

    def _get_evidence(self) -> ThemeEvidence:
        def create_evidence() -> ThemeEvidence:
            answers: pd.DataFrame = self._get_cached("answers", lambda: list_valence_answers(self._context))
            return ThemeEvidence(answers[answers["stimulus"] == self._code], self.snapshot.words)

        return self._get_cached(("evidence", self._code), create_evidence)

    def _read_table_assignment(self, table: ThemeTable) -> Assignment:
        rows = table.resolve_stimulus(self.stimulus, self.counts, self.snapshot.words)
        records = [(row.theme, row.reaction, row.label) for row in rows]
        if not all(row.label for row in rows):
            columns = ["theme", "text", "label"]
            themes = self._get_evidence().reactions.merge(pd.DataFrame(records, columns=columns), on="text")
            themes = themes.assign(label=complete_labels(themes))
            records = list(zip(*(themes[name].tolist() for name in columns), strict=True))
        records.sort()
        self.numbers = {label: number for number, _, label in records}
        return {text: label for _, text, label in records}
