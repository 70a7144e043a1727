"""The report's sections on the analyses that the settings file records. They replace equal standard sections."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.groups.compare import Comparison
from assocnet.analyses.report.groups import omit_revealing_size
from assocnet.analyses.report.runner import ReportRunner
from assocnet.analyses.report.sections import create_figures, create_section, tabulate_result
from assocnet.analyses.result import Result
from assocnet.output.document_model import Article, Block, Figure, Paragraph, Section, Table


class RecordedAnalysis(NamedTuple):
    """The result of an entry, computed under the rules of files."""

    title: str
    command: str
    result: Result
    table_name: str
    table: pd.DataFrame
    figure_result: Result
    figure_options: Mapping[str, Any]


class OmittedAnalysis(NamedTuple):
    """An entry that the report can't show."""

    title: str
    reason: str


type RecordedAnalyses = Sequence[RecordedAnalysis | OmittedAnalysis]

_analyses: ContextVar[RecordedAnalyses] = ContextVar("recorded_analyses", default=())
_block_key: ContextVar[object] = ContextVar("block_key", default=None)


@contextmanager
def include_recorded_analyses(analyses: RecordedAnalyses) -> Iterator[None]:
    """Add `analyses` to each report that this thread creates within the block."""
    with _analyses.set(analyses), _block_key.set(object()):
        yield


def get_article(context: AnalysisContext, create: Callable[[AnalysisContext], Article]) -> Article:
    """Call `create`, but only once for the files of one report within a block of `include_recorded_analyses`."""
    if (block_key := _block_key.get()) is None:
        return create(context)
    options = {name: value for name, value in vars(context.options).items() if name != "path"}
    return context.get_cached(("article", block_key, repr(options)), lambda: create(context))


def add_recorded_sections(runner: ReportRunner, sections: list[Section]) -> list[Section]:
    """Return the sections of the recorded analyses, followed by what remains of the standard `sections`."""
    root = Section("", [*sections])
    recorded_sections = []
    headlines = []
    for analysis in _analyses.get():
        if isinstance(analysis, OmittedAnalysis):
            runner.record_omission(f"“{analysis.title}”", analysis.reason)
            continue
        recorded_sections.append(section := _create_recorded_section(runner, analysis, root))
        headline = next(iter(analysis.result.findings), "The table has the values.")
        headlines.append(Paragraph(headline, lead=f"{analysis.title}.", target=section))
    remaining_sections = set(_iterate_sections(root))
    runner.summary[:] = headlines + [
        paragraph
        for paragraph in runner.summary
        if not isinstance(paragraph.target, Section) or paragraph.target in remaining_sections
    ]
    return recorded_sections + [section for section in sections if section in remaining_sections]


def _create_recorded_section(runner: ReportRunner, analysis: RecordedAnalysis, root: Section) -> Section:
    """Return the section of `analysis`, and remove its duplicates from `root`."""
    result = analysis.result
    tables: list[Table] = []
    if duplicate := next((item for item in _iterate_sections(root) if _has_findings(item, result)), None):
        tables += [block for block in duplicate.blocks if isinstance(block, Table)]
        _remove_blocks(root, {duplicate})
    if not tables or analysis.table_name != "table":
        tables += tabulate_result(analysis.title, result, analysis.table_name, analysis.table)
    notes = omit_revealing_size(result, result.notes) if isinstance(result, Comparison) else None
    section = create_section(analysis.title, result, None, tables, notes=notes)
    for figure in create_figures(analysis.figure_result, runner.figure_options | dict(analysis.figure_options)):
        _remove_blocks(root, set(_find_figure_duplicates(root, figure, result)))
        section.blocks.insert(bool(result.findings), figure)  # after the headline
    topics = [topic for topic, texts in runner.methods.items() if result.methods in texts.values()]
    if methods := result.methods and (f"See “{topics[0]}” in the report’s methods." if topics else result.methods):
        section.blocks.append(Paragraph(methods, lead="Methods."))
    runner.section_methods.append(result.methods)
    runner.commands.add(analysis.command)
    return section


def _iterate_sections(parent: Section) -> Iterator[Section]:
    for block in parent.blocks:
        if isinstance(block, Section):
            yield block
            yield from _iterate_sections(block)


def _has_findings(section: Section, result: Result) -> bool:
    texts = {block.text for block in section.blocks if isinstance(block, Paragraph)}
    has_subsections = any(isinstance(block, Section) for block in section.blocks)
    return bool(result.findings) and texts.issuperset(result.findings) and not has_subsections


def _find_figure_duplicates(root: Section, figure: Figure, result: Result) -> Iterator[Block]:
    """Yield each paragraph that has the first findings of `result` and links to a like figure, and that figure."""
    for section in _iterate_sections(root):
        for block in section.blocks:
            match block:
                case Paragraph(text=text, target=Figure(caption=figure.caption) as target):
                    if " ".join(result.findings).startswith(text):
                        yield from (block, target)


def _remove_blocks(parent: Section, blocks: set[Block]) -> None:
    """Remove `blocks` at any depth, and each section of which only notes remain."""
    remaining_blocks: list[Block] = []
    for block in parent.blocks:
        if isinstance(block, Section):
            _remove_blocks(block, blocks)
            if all(isinstance(item, Paragraph) and item.kind == "note" for item in block.blocks):
                continue
        if block not in blocks:
            remaining_blocks.append(block)
    parent.blocks = remaining_blocks
