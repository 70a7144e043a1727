"""The step Clean, on simulated data. What a page saves is checked by loading the study as a build does."""

import html
import io
import re
from pathlib import Path

import pandas as pd
import pytest

from assocnet.config.settings_file import load_project
from assocnet.pipeline.datasets import load_inputs, resolve_build_inputs
from tests.web.accessibility import check_accessibility
from tests.web.ui.driver import open_client, open_page, wait_until_idle

TABS = ["/clean", *(f"/clean/{name}" for name in ("words", "codes", "attributes", "screening", "withdrawals"))]
LISTS = [["hospital", "nurse", "medicine"]] * 12 + [
    ["hosptial", "nurze", "medicin"],
    ["=1+1", "<script>", 'a;"b"'],
    ["pill", "pill", "pill"],
    ["NA", "NA", "white coat"],
]


def write_study(directory, settings='inputs = ["*.csv"]  # mine\n', lists=LISTS, name="answers.csv"):
    rows = [
        (f"p{number}", "doctor", word, "fm"[number % 2], 20 + 3 * number if number else 999)
        for number, words in enumerate(lists)
        for word in words
    ]
    table = pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction", "gender", "age"])
    table.to_csv(directory / name, index=False)
    (directory / "assocnet.toml").write_text(settings)
    return directory


def load_study():
    resolved = resolve_build_inputs(None, load_project(None, {}), {})
    return load_inputs(resolved.sources, resolved.settings)


def count_words():
    counts = load_study().counts
    return {word: count for word, count in zip(counts.words, counts.frequency, strict=True) if count}


def list_people():
    return set(load_study().responses.answers["respondent"])


def read_page(client, url):
    while "data-job" in (text := client.get(url).text):
        client.wait_for_jobs()
    return text


def list_suggested(client):
    return re.findall(r'data-word="([^"]*)" data-correction', read_page(client, "/clean"))


@pytest.fixture
def client(tmp_path):
    with open_client(write_study(tmp_path)) as client:
        yield client


@pytest.mark.slow
def test_decisions_survive_a_restart_and_can_be_undone(tmp_path):
    with open_client(write_study(tmp_path)) as client:
        assert list_suggested(client) == ["hosptial", "medicin", "nurze"]
        client.submit_form("/clean", word="hosptial", correction="hospital")
        client.submit_form("/clean", word="nurze", action="reject")
        assert Path("coding/corrections.csv").exists()  # the pattern of the inputs would match corrections.csv
        assert "# mine" in Path("assocnet.toml").read_text()
    with open_client(tmp_path) as client:
        assert list_suggested(client) == ["medicin"]
        assert (count_words()["hospital"], count_words()["nurze"]) == (13, 1)
        client.submit_form("/clean", word="hosptial", action="undo")
        assert list_suggested(client) == ["hosptial", "medicin"]
        assert client.submit_form("/clean", revision={}, word="medicin", correction="medicine").status_code == 409


def test_an_existing_table_keeps_its_text_and_formulas_round_trip(tmp_path):
    original = 'note;right;wrong\r\n"two\r\nlines";nurse;nurze\r\ncafé;;pill'
    (tmp_path / "own.csv").write_bytes(original.encode())
    with open_client(write_study(tmp_path, 'inputs = ["answers.csv"]\ncorrections = "own.csv"')) as client:
        client.submit_form("/clean/words", action="merge", word=["=1+1", 'a;"b"'], correction="@x")
        assert Path("own.csv").read_bytes().decode() == original + '\r\n;\'@x;\'=1+1\r\n;\'@x;"a;""b"""\r\n'
        assert count_words()["@x"] == 2
        client.submit_form("/clean/words", action="merge", word="pill", correction="medicine")
        assert "café;medicine;pill" in Path("own.csv").read_text()
        page = read_page(client, "/clean/words?query=script")
        assert "&lt;script&gt;" in page
        assert "<script>" not in page


@pytest.mark.slow
def test_a_workbook_of_corrections_is_copied(tmp_path):
    pd.DataFrame({"word": ["nurze"], "correction": ["nurse"], "by": ["me"]}).to_excel(tmp_path / "c.xlsx", index=False)
    with open_client(write_study(tmp_path, 'inputs = ["answers.csv"]\ncorrections = "c.xlsx"')) as client:
        client.submit_form("/clean", word="medicin", correction="medicine")
        assert (
            Path("corrections.csv").read_text("utf-8-sig") == "word,correction,by\nnurze,nurse,me\nmedicin,medicine,\n"
        )
        assert count_words()["medicine"] == count_words()["nurse"] == 13


@pytest.mark.slow
def test_a_merge_follows_chains_and_reverses_a_cycle(client):
    client.submit_form("/clean/words", action="merge", word=["medicine", "pill"])
    client.submit_form("/clean/words", action="merge", word=["nurse", "medicine"])
    assert count_words()["nurse"] == 27
    client.submit_form("/clean/words", action="merge", word="nurse", correction="Pill")
    assert count_words()["pill"] == 27
    assert client.submit_form("/clean/words", action="merge", word="pill").status_code == 400


@pytest.mark.slow
def test_missing_codes_and_real_answers(client):
    client.submit_form("/clean/codes", action="missing", value="pill")
    client.submit_form("/clean/codes", action="real", value="NA")
    assert "pill" not in count_words()
    assert count_words()["na"] == 2
    assert "3×, you marked it" in read_page(client, "/clean/codes")
    client.submit_form("/clean/codes", action="reset", value="pill")
    assert count_words()["pill"] == 3


def test_an_ambiguous_code_is_a_choice(tmp_path):
    with open_client(write_study(tmp_path, lists=[["99", "nurse"]] * 4 + LISTS[:8])) as client:
        assert "It is a missing code" in read_page(client, "/clean/codes")
        client.submit_form("/clean/codes", action="real", value="99")
        assert count_words()["99"] == 4


@pytest.mark.slow
def test_recoding_and_bands(client):
    client.submit_form("/clean/attributes?attribute=gender", old=["f", "m"], new=["Female", "NA"])
    client.submit_form("/clean/attributes?attribute=age", starts="50, 32")
    people = load_study().responses.answers.drop_duplicates("respondent")
    assert people["gender"].value_counts().to_dict() == {"female": 8}
    assert people["age"].value_counts().to_dict() == {"under 32": 3, "32 to 49": 6, "50 or more": 6}
    assert re.search(r"under 32</bdi> <span[^>]*>3<", read_page(client, "/clean/attributes?attribute=age"))
    assert client.submit_form("/clean/attributes?attribute=age", starts="old").status_code == 400
    client.submit_form("/clean/attributes?attribute=age", starts="", action="remove")
    assert load_study().responses.answers["age"].max() == 65


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "expected"),
    [("max_missing=50&max_repeated=50", {"p14", "p15"}), ("max_multiword=0", {"p15"}), ("max_missing=67", set())],
)
def test_the_screening_preview_equals_the_build(client, limits, expected):
    everyone = list_people()
    assert set(re.findall(r"<b><bdi>(p\d+)", read_page(client, f"/clean/screening?{limits}"))) == expected
    assert list_people() == everyone
    client.submit_form(f"/clean/screening?{limits}")
    assert everyone - list_people() == expected


def test_screening_by_an_uploaded_word_list(client):
    response = client.submit_form("/clean/screening", file=(io.BytesIO(b"hospital\nnurse\n"), "../list.txt"))
    url = f"/clean/screening?word_list={response.request.args['word_list']}"
    assert "4 of 16 people would be dropped" in read_page(client, url)
    assert "drop everyone" in client.submit_form(f"{url}&min_listed=100").text
    assert "outside the study" in client.submit_form("/clean/screening?word_list=../list.txt").text
    client.submit_form(url)
    assert len(list_people()) == 12


@pytest.mark.slow
def test_copies_are_previewed(tmp_path):
    header, *rows = (write_study(tmp_path) / "answers.csv").read_text().splitlines()
    (tmp_path / "answers.csv").write_text("\n".join([header, *rows, *rows[:3], ""]))
    with open_client(tmp_path) as client:
        assert "copies of a person: 3" in read_page(client, "/clean/screening")
        assert load_study().cleaning_counts["dropped"]["duplicate respondent"] == 3
        assert "copies of a person:" not in read_page(client, "/clean/screening?duplicates=keep")
        client.submit_form("/clean/screening?duplicates=keep")
        assert count_words()["hospital"] == 13


def test_withdrawals(client):
    client.submit_form("/clean/withdrawals", ids="p3\n-x,y\n#7")
    page = read_page(client, "/clean/withdrawals")
    assert "Found in answers.csv, line 11" in page
    assert page.count("Not found") == 2
    assert load_study().roster.excluded_ids == {"p3", "-x,y", "#7"}
    assert "the data has 'p4'" in html.unescape(client.submit_form("/clean/withdrawals", ids="P04").text)
    for item in ("p3", "-x,y", "#7"):
        client.submit_form("/clean/withdrawals", remove=item, scope="own")
    assert len(list_people()) == 16


@pytest.mark.slow
def test_each_data_set_has_its_own_settings(tmp_path):
    (tmp_path / "norms.csv").write_text("stimulus,reaction,count\nsea,water,30\nsea,watre,2\n")
    write_study(tmp_path, '[dataset]\na = "answers.csv"\nb = "norms.csv"\n')
    with open_client(tmp_path) as client:
        assert list_suggested(client) == ["hosptial", "medicin", "watre", "nurze"]
        client.submit_form("/clean?dataset=b", word="watre", correction="water")
        client.submit_form("/clean/screening?dataset=a&max_repeated=50")
        client.submit_form("/clean/withdrawals?dataset=a", ids="p1")
        client.submit_form("/clean/attributes?dataset=a&attribute=age", starts="40")
        assert count_words()["water"] == 32
        assert {"a:p0", "a:p1", "a:p14"} & list_people() == {"a:p0"}
        assert "Found in" in read_page(client, "/clean/withdrawals?dataset=a")
        assert all("aggregated counts" in read_page(client, f"{url}?dataset=b") for url in TABS[3:])


def test_a_study_without_files(tmp_path):
    with open_client(tmp_path) as client:
        assert all("nothing to clean" in client.get(url).text for url in TABS)


def type_keys(page, keys):
    page.goto("/clean")
    page.locator("#suggestions > li:focus").wait_for()
    page.keyboard.type(keys)
    wait_until_idle(page)


@pytest.mark.slow
def test_keyboard_review(browser, tmp_path):
    with open_page(browser, write_study(tmp_path)) as page:
        type_keys(page, "acdrug\nau")
        assert page.locator("#suggestions > li:focus").get_attribute("data-word") == "nurze"
        assert (count_words()["hospital"], count_words()["drug"], count_words()["nurze"]) == (13, 1, 1)
        check_accessibility(page)


@pytest.mark.slow
def test_fast_typing_beyond_the_visible_rows_and_a_restart(browser, tmp_path):
    misspellings = [[f"hospit{first}{second}"] for first in "bcdef" for second in "mnopq"]
    with open_page(browser, write_study(tmp_path, lists=LISTS[:12] + misspellings)) as page:
        type_keys(page, "ar" * 12)
        assert count_words()["hospital"] == 24
    with open_page(browser, tmp_path) as page:
        type_keys(page, "u")
        assert page.locator("#suggestions > li").count() == 2
        for url in [*TABS[1:3], "/clean/attributes?attribute=age", "/clean/screening?max_repeated=0", TABS[-1]]:
            page.goto(url)
            wait_until_idle(page)
            check_accessibility(page)
