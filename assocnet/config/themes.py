"""Options of the analysis that groups a stimulus's reactions by meaning."""

from typing import Annotated

from assocnet.config.common import BuildSeed
from assocnet.config.options import FROM_BUILD, Option, Options

SUGGESTED_TEXT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

type TextModel = Annotated[
    str | None,
    Option(f"A sentence-transformers model: a directory, or a name such as {SUGGESTED_TEXT_MODEL}.", metavar="NAME"),
]


class ThemesOptions(Options):
    stimulus: Annotated[str | None, Option("The stimulus.", is_positional=True, default_text="all")] = None
    text_model: TextModel = None
    seed: BuildSeed = FROM_BUILD
