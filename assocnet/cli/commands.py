"""Derive Click commands from option models."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_origin, override

import click

import assocnet
from assocnet.cli.application import COMMAND_KEY, main
from assocnet.config.common import DatabaseOptions, PlotOptions, SelectionPlotOptions
from assocnet.config.options import REQUIRED, Field, Options
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.output.terminal import FORMATS, print_table

type Callback = Callable[..., Any]
type ParameterSource = type[Options] | Field | click.Parameter

_METAVARS = {int: "N", float: "NUMBER", Path: "FILE"}

WHERE = click.Option(
    ["--where"], multiple=True, metavar="NAME=VALUE", help="Select answers: gender=female, age=18..25, position=1."
)
PLOT = PlotOptions.get_fields()["path"]._replace(name="plot")
PLOT_MIN_GROUP = SelectionPlotOptions.get_fields()["min_group"]
_FORMAT = click.Option(
    ["--format", "output_format"], type=click.Choice(FORMATS), default="table", show_default=True, help="Output format."
)


class DerivedCommand(click.Command):
    """A command whose parameters are created on first use, which keeps start-up fast.

    The callback receives only the arguments that were given. The library applies the defaults.
    """

    def __init__(self, name: str, sources: Iterable[ParameterSource], callback: Callback, prints_table: bool) -> None:
        super().__init__(name, callback=callback, help=callback.__doc__)
        self._sources = [*sources, _FORMAT] if prints_table else list(sources)
        del self.params

    @functools.cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        """If several sources declare a name, the first applies."""
        parameters: dict[str | None, click.Parameter] = {}
        for source in self._sources:
            for item in source.get_fields().values() if isinstance(source, type) else [source]:
                parameter = create_parameter(item) if isinstance(item, Field) else item
                parameters.setdefault(parameter.name, parameter)
        return list(parameters.values())

    @override
    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        """Reject a single-valued option that is given twice. Click would use the last value."""
        context.meta[COMMAND_KEY] = self
        occurrences = self.make_parser(context).parse_args(list(args))[2]
        for parameter, count in Counter(occurrences).items():
            is_switch = isinstance(parameter, click.Option) and parameter.is_flag and not parameter.secondary_opts
            if count > 1 and not parameter.multiple and not is_switch:
                flags = " / ".join(parameter.opts + parameter.secondary_opts)
                raise InputError(f"{flags} takes one value, but was given {count} times.")
        return super().parse_args(context, args)

    @override
    def invoke(self, context: click.Context) -> None:
        assert self.callback is not None
        arguments = {name: value for name, value in context.params.items() if value not in (None, ())}
        output_format = arguments.pop("output_format", None)
        table = self.callback(**arguments)
        if output_format:
            print_table(table, output_format)


def create_parameter(field: Field) -> click.Parameter:
    """Return the Click argument or option for a field. Its value is None, or empty, unless it is given."""
    option = field.option
    is_required = field.default is REQUIRED
    if option.is_positional:
        metavar = (
            ("FILE" if is_required else "[FILE]") if field.value_type is Path and not field.is_repeatable else None
        )
        return click.Argument(
            [field.name], nargs=-1 if field.is_repeatable else 1, required=is_required, metavar=metavar
        )
    flag = (option.command_name or field.name).replace("_", "-")
    default_text = option.command_default or field.default_text
    help_text = f"{option.help}  [default: {default_text}]" if default_text else option.help
    if field.value_type is bool:
        is_negatable = field.default is not False or option.is_negatable
        declaration = f"--{flag}/--no-{flag}" if is_negatable else f"--{flag}"
        return click.Option([declaration, field.name], is_flag=True, default=None, help=help_text)
    value_type = field.value_type if field.value_type in (int, float) and not option.parse else str
    return click.Option(
        [f"--{flag}", field.name],
        type=value_type,
        multiple=field.is_repeatable or get_origin(field.value_type) is dict,
        required=is_required,
        default=option.command_default,
        metavar=f"[{'|'.join(field.choices)}]" if field.choices else option.metavar or _METAVARS.get(field.value_type),
        help=help_text,
    )


def get_optional_field(model: type[Options], name: str, new_name: str | None = None) -> Field:
    """Return a required field as an optional one, for a command that needs it in only one of its modes."""
    return model.get_fields()[name]._replace(name=new_name or name, default=None)


def add_command(
    name: str, *sources: ParameterSource, group: click.Group = main, prints_table: bool = True
) -> Callable[[Callback], Callback]:
    """Register a function as a command. The table that it returns is printed."""

    def register(callback: Callback) -> Callback:
        group.add_command(DerivedCommand(name, sources, callback, prints_table))
        return callback

    return register


def add_analysis(name: str, *sources: ParameterSource, group: click.Group = main) -> Callable[[Callback], Callback]:
    """Like `add_command`, with --db and --where. The function's first argument is the selected network."""

    def register(callback: Callback) -> Callback:
        @functools.wraps(callback)
        def run_on_network(**arguments: Any) -> Any:
            with open_network(arguments) as network:
                return callback(network, **arguments)

        return add_command(name, *sources, DatabaseOptions, WHERE, group=group)(run_on_network)

    return register


@contextmanager
def open_network(arguments: dict[str, Any]) -> Iterator[assocnet.Network]:
    """Pop `db` and `where` from `arguments`, and yield that selection. Values of one attribute are alternatives."""
    conditions: dict[str, list[str]] = {}
    for name, value in parse_assignments("--where", arguments.pop("where", ())):
        conditions.setdefault(name.lower(), []).append(value)
    with assocnet.open(arguments.pop("db", None)) as network:
        yield network.where(**conditions) if conditions else network


def parse_assignments(flag: str, items: Iterable[str]) -> list[tuple[str, str]]:
    """Split each `NAME=VALUE` at its first equals sign."""
    assignments = []
    for item in items:
        name, separator, value = item.partition("=")
        if not separator:
            raise InputError(f"{flag} takes NAME=VALUE, not {item!r}.")
        assignments.append((name.strip(), value))
    return assignments


def check_unused(arguments: Mapping[str, Any], used_names: Collection[str], mode: str) -> None:
    """Raise InputError for a given argument that has no effect in this mode of the command."""
    for name in arguments:
        if name not in used_names:
            raise InputError(t"{OptionRef(name)} can't be used with {mode}. Leave one of them out.")
