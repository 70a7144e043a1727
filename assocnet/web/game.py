"""The page on which people fill in blanks. A player is a random id in a cookie."""

import hashlib
import re
import secrets
from typing import Any
from urllib.parse import parse_qsl, urlencode

import flask

from assocnet.studies.cloze.items import Item
from assocnet.studies.cloze.store import ClozeStore
from assocnet.web.server import create_app, render_page, set_cookie

_PLAYER_COOKIE = "assocnet_player"
_ITEM_COOKIE = "assocnet_item"  # the item on display, so that a reload shows it again
_ANSWER_COOKIE = "assocnet_answer"  # the query string of the feedback on the latest answer from any tab
_COOKIE_MAX_AGE_SECONDS = 365 * 86_400


def create_game(store: ClozeStore) -> flask.Flask:
    """Return the game's application."""
    app = create_app(dict)

    @app.get("/")
    def show_question() -> Any:
        player_id = _get_player_id() or f"p{secrets.token_hex(8)}"
        judgements = store.read_judgements(player_id)
        choices = dict(zip(judgements["item"], judgements["choice"], strict=True))
        item_id = flask.request.cookies.get(_ITEM_COOKIE, "")
        item = (item_id not in choices and store.find_item(item_id)) or store.select_next_item(player_id)
        html = render_page(
            "game",
            player=player_id,
            question=item and _present_question(item, player_id),
            feedback=_get_feedback(store, choices),
            is_stale="stale" in flask.request.args,
            score=int((judgements["choice"] == judgements["answer"]).sum()),
            played=len(judgements),
        )
        response = flask.make_response(html)
        for name, value in {_PLAYER_COOKIE: player_id, _ITEM_COOKIE: item.id if item else ""}.items():
            set_cookie(response, name, value, _COOKIE_MAX_AGE_SECONDS)
        response.cache_control.no_store = True
        return response

    @app.post("/answer")
    def record_answer() -> Any:
        item = store.find_item(flask.request.form["item"])
        choice = flask.request.form["choice"]
        if not item or choice not in (item.first, item.second) or not (player_id := _get_player_id()):
            flask.abort(400, "That answer could not be recorded. Allow cookies, and open the page again.")
        if flask.request.form["player"] != player_id:
            return flask.redirect("/?stale", 303)
        is_recorded = store.record_judgement(item.id, player_id, choice)
        query_string = urlencode({"last": item.id, "choice": choice} | ({} if is_recorded else {"repeat": "1"}))
        response = flask.redirect(f"/?{query_string}", 303)
        set_cookie(response, _ANSWER_COOKIE, query_string)
        return response

    @app.get("/leave")
    def confirm_leaving() -> Any:
        if not (player_id := _get_player_id()):
            return flask.redirect("/", 303)
        played = len(store.read_judgements(player_id))
        return render_page("game", player=player_id, is_leaving=True, played=played), {"Cache-Control": "no-store"}

    @app.post("/leave")
    def reset_player() -> Any:
        if flask.request.form["player"] != _get_player_id():
            return flask.redirect("/?stale" if _get_player_id() else "/", 303)
        response = flask.redirect("/", 303)
        set_cookie(response, _PLAYER_COOKIE, "")
        set_cookie(response, _ITEM_COOKIE, "")
        return response

    return app


def _get_feedback(store: ClozeStore, choices: dict[str, str]) -> dict[str, Any] | None:
    """Return the answer that redirected to this request. A pasted URL, or one of an earlier answer, has none.

    `choices` has the player's stored choice for each answered item. No other item's answer is revealed.
    """
    request = flask.request
    answer = dict(parse_qsl(request.cookies.get(_ANSWER_COOKIE, "")))
    if answer != request.args.to_dict() or request.headers.get("Sec-Fetch-Site") == "none":
        return None
    if (item_id := answer.get("last", "")) not in choices or not (item := store.find_item(item_id)):
        return None
    if answer.get("choice") not in (item.first, item.second):
        return None
    return {"item": item, "choice": answer["choice"], "first_choice": choices[item_id] if "repeat" in answer else None}


def _present_question(item: Item, player_id: str) -> dict[str, Any]:
    """Return nothing from which the answer could be derived. A player always sees the words in the same order."""
    words = [item.first, item.second]
    if hashlib.sha256(f"{player_id} {item.id}".encode()).digest()[0] % 2:
        words.reverse()
    spellings = {word: item.get_spelling(word) for word in words}
    return {"id": item.id, "sentences": item.sentences, "spellings": spellings, "language": item.language}


def _get_player_id() -> str | None:
    player_id = flask.request.cookies.get(_PLAYER_COOKIE, "")
    return player_id if re.fullmatch(r"p[0-9a-f]{16}", player_id) else None
