"""The edits of a board. Each is validated, and described so that it can be logged and undone."""

import hashlib
import json
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from assocnet.analyses.coding.board import Assignment, Board
from assocnet.analyses.coding.log import Event
from assocnet.analyses.coding.table import ThemeTable
from assocnet.core.errors import InputError
from assocnet.core.numbers.formatting import format_count, join_quoted, quote_text
from assocnet.core.numbers.parsing import SPREADSHEET_ERRORS
from assocnet.core.responses import UNASSIGNED_LABEL

MAX_NAME_LENGTH = 120


class Change(NamedTuple):
    """A stimulus's new assignment. None leaves the stimulus to its computed themes."""

    assignment: Assignment | None
    event: Event
    new_names: Mapping[str, str] = {}  # of the renamed or merged theme


def move_words(board: Board, targets: Mapping[str, str]) -> Change:
    """Give each word of `targets` that theme, which may be new. An empty name leaves it unassigned."""
    if not targets:
        raise InputError("No word is selected. Click one or more words first.")
    if unknown := [word for word in targets if word not in board.counts]:
        raise InputError(f"The answers to {quote_text(board.stimulus)} no longer include {join_quoted(unknown)}.")
    resolved = {name: name and _resolve_name(board, name) for name in set(targets.values())}
    names = list(resolved.values())
    subject = quote_text(next(iter(targets))) if len(targets) == 1 else format_count(len(targets), "word")
    target = format_count(len(names), "theme") if len(names) > 1 else quote_text(names[0] or UNASSIGNED_LABEL)
    assignment = board.assignment | {word: resolved[name] for word, name in targets.items()}
    return _create_change(board, assignment, f"Moved {subject} to {target}")


def rename_theme(board: Board, old_name: str, typed_name: str) -> Change:
    """Give a theme a name that no other has."""
    _check_theme(board, old_name)
    name = _clean_name(typed_name)
    if any(theme.name != old_name and theme.name.casefold() == name.casefold() for theme in board.themes):
        raise InputError(f"There is already a theme {quote_text(name)}. Choose another name, or merge the two.")
    return _replace_name(board, "rename", old_name, name, f"Renamed {quote_text(old_name)} to {quote_text(name)}")


def merge_themes(board: Board, source: str, target: str) -> Change:
    """Move all words of the theme `source` into `target`."""
    _check_theme(board, source)
    _check_theme(board, target)
    return _replace_name(board, "merge", source, target, f"Merged {quote_text(source)} into {quote_text(target)}")


def reset_themes(board: Board) -> Change:
    """Return to the computed themes."""
    if not board.is_edited:
        raise InputError(f"The themes of {quote_text(board.stimulus)} are not edited.")
    return Change(None, _describe_edit(board, board.get_default_assignment(), "Discarded the edited themes"))


def revert_edit(board: Board, edit: Event | None) -> Change:
    """Undo `edit`. Raise InputError if one of its words has since been given another theme outside the log."""
    if edit is None:
        raise InputError(f"There is no edit of {quote_text(board.stimulus)} to undo.")
    changes = {word: names for word, names in edit["changes"].items() if word in board.counts}
    if changed := [word for word, (_, name) in changes.items() if board.assignment.get(word, "") != name]:
        raise InputError(
            f"The last edit can't be undone, because the theme of {join_quoted(changed)} has since been changed "
            "outside this page. Move the words instead."
        )
    assignment = _drop_unassigned(board.assignment | {word: name for word, (name, _) in changes.items()})
    event = {"event": "undo", "stimulus": board.stimulus, "description": edit["description"]}
    if _hash_assignment(assignment) == edit["computed_sha256"]:
        return Change(None, event)
    new_names = {edit["rename"][1]: edit["rename"][0]} if "rename" in edit else {}
    return Change(_check_not_empty(board, assignment), event, new_names)


def format_changed_table(board: Board, table: ThemeTable, change: Change) -> bytes:
    """Return the content of `table` after `change`."""
    themes = dict.fromkeys(board.counts, "") | (change.assignment or {})
    numbers = board.numbers or {theme.name: number for number, theme in enumerate(board.themes, 1)}
    return table.replace_stimulus(board.stimulus, themes, numbers, change.new_names, board.snapshot.counts)


def check_stored_change(board: Board, new_table: ThemeTable, change: Change) -> None:
    """Raise InputError unless a build would read `new_table` as `change` intends."""
    rows = new_table.resolve_stimulus(board.stimulus, board.counts, board.snapshot.words)
    actual = {(row.reaction, row.label) for row in rows}
    if differences := actual ^ set((change.assignment or {}).items()):
        words = join_quoted(sorted({word for word, _ in differences}))
        raise InputError(f"{new_table.path} can't store the theme of {words} unambiguously. Nothing was changed.")


def _replace_name(board: Board, action: str, old_name: str, new_name: str, description: str) -> Change:
    assignment = {word: new_name if name == old_name else name for word, name in board.assignment.items()}
    change = _create_change(board, assignment, description)
    return Change(change.assignment, change.event | {action: [old_name, new_name]}, {old_name: new_name})


def _create_change(board: Board, assignment: Assignment, description: str) -> Change:
    assignment = _drop_unassigned(assignment)
    if assignment == board.assignment:
        raise InputError("That would change nothing.")
    return Change(_check_not_empty(board, assignment), _describe_edit(board, assignment, description))


def _describe_edit(board: Board, assignment: Assignment, description: str) -> Event:
    changes = {
        word: [board.assignment.get(word, ""), assignment.get(word, "")] for word in board.assignment | assignment
    }
    return {
        "event": "edit",
        "stimulus": board.stimulus,
        "description": description,
        "changes": {word: names for word, names in changes.items() if names[0] != names[1]},
        "computed_sha256": None if board.is_edited else _hash_assignment(board.assignment),
    }


def _check_not_empty(board: Board, assignment: Assignment) -> Assignment | None:
    if not assignment and board.get_default_assignment():
        raise InputError("Keep at least one word in a theme. A stimulus without any would get its computed themes.")
    return assignment or None


def _check_theme(board: Board, name: str) -> None:
    if name not in board.assignment.values():
        raise InputError(f"{quote_text(board.stimulus)} has no theme {quote_text(name)}.")


def _drop_unassigned(assignment: Assignment) -> Assignment:
    return {word: name for word, name in assignment.items() if name}


def _hash_assignment(assignment: Assignment) -> str:
    return hashlib.sha256(json.dumps(assignment, sort_keys=True).encode()).hexdigest()


def _resolve_name(board: Board, text: str) -> str:
    """Return the existing theme that `text` names in any letter case, or else a valid new name."""
    names = {theme.name.casefold(): theme.name for theme in board.themes}
    return names.get(text.casefold()) or names.get((name := _clean_name(text)).casefold(), name)


def _clean_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    if not name or len(name) > MAX_NAME_LENGTH or any(unicodedata.category(item) == "Cc" for item in name):
        raise InputError(f"A theme needs a name of 1 to {MAX_NAME_LENGTH} printable characters.")
    if name.casefold() == UNASSIGNED_LABEL or name in SPREADSHEET_ERRORS:
        raise InputError(f"{quote_text(name)} stands for no theme in a theme table. Choose another name.")
    return name
