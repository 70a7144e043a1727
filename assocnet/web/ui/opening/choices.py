"""The reader's questions as choices, derived from the `OptionRef`s in its messages."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from assocnet.config.options import as_list
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import Message, OptionRef
from assocnet.web.messages import format_message
from assocnet.web.ui.fields import takes_list
from assocnet.web.ui.opening.option_fields import FIELDS, LABELS

# The reader also asks about some cleaning options, and reads nothing until it has the answer.
_OPTION_FIELDS = {name: field for name, field in ReadOptions.get_fields().items() if not field.may_name_files}
_ADDITIVE_NAMES = ("ignore", "wide", "answer_measure", "stimulus_rating")
_PLACEHOLDER_PATTERN = re.compile(r"(.*=)?(COLUMNS?|WORD|NEW)")
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.?]) (?=[A-Z])")
_MARKER = secrets.token_hex(8)  # no text of a file has it
_REFERENCE_PATTERN = re.compile(rf"<{_MARKER}:(\d+)>")
_CLAUSE_BOUNDARY = re.compile(rf"; (?=if |to )|, or (?=pass |name |<{_MARKER})")
_LABEL_PATTERNS = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"(?:if|to) (.+), (?:pass|add) .*",
        rf"(?:pass )?<{_MARKER}:\d+> (?:to|if) ([^<]+?)\.?",
    )
]


class Choice(NamedTuple):
    """One answer to a question.

    `action` is "set" for a button, "remove" for one that unsets options, "fill" if the user supplies the values of
    `names`, and "role" if the answer is a role in the table.
    """

    label: str
    action: Literal["set", "remove", "fill", "role"]
    values: dict[str, Any]

    @property
    def encoded_values(self) -> str:
        return json.dumps(self.values)


class Question(NamedTuple):
    """A message of the reader, without the advice that its choices replace."""

    text: str
    choices: list[Choice]


def create_question(message: Message, options: ReadOptions) -> Question:
    """Return the question in a message.

    >>> message = Message(t"It is unclear. If it is a header, pass {OptionRef('header', True)}.")
    >>> create_question(message, ReadOptions())
    Question(text='It is unclear.', choices=[Choice(label='It is a header', action='set', values={'header': True})])
    """
    references: list[OptionRef] = []

    def mark_option(option: OptionRef) -> str:
        references.append(option)
        return f"<{_MARKER}:{len(references) - 1}>"

    def label_option(match: re.Match[str]) -> str:
        name = references[int(match[1])].name
        return f"“{LABELS.get(name, name.replace('_', ' '))}”"

    sentences = []
    choices: list[Choice] = []
    for index, sentence in enumerate(_SENTENCE_BOUNDARY.split(message.render(mark_option))):
        named = [references[int(number)] for number in _REFERENCE_PATTERN.findall(sentence)]
        is_cause = index == 0 or sentence.startswith("There ")
        if is_cause or not any(option.name in _OPTION_FIELDS for option in named):
            sentences.append(_REFERENCE_PATTERN.sub(label_option, sentence))
            choices += [_create_removal(option) for option in named if _is_set(option.name, options)]
        else:
            for clause in _CLAUSE_BOUNDARY.split(sentence):
                choices += _iterate_choices(clause, references)
                if not _REFERENCE_PATTERN.search(clause):
                    sentences.append(clause.rstrip(".") + ".")
    unique_choices = {(choice.action, choice.encoded_values): choice for choice in choices}
    return Question(" ".join(sentences), [*unique_choices.values()])


def create_note(message: Message, options: ReadOptions) -> Question:
    """Return a remark on a successful reading, with the buttons that change a reading option."""
    choices = create_question(message, options).choices
    choices = [choice for choice in choices if choice.action == "set" and choice.values.keys() <= FIELDS.keys()]
    return Question(format_message(message, {}), choices)


def _is_set(name: str, options: ReadOptions) -> bool:
    return name in _OPTION_FIELDS and getattr(options, name) != _OPTION_FIELDS[name].default


def _create_removal(option: OptionRef) -> Choice:
    items = (
        as_list(option.value)
        if isinstance(option.value, list)
        else [*option.value]
        if isinstance(option.value, dict)
        else []
    )
    label = f"Remove {', '.join(items)} from" if items else "Clear"
    return Choice(f"{label} “{LABELS[option.name]}”", "remove", {option.name: items})


def _iterate_choices(clause: str, references: list[OptionRef]) -> Iterator[Choice]:
    """Yield a choice for each option of `clause`. Options that are joined by "with" or "and" form one choice."""
    parts = _REFERENCE_PATTERN.split(clause)
    groups: list[list[OptionRef]] = []
    for preceding_text, number in zip(parts[::2], parts[1::2], strict=False):
        if (option := references[int(number)]).name in _OPTION_FIELDS:
            if not groups or preceding_text not in (" with ", " and "):
                groups.append([])
            groups[-1].append(option)
    match = next(filter(None, (pattern.fullmatch(clause) for pattern in _LABEL_PATTERNS)), None)
    for group in groups:
        label = match[1] if match and len(groups) == 1 and _MARKER not in match[1] else LABELS[group[0].name]
        label = "No" if label == "not" else label[0].upper() + label[1:]
        values = dict(group)
        if match and not any(map(_has_placeholder, values.values())):
            yield Choice(label, "set", values)
        elif any(_is_role(name) for name in values):
            yield Choice(label, "role", dict.fromkeys(values))
        elif values.keys() <= FIELDS.keys():
            yield Choice(label, "fill", {name: None if _has_placeholder(item) else item for name, item in group})


def _is_role(name: str) -> bool:
    field = _OPTION_FIELDS[name]
    return takes_list(field) and "COLUMN" in (field.option.metavar or "")


def _has_placeholder(value: object) -> bool:
    items = value.values() if isinstance(value, dict) else as_list(value)
    return any(item is None or _PLACEHOLDER_PATTERN.fullmatch(str(item)) for item in items)


def decode_values(text: str) -> dict[str, Any]:
    """Return the values of a submitted choice. Raise InputError if one is no reading option, or names a file."""
    try:
        values = json.loads(text)
    except ValueError:
        values = None
    if not isinstance(values, dict) or not values.keys() <= _OPTION_FIELDS.keys():
        raise InputError("The form names no valid reading option. Reload the page.")
    return values


def merge_values(options: ReadOptions, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the new options after a choice. It adds to the columns and recodings that earlier choices named."""
    merged = {name: _OPTION_FIELDS[name].validate(value) for name, value in values.items()}
    for name, value in merged.items():
        if isinstance(value, dict):
            merged[name] = getattr(options, name) | value
        elif name in _ADDITIVE_NAMES:
            merged[name] = [*dict.fromkeys([*getattr(options, name), *value])]
    if merged.get("stimulus"):  # replaces the options that name the stimulus
        patterns = [item.rpartition("=")[2] for item in options.wide if "=" in item and not item.endswith("=*")]
        merged = {"constant_stimulus": None, "wide": (), "reaction": patterns or options.reaction} | merged
    return merged


def remove_values(options: ReadOptions, items_by_name: Mapping[str, Any]) -> dict[str, Any]:
    """Return the new options without the listed items. An option with no listed item gets its default."""
    values: dict[str, Any] = {}
    for name, items in items_by_name.items():
        value, items = getattr(options, name), as_list(items)
        if items and isinstance(value, dict):
            values[name] = {key: item for key, item in value.items() if key not in items}
        elif items and isinstance(value, tuple):
            values[name] = [item for item in value if item not in items and item.rpartition("=")[2] not in items]
        else:
            values[name] = _OPTION_FIELDS[name].default
    return values
