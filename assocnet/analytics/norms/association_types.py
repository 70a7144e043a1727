"""Look up whether word pairs are syntagmatic or paradigmatic (Vylomova et al. 2017).

`stimulus` and `reaction` are arrays of word codes, which index both lists of `forms`.
"""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from assocnet.core.resources import RELATIONS, Ngrams, Thesaurus

Forms = tuple[list[str], list[str]]  # each word's surface form, and its lemma

_MAX_NGRAM_LENGTH = 3


def find_ngram_frequencies(
    forms: Forms, stimulus: np.ndarray, reaction: np.ndarray, tables: Sequence[Ngrams]
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's n-gram frequency, and a mask of the words that occur in `tables`.

    The frequency is the maximum over both word orders and both forms of both words. An n-gram is encoded as one
    integer whose digits are its token codes; code 0 marks a token that is in no form.
    """
    tokenised_forms = [[form.split() for form in variant] for variant in forms]
    vocabulary = pd.Index(
        sorted({token for variant in tokenised_forms for tokens in variant for token in tokens}), dtype="str"
    )
    token_codes = {token: code for code, token in enumerate(vocabulary.tolist(), start=1)}
    base = np.uint64(len(vocabulary) + 1)
    ngram_counts, is_in_tables = _count_encoded_ngrams(tables, vocabulary, base)

    def encode_tokens(tokens: list[str]) -> int:
        digits = reversed(tokens[: _MAX_NGRAM_LENGTH - 1])  # a longer form is in no n-gram with another word
        return sum(token_codes[token] * int(base) ** exponent for exponent, token in enumerate(digits))

    lengths = [np.array([len(tokens) for tokens in variant], np.uint64) for variant in tokenised_forms]
    keys = [np.array([encode_tokens(tokens) for tokens in variant], np.uint64) for variant in tokenised_forms]
    max_frequencies = np.zeros(len(stimulus), np.int64)
    for i, j, (first, second) in itertools.product((0, 1), (0, 1), [(stimulus, reaction), (reaction, stimulus)]):
        pair_keys = keys[i][first] * base ** lengths[j][second] + keys[j][second]
        frequencies = ngram_counts.reindex(pair_keys, fill_value=0).to_numpy()
        is_short_enough = lengths[i][first] + lengths[j][second] <= _MAX_NGRAM_LENGTH
        max_frequencies = np.maximum(max_frequencies, np.where(is_short_enough, frequencies, 0))
    has_surface_form, has_lemma = (
        np.array([all(is_in_tables[token_codes[token]] for token in tokens) for tokens in variant])
        for variant in tokenised_forms
    )
    return max_frequencies, has_surface_form | has_lemma


def _count_encoded_ngrams(
    tables: Sequence[Ngrams], vocabulary: pd.Index, base: np.uint64
) -> tuple[pd.Series, np.ndarray]:
    """Return the total count of each encoded n-gram within `vocabulary`, and a mask of the token codes in `tables`."""
    partial_counts = []
    is_in_tables = np.zeros(len(vocabulary) + 1, bool)
    for table in tables:
        codes = (vocabulary.get_indexer(table.words) + 1).astype(np.uint64)
        is_in_tables[codes] = True
        for ngrams, counts in table.grams:
            is_in_vocabulary = (codes > 0)[ngrams].all(axis=1)
            digit_weights = base ** np.arange(ngrams.shape[1], dtype=np.uint64)[::-1]
            partial_counts.append(pd.Series(counts[is_in_vocabulary], codes[ngrams[is_in_vocabulary]] @ digit_weights))
    return pd.concat(partial_counts).groupby(level=0).sum(), is_in_tables


def find_relations(
    forms: Forms, stimulus: np.ndarray, reaction: np.ndarray, thesaurus: Thesaurus
) -> tuple[np.ndarray, np.ndarray]:
    """Return a boolean matrix of pairs × `RELATIONS`, and a mask of the words that occur in `thesaurus`.

    A pair has a relation if any senses of its words are linked directly. Words with the same lemma have none.
    """
    surface_forms, lemmas = forms
    word_count = len(surface_forms)
    words = pd.DataFrame({"word": surface_forms + lemmas, "code": np.tile(np.arange(word_count), 2)})
    is_matched = _find_indices(thesaurus.senses["word"], words["word"]) >= 0
    word_senses = words.merge(thesaurus.senses[is_matched])
    concept_codes, concepts = word_senses["concept"].factorize()
    senses = _build_indicator_matrix(word_senses["code"].to_numpy(), concept_codes, (word_count, len(concepts)))
    sources = _find_indices(thesaurus.links["source"], concepts)
    targets = _find_indices(thesaurus.links["target"], concepts)
    is_linked = (sources >= 0) & (targets >= 0)
    sources = sources[is_linked]
    targets = targets[is_linked]
    relations = thesaurus.links["relation"][is_linked]

    def select_links(relation: str | None) -> sparse.csr_array:
        is_selected = (relations == relation).to_numpy()
        return _build_indicator_matrix(sources[is_selected], targets[is_selected], (len(concepts), len(concepts)))

    has_relation = np.zeros((len(stimulus), len(RELATIONS)), bool)
    for column, (relation, inverse) in enumerate(RELATIONS.items()):
        concept_links = select_links(relation) + select_links(inverse).T
        has_relation[:, column] = (senses @ concept_links @ senses.T)[stimulus, reaction] > 0
    lemma_codes = pd.Index(lemmas).factorize()[0]
    has_relation[lemma_codes[stimulus] == lemma_codes[reaction]] = False
    return has_relation, np.diff(senses.indptr) > 0


def _find_indices(texts: pd.Series, values: pd.Series | pd.Index) -> np.ndarray:
    """Return the index of each of `texts` in `values`, or -1. pandas would first make a Python object of each text."""
    return pc.index_in(pa.array(texts, pa.large_string()), pa.array(values, pa.large_string())).fill_null(-1).to_numpy()


def _build_indicator_matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
