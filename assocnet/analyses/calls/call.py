"""A validated call of a command: its analysis, options, selection, table and figure."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from assocnet.analyses.calls.command import Command, raise_unknown_name
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.loading.contents import narrow_selection
from assocnet.analyses.registry import AnyAnalysis
from assocnet.analyses.result import Result
from assocnet.analyses.sources import GraphSource, Source, run_analysis
from assocnet.config.common import DEFAULT_CLOZE_STORE
from assocnet.config.declaration import get_declared_fields
from assocnet.config.figures import FigureOptions
from assocnet.config.options import Arguments, Field, split_assignments
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.cloze.context import ClozeContext
lazy from assocnet.analyses.disclosure import protect_selection
lazy from assocnet.analyses.snapshot import SnapshotManager
lazy from assocnet.config.settings_file import resolve_database_address
lazy from assocnet.core.selection import Selection
lazy from assocnet.core.tables import DataFrame


class Call:
    """A command with its arguments. Creating one raises InputError for any mistake that needs no data to find.

    `arguments` has the values as given, and `values` has them validated. Both are keyed like `Command.fields`.
    """

    def __init__(self, command: Command, arguments: Mapping[str, Any]) -> None:
        self.command = command
        given = {name.replace("-", "_"): value for name, value in arguments.items() if value is not None}
        for name in sorted(given.keys() - command.fields.keys()):
            raise_unknown_name(f"option of {command.name}", name, command.fields)
        # A flag that is off by default selects no mode when it is false.
        given = {name: value for name, value in given.items() if not value is command.fields[name].default is False}
        self.analysis: AnyAnalysis = command.select_mode(given)
        self.fields = command.get_mode_fields(self.analysis)
        self.arguments = {name: given[name] for name in self.fields if name in given}
        self.values = {name: self.fields[name].validate(value) for name, value in self.arguments.items()}
        self.options = self._create_options(self.analysis)
        self.conditions: dict[str, list[str]] = {}  # the values of one attribute are alternatives
        for name, value in split_assignments("where", self.values.get("where", ())):
            self.conditions.setdefault(name.lower(), []).append(value)
        # An analysis that writes a document can have options of the same names itself.
        figure_fields = {
            name: field for name, field in FigureOptions.get_fields().items() if name not in self.analysis.fields
        }
        self.figure_options = self._select_arguments(figure_fields)
        if self.figure_options and "plot" not in self.arguments:
            field = FigureOptions.get_fields()[next(iter(self.figure_options))]
            raise InputError(t"{OptionRef(field.command_name)} needs {OptionRef('plot')}.")

    @property
    def table_name(self) -> str:
        return self.values.get("show", "table").replace("-", "_")

    @property
    def reads_graph(self) -> bool:
        return self.analysis.traits.source in ("selection", "graph")

    @property
    def changes_data(self) -> bool:
        return self.analysis.traits.changes_data

    @property
    def figure_analysis(self) -> AnyAnalysis:
        """The analysis whose result has the figure."""
        return self.analysis

    def replace(self, **changes: object) -> Self:
        """Return the call with other arguments. None removes one."""
        return type(self)(self.command, self.arguments | changes)

    def get_keywords(self, analysis: AnyAnalysis) -> dict[str, Any]:
        """Return the arguments that `analysis` takes by their names in Python, with the command's own defaults."""
        defaults = {name: field.option.command_default for name, field in analysis.fields.items()}
        given = self._select_arguments(analysis.fields)
        return {name: value for name, value in defaults.items() if value is not None} | given

    def get_table_method(self) -> tuple[str, dict[str, Any]]:
        """Return the name of the result's method that gives the table, and its keywords."""
        name = {"name": self.table_name} if self.table_name != "table" else {}
        return "get_table", name | self._select_method_arguments(self.analysis.result_class.get_table)

    def get_plot_keywords(self) -> dict[str, Any]:
        """Return the keywords of the `plot` method that saves the figure."""
        return self._select_method_arguments(self.figure_analysis.result_class.plot) | self.figure_options

    @contextmanager
    def open_source(self, manager: SnapshotManager | None = None) -> Iterator[Source | None]:
        """Yield the data that the analysis runs on. A graph is that of `manager`, or else of the argument `db`."""
        if self.analysis.traits.source == "cloze":
            yield Source(ClozeContext(self.values.get("store", DEFAULT_CLOZE_STORE)))
        elif not self.reads_graph:
            yield None
        elif manager:
            yield self._select_respondents(manager)
        else:
            manager = SnapshotManager(resolve_database_address(self.values.get("db")))
            with manager.store:
                yield self._select_respondents(manager)

    def compute_result(self, source: Source | None, file_min_group: int | None = None) -> Result:
        """Run the analysis, and write its own file.

        With `file_min_group`, the disclosure control of files applies to the tables and sentences too.
        """
        if file_min_group is None or self.options.has_output_file or not isinstance(source, GraphSource):
            return run_analysis(self.analysis, self.options, source)

        def compute_for_file(context: AnalysisContext) -> Result:
            protect_selection(context, file_min_group)
            return self._call_for_file(context)

        result = source._read_build(
            lambda context: self.analysis.compute_result(context, self.options, compute_for_file), is_quiet=False
        )
        result._complete_result(source)
        return result

    def compute_page_result(self, source: Source | None) -> Result:
        """Run the analysis under the rules of the explorer's pages."""
        return self.compute_result(source)

    def get_figure_result(self, result: Result, source: Source | None) -> Result:
        """Return the result that has the figure. `source` must still be open."""
        return result

    def check_file_rules(self, min_group: int) -> None:
        """Raise InputError if the disclosure control of files can't be applied to this call."""
        if min_group and self.analysis.traits.lists_respondents:
            raise InputError(
                t"The rows of {self.command.name} are single people, so small groups can't be withheld from its file. "
                t"To write the file as it is, set {OptionRef('min_group', 0)} in its entry."
            )

    def get_table(self, result: Result) -> DataFrame:
        """Return the table that the arguments choose."""
        method_name, keywords = self.get_table_method()
        return getattr(result, method_name)(**keywords)

    def list_findings(self, result: Result) -> Sequence[str]:
        """Return the findings that belong with the chosen table."""
        return result._list_printed_findings(self.table_name, self.get_table_method()[1].get("word"))

    def save_figure(self, result: Result, source: Source | None, path: Path | None = None) -> None:
        """Save the figure as `path`, or else as the argument `plot`. `source` must still be open."""
        keywords = self.get_plot_keywords()
        keywords["path"] = path or keywords["path"]
        self.get_figure_result(result, source).plot(**keywords)

    def _call_for_file(self, context: AnalysisContext) -> Result:
        self.check_file_rules(context.file_min_group)
        return self.analysis.call_function(context.options, context)

    def _select_respondents(self, manager: SnapshotManager) -> GraphSource:
        graph = GraphSource(manager, Selection())
        if not self.conditions:
            return graph
        return GraphSource(manager, graph._read_build(lambda context: narrow_selection(context, self.conditions)))

    def _select_method_arguments(self, method: Callable[..., Any]) -> dict[str, Any]:
        return self._select_arguments(get_declared_fields(method))

    def _select_arguments(self, fields: Mapping[str, Field]) -> dict[str, Any]:
        return {
            name: self.arguments[field.command_name]
            for name, field in fields.items()
            if field.option.is_command_option and field.command_name in self.arguments
        }

    def _create_options(self, analysis: AnyAnalysis) -> Arguments:
        return analysis.model(**self.get_keywords(analysis))
