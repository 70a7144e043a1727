"""The measures of any word pairs, and the properties of their words."""

import os
from collections import UserString
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Task, register_analysis
from assocnet.analyses.options import BuildSeed
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.result import TableName
from assocnet.config.common import AllowFewStimuli
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import FROM_BUILD, Arguments, Option, convert_value, split_commas
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.files import PathLike, expand_single_pattern
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import format_part, join_quoted
lazy from assocnet.analyses.experiments.item_findings import describe_pair_features
lazy from assocnet.analyses.experiments.vocabulary import Vocabulary, get_role_properties, get_word_table
lazy from assocnet.analyses.similarity.models import fit_selection
lazy from assocnet.analyses.sufficiency import find_insufficiency, is_allowed_by_build
lazy from assocnet.analytics.numerics.nearest import normalise_rows
lazy from assocnet.analytics.pairs.features import compute_pair_cosines, compute_pair_features
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.loaders.resources.pair_table import PairTable, convert_pair_table, read_pair_table

_CLASH_SUFFIX = "_norms"
_MAX_LISTED_WORDS = 5
_SIGNED_NUMBER_PATTERN = r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?"
type WordOrPairs = PathLike | pd.DataFrame | Iterable[Sequence[str]] | None


class PairFeatures(DescribedResult):
    """A user's table of pairs, with their measures."""

    @validate_arguments
    def get_table(self, name: TableName = "table") -> DataFrame:
        """Return the table with each text such as -0.50 as a `UserString`, which CSV does not escape as a formula."""
        table = super().get_table(name).copy(deep=False)
        for title, column in table.select_dtypes("str").items():
            if (is_signed := column.str.fullmatch(_SIGNED_NUMBER_PATTERN)).any():
                cells = [UserString(cell) if flag else cell for cell, flag in zip(column, is_signed, strict=True)]
                table[title] = pd.Series(cells, dtype=object)
        return table


def _parse_word(word: object) -> object:
    """A word or a path becomes a string, and an iterable of pairs a list."""
    if isinstance(word, Iterable) and not isinstance(word, str):
        return word if isinstance(word, pd.DataFrame) else list(word)
    return word if isinstance(word, os.PathLike) else convert_value(word, str)


@register_analysis(
    "pairs",
    Task.EXPERIMENT,
    examples=[{"word": "cab", "other": "taxi"}, {"file": "items.csv", "format": "csv"}],
    title="Measures of word pairs",
    main_options=["file"],
    initial_arguments={"word": ..., "other": ...},
)
def get_pair_features(
    context: AnalysisContext,
    word: Annotated[
        WordOrPairs,
        Option(
            "The first word. In Python, also a DataFrame, a list of pairs or a path.",
            parse=_parse_word,
            value_type=object,
            is_positional=True,
            refers_to="word",
        ),
    ] = None,
    other: Annotated[str | None, Option("The second word.", is_positional=True, refers_to="word")] = None,
    file: Annotated[
        PathLike | None, Option("A table with a pair in each row. Its columns are kept.", parse=expand_single_pattern)
    ] = None,
    columns: Annotated[
        Sequence[str],
        Option(
            "The two columns of words, by name or number.", parse=split_commas, default_text="detected", metavar="A,B"
        ),
    ] = (),
    undirected: Annotated[bool, Option("Count steps along links in either direction.")] = False,
    cosine: Annotated[bool, Option("Fit the embedding for the cosine, which takes most of the time.")] = True,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> PairFeatures:
    """Measure the direct and indirect association of two words, or of each pair in a table.

    Columns
    -------
    word, other: The two words
    forward, backward: The strength from `word` to `other`, and the reverse
    mediated, overlap: The summed strength of the two-step chains (F·F), and the chance of the same reaction (F·Fᵀ)
    cosine: The words' similarity in the embedding
    steps: The length of the shortest path from `word`
    shared_count, shared_associates: The number of reactions that both drew, and the strongest of them
    word_NAME, other_NAME: Each word's length, frequency as a reaction, or word property
    NAME: A column of the given table. A computed column of the same name gets the suffix `_norms`

    Notes
    -----
    The indirect strengths are those of the USF norms (Nelson, McEvoy & Schreiber 1998). A measure is missing if it
    needs the reactions to a word that was never a stimulus, or if the study lacks a word of the table.

    Raises
    ------
    If the study lacks one of two given words, or if a table's two columns of words can't be identified.

    Examples
    --------
    >>> net.get_pair_features([("doctor", "nurse"), ("doctor", "doctor")], cosine=False)["steps"].tolist()
    [1, 0]
    """
    options = context.options
    vocabulary = Vocabulary(context)
    source = _read_pairs(context, options, vocabulary)
    texts = [source.table.iloc[:, index] for index in source.word_indices]
    words, others = map(vocabulary.find_codes, texts)
    features = _compute_features(context, options, words.clip(0), others.clip(0))
    if (is_unknown := (words < 0) | (others < 0)).any():
        masks = {"word": words < 0, "other": others < 0}
        for name, column in features.items():
            column = column.astype("Int64") if column.dtype.kind == "i" else column
            features[name] = column.mask(masks.get(str(name).partition("_")[0], is_unknown))
        unknown_texts = pd.concat([texts[0][words < 0], texts[1][others < 0]]).fillna("").unique()
        context.remarks.append(
            f"The measures are missing for {format_part(int(is_unknown.sum()), len(words), 'pair')}, because the study "
            f"lacks {join_quoted(unknown_texts, _MAX_LISTED_WORDS)}."
        )
    for role, text in reversed([*zip(("word", "other"), texts, strict=True)]):
        if text.name != role:
            features.insert(0, role, text.array)
    if source.note:
        context.remarks.append(source.note)
    return PairFeatures(
        _append_columns(context, source.table, features), lambda: describe_pair_features(features, *texts)
    )


def _read_pairs(context: AnalysisContext, options: Arguments, vocabulary: Vocabulary) -> PairTable:
    if len(options.columns) not in (0, 2):
        raise InputError(t"{OptionRef('columns')} takes 2 columns, not {len(options.columns)}.")
    match options.word, options.other, options.file:
        case str(word), str(other), None:
            row = [context.snapshot.find_word(text)["text"] for text in (word, other)]
            return convert_pair_table([row], (), vocabulary.is_known)
        case list() | pd.DataFrame() as pairs, None, None:
            return convert_pair_table(pairs, options.columns, vocabulary.is_known)
        case str(name), None, None if not vocabulary.is_known(name) and Path(name).suffix:
            file = expand_single_pattern(name)
        case (os.PathLike() as path, None, None) | (None, None, Path() as path):
            file = expand_single_pattern(path)
        case _:
            raise InputError(t"Give either two words, or a table of pairs with {OptionRef('file')}.")
    return read_pair_table(file, options.columns, vocabulary.is_known, context.settings.get("encoding"))


def _compute_features(
    context: AnalysisContext, options: Arguments, words: np.ndarray, others: np.ndarray
) -> pd.DataFrame:
    features = compute_pair_features(context.get_counts(), words, others, options.undirected)
    unit_vectors = _get_unit_vectors(context, options) if options.cosine and len(words) else None
    features.insert(4, "cosine", np.nan if unit_vectors is None else compute_pair_cosines(unit_vectors, words, others))
    properties = get_role_properties(get_word_table(context), word=words, other=others)
    return pd.concat([features, pd.DataFrame(properties, features.index)], axis=1)


def _get_unit_vectors(context: AnalysisContext, options: Arguments) -> np.ndarray | None:
    """Return every word's vector in the build's embedding method, or None if the data is insufficient."""

    def fit_unit_vectors() -> np.ndarray:
        codes = np.arange(len(context.snapshot.words))
        is_alone = bool(context.snapshot.unfiltered.undirected_names)  # such pairs must not enter the model
        return normalise_rows(fit_selection(context, context.settings["method"], codes, is_alone, options.seed))

    if reason := find_insufficiency(context, "neighbours"):
        if not options.allow_few_stimuli and not is_allowed_by_build(context, "neighbours"):
            context.remarks.append(f"The cosine is missing. {reason}")
            return None
        context.remarks.append(f"The cosine may be an artefact. {reason}")
    try:
        return context.get_cached_value(("unit vectors", context.selection, options.seed), fit_unit_vectors)
    except InsufficientDataError as error:
        context.remarks.append(f"The cosine is missing. {error}")
        return None


def _append_columns(context: AnalysisContext, table: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """Add a suffix to each computed column whose name the user's table has."""
    new_names = {}
    for name in features.columns.intersection(table.columns):
        new_names[name] = name
        while new_names[name] in table.columns or new_names[name] in features.columns:
            new_names[name] += _CLASH_SUFFIX
    if new_names:
        context.remarks.append(
            f"The table's own {format_list(new_names)} are kept, and the computed columns are named "
            f"{format_list(new_names.values())}."
        )
    return pd.concat([table, features.rename(columns=new_names).set_axis(table.index)], axis=1)
