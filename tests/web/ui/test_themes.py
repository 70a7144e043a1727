"""The step Edit themes through HTTP: the board, the table that it writes, undo, the log and the second coder."""

import csv
import html
import json
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import assocnet
from assocnet.analyses.coding.log import LOG_PATH, describe_build_edits, read_events
from assocnet.core.numbers.formatting import format_coefficient
from assocnet.simulated.themes import simulate_themes
from assocnet.web.ui.themes.files import ThemeFiles
from tests.helpers import run_cli
from tests.web.accessibility import check_accessibility
from tests.web.ui.driver import open_client, open_page, wait_until_idle

ODD_WORDS = ["=1+1", "007", "-5", '<script>"x"</script>', "a;b", "שלום", "晚上"]
SETTINGS = '# my comment\ninputs = ["answers.csv"]\nonly = ["themes"]\nattribute = {party = "party"}\n'


@pytest.fixture(scope="session")
def built_study(tmp_path_factory):
    """The stimuli `other` and `topic` have three themes each, which a word's first letter gives."""
    directory = tmp_path_factory.mktemp("themes")
    topic = simulate_themes(theme_count=3, theme_size=7, respondents=80, list_length=5, persistence=0.85)
    rare = pd.DataFrame({"reaction": [*ODD_WORDS, "aaxs"], "stimulus": "topic", "position": 6})
    answers = pd.concat([topic, rare.assign(respondent="p" + rare.index.astype(str)), topic.assign(stimulus="other")])
    answers["party"] = answers["respondent"].str[-1].isin([*"02468"]).map({True: "left", False: "right"})
    answers.to_csv(directory / "answers.csv", index=False)
    (directory / "assocnet.toml").write_text(SETTINGS)
    with chdir(directory):
        assocnet.build().close()
    return directory


@pytest.fixture
def directory(built_study, tmp_path):
    return shutil.copytree(built_study, tmp_path / "study")


@pytest.fixture
def client(directory):
    with open_client(directory) as client:
        yield client


def read_assignment(client, stimulus="topic"):
    return ThemeFiles(client.study).read_board(stimulus, lambda board: board.assignment)


def read_text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def submit_form(client, action, status=200, **fields):
    response = client.submit_form(f"/themes/{action}?stimulus=topic", **fields)
    assert response.status_code == status, read_text(response)
    return read_text(response)


def move_words(client, words, name, status=200):
    return submit_form(client, "move", status, word=words, target="new" if name else "none", name=name)


def use_table(text, name="mine.csv"):
    Path(name).write_bytes(text.encode())
    Path("assocnet.toml").write_text(f'{SETTINGS}theme_table = "{name}"\n')


@pytest.mark.slow
def test_build_gives_the_board_and_leaves_other_stimuli_computed(client):
    computed = read_assignment(client)
    names = ["=SUM(A1)", "1", "01", "1.0", "<b>'x'</b>", "'=quoted", "אב; 甲"]
    for word, name in zip(ODD_WORDS, names, strict=True):
        move_words(client, [word], name)
    submit_form(client, "rename", theme=computed["aax"], name=" 2020  plans ")
    submit_form(client, "merge", theme=computed["bax"], target=computed["cax"])
    text = move_words(client, ["abx", "cbx"], "")
    assert "out of date" not in text
    assert "<script>" not in client.get("/themes?stimulus=topic").text
    expected = {word: "2020 plans" if word[0] == "a" else computed["cax"] for word in computed}
    expected |= dict(zip(ODD_WORDS, names, strict=True))
    del expected["abx"], expected["cbx"]
    assert read_assignment(client) == expected
    rows = csv.reader(Path("themes.csv").read_text("utf-8-sig").splitlines())
    assert [cell for row in rows for cell in row if cell[0] in "=+-@"] == []
    assert Path("assocnet.toml").read_text().startswith("# my comment")
    other = read_assignment(client, "other")
    with assocnet.build() as network:
        result = network.find_themes()
    table = result.set_index(["stimulus", "reaction"])["label"]
    assert table["topic"].to_dict() == dict.fromkeys(table["topic"].index, "unassigned") | expected
    assert table["other"][table["other"] != "unassigned"].to_dict() == other
    assert result.attrs["edited_stimuli"] == ["topic"]
    submit_form(client, "reset")  # the graph no longer has the computed themes
    assert read_assignment(client) == computed
    submit_form(client, "undo")
    assert read_assignment(client) == expected


@pytest.mark.slow
def test_undo_survives_a_restart_and_restores_the_files(directory):
    with open_client(directory) as client:
        states = [read_assignment(client)]
        move_words(client, ["aax", "007"], "new")
        states.append(read_assignment(client))
        submit_form(client, "merge", theme="new", target=states[0]["bax"])
    with open_client(directory) as client:
        for expected in reversed(states):
            submit_form(client, "undo")
            assert read_assignment(client) == expected
        assert "no edit" in submit_form(client, "undo", 400)
    assert not (directory / "themes.csv").exists()
    assert (directory / "assocnet.toml").read_text() == SETTINGS


@pytest.mark.slow
def test_outside_edit_is_neither_overwritten_nor_undone(client):
    use_table("stimulus,reaction,label\ntopic,aax,A\ntopic,abx,A\n")
    move_words(client, ["abx"], "B")
    revision = client.study.read_revision()
    Path("mine.csv").write_text("stimulus,reaction,label\ntopic,aax,A\ntopic,abx,C\n")
    submit_form(client, "move", 409, revision=revision, word="aax", target="none")
    assert "“abx” has since been changed outside" in submit_form(client, "undo", 400)
    Path("mine.csv").write_text("stimulus,reaction,label\ntopic,aax,D\ntopic,abx,B\n")
    submit_form(client, "undo")
    assert read_assignment(client) == {"aax": "D", "abx": "A"}


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        (
            "cue;word;theme;label;x\r\nother;aax;4;O;-1\r\nTopic;aax;7;A;why\r\ntopic;abx;7;A;\r\ntopic;gone;8;G;\r\n",
            "B",
            "cue;word;theme;label;x\r\nother;aax;4;O;-1\r\nTopic;aax;9;B;why\r\ntopic;abx;7;A;\r\ntopic;gone;8;G;\r\n",
        ),
        ("reaction,label\naax,A\n007,A\n", "B", "reaction,label,stimulus\naax,A,other\naax,B,topic\n007,A,topic\n"),
        (
            "stimulus,reaction,label\nother,aax,O\ntopic,aax,A\n",
            "12",
            "stimulus,reaction,label,theme\nother,aax,O,O\ntopic,aax,12,2\n",
        ),
        (
            "stimulus,reaction,theme,note\ntopic,aax,1,why\ntopic,abx,1,\n",
            "",
            'stimulus,reaction,theme,note,label\ntopic,aax,,why,\ntopic,abx,1,,"aax, abx"\n',
        ),
    ],
)
def test_edit_keeps_the_rest_of_the_table(client, before, name, after):
    use_table(before)
    other = read_assignment(client, "other")
    move_words(client, ["aax"], name)
    assert Path("mine.csv").read_bytes().decode() == after
    assert read_assignment(client, "other") == other


@pytest.mark.slow
def test_workbook_and_unrelated_file_are_left_unchanged(client):
    use_table("", "mine.xlsx")
    pd.DataFrame({"stimulus": "topic", "reaction": ["aax"], "label": "A", "note": "why"}).to_excel(
        "mine.xlsx", index=False
    )
    Path("themes.csv").write_text("unrelated")
    workbook = Path("mine.xlsx").read_bytes()
    assert "copies its table to themes-2.csv" in read_text(client.get("/themes"))
    move_words(client, ["abx"], "a")
    assert Path("themes-2.csv").read_text("utf-8-sig").splitlines()[1:] == ["topic,aax,A,why", "topic,abx,A,"]
    assert (Path("mine.xlsx").read_bytes(), Path("themes.csv").read_text()) == (workbook, "unrelated")


@pytest.mark.slow
def test_new_table_is_no_input_and_only_other_changes_outdate_the_graph(client):
    Path("assocnet.toml").write_text(SETTINGS.replace("answers.csv", "*.csv"))
    assert "out of date" not in move_words(client, ["aax"], "A")
    assert Path("coding/themes.csv").exists()
    with Path("answers.csv").open("a") as file:
        file.write("p99,topic,1,late,left\n")
    assert "out of date" in read_text(client.get("/themes"))


@pytest.mark.slow
def test_invalid_edits_change_nothing(client):
    computed = read_assignment(client)
    assert "No word is selected" in move_words(client, [], "A", 400)
    assert "no longer include “absent”" in move_words(client, ["absent"], "A", 400)
    assert "stands for no theme" in move_words(client, ["aax"], "Unassigned", 400)
    assert "needs a name" in submit_form(client, "move", 400, word="aax", target="new", name="")
    assert "Keep at least one word" in move_words(client, list(computed), "", 400)
    assert "already a theme" in submit_form(client, "rename", 400, theme=computed["aax"], name=computed["bax"].upper())
    assert client.get("/themes?stimulus=topik").status_code == 400
    assert not Path("themes.csv").exists()
    assert not LOG_PATH.exists()


@pytest.mark.slow
def test_suggestions_restore_held_out_words_and_the_split_a_merge(client):
    computed = read_assignment(client)
    move_words(client, ["abx", "bbx", "cbx", "aaxs"], "")
    pairs = [
        html.unescape(item)
        for item in re.findall(r'name="pair" value="(.*?)"', client.get("/themes?stimulus=topic").text)
    ]
    assert dict(map(json.loads, pairs)) == {word: computed[word] for word in ("abx", "bbx", "cbx", "aaxs")}
    submit_form(client, "accept", pair=pairs, only=pairs[0])
    assert len(read_assignment(client)) == len(computed) - 3
    submit_form(client, "accept", pair=pairs[1:])
    assert read_assignment(client) == computed
    submit_form(client, "merge", theme=computed["aax"], target=computed["bax"])
    words = ThemeFiles(client.study).read_board("topic", lambda board: board.suggest_split(computed["bax"]))
    assert set(words) in [{word for word in computed if word[0] == letter} for letter in "ab"]


@pytest.mark.slow
def test_study_without_lists_is_built_and_coded_by_hand(tmp_path):
    with open_client(tmp_path) as client:
        assert "no files yet" in read_text(client.get("/themes"))
        Path("answers.csv").write_text("stimulus,reaction,count\ntopic,cat,5\ntopic,dog,3\n")
        Path("assocnet.toml").write_text('inputs = ["answers.csv"]\nonly = ["load"]\n')
        assert "Build the graph" in read_text(client.get("/themes"))
        submit_form(client, "build")
        client.wait_for_jobs()
        assert "this study has no such lists" in read_text(client.get("/themes"))
        move_words(client, ["cat"], "Pets")
        assert read_assignment(client) == {"cat": "Pets"}
        move_words(client, ["cat"], "")
        assert "theme_table" not in Path("assocnet.toml").read_text()
        Path("assocnet.toml").unlink()
        assert "names no files" in move_words(client, ["cat"], "Pets", 400)


@pytest.mark.slow
def test_comparison_is_logged_once_and_causes_no_conflict(client):
    text = move_words(client, ["aax"], "A")
    assert "No comparison of groups has been seen" in text
    assert not {"party", "left", "right"} & set(re.findall(r"\w+", text))
    revision = client.study.read_revision()
    for path in ("/groups", "/word?word=aax", "/groups?by=absent"):
        client.get(path)
    assert len(read_events()) == 1
    for _ in range(2):
        assert client.get("/stimulus?word=other&by=party").status_code == 200
    text = submit_form(client, "move", revision=revision, word="abx", target="theme:A")
    assert "had been seen before 1 of the study's 2 edits" in text
    assert [event["event"] for event in read_events()] == ["edit", "comparison", "edit"]


@pytest.mark.slow
def test_record_holds_the_edits_after_a_comparison_that_run_wrote(client):
    def run_study():
        run_cli("run")
        return json.loads(Path("assocnet.record.json").read_text())["theme_edits"]

    Path("assocnet.toml").write_text(f'{SETTINGS}[[analysis]]\ncommand = "salience"\nby = "party"\noutput = "a.csv"\n')
    move_words(client, ["aax"], "A")
    assert run_study() == {"edits": 1, "edits_after_comparison": 0, "comparison_seen_before_edit": False}
    move_words(client, ["abx"], "A")
    submit_form(client, "undo")
    assert run_study() == {"edits": 3, "edits_after_comparison": 2, "comparison_seen_before_edit": True}
    build = client.study.read_snapshot(lambda snapshot: snapshot.build)
    assert "3 edits on a screen that shows no groups, 2 of them after" in describe_build_edits(build)
    Path("themes.csv").write_text("reaction,label\naax,B\n")
    assert describe_build_edits(build) == ""


def test_second_coders_page_is_independent_of_the_first_coding(client):
    pages = []
    for rows in ("aax,A\nabx,B\nacx,B\n", "aax,B\nabx,A\nadx,A\n"):
        use_table(f"reaction,label\n{rows}")
        pages.append(re.sub(r'name="revision" value=".*?"', "", client.get("/themes/second?stimulus=topic").text))
    assert pages[0] == pages[1]
    assert "0 of 21 words" in pages[0]


@pytest.mark.slow
def test_agreement_is_that_before_settling_renaming_and_merging(client):
    def read_agreement():
        text = read_text(client.get("/themes/agreement?stimulus=topic"))
        return re.search(r"agreed on .*?\]", text)[0], int(re.search(r"(\d+) words? to settle", text)[1])

    use_table("reaction,label\naax,A\nabx,A\nacx,A\nbax,B\nbbx,B\ncax,C\n")
    for word, theme in {"aax": "A", "abx": "B", "bax": "B", "cbx": "A"}.items():
        submit_form(client, "second/code", word=word, theme=theme)
    submit_form(client, "second/back", word="cbx")
    submit_form(client, "second/code", 400, word="aax", theme="B")
    submit_form(client, "rename", theme="A", name="Z")
    for word, theme in {"acx": "Z", "bbx": "C", "cax": "", "cbx": ""}.items():
        submit_form(client, "second/code", word=word, theme=theme)
    sentence, count = read_agreement()
    kappa = cohen_kappa_score([*"AABABC-"], [*"ABBAC--"])
    assert f"4 of 7 words (57.1%). Cohen's kappa was {format_coefficient(kappa)}," in sentence
    assert count == 3
    submit_form(client, "merge", theme="C", target="B")
    assert read_agreement() == (sentence, 2)
    submit_form(client, "undo")
    assert read_agreement() == (sentence, 3)
    submit_form(client, "agreement/first", word="cax")
    submit_form(client, "agreement/second", word="abx")
    assert read_agreement() == (sentence, 1)
    assert read_assignment(client) == {"aax": "Z", "acx": "Z", "abx": "B", "bax": "B", "bbx": "B", "cax": "C"}


def test_board_and_second_coding_in_a_browser(browser, directory):
    def wait_for_edit(description):
        page.get_by_text(description).wait_for()
        wait_until_idle(page)

    with open_page(browser, directory) as page:
        page.goto("/themes?stimulus=topic")
        check_accessibility(page)
        page.get_by_role("region", name="Unassigned").get_by_role("checkbox").first.focus()
        for key in ("Space", "ArrowRight", "Space", "Enter", "ArrowDown", "Tab", "N", "Enter"):
            page.keyboard.press(key)
        wait_for_edit("Moved 2 words to “N”")
        assert page.evaluate("document.activeElement.matches('#unassigned input')")
        page.locator("[value=aax]").drag_to(page.get_by_role("heading", name="N", exact=True))
        wait_for_edit("Moved “aax” to “N”")
        page.keyboard.press("Control+z")
        wait_for_edit("Moved 2 words to “N”")
        page.get_by_role("link", name="Code blind").click()
        page.wait_for_load_state()
        page.keyboard.press("1")
        wait_for_edit("1 of ")
        check_accessibility(page)


@pytest.mark.slow
def test_pointer_session_with_a_restart(browser, directory):
    def press_button(scope, name):
        scope.get_by_role("button", name=name, exact=True).click()
        wait_until_idle(page)

    with open_page(browser, directory) as page:
        page.goto("/themes?stimulus=other")
        card = page.locator(".card:has([value=aax])")
        card.get_by_text("Rename, merge or split").click()
        card.get_by_label("Merge into").select_option(page.locator(".card:has([value=bax]) h2").inner_text())
        press_button(card, "Merge")
        card.get_by_text("Rename, merge or split").click()
        card.get_by_role("link", name="Suggest a split").click()
        page.get_by_label("New theme for the selected words").fill("Part")
        check_accessibility(page)
        press_button(page, "Split")
        page.get_by_text("Moved 7 words to “Part”").wait_for()
    with open_page(browser, directory) as page:
        page.goto("/themes/second?stimulus=other")
        press_button(page, "None of these")
        page.get_by_role("link", name="Finish and see the agreement").click()
        page.get_by_text("1 word to settle").wait_for()
        check_accessibility(page)
        press_button(page, re.compile("^Move "))
        page.get_by_text("0 words to settle").wait_for()
        page.get_by_role("link", name="Back to the themes").click()
        for theme_count in (3, 2, 3):
            press_button(page, "Undo")
            assert page.locator(".themes .card").count() == theme_count
        assert page.get_by_role("button", name="Undo").is_disabled()
