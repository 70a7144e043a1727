"""`Layout`: the roles of a sheet's columns. Each step of the detection adds to it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from string.templatelib import Template
from typing import NamedTuple

import numpy as np

from assocnet.config.reading import ReadOptions
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.responses import ANSWER_COLUMNS
from assocnet.core.text import normalise_text
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts.columns import Header
from assocnet.loaders.layouts.vocabulary import DEMOGRAPHIC_ALIASES

COLUMN_OPTIONS = ("stimulus", "respondent", "position", "count", "asked", "stimulus_lemma", "reaction_lemma")
COLLECTION_KIND = "collection"  # the layout of the table of `assocnet collect`
OPTION_REASON = "named by an option"
IGNORED_REASON = "ignored by an option"
NAME_REASON = "recognised by its name"
_RESERVED_NAMES = {
    *ANSWER_COLUMNS,
    "from",
    "to",
    "count",
    "forward",
    "backward",
    "model",
    "rank",
    "cosine",
    "stability",
}


class ResponseColumn(NamedTuple):
    """A column of answers. A field is None if it is not the same for the whole column."""

    column_index: int
    position: int | None = None
    stimulus: str | None = None
    respondent: str | None = None


@dataclass
class Layout:
    """The roles of a sheet's columns, and the row at which its data starts."""

    kind: str  # "wide" means that each row is one person's whole record
    header: Header
    start_row: int
    role_columns: dict[str, int]  # `COLUMN_OPTIONS`, set, repetition, sequence and outcome
    response_columns: list[ResponseColumn]
    attribute_columns: dict[str, int]
    # For each answer measure, the index of its column by the index of the answer column.
    measure_columns: dict[str, dict[int, int]] = field(default_factory=dict)
    attribute_rows: dict[str, int] = field(default_factory=dict)  # data rows, where each person has a column
    stimulus_columns: dict[int, int] = field(default_factory=dict)  # by answer column, where each has its own
    excluded_indices: set[int] = field(default_factory=set)  # the columns that are candidates for no further role
    reasons: dict[int, str] = field(default_factory=dict)  # why a column has its role, or is unused
    notes: list[Template] = field(default_factory=list)
    labels: dict[int, str] = field(default_factory=dict)  # the text of each column's question, if the file has it
    attribute_labels: dict[int, str] = field(default_factory=dict)  # the questions of a form that ask for an attribute
    skipped_stimuli: tuple[list[int], OptionRef] | None = None  # a form's columns, and the option that reads one
    dropped_rows: dict[str, np.ndarray] = field(default_factory=dict)  # by reason, a mask over the data rows
    blank_markers: tuple[str, ...] = ()  # cell values that the exporting program writes for a blank
    respondent_numbers: np.ndarray | None = None  # a generated respondent id for each data row
    is_exported: bool = False  # whether `export` wrote the table, so that each cell is one cleaned word
    has_literal_stimuli: bool = False  # whether `collect lists` wrote the stimuli, with formula escapes
    withdrawn_ids: frozenset[str] = frozenset()  # the participants whom a collection's table lists as withdrawn

    @property
    def is_collected(self) -> bool:
        """Whether this is a collection's table, in which ids are unique and each cell is one value as typed."""
        return self.kind == COLLECTION_KIND

    @property
    def answer_indices(self) -> list[int]:
        """The indices of the answer columns."""
        return [column.column_index for column in self.response_columns]

    @property
    def has_respondent_ids(self) -> bool:
        """Whether the input states respondent ids: in a column, as column names or as the file's name."""
        return "respondent" in self.role_columns or any(column.respondent for column in self.response_columns)

    @property
    def has_people(self) -> bool:
        """Whether the respondents are known without a column of ids: as columns, as the file, or as runs of rows."""
        return self.respondent_numbers is not None or any(column.respondent for column in self.response_columns)

    @property
    def has_list_rows(self) -> bool:
        """Whether the order of the columns gives the positions, so that a row holds whole lists."""
        return any(column.position for column in self.response_columns)

    @property
    def used_indices(self) -> set[int]:
        """The indices of all columns that are read, except measures, which do not make a row a data row."""
        columns = (self.role_columns, self.attribute_columns, self.stimulus_columns)
        return {*self.answer_indices, *(index for indices in columns for index in indices.values())}

    @property
    def free_indices(self) -> list[int]:
        """The indices of the columns that can still be given a role."""
        return sorted(set(range(len(self.header.names))) - self.used_indices - self.excluded_indices)

    def get_key(self, *roles: str) -> tuple[int, ...]:
        """Return the indices of the columns of those `roles` that a column has."""
        return tuple(self.role_columns[role] for role in roles if role in self.role_columns)

    def assign_role(self, role: str, index: int | None, reason: str) -> None:
        """Give `role` to column `index`, unless that is None."""
        if index is not None:
            self.role_columns[role] = index
            self.reasons[index] = reason

    def assign_by_name(self, role: str) -> None:
        """Give `role`, if no column has it yet, to the free column with one of its aliases."""
        if role not in self.role_columns:
            self.assign_role(role, self.header.select_columns(set(self.free_indices)).find_column(role), NAME_REASON)

    def exclude_column(self, index: int, reason: str) -> None:
        """Take any role from column `index`, and give it no other."""
        self.role_columns = {role: other for role, other in self.role_columns.items() if other != index}
        self.excluded_indices.add(index)
        self.reasons[index] = reason


type LayoutRecord = dict[str, tuple[Sheet, Layout | None]]  # by sheet name

_layout_record: ContextVar[LayoutRecord | None] = ContextVar("layout_record", default=None)


@contextmanager
def record_layouts() -> Iterator[LayoutRecord]:
    """Collect the sheets that the block reads. After an error, each layout is as far as its detection got."""
    record: LayoutRecord = {}
    with _layout_record.set(record):
        yield record


def report_layout(sheet: Sheet, layout: Layout | None) -> None:
    """Add to the record of an enclosing `record_layouts`, if there is one."""
    if (record := _layout_record.get()) is not None:
        record[sheet.name] = sheet, layout


def find_named_attributes(header: Header, options: ReadOptions) -> dict[str, int]:
    """Return the column indices of `options.attribute`. A column that `header` lacks may be in another sheet."""
    limits.check_limit("The study", len(options.attribute), limits.ATTRIBUTES, "attributes")
    columns = {normalise_attribute_name(name): column for name, column in options.attribute.items()}
    return {
        name: header.find_column(name, column) or 0
        for name, column in columns.items()
        if header.find_candidates(name, column) or column.isdecimal()
    }


def find_demographics(header: Header, options: ReadOptions) -> dict[str, int]:
    """Return the column indices of the recognised demographics that `options.attribute` does not name."""
    user_names = set(map(normalise_attribute_name, options.attribute))
    indices = {name: header.find_column(name) for name in DEMOGRAPHIC_ALIASES if name not in user_names}
    return {name: index for name, index in indices.items() if index is not None}


def find_attribute_columns(header: Header, options: ReadOptions, used_indices: set[int]) -> dict[str, int]:
    """Return the column indices of `options.attribute` and of recognised demographics outside `used_indices`."""
    indices = find_named_attributes(header, options)
    free_indices = set(range(len(header.names))) - {*used_indices, *indices.values()}
    free_indices -= set(header.match_patterns(options.ignore))
    return indices | find_demographics(header.select_columns(free_indices), options)


def normalise_attribute_name(name: str) -> str:
    """Convert `name` to a property name that needs no quoting in Cypher, or raise InputError."""
    property_name = normalise_text(name).replace(" ", "_")
    if not re.fullmatch(r"[^\W\d_]\w{0,62}", property_name) or property_name in _RESERVED_NAMES:
        raise InputError(
            f"{name!r} can't name an attribute. Use letters, digits and _, start with a letter, "
            f"and avoid {', '.join(sorted(_RESERVED_NAMES))}."
        )
    return property_name
