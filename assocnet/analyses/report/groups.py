"""The report's comparisons of groups."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.groups.compare import Comparison, compare_groups
from assocnet.analyses.groups.compare_findings import Q_DEFINITION
from assocnet.analyses.report.runner import ReportRunner, format_error, split_sentences
from assocnet.analyses.report.sections import MAX_ROWS, Column, create_section, create_table, format_intervals
from assocnet.core.errors import InputError
from assocnet.core.numbers.formatting import format_coefficient
from assocnet.output.document_model import Paragraph, Section, Table

_MAX_DEFAULT_ATTRIBUTES = 4
_QUARTILES = {"Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75}
_SAMPLE_SIZE = re.compile(r"^Used \d.*? answers?\. ")  # in `describe_exclusions`
_MIN_RANKED_P_VALUE = 0.001  # a smaller one reflects the number of permutations


def create_group_sections(runner: ReportRunner, has_few_stimuli: bool, has_themes: bool) -> list[Section]:
    """Return a section for each attribute, the one with the clearest difference first."""
    comparisons = _compare_attributes(runner, has_few_stimuli, has_themes)
    attributes = sorted(comparisons, key=lambda name: min(map(_get_rank, comparisons[name].values())))
    sections = [_create_attribute_section(runner, name, comparisons[name]) for name in attributes]
    if any("q " in paragraph.text for paragraph in runner.summary):
        definition = "A permutation test compares the result with those of randomly regrouped answers."
        runner.summary.append(Paragraph(f"{definition} {Q_DEFINITION} CI is the confidence interval.", "note"))
    return sections


def _compare_attributes(
    runner: ReportRunner, has_few_stimuli: bool, has_themes: bool
) -> dict[str, dict[str, Comparison]]:
    """Compare the reactions, and any themes, by each attribute of `by` or else by the default ones."""
    options = runner.options
    attributes = [*dict.fromkeys(map(runner.context.find_attribute, options.by))]
    comparisons = {}
    for attribute in attributes or _list_default_attributes(runner, has_few_stimuli):
        name = f"differences by {attribute}"
        try:
            reactions = runner.try_analysis(name, _compare_testable_groups, attribute, min_group=options.min_group)
        except InputError as error:
            if attributes:
                raise
            runner.record_omission(name, format_error(error))  # a default attribute, such as one of 500 values
            continue
        if not reactions:
            continue
        comparisons[attribute] = {"words": reactions}
        keywords = {"min_group": options.min_group, "themes": True, "text_model": options.text_model}
        if has_themes and (
            themes := runner.try_analysis(f"theme {name}", _compare_testable_groups, attribute, **keywords)
        ):
            comparisons[attribute]["themes"] = themes
    return comparisons


def _list_default_attributes(runner: ReportRunner, has_few_stimuli: bool) -> list[str]:
    """Return the attributes of the build's slices. Without any, a large study is compared by gender alone."""
    context = runner.context
    stored_names = list(context.snapshot.attribute_types)
    slices = context.settings["slices"]
    names = [item.partition("=")[0] for item in slices] if slices else stored_names if has_few_stimuli else ["gender"]
    names = [name for name in dict.fromkeys(names) if name in stored_names and name not in context.selection.attributes]
    if not stored_names:
        runner.record_omission("group differences", "there are no respondent attributes")
    if slices:
        return names
    for name in names[_MAX_DEFAULT_ATTRIBUTES:]:
        runner.record_omission(
            f"differences by {name}", f"only {_MAX_DEFAULT_ATTRIBUTES} attributes are compared unless they are named"
        )
    return names[:_MAX_DEFAULT_ATTRIBUTES]


def _compare_testable_groups(context: AnalysisContext, attribute: str, **keywords: Any) -> Comparison:
    """Raise InsufficientDataError if no stimulus can be tested."""
    comparison = compare_groups(context, attribute, **keywords)
    comparison.get_table()
    return comparison


def _has_discovery(result: Comparison) -> bool:
    return bool(result.details.discoveries) or not result.details.list_varying_themes().empty


def _get_rank(result: Comparison) -> tuple[float, float]:
    overall = result.overall.iloc[0]
    return max(overall["p_value"], _MIN_RANKED_P_VALUE), -result.table["effect"].mean()


def _create_attribute_section(runner: ReportRunner, attribute: str, results: dict[str, Comparison]) -> Section:
    reactions = results["words"]
    is_trend = reactions.details.sample.model.is_trend
    section = Section(f"{'Trend with' if is_trend else 'Differences by'} {attribute}")
    stated_notes: list[str] = []
    for subject, result in results.items():
        tables = [_tabulate_sizes(result, attribute)] * (result is reactions)
        if len(result.table) > 1:
            tables.append(_tabulate_tests(result, attribute, subject))
        has_figure = result.details.discoveries or len(result.table) > MAX_ROWS
        notes = [note for note in result.notes if note not in stated_notes]
        stated_notes += notes
        notes = omit_revealing_size(result, notes)
        figure_options = runner.figure_options if has_figure else None
        part = create_section(subject.capitalize(), result, figure_options, tables, notes=notes)
        section.blocks += [part] if len(results) > 1 else part.blocks
        runner.record_methods("compare", "Group differences", f"{subject} by {attribute}", result.methods)
        headline = result.findings[0].replace(f" {Q_DEFINITION}", "")
        runner.summary.append(
            Paragraph(
                headline if _has_discovery(result) else split_sentences(headline)[0],
                lead=f"{subject.capitalize()} by {attribute}.",
                target=part if len(results) > 1 else section,
            )
        )
    return section


def omit_revealing_size(result: Comparison, notes: Iterable[str]) -> list[str]:
    """Remove the sample's size from `notes` if it, less the sizes of the shown groups, is that of a withheld one."""
    has_withheld_group = len(result.sizes) < len(_list_tested_groups(result))
    return [_SAMPLE_SIZE.sub("", note) if has_withheld_group else note for note in notes]


def _list_tested_groups(result: Comparison) -> list[str]:
    tests = result.details.tests
    if result.details.sample.model.is_trend:
        return ["all"]
    return [tests.groups[code] for code in sorted(tests.select_tested_answers()["group"].unique())]


def _tabulate_sizes(result: Comparison, attribute: str) -> Table:
    """A tested group that `Comparison.sizes` omits is marked as withheld."""
    sample = result.details.sample
    groups = _list_tested_groups(result)
    sizes = result.sizes.set_index("group").astype(object).reindex(groups, fill_value="withheld").reset_index()
    columns = {"group": Column(attribute[:1].upper() + attribute[1:])}
    if sample.model.has_ids:
        columns["respondents"] = Column("People", "those who were in the test of at least one stimulus", True)
    columns["answers"] = Column("Answers", "those that the tests used", True)
    notes = []
    if sample.scores is not None:
        answers = result.details.tests.select_tested_answers()
        values = pd.Series(sample.scores[answers.drop_duplicates(["person", "group"])["group"]])
        sizes = sizes.assign(**{name: values.quantile(share) for name, share in _QUARTILES.items()})
        columns |= {name: Column(name) for name in _QUARTILES}
        notes.append(f"The quartiles and the median are those of {attribute}.")
    if len(result.sizes) < len(groups):
        notes.append("A size is withheld if the answers of very few people could be derived from it.")
    return create_table(f"The tested sample, by {attribute}", sizes, columns, " ".join(notes))


def _tabulate_tests(result: Comparison, attribute: str, subject: str) -> Table:
    table = result.table.head(MAX_ROWS)

    def format_distance(value: float) -> str:
        return format_coefficient(value, 3)

    table = table.assign(
        distance=table["distance"].map(format_distance, na_action="ignore"),
        interval=format_intervals(table, format_distance),
    )
    groups = (
        f"the lowest and the highest third of {attribute}" if result.details.sample.model.is_trend else "the groups"
    )
    columns = {
        "stimulus": Column("Stimulus"),
        "distance": Column(
            "Distance", f"0 if {groups} give all {subject} equally often, and 1 if they share none", True
        ),
        "interval": Column("95% CI", "its confidence interval", True),
        "q_value": Column("q", "the p-value, corrected for the number of stimuli"),
        "verdict": Column("Result", "“differs” if q ≤ .05"),
    }
    note = f"These are the {MAX_ROWS} clearest of {len(result.table):,} stimuli." * (len(result.table) > MAX_ROWS)
    return create_table(f"The test of each stimulus: {subject} by {attribute}", table, columns, note)
