"""One build of a graph with its in-memory caches, and the manager that follows rebuilds."""

import json
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, override

import numpy as np
import pandas as pd
import pyarrow as pa

from assocnet.config.build import FILES_KEY, UNDIRECTED_KEY
from assocnet.core.errors import AssocnetError, InputError, UnknownNameError
from assocnet.core.messages import OptionRef
from assocnet.core.selection import POSITION, Selection, resolve_scale_range
from assocnet.core.text import normalise_text
from assocnet.graph.migrations import UnfoldedCondition, iterate_spellings
from assocnet.graph.schema import Graph
from assocnet.graph.store import Row, Store
lazy from assocnet.analytics.numerics.threads import map_in_threads
lazy from assocnet.core.datasets import STORED_COLUMNS, expand_answers
lazy from assocnet.core.direction import is_undirected
lazy from assocnet.core.responses import DATASET, Counts, Responses
lazy from assocnet.graph.engines import open_store

_CACHE_SIZE = 16
_MAX_ATTEMPTS = 5
_STIMULUS_ANSWERS_CYPHER = """
    MATCH (s:Word)-[e:RESPONSE]->(r:Word) WHERE s.text {operator} $stimuli AND r.code IS NOT NULL
    RETURN s.code, collect(r.code), collect(coalesce(e.respondent, ''))"""


class Snapshot:
    """The data of one build. Each part is read from the store on first use."""

    def __init__(self, store: Store, build: Row) -> None:
        self.store = store
        self.build = build
        self.settings: dict[str, Any] = json.loads(build["settings"])
        # Shared files list these settings, and the checksum of a short exclusion file reveals its ids.
        self.settings.pop(FILES_KEY, None)
        self.built_models: list[str] = json.loads(build["models"])
        self.imported_models: list[str] = json.loads(build["imported"])
        attribute_types = json.loads(build["attributes"])
        self.is_aggregated = attribute_types is None
        self.attribute_types: dict[str, str] = attribute_types or {}
        self.datasets: dict[str, dict[str, bool]] = json.loads(build.get("datasets") or "{}")
        self.aggregated_datasets = [name for name, dataset in self.datasets.items() if dataset["is_aggregated"]]
        schema = Graph.from_build(build)
        self.answer_measures = schema.answer_measures
        self.word_properties = schema.word_properties
        self._responses: Responses | None = None
        self._cache: dict[Hashable, Any] = {}

    @property
    def unfiltered(self) -> Snapshot:
        """The snapshot with the answers at all positions, whose `counts` are the stored pairs."""
        return self

    def select_positions(self, positions: Selection) -> Snapshot:
        """Return a view of the build that has only the answers at `positions`, or all if that is empty."""
        build = self.unfiltered
        if not positions:
            return build
        return build.get_cached(("positions", positions), lambda: PositionSnapshot(build, positions))

    def get_cached[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value for `key` from a least-recently-used cache. The caller must not modify it.

        If `compute` can add remarks to a context, use `AnalysisContext.get_cached_value`, which keeps them.
        """
        self._cache[key] = self._cache.pop(key) if key in self._cache else compute()
        if len(self._cache) > _CACHE_SIZE:
            del self._cache[next(iter(self._cache))]
        return self._cache[key]

    def normalise_text(self, text: object) -> str:
        """Normalise text as the build normalised its words."""
        return normalise_text(str(text), self.settings["language"])

    def normalise_name(self, name: object) -> str:
        """Normalise the name of a method, model or relation. The Turkish case rule would turn PPMI into ppmı."""
        return self.normalise_text(str(name).lower())

    def add_conditions(self, selection: Selection, conditions: Mapping[str, object]) -> Selection:
        """Return a selection with further conditions on the build's attributes."""
        conditions = {
            name: resolve_scale_range(name, value, self.attribute_scales) for name, value in conditions.items()
        }
        return selection.add_conditions(conditions, self.attribute_types, self.settings["language"], UnfoldedCondition)

    @cached_property
    def attribute_scales(self) -> dict[str, dict[str, float]]:
        """For each text attribute that was a labelled variable, the number of each label, in ascending order."""
        return json.loads(self.build.get("cleaning") or "{}").get("scales", {})

    def has_model(self, name: str) -> bool:
        """Return whether a model has NEIGHBOUR edges. On Neo4j, users can add edges under a name of their own."""
        cypher = "MATCH (:Word)-[n:NEIGHBOUR]->() WHERE n.model = $model RETURN 1 LIMIT 1"
        is_listed = name in self.built_models + self.imported_models
        return is_listed or bool(self.store.run_query(cypher, {"model": name})[1])

    def find_word(self, text: object, allow_external: bool = False) -> Row:
        """Return a word's properties. An external word is in the graph, but not in the study, and has no `code`."""
        for word in self.iterate_spellings(text):
            rows = self.store.run_query("MATCH (w:Word {text: $word}) RETURN w", {"word": word})[1]
            if rows and (allow_external or "code" in rows[0][0]):
                return rows[0][0]
        raise UnknownNameError("word", self.normalise_text(text), self.words)

    def iterate_spellings(self, text: object) -> Iterator[str]:
        """Yield the spellings under which the study or an imported model may store a word, the closest first."""

        def read_words() -> list[str]:
            return [row[0] for row in self.store.run_query("MATCH (w:Word) RETURN w.text ORDER BY w.text")[1]]

        return iterate_spellings(str(text), self.settings["language"], lambda: self.get_cached("texts", read_words))

    @cached_property
    def words(self) -> pd.Index:
        if not self.build["words"]:
            raise InputError("The graph is empty, because everyone who had answered has withdrawn.")
        texts = self.store.read_nodes("Word", ["text"]).column(0)
        if len(texts) - texts.null_count != self.build["words"]:
            check_no_deletions(self.store, self.build, is_exhaustive=True)
        return pd.Index(texts.to_pandas()).rename(None)

    @cached_property
    def counts(self) -> Counts:
        pairs = self.store.read_edges("ASSOCIATES", {"count": "integer"})
        asked_column = self.store.read_nodes("Word", ["asked"]).column(0)
        asked = asked_column.fill_null(0).to_numpy() if asked_column.null_count < len(asked_column) else None
        stimulus, reaction, count = (column.to_numpy() for column in pairs.columns)
        counts = Counts.from_pairs(self.words, stimulus, reaction, count, asked)
        if asked is None or not self.datasets:
            return counts
        singletons = self.store.read_nodes("Word", ["omitted_singletons"]).column(0)
        return replace(counts, inherited_singletons=singletons.to_numpy())

    @cached_property
    def undirected_names(self) -> list[str]:
        """The data sets whose pairs have no direction. A study without data sets has the name "".

        An earlier build did not record this, so its aggregated counts are examined.
        """
        if UNDIRECTED_KEY in self.settings:
            records = self.datasets or {"": self.settings}
            return [name for name, record in records.items() if record[UNDIRECTED_KEY]]
        if self.is_aggregated:
            return [""] if not self.settings.get("corpus") and is_undirected(self.counts) else []

        def count_pairs(name: str) -> Counts:
            responses = self.get_responses([POSITION, "list_number"])  # without these, most analyses would read again
            return responses.count_weighted((responses.answers[DATASET] == name).to_numpy(np.int64))

        return [name for name in self.aggregated_datasets if is_undirected(count_pairs(name))]

    def has_responses(self, column_names: Iterable[str]) -> bool:
        """Return whether the answers are in memory with the named columns."""
        return self._responses is not None and all(name in self._responses.answers for name in column_names)

    def get_responses(self, column_names: Iterable[str] = ()) -> Responses:
        """Return every answer, with its respondent and at least the named columns."""
        if self.is_aggregated:
            raise InputError("This graph was built from aggregated counts, and has no single answers or respondents.")
        loaded_names = self._responses.answers.columns[2:].tolist() if self._responses else []
        required_names = dict.fromkeys(["respondent", *loaded_names, *column_names])
        if self._responses is None or len(required_names) > len(loaded_names):
            types = {name: self._answer_types[name] for name in required_names}
            types |= STORED_COLUMNS if self.datasets else {}
            table = self._read_answers(types)
            columns = {"stimulus": table.column("from").to_numpy(), "reaction": table.column("to").to_numpy()}
            columns |= zip(types, map_in_threads(_to_series, [table[name] for name in types]), strict=True)
            create_responses = expand_answers if self.datasets else Responses
            self._responses = create_responses(
                self.words, pd.DataFrame(columns, copy=False), tuple(self.answer_measures)
            )
        return self._responses

    @property
    def _answer_types(self) -> dict[str, str]:
        types = {"respondent": "text", "raw": "text", "position": "integer", "list_number": "integer"}
        return types | self.attribute_types | dict.fromkeys(self.answer_measures, "number")

    def _read_answers(self, types: Mapping[str, str]) -> pa.Table:
        return self.store.read_edges("RESPONSE", types)

    def read_stimulus_answers(self, stimuli: list[str]) -> pd.DataFrame:
        """Query the `stimulus` code, `reaction` code and `respondent` of each stored answer to some stimuli."""
        # The embedded engine uses the primary key's index for `=`, but not for IN or after UNWIND.
        operator, value = ("=", stimuli[0]) if len(stimuli) == 1 else ("IN", stimuli)
        rows = self.store.run_query(_STIMULUS_ANSWERS_CYPHER.format(operator=operator), {"stimuli": value})[1]
        stimulus_codes, reaction_lists, respondent_lists = zip(*rows, strict=True)
        respondents = pa.array([item or None for items in respondent_lists for item in items], pa.string())
        return pd.DataFrame(
            {
                "stimulus": np.repeat(stimulus_codes, [*map(len, reaction_lists)]),
                "reaction": np.concatenate(reaction_lists),
                "respondent": respondents.dictionary_encode().to_pandas(),
            }
        )


class SortedSnapshot(Snapshot):
    """A build whose answers have an order that depends only on their values.

    A store's order differs between two builds of one study, which changes the last digits of floating-point sums.
    """

    @cached_property
    def _sorted_answers(self) -> pa.Table:
        table = super()._read_answers(self._answer_types | (STORED_COLUMNS if self.datasets else {}))
        return table.sort_by([(name, "ascending") for name in table.column_names])

    @override
    def _read_answers(self, types: Mapping[str, str]) -> pa.Table:
        return self._sorted_answers.select(["from", "to", *types])


class PositionSnapshot(Snapshot):
    """A build without the answers at other positions, so that no model borrows from them. Word codes are unchanged."""

    def __init__(self, source: Snapshot, positions: Selection) -> None:
        super().__init__(source.store, source.build)
        self._source = source
        self._positions = positions
        if self.is_aggregated:
            raise InputError(f"{positions} needs a row for each answer, and this graph holds aggregated counts.")

    @property
    @override
    def unfiltered(self) -> Snapshot:
        return self._source

    @cached_property
    @override
    def words(self) -> pd.Index:
        return self._source.words

    @cached_property
    @override
    def counts(self) -> Counts:
        return self.get_responses().counts

    @override
    def get_responses(self, column_names: Iterable[str] = ()) -> Responses:
        column_names = [POSITION, *self._positions.attributes, *column_names]
        if self._responses is None or not self.has_responses(column_names):
            responses = self._source.get_responses(column_names)
            if not responses.respondent_count and responses.answers[POSITION].max() == 1:
                raise InputError(
                    t"This data has neither respondent ids nor later positions, so {self._positions} can't order its "
                    t"answers. Build with {OptionRef('respondent')} or {OptionRef('position')}."
                )
            self._responses = responses.select_rows(self._positions.get_mask(responses.answers))
        return self._responses


class SnapshotManager:
    """Holds the snapshot of a database's newest build. A network and its selections share one manager."""

    def __init__(self, address: str, snapshot_class: type[Snapshot] = Snapshot) -> None:
        self.store = open_store(address)
        self.lock = threading.RLock()
        try:
            self.snapshot = snapshot_class(self.store, self._read_build())
        except BaseException:
            self.store.close()
            raise

    def refresh_snapshot(self) -> bool:
        """Switch to the newest build, and return whether it differs from the previous one."""
        build = self._read_build()
        if is_new := build["id"] != self.snapshot.build["id"]:
            self.snapshot = type(self.snapshot)(self.store, build)
        return is_new

    def retry_on_rebuild[T](self, read: Callable[[Snapshot], T]) -> T:
        """Call `read` again if a build is published during the call. `read` must have no side effects."""
        with self.lock:
            self.refresh_snapshot()
            for _ in range(_MAX_ATTEMPTS):
                try:
                    value = read(self.snapshot)
                    if not self.refresh_snapshot():
                        return value
                except Exception:
                    if not self.refresh_snapshot():
                        raise
        raise AssocnetError(f"The graph was rebuilt during each of {_MAX_ATTEMPTS} attempts. Try again later.")

    def _read_build(self) -> Row:
        build = self.store.read_build()
        check_no_deletions(self.store, build)
        if build:
            return build
        raise InputError(
            t"There is no graph in {self.store.address} yet. Make one with `assocnet build FILE` or `assocnet demo`, "
            t"or choose another {OptionRef('db')}."
        )


def check_no_deletions(store: Store, build: Row | None, is_exhaustive: bool = False) -> None:
    """Raise AssocnetError if another client has deleted nodes or edges of `build`."""
    if deletions := store.describe_deletions(build, is_exhaustive):
        raise AssocnetError(
            f"The graph in {store.address} is incomplete. Deleted since it was built: {deletions}. "
            "Run `assocnet build` to rebuild it."
        )


def _to_series(values: pa.ChunkedArray) -> pd.Series:
    """Convert text to a categorical with sorted categories, and numbers to a nullable type."""
    if values.type != pa.string():
        return values.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.float64(): pd.Float64Dtype()}.get)
    column = values.dictionary_encode().to_pandas()
    return column.cat.reorder_categories(column.cat.categories.sort_values())
