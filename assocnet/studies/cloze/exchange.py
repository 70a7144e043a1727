"""A whole store as CSV: a row for each item, margin and judgement. Each row includes its item's fields."""

import json
import math
from pathlib import Path

from assocnet.core import spreadsheets
from assocnet.core.errors import InputError
from assocnet.core.text import normalise_text
from assocnet.loaders.layouts.columns import normalise_column_name
from assocnet.loaders.resources.side_tables import read_table
from assocnet.studies.cloze.items import Item
from assocnet.studies.cloze.store import ClozeRecords, Judgement, Margin

_REQUIRED_COLUMNS = ["player", "choice", "time", "first", "second", "kind", "answer", "sentences"]
# These are absent from the exports of version 0.1.0.
_OPTIONAL_COLUMNS = ["model", "margin", "language", "first_spelling", "second_spelling"]
COLUMNS = _REQUIRED_COLUMNS + _OPTIONAL_COLUMNS


def write_records(records: ClozeRecords, path: Path) -> None:
    """Write the items, the margins and the judgements, each in stored order, which determines the order of results."""
    cells_by_item_id = {
        item.id: vars(item) | {"sentences": json.dumps(item.sentences, ensure_ascii=False)} for item in records.items
    }
    rows = list(cells_by_item_id.values())
    for item_id, model, margin in records.margins:
        # A spreadsheet would evaluate -inf as a formula, so it is written as text, which is escaped.
        cell = margin if math.isfinite(margin) else str(margin)
        rows.append(cells_by_item_id[item_id] | {"model": model, "margin": cell})
    rows += [cells_by_item_id[judgement.item_id] | judgement._asdict() for judgement in records.judgements]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        spreadsheets.write_csv(file, COLUMNS, [[row.get(name) for row in rows] for name in COLUMNS])


def read_records(path: Path) -> ClozeRecords:
    """Return the records in a file that `write_records` wrote.

    Raises InputError for an invalid row, and for rows with the same pair and sentences but different answers.
    """
    optional_columns = {name: normalise_column_name(name) for name in _OPTIONAL_COLUMNS}
    table = read_table(path, {name: name for name in _REQUIRED_COLUMNS}, optional_columns)
    first_rows: dict[str, tuple[Item, int]] = {}  # by item id, the item and its first line number
    margins = []
    judgements = []
    for *cells, line_number in table.itertuples(index=False):
        if not any(cells) or cells[: len(_REQUIRED_COLUMNS)] == _REQUIRED_COLUMNS:
            continue
        player, choice, time, first, second, kind, answer, sentences_json, model, margin_text, *display = (
            spreadsheets.unescape_formula(cell.strip()) for cell in cells
        )
        sentences = _parse_sentences(sentences_json)
        margin = _parse_margin(margin_text)
        is_valid_item = first < second and answer in (first, second)
        is_valid_judgement = choice in (first, second) if player else not (choice or time)
        is_valid_margin = not math.isnan(margin) if model else not margin_text
        is_valid_item &= all(
            not spelling or normalise_text(spelling, display[0]) == word
            for word, spelling in zip((first, second), display[1:], strict=True)
        )
        if not (sentences and is_valid_item and is_valid_judgement and is_valid_margin):
            raise InputError(
                f"{path}, line {line_number}: not a valid exported judgement, item or margin. Nothing was imported."
            )
        item = Item(first, second, kind, answer, sentences, *display)
        item_id = item.id
        first_item, first_line_number = first_rows.setdefault(item_id, (item, line_number))
        if first_item.answer != answer:
            raise InputError(
                f"{path}, line {line_number}: the answer is {answer!r}, but line {first_line_number} has the same pair "
                f"and sentences with the answer {first_item.answer!r}. Correct one of them. Nothing was imported."
            )
        if player:
            judgements.append(Judgement(item_id, player, choice, time))
        if model:
            margins.append(Margin(item_id, model, margin))
    return ClozeRecords([item for item, _ in first_rows.values()], margins, judgements)


def _parse_margin(text: str) -> float:
    """Return NaN unless `text` is a number."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def _parse_sentences(text: str) -> list[list[str]] | None:
    """Return None unless each sentence is a list of at least two strings that can be encoded as UTF-8."""
    try:
        sentences = json.loads(text)
        is_valid = all(isinstance(parts, list) and len(parts) > 1 and "".join(parts).encode() for parts in sentences)
    except ValueError, TypeError, RecursionError:
        return None
    return sentences if is_valid else None
