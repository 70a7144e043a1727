"""The report in a real browser: offline, on a phone and in print."""

import pandas as pd
import pytest

import assocnet
from tests.helpers import import_or_skip, simulate_lists, write_file
from tests.web.accessibility import check_accessibility

SCRIPT_TAG = "<script>alert('x')</script>"
# Marks each heading, and the first and the last row of each table, so that the PDF text locates them.
MARK_BLOCKS = """() => {
  const mark = (element, text) => element.insertAdjacentHTML("afterbegin", `<small>${text}</small>`);
  const headings = [...document.querySelectorAll("h2, h3, :not(.plot) > figcaption")];
  headings.forEach((heading, index) => heading.append(` H${index}H`));
  const tables = [...document.querySelectorAll(".short table")];
  tables.forEach((table, index) => {
    mark(table.tBodies[0].rows[0].cells[0], `T${index}T`);
    mark(table.rows[table.rows.length - 1].cells[0], `T${index}T`);
  });
  return [headings.length, tables.length];
}"""


@pytest.fixture(scope="module")
def report_path(tmp_path_factory):
    """Eight stimuli, of which one has figures."""
    directory = tmp_path_factory.mktemp("report")
    lists = simulate_lists(40).replace({"wave": SCRIPT_TAG, "salt": "врач"})
    lists["respondent"] = "sim" + lists["respondent"].astype(str)
    answers = pd.concat(lists.assign(stimulus=f"cue {index}") for index in range(8))
    theme_table = write_file(
        directory / "themes.csv", "reaction,label\nblue,sight\nsun,sight\nsand,shore\nbeach,shore\n"
    )
    with (
        pytest.MonkeyPatch.context() as patch,
        assocnet.build(answers, directory / "a.db", theme_table=theme_table) as network,
    ):
        patch.setattr("assocnet.analyses.report.stimuli.MAX_PLOTTED_STIMULI", 1)
        return network.report(directory / "report.html")


@pytest.mark.slow
def test_report_loads_offline_and_is_legible_on_a_phone(page, report_path):
    page.context.set_offline(True)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(report_path.as_uri())
    text = page.inner_text("main")
    assert (SCRIPT_TAG in text, "врач" in text, page.locator("script").count()) == (True, True, 0)
    assert ("sim0" in text, str(report_path.parent) in text) == (False, False)
    scales = page.evaluate("[...document.images].map(image => image.width / image.naturalWidth)")
    assert len(scales) == 2
    assert min(scales) > 0.99
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate("[...document.links].map(link => !!document.querySelector(link.hash)).every(Boolean)")
    check_accessibility(page)


@pytest.mark.slow
def test_print_strands_no_heading_and_splits_no_short_table(page, report_path):
    pdfium = import_or_skip("pypdfium2")
    page.goto(report_path.as_uri())
    heading_count, table_count = page.evaluate(MARK_BLOCKS)
    for paper_height in ("297mm", "250mm", "215mm"):  # each puts the page breaks elsewhere
        page.add_style_tag(content=f"@page {{ size: 210mm {paper_height} }}")
        document = pdfium.PdfDocument(page.pdf(prefer_css_page_size=True))
        page_texts = []
        for sheet in document:
            width, height = sheet.get_size()
            page_texts.append(sheet.get_textpage().get_text_bounded(0, 44, width, height).strip())  # without the footer
        assert sum(f"H{index}H" in text for index in range(heading_count) for text in page_texts) == heading_count
        assert not [text[-40:] for text in page_texts if text.endswith("H")]
        for index in range(table_count):
            assert [count for text in page_texts if (count := text.count(f"T{index}T"))] == [2]
