"""The report's sections on the network as a whole."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from assocnet.analyses.answers.norms import find_strength_unit
from assocnet.analyses.network.hubs import find_hubs
from assocnet.analyses.network.powerlaw import fit_degrees
from assocnet.analyses.network.sibling_tree import grow_sibling_tree
from assocnet.analyses.network.summary import summarize_network
from assocnet.analyses.report.runner import ReportRunner
from assocnet.analyses.report.sections import (
    MAX_ROWS,
    Column,
    create_notes,
    create_section,
    create_table,
    format_intervals,
    format_shares,
)
from assocnet.analyses.result import Result
from assocnet.analyses.sufficiency import find_insufficiency, is_allowed_by_build
from assocnet.analytics.sufficiency import NetworkMeasure
from assocnet.core.numbers.formatting import format_share
from assocnet.output.document_model import Paragraph, Section, Table

_WAIVER = "The minimum number of stimuli was waived, so these results may be artefacts."
_MAX_GROUP_WORDS = 15
_MAX_EXACT_PATH_WORDS = 100_000  # the time for exact path lengths grows with the square of the words
_PATH_SOURCE_COUNT = 4096


def create_pair_section(runner: ReportRunner, norms: Result) -> Section:
    """Return the section on the strongest associations of a study with many stimuli."""
    table = norms.table[norms.table["count"] > 1].nlargest(MAX_ROWS, "low")
    has_own_share = "respondent_share" in table and not table["respondent_share"].equals(table["forward"])
    table = table.assign(
        forward=format_shares(table["forward"]),
        interval=format_intervals(table, format_share),
        respondent_share=format_shares(table["respondent_share"]) if has_own_share else None,
    )
    unit = find_strength_unit(runner.context)[1]
    columns = {
        "stimulus": Column("Stimulus"),
        "reaction": Column("Reaction"),
        "count": Column("Count", "how often the stimulus evoked the reaction"),
        "forward": Column("Forward strength", f"that count as a share of the {unit}", True),
        "interval": Column("95% CI", "its confidence interval, whose lower end orders the rows", True),
        "respondent_share": Column("People", "the share of the people who gave the reaction", True),
    }
    tables = [create_table("The strongest associations", table, columns)] if len(table) else []
    section = create_section("The strongest associations", norms, None, tables)
    runner.summary.append(Paragraph(norms.findings[-1], lead="Associations.", target=section))
    runner.record_methods("norms", "Frequencies", "", norms.methods)
    return section


def create_network_sections(runner: ReportRunner, has_few_stimuli: bool) -> list[Section]:
    """Return one section with a subsection for each analysis that fits, or none."""
    context, is_forced = runner.context, runner.options.allow_few_stimuli
    notes = []
    parts = []

    def run_analysis[R](name: str, measure: NetworkMeasure, analysis: Callable[..., R], **keywords: object) -> R | None:
        reason = find_insufficiency(context, measure)
        if reason and not is_forced and not is_allowed_by_build(context, measure):
            runner.record_omission(name, "there are too few stimuli" if has_few_stimuli else reason)
            return None
        result = runner.try_analysis(name, analysis, allow_few_stimuli=is_forced, **keywords)
        if result and reason:
            notes.append(_WAIVER)
        return result

    def add_part(command: str, title: str, result: Result, tables: list[Table], figure_options: Any = None) -> None:
        part = create_section(title, result, figure_options, tables, notes=())  # the shared notes come first
        notes.extend(result.notes)
        parts.append(part)
        findings = result.findings[: 2 if command == "network" else 1]
        runner.summary.append(
            Paragraph(" ".join([*findings, *[_WAIVER] * (_WAIVER in notes)]), lead=f"{title}.", target=part)
        )
        runner.record_methods(command, "Network", title.lower(), result.methods)

    sources = _PATH_SOURCE_COUNT if context.get_counts().get_sizes()["words"] > _MAX_EXACT_PATH_WORDS else None
    if summary := run_analysis("network structure", "network", summarize_network, undirected=True, sources=sources):
        add_part("network", "Structure", summary, [])
    degree = "total" if context.is_undirected else "in"
    if fit := run_analysis("the power-law fit", "powerlaw", fit_degrees, degree=degree):
        add_part("powerlaw", f"{fit.quantity.capitalize()} distribution", fit, [], runner.figure_options)
        meaning = "words that it is linked to" if context.is_undirected else "stimuli that evoked it"
        parts[-1].blocks.insert(0, Paragraph(f"A word’s {fit.quantity} is the number of different {meaning}."))
    hubs = {
        "degree": find_hubs(context, top=MAX_ROWS) if summary else None,
        "PageRank": run_analysis("PageRank", "hubs", find_hubs, by="pagerank", top=MAX_ROWS),
    }
    if results := {name: result for name, result in hubs.items() if result}:
        add_part("hubs", "Hubs", next(iter(results.values())), [_tabulate_hubs(results)])
        runner.record_methods("hubs", "Network", "hubs", " ".join(result.methods for result in results.values()))
    tree = run_analysis("sibling groups", "siblings", grow_sibling_tree)
    if tree and (groups := tree.groups()).empty:
        runner.record_omission("sibling groups", "no words are similar enough")
    elif tree:
        add_part("siblings", "Sibling groups", tree, [_tabulate_siblings(groups)], runner.figure_options)
    return [Section("The network", [*create_notes(notes), *parts])] if parts else []


def _tabulate_hubs(results: dict[str, Result]) -> Table:
    meanings = {
        "degree": "the number of different words that a word is linked to",
        "PageRank": "the share of time that a random walk along the associations spends at a word",
    }
    data: dict[str, pd.Series] = {}
    columns: dict[str, Column] = {}
    for name, result in results.items():
        data |= {f"by {name}": result.table["word"], name: result.table["score"]}
        columns |= {f"by {name}": Column(f"By {name}"), name: Column(name[0].upper() + name[1:], meanings[name])}
    return create_table("The most central words", pd.DataFrame(data), columns)


def _tabulate_siblings(groups: pd.DataFrame) -> Table:
    def list_words(words: str | list[str]) -> str:
        words = words.split(", ") if isinstance(words, str) else words
        return ", ".join([*words[:_MAX_GROUP_WORDS], *["…"] * (len(words) > _MAX_GROUP_WORDS)])

    table = groups.head(MAX_ROWS)
    columns = {
        "size": Column("Size", "the number of words in the group"),
        "cohesion": Column("Cohesion", "their mean similarity, which is 1 if their associations are the same"),
        "words": Column("Words"),
    }
    return create_table("The largest sibling groups", table.assign(words=table["words"].map(list_words)), columns)
