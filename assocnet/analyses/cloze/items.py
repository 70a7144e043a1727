"""Create the items of a cloze study."""

import os
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.network.sibling_tree import grow_sibling_tree
from assocnet.analyses.options import Language
from assocnet.analyses.sources import GraphSource
from assocnet.config.common import Database, Seed
from assocnet.config.options import Arguments, Option
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.files import PathLike, Patterns, expand_patterns, expand_single_pattern
from assocnet.core.messages import Message, OptionRef
lazy from assocnet.analyses.cloze.context import ClozeContext, read_corpus
lazy from assocnet.analyses.snapshot import SnapshotManager
lazy from assocnet.config.settings_file import resolve_database_address
lazy from assocnet.core.selection import Selection
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.core.text import normalise_text
lazy from assocnet.loaders.resources.pairs import read_word_pairs
lazy from assocnet.studies.cloze.items import MAX_SENTENCE_WORDS, MIN_SENTENCE_WORDS, Item
lazy from assocnet.studies.cloze.results import CONTROL_KIND

DEFAULT_PAIR_COUNT = 100
_MAX_CONTROL_ATTEMPTS = 20
_NEAREST_NEIGHBOURS_CYPHER = """
    MATCH (a:Word)-[n:NEIGHBOUR]->(b:Word) WHERE n.model = 'all' AND n.rank = 1 RETURN a.text, b.text"""
type Pairs = PathLike | Iterable[tuple[str, str]]


@register_analysis(
    "cloze items",
    Task.EXPERIMENT,
    examples=[{"corpus": "dialogue.txt", "source": "siblings", "controls": True}],
    source="cloze",
    changes_data=True,
    title="Cloze items",
)
def add_items(
    context: ClozeContext,
    corpus: Annotated[Patterns, Option("Texts to take the sentences from.", parse=expand_patterns)],
    pairs: Annotated[
        Pairs, Option("A file with two words on each row, or pairs of words.", value_type=object, metavar="FILE")
    ] = (),
    network: Annotated[
        GraphSource | None, Option("Take the pairs from this network.", value_type=object, is_command_option=False)
    ] = None,
    source: Annotated[
        Literal["siblings", "neighbours"] | None,
        Option("Which of the graph's pairs to use, if no pairs are given.", default_text="siblings"),
    ] = None,
    top: Annotated[
        int | None,
        Option("Sample this many pairs.", minimum=1, default_text=f"{DEFAULT_PAIR_COUNT} of the graph's, or all given"),
    ] = None,
    controls: Annotated[bool, Option("Add a random pair of similar frequency for each pair.")] = False,
    each: Annotated[int, Option("Items for each word of a pair.", minimum=1, maximum=100)] = 2,
    sentences: Annotated[int, Option("Sentences in an item.", minimum=1, maximum=100)] = 5,
    language: Language = None,
    seed: Seed = 0,
    db: Database = None,
) -> Result:
    """Make items from a corpus, for given pairs of words or for those of a graph.

    Columns
    -------
    first, second, kind: The pair's words, and where it comes from
    items, sentences: Its number of items, and of sentences in each

    Notes
    -----
    An item has sentences in which one word of a pair is blanked (Mickus et al. 2021).

    Raises
    ------
    If the corpus has no sentences for any pair.
    """
    word_groups: Iterable[Sequence[str]]
    if network or pairs == ():
        source = source or "siblings"
        word_groups = _read_similar_words(network, db, source)
    elif source or db:
        raise InputError(
            t"{OptionRef('source' if source else 'db')} can't be used with {OptionRef('pairs')}. Leave one of them out."
        )
    else:
        word_groups = read_word_pairs(expand_single_pattern(pairs)) if isinstance(pairs, str | os.PathLike) else pairs
    return Result(_insert_items(context, word_groups, context.options.replace(source=source)))


def _read_similar_words(network: GraphSource | None, db: PathLike | None, source: str) -> list[Sequence[str]]:
    """Return each sibling group with its most frequent words first, or each word with its nearest neighbour."""

    def list_words(context: AnalysisContext) -> list[Sequence[str]]:
        context.check_direction()
        if source == "siblings":
            tree = grow_sibling_tree(context, allow_few_stimuli=True).details
            return [tree.contexts.words[tree.get_members(cluster)].tolist() for cluster in tree.get_groups()["cluster"]]
        if not (rows := context.snapshot.store.run_query(_NEAREST_NEIGHBOURS_CYPHER)[1]):
            raise InputError(t"This graph has no stored neighbours. Build it without {OptionRef('only')}.")
        return list(rows)

    if network:
        return network._read_build(list_words)
    manager = SnapshotManager(resolve_database_address(db))
    with manager.store:
        return GraphSource(manager, Selection())._read_build(list_words)


def _insert_items(context: ClozeContext, word_groups: Iterable[Sequence[str]], options: Arguments) -> DataFrame:
    """From a group of the graph, the pair is the first two words that the corpus has."""
    corpus = read_corpus(options.corpus, options.language)
    rng = np.random.default_rng(options.seed)
    pair_kind = "given"
    max_pair_count = options.top
    if options.source:
        pair_kind = options.source
        max_pair_count = options.top or DEFAULT_PAIR_COUNT
        if options.source == "siblings":
            word_groups = ([word for word in group if word in corpus.words][:2] for group in word_groups)
            word_groups = [group for group in word_groups if len(group) == 2]
    pairs, spellings, remarks = _normalise_pairs(word_groups, options.language)
    items_by_pair: dict[tuple[str, str], list[Item]] = {}

    def add_pair(pair: tuple[str, str], kind: str) -> bool:
        """Return whether the pair is new and has items."""
        if items := corpus.create_items(pair, kind, options.each, options.sentences, options.seed, spellings):
            return items_by_pair.setdefault((items[0].first, items[0].second), items) is items
        return False

    for first, second in (pairs[index] for index in rng.permutation(len(pairs))):
        if len(items_by_pair) != max_pair_count:
            add_pair((first, second), pair_kind)
    if not items_by_pair:
        raise InsufficientDataError(
            "No pair has both its words in the corpus, "
            f"in sentences of {MIN_SENTENCE_WORDS} to {MAX_SENTENCE_WORDS} words."
        )
    if not max_pair_count and len(items_by_pair) < len(pairs):
        omitted_count = len(pairs) - len(items_by_pair)
        remarks.append(Message(f"Left out {omitted_count:,} pairs for which the corpus has no sentences."))
    for pair in list(items_by_pair) if options.controls else []:
        for _ in range(_MAX_CONTROL_ATTEMPTS):
            if add_pair(corpus.sample_control_pair(pair, rng), CONTROL_KIND):
                break
    context.store.insert_records(item for items in items_by_pair.values() for item in items)
    rows = [(*pair, items[0].kind, len(items), len(items[0].sentences)) for pair, items in items_by_pair.items()]
    context.remarks += remarks
    return pd.DataFrame(rows, columns=["first", "second", "kind", "items", "sentences"])


def _normalise_pairs(
    word_groups: Iterable[Sequence[str]], language: str | None
) -> tuple[list[tuple[str, ...]], dict[str, str], list[Message]]:
    """Return the distinct pairs of two different stored words, the given spelling of each word with ё, and remarks."""
    pairs = set()
    spellings: dict[str, str] = {}
    identical_pairs = []
    has_folded_pair = False
    for group in word_groups:
        words = [normalise_text(text, language) for text in group]
        given_forms = [normalise_text(text) for text in group] if language == "ru" else words
        if len(set(words)) == 1:
            identical_pairs.append(" / ".join(group))
            has_folded_pair |= len(set(given_forms)) > 1
            continue
        pairs.add(tuple(sorted(words)))
        spellings |= {word: form for word, form in zip(words, given_forms, strict=True) if form != word}
    remarks = []
    if identical_pairs:
        message = t"A pair needs two different words, so these are left out: {format_list(identical_pairs, 5)}."
        if has_folded_pair:
            message += t" With {OptionRef('language', 'ru')}, ё is read as е. Omit that option to tell them apart."
        if not pairs:
            raise InsufficientDataError(message)
        remarks.append(Message(message))
    return sorted(pairs), spellings, remarks
