"""Word properties and answer measures: their values, and their means by stimulus and group."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from assocnet.analytics.properties.means import compute_property_means
from assocnet.config.properties import PropertyOptions
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError, UnknownNameError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.property_names import create_lookup_key
from assocnet.core.selection import format_value
from assocnet.services.context import AnalysisContext
from assocnet.services.disclosure import describe_exclusion, select_shown_groups, withhold_cells
lazy from assocnet.analytics.properties.prediction import predict_values
lazy from assocnet.core.responses import Responses
lazy from assocnet.loaders.resources.text_model import encode_texts

_MIN_TRAINING_WORDS = 50
_MIN_CORRELATION = 0.3  # below this, predictions would mostly pull the means towards the table's mean
_SAMPLE_CYPHER = "MATCH (s:PropertySample) WHERE s.property_name = $name RETURN s.sample_values"


class PropertyTable(NamedTuple):
    """A table, and the stored name of the property that it describes. `name` is None for the list of properties."""

    name: str | None
    table: pd.DataFrame


class _WordValues(NamedTuple):
    """Arrays by word code, and the cross-validated accuracy if there are predictions."""

    values: np.ndarray
    is_predicted: np.ndarray
    accuracy: dict[str, float]
    remark: str = ""


def list_word_properties(context: AnalysisContext) -> list[str]:
    """Return the stored names of the word properties."""
    return list(context.snapshot.word_properties)


def find_property(context: AnalysisContext, name: str) -> str:
    """Return the stored name of a word property or an answer measure, ignoring letter case and punctuation.

    A word property is also found by the name that it was given before a clash, and by its column.
    """
    snapshot = context.snapshot
    stored_names = [*snapshot.answer_measures, *snapshot.word_properties]
    if not stored_names:
        raise InputError(
            t"This graph has no word property or answer measure, so there is no {name!r}. "
            t"Build it with {OptionRef('word_table', ['FILE'])} or {OptionRef('answer_measure', ['NAME=COLUMNS'])}."
        )
    if name in stored_names:
        return name
    aliases = [{stored: stored for stored in stored_names}]
    aliases += [{stored: item[key] for stored, item in snapshot.word_properties.items()} for key in ("alias", "column")]
    for texts in aliases:
        matches = [stored for stored, text in texts.items() if create_lookup_key(text) == create_lookup_key(name)]
        if len(matches) > 1:
            raise InputError(f"{name!r} matches several properties: {format_list(matches)}. Give one of these names.")
        if matches:
            return matches[0]
    raise UnknownNameError("property", name, stored_names)


def get_word_values(context: AnalysisContext, name: str) -> np.ndarray:
    """Return a word property by word code, with NaN where it is unknown."""
    name = find_property(context, name)
    if name not in context.snapshot.word_properties:
        raise InputError(f"{name!r} is a measure of single answers, not a property of words.")
    return context.snapshot.store.read_nodes("Word", [name]).column(0).to_numpy()


def read_table_sample(context: AnalysisContext, name: str) -> pd.Series:
    """Return the build's sample of the word table's values of the stored property `name`, by word."""
    return pd.Series(json.loads(context.snapshot.store.run_query(_SAMPLE_CYPHER, {"name": name})[1][0][0]), dtype=float)


def get_answer_values(
    context: AnalysisContext, name: str, text_model: str | None, *column_names: str
) -> tuple[Responses, np.ndarray]:
    """Return the selected answers with at least `column_names`, and each one's value, which is NaN if unknown.

    With `text_model`, missing values of a word property are predicted, and the context's note gives the accuracy.
    """
    name = find_property(context, name)
    if name in context.snapshot.answer_measures:
        responses = context.get_responses(name, *column_names)
        return responses, responses.answers[name].to_numpy(float, na_value=np.nan)
    responses = context.get_responses(*column_names)
    return responses, _complete_word_values(context, name, text_model).values[responses.answers["reaction"]]


def summarise_property(context: AnalysisContext, options: PropertyOptions) -> PropertyTable:
    """Return the means by stimulus and group, each reaction's value, or the list of properties."""
    if options.name is None:
        if options.by or options.per_word:
            option = OptionRef("by" if options.by else "per_word")
            raise InputError(t"{option} needs the name of a property. Leave it out to list the properties.")
        return PropertyTable(None, _list_properties(context))
    name = find_property(context, options.name)
    if options.per_word:
        if options.by:
            raise InputError(
                t"A word has one value in all groups, so {OptionRef('per_word')} takes no {OptionRef('by')}."
            )
        return PropertyTable(name, _list_reaction_values(context, name, options.text_model))
    answers, group_names = _group_answers(context, name, options)
    answers["is_predicted"] = False
    accuracy = {}
    if name in context.snapshot.word_properties:
        words = _complete_word_values(context, name, options.text_model)
        answers["is_predicted"] = words.is_predicted[answers["reaction"]]
        accuracy = words.accuracy
    table = compute_property_means(answers)
    table["stimulus"] = context.snapshot.words[table["stimulus"]]
    table["group"] = pd.Index(group_names)[table["group"]]
    return PropertyTable(name, table.assign(**accuracy) if accuracy else table.drop(columns="predicted"))


def summarise_property_table(context: AnalysisContext, options: PropertyOptions) -> pd.DataFrame:
    """Return the table of `summarise_property`."""
    return summarise_property(context, options).table


def _list_properties(context: AnalysisContext) -> pd.DataFrame:
    snapshot = context.snapshot
    rows: list[tuple[object, ...]] = []
    for name in snapshot.answer_measures:
        rows.append((name, "answer measure", None, None, np.isfinite(get_answer_values(context, name, None)[1]).mean()))
    if snapshot.word_properties:
        frequency = context.get_counts().frequency
        values = snapshot.store.read_nodes("Word", list(snapshot.word_properties))
        for name, item in snapshot.word_properties.items():
            coverage = np.average(np.isfinite(values[name].to_numpy()), weights=frequency)
            rows.append((name, "word property", item["file"], item["column"], coverage))
    if not rows:
        context.remarks.append("The build has no word table, and its answers have no ratings or reaction times.")
    return pd.DataFrame(rows, columns=["name", "kind", "file", "column", "coverage"])


def _list_reaction_values(context: AnalysisContext, name: str, text_model: str | None) -> pd.DataFrame:
    words = _complete_word_values(context, name, text_model)
    columns = {"count": context.get_counts().frequency, "value": words.values, "is_predicted": words.is_predicted}
    table = pd.DataFrame({"reaction": context.snapshot.words, **columns, **words.accuracy})
    return table[table["count"] > 0].sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _group_answers(context: AnalysisContext, name: str, options: PropertyOptions) -> tuple[pd.DataFrame, list[str]]:
    """Return the shown answers in the form that `compute_property_means` takes, and the groups' names."""
    attribute = options.by and context.find_attribute(options.by)
    if context.snapshot.is_aggregated:
        pairs = context.get_counts().matrix.tocoo()
        values = _complete_word_values(context, name, options.text_model).values[pairs.col]
        columns = {"stimulus": pairs.row, "reaction": pairs.col, "unit": np.arange(pairs.nnz), "copies": pairs.data}
        return pd.DataFrame(columns).assign(value=values, group=0), ["all"]
    responses, values = get_answer_values(context, name, options.text_model, "position", *filter(None, [attribute]))
    answers = responses.answers[["stimulus", "reaction"]].assign(unit=responses.units, copies=1, value=values, group=0)
    if not attribute:
        if context.file_min_group and context.selection.is_group:
            answers = answers[~answers["stimulus"].isin(_find_withheld_means(context, name, options))]
        return answers, [str(context.selection)]
    group_codes, group_values = responses.answers[attribute].factorize(sort=True)
    groups = select_shown_groups(context, responses, group_codes, attribute, options.min_group)
    limits.check_limit(attribute, len(groups), limits.SLICES, "groups")
    is_shown = np.zeros(len(answers), bool)
    is_shown[np.concatenate(list(groups.values()))] = True
    # A mean rests on the respondents who have a value, so these must reach `min_group` too.
    shown_codes = np.where(is_shown, group_codes, -1)
    is_small = withhold_cells(
        context, responses.answers, shown_codes, (attribute, name), options.min_group, np.isfinite(values)
    )
    answers = answers.assign(group=group_codes, is_small=is_small)
    is_withheld = answers.groupby(["stimulus", "group"])["is_small"].transform("any").to_numpy()
    reason = f"fewer than {options.min_group} people of the group have a value of {name}"
    if context.file_min_group:
        reason = describe_exclusion(context, options.min_group)
    context.exclude_answers(responses, is_withheld, reason)
    return answers[is_shown & ~is_withheld], [*map(format_value, group_values.tolist())]


def _find_withheld_means(context: AnalysisContext, name: str, options: PropertyOptions) -> np.ndarray:
    """Return the codes of the stimuli for which too few of the selection, or of the others, have a value."""
    selection = context.selection
    everyone = AnalysisContext(context.snapshot, selection.positions)
    responses, values = get_answer_values(everyone, name, options.text_model, "position", *selection.attributes)
    group_codes = np.where(selection.get_mask(responses.answers), 0, -1)
    is_withheld = withhold_cells(
        context, responses.answers, group_codes, (selection, name), context.file_min_group, np.isfinite(values)
    )
    return responses.answers["stimulus"][is_withheld].unique()


def _complete_word_values(context: AnalysisContext, name: str, text_model: str | None) -> _WordValues:
    """Return a word property's values. With `text_model`, the missing values of reactions are predicted."""
    values = get_word_values(context, name)
    if not text_model:
        return _WordValues(values, np.zeros(len(values), bool), {})
    words = context.snapshot.unfiltered.get_cached(
        ("predicted values", name, text_model), lambda: _predict_word_values(context, name, values, text_model)
    )
    context.remarks.append(words.remark)
    return words


def _predict_word_values(context: AnalysisContext, name: str, values: np.ndarray, text_model: str) -> _WordValues:
    """Train on the build's sample of the word table, which does not depend on the answers."""
    snapshot = context.snapshot.unfiltered
    sample = read_table_sample(context, name)
    if len(sample) < _MIN_TRAINING_WORDS or sample.nunique() < 2:
        raise InsufficientDataError(
            t"{OptionRef('text_model')} needs {_MIN_TRAINING_WORDS} or more words with varying values of {name} "
            t"to train on, and the word table has {len(sample):,} words with {sample.nunique():,} distinct values."
        )
    is_missing = np.isnan(values) & (snapshot.counts.frequency > 0)
    vectors = encode_texts(text_model, [*sample.index, *snapshot.words[is_missing]])
    prediction = predict_values(vectors[: len(sample)], sample.to_numpy(), vectors[len(sample) :])
    accuracy = {"prediction_r": prediction.correlation, "prediction_rmse": prediction.error}
    evidence = f"cross-validated r = {prediction.correlation:.2f} on {len(sample):,} words of the table"
    if prediction.correlation < _MIN_CORRELATION:
        remark = f"No value of {name} is predicted, because the text model is too inaccurate ({evidence})."
        return _WordValues(values, np.zeros(len(values), bool), accuracy, remark)
    values = values.copy()
    values[is_missing] = prediction.values
    remark = f"The values of {name} for {is_missing.sum():,} words are predicted ({evidence})."
    return _WordValues(values, is_missing, accuracy, remark)
