"""Check what a participant's browser sends."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.stores.collection_format import OUTCOMES
from assocnet.core.text import collapse_whitespace, normalise_text

_MAX_INTEGER = 2**53  # of JavaScript
_INVALID_CHARACTER = re.compile("[\0\ud800-\udfff]")
# The brackets and sigils of {{%PROLIFIC_PID%}}, %SURVEY_CODE%, ${e://Field/id} and [ID], or such a name without them.
_PLACEHOLDER = re.compile(r"[{}%$<>\[\]]|^(prolific_pid|survey_code|null|undefined)$", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)")
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")  # 1,500 has two readings
_NUMBER_SIGNS = {"\u066b": ".", "\u3002": ".", "\u2212": "-"}


class InvalidFieldError(InputError):
    """A request is invalid. The message names the field, and has neither its value nor a path."""


def parse_text(name: str, value: object) -> str:
    """Return `value` if it is a string that a store and a graph can hold."""
    if not isinstance(value, str):
        raise InvalidFieldError(f"`{name}` must be a string.")
    if max(len(value), len(normalise_text(value))) > limits.WORD_CHARACTERS:
        raise InvalidFieldError(f"`{name}` must have at most {limits.WORD_CHARACTERS:,} characters.")
    if _INVALID_CHARACTER.search(value):
        raise InvalidFieldError(f"`{name}` must not contain NUL or a lone surrogate.")
    return value


def parse_nonce(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch("[0-9a-fA-F]{32}", value):
        raise InvalidFieldError("`nonce` must be 32 hexadecimal digits.")
    return value.lower()


def parse_panel_id(value: object) -> str:
    """Return the id without surrounding whitespace."""
    if not (panel_id := collapse_whitespace(parse_text("panel_id", "" if value is None else value))):
        raise InvalidFieldError("`panel_id` is required.")
    if _PLACEHOLDER.search(panel_id):
        raise InvalidFieldError("`panel_id` is a placeholder that the panel has not filled in.")
    return panel_id


def parse_attributes(questions: Sequence[Mapping[str, Any]], values: object) -> dict[str, str]:
    """Return the answer to each question, which is empty if it was skipped. Numbers get ASCII digits."""
    if not isinstance(values, Mapping) or values.keys() - {question["name"] for question in questions}:
        raise InvalidFieldError("`values` must be an object whose keys are the names of questions.")
    return {question["name"]: _parse_attribute(question, values.get(question["name"], "")) for question in questions}


def check_answer(trial: object, position: object, reaction: object, first_key_ms: Any, submit_ms: Any) -> None:
    _check_integer("trial", trial, 1)
    _check_integer("position", position, 1)
    if not collapse_whitespace(parse_text("reaction", reaction)):
        raise InvalidFieldError("`reaction` must not be blank.")
    if first_key_ms is not None:
        _check_integer("first_key_ms", first_key_ms, 0)
    if submit_ms is not None:
        _check_integer("submit_ms", submit_ms, first_key_ms or 0)


def check_trial_fields(number: object, outcome: object, ratings: object) -> None:
    _check_integer("trial", number, 1)
    if outcome not in OUTCOMES:
        raise InvalidFieldError(f"`outcome` must be one of {', '.join(OUTCOMES)}.")
    if not isinstance(ratings, list | tuple):
        raise InvalidFieldError("`ratings` must be an array.")


def check_trial_result(task: Mapping[str, Any], answer_count: int, outcome: str, ratings: Sequence[object]) -> None:
    """Check that a trial of `task` with `answer_count` stored answers can end with `outcome` and `ratings`."""
    is_possible = {
        "answered": answer_count == task["answers"],
        "unknown": answer_count == 0,
        "no_more": answer_count < task["answers"],
        "timeout": task["seconds"] is not None,
    }
    if not is_possible[outcome]:
        raise InvalidFieldError(f"`outcome` can't be {outcome} after {answer_count} of {task['answers']} answers.")
    if len(ratings) > answer_count:
        raise InvalidFieldError(f"`ratings` must have at most {answer_count} items, one for each answer.")
    for rating in ratings:
        if rating is not None:
            if not (scale := task["rating"]):
                raise InvalidFieldError("`ratings` must be empty, because the task has no rating.")
            _check_integer("ratings", rating, scale["minimum"], scale["maximum"])


def _check_integer(name: str, value: object, minimum: int, maximum: int = _MAX_INTEGER) -> None:
    if type(value) is not int or not minimum <= value <= maximum:
        raise InvalidFieldError(f"`{name}` must be an integer from {minimum} to {maximum}.")


def _parse_attribute(question: Mapping[str, Any], value: object) -> str:
    name = question["name"]
    text = parse_text(name, value)
    if not collapse_whitespace(text):
        if question["required"]:
            raise InvalidFieldError(f"`{name}` is required.")
        return ""
    if question["choices"]:
        if text not in question["choices"]:
            raise InvalidFieldError(f"`{name}` must be one of the question's choices.")
        return text
    return _parse_number(question, text) if question["kind"] == "number" else text.strip()


def _parse_number(question: Mapping[str, Any], text: str) -> str:
    characters = unicodedata.normalize("NFKC", collapse_whitespace(text))
    number = "".join(str(unicodedata.decimal(item, _NUMBER_SIGNS.get(item, item))) for item in characters)
    if not _NUMBER.fullmatch(number) or _GROUPED_NUMBER.fullmatch(number):
        raise InvalidFieldError(f"`{question['name']}` must be a number, without a thousands separator.")
    value = float(number.replace(",", "."))
    minimum = -_MAX_INTEGER if question["minimum"] is None else question["minimum"]
    maximum = _MAX_INTEGER if question["maximum"] is None else question["maximum"]
    if not minimum <= value <= maximum:
        raise InvalidFieldError(f"`{question['name']}` must be from {minimum:g} to {maximum:g}.")
    return str(int(value) if value.is_integer() else value)
