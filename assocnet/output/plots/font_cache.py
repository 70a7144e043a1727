"""Font files in memory.

FreeType seeks in its font file about ten times for each glyph that it measures or draws. Matplotlib gives it a
buffered file, which refills its whole buffer after most seeks, so text takes several times as long as from memory.
"""

import functools
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, override

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_CACHE_SIZE = 64
_open_font_files = font_manager._get_font  # type: ignore[attr-defined]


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
def read_fonts_from_memory() -> Iterator[None]:
    """Replace Matplotlib's font loader within the block. The caller must hold the lock on Matplotlib's settings."""
    previous_loader = vars(font_manager)["_get_font"]
    vars(font_manager)["_get_font"] = _open_font_streams
    try:
        yield
    finally:
        vars(font_manager)["_get_font"] = previous_loader
