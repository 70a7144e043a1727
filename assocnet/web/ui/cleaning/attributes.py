"""The page Attributes, which edits the setting `recode`."""

import math
import re
from typing import Any

import flask
import pandas as pd

from assocnet.analyses.loading import review
from assocnet.core.errors import InputError
from assocnet.core.numbers.parsing import parse_float
from assocnet.core.text import collapse_whitespace, normalise_text
from assocnet.loaders.cleaning.attribute_codes import get_number_parser
from assocnet.loaders.cleaning.attributes import get_recoding, list_attribute_names
from assocnet.loaders.cleaning.bands import create_bands, parse_band
from assocnet.loaders.layouts.layout import normalise_attribute_name
from assocnet.web.ui.cleaning.dataset import Dataset, get_dataset
from assocnet.web.ui.cleaning.views import redirect_to_tab, render_tab
from assocnet.web.ui.pages import edit_files

_VALUE_PAGE_SIZE = 100
_MISSING_TEXT = "NA"  # in a form, where an empty field means no change


def show_attributes() -> str:
    dataset = get_dataset()
    reading = dataset.get_reading()
    if reading.is_aggregated:
        return render_tab("state", explanation="These are aggregated counts. They have no people, so no attributes.")
    if not (names := list_attribute_names(reading.entries)):
        return render_tab("state", explanation="No column is read as an attribute, such as age. Choose one under Open.")
    name = _get_attribute_name(dataset)
    table = review.tabulate_attribute(reading, name, dataset.list_excluded_ids(), dataset.options)
    recoding = {
        normalise_text(old, dataset.options.language): new or _MISSING_TEXT
        for old, new in get_recoding(dataset.options, name).items()
    }
    numbers = _parse_numbers(name, table)
    counts = table.groupby("value", observed=True)["person"].nunique().sort_values(ascending=False, kind="stable")
    is_numeric = 2 * table["value"].isin(numbers).sum() > table["value"].notna().sum()
    results = table.dropna().drop_duplicates("value").set_index("value")["result"].to_dict()
    values = [(value, count, results.get(value)) for value, count in counts.items()]
    if is_numeric:
        values.sort(key=lambda row: numbers.get(row[0], -math.inf))
    groups = table.groupby("result", observed=True)["person"].nunique().sort_values(ascending=False, kind="stable")
    return render_tab(
        "attributes",
        names=names,
        name=name,
        unit="People" if len(reading.ids) else "Answers",
        values=values,
        value_page_size=_VALUE_PAGE_SIZE,
        recoding=recoding,
        bands=sorted((bounds, old) for old in recoding if (bounds := parse_band(old))),
        is_numeric=is_numeric,
        quartiles=_suggest_starts(table, numbers) if is_numeric else "",
        groups=[*groups.items()],
        missing_count=table["person"].nunique() - table.dropna(subset="result")["person"].nunique(),
    )


def save_attribute() -> Any:
    """Replace the bands by those of the form's `starts`, or else recode each `old` value as its `new` one."""
    form = flask.request.form
    with edit_files() as edit:
        dataset = get_dataset()
        options = dataset.options
        reading = dataset.get_reading()
        name = _get_attribute_name(dataset)
        recoding = dict(get_recoding(options, name))
        if "starts" in form:
            recoding = {old: new for old, new in recoding.items() if not parse_band(old)}
            if form.get("action") != "remove":
                numbers = _parse_numbers(name, review.tabulate_attribute(reading, name, set(), options))
                recoding |= create_bands(_parse_starts(form["starts"]), all(map(float.is_integer, numbers.values())))
        keys = {normalise_text(old, options.language): old for old in recoding}
        for old, new in zip(form.getlist("old"), map(collapse_whitespace, form.getlist("new")), strict=False):
            if new:
                recoding[keys.get(old, old)] = "" if new == _MISSING_TEXT else new
            else:
                recoding.pop(keys.get(old, old), None)
        key = next((key for key in options.recode if normalise_attribute_name(key) == name), name)
        recode = {item: values for item, values in (options.recode | {key: recoding}).items() if values}
        review.tabulate_attribute(reading, name, set(), options.replace(recode=recode))
        dataset.save_settings(edit, {"recode": recode})
    return redirect_to_tab()


def _get_attribute_name(dataset: Dataset) -> str:
    names = list_attribute_names(dataset.get_reading().entries)
    if (name := flask.request.args.get("attribute") or next(iter(names), "")) not in names:
        raise InputError(f"There is no attribute {name!r}.")
    return name


def _parse_numbers(name: str, table: pd.DataFrame) -> dict[str, float]:
    parse_number = get_number_parser(name)
    return {value: number for value in table["value"].dropna().unique() if (number := parse_number(value)) is not None}


def _suggest_starts(table: pd.DataFrame, numbers: dict[str, float]) -> str:
    """Return the values that divide the people into about four equal groups."""
    ordered = sorted(numbers[value] for value in table["value"].tolist() if value in numbers)
    return ", ".join(dict.fromkeys(f"{ordered[len(ordered) * index // 4]:.15g}" for index in (1, 2, 3)))


def _parse_starts(text: str) -> list[float]:
    numbers = [parse_float(item) for item in re.split(r"[\s,;]+", text) if item]
    starts = [number for number in numbers if number is not None and math.isfinite(number)]
    if not starts or len(starts) < len(numbers):
        raise InputError(f"Type the number at which each new band starts, such as 30, 45, 60, instead of {text!r}.")
    return starts
