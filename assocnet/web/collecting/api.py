"""The JSON routes of a questionnaire. Each can be retried, and all but `answer` and `withdraw` return its state."""

import hmac
from typing import Any

import flask

from assocnet.studies.collection.questionnaires import Answer, Questionnaires, State

_COOKIE_NAME = "assocnet_participant"
_COOKIE_MAX_AGE_SECONDS = 30 * 86_400


def add_api_routes(app: flask.Flask, questionnaires: Questionnaires) -> None:
    """Add `api/state`, `consent`, `attributes`, `answer`, `trial` and `withdraw`, which all take a POST."""

    def sign_participant(participant: str) -> str:
        return f"{participant}.{questionnaires.key.compute_digest('cookie', participant)}"

    def get_participant() -> str:
        cookie = flask.request.cookies.get(_COOKIE_NAME, "")
        participant = cookie.partition(".")[0]
        return participant if hmac.compare_digest(cookie.encode(), sign_participant(participant).encode()) else ""

    def send_state(participant: str) -> flask.Response:
        state: State = questionnaires.resume_questionnaire(participant)
        if state["step"] == "done":
            state |= {
                "completion_code": questionnaires.design.completion_code,
                "redirect": questionnaires.design.redirect,
            }
        response = flask.jsonify(state)
        if participant:
            response.set_cookie(
                _COOKIE_NAME, sign_participant(participant), _COOKIE_MAX_AGE_SECONDS, httponly=True, samesite="Lax"
            )
        return response

    @app.post("/api/state")
    def get_state() -> Any:
        panel_id = flask.request.json.get("panel_id")
        return send_state(questionnaires.find_participant(panel_id) or "" if panel_id else get_participant())

    @app.post("/api/consent")
    def record_consent() -> Any:
        return send_state(questionnaires.admit_participant(flask.request.json.get("panel_id")))

    @app.post("/api/attributes")
    def record_attributes() -> Any:
        questionnaires.record_attributes(get_participant(), flask.request.json["values"])
        return send_state(get_participant())

    @app.post("/api/answer")
    def record_answer() -> Any:
        answer = Answer(*(flask.request.json[name] for name in Answer._fields))
        return ("", 204) if questionnaires.record_answer(get_participant(), answer) else ("", 409)

    @app.post("/api/trial")
    def finish_trial() -> Any:
        body = flask.request.json
        questionnaires.finish_trial(get_participant(), body["trial"], body["outcome"], body.get("ratings", ()))
        return send_state(get_participant())

    @app.post("/api/withdraw")
    def withdraw_participant() -> Any:
        return ("", 204) if questionnaires.withdraw_participant(flask.request.json["code"]) else ("", 404)
