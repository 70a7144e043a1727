"""The read plan: the role of each column of a sheet and the reason for it."""

from collections.abc import Sequence
from typing import NamedTuple

from assocnet.config.reading import PRESETS, ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.loaders.layouts.layout import Layout, normalise_attribute_name
from assocnet.loaders.layouts.measures import list_measure_patterns

_COLUMN_OPTIONS = ("stimulus", "respondent", "position", "count", "asked", "stimulus_lemma", "reaction_lemma")
_USER_REASON = "named by an option"
_NAME_REASON = "recognised by its name"


class ColumnPlan(NamedTuple):
    """How one column is read."""

    column: int  # from 1
    name: str
    role: str
    reason: str


def create_read_plan(layout: Layout, options: ReadOptions) -> list[ColumnPlan]:
    """Return the plan of every column. A reason in `layout.reasons` replaces the default one of its role."""
    header = layout.header
    roles = dict.fromkeys(range(len(header.names)), ("unused", "no role matches it"))
    if header.has_row_names:
        roles[0] = ("unused", "it holds row names")
    roles |= dict.fromkeys(header.match_patterns(options.ignore), ("unused", "ignored by an option"))
    user_attributes = set(map(normalise_attribute_name, options.attribute))
    for name, index in layout.attribute_columns.items():
        roles[index] = (f"attribute {name}", _USER_REASON if name in user_attributes else _NAME_REASON)
    for role, index in layout.role_columns.items():
        roles[index] = (role, _USER_REASON if role in _COLUMN_OPTIONS and getattr(options, role) else _NAME_REASON)
    for name, indices in layout.measure_columns.items():
        roles |= dict.fromkeys(indices.values(), (f"measure {name}", _NAME_REASON))
    for column in layout.response_columns:
        role = f"reaction to {column.stimulus}" if column.stimulus else "reaction"
        roles[column.index] = (role, _USER_REASON if options.reaction or options.wide else _NAME_REASON)
    return [
        ColumnPlan(index + 1, name.strip(), roles[index][0], layout.reasons.get(index, roles[index][1]))
        for index, name in enumerate(header.names)
    ]


def check_column_options(layouts: Sequence[Layout], options: ReadOptions) -> None:
    """Raise InputError if an option names a column that none of the study's `layouts` uses. A preset's are exempt."""
    preset = PRESETS.get(options.preset or "", {})
    used_roles = {role for layout in layouts for role in layout.role_columns}
    kinds = " and ".join(dict.fromkeys(repr(layout.kind) for layout in layouts))
    for role in _COLUMN_OPTIONS:
        value = getattr(options, role)
        if not value or role in used_roles or value == preset.get(role):
            continue
        if role == "asked" and "count" not in used_roles:
            raise InputError(
                t"{OptionRef(role, value)} has no effect without a column of counts. Remove it, or name that column "
                t"with {OptionRef('count', 'COLUMN')}."
            )
        raise InputError(t"{OptionRef(role, value)} has no effect in the layout {kinds}. Remove it.")
    if options.reaction and options.wide and "reaction" not in preset:
        raise InputError(
            t"{OptionRef('reaction')} has no effect together with {OptionRef('wide')}. Remove one of them."
        )
    for name, patterns in list_measure_patterns(options).items():
        for pattern in patterns:
            if not any(
                name in layout.measure_columns and layout.header.match_patterns([pattern]) for layout in layouts
            ):
                raise InputError(
                    t"{OptionRef('answer_measure', [f'{name}={pattern}'])} matches no column beside the answers. "
                    t"The columns are: {layouts[0].header}."
                )
    for pattern in options.ignore:
        if not any(layout.header.match_patterns([pattern]) for layout in layouts):
            raise InputError(
                t"{OptionRef('ignore', [pattern])} matches no column. Correct or remove it. "
                t"The columns are: {layouts[0].header}."
            )
