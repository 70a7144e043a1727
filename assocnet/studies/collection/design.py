"""Read a collection's design and stimuli from the settings file."""

from pathlib import Path

from assocnet.config.collection import Design
from assocnet.config.settings_file import read_collection_table
from assocnet.core.errors import InputError
from assocnet.core.text import normalise_text
from assocnet.loaders.formats.files import read_text


def read_design(settings_path: Path) -> Design:
    """Return the design, with its paths resolved, and with the stimuli of its file among `stimuli`."""
    design = Design(**read_collection_table(settings_path))
    words = list(design.stimuli)
    if design.stimuli_file:
        design = design.replace(stimuli_file=(path := settings_path.parent / design.stimuli_file))
        words += read_text(path).splitlines()
    stimuli: dict[str, str] = {}
    for word in filter(None, map(str.strip, words)):
        stimuli.setdefault(normalise_text(word), word)
    if not stimuli:
        raise InputError(f"The design in {settings_path} has no stimuli. Set `stimuli` or `stimuli_file`.")
    return design.replace(store=settings_path.parent / design.store, stimuli=list(stimuli.values()))
