"""The minimum data for each analysis of the network. `python -m validation sufficiency` measures the evidence.

Only stimuli have outgoing edges, so a word is described by the stimuli that evoke it. With few stimuli, words that
share one are indistinguishable however many respondents there are, and the results restate the study's design.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

lazy from assocnet.analytics.numerics.codes import mark_run_starts, pack_codes
lazy from assocnet.analytics.structure.communities import detect_communities
lazy from assocnet.analytics.structure.graphs import compute_degrees, symmetrise_counts
lazy from assocnet.core.responses import Counts, Responses

type NetworkMeasure = Literal["neighbours", "siblings", "communities", "powerlaw", "hubs", "betweenness", "network"]
type Check = Callable[[Counts], str | None]  # an alias is evaluated lazily, so SciPy is not imported

MIN_EVOKED_STIMULI = 10
MIN_DEGREE_RANGE = 10  # the largest in-degree: one order of magnitude
MIN_COMPONENT_SHARE = 0.1  # of the words, for a component of fewer than `LARGE_COMPONENT_SIZE`
LARGE_COMPONENT_SIZE = 200
MAX_FEW_STIMULI = 19  # one below the minimum of the embedding
MIN_MULTIPLE_ANSWER_SHARE = 0.1  # of the (respondent, stimulus) lists


def _check_evoked_stimuli(counts: Counts) -> str | None:
    evoked_count = np.count_nonzero(compute_degrees(counts, "in")[counts.is_stimulus])
    if evoked_count >= MIN_EVOKED_STIMULI:
        return None
    return f"only {evoked_count} of them are reactions to another stimulus (minimum {MIN_EVOKED_STIMULI})"


def _check_degree_range(counts: Counts) -> str | None:
    max_degree = compute_degrees(counts, "in").max()
    return (
        None
        if max_degree >= MIN_DEGREE_RANGE
        else f"the largest in-degree is {max_degree} (minimum {MIN_DEGREE_RANGE})"
    )


def _check_shared_communities(counts: Counts) -> str | None:
    """The seed is fixed, so that the decision depends on the data alone."""
    if not counts.links.nnz:
        return "no stimulus evokes another word"
    counts = counts.drop_unused_words()
    labels = detect_communities(symmetrise_counts(counts), seed=0)[counts.is_stimulus]
    singleton_count = np.count_nonzero(np.bincount(labels) == 1)
    if 2 * singleton_count <= len(labels):
        return None
    return f"{singleton_count} of them are the only stimulus of their community (maximum: half)"


class Requirement(NamedTuple):
    """An analysis needs `min_stimuli`. With fewer than `unconditional_stimuli`, `check` must also return None."""

    artefact: str  # the result on insufficient data
    min_stimuli: int
    unconditional_stimuli: float = 0
    check: Check = lambda counts: None


REQUIREMENTS: dict[NetworkMeasure, Requirement] = {
    "neighbours": Requirement("an embedding makes unrelated reactions to one stimulus neighbours", 20),
    "siblings": Requirement("unrelated reactions to one stimulus become siblings", 20, 50, _check_evoked_stimuli),
    "communities": Requirement("the communities only restate the stimuli", 10, 200, _check_shared_communities),
    "powerlaw": Requirement("the degrees span too narrow a range to test a power law", 20, 500, _check_degree_range),
    "hubs": Requirement("PageRank and HITS reflect the choice of stimuli", 20),
    "betweenness": Requirement("betweenness is 0 for almost every word", 20, math.inf, _check_evoked_stimuli),
    "network": Requirement("path lengths and clustering reflect the choice of stimuli", 10),
}


def is_always_sufficient(analysis: NetworkMeasure, stimulus_count: int) -> bool:
    """Return whether `stimulus_count` suffices whatever the answers are, so that they need not be loaded."""
    requirement = REQUIREMENTS[analysis]
    return stimulus_count >= max(requirement.min_stimuli, requirement.unconditional_stimuli)


def describe_insufficiency(analysis: NetworkMeasure, counts: Counts, subject: str = "The study") -> str | None:
    """Return a sentence that says why `counts` are insufficient for `analysis`, or None if they suffice."""
    requirement = REQUIREMENTS[analysis]
    stimulus_count = int(counts.is_stimulus.sum())
    size = f"{subject} has {stimulus_count:,} {'stimulus' if stimulus_count == 1 else 'stimuli'}"
    if stimulus_count < requirement.min_stimuli:
        return f"{size}; with fewer than {requirement.min_stimuli}, {requirement.artefact}."
    if not is_always_sufficient(analysis, stimulus_count) and (failure := requirement.check(counts)):
        return f"{size}, and {failure}, so {requirement.artefact}."
    return None


def has_multiple_answers(responses: Responses | None) -> bool:
    """Return whether identified respondents gave several answers to one stimulus, other than as an exception."""
    if responses is None:
        return False
    answers = responses.answers
    respondents = answers["respondent"].cat.codes.to_numpy()
    keys = pack_codes(respondents, answers["stimulus"].to_numpy())
    if "list_number" in answers:
        keys = pack_codes(keys, answers["list_number"].to_numpy(np.int64, na_value=0))
    keys = np.sort(keys[respondents >= 0])
    list_lengths = np.diff(np.flatnonzero(mark_run_starts(keys)), append=len(keys))
    return bool(len(list_lengths) and (list_lengths > 1).mean() >= MIN_MULTIPLE_ANSWER_SHARE)


def is_few_stimuli_study(responses: Responses | None) -> bool:
    """Return whether a study has few stimuli and several answers a person. `responses` is None for aggregated counts.

    A default build stores the themes and co-occurrences of such a study.
    """
    if responses is None or responses.counts.is_stimulus.sum() > MAX_FEW_STIMULI:
        return False
    return has_multiple_answers(responses)


def is_component_representative(component_size: int, counts: Counts, undirected: bool) -> bool:
    """Return whether the path lengths in a component of `component_size` words can stand for the graph's.

    It must have half of the words that can be in it, which in a directed graph are the stimuli.
    """
    word_count = len(counts.words)
    eligible_count = word_count if undirected else int(counts.is_stimulus.sum())
    return component_size >= max(2, eligible_count / 2, min(MIN_COMPONENT_SHARE * word_count, LARGE_COMPONENT_SIZE))
