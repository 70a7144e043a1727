"""Collect the results that the report shows. It holds totals only, and no respondent's row."""

from typing import Any, NamedTuple

import pandas as pd

from assocnet.analytics.siblings.tree import SiblingTree
from assocnet.analytics.sufficiency import MAX_FEW_STIMULI, Analysis, has_multiple_answers
from assocnet.config.norms import NormsOptions, ReportOptions
from assocnet.config.options import Options
from assocnet.config.properties import PropertyOptions
from assocnet.config.siblings import NetworkTreeOptions
from assocnet.config.structure import HubsOptions, NetworkOptions, PowerLawOptions
from assocnet.core.files import check_output_path
from assocnet.graph.store import Row
from assocnet.services import norms, properties, siblings, structure, study
from assocnet.services.context import AnalysisContext, Service
from assocnet.services.guidance import list_fitting_analyses
from assocnet.services.report_groups import AttributeResults, collect_comparisons
from assocnet.services.report_runner import ReportRunner
from assocnet.services.report_stimuli import THEMES, StimulusResults, collect_stimuli
from assocnet.services.result import Result
from assocnet.services.sufficiency import find_insufficiency, is_allowed_by_build

_ROW_COUNT = 10
_MAX_PROPERTIES = 4


class NetworkResults(NamedTuple):
    """An analysis that does not fit the study is None. `caveats` has the minimums that were waived."""

    summary: Result[pd.DataFrame] | None
    fit: Result[structure.LabelledFit] | None
    degree_hubs: pd.DataFrame | None
    pagerank_hubs: pd.DataFrame | None
    tree: Result[SiblingTree] | None
    caveats: list[str]
    remarks: list[str]


class PropertyResults(NamedTuple):
    """The means of a property by stimulus. `source` is its word table's `file` and `column`, or None for a measure."""

    name: str
    source: dict[str, str] | None
    table: pd.DataFrame
    note: str


class ReportData(NamedTuple):
    """Everything that the report states."""

    build: Row
    datasets: dict[str, dict[str, bool]]
    is_aggregated: bool
    selection: str  # empty for the whole study
    is_group: bool  # whether the selection is of respondents, and not only of positions
    sample: dict[str, Any]  # `AnalysisContext.describe_sample` of the selection
    min_group: int
    status: pd.DataFrame
    cleaning: pd.DataFrame | None  # None for a selection, since the counts are those of the whole study
    has_ids: bool  # whether every answer has a respondent id
    pairs: pd.DataFrame | None  # None if they have no direction
    remarks: list[str]  # on the norms, zones and co-occurrences
    stimuli: list[StimulusResults]  # empty for a study with many stimuli
    theme_remarks: list[str]
    properties: list[PropertyResults]
    network: NetworkResults
    comparisons: list[AttributeResults]
    omissions: dict[str, list[str]]  # the analyses that were not computed, by reason
    further_analyses: dict[str, str]  # the purpose of each command that fits and is not in the report


def collect_report(context: AnalysisContext, options: ReportOptions) -> ReportData:
    """Run each analysis that fits the selected answers."""
    for attribute in options.by:
        context.find_attribute(attribute)
    check_output_path(options.path, options.force)
    runner = ReportRunner(context)
    pairs = runner.try_service("the strengths of pairs", norms.get_norms, NormsOptions())
    cleaning = None if context.selection else study.get_cleaning_summary(context, options)
    counts = context.get_counts()
    column_names = ["list_number", *context.snapshot.attribute_types]
    responses = None if context.snapshot.is_aggregated else context.get_responses(*column_names)
    has_few_stimuli = counts.is_stimulus.sum() <= MAX_FEW_STIMULI
    stimuli = collect_stimuli(runner, pairs.value, has_multiple_answers(responses)) if pairs and has_few_stimuli else []
    results = filter(None, [pairs, *(result for item in stimuli for result in (item.zones, item.tree))])
    remarks = [*dict.fromkeys(remark for result in results for remark in result.remarks)]
    has_themes = any(item.themes is not None for item in stimuli)
    property_results = _collect_properties(runner)
    network = _collect_network(runner, options, has_few_stimuli)
    comparisons = collect_comparisons(runner, options, has_few_stimuli, has_themes)
    is_shown = {
        "themes": has_themes,
        "zones": any(item.zones for item in stimuli),
        "cooccurrence": any(item.tree for item in stimuli),
        "properties": property_results,
        "network": network.summary,
        "powerlaw": network.fit,
        "hubs": network.pagerank_hubs is not None,
        "siblings": network.tree,
    }
    fitting_analyses = list_fitting_analyses(counts, responses, context.is_undirected)
    return ReportData(
        build=context.snapshot.build,
        datasets=context.snapshot.datasets,
        is_aggregated=context.snapshot.is_aggregated,
        selection=str(context.selection) if context.selection else "",
        is_group=context.selection.is_group,
        sample=context.describe_sample(),
        min_group=options.min_group,
        status=study.get_status(context, options),
        cleaning=cleaning,
        has_ids=responses is not None and bool(responses.answers["respondent"].notna().all()),
        pairs=pairs.value[pairs.value["count"] > 1].nlargest(_ROW_COUNT, "low") if pairs else None,
        remarks=remarks,
        stimuli=stimuli,
        theme_remarks=runner.remarks.get(THEMES, []) if has_themes else [],
        properties=property_results,
        network=network,
        comparisons=comparisons,
        omissions=runner.omissions,
        further_analyses={name: purpose for name, purpose in fitting_analyses.items() if not is_shown.get(name)},
    )


def _collect_properties(runner: ReportRunner) -> list[PropertyResults]:
    snapshot = runner.context.snapshot
    names = [*snapshot.answer_measures, *snapshot.word_properties]
    if len(names) > _MAX_PROPERTIES:
        reason = f"the report has the first {_MAX_PROPERTIES}, and `properties` gives any"
        runner.record_omission(f"{len(names) - _MAX_PROPERTIES:,} of {len(names):,} properties", reason)
    results = []
    for name in names[:_MAX_PROPERTIES]:
        result = runner.try_service(f"mean {name}", properties.summarise_property_table, PropertyOptions(name=name))
        if not result:
            continue
        table = result.value.dropna(subset="mean")
        if table.empty:
            runner.record_omission(f"mean {name}", "too few answers have a value")
        else:
            note = " ".join(filter(None, [result.withheld_note, *result.remarks]))
            results.append(PropertyResults(name, snapshot.word_properties.get(name), table, note))
    return results


def _collect_network(runner: ReportRunner, options: ReportOptions, has_few_stimuli: bool) -> NetworkResults:
    context = runner.context
    caveats = []

    def run_analysis[O: Options, T](
        name: str, analysis: Analysis, service: Service[O, T], analysis_options: O
    ) -> Result[T] | None:
        reason = find_insufficiency(context, analysis)
        if reason and not options.allow_few_stimuli and not is_allowed_by_build(context, analysis):
            runner.record_omission(name, "there are too few stimuli" if has_few_stimuli else reason)
            return None
        result = runner.try_service(
            name, service, analysis_options.replace(allow_few_stimuli=options.allow_few_stimuli)
        )
        if result and reason:
            caveats.append(reason)
        return result

    summary = run_analysis(
        "network structure", "network", structure.get_network_summary, NetworkOptions(undirected=True)
    )
    fit_options = PowerLawOptions(degree="total") if context.is_undirected else PowerLawOptions()
    fit = run_analysis("the power-law fit", "powerlaw", structure.fit_degrees, fit_options)
    pagerank = run_analysis("PageRank", "hubs", structure.find_hubs, HubsOptions(by="pagerank", top=_ROW_COUNT))
    tree = run_analysis("sibling groups", "siblings", siblings.grow_network_tree, NetworkTreeOptions())
    if tree and tree.value.get_groups().empty:
        tree = None
        runner.record_omission("sibling groups", "no words are similar enough")
    degree = summary and context.run_service(structure.find_hubs, HubsOptions(by="degree", top=_ROW_COUNT))
    remarks = [remark for result in (summary, fit, pagerank, tree) if result for remark in result.remarks]
    return NetworkResults(
        summary,
        fit,
        degree.value if degree else None,
        pagerank.value if pagerank else None,
        tree,
        caveats,
        [*dict.fromkeys(remarks)],
    )
