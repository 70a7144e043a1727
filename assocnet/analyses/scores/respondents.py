"""A row of scores for each list."""

from collections.abc import Sequence
from typing import Annotated

from assocnet.analyses import AnalysisContext, Task, register_analysis, table_property
from assocnet.analyses.options import TextModel
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.scores.options import CategoryFile, ClusterRule, VectorFile
from assocnet.config.options import Option, split_commas
lazy from assocnet.analyses.scores.findings import describe_scores
lazy from assocnet.analyses.scores.tables import tabulate_scores
lazy from assocnet.core.tables import DataFrame


class RespondentScores(DescribedResult):
    """The scores of single lists. No group is withheld from them."""

    @table_property
    def table(self) -> DataFrame:
        """A row for each list, as `Network.score_respondents` gives it."""
        return self.details.lists

    @table_property
    def intrusions(self) -> DataFrame:
        """The words that the table of categories lacks, the most frequent first.

        Columns
        -------
        reaction, count
        """
        return self.details.intrusions


@register_analysis(
    "respondents",
    Task.FEW_STIMULI,
    examples=[
        {"stimulus": "animals", "categories": "scheme.csv", "format": "csv"},
        {"categories": "scheme.csv", "show": "intrusions"},
    ],
    lists_respondents=True,
    title="Scores of each respondent",
    needs=["lists"],
    main_options=["categories"],
)
def score_respondents(
    context: AnalysisContext,
    stimulus: Annotated[
        str | None, Option("The stimulus.", is_positional=True, default_text="all", refers_to="stimulus")
    ] = None,
    *,
    categories: CategoryFile = None,
    clusters: ClusterRule = "fluid",
    vectors: VectorFile = None,
    text_model: TextModel = None,
    property: Annotated[
        Sequence[str],
        Option(
            "Give the means of these word properties or ratings.",
            parse=split_commas,
            metavar="NAME",
            default_text="all",
            refers_to="property",
        ),
    ] = (),
) -> RespondentScores:
    """Score each respondent's lists: length, repetitions, intrusions, clusters, typicality and forward flow.

    Columns
    -------
    respondent: The respondent's id
    stimulus
    list_number: Which of the person's lists for this stimulus this is
    answers: The length of the list, with repetitions and intrusions
    repetitions: The number of answers that repeat an earlier one of the list
    intrusions: The number of answers that the table of categories lacks; missing without a table
    switches: The number of boundaries between clusters
    cluster_size: The mean number of words in a cluster
    typicality: The mean share of the other respondents who gave the list's answers
    forward_flow: The mean cosine distance of an answer to the earlier ones; missing without word vectors
    repetition_rate, intrusion_rate: The share of the answers that are repetitions, or intrusions
    switch_rate: The share of the transitions between answers with a category that are switches
    categorised: The number of answers with a category, which the clusters consist of
    mean_NAME: The mean of a word property or a rating, over the answers that have a value
    NAME: An attribute of the respondent; missing if it varies within the list

    Notes
    -----
    A cluster is a run of words that share a category (Troyer et al. 1997), by the fluid or the static rule of SNAFU
    (Zemla et al. 2020). Words without a category are skipped. Forward flow (Gray et al. 2019) takes its vectors from
    `vectors`, from `text_model`, or else from the embedding of a study that has enough stimuli for one.

    Raises
    ------
    If the answers have no respondent ids, or if `categories` suits no stimulus.

    Examples
    --------
    >>> lists = ["wave salt wave", "wave sand", "ship"]
    >>> rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words.split()]
    >>> with assocnet.build(pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "scored.db") as sea:
    ...     sea.score_respondents()[["answers", "repetitions", "typicality"]].round(2).values.tolist()
    [[3.0, 1.0, 0.33], [2.0, 0.0, 0.25], [1.0, 0.0, 0.0]]
    """
    tables = tabulate_scores(context, context.options)
    sizes = {"respondents": tables.lists["respondent"].nunique(), "answers": int(tables.lists["answers"].sum())}
    return RespondentScores(tables, lambda: describe_scores(tables.lists), lambda: tables.methods, sizes)
