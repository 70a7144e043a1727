"""Options of the analysis that groups a stimulus's reactions by meaning."""

from collections.abc import Iterable
from typing import Annotated

from assocnet.config.common import BuildSeed
from assocnet.config.options import FROM_BUILD, Option, Options
from assocnet.core.errors import format_list

SUGGESTED_TEXT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

UNASSIGNED_LABEL = "unassigned"  # of the reactions that have no theme

type TextModel = Annotated[
    str | None,
    Option(f"A sentence-transformers model: a directory, or a name such as {SUGGESTED_TEXT_MODEL}.", metavar="NAME"),
]


class ThemesOptions(Options):
    stimulus: Annotated[str | None, Option("The stimulus.", is_positional=True, default_text="all")] = None
    text_model: TextModel = None
    seed: BuildSeed = FROM_BUILD


def describe_missing_themes(stimuli: Iterable[str]) -> str:
    """Return the note of a build or an analysis on the `stimuli` for which the lists gave no theme."""
    return (
        f"The answers to {format_list(stimuli, 5)} hold no evidence of themes, so none are shown. "
        "A text model can group their reactions instead."
    )
