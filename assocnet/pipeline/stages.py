"""The stages of a build. Each adds nodes, edges or properties to the graph that will be published."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from assocnet.analytics.norms.strengths import compute_strengths
from assocnet.analytics.structure.graphs import compute_degrees, drop_direction, select_subgraph, symmetrise_counts
from assocnet.analytics.sufficiency import NetworkMeasure, describe_insufficiency
from assocnet.config.build import BuildSettings, Stage
from assocnet.config.common import DEFAULT_ESTIMATOR
from assocnet.core import limits
from assocnet.core.errors import FewStimuliError, InsufficientDataError, UndirectedDataError
from assocnet.core.messages import Message, OptionRef
from assocnet.core.resources import RELATIONS
from assocnet.core.responses import Counts
from assocnet.core.selection import Selection
from assocnet.graph.schema import Graph
from assocnet.loaders.study import Study
from assocnet.pipeline.cooccurrence import add_cooccurrence_edges, add_list_links
from assocnet.pipeline.file_records import FileRecord
from assocnet.pipeline.slices import list_slices
from assocnet.pipeline.themes import add_theme_nodes
lazy from assocnet.analytics.embeddings.neighbours import NeighbourSearch
lazy from assocnet.analytics.embeddings.samples import Sample
lazy from assocnet.analytics.powerlaw.fitting import fit_power_law
lazy from assocnet.analytics.siblings.contexts import Contexts
lazy from assocnet.analytics.siblings.tree import SiblingTree
lazy from assocnet.analytics.structure.communities import detect_communities
lazy from assocnet.analytics.structure.hubs import compute_centralities, compute_hub_scores
lazy from assocnet.pipeline.resource_lookup import look_up_pairs
lazy from assocnet.studies.cloze.results import read_outcomes, summarize_pairs
lazy from assocnet.studies.cloze.store import ClozeStore

log = logging.getLogger(__name__)

_DIRECTED_ANALYSES = ("hubs", "siblings", "neighbours")


@dataclass
class BuildContext:
    """The inputs of the stages, and the graph that they fill."""

    study: Study
    settings: BuildSettings
    is_corpus: bool = False  # if true, a pair is a bigram
    graph: Graph = field(default_factory=Graph)
    models: list[str] = field(default_factory=list)  # the names of the models with NEIGHBOUR edges
    file_records: list[FileRecord] = field(default_factory=list)


def add_pairs(context: BuildContext) -> None:
    """Add the Word nodes, a RESPONSE edge for each answer, and an ASSOCIATES edge for each pair."""
    study, graph, counts = context.study, context.graph, context.study.counts
    words = {
        "text": counts.words,
        "code": np.arange(len(counts.words)),
        "is_stimulus": counts.is_stimulus,
        "answers": counts.answers,
        "frequency": counts.frequency,
        **{f"{kind}_degree": compute_degrees(counts, kind) for kind in _list_degree_kinds(study)},
    }
    if counts.asked is not None:
        words["asked"] = pd.Series(counts.asked, dtype="Int64").where(counts.is_stimulus)
        if study.datasets:  # the pooled counts do not show which sets omit singletons
            words["omitted_singletons"] = counts.omitted_singletons
    for name, values in study.non_answers.items():
        words[name] = pd.Series(values, dtype="Int64").where(counts.is_stimulus)
    if study.lemmas:
        words["lemma"] = [study.lemmas.get(word) for word in counts.words.tolist()]
    graph.set_nodes("Word", words)
    strengths = dict(compute_strengths(counts).items())
    if study.is_undirected:
        del strengths["forward"], strengths["backward"]
    graph.add_edges("ASSOCIATES", (strengths.pop("stimulus"), strengths.pop("reaction")), strengths)
    if study.responses:
        graph.attributes = study.responses.attribute_types
        graph.answer_measures = list(study.responses.measures)
        rows = study.responses.answers if study.dataset_rows is None else study.dataset_rows
        answers = dict(rows.sort_values("stimulus", kind="stable").items())  # the engine loads sorted edges faster
        graph.add_edges("RESPONSE", (answers.pop("stimulus"), answers.pop("reaction")), answers)


def add_centralities(context: BuildContext) -> None:
    """Add each word's strength, PageRank and HITS scores."""
    counts = select_subgraph(context.study.counts, "all")
    context.graph.set_nodes("Word", {"strength": compute_hub_scores(counts, "strength")})  # has no minimum
    _check_sufficiency(context, "hubs", counts)
    context.graph.set_nodes("Word", compute_centralities(counts))


def add_communities(context: BuildContext) -> None:
    """Add each word's community."""
    _check_sufficiency(context, "communities", context.study.counts)
    weights = symmetrise_counts(select_subgraph(context.study.counts, "all"))
    context.graph.set_nodes("Word", {"community": detect_communities(weights, context.settings.seed)})


def add_degree_fits(context: BuildContext) -> None:
    """Add a DegreeFit node for each kind of degree that has enough distinct values."""
    _check_sufficiency(context, "powerlaw", context.study.counts)
    settings = context.settings
    rows = []
    for kind in _list_degree_kinds(context.study):
        try:
            fit = fit_power_law(compute_degrees(context.study.counts, kind), settings.resamples, settings.seed)
            rows.append({"degree": kind, **fit.to_row()})
        except InsufficientDataError as error:
            log.info(Message(t"No fit of {kind}-degree: {error.message}"))
    if rows:
        context.graph.set_nodes("DegreeFit", {name: [row[name] for row in rows] for name in rows[0]})


def add_sibling_tree(context: BuildContext) -> None:
    """Add the Cluster nodes and the MEMBER_OF edges."""
    counts, graph, settings = context.study.counts, context.graph, context.settings
    _check_sufficiency(context, "siblings", counts)
    contexts = (Contexts.from_corpus if context.is_corpus else Contexts.from_graph)(counts, settings.min_count)
    is_default_stage = not (context.is_corpus or settings.min_count or settings.only)
    if is_default_stage and len(contexts.words) > limits.TREE_WORDS:
        log.warning(Message(t"Skipped siblings: over {limits.TREE_WORDS:,} words. Raise {OptionRef('min_count')}."))
        return
    tree = SiblingTree.from_contexts(contexts, settings.thresholds, settings.linkage, settings.measure, settings.seed)
    graph.set_nodes("Cluster", dict(tree.clusters.items()))
    members = [
        ("Word", counts.words.get_indexer(contexts.words), tree.parents[tree.group_count + 1 :]),
        ("Cluster", np.arange(tree.group_count), tree.parents[1 : tree.group_count + 1]),
    ]
    for label, rows, parents in members:
        graph.add_edges("MEMBER_OF", (rows[parents > 0], parents[parents > 0] - 1), {}, (label, "Cluster"))


def add_neighbours(context: BuildContext) -> None:
    """Add the NEIGHBOUR edges of the model of all respondents, and of each slice with enough answers."""
    study, settings = context.study, context.settings
    _check_sufficiency(context, "neighbours", study.counts)
    search = NeighbourSearch.from_counts(study.counts, settings.method, settings.neighbours, settings.seed)
    samples = []
    for selection in [Selection(), *list_slices(study.responses, settings)]:
        mask = selection.get_mask(study.responses.answers) if selection and study.responses else None
        sample = Sample(study.counts, study.responses, mask)
        try:
            sample.check_size(str(selection))
            if selection:
                _check_sufficiency(context, "neighbours", sample.group_counts, str(selection))
        except InsufficientDataError as error:
            log.info(Message(t"No neighbours stored: {error.message}"))
            continue
        samples.append(sample)
        context.models.append(str(selection))
    tables = search.find_neighbours_by_sample(samples, settings.stability_resamples)
    columns = dict(pd.concat(tables, ignore_index=True).items())  # one bulk load is faster than one for each model
    columns["model"] = pd.Categorical.from_codes(np.arange(len(tables)).repeat([*map(len, tables)]), context.models)
    context.graph.add_edges("NEIGHBOUR", (columns.pop("word"), columns.pop("neighbour")), columns)


def add_association_types(context: BuildContext) -> None:
    """Add each pair's n-gram frequency and thesaurus relations, if the settings name resources."""
    study, settings, graph = context.study, context.settings, context.graph
    if not any(resources := (settings.ngrams, settings.ngram_corpus, settings.thesaurus)):
        return
    lookup = look_up_pairs(study.counts, study.lemmas, settings.language, *resources)
    if lookup.frequency is not None:
        graph.set_edges("ASSOCIATES", {"ngram_frequency": lookup.frequency})
        graph.set_nodes("Word", {"in_ngrams": lookup.in_ngrams})
    if lookup.relations is not None:
        names = pa.array(list(RELATIONS)).take(np.nonzero(lookup.relations)[1])
        offsets = np.append(0, lookup.relations.sum(axis=1).cumsum())
        graph.set_edges("ASSOCIATES", {"relations": pa.ListArray.from_arrays(offsets, names)})
        graph.set_nodes("Word", {"in_thesaurus": lookup.in_thesaurus})


def add_cloze_results(context: BuildContext) -> None:
    """Add SUBSTITUTABLE edges in both directions, if the settings name a cloze store."""
    if not (path := context.settings.cloze):
        return
    table = summarize_pairs(read_outcomes(ClozeStore(path)))
    words = context.study.counts.words
    is_in_graph = table["first"].isin(words) & table["second"].isin(words)
    if absent_count := len(table[~is_in_graph].drop_duplicates(["first", "second"])):
        log.info("%s pairs of %s have a word that the graph lacks, and get no edge.", absent_count, path)
    columns = dict(table[is_in_graph].items())
    ends = words.get_indexer(columns.pop("first")), words.get_indexer(columns.pop("second"))
    for direction in (ends, ends[::-1]):
        context.graph.add_edges("SUBSTITUTABLE", direction, columns)


def add_cooccurrences(context: BuildContext) -> None:
    """Add the CO_OCCURS edges, if the study has few stimuli or the settings name this stage."""
    add_cooccurrence_edges(context.graph, context.study.responses, "cooccurrence" in context.settings.only)


def add_list_networks(context: BuildContext) -> None:
    """Add the LIST_LINK edges, if the settings name estimators or this stage."""
    settings = context.settings
    if settings.estimators or "list_networks" in settings.only:
        add_list_links(context.graph, context.study.responses, settings.estimators or [DEFAULT_ESTIMATOR])


def add_themes(context: BuildContext) -> None:
    """Add the ReactionTheme nodes, if the study has few stimuli or the settings name this stage or a theme table."""
    add_theme_nodes(context.study, context.settings, context.graph)


def _list_degree_kinds(study: Study) -> tuple[str, ...]:
    return ("total",) if study.is_undirected else ("in", "out", "total")


def _check_sufficiency(
    context: BuildContext, analysis: NetworkMeasure, counts: Counts, subject: str = "The study"
) -> None:
    """Raise FewStimuliError if `counts` are insufficient, unless the settings allow that or name the stage."""
    if context.study.is_undirected:
        if analysis in _DIRECTED_ANALYSES:
            raise UndirectedDataError("the stored results would need pairs with a direction.")
        counts = drop_direction(counts)
    if not context.is_corpus and (reason := describe_insufficiency(analysis, counts, subject)):
        if not context.settings.allow_few_stimuli and analysis not in context.settings.only:
            raise FewStimuliError(reason)
        log.warning("The stored %s may be artefacts. %s", analysis, reason)


# In order of execution. The keys are public: they are the values of `only`, and appear in the build's log.
ANALYSES: dict[Stage, Callable[[BuildContext], None]] = {
    "types": add_association_types,
    "cloze": add_cloze_results,
    "themes": add_themes,
    "cooccurrence": add_cooccurrences,
    "list_networks": add_list_networks,
    "hubs": add_centralities,
    "communities": add_communities,
    "powerlaw": add_degree_fits,
    "siblings": add_sibling_tree,
    "neighbours": add_neighbours,
}
# What a progress display calls each stage of a build, in order of execution.
LABELS = {
    "read": "Reading and cleaning the files",
    "pairs": "Counting the pairs of words",
    "types": "Looking up association types",
    "cloze": "Adding the cloze results",
    "themes": "Finding themes",
    "cooccurrence": "Counting co-occurrences",
    "list_networks": "Estimating networks from lists",
    "hubs": "Finding hubs",
    "communities": "Finding communities",
    "powerlaw": "Fitting the degree distribution",
    "siblings": "Grouping siblings",
    "neighbours": "Finding similar words",
    "publish": "Saving the graph",
}
# These use one core, and may run beside the later stages. No other stage may use their node labels or edge types.
BACKGROUND_ANALYSES: set[Stage] = {"siblings"}
