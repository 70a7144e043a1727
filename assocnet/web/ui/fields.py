"""A declared option as a control for `templates/ui/fields.html`, and a form's values as arguments."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_origin
from urllib.parse import urlencode

from assocnet.config.options import REQUIRED, Field, as_list
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef

_FLAG_VALUES = {"true": True, "false": False}
# The names that do not read as words.
_LABELS = {
    "by": "By",
    "show": "Table to show",
    "min_group": "Smallest group",
    "min_count": "Smallest count",
    "plot_width": "Figure width",
    "plot_font": "Figure font",
    "plot_title": "Figure title",
    "ngram": "N-gram length",
    "ngrams": "N-grams",
}


class Control(NamedTuple):
    """What a template needs to render an option. A blank value leaves the option at its default."""

    name: str
    label: str
    help: str
    kind: Literal["checkbox", "select", "number", "text"]
    values: Sequence[str]
    choices: Mapping[str, str] = {}  # the label of each value
    placeholder: str = ""
    is_required: bool = False
    is_repeatable: bool = False
    attributes: Mapping[str, object] = {}  # further HTML attributes


def get_label(name: str) -> str:
    """Return the label of an option's control."""
    return _LABELS.get(name) or name.replace("_", " ").capitalize()


def takes_list(field: Field) -> bool:
    """Return whether a form may send several values. A mapping is sent as `NAME=VALUE` items."""
    return field.is_repeatable or get_origin(field.value_type) is dict


def create_control(
    field: Field, values: Sequence[str], choices: Iterable[str] | None = None, datalist: str | None = None
) -> Control:
    """Return the control of `field`, which holds the texts `values`.

    `choices` makes it a select, and `datalist` is the id of the completions of a text input.
    """
    values = [value for value in values if value.strip()]
    is_required = field.default is REQUIRED
    default_text = (field.default_text or "").replace("`", "")
    control = Control(
        field.command_name,
        get_label(field.command_name),
        field.option.help.replace("`", ""),
        "text",
        values,
        placeholder=default_text,
        is_required=is_required,
        is_repeatable=takes_list(field),
    )
    if field.value_type is bool:
        if field.default is False and not field.option.is_negatable:
            return control._replace(kind="checkbox")
        default_text = {"True": "yes", "False": "no"}.get(default_text, default_text)
        return control._replace(kind="select", choices={"true": "yes", "false": "no"}, placeholder=default_text)
    if choices is not None or field.choices:
        return control._replace(kind="select", choices={item: item for item in [*(choices or field.choices), *values]})
    if field.value_type in (int, float) and not field.option.parse:
        step = 1 if field.value_type is int else "any"
        bounds = {"min": field.option.minimum, "max": field.option.maximum, "step": step}
        return control._replace(kind="number", attributes=bounds)
    return control._replace(attributes={"list": datalist})


def parse_values(field: Field, texts: Sequence[str]) -> Any:
    """Return the argument that a form's `texts` give for `field`, or None if all are blank.

    A text that has no value of the field's type is returned as it is, so that `Field.validate` reports it.
    """
    values = [_parse_text(field, text) for text in texts if text.strip()]
    if takes_list(field):
        return values or None
    if len(values) > 1:
        raise InputError(t"{OptionRef(field.name)} takes one value, not {len(values)}.")
    return values[0] if values else None


def format_values(value: object) -> list[str]:
    """Return the texts that `parse_values` reads as `value`.

    >>> format_values(True), format_values([1, "a"]), format_values({"word": "cat"})
    (['true'], ['1', 'a'], ['word=cat'])
    """
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, items in value.items() for item in as_list(items)]
    return [str(item).lower() if isinstance(item, bool) else str(item) for item in as_list(value)]


def format_query(arguments: Mapping[str, object]) -> str:
    """Return the query string of `arguments`. A list repeats its key, and None is omitted."""
    return urlencode({name: format_values(value) for name, value in arguments.items() if value is not None}, doseq=True)


def _parse_text(field: Field, text: str) -> object:
    if field.value_type is bool:
        return _FLAG_VALUES.get(text.lower(), text)
    if field.value_type in (int, float):
        try:
            return field.value_type(text)
        except ValueError:
            return text
    return "" if text == "''" else text  # as help texts spell an empty string; a blank input means the default
