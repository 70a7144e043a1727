"""The parameters of a command, and the selection of its mode. Analyses that share a command are its modes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NoReturn, cast
lazy import difflib

from assocnet.analyses.registry import AnyAnalysis
from assocnet.analyses.result import Result
from assocnet.config.common import DEFAULT_CLOZE_STORE, ClozeFile, Database
from assocnet.config.declaration import get_declared_fields, split_sections
from assocnet.config.figures import FigureOptions
from assocnet.config.options import REQUIRED, Field, Option, as_list, create_field
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.messages import Message, OptionRef


def _format_conditions(value: object) -> object:
    """Convert `{"party": ["a", "b"]}` to `["party=a", "party=b"]`."""
    if not isinstance(value, Mapping):
        return value
    return [f"{name}={item}" for name, items in value.items() for item in as_list(items)]


type Conditions = Annotated[
    Iterable[str],
    Option("Select answers: gender=female, age=18..25, position=1.", parse=_format_conditions, metavar="NAME=VALUE"),
]


class Command:
    """The analyses of one command name. Its fields are keyed by their names on the command line, with `_` for `-`."""

    def __init__(self, name: str, analyses: list[AnyAnalysis]) -> None:
        self.name = name
        self.analyses = analyses

    @property
    def description(self) -> str:
        return "\n\n".join(split_sections(item.docstring)[""] for item in self.analyses if not item.traits.switch)

    @property
    def examples(self) -> list[Mapping[str, object]]:
        return [example for analysis in self.analyses for example in analysis.traits.examples]

    @cached_property
    def fields(self) -> dict[str, Field]:
        """The parameters of all modes. One is required only if every mode requires it."""
        required_names = set.intersection(*map(_list_required_names, self.analyses))
        own_fields = [field for analysis in self.analyses for field in self._iterate_own_fields(analysis)]
        source_fields = [field for analysis in self.analyses for field in _iterate_source_fields(analysis)]
        return {
            name: field._replace(default=None) if field.default is REQUIRED and name not in required_names else field
            for name, field in _index_fields(own_fields + source_fields).items()
        }

    def get_mode_fields(self, analysis: AnyAnalysis) -> dict[str, Field]:
        """Return the parameters of one mode: of the analysis, its tables, its figure and its data."""
        return _index_fields([*self._iterate_own_fields(analysis), *_iterate_source_fields(analysis)])

    def find_field(self, name: str) -> Field | None:
        """Return a field by its name on the command line, or else in Python."""
        return self.fields.get(name) or next((field for field in self.fields.values() if field.name == name), None)

    def select_mode(self, names: Collection[str]) -> AnyAnalysis:
        """Return the mode that requires most of the given arguments. Raise InputError for one that it does not take."""
        names = set(names)
        required = {analysis: _list_required_names(analysis) for analysis in self.analyses}
        candidates = [item for item in self.analyses if required[item] <= names and item.traits.is_selected(names)]
        if not candidates:
            alternatives = (_join_options(required_names - names) for required_names in required.values())
            raise InputError(t"Give {Message.join(alternatives, ', or ')}.")
        analysis = max(candidates, key=lambda item: (len(required[item]), item.traits.source is None))
        if required[analysis] and analysis.traits.source is None:
            names.discard("db")
        # An error names a more specific argument before `db`.
        for name in sorted(names - self.get_mode_fields(analysis).keys(), key=lambda name: (name == "db", name)):
            other = next(item for item in self.analyses if name in self.get_mode_fields(item))
            if conflicts := required[analysis] - required[other]:
                raise_conflict(name, _join_options(conflicts))
            if missing_names := required[other] - names:
                raise InputError(t"{OptionRef(name)} needs {_join_options(missing_names)}.")
            raise_conflict(name, _join_options(names - {name}))
        return analysis

    def _iterate_own_fields(self, analysis: AnyAnalysis) -> Iterator[Field]:
        if switch := analysis.traits.switch:
            yield Field(switch, bool, False, False, False, Option(split_sections(analysis.docstring)[""]))
        yield from analysis.fields.values()
        yield from iterate_result_fields(analysis)


def iterate_result_fields(analysis: AnyAnalysis) -> Iterator[Field]:
    """Yield the options of the tables and of the figure of an analysis's result."""
    result_class = analysis.result_class
    if len(names := [name.replace("_", "-") for name in result_class.list_tables()]) > 1:
        option = Option("The table to show.", parse=lambda name: str(name).replace("_", "-"))
        yield Field("show", cast(Any, Literal)[*names], False, False, names[0], option)
    yield from get_declared_fields(result_class.get_table).values()
    if result_class._draw_figure is not Result._draw_figure:
        plot_names = ("plot", "min_group") if analysis.traits.source == "selection" else ("plot",)
        yield from (item for item in get_declared_fields(result_class.plot).values() if item.command_name in plot_names)
        yield from FigureOptions.get_fields().values()


def raise_conflict(name: str, mode: str | Message) -> NoReturn:
    """Raise InputError for a given argument that has no effect in this mode of the command."""
    raise InputError(t"{OptionRef(name)} can't be used with {mode}. Leave one of them out.")


def raise_unknown_name(kind: str, name: str, valid_names: Collection[str]) -> NoReturn:
    """Raise InputError with the nearest of `valid_names`, or with all if none is near."""
    if matches := difflib.get_close_matches(name.lower(), valid_names, n=1):
        raise InputError(f"Unknown {kind} {name!r}. Did you mean {matches[0]!r}?")
    raise UnknownNameError(kind, name, valid_names)


def _iterate_source_fields(analysis: AnyAnalysis) -> Iterator[Field]:
    if analysis.traits.source == "cloze":
        yield create_field("store", ClozeFile, DEFAULT_CLOZE_STORE)
    elif analysis.traits.source:
        yield create_field("db", Database, None)
    if analysis.traits.source == "selection":
        yield create_field("where", Conditions, ())


def _index_fields(fields: Iterable[Field]) -> dict[str, Field]:
    """If several fields have one name, the first applies."""
    fields_by_name: dict[str, Field] = {}
    for field in fields:
        if field.option.is_command_option:
            fields_by_name.setdefault(field.command_name, field)
    return fields_by_name


def _list_required_names(analysis: AnyAnalysis) -> set[str]:
    names = {field.command_name for field in analysis.fields.values() if field.default is REQUIRED}
    return names | set(filter(None, [analysis.traits.switch]))


def _join_options(names: Iterable[str]) -> Message:
    return Message.join((t"{OptionRef(name)}" for name in sorted(names)), " and ")
