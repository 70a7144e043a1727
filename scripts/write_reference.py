"""Write the reference pages in docs/ from the help texts, .cypher files, docstrings and option models."""

import inspect
import itertools
import re
import textwrap
from annotationlib import Format
from functools import cached_property
from pathlib import Path

import click

import assocnet
from assocnet import analytics, simulated
from assocnet.analyses.docstrings import format_columns
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.result import Result
from assocnet.cli import main
from assocnet.config.build import BuildSettings
from assocnet.config.declaration import PublicFunction, describe_constraints, split_sections
from assocnet.config.reading import ReadOptions
from assocnet.queries.catalogue import load_catalogue

DOCS_DIRECTORY = Path(__file__).resolve().parents[1] / "docs"
LINE_WIDTH = 100
SETTINGS_MARKER = "<!-- `make docs` writes the rest of this page from assocnet/config/. -->"
FIRST_CLEANING_SETTING = "language"  # ReadOptions declares the reading options first, then the cleaning options

COMMANDS_HEADER = """# Commands

Each command prints one table to standard output. Its findings, notes and progress, and the meanings of the columns,
go to standard error. The exit status is 0 when done, 1 on failure, and 2 for bad input. `make docs` writes this page
from the commands' own help.

`--format json` is exact: a list of rows, with null for what is missing. `--format csv` puts an apostrophe before text
that starts with `=`, `+`, `-` or `@`, so that a spreadsheet does not run it. The default table rounds numbers,
spells out control characters, and fits the terminal: text is wrapped, and columns that don't fit continue in a
further block. In a pipe or a file it is 120 characters wide, unless the environment variable `COLUMNS` gives a width.
"""
QUERIES_HEADER = """# Named queries

Run one with `assocnet query NAME --param word=work`, or `net.query(NAME, word="work")`. Each gives the same rows
on both engines. `make docs` writes this page from `assocnet/queries/`, where the Cypher is.

| Query | What it gives | Parameters |
|---|---|---|"""
PYTHON_HEADER = """# Python reference

`make docs` writes this page from the signatures and docstrings. [Python](python.md) is the introduction. `PathLike`
is a string or a path, and `Patterns` is a path, a wildcard pattern, or a list of those. A `DataFrame` is pandas', and
a `Figure` is Matplotlib's. Upper-case letters in a column's name stand for any text. Every class of results has the
members of [Result](#result)."""


def format_command_help(command, name, parent=None):
    """Yield a section for the command and for each subcommand, recursively."""
    context = click.Context(command, info_name=name, parent=parent, terminal_width=LINE_WIDTH, help_option_names=[])
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child_name, child in sorted(getattr(command, "commands", {}).items()):
        yield from format_command_help(child, child_name, context)


def render_commands():
    return "\n".join([COMMANDS_HEADER, *format_command_help(main, "assocnet")])


def render_named_queries():
    lines = [QUERIES_HEADER]
    for query in load_catalogue().values():
        parameters = "; ".join(f"`{parameter}`: {parameter.description}" for parameter in query.parameters)
        lines.append(f"| `{query.name}` | {query.description} | {parameters} |")
    return "\n".join(lines) + "\n"


def escape_markdown(text):
    """Escape emphasis, HTML and table syntax outside code spans."""
    return re.sub(r"(`[^`]*`)|[*<|]", lambda match: match[1] or f"\\{match[0]}", text)


def format_settings_table(names):
    lines = ["| Key | Default | Meaning |", "|---|---|---|"]
    for name in names:
        field = BuildSettings.get_fields()[name]
        default = str(field.default).lower() if isinstance(field.default, bool) else field.default_text or ""
        constraints = describe_constraints(field)
        meaning = f"{field.option.help} Values: {constraints}." if constraints else field.option.help
        lines.append(f"| `{name}` | {escape_markdown(default)} | {escape_markdown(meaning)} |")
    return "\n".join(lines)


def render_settings():
    """Keep the page's introduction, and replace everything after SETTINGS_MARKER."""
    introduction, _ = (DOCS_DIRECTORY / "settings.md").read_text(encoding="utf-8").split(SETTINGS_MARKER)
    read_names = list(ReadOptions.get_fields())
    cleaning_index = read_names.index(FIRST_CLEANING_SETTING)
    sections = {
        "Analyses": [name for name in BuildSettings.get_fields() if name not in read_names],
        "Reading": read_names[:cleaning_index],
        "Cleaning": read_names[cleaning_index:],
    }
    tables = [f"## {title}\n\n{format_settings_table(names)}" for title, names in sections.items()]
    return "\n\n".join([introduction + SETTINGS_MARKER, *tables]) + "\n"


def format_signature(name, function):
    signature = inspect.signature(function, annotation_format=Format.STRING)
    parameters = [
        parameter.replace(default=str(parameter.default)) if isinstance(parameter.default, Path) else parameter
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    text = signature.replace(parameters=parameters).format(
        max_width=LINE_WIDTH - len(name), quote_annotation_strings=False
    )
    return f"```py\n{name}{text}\n```"


def format_paragraphs(text):
    """Convert prose, and fence each paragraph that is a doctest."""
    return "\n\n".join(
        f"```pycon\n{re.sub(r' +# doctest:.*', '', paragraph)}\n```"
        if paragraph.startswith(">>>")
        else escape_markdown(paragraph)
        for paragraph in text.strip().split("\n\n")
    )


def format_definitions(text):
    """Convert each unindented term and its indented description to one line."""
    for term, description in re.findall(r"^(\S.*)((?:\n+ .*)*)", text, re.MULTILINE):
        yield f"`{term}`: {escape_markdown(' '.join(description.split()))}" if description else f"`{term}`"


def format_section(title, text):
    """Convert one section of a NumPy-style docstring."""
    if title == "Examples":
        return format_paragraphs(text)
    if title in ("Returns", "Raises"):
        items = [f"**{title}** {definition}" for definition in format_definitions(text)]
    elif title in ("Parameters", "Attributes", "Columns"):
        items = [f"**{title}**", "", *(f"- {definition}" for definition in format_definitions(text))]
    else:
        return f"**{title}** {format_paragraphs(text)}"
    return "\n".join(textwrap.fill(item, 120, subsequent_indent="  ", break_on_hyphens=False) for item in items)


def format_docstring(item):
    sections = split_sections(item.__doc__ or "")
    if "Columns" in sections and not isinstance(item, PublicFunction):
        sections["Columns"] = format_columns(item.__doc__)
    return "\n\n".join(
        [format_paragraphs(sections.pop("")), *itertools.starmap(format_section, sections.items())]
    ).strip()


def is_function(item):
    return inspect.isfunction(item) or isinstance(item, PublicFunction)


def format_function(name, function):
    return [f"### {name}", format_signature(name, function), format_docstring(function)]


def list_result_classes():
    """Return `Result`, and each subclass that a public method gives."""
    owners = [assocnet, assocnet.Network, assocnet.Corpus, assocnet.Cloze, assocnet.Collection]
    members = [getattr(owner, name) for owner in owners for name in dir(owner) if not name.startswith("_")]
    names = {str(member.__signature__.return_annotation) for member in members if isinstance(member, PublicFunction)}
    subclasses = [*Result.__subclasses__(), *DescribedResult.__subclasses__()]
    return [
        Result,
        *sorted((cls for cls in subclasses if cls.__name__ in names), key=lambda cls: cls.__name__),
    ]


def format_class(cls, has_public_constructor, documented_names):
    """Return the blocks for a class, and for each public method and property that it defines.

    An analysis with several methods is described once. `documented_names` has that method of each declaration.
    """
    blocks = [f"## {cls.__name__}", format_docstring(cls)]
    if has_public_constructor:
        signature = format_signature(f"assocnet.{cls.__name__}", cls.__init__).replace(" -> None", "")
        blocks += [signature, format_docstring(cls.__init__)]
    for name, member in vars(cls).items():
        qualified_name = f"{cls.__name__}.{name}"
        if name.startswith("_"):
            continue
        if isinstance(member, classmethod):
            blocks += format_function(qualified_name, getattr(cls, name))
        elif isinstance(member, property | cached_property):
            blocks += [f"### {qualified_name}", f"*Property.* {format_docstring(member)}"]
        elif is_function(member) and member.__name__ != name:
            blocks += [f"### {qualified_name}", f"The same as `{member.__name__}`."]
        elif (declaration := getattr(member, "declaration", None)) and declaration in documented_names:
            blocks += [f"### {qualified_name}", format_signature(qualified_name, member)]
            blocks.append(f"The analysis of `{documented_names[declaration]}`.")
        elif is_function(member):
            documented_names[declaration] = qualified_name
            blocks += format_function(qualified_name, getattr(cls, name))
    return blocks


def render_python_reference():
    """This imports `Bleacher`, so it needs scikit-learn."""
    exports = {f"assocnet.{name}": getattr(assocnet, name) for name in assocnet.__all__}
    functions = {name: item for name, item in exports.items() if is_function(item)}
    functions |= {f"assocnet.analytics.{name}": getattr(analytics, name) for name in analytics.__all__}
    functions["assocnet.simulated.simulate"] = simulated.simulate
    errors = [item for item in exports.values() if inspect.isclass(item) and issubclass(item, Exception)]
    constructible = [item for item in exports.values() if inspect.isclass(item) and item not in errors]
    constructible.remove(assocnet.Network)
    classes = [assocnet.Network, *list_result_classes(), *constructible, *errors]

    titles = ["Functions", *(cls.__name__ for cls in classes)]
    blocks = [PYTHON_HEADER, " ·\n".join(f"[{title}](#{title.lower()})" for title in titles), "## Functions"]
    for name, function in functions.items():
        blocks += format_function(name, function)
    documented_names = {}
    for cls in classes:
        blocks += format_class(cls, cls in constructible, documented_names)
    return "\n\n".join(filter(None, blocks)) + "\n"


RENDERERS = {
    "commands.md": render_commands,
    "named-queries.md": render_named_queries,
    "settings.md": render_settings,
    "python-reference.md": render_python_reference,
}

if __name__ == "__main__":
    for file_name, render_page in RENDERERS.items():
        (DOCS_DIRECTORY / file_name).write_text(render_page(), encoding="utf-8")
