"""Likely misspellings among the answers."""

from typing import Annotated

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core.messages import Message, OptionRef
from assocnet.core.numbers.formatting import format_count, quote_text
lazy from assocnet.analytics.norms.spelling import find_misspellings
lazy from assocnet.core.responses import Counts
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.loaders.resources.lemmas import create_dictionary_check


@register_analysis(
    "misspellings",
    Task.LOAD,
    examples=[{"language": "en", "format": "csv"}],
    title="Likely misspellings",
    main_options=["language"],
)
def suggest_corrections(
    context: AnalysisContext,
    language: Annotated[
        str | None,
        Option("Words in this language's dictionary are not listed.", build_setting="language", metavar="CODE"),
    ] = FROM_BUILD,
) -> Result:
    """Suggest corrections, to review and then give to a build.

    Columns
    -------
    word: A rare answer
    correction: The word that was probably meant
    count, correction_count: How often the word and its correction were given
    seen_with: A stimulus that evoked both

    Notes
    -----
    A rare answer is listed if it is a small edit away from a frequent answer to the same stimulus.

    Examples
    --------
    >>> net.misspellings().columns[:2].tolist()
    ['word', 'correction']
    """
    if not language:
        context.remarks.append("There is no dictionary, so some of these will be real words.")
        context.advice.append(Message(t"To use one, pass {OptionRef('language')}."))
    table = list_suggestions(context.get_counts(), language)
    return DescribedResult(table, lambda: [_describe_corrections(table)])


def list_suggestions(counts: Counts, language: str | None) -> DataFrame:
    """Return the table of `misspellings`. Without a `language`, no word is in the dictionary."""
    return find_misspellings(counts, create_dictionary_check(language) if language else lambda word: False)


def _describe_corrections(table: DataFrame) -> str:
    if table.empty:
        return "No rare answer looked like a misspelling of a frequent answer to the same stimulus."
    row = next(table.itertuples())
    return (
        f"The search found {format_count(len(table), 'likely misspelling')} of a frequent answer to the same stimulus, "
        f"in {format_count(table['count'].sum(), 'answer')}, {'namely' if len(table) == 1 else 'such as'} "
        f"{quote_text(row.word)} for {quote_text(row.correction)}."
    )
