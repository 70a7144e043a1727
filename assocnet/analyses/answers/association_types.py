"""How syntagmatic and how paradigmatic each group's answers are."""

from typing import Annotated, Any, Literal, override

lazy import numpy as np
lazy import pandas as pd
lazy import pyarrow.compute as pc

from assocnet.analyses import AnalysisContext, Figure, FigureStyle, Task, register_analysis
from assocnet.analyses.options import GroupBy, MinGroup
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.result import PlotFile, PlotMinGroup
from assocnet.config.common import MIN_GROUP
from assocnet.config.declaration import validate_arguments
from assocnet.config.figures import FigureKeywords
from assocnet.config.options import FROM_BUILD, Option, as_list
from assocnet.core import limits
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.files import Patterns
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.answers.association_types_figure import plot_association_types
lazy from assocnet.analyses.answers.association_types_findings import describe_types, describe_types_methods
lazy from assocnet.analyses.disclosure import select_shown_groups
lazy from assocnet.analyses.snapshot import Snapshot
lazy from assocnet.analytics.norms.type_summary import summarize_association_types
lazy from assocnet.config.build import NGRAM_CORPORA_OPTION, NGRAM_TABLES_OPTION, THESAURI_OPTION
lazy from assocnet.core.resources import RELATIONS, ResourceLookup
lazy from assocnet.core.selection import format_value
lazy from assocnet.pipeline.resource_lookup import look_up_pairs

type PlotKind = Annotated[
    Literal["relations", "ngrams"] | None, Option("The panel to draw.", default_text="all that have data")
]


class AssociationTypes(DescribedResult):
    """The share of syntagmatic and paradigmatic answers in each group."""

    @validate_arguments
    def plot(
        self, path: PlotFile = None, kind: PlotKind = None, *, min_group: PlotMinGroup = None, **style: FigureKeywords
    ) -> Figure:
        """Plot the thesaurus relations and the n-gram score of each group."""
        return self._make_plot(path, min_group, style, kind)

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        (kind,) = options
        measures = set(self.details["measure"])
        kinds = [name for name, measure in [("relations", "synonym"), ("ngrams", "ngram_score")] if measure in measures]
        if kind not in (None, *kinds):
            raise UnknownNameError("kind of plot", kind, kinds)
        return plot_association_types(
            style, self.details, [kind] if kind else kinds, bool(self.attrs["parameters"]["by"])
        )


@register_analysis(
    "types",
    Task.ANSWERS,
    examples=[{"ngrams": "bigrams.txt", "thesaurus": "wordnet.xml.gz", "by": "gender"}],
    title="Types of association",
    needs=["resources"],
    main_options=["ngrams", "thesaurus", "by"],
)
def measure_association_types(
    context: AnalysisContext,
    ngrams: Annotated[Patterns, NGRAM_TABLES_OPTION] = (),
    thesaurus: Annotated[Patterns, THESAURI_OPTION] = (),
    corpus: Annotated[Patterns, NGRAM_CORPORA_OPTION] = (),
    by: GroupBy = None,
    adjust: Annotated[bool, Option("Adjust for which stimuli each group saw.")] = False,
    weight: Annotated[
        Literal["ln", "log2"], Option("The weight of an n-gram of frequency f: ln f, or log2(1 + f).")
    ] = "ln",
    language: Annotated[
        str | None,
        Option("The language of the lemmas. If unset, the thesaurus's.", build_setting="language", metavar="CODE"),
    ] = FROM_BUILD,
    min_group: MinGroup = MIN_GROUP,
) -> AssociationTypes:
    """Measure how syntagmatic and how paradigmatic the answers are. Without files, the build's resources apply.

    Columns
    -------
    group
    measure: The n-gram score, or the share of answers with a relation or with an entry in a resource
    value: The measure's mean over the group's answers; a measure named `words_covered` is over its distinct words
    low, high
    normalised, normalised_low, normalised_high: The mean over the two most frequent genders, and its 95% interval

    Notes
    -----
    An answer is syntagmatic if it forms an n-gram with its stimulus, and paradigmatic if a thesaurus relates the two
    (Vylomova et al. 2017). The intervals are clustered by respondent.

    Examples
    --------
    >>> net.types()["measure"][:3].tolist()
    ['ngram_score', 'ngram_matched', 'synonym']
    """
    snapshot = context.snapshot.unfiltered
    answers, group_names = _group_answers(context, by, min_group)
    if ngrams or corpus or thesaurus:
        stored_lemmas = snapshot.store.read_nodes("Word", ["lemma"])["lemma"].to_pylist()
        lemmas = {word: lemma for word, lemma in zip(snapshot.words.tolist(), stored_lemmas, strict=True) if lemma}
        lookup = look_up_pairs(snapshot.counts, lemmas, language, as_list(ngrams), as_list(corpus), as_list(thesaurus))
    else:
        lookup = _read_stored_lookup(snapshot)
    table = summarize_association_types(answers, snapshot.counts, lookup, weight, adjust)
    table = table.assign(group=pd.Index(group_names)[table["group"]])
    options, settings = context.options, context.settings
    answer_count, has_ids = int(answers["copies"].sum()), bool(snapshot.build.get("respondents"))
    return AssociationTypes(
        table,
        lambda: describe_types(table, answer_count, by, adjust),
        lambda: describe_types_methods(table, options, settings, has_ids),
    )


def _group_answers(context: AnalysisContext, by: str | None, min_group: int) -> tuple[pd.DataFrame, list[str]]:
    """Return the answers in the form that `summarize_association_types` takes, and the groups' names."""
    snapshot = context.snapshot
    attribute = by and context.find_attribute(by)
    if snapshot.is_aggregated:
        pairs = snapshot.counts.matrix.tocoo()
        columns = {"stimulus": pairs.row, "reaction": pairs.col, "person": np.arange(pairs.nnz), "copies": pairs.data}
        return pd.DataFrame(columns).assign(group=0), ["all"]
    gender = ["gender"] if "gender" in snapshot.attribute_types and attribute != "gender" else []
    responses = context.get_responses("position", *gender, *filter(None, [attribute]))
    answers = responses.answers[["stimulus", "reaction", *gender]].assign(person=responses.units, copies=1, group=0)
    if not attribute:
        return answers, [str(context.selection)]
    group_codes, values = responses.answers[attribute].factorize(sort=True)
    groups = select_shown_groups(context, responses, group_codes, attribute, min_group)
    limits.check_limit(attribute, len(groups), limits.SLICES, "groups")
    shown_rows = np.sort(np.concatenate(list(groups.values())))
    return answers.assign(group=group_codes).iloc[shown_rows], [*map(format_value, values.tolist())]


def _read_stored_lookup(snapshot: Snapshot) -> ResourceLookup:
    words = snapshot.store.read_nodes("Word", ["in_ngrams", "in_thesaurus"])
    arrays = {name: words[name].to_numpy() for name in words.column_names if not words[name].null_count}
    if not arrays:
        raise InputError(
            t"Give {OptionRef('ngrams')}, {OptionRef('corpus')} or {OptionRef('thesaurus')}, here or to the build."
        )
    pairs = snapshot.store.read_edges("ASSOCIATES", {"ngram_frequency": "integer", "relations": "texts"})
    pairs = pairs.sort_by([("from", "ascending"), ("to", "ascending")]).combine_chunks()
    if "in_ngrams" in arrays:
        arrays["frequency"] = pairs["ngram_frequency"].to_numpy()
    if "in_thesaurus" in arrays:
        arrays["relations"] = np.zeros((len(pairs), len(RELATIONS)), bool)
        relation_codes = pd.Index(RELATIONS).get_indexer(pc.list_flatten(pairs["relations"]).to_pandas())
        arrays["relations"][pc.list_parent_indices(pairs["relations"]).to_numpy(), relation_codes] = True
    return ResourceLookup(**arrays)
