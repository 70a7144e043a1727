"""How the analyses of a network degrade as stimuli are removed: the evidence for `analytics/sufficiency.py`."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from assocnet.analytics.embeddings.default_model import select_core_words
from assocnet.analytics.embeddings.models import fit_vectors
from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.analytics.powerlaw.fitting import fit_power_law
from assocnet.analytics.siblings.contexts import Contexts
from assocnet.analytics.structure.betweenness import compute_betweenness
from assocnet.analytics.structure.communities import detect_communities
from assocnet.analytics.structure.graphs import compute_degrees, symmetrise_counts
from assocnet.analytics.structure.hubs import compute_hits
from assocnet.analytics.structure.pagerank import compute_pagerank
from assocnet.analytics.structure.summary import compute_mean_clustering, compute_path_statistics
from assocnet.config.reading import ReadOptions
from assocnet.core.responses import Counts
from assocnet.loaders.study import load_study
from assocnet.simulated import simulate
from tests.helpers import DATA, POLITICS

STIMULUS_COUNTS = (5, 10, 20, 30, 50, 100)
REPEAT_COUNT = 6
RELATED_SHARE = 0.05  # of all word pairs, by cosine in the complete study


def select_stimuli(counts: Counts, stimuli: np.ndarray) -> Counts:
    """Return the study that presented only `stimuli`."""
    mask = np.isin(np.arange(len(counts.words)), stimuli)
    matrix = sparse.csr_array(sparse.diags_array(mask, dtype=np.int64) @ counts.matrix)
    matrix.eliminate_zeros()
    return replace(counts, matrix=matrix, asked=None).drop_unused_words()


def draw_related_stimuli(counts: Counts, size: int, rng: np.random.Generator) -> np.ndarray:
    """Return a snowball sample: each new stimulus is the most frequent reaction to the earlier ones."""
    stimuli = [rng.choice(np.flatnonzero(counts.is_stimulus))]
    totals = np.zeros(len(counts.words))
    while len(stimuli) < size:
        totals += counts.links[[stimuli[-1]]].toarray()[0]
        totals[stimuli] = -np.inf
        stimuli.append(np.where(counts.is_stimulus, totals, -np.inf).argmax())
    return np.array(stimuli)


class Reference:
    """The results of a complete study, against which those of a small one are scored."""

    def __init__(self, counts: Counts) -> None:
        core = select_core_words(counts)
        self.words = counts.words[core]
        self.vectors = normalise_rows(fit_vectors("default", counts, core, 0))
        sample = self.vectors[:: max(1, len(core) // 1000)]
        self.min_cosine = np.quantile(sample @ sample.T, 1 - RELATED_SHARE)
        self.pagerank = pd.Series(compute_pagerank(counts.links), counts.words)

    def score_nearest_words(self, words: pd.Index, similarities: np.ndarray) -> float:
        """Return the share of words whose most similar word is related to them in the complete study."""
        np.fill_diagonal(similarities, -1)
        rows = self.words.get_indexer(words)
        nearest_rows = rows[similarities.argmax(axis=1)]
        is_scored = (rows >= 0) & (nearest_rows >= 0)
        cosines = np.sum(self.vectors[rows[is_scored]] * self.vectors[nearest_rows[is_scored]], axis=1)
        return float(np.mean(cosines >= self.min_cosine)) if len(cosines) else np.nan


def measure_study(counts: Counts, reference: Reference) -> dict[str, float]:
    """Return the diagnostics of one study. docs/validation.md defines them."""
    links = symmetrise_counts(counts)
    core = select_core_words(counts)
    vectors = normalise_rows(fit_vectors("default", counts, core, 0))
    contexts = Contexts.from_graph(counts)
    similarities = np.array([contexts.compute_similarities(word) for word in range(len(contexts.words))])
    in_degrees = compute_degrees(counts, "in")
    labels = detect_communities(links, 0)[counts.is_stimulus]
    pagerank = pd.Series(compute_pagerank(counts.links), counts.words)
    betweenness = compute_betweenness(counts.links, 0, None)[0]
    has_degree_range = in_degrees.max() > 1
    return {
        "neighbours": reference.score_nearest_words(counts.words[core], vectors @ vectors.T),
        "siblings": reference.score_nearest_words(contexts.words, similarities),
        "alone": float(np.mean(np.bincount(labels)[labels] == 1)),
        "max in-degree": in_degrees.max(),
        "alpha": fit_power_law(in_degrees, 0, rivals=False).alpha if has_degree_range else np.nan,
        "pagerank": pagerank.corr(reference.pagerank, method="spearman"),
        "top hub": compute_hits(counts.links)[0].max(),
        "intermediaries": np.count_nonzero(betweenness),
        "component": compute_path_statistics(counts.links, False).node_count / counts.is_stimulus.sum(),
        "path length": compute_path_statistics(links, True).mean_length or np.nan,
        "clustering": compute_mean_clustering(links),
    }


def run() -> None:
    rng = np.random.default_rng(0)
    studies = {
        "EAT": load_study([DATA / "eat/EAT.csv.gz"], ReadOptions()).counts,
        "USF": load_study(sorted((DATA / "usf").iterdir()), ReadOptions()).counts,
        "simulated": load_study([simulate()], ReadOptions()).counts,
    }
    references = {
        "EAT": Reference(studies["USF"]),
        "USF": Reference(studies["EAT"]),
        "simulated": Reference(load_study([simulate(seed=1)], ReadOptions()).counts),
    }
    rows = []
    for name, counts in studies.items():
        stimuli = np.flatnonzero(counts.is_stimulus)
        for size, _ in product([size for size in STIMULUS_COUNTS if size <= len(stimuli)], range(REPEAT_COUNT)):
            samples = {"random": rng.choice(stimuli, size, False), "related": draw_related_stimuli(counts, size, rng)}
            for design, sample in samples.items():
                diagnostics = measure_study(select_stimuli(counts, sample), references[name])
                rows.append({"study": name, "design": design, "stimuli": size, **diagnostics})
    politics = load_study([DATA / "politics-survey/qualtrics.csv"], ReadOptions(**POLITICS)).counts
    rows.append({"study": "politics", "design": "all", "stimuli": 5, **measure_study(politics, references["USF"])})
    print(pd.DataFrame(rows).groupby(["study", "design", "stimuli"]).mean().round(2).to_string())
