"""The step Open, in a browser."""

import tomllib

import pytest

from assocnet.simulated.survey import simulate_survey
from tests.web.accessibility import check_accessibility
from tests.web.ui.driver import open_page, wait_until_idle

SURVEY = simulate_survey(30).rename(columns={"location": "P2"}).to_csv(index=False)
_DROP_FILE = """(zone, content) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], "survey.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def read_settings(directory):
    return tomllib.loads((directory / "assocnet.toml").read_text())


def test_dropped_export_is_read_after_typing_two_names(browser, expect, tmp_path):
    with open_page(browser, tmp_path) as page:
        page.locator(".drop").evaluate(_DROP_FILE, SURVEY)
        page.get_by_label("Name for Q1_1…Q1_5").fill("city")
        page.get_by_label("Name for P2").press_sequentially("home")  # meanwhile the first edit replaces the page
        wait_until_idle(page)
        page.keyboard.type("town\n")
        wait_until_idle(page)
        assert read_settings(tmp_path)["attribute"] == {"hometown": "P2"}
        expect(page.locator(".tiles dd").first).to_have_text("150")
        check_accessibility(page)


@pytest.mark.slow
def test_roles_are_chosen_by_keyboard_and_survive_a_restart(browser, expect, tmp_path):
    with open_page(browser, tmp_path) as page:
        check_accessibility(page)
        file = {"name": "survey.csv", "mimeType": "text/csv", "buffer": SURVEY.encode()}
        page.get_by_label("Choose files").set_input_files(file)
        page.get_by_text("The file is laid out in another way").click()
        check_accessibility(page)
        page.get_by_label("Name for Q1_1…Q1_5").fill("city")
        page.keyboard.press("Enter")
        wait_until_idle(page)
    with open_page(browser, tmp_path) as page:
        expect(page.locator(".tiles dd").first).to_have_text("150", timeout=30_000)
        page.get_by_role("link", name="split 5 columns").click()
        page.get_by_label("Role of Q1_5").focus()
        for key in ("ArrowDown", "End", "Tab"):
            page.keyboard.press(key)
        wait_until_idle(page)
        expect(page.locator(".tiles dd").first).to_have_text("120")
        assert read_settings(tmp_path).keys() == {"inputs", "wide", "ignore"}
        page.get_by_label("Name for P2").fill("1st")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("can't name an attribute", timeout=30_000)
        expect(page.get_by_label("Name for P2")).to_have_value("1st")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
