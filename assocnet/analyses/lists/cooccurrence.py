"""The co-occurrence of one stimulus's reactions, and the chaining from its first answers to its second."""

import functools
from collections.abc import Callable
from typing import Annotated, Any, override

lazy import pandas as pd

from assocnet.analyses import Advice, AnalysisContext, Figure, FigureStyle, Task, register_analysis
from assocnet.analyses.lists.zones import DEFAULT_MIN_COUNT_TEXT, OnlyStimulus
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import DEFAULT_PAIR_WEIGHT, PairWeight
from assocnet.config.options import Option
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.formatting import format_count, format_part
lazy from assocnet.analyses.exclusions import format_size
lazy from assocnet.analyses.lists import cooccurrence_findings
lazy from assocnet.analyses.lists.cooccurrence_figure import plot_chaining, plot_tree
lazy from assocnet.analyses.lists.stimulus import has_repeated_lists, select_stimulus
lazy from assocnet.analytics.themes.chaining import compute_chaining, pair_first_answers
lazy from assocnet.analytics.themes.cooccurrence import compute_tree, count_cooccurrences
lazy from assocnet.analytics.themes.lists import drop_merged_lists
lazy from assocnet.analytics.themes.pair_weights import compute_pair_weights
lazy from assocnet.core.responses import Responses
lazy from assocnet.core.tables import DataFrame

DEFAULT_CHAINING_MIN_COUNT = 5
_REPEATED_PAIRS_REMARK = "Some people gave several lists. A pair must stand in one list, and counts once for a person."
_REPEATED_CHAINING_REMARK = (
    "Some people gave several lists, which are not independent. The test uses each person's earliest list that has a "
    "first and a second answer."
)


class Cooccurrences(DescribedResult):
    """The pairs of reactions that the same people gave to a stimulus.

    `attrs` has the `min_count` and the tree's `weight` that applied.

    Its figure is the maximum spanning tree, or the 15 ordered pairs with the lowest p-values.
    """

    _get_tree: Callable[[], tuple[DataFrame, pd.Series]] | None = None  # with the reactions' counts
    _summary: str

    @property
    def summary(self) -> str:
        """The sample, the minimum count and the number of pairs, in words."""
        return self._summary

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        if self._get_tree is None:
            return plot_chaining(style, self.details, self.attrs)
        return plot_tree(style, *self._get_tree(), self.attrs)


@register_analysis(
    "cooccurrence",
    Task.FEW_STIMULI,
    examples=[{"stimulus": "welfare", "tree": True, "plot": "tree.pdf"}, {"stimulus": "welfare", "ordered": True}],
    advice=[Advice(12, "shows which reactions are given together", lambda study: study.has_lists)],
    title="Reactions given together",
    needs=["lists"],
    main_options=["tree"],
    initial_arguments={"stimulus": ...},
)
def find_cooccurrences(
    context: AnalysisContext,
    stimulus: OnlyStimulus = None,
    min_count: Annotated[
        int | None,
        Option(
            "Omit reactions that fewer people gave.",
            minimum=1,
            default_text=f"{DEFAULT_MIN_COUNT_TEXT}; if ordered, {DEFAULT_CHAINING_MIN_COUNT}",
        ),
    ] = None,
    tree: Annotated[bool, Option("Give only the pairs of the maximum spanning tree, with its communities.")] = False,
    ordered: Annotated[bool, Option("Test which first answers lead to which second answers.")] = False,
    *,
    weight: Annotated[
        PairWeight | None, Option("The weight of a pair in the tree.", default_text=DEFAULT_PAIR_WEIGHT)
    ] = None,
) -> Cooccurrences:
    """Count the people who gave both of two reactions to a stimulus in one list.

    Columns
    -------
    reaction, other: The pair, with the more frequent reaction first; if `ordered`, the first and the second answer
    respondents: How many people gave both
    jaccard: Their share of the people who gave either, not of all people
    weight: With `tree`, the pair's weight in it: the log-likelihood ratio, unless the option `weight` names another
    community, other_community: With `tree`, the two reactions' communities
    first_total: If `ordered`, how many people began with `reaction`
    baseline, baseline_total: How many of the other people went on with `other`, and the number of those people
    expected: The value of `respondents` to expect if the first answer had no effect on the second
    p_value, q_value

    Notes
    -----
    The tree is the maximum spanning forest of the pairs' weights, with its Louvain communities (Blondel et al. 2008).
    An ordered pair has a one-sided exact test, which allows for people not repeating a word and uses each person's
    earliest list. The q-values (Benjamini & Hochberg 1995) count every candidate pair, including those nobody gave.

    Raises
    ------
    If people gave one answer each, or the answers have no respondent ids.

    Examples
    --------
    >>> lists = ["wave salt sand", "wave sand", "wave salt"]
    >>> rows = [(person, "sea", word) for person, words in enumerate(lists) for word in words.split()]
    >>> with assocnet.build(pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "sea.db") as sea:
    ...     sea.count_cooccurrences(tree=True)[["reaction", "other", "respondents"]].values.tolist()
    [['wave', 'salt', 2], ['wave', 'sand', 2]]
    """
    if tree and ordered:
        raise InputError(
            t"{OptionRef('tree', True)} can't be used with {OptionRef('ordered', True)}: a tree is undirected."
        )
    if weight and ordered:
        raise InputError(t"{OptionRef('weight')} can't be used with {OptionRef('ordered', True)}, which has no tree.")
    weight = weight or DEFAULT_PAIR_WEIGHT
    requirement = "Co-occurrence needs several answers from each person"
    stimulus, responses = select_stimulus(context, stimulus, requirement)
    if not responses.respondent_count:
        raise InsufficientDataError(
            t"{requirement}, and the answers to {stimulus!r} have no respondent ids. Build with "
            t"{OptionRef('respondent')}."
        )
    responses, remarks = drop_merged_lists(responses, stimulus)
    context.remarks += remarks
    if has_repeated_lists(responses):
        context.remarks.append(_REPEATED_CHAINING_REMARK if ordered else _REPEATED_PAIRS_REMARK)
    if ordered:
        min_count = min_count or DEFAULT_CHAINING_MIN_COUNT
        return _run_chaining(stimulus, responses, min_count)
    words = responses.words
    pairs, reaction_counts, min_count = count_cooccurrences(responses.answers, min_count)
    answer_count = int(responses.answers["respondent"].count())
    attrs = {
        "stimulus": stimulus,
        "respondents": responses.respondent_count,
        "answers": answer_count,
        "min_count": min_count,
        "weight": weight,
    }
    reaction_count = len(reaction_counts)
    summary = (
        f"The sample has {format_size(attrs)}. The {reaction_count:,} reactions that {min_count:,} or more people gave "
        f"form {format_count(len(pairs), 'pair')}."
    )
    if isolated_count := reaction_count - pd.concat([pairs["reaction"], pairs["other"]]).nunique():
        summary += f" No pair includes {isolated_count:,} of them."
    if anonymous_count := len(responses.answers) - answer_count:
        context.remarks.append(f"Left out {format_count(anonymous_count, 'answer')} without a respondent id.")

    @functools.cache  # for the table and for each figure
    def get_tree() -> pd.DataFrame:
        weights = compute_pair_weights(responses.answers, pairs, reaction_counts, weight)
        return _decode_pairs(compute_tree(pairs, weights), words)

    table = get_tree() if tree else _decode_pairs(pairs, words)
    result = Cooccurrences(
        table,
        lambda: cooccurrence_findings.describe_pairs(table, reaction_count, attrs),
        lambda: cooccurrence_findings.describe_pair_methods(attrs),
        attrs,
    )
    result._summary = summary
    result._get_tree = lambda: (get_tree(), reaction_counts.set_axis(words[reaction_counts.index]))
    return result


def _run_chaining(stimulus: str, responses: Responses, min_count: int) -> Cooccurrences:
    sequences = pair_first_answers(responses.answers)
    if sequences.empty:
        raise InsufficientDataError(
            f"Chaining needs one answer at position 1 and one at position 2, which nobody has for {stimulus!r}."
        )
    table, candidate_count = compute_chaining(sequences, min_count)
    attrs = {
        "stimulus": stimulus,
        "respondents": len(sequences),
        "answers": 2 * len(sequences),
        "min_count": min_count,
        "candidate_pairs": candidate_count,
    }
    table = _decode_pairs(table, responses.words)
    result = Cooccurrences(
        table,
        lambda: cooccurrence_findings.describe_chaining(table, attrs),
        lambda: cooccurrence_findings.describe_chaining_methods(attrs),
        attrs,
    )
    people = format_part(len(sequences), responses.respondent_count or 0, "person", "people")
    significant_count = int((table["q_value"] <= cooccurrence_findings.SIGNIFICANCE_LEVEL).sum())
    result._summary = (
        f"One first and one second answer came from {people}. Among the answers that {min_count:,} or more gave at "
        f"that position, q ≤ .05 for {format_part(significant_count, candidate_count, 'possible pair')}."
    )
    return result


def _decode_pairs(table: pd.DataFrame, words: pd.Index) -> pd.DataFrame:
    return table.assign(**{name: words[table[name]] for name in ("reaction", "other")})
