"""The means of a word property or an answer measure, by stimulus and group."""

from collections.abc import Iterator
from typing import Annotated, Any, override

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Figure, FigureStyle, Task, register_analysis
from assocnet.analyses.options import GroupBy, MinGroup, TextModel
from assocnet.analyses.prose.result import DescribedResult, SentenceFactory
from assocnet.config.common import MIN_GROUP
from assocnet.config.options import Arguments, Option
from assocnet.core import limits
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.ratings import is_stimulus_rating
lazy from assocnet.analyses.answers.properties_figure import plot_property_means
lazy from assocnet.analyses.answers.properties_findings import (
    describe_means,
    describe_property_methods,
    describe_word_values,
)
lazy from assocnet.analyses.answers.property_names import get_property_label
lazy from assocnet.analyses.answers.property_values import complete_word_values, find_property, get_answer_values
lazy from assocnet.analyses.disclosure import describe_exclusion, select_shown_groups, withhold_cells
lazy from assocnet.analytics.properties.means import compute_property_means
lazy from assocnet.core.selection import format_value
lazy from assocnet.core.tables import DataFrame


class PropertySummary(DescribedResult):
    """The means of a word property or an answer measure. Its figure has each mean with its interval."""

    def __init__(
        self,
        table: DataFrame,
        findings: SentenceFactory = tuple,
        methods: SentenceFactory | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(table, findings, methods)
        self._name = name

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        if self._name is None:
            raise InputError(t"A plot shows means. Name a property, and leave out {OptionRef('per_word')}.")
        if self.details["mean"].isna().all():
            raise InsufficientDataError(f"No shown answer has a value of {self._name}, so there is nothing to plot.")
        return plot_property_means(style, self.details, self._name, bool(self.attrs["parameters"]["by"]))


@register_analysis(
    "properties",
    Task.ANSWERS,
    examples=[{}, {"name": "valence", "by": "party", "plot": "valence.png"}],
    advice=[Advice(60, "averages ratings, or the values in a word table")],
    title="Valence and other ratings",
    needs=["properties"],
    main_options=["by"],
    initial_arguments={"name": ...},
)
def summarize_property(
    context: AnalysisContext,
    name: Annotated[
        str | None,
        Option(
            "A word property or an answer measure.",
            is_positional=True,
            default_text="list the available ones",
            refers_to="property",
        ),
    ] = None,
    by: GroupBy = None,
    text_model: TextModel = None,
    per_word: Annotated[bool, Option("List each reaction's value instead of the means.")] = False,
    min_group: MinGroup = MIN_GROUP,
) -> PropertySummary:
    """Average the valence, rating or other number of each stimulus's answers.

    Columns
    -------
    stimulus, group
    mean: The mean over respondents of each one's mean
    low, high, respondents
    coverage: The share of answers with a known value
    predicted: With `text_model`, the share of answers with a predicted value
    prediction_r, prediction_rmse: The cross-validated correlation and error of the predictions
    reaction, count, value, is_predicted: With `per_word`, each reaction's frequency and value, and the value's origin
    name, kind, file, column: Without `name`, each property and its source

    Notes
    -----
    Values are averaged within each respondent, and then over respondents, with 95% t intervals that are corrected for
    skewness (Johnson 1978). Answers without a value are left out.

    Raises
    ------
    If the graph has no such property.

    Examples
    --------
    >>> net.summarize_property().columns.tolist()
    ['name', 'kind', 'file', 'column', 'coverage']
    """
    if name is None:
        if by or per_word:
            option = OptionRef("by" if by else "per_word")
            raise InputError(t"{option} needs the name of a property. Leave it out to list the properties.")
        return PropertySummary(_list_properties(context))
    name = find_property(context, name)
    label = get_property_label(name)
    options, source = context.options, context.snapshot.word_properties.get(name)
    has_ids = bool(context.snapshot.build.get("respondents"))

    def describe_methods() -> Iterator[str]:
        return describe_property_methods(table, label, source, has_ids, options)

    if per_word:
        if by:
            raise InputError(
                t"A word has one value in all groups, so {OptionRef('per_word')} takes no {OptionRef('by')}."
            )
        table = _list_reaction_values(context, name, text_model)
        return PropertySummary(table, lambda: describe_word_values(table, label), describe_methods)
    answers, group_names = _group_answers(context, name, context.options)
    answers["is_predicted"] = False
    accuracy = {}
    if name in context.snapshot.word_properties:
        words = complete_word_values(context, name, text_model)
        answers["is_predicted"] = words.is_predicted[answers["reaction"]]
        accuracy = words.accuracy
    table = compute_property_means(answers)
    table["stimulus"] = context.snapshot.words[table["stimulus"]]
    table["group"] = pd.Index(group_names)[table["group"]]
    table = table.assign(**accuracy) if accuracy else table.drop(columns="predicted")
    return PropertySummary(table, lambda: describe_means(table, label, by), describe_methods, label)


def _list_properties(context: AnalysisContext) -> pd.DataFrame:
    snapshot = context.snapshot
    rows: list[tuple[object, ...]] = []
    for name in snapshot.answer_measures:
        kind = "stimulus rating" if is_stimulus_rating(name) else "answer measure"
        rows.append((name, kind, None, None, np.isfinite(get_answer_values(context, name, None)[1]).mean()))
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
    words = complete_word_values(context, name, text_model)
    columns = {"count": context.get_counts().frequency, "value": words.values, "is_predicted": words.is_predicted}
    table = pd.DataFrame({"reaction": context.snapshot.words, **columns, **words.accuracy})
    return table[table["count"] > 0].sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _group_answers(context: AnalysisContext, name: str, options: Arguments) -> tuple[pd.DataFrame, list[str]]:
    """Return the shown answers in the form that `compute_property_means` takes, and the groups' names."""
    attribute = options.by and context.find_attribute(options.by)
    if context.snapshot.is_aggregated:
        pairs = context.get_counts().matrix.tocoo()
        values = complete_word_values(context, name, options.text_model).values[pairs.col]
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


def _find_withheld_means(context: AnalysisContext, name: str, options: Arguments) -> np.ndarray:
    """Return the codes of the stimuli for which too few of the selection, or of the others, have a value."""
    selection = context.selection
    everyone = AnalysisContext(context.snapshot, selection.positions)
    responses, values = get_answer_values(everyone, name, options.text_model, "position", *selection.attributes)
    group_codes = np.where(selection.get_mask(responses.answers), 0, -1)
    is_withheld = withhold_cells(
        context, responses.answers, group_codes, (selection, name), context.file_min_group, np.isfinite(values)
    )
    return responses.answers["stimulus"][is_withheld].unique()
