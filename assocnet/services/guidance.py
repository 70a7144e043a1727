"""Which analyses fit a study, given its number of stimuli and its answers per person."""

from assocnet.analytics.sufficiency import Analysis, describe_insufficiency, has_multiple_answers, is_few_stimuli_study
lazy from assocnet.core.responses import Counts, Responses

COMPARE_PURPOSE = "tests differences between groups, and trends"
_LIST_ANALYSES = {
    "themes": "groups each stimulus's reactions by meaning",
    "zones": "sets frequency against position",
    "cooccurrence": "shows which reactions are given together",
}
_NETWORK_ANALYSES: dict[Analysis, str] = {
    "neighbours": "finds words of similar meaning",
    "network": "measures path lengths and clustering",
    "hubs": "finds the most central words",
    "powerlaw": "tests the distribution of the degrees",
    "siblings": "clusters words that share contexts",
}
_UNDIRECTED_ANALYSES = {
    "network": _NETWORK_ANALYSES["network"],
    "hubs": _NETWORK_ANALYSES["hubs"],
    "communities": "finds densely linked groups of words",
    "path": "finds the chains between two words",
}


def list_fitting_analyses(counts: Counts, responses: Responses | None, is_undirected: bool) -> dict[str, str]:
    """Return each fitting command with its purpose, the most relevant first. Aggregated counts have no `responses`."""
    if is_undirected:
        return dict(_UNDIRECTED_ANALYSES)
    network = {name: text for name, text in _NETWORK_ANALYSES.items() if not describe_insufficiency(name, counts)}
    lists = _LIST_ANALYSES if has_multiple_answers(responses) else {}
    analyses = {"norms": "lists each stimulus's reactions, with intervals"}
    analyses |= lists | network if is_few_stimuli_study(responses) else network | lists
    if not lists and "neighbours" not in network:
        analyses["themes"] = "groups each stimulus's reactions by meaning, if it is given a text model"
    if responses and responses.attributes:
        analyses["compare"] = COMPARE_PURPOSE
    analyses["properties"] = "averages ratings, or the values in a word table"
    analyses["reliability"] = "says whether there are enough respondents"
    if "neighbours" in network:
        analyses["select"] = "chooses stimuli for an experiment"
    return analyses
