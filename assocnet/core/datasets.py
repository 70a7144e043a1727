"""The answers of a graph that has several data sets.

Such a graph stores an aggregated set's pair as one row with a `count`. In memory, the row becomes that many answers
without a respondent, so that every analysis of single answers applies.
"""

import numpy as np
import pandas as pd

from assocnet.core import limits
from assocnet.core.responses import DATASET, Counts, Responses, UnlistedAnswers

# The columns that `expand_answers` needs. `asked` is null in a set that does not state it.
STORED_COLUMNS = {DATASET: "text", "count": "integer", "asked": "integer"}


def expand_answers(words: pd.Index, rows: pd.DataFrame, measures: tuple[str, ...]) -> Responses:
    """Return `count` copies of each of `rows`, with the denominators of each data set that has `asked`."""
    counts = rows["count"].to_numpy(np.int64)
    limits.check_limit("A graph of several data sets", int(counts.sum()), limits.DATASET_ANSWERS, "answers")
    unlisted = {}
    for name, pairs in rows.dropna(subset="asked").groupby(DATASET, observed=True):
        stimulus, reaction, count = (pairs[column].to_numpy(np.int64) for column in ("stimulus", "reaction", "count"))
        asked = np.zeros(len(words), np.int64)
        asked[stimulus] = pairs["asked"].to_numpy(np.int64)
        norms = Counts.from_pairs(words, stimulus, reaction, count, asked)
        unlisted[str(name)] = UnlistedAnswers(asked - norms.answers, norms.omitted_singletons)
    columns = {name: column.array.repeat(counts) for name, column in rows.drop(columns=["count", "asked"]).items()}
    return Responses(words, pd.DataFrame(columns, copy=False), measures, unlisted)
