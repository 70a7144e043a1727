"""Disclosure control: the one rule for every output that labels answers with a group.

A cell is one group's answers to one stimulus. It is shown only if at least `min_group` respondents of the group
answered the stimulus. The answers of other cells are removed before anything is computed, so that no derived value,
such as a backward strength, depends on them. The context records how many cells were withheld.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import override

import numpy as np
import pandas as pd

from assocnet.analytics.numerics.codes import argsort_codes, count_distinct, pack_codes
from assocnet.core.errors import InputError, InsufficientDataError
from assocnet.core.messages import OptionRef
from assocnet.core.selection import Selection
from assocnet.services.context import AnalysisContext
lazy from assocnet.core.responses import Counts, Responses


def find_small_cells(answers: pd.DataFrame, group_codes: np.ndarray, min_group: int) -> tuple[np.ndarray, int]:
    """Return the mask of the answers in cells of fewer than `min_group` respondents, and the number of such cells.

    `group_codes` has each answer's group, or -1 for none. Answers without a respondent id are counted by a lower
    bound: the largest number of them at one `position`.
    """
    rows = np.flatnonzero(group_codes >= 0)
    cell_codes, cells = pd.factorize(pack_codes(answers["stimulus"].to_numpy()[rows], group_codes[rows]))
    respondents = answers["respondent"].cat.codes.to_numpy()[rows]
    has_id = respondents >= 0
    sizes = count_distinct(cell_codes[has_id], respondents[has_id], len(cells))
    positions = answers["position"].iloc[rows[~has_id]].factorize(use_na_sentinel=False)[0]
    keys, anonymous_counts = np.unique(positions * len(cells) + cell_codes[~has_id], return_counts=True)
    np.maximum.at(sizes, keys % len(cells), anonymous_counts)
    is_small = sizes < min_group
    mask = np.zeros(len(answers), bool)
    mask[rows] = is_small[cell_codes]
    return mask, int(is_small.sum())


def withhold_small_cells(
    context: AnalysisContext, answers: pd.DataFrame, group_codes: np.ndarray, grouping: Hashable, min_group: int
) -> np.ndarray:
    """Return the mask of the answers to withhold, and record their cells under the key `grouping`."""
    is_withheld, cell_count = find_small_cells(answers, group_codes, min_group)
    context.record_withheld_cells(grouping, cell_count, min_group)
    return is_withheld


def describe_exclusion(min_group: int) -> str:
    """Return the reason under which withheld answers are listed in a result's `excluded`."""
    return f"fewer than {min_group} people of the group answered the stimulus"


def select_shown_groups(
    context: AnalysisContext,
    responses: Responses,
    group_codes: np.ndarray,
    attribute: str,
    min_group: int,
    min_group_count: int = 1,
) -> dict[int, np.ndarray]:
    """Return the row indices of the shown cells of each group that has any, and exclude all other answers.

    `group_codes` has each answer's group, or -1. `responses` needs the column `position`.
    """
    context.exclude_answers(responses, group_codes < 0, f"no {attribute}")
    is_withheld = withhold_small_cells(context, responses.answers, group_codes, attribute, min_group)
    shown_groups = _index_rows(np.where(is_withheld, -1, group_codes))
    if len(shown_groups) < min_group_count:
        raise InsufficientDataError(
            t"This needs {min_group_count} or more values of {attribute} with {min_group} people each who answered the "
            t"same stimulus, and there are {len(shown_groups)}. Choose another attribute, or lower "
            t"{OptionRef('min_group')}. {context.withheld_note}"
        )
    absent_codes = np.setdiff1d(group_codes[is_withheld], list(shown_groups))
    rows_by_code = _index_rows(group_codes) if len(absent_codes) else {}
    small_codes = [
        code for code in absent_codes if responses.select_rows(rows_by_code[code]).min_respondent_count < min_group
    ]
    if small_codes:
        context.exclude_answers(responses, np.isin(group_codes, small_codes), f"group of fewer than {min_group} people")
    context.exclude_answers(responses, is_withheld, describe_exclusion(min_group))
    return shown_groups


def _index_rows(group_codes: np.ndarray) -> dict[int, np.ndarray]:
    """Return the row indices of each code other than -1, in ascending order of the codes."""
    ends = np.cumsum(np.bincount(group_codes + 1))
    groups = np.split(argsort_codes(group_codes + 1), ends[:-1])[1:]
    return {code: rows for code, rows in enumerate(groups) if len(rows)}


def tabulate_by_group(
    context: AnalysisContext, by: str | None, min_group: int, tabulate: Callable[[Counts], pd.DataFrame]
) -> pd.DataFrame:
    """Apply `tabulate` to the selection or, with `by`, to each group's shown cells, adding a first column `group`."""
    if by is None:
        return tabulate(context.get_counts())
    return tabulate_groups(list_shown_groups(context, by, min_group), lambda responses: tabulate(responses.counts))


def list_shown_groups(context: AnalysisContext, by: str, min_group: int) -> dict[Hashable, Responses]:
    """Return the answers in the shown cells of each value of the attribute `by`."""
    attribute = context.find_attribute(by)
    responses = context.get_responses(attribute, "position")
    group_codes, values = responses.answers[attribute].factorize(sort=True)
    groups = select_shown_groups(context, responses, group_codes, attribute, min_group)
    return {values[code]: responses.select_rows(rows) for code, rows in groups.items()}


def tabulate_groups(groups: dict[Hashable, Responses], tabulate: Callable[[Responses], pd.DataFrame]) -> pd.DataFrame:
    """Concatenate each group's table under a first column `group`."""
    tables = {value: tabulate(responses) for value, responses in groups.items()}
    return pd.concat(tables, names=["group"]).reset_index(level="group").reset_index(drop=True)


@dataclass(frozen=True)
class ShownSelection(Selection):
    """A selection without the stimuli that fewer than `min_group` of its respondents answered."""

    min_group: int = 0

    @property
    @override
    def attributes(self) -> list[str]:
        """The columns that `get_mask` reads."""
        return [*super().attributes, "position"]

    @override
    def get_mask(self, answers: pd.DataFrame) -> np.ndarray:
        is_selected = super().get_mask(answers)
        return is_selected & ~find_small_cells(answers, np.where(is_selected, 0, -1), self.min_group)[0]


def protect_selection(context: AnalysisContext, min_group: int) -> None:
    """Treat the context's selection as a group, as a file must: from now on, the context omits its small cells.

    Raise InputError if no cell remains.
    """
    if not context.selection.is_group:
        return
    responses = context.get_responses("position")
    if (people := responses.min_respondent_count) < min_group:
        raise InputError(
            t"{context.selection} is {people} people, who could be recognised in a table. Widen the selection, "
            t"or lower {OptionRef('min_group')}."
        )
    group_codes = np.zeros(len(responses.answers), int)
    is_withheld = withhold_small_cells(context, responses.answers, group_codes, context.selection, min_group)
    if is_withheld.all():
        raise InputError(
            t"No stimulus was answered by {min_group} people of {context.selection}, so they could be recognised in a "
            t"table. Widen the selection, or lower {OptionRef('min_group')}."
        )
    if is_withheld.any():
        context.exclude_answers(responses, is_withheld, describe_exclusion(min_group))
        context.replace_selection(ShownSelection(context.selection.conditions, min_group))
