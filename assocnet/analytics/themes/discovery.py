"""The table of themes: each stimulus's reactions, grouped by meaning."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.themes.theme_layout import compute_layout
from assocnet.analytics.themes.theme_links import AnswerLists
from assocnet.analytics.themes.theme_model import MIN_THEME_SIZE, ThemeModel
from assocnet.analytics.themes.theme_partition import create_indicators
from assocnet.core.responses import Counts, Responses

type Encoder = Callable[[list[str]], np.ndarray]

MIN_COUNT = 3  # without a text model, a rarer reaction gets no theme
COLUMN_TYPES = {"stimulus": "int64", "theme": "int64", "label": "str", "reaction": "int64", "count": "int64"}
COLUMN_TYPES |= dict.fromkeys(["stability", "x", "y", "share"], "float64")
_MAX_ANCHORS = 350  # the time is quadratic in their number
_MIN_TEXT_ANCHORS = 100  # with a text model, rare reactions fill up the anchors to this number


def list_answers(responses: Responses) -> pd.DataFrame:
    """Return the input of `tabulate_themes`: `stimulus`, `reaction`, `unit`, `list_number` and `position`."""
    columns = ["stimulus", "reaction", "list_number", "position"]
    return responses.answers.reindex(columns=columns).assign(unit=responses.units)


def expand_counts(counts: Counts) -> pd.DataFrame:
    """Like `list_answers`, for aggregated counts: each answer is a list of its own."""
    pairs = counts.matrix.tocoo()
    answers = pd.DataFrame({"stimulus": pairs.row.repeat(pairs.data), "reaction": pairs.col.repeat(pairs.data)})
    return answers.assign(list_number=1, position=1, unit=answers.index)


def tabulate_themes(
    answers: pd.DataFrame,
    words: pd.Index,
    seed: int,
    encode: Encoder | None = None,
    assigned: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return COLUMN_TYPES for each reaction with a theme, with word codes in `stimulus` and `reaction`.

    `encode` gives the vectors of a text model. A stimulus in `assigned`, which has `stimulus`, `reaction`, `theme` and
    `label`, keeps those themes; an empty label is generated. A stimulus without any theme has no row.
    """
    codes = np.unique(answers["reaction"])
    vectors = None if encode is None else pd.DataFrame(encode(words[codes].tolist()), codes)
    assigned_by_stimulus = {} if assigned is None else dict(list(assigned.groupby("stimulus")))
    tables = []
    for stimulus, rows in answers.groupby("stimulus"):
        table = _tabulate_stimulus(rows, words, seed, vectors, assigned_by_stimulus.get(stimulus))
        if table is not None:
            tables.append(table.assign(stimulus=stimulus))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(COLUMN_TYPES))
    return table[list(COLUMN_TYPES)].astype(COLUMN_TYPES)


def compute_mean_stability(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Return the mean `stability` of the answers in each group of rows."""
    sums = (
        table.assign(weighted=table["stability"] * table["count"]).groupby(keys)[["weighted", "count"]].sum(min_count=1)
    )
    return sums["weighted"] / sums["count"]


def _create_label(reactions: Sequence[str]) -> str:
    """Return the label of a theme whose `reactions` are in order of descending frequency."""
    return ", ".join(reactions[:MIN_THEME_SIZE])


@limit_blas_threads()
def _tabulate_stimulus(
    answers: pd.DataFrame, words: pd.Index, seed: int, vectors: pd.DataFrame | None, assigned: pd.DataFrame | None
) -> pd.DataFrame | None:
    codes, word_indices, counts = np.unique(answers["reaction"], return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    codes, counts = codes[order], counts[order]
    list_rng, label_rng, stability_rng = np.random.default_rng(seed).spawn(3)
    lists = AnswerLists.from_answers(answers.assign(word=np.argsort(order)[word_indices]), list_rng)
    frequent_count = int(np.count_nonzero(counts >= MIN_COUNT))
    has_evidence = vectors is not None or (lists.rank.any() and frequent_count >= MIN_THEME_SIZE)
    if assigned is None and not has_evidence:
        return None
    if vectors is None and assigned is None:
        codes, counts = codes[:frequent_count], counts[:frequent_count]
    anchor_count = min(max(frequent_count, 1 if vectors is None else _MIN_TEXT_ANCHORS), _MAX_ANCHORS, len(codes))
    texts = words[codes].tolist()
    model = ThemeModel(lists, texts, anchor_count, None if vectors is None else vectors.loc[codes].to_numpy())
    table = pd.DataFrame({"reaction": codes, "text": texts, "count": counts})
    if assigned is None:
        table = table.assign(theme=_rank_themes(model.find_labels(label_rng), counts), label="")
    else:
        table = table.merge(assigned[["reaction", "theme", "label"]], "left", "reaction")
    labels = table["theme"].factorize(sort=True)[0]
    has_theme = labels >= 0
    if not has_theme.any():
        return None
    table["stability"] = model.compute_stability(labels, stability_rng) if has_evidence else np.nan
    theme_links = (model.links @ create_indicators(labels)[:anchor_count])[has_theme]
    table = table[has_theme]
    table[["x", "y"]] = compute_layout(labels[has_theme], counts[has_theme], theme_links).round(4)
    themes = table.groupby("theme")
    generated_labels = table["theme"].map({theme: _create_label(rows.tolist()) for theme, rows in themes["text"]})
    return table.assign(
        label=table["label"].where(table["label"] != "", generated_labels),
        share=themes["count"].transform("sum") / len(answers),
    ).sort_values("theme", kind="stable")


def _rank_themes(labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Number the themes from 1 by descending count. A word without a theme gets NaN."""
    totals = counts @ create_indicators(labels)
    return np.append(np.argsort(np.argsort(-totals, kind="stable")) + 1, np.nan)[labels]
