"""Predict a label of authors or respondents from their words, and from the form of their words alone."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, override

lazy import pandas as pd

from assocnet.analyses.context import AnalysisContext, Context
from assocnet.analyses.options import BuildSeed, MinGroup
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.registry import Task, register_analysis
from assocnet.analyses.result import Figure, FigureStyle, Result, table_property
from assocnet.config.common import DEFAULT_NGRAM_LENGTH, MIN_GROUP, VIEWS, Seed, View
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.files import PathLike, expand_single_pattern
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.exclusions import describe_exclusions
lazy from assocnet.analyses.groups.profile_figure import plot_profile_scores
lazy from assocnet.analyses.groups.respondent_profiler import create_respondent_profiler
lazy from assocnet.core.extras import import_optional
lazy from assocnet.core.tables import DataFrame, Inputs
lazy from assocnet.loaders.formats.files import read_text
lazy from assocnet.loaders.resources.authors import TEXT_COLUMN_NAMES, read_authors
lazy from assocnet.pipeline.inputs import list_inputs, resolve_inputs
lazy from assocnet.studies.profiling.features import bleach_texts
lazy from assocnet.studies.profiling.findings import describe_scores
lazy from assocnet.studies.profiling.profile import AuthorProfiler

type Views = Annotated[Sequence[View], Option("The bleached views to use.", default_text="all", command_name="view")]
type NgramLength = Annotated[int, Option("The longest n-gram of views.", minimum=1, maximum=10)]
type Shuffles = Annotated[
    int, Option("Label permutations for the test; at least 19 are run.", minimum=1, maximum=limits.REFITS)
]
type MaxAuthors = Annotated[
    int, Option("Sample this many authors if there are more.", minimum=1, maximum=limits.DENSE_WORDS)
]


def _describe_column(role: str) -> Option:
    return Option(f"The column of the {role}.", default_text=", ".join(TEXT_COLUMN_NAMES[role]), metavar="COLUMN")


class Profile(DescribedResult):
    """How well words, and their form alone, predict a label. Each table is computed on first use.

    Columns
    -------
    model: The features that the classifier uses
    train, test: The languages that it was trained and tested on
    score: The balanced accuracy, which is the mean over the labels of the share of their authors that are classified
        correctly
    low, high
    shuffled: The mean score with permuted labels
    p_value
    verdict: The result in words
    authors: The number of authors in the test
    label, view, feature, weight: A label, and one of its features with the feature's view and weight
    """

    details: AuthorProfiler
    _shows_groups = False

    def __init__(self, profiler: AuthorProfiler, label: str, unit: str, attrs: Mapping[str, Any] | None = None) -> None:
        """`label` names what is predicted, and `unit` a person in the sample."""
        super().__init__(profiler, lambda: describe_scores(profiler.table, label, unit), attrs=attrs)

    @table_property
    def table(self) -> DataFrame:
        """Each model's score within each language and across languages."""
        return self.details.table

    @table_property
    def features(self) -> DataFrame:
        """Each model's ten features of highest weight for each label."""
        return self.details.features

    @table_property
    def views(self) -> DataFrame:
        """The bleached model's score with each view alone, and without it."""
        return self.details.views

    @table_property
    def ngrams(self) -> DataFrame:
        """The bleached model's score with n-grams up to each length."""
        return self.details.ngrams

    @override
    def _list_printed_findings(self, table_name: str, word: str | None) -> Sequence[str]:
        return self.findings if table_name == "table" else ()  # they need that table, which is slow to compute

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_profile_scores(style, self.details.table, self.details.chance_score)


@register_analysis(
    "profile",
    Task.GROUPS,
    examples=[{"files": ["english.jsonl", "french.jsonl"], "label": "gender"}],
    source=None,
    title="Prediction of authors from texts",
    main_options=["author", "label", "text"],
)
def profile_texts(
    context: Context,
    texts: Annotated[
        Inputs,
        Option(
            "Files or a table, as for `build`, with a row for each text.",
            value_type=object,
            is_positional=True,
            is_variadic=True,
            command_name="files",
        ),
    ],
    author: Annotated[str | None, _describe_column("author")] = None,
    label: Annotated[str | None, _describe_column("label")] = None,
    text: Annotated[str | None, _describe_column("text")] = None,
    language: Annotated[str | None, _describe_column("language")] = None,
    views: Views = VIEWS,
    ngram: NgramLength = DEFAULT_NGRAM_LENGTH,
    shuffles: Shuffles = 20,
    most: MaxAuthors = 3000,
    seed: Seed = 0,
) -> Profile:
    """Predict a label of authors from their words, and from the form of their words alone.

    Notes
    -----
    Linear classifiers of lexical and of bleached features (van der Goot et al. 2018) are cross-validated over authors,
    and tested by permuting the labels. In the sizes of the sample, `answers` counts texts.
    """
    import_optional("sklearn", "profiling")  # before the files are read
    inputs, options = resolve_inputs(list_inputs(texts)), context.options
    authors = read_authors(inputs, {role: getattr(options, role) for role in TEXT_COLUMN_NAMES})
    profiler = AuthorProfiler(authors, options)
    is_used = profiler.exclusion_reasons == ""
    is_counted = (authors["author"] != "") & ~authors["author"].isin(authors["author"][is_used])

    def count_sizes(row_mask: pd.Series, author_mask: pd.Series) -> dict[str, int]:
        respondent_count = authors["author"][row_mask & author_mask].nunique()
        return {"respondents": respondent_count, "answers": int(authors["text_count"][row_mask].sum())}

    excluded = [
        {"reason": reason, **count_sizes(profiler.exclusion_reasons == reason, is_counted)}
        for reason in profiler.exclusion_reasons[~is_used].unique()
    ]
    sample = {**count_sizes(is_used, is_used), "excluded": excluded}
    context.remarks += filter(None, [describe_exclusions(sample, "text")])
    return Profile(profiler, label or "the label", "author", sample)


@register_analysis(
    "profile",
    Task.GROUPS,
    examples=[{"by": "gender"}],
    title="Prediction of an attribute from answers",
    needs=["attributes", "respondents"],
)
def profile_respondents(
    context: AnalysisContext,
    by: Annotated[str, Option("Predict this attribute from the respondents' answers.", metavar="ATTRIBUTE")],
    views: Views = VIEWS,
    ngram: NgramLength = DEFAULT_NGRAM_LENGTH,
    shuffles: Shuffles = 20,
    most: MaxAuthors = 3000,
    seed: BuildSeed = FROM_BUILD,
    min_group: MinGroup = MIN_GROUP,
) -> Profile:
    """Predict an attribute from each respondent's answers as typed. A number is split at its median.

    Notes
    -----
    Each respondent's answers are one text, which is profiled as an author's is (van der Goot et al. 2018).

    Raises
    ------
    If the answers have no respondent ids.
    """
    return Profile(create_respondent_profiler(context, context.options), by, "respondent")


@register_analysis(
    "bleach",
    Task.GROUPS,
    examples=[{"texts": "Doritos for lunch! :)"}],
    source=None,
    title="Bleached views of a text",
    main_options=["file"],
    initial_arguments={"texts": ["Doritos for lunch!"]},
)
def list_bleached_views(
    context: Context,
    texts: Annotated[Iterable[str], Option("The texts.", is_positional=True)] = (),
    file: Annotated[PathLike | None, Option("A file with a text on each line.", parse=expand_single_pattern)] = None,
) -> Result:
    """Show the six bleached views of each token. Frequencies are counted in these texts.

    Columns
    -------
    text, token: The text's number, and a token of it
    VIEW: The token in one view

    Examples
    --------
    >>> assocnet.bleach("Doritos for lunch!")["shape"].tolist()
    ['ull', 'll', 'llx']
    """
    if bool(texts) == bool(file):
        raise InputError(t"Give some text, or {OptionRef('file')}.")
    return Result(bleach_texts(read_text(Path(file)).splitlines() if file else texts))
