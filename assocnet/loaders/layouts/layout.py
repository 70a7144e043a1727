"""`Layout`, which assigns roles to a sheet's columns, and the lookups that all layouts share."""

import re
from dataclasses import dataclass, field
from string.templatelib import Template

import numpy as np

from assocnet.config.reading import ReadOptions
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.responses import ANSWER_COLUMNS
from assocnet.core.text import normalise_text
from assocnet.loaders.layouts.columns import DEMOGRAPHIC_ALIASES, Header

_RESERVED_NAMES = {
    *ANSWER_COLUMNS,
    *("from", "to", "count", "forward", "backward", "model", "rank", "cosine", "stability"),
}


@dataclass(frozen=True)
class ResponseColumn:
    """A column of answers. If `position` or `stimulus` is None, it is determined per row."""

    index: int
    position: int | None = None
    stimulus: str | None = None
    respondent: str | None = None  # the id, if the column holds one respondent's answers


@dataclass(frozen=True)
class Layout:
    """The roles of a sheet's columns, and the row at which its data starts."""

    kind: str
    header: Header
    start_row: int
    role_columns: dict[str, int]  # stimulus, respondent, position, count, asked, stimulus_lemma, reaction_lemma
    response_columns: list[ResponseColumn]
    attribute_columns: dict[str, int]
    notes: list[Template] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)  # why a column has its role, or is unused
    dropped_rows: dict[str, np.ndarray] = field(default_factory=dict)  # by reason, a mask over the data rows
    blank_markers: tuple[str, ...] = ()  # cell values that the exporting program writes for a blank
    respondent_numbers: np.ndarray | None = None  # a generated respondent id for each data row
    is_exported: bool = False  # whether `export` wrote the table, so that each cell is one cleaned word
    # For each answer measure, the index of its column by the index of the answer column.
    measure_columns: dict[str, dict[int, int]] = field(default_factory=dict)

    @property
    def has_respondent_ids(self) -> bool:
        """Whether the sheet states respondent ids, in a column or as column names."""
        return "respondent" in self.role_columns or any(column.respondent for column in self.response_columns)

    @property
    def measure_indices(self) -> set[int]:
        """The indices of the columns of all answer measures."""
        return {index for columns in self.measure_columns.values() for index in columns.values()}

    @property
    def used_indices(self) -> set[int]:
        """The indices of all columns that are read, except measures, which do not make a row a data row."""
        response_indices = (column.index for column in self.response_columns)
        return {*self.role_columns.values(), *self.attribute_columns.values(), *response_indices}


def get_column_option(options: ReadOptions, role: str) -> str | None:
    """Return the column that `options` names for `role`, or None. Of several reaction columns, return the first."""
    return next(iter(options.reaction), None) if role == "reaction" else getattr(options, role)


def find_role_columns(header: Header, options: ReadOptions, *roles: str) -> dict[str, int]:
    """Return the column index of each of `roles` that `header` has."""
    indices = {role: header.find_column(role, get_column_option(options, role)) for role in roles}
    return {role: index for role, index in indices.items() if index is not None}


def find_attribute_columns(header: Header, options: ReadOptions, used_indices: set[int]) -> dict[str, int]:
    """Return the column indices of `options.attribute` and of recognised demographics outside `used_indices`.

    A column in `options.attribute` may be in another sheet of the study, so its absence from `header` is no error.
    """
    limits.check_limit("The study", len(options.attribute), limits.ATTRIBUTES, "attributes")
    user_columns = {normalise_attribute_name(name): column for name, column in options.attribute.items()}
    indices = {
        name: header.find_column(name, column)
        for name, column in user_columns.items()
        if header.find_candidates(name, column) or column.isdecimal()
    }
    remaining = header.mask_columns({*used_indices, *indices.values(), *header.match_patterns(options.ignore)})
    indices |= {name: remaining.find_column(name) for name in DEMOGRAPHIC_ALIASES if name not in user_columns}
    return {name: index for name, index in indices.items() if index is not None}


def normalise_attribute_name(name: str) -> str:
    """Convert `name` to a property name that needs no quoting in Cypher, or raise InputError."""
    property_name = normalise_text(name).replace(" ", "_")
    if not re.fullmatch(r"[^\W\d_]\w{0,62}", property_name) or property_name in _RESERVED_NAMES:
        raise InputError(
            f"{name!r} can't name an attribute. Use letters, digits and _, start with a letter, "
            f"and avoid {', '.join(sorted(_RESERVED_NAMES))}."
        )
    return property_name
