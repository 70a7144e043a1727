"""The commands for bleaching, profiling and the distributional thesaurus."""

from contextlib import ExitStack
from typing import Any

import click

import assocnet
from assocnet.cli.commands import PLOT, WHERE, add_command, check_unused, get_optional_field, open_network
from assocnet.config.common import DatabaseOptions
from assocnet.config.profiling import BleachOptions, ProfileRespondentsOptions, ProfileTextsOptions
from assocnet.config.thesaurus import ThesaurusOptions
from assocnet.core.errors import InputError
from assocnet.core.files import expand_single_pattern
lazy from assocnet.loaders.formats.files import read_text


@add_command("bleach", BleachOptions, click.Option(["--file"], metavar="FILE", help="A file with a text on each line."))
def run_bleach(texts: tuple[str, ...] = (), file: str | None = None) -> Any:
    """Show the six views of each token.

    \b
    assocnet bleach 'Doritos for lunch! :)'
    """
    if bool(texts) == bool(file):
        raise InputError("Give some text, or --file.")
    return assocnet.bleach(read_text(expand_single_pattern(file)).splitlines() if file else texts)


@add_command(
    "profile",
    click.Argument(["files"], nargs=-1),
    get_optional_field(ProfileRespondentsOptions, "by"),
    ProfileRespondentsOptions,
    ProfileTextsOptions,
    click.Option(
        ["--show"],
        type=click.Choice(["table", "features", "views", "ngrams"]),
        default="table",
        show_default=True,
        help="The table to print.",
    ),
    PLOT,
    DatabaseOptions,
    WHERE,
)
def run_profile(show: str, files: tuple[str, ...] = (), plot: str | None = None, **arguments: Any) -> Any:
    """How well words, and their form alone, predict who wrote them.

    \b
    assocnet profile english.jsonl french.jsonl --label gender
    assocnet profile --by gender
    """
    if bool(files) == ("by" in arguments):
        raise InputError("Give files of texts, or --by for the graph's respondents.")
    with ExitStack() as stack:  # saving the figure reads the graph
        if files:
            check_unused(arguments, ProfileTextsOptions.get_fields(), "files")
            profile = assocnet.profile(files, **arguments)
        else:
            check_unused(arguments, [*ProfileRespondentsOptions.get_fields(), "db", "where"], "--by")
            profile = stack.enter_context(open_network(arguments)).profile(**arguments)
        if plot:
            profile.plot(plot)
    return getattr(profile, show)


@add_command("thesaurus", ThesaurusOptions)
def run_thesaurus(**arguments: Any) -> Any:
    """Write every word's exact neighbours to .csv or .parquet. Run it again to resume.

    \b
    assocnet thesaurus triples.parquet --corpus books.txt --lemmas --language ru
    """
    return assocnet.thesaurus(**arguments)
