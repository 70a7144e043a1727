"""Network measures: summary statistics, degree fits, hubs, communities, chains and spreading activation."""

import os
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from assocnet.analytics.sufficiency import Analysis, describe_insufficiency, is_component_representative
from assocnet.config.structure import (
    CommunitiesOptions,
    CountsPowerLawOptions,
    GraphOptions,
    HubsOptions,
    NetworkOptions,
    PathOptions,
    PowerLawOptions,
    SpreadOptions,
)
from assocnet.core.errors import FEW_STIMULI_ADVICE, FewStimuliError, InputError
from assocnet.core.files import PathLike, expand_single_pattern
from assocnet.core.messages import Message, OptionRef
from assocnet.services.context import AnalysisContext
from assocnet.services.disclosure import list_shown_groups, tabulate_groups
from assocnet.services.sufficiency import check_sufficiency, is_allowed_by_build
lazy from assocnet.analytics.powerlaw.fitting import fit_power_law
lazy from assocnet.analytics.powerlaw.result import PowerLawFit
lazy from assocnet.analytics.structure.betweenness import compute_betweenness
lazy from assocnet.analytics.structure.communities import (
    compute_community_stability,
    compute_modularity,
    detect_communities,
)
lazy from assocnet.analytics.structure.graphs import compute_degrees, drop_direction, select_subgraph, symmetrise_counts
lazy from assocnet.analytics.structure.hubs import compute_expected_degrees, compute_hub_scores
lazy from assocnet.analytics.structure.summary import describe_network
lazy from assocnet.analytics.structure.walks import Chain, find_chains, spread_activation
lazy from assocnet.core.responses import Counts, Responses
lazy from assocnet.loaders.resources.side_tables import read_counts

_LABEL_WORD_COUNT = 6
_PATH_COLUMNS = ("path_length", "diameter", "random_path_length", "small_world")
_CLUSTERING_COLUMNS = ("clustering", "random_clustering")
_SAMPLE_SIZE_REMARK = (
    "These measures depend strongly on the number of answers, so a difference from another selection or from the "
    "whole study may only reflect their sizes. Compare only samples of equal size."
)
# Degrees and strength are plain counts, and have no minimum.
_HUB_ANALYSES: dict[str, Analysis] = {
    "pagerank": "hubs",
    "hub": "hubs",
    "authority": "hubs",
    "betweenness": "betweenness",
}


class LabelledFit(NamedTuple):
    """A power-law fit, and the name of the fitted quantity."""

    fit: PowerLawFit
    quantity: str


def get_network_summary(context: AnalysisContext, options: NetworkOptions) -> pd.DataFrame:
    """Return one row of network statistics, beside those of random graphs with the same degrees."""
    counts = select_subgraph(context.get_counts(), options.graph)
    row = describe_network(counts, options.undirected, options.random, options.seed)
    note = f"The largest component has {row['component_nodes']:,} of {row['nodes']:,} words."
    try:
        _check_graph(context, "network", options)
    except FewStimuliError as error:
        row |= dict.fromkeys(_PATH_COLUMNS + _CLUSTERING_COLUMNS)
        note = f"{note} There are no path lengths or clustering. {error.reason}"
        context.advice.append(FEW_STIMULI_ADVICE)
    else:
        is_allowed = options.allow_few_stimuli or is_allowed_by_build(context, "network")
        is_representative = is_component_representative(int(row["component_nodes"] or 0), counts, options.undirected)
        if row["path_length"] is None or not (is_representative or is_allowed):
            row |= dict.fromkeys(_PATH_COLUMNS)
            note = f"{note} That is too few for a path length of the graph."
            if not options.undirected:
                context.advice.append(Message(t"Try {OptionRef('undirected', True)}."))
        else:
            note = "" if row["component_nodes"] == row["nodes"] else f"{note} Path lengths are of that component."
    if context.is_undirected:
        row["reciprocity"] = None
    context.remarks += filter(None, [note, _SAMPLE_SIZE_REMARK if context.selection else ""])
    values = {name: np.nan if value is None else value for name, value in row.items()}
    return pd.DataFrame([values | {"note": " ".join(context.remarks)}])


def fit_degrees(context: AnalysisContext, options: PowerLawOptions) -> LabelledFit:
    """Fit and test a power law for the degrees."""
    _check_graph(context, "powerlaw", options)
    degrees = compute_degrees(select_subgraph(context.get_counts(), options.graph), options.degree)
    quantity = "total degree" if options.degree == "total" else f"{options.degree}-degree"
    return LabelledFit(fit_power_law(degrees, options.resamples, options.seed), quantity)


def fit_counts(values: PathLike | Sequence[float] | np.ndarray, options: CountsPowerLawOptions) -> LabelledFit:
    """Fit and test a power law for a sequence of counts, or for a file with one count on each line."""
    counts = read_counts(expand_single_pattern(values)) if isinstance(values, str | os.PathLike) else values
    return LabelledFit(fit_power_law(counts, options.resamples, options.seed), "value")


def find_hubs(context: AnalysisContext, options: HubsOptions) -> pd.DataFrame:
    """Return the most central words, from the stored scores where the build has them."""
    measure = "total_degree" if options.by == "degree" else options.by
    if measure in _HUB_ANALYSES:
        _check_graph(context, _HUB_ANALYSES[measure], options)
    word_count = context.snapshot.build["words"]
    top = min(options.top or word_count, word_count)
    needs_symmetry = measure in _HUB_ANALYSES and context.is_undirected
    is_stored = options.graph == "all" and measure != "betweenness" and not needs_symmetry
    if is_stored and not context.selection and not options.group:
        cypher = f"""MATCH (w:Word) WHERE w.{measure} IS NOT NULL
            RETURN w.text AS word, w.{measure} AS score ORDER BY score DESC, word LIMIT $top"""
        if len(stored_scores := context.snapshot.store.query_dataframe(cypher, {"top": top})):
            return stored_scores

    def rank_words(counts: Counts, sample_size: int | None = None) -> pd.DataFrame:
        graph = select_subgraph(drop_direction(counts) if needs_symmetry else counts, options.graph)
        table = pd.DataFrame({"word": graph.words})
        if measure == "betweenness":
            table["score"], table["method"] = compute_betweenness(graph.links, options.seed, options.sources)
        else:
            table["score"] = compute_hub_scores(graph, measure)
        if sample_size and measure.endswith("_degree"):
            kind = measure.removesuffix("_degree")
            expected_degrees = compute_expected_degrees(graph, kind, int(counts.answers.sum()), sample_size)
            table = table.assign(observed=table["score"], score=expected_degrees, sample_size=sample_size)
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True).head(top)

    if not options.group:
        return rank_words(context.get_counts())
    groups = _select_hub_groups(context, options.group, options)
    sample_size = min(len(responses.answers) for responses in groups.values())
    return tabulate_groups(groups, lambda responses: rank_words(responses.counts, sample_size))


def find_communities(context: AnalysisContext, options: CommunitiesOptions) -> pd.DataFrame:
    """Return a row for each community, or for each word."""
    _check_graph(context, "communities", options)
    counts = select_subgraph(context.get_counts(), options.graph)
    weights = symmetrise_counts(counts)
    labels = detect_communities(weights, options.seed)
    table = pd.DataFrame({"community": labels, "word": counts.words, "strength": weights.sum(axis=1)})
    table = table.sort_values(["community", "strength"], ascending=[True, False], kind="stable", ignore_index=True)
    if options.words:
        return table
    communities = table.groupby("community")["word"].agg(
        size="size", label=lambda words: ", ".join(words.head(_LABEL_WORD_COUNT))
    )
    stability = compute_community_stability(weights, labels, options.seed)
    return communities.reset_index().assign(modularity=compute_modularity(weights, labels), stability=stability)


def list_chains(context: AnalysisContext, options: PathOptions) -> list[Chain]:
    """Return the shortest and the strongest chain of associations between two words."""
    source, target = map(context.find_word_code, (options.source, options.target))
    if not context.is_undirected:
        return find_chains(context.get_counts(), source, target, options.undirected)
    chains = find_chains(drop_direction(context.get_counts()), source, target, undirected=True)
    return [chain._replace(arrows=["–"] * len(chain.arrows)) for chain in chains]


def tabulate_chains(chains: list[Chain]) -> pd.DataFrame:
    """Return the `kind`, `steps`, `strength` and text of each chain."""
    rows = [(chain.kind, len(chain.arrows), chain.strength, str(chain)) for chain in chains]
    return pd.DataFrame(rows, columns=["kind", "steps", "strength", "chain"])


def find_paths(context: AnalysisContext, options: PathOptions) -> pd.DataFrame:
    """Return the chains of `list_chains` as a table."""
    return tabulate_chains(list_chains(context, options))


def get_activation(context: AnalysisContext, options: SpreadOptions) -> pd.DataFrame:
    """Return the words that spreading activation reaches, the most active first."""
    if not options.words:
        raise InputError("Give at least one word to spread activation from.")
    counts = context.get_counts()
    initial = np.bincount([*map(context.find_word_code, options.words)], minlength=len(counts.words)).astype(float)
    links = symmetrise_counts(counts) if options.undirected else counts.links
    activation = spread_activation(links, initial, options.retention, options.decay, options.steps)
    table = pd.DataFrame({"word": counts.words, "activation": activation})[activation > 0]
    return table.sort_values("activation", ascending=False, kind="stable", ignore_index=True).iloc[: options.top]


def _check_graph(context: AnalysisContext, analysis: Analysis, options: GraphOptions) -> None:
    """Apply `check_sufficiency` to the graph that `options` selects."""
    normed_counts = None if options.graph == "all" else select_subgraph(context.get_counts(), options.graph)
    check_sufficiency(context, analysis, options.allow_few_stimuli, normed_counts, options.graph)


def _select_hub_groups(context: AnalysisContext, attribute: str, options: HubsOptions) -> dict[Hashable, Responses]:
    """Return the answers in each group's shown cells, and exclude the groups that have too few stimuli."""
    groups = list_shown_groups(context, attribute, options.min_group)
    analysis = _HUB_ANALYSES.get(options.by)
    if not analysis or options.allow_few_stimuli or is_allowed_by_build(context, analysis):
        return groups
    attribute = context.find_attribute(attribute)
    reasons = {
        value: reason
        for value, group in groups.items()
        if (reason := describe_insufficiency(analysis, group.counts, f"The group {attribute}={value}"))
    }
    if len(reasons) == len(groups):
        raise FewStimuliError(next(iter(reasons.values())))
    responses = context.get_responses(attribute)
    is_excluded = responses.answers[attribute].isin(list(reasons)).to_numpy(bool)
    context.exclude_answers(responses, is_excluded, "the group has too few stimuli")
    return {value: group for value, group in groups.items() if value not in reasons}
