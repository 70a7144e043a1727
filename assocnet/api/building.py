"""Build a graph, inspect its inputs, and keep it up to date."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from assocnet.api.network import Network, open
from assocnet.config.common import DEFAULT_SETTINGS_FILE, Database, Overwrite, SettingsFile
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option, as_list
from assocnet.core.files import Patterns
lazy from assocnet.analyses.loading.inspection import inspect_inputs
lazy from assocnet.api.repeating import check_entries
lazy from assocnet.config.settings_file import load_project, write_settings_file
lazy from assocnet.core.tables import DataFrame, Inputs
lazy from assocnet.pipeline import precompile_kernels
lazy from assocnet.pipeline.project import build_demo, build_project
lazy from assocnet.pipeline.scheduler import schedule_builds
lazy from assocnet.pipeline.withdrawals import WithdrawalOverrides

type BuildInputs = Annotated[
    Inputs,
    Option(
        "A path, a pattern, a table (pandas, polars, Arrow, a list of dicts or a dict of lists), a directed NetworkX "
        "graph with integer `count` or `weight` on its edges, or a list of those.",
        value_type=object,
        default_text="`inputs` in the settings file",
        is_positional=True,
        is_variadic=True,
        command_name="files",
    ),
]
type Settings = Annotated[
    Any, Option("The keys of assocnet.toml, which override those of the settings file.", is_command_option=False)
]


@validate_arguments
def build(
    inputs: BuildInputs = None,
    db: Database = None,
    *,
    config: SettingsFile = None,
    force: Annotated[bool, Option("Build even if nothing has changed, or if input files or answers are gone.")] = False,
    restore_withdrawn: Annotated[
        bool, Option("Load respondents whom the graph records as withdrawn, unless they are still excluded.")
    ] = False,
    confirm_exclusions: Annotated[
        bool, Option("Exclude a row number although it denoted another respondent in the last build.")
    ] = False,
    **settings: Settings,
) -> Network:
    """Read stimulus-reaction pairs, analyse them, and publish the graph in place of the previous one.

    Raises
    ------
    InputError
        If an input or a setting is invalid or ambiguous. The previous graph is then unchanged.

    Examples
    --------
    >>> from assocnet.simulated import simulate
    >>> with assocnet.build(simulate(respondents=20), "study.db", only="load") as study:
    ...     study.status()["answers"].item()
    800
    """
    overrides = WithdrawalOverrides(restore_withdrawn, confirm_exclusions)
    return open(build_project(inputs, load_project(config, settings), settings, db, force, overrides))


@validate_arguments
def inspect(
    inputs: BuildInputs = None,
    *,
    config: SettingsFile = None,
    dropped: Annotated[bool, Option("List each row that would be dropped, with its file and line.")] = False,
    **settings: Settings,
) -> DataFrame:
    """Show how `build` would read and clean the inputs: the totals, the first people's lists, and each column's role.

    The columns are `file`, `item` and `value`; or with `dropped`, the `file`, `line`, `stimulus`, `answer` and `reason`
    of each dropped row.

    Examples
    --------
    >>> answers = pd.DataFrame({"cue": ["cat", "cat"], "response": ["dog", "?"]})
    >>> assocnet.inspect(answers, dropped=True)["reason"].tolist()
    ['not an answer']
    """
    return inspect_inputs(inputs, load_project(config, settings), settings, dropped)


@validate_arguments
def demo(db: Database = None, *, force: Annotated[bool, Option("Replace a graph of other data.")] = False) -> Network:
    """Build the bundled simulated study.

    Raises
    ------
    InputError
        If the database holds a graph of other data, and `force` is false.
    """
    precompile_kernels()
    return open(build_demo(db, force))


@validate_arguments
def init(
    inputs: Annotated[
        Patterns,
        Option(
            "Paths or patterns, which are stored unexpanded. A .toml among them is taken as `config`.",
            parse=lambda inputs: [*map(os.fspath, as_list(inputs))],
            value_type=Sequence[str],
            is_positional=True,
            command_name="files",
        ),
    ] = (),
    db: Database = None,
    *,
    config: SettingsFile = None,
    force: Overwrite = False,
    **settings: Annotated[Any, Option("The keys of assocnet.toml to fill in.", is_command_option=False)],
) -> Path:
    """Write a commented settings file, and return its path.

    Examples
    --------
    >>> 'language = "ru"' in assocnet.init("answers/*.csv", language="ru").read_text()
    True
    """
    names = as_list(inputs)
    path = Path(config or next((name for name in names if name.endswith(".toml")), DEFAULT_SETTINGS_FILE))
    write_settings_file(path, [name for name in names if not name.endswith(".toml")], db, settings, force)
    return path


@validate_arguments
def schedule(
    cron: Annotated[str, Option("A cron expression, or a name such as @daily.", is_positional=True)],
    config: SettingsFile = None,
    db: Database = None,
    now: Annotated[bool, Option("Also build at the start.")] = False,
    run: Annotated[bool, Option("After each build, refresh the outputs of the settings file's analyses.")] = False,
) -> None:
    """Build from the settings file at each time of a cron expression, until SIGTERM or Ctrl-C.

    Each build runs in its own process, so a crash ends only that build. Nor does a failed analysis end the schedule.

    Raises
    ------
    InputError
        If `cron` or the settings file is invalid. Both are checked at the start.
    """
    settings_path = Path(config or DEFAULT_SETTINGS_FILE)
    if run:
        check_entries(settings_path, db)
    schedule_builds(cron, settings_path, db, now, run)
