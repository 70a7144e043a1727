"""The measures of any word pairs, and the properties of their words."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.config.pairs import PairFeaturesOptions
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.text import fold_variants
from assocnet.services.context import AnalysisContext
from assocnet.services.embeddings import fit_selection
from assocnet.services.properties import get_word_values, list_word_properties
from assocnet.services.sufficiency import find_insufficiency, is_allowed_by_build
lazy from assocnet.analytics.numerics.nearest import normalise_rows
lazy from assocnet.analytics.pairs.features import compute_pair_cosines, compute_pair_features
lazy from assocnet.loaders.resources.pair_table import PairTable, convert_pair_table, read_pair_table

_CLASH_SUFFIX = "_norms"
_MAX_LISTED_WORDS = 5


class Vocabulary:
    """Looks up many words of a build at once, without a query for each."""

    def __init__(self, context: AnalysisContext) -> None:
        self._snapshot = context.snapshot.unfiltered

    @cached_property
    def _codes(self) -> dict[str, int]:
        def index_words() -> dict[str, int]:
            codes = {word: code for code, word in enumerate(self._snapshot.words.tolist())}
            return {fold_variants(word): code for word, code in codes.items()} | codes

        return self._snapshot.get_cached("word codes", index_words)

    def find_code(self, text: object) -> int:
        """Return a word's code, or -1 if the study lacks it."""
        code = self._codes.get(text) if isinstance(text, str) else None
        return self._codes.get(self._snapshot.normalise_text(text), -1) if code is None else code

    def find_codes(self, texts: pd.Series) -> np.ndarray:
        """Return `find_code` of each text, and -1 for a missing value."""
        indices, distinct_texts = texts.factorize()
        return np.array([*map(self.find_code, distinct_texts.tolist()), -1])[indices]

    def is_known(self, text: object) -> bool:
        """Return whether the study has a word."""
        return self.find_code(text) >= 0


def get_word_table(context: AnalysisContext) -> pd.DataFrame:
    """Return each word's `length`, its `frequency` as a reaction in the selection, and its stored properties."""
    columns = {"length": context.snapshot.words.str.len().to_numpy(), "frequency": context.get_counts().frequency}
    stored_columns = context.snapshot.get_cached(
        "word values", lambda: {name: get_word_values(context, name) for name in list_word_properties(context)}
    )
    return pd.DataFrame(columns | stored_columns)


def get_role_properties(word_table: pd.DataFrame, **codes_by_role: np.ndarray) -> dict[str, np.ndarray]:
    """Return a column `ROLE_NAME` for each property and role."""
    return {
        f"{role}_{name}": values.to_numpy()[codes]
        for name, values in word_table.items()
        for role, codes in codes_by_role.items()
    }


def get_pair_features(
    context: AnalysisContext, options: PairFeaturesOptions, pairs: Iterable[object] | None = None
) -> pd.DataFrame:
    """Return the user's columns and the measures of each pair. `pairs` is a DataFrame or a list, if one was given."""
    vocabulary = Vocabulary(context)
    source = _read_pairs(context, options, pairs, vocabulary)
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
            f"The measures are missing for {is_unknown.sum():,} of {len(words):,} pairs, which have a word that the "
            f"study lacks: {format_list(map(repr, unknown_texts), _MAX_LISTED_WORDS)}."
        )
    for role, text in reversed([*zip(("word", "other"), texts, strict=True)]):
        if text.name != role:
            features.insert(0, role, text.array)
    if source.note:
        context.remarks.append(source.note)
    return _append_columns(context, source.table, features)


def _read_pairs(
    context: AnalysisContext, options: PairFeaturesOptions, pairs: Iterable[object] | None, vocabulary: Vocabulary
) -> PairTable:
    if len(options.columns) not in (0, 2):
        raise InputError(t"{OptionRef('columns')} takes 2 columns, not {len(options.columns)}.")
    file = options.file
    match options.word, options.other, file, pairs:
        case str(word), str(other), None, None:
            row = [context.snapshot.find_word(text)["text"] for text in (word, other)]
            return convert_pair_table([row], (), vocabulary.is_known)
        case None, None, None, _ if pairs is not None:
            return convert_pair_table(pairs, options.columns, vocabulary.is_known)
        case str(word), None, None, None if not vocabulary.is_known(word) and Path(word).suffix:
            file = options.replace(file=word).file
        case None, None, Path(), None:
            pass
        case _:
            file = None
    if file is None:
        raise InputError(t"Give either two words, or a table of pairs with {OptionRef('file')}.")
    return read_pair_table(file, options.columns, vocabulary.is_known, context.settings.get("encoding"))


def _compute_features(
    context: AnalysisContext, options: PairFeaturesOptions, words: np.ndarray, others: np.ndarray
) -> pd.DataFrame:
    features = compute_pair_features(context.get_counts(), words, others, options.undirected)
    unit_vectors = _get_unit_vectors(context, options) if options.cosine and len(words) else None
    features.insert(4, "cosine", np.nan if unit_vectors is None else compute_pair_cosines(unit_vectors, words, others))
    return features.assign(**get_role_properties(get_word_table(context), word=words, other=others))


def _get_unit_vectors(context: AnalysisContext, options: PairFeaturesOptions) -> np.ndarray | None:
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
