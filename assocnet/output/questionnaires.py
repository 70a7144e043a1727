"""Lists of stimuli as a table, and as printable questionnaires in one HTML file that needs no network."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from assocnet.config.collection import Design
from assocnet.core.errors import InputError
from assocnet.core.files import check_output_path, write_atomically
from assocnet.core.messages import Message
from assocnet.core.spreadsheets import get_column_values, write_csv
from assocnet.output.html import render_template
from assocnet.studies.collection.design_validation import ALL_TEXTS, PLACEHOLDER_PATTERN
from assocnet.studies.collection.lists import count_answer_lines, list_reading_options, tabulate_lists

log = logging.getLogger(__name__)


def write_list_files(design: Design, lists: list[list[str]], paths: Sequence[Path], force: bool) -> None:
    """Write each of `paths` in the format of its extension. None is written if one of them is invalid."""
    writers = {".csv": _write_table, ".html": _write_questionnaires}
    for path in paths:
        if path.suffix.lower() not in writers:
            raise InputError(f"{path} must end in .csv or .html. For a PDF, print the .html file from a browser.")
        check_output_path(path, force)
    for path in paths:
        with write_atomically(path, force) as temporary_path:
            writers[path.suffix.lower()](design, lists, temporary_path)


def _write_table(design: Design, lists: list[list[str]], path: Path) -> None:
    """Write CSV with a byte-order mark, without which Excel misreads UTF-8."""
    table = tabulate_lists(design, lists)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, list(table), get_column_values(table))
    if options := list_reading_options(design):
        text = Message.join(t"{option}" for option in options)
        log.info(Message(t"To load all columns of {path.name} once it is filled in, build it with {text}."))


def _write_questionnaires(design: Design, lists: list[list[str]], path: Path) -> None:
    """Write a questionnaire for each list, which starts on a new page."""
    if not design.consent.strip():
        log.warning("The questionnaires have no consent text, because `collect.consent` is empty.")
    texts = ALL_TEXTS | design.texts
    values = {"answers": design.answers, "seconds": design.seconds} | {
        key: texts[key] for key in ("unknown", "no_more")
    }
    kind = "timed" if design.seconds else "one" if design.answers == 1 else "several"
    key = f"paper_instructions_{kind}"
    instructions = design.texts.get(key) or design.instructions.strip() or texts[key]
    html = render_template(
        "questionnaires",
        design=design,
        texts=texts,
        consent=_split_paragraphs(design.consent),
        instructions=_split_paragraphs(PLACEHOLDER_PATTERN.sub(lambda match: str(values[match[1]]), instructions)),
        lists=lists,
        line_count=count_answer_lines(design),
    )
    path.write_text(html, encoding="utf-8", newline="")


def _split_paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n\s*\n", text.strip()) if paragraph]
