"""The options that several analyses share."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from assocnet.config.common import SEED_OPTION
from assocnet.config.options import FromBuild, Option, as_list
from assocnet.core.files import PathLike
lazy from assocnet.config.build import ONE_ANSWER_HELP


def _flatten_words(words: object) -> list[object]:
    return [word for item in as_list(words) for word in as_list(item)]


SUGGESTED_TEXT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
type BuildSeed = Annotated[int | FromBuild, SEED_OPTION._replace(build_setting="seed")]
type MinGroup = Annotated[
    int, Option("Withhold a group's answers to a stimulus if fewer of its respondents answered it.", minimum=0)
]
type Top = Annotated[int | None, Option("Maximum number of rows.", minimum=1)]
type CommandLimitedTop = Annotated[int | None, Option("Maximum number of rows.", minimum=1, command_default=20)]
type OutputFile = Annotated[PathLike, Option("The file to write.", is_output=True, is_positional=True)]
type Language = Annotated[
    str | None, Option("ISO 639-1 code of the language. With ru, ё is read as е.", metavar="CODE")
]
type Word = Annotated[str, Option("A word of the graph, in any letter case.", is_positional=True, refers_to="word")]
type TextModel = Annotated[
    str | None,
    Option(
        f"A sentence-transformers model: a directory, or a name such as {SUGGESTED_TEXT_MODEL}.",
        metavar="NAME",
        may_be_path=True,
        refers_to="text_model",
    ),
]
type Alone = Annotated[bool, Option("Fit a group to its own answers, without borrowing from other respondents.")]
type Undirected = Annotated[bool, Option("Ignore the direction of the associations.")]
WORDS_OPTION = Option(
    "Words, or lists of words. Without any, all are included.",
    parse=_flatten_words,
    is_positional=True,
    refers_to="word",
)
type Words = Annotated[str | Iterable[str], WORDS_OPTION]
type GroupBy = Annotated[str | None, Option("Give rows for each value of this attribute.", metavar="ATTRIBUTE")]
type OneAnswerEach = Annotated[bool | None, Option(ONE_ANSWER_HELP, build_setting="one_answer_each")]
type Groups = Annotated[
    Sequence[object],
    Option("Use only these values, or ranges such as 18..25.", metavar="A B…", is_variadic=True, refers_to="group"),
]
type Stratify = Annotated[
    Sequence[str], Option("Permute respondents only within equal values of these attributes.", metavar="ATTRIBUTE")
]
type Paired = Annotated[
    bool | None,
    Option(
        "Permute within each respondent, for waves and conditions.",
        default_text="if the attribute varies within most respondents by design",
    ),
]
type ComparedProperty = Annotated[
    str | None,
    Option("Compare this word property or rating, and not the reactions.", metavar="NAME", refers_to="property"),
]
type ComparesThemes = Annotated[bool, Option("Compare the shares of themes, and not of single reactions.")]
