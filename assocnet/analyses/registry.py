"""The declaration of an analysis. Its command, its method and its documentation are derived from it."""

import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from typing import Any, Concatenate, Literal, NamedTuple, override

from assocnet.analyses.context import Context
from assocnet.analyses.docstrings import format_columns, list_cited_references
from assocnet.analyses.result import Result
from assocnet.config.declaration import Declaration, join_sections, split_sections
from assocnet.config.options import Arguments

type DirectionRule = Literal["required", "ignored", "unchecked"]


class Task(StrEnum):
    """The headings of the command list. README.md and zensical.toml group the manual's pages under the same ones."""

    LOAD = "Load a study"
    ANSWERS = "Describe the answers"
    FEW_STIMULI = "Analyse a few stimuli"
    NETWORK = "Analyse a network"
    SIMILARITY = "Find similar words"
    GROUPS = "Compare groups"
    EXPERIMENT = "Design an experiment"
    PUBLISH = "Explore and publish"
    SERVER = "Run on a server"


class Advice(NamedTuple):
    """When `inspect`, the report and the explorer suggest an analysis, and for what. The lowest `rank` is first."""

    rank: int
    purpose: str
    fits_study: Callable[[Any], bool] = lambda study: (
        True
    )  # takes a `guidance.StudyDesign` whose pairs have a direction
    fits_undirected: bool = False


class Suggestion(NamedTuple):
    """A call that a page offers ready to run. With `for_each`, there is one for each value of that option."""

    title: str  # a format string, which can name the arguments
    arguments: Mapping[str, object] = {}
    for_each: str | None = None
    needs: Sequence[str] = ()  # in addition to those of the analysis
    rank: int | None = None  # by default that of the analysis's advice


class Traits(NamedTuple):
    """What a signature can't say about an analysis. Each field is a keyword of `register_analysis`."""

    command: str | None = None  # analyses that share one are told apart by their required options
    task: Task | None = None
    examples: Sequence[Mapping[str, object]] = ()  # arguments of the command, for its help
    advice: Sequence[Advice] = ()  # the first that fits applies
    # "selection" is a graph that the command can narrow to some respondents, and "graph" is a whole one.
    source: Literal["selection", "graph", "cloze"] | None = "selection"
    # For pairs without a direction, the analysis is refused, counts each link both ways, or does its own checks.
    direction: DirectionRule | Callable[[Any, Arguments], DirectionRule] = "required"  # takes the snapshot
    changes_data: bool = False  # of the graph or the cloze store, so that `run` can't repeat it
    lists_respondents: bool = False  # its rows are single people, so `run` writes them only with a `min_group` of 0
    switch: str | None = None  # the flag that selects this analysis of its command
    is_selected: Callable[[Collection[str]], bool] = lambda names: (
        True
    )  # takes the names of the command's given options
    title: str | None = None  # of its page; by default the command's name
    needs: Sequence[str] = ()  # what a study must have: keys of `applicability.NEEDS`
    main_options: Sequence[str] = ()  # shown unfolded, besides the required and the positional ones
    initial_arguments: Mapping[str, object] = {}  # of its form; `...` is the study's first name of the option's kind
    suggestions: Sequence[Suggestion] = ()
    file_formats: Sequence[str] = ()  # of its own file, if the option has no `extensions`

    @property
    def rank(self) -> float:
        return self.advice[0].rank if self.advice else float("inf")


class Analysis[C: Context, **P, R: Result](Declaration):
    """A function from a context and options to a result. Another analysis calls it with its own context."""

    def __init__(self, function: Callable[Concatenate[C, P], R], traits: Traits) -> None:
        super().__init__(function, has_receiver=True)
        self.function = function  # shares the caller's context, and so its record of exclusions
        self.traits = traits

    @property
    def result_class(self) -> type[R]:
        return self.signature.return_annotation

    def __call__(self, context: C, /, *values: P.args, **keywords: P.kwargs) -> R:
        return self.compute_result(context, self.bind_arguments(self.name, values, keywords))

    def compute_result(self, parent: C, options: Arguments, compute: Callable[[C], R] | None = None) -> R:
        """Call the function, or `compute`, in a new context. Unset options are taken from the build's settings."""
        context = parent.create_child(options.with_build_settings(parent.settings), self.traits.direction)
        result = compute(context) if compute else self.call_function(context.options, context)
        parent.record_child(context)
        return result._record_context(context, self.docstring)

    @override
    def format_docstring(self, return_type: str) -> str:
        """Add the types of the result and the error, each column's description, and the cited works."""
        sections = split_sections(super().format_docstring(return_type))
        sections |= {
            "Returns": return_type,
            "Raises": textwrap.indent(sections.get("Raises", ""), "    ").replace("    ", "InputError\n    ", 1),
            "Columns": format_columns(self.docstring, self.result_class.__doc__ or ""),
            "References": "\n\n".join(map(str, list_cited_references(sections.get("Notes", "")))),
        }
        titles = ("", "Parameters", "Returns", "Columns", "Raises", "Notes", "Examples", "References")
        return join_sections({title: sections.get(title, "") for title in titles})


type AnyAnalysis = Analysis[Any, ..., Any]

ANALYSES: dict[str, AnyAnalysis] = {}  # by function name; importing `assocnet.api` modules fills it


class register_analysis:
    """Register a function as an analysis. The arguments are the fields of `Traits`."""

    def __init__(self, command: str | None = None, task: Task | None = None, **traits: Any) -> None:
        self._traits = Traits(command, task, **traits)

    def __call__[C: Context, **P, R: Result](self, function: Callable[Concatenate[C, P], R]) -> Analysis[C, P, R]:
        ANALYSES[function.__name__] = analysis = Analysis(function, self._traits)
        return analysis
