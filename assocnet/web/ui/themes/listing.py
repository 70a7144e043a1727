"""The part of a board that one page shows."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from assocnet.analyses.coding.board import Board, Theme

_CLOSED_THEME_SIZE = 12
_OPEN_THEME_SIZE = 200
_UNASSIGNED_PAGE_SIZE = 60
_SUGGESTION_PAGE_SIZE = 8


class Page(NamedTuple):
    """The items of one page. `number` starts at 1."""

    items: Sequence[Any]
    number: int
    page_count: int
    total: int


def select_page(items: Sequence[Any], size: int, number_text: str | None = None) -> Page:
    """Return the page that a URL's argument names, or the nearest one that exists."""
    page_count = max(math.ceil(len(items) / size), 1)
    is_number = number_text and number_text.isdecimal() and len(number_text) < 10
    number = min(max(int(number_text or 1) if is_number else 1, 1), page_count)
    return Page(items[(number - 1) * size : number * size], number, page_count, len(items))


def create_element_id(text: str) -> str:
    """Return an HTML id that depends only on `text`, so that the focus survives an edit."""
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def list_board_values(board: Board, arguments: Mapping[str, str]) -> dict[str, Any]:
    """Return the template values of the board. `search` filters all words, and `open` names the expanded theme."""
    search = board.snapshot.normalise_text(arguments.get("search", ""))

    def select_words(theme: Theme, size: int, number_text: str | None = None) -> Page:
        return select_page([word for word in theme.words if search in word], size, number_text)

    cards = [
        (theme, select_words(theme, _OPEN_THEME_SIZE, arguments.get("open_page")))
        if theme.name == arguments.get("open")
        else (theme, select_words(theme, _CLOSED_THEME_SIZE))
        for theme in board.themes
    ]
    suggestions = [item for item in board.suggest_themes().items() if search in item[0]]
    split_theme = next((theme for theme in board.themes if theme.name == arguments.get("split")), None)
    split_words = board.suggest_split(split_theme.name) if split_theme else []
    return {
        "cards": cards,
        "answer_count": sum(board.counts.values()),
        "unassigned": select_words(board.unassigned, _UNASSIGNED_PAGE_SIZE, arguments.get("page")),
        "suggestions": select_page(suggestions, _SUGGESTION_PAGE_SIZE, arguments.get("suggestion_page")),
        "split_theme": split_theme,
        "split_words": split_words,
        "split_others": [word for word in split_theme.words if word not in split_words][:_OPEN_THEME_SIZE]
        if split_theme
        else [],
    }
