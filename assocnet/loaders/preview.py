"""Show what was read: the totals, the first people's lists, and the role of each column."""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from assocnet.core.errors import format_list
from assocnet.core.messages import format_section
from assocnet.core.numbers.formatting import format_count
from assocnet.loaders.cleaning_log import list_cleaning_counts
from assocnet.loaders.study import Study

WHOLE_STUDY = "all"  # the `file` of the rows that describe no single file
_LIST_PREFIX = "list of "
_NEXT_PREFIX = "next: "
_EXAMPLE_COUNT = 8
_SHOWN_PEOPLE = 2
_SHOWN_LISTS = 3  # of each person
_SHOWN_ANSWERS = 12  # of each list
_SHOWN_FILES = 3  # of those that were read in the same way
_COLUMN_ITEM = re.compile(r"column (\d+)(?: \((.*)\))?", re.DOTALL)
_FILE_ITEMS = ("format", "sheet", "separator", "encoding", "layout", "header")
_MAX_LISTED_ROLES = 12  # beyond this, adjacent answer columns are folded whatever their stimulus or respondent
_ANSWER_ROLE = re.compile(r"^reaction.*(?=: )")


class Overview(NamedTuple):
    """The rows of `tabulate_reading` that describe the whole study, by kind and without their prefixes."""

    sizes: dict[str, Any]
    lists: list[tuple[str, object]]
    dropped: list[tuple[str, object]]
    changed: list[tuple[str, object]]
    next_steps: list[tuple[str, object]]
    examples: list[tuple[str, object]]


def tabulate_reading(study: Study, next_steps: dict[str, str]) -> pd.DataFrame:
    """Return `file`, `item` and `value`: the totals, the first lists, how each file was read, and `next_steps`."""
    totals = [(row["item"], row["value"]) for row in list_cleaning_counts(study.cleaning_counts)]
    totals += [*_list_sizes(study), *_list_first_lists(study), *_list_examples(study)]
    steps = [(_NEXT_PREFIX + command, purpose) for command, purpose in next_steps.items()]
    first, last = (pd.DataFrame(rows, columns=["item", "value"], dtype=object) for rows in (totals, steps))
    tables = [first.assign(file=WHOLE_STUDY), study.reading_table, last.assign(file=WHOLE_STUDY)]
    return pd.concat([table[["file", "item", "value"]] for table in tables], ignore_index=True)


def _list_sizes(study: Study) -> Iterator[tuple[str, object]]:
    for name, size in study.counts.get_sizes().items():
        if name != "stimuli" or not study.is_undirected:
            yield name, size
    if study.responses:
        yield "respondents", study.responses.respondent_count


def _list_first_lists(study: Study) -> Iterator[tuple[str, object]]:
    """Yield the first people's lists in the order of their positions or, without people, the first stimuli's."""
    counts = study.counts
    if not (study.responses and study.responses.respondent_count):
        for code in np.flatnonzero(counts.is_stimulus)[:_SHOWN_PEOPLE]:
            row = counts.matrix[[code]]
            order = np.argsort(-row.data, kind="stable")
            texts = [
                f"{word} ({count:,})"
                for word, count in zip(counts.words[row.indices[order]], row.data[order], strict=True)
            ]
            yield f"{_LIST_PREFIX}all answers to {counts.words[code]}", format_list(texts, _SHOWN_ANSWERS)
        return
    answers = study.responses.answers
    for person in answers["respondent"].dropna().unique()[:_SHOWN_PEOPLE]:
        rows = answers[answers["respondent"] == person]
        lists = rows.groupby([name for name in ("stimulus", "list_number") if name in rows], sort=False, dropna=False)
        for (stimulus, *_), items in itertools.islice(lists, _SHOWN_LISTS):
            words = counts.words[items.sort_values("position", kind="stable")["reaction"]]
            yield f"{_LIST_PREFIX}person {person} for {counts.words[stimulus]}", format_list(words, _SHOWN_ANSWERS)
        if lists.ngroups > _SHOWN_LISTS:
            yield f"{_LIST_PREFIX}person {person}", f"… ({lists.ngroups:,} lists in all)"


def _list_examples(study: Study) -> Iterator[tuple[str, object]]:
    counts = study.counts
    if study.is_undirected:
        return
    yield "first stimuli", format_list(counts.words[counts.is_stimulus], _EXAMPLE_COUNT)
    top_indices = (-counts.frequency).argsort(kind="stable")[:_EXAMPLE_COUNT]
    yield "commonest reactions", format_list(counts.words[top_indices[counts.frequency[top_indices] > 0]])
    if study.responses:
        for name, attribute_type in study.responses.attribute_types.items():
            values = sorted(study.responses.answers[name].dropna().unique())
            is_range = attribute_type != "text" and values
            text = f"{values[0]} to {values[-1]}" if is_range else format_list(values, _EXAMPLE_COUNT)
            yield f"{name} ({attribute_type})", text


def create_overview(table: pd.DataFrame) -> Overview:
    """Return the overview in a table of `tabulate_reading`."""
    rows = [(item, value) for file, item, value in table.itertuples(index=False) if file == WHOLE_STUDY]
    sizes = {name: dict(rows).get(name) for name in ("loaded", "answers", "respondents", "stimuli", "words", "pairs")}
    prefixes = (_LIST_PREFIX, "dropped: ", "changed: ", _NEXT_PREFIX)
    lists, dropped, changed, next_steps = (
        [(item.removeprefix(prefix), value) for item, value in rows if item.startswith(prefix)] for prefix in prefixes
    )
    examples = [row for row in rows if row[0] not in sizes and not row[0].startswith(prefixes)]
    return Overview(sizes, lists, dropped, changed, next_steps, examples)


def format_reading(table: pd.DataFrame) -> Iterator[str]:
    """Yield a table of `tabulate_reading` as lines for a reader, with each file named once and like columns folded."""
    overview = create_overview(table)
    yield f"Read {describe_sizes(overview.sizes)}"
    yield from format_section("The first lists, as read", overview.lists)
    yield from format_section("Dropped", overview.dropped)
    yield from format_section("Changed", overview.changed)
    for names, description in _group_files(table[table["file"] != WHOLE_STUDY]):
        yield from format_section(format_list(names, _SHOWN_FILES, max_length=None), description)
    yield from format_section("Values", overview.examples)
    yield from format_section("After `assocnet build`, these commands fit", overview.next_steps)


def describe_sizes(sizes: dict[str, int | None]) -> str:
    """Return the end of a sentence that states a study's sizes."""
    people = f" from {format_count(sizes['respondents'], 'person', 'people')}" if sizes["respondents"] else ""
    stimuli = f" to {format_count(sizes['stimuli'], 'stimulus', 'stimuli')}" if sizes["stimuli"] else ""
    words, pairs = (format_count(sizes[f"{noun}s"] or 0, noun) for noun in ("word", "pair"))
    ids = "" if people or not sizes["answers"] else " There are no respondent ids."
    return f"{format_count(sizes['answers'] or 0, 'answer')}{people}{stimuli}: {words} in {pairs}.{ids}"


def _group_files(table: pd.DataFrame) -> Iterator[tuple[list[str], list[tuple[str, object]]]]:
    """Yield the names of the files that were read in the same way, with the rows that describe that way."""
    names_by_description: dict[tuple[tuple[str, object], ...], list[str]] = {}
    for name, rows in table.groupby("file", sort=False):
        description = tuple(_describe_file(list(zip(rows["item"], rows["value"], strict=True))))
        names_by_description.setdefault(description, []).append(str(name))
    return ((names, list(description)) for description, names in names_by_description.items())


def _describe_file(rows: list[tuple[str, str]]) -> Iterator[tuple[str, object]]:
    """Yield the used columns, with adjacent ones of one role folded, and then the unused ones by reason."""
    settings = [(item, repr(value) if item == "separator" else value) for item, value in rows if item in _FILE_ITEMS]
    yield "read as", "; ".join(f"{item} {value}" for item, value in settings)
    columns = [
        (match[2] or f"column {match[1]}", value) for item, value in rows if (match := _COLUMN_ITEM.fullmatch(item))
    ]
    if not columns:
        yield from (row for row in rows if row[0] not in _FILE_ITEMS)
    used = [column for column in columns if not column[1].startswith("unused")]
    if len({role for _, role in used}) > _MAX_LISTED_ROLES:
        used = [(name, _ANSWER_ROLE.sub("reactions", role)) for name, role in used]
    for role, group in itertools.groupby(used, lambda column: column[1]):
        names = [name for name, _ in group]
        yield f"{names[0]} to {names[-1]}" if len(names) > 2 else ", ".join(names), role
    names_by_reason: dict[str, list[str]] = {}
    for name, role in columns:
        if role.startswith("unused"):
            names_by_reason.setdefault(role, []).append(name)
    for reason, names in names_by_reason.items():
        count = format_count(len(names), "column")
        yield count, "empty" if reason.endswith("no values") else f"{reason}: {format_list(names)}"
