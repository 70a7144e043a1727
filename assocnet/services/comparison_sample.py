"""The answers that enter a comparison, with their groups, strata, covariates and outcomes."""

import logging

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.membership import find_informative_answers
from assocnet.analytics.numerics.codes import combine_codes, map_codes, mark_repeats
from assocnet.config.comparison import MAX_NUMERIC_GROUPS, CompareOptions
from assocnet.config.themes import ThemesOptions
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import Message, OptionRef
from assocnet.core.responses import Responses
from assocnet.core.selection import Selection, format_value
from assocnet.services.comparison_datasets import add_omitted_singletons, list_aggregated_datasets, treat_as_independent
from assocnet.services.comparison_model import ComparisonModel, ComparisonSample
from assocnet.services.context import AnalysisContext
from assocnet.services.disclosure import find_complementary_cells, find_small_cells, select_shown_groups
lazy from assocnet.services.properties import find_property, get_answer_values
lazy from assocnet.services.themes import assign_themes

log = logging.getLogger(__name__)


def select_sample(context: AnalysisContext, options: CompareOptions) -> ComparisonSample:
    """Assemble the sample, and record in `context` which answers it leaves out."""
    model = _resolve_model(context, options)
    responses, table, reactions = _read_outcomes(context, options, model)
    answers = responses.answers
    name = " × ".join(model.attributes)
    model = model._replace(is_trend=_is_trend(answers, model.attributes, options))
    group_codes, group_names = _assign_groups(context, answers, model.attributes, options.groups)
    table["person"] = responses.units
    table["group"] = group_codes
    table["stratum"] = answers.groupby(model.strata, observed=True, dropna=False).ngroup() if model.strata else 0
    stimuli = context.snapshot.words[answers["stimulus"][group_codes >= 0].unique()]
    is_used = context.exclude_answers(
        responses, group_codes < 0, "not in these groups" if options.groups else f"no {name}"
    )
    for attribute in model.strata + model.covariates:
        is_used = context.exclude_answers(responses, answers[attribute].isna().to_numpy(), f"no {attribute}")
    if options.paired or _has_mixed_respondents(table):
        model = model._replace(is_paired=_is_paired(table[is_used], options.paired, name))
        _exclude_ambiguous(context, responses, table, is_used, model.is_paired)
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
    aggregated_names = list_aggregated_datasets(context, answers, shown_rows)
    if aggregated_names:
        log.warning(
            "There are no respondents in the aggregated counts of %s, so the test must treat all answers as "
            "independent. If people gave several each, the p-values can be too small, the overall one most of all.",
            format_list(aggregated_names),
        )
    elif answers["respondent"].isna()[is_shown].any():
        log.warning(
            Message(
                t"Answers without a respondent id are taken as independent. If people gave several each, the p-values "
                t"can be too small, the overall one most of all. Give the build the ids with {OptionRef('respondent')}."
            )
        )
    if model.property:
        is_used = is_shown
    else:  # a word that one person repeats counts once
        is_repeat = mark_repeats(table.assign(reaction=answers["reaction"]))
        is_used = context.exclude_answers(responses, is_repeat, "repeated by the respondent")
    sample = ComparisonSample(
        model=model,
        answers=table[is_used],
        groups=[group_names[code] for code in shown_codes],
        scores=np.unique(answers[name].iloc[shown_rows].to_numpy(float)) if model.is_trend else None,
        covariates=answers.loc[is_used, model.covariates] if model.covariates else None,
        reactions=reactions,
        shown_answers=table[is_shown],
        stimuli=stimuli,
        complementary_cells=complementary_cells,
    )
    if not aggregated_names:
        return sample
    return treat_as_independent(add_omitted_singletons(sample, responses, table, options.seed))


def _resolve_model(context: AnalysisContext, options: CompareOptions) -> ComparisonModel:
    attributes, strata, covariates = (
        list(dict.fromkeys(map(context.find_attribute, names)))
        for names in (options.by, options.stratify, options.adjust)
    )
    if not 1 <= len(attributes) <= 2:
        raise InputError(t"{OptionRef('by')} takes one attribute, or two to cross, not {len(attributes)}.")
    for option, names in [("stratify", strata), ("adjust", covariates)]:
        if shared := [name for name in names if name in attributes]:
            raise InputError(t"Give {OptionRef(option)} another attribute than {shared[0]}, which is the one compared.")
    if options.property and options.themes:
        raise InputError(t"Give either {OptionRef('property')} or {OptionRef('themes', True)}, not both.")
    if options.text_model and not (options.property or options.themes):
        raise InputError(t"{OptionRef('text_model')} needs {OptionRef('property')} or {OptionRef('themes', True)}.")
    if options.groups and (len(attributes) > 1 or options.trend):
        raise InputError(
            t"{OptionRef('groups')} can't be used with a trend, or with two attributes in {OptionRef('by')}. "
            t"Select the respondents with {OptionRef('where')} instead."
        )
    property_name = find_property(context, options.property) if options.property else None
    return ComparisonModel(attributes, strata, covariates, property_name, options.themes)


def _read_outcomes(
    context: AnalysisContext, options: CompareOptions, model: ComparisonModel
) -> tuple[Responses, pd.DataFrame, pd.Index | None]:
    """Return the answers, their `stimulus`, `reaction` and any `value`, and the labels of any themes.

    With themes, `reaction` is the theme's index among the labels, or -1.
    """
    column_names = ["position", *model.attributes, *model.strata, *model.covariates]
    if model.property:
        responses, values = get_answer_values(context, model.property, options.text_model, *column_names)
        return responses, responses.answers[["stimulus"]].assign(reaction=0, value=values), None
    if not model.is_of_themes:
        responses = context.get_responses(*column_names)
        return responses, responses.answers[["stimulus", "reaction"]], None
    themes_options = ThemesOptions(text_model=options.text_model, seed=options.seed)
    themes = assign_themes(context, themes_options.with_build_settings(context.settings))
    responses = context.get_responses(*column_names)
    by_theme = themes.groupby(["stimulus", "theme"])
    table = responses.answers[["stimulus", "reaction"]]
    codes = table.merge(themes[["stimulus", "reaction"]].assign(code=by_theme.ngroup()), "left")["code"]
    return responses, table.assign(reaction=codes.fillna(-1).astype(int)), pd.Index(by_theme["label"].first().tolist())


def _is_trend(answers: pd.DataFrame, attributes: list[str], options: CompareOptions) -> bool:
    numeric_names = [name for name in attributes if pd.api.types.is_numeric_dtype(answers[name])]
    if options.trend and (len(attributes) > 1 or not numeric_names):
        raise InputError(t"{OptionRef('trend', True)} needs one numeric attribute, not {' × '.join(attributes)}.")
    if options.trend and answers[attributes[0]].nunique() < 2:
        raise InsufficientDataError(f"A trend needs two or more values of {attributes[0]}.")
    if options.trend is not None or options.groups:
        return bool(options.trend)
    names = [name for name in numeric_names if answers[name].nunique() > MAX_NUMERIC_GROUPS]
    if names and len(attributes) > 1:
        raise InputError(
            t"{names[0]} is a number with many values, so crossing it would make a group of each. Give it to "
            t"{OptionRef('adjust')}, or pass {OptionRef('trend', False)} to cross it anyway."
        )
    return bool(names)


def _assign_groups(
    context: AnalysisContext, answers: pd.DataFrame, attributes: list[str], groups: tuple[object, ...]
) -> tuple[np.ndarray, list[str]]:
    """Return each answer's group code, or -1, and the groups' names."""
    if not groups:
        by_group = answers.groupby(attributes, observed=True)
        values = by_group.size().index.to_frame().astype(object).itertuples(index=False)
        return by_group.ngroup().fillna(-1).to_numpy(int), [" × ".join(map(format_value, row)) for row in values]
    types, language = context.snapshot.attribute_types, context.settings["language"]
    selections = [Selection().add_conditions({attributes[0]: group}, types, language) for group in groups]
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


def _is_paired(table: pd.DataFrame, is_requested: bool | None, name: str) -> bool:
    if is_requested is False:
        return False
    persons = table["person"]
    paired_count = persons[find_informative_answers(table.assign(stratum=persons))].nunique()
    if is_requested and not paired_count:
        raise InsufficientDataError(
            t"{OptionRef('paired', True)} needs respondents who answered a stimulus under two values of {name}, and "
            t"there are none. If the waves are separate files, build with {OptionRef('shared_ids', True)}."
        )
    return is_requested or 2 * paired_count > persons.nunique()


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
