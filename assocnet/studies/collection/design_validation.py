"""Validate the `[collect]` table. Each message names the key as it stands in the settings file."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from assocnet.config.build import BuildSettings
from assocnet.config.collection import MAX_ANSWERS, Design, Question, Rating
from assocnet.config.collection_paper_texts import PAPER_TEXTS
from assocnet.config.collection_texts import DEFAULT_TEXTS
from assocnet.config.options import Options, as_list
from assocnet.config.settings_file import COLLECTION_KEY, NON_BUILD_KEYS
from assocnet.core import limits
from assocnet.core.errors import InputError, UnknownNameError, format_list
from assocnet.core.text import normalise_text
from assocnet.loaders.collected.columns import is_reserved_name
from assocnet.loaders.layouts.layout import normalise_attribute_name

ALL_TEXTS = DEFAULT_TEXTS | PAPER_TEXTS
PLACEHOLDER_PATTERN = re.compile(r"\{([^{}]*)\}")
_INSTRUCTION_PLACEHOLDERS = ("answers", "seconds", "unknown", "no_more")
_LANGUAGE_TAG_PATTERN = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")


def parse_design(table: Mapping[str, Any]) -> Design:
    """Return the design that `table` describes, or raise InputError. The stimuli are checked by `check_stimuli`."""
    values = dict(table)
    for name in sorted(values.keys() - Design.get_fields().keys()):
        if name in (*NON_BUILD_KEYS, *BuildSettings.get_fields()) and name != "stimulus":
            raise InputError(f"`{name}` is a setting of the build. Move it above the line [{COLLECTION_KEY}].")
    if "rating" in values:
        values["rating"] = _parse_table(Rating, values["rating"], "rating")
    values["question"] = [
        _parse_table(Question, item, f"question[{number}]")
        for number, item in enumerate(as_list(values.get("question", [])), 1)
    ]
    if "seconds" in values:
        values.setdefault("answers", MAX_ANSWERS)
    design = _parse_table(Design, values)
    _check_names(design)
    for number, question in enumerate(design.question, 1):
        _check_question(question, f"question[{number}]")
    if design.rating and design.rating.minimum >= design.rating.maximum:
        raise _create_error("rating.minimum", f"must be below the maximum, which is {design.rating.maximum}.")
    if not _LANGUAGE_TAG_PATTERN.fullmatch(design.language):
        raise _create_error("language", f"must be a language tag, such as en or zh-Hant, not {design.language!r}.")
    if design.target_reliability in (0, 1):
        raise _create_error("target_reliability", "must be above 0 and below 1.")
    _check_texts(design)
    _check_quotas(design)
    _check_panel(design)
    return design


def check_stimuli(design: Design) -> None:
    """Raise InputError unless `design.stimuli`, which includes those of the file, can be presented."""
    if not design.stimuli:
        raise InputError(f"[{COLLECTION_KEY}] has no stimuli. Set `stimuli` or `stimuli_file`.")
    for word in design.stimuli:
        limits.check_limit(f"The stimulus {word[:40]!r}", len(word), limits.WORD_CHARACTERS, "characters")
    if not all(map(normalise_text, design.practice)):
        raise _create_error("practice", "has an empty item.")
    stimuli = set(map(normalise_text, design.stimuli))
    if shared_words := [word for word in design.practice if normalise_text(word) in stimuli]:
        raise _create_error(
            "practice",
            f"has items that are also stimuli: {format_list(shared_words)}. "
            "Choose other words, so that nobody answers a stimulus twice.",
        )


def _format_key(*names: str) -> str:
    return f"`{'.'.join(filter(None, [COLLECTION_KEY, *names]))}`"


def _create_error(key: str, predicate: str) -> InputError:
    return InputError(f"{_format_key(key)} {predicate}")


def _parse_table[T: Options](options_class: type[T], table: object, key: str = "") -> T:
    if not isinstance(table, Mapping):
        raise _create_error(key, f'must be a table, such as {{ name = "…", text = "…" }}, not {table!r:.80}.')
    values = {name.replace("-", "_"): value for name, value in table.items()}
    fields = options_class.get_fields()
    for name, value in values.items():
        if name not in fields:
            raise UnknownNameError(f"key of {_format_key(key)}", name, fields)
        if fields[name].is_repeatable and isinstance(value, str) and "," in value:
            raise InputError(f'{_format_key(key, name)} must be a list, such as ["a", "b"], not {value!r:.80}.')
        if name == "text" and not str(value).strip():
            raise InputError(f"{_format_key(key, name)} is empty.")
    try:
        return options_class(**values)
    except InputError as error:
        raise InputError(error.message.render(lambda option: _format_key(key, option.name))) from None


def _check_names(design: Design) -> None:
    """Each name must be stored unchanged by a build, and must denote one column."""
    limits.check_limit(_format_key("question"), len(design.question), limits.ATTRIBUTES, "questions")
    names = {f"question[{number}].name": question.name for number, question in enumerate(design.question, 1)}
    names |= {"rating.name": design.rating.name} if design.rating else {}
    keys_by_name: dict[str, str] = {}
    for key, name in names.items():
        try:
            stored_name = normalise_attribute_name(name)
        except InputError as error:
            raise _create_error(key, f"is invalid: {error}") from None
        if is_reserved_name(stored_name, is_rating=key == "rating.name"):
            raise _create_error(key, f"is {name!r}, which is reserved. Choose another, such as 'my_{stored_name}'.")
        if stored_name != name:
            raise _create_error(key, f"must be in lower case and without spaces: write {stored_name!r}, not {name!r}.")
        if (first_key := keys_by_name.setdefault(name, key)) != key:
            raise _create_error(key, f"repeats {name!r}, which is {_format_key(first_key)}.")


def _check_question(question: Question, key: str) -> None:
    choices = [*map(normalise_text, question.choices)]  # a build folds the values of an attribute in this way
    if not all(choices) or len(set(choices)) < len(choices):
        raise _create_error(f"{key}.choices", "has an empty or a repeated choice. Letter case makes no difference.")
    if choices and question.kind == "number":
        raise _create_error(key, 'has both `choices` and kind = "number". Remove one of them.')
    if question.kind != "number" and (question.minimum, question.maximum) != (None, None):
        raise _create_error(key, 'has a minimum or a maximum, which needs kind = "number".')
    if question.minimum is not None and question.maximum is not None and question.minimum > question.maximum:
        raise _create_error(f"{key}.minimum", f"must not be above the maximum, which is {question.maximum:g}.")


def _check_texts(design: Design) -> None:
    _check_placeholders("instructions", design.instructions, _INSTRUCTION_PLACEHOLDERS)
    for name, text in design.texts.items():
        if name not in ALL_TEXTS:
            raise UnknownNameError(f"key of {_format_key('texts')}", name, ALL_TEXTS)
        _check_placeholders(f"texts.{name}", text, PLACEHOLDER_PATTERN.findall(ALL_TEXTS[name]))
    if "{seconds}" in design.instructions and not design.seconds:
        raise _create_error("instructions", f"has {{seconds}}, which needs {_format_key('seconds')}.")


def _check_placeholders(key: str, text: str, valid_names: Iterable[str]) -> None:
    placeholders = [f"{{{name}}}" for name in dict.fromkeys(valid_names)]
    for match in PLACEHOLDER_PATTERN.finditer(text):
        if match[0] not in placeholders:
            raise _create_error(key, f"has the unknown placeholder {match[0]}. It takes {format_list(placeholders)}.")


def _check_quotas(design: Design) -> None:
    if design.quota_attribute is None:
        if design.quotas:
            raise _create_error("quotas", f"needs {_format_key('quota_attribute')}, the name of a question.")
        return
    choices_by_name = {question.name: question.choices for question in design.question if question.choices}
    if design.quota_attribute not in choices_by_name:
        raise _create_error(
            "quota_attribute",
            f"is {design.quota_attribute!r}, but must name a question with choices. "
            f"Those are: {format_list(choices_by_name)}.",
        )
    for choice, count in design.quotas.items():
        if choice not in choices_by_name[design.quota_attribute]:
            raise UnknownNameError(
                f"choice in {_format_key('quotas')}", choice, choices_by_name[design.quota_attribute]
            )
        if count < 0:
            raise _create_error(f"quotas.{choice}", f"must be at least 0, not {count}.")


def _check_panel(design: Design) -> None:
    if design.id_parameter is not None and not re.fullmatch(r"[\w.-]+", design.id_parameter):
        raise _create_error(
            "id_parameter", f"must be a parameter's name alone, such as PROLIFIC_PID, not {design.id_parameter!r}."
        )
    if design.redirect is None:
        return
    if not _is_web_url(design.redirect):
        raise _create_error("redirect", f"must be a URL that starts with https:// or http://, not {design.redirect!r}.")
    _check_placeholders("redirect", design.redirect, ["id"])
    if "{id}" in urlsplit(design.redirect).netloc:
        raise _create_error("redirect", "has {id} in its host name. Move it to the path or to a parameter.")
    if "{id}" in design.redirect and not design.id_parameter:
        raise _create_error("redirect", f"has {{id}}, which needs {_format_key('id_parameter')}.")
    if "survey_code=XXXX" in design.redirect:
        raise _create_error("redirect", "has survey_code=XXXX, which grants no credit. Write survey_code={id}.")


def _is_web_url(text: str) -> bool:
    try:
        return bool(re.fullmatch(r"https?://\S+", text, re.IGNORECASE) and urlsplit(text).hostname)
    except ValueError:
        return False
