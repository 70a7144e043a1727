"""The report's sections in their order. It holds totals only, and no respondent's row."""

import json

from assocnet.analyses.answers.norms import get_norms
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.guidance import list_fitting_analyses
from assocnet.analyses.loading.status import get_status, summarize_cleaning
from assocnet.analyses.prose.phrases import format_people, format_stimuli
from assocnet.analyses.report.groups import create_group_sections
from assocnet.analyses.report.methods import create_method_sections, create_record_section
from assocnet.analyses.report.network import create_network_sections, create_pair_section
from assocnet.analyses.report.properties import create_property_sections
from assocnet.analyses.report.recorded import add_recorded_sections
from assocnet.analyses.report.runner import ReportRunner
from assocnet.analyses.report.sections import Column, create_notes, create_table
from assocnet.analyses.report.stimuli import create_stimulus_section, find_all_themes
from assocnet.analytics.sufficiency import MAX_FEW_STIMULI, has_multiple_answers
from assocnet.core.numbers.formatting import format_count, join_phrases, join_quoted, quote_text
from assocnet.output.document_model import Article, Paragraph, Section

_MAX_NAMED_FILES = 5
_MAX_NAMED_STIMULI = 8


def create_report(context: AnalysisContext) -> Article:
    """Run each analysis that fits the selected answers. `context.options` are those of `write_report`."""
    runner = ReportRunner(context)
    for attribute in runner.options.by:
        context.find_attribute(attribute)
    # A later request for another column would read all the answers again.
    column_names = ["list_number", "position", *context.snapshot.attribute_types]
    responses = None if context.snapshot.is_aggregated else context.get_responses(*column_names)
    norms = runner.try_analysis("the strengths of pairs", get_norms)
    counts = context.get_counts()
    has_few_stimuli = bool(counts.is_stimulus.sum() <= MAX_FEW_STIMULI)
    has_lists = has_multiple_answers(responses)
    themes = find_all_themes(runner, has_lists) if norms and has_few_stimuli else None
    sections = create_group_sections(runner, has_few_stimuli, themes is not None)
    if norms and has_few_stimuli:
        sections += [create_stimulus_section(runner, themes, has_lists), *create_property_sections(runner)]
        sections += create_network_sections(runner, has_few_stimuli)
    else:
        sections += [create_pair_section(runner, norms)] if norms else []
        sections += [*create_network_sections(runner, has_few_stimuli), *create_property_sections(runner)]
    sections = add_recorded_sections(runner, sections)
    data_section = _create_data_section(runner)
    sample = Paragraph(_describe_sample(context, themes is not None), lead="Sample.", target=data_section)
    fitting_analyses = list_fitting_analyses(counts, responses, context.is_undirected)
    shown_commands = runner.commands - {"norms", "compare"}  # those have far more than the report shows
    further_analyses = {name: text for name, text in fitting_analyses.items() if name not in shown_commands}
    return Article(
        "Word-association report",
        _list_files(context),
        Section("Findings", [sample, *runner.summary]),
        [data_section, *sections, *create_method_sections(runner), create_record_section(runner, further_analyses)],
    )


def _list_files(context: AnalysisContext) -> str:
    names = [item["file"] for item in json.loads(context.snapshot.build["inputs"])]
    remainder = [f"{len(names) - _MAX_NAMED_FILES} more"] * (len(names) > _MAX_NAMED_FILES)
    return f"From {join_phrases([*names[:_MAX_NAMED_FILES], *remainder])}" if names else ""


def _describe_sample(context: AnalysisContext, has_themes: bool) -> str:
    sizes = get_status(context).table.iloc[0].dropna()
    subject = f"The selection {quote_text(context.selection)}" if context.selection else "The study"
    text = f"{subject} has {format_count(sizes['answers'], 'answer')}"
    if sizes.get("respondents"):
        text += f" from {format_people(sizes['respondents'])}"
    if "stimuli" not in sizes:
        return f"{text}."
    text += f" to {format_stimuli(sizes['stimuli'])}"
    if sizes["stimuli"] <= _MAX_NAMED_STIMULI:
        counts = context.get_counts()
        text += f": {join_quoted(counts.words[counts.is_stimulus], _MAX_NAMED_STIMULI)}"
    text += ". A stimulus is a word that was shown, and a reaction is a word that was given in answer."
    return text + " A theme is a group of related reactions." * has_themes


def _create_data_section(runner: ReportRunner) -> Section:
    context = runner.context
    sizes = get_status(context).table.iloc[0]
    text = (
        f"The {format_count(sizes['answers'], 'answer')} link {format_count(sizes['words'], 'different word')} in "
        f"{format_count(sizes['pairs'], 'different pair')}."
    )
    section = Section("The data", [Paragraph(f"{text} {context.describe_sample()['note']}".strip())])
    if context.selection:
        section.blocks += create_notes(["The counts of dropped and changed rows are in a report of the whole study."])
    elif len(cleaning := summarize_cleaning(context).table) > 1:
        columns = {
            "item": Column("Step", "whether rows of the input were loaded for analysis, dropped or changed, and why"),
            "value": Column("Rows", "their number", True),
        }
        section.blocks.append(create_table("What was read and cleaned", cleaning, columns))
    if runner.omissions:
        clauses = [
            f"{join_phrases(names)} ({reason[0].lower()}{reason[1:].strip().removesuffix('.')})"
            for reason, names in runner.omissions.items()
        ]
        section.blocks.append(Paragraph(f"{'; '.join(clauses)}.", lead="Not in this report:"))
    return section
