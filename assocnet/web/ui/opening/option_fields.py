"""The reading options as the fields of a form."""

import json
from collections.abc import Mapping
from typing import Any

from assocnet.config.options import Field
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.web.ui.fields import format_values, get_label, takes_list

_ALL_FIELDS = ReadOptions.get_fields()
# The options that are declared after `language` belong to the step Clean. A path is set by adding a file.
FIELDS = {
    name: field
    for name, field in [*_ALL_FIELDS.items()][: [*_ALL_FIELDS].index("language") + 1]
    if not field.may_name_files
}
LABELS = {name: get_label(name) for name in _ALL_FIELDS} | {
    "header": "Row of column names",
    "sheet": "Sheets",
    "stimulus": "Stimulus column",
    "constant_stimulus": "Stimulus of all answers",
    "reaction": "Answer columns",
    "respondent": "Respondent id column",
    "respondents": "Respondent table",
    "position": "Position column",
    "count": "Count column",
    "asked": "Column of the number asked",
    "attribute": "Attributes",
    "wide": "Answers to named stimuli",
    "ignore": "Ignored columns",
    "split": "Separators within a cell",
    "positions": "First answers only",
}
_BOOLEANS = {"yes": True, "no": False}


def list_choices(field: Field) -> list[str]:
    """Return the values of a field's select, or none if it takes free text."""
    return [*(_BOOLEANS if field.value_type is bool else field.choices)]


def format_value(value: Any) -> str:
    """Return the text of a control. An item that is blank, or has outer spaces, is in double quotes.

    >>> format_value([",", " ", ""]).splitlines(), format_value({"party": "P2"}), format_value(False)
    ([',', '" "', '""'], 'party=P2', 'no')
    """
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case Mapping():
            return format_value(format_values(value))
        case list() | tuple():
            return "\n".join(map(format_value, value))
        case str() if not value or value != value.strip() or not value.isprintable() or value.startswith('"'):
            return json.dumps(value, ensure_ascii=False)
    return str(value)


def parse_value(field: Field, text: str) -> Any:
    """Return the validated value of a control's text. It inverts `format_value`."""
    items = [_unquote_item(line.strip()) for line in text.split("\n") if line.strip()]
    if not items:
        return field.default
    if takes_list(field):
        return field.validate(items)
    if field.value_type is int:
        if not items[0].isdecimal():
            raise InputError(f"“{LABELS[field.name]}” takes a whole number, not {items[0]!r}.")
        return field.validate(int(items[0][:18]))
    return field.validate(_BOOLEANS.get(items[0], items[0]) if field.value_type is bool else items[0])


def _unquote_item(text: str) -> str:
    try:
        return json.loads(text) if text.startswith('"') else text
    except ValueError:
        return text
