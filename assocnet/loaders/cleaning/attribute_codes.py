"""Detect missing codes among the values of an attribute, such as an age of 999 or a rating of -99."""

import re
from collections.abc import Callable, Sequence

from assocnet.core.numbers import parsing

_SOFTWARE_MARKERS = {"nan", "null", "<na>", ".", "\\n"}  # in normalised form
_NEGATIVE_CODE_PATTERN = re.compile(r"-(?:[1-9]|9+[789]|77+|88+|66+)")
_POSITIVE_CODE_PATTERN = re.compile("9+[789]|777+|888+")
_MAX_AGE = 120
_MIN_AGE_GAP = 15  # between an age of 97, 98 or 99 that is a code and the next highest age


def get_number_parser(name: str) -> Callable[[str], float | None]:
    """Return the function that reads a value of the attribute `name` as a number."""
    return parsing.parse_age if name == "age" else parsing.parse_decimal


def find_attribute_codes(name: str, values: Sequence[str]) -> list[str]:
    """Return the `values` that are spelled like missing codes and lie far outside the range of the other values.

    >>> find_attribute_codes("rating", ["1", "7", "99", "-99"])
    ['99', '-99']
    >>> find_attribute_codes("score", ["-1", "0", "80", "99"])
    []
    """
    parse = get_number_parser(name)
    code_numbers = {}
    other_numbers = []
    for value in values:
        number = parsing.parse_decimal(value)
        if number is not None and _is_code_spelling(name, number):
            code_numbers[value] = number
        elif (number := parse(value)) is not None:
            other_numbers.append(number)
    has_text = len(code_numbers) + len(other_numbers) < len(set(values) - _SOFTWARE_MARKERS)
    small_negative_count = sum(-10 < number < 0 for number in code_numbers.values())
    return [
        value
        for value in values
        if value in _SOFTWARE_MARKERS
        or (
            value in code_numbers
            and _is_outlier(name, code_numbers[value], other_numbers, has_text, small_negative_count)
        )
    ]


def _is_code_spelling(name: str, number: float) -> bool:
    text = f"{number:.15g}"
    if name == "age" and number <= 0:
        return True
    return bool(_NEGATIVE_CODE_PATTERN.fullmatch(text) or _POSITIVE_CODE_PATTERN.fullmatch(text))


def _is_outlier(name: str, number: float, others: list[float], has_text: bool, small_negative_count: int) -> bool:
    if name == "age" and not 0 <= number <= _MAX_AGE:
        return True
    if not others:
        return has_text and abs(number) > 10
    if name == "age":
        return min(others) >= 10 if number == 0 else number >= max(others) + _MIN_AGE_GAP
    if number > 0:
        return len(others) >= 2 and number >= 4 * max(map(abs, others))
    if number < -10:
        return min(others) >= 0 or -number >= 4 * max(map(abs, others))
    # A small negative value is a point of a bipolar scale if the scale has other such values, or if 0 adjoins it.
    is_adjacent = number + 1 in others or max(others) == -number
    return small_negative_count == 1 and min(others) >= 0 and not is_adjacent and len(others) >= 2
