"""Run raw Cypher or a named query."""

import re
from collections.abc import Mapping
from typing import Annotated, Any
lazy import json
lazy import math

lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Context, Result, Task, register_analysis
from assocnet.config.common import AllowFewStimuli
from assocnet.config.options import Option, as_list, split_assignments
from assocnet.core.errors import FewStimuliError, InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.direction import describe_undirected
lazy from assocnet.analyses.publishing.query_parameters import parse_parameters
lazy from assocnet.analyses.publishing.query_requirements import (
    check_graph_format,
    describe_missing_data,
    describe_outdated_edges,
)
lazy from assocnet.analyses.similarity.models import note_bootstrap_stability
lazy from assocnet.analyses.sufficiency import check_sufficiency
lazy from assocnet.analytics.sufficiency import NetworkMeasure
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.graph.migrations import has_corrected_themes, migrate_cypher
lazy from assocnet.graph.schema import quote_identifier
lazy from assocnet.queries.catalogue import Query, find_query, is_query_name, list_queries

# The analysis whose stored results each named query reads.
_QUERY_ANALYSES: dict[str, NetworkMeasure] = {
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


class _TypedText(str):
    """A parameter's value as it was typed after `NAME=`."""


def _parse_assignments(value: object) -> object:
    """Accept `NAME=VALUE` strings in addition to a mapping."""
    if isinstance(value, Mapping):
        return value
    values = {}
    for name, text in split_assignments("parameters", as_list(value)):
        if name in values:
            raise InputError(t"{OptionRef('parameters')} {name} takes one value, but was given twice.")
        values[name] = _TypedText(text)
    return values


@register_analysis(
    "query",
    Task.PUBLISH,
    examples=[{"query": "top_reactions", "param": "word=work"}, {"query": "MATCH (w:Word) RETURN count(w) AS words"}],
    source="graph",
    direction="unchecked",
    title="Named queries",
    main_options=["param"],
    initial_arguments={"query": "models"},
)
def run_query(
    context: AnalysisContext,
    query: Annotated[
        str,
        Option(
            "The name of a query, or one Cypher statement that only reads.",
            is_positional=True,
            metavar="NAME|CYPHER",
            refers_to="query",
        ),
    ],
    parameters: Annotated[
        Mapping[str, Any] | None,
        Option(
            'The query\'s parameters. After NAME= in raw Cypher, a number, "text" or [list] is JSON.',
            parse=_parse_assignments,
            value_type=dict[str, object],
            metavar="NAME=VALUE",
            command_name="param",
        ),
    ] = None,
    /,
    allow_few_stimuli: AllowFewStimuli = False,
    **keywords: Annotated[Any, Option("Further parameters of the query.", is_command_option=False)],
) -> Result:
    """Run a named query, or Cypher that only reads.

    Columns
    -------
    NAME: A value that the query returns. A node or an edge is a dictionary of its properties, and a path is a list

    Raises
    ------
    If the query is invalid or would write, if respondents are selected, or if it names an analysis for which
    the study has too few stimuli.

    Examples
    --------
    >>> net.query("top_reactions", word="doctor", top=1)["reaction"].item()
    'nurse'
    >>> net.query("MATCH (w:Word) WHERE w.is_stimulus RETURN count(w) AS n")["n"].item()
    114
    """
    if context.selection:
        raise InputError("A query sees the whole graph, whatever is selected. Run it on the whole network.")
    values = {**(parameters or {}), **keywords}
    table = (
        _run_named_query(context, find_query(query), values, allow_few_stimuli)
        if is_query_name(query)
        else _run_cypher(context, query, values)
    )
    return Result(table)


@register_analysis(
    "query", Task.PUBLISH, source=None, direction="unchecked", switch="list", title="List of the named queries"
)
def list_named_queries(context: Context) -> Result:
    """List the named queries.

    Columns
    -------
    name, parameters, description: The query's name, its parameters, and what it gives

    Examples
    --------
    >>> net.queries()["name"][0]
    'asymmetric_pairs'
    """
    return Result(pd.DataFrame(list_queries()))


def _run_cypher(context: AnalysisContext, cypher: str, values: Mapping[str, Any]) -> DataFrame:
    context.remarks += filter(None, [describe_outdated_edges(context.snapshot, cypher)])
    if (names := context.snapshot.undirected_names) and re.search("ASSOCIATES|RESPONSE", cypher):
        context.remarks.append(f"{describe_undirected(names)} The direction of their edges is arbitrary.")
    values = {
        name: _parse_cypher_value(str(value)) if isinstance(value, _TypedText) else value
        for name, value in values.items()
    }
    return _note_earlier_methods(context, cypher, context.snapshot.store.query_dataframe(cypher, values))


def _parse_cypher_value(text: str) -> Any:
    """Parse a JSON number, string or list. Anything else, such as 007, null or true, is a word."""
    try:
        return json.loads(text) if re.match(r'[-\d"\[]', text) else text
    except ValueError:
        return text


def _run_named_query(
    context: AnalysisContext, query: Query, arguments: Mapping[str, Any], allow_few_stimuli: bool
) -> DataFrame:
    store = context.snapshot.store
    check_graph_format(context.snapshot, query)
    if message := describe_outdated_edges(context.snapshot, query.text):
        raise InputError(message)
    hidden_columns = _check_stored_analysis(context, query, arguments, allow_few_stimuli)
    values = parse_parameters(context, query, arguments)
    if query.name == "neighbours_only_in" and values["model"] == values["other"]:
        context.remarks.append(f"The parameters model and other are both {values['model']!r}, so no neighbour differs.")
    cypher = migrate_cypher(query.get_cypher(store.engine), context.snapshot.build)
    if "attribute" in values:  # Cypher has no parameters for property names
        cypher = cypher.replace("{{attribute}}", quote_identifier(values.pop("attribute")))
    table = _note_earlier_methods(context, cypher, store.query_dataframe(cypher, values))
    if query.name == "degree_fits" and context.is_undirected:  # an earlier build stored the directed degrees too
        table = table[table["degree"] == "total"].reset_index(drop=True)
    if not hidden_columns and table.isna().all().any():  # an empty table, or a column of nulls
        context.remarks += describe_missing_data(context.snapshot, query)
    return table.assign(**dict.fromkeys(hidden_columns, math.nan))


def _note_earlier_methods(context: AnalysisContext, cypher: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return `table`, and add a remark to `context` if it has values that an earlier version's method stored."""
    if len(table) and re.search("ReactionTheme|_THEME", cypher) and not has_corrected_themes(context.settings):
        context.remarks.append(
            "An earlier version stored these themes. Neither they nor their stability are corrected for chance, so "
            "they can be noise. Build again to correct them."
        )
    return note_bootstrap_stability(context, table)


def _check_stored_analysis(
    context: AnalysisContext, query: Query, arguments: Mapping[str, Any], allow_few_stimuli: bool
) -> tuple[str, ...]:
    """Check that the data allows the analysis that `query` reads, and return the columns to leave null."""
    snapshot = context.snapshot
    analysis = _QUERY_ANALYSES.get(query.name)
    if analysis == "neighbours":
        values = query.fill_defaults(arguments)
        models = [snapshot.normalise_name(values[item.name]) for item in query.parameters if item.type == "model"]
        if all(model not in snapshot.built_models and snapshot.has_model(model) for model in models):
            return ()  # external models do not depend on the stimuli
    if query.name not in _UNDIRECTED_QUERIES:
        context.check_direction()
    try:
        if analysis:
            check_sufficiency(context, analysis, allow_few_stimuli)
    except FewStimuliError as error:
        if analysis != "hubs":
            raise
        context.remarks.append(f"Only degrees are given. {error.reason}")
        return ("pagerank", "hub", "authority")
    return ()
