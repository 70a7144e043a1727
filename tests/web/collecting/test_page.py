"""The participant's page, in a real browser."""

import json
import re

import pytest

from assocnet.config.collection_texts import DEFAULT_TEXTS
from tests.web.accessibility import check_accessibility
from tests.web.collecting.driver import (
    answer_questions,
    click_button,
    complete_questionnaire,
    rate_answers,
    type_answers,
    wait_for_screen,
)

slow = pytest.mark.slow


def start_trial(page, url):
    page.goto(url)
    click_button(page, "agree")
    click_button(page, "start")
    wait_for_screen(page, "trial", "pause")


def wait_for_trial(page, number):
    page.locator(f"body[data-screen=trial] #trial[data-trial='{number}']").wait_for()


def read_browser_storage(page):
    return [*page.context.cookies(), *page.evaluate("[...Object.keys(localStorage), ...Object.keys(sessionStorage)]")]


def withdraw_participant(page, code=None):
    page.click("#open-withdrawal")
    if code:
        page.fill("#code", code)
    click_button(page, "continue")
    click_button(page, "withdraw_confirm")


def test_questionnaire_is_stored_as_typed(page, task_server):
    questions = [
        {"name": "hand", "text": "Hand?", "choices": ["left", "right"], "required": True},
        {"name": "age", "text": "Age?", "kind": "number", "minimum": 18},
        {"name": "town", "text": "Town?", "choices": list("abcdefghijklmnop")},
    ]
    url = task_server.start(stimuli_per_person=3, practice=["sun"], question=questions, rating={"text": "Pleasant?"})
    answers = {"sun": ["a", "b", "c"], "cat": [" Fur ", "<b>猫</b>", "x", "surplus"], "dog": ["bone"]}

    assert complete_questionnaire(page, url, answers, ["left", "४२", "p"], rating=4) == "done"

    sql = "SELECT stimulus, outcome, reaction, rating FROM trials LEFT JOIN answers USING (participant, trial)"
    assert task_server.read_rows(f"{sql} ORDER BY stimulus, position") == [
        *[("cat", "answered", reaction, 4) for reaction in answers["cat"][:3]],
        ("dog", "no_more", "bone", 4),
        ("sea", "unknown", None, None),
    ]
    (attributes,) = task_server.read_column("participants", "attributes")
    assert json.loads(attributes) == {"hand": "left", "age": "42", "town": "p"}
    assert page.evaluate("localStorage.length") == 0


@slow
def test_nothing_is_stored_without_consent(page, task_server):
    page.goto(task_server.start(consent="<b>One</b>\n\nTwo"))
    wait_for_screen(page, "consent")
    assert page.locator("#screen p").all_inner_texts() == ["<b>One</b>", "Two"]
    click_button(page, "decline")
    wait_for_screen(page, "declined")
    assert read_browser_storage(page) == []
    assert task_server.read_column("participants", "step") == []


@slow
def test_keyboard_alone_suffices_and_surplus_enter_skips_nothing(page, task_server):
    page.goto(task_server.start(answers=2))
    for screen in ("consent", "instructions"):
        wait_for_screen(page, screen)
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    wait_for_trial(page, 1)
    page.evaluate("window.blurCount = 0; answer.addEventListener('blur', () => blurCount++)")
    page.keyboard.type("a")
    page.keyboard.down("Enter")
    page.keyboard.type("b")
    page.keyboard.down("Enter")  # auto-repeat
    page.keyboard.up("Enter")
    page.keyboard.type("c\n\n\n")
    wait_for_trial(page, 2)
    page.keyboard.type("\n \n")
    page.fill("#answer", "d")
    page.click("#submit")
    assert page.evaluate("blurCount") == 0  # so an on-screen keyboard stays open
    page.locator("#skip:not([aria-disabled])").wait_for()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    wait_for_screen(page, "done")
    assert task_server.read_column("answers", "reaction") == ["a", "bc", "d"]
    assert task_server.read_column("trials", "outcome") == ["answered", "no_more"]


@slow
def test_practice_works_like_a_trial_and_is_not_sent(page, task_server, expect):
    start_trial(page, task_server.start(practice=["sun"], answers=2))
    type_answers(page, "a")
    expect(page.locator("#given-answers li")).to_have_text(["a"])
    type_answers(page, "b")
    wait_for_screen(page, "pause")
    assert task_server.read_column("answers", "reaction") == []


@slow
def test_preview_needs_no_panel_id_and_fills_in_instructions(page, task_server):
    page.goto(task_server.start(is_preview=True, id_parameter="pid", instructions="Give {answers}, or: {no_more}"))
    click_button(page, "agree")
    wait_for_screen(page, "instructions")
    assert page.locator("#screen p").first.inner_text() == "Give 3, or: No more answers"


@slow
def test_double_click_skips_one_stimulus(page, task_server):
    start_trial(page, task_server.start())
    page.dblclick("#skip", delay=60)
    wait_for_trial(page, 2)
    assert task_server.read_column("trials", "outcome") == ["unknown", None]


@slow
def test_enter_during_composition_does_not_submit(page, task_server):
    start_trial(page, task_server.start(answers=1))
    session = page.context.new_cdp_session(page)
    page.wait_for_timeout(200)
    session.send("Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2})
    page.wait_for_timeout(200)
    page.keyboard.press("Enter")
    session.send("Input.insertText", {"text": "猫"})
    # Safari sends the confirming Enter after compositionend, with keyCode 229.
    safari_enter = {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    session.send("Input.dispatchKeyEvent", safari_enter)
    assert page.input_value("#answer") == "猫"
    page.keyboard.press("Enter")
    wait_for_trial(page, 2)
    ((reaction, first_key_ms, submit_ms),) = task_server.read_rows(
        "SELECT reaction, first_key_ms, submit_ms FROM answers"
    )
    assert reaction == "猫"
    assert 100 <= first_key_ms <= submit_ms - 190


@slow
def test_times_are_null_after_reload_or_hidden_tab(page, task_server):
    start_trial(page, task_server.start(answers=4))
    page.reload()
    wait_for_trial(page, 1)
    type_answers(page, "reloaded", "timed")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # a headless tab is never hidden
    type_answers(page, "hidden", "timed")
    wait_for_trial(page, 2)
    rows = task_server.read_rows("SELECT first_key_ms IS NULL, submit_ms IS NULL FROM answers")
    assert rows == [(1, 1), (0, 0), (1, 1), (0, 0)]


@slow
def test_timed_list_keeps_its_deadline_through_reload(page, task_server, expect):
    url = task_server.start(answers=100, seconds=600, stimuli_per_person=1)
    page.clock.set_fixed_time(1_000_000)
    start_trial(page, url)
    click_button(page, "start")
    expect(page.locator("#clock-value")).to_have_text("10:00")
    words = [f"w{index}" for index in range(20)]
    page.keyboard.type("".join(f"{word}\n" for word in words))
    page.clock.set_fixed_time(1_000_535)
    page.reload()
    expect(page.locator("#clock-value")).to_have_text("1:05")
    page.keyboard.type("last\nfragm")
    page.clock.set_fixed_time(1_000_600)
    wait_for_screen(page, "done")
    assert task_server.read_column("answers", "reaction") == [*words, "last"]
    assert task_server.read_column("trials", "outcome") == ["timeout"]


@slow
@pytest.mark.parametrize("is_delivered", [False, True], ids=["lost request", "lost response"])
def test_each_request_is_retried_without_duplicates(page, task_server, is_delivered):
    bodies = set()

    def fail_first_attempt(route):
        if route.request.post_data in bodies:
            return route.continue_()
        bodies.add(route.request.post_data)
        if is_delivered:
            route.fetch()
            if route.request.url.endswith("consent"):
                page.context.clear_cookies()
        return route.abort()

    page.route(re.compile("api/(consent|answer|trial)"), fail_first_attempt)
    url = task_server.start(answers=2, stimuli_per_person=1)
    assert complete_questionnaire(page, url, lambda stimulus: ["same", "same"]) == "done"
    assert len(bodies) == 4
    assert task_server.read_column("participants", "step") == ["done"]
    assert task_server.read_column("answers", "reaction") == ["same", "same"]


@slow
def test_queued_answers_and_ratings_survive_reload_and_restart(page, task_server, expect):
    design = {"rating": {"text": "Pleasant?"}}
    start_trial(page, task_server.start(**design))
    page.route("**/api/answer", lambda route: route.abort())
    type_answers(page, "a", "b")
    expect(page.locator("#offline")).to_be_visible()
    page.reload()
    expect(page.locator("#given-answers li")).to_have_text(["a", "b"])
    page.keyboard.type("c")
    page.keyboard.press("Enter")
    page.check("[name=rating-0][value='2']")
    page.reload()
    expect(page.locator("[name=rating-0][value='2']")).to_be_checked()
    task_server.stop()
    page.unroute("**/api/answer")
    rate_answers(page, 5)
    expect(page.locator("#offline")).to_be_visible()
    assert task_server.read_column("answers", "reaction") == []
    task_server.start(**design)
    wait_for_trial(page, 2)
    expect(page.locator("#offline")).to_be_hidden()
    assert task_server.read_rows("SELECT reaction, rating FROM answers") == [("a", 5), ("b", 5), ("c", 5)]


@slow
def test_rejected_answer_does_not_block_later_ones(page, task_server):
    start_trial(page, task_server.start())
    page.route("**/api/answer", lambda route: route.abort())
    page.evaluate("answer.value = 'x'.repeat(5000)")
    page.keyboard.press("Enter")
    type_answers(page, "b", "c")
    page.unroute("**/api/answer")
    click_button(page, "retry")
    wait_for_trial(page, 1)
    type_answers(page, "d")
    wait_for_trial(page, 2)
    assert task_server.read_column("answers", "reaction") == ["b", "c", "d"]


@slow
def test_second_tab_takes_over_with_queued_answers(page, task_server):
    url = task_server.start()
    start_trial(page, url)
    page.route("**/api/answer", lambda route: route.abort())
    type_answers(page, "a")
    second_page = page.context.new_page()
    second_page.goto(url)
    wait_for_screen(page, "other_tab")
    wait_for_trial(second_page, 1)
    type_answers(second_page, "b")
    page.unroute("**/api/answer")
    click_button(page, "use_this_tab")
    wait_for_screen(second_page, "other_tab")
    wait_for_trial(page, 1)
    type_answers(page, "c")
    wait_for_trial(page, 2)
    assert task_server.read_column("answers", "reaction") == ["a", "b", "c"]


@slow
def test_panel_link_ends_with_codes_and_redirect(page, task_server):
    url = task_server.start(
        answers=1, id_parameter="pid", completion_code="C0DE", redirect="https://panel.example/end?code={id}"
    )
    for query in ("", "?pid=", "?pid={{%PROLIFIC_PID%}}"):
        assert complete_questionnaire(page, url + query, {}) == "missing_id"
    assert complete_questionnaire(page, f"{url}?pid=a%26b", lambda stimulus: ["x"]) == "done"
    assert page.inner_text("#completion-code") == "C0DE"
    assert page.get_attribute("#redirect", "href") == "https://panel.example/end?code=a%26b"
    assert not page.locator("[data-action=next_person]").count()
    code = page.inner_text("#withdrawal-code")

    page.context.clear_cookies()
    assert complete_questionnaire(page, f"{url}?pid=a%26b", {}) == "already_done"
    page.goto(url)
    withdraw_participant(page, code.lower())
    wait_for_screen(page, "withdrawn")
    assert task_server.read_column("answers", "reaction") == []
    assert complete_questionnaire(page, f"{url}?pid=a%26b", {}) == "withdrawn"


@slow
def test_people_share_a_browser_until_the_study_is_full(page, task_server):
    url = task_server.start(stimuli=["cat"], answers=2, target_count=2)
    start_trial(page, url)
    type_answers(page, "withdrawn")
    withdraw_participant(page)
    wait_for_screen(page, "withdrawn")
    click_button(page, "next_person")
    click_button(page, "agree")
    click_button(page, "start")
    type_answers(page, "dropout")
    page.reload()
    page.click("#open-leave")
    click_button(page, "continue")
    wait_for_screen(page, "consent")
    assert read_browser_storage(page) == []
    assert complete_questionnaire(page, None, {"cat": ["one", "two"]}) == "done"
    click_button(page, "next_person")
    assert complete_questionnaire(page, None, {}) == "full"
    assert sorted(task_server.read_column("answers", "reaction")) == ["dropout", "one", "two"]


@slow
def test_numbers_are_read_in_any_script(page, task_server):
    page.goto(task_server.start())
    expected = {"٤٢": "42", "۳٫۵": "3.5", "４２": "42", "๑๙": "19", "𝟡": "9", "−1,5": "-1.5"}
    expected |= dict.fromkeys(["1,000", "1e3", "0x10", "1 2", "-", "二十"])
    script = "async texts => texts.map((await import('./task/texts.js')).normaliseNumber)"
    assert dict(zip(expected, page.evaluate(script, list(expected)), strict=True)) == expected


@slow
def test_translated_screens_are_accessible_and_have_no_english(page, task_server):
    def check_screen(name):
        wait_for_screen(page, name)
        text = page.evaluate("""() => {
            const root = document.documentElement.cloneNode(true);
            root.querySelectorAll("code").forEach(code => code.remove());
            const names = ["aria-label", "title", "placeholder", "alt"];
            const labels = [...root.querySelectorAll("*")].flatMap(item => names.map(name => item.getAttribute(name)));
            return (root.textContent + labels.join(" ")).replace(/<.?p>/g, "");
        }""")
        assert not re.findall("[A-Za-z]+", text)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        check_accessibility(page)

    texts = {key: re.sub(r"(\{\w+\})|[A-Za-z]", lambda m: m[1] or "ش", text) for key, text in DEFAULT_TEXTS.items()}
    questions = [
        {"name": "hand", "text": "يد", "choices": ["يسار", "يمين"]},
        {"name": "age", "text": "عمر", "kind": "number", "minimum": 18, "required": True},
    ]
    design = {"stimuli": ["بحر"], "practice": ["شمس"], "answers": 2, "seconds": 60, "rating": {"text": "جميل؟"}}
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(task_server.start(True, language="ar", texts=texts, consent="موافقة", question=questions, **design))
    assert page.get_attribute("html", "dir") == "rtl"
    assert page.is_visible("#preview")
    check_screen("consent")
    click_button(page, "agree")
    page.fill("#question-1", "٣")
    click_button(page, "continue")
    assert "18" in page.inner_text("#question-1-error").translate(str.maketrans("١٨", "18"))
    check_screen("questions")
    answer_questions(page, [None, "٣٠"])
    check_screen("instructions")
    click_button(page, "start")
    check_screen("pause")
    click_button(page, "start")
    type_answers(page, "نور")
    check_screen("trial")
    type_answers(page, "نار")
    click_button(page, "continue")
    check_screen("rating")
    withdraw_participant(page, "AAAA")
    page.locator("#code-error:not(:empty)").wait_for()
    check_screen("rating")
    click_button(page, "cancel")
    complete_questionnaire(page, None, {"بحر": ["ماء", "ملح"]})
    check_screen("done")
