"""The roles of columns: as the reader's plan has them, and as the options that give them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.text import create_property_name
from assocnet.loaders.layouts.columns import Header
from assocnet.loaders.layouts.layout import COLUMN_OPTIONS, IGNORED_REASON, Layout, normalise_attribute_name
from assocnet.loaders.layouts.measures import list_measure_patterns
from assocnet.loaders.plan import create_read_plan

# By the option that gives the role. The empty key leaves the column to the reader's detection.
ROLE_LABELS = {
    "": "Not read",
    "wide": "Answers to the stimulus…",
    "reaction": "Answers",
    "respondent_columns": "Answers, a person per column",
    "stimulus": "Stimulus",
    "attribute": "Attribute named…",
    "respondent": "Respondent id",
    "position": "Position of the answer",
    "count": "Count of the answer",
    "asked": "Number of people asked",
    "answer_measure": "Answer’s rating or time…",
    "stimulus_rating": "Rating of the stimulus…",
    "stimulus_lemma": "Lemma of the stimulus",
    "reaction_lemma": "Lemma of the answer",
    "ignore": "Ignored",
}
NAME_PROMPTS = {
    "wide": "Type the stimulus",
    "attribute": "Name it to use it",
    "answer_measure": "rating",
    "stimulus_rating": "rating",
}
SINGLE_KINDS = (*COLUMN_OPTIONS, "attribute")
RESPONDENT_TABLE_KINDS = ("", "respondent", "attribute", "ignore")
ANSWER_KINDS = ("wide", "reaction", "respondent_columns")
_LIST_KINDS = (*ANSWER_KINDS, "answer_measure", "stimulus_rating", "ignore")
_KIND_BY_PLAN_PREFIX = {
    "reaction to ": "wide",
    "attribute ": "attribute",
    "measure ": "answer_measure",
    "stimulus rating ": "stimulus_rating",
}
_LAST_NUMBER_PATTERN = re.compile(r"\d+(?=\D*$)")


class Role(NamedTuple):
    """A key of `ROLE_LABELS`, or a role that only detection gives. `name` is that of a stimulus or a variable."""

    kind: str = ""
    name: str = ""


def list_plan_roles(layout: Layout) -> list[Role]:
    """Return the role of each column in the reader's plan."""
    roles = []
    for plan in create_read_plan(layout):
        if prefix := next(filter(plan.role.startswith, _KIND_BY_PLAN_PREFIX), None):
            roles.append(Role(_KIND_BY_PLAN_PREFIX[prefix], plan.role.removeprefix(prefix)))
        elif plan.role == "unused":
            roles.append(Role("ignore" if plan.reason == IGNORED_REASON else ""))
        else:
            roles.append(Role(plan.role))
    if Role("stimulus") not in roles:  # the detection failed, and these answers are not read without a stimulus
        roles = [Role() if role.kind == "reaction" else role for role in roles]
    has_person_columns = len({column.respondent for column in layout.response_columns}) > 1
    if has_person_columns or layout.stimulus_columns:
        for index in layout.answer_indices:
            roles[index] = Role("respondent_columns" if has_person_columns else "reaction")
    return roles


def find_option_roles(header: Header, options: ReadOptions) -> dict[int, Role]:
    """Return the roles that `options` state, by column index. Those of a bare `*` depend on the values."""
    roles: dict[int, Role] = {}
    for kind in _LIST_KINDS:
        for name, pattern in (_split_item(kind, item) for item in getattr(options, kind)):
            role = Role(kind, name)
            if kind == "reaction" and options.constant_stimulus:
                role = Role("wide", options.constant_stimulus)
            if pattern != "*" and (name or kind != "wide"):
                roles |= dict.fromkeys(header.match_patterns([pattern]), role)
    for role, label in _iterate_single_roles(options):
        roles |= dict.fromkeys(_find_columns(header, label), role)
    return roles


def get_family_pattern(name: str) -> str:
    """Return the pattern of the names that differ from `name` only in their last number.

    >>> get_family_pattern("W2_10")
    'W2_*'
    """
    return _LAST_NUMBER_PATTERN.sub("*", name.strip())


def assign_role(
    options: ReadOptions, header: Header, roles: Sequence[Role], indices: Sequence[int], role: Role
) -> dict[str, Any]:
    """Return the options that give `role` to the columns `indices`, and keep the other columns' `roles`."""
    if role.kind not in ROLE_LABELS or (role.kind in SINGLE_KINDS and len(indices) > 1):
        raise InputError(f"These columns can't have the role {role.kind!r}.")
    values = _release_columns(options, header, roles, indices)
    other_roles = {index: other for index, other in enumerate(roles) if index not in indices}
    patterns = _list_patterns(header, indices)
    name = role.name
    if role.kind in ANSWER_KINDS or role.kind == "stimulus":
        values |= _assign_answers(options.replace(**values), header, other_roles, indices, role)
    elif role.kind == "attribute":
        name = normalise_attribute_name(
            name or create_property_name(header.names[indices[0]]) or f"column_{patterns[0]}"
        )
        if Role("attribute", name) in other_roles.values():
            raise InputError(f"Another column is already the attribute {name}. Choose another name.")
        values["attribute"][name] = patterns[0]
    elif role.kind in COLUMN_OPTIONS:
        values |= {role.kind: patterns[0]} | ({"respondent_unit": None} if role.kind == "respondent" else {})
    elif role.kind == "ignore":
        values["ignore"] += patterns
    elif role.kind:
        name = create_property_name(name) or "rating"
        values[role.kind] += [f"{name}={pattern}" for pattern in patterns]
    old_role = roles[indices[0]]
    if old_role.name in options.recode and old_role.kind != "wide" and old_role not in other_roles.values():
        if role.kind != old_role.kind:
            raise InputError(f"{old_role.name} is recoded under Clean. Remove that recoding first.")
        values["recode"] = {name if key == old_role.name else key: item for key, item in options.recode.items()}
    list_measure_patterns(options.replace(**values))  # raises for a name that is taken
    return values


def _assign_answers(
    options: ReadOptions, header: Header, other_roles: Mapping[int, Role], indices: Sequence[int], role: Role
) -> dict[str, Any]:
    """Return the options for a role that determines the layout. Those that contradict it are unset."""
    patterns = _list_patterns(header, indices)
    answer_roles = {index: other for index, other in other_roles.items() if other.kind in ANSWER_KINDS}
    if role.kind == "wide":
        if not role.name:
            raise InputError("Type the stimulus that these columns answer.")
        if options.constant_stimulus and {other.name for other in answer_roles.values()} <= {role.name}:
            return {
                "constant_stimulus": role.name,
                "respondent_columns": (),
                "reaction": _list_patterns(header, sorted([*answer_roles, *indices])),
            }
        items = [*options.wide]
        if named_indices := [index for index, other in answer_roles.items() if other.kind == "wide"]:
            if options.constant_stimulus:
                items = [f"{options.constant_stimulus}={item}" for item in _list_patterns(header, named_indices)]
            items = items or ["*"]  # the reader took the other stimuli from the column names
        items += [f"{role.name}={pattern}" for pattern in patterns]
        return {"wide": items, "stimulus": None, "constant_stimulus": None, "reaction": (), "respondent_columns": ()}
    if any("=" in item for item in options.wide):
        raise InputError(
            "Other columns are answers to named stimuli, which excludes this role. Change their roles first."
        )
    if role.kind == "stimulus":
        return {"stimulus": patterns[0], "constant_stimulus": None, "wide": ()}
    same_indices = [index for index, other in answer_roles.items() if other.kind == role.kind]
    return dict.fromkeys(ANSWER_KINDS, ()) | {role.kind: _list_patterns(header, sorted([*same_indices, *indices]))}


def _release_columns(
    options: ReadOptions, header: Header, roles: Sequence[Role], indices: Sequence[int]
) -> dict[str, Any]:
    """Return the column options without the columns `indices`. A pattern is replaced by its other columns."""
    values: dict[str, Any] = {"attribute": dict(options.attribute)}
    for role, label in _iterate_single_roles(options):
        if set(indices).intersection(_find_columns(header, label)):
            if role.kind == "attribute":
                del values["attribute"][role.name]
            else:
                values[role.kind] = None
    for kind in _LIST_KINDS:
        values[kind] = []
        for item in getattr(options, kind):
            name, pattern = _split_item(kind, item)
            matches = header.match_patterns([pattern])
            if "*" in pattern and kind in ANSWER_KINDS:  # such a wildcard skips the columns with another role
                matches = [index for index in matches if roles[index].kind in ANSWER_KINDS]
            if set(indices).isdisjoint(matches) or (kind == "wide" and not name):
                values[kind].append(item)
            else:
                patterns = _list_patterns(header, [index for index in matches if index not in indices])
                values[kind] += [f"{name}={other}" if name else other for other in patterns]
    return values


def _split_item(kind: str, item: str) -> tuple[str, str]:
    """Return the name, which may be empty, and the pattern in an item of the option `kind`."""
    if kind not in NAME_PROMPTS:
        return "", item
    name, separator, pattern = item.rpartition("=") if kind == "wide" else item.partition("=")
    return name, pattern if separator else item


def _iterate_single_roles(options: ReadOptions) -> Iterator[tuple[Role, str]]:
    yield from ((Role(kind), label) for kind in COLUMN_OPTIONS if (label := getattr(options, kind)))
    yield from ((Role("attribute", name), label) for name, label in options.attribute.items())


def _find_columns(header: Header, label: str) -> list[int]:
    return header.find_candidates("", label) or (header.match_patterns([label]) if label.isdecimal() else [])


def _list_patterns(header: Header, indices: Sequence[int]) -> list[str]:
    """Return the shortest list of names, numbers or one pattern that selects exactly the columns `indices`."""
    if len(indices) > 1:
        pattern = get_family_pattern(header.names[indices[0]])
        if pattern != "*" and "=" not in pattern and header.match_patterns([pattern]) == [*indices]:
            return [pattern]
    return [
        label if "=" not in label and header.match_patterns([label]) == [index] else str(index + 1)
        for index, label in zip(indices, header.get_labels(indices), strict=True)
    ]
