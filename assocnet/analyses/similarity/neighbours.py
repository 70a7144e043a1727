"""A word's nearest neighbours in an embedding."""

from typing import Annotated

lazy import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.options import Alone, BuildSeed, MinGroup, OneAnswerEach, Word
from assocnet.analyses.prose.result import DescribedResult
from assocnet.analyses.registry import Advice, DirectionRule, Suggestion, Task, register_analysis
from assocnet.analyses.result import Result
from assocnet.config.common import MIN_GROUP, AllowFewStimuli
from assocnet.config.options import FROM_BUILD, Arguments, FromBuild, Option
from assocnet.core import limits
from assocnet.core.errors import InputError
lazy from assocnet.analyses.similarity.models import (
    compute_neighbours,
    create_sample,
    find_method,
    note_bootstrap_stability,
    note_few_respondents,
    read_neighbours,
)
lazy from assocnet.analyses.similarity.neighbour_groups import compare_group_neighbours
lazy from assocnet.analyses.similarity.neighbours_findings import describe_group_neighbours, describe_neighbours
lazy from assocnet.analyses.snapshot import Snapshot
lazy from assocnet.analyses.sufficiency import check_sufficiency
lazy from assocnet.analytics.embeddings.neighbours import NeighbourSearch
lazy from assocnet.config.build import STABILITY_RESAMPLES_OPTION
lazy from assocnet.graph.migrations import has_calibrated_stability, has_comparable_group_models

METHODS_TEXT = "default, ppmi-svd, katz, or the name of an imported model"


def _get_direction_rule(snapshot: Snapshot, options: Arguments) -> DirectionRule:
    return "unchecked" if snapshot.normalise_name(options.method) in snapshot.imported_models else "required"


@register_analysis(
    "neighbours",
    Task.SIMILARITY,
    examples=[{"word": "doctor", "where": "gender=female"}, {"word": "work", "by": "gender"}],
    advice=[Advice(20, "finds words of similar meaning", lambda study: study.is_sufficient("neighbours"))],
    direction=_get_direction_rule,
    title="Similar words",
    needs=["neighbours"],
    main_options=["by"],
    suggestions=[Suggestion("Words similar to “{word}”")],
)
def find_neighbours(
    context: AnalysisContext,
    word: Word,
    top: Annotated[
        int | FromBuild,
        Option("Number of neighbours.", minimum=1, maximum=limits.NEIGHBOURS, build_setting="neighbours"),
    ] = FROM_BUILD,
    method: Annotated[
        str | FromBuild,
        Option(f"The model: {METHODS_TEXT}.", build_setting="method", metavar="NAME", refers_to="model"),
    ] = FROM_BUILD,
    by: Annotated[
        str | None, Option("List this attribute's groups side by side, and test their difference.", metavar="ATTRIBUTE")
    ] = None,
    alone: Alone = False,
    resamples: Annotated[
        int | FromBuild, STABILITY_RESAMPLES_OPTION._replace(build_setting="stability_resamples")
    ] = FROM_BUILD,
    seed: BuildSeed = FROM_BUILD,
    min_group: MinGroup = MIN_GROUP,
    allow_few_stimuli: AllowFewStimuli = False,
    permutations: Annotated[
        int, Option("Permutations for the test of the groups.", minimum=19, maximum=limits.RESAMPLES)
    ] = 999,
    one_answer_each: OneAnswerEach = FROM_BUILD,
) -> Result:
    """List a word's nearest neighbours in the embedding, and how stable each is.

    Columns
    -------
    word, rank, cosine: A neighbour, its rank, and its similarity to the given word
    stability: The probability that the neighbour is again in a list as long as the stored ones, in a new study of the
        same size
    ATTRIBUTE=VALUE: With `by`, one group's neighbours, or their stability
    overlap, random_overlap: The mean overlap of the groups' lists, and that of random groups
    p_value, respondents: The test that the groups' own answers give the word the same position, and its sample size

    Notes
    -----
    The neighbours are those that the build stored if it used these options, and otherwise those of a new fit. Stability
    is calibrated on fits to random halves of the respondents. Groups are tested by permuting respondents.

    Raises
    ------
    If the selection has too few answers for a model, or the word has no vector in it.

    Examples
    --------
    >>> net.neighbours("doctor", top=2)["word"].tolist()
    ['hospital', 'fever']
    """
    snapshot, options = context.snapshot, context.options
    method = find_method(context, method)
    list_length = max(top, snapshot.settings["neighbours"])

    def create_result(table: pd.DataFrame, text: str, is_calibrated: bool = True) -> Result:
        rows, stability_length = table.head(top), list_length if is_calibrated else None
        return DescribedResult(rows, lambda: describe_neighbours(rows, text, method, top, stability_length))

    if method in snapshot.imported_models:
        if context.selection or by:
            raise InputError(f"{method} was imported, and has no groups of respondents.")
        for spelling in snapshot.iterate_spellings(word):
            if len(table := read_neighbours(context, spelling, method)):
                return create_result(table, spelling)
        raise InputError(f"The model {method} has no neighbours for {word!r}.")
    check_sufficiency(context, "neighbours", allow_few_stimuli)
    stored_word = snapshot.find_word(word)
    settings = {
        "method": method,
        "neighbours": list_length,
        "stability_resamples": resamples,
        "seed": seed,
    }
    matches_build = settings.items() <= snapshot.settings.items() and not alone
    if by:
        search = NeighbourSearch.from_counts(snapshot.counts, method, top, seed, stored_word["code"])
        can_read_stored = matches_build and top == list_length and not context.selection
        can_read_stored &= has_comparable_group_models(context.settings)  # as those of the random groups are
        attribute = context.find_attribute(by)
        lists = compare_group_neighbours(context, search, attribute, options, can_read_stored)
        return DescribedResult(lists, lambda: describe_group_neighbours(lists, stored_word["text"], attribute))
    if context.selection:
        note_few_respondents(context, str(context.selection), context.get_responses(), stored_word, alone)
    if matches_build and len(table := read_neighbours(context, stored_word["text"], str(context.selection))):
        table = note_bootstrap_stability(context, table.head(top))
        return create_result(table, stored_word["text"], has_calibrated_stability(context.settings))
    search = NeighbourSearch.from_counts(snapshot.counts, method, list_length, seed, stored_word["code"])
    return create_result(
        compute_neighbours(context, search, create_sample(context, alone), options), stored_word["text"]
    )
