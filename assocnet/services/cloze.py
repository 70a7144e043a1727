"""The steps of a fill-in-the-blank study: create items, score models, and summarise the results."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.config.cloze import (
    DEFAULT_PAIR_COUNT,
    ClozeExportOptions,
    ClozeImportOptions,
    ClozeItemsOptions,
    ClozeResultsOptions,
    ClozeScoreOptions,
)
from assocnet.config.siblings import SiblingTreeOptions
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.extras import MissingExtraError
from assocnet.core.files import write_atomically
from assocnet.core.messages import Message, OptionRef
from assocnet.core.text import normalise_text
from assocnet.loaders.formats.files import read_text
from assocnet.services.context import AnalysisContext
from assocnet.services.result import Result
from assocnet.studies.cloze import exchange, results
from assocnet.studies.cloze.items import MAX_SENTENCE_WORDS, MIN_SENTENCE_WORDS, Item, SentenceCorpus
from assocnet.studies.cloze.store import ClozeStore
lazy from assocnet.services.siblings import grow_sibling_tree
lazy from assocnet.studies.cloze import masked_model, models

_MAX_CONTROL_ATTEMPTS = 20
_PAIR_ACCURACY_NOTE = "Accuracy is the mean over a pair's two words, not the share of right trials."
_ACCURACY_NOTE = "Accuracy is a mean over pairs, each with its two words weighted equally, not correct / trials."
_NEAREST_NEIGHBOURS_CYPHER = """
    MATCH (a:Word)-[n:NEIGHBOUR]->(b:Word) WHERE n.model = 'all' AND n.rank = 1 RETURN a.text, b.text"""


def list_similar_words(context: AnalysisContext, options: ClozeItemsOptions) -> list[Sequence[str]]:
    """Return each sibling group with its most frequent words first, or each word with its nearest neighbour."""
    if options.source == "siblings":
        tree = context.run_service(grow_sibling_tree, SiblingTreeOptions()).value
        return [tree.contexts.words[tree.get_members(cluster)].tolist() for cluster in tree.get_groups()["cluster"]]
    if not (rows := context.snapshot.store.run_query(_NEAREST_NEIGHBOURS_CYPHER)[1]):
        raise InputError(t"This graph has no stored neighbours. Build it without {OptionRef('only')}.")
    return list(rows)


def add_items(
    store: ClozeStore, word_groups: Iterable[Sequence[str]], is_from_graph: bool, options: ClozeItemsOptions
) -> Result[pd.DataFrame]:
    """Add items for pairs of words. From a group of the graph, the pair is the first two words that the corpus has."""
    corpus = _read_corpus(options.corpus, options.language)
    rng = np.random.default_rng(options.seed)
    pair_kind = "given"
    max_pair_count = options.top
    if is_from_graph:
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
            if add_pair(corpus.sample_control_pair(pair, rng), results.CONTROL_KIND):
                break
    store.insert_records(item for items in items_by_pair.values() for item in items)
    rows = [(*pair, items[0].kind, len(items), len(items[0].sentences)) for pair, items in items_by_pair.items()]
    table = pd.DataFrame(rows, columns=["first", "second", "kind", "items", "sentences"])
    return Result.from_remarks(table, options, remarks)


def score_items(store: ClozeStore, options: ClozeScoreOptions) -> Result[pd.DataFrame]:
    """Store each model's margins for every item, and return the summary of all judges."""
    items = store.read_items()
    remarks = []
    if not options.corpus and (options.model or not options.mlm):
        raise InputError(
            t"Give the {OptionRef('corpus')} to train models on, or a masked language model with {OptionRef('mlm')}."
        )
    if options.corpus:
        lines = models.select_training_lines(_read_corpus(options.corpus, options.language), items)
        for name in options.model or models.TRAINERS:
            try:
                score_word = models.TRAINERS[name](lines, options.seed)
            except MissingExtraError as error:
                if options.model:
                    raise
                remarks.append(Message(t"Skipped the {name} model. {error.message}"))
            else:
                store.write_margins(name, items, models.compute_margins(score_word, items, options.language))
    for model_name in options.mlm:
        store.write_margins(Path(model_name).name, items, masked_model.compute_masked_margins(model_name, items))
    table = results.summarise_judges(results.read_outcomes(store), options.seed)
    return Result.from_remarks(table, options, [*remarks, Message(_ACCURACY_NOTE)])


def summarise_results(store: ClozeStore, options: ClozeResultsOptions) -> Result[pd.DataFrame]:
    """Return the accuracy of people and of each model."""
    outcomes = results.read_outcomes(store)
    if outcomes.empty:
        raise InsufficientDataError("Nobody has answered these items yet. Run `cloze score` or `cloze play`.")
    table = results.summarise_pairs(outcomes) if options.pairs else results.summarise_judges(outcomes, options.seed)
    return Result.from_remarks(table, options, [Message(_PAIR_ACCURACY_NOTE if options.pairs else _ACCURACY_NOTE)])


def export_store(store: ClozeStore, options: ClozeExportOptions) -> pd.DataFrame:
    """Write all items, margins and judgements as CSV."""
    records = store.read_records()
    if options.path.exists() and options.path.samefile(store.path):
        raise InputError(f"{options.path} is the cloze store itself. Export to another file.")
    with write_atomically(options.path, options.force) as temporary_path:
        exchange.write_records(records, temporary_path)
    row_counts = {name: len(getattr(records, name)) for name in ("judgements", "items", "margins")}
    return pd.DataFrame([{"file": str(options.path), **row_counts}])


def import_store(store: ClozeStore, options: ClozeImportOptions) -> pd.DataFrame:
    """Add exported items, margins and judgements. An existing record is not replaced."""
    records = exchange.read_records(options.path)
    added_counts = store.import_records(records)
    summary = {
        "added": added_counts["judgements"],
        "already_here": len(records.judgements) - added_counts["judgements"],
        "items_added": added_counts["items"],
        "margins_added": added_counts["margins"],
    }
    return pd.DataFrame([summary])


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


def _read_corpus(paths: Iterable[Path], language: str | None) -> SentenceCorpus:
    return SentenceCorpus(map(read_text, paths), language)
