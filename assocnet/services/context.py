"""The input of a service: one build, the selected respondents, and a record of the answers that were excluded."""

import logging
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from assocnet.config.options import Options
from assocnet.core.errors import InputError
from assocnet.core.messages import Message
from assocnet.core.selection import Selection, find_attribute
from assocnet.services.direction import adapt_to_direction, check_direction, list_undirected
from assocnet.services.exclusions import (
    Exclusion,
    WithheldCells,
    count_exclusion,
    count_unknown_members,
    describe_exclusions,
    describe_withheld_cells,
    mask_small_sizes,
)
from assocnet.services.result import Result
from assocnet.services.snapshot import Snapshot
lazy from assocnet.core.responses import Counts, Responses

log = logging.getLogger(__name__)

type Service[O: Options, T] = Callable[[AnalysisContext, O], T]
type _CellRecord = dict[tuple[Hashable, int], WithheldCells]  # by grouping and `min_group`


class AnalysisContext:
    """A snapshot restricted to a selection of respondents."""

    def __init__(
        self, snapshot: Snapshot, selection: Selection, is_quiet: bool = False, file_min_group: int = 0
    ) -> None:
        """With `is_quiet`, `run_service` does not log its results' notes.

        `file_min_group` is the `min_group` of the file that the results go into, or 0 if they go into none.
        """
        self.file_min_group = file_min_group
        self.snapshot = snapshot.select_positions(selection.positions)
        self.selection = selection
        self.settings = snapshot.settings
        self.service_note = ""  # the last non-empty note of a result of `run_service`
        self.has_grouped_result = False  # whether `has_groups` held for a service of `run_service`
        self.remarks: list[str] = []  # sentences for `note` on how to read the values
        self.service_remarks: list[str] = []  # those of the results of `run_service`
        self.advice: list[Message] = []  # logged after the note, with the options spelled as the interface does
        self._is_quiet = is_quiet
        self._requested_selection = selection
        self._exclusions: list[Exclusion] = []
        self._is_excluded: np.ndarray | bool = False
        self._withheld_cells: _CellRecord = {}
        # The records that `replace_selection` set aside, which belong to no cached value.
        self._selection_exclusions: list[Exclusion] = []
        self._selection_cells: _CellRecord = {}

    @property
    def has_groups(self) -> bool:
        """Whether the selection is a group, or a service has divided the answers into groups."""
        return self.selection.is_group or bool(self._withheld_cells)

    @property
    def is_undirected(self) -> bool:
        """Whether some of the selected pairs have no direction."""
        return bool(list_undirected(self.snapshot, self.selection))

    @property
    def all_remarks(self) -> list[str]:
        """The distinct remarks of this context and of the services that it ran."""
        return [*dict.fromkeys(self.remarks + self.service_remarks)]

    @property
    def withheld_cell_count(self) -> int:
        """The number of (group, stimulus) cells that disclosure control withheld in this context."""
        return sum(map(sum, (self._selection_cells | self._withheld_cells).values()))

    @property
    def withheld_note(self) -> str:
        """The sentences on the withheld cells, or an empty string if there are none."""
        if not (record := self._selection_cells | self._withheld_cells):
            return ""
        totals = WithheldCells(*map(sum, zip(*record.values(), strict=True)))
        return describe_withheld_cells(totals, max(min_group for _, min_group in record))

    @property
    def note(self) -> str:
        """What this context has left out and withheld so far, as every interface presents it. It may be empty."""
        return self.describe_sample()["note"]

    def check_direction(self) -> None:
        """Raise UndirectedDataError if some of the selected pairs have no direction."""
        check_direction(self.snapshot, self.selection)

    def record_withheld_cells(self, grouping: Hashable, cells: WithheldCells, min_group: int) -> None:
        """Record the withheld cells of a grouping. Several tables of one grouping count once."""
        self._withheld_cells[grouping, min_group] = cells

    def replace_selection(self, selection: Selection) -> None:
        """Continue with the selection that remains after the exclusions recorded so far."""
        self.selection = selection
        self._is_excluded = False
        self._selection_exclusions += self._exclusions
        self._selection_cells |= self._withheld_cells
        self._exclusions = []
        self._withheld_cells = {}

    @contextmanager
    def suspend_file_rules(self) -> Iterator[None]:
        """Compute a value as for the terminal. The caller must apply the rules of files to that value itself."""
        file_min_group = self.file_min_group
        self.file_min_group = 0
        try:
            yield
        finally:
            self.file_min_group = file_min_group

    def run_service[O: Options, T](self, service: Service[O, T], options: O) -> Result[T]:
        """Call a service in a new context, with unset options taken from the build's settings."""
        context = AnalysisContext(self.snapshot, self.selection, is_quiet=True, file_min_group=self.file_min_group)
        options = options.with_build_settings(self.settings)
        options, context.remarks = adapt_to_direction(self.snapshot, self.selection, options)
        value = service(context, options)
        sample = context.describe_sample()
        self.has_grouped_result |= context.has_groups
        self.service_note = sample["note"] or self.service_note
        self.service_remarks += context.remarks
        if not self._is_quiet:
            for message in filter(None, [sample["note"], *context.advice]):
                log.warning(message)
        result = Result.from_options(value, options, **sample)
        return result._replace(withheld_note=context.withheld_note, remarks=tuple(dict.fromkeys(context.remarks)))

    def get_cached_value[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Cache a value under `key` for this build, with the remarks that `compute` adds to this context."""

        def compute_entry() -> tuple[T, list[str], list[str]]:
            earlier_remarks = self.remarks, self.service_remarks
            self.remarks, self.service_remarks = [], []
            try:
                return compute(), self.remarks, self.service_remarks
            finally:
                self.remarks, self.service_remarks = earlier_remarks

        value, remarks, service_remarks = self.snapshot.get_cached(key, compute_entry)
        self.remarks += remarks
        self.service_remarks += service_remarks
        return value

    def get_cached[T](self, name: str, options: Options, compute: Callable[[], T]) -> T:
        """Cache a service's value, exclusions, withheld cells and remarks for this build, selection and options."""
        key = (name, self.selection, repr(options), "min_group" in options.get_fields() and self.file_min_group)
        value, exclusions, withheld_cells = self.get_cached_value(
            key, lambda: (compute(), self._exclusions, self._withheld_cells)
        )
        self._exclusions = [exclusion.copy() for exclusion in exclusions]
        self._withheld_cells = dict(withheld_cells)
        return value

    def get_responses(self, *column_names: str) -> Responses:
        """Return the selected answers, with at least the named columns."""
        responses = self.snapshot.get_responses([*self.selection.attributes, *column_names])
        if not self.selection:
            return responses
        return self.snapshot.get_cached(
            ("responses", self.selection, *responses.answers),
            lambda: responses.select_rows(self.selection.get_mask(responses.answers)),
        )

    def get_counts(self) -> Counts:
        """Return the counts of the selected answers, coded against all the graph's words."""
        return self.get_responses().counts if self.selection else self.snapshot.counts

    def find_attribute(self, name: str) -> str:
        """Return the stored name of an attribute."""
        return find_attribute(name, self.snapshot.attribute_types)

    def find_word_code(self, text: str) -> int:
        """Return the code of a word that occurs in the selected answers."""
        word = self.snapshot.find_word(text)
        if self.selection and not (self.get_counts().answers + self.get_counts().frequency)[word["code"]]:
            raise InputError(f"{word['text']!r} does not occur among the answers of {self.selection}.")
        return int(word["code"])

    def get_used_mask(self, responses: Responses) -> np.ndarray:
        """Return the mask of the answers that have not been excluded."""
        return np.ones(len(responses.answers), bool) & np.logical_not(self._is_excluded)

    def exclude_answers(self, responses: Responses, mask: np.ndarray, reason: str) -> np.ndarray:
        """Record that the answers in `mask` are not used, and return the mask of those that remain.

        A respondent counts as excluded once none of their answers remains.
        """
        was_used = self.get_used_mask(responses)
        is_used = was_used & ~mask
        if (exclusion := count_exclusion(responses, was_used, is_used, reason))["answers"]:
            if self._exclusions and self._exclusions[-1]["reason"] == reason:
                previous = self._exclusions.pop()
                exclusion["respondents"] += previous["respondents"]
                exclusion["answers"] += previous["answers"]
            self._exclusions.append(exclusion)
        self._is_excluded = ~is_used
        return is_used

    def describe_sample(self) -> dict[str, Any]:
        """Return the items of a result's `attrs` that say which answers it used and left out.

        The sizes are None if the service read stored results of a selection and loaded no answers. For a file,
        they are also None where a count below the minimum would follow from them.
        """
        build, selection = self.snapshot.build, self._requested_selection
        sizes = {"respondents": build.get("respondents"), "answers": build["answers"]}
        unknown_members = []
        if selection:
            sizes = {}
            if self.snapshot.has_responses(selection.attributes):
                responses = AnalysisContext(self.snapshot, selection).get_responses()
                sizes = {"respondents": responses.respondent_count, "answers": len(responses.answers)}
                unknown_members = count_unknown_members(self.snapshot.get_responses(), selection)
        sample: dict[str, Any] = {"build_id": build["id"], "selection": str(selection)}
        exclusions = self._selection_exclusions + self._exclusions
        for name in ("respondents", "answers"):
            sample[name] = sizes.get(name) and sizes[name] - sum(exclusion[name] for exclusion in exclusions)
        sample["excluded"] = [dict(exclusion) for exclusion in unknown_members + exclusions]
        sample["withheld_cells"] = self.withheld_cell_count
        if self.file_min_group > 1:
            sample = mask_small_sizes(sample, exclusions, self.file_min_group)
        sentences = [describe_exclusions(sample), self.withheld_note, *dict.fromkeys(self.remarks)]
        return sample | {"note": " ".join(filter(None, sentences))}
