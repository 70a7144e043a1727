"""Read a graph of an earlier format as one of the current format.

A stored graph is never modified: the next build or import publishes the current format. Each format so far only adds
to the schema. In the earlier formats, an added node label or edge type is empty and an added property is null.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from string.templatelib import Template
from typing import Any, override

lazy import pandas as pd

from assocnet.core.errors import UnknownNameError
from assocnet.core.selection import Condition
from assocnet.core.text import DOTLESS_I_LANGUAGES, convert_to_lowercase, fold_variants, normalise_text

# In `Build.withdrawals`, the number of rows that version 0.1.0 dropped as withdrawn. It recorded no respondents.
UNIDENTIFIED_ROWS_KEY = "unidentified_rows"
# The format version that added each node label or edge type.
ADDED_TABLES = {"PropertySample": 3, "CO_OCCURS": 3, "ReactionTheme": 3, "HAS_THEME": 3, "IN_THEME": 3, "LIST_LINK": 4}
# The properties that each format version added to an existing node label or edge type.
_ADDED_PROPERTIES = {
    2: {"Build": {"withdrawals"}},
    3: {
        "Build": {"word_properties", "answer_measures", "datasets"},
        "Word": {"omitted_singletons", "unknown_answers", "missing_answers"},
        "RESPONSE": {"list_number", "count", "asked"},
    },
}

# Stored with a build's settings, which an import keeps. A build without one used an earlier method.
STABILITY_MARKER = {"stability_method": "calibrated"}
COOCCURRENCE_MARKER = {"cooccurrence_method": "within lists"}
GROUP_MODEL_MARKER = {"group_model_method": "shared projection"}
THEME_MARKER = {"theme_method": "chance-corrected"}
METHOD_MARKERS = STABILITY_MARKER | COOCCURRENCE_MARKER | GROUP_MODEL_MARKER | THEME_MARKER
MARKER = "_assocnet"  # on Neo4j, the property that tells assocnet's edges from a user's; format 1 lacks it

_MARK_BUILT_EDGES_CYPHER = f"""
    MATCH (:Word:Assocnet)-[r:NEIGHBOUR]->(:Word:Assocnet)
    WHERE coalesce(r.model IN $models, r.model = 'all' OR r.model CONTAINS '=') AND r.rank + r.cosine IS NOT NULL
    CALL (r) {{ SET r.{MARKER} = r.model }} IN TRANSACTIONS OF 20000 ROWS"""
# An import wrote exactly model, rank and cosine, and ranked each word's neighbours 1, 2, … by descending cosine.
_MARK_IMPORTED_EDGES_CYPHER = f"""
    MATCH (a:Word:Assocnet)
    UNWIND $models AS model
    CALL (a, model) {{
        MATCH (a)-[r:NEIGHBOUR {{model: model}}]->(b:Word:Assocnet)
        WHERE a <> b AND r.rank IS :: INTEGER NOT NULL AND r.cosine IS :: FLOAT NOT NULL
        WITH r.rank AS rank, collect(r) AS edges ORDER BY rank
        WITH collect(edges) AS groups
        UNWIND range(0, size(groups) - 1) AS i
        WITH i, groups, groups[i][0] AS r
        WHERE size(groups[i]) = 1 AND r.rank = i + 1
            AND (i = 0 OR any(previous IN groups[i - 1] WHERE previous.cosine >= r.cosine))
            AND all(name IN keys(r) WHERE name IN ['model', 'rank', 'cosine'])
        SET r.{MARKER} = r.model
    }} IN TRANSACTIONS OF 100 ROWS"""


def list_missing_tables(format_version: int) -> set[str]:
    """Return the node labels and edge types of the current schema that `format_version` lacks."""
    return {name for name, version in ADDED_TABLES.items() if version > format_version}


def list_missing_properties(table_name: str, format_version: int) -> set[str]:
    """Return the properties of the current schema that a node label or edge type lacks in `format_version`."""
    later_steps = [step for version, step in _ADDED_PROPERTIES.items() if version > format_version]
    return {name for step in later_steps for name in step.get(table_name, ())}


def migrate_build(build: dict[str, Any]) -> dict[str, Any]:
    """Return the properties of a Build node, with None for those that its format lacks.

    If rows were dropped as withdrawn and `withdrawals` is null, it gets their number. This applies in every format,
    because an import raises `format_version` and keeps the other properties.
    """
    build = dict.fromkeys(list_missing_properties("Build", build["format_version"])) | build
    if not build.get("withdrawals"):
        dropped_counts = json.loads(build.get("cleaning") or "{}").get("dropped", {})
        if row_count := dropped_counts.get("withdrawn"):
            build["withdrawals"] = json.dumps({UNIDENTIFIED_ROWS_KEY: row_count})
    return build


def migrate_cypher(cypher: str, build: Mapping[str, Any]) -> str:
    """Return a named query for this build. Without data sets, an embedded file may lack two RESPONSE properties."""
    has_datasets = json.loads(build.get("datasets") or "{}")
    return cypher if has_datasets else re.sub(r"\be\.(count|asked)\b", "CASE WHEN false THEN 0 END", cypher)


def list_format_1_updates(build: Mapping[str, Any] | None) -> list[tuple[str, list[str] | None]]:
    """Return Neo4j statements, with their `$models`, that mark the edges that version 0.1.0 wrote.

    An imported model's ambiguous edges are left to the user.
    """
    return [
        (_MARK_BUILT_EDGES_CYPHER, json.loads(build["models"]) if build else None),
        (_MARK_IMPORTED_EDGES_CYPHER, json.loads(build["imported"]) if build else []),
    ]


def has_calibrated_stability(settings: Mapping[str, Any]) -> bool:
    """Return whether a neighbour's `stability` is a probability, and not a share of bootstrap resamples."""
    return STABILITY_MARKER.items() <= settings.items()


def has_comparable_group_models(settings: Mapping[str, Any]) -> bool:
    """Return whether the groups' stored neighbours come from fits that share the projection of the whole study."""
    return GROUP_MODEL_MARKER.items() <= settings.items()


def has_separate_lists(settings: Mapping[str, Any]) -> bool:
    """Return whether the CO_OCCURS edges keep a person's repeated lists apart."""
    return COOCCURRENCE_MARKER.items() <= settings.items()


def has_corrected_themes(settings: Mapping[str, Any]) -> bool:
    """Return whether the stored themes were tested, and their stability corrected for chance."""
    return THEME_MARKER.items() <= settings.items()


def iterate_spellings(text: str, language: str | None, get_stored_words: Callable[[], Iterable[str]]) -> Iterator[str]:
    """Yield the spellings under which a graph may store `text`, the closest first.

    A graph that version 0.1.0 built has unfolded variants and no Turkish case rule. `get_stored_words` is called only
    if the caller consumes more than the first two spellings.
    """
    word = normalise_text(text, language)
    yield from dict.fromkeys([convert_to_lowercase(text, language), word])
    yield from (stored for stored in get_stored_words() if stored != word and fold_variants(stored) == word)
    if language in DOTLESS_I_LANGUAGES:
        yield convert_to_lowercase(text)


def find_stored_form(word: str, stored_words: Collection[str], kind: str | Template) -> str:
    """Return the spelling of `word` that is in `stored_words`. `kind` names the word in the error."""
    for language in (None, "ru", "tr"):
        for spelling in iterate_spellings(word, language, lambda: stored_words):
            if spelling in stored_words:
                return spelling
    raise UnknownNameError(kind, word, stored_words)


def map_unfolded_words(words: Collection[str]) -> dict[str, str]:
    """Map today's spelling to the stored one, for the words that version 0.1.0 stored with unfolded variants."""
    return {folded: word for word in words if (folded := fold_variants(word)) not in words}


class UnfoldedCondition(Condition):
    """A condition that also matches the values that version 0.1.0 stored: unfolded, and with no Turkish case rule."""

    @override
    def list_spellings(self, choice: str, column: pd.Series) -> list[str]:
        values = column.astype("category").cat.categories
        spellings = [value for value in values if choice in (value, fold_variants(value))]
        return spellings or [convert_to_lowercase(self.typed_values[choice])]
