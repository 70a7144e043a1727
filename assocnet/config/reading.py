"""Options that control how a study's files are read and cleaned."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from assocnet.config.common import Encoding, Seed
from assocnet.config.options import Option, Options, as_list
from assocnet.core.errors import InputError
from assocnet.core.files import expand_single_pattern
from assocnet.core.messages import OptionRef

UNKNOWN_MARKER = "Unknown word"
MIN_LISTED_SHARE = 0.6  # as in the Small World of Words
PRESETS: dict[str, dict[str, Any]] = {
    "vylomova2017": {
        "header": False,
        "separator": ";",
        "quoting": False,
        "language": "ru",
        "respondent": "1",
        "stimulus": "2",
        "reaction": "3",
        "attribute": {"gender": "4", "age": "5", "specialization": "6", "location": "7"},
        "stimulus_lemma": "8",
        "reaction_lemma": "9",
    }
}


def parse_named_columns(value: object) -> object:
    """Accept `NAME=COLUMN` and `COLUMN` strings in addition to a mapping."""
    if isinstance(value, Mapping):
        return value
    items = (str.partition(item, "=") for item in as_list(value))
    return {name.strip(): column if separator else name for name, separator, column in items}


def _parse_recodings(value: object) -> object:
    """Accept `NAME:OLD=NEW` strings in addition to a nested mapping."""
    if isinstance(value, Mapping):
        return value
    recodings: dict[str, dict[str, str]] = {}
    for item in as_list(value):
        if not (match := re.fullmatch(r"([^:=]*):([^=]*)=(.*)", item, re.DOTALL)):
            raise InputError(t"{OptionRef('recode')} takes NAME:OLD=NEW, such as gender:f=female, not {item!r}.")
        recodings.setdefault(match[1].strip(), {})[match[2].strip()] = match[3]
    return recodings


def _parse_reaction(value: object) -> object:
    return () if value is None else value


def _parse_named_patterns(value: object) -> object:
    return [f"{word}={pattern}" for word, pattern in value.items()] if isinstance(value, Mapping) else value


def parse_language(value: str) -> str:
    if not re.fullmatch("[a-z]{2,3}", value):
        raise InputError(t"{OptionRef('language')} must be an ISO 639-1 code such as en or ru, not {value!r}.")
    return value


def _describe_column(description: str) -> Option:
    return Option(f"The column of {description}, by name or by number from 1.", metavar="COLUMN")


def _describe_screening(kind: str) -> Option:
    return Option(f"Drop respondents with a higher share of {kind} answers.", minimum=0, maximum=1, metavar="SHARE")


class ReadOptions(Options):
    # File format
    preset: Annotated[Literal["vylomova2017"] | None, Option("The reading options of a known survey.")] = None
    encoding: Encoding = None
    separator: Annotated[
        str | None, Option("The character between cells, or tab.", default_text="detected", metavar="CHARACTER")
    ] = None
    quoting: Annotated[bool, Option("Whether double quotes enclose cells.")] = True
    header: Annotated[bool | None, Option("Whether there is a row of column names.", default_text="detected")] = None
    sheet: Annotated[tuple[str, ...], Option("The workbook's sheets of answers.", metavar="NAME")] = ()
    # Columns
    stimulus: Annotated[str | None, _describe_column("stimuli")] = None
    constant_stimulus: Annotated[
        str | None, Option("The stimulus of all answers, if the file does not hold it.", metavar="WORD")
    ] = None
    reaction: Annotated[
        tuple[str, ...],
        Option(
            "The column of reactions, by name or by number from 1. Several columns are a person's successive answers.",
            parse=_parse_reaction,
            metavar="COLUMN",
        ),
    ] = ()
    respondent: Annotated[str | None, _describe_column("respondent ids")] = None
    respondent_unit: Annotated[
        Literal["row", "file"] | None, Option("What one respondent is, if no column has ids.", default_text="detected")
    ] = None
    position: Annotated[str | None, _describe_column("each answer's position among a person's answers")] = None
    count: Annotated[str | None, _describe_column("counts in aggregated norms")] = None
    asked: Annotated[str | None, _describe_column("the number of people asked in aggregated norms")] = None
    stimulus_lemma: Annotated[str | None, _describe_column("stimulus lemmas")] = None
    reaction_lemma: Annotated[str | None, _describe_column("reaction lemmas")] = None
    attribute: Annotated[
        dict[str, str],
        Option("Further respondent attributes, as name = column.", parse=parse_named_columns, metavar="NAME=COLUMN"),
    ] = {}
    answer_measure: Annotated[
        tuple[str, ...],
        Option(
            "Columns with a number for each answer, such as its rating or reaction time: 'rating=Q2_*'.",
            parse=_parse_named_patterns,
            default_text="those with a recognised name",
            metavar="NAME=COLUMNS",
        ),
    ] = ()
    stimulus_rating: Annotated[
        tuple[str, ...],
        Option(
            "Columns with each person's rating of the stimulus, named like the answers' rating on that scale.",
            parse=_parse_named_patterns,
            default_text="those with a recognised name",
            metavar="NAME=COLUMNS",
        ),
    ] = ()
    wide: Annotated[
        tuple[str, ...],
        Option(
            "Columns of answers to one stimulus each: 'welfare=W6_*', or '*' if their names are the stimuli.",
            parse=_parse_named_patterns,
            metavar="[WORD=]COLUMNS",
        ),
    ] = ()
    respondent_columns: Annotated[
        tuple[str, ...],
        Option("Columns that each hold one person's answers: 'S*', or '*'.", metavar="COLUMNS"),
    ] = ()
    ignore: Annotated[tuple[str, ...], Option("Columns that are not read.", metavar="COLUMNS")] = ()
    respondents: Annotated[
        Path | None, Option("A table with a row for each respondent.", parse=expand_single_pattern)
    ] = None
    shared_ids: Annotated[bool, Option("An id denotes the same person in every file.")] = False
    split: Annotated[
        tuple[str, ...], Option("Separators between several answers in one cell. '' keeps each cell whole.")
    ] = ()
    positions: Annotated[int | None, Option("Keep each person's first N answers to a stimulus.", minimum=1)] = None
    directed: Annotated[
        bool | None, Option("Whether the data says which word of a pair was the stimulus.", default_text="detected")
    ] = None
    # Cleaning
    language: Annotated[
        str | None,
        Option("ISO 639-1 code. Lemmas need it; with ru, ё is read as е.", parse=parse_language, metavar="CODE"),
    ] = None
    not_answers: Annotated[
        tuple[str, ...],
        Option("Markers of a missing answer, besides a blank. An upper-case marker must match exactly."),
    ] = ("NA", "-", "?", UNKNOWN_MARKER, "No more responses")
    unknown_answers: Annotated[
        tuple[str, ...], Option(f"Markers for a stimulus that the person did not know, besides {UNKNOWN_MARKER!r}.")
    ] = ()
    missing_codes: Annotated[
        tuple[str, ...], Option("Missing codes among the answers, besides the markers and those that are detected.")
    ] = ()
    real_answers: Annotated[
        tuple[str, ...], Option("Values that are answers, although they resemble missing codes.")
    ] = ()
    duplicates: Annotated[
        Literal["drop", "keep"] | None,
        Option("What to do with apparent copies of a respondent.", default_text="drop certain copies, else ask"),
    ] = None
    look_alikes: Annotated[bool, Option("Replace Latin homoglyphs inside Cyrillic words.")] = True
    corrections: Annotated[
        Path | None, Option("A table with the columns word and correction.", parse=expand_single_pattern)
    ] = None
    lemmas: Annotated[bool, Option("Store each word's lemma.", is_negatable=True)] = False
    nodes: Annotated[Literal["forms", "lemmas"], Option("With lemmas, all forms of a lemma are one node.")] = "forms"
    recode: Annotated[
        dict[str, dict[str, str]],
        Option(
            "New values for an attribute or an answer measure, such as gender:f=female, or for a range of an "
            "attribute, such as age:18..25=young. An empty value is missing.",
            parse=_parse_recodings,
            metavar="NAME:OLD=NEW",
        ),
    ] = {}
    max_missing: Annotated[float | None, _describe_screening("missing")] = None
    max_repeated: Annotated[float | None, _describe_screening("repeated")] = None
    max_multiword: Annotated[float | None, _describe_screening("multi-word")] = None
    word_list: Annotated[
        Path | None, Option("Words to screen respondents by, one on each line.", parse=expand_single_pattern)
    ] = None
    min_listed: Annotated[
        float | None,
        Option(
            "Drop respondents with a lower share of answers in the word list.",
            minimum=0,
            maximum=1,
            default_text=str(MIN_LISTED_SHARE),
            metavar="SHARE",
        ),
    ] = None
    balance: Annotated[int | None, Option("Keep N random respondents for each stimulus.", minimum=1)] = None
    seed: Seed = 0
    exclude: Annotated[
        tuple[str, ...], Option("Ids of respondents who withdrew. The graph keeps only digests.", metavar="ID")
    ] = ()
    exclude_file: Annotated[
        Path | None, Option("A file of such ids, one on each line.", parse=expand_single_pattern)
    ] = None

    def __init__(self, /, **values: object) -> None:
        super().__init__(**PRESETS.get(str(values.get("preset")), {}) | values)
