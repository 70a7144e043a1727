"""The commands that make a graph."""

from collections.abc import Iterable, Iterator
from typing import Any
lazy import logging
lazy import shlex

import click

import assocnet
from assocnet.analyses.registry import Task
from assocnet.cli.commands import Callback, add_command, list_fields
from assocnet.config.options import Field
from assocnet.core.messages import format_section
lazy from assocnet.analyses.context import AnalysisContext
lazy from assocnet.analyses.screens.overview import has_few_themed_stimuli
lazy from assocnet.config.build import BuildSettings
lazy from assocnet.config.reading import ReadOptions
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.loaders.collected.columns import FINISHED_COLUMN
lazy from assocnet.loaders.preview import describe_sizes, format_reading


def _list_reading_fields(function: Callback) -> list[Field]:
    return [*list_fields(function), BuildSettings.get_fields()["dataset"], *list_fields(ReadOptions)]


@add_command("demo", Task.LOAD, lambda: list_fields(assocnet.demo))
def run_demo(**arguments: Any) -> Any:
    """Build the bundled simulated study, and show what it found."""
    logging.getLogger("assocnet").setLevel(logging.WARNING)  # omit the build's summary and its hints about options
    with assocnet.demo(**arguments) as network:
        return _summarize_demo(network)


@add_command("inspect", Task.LOAD, lambda: _list_reading_fields(assocnet.inspect))
def run_inspect(files: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Show how files would be read and cleaned, without building.

    \b
    assocnet inspect export.xlsx --wide '*'
    """
    return assocnet.inspect(files, **arguments)


run_inspect.format_text = lambda table: format_reading(table) if "item" in table else None


@add_command("init", Task.LOAD, lambda: _list_reading_fields(assocnet.init))
def run_init(files: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Write a commented assocnet.toml that reads these files with these options.

    \b
    assocnet init 'answers/*.csv' --language ru && assocnet build
    """
    return [{"file": str(assocnet.init(files, **arguments))}]


@add_command("build", Task.LOAD, lambda: list_fields(assocnet.build, BuildSettings))
def run_build(files: tuple[str, ...] = (), **arguments: Any) -> Any:
    """Read stimulus-reaction pairs, analyse them, and publish the graph.

    \b
    assocnet build answers.csv --slices gender --slices specialization
    assocnet build --dataset usf='usf/*' --dataset eat=eat/EAT.csv.gz
    """
    with assocnet.build(files, **arguments) as network:
        status = network.status()
        if click.get_current_context().params["output_format"] == "table":  # no other format prints them
            status.attrs["next_steps"] = _list_next_steps(network, arguments.get("db"))
        return status


def _list_next_steps(network: assocnet.Network, db: str | None) -> dict[str, str]:
    """Return a few commands that fit the graph, with their purposes. A large study's answers are not read for this."""

    def list_steps(context: AnalysisContext) -> dict[str, str]:
        if not context.snapshot.build["answers"]:
            return {}
        steps = {"report report.html": "writes the findings, figures and methods"}
        steps["explore"] = "shows the study in your browser"
        if has_few_themed_stimuli(context):
            steps["themes --show summary"] = "groups each stimulus's reactions by meaning"
        if attribute := next((name for name in context.snapshot.attribute_types if name != FINISHED_COLUMN), None):
            steps[f"compare --by {shlex.quote(attribute)}"] = "tests whether the answers differ between people"
        return steps

    suffix = f" --db {shlex.quote(network._manager.store.address)}" if db else ""
    return {f"assocnet {command}{suffix}": purpose for command, purpose in network._read_build(list_steps).items()}


def _describe_build(status: DataFrame) -> Iterator[str]:
    yield f"The graph holds {describe_sizes(status.astype(object).where(status.notna(), None).iloc[0].to_dict())}"
    yield from format_section("Next", [*status.attrs["next_steps"].items()])


run_build.format_text = _describe_build


@add_command("schedule", Task.SERVER, lambda: list_fields(assocnet.schedule), prints_table=False)
def run_schedule(**arguments: Any) -> None:
    """Build at the times of a cron expression, until stopped.

    \b
    assocnet schedule '0 3 * * *'
    """
    assocnet.schedule(**arguments)


def _summarize_demo(network: assocnet.Network) -> list[dict[str, str]]:
    """Return rows of a `command` to try, and a summary of its `result`."""
    size = network.status().iloc[0]
    fit = network.query("degree_fits").set_index("degree").loc["in"]
    results = {
        "demo": "This study is simulated: no person gave these answers.",
        "status": f"{size.answers:,} simulated answers, {size.respondents} respondents, {size.stimuli} stimuli",
        "norms doctor": _join_words(network.norms("doctor")["reaction"]),
        "hubs": _join_words(network.hubs()["word"]),
        "powerlaw": f"alpha {fit.alpha:.2f}. {fit.verdict.split('. ')[0]}.",
        "siblings trout": _join_words(network.siblings("trout")["word"]),
        "neighbours doctor": _join_words(network.neighbours("doctor")["word"]),
    }
    for gender in ("female", "male"):
        reactions = network.where(gender=gender).norms("evening")["reaction"]
        results[f"norms evening --where gender={gender}"] = _join_words(reactions)
    for specialization in ("medicine", "engineering"):
        neighbours = network.where(specialization=specialization).neighbours("cell")["word"]
        results[f"neighbours cell --where specialization={specialization}"] = _join_words(neighbours)
    tests = network.compare("gender", permutations=9999)
    results["compare --by gender"] = (
        f"differ at q ≤ .05: {_join_words(tests.loc[tests['q_value'] <= 0.05, 'stimulus'])}"
    )
    results["inspect YOUR_FILE"] = "shows how your own study is read, and which analyses fit it"
    results["themes, zones, cooccurrence"] = "fit a study of a few stimuli with several answers a person"
    return [{"command": command, "result": result} for command, result in results.items()]


def _join_words(words: Iterable[str]) -> str:
    return ", ".join(list(words)[:5])
