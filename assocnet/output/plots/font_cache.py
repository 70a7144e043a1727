"""Font files in memory, cached font lookups and text extents, and smaller embedded fonts.

FreeType seeks in its font file about ten times for each glyph that it measures or draws. Matplotlib gives it a
buffered file, which refills its whole buffer after most seeks, so text takes several times as long as from memory.
"""

import copy
import functools
import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, override

import matplotlib
from matplotlib import font_manager
from matplotlib.font_manager import FontManager, FontProperties, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.textpath import TextToPath
lazy from fontTools.subset import Options

_CACHE_SIZE = 64
_EXTENT_CACHE_SIZE = 50_000
_REFERENCE_SIZE = TextToPath.FONT_SCALE
_MATPLOTLIB_VERSION = (3, 11)  # whose private functions are replaced; any other version draws without the caches
_open_font_files: Any = getattr(font_manager, "_get_font", None)
_find_font_paths: Any = getattr(FontManager, "_find_fonts_by_props", None)
_measure_outlines = TextToPath.get_text_width_height_descent
_SHAPING_TABLES = ["BASE", "GDEF", "GPOS", "GSUB", "MATH"]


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


@functools.lru_cache(_EXTENT_CACHE_SIZE)
def _measure_extent(line: str, paths: tuple[str, ...]) -> tuple[float, float, float]:
    """Return the width, the height and the descent of unhinted text, in multiples of the font size."""
    font = font_manager.get_font(paths)
    font.set_size(_REFERENCE_SIZE, 72)
    font.set_text(line, 0, flags=LoadFlags.NO_HINTING)
    width, height = font.get_width_height()
    scale = 1 / (64 * _REFERENCE_SIZE)  # FreeType counts 64ths of a pixel
    return width * scale, height * scale, font.get_descent() * scale


@contextmanager
def cache_fonts() -> Iterator[None]:
    """Replace Matplotlib's font loader and lookup. Neither its settings nor its font list may change in the block."""
    if matplotlib.__version_info__[:2] != _MATPLOTLIB_VERSION:
        yield
        return
    paths_by_font: dict[FontProperties, list[str]] = {}

    def find_font_paths(font: FontProperties, *values: Any, **keywords: Any) -> list[str]:
        if values or keywords:
            return _find_font_paths(fontManager, font, *values, **keywords)
        if (paths := paths_by_font.get(font)) is None:
            paths = paths_by_font[copy.copy(font)] = _find_font_paths(fontManager, font)  # `font` is mutable
        return paths

    def measure_text(self: TextToPath, line: str, font: FontProperties, ismath: Any) -> tuple[float, ...]:
        """A label is measured when it is laid out, and again by the SVG backend."""
        if ismath:
            return _measure_outlines(self, line, font, ismath)
        extent = _measure_extent(line, tuple(find_font_paths(font)))
        return tuple(font.get_size_in_points() * value for value in extent)

    with (
        _replace_attribute(TextToPath, "get_text_width_height_descent", measure_text),
        _replace_attribute(font_manager, "_get_font", _open_font_streams),
        _replace_attribute(fontManager, "_find_fonts_by_props", find_font_paths),
    ):
        yield


def omit_shaping_tables() -> AbstractContextManager[None]:
    """Embed fonts without the tables that take longest to subset. A PDF's glyphs are already chosen and positioned."""
    return _replace_attribute(Options, "_drop_tables_default", Options().drop_tables + _SHAPING_TABLES)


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
