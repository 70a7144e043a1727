"""Store external models as NEIGHBOUR edges, and remove them. These services write, so they take the manager."""

import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from assocnet.config.embeddings import ImportTriplesOptions, ImportVectorsOptions, ModelOptions
from assocnet.core import limits
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.messages import Message, OptionRef
from assocnet.core.text import fold_variants
from assocnet.graph.imported_models import read_built_graph, read_imported_edges
from assocnet.graph.schema import FORMAT_VERSION
from assocnet.pipeline.build import publish_build
from assocnet.pipeline.history import create_build_id
from assocnet.services.embeddings import METHODS
from assocnet.services.result import Result
from assocnet.services.snapshot import Snapshot, SnapshotManager, check_no_deletions
lazy from assocnet.analytics.numerics.nearest import nearest_neighbours
lazy from assocnet.loaders.resources.pairs import read_pairs
lazy from assocnet.loaders.resources.word2vec import read_matching_vectors

type ImportOptions = ImportVectorsOptions | ImportTriplesOptions

_ALL_WORDS = OptionRef("all_words", True)


def import_vectors(manager: SnapshotManager, options: ImportVectorsOptions) -> Result[pd.DataFrame]:
    """Store each word's nearest neighbours in a vector file as a named model."""
    name, graph_words = manager.retry_on_rebuild(lambda snapshot: _prepare_import(snapshot, options))
    vocabulary = None if options.all_words else set(graph_words.tolist())
    words, vectors = read_matching_vectors(options.path, vocabulary, manager.snapshot.settings["language"])
    has_vector = vectors.any(axis=1)
    texts = np.array(words, object)[has_vector]
    indices, cosines = nearest_neighbours(vectors[has_vector], options.top)
    edges = pd.DataFrame(
        {"from": texts.repeat(indices.shape[1]), "to": texts[indices.ravel()], "cosine": cosines.ravel()}
    )
    edges = _rank_edges(edges.astype({"cosine": float}).round(6), name, options.top)
    return _replace_model(manager, name, edges, options)


def import_triples(manager: SnapshotManager, options: ImportTriplesOptions) -> Result[pd.DataFrame]:
    """Store rows of word, word and similarity as a named model."""
    name, graph_words = manager.retry_on_rebuild(lambda snapshot: _prepare_import(snapshot, options))
    pairs = read_pairs(options.path, manager.snapshot.settings["language"])[0]
    edges = pairs.set_axis(["from", "to", "cosine"], axis=1)
    # A graph that version 0.1.0 built stores words with unfolded variants.
    spellings = {folded: word for word in graph_words if (folded := fold_variants(word)) not in graph_words}
    for column in ("from", "to"):
        edges[column] = edges[column].cat.rename_categories(spellings)
    is_kept = edges["from"].isin(graph_words) & edges["to"].isin(graph_words) | options.all_words
    remarks = []
    if dropped_count := int((~is_kept).sum()):
        remarks.append(
            Message(t"Left out {dropped_count:,} pairs with a word that the graph lacks. {_ALL_WORDS} adds them.")
        )
    edges = _rank_edges(edges[is_kept].astype({"from": "str", "to": "str"}), name, options.top)
    return _replace_model(manager, name, edges, options, remarks)


def remove_model(manager: SnapshotManager, options: ModelOptions) -> Result[pd.DataFrame]:
    """Delete an imported model's edges."""
    name = manager.retry_on_rebuild(lambda snapshot: _parse_name(snapshot, options))
    if name not in manager.snapshot.imported_models:
        raise UnknownNameError("imported model", options.model, manager.snapshot.imported_models)
    return _replace_model(manager, name, pd.DataFrame(columns=["from", "to"]), options)


def _parse_name(snapshot: Snapshot, options: ModelOptions) -> str:
    name = snapshot.normalise_name(options.model)
    if not re.fullmatch(r"[\w.-]{1,100}", name) or name in ("all", *METHODS):
        raise InputError(
            f"Invalid model name {options.model!r}: use letters, digits, . and -, and not all, {', '.join(METHODS)}."
        )
    return name


def _rank_edges(edges: pd.DataFrame, name: str, top: int | None) -> pd.DataFrame:
    """Drop loops and duplicates, and keep each word's `top` edges by cosine."""
    edges = edges[edges["from"] != edges["to"]].sort_values("cosine", ascending=False, kind="stable")
    edges = edges.drop_duplicates(["from", "to"]).assign(model=name, stability=np.nan)
    edges["rank"] = edges.groupby("from").cumcount() + 1
    edges = edges[edges["rank"] <= top] if top else edges
    if edges.empty:
        raise InputError(t"No two of this file's words are in the graph. To add its words, pass {_ALL_WORDS}.")
    max_length = max(edges[end].str.len().max() for end in ("from", "to"))
    limits.check_limit("A word in this file", max_length, limits.WORD_CHARACTERS, "characters")
    return edges


def _check_replaceable(snapshot: Snapshot, name: str, options: ImportOptions) -> None:
    if not options.force and snapshot.has_model(name):
        raise InputError(t"A model named {name!r} exists. To replace it, pass {OptionRef('force', True)}.")


def _prepare_import(snapshot: Snapshot, options: ImportOptions) -> tuple[str, pd.Index]:
    """Return the model's name and the graph's words. Raise for an existing model before its file is read."""
    name = _parse_name(snapshot, options)
    _check_replaceable(snapshot, name, options)
    return name, snapshot.words


def _replace_model(
    manager: SnapshotManager, name: str, edges: pd.DataFrame, options: ModelOptions, remarks: Sequence[Message] = ()
) -> Result[pd.DataFrame]:
    """Replace the model's edges, or remove it if `edges` is empty. Readers see all of the change or none of it."""
    store = manager.store
    with manager.lock, store.acquire_write_lock():
        manager.refresh_snapshot()
        snapshot = manager.snapshot
        build = snapshot.build
        model_names = set(snapshot.imported_models) - {name}
        changes = f"removed model {name}"
        if isinstance(options, ImportVectorsOptions | ImportTriplesOptions):
            _check_replaceable(snapshot, name, options)
            action = "replaced" if name in snapshot.imported_models else "imported"
            changes = f"{action} model {name} from {options.path.name}"
            model_names.add(name)
        new_properties = {
            "id": create_build_id(build),
            "format_version": FORMAT_VERSION,
            "imported": json.dumps(sorted(model_names), ensure_ascii=False),
        }
        record = {"changes": changes, "finished_at": datetime.now(UTC).isoformat(timespec="seconds")}
        if not store.update_model(name, edges, build | new_properties, record):
            check_no_deletions(store, build, is_exhaustive=True)  # a copy would count the remainder as complete
            previous_edges = read_imported_edges(store, build)
            tables = [table for table in (previous_edges[previous_edges["model"] != name], edges) if len(table)]
            all_edges = pd.concat(tables, ignore_index=True) if tables else edges
            publish_build(store, read_built_graph(store, build), build, all_edges, record)
    sizes = (edges["from"].nunique(), len(edges))
    return Result.from_remarks(pd.DataFrame([(name, *sizes)], columns=["model", "words", "edges"]), options, remarks)
