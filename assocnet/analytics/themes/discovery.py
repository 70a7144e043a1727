"""The table of themes: each stimulus's reactions, grouped by meaning."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.blas import limit_blas_threads
from assocnet.analytics.themes.theme_forms import has_distinct_words, merge_plurals
from assocnet.analytics.themes.theme_layout import compute_layout
from assocnet.analytics.themes.theme_valence import compute_polarities
from assocnet.core.numbers.formatting import join_quoted
from assocnet.core.progress import track_progress
from assocnet.core.responses import Counts, Responses
lazy from assocnet.analytics.themes.theme_links import AnswerLists
lazy from assocnet.analytics.themes.theme_model import MIN_THEME_SIZE, ThemeModel
lazy from assocnet.analytics.themes.theme_partition import create_indicators
lazy from assocnet.analytics.themes.theme_stability import StabilityEstimator, has_theme_evidence

type Encoder = Callable[[list[str]], np.ndarray]

MIN_COUNT = 3  # without a text model, a rarer reaction gets no theme
MIN_SHARE = 0.01  # of a stimulus's answers, in a computed theme
COLUMN_TYPES = {"stimulus": "int64", "theme": "int64", "label": "str", "reaction": "int64", "count": "int64"}
COLUMN_TYPES |= dict.fromkeys(["stability", "x", "y", "share"], "float64")
RESAMPLING_SEED = 0  # a constant, so that the themes are a function of the answers alone
MAX_ANCHORS = 350  # the time is quadratic in their number
MIN_TEXT_ANCHORS = 100  # with a text model, rare reactions fill up the anchors to this number


def list_answers(responses: Responses, rating_name: str | None = None) -> pd.DataFrame:
    """Return the input of `tabulate_themes`: `stimulus`, `reaction`, `unit`, `list_number` and `position`.

    The answer measure `rating_name` becomes the column `rating`.
    """
    columns = ["stimulus", "reaction", "list_number", "position"]
    answers = responses.answers.reindex(columns=columns).assign(unit=responses.units)
    return answers if rating_name is None else answers.assign(rating=responses.answers[rating_name])


def expand_counts(counts: Counts) -> pd.DataFrame:
    """Like `list_answers`, for aggregated counts: each answer is a list of its own."""
    pairs = counts.matrix.tocoo()
    answers = pd.DataFrame({"stimulus": pairs.row.repeat(pairs.data), "reaction": pairs.col.repeat(pairs.data)})
    return answers.assign(list_number=1, position=1, unit=answers.index)


@limit_blas_threads()
def tabulate_themes(
    answers: pd.DataFrame,
    words: pd.Index,
    seed: int,
    encode: Encoder | None = None,
    assigned: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Return COLUMN_TYPES for each reaction with a theme, with word codes in `stimulus` and `reaction`.

    `answers` may have a `valence` from -1 to 1. `seed` only orders the answers that share a position in a list.
    `encode` gives the vectors of a text model. A stimulus in `assigned`, which has `stimulus`, `reaction`, `theme` and
    `label`, keeps those themes; an empty label is generated. A stimulus without any theme has no row.
    """
    codes = np.unique(answers["reaction"])
    vectors = None if encode is None else pd.DataFrame(encode(words[codes].tolist()), codes)
    assigned_by_stimulus = {} if assigned is None else dict(list(assigned.groupby("stimulus")))
    tables = []
    for stimulus, rows in track_progress(answers.groupby("stimulus"), "themes"):
        table = _tabulate_stimulus(rows, words, seed, vectors, assigned_by_stimulus.get(stimulus))
        if table is not None:
            tables.append(table.assign(stimulus=stimulus))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(COLUMN_TYPES))
    return table[list(COLUMN_TYPES)].astype(COLUMN_TYPES)


def _tabulate_stimulus(
    answers: pd.DataFrame, words: pd.Index, seed: int, vectors: pd.DataFrame | None, assigned: pd.DataFrame | None
) -> pd.DataFrame | None:
    table, lists = index_reactions(answers, words, seed)
    nodes = table.groupby("node").agg(
        reaction=("reaction", "first"), text=("text", "first"), count=("count", "sum"), polarity=("polarity", "sum")
    )
    polarities = np.sign(nodes["polarity"].to_numpy())
    frequent_count = int(np.count_nonzero(nodes["count"] >= MIN_COUNT))
    evidence_rng, label_rng, stability_rng = np.random.default_rng(RESAMPLING_SEED).spawn(3)
    model = estimator = None
    if lists.rank.any() and frequent_count >= MIN_THEME_SIZE:
        model = ThemeModel(lists, polarities[:frequent_count], min(frequent_count, MAX_ANCHORS))
        if has_theme_evidence(model, lists, evidence_rng):
            estimator = StabilityEstimator(model, lists, stability_rng)
    if assigned is not None:
        table = table.merge(assigned[["reaction", "theme", "label"]], "left", "reaction")
    else:
        if vectors is not None:
            anchor_count = min(max(frequent_count, MIN_TEXT_ANCHORS), MAX_ANCHORS, len(nodes))
            model = ThemeModel(lists, polarities, anchor_count, vectors.loc[nodes["reaction"]].to_numpy())
        elif estimator is None:
            return None
        assert model is not None
        labels = _select_themes(model.find_labels(lists, label_rng), nodes, estimator if vectors is None else None)
        node_themes = pd.Series(_rank_themes(labels, nodes["count"].to_numpy()[: len(labels)]))
        table = table.assign(theme=table["node"].map(node_themes), label="")
    table = table.dropna(subset="theme")
    if table.empty:
        return None
    table = _describe_reactions(table, lists, model, estimator, frequent_count)
    shares = table.groupby("theme")["count"].transform("sum") / len(answers)
    return table.assign(label=complete_labels(table), share=shares).sort_values("theme", kind="stable")


def complete_labels(table: pd.DataFrame) -> pd.Series:
    """Return `label`, generated where it is empty. `table` has rows of `index_reactions` with `theme` and `label`."""
    generated_labels = table.drop_duplicates(["theme", "node"]).groupby("theme")["text"].agg(_create_label)
    return table["label"].where(table["label"] != "", table["theme"].map(generated_labels))


def index_reactions(answers: pd.DataFrame, words: pd.Index, seed: int) -> tuple[pd.DataFrame, AnswerLists]:
    """Return `reaction`, `text`, `count`, `polarity` and `node` by descending count, and the lists of nodes.

    A word and its plural are one node. The nodes are numbered by descending count.
    """
    codes, word_indices, counts = np.unique(answers["reaction"], return_inverse=True, return_counts=True)
    texts = words[codes].tolist()
    polarities = np.zeros(len(codes), int)
    if "valence" in answers:
        polarities = compute_polarities(word_indices, answers["valence"].to_numpy())
    singulars = merge_plurals(texts, polarities)
    nodes = np.argsort(np.argsort(-np.bincount(singulars, counts), kind="stable"))[singulars]
    lists = AnswerLists.from_answers(answers.assign(word=nodes[word_indices]), np.random.default_rng(seed))
    table = pd.DataFrame({"reaction": codes, "text": texts, "count": counts, "polarity": polarities, "node": nodes})
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True), lists


def _select_themes(labels: np.ndarray, nodes: pd.DataFrame, estimator: StabilityEstimator | None) -> np.ndarray:
    """Return `labels` with -1 for what is unstable, too small or only look-alikes. A removal can cause another."""
    shares = nodes["count"].to_numpy()[: len(labels)] / nodes["count"].sum()
    texts = nodes["text"].to_numpy()[: len(labels)]
    while True:
        selected = labels.copy() if estimator is None else estimator.remove_unstable(labels)
        for label in range(selected.max() + 1):
            is_member = selected == label
            if shares[is_member].sum() < MIN_SHARE or not has_distinct_words(texts[is_member], MIN_THEME_SIZE):
                selected[is_member] = -1
        if np.array_equal(selected, labels):
            return labels
        labels = selected


def _describe_reactions(
    table: pd.DataFrame,
    lists: AnswerLists,
    model: ThemeModel | None,
    estimator: StabilityEstimator | None,
    frequent_count: int,
) -> pd.DataFrame:
    """Add `stability`, `x` and `y` to the reactions that have a `theme`."""
    labels = table["theme"].factorize(sort=True)[0]
    nodes = table["node"].to_numpy()
    node_labels = np.full(lists.word.max() + 1, -1)
    used_nodes, first_rows = np.unique(nodes, return_index=True)
    node_labels[used_nodes] = labels[first_rows]
    stabilities = np.full(len(node_labels), np.nan)
    if estimator is not None:
        stabilities[:frequent_count] = estimator.compute_stability(node_labels[:frequent_count]).clip(0).round(3)
    links = np.zeros((len(node_labels), labels.max() + 1))
    if model is not None and (modelled_labels := node_labels[: model.word_count]).max() >= 0:
        links[: model.word_count, : modelled_labels.max() + 1] = model.sum_links(lists, modelled_labels)
    points = compute_layout(labels, table["count"].to_numpy(), links[nodes]).round(4)
    is_with_node = node_labels[nodes] == labels  # an edited table can separate a plural from its singular
    return table.assign(stability=stabilities[nodes] * is_with_node, x=points[:, 0], y=points[:, 1])


def _create_label(reactions: pd.Series) -> str:
    """Return the label of a theme whose `reactions` are in order of descending frequency."""
    return ", ".join(reactions.head(MIN_THEME_SIZE))


def _rank_themes(labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Number the themes from 1 by descending count. A word without a theme gets NaN."""
    totals = counts @ create_indicators(labels)
    return np.append(np.argsort(np.argsort(-totals, kind="stable")) + 1, np.nan)[labels]


def describe_missing_themes(stimuli: Iterable[str]) -> str:
    """Return the note of a build or an analysis on the `stimuli` for which the lists gave no theme."""
    return (
        f"The answers to {join_quoted(stimuli)} hold no evidence of themes, so none are shown. "
        "A text model can group their reactions instead."
    )
