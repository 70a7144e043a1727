"""Run raw Cypher or a named query."""

import math
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from assocnet.analytics.sufficiency import Analysis
from assocnet.config.options import Options
from assocnet.config.queries import QueryOptions
from assocnet.core.errors import FewStimuliError, InputError, UnknownNameError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers import parse_count, parse_float
from assocnet.core.resources import RELATIONS
from assocnet.core.text import iterate_spellings
from assocnet.graph.schema import quote_identifier
from assocnet.queries.catalogue import Parameter, Query, find_query, is_query_name, list_queries
from assocnet.services.context import AnalysisContext
from assocnet.services.direction import describe_undirected
from assocnet.services.embeddings import note_bootstrap_stability
from assocnet.services.query_requirements import check_graph_format, describe_missing_data, describe_outdated_edges
from assocnet.services.snapshot import Snapshot
from assocnet.services.sufficiency import check_sufficiency
lazy from assocnet.services.themes import has_corrected_themes

# The analysis whose stored results each named query reads.
_QUERY_ANALYSES: dict[str, Analysis] = {
    "cluster_members": "siblings",
    "clusters_at": "siblings",
    "word_clusters": "siblings",
    "community_members": "communities",
    "degree_fits": "powerlaw",
    "hubs": "hubs",
    "neighbours": "neighbours",
    "neighbours_only_in": "neighbours",
}
# Every other query needs pairs with a direction, unless it reads only external models.
_UNDIRECTED_QUERIES = ("linked_words", "community_members", "degree_fits", "groups", "models", "substitutes")


def run_query(context: AnalysisContext, options: QueryOptions) -> pd.DataFrame:
    """Return the rows of a named query, whose parameters are validated first, or of a Cypher statement."""
    if context.selection:
        raise InputError("A query sees the whole graph, whatever is selected. Run it on the whole network.")
    store = context.snapshot.store
    if not is_query_name(options.query):
        context.remarks += filter(None, [describe_outdated_edges(context.snapshot, options.query)])
        if (names := context.snapshot.undirected_names) and re.search("ASSOCIATES|RESPONSE", options.query):
            context.remarks.append(f"{describe_undirected(names)} The direction of their edges is arbitrary.")
        return _note_earlier_methods(context, options.query, store.query_dataframe(options.query, options.parameters))
    query = find_query(options.query)
    check_graph_format(context.snapshot, query)
    if message := describe_outdated_edges(context.snapshot, query.text):
        raise InputError(message)
    hidden_columns = _check_stored_analysis(context, query, options)
    values = parse_parameters(context, query, options.parameters or {})
    cypher = query.get_cypher(store.engine)
    if "attribute" in values:  # Cypher has no parameters for property names
        cypher = cypher.replace("{{attribute}}", quote_identifier(values.pop("attribute")))
    if not context.snapshot.datasets:  # an embedded file of an earlier format lacks these RESPONSE properties
        cypher = re.sub(r"\be\.(count|asked)\b", "CASE WHEN false THEN 0 END", cypher)
    table = _note_earlier_methods(context, cypher, store.query_dataframe(cypher, values))
    if query.name == "degree_fits" and context.is_undirected:  # an earlier build stored the directed degrees too
        table = table[table["degree"] == "total"].reset_index(drop=True)
    if not hidden_columns and table.isna().all().any():  # an empty table, or a column of nulls
        context.remarks += describe_missing_data(context.snapshot, query)
    return table.assign(**dict.fromkeys(hidden_columns, math.nan))


def _note_earlier_methods(context: AnalysisContext, cypher: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return `table`, and add a remark to `context` if it has values that an earlier version's method stored."""
    if len(table) and re.search("ReactionTheme|_THEME", cypher) and not has_corrected_themes(context):
        context.remarks.append(
            "An earlier version stored these themes. Neither they nor their stability are corrected for chance, so "
            "they can be noise. Build again to correct them."
        )
    return note_bootstrap_stability(context, table)


def list_named_queries(context: AnalysisContext, options: Options) -> pd.DataFrame:
    """Return the name, parameters and description of each named query."""
    return pd.DataFrame(list_queries())


def parse_parameters(context: AnalysisContext, query: Query, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the stored form of each of the query's parameters, with defaults for those not in `arguments`."""
    values = query.fill_defaults(arguments)
    for parameter in query.parameters:
        values[parameter.name] = _parse_parameter(context, parameter, values)
    return values


def _check_stored_analysis(context: AnalysisContext, query: Query, options: QueryOptions) -> tuple[str, ...]:
    """Check that the data allows the analysis that `query` reads, and return the columns to leave null."""
    snapshot = context.snapshot
    analysis = _QUERY_ANALYSES.get(query.name)
    if analysis == "neighbours":
        values = query.fill_defaults(options.parameters or {})
        models = [snapshot.normalise_name(values[item.name]) for item in query.parameters if item.type == "model"]
        if all(model not in snapshot.built_models and snapshot.has_model(model) for model in models):
            return ()  # external models do not depend on the stimuli
    if query.name not in _UNDIRECTED_QUERIES:
        context.check_direction()
    try:
        if analysis:
            check_sufficiency(context, analysis, options.allow_few_stimuli)
    except FewStimuliError as error:
        if analysis != "hubs":
            raise
        context.remarks.append(f"Only degrees are given. {error.reason}")
        return ("pagerank", "hub", "authority")
    return ()


def _parse_parameter(context: AnalysisContext, parameter: Parameter, values: Mapping[str, Any]) -> Any:
    """Return a parameter's stored form. A word, attribute, value or model that does not exist is an error."""
    snapshot, value = context.snapshot, values[parameter.name]
    match parameter.type:
        case "word":
            return snapshot.find_word(value, allow_external=True)["text"]
        case "attribute":
            return context.find_attribute(str(value))
        case "value":
            return _find_attribute_value(snapshot, values["attribute"], value)
        case "model":
            return _find_model(snapshot, snapshot.normalise_name(value))
        case "relation":
            if (relation := snapshot.normalise_name(value)) not in RELATIONS:
                raise UnknownNameError("relation", value, RELATIONS)
            return relation
        case "count":
            if (count := parse_count(str(value))) is None or count >= 2**53:
                raise InputError(f"{parameter.name} must be a whole number, not {value!r}.")
            if count < 1:
                raise InputError(f"{parameter.name} must be at least 1, not {value!r}.")
            return int(count)
    return _parse_number(parameter.name, value)


def _parse_number(name: str, value: object) -> float:
    if (number := parse_float(str(value))) is None:
        raise InputError(f"{name} must be a number, not {value!r}.")
    return number


def _find_attribute_value(snapshot: Snapshot, attribute: str, value: object) -> str | float:
    is_text = snapshot.attribute_types[attribute] == "text"
    stored_value = snapshot.normalise_text(value) if is_text else _parse_number(attribute, value)
    column = f"r.{quote_identifier(attribute)}"
    match_clause = "MATCH (:Word)-[r:RESPONSE]->()"
    if snapshot.store.run_query(f"{match_clause} WHERE {column} = $value RETURN 1 LIMIT 1", {"value": stored_value})[1]:
        return stored_value
    rows = snapshot.store.run_query(f"{match_clause} WHERE {column} IS NOT NULL RETURN DISTINCT {column}")[1]
    values = sorted(row[0] for row in rows)
    for spelling in iterate_spellings(str(value), snapshot.settings["language"], lambda: values) if is_text else ():
        if spelling in values:
            return spelling
    raise UnknownNameError(attribute, value, values)


def _find_model(snapshot: Snapshot, name: str) -> str:
    if snapshot.has_model(name):
        return name
    valid_names = snapshot.built_models + snapshot.imported_models
    if not valid_names:
        raise InputError(
            f"The graph stores no embedding models, so {name!r} needs a rebuild that runs the stage “neighbours”."
        )
    raise UnknownNameError(t"model (a build stores those of {OptionRef('slices')})", name, valid_names)
