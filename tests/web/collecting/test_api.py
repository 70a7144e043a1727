"""The JSON routes, on a real store."""

import os
import random
import secrets
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug.exceptions import TooManyRequests

from assocnet.config.collection import Design
from assocnet.core.errors import InputError
from assocnet.studies.collection.fields import InvalidFieldError, parse_attributes
from assocnet.studies.collection.questionnaires import Answer, Questionnaires
from assocnet.studies.collection.watcher import DesignWatcher
from assocnet.web.addresses import parse_proxies, parse_public_url
from assocnet.web.collecting.application import create_task_app
from assocnet.web.collecting.rate_limits import RateLimit
from tests.helpers import get_error_message, write_file

STORE = Path("collection.sqlite")
DESIGN = {"store": STORE, "stimuli": ["cat", "dog"], "stimuli_per_person": 1, "answers": 2, "consent": "Agree?"}
QUESTIONS = [
    {"name": "age", "text": "Age?", "kind": "number", "minimum": 18, "maximum": 2000, "required": True},
    {"name": "hand", "text": "Hand?", "choices": ["left", "right"]},
]
ANSWER = {"trial": 1, "position": 1, "reaction": " Milk ", "first_key_ms": 5, "submit_ms": 9}
PUBLIC_URL = parse_public_url("https://words.example:8443/study/")


@pytest.fixture
def open_questionnaires():
    with ExitStack() as stack:
        yield lambda **values: stack.enter_context(closing(Questionnaires(Design(**DESIGN | values))))


@pytest.fixture
def create_client(open_questionnaires):
    return lambda **values: create_task_app(open_questionnaires(**values)).test_client()


def post_json(client, route, **body):
    return client.post(f"/api/{route}", json=body)


def give_consent(client, **body):
    return post_json(client, "consent", nonce=secrets.token_hex(16), **body)


def query_store(sql):
    with closing(sqlite3.connect(STORE)) as connection:
        return connection.execute(sql).fetchall()


def test_repeated_requests_store_everything_once(create_client):
    client = create_client(question=QUESTIONS, rating={"text": "How?"}, completion_code="C0DE")
    post_json(client.application.test_client(), "state")  # creates the counters of the stimuli
    content = STORE.read_bytes()
    assert post_json(client, "state").json == {"step": "consent"}
    assert post_json(client, "answer", **ANSWER).status_code == 409
    assert (STORE.read_bytes(), client.get_cookie("assocnet_participant")) == (content, None)
    state = post_json(client.application.test_client(), "consent", nonce="a" * 32).json  # its cookie is lost
    assert post_json(client, "consent", nonce="A" * 32).json == give_consent(client).json == state
    for route, body in [("attributes", {"values": {"age": "٣٠"}}), ("answer", ANSWER)] * 2:
        response = post_json(client, route, **body)
        assert response.status_code in (200, 204)
        assert "C0DE" not in response.text
    assert post_json(client, "answer", **ANSWER | {"reaction": "other"}).status_code == 409
    for rating in (4, 5):
        assert (
            post_json(client, "trial", trial=1, outcome="no_more", ratings=[rating]).json["completion_code"] == "C0DE"
        )
    assert query_store("SELECT attributes FROM participants") == [('{"age": "30", "hand": ""}',)]
    assert query_store("SELECT reaction, first_key_ms, submit_ms, rating FROM answers") == [(" Milk ", 5, 9, 4)]
    assert post_json(client, "leave").status_code == 204
    assert post_json(client, "state").json == {"step": "consent"}


def test_invalid_fields_store_nothing(create_client):
    client = create_client(question=QUESTIONS, rating={"text": "How?"})

    def check_rejected(route, bodies):
        content = STORE.read_bytes()
        assert [body for body in bodies if client.post(f"/api/{route}", json=body).status_code != 400] == []
        assert STORE.read_bytes() == content

    check_rejected("consent", [[], {}, {"nonce": 1}, {"nonce": "a" * 31}, {"nonce": "a" * 32 + "\n"}])
    give_consent(client)
    values = [[], {}, *({"age": age} for age in (30, "17", "nan", "1e2", "1,500", "3 0"))]
    values += [{"age": "30", "hand": "both"}, {"age": "30", "other": ""}]
    check_rejected("attributes", [{"values": value} for value in values])
    post_json(client, "attributes", values={"age": "30"})
    changes = [
        {"reaction": text} for text in (None, 1, "", " \u200b", "a\0", "\ud800", "a" * 1001, "İ" * 999 + "é" * 2)
    ]
    changes += [{"trial": True}, {"position": 0}, {"trial": 2**64}, {"first_key_ms": -1}, {"submit_ms": 4}]
    check_rejected("answer", [{}, *(ANSWER | change for change in changes)])
    post_json(client, "answer", **ANSWER)
    changes = [{"outcome": outcome} for outcome in ("answered", "unknown", "timeout", "other", [])]
    changes += [{"ratings": ratings} for ratings in (3, [0], [6], [1.5], ["1"], [1, 1])]
    check_rejected("trial", [{"trial": 1, "outcome": "no_more"} | change for change in changes])
    check_rejected("withdraw", [{}, {"code": 1}, {"code": "\ud800"}])
    assert client.post("/api/state", data="[" * 90_000, content_type="application/json").status_code == 400
    assert post_json(client, "answer", reaction="a" * 100_000).status_code == 413


@given(st.integers(-(10**9), 10**9), st.sampled_from("0٠۰०০๐０"), st.sampled_from(".,٫"))
def test_numbers_are_read_in_any_script(integer, zero, separator):
    question = {"name": "n", "required": True, "choices": [], "kind": "number", "minimum": None, "maximum": None}
    text = f"{integer}{separator}25".translate({ord("0") + digit: ord(zero) + digit for digit in range(10)})
    assert parse_attributes([question], {"n": text}) == {"n": f"{integer}.25"}
    with pytest.raises(InvalidFieldError):
        parse_attributes([question], {"n": f"{text}{separator}"})


def test_panel_id_is_required_admitted_once_and_not_stored(create_client):
    client = create_client(id_parameter="PID", completion_code="C0DE")
    for panel_id in (None, "", " ", 7, "{{%PROLIFIC_PID%}}", "%SURVEY_CODE%", "${e://Field/id}"):
        assert give_consent(client, panel_id=panel_id).status_code == 400
    first_state = give_consent(client, panel_id="first-id").json
    assert post_json(client, "state", panel_id="second-id").json == {"step": "consent"}
    assert give_consent(client, panel_id="second-id").json["withdrawal_code"] != first_state["withdrawal_code"]
    assert post_json(client, "state", panel_id=" first-id").json == first_state
    assert (
        post_json(client, "trial", trial=1, outcome="unknown").json["withdrawal_code"] == first_state["withdrawal_code"]
    )
    other_client = client.application.test_client()
    for _ in range(2):
        state = give_consent(other_client, panel_id="first-id").json
        assert (state["step"], state["completion_code"], state["withdrawal_code"]) == ("done", "C0DE", None)
    assert query_store("SELECT count(*) FROM participants") == [(2,)]
    assert b"first-id" not in STORE.read_bytes()
    assert post_json(client, "withdraw", code=first_state["withdrawal_code"].lower()).status_code == 204
    assert give_consent(other_client, panel_id="first-id").json == {"step": "withdrawn"}


def test_withdrawal_leaves_no_bytes_of_the_answers(open_questionnaires):
    questionnaires = open_questionnaires(answers=200)
    rng = random.Random(0)
    with questionnaires.combine_calls():
        participants = [questionnaires.admit_participant(None) for _ in range(4)]
        codes = [questionnaires.resume_questionnaire(item)["withdrawal_code"] for item in participants]
        for position in range(1, 100):
            for index, participant in enumerate(participants):
                reaction = f"<{index}>" * rng.randint(1, 30)
                questionnaires.record_answer(participant, Answer(1, position, reaction, None, None))
    with closing(sqlite3.connect(STORE)) as connection:  # another program leaves copies in free pages
        connection.executescript("PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT * FROM answers; DROP TABLE t")
    for index, code in enumerate(codes):
        assert f"<{index}>".encode() in STORE.read_bytes()
        assert questionnaires.withdraw_participant(code)
        assert f"<{index}>".encode() not in STORE.read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["collection.key", "collection.sqlite"]


def test_store_and_key_are_private_and_a_lost_key_is_not_replaced(open_questionnaires):
    open_questionnaires()
    key_path = Path("collection.key")
    assert [path.stat().st_mode & 0o777 for path in (STORE, key_path)] == [0o600, 0o600]
    key_path.unlink()
    with pytest.raises(InputError, match=r"there is no file collection\.key"):
        open_questionnaires()
    assert not key_path.exists()
    key_path.write_text("0" * 64)
    with pytest.raises(InputError, match="is not the key"):
        open_questionnaires()


def test_only_the_task_is_exposed_and_errors_name_no_path(create_client, caplog):
    client = create_client()
    routes = {rule.rule for rule in client.application.url_map.iter_rules()} - {"/task/<name>"}
    names = ["state", "consent", "attributes", "answer", "trial", "withdraw", "leave"]
    assert routes == {"/", *(f"/api/{name}" for name in names)}
    for path in ("/static/style.css", "/collection.sqlite", "/task/..%2fapi.py"):
        assert client.get(path).json == {"error": "Not Found"}
    STORE.rename("moved.sqlite")
    for _ in range(3):
        response = give_consent(client)
        assert (response.status_code, response.json) == (503, {"error": "Service Unavailable"})
        assert response.headers["Retry-After"]
    assert "collection.sqlite" in caplog.text
    Path("moved.sqlite").rename(STORE)
    assert give_consent(client).status_code == 200


def test_public_url_sets_the_host_the_origin_and_the_cookie(open_questionnaires):
    client = create_task_app(open_questionnaires(), PUBLIC_URL).test_client()

    def post_consent(host, origin):
        return client.post("/api/consent", json={"nonce": "a" * 32}, headers={"Host": host, "Origin": origin})

    assert post_consent("other.example", PUBLIC_URL.origin).status_code == 400
    for origin in ("https://words.example", "http://words.example:8443", "null"):
        assert post_consent("words.example", origin).status_code == 403
    cookie = post_consent("words.example", PUBLIC_URL.origin).headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "Path=/study/", "SameSite=Lax"} <= set(cookie.split("; "))


def test_rate_limits_admit_a_lecture_hall_and_stop_guessing(open_questionnaires):
    questionnaires = open_questionnaires()
    client = create_task_app(questionnaires, PUBLIC_URL, parse_proxies(None, PUBLIC_URL)).test_client(use_cookies=False)

    def get_status(route, peer, forwarded_for):
        body = {"code": "AAAA", "nonce": secrets.token_hex(16)}
        environ = {"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded_for}
        return client.post(f"/api/{route}", json=body, environ_overrides=environ).status_code

    assert [get_status("withdraw", "192.0.2.1", f"192.0.2.{index}") for index in range(21)] == [404] * 20 + [429]
    assert get_status("withdraw", "127.0.0.1", "192.0.2.7, 192.0.2.1") == 429
    assert get_status("withdraw", "127.0.0.1", "192.0.2.7") == 404
    with questionnaires.combine_calls():
        statuses = [get_status("consent", "192.0.2.1", "") for _ in range(505)]
    assert (statuses[:500], statuses[-1]) == ([200] * 500, 429)


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("ab")), max_size=60))
def test_rate_limit_equals_a_plain_token_bucket(requests):
    now = 0
    limit = RateLimit(3, 4, lambda: now)
    token_counts = {"a": 3, "b": 3}
    for seconds, key in requests:
        now += seconds
        token_counts = {name: min(3, count + seconds / 4) for name, count in token_counts.items()}
        if token_counts[key] >= 1:
            token_counts[key] -= 1
            limit.take_token(key)
        else:
            with pytest.raises(TooManyRequests) as error:
                limit.take_token(key)
            assert error.value.retry_after == 4 * (1 - token_counts[key])


def test_edits_of_the_design_apply_unless_they_are_invalid(caplog):
    settings = '[collect]\nconsent = "Agree?"\nstimuli_file = "words.txt"\n'
    write_file("words.txt", "cat")
    watcher = DesignWatcher(write_file("assocnet.toml", settings))
    with closing(Questionnaires(watcher.design)) as questionnaires:

        def edit_file(name, text):
            os.utime(write_file(name, text), ns=(0, random.getrandbits(60)))
            watcher.refresh_design(questionnaires.load_design)
            return questionnaires.design.stimuli, questionnaires.design.answers

        assert edit_file("words.txt", "cat\ndog") == (("cat", "dog"), 3)
        for line, cause in [("answers = 0", "at least 1"), ("[", "assocnet.toml"), ('store = "b.sqlite"', "restart")]:
            assert edit_file("assocnet.toml", settings + line) == (("cat", "dog"), 3)
            assert cause in caplog.messages[-1]
        edit_file("assocnet.toml", settings.replace("Agree?", ""))
        assert questionnaires.design.consent == "Agree?"
        assert edit_file("assocnet.toml", settings + "answers = 1") == (("cat", "dog"), 1)
        assert edit_file("words.txt", "sea") == (("sea",), 1)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--host 0.0.0.0", "--public-url"),
        ("--host words.example", "must be an IP address"),
        ("--public-url words.example", "must be like"),
        ("--public-url https://words.example/?id=1", "no query"),
        ("--proxy 127.0.0.1", "needs --public-url"),
        ("--public-url https://words.example --proxy any", "or a network"),
    ],
)
def test_invalid_server_options_are_named(arguments, expected):
    assert expected in get_error_message("collect", "serve", *arguments.split())
