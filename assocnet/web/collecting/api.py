"""The JSON routes of a questionnaire. Each can be retried, and those without status 204 return its state."""

import hmac
from typing import Any

import flask

from assocnet.core.errors import AssocnetError
from assocnet.studies.collection.fields import InvalidFieldError, parse_nonce
from assocnet.studies.collection.questionnaires import Answer, Questionnaires, State
from assocnet.web.collecting.rate_limits import TaskLimits
from assocnet.web.server import set_cookie

_COOKIE_NAME = "assocnet_participant"
_COOKIE_MAX_AGE_SECONDS = 30 * 86_400


def add_api_routes(app: flask.Flask, questionnaires: Questionnaires, limits: TaskLimits) -> None:
    """Add `api/state`, `consent`, `attributes`, `answer`, `trial`, `withdraw` and `leave`, which all take a POST."""

    def sign_participant(participant: str) -> str:
        return f"{participant}.{questionnaires.key.compute_digest('cookie', participant)}"

    def read_cookie() -> str:
        for cookie in flask.request.cookies.getlist(_COOKIE_NAME):  # one for each collection at a parent path
            participant = cookie.partition(".")[0]
            if cookie.isascii() and hmac.compare_digest(cookie, sign_participant(participant)):
                return participant
        return ""

    def identify_participant(panel_id: Any) -> str:
        """Return the participant of the link's id or, if it has none, of the cookie. A stranger is ""."""
        if panel_id is None:
            return flask.g.participant
        participant = questionnaires.find_participant(panel_id)
        if participant != flask.g.participant:
            limits.panel_lookups.take_token(limits.get_address())
        return participant or ""

    def get_panel_id(body: dict[str, Any]) -> Any:
        return body.get("panel_id") if questionnaires.design.id_parameter and body.get("panel_id") != "" else None

    def send_state(participant: str, state: State) -> flask.Response:
        if state["step"] == "done":
            design = questionnaires.design
            state |= {"completion_code": design.completion_code, "redirect": design.redirect}
            if participant != flask.g.participant:  # a panel id can be guessed, so it can't withdraw finished work
                state["withdrawal_code"] = None
                participant = ""
        response = flask.jsonify(state)
        if participant != flask.g.participant:
            set_cookie(response, _COOKIE_NAME, participant and sign_participant(participant), _COOKIE_MAX_AGE_SECONDS)
        return response

    @app.before_request
    def limit_requests() -> None:
        flask.g.participant = read_cookie()
        if flask.g.participant:
            limits.participant_requests.take_token(flask.g.participant)
        else:
            limits.anonymous_requests.take_token(limits.get_address())

    @app.post("/api/state")
    def get_state() -> Any:
        panel_id = get_panel_id(_read_body())
        with questionnaires.combine_calls():
            participant = identify_participant(panel_id)
            state = questionnaires.resume_questionnaire(participant)
        return send_state(participant, state)

    @app.post("/api/consent")
    def record_consent() -> Any:
        body = _read_body()
        nonce = parse_nonce(body.get("nonce"))
        panel_id = get_panel_id(body)
        address = limits.get_address()
        limits.consents.take_token(address)
        try:
            with questionnaires.combine_calls():
                participant = identify_participant(panel_id)
                if (state := questionnaires.resume_questionnaire(participant))["step"] == "consent":
                    participant = questionnaires.admit_participant(panel_id, nonce)
                    state = questionnaires.resume_questionnaire(participant)
        except AssocnetError:
            limits.consents.return_token(address)
            raise
        return send_state(participant, state)

    @app.post("/api/attributes")
    def record_attributes() -> Any:
        participant = flask.g.participant
        return send_state(participant, questionnaires.record_attributes(participant, *_read_fields("values")))

    @app.post("/api/answer")
    def record_answer() -> Any:
        answer = Answer(*_read_fields(*Answer._fields))
        return "", 204 if questionnaires.record_answer(flask.g.participant, answer) else 409

    @app.post("/api/trial")
    def finish_trial() -> Any:
        number, outcome = _read_fields("trial", "outcome")
        state = questionnaires.finish_trial(flask.g.participant, number, outcome, _read_body().get("ratings", ()))
        return send_state(flask.g.participant, state)

    @app.post("/api/withdraw")
    def withdraw_participant() -> Any:
        (code,) = _read_fields("code")
        address = limits.get_address()
        limits.withdrawal_guesses.take_token(address)
        is_unknown = False
        try:
            is_unknown = not questionnaires.withdraw_participant(code)
        finally:
            if not is_unknown:
                limits.withdrawal_guesses.return_token(address)
        return "", 404 if is_unknown else 204

    @app.post("/api/leave")
    def clear_cookie() -> Any:
        response = flask.Response(status=204)
        set_cookie(response, _COOKIE_NAME, "")
        return response


def _read_body() -> dict[str, Any]:
    try:
        body = flask.request.get_json(silent=True)
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise InvalidFieldError("The body must be a JSON object, with the content type application/json.")
    return body


def _read_fields(*names: str) -> list[Any]:
    body = _read_body()
    if missing_names := [name for name in names if name not in body]:
        raise InvalidFieldError(f"`{missing_names[0]}` is required.")
    return [body[name] for name in names]
