"""Convert the answer measures of the entries to numbers."""

import re

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.parsing import parse_float
from assocnet.core.ratings import STIMULUS_PREFIX, group_by_scale, is_stimulus_rating
from assocnet.core.text import create_lookup_key, normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.attributes import get_recoding
from assocnet.loaders.cleaning.bands import parse_band
from assocnet.loaders.cleaning.measure_codes import find_rating_codes, find_time_codes
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.layouts.entries import MEASURE_PREFIX, is_collected
from assocnet.loaders.layouts.measures import create_measure_option, list_measure_patterns
from assocnet.loaders.measure_names import TIME_PATTERN
from assocnet.loaders.number_columns import is_missing_value, parse_number_column

_LABEL_PATTERN = re.compile(r"(?<=\d)(\s*[-=:(]\s*[^\W\d].*|\s*m?s)$")  # as in "5 - very much" and "812 ms"
_MIN_RANGE_VALUE_COUNT = 30  # fewer ratings do not show the range of their scale
_MAX_OUTSIDE_SHARE = 0.25  # of the stimulus ratings, outside the range of the answers' ratings


def parse_measures(entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog) -> dict[str, np.ndarray]:
    """Return each measure's values after recoding, with NaN for missing ones.

    Raises InputError if most cells of a measure are text, or if a value could be a missing code.
    """
    measures: dict[str, np.ndarray] = {}
    all_names = [name.removeprefix(MEASURE_PREFIX) for name in entries if name.startswith(MEASURE_PREFIX)]
    is_foreign = ~is_collected(entries)  # a collection has no missing codes
    for scale, names in group_by_scale(all_names).items():
        # The ratings of stimuli and answers on one scale share its missing codes.
        recodings = {name: get_recoding(options, scale) | get_recoding(options, name) for name in names}
        values = np.concatenate([_parse_measure(entries, name, recodings[name], cleaning_log) for name in names])
        recoding = {old: new for items in recodings.values() for old, new in items.items()}
        if (mask := np.tile(is_foreign, len(names))).any():
            values[mask] = _remove_missing_codes(scale, values[mask], recoding, cleaning_log)
        measures |= zip(names, np.split(values, len(names)), strict=True)
        if len(names) > 1 and STIMULUS_PREFIX + scale not in list_measure_patterns(options):
            _check_shared_scale(scale, measures[scale], measures[STIMULUS_PREFIX + scale])
    return {name: measures[name] for name in all_names}


def _check_shared_scale(scale: str, answer_values: np.ndarray, stimulus_values: np.ndarray) -> None:
    """Raise InputError if recognised ratings of the stimuli lie outside the range of the answers' ratings."""
    answer_values, stimulus_values = (values[np.isfinite(values)] for values in (answer_values, stimulus_values))
    if len(answer_values) < _MIN_RANGE_VALUE_COUNT:
        return
    low, high = answer_values.min(), answer_values.max()
    if ((stimulus_values < low) | (stimulus_values > high)).sum() > _MAX_OUTSIDE_SHARE * len(stimulus_values):
        shared, separate = (create_measure_option(STIMULUS_PREFIX + name, "COLUMNS") for name in (scale, "other"))
        raise InputError(
            t"The {scale} of the stimuli is from {stimulus_values.min():g} to {stimulus_values.max():g}, and that of "
            t"the answers from {low:g} to {high:g}. If they share a scale, pass {shared}; if not, pass {separate}."
        )


def _parse_measure(entries: pd.DataFrame, name: str, recoding: dict[str, str], cleaning_log: CleaningLog) -> np.ndarray:
    cells = categorical.map_values(entries[MEASURE_PREFIX + name].array, lambda text: _LABEL_PATTERN.sub("", text))
    if bands := [old for old in recoding if parse_band(old) and old not in cells.categories]:
        raise InputError(
            t"{OptionRef('recode')} has the range {bands[0]!r} for {name}, which is an answer measure. "
            t"Ranges apply only to attributes, so list each value."
        )
    if recoding:
        replacements = {_create_recoding_key(old): new for old, new in recoding.items()}
        is_removed = categorical.match_values(cells, lambda text: replacements.get(_create_recoding_key(text)) == "")
        cleaning_log.change_counts[f"missing code in {name}"] += int(is_removed.sum())
        cells = categorical.map_values(cells, lambda text: replacements.get(_create_recoding_key(text), text))
    values = np.full(len(cells), np.nan)
    for file, rows in entries.groupby("file", observed=True).indices.items():  # each file has its own decimal mark
        values[rows] = parse_number_column(categorical.remove_unused_categories(cells[rows]), f"{file}, {name}")
    is_invalid = np.isnan(values) & ~categorical.match_values(cells, is_missing_value)
    if is_invalid.any():
        row = entries.iloc[is_invalid.argmax()]
        text = f"{row['file']}, line {row['line']}: the {name} {row[MEASURE_PREFIX + name][:40]!r} is not a number."
        if is_invalid.sum() > np.isfinite(values).sum():
            option = OptionRef("stimulus_rating" if is_stimulus_rating(name) else "answer_measure")
            raise InputError(t"{text} Export numeric values, or name other columns with {option}.")
        cleaning_log.add_note(f"{text} {is_invalid.sum():,} such values were read as missing.")
    return values


def _create_recoding_key(text: str) -> float | str:
    """Return a key that is equal for 99 and 99.0, and for spellings of a label."""
    return normalise_text(text) if (number := parse_float(text)) is None else number


def _remove_missing_codes(
    name: str, values: np.ndarray, recoding: dict[str, str], cleaning_log: CleaningLog
) -> np.ndarray:
    """Replace missing codes by NaN. A new value in `recoding` is never a code."""
    is_time = TIME_PATTERN.fullmatch(create_lookup_key(name))
    new_values = set(map(parse_float, recoding.values()))
    certain, ambiguous = (
        [code for code in codes if code not in new_values]
        for codes in (find_time_codes if is_time else find_rating_codes)(values)
    )
    is_code = np.isin(values, certain)

    def suggest_recoding(codes: list[float], is_kept: bool) -> OptionRef:
        new_recoding = recoding | {f"{code:g}": f"{code:g}" if is_kept else "" for code in codes}
        return OptionRef("recode", [f"{name}:{old}={new}" for old, new in new_recoding.items()])

    if ambiguous:
        is_ambiguous = np.isin(values, ambiguous)
        others = values[~is_ambiguous & ~is_code]
        raise InputError(
            t"The {name} {format_list(f'{code:g}' for code in ambiguous)} ({is_ambiguous.sum():,} answers) could be a "
            t"missing code: the other values are from {np.nanmin(others):g} to {np.nanmax(others):g}. To read it as "
            t"missing, pass {suggest_recoding(ambiguous, False)}; to keep it, pass {suggest_recoding(ambiguous, True)}."
        )
    cleaning_log.change_counts[f"missing code in {name}"] += int(is_code.sum())
    if certain and not is_time:
        cleaning_log.add_note(
            t"The {name} {format_list(f'{code:g}' for code in certain)} ({is_code.sum():,} answers) was read as a "
            t"missing code. To keep it, add {suggest_recoding(certain, True)}."
        )
    return np.where(is_code, np.nan, values)
