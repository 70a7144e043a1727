"""The fonts, the wording and the files of figures."""

import logging
import tomllib
from pathlib import Path

import matplotlib
import pytest
from matplotlib import font_manager

from assocnet.analyses.exclusions import WithheldCells, describe_withheld_cells
from assocnet.config.figures import FigureOptions
from assocnet.output.plots.figure import FILE_FORMATS, Plot, draw_figure
from tests.helpers import get_error_message, import_or_skip, run_cli, skip_or_fail, write_file
from tests.output.figure_checks import list_figure_faults, read_svg_texts

WORDS = ["海水", "さくら", "바다", "ทะเล", "कमल", "بحر", "ים"]
COMMAND = ["powerlaw", "--values", "counts.txt", "--resamples", "0", "--plot", "fit.svg"]


def draw_words(words, footnote="", **options):
    def draw(style):
        figure = Plot(style, 150, " ".join(words), "A long caption in small type, with many little letters. " * 6)
        figure.add_subplot().barh(words, 0.5)
        return figure

    return draw_figure(draw, FigureOptions(**options), footnote)


@pytest.fixture
def counts_file():
    write_file("counts.txt", "".join(f"{2000 // rank}\n" for rank in range(1, 300)))


@pytest.fixture
def noto_fonts():
    paths = " ".join(font_manager.findSystemFonts())
    if not all(name in paths for name in ("NotoSansCJK", "NotoSansThai", "NotoSansDevanagari")):
        skip_or_fail("The Noto fonts are not installed.")


@pytest.mark.slow
def test_other_scripts_get_installed_fonts_without_a_message(noto_fonts, caplog, recwarn):
    figure = draw_words(WORDS)
    assert list_figure_faults(figure) == []
    assert set(WORDS) <= set(read_svg_texts(figure.to_bytes("svg")))
    text = import_or_skip("pypdfium2").PdfDocument(figure.to_bytes("pdf"))[0].get_textpage().get_text_range()
    assert [word for word in [*WORDS[:5], "caption"] if word not in text] == []
    assert (figure.font_note, len(recwarn)) == ("", 0)
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


@pytest.mark.parametrize(("word", "region"), [("海の水", "JP"), ("海 바다", "KR"), ("汉语", "SC"), ("臺灣", "TC")])
def test_cjk_font_is_that_of_the_language(word, region, noto_fonts):
    assert draw_words([word]).style.fonts == ("DejaVu Sans", f"Noto Sans CJK {region}")


@pytest.mark.slow
def test_missing_fonts_give_one_message(monkeypatch, caplog, recwarn):
    entries = [item for item in font_manager.fontManager.ttflist if item.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", entries)
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    figure = draw_words(["海水", "ทะเล"])
    for file_format in FILE_FORMATS:
        figure.to_bytes(file_format, dpi=72)
    assert [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING] == [figure.font_note]
    assert figure.font_note.endswith("Install the free fonts Noto Sans CJK and Noto Sans Thai.")
    assert len(recwarn) == 0


@pytest.mark.slow
def test_saving_again_and_drawing_again_give_equal_bytes():
    figures = [draw_words(["sea", "море"])] * 2 + [draw_words(["sea", "море"])]
    assert len({tuple(figure.to_bytes(name, dpi=72) for name in FILE_FORMATS) for figure in figures}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("font", ["DejaVu Sans", "Not Installed"])
def test_svg_text_is_not_cut_in_a_browser(font, page):
    svg = draw_words(["sea", "море"]).to_bytes("svg").decode()
    assert svg.count("font-family: 'DejaVu Sans', sans-serif") == svg.count("<text") > 0
    page.set_content(svg.replace("DejaVu Sans", font))
    script = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
    frame, *boxes = page.locator("svg, text").evaluate_all(script)
    assert [box for box in boxes if box["left"] < frame["left"] or box["right"] > frame["right"]] == []


def test_wording_replaces_the_footnote_and_the_separators_of_ticks():
    footnote = describe_withheld_cells(WithheldCells(1200), 5)
    (phrase,) = draw_words(["1.5"], footnote).style.wording.used_phrases
    figure = draw_words(["1.5"], footnote, wording={phrase: "Скрыто: {n1} (менее {n2}).", "1,234.5": "1 234,5"})
    assert figure.caption.endswith("Скрыто: 1\u00a0200 (менее 5).")
    assert "0,5" in [label.get_text() for label in figure.axes[0].get_xticklabels()]
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["1.5"]  # a word of the data


def test_command_applies_the_options_and_keeps_saved_translations(counts_file):
    write_file("es.toml", 'data = "datos"\n')
    options = ["--plot-width", "column", "--plot-font", "dejavu serif", "--greyscale", "--plot-title", "Ajuste"]
    process = run_cli(*COMMAND, *options, "--wording", "es.toml", "--save-wording", "es.toml")
    assert process.exit_code == 0, process.stderr
    svg = Path("fit.svg").read_text("utf-8")
    assert {"Ajuste", "datos"} <= set(read_svg_texts(svg))
    assert 'width="240.9' in svg
    assert "'DejaVu Serif'" in svg
    assert "#0072b2" not in svg
    expected = {"data": "datos", "power law": "power law", "1,234.5": "1,234.5"}
    assert expected.items() <= tomllib.loads(Path("es.toml").read_text("utf-8")).items()


@pytest.mark.parametrize(
    ("option", "value", "wording", "expected"),
    [
        ("--plot-width", "10", "", "--plot-width"),
        ("--plot-width", "wide", "", "--plot-width"),
        ("--plot-font", "DejaVu Snas", "", "DejaVu Sans"),
        ("--wording", "absent.toml", "", "--save-wording"),
        ("--wording", "es.toml", "data = datos", "Can't read es.toml"),
        ("--wording", "es.toml", "data = 1", "must be text"),
        ("--wording", "es.toml", 'data = "{count}"', "has {count}"),
        ("--wording", "es.toml", '"1,234.5" = "mil"', "other separators"),
        ("--save-wording", "es.toml", "data = datos", "Can't read es.toml"),
    ],
)
def test_bad_option_gives_a_clear_error(option, value, wording, expected, counts_file):
    write_file("es.toml", wording)
    assert expected in get_error_message(*COMMAND, option, value)
    assert not Path("fit.svg").exists()
