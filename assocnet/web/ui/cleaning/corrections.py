"""Read and change the corrections table of a data set."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.text import collapse_whitespace
from assocnet.loaders.cleaning import words
from assocnet.loaders.resources.side_tables import find_columns, read_side_sheets
from assocnet.loaders.table_editing import TextTable, is_plain_text
from assocnet.web.ui.cleaning.dataset import Dataset
from assocnet.web.ui.edits import Edit
from assocnet.web.ui.new_files import choose_table_path
from assocnet.web.ui.pages import get_study


class Decision(NamedTuple):
    """A normalised row of the table. `correction` is None if it drops the answer, and `word` if it keeps it."""

    line: int
    word: str
    correction: str | None
    stimulus: str | None


class CorrectionTable:
    """The decisions in a data set's table. A table that can't be edited in place is copied by the first change."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._normalise_word = words.create_word_normaliser(dataset.options)
        self.source_path = path = dataset.options.corrections
        self._sheet = read_side_sheets(path, dataset.options.encoding)[0] if path else None
        self._rows = {row.line: row for row in words.read_correction_rows(dataset.options)}
        is_editable = path and self._sheet and get_study().is_editable(path) and is_plain_text(path, self._sheet)
        self.path = path if path and is_editable else choose_table_path(get_study(), "corrections.csv")

    def list_decisions(self) -> list[Decision]:
        """Return the decisions, the last row first."""
        normalise = self._normalise_word
        return [
            Decision(line, word, normalise(correction) if correction.strip() else word, normalise(stimulus))
            for line, text, correction, stimulus in reversed(self._rows.values())
            if (word := normalise(text))
        ]

    def resolve_chains(self) -> words.Corrections:
        """Return the corrections as a build applies them."""
        return words.resolve_corrections(self._rows.values(), self.source_path or self.path, self._normalise_word)

    def save_changes(self, edit: Edit, changes: Mapping[str, str | None], stimulus: str | None = None) -> None:
        """Set the correction of each word in `changes`. None removes the word's rows for `stimulus`.

        If a new correction leads back to its word, the row that leads away from that correction is removed.
        """
        table, word_index, correction_index = self._open_table(edit)
        for text, typed_correction in changes.items():
            if (word := self._normalise_word(text)) is None:
                raise InputError(f"{text!r} is not a word.")
            decisions = [item for item in self.list_decisions() if item.stimulus == stimulus]
            lines = [item.line for item in decisions if item.word == word]
            if typed_correction is not None:
                if not (correction := collapse_whitespace(typed_correction)):
                    raise InputError(f"Type the word that {word!r} should become.")
                limits.check_limit("The correction", len(correction), limits.WORD_CHARACTERS, "characters")
                line = table.set_cells(lines.pop() if lines else None, {word_index: word, correction_index: correction})
                self._rows[line] = words.CorrectionRow(line, word, correction, "")
                lines += _find_cycle_lines(decisions, word, self._normalise_word(correction))
            for line in lines:
                table.remove_row(line)
                del self._rows[line]
        self.resolve_chains()
        edit.write_bytes(self.path, table.to_bytes())
        if self.path != self.source_path:
            edit.set_settings({"corrections": self.path.as_posix()}, self._dataset.get_scope("corrections"))

    def _open_table(self, edit: Edit) -> tuple[TextTable, int, int]:
        """Return the table with the column indices of `word` and `correction`."""
        if self._sheet is None:
            table = TextTable()
            table.set_cells(None, dict(enumerate(words.CORRECTION_COLUMNS)))
            return table, 0, 1
        _, indices = find_columns(Path(self._sheet.name), self._sheet, words.CORRECTION_COLUMNS)
        content = edit.read_bytes(self.path) if self.path == self.source_path else None
        return TextTable(self._sheet, content), indices["word"] or 0, indices["correction"] or 0


def _find_cycle_lines(decisions: list[Decision], word: str, correction: str | None) -> list[int]:
    """Return the lines of the word `correction` if their chain reaches `word`."""
    successors: dict[str | None, str | None] = {item.word: item.correction for item in decisions}
    current = correction
    while current != word and current in successors:
        current = successors.pop(current)
    return [item.line for item in decisions if item.word == correction] if current == word != correction else []
