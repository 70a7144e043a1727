"""The root command. It prints log records and errors, with options spelled as flags."""

import logging
import sys
from typing import Any, override
lazy import json
lazy import shlex

import click

from assocnet.core.errors import AssocnetError
from assocnet.core.messages import Message, OptionRef
from assocnet.core.version import __version__
from assocnet.output.terminal import escape_control_characters

COMMAND_KEY = "assocnet.command"  # in `Context.meta`: the command that is running
_FLAG_NAMES = {"parameters": "param"}
# The headings of `assocnet --help`. README.md and zensical.toml group the manual's pages under the same ones.
COMMANDS_BY_TASK = {
    "Load a study": ["demo", "inspect", "init", "build", "status", "misspellings"],
    "Describe the answers": ["norms", "stimuli", "reactions", "properties", "types"],
    "Analyse a few stimuli": ["themes", "zones", "cooccurrence"],
    "Analyse a network": ["network", "hubs", "communities", "powerlaw", "path", "spread", "siblings"],
    "Find similar words": ["neighbours", "vectors", "import", "evaluate", "thesaurus"],
    "Compare groups": ["compare", "agreement", "profile", "bleach"],
    "Design an experiment": ["reliability", "plan", "select", "pairs", "cloze"],
    "Explore and publish": ["explore", "query", "report", "export"],
    "Run on a server": ["server", "schedule"],
}


def format_flag(option: OptionRef) -> str:
    """Spell an option as the running command's flag."""
    context = click.get_current_context(silent=True)
    parameters = context.meta[COMMAND_KEY].params if context and COMMAND_KEY in context.meta else []
    parameter = next((item for item in parameters if item.name == option.name), None)
    if isinstance(parameter, click.Argument):
        return parameter.human_readable_name
    flag = parameter.opts[0] if parameter else "--" + _FLAG_NAMES.get(option.name, option.name).replace("_", "-")
    match option.value:
        case None | True:
            return flag
        case False:
            return f"--no-{flag.removeprefix('--')}"
        case dict():
            return " ".join(f"{flag} {shlex.quote(f'{name}={value}')}" for name, value in option.value.items())
        case list() | tuple():
            return " ".join(f"{flag} {shlex.quote(str(value))}" for value in option.value)
    return f"{flag} {shlex.quote(str(option.value))}"


class _StandardErrorHandler(logging.Handler):
    """Prints each record as text. A build's summary is printed as JSON unless standard error is a terminal."""

    @override
    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "summary") and not sys.stderr.isatty():
            text = json.dumps(vars(record)["summary"], default=lambda message: message.render(format_flag))
        else:
            text = escape_control_characters(
                record.msg.render(format_flag) if isinstance(record.msg, Message) else record.getMessage()
            )
        if text:
            click.echo(text, err=True)


class _RootGroup(click.Group):
    @override
    def main(self, *args: Any, **kwargs: Any) -> Any:
        """Disable Click's wildcard expansion on Windows, which also applies to quoted arguments such as --wide '*'."""
        kwargs["windows_expand_args"] = False
        return super().main(*args, **kwargs)

    @override
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands under their tasks. A long summary is wrapped, where Click would truncate it."""
        name_width = max(map(len, self.commands))
        for task, names in COMMANDS_BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl(
                    [(name.ljust(name_width), self.commands[name].get_short_help_str(sys.maxsize)) for name in names]
                )

    @override
    def invoke(self, context: click.Context) -> Any:
        log = logging.getLogger("assocnet")
        handler = _StandardErrorHandler()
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


@click.group(cls=_RootGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def main() -> None:
    """Word-association research on a graph database.

    Start with `assocnet demo`. `assocnet inspect FILE` shows how your own file is read, and which analyses fit it.
    """
