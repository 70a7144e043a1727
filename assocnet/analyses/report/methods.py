"""The report's methods, references and record. The methods of each analysis are those of its result."""

import json
from collections.abc import Iterator, Mapping
from importlib.metadata import version

import pandas as pd

from assocnet.analyses.coding.log import describe_build_edits
from assocnet.analyses.docstrings import list_cited_references
from assocnet.analyses.prose.phrases import format_model_name
from assocnet.analyses.report.preparation import describe_preparation, tabulate_settings
from assocnet.analyses.report.runner import ReportRunner, split_sentences
from assocnet.analyses.report.sections import Column, create_table
from assocnet.config.build import FILES_KEY
from assocnet.core.numbers.formatting import join_phrases, to_sentence
from assocnet.core.version import __version__
from assocnet.output.document_model import Paragraph, Section

_LIBRARIES = ("NumPy", "SciPy")  # whose random numbers and distributions the results depend on
_RECORDED_OPTIONS = ("by", "property", "min_group", "text_model", "allow_few_stimuli")


def create_method_sections(runner: ReportRunner) -> list[Section]:
    """Return the methods and, if they cite any works, the references."""
    context = runner.context
    section = Section("Methods", [Paragraph(" ".join(describe_preparation(context)), lead="Data.")])
    for topic, texts in runner.methods.items():
        section.blocks += merge_methods(topic, texts)
        section.blocks += filter(None, [runner.method_tables.get(topic)])
    if text := describe_build_edits(context.snapshot.build):
        section.blocks.append(Paragraph(text, lead="Editing of themes."))
    if len({name.partition(" by ")[2] for name in runner.methods.get("Group differences", ())}) > 1:
        text = "The attributes were tested separately, and the p-values are not corrected for their number."
        section.blocks.append(Paragraph(text, lead="Several attributes."))
    if context.selection.is_group or "compare" in runner.commands:
        section.blocks.append(Paragraph(" ".join(_describe_disclosure(runner)), lead="Disclosure control."))
    all_texts = [text for texts in runner.methods.values() for text in texts.values()] + runner.section_methods
    works = list_cited_references(" ".join(all_texts))
    return [section, *[Section("References", [Paragraph(str(work), "entry") for work in works])] * bool(works)]


def merge_methods(topic: str, texts: Mapping[str, str]) -> list[Paragraph]:
    """State first what all analyses share, then what all comparisons of one subject share, and then the rest.

    `texts` is by the name of the analysis, such as `themes by age`.

    >>> texts = {"x by a": "A. X. C.", "x by b": "B. X. C.", "y by a": "A. C."}
    >>> [f"{item.lead} {item.text}" for item in merge_methods("Means", texts)]
    ['Means, in general. C.', 'X, by any attribute. X.', 'X by a. A.', 'X by b. B.', 'Y by a. A.']
    """
    remaining = {name: list(split_sentences(text)) for name, text in texts.items()}
    names_by_subject: dict[str, list[str]] = {}
    for name in texts:
        names_by_subject.setdefault(name.partition(" by ")[0], []).append(name)
    scopes = [(f"{topic}{', in general' * (len(texts) > 1)}", list(texts))]
    scopes += [(f"{subject}, by any attribute", names) for subject, names in names_by_subject.items() if len(names) > 1]
    paragraphs = []
    for lead, names in [*scopes, *((name, [name]) for name in texts)]:
        shared = [sentence for sentence in remaining[names[0]] if all(sentence in remaining[name] for name in names)]
        for name in names:
            remaining[name] = [sentence for sentence in remaining[name] if sentence not in shared]
        if shared:
            paragraphs.append(Paragraph(" ".join(dict.fromkeys(shared)), lead=to_sentence(lead)))
    return paragraphs


def _describe_disclosure(runner: ReportRunner) -> Iterator[str]:
    min_group = runner.options.min_group
    yield f"A group’s answers to a stimulus (a cell) are used only if they are from at least {min_group} people."
    yield (
        f"Where the total less the shown groups would be the answers of fewer than {min_group} people, the counts, "
        "shares and means of the smallest group are withheld too; a test still uses its answers."
    )
    yield "A note beside each result gives the number of any cells that were withheld."


def create_record_section(runner: ReportRunner, further_analyses: Mapping[str, str]) -> Section:
    """Return the versions, inputs and settings, and the commands in `further_analyses` with their purposes."""
    build = runner.context.snapshot.build
    settings = json.loads(build["settings"])
    libraries = join_phrases(f"{name} {version(name)}" for name in _LIBRARIES)
    text = (
        f"The data were prepared with assocnet {build['version']} (seed {settings['seed']}), and analysed with "
        f"assocnet {__version__}, {libraries}. To repeat this, run “assocnet build” on the files below with the "
        "build’s settings, and then “assocnet report” with the report’s."
    )
    if runner.section_methods:
        text += " The recorded analyses are entries of the study’s settings file, and “assocnet run” adds them."
    # The checksum of a short exclusion file would reveal its ids.
    setting_files = [item for item in settings.get(FILES_KEY) or [] if not item["setting"].endswith("exclude_file")]
    files = [*json.loads(build["inputs"]), *setting_files]
    inputs = [*dict.fromkeys((item["file"], item.get("sha256") or "not taken") for item in files)]
    columns = {"file": Column("File"), "checksum": Column("SHA-256", "a checksum, which changes if the file does")}
    section = Section("Repeating the analysis", [Paragraph(text)])
    if inputs:
        section.blocks.append(create_table("The input files", pd.DataFrame(inputs, columns=list(columns)), columns))
    options = {name: runner.options.to_dict()[name] for name in _RECORDED_OPTIONS}
    options["text_model"] = options["text_model"] and format_model_name(options["text_model"])
    options["where"] = str(runner.context.selection) if runner.context.selection else None
    columns = {
        "command": Column("Command", "the step that takes the setting"),
        "setting": Column("Setting", "its name in assocnet’s manual"),
        "value": Column("Value"),
        "meaning": Column("Meaning"),
    }
    table = tabulate_settings(settings, options)
    section.blocks.append(create_table("The settings", table, columns, "All other settings had their defaults."))
    if further_analyses:
        section.blocks.append(Paragraph("These further commands fit the study."))
        section.blocks += [
            Paragraph(f"{purpose}.", "entry", f"assocnet {command}") for command, purpose in further_analyses.items()
        ]
    return section
