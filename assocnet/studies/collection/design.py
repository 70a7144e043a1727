"""Read a collection's design and stimuli from the settings file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from assocnet.config.collection import Design
from assocnet.config.settings_file import COLLECTION_KEY, read_collection_table
from assocnet.core.errors import InputError
from assocnet.studies.collection.design_validation import check_stimuli, parse_design
from assocnet.studies.collection.stimuli import read_stimuli, remove_duplicates


def read_design(settings_path: Path, requires_consent: bool = False) -> Design:
    """Return the design, with its paths resolved, and with the stimuli of its file among `stimuli`."""
    table = read_collection_table(settings_path)
    try:
        design = create_design(table, settings_path.parent)
    except InputError as error:
        raise InputError(t"{settings_path}: {error.message}") from None
    if requires_consent and not design.consent.strip():
        raise InputError(
            f"{settings_path}: `{COLLECTION_KEY}.consent` is empty. Write the consent text of your study there. "
            "Until then, only a preview can be served."
        )
    return design


def create_design(table: Mapping[str, Any], base_directory: Path) -> Design:
    """Like `read_design`, for the `[collect]` table of a settings file in `base_directory`."""
    design = parse_design(table)
    words = list(design.stimuli)
    if design.stimuli_file:
        design = design.replace(stimuli_file=(path := base_directory / design.stimuli_file))
        words += read_stimuli(path)
    design = design.replace(store=base_directory / design.store, stimuli=remove_duplicates(words))
    check_stimuli(design)
    return design
