"""The form of an analysis, derived from its options and from the names that the study has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from assocnet.analyses.calls.applicability import FILE_FORMAT, find_own_file
from assocnet.analyses.calls.command import Command
from assocnet.analyses.registry import AnyAnalysis
from assocnet.analyses.screens.study_profile import StudyProfile
from assocnet.config.options import REQUIRED, Field
from assocnet.queries.catalogue import load_catalogue
from assocnet.web.ui.analysing.calls import Texts, list_figure_options, select_page_fields
from assocnet.web.ui.analysing.files import is_file_option, list_study_files
from assocnet.web.ui.fields import Control, create_control, get_label
from assocnet.web.ui.study import Study

_MAX_CHOICE_COUNT = 60
_MAX_NUMERIC_CHOICE_COUNT = 12


class Filter(NamedTuple):
    """The controls that select respondents by one attribute: a checkbox for each value, or a range."""

    attribute: str
    choices: Sequence[str]
    selected: Sequence[str]
    bounds: tuple[str, str] | None = None
    has_text_input: bool = False  # if the values are too many to list


class Form(NamedTuple):
    main: list[Control]
    further: list[Control]
    figure: list[Control]
    filters: list[Filter]
    file_controls: list[Control]  # those of the others that can take an upload
    labels: dict[str, str]  # by each name under which an error can mention an option


def create_form(study: Study, command: Command, mode: AnyAnalysis, texts: Texts, profile: StudyProfile | None) -> Form:
    """Return the form of one mode of `command`, filled with `texts`."""
    fields = select_page_fields(command.get_mode_fields(mode))
    files = list_study_files(study) if any(map(is_file_option, fields.values())) else []
    figure_names = list_figure_options(command, mode)
    traits = mode.traits
    main_names = {*traits.main_options, *traits.initial_arguments, "show"}
    if profile and profile.insufficiencies.keys() & set(traits.needs):
        main_names.add("stimulus")
    form = Form([], [], [], [], [], {"where": "Respondents"})
    for name, field in fields.items():
        values = texts.get(name, [])
        if name == "where":
            form.filters.extend(_iterate_filters(profile, values))
        elif name == "param":
            form.main.extend(_iterate_parameters(texts, profile))
        elif name != traits.switch:
            control = _create_option_control(field, values, files, profile)
            is_main = name in main_names or control.is_required or field.option.is_positional
            if control.kind == "select" and not control.choices and not is_file_option(field):
                continue  # the study has no name of this kind
            (form.main if is_main else form.figure if name in figure_names else form.further).append(control)
            form.file_controls.extend([control] if is_file_option(field) else [])
            form.labels.update(dict.fromkeys([field.name, name], control.label))
    file_field, formats = find_own_file(command, mode)
    if file_field and (file_field.default is REQUIRED or file_field.default):
        choices, values = {name: f".{name}" for name in formats}, texts.get(FILE_FORMAT, [formats[0]])
        form.main.append(Control(FILE_FORMAT, "File format", "", "select", values, choices, is_required=True))
    return form


def _create_option_control(field: Field, values: list[str], files: list[str], profile: StudyProfile | None) -> Control:
    referent = field.refers_to
    if is_file_option(field):
        if field.value_type is str:  # words, or a file
            return create_control(field, values)._replace(
                attributes={"list": "files"}, choices=dict.fromkeys(files, "")
            )
        return create_control(field, values, files)
    if field.name == "show":
        control = create_control(field, values)
        labels = {name: "main table" if name == "table" else name.replace("-", " ") for name in control.choices}
        others = ", ".join(label for name, label in labels.items() if name != field.default)
        help_text = f"This analysis also has: {others}."
        return control._replace(choices=labels, placeholder=labels[field.default], help=help_text)
    if referent == "query":
        control = create_control(field, values, load_catalogue())
        query = load_catalogue().get(values[0] if values else "")
        return control._replace(help=query.description if query else "", attributes={"data-reload": ""})
    names = profile.names.get(referent) if profile and referent and referent != "word" else None
    if names is not None and (referent != "stimulus" or len(names) <= _MAX_CHOICE_COUNT):
        return create_control(field, values, names)
    datalists: dict[object, str] = {"word": "words", "stimulus": "stimuli", "group": "groups"}
    return create_control(field, values, datalist=datalists.get(referent))


def _iterate_parameters(texts: Texts, profile: StudyProfile | None) -> Iterator[Control]:
    """Yield a control for each parameter of the chosen query."""
    query = load_catalogue().get(texts.get("query", [""])[0])
    given = {name: [value] for name, _, value in (text.partition("=") for text in texts.get("param", []))}
    for parameter in query.parameters if query else ():
        values = given.get(parameter.name, [])
        control = Control(
            f"param.{parameter.name}",
            get_label(parameter.name),
            parameter.description,
            "text",
            values,
            placeholder=parameter.default or "",
            is_required=parameter.default is None,
            attributes={"list": "words" if parameter.type == "word" else None},
        )
        if parameter.type == "attribute" and profile:
            control = control._replace(
                kind="select", choices={name: name for name in [*profile.names["attribute"], *values]}
            )
        yield control


def _iterate_filters(profile: StudyProfile | None, conditions: Sequence[str]) -> Iterator[Filter]:
    """A condition that fits no control of its attribute gets a checkbox, so that submitting the form keeps it."""
    selected: dict[str, list[str]] = {}
    for name, _, value in (condition.partition("=") for condition in conditions):
        selected.setdefault(name, []).append(value)

    def create_range_filter(name: str) -> Filter:
        values = selected.pop(name, [])
        if len(values) == 1 and ".." in values[0]:
            low, _, high = values[0].partition("..")
            return Filter(name, [], [], (low, high))
        return Filter(name, values, values, ("", ""))

    for attribute in profile.attributes if profile else ():
        if attribute.is_numeric and len(attribute.values) > _MAX_NUMERIC_CHOICE_COUNT:
            yield create_range_filter(attribute.name)
            continue
        values = selected.pop(attribute.name, [])
        is_listed = len(attribute.values) <= _MAX_CHOICE_COUNT
        choices = dict.fromkeys([*(attribute.values if is_listed else ()), *values])
        yield Filter(attribute.name, [*choices], values, has_text_input=not is_listed)
    if profile and profile.list_stimuli:
        yield create_range_filter("position")
    yield from (Filter(name, values, values) for name, values in selected.items())
