"""The font caches change no byte of a figure, and leave Matplotlib as they found it."""

import contextlib

import pytest
from matplotlib import font_manager

from assocnet.output.plots import font_cache, style
from assocnet.output.plots.figure import FILE_FORMATS, Plot, draw_figure


def draw_texts(figure_style):
    figure = Plot(figure_style, 80, "Office AVA 政府", "Привет รัฐบาล सरकार \U0010fffd")
    figure.add_subplot().set_xlabel("éa")
    return figure


def render_files():
    figure = draw_figure(draw_texts)
    return [figure.to_bytes(file_format) for file_format in FILE_FORMATS]


def test_files_equal_those_without_the_caches(monkeypatch):
    actual = render_files()
    monkeypatch.setattr(style, "cache_fonts", contextlib.nullcontext)
    assert actual == render_files()


def test_fonts_are_read_from_memory_only_within_the_block():
    path = font_manager.findfont("DejaVu Sans")
    attribute_names = set(vars(font_manager.fontManager))
    with pytest.raises(ZeroDivisionError), font_cache.cache_fonts():
        with font_cache.cache_fonts():
            pass
        stream = font_manager.get_font(path).fname
        raise ZeroDivisionError
    assert stream.seekable()
    assert font_manager.get_font(path).fname == str(stream)
    assert set(vars(font_manager.fontManager)) == attribute_names


@pytest.mark.slow
def test_pdf_is_smaller_without_shaping_tables_and_keeps_its_character_maps(monkeypatch):
    plot = draw_figure(draw_texts)
    files = [plot.to_bytes("pdf")]
    monkeypatch.setattr("assocnet.output.plots.figure.omit_shaping_tables", contextlib.nullcontext)
    files.append(plot.to_bytes("pdf"))
    assert len(files[0]) < len(files[1])
    assert files[0].count(b"/ToUnicode") == files[1].count(b"/ToUnicode") > 0
