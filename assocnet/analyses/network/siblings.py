"""Siblings, which are words that share their contexts, in a network or in a corpus."""

from typing import Annotated

lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.network.sibling_tree import (
    LinkageChoice,
    MeasureChoice,
    MinWordCount,
    SiblingContext,
    Thresholds,
    collect_contexts,
    grow_sibling_tree,
    is_corpus,
)
from assocnet.analyses.options import BuildSeed, Top
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import AllowFewStimuli
from assocnet.config.options import FROM_BUILD, Option
lazy from assocnet.analyses.network.sibling_findings import (
    SiblingSettings,
    describe_shared_contexts,
    describe_sibling_methods,
    describe_siblings,
    describe_tree,
)
lazy from assocnet.analyses.sufficiency import check_sufficiency
lazy from assocnet.analytics.siblings.smoothed import compute_smoothed_vectors


@register_analysis(
    "siblings",
    Task.NETWORK,
    advice=[Advice(24, "clusters words that share contexts", lambda study: study.is_sufficient("siblings"))],
    title="Words that share contexts",
    needs=["siblings"],
)
def find_siblings(
    context: SiblingContext,
    word: Annotated[
        str | None,
        Option("List this word's siblings. Without it, list the whole tree.", is_positional=True, refers_to="word"),
    ] = None,
    top: Top = 20,
    min_count: MinWordCount = FROM_BUILD,
    thresholds: Thresholds = None,
    linkage: LinkageChoice = None,
    measure: MeasureChoice = None,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> Result:
    """List the words that share most of a word's contexts, or the whole sibling tree.

    Columns
    -------
    word
    similarity: How far the word shares the given word's contexts
    threshold, cluster, size: Without a word, each round's threshold, and each word's cluster in it and its size

    Notes
    -----
    The published similarity is the overlap of two words' distributions of contexts (Grönqvist & Gunnarsson 2003).

    Raises
    ------
    If the stimuli are too few for siblings.

    Examples
    --------
    >>> net.siblings("trout", top=2)["word"].tolist()
    ['tuna', 'shark']
    """
    if word is None:
        tree = grow_sibling_tree.function(context, min_count, thresholds, linkage, measure, seed, allow_few_stimuli)
        return DescribedResult(tree.details.to_table(), lambda: describe_tree(tree.details), tree._methods)
    if isinstance(context, AnalysisContext):
        check_sufficiency(context, "siblings", allow_few_stimuli)
    contexts, (row,) = collect_contexts(context, min_count, word)
    if measure == "smoothed":
        vectors = compute_smoothed_vectors(contexts, seed)
        similarities = (vectors @ vectors[row]).astype(float).clip(max=1)
    else:
        similarities = contexts.compute_similarities(row)
    table = pd.DataFrame({"word": contexts.words, "similarity": similarities}).drop(index=row)
    table = table[table["similarity"] > 0]
    table = table.sort_values("similarity", ascending=False, kind="stable", ignore_index=True).iloc[:top]
    stored_word = contexts.words[row]
    settings = SiblingSettings(is_corpus(context), min_count, measure or "published", seed)
    return DescribedResult(
        table, lambda: describe_siblings(table, stored_word, top, settings), lambda: describe_sibling_methods(settings)
    )


@register_analysis("siblings", Task.NETWORK)
def find_shared_contexts(
    context: SiblingContext,
    word: Annotated[str, Option("The first word.", is_positional=True, refers_to="word")],
    other: Annotated[str, Option("The second word.", is_positional=True, refers_to="word")],
    top: Top = None,
) -> Result:
    """List the contexts that two words share.

    Columns
    -------
    side, context: Whether the context precedes or follows the words, and its word
    share, other_share: The context's share of those on its side of `word` and of `other`
    contribution: Its part of their similarity

    Examples
    --------
    >>> net.shared_contexts("trout", "salmon")["context"][0]
    'fish'
    """
    contexts, rows = collect_contexts(context, context.settings["min_count"], word, other)
    table = contexts.get_shared_contexts(*rows)
    words, has_bigrams = contexts.words[rows].tolist(), is_corpus(context)
    return DescribedResult(table.iloc[:top], lambda: describe_shared_contexts(table, words, top, has_bigrams))
