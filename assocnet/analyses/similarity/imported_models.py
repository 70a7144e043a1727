"""Store external models as NEIGHBOUR edges, and remove them."""

import re
from pathlib import Path
from typing import Annotated, Any, override
lazy import json
lazy from datetime import UTC, datetime

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.config.options import Option
from assocnet.core import limits
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import PathLike, expand_single_pattern
from assocnet.core.messages import Message, OptionRef
lazy from assocnet.analyses.similarity.models import METHODS
lazy from assocnet.analyses.snapshot import Snapshot, SnapshotManager, check_no_deletions
lazy from assocnet.analytics.numerics.nearest import nearest_neighbours
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.graph.imported_models import read_built_graph, read_imported_edges
lazy from assocnet.graph.migrations import map_unfolded_words
lazy from assocnet.graph.schema import FORMAT_VERSION
lazy from assocnet.loaders.resources.pairs import read_pairs
lazy from assocnet.loaders.resources.word2vec import read_matching_vectors
lazy from assocnet.pipeline.build import publish_build
lazy from assocnet.pipeline.history import create_build_id

_ALL_WORDS = OptionRef("all_words", True)
_TOP_OPTION = Option("Neighbours stored for each word.", minimum=1, maximum=limits.NEIGHBOURS)
type ModelName = Annotated[str, Option("The model's name: letters, digits, . and -.", is_positional=True)]
type ReplaceModel = Annotated[bool, Option("Replace the model if it exists.")]
type AllWords = Annotated[bool, Option("Also add the file's words that the graph lacks.")]


class ModelChange(Result):
    """An imported or a removed model.

    Columns
    -------
    model: The model's name
    words, edges: The number of these that it now has
    """

    def __init__(self, name: str, edges: DataFrame, path: PathLike | None = None) -> None:
        super().__init__(pd.DataFrame([{"model": name, "words": edges["from"].nunique(), "edges": len(edges)}]))
        self._change = name, edges, Path(path) if path else None

    @override
    def _complete_result(self, source: Any) -> None:
        _replace_model(source._manager, *self._change, self.attrs["parameters"].get("force", False))


@register_analysis(
    "import",
    Task.SIMILARITY,
    examples=[{"model": "news", "vectors": "news.bin"}],
    source="graph",
    direction="unchecked",
    changes_data=True,
    title="Import of vectors",
)
def import_vectors(
    context: AnalysisContext,
    path: Annotated[
        PathLike, Option("Vectors in word2vec or GloVe format.", parse=expand_single_pattern, command_name="vectors")
    ],
    model: ModelName,
    top: Annotated[int, _TOP_OPTION] = 10,
    all_words: AllWords = False,
    force: ReplaceModel = False,
) -> ModelChange:
    """Store each word's nearest neighbours in a vector file as a named model, which rebuilds keep."""
    name = _parse_name(context.snapshot, model)
    _check_replaceable(context.snapshot, name, force)
    vocabulary = None if all_words else set(context.snapshot.words.tolist())
    words, vectors = read_matching_vectors(Path(path), vocabulary, context.settings["language"])
    has_vector = vectors.any(axis=1)
    texts = np.array(words, object)[has_vector]
    indices, cosines = nearest_neighbours(vectors[has_vector], top)
    edges = pd.DataFrame(
        {"from": texts.repeat(indices.shape[1]), "to": texts[indices.ravel()], "cosine": cosines.ravel()}
    )
    return ModelChange(name, _rank_edges(edges.astype({"cosine": float}).round(6), name, top), path)


@register_analysis(
    "import", Task.SIMILARITY, source="graph", direction="unchecked", changes_data=True, title="Import of similarities"
)
def import_triples(
    context: AnalysisContext,
    path: Annotated[
        PathLike, Option("Rows of word, word and similarity.", parse=expand_single_pattern, command_name="triples")
    ],
    model: ModelName,
    top: Annotated[int | None, _TOP_OPTION._replace(default_text="all the triples")] = None,
    all_words: AllWords = False,
    force: ReplaceModel = False,
) -> ModelChange:
    """Store rows of word, word and similarity as a named model. By default, all rows are stored."""
    name = _parse_name(context.snapshot, model)
    _check_replaceable(context.snapshot, name, force)
    graph_words = context.snapshot.words
    edges = read_pairs(Path(path), context.settings["language"])[0].set_axis(["from", "to", "cosine"], axis=1)
    spellings = map_unfolded_words(graph_words)
    for column in ("from", "to"):
        edges[column] = edges[column].cat.rename_categories(spellings)
    is_kept = edges["from"].isin(graph_words) & edges["to"].isin(graph_words) | all_words
    if dropped_count := int((~is_kept).sum()):
        context.remarks.append(
            Message(t"Left out {dropped_count:,} pairs with a word that the graph lacks. {_ALL_WORDS} adds them.")
        )
    return ModelChange(name, _rank_edges(edges[is_kept].astype({"from": "str", "to": "str"}), name, top), path)


@register_analysis(
    "import",
    Task.SIMILARITY,
    source="graph",
    direction="unchecked",
    switch="remove",
    changes_data=True,
    title="Removal of a model",
)
def remove_model(context: AnalysisContext, model: ModelName) -> ModelChange:
    """Delete an imported model."""
    if (name := _parse_name(context.snapshot, model)) not in context.snapshot.imported_models:
        raise UnknownNameError("imported model", model, context.snapshot.imported_models)
    return ModelChange(name, pd.DataFrame(columns=["from", "to"]))


def _parse_name(snapshot: Snapshot, model: str) -> str:
    name = snapshot.normalise_name(model)
    if not re.fullmatch(r"[\w.-]{1,100}", name) or name in ("all", *METHODS):
        raise InputError(
            f"Invalid model name {model!r}: use letters, digits, . and -, and not all, {', '.join(METHODS)}."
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


def _check_replaceable(snapshot: Snapshot, name: str, force: bool) -> None:
    if not force and snapshot.has_model(name):
        raise InputError(t"A model named {name!r} exists. To replace it, pass {OptionRef('force', True)}.")


def _replace_model(manager: SnapshotManager, name: str, edges: pd.DataFrame, path: Path | None, force: bool) -> None:
    """Replace the model's edges or, without a `path`, remove it. Readers see all of the change or none of it."""
    store = manager.store
    with manager.lock, store.acquire_write_lock():
        manager.refresh_snapshot()
        snapshot = manager.snapshot
        build = snapshot.build
        model_names = set(snapshot.imported_models) - {name}
        changes = f"removed model {name}"
        if path:
            _check_replaceable(snapshot, name, force)
            action = "replaced" if name in snapshot.imported_models else "imported"
            changes = f"{action} model {name} from {path.name}"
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
