"""Take a Playwright page through the participant's page, in any language."""

END_SCREENS = ("done", "already_done", "full", "withdrawn", "declined", "missing_id")
_INPUT_SCREENS = ("consent", "questions", "instructions", "pause", "trial", "rating")


def wait_for_screen(page, *names):
    """Wait until one of the screens `names` is shown, and return its name."""
    page.locator(", ".join(f"body[data-screen={name}]" for name in names)).wait_for(state="attached")
    return page.locator("body").get_attribute("data-screen")


def click_button(page, text_key):
    page.locator(f"[data-action={text_key}]:visible").last.click()


def type_answers(page, *answers):
    """Type each answer and Enter into whatever has the focus."""
    for answer in answers:
        page.keyboard.insert_text(answer)
        page.keyboard.press("Enter")


def answer_questions(page, values):
    """Answer the first questions with `values`, in their order, and continue. None skips a question."""
    for index, value in enumerate(values):
        if value is None:
            continue
        control = page.locator(f"[name=question-{index}]")
        kind = control.first.evaluate("control => control.type")
        if kind == "radio":
            choices = control.evaluate_all("radios => radios.map(radio => radio.value)")
            control.nth(choices.index(value)).check()
        elif kind == "text":
            control.fill(str(value))
        else:
            control.select_option(value)
    click_button(page, "continue")
    assert not page.locator("[aria-invalid=true]").count(), page.locator(".error").all_inner_texts()


def rate_answers(page, rating=None):
    """Give each answer `rating`, or the lowest point, and continue."""
    for scale in page.locator(".scale").all():
        scale.locator("input" if rating is None else f"[value='{rating}']").first.check()
    click_button(page, "continue")


def answer_trial(page, answers):
    """Give as many of `answers` as the trial takes, and end it. A timed list with answers runs until its timeout."""
    form = page.locator(f"#trial[data-trial='{page.locator('#trial').get_attribute('data-trial')}']")
    open_form = page.locator("body[data-screen=trial]").locator(form)
    for answer in answers:
        if open_form.count():
            type_answers(page, answer)
    if open_form.locator("#skip:visible").count():
        page.locator("#skip").click()
    open_form.wait_for(state="detached")


def complete_questionnaire(page, url, answers, attributes=(), rating=None):
    """Open `url`, agree, and answer until an end screen. Return that screen's name, such as `done` or `full`.

    `answers` maps a stimulus to its list of answers, as a dictionary or a function. A stimulus without answers is
    an unknown word. `attributes` are the answers to the questions, in their order. With `url` None, the page
    continues from its current screen. The end screen has `#withdrawal-code`, `#completion-code` and `#redirect`.
    """
    get_answers = answers if callable(answers) else answers.get
    if url:
        page.goto(url)
    while (screen := wait_for_screen(page, *_INPUT_SCREENS, *END_SCREENS, "error", "no_cookies")) in _INPUT_SCREENS:
        match screen:
            case "consent":
                click_button(page, "agree")
            case "questions":
                answer_questions(page, attributes)
            case "instructions" | "pause":
                click_button(page, "start")
            case "trial":
                answer_trial(page, get_answers(page.locator("#stimulus").text_content()) or ())
            case "rating":
                rate_answers(page, rating)
    assert screen in END_SCREENS, page.locator("main").inner_text()
    return screen
