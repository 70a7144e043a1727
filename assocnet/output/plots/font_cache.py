"""Font files in memory, and cached font lookups.

FreeType seeks in its font file about ten times for each glyph that it measures or draws. Matplotlib gives it a
buffered file, which refills its whole buffer after most seeks, so text takes several times as long as from memory.
"""

import copy
import functools
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, override

from matplotlib import font_manager
from matplotlib.font_manager import FontManager, FontProperties, fontManager
from matplotlib.ft2font import FT2Font

_CACHE_SIZE = 64
_open_font_files = font_manager._get_font  # type: ignore[attr-defined]
_find_font_paths = FontManager._find_fonts_by_props  # type: ignore[attr-defined]


class _FontStream(io.BytesIO):
    """A font file's contents. It becomes `FT2Font.fname`, which the PDF backend converts to a path with `str`."""

    def __init__(self, path: str) -> None:
        super().__init__(_read_font_file(path))
        self._path = path

    @override
    def __str__(self) -> str:
        return self._path


@functools.lru_cache(_CACHE_SIZE)
def _read_font_file(path: str) -> bytes:
    return Path(path).read_bytes()


@functools.lru_cache(_CACHE_SIZE)
def _open_font_streams(faces: tuple[tuple[str, int], ...], **options: Any) -> FT2Font:
    """`faces` has the path and the face index of a font and of its fallbacks. `options` includes the thread's id."""
    return _open_font_files.__wrapped__([(_FontStream(path), index) for path, index in faces], **options)


@contextmanager
def cache_fonts() -> Iterator[None]:
    """Replace Matplotlib's font loader and lookup. Neither its settings nor its font list may change in the block."""
    paths_by_font: dict[FontProperties, list[str]] = {}

    def find_font_paths(font: FontProperties, *values: Any, **keywords: Any) -> list[str]:
        if values or keywords:
            return _find_font_paths(fontManager, font, *values, **keywords)
        if (paths := paths_by_font.get(font)) is None:
            paths = paths_by_font[copy.copy(font)] = _find_font_paths(fontManager, font)  # `font` is mutable
        return paths

    with (
        _replace_attribute(font_manager, "_get_font", _open_font_streams),
        _replace_attribute(fontManager, "_find_fonts_by_props", find_font_paths),
    ):
        yield


@contextmanager
def _replace_attribute(owner: object, name: str, value: object) -> Iterator[None]:
    """Set an entry of `vars(owner)` within the block."""
    previous_value = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if previous_value is None:
            delattr(owner, name)
        else:
            setattr(owner, name, previous_value)
