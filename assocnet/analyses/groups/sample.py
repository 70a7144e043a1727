"""The answers that enter a comparison, with their groups, strata, covariates and outcomes."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.disclosure import find_complementary_cells, find_small_cells, select_shown_groups
from assocnet.analyses.groups.attributes import (
    apply_scales,
    find_outliers,
    is_repeated_measure,
    is_trend,
    varies_within_respondents,
)
from assocnet.analyses.groups.model import ComparisonModel, ComparisonSample
from assocnet.analyses.groups.singletons import add_omitted_singletons
from assocnet.analyses.scores.definitions import check_score_options, find_score, get_score
from assocnet.analytics.comparison.list_lengths import find_repeats, find_surplus_answers
from assocnet.analytics.comparison.membership import find_informative_answers
from assocnet.analytics.numerics.codes import argsort_rows, combine_codes, map_codes
from assocnet.config.options import Arguments
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.selection import Selection, format_value
lazy from assocnet.analyses.answers.property_values import find_property, get_answer_values
lazy from assocnet.analyses.groups.attributes import is_quantity_column
lazy from assocnet.analyses.independence import exclude_dependent_answers
lazy from assocnet.analyses.lists.theme_tables import assign_themes
lazy from assocnet.analyses.scores.outcomes import read_score_outcomes
lazy from assocnet.analytics.scores.lists import average_lists
lazy from assocnet.core.responses import Responses

_MAX_NAMED_STIMULI = 5
_SMALL_INTEGER_COLUMNS = ["group", "stratum", "list_number", "position", "word"]


def select_sample(
    context: AnalysisContext, options: Arguments, lists: Responses | None = None, keeps_repeats: bool = False
) -> ComparisonSample:
    """Assemble the sample, and record in `context` which answers it leaves out.

    With `lists`, the sample is taken from those answers, and keeps their order and their repeated words. With
    `keeps_repeats`, it has those words too, and `is_surplus` marks the answers beyond equal list lengths.
    """
    sample = _assemble_sample(context, options, lists, keeps_repeats)
    return sample if sample.model.has_ids else _number_answers(sample)


def _assemble_sample(
    context: AnalysisContext, options: Arguments, lists: Responses | None, keeps_repeats: bool
) -> ComparisonSample:
    model = _resolve_model(context, options)
    column_names = ["position", "list_number", *model.attributes, *model.strata, *model.covariates]
    reactions = None
    if lists is not None:
        responses, table = lists, lists.answers[["stimulus", "reaction"]].join(lists.get_order())
    elif model.score:
        responses, table, score_methods = read_score_outcomes(context, model.score, options, column_names)
        model = model._replace(score_methods=score_methods)
    else:
        responses, table, reactions = _read_outcomes(context, options, model, column_names)
    name = " × ".join(model.attributes)
    responses = apply_scales(responses, model.attributes, context.snapshot.attribute_scales, bool(options.trend))
    responses, repeated_names = _find_repeated_measures(context, responses, model.attributes, options.paired)
    answers = responses.answers
    model = model._replace(is_trend=is_trend(answers, model.attributes, options))
    group_codes, group_names = _assign_groups(context, answers, model.attributes, options.groups)
    table["person"] = responses.units
    table["group"] = group_codes
    table["stratum"] = answers.groupby(model.strata, observed=True, dropna=False).ngroup() if model.strata else 0
    stimuli = context.snapshot.words[answers["stimulus"][group_codes >= 0].unique()]
    context.exclude_answers(responses, group_codes < 0, "not in these groups" if options.groups else f"no {name}")
    if model.is_trend:
        _exclude_outliers(context, responses, name)
    has_ids = bool(model.score) or exclude_dependent_answers(
        context, responses, group_codes.clip(max=0) if model.is_trend else group_codes, bool(options.one_answer_each)
    )
    for attribute in model.strata + model.covariates:
        context.exclude_answers(responses, answers[attribute].isna().to_numpy(), f"no {attribute}")
    is_used = context.get_used_mask(responses)
    if options.paired:
        _check_pairs(table[is_used], name)
    between_codes = _find_between_codes(answers, model.attributes, repeated_names, is_used)
    model = model._replace(is_paired=bool(options.paired or repeated_names) and between_codes is None, has_ids=has_ids)
    memberships = table if between_codes is None else table.assign(group=between_codes)
    if _has_mixed_respondents(memberships):
        _exclude_ambiguous(context, responses, memberships, is_used, model.is_paired)
    lacks_outcome = (table["value"].isna() if model.property else table["reaction"] < 0).to_numpy()
    is_used = context.exclude_answers(responses, lacks_outcome, f"no {model.property or 'theme'}")

    # A trend labels no answer with a value, so all its respondents are one group for disclosure control.
    cell_groups = np.where(is_used, 0 if model.is_trend else group_codes, -1)
    if model.is_paired:
        table["stratum"] = combine_codes(table["person"].to_numpy(), table["stratum"].to_numpy())
    if model.strata or model.is_paired:
        cell_groups = _exclude_uninformative(context, responses, table, cell_groups, model, options.min_group)
    shown_groups = select_shown_groups(context, responses, cell_groups, name, options.min_group, 2 - model.is_trend)
    limits.check_limit(name, len(shown_groups), limits.SLICES, "groups")
    is_shown = np.zeros(len(table), bool)
    is_shown[np.concatenate(list(shown_groups.values()))] = True
    shown_rows = np.flatnonzero(is_shown)
    shown_codes = np.flatnonzero(np.bincount(group_codes[shown_rows]))
    table["group"] = np.searchsorted(shown_codes, group_codes)
    complementary_cells: frozenset[tuple[str, str]] = frozenset()
    if not model.is_trend:
        is_complementary = find_complementary_cells(
            answers, np.where(is_shown, group_codes, -1), options.min_group, ~lacks_outcome
        )[0]
        cells = answers[["stimulus"]].assign(group=group_codes)[is_complementary].drop_duplicates()
        complementary_cells = frozenset(
            (context.snapshot.words[stimulus], group_names[group]) for stimulus, group in cells.to_numpy()
        )
    is_used = is_shown
    if not model.property and lists is None:
        is_repeat = _mark_lists(context, responses, table, model, options.seed)
        if not keeps_repeats:
            is_used = _exclude_repeats(context, responses, table, is_repeat)
    if model.score:
        table.loc[is_used, "value"] = average_lists(table[is_used])
    between_groups = None
    if between_codes is not None:
        between_groups = map_codes(table["group"].to_numpy()[is_shown], between_codes[is_shown])
    if not has_ids:  # expanded counts have many rows, and the sample is copied twice more
        table = table.astype(dict.fromkeys(table.columns.intersection(_SMALL_INTEGER_COLUMNS), np.int32))
    shown_answers = table[is_shown]
    sample = ComparisonSample(
        model=model,
        answers=shown_answers if np.array_equal(is_used, is_shown) else table[is_used],
        groups=[group_names[code] for code in shown_codes],
        scores=np.unique(answers[name].iloc[shown_rows].to_numpy(float)) if model.is_trend else None,
        covariates=answers.loc[is_used, model.covariates] if model.covariates else None,
        reactions=reactions,
        between_groups=between_groups,
        shown_answers=shown_answers,
        stimuli=stimuli,
        complementary_cells=complementary_cells,
        study_groups=_list_study_groups(context, model, options, group_names),
    )
    return sample if has_ids else add_omitted_singletons(context, sample, responses, table, options.seed)


def _list_study_groups(
    context: AnalysisContext, model: ComparisonModel, options: Arguments, group_names: list[str]
) -> list[str]:
    """Return the groups that the attributes have without a selection, or `group_names` if those are others."""
    if model.is_trend or not (context.selection or options.groups):
        return group_names
    study = AnalysisContext(context.snapshot.unfiltered, Selection())
    scales = context.snapshot.attribute_scales
    responses = apply_scales(study.get_responses(*model.attributes), model.attributes, scales, False)
    names = _assign_groups(study, responses.answers, model.attributes, ())[1]
    return names if set(group_names) <= set(names) else group_names


def _find_between_codes(
    answers: pd.DataFrame, attributes: list[str], repeated_names: list[str], is_used: np.ndarray
) -> np.ndarray | None:
    """Return each answer's code of the attribute that varies only between respondents, if the design is mixed."""
    if len(attributes) < 2 or len(repeated_names) != 1:
        return None
    (name,) = set(attributes) - set(repeated_names)
    codes = answers[name].factorize(sort=True)[0]
    return codes if len(np.unique(codes[is_used])) > 1 else None


def _mark_lists(
    context: AnalysisContext, responses: Responses, table: pd.DataFrame, model: ComparisonModel, seed: int
) -> np.ndarray:
    """Return the mask of the words that a person repeats.

    `table` gains each answer's `word`, `list_number` and `position` and, if any lists are cut, `is_surplus`.
    """
    table[["list_number", "position"]] = responses.get_order()
    table["word"] = responses.answers["reaction"]
    is_shown = context.get_used_mask(responses)
    words = table.assign(reaction=table["word"])[is_shown]
    is_surplus, is_repeat = np.zeros((2, len(table)), bool)
    is_surplus[is_shown] = find_surplus_answers(words, model.is_trend, seed)
    is_repeat[is_shown] = find_repeats(words, is_surplus[is_shown])
    if is_surplus.any():
        table["is_surplus"] = is_surplus
    return is_repeat


def _exclude_repeats(
    context: AnalysisContext, responses: Responses, table: pd.DataFrame, is_repeat: np.ndarray
) -> np.ndarray:
    """Count a repeated word once, and return the mask of the used answers."""
    is_used = context.exclude_answers(responses, is_repeat, "repeated by the respondent")
    if "is_surplus" in table and table["is_surplus"][is_used].any():
        context.remarks.append(_describe_surplus(table[is_used], context.snapshot.words))
    elif "is_surplus" in table:
        del table["is_surplus"]
    return is_used


def _number_answers(sample: ComparisonSample) -> ComparisonSample:
    """Make each answer a person, in an order that does not depend on the engine's row order."""
    names = [*sample.answers.columns.drop("person"), *["person"] * (sample.covariates is not None)]
    order = argsort_rows(sample.answers[names])
    answers = sample.answers.take(order).reset_index(drop=True)
    answers["person"] = np.arange(len(order))
    covariates = None if sample.covariates is None else sample.covariates.take(order).reset_index(drop=True)
    return sample._replace(answers=answers, shown_answers=answers, covariates=covariates)


def _describe_surplus(answers: pd.DataFrame, words: pd.Index) -> str:
    stimuli = np.unique(answers["stimulus"][answers["is_surplus"]])
    names = format_list(words[stimuli]) if len(stimuli) <= _MAX_NAMED_STIMULI else f"{len(stimuli):,} stimuli"
    return (
        f"The groups' lists differ in length for {names}, which by itself changes the shares. There, the tests compare "
        "lists cut to equal lengths; counts, shares and distances use every answer."
    )


def _find_repeated_measures(
    context: AnalysisContext, responses: Responses, attributes: list[str], is_paired: bool | None
) -> tuple[Responses, list[str]]:
    """Return the attributes that vary within respondents by design.

    Another number that varies, such as an age in a panel, is replaced by each respondent's lowest value.
    """
    varying_names = [name for name in attributes if varies_within_respondents(responses, name)]
    repeated_names = [name for name in varying_names if is_repeated_measure(responses, name)]
    for name in varying_names:
        column = responses.answers[name]
        if is_paired or name in repeated_names or not is_quantity_column(column, 1):
            continue
        lowest = column.groupby(responses.units).transform("min")
        if (lowest != column).any():
            context.remarks.append(f"{name} changes within some respondents, who count with their lowest value.")
            responses = replace(responses, answers=responses.answers.assign(**{name: lowest}))
    return responses, [] if is_paired is False else repeated_names


def _exclude_outliers(context: AnalysisContext, responses: Responses, name: str) -> None:
    """Exclude values such as an age of 2003, which would decide a linear trend alone."""
    values = responses.answers[name].to_numpy(float, na_value=np.nan)
    is_known = ~np.isnan(values)
    person_values = pd.DataFrame({"person": responses.units, "value": values})[is_known].drop_duplicates()["value"]
    regular = person_values[~find_outliers(person_values.to_numpy())]
    if len(regular) < len(person_values):
        is_outlier = (values < regular.min()) | (values > regular.max())
        context.exclude_answers(responses, is_outlier, f"{name} far outside {regular.min():g} to {regular.max():g}")


def _resolve_model(context: AnalysisContext, options: Arguments) -> ComparisonModel:
    attributes, strata, covariates = (
        list(dict.fromkeys(map(context.find_attribute, names)))
        for names in (options.by, options.stratify, options.adjust)
    )
    if not 1 <= len(attributes) <= 2:
        raise InputError(t"{OptionRef('by')} takes one attribute, or two to cross, not {len(attributes)}.")
    for option, names in [("stratify", strata), ("adjust", covariates)]:
        if shared := [name for name in names if name in attributes]:
            raise InputError(t"Give {OptionRef(option)} another attribute than {shared[0]}, which is the one compared.")
    outcomes = [OptionRef("property"), OptionRef("themes", True), OptionRef("score")]
    given = [outcome for outcome in outcomes if getattr(options, outcome.name)]
    if len(given) > 1:
        raise InputError(t"Give either {given[0]} or {given[1]}, not both.")
    if options.text_model and not given:
        raise InputError(t"{OptionRef('text_model')} needs {outcomes[0]} or {outcomes[1]}, or the score forward_flow.")
    score = find_score(context, options.score) if options.score else None
    check_score_options(score, options)
    if options.groups and (len(attributes) > 1 or options.trend):
        raise InputError(
            t"{OptionRef('groups')} can't be used with a trend, or with two attributes in {OptionRef('by')}. "
            t"Select the respondents with {OptionRef('where')} instead."
        )
    property_name = find_property(context, options.property) if options.property else score and get_score(score).label
    theme_table = json.loads(context.snapshot.build["settings"]).get("theme_table") if options.themes else None
    return ComparisonModel(
        attributes, strata, covariates, property_name, options.themes, theme_table=theme_table, score=score
    )


def _read_outcomes(
    context: AnalysisContext, options: Arguments, model: ComparisonModel, column_names: list[str]
) -> tuple[Responses, pd.DataFrame, pd.Index | None]:
    """Return the answers, their `stimulus`, `reaction` and any `value`, and the labels of any themes.

    With themes, `reaction` is the theme's index among the labels, or -1.
    """
    if model.property:
        responses, values = get_answer_values(context, model.property, options.text_model, *column_names)
        words = responses.answers["reaction"]
        return responses, responses.answers[["stimulus"]].assign(reaction=0, value=values, word=words), None
    if not model.is_of_themes:
        responses = context.get_responses(*column_names)
        return responses, responses.answers[["stimulus", "reaction"]], None
    themes = assign_themes(context, options.text_model, options.seed)
    responses = context.get_responses(*column_names)
    by_theme = themes.groupby(["stimulus", "theme"])
    table = responses.answers[["stimulus", "reaction"]]
    codes = table.merge(themes[["stimulus", "reaction"]].assign(code=by_theme.ngroup()), "left")["code"]
    return responses, table.assign(reaction=codes.fillna(-1).astype(int)), pd.Index(by_theme["label"].first().tolist())


def _assign_groups(
    context: AnalysisContext, answers: pd.DataFrame, attributes: list[str], groups: tuple[object, ...]
) -> tuple[np.ndarray, list[str]]:
    """Return each answer's group code, or -1, and the groups' names."""
    if not groups:
        by_group = answers.groupby(attributes, observed=True)
        values = by_group.size().index.to_frame().astype(object).itertuples(index=False)
        return by_group.ngroup().fillna(-1).to_numpy(int), [" × ".join(map(format_value, row)) for row in values]
    selections = [context.snapshot.add_conditions(Selection(), {attributes[0]: group}) for group in groups]
    masks = np.array([selection.get_mask(answers) for selection in selections])
    if (masks.sum(axis=0) > 1).any():
        raise InputError("These groups overlap. Give groups that share no respondent.")
    names = [str(selection).partition("=")[2] for selection in selections]
    return np.where(masks.any(axis=0), masks.argmax(axis=0), -1), names


def _has_mixed_respondents(table: pd.DataFrame) -> bool:
    """Return whether any respondent is in several groups or strata."""
    persons = table["person"].to_numpy()
    columns = (table[name].to_numpy() for name in ("group", "stratum"))
    return any((map_codes(persons, column)[persons] != column).any() for column in columns)


def _check_pairs(table: pd.DataFrame, name: str) -> None:
    if not find_informative_answers(table.assign(stratum=table["person"])).any():
        raise InsufficientDataError(
            t"{OptionRef('paired', True)} needs respondents who answered a stimulus under two values of {name}, and "
            t"there are none. If the waves are separate files, build with {OptionRef('shared_ids', True)}."
        )


def _exclude_ambiguous(
    context: AnalysisContext, responses: Responses, table: pd.DataFrame, is_used: np.ndarray, is_paired: bool
) -> None:
    """Exclude respondents who are in several strata or, unless the design is paired, in several groups."""
    memberships = table.loc[is_used, ["person", "group", "stratum"]].drop_duplicates()
    persons = memberships["person"][memberships.duplicated(["person", "group"] if is_paired else "person")]
    if len(memberships) and persons.nunique() == memberships["person"].nunique():
        raise InsufficientDataError(
            t"Every respondent is in several groups or strata. If they answered the same stimuli in each group, "
            t"pass {OptionRef('paired', True)}."
        )
    context.exclude_answers(responses, table["person"].isin(persons).to_numpy(), "in several groups or strata")


def _exclude_uninformative(
    context: AnalysisContext,
    responses: Responses,
    table: pd.DataFrame,
    cell_groups: np.ndarray,
    model: ComparisonModel,
    min_group: int,
) -> np.ndarray:
    """Exclude answers whose stratum has no other shown group for that stimulus. Return the remaining `cell_groups`.

    An exclusion can make a cell too small to show, which can leave further answers without another group.
    """
    cell_groups = cell_groups.copy()
    while True:
        rows = np.flatnonzero((cell_groups >= 0) & ~find_small_cells(responses.answers, cell_groups, min_group)[0])
        is_informative = find_informative_answers(table.iloc[rows])
        if is_informative.all():
            break
        if not is_informative.any():
            advice = t"Give fewer attributes to {OptionRef('stratify')}, or use {OptionRef('adjust')}."
            raise InsufficientDataError(
                t"No {'respondent' if model.is_paired else 'stratum'} has two groups with answers to the same "
                t"stimulus, among cells of {min_group} people. {advice if model.strata else ''}"
            )
        cell_groups[rows[~is_informative]] = -1
    reason = "answered the stimulus in one group only" if model.is_paired else "no other group in the stratum"
    context.exclude_answers(responses, cell_groups < 0, reason)
    return cell_groups
