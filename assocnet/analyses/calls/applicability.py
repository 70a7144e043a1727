"""Whether an analysis applies to a study, with which first arguments, and which calls to suggest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from assocnet.analyses.calls.catalogue import list_commands
from assocnet.analyses.calls.command import Command
from assocnet.analyses.registry import AnyAnalysis
from assocnet.analyses.screens.study_profile import StudyProfile
from assocnet.analytics.sufficiency import REQUIREMENTS, NetworkMeasure
from assocnet.config.common import DEFAULT_CLOZE_STORE
from assocnet.config.options import REQUIRED, Field
from assocnet.core.responses import DATASET

FILE_FORMAT = "file_format"  # the argument of a page that replaces the path of an analysis's own file
_MAX_SUGGESTED_VALUE_COUNT = 9
_LARGE_NORMS_STIMULUS_COUNT = 1000
_LISTS = "several answers from each person to one stimulus"


class Need(NamedTuple):
    """A condition on a study. `description` completes "It needs"."""

    description: str
    is_met: Callable[[StudyProfile], object]
    accepts_file: bool = False  # a file that the user chooses on the page meets it too


def _create_network_need(measure: NetworkMeasure) -> Need:
    description = f"at least {REQUIREMENTS[measure].min_stimuli} stimuli that are linked by their reactions"
    return Need(description, lambda study: measure not in study.insufficiencies)


NEEDS: dict[str, Need] = {
    "lists": Need(_LISTS, lambda study: study.list_stimuli),
    "themes": Need(f"{_LISTS} that hold evidence of themes, or a text model", lambda study: study.has_themes),
    "study_themes": Need("a few stimuli with themes", lambda study: study.has_themes and study.has_few_stimuli),
    "respondents": Need("the answers of ten or more identified respondents", lambda study: study.has_respondents),
    "groups": Need("an attribute that divides the respondents into groups", lambda study: study.group_attributes),
    "attributes": Need(
        "an attribute of the respondents, such as gender or age",
        lambda study: study.group_attributes or study.trend_attributes,
    ),
    "properties": Need("ratings of the answers, or a word table", lambda study: study.names["property"]),
    "valence": Need("ratings of valence, or a word table that has them", lambda study: study.has_valence),
    "datasets": Need("two data sets", lambda study: len(study.names["dataset"]) > 1),
    "large_norms": Need(
        f"norms of {_LARGE_NORMS_STIMULUS_COUNT:,} stimuli or more, unless you ask for fewer items",
        lambda study: len(study.names["stimulus"]) >= _LARGE_NORMS_STIMULUS_COUNT,
    ),
    "resources": Need(
        "n-grams or a thesaurus",
        lambda study: any(map(study.snapshot.settings.get, ("ngrams", "thesaurus"))),
        accepts_file=True,
    ),
    "own_file": Need("a file", lambda study: False, accepts_file=True),
    **{measure: _create_network_need(measure) for measure in get_args(NetworkMeasure.__value__)},
}


class Applicability(NamedTuple):
    """An analysis fits if `missing` is empty. It then runs with `arguments`, unless it `needs_file`."""

    command: Command
    analysis: AnyAnalysis
    missing: Sequence[str]  # descriptions of what the study lacks
    needs_file: bool
    arguments: dict[str, Any]


class SuggestedCall(NamedTuple):
    title: str
    command: Command
    arguments: dict[str, Any]


def get_title(analysis: AnyAnalysis) -> str:
    """Return the heading of an analysis's page."""
    return analysis.traits.title or str(analysis.traits.command).capitalize()


def list_modes(command: Command) -> list[AnyAnalysis]:
    """Return the analyses of a command, without any whose options are those of an earlier one."""
    modes: dict[tuple[str, ...], AnyAnalysis] = {}
    for analysis in command.analyses:
        modes.setdefault(tuple(command.get_mode_fields(analysis)), analysis)
    return [*modes.values()]


def find_own_file(command: Command, analysis: AnyAnalysis) -> tuple[Field | None, Sequence[str]]:
    """Return the option that names the file which the analysis writes itself, and that file's extensions."""
    for name, field in command.get_mode_fields(analysis).items():
        if field.option.is_output and name != "plot":
            return field, analysis.traits.file_formats or field.option.extensions or ("txt",)
    return None, ()


def assess_analysis(command: Command, analysis: AnyAnalysis, study: StudyProfile) -> Applicability:
    """Return what the study lacks for an analysis, and the arguments with which its form starts."""
    traits, fields = analysis.traits, command.get_mode_fields(analysis)
    initial = {name: ... for name, field in fields.items() if field.default is REQUIRED and not field.option.is_output}
    arguments = _fill_names(initial | dict(traits.initial_arguments), fields, study)
    needs_file = any(name not in arguments and fields[name].may_name_files for name in initial)
    missing = []
    for name in traits.needs:
        if (need := NEEDS[name]).is_met(study):
            continue
        if need.accepts_file:
            needs_file = True
        elif name in REQUIREMENTS and "estimator" in fields and study.list_stimuli:
            arguments["stimulus"] = study.list_stimuli[0]  # its lists give a network
        else:
            missing.append(need.description)
    if traits.source == "cloze" and not DEFAULT_CLOZE_STORE.is_file():
        missing.append("the items and judgements of a cloze study")
    if traits.source in ("selection", "graph") and study.snapshot.undirected_names:
        if (changes := _avoid_direction(command, analysis, arguments, study)) is None:
            missing = ["pairs with a direction, in which one word was the stimulus"]
        arguments |= changes or {}
    return Applicability(
        command, analysis, missing, needs_file, arguments | dict.fromkeys(filter(None, [traits.switch]), True)
    )


def assess_analyses(study: StudyProfile) -> list[Applicability]:
    """Assess each mode of each command."""
    return [
        assess_analysis(command, mode, study) for command in list_commands().values() for mode in list_modes(command)
    ]


def list_suggestions(assessments: Sequence[Applicability], study: StudyProfile) -> list[SuggestedCall]:
    """Return the declared suggestions that fit the study, the most relevant first."""
    rows = []
    for item in assessments:
        traits = item.analysis.traits
        for suggestion in () if item.missing or item.needs_file else traits.suggestions:
            if not all(NEEDS[name].is_met(study) for name in suggestion.needs):
                continue
            for values in _iterate_values(item, suggestion.for_each, study):
                arguments = item.arguments | dict(suggestion.arguments) | values
                call = SuggestedCall(suggestion.title.format(**arguments), item.command, arguments)
                rows.append((traits.rank if suggestion.rank is None else suggestion.rank, call))
    return [call for _, call in sorted(rows, key=lambda row: row[0])]


def _iterate_values(item: Applicability, name: str | None, study: StudyProfile) -> Iterator[dict[str, str]]:
    if name is None:
        yield {}
        return
    referent = item.command.fields[name].refers_to
    assert referent
    values = [*study.group_attributes, *study.trend_attributes] if referent == "attribute" else study.names[referent]
    yield from ({name: value} for value in values[:_MAX_SUGGESTED_VALUE_COUNT])


def _fill_names(arguments: Mapping[str, Any], fields: Mapping[str, Field], study: StudyProfile) -> dict[str, Any]:
    """Replace each `...` by the next name of the option's kind, or remove it if there is none."""
    names: dict[object, Iterator[str]] = {referent: iter(values) for referent, values in study.names.items()}
    filled = {
        name: next(names.get(fields[name].refers_to, iter(())), None) if value is ... else value
        for name, value in arguments.items()
    }
    return {name: value for name, value in filled.items() if value is not None}


def _avoid_direction(
    command: Command, analysis: AnyAnalysis, arguments: Mapping[str, Any], study: StudyProfile
) -> dict[str, Any] | None:
    """Return the further arguments with which the analysis accepts pairs without a direction, or None."""
    rule, snapshot = analysis.traits.direction, study.snapshot
    if isinstance(rule, str) and rule != "required":
        return {}
    if directed_names := [name for name in snapshot.datasets if name not in snapshot.undirected_names]:
        return {"where": [f"{DATASET}={name}" for name in directed_names]}
    if isinstance(rule, str):
        return None
    file_field, formats = find_own_file(command, analysis)
    candidates: list[dict[str, Any]] = [{FILE_FORMAT: name} for name in formats] or [{}]
    candidates += [{field.command_name: choice} for field in analysis.fields.values() for choice in field.choices]
    for changes in candidates:
        given = {**arguments, **changes}
        if file_field:
            given[file_field.command_name] = f"output.{given.get(FILE_FORMAT, formats[0])}"
        keywords = {
            name: given[field.command_name] for name, field in analysis.fields.items() if field.command_name in given
        }
        if any(field.default is REQUIRED and name not in keywords for name, field in analysis.fields.items()):
            return None
        if rule(snapshot, analysis.model(**keywords).with_build_settings(snapshot.settings)) != "required":
            return changes
    return None
