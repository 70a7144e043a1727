"""Answer measures: columns with a number for each answer, such as its rating or reaction time, or its stimulus's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.ratings import STIMULUS_PREFIX, is_stimulus_rating
from assocnet.core.text import create_property_name
from assocnet.loaders import categorical
from assocnet.loaders.layouts.columns import split_name
from assocnet.loaders.layouts.grid import Grid
from assocnet.loaders.layouts.layout import OPTION_REASON, Layout, normalise_attribute_name
from assocnet.loaders.layouts.vocabulary import DEMOGRAPHIC_ALIASES, STIMULUS_STEM
from assocnet.loaders.measure_names import RATING_PATTERN, TIME_PATTERN
from assocnet.loaders.number_columns import is_number

# Properties of other edge types, which the embedded engine requires to have one type in all of them.
EDGE_PROPERTIES = ("ngram_frequency", "relations", "judge", "kind", "trials", "respondents", "in_tree")
_MIN_NUMBER_SHARE = 0.9  # of the sampled filled cells of a column that is recognised by its name
_NAME_REASON = "recognised by its name, and its values are numbers that vary between answers"
_STIMULUS_REASON = "recognised by its name, and its values are numbers that vary between people"
_MAX_CHANGE_SHARE = 0.25  # of a list's further answers, at which a stimulus rating changes, as in a second wave


def list_measure_patterns(options: ReadOptions) -> dict[str, list[str]]:
    """Return the column patterns of each measure in `options.answer_measure` and `options.stimulus_rating`."""
    patterns = defaultdict(list)
    attribute_names = {*DEMOGRAPHIC_ALIASES, *map(normalise_attribute_name, options.attribute)}
    items = [(option, text) for option in ("stimulus_rating", "answer_measure") for text in getattr(options, option)]
    for option, text in items:
        label, separator, pattern = text.partition("=")
        try:
            name = normalise_attribute_name(create_property_name(label))
            if option == "stimulus_rating":
                name = STIMULUS_PREFIX + "_".join(_remove_stimulus_tokens(name.split("_")) or ["rating"])
        except InputError:
            name = ""
        if not name or name in attribute_names or name in EDGE_PROPERTIES:
            raise InputError(
                t"{OptionRef(option, [text])} needs a name that starts with a letter and belongs to no "
                t"attribute or built-in property, as in {OptionRef(option, ['rating=COLUMNS'])}."
            )
        patterns[name].append(pattern if separator else label)
    return patterns


def create_measure_option(name: str, pattern: str) -> OptionRef:
    """Return the option that loads the columns `pattern` as the measure `name`."""
    option = "stimulus_rating" if is_stimulus_rating(name) else "answer_measure"
    return OptionRef(option, [f"{name.removeprefix(STIMULUS_PREFIX)}={pattern}"])


def describe_measure(name: str) -> str:
    """Return the role of the columns of the measure `name`."""
    return f"stimulus rating {name.removeprefix(STIMULUS_PREFIX)}" if is_stimulus_rating(name) else f"measure {name}"


def assign_measures(grid: Grid, layout: Layout) -> None:
    """Add the measures that the options name, and those that are recognised among the free columns."""
    reasons: dict[int, str] = {}
    for name, patterns in list_measure_patterns(grid.options).items():
        stimulus_indices = {
            index
            for other, columns in layout.measure_columns.items()
            for index in columns.values()
            if is_stimulus_rating(other)
        }
        if indices := [index for index in layout.header.match_patterns(patterns) if index not in stimulus_indices]:
            layout.measure_columns[name] = _pair_named_columns(layout, name, indices)
            reasons |= dict.fromkeys(indices, OPTION_REASON)
    excluded_names = {*layout.measure_columns, *map(normalise_attribute_name, grid.options.attribute)}
    for name, columns in ({} if "count" in layout.role_columns else _recognise_columns(layout)).items():
        if name not in excluded_names and _has_measure_values(grid, layout, [*dict.fromkeys(columns.values())]):
            layout.measure_columns[name] = columns
            reasons |= dict.fromkeys(columns.values(), _NAME_REASON)
    for name, columns in ({} if "count" in layout.role_columns else _recognise_stimulus_ratings(layout)).items():
        indices = [*dict.fromkeys(columns.values())]
        if name in excluded_names or not _has_numbers(grid, indices):
            continue
        if objection := _check_stimulus_ratings(grid, layout, columns):
            reasons |= dict.fromkeys(indices, objection)
        else:
            layout.measure_columns[name] = columns
            reasons |= dict.fromkeys(indices, _STIMULUS_REASON)
    layout.reasons |= reasons


def _pair_named_columns(layout: Layout, name: str, indices: list[int]) -> dict[int, int]:
    """Return the measure column of each answer column: by their names, or else in column order."""
    option = create_measure_option(name, "COLUMNS")
    if "count" in layout.role_columns:
        raise InputError(t"{option} needs a row for each answer, and this file holds aggregated counts.")
    labels = format_list((layout.header.names[index] for index in indices), 6)
    if layout.used_indices.intersection(indices):
        raise InputError(t"{layout.header.location}: {option} matches a column with another role, among: {labels}.")
    if is_stimulus_rating(name) and (columns := _pair_stimulus_columns(layout, indices)):
        return columns
    answer_indices = layout.answer_indices
    matches = map(_AnswerMatcher(layout).match_column, indices)
    columns = {match[0]: index for match, index in zip(matches, indices, strict=True) if match}
    if len(columns) == len(indices):
        return columns
    if len(indices) == len(answer_indices):
        return dict(zip(answer_indices, indices, strict=True))
    if len(indices) == 1 and _has_one_trial_per_row(layout):
        return dict.fromkeys(answer_indices, indices[0])
    count, noun = (len(answer_indices), "answer column")
    if is_stimulus_rating(name):
        count, noun = (len(_list_trials(layout)), "list")
    raise InputError(
        t"{layout.header.location}: {option} matches {len(indices)} columns ({labels}) for "
        t"{count} {noun}s, and their names do not pair them. Name one for each {noun}, in the same order."
    )


def _has_one_trial_per_row(layout: Layout) -> bool:
    return len({(column.stimulus, column.respondent) for column in layout.response_columns}) == 1


def _get_last_number(tokens: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(str.isdecimal, tokens))[-1:]


class _AnswerMatcher:
    """Finds the answer column that a name refers to: `cat_2_rt` and `rt_cat_2` refer to `cat_2`, and `RT2` to `R2`."""

    def __init__(self, layout: Layout) -> None:
        self._header = layout.header
        has_one_trial = _has_one_trial_per_row(layout)
        references = []
        for column in layout.response_columns:
            tokens = split_name(layout.header.names[column.column_index])
            number = _get_last_number(tokens) or (str(column.position),)
            names = [tokens, split_name(column.stimulus) + number if column.stimulus else ()]
            names.append(number if has_one_trial else ())
            references += [(name, column.column_index) for name in dict.fromkeys(names) if name]
        # Indexing each reference by its rarest token avoids comparing all pairs of columns.
        token_counts = Counter(token for name, _ in references for token in name)
        self._references = defaultdict(list)
        for name, index in references:
            self._references[min(name, key=token_counts.__getitem__)].append((name, index))

    def match_column(self, index: int) -> tuple[int, list[str]] | None:
        """Return the index of the answer column with the longest reference, and the name's remaining tokens."""
        tokens = split_name(self._header.names[index])
        matches = {}
        for name, answer_index in (item for token in dict.fromkeys(tokens) for item in self._references[token]):
            remaining = iter(tokens)
            if all(token in remaining for token in name) and (len(name) > 1 or _get_last_number(tokens) in ((), name)):
                matches[len(name), answer_index] = name
        longest = [key for key in matches if key[0] == max(matches)[0]]
        if len(longest) != 1:
            return None
        return longest[0][1], [*(Counter(tokens) - Counter(matches[longest[0]])).elements()]


def has_measure_token(tokens: Sequence[str]) -> bool:
    """Return whether the tokens of a column name include the name of a measure."""
    return any(_is_measure_name(tokens[start : start + length]) for start in range(len(tokens)) for length in (1, 2))


def _is_measure_name(tokens: Sequence[str]) -> bool:
    return any(pattern.fullmatch("".join(tokens)) for pattern in (TIME_PATTERN, RATING_PATTERN))


def _recognise_columns(layout: Layout) -> dict[str, dict[int, int]]:
    """Return, for each measure whose name is recognised, its column for each answer column that has one."""
    measures: dict[str, dict[int, int]] = defaultdict(dict)
    matcher = _AnswerMatcher(layout)
    for index in layout.free_indices:
        tokens = split_name(layout.header.names[index])
        if _is_measure_name(tokens):
            # Beside several answers, one rating could be that of the stimulus. jsPsych's `rt` is the trial's.
            if len(layout.response_columns) == 1 or layout.kind == "jsPsych":
                measures["_".join(tokens)] = dict.fromkeys(layout.answer_indices, index)
        elif has_measure_token(tokens) and (match := matcher.match_column(index)) and _is_measure_name(match[1]):
            measures["_".join(match[1])].setdefault(match[0], index)
    return measures


def _has_numbers(grid: Grid, indices: list[int]) -> bool:
    profile = grid.get_profile(*indices)
    return sum(map(is_number, profile.counts)) > 1 and profile.compute_share(is_number) >= _MIN_NUMBER_SHARE


def _has_measure_values(grid: Grid, layout: Layout, indices: list[int]) -> bool:
    """Return whether the columns hold varying numbers, which are not one value for each respondent or stimulus."""
    if not _has_numbers(grid, indices):
        return False
    if layout.kind != "long":
        return True
    filled = grid.select_rows(categorical.match_values(grid.get_column(indices[0]), is_number))
    keys = layout.get_key("respondent", "stimulus")
    return not any(filled.is_determined_by(indices[0], key, min_repeats=(len(filled.rows) + 1) // 2) for key in keys)


# Ratings of the stimulus itself.


class _Trial(NamedTuple):
    """The columns of one list in a row, and the tokens by which another column's name can refer to its stimulus."""

    tokens: tuple[str, ...]
    answer_indices: list[int]


def _list_trials(layout: Layout) -> list[_Trial]:
    """Return the lists of a row, in column order."""
    trials: dict[tuple[str | None, str | None], _Trial] = {}
    for column in sorted(layout.response_columns, key=lambda column: column.column_index):
        index = layout.stimulus_columns.get(column.column_index)
        tokens = split_name((column.stimulus or "") if index is None else layout.header.names[index])
        trial = trials.setdefault((column.stimulus, column.respondent), _Trial(tokens, []))
        trial.answer_indices.append(column.column_index)
    return list(trials.values())


def _remove_stimulus_tokens(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if not STIMULUS_STEM.fullmatch(token.removesuffix("word"))]


def _match_trial(trials: list[_Trial], tokens: tuple[str, ...]) -> tuple[_Trial, list[str]] | None:
    """Return the one trial with the longest name within `tokens`, and the remaining tokens."""
    matches = [
        (trial, [*tokens[:start], *tokens[start + len(trial.tokens) :]])
        for trial in trials
        for start in range(len(tokens))
        if trial.tokens and tokens[start : start + len(trial.tokens)] == trial.tokens
    ]
    longest = [match for match in matches if len(match[1]) == min(len(other[1]) for other in matches)]
    return longest[0] if len({id(trial) for trial, _ in longest}) == 1 else None


def _pair_stimulus_columns(layout: Layout, indices: list[int]) -> dict[int, int]:
    """Return the rating column of each answer column: by the stimulus in its name, or else in column order."""
    trials = _list_trials(layout)
    matches = (_match_trial(trials, split_name(layout.header.names[index])) for index in indices)
    named_trials = [match[0] for match in matches if match]
    if len({trial.answer_indices[0] for trial in named_trials}) == len(indices):
        trials = named_trials
    if len(trials) != len(indices):
        return {}
    return {answer: index for trial, index in zip(trials, indices, strict=True) for answer in trial.answer_indices}


def _recognise_stimulus_ratings(layout: Layout) -> dict[str, dict[int, int]]:
    """Return the columns with names such as `cue_valence`, or `cat_valence` beside `cat_1_valence`, by measure."""
    measures: dict[str, dict[int, int]] = defaultdict(dict)
    trials = _list_trials(layout)
    measure_indices = {index for columns in layout.measure_columns.values() for index in columns.values()}
    for index in layout.free_indices:
        tokens = split_name(layout.header.names[index])
        if index in measure_indices or not has_measure_token(tokens):
            continue
        match = _match_trial(trials, tokens) or ((trials[0], list(tokens)) if len(trials) == 1 else None)
        if match is None:
            continue
        trial, remainder = match
        name = "_".join(_remove_stimulus_tokens(remainder))
        # Without a word such as "cue", `cat_rating` could also rate the whole list.
        is_explicit = len(_remove_stimulus_tokens(tokens)) < len(tokens)
        is_implied = len(remainder) < len(tokens) and name in layout.measure_columns
        if RATING_PATTERN.fullmatch(name) and (is_explicit or is_implied):
            measures[STIMULUS_PREFIX + name] = (
                dict.fromkeys(trial.answer_indices, index) | measures[STIMULUS_PREFIX + name]
            )
    return measures


def _check_stimulus_ratings(grid: Grid, layout: Layout, columns: dict[int, int]) -> str | None:
    """Return the reason why the columns are not each person's rating of a stimulus, or None if they are."""
    keys = {
        index: (layout.stimulus_columns[answer],) if layout.stimulus_columns else grid.stimulus_key
        for answer, index in columns.items()
    }
    grids = {index: grid.select_rows(categorical.match_values(grid.get_column(index), is_number)) for index in keys}
    if all(filled.is_determined_by(index, *keys[index], min_repeats=0) for index, filled in grids.items()):
        return "it has one value for each stimulus, as a published norm has"
    if layout.kind == "long" and "respondent" in layout.role_columns:
        index, filled = next(iter(grids.items()))
        key = layout.get_key("respondent", "stimulus", "repetition")
        list_count = filled.count_distinct(*key)
        if filled.count_distinct(index, *key) - list_count > _MAX_CHANGE_SHARE * (len(filled.rows) - list_count):
            return "it varies within a person's answers to one stimulus"
    return None
