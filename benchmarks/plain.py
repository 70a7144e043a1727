"""A baseline for the default build, written with pandas, NetworkX, powerlaw and scikit-learn.

It writes no database, and its imports are not timed. It normalises each distinct spelling once, and fits each kind of
degree once for all its tests. It fits one embedding and one half, and those times are scaled up to the build's numbers
of fits. The power-law bootstrap is scaled up from a few resamples, and is reported separately.
"""

import contextlib
import io
import time
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import powerlaw
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics.pairwise import manhattan_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from assocnet.config.build import BuildSettings

ALTERNATIVE_DISTRIBUTIONS = ("lognormal", "exponential", "truncated_power_law")
TIMED_RESAMPLE_COUNT = 5
CALIBRATION_WORD_COUNT = 1000
BOOTSTRAP_STAGE = "power-law bootstrap"


def load_answers(path):
    """Return the answers with word indices, the pairs with their strengths, and the words."""
    answers = pd.read_csv(path, keep_default_na=False)
    spelling_codes, spellings = pd.concat([answers.stimulus, answers.reaction]).factorize()
    word_codes, words = spellings.str.strip().str.lower().factorize()
    answers["source"], answers["target"] = np.split(word_codes[spelling_codes], 2)
    pairs = answers.value_counts(["source", "target"]).reset_index()
    pairs["forward"] = pairs["count"] / pairs.groupby("source")["count"].transform("sum")
    reversed_pairs = pairs[["source", "target", "forward"]].set_axis(["target", "source", "backward"], axis=1)
    return answers, pairs.merge(reversed_pairs, how="left"), words


def count_pairs(answers, word_count):
    return sparse.csr_array((np.ones(len(answers)), (answers.source, answers.target)), (word_count, word_count))


def analyse_network(pairs, seed):
    """Compute PageRank, HITS and communities, and return PageRank and the positive in-, out- and total degrees."""
    edges = pairs.query("source != target").rename(columns={"count": "weight"})
    graph = nx.from_pandas_edgelist(edges, edge_attr="weight", create_using=nx.DiGraph)
    pagerank = pd.Series(nx.pagerank(graph, tol=1e-10))
    nx.hits(graph)
    nx.community.louvain_communities(graph.to_undirected(), seed=seed)
    views = (graph.in_degree, graph.out_degree, graph.degree)
    return pagerank, [np.array([degree for _, degree in view if degree]) for view in views]


def fit_power_law(degrees):
    return powerlaw.Fit(degrees, discrete=True, verbose=0, parameter_ranges={"alpha": [0, None]})


def compute_bootstrap_distance(model, degrees, rng):
    """Return the KS distance of one goodness-of-fit resample. The bootstrap for the intervals is omitted."""
    body = degrees[degrees < model.xmin]
    tail_size = rng.binomial(len(degrees), np.mean(degrees >= model.xmin))
    tail_sample = np.floor((model.xmin - 0.5) * (1 - rng.random(tail_size)) ** (-1 / (model.alpha - 1)) + 0.5)
    body_sample = rng.choice(body, len(degrees) - tail_size) if len(body) else []
    return fit_power_law(np.concatenate([body_sample, tail_sample])).D


def cluster_siblings(counts):
    frequent_indices = np.flatnonzero(counts.sum(axis=0) + counts.sum(axis=1) >= 10)
    profiles = [sparse.csr_matrix(normalize(matrix[frequent_indices], "l1")) for matrix in (counts.T.tocsr(), counts)]
    for profile in profiles:
        profile.indices = profile.indices.astype(np.int32)
        profile.indptr = profile.indptr.astype(np.int32)
    return hierarchy.linkage(squareform(sum(map(manhattan_distances, profiles)) / 4, checks=False), "average")


def find_neighbours(counts, core_indices, query_count, seed):
    symmetric = (counts + counts.T).tocoo()
    totals = symmetric.sum(axis=1)
    ratios = symmetric.data * np.sqrt(totals).sum() / totals[symmetric.row] / np.sqrt(totals[symmetric.col])
    weights = sparse.csr_array((np.log2(ratios).clip(0), symmetric.coords), symmetric.shape, dtype=np.float32)
    contexts = normalize(normalize(weights) + 0.2 * sparse.eye_array(symmetric.shape[0], dtype=np.float32))
    svd = TruncatedSVD(512, n_iter=2, random_state=seed).fit(contexts[core_indices])
    initial_vectors = normalize(svd.transform(contexts))
    transitions = normalize(weights.multiply(symmetric.sqrt()), "l1").astype(np.float32)
    vectors = initial_vectors
    for _ in range(6):
        vectors = 0.25 * initial_vectors + 0.75 * (transitions @ vectors)
    vectors = normalize(vectors[core_indices])
    vectors = normalize(vectors - vectors.mean(axis=0))
    return NearestNeighbors(n_neighbors=21).fit(vectors).kneighbors(vectors[:query_count])


def run_stages(path, seed):
    """Return each stage's duration in seconds, and each word's PageRank."""
    rng = np.random.default_rng(seed)
    settings = BuildSettings()
    durations = {}

    @contextlib.contextmanager
    def time_stage(name, scale=1.0):
        start_time = time.perf_counter()
        yield
        durations[name] = durations.get(name, 0) + scale * (time.perf_counter() - start_time)

    with time_stage("load"):
        answers, pairs, words = load_answers(path)
    with time_stage("hubs and communities"):
        pagerank, degree_sequences = analyse_network(pairs, seed)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        for degrees in degree_sequences:
            with time_stage("power laws"):
                model = fit_power_law(degrees)
                for distribution in ALTERNATIVE_DISTRIBUTIONS:
                    model.distribution_compare("power_law", distribution)
            with time_stage(BOOTSTRAP_STAGE, settings.resamples / TIMED_RESAMPLE_COUNT):
                for _ in range(TIMED_RESAMPLE_COUNT):
                    compute_bootstrap_distance(model, degrees, rng)
    counts = count_pairs(answers, len(words))
    with time_stage("siblings"):
        cluster_siblings(counts)

    is_common_reaction = (counts.sum(axis=0) >= 5) & ((counts > 0).sum(axis=0) > 1)
    core_indices = np.flatnonzero((counts.sum(axis=1) > 0) | is_common_reaction)
    model_count = 1 + answers.gender.nunique()
    with time_stage("neighbours", model_count):
        find_neighbours(counts, core_indices, len(core_indices), seed)
    with time_stage("stability", model_count * settings.stability_resamples):
        half_counts = count_pairs(answers[answers.respondent % 2 == 0], len(words))
        find_neighbours(half_counts, core_indices, CALIBRATION_WORD_COUNT, seed)
    return durations, pagerank.set_axis(words[pagerank.index])
