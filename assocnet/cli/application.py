"""The root command. It lists the commands by task, and turns errors into exit statuses."""

import sys
from typing import Any, cast, override
lazy import logging

import click

from assocnet.analyses.registry import Task
from assocnet.core.errors import AssocnetError
from assocnet.core.version import __version__
from assocnet.output.terminal import escape_control_characters
lazy from assocnet.cli.messages import StandardErrorHandler, format_flag

_GROUP_HELP = {
    "cloze": "Fill in the blank: can close words stand in for each other?",
    "collect": "Collect associations from participants, on the web or on paper.",
    "select": "Choose items for an experiment: false-memory lists, or primes and targets.",
    "server": "Run Neo4j Community on this machine, without Docker. It needs Java.",
}


class _RootGroup(click.Group):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.tasks: dict[str, Task | None] = {}  # by command

    def add_to_task(self, name: str, task: Task | None, command: click.Command) -> None:
        """Add a command, or with a `name` of two words a subcommand, and list it under `task`."""
        name, _, subcommand_name = name.partition(" ")
        self.tasks[name] = task
        if subcommand_name:
            group = self.commands.setdefault(name, click.Group(name, help=_GROUP_HELP[name]))
            cast(click.Group, group).add_command(command)
        else:
            self.add_command(command)

    @override
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Disable Click's wildcard expansion on Windows, which also applies to quoted arguments such as --wide '*'."""
        kwargs["windows_expand_args"] = False
        return super().main(*args, **kwargs)

    @override
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands under their tasks. A long summary is wrapped, where Click would truncate it."""
        name_width = max(map(len, self.commands))
        for task in Task:
            names = [name for name in self.commands if self.tasks[name] is task]
            with formatter.section(task):
                formatter.write_dl(
                    [(name.ljust(name_width), self.commands[name].get_short_help_str(sys.maxsize)) for name in names]
                )

    @override
    def invoke(self, context: click.Context) -> Any:
        log = logging.getLogger("assocnet")
        handler = StandardErrorHandler()
        previous_level = log.level
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        try:
            return super().invoke(context)
        except AssocnetError as error:
            lines = error.message.render(format_flag).splitlines()
            click.echo("Error: " + "\n".join(map(escape_control_characters, lines)), err=True)
            sys.exit(error.exit_status)
        except BrokenPipeError:
            raise
        except (OSError, MemoryError, UnicodeError) as error:
            raise click.ClickException(str(error) or "There is not enough memory for this.") from None
        finally:
            log.removeHandler(handler)
            log.setLevel(previous_level)


main = _RootGroup(
    "assocnet",
    help="""Word-association research on a graph database.

    Start with `assocnet demo`. `assocnet inspect FILE` shows how your own file is read, and which analyses fit it.
    """,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
click.version_option(__version__)(main)
