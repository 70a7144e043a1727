"""What is valid for pairs that have no direction. `run_service` applies these rules to every analysis.

An analysis needs a direction unless `adapt_to_direction` lists its options, so a new one is refused by default.
"""

from assocnet.config.comparison import GroupSizesOptions
from assocnet.config.datasets import AgreementOptions
from assocnet.config.embeddings import EvaluateOptions, NeighboursOptions, PredictOptions
from assocnet.config.norms import ExportOptions, ReportOptions, WordsOptions
from assocnet.config.options import Options
from assocnet.config.queries import QueryOptions
from assocnet.config.structure import (
    CommunitiesOptions,
    HubsOptions,
    NetworkOptions,
    PathOptions,
    PowerLawOptions,
    SpreadOptions,
)
from assocnet.core.errors import UndirectedDataError
from assocnet.core.messages import OptionRef
from assocnet.core.selection import Selection
from assocnet.services.snapshot import Snapshot
lazy from assocnet.core.responses import DATASET

GRAPH_FORMATS = ("graphml", "gexf")
_VALID_ANALYSES = (
    t"Without a direction, these are valid on the whole graph: `network`, `communities`, `path`, `spread`, `hubs` "
    t"(degree, strength, pagerank, betweenness), `powerlaw` with {OptionRef('degree', 'total')}, `agreement` "
    t"(word_jaccard, edge_jaccard), `export` to GraphML or GEXF, `report`, and the query linked_words."
)


def list_undirected(snapshot: Snapshot, selection: Selection) -> list[str]:
    """Return the names of the selected data sets without a direction. A study without data sets has the name ""."""
    names = snapshot.unfiltered.undirected_names
    if not (names and snapshot.datasets and selection):
        return names
    answers = snapshot.get_responses(selection.attributes).answers
    selected_names = set(answers[DATASET][selection.get_mask(answers)].unique())
    return [name for name in names if name in selected_names]


def describe_undirected(names: list[str]) -> str:
    """Return a sentence that says that the data sets of `list_undirected` have no direction."""
    subject = " and ".join(f"the data set {name}" if name else "this study" for name in names)
    return f"The pairs of {subject} have no direction, so it is unknown which word was the stimulus."


def check_direction(snapshot: Snapshot, selection: Selection) -> None:
    """Raise UndirectedDataError, which names the valid analyses, if some selected pairs have no direction."""
    if not (names := list_undirected(snapshot, selection)):
        return
    advice = _VALID_ANALYSES
    if others := [name for name in snapshot.datasets if name not in snapshot.unfiltered.undirected_names]:
        advice += t" For the other analyses, select {DATASET}={others[0]} with {OptionRef('where')}."
    advice += t" If the first column does hold the stimuli, build with {OptionRef('directed', True)}."
    raise UndirectedDataError(describe_undirected(names), advice)


def adapt_to_direction[O: Options](snapshot: Snapshot, selection: Selection, options: O) -> tuple[O, list[str]]:
    """Return the options that apply, and remarks. Raise UndirectedDataError if they need a direction that is absent."""
    if type(options) is Options or isinstance(options, WordsOptions | GroupSizesOptions):
        return options, []
    if not (all_names := snapshot.unfiltered.undirected_names) or _has_own_rules(snapshot, options):
        return options, []
    if names := list_undirected(snapshot, selection):
        if not _can_ignore_direction(options):
            check_direction(snapshot, selection)
        changes = {"undirected": True} if "undirected" in options.get_fields() else {}
        return options.replace(**changes), [f"{describe_undirected(names)} Every link counts in both directions."]
    if isinstance(options, PredictOptions):  # its baseline is the model of all data sets
        check_direction(snapshot, Selection())
    if "alone" in options.get_fields():
        remark = f"The model uses the selection alone. {describe_undirected(all_names)}"
        return options.replace(alone=True), [remark]
    return options, []


def _has_own_rules(snapshot: Snapshot, options: Options) -> bool:
    """Return whether the service checks each part of its result, or reads only imported models and files."""
    match options:
        case NeighboursOptions():
            return snapshot.normalise_name(options.method) in snapshot.imported_models
        case EvaluateOptions():
            names = {snapshot.normalise_name(name) for name in options.method}
            return bool(names or options.scores or options.vectors) and names <= set(snapshot.imported_models)
    return isinstance(options, AgreementOptions | QueryOptions | ReportOptions)


def _can_ignore_direction(options: Options) -> bool:
    match options:
        case NetworkOptions(graph="all") | CommunitiesOptions(graph="all") | PathOptions() | SpreadOptions():
            return True
        case HubsOptions(graph="all", by="degree" | "strength" | "pagerank" | "betweenness", group=None):
            return True
        case PowerLawOptions(graph="all", degree="total"):
            return True
        case ExportOptions():
            return options.path.suffix[1:].lower() in GRAPH_FORMATS
    return False
