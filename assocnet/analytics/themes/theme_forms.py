"""Relations between reactions that follow from their spelling alone: inflections and look-alikes."""

from collections.abc import Container, Iterable, Sequence

import numpy as np

# Each ending with its replacement in the base form. The plurals are those of English, Spanish, French and Portuguese.
PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"))
INFLECTION_ENDINGS = (*PLURAL_ENDINGS, ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_MIN_BASE_LENGTH = 3
_NGRAM_LENGTH = 4
_MIN_LOOK_ALIKE_COSINE = 0.4


def find_base_form(text: str, vocabulary: Container[str], endings: Sequence[tuple[str, str]]) -> str:
    """Return the word of `vocabulary` that `text` inflects by one of `endings`, or else `text`.

    >>> [find_base_form(text, {"pony", "fox", "far"}, PLURAL_ENDINGS) for text in ("ponies", "foxes", "fare")]
    ['pony', 'fox', 'fare']
    """
    for ending, replacement in endings:
        if text.endswith(ending) and not text.endswith("ss"):
            base = text.removesuffix(ending) + replacement
            if len(base) >= _MIN_BASE_LENGTH and base in vocabulary:
                return base
    return text


def merge_plurals(texts: Sequence[str], polarities: np.ndarray) -> np.ndarray:
    """Return the index of each text's singular, or its own if there is none or if their `polarities` are opposite."""
    indices = {text: index for index, text in enumerate(texts)}
    singulars = np.array([indices[find_base_form(text, indices, PLURAL_ENDINGS)] for text in texts])
    # A singular takes the polarity of one plural, so that its other plurals cannot have the opposite one.
    group_polarities = polarities.copy()
    is_inherited = (polarities[singulars] == 0) & (polarities != 0)
    group_polarities[singulars[is_inherited]] = polarities[is_inherited]
    return np.where(polarities * group_polarities[singulars] < 0, np.arange(len(texts)), singulars)


def has_distinct_words(texts: Iterable[str], min_count: int) -> bool:
    """Return whether `min_count` of `texts` remain without the single words that are spelled like an earlier one.

    >>> has_distinct_words(["fare", "far", "well"], 3), has_distinct_words(["fare", "bus", "well"], 3)
    (False, True)
    """
    earlier_ngrams: list[set[str]] = []
    distinct_count = 0
    for text in texts:
        ngrams = {f" {text} "[start : start + _NGRAM_LENGTH] for start in range(max(len(text) + 3 - _NGRAM_LENGTH, 1))}
        cosines = (len(ngrams & other) / (len(ngrams) * len(other)) ** 0.5 for other in earlier_ngrams)
        distinct_count += " " in text or max(cosines, default=0) <= _MIN_LOOK_ALIKE_COSINE
        if distinct_count >= min_count:
            return True
        earlier_ngrams.append(ngrams)
    return False
