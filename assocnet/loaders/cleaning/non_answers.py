"""The numbers of unknown and missing answers to each stimulus."""

import numpy as np
import pandas as pd

from assocnet.config.reading import UNKNOWN_MARKER, ReadOptions
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.words import create_missing_answer_predicate
from assocnet.loaders.layouts.entries import has_outcome


def count_non_answers(entries: pd.DataFrame, is_sampled: np.ndarray, options: ReadOptions) -> pd.DataFrame:
    """Return `unknown_answers` and `missing_answers` among the sampled entries, indexed by the stimulus's text."""
    entries = entries[is_sampled & entries["reaction"].isna().to_numpy()]
    is_marker = create_missing_answer_predicate([UNKNOWN_MARKER, *options.unknown_answers])
    raw = categorical.remove_unused_categories(entries["raw"].array)
    is_unknown = categorical.match_values(raw, lambda text: bool(text.strip()) and is_marker(text))
    is_unknown |= has_outcome(entries, "unknown")
    counts = entries["count"].to_numpy() if "count" in entries else 1
    table = pd.DataFrame({"unknown_answers": is_unknown * counts, "missing_answers": ~is_unknown * counts})
    return table.groupby(entries["cue"].array, observed=True).sum()


def sum_by_word(
    non_answers: pd.DataFrame, stimulus_forms: pd.Series, stimulus_codes: np.ndarray, word_count: int
) -> dict[str, np.ndarray]:
    """Return each column of `non_answers` by word code. `stimulus_codes` has the word of each of `stimulus_forms`."""
    forms = stimulus_forms.array
    word_codes = np.full(len(forms.categories), -1)
    word_codes[forms.codes] = stimulus_codes
    table = non_answers.groupby(word_codes[forms.categories.get_indexer(non_answers.index.astype("str"))]).sum()
    return {name: column.to_numpy(np.int64) for name, column in table.reindex(range(word_count), fill_value=0).items()}
