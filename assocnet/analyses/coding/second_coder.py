"""A second coder's themes, their agreement with the first coding, and the words to settle."""

import csv
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from assocnet.analyses.coding.board import Board
from assocnet.analyses.coding.log import Event
from assocnet.analytics.themes.coder_agreement import CoderAgreement, compute_coder_agreement
from assocnet.analytics.themes.discovery import MIN_COUNT
from assocnet.core.errors import InputError
from assocnet.core.numbers.formatting import quote_text
from assocnet.core.spreadsheets import unescape_formula, write_csv

DECISIONS_PATH = Path("coding/second-coder.csv")


class Decision(NamedTuple):
    """Both coders' themes of a word, at the time of the second one's decision. An empty name is no theme."""

    stimulus: str
    reaction: str
    first_theme: str
    second_theme: str
    edit_count: int  # the logged edits and undos of the stimulus until then
    keeps_first: bool = False  # whether a disagreement was settled for the first theme


class Disagreement(NamedTuple):
    """A word to settle, with the current names of its themes."""

    word: str
    first_theme: str
    second_theme: str


def parse_decisions(content: bytes | None) -> list[Decision]:
    """Parse the content of `DECISIONS_PATH`, which is None if there is no such file."""
    try:
        header, *rows = [*csv.reader(io.StringIO(content.decode("utf-8-sig")))] if content else [Decision._fields]
        if tuple(header) != Decision._fields:
            raise ValueError(f"expected the columns {', '.join(Decision._fields)}")
        cells = ([*map(unescape_formula, row)] for row in rows if row)
        return [
            Decision(stimulus, word, first, second, int(count), keeps_first.lower() == "true")
            for stimulus, word, first, second, count, keeps_first in cells
        ]
    except (ValueError, csv.Error) as error:
        raise InputError(f"{DECISIONS_PATH} can't be read: {error}. Restore it, or move it away.") from None


def format_decisions(decisions: Sequence[Decision]) -> bytes:
    """Return the content of `DECISIONS_PATH`."""
    text = io.StringIO()
    write_csv(text, Decision._fields, list(zip(*decisions, strict=True)))
    return text.getvalue().encode("utf-8-sig")


class SecondCoding:
    """The second coding of a board. `decisions` are those of all stimuli, and `edits` the board's logged events."""

    def __init__(self, board: Board, decisions: Sequence[Decision], edits: Sequence[Event]) -> None:
        self._board = board
        self._all_decisions = list(decisions)
        self._edits = edits
        self.decisions = [
            item for item in decisions if item.stimulus == board.stimulus and item.reaction in board.counts
        ]
        self.theme_names = sorted((theme.name for theme in board.themes), key=str.casefold)

    def list_remaining_words(self) -> list[str]:
        """Return the assigned and the frequent words that are not yet coded, in an order that follows from no theme.

        A name that lists words, as a computed one does, reveals their theme, so these are omitted.
        """
        board = self._board
        omitted = {item.reaction for item in self.decisions}
        omitted |= {word for name in self.theme_names if ", " in name for word in name.split(", ")}
        words = (word for word, count in board.counts.items() if count >= MIN_COUNT or word in board.assignment)
        return sorted(
            set(words) - omitted, key=lambda word: hashlib.sha256(f"{board.stimulus}\n{word}".encode()).digest()
        )

    def get_revocable_decision(self) -> Decision | None:
        """Return the last decision, unless the themes have been edited or a word has been settled with it."""
        last = self.decisions[-1] if self.decisions else None
        return last if last and last.edit_count == len(self._edits) and not last.keeps_first else None

    def add_decision(self, word: str, theme: str) -> list[Decision]:
        """Return all decisions, with the second coder's `theme` for `word`."""
        if word not in self.list_remaining_words():
            raise InputError(f"{quote_text(word)} is already coded, or is not among the words to code.")
        if theme and theme not in self.theme_names:
            raise InputError(f"There is no longer a theme {quote_text(theme)}. Reload the page.")
        first_theme = self._board.assignment.get(word, "")
        return [*self._all_decisions, Decision(self._board.stimulus, word, first_theme, theme, len(self._edits))]

    def revoke_decision(self, word: str) -> list[Decision]:
        """Return all decisions but the last, which must be that for `word`."""
        if not (last := self.get_revocable_decision()) or last.reaction != word:
            raise InputError(f"The theme of {quote_text(word)} can no longer be taken back.")
        return [item for item in self._all_decisions if item is not last]

    def keep_first_theme(self, word: str) -> list[Decision]:
        """Return all decisions, with `word` settled for the first coding."""
        key = self._board.stimulus, self.find_disagreement(word).word
        return [item._replace(keeps_first=True) if item[:2] == key else item for item in self._all_decisions]

    def compute_agreement(self) -> CoderAgreement:
        """Return the agreement at the time of each decision. A renamed theme stays one category."""
        renames = [step for step in self._list_name_changes() if not step[3]]

        def follow_renames(name: str, start: int) -> str:
            for index, old, new, _ in renames:
                if index >= start:  # a swap, so that a name which is used again joins no two categories
                    name = {old: new, new: old}.get(name, name)
            return name

        return compute_coder_agreement(
            [
                (follow_renames(item.first_theme, item.edit_count), follow_renames(item.second_theme, item.edit_count))
                for item in self.decisions
            ]
        )

    def list_disagreements(self) -> list[Disagreement]:
        """Return the words on which the codings differed and still do, by descending count."""
        steps = self._list_name_changes()
        rows = []
        for item in self.decisions:
            second_theme = item.second_theme
            for index, old, new, _ in steps:
                if index >= item.edit_count and second_theme == old:
                    second_theme = new
            first_theme = self._board.assignment.get(item.reaction, "")
            if item.first_theme != item.second_theme and first_theme != second_theme and not item.keeps_first:
                rows.append(Disagreement(item.reaction, first_theme, second_theme))
        return sorted(rows, key=lambda row: -self._board.counts[row.word])

    def find_disagreement(self, word: str) -> Disagreement:
        """Raise InputError if `word` is not to be settled."""
        for row in self.list_disagreements():
            if row.word == word:
                return row
        raise InputError(f"{quote_text(word)} is already settled.")

    def _list_name_changes(self) -> list[tuple[int, str, str, bool]]:
        """Return each one's index among the edits, old and new name, and whether it is a merge that is not undone."""
        steps: dict[int, tuple[int, str, str, bool]] = {}
        stack = []
        for index, event in enumerate(self._edits):
            if event["event"] == "edit":
                stack.append(index)
                if names := event.get("rename") or event.get("merge"):
                    steps[index] = index, names[0], names[1], "merge" in event
            elif stack and (step := steps.get(stack.pop())):
                if step[3]:
                    del steps[step[0]]
                else:
                    steps[index] = index, step[2], step[1], False
        return list(steps.values())
