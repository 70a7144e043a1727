"""Respondent attributes: normalisation, recoding, filling of missing values, and type conversion."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import UnknownNameError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.numbers import parsing
from assocnet.core.text import normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.attribute_codes import find_attribute_codes, get_number_parser
from assocnet.loaders.cleaning.bands import apply_bands, parse_band
from assocnet.loaders.cleaning.words import create_missing_answer_predicate
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.entries import ATTRIBUTE_PREFIX, MEASURE_PREFIX, is_collected_attribute
from assocnet.loaders.layouts.layout import normalise_attribute_name
from assocnet.loaders.privacy import contains_personal_data


def list_attribute_names(entries: pd.DataFrame) -> list[str]:
    """Return the names of the attributes in `entries`, without the column prefix."""
    return [name.removeprefix(ATTRIBUTE_PREFIX) for name in entries if name.startswith(ATTRIBUTE_PREFIX)]


def get_recoding(options: ReadOptions, name: str) -> dict[str, str]:
    """Return the new values of an attribute or an answer measure, by old value."""
    return {normalise_attribute_name(key): recoding for key, recoding in options.recode.items()}.get(name, {})


def record_scales(
    sheet: Sheet, attribute_columns: dict[str, int], options: ReadOptions, cleaning_log: CleaningLog
) -> None:
    """Record the number of each cleaned value of the attributes that are labelled scales in `sheet`."""
    for name, index in attribute_columns.items():
        if scale := sheet.scales.get(index):
            labels = categorical.create_from_codes(np.arange(len(scale)), list(scale))
            values = _recode_values(labels, get_recoding(options, name), options)
            cleaning_log.scale_points |= {
                (name, value, number)
                for value, number in zip(values, scale.values(), strict=True)
                if isinstance(value, str)
            }


def list_scales(scale_points: Iterable[tuple[str, str, float]], answers: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Return the number of each value in `answers`, in ascending order, by text attribute.

    An attribute is omitted if a value has several numbers, as after merging values or in files with different codes.
    """
    scales = {}
    points = pd.DataFrame(sorted(scale_points), columns=["name", "value", "number"])
    for name, table in points.sort_values("number", kind="stable").groupby("name"):
        if name in answers and answers[name].dtype == "category":
            used = table[table["value"].isin(answers[name].unique())]
            if len(used) > 1 and used["value"].is_unique:
                scales[str(name)] = dict(zip(used["value"], used["number"].tolist(), strict=True))
    return scales


def clean_attributes(entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog) -> pd.DataFrame:
    """Recode and fill each attribute. Drop one that holds personal data, unless it is in `options.attribute`."""
    names = list_attribute_names(entries)
    measure_names = [name.removeprefix(MEASURE_PREFIX) for name in entries if name.startswith(MEASURE_PREFIX)]
    if unknown_names := set(map(normalise_attribute_name, options.recode)) - {*names, *measure_names}:
        raise UnknownNameError("attribute to recode", min(unknown_names), names + measure_names)
    requested_names = set(map(normalise_attribute_name, options.attribute))
    for name in names:
        column_name = ATTRIBUTE_PREFIX + name
        recoding = get_recoding(options, name)
        _note_unused_recodings(name, entries[column_name].array, recoding, options, cleaning_log)
        is_literal = is_collected_attribute(entries, name)
        column = _recode_values(entries[column_name].array, recoding, options, is_literal)
        if name not in requested_names and contains_personal_data(column.categories):
            cleaning_log.add_note(
                t"The {name} column holds addresses, and was not loaded. "
                t"To load it, name it with {OptionRef('attribute')}."
            )
            entries = entries.drop(columns=column_name)
        else:
            column = column if is_literal else _remove_missing_codes(name, column, recoding, cleaning_log)
            column = apply_bands(name, column, recoding, options, cleaning_log)
            column = _fill_missing_values(name, column, entries["respondent"].array, cleaning_log)
            entries = entries.assign(**{column_name: column})
    return entries


def _note_unused_recodings(
    name: str, column: pd.Categorical, recoding: dict[str, str], options: ReadOptions, cleaning_log: CleaningLog
) -> None:
    """Add a note that lists the old values in `recoding` that are not in `column`."""
    if not recoding:
        return
    values = {normalise_text(value, options.language) for value in column.categories.tolist()}
    old_values = [old for old in recoding if not parse_band(old)]
    if unused_values := [old for old in old_values if normalise_text(old, options.language) not in values]:
        cleaning_log.add_note(
            t"{OptionRef('recode')} lists values that {name} never has: {format_list(map(repr, unused_values))}."
        )


def _remove_missing_codes(
    name: str, column: pd.Categorical, recoding: dict[str, str], cleaning_log: CleaningLog
) -> pd.Categorical:
    """Replace missing codes by missing values. A new value in `recoding` is never a code."""
    new_values = set(map(normalise_text, recoding.values()))
    codes = [code for code in find_attribute_codes(name, column.categories.tolist()) if code not in new_values]
    for code in codes:
        cleaning_log.change_counts[f"missing code {code!r} in {name}"] += int((column == code).sum())
        keep_option = OptionRef("recode", [f"{name}:{code}={code}"])
        cleaning_log.add_note(t"The {name} {code!r} was read as a missing code. To keep it, add {keep_option}.")
    return categorical.map_values(column, lambda value: None if value in codes else value) if codes else column


def _recode_values(
    column: pd.Categorical, recoding: dict[str, str], options: ReadOptions, is_literal: bool = False
) -> pd.Categorical:
    """Normalise the values, apply `recoding`, and merge spelling variants. If `is_literal`, no value is a marker."""
    is_missing = create_missing_answer_predicate(() if is_literal else options.not_answers)

    def normalise_value(text: str) -> str | None:
        return (
            None
            if is_missing(text) or (not is_literal and text.strip() in parsing.MISSING_VALUE_MARKERS)
            else normalise_text(text, options.language)
        )

    replacements = {normalise_text(old, options.language): normalise_value(new) for old, new in recoding.items()}
    column = categorical.map_values(
        column, lambda text: replacements.get(normalise_text(text, options.language), normalise_value(text))
    )
    # Merge a variant such as "male." into "male" if the column has both.
    canonical = {value: unicodedata.normalize("NFKC", value).removesuffix(".") for value in column.categories.tolist()}
    return categorical.map_values(column, lambda value: canonical[value] if canonical[value] in canonical else value)


def _fill_missing_values(
    name: str, column: pd.Categorical, respondent_ids: pd.Categorical, cleaning_log: CleaningLog
) -> pd.Categorical:
    """Fill a respondent's missing values from their other rows, if those rows agree."""
    # A run of rows with the same respondent and value needs only one lookup.
    run_starts = categorical.find_run_starts(column.codes, respondent_ids.codes)
    respondent_codes = respondent_ids.codes[run_starts]
    codes = column.codes[run_starts]
    is_known = (codes >= 0) & (respondent_codes >= 0)
    code_by_respondent = np.full(len(respondent_ids.categories) + 1, -1, codes.dtype)
    code_by_respondent[respondent_codes[is_known]] = codes[is_known]
    is_conflict = is_known & (code_by_respondent[respondent_codes] != codes)
    inconsistent_respondents = np.unique(respondent_codes[is_conflict])
    if len(inconsistent_respondents):
        examples = cleaning_log.format_example_ids(respondent_ids.categories[inconsistent_respondents])
        cleaning_log.add_note(
            f"{name} differs between the rows of {len(inconsistent_respondents):,} respondents ({examples}). "
            "Each answer keeps the value in its row; if these are different people, give them different ids."
        )
        code_by_respondent[inconsistent_respondents] = -1
    filled_codes = np.where(codes >= 0, codes, code_by_respondent[respondent_codes])
    run_lengths = np.diff(run_starts, append=len(column))
    return categorical.create_from_codes(np.repeat(filled_codes, run_lengths), column.categories)


def convert_attribute_type(
    name: str, column: pd.Categorical, options: ReadOptions, cleaning_log: CleaningLog
) -> pd.api.extensions.ExtensionArray:
    """Convert `column` to Int64 or Float64 if every value is a number, and otherwise keep it as text.

    `age` is converted if at least half of its values are numbers and it has no named band. The other ages become
    missing.
    """
    column = categorical.remove_unused_categories(column)
    has_bands = any(new.strip() and parse_band(old) for old, new in get_recoding(options, name).items())
    values = np.array([*map(get_number_parser(name), column.categories)], dtype=float)
    is_text = np.isnan(values)
    if is_text.any():
        text_row_count = int(np.append(is_text, False)[column.codes].sum())
        if name != "age" or has_bands or 2 * text_row_count > (column.codes >= 0).sum():
            return column
        examples = format_list(map(repr, column.categories[is_text]), 5)
        recode_option = OptionRef("recode", ["age:OLD=NEW"])
        cleaning_log.add_note(
            t"{text_row_count:,} answers have an age that is not a number ({examples}), and were loaded without one. "
            t"To keep these values, pass {recode_option} or list them under [recode.age] in the settings file."
        )
    numeric_values = values[~is_text]
    is_integer = (numeric_values % 1 == 0).all() and (abs(numeric_values) < 2**53).all()
    return pd.array(values, dtype="Int64" if is_integer else "Float64").take(column.codes, allow_fill=True)
