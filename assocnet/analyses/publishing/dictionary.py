"""The forward or reverse associative dictionary, as a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

lazy import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.options import MinGroup
from assocnet.analyses.registry import Task, register_analysis
from assocnet.analyses.result import Result, table_property
from assocnet.config.common import MIN_GROUP, Overwrite
from assocnet.config.options import Option
from assocnet.config.reading import parse_language
from assocnet.core.errors import UnknownNameError
from assocnet.core.files import PathLike, check_output_path, expand_home, write_atomically
from assocnet.core.numbers.formatting import format_count
lazy from assocnet.analyses.disclosure import list_shown_groups
lazy from assocnet.analyses.publishing.dictionary_entries import (
    EntryFormatter,
    compute_forward_totals,
    compute_reverse_totals,
    count_unlisted_answers,
    read_blank_counts,
)
lazy from assocnet.analyses.publishing.dictionary_text import (
    describe_entries,
    describe_sample,
    describe_selection,
    list_caveats,
)
lazy from assocnet.core.selection import format_value
lazy from assocnet.core.tables import DataFrame
lazy from assocnet.output.collation import Collator
lazy from assocnet.output.dictionary import WRITERS, Dictionary, Part
lazy from assocnet.output.documents import clean_text, isolate_text
lazy from assocnet.output.plots.wording import Wording, save_phrases


class DictionaryResult(Result):
    """The size of a dictionary that was written, and the totals of its entries."""

    @table_property
    def table(self) -> DataFrame:
        """The size of the dictionary, or of each group's part."""
        return self.details[0]

    @table_property
    def totals(self) -> DataFrame:
        """The totals of each entry, in the dictionary's order.

        Columns
        -------
        group
        headword: The stimulus or, in a reverse dictionary, the reaction
        answers: How many answers the entry has, without blanks, and with any that the source omits as given once
        reactions: How many different reactions the stimulus drew
        blanks: How many people gave no answer to it, or did not know it. Empty if that is unknown.
        singletons: How many reactions were given once. Empty if that is unknown.
        stimuli: How many different stimuli evoked the reaction
        """
        return self.details[1]


@register_analysis(
    "dictionary",
    Task.PUBLISH,
    examples=[{"path": "dictionary.docx"}, {"path": "reverse.html", "reverse": True, "by": "gender"}],
    title="Associative dictionary",
    main_options=["reverse", "by"],
)
def export_dictionary(
    context: AnalysisContext,
    path: Annotated[
        PathLike, Option("The file to write.", is_output=True, extensions=("docx", "html", "txt"), is_positional=True)
    ],
    *,
    reverse: Annotated[bool, Option("List the stimuli that evoked each reaction.")] = False,
    by: Annotated[str | None, Option("Write a part for each value of this attribute.", metavar="ATTRIBUTE")] = None,
    language: Annotated[
        str | None,
        Option(
            "ISO 639-1 code of the language whose alphabet is used.",
            parse=parse_language,
            build_setting="language",
            metavar="CODE",
        ),
    ] = None,
    title: Annotated[str | None, Option("Replace the dictionary's title.", metavar="TEXT")] = None,
    wording: Annotated[
        PathLike | Mapping[str, str] | None,
        Option("A file that replaces the dictionary's fixed phrases.", value_type=object, metavar="FILE"),
    ] = None,
    save_wording: Annotated[
        PathLike | None,
        Option("Add the dictionary's fixed phrases to this file, for you to translate.", is_page_option=False),
    ] = None,
    min_group: MinGroup = MIN_GROUP,
    force: Overwrite = False,
) -> DictionaryResult:
    """Write the forward or reverse associative dictionary as .docx, .html or .txt.

    Columns
    -------
    file, group
    entries: How many headwords it has
    answers: How many answers its entries list

    Raises
    ------
    If the file exists and `force` is false, or if the selection has fewer than `min_group` respondents.

    Notes
    -----
    An entry lists its words by falling count. Headwords, and words with equal counts, are in the language's
    alphabetical order, as the Unicode Common Locale Data Repository defines it.

    Examples
    --------
    >>> net.export_dictionary("dictionary.txt").table["entries"].item()
    114
    """
    path = Path(path)
    if (file_format := path.suffix[1:].lower()) not in WRITERS:
        raise UnknownNameError("file extension", path.suffix[1:], list(WRITERS))
    check_output_path(path, force)
    if save_wording:
        check_output_path(expand_home(save_wording), force=True)
    phrases = Wording(wording)
    parts, summary, totals, caveats = _compile_parts(context, by, min_group, reverse, language, phrases)
    context.remarks += caveats
    people = context.describe_sample()["respondents"]
    answer_count = int(summary["answers"].sum())
    entry_count = int(summary["entries"].sum())
    introduction = [
        describe_sample(phrases, people, answer_count, None if by else entry_count),
        *describe_selection(phrases, context, min_group),
        describe_entries(phrases, parts, reverse),
        " ".join(map(phrases.translate, caveats)),
    ]
    title = title or phrases.translate("Reverse associative dictionary" if reverse else "Associative dictionary")
    dictionary = Dictionary(clean_text(title), language, [clean_text(text) for text in introduction if text], parts)

    def write_files() -> None:
        if save_wording:
            save_phrases(expand_home(save_wording), phrases.used_phrases)
        with write_atomically(path, force) as temporary_path:
            WRITERS[file_format](dictionary, temporary_path)

    finding = (
        f"The {'reverse' if reverse else 'forward'} dictionary has {format_count(entry_count, 'entry', 'entries')}"
        + (f" in {format_count(len(parts), 'part')} by {context.find_attribute(by)}" if by else "")
        + f", with {format_count(answer_count, 'answer')}"
        + (f" from {format_count(people, 'person', 'people')}." if people else ".")
    )
    summary.insert(0, "file", str(path))
    return DictionaryResult((summary, totals), [finding], write=write_files)


def _compile_parts(
    context: AnalysisContext, by: str | None, min_group: int, is_reverse: bool, language: str | None, wording: Wording
) -> tuple[list[Part], DataFrame, DataFrame, list[str]]:
    """Return each group's part, the two tables of the result, and the caveats on the totals."""
    groups = list_shown_groups(context, by, min_group) if by else {}
    counts_by_group = {value: responses.counts for value, responses in groups.items()} or {None: context.get_counts()}
    # Where the sample's size is masked, the sum of the groups' sizes would reveal it.
    shows_people = bool(context.describe_sample()["respondents"])
    is_grouped = bool(by or context.selection)
    blank_counts = read_blank_counts(context.snapshot, is_grouped)
    parts = []
    sizes = []
    tables = []
    with Collator(language) as collator:
        if language and not collator.has_language:
            context.remarks.append(f"No alphabet is known for {language!r}, so the Unicode default order is used.")
        formatter = EntryFormatter(context.snapshot.words, collator)
        for value, counts in counts_by_group.items():
            if is_reverse:
                totals = compute_reverse_totals(counts)
            else:
                totals = compute_forward_totals(counts, blank_counts, context.snapshot.is_aggregated)
            codes, letters = formatter.list_entries(counts, totals, is_reverse)
            answer_count = int(counts.answers.sum())
            title = sample = ""
            if by:
                attribute = wording.translate(context.find_attribute(by))
                title = f"{isolate_text(attribute)}: {isolate_text(format_value(value))}"
                people = groups[value].respondent_count if shows_people else None
                sample = clean_text(describe_sample(wording, people, answer_count, len(codes)))
            parts.append(Part(title, sample, letters))
            label = {"group": value} if by else {}
            sizes.append(label | {"entries": len(codes), "answers": answer_count})
            tables.append(pd.DataFrame(label | {"headword": counts.words[codes]}, codes).join(totals))
    table = pd.concat(tables, ignore_index=True)
    omits_singletons = any(counts.omitted_singletons.any() for counts in counts_by_group.values())
    is_incomplete = any(count_unlisted_answers(counts, blank_counts).any() for counts in counts_by_group.values())
    return parts, pd.DataFrame(sizes), table, list_caveats(table, is_grouped, omits_singletons, is_incomplete)
