"""Tables with one stimulus and one reaction per row: single answers, or aggregated counts."""

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.layouts import answer_roles, counts
from assocnet.loaders.layouts.columns import Header
from assocnet.loaders.layouts.layout import (
    Layout,
    ResponseColumn,
    find_attribute_columns,
    find_role_columns,
    get_column_option,
)
from assocnet.loaders.layouts.numbered import create_named_columns_layout
from assocnet.loaders.layouts.table_sample import TableSample

# Names that denote the stimulus and the reaction only when both occur.
_NAME_PAIRS = [
    ("src", "tgt"),
    ("src", "dst"),
    ("from", "to"),
    ("node1", "node2"),
    ("cues", "responses"),
    ("category", "item"),
    ("category", "exemplar"),
]
_OPTIONAL_ROLES = ("respondent", "position", "count", "asked", "stimulus_lemma", "reaction_lemma")
_MIN_ROW_NUMBER_COUNT = 20  # in a smaller table, ids from 1 to n are as likely to be respondents


def find_word_columns(header: Header, options: ReadOptions) -> dict[str, list[int]]:
    """Return the candidate columns of the stimulus and the reaction. No alias matches a column that an option names."""
    named_indices = {
        index
        for role in ("stimulus", "reaction", *_OPTIONAL_ROLES)
        if (column_name := get_column_option(options, role))
        for index in header.find_candidates(role, column_name)
    }
    remaining = header.mask_columns({*named_indices, *header.match_patterns(options.ignore)})
    candidates = {
        role: header.find_candidates(role, name)
        if (name := get_column_option(options, role))
        else remaining.find_candidates(role)
        for role in ("stimulus", "reaction")
    }
    if not (options.stimulus or options.reaction or any(candidates.values())):
        for stimulus_name, reaction_name in _NAME_PAIRS:
            if {stimulus_name, reaction_name} <= set(remaining.normalised_names):
                return {
                    "stimulus": remaining.find_candidates("stimulus", stimulus_name),
                    "reaction": remaining.find_candidates("reaction", reaction_name),
                }
    return candidates


def resolve_word_columns(header: Header, options: ReadOptions) -> dict[str, int]:
    """Return the columns of the stimulus and the reaction that `header` has. Raise InputError for an ambiguity."""
    indices = {}
    for role, candidates in find_word_columns(header, options).items():
        if len(candidates) == 1:
            indices[role] = candidates[0]
        elif candidates:
            other_indices = set(range(len(header.names))) - set(candidates)
            header.mask_columns(other_indices).find_column(role, get_column_option(options, role))  # raises
        elif get_column_option(options, role):
            indices |= find_role_columns(header, options, role)
    return indices


def create_long_layout(sheet: Sheet, header: Header, options: ReadOptions) -> Layout:
    """Assign the roles of a table whose stimulus and reaction columns exist.

    Raises InputError if the values of an unused column could change the result.
    """
    if len(options.reaction) > 1:
        return create_named_columns_layout(sheet, header, options)
    word_columns = resolve_word_columns(header, options)
    if word_columns["stimulus"] == word_columns["reaction"]:
        raise InputError(
            t"{header.location}: {OptionRef('stimulus')} and {OptionRef('reaction')} name the same column."
        )
    sample = TableSample(sheet, header, word_columns["stimulus"], word_columns["reaction"])
    _check_reaction_differs(sample, options)
    return _RoleAssignment(sample, options, word_columns).create_layout()


def _check_reaction_differs(sample: TableSample, options: ReadOptions) -> None:
    """Raise InputError if a reaction column that was matched by name is a copy of the stimulus column."""
    rows = [
        row for row in sample.sheet.first_rows[sample.header.row_index + 1 :] if len(row) > max(sample.pair_indices)
    ]
    pairs = [[row[index].strip().casefold() for index in sample.pair_indices] for row in rows]
    is_copy = [stimulus == reaction for stimulus, reaction in pairs if reaction]
    if not (options.stimulus and options.reaction) and len(is_copy) > 2 and all(is_copy):
        stimulus_label, reaction_label = map(sample.get_label, sample.pair_indices)
        raise InputError(
            t"{sample.header.location}: the columns {stimulus_label!r} and {reaction_label!r} hold the same words. "
            t"Name the two columns to read with {OptionRef('stimulus', 'COLUMN')} and "
            t"{OptionRef('reaction', ['COLUMN'])}. The columns are: {sample.header}."
        )


class _RoleAssignment:
    """The roles assigned so far. Each step considers only the columns that are still free."""

    def __init__(self, sample: TableSample, options: ReadOptions, word_columns: dict[str, int]) -> None:
        header = sample.header
        self.sample = sample
        self.options = options
        self.reasons: dict[int, str] = {}
        named_roles = [role for role in _OPTIONAL_ROLES if getattr(options, role)]
        self.roles = word_columns | find_role_columns(header, options, *named_roles)
        self.attributes = find_attribute_columns(header, options, set(self.roles.values()))
        self.excluded_indices = {*header.match_patterns(options.ignore), *self.attributes.values()}
        if header.has_row_names:
            self.excluded_indices.add(0)

    @property
    def free_indices(self) -> list[int]:
        used_indices = self.excluded_indices | set(self.roles.values())
        return [index for index in range(len(self.sample.header.names)) if index not in used_indices]

    def create_layout(self) -> Layout:
        for role in ("stimulus_lemma", "reaction_lemma"):
            self._assign_role(role, self._find_by_name(role))
        if "count" not in self.roles:
            self._assign_respondent_by_name()
            self._assign_count()
        notes = []
        if "count" in self.roles:
            # Aggregated counts have neither role; an option for one is reported as having no effect.
            self.roles = {role: index for role, index in self.roles.items() if role not in ("respondent", "position")}
            self._assign_asked_and_set()
            if "set" in self.roles:
                label = self.sample.get_label(self.roles["set"])
                notes.append(t"{self.sample.sheet.name}: the counts were summed over the sets in column {label!r}.")
        else:
            self.roles.pop("asked", None)
            self._assign_position()
            if self.free_indices:
                answer_roles.check_further_answers(self.sample, self.free_indices, self.roles.get("respondent"))
        header = self.sample.header
        kind = "aggregated" if "count" in self.roles else "long"
        response_columns = [ResponseColumn(self.roles.pop("reaction"))]
        return Layout(
            kind, header, header.row_index + 1, self.roles, response_columns, self.attributes, notes, self.reasons
        )

    def _find_by_name(self, role: str) -> int | None:
        if role in self.roles:
            return None
        return self.sample.header.mask_columns({*self.excluded_indices, *self.roles.values()}).find_column(role)

    def _assign_role(self, role: str, index: int | None, reason: str | None = None) -> None:
        if index is not None:
            self.roles[role] = index
            self.reasons.pop(index, None)
            if reason:
                self.reasons[index] = reason

    def _exclude_column(self, index: int, reason: str) -> None:
        self.excluded_indices.add(index)
        self.reasons[index] = reason

    def _has_generic_id(self) -> bool:
        """Return whether the respondent is only a column named `id` in which no value spans several rows of answers."""
        index = self.roles.get("respondent")
        if index is None or self.options.respondent or self.sample.header.normalised_names[index] != "id":
            return False
        sample = self.sample
        return sample.compute_repeat_share(index) == 0 or self._is_stimulus_id(index)

    def _is_stimulus_id(self, index: int) -> bool:
        sample = self.sample
        return sample.count_distinct(index, sample.stimulus_index) == sample.count_distinct(sample.stimulus_index)

    def _assign_respondent_by_name(self) -> None:
        self._assign_role("respondent", self._find_by_name("respondent"))
        if not self.free_indices or ("respondent" in self.roles and not self._has_generic_id()):
            return
        index = answer_roles.find_named_respondent(self.sample, self.free_indices)
        self._replace_respondent(index, "its name suggests respondents, and its values are ids")

    def _replace_respondent(self, index: int | None, reason: str) -> None:
        if index is not None and "respondent" in self.roles:
            self._exclude_column(self.roles["respondent"], "it identifies rows, not respondents")
        self._assign_role("respondent", index, reason)

    def _assign_count(self) -> None:
        """Find a count or, in a table without one, respondent ids under an unknown name."""
        sample = self.sample
        if self.options.respondent:
            return
        has_generic_id = self._has_generic_id()
        respondent_index = None if has_generic_id else self.roles.get("respondent")
        # An id beside demographics is a person, even if each person gave one answer.
        is_person_id = has_generic_id and self.attributes and not self._is_stimulus_id(self.roles["respondent"])
        person_index = self.roles["respondent"] if is_person_id else respondent_index
        count_index = counts.find_named_count(sample, self.free_indices, person_index, self.reasons)
        self._assign_role("count", count_index, "recognised by its name, and its values are counts")
        if count_index is not None:
            return
        if person_index is not None:
            counts.check_respondent_weights(sample, self.free_indices, person_index)
        if respondent_index is not None:
            return
        weights = [] if is_person_id else counts.list_weight_candidates(sample, self.free_indices, self.reasons)
        weight_index = counts.select_weight(sample, weights)
        self._assign_role("count", weight_index, "each pair has one row, and its values are counts")
        if weight_index is not None:
            return
        respondents = answer_roles.list_respondent_candidates(sample, self.free_indices)
        if respondents and answer_roles.is_certain_respondent(sample, respondents[0]):
            self._replace_respondent(respondents[0], "its values group the rows as respondent ids do")
        elif unexplained_weights := [index for index in weights if index not in respondents]:
            raise counts.create_weight_error(sample, unexplained_weights)
        elif respondents:
            raise answer_roles.create_respondent_error(sample, respondents)
        elif has_generic_id and not is_person_id and self._is_row_number(self.roles["respondent"]):
            self._exclude_column(self.roles.pop("respondent"), "it numbers the rows")

    def _is_row_number(self, index: int) -> bool:
        sample = self.sample
        is_id_needed = self.options.respondents or self.options.exclude or self.options.exclude_file
        if is_id_needed or sample.row_count < _MIN_ROW_NUMBER_COUNT:
            return False
        return sample.count_distinct(sample.stimulus_index) > 1 and sample.is_row_number(index)

    def _assign_asked_and_set(self) -> None:
        self._assign_role("asked", self._find_by_name("asked"))
        if self.roles.get("asked") == self.roles["count"]:
            del self.roles["asked"]
        if "asked" not in self.roles and self.free_indices:
            counts.check_unnamed_asked(self.sample, self.free_indices, self.roles["count"])
        if "asked" in self.roles or self.free_indices:
            index = counts.find_set_column(self.sample, self.free_indices, self.roles, [*self.attributes.values()])
            self._assign_role("set", index, "each of its values has its own counts, which are summed")

    def _assign_position(self) -> None:
        respondent_index = self.roles.get("respondent")
        index = self._find_by_name("position")
        if index is not None and (objection := answer_roles.check_named_position(self.sample, index, respondent_index)):
            self._exclude_column(index, f"no position: {objection}")
        else:
            self._assign_role("position", index)
        if "position" not in self.roles and self.free_indices:
            index = answer_roles.find_position(self.sample, self.free_indices, respondent_index)
            self._assign_role("position", index, "it numbers each respondent's answers to a stimulus")
        if self.free_indices and respondent_index is not None:
            position_index = self.roles.get("position")
            index = answer_roles.find_repetition(self.sample, self.free_indices, respondent_index, position_index)
            self._assign_role("repetition", index, "it separates a respondent's repeated lists; positions restart")
        if "position" not in self.roles and self.free_indices and respondent_index is not None:
            index = answer_roles.find_sequence(self.sample, self.free_indices, respondent_index)
            self._assign_role("sequence", index, "it gives the order of each respondent's answers")
