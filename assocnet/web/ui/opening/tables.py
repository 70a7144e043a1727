"""A sheet as the page shows it: its first rows, and its columns in families with their roles."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from assocnet.config.reading import ReadOptions
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.columns import Header, list_header_candidates
from assocnet.loaders.layouts.layout import Layout
from assocnet.loaders.layouts.vocabulary import is_metadata_name
from assocnet.loaders.plan import create_read_plan
from assocnet.web.ui.opening.roles import ANSWER_KINDS, Role, find_option_roles, get_family_pattern, list_plan_roles

_EXAMPLE_COUNT = 5
_HIDDEN_REASONS = ("survey metadata", "no values")


class Column(NamedTuple):
    """What the first rows show of a column."""

    label: str  # its name or, if that is not unique, its number
    question: str
    cells: Sequence[str]
    values: frozenset[str]  # in lower case, without the blank
    has_words: bool
    is_open_ended: bool
    is_metadata: bool  # or empty


class Family(NamedTuple):
    """Columns that have one control for their role."""

    indices: list[int]
    columns: list[Column]
    role: Role
    implied_kind: str  # the role that typing a name gives to unread columns

    @property
    def title(self) -> str:
        labels = [column.label for column in self.columns]
        return f"{labels[0]}…{labels[-1]}" if len(labels) > 2 else ", ".join(labels)

    @property
    def examples(self) -> list[str]:
        """The first distinct values, row by row."""
        rows = zip(*(column.cells for column in self.columns[:_EXAMPLE_COUNT]), strict=True)
        return [*dict.fromkeys(text for row in rows for cell in row if (text := cell.strip()))][:_EXAMPLE_COUNT]

    @property
    def is_folded(self) -> bool:
        return not self.role.kind and all(column.is_metadata for column in self.columns)


@dataclass(frozen=True)
class Table:
    """One sheet, which stands for all `sheet_names` with the same columns and roles."""

    sheet_names: list[str]
    metadata: dict[str, str]
    header: Header
    columns: list[Column]
    roles: list[Role]
    is_respondent_table: bool

    @cached_property
    def families(self) -> list[Family]:
        return self.list_families(())

    def list_data_indices(self) -> list[int]:
        """Return the indices of the columns other than unread metadata, or all if there are no others."""
        indices = sorted(index for family in self.families if not family.is_folded for index in family.indices)
        return indices or [*range(len(self.columns))]

    def list_families(self, split_labels: Container[str]) -> list[Family]:
        """Group the answer columns by role, and the others by name. `split_labels` start families to be split."""
        groups = defaultdict(list)
        for index, (column, role) in enumerate(zip(self.columns, self.roles, strict=True)):
            pattern = "" if role.kind in ANSWER_KINDS else get_family_pattern(column.label)
            groups[role, pattern].append(index)
        families = []
        for (role, _), indices in groups.items():
            is_family = role.kind or len(indices) == 1 or _are_alike(*(self.columns[index] for index in indices[:2]))
            is_split = not is_family or self.columns[indices[0]].label in split_labels
            families += [
                self.create_family(part) for part in ([[index] for index in indices] if is_split else [indices])
            ]
        return sorted(families, key=lambda family: family.indices[0])

    def create_family(self, indices: list[int]) -> Family:
        """Return the family of the columns `indices`."""
        first = self.columns[indices[0]]
        can_have_stimuli = not self.is_respondent_table and Role("stimulus") not in self.roles
        is_only_text_column = sum(column.has_words for column in self.columns) == 1
        if can_have_stimuli and first.has_words and (len(indices) > 1 or first.is_open_ended or is_only_text_column):
            implied_kind = "wide"
        else:
            implied_kind = "attribute" if len(indices) == 1 else ""
        return Family(indices, [self.columns[index] for index in indices], self.roles[indices[0]], implied_kind)

    def apply_options(self, old_options: ReadOptions, new_options: ReadOptions) -> Table:
        """Return the table with the roles that `new_options` state differently from `old_options`."""
        old_roles, new_roles = (find_option_roles(self.header, item) for item in (old_options, new_options))
        roles = [
            role if old_roles.get(index) == new_roles.get(index) else new_roles.get(index, Role())
            for index, role in enumerate(self.roles)
        ]
        return replace(self, roles=roles)


def create_table(sheet: Sheet, layout: Layout | None, is_respondent_table: bool) -> Table:
    """Return the table of a sheet. Without a `layout`, the first of its fullest rows is shown as the header."""
    if layout is None:
        header = max(list_header_candidates(sheet), key=lambda row: sum(map(bool, row.names)))
        layout = Layout("long", header, header.row_index + 1, {}, [], {})
    header = layout.header
    rows = sheet.first_rows[layout.start_row :]
    all_cells = [*zip_longest(*rows, fillvalue="")]
    all_cells += [("",) * len(rows)] * (len(header.names) - len(all_cells))
    columns = []
    labels = header.get_labels(range(len(header.names)))
    for index, (label, cells, plan) in enumerate(zip(labels, all_cells, create_read_plan(layout), strict=False)):
        texts = [text for cell in cells if (text := cell.strip().lower())]
        question = layout.labels.get(index, "").strip()
        has_words = 2 * sum(text[0].isalpha() and not any(map(str.isdigit, text)) for text in texts) > len(texts)
        is_metadata = plan.reason in _HIDDEN_REASONS or is_metadata_name(header.normalised_names[index])
        question = plan.name if plan.name != label else "" if question == label else question
        values = frozenset(texts)
        columns.append(Column(label, question, cells, values, has_words, 2 * len(values) > len(texts), is_metadata))
    is_respondent_table = is_respondent_table or layout.kind == "respondents"
    return Table([sheet.name], sheet.metadata, header, columns, list_plan_roles(layout), is_respondent_table)


def merge_tables(tables: Sequence[Table]) -> list[Table]:
    """Return one table for each header. A role applies to every sheet with that column."""
    groups = defaultdict(list)
    for table in tables:
        groups[tuple(table.header.names), tuple(table.roles)].append(table)
    return [replace(group[0], sheet_names=[table.sheet_names[0] for table in group]) for group in groups.values()]


def _are_alike(first: Column, second: Column) -> bool:
    """Return whether two numbered columns are parts of one question, unlike the separate questions P1 and P2."""
    if first.is_metadata and second.is_metadata:
        return True
    are_free_text = all(column.has_words and column.is_open_ended for column in (first, second))
    return are_free_text or (first.has_words == second.has_words and not first.values.isdisjoint(second.values))
