"""Bands of a numeric attribute: the ranges among the old values of `recode`."""

import itertools
import math
from collections.abc import Iterable

import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.selection import Range, format_value, parse_range
from assocnet.core.text import normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.attribute_codes import get_number_parser
from assocnet.loaders.cleaning.words import create_missing_answer_predicate
from assocnet.loaders.cleaning_log import CleaningLog


def parse_band(text: str) -> Range | None:
    """Return the bounds of a range such as `18..25`, or None for any other text."""
    if ".." not in text or not any(map(str.isdigit, text)):
        return None
    try:
        return parse_range("", text)
    except InputError:
        return None


def create_bands(starts: Iterable[float], has_only_integers: bool) -> dict[str, str]:
    """Return a recoding of all numbers, in which a new band begins at each of `starts`.

    >>> create_bands([45, 30], True)
    {'..29': 'under 30', '30..44': '30 to 44', '45..': '45 or more'}
    >>> create_bands([1.5, 3], False)
    {'..1.5': 'under 1.5', '1.5..3': '1.5 to under 3', '3..': '3 or more'}
    """
    bounds = sorted(set(map(float, starts)))
    gap = int(has_only_integers and all(bound.is_integer() for bound in bounds))
    bands = {}
    for low, next_low in itertools.pairwise([-math.inf, *bounds, math.inf]):
        low_text, high_text = ("" if math.isinf(bound) else format_value(bound) for bound in (low, next_low - gap))
        if not low_text:
            label = f"under {format_value(next_low)}"
        elif not high_text:
            label = f"{low_text} or more"
        else:
            label = f"{low_text} to {'' if gap else 'under '}{high_text}"
        bands[f"{low_text}..{high_text}"] = label
    return bands


def apply_bands(
    name: str, column: pd.Categorical, recoding: dict[str, str], options: ReadOptions, cleaning_log: CleaningLog
) -> pd.Categorical:
    """Replace each number by the new value of its range. Of several ranges, the highest, then narrowest applies."""
    bands = [(*bounds, new) for old, new in recoding.items() if (bounds := parse_band(old))]
    if not bands:
        return column
    bands.sort(key=lambda band: (-band[0], band[1]))
    for low, high, _ in bands:
        if low > high:
            raise InputError(f"The range {format_value((low, high))} of {name} is empty. Put the lower bound first.")
    parse_number = get_number_parser(name)
    is_missing = create_missing_answer_predicate(options.not_answers)
    unmatched_values = []

    def find_band(value: str) -> str | None:
        if (number := parse_number(value)) is None:
            return value
        for low, high, new in bands:
            if low <= number <= high:
                return None if is_missing(new) else normalise_text(new, options.language)
        unmatched_values.append(value)
        return value

    column = categorical.map_values(column, find_band)
    if unmatched_values and not all(is_missing(new) for *_, new in bands):
        cleaning_log.add_note(
            t"{OptionRef('recode')} has no range for these values of {name}: {format_list(unmatched_values)}."
        )
    return column
