"""Detect reactions that are missing codes: values that pad lists of answers, or occur under unrelated stimuli.

A value's spelling is a prior. It sets how much evidence from the distribution is needed, and whether that evidence
drops the value or raises a question.
"""

import enum
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.numbers.parsing import SPREADSHEET_ERRORS
from assocnet.core.text import collapse_whitespace, normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.words import create_missing_answer_predicate
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.layouts.entries import is_collected, is_exported

_CANDIDATE_COUNT = 12  # the number of most frequent values that are tested, among code-like values and among the others
_SAMPLE_ROW_COUNT = 200_000  # bounds the rows in which padding is measured
_SOFTWARE_WORDS = ("nan", "null", "none")  # programs write these in one spelling, so each spelling is tested separately
_SENTINEL_PATTERN = r"-(?:9+|77+|88+|9+[78])(?:[.,]0+)?"


class _Prior(enum.IntEnum):
    """How strongly a value's spelling suggests a missing code."""

    NONE = 0
    WEAK = 1  # an ordinary word that also denotes absence
    MEDIUM = 2  # a usual code that is a plausible answer to a few stimuli
    STRONG = 3  # a usual code that is not a plausible answer


_PATTERNS = {
    _Prior.WEAK: (
        "none|nothing|no|nil|blank|empty|unknown|pass|skip|nichts|nix|keine?|leer|nada|ningun[ao]|rien|aucune?|niente"
        "|niets|geen|brak|nic|yok|нет|ничего|пусто|пропуск|无|なし|없음"
    ),
    _Prior.MEDIUM: (
        r"(?:0|-[1-8]|9{2,}|9+[78]|7{2,}|8{2,})(?:[.,]0+)?|[-._?/*–—…]+|x+|х+|nan|null|na|nr|dk|missing|undefined"
        "|skipped|timeout|idk|(?:i )?(?:don'?t|do not) know|no idea|не знаю|wei(?:ß|ss) nicht|keine ahnung|no s[eé]"
        "|(?:je )?(?:ne )?sais pas|non so|não sei|nie wiem|weet niet|bilmiyorum|不知道|わからない"
    ),
    _Prior.STRONG: (
        rf"{_SENTINEL_PATTERN}|#?n/a|n\.a\.?|k\. ?a\.?|ns/nc|н/д|#н/д|\\n|#[a-z/0]{{3,5}}[!?]"
        r"|[<\[(_]+(?:na|nan|null|none|blank|empty|missing|skipped|no[ _]response)[>\])_]+"
        "|no[ _](?:answer|response|reply|data)|not (?:answered|applicable|available)|keine (?:angabe|antwort)"
        "|нет (?:ответа|данных)|без ответа|затрудняюсь ответить|sin respuesta|no (?:contesta|responde)|sem resposta"
        "|(?:sans|pas de) réponse|nessuna risposta|geen antwoord|brak odpowiedzi|cevap yok|無回答|未回答|무응답"
    ),
}


class _Verdict(enum.Enum):
    WORD = enum.auto()
    AMBIGUOUS = enum.auto()
    CODE = enum.auto()


@dataclass(frozen=True)
class _Padding:
    """The occurrences of one value in the lists of answers that one person gave to one stimulus."""

    trailing_share: float = 0  # the share of occurrences that no other answer follows
    padded_list_count: int = 0  # lists in which the value trails another answer
    repeated_list_count: int = 0  # lists that end in several occurrences
    repeating_person_count: int = 0  # people with such a list


def find_missing_codes(entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog) -> dict[str, np.ndarray]:
    """Return masks, by a reason that names the code, of the entries whose reaction is a missing code.

    Raises InputError if a value could be either a code or an answer.
    """
    masks = _match_declared_codes(entries, options, cleaning_log) | _match_spreadsheet_errors(entries, options)
    is_settled = np.logical_or.reduce([entries["cue"].array.codes < 0, _is_literal(entries), *masks.values()])
    if is_settled.all():
        return masks
    if options.real_answers:
        is_real_answer = create_missing_answer_predicate(options.real_answers)
        is_settled |= categorical.match_values(entries["raw"].array, is_real_answer)
    distribution = _Distribution(entries, is_settled)
    verdicts = {code: _classify_value(distribution, code) for code in distribution.candidate_codes}
    if ambiguous_codes := [code for code, verdict in verdicts.items() if verdict is _Verdict.AMBIGUOUS]:
        raise _create_ambiguity_error(distribution, ambiguous_codes[0], options)
    for code in (code for code, verdict in verdicts.items() if verdict is _Verdict.CODE):
        mask = distribution.select_missing_entries(code)
        spellings = distribution.list_spellings(code)
        masks[f"missing code {spellings[0]!r}"] = mask
        keep_option = OptionRef("real_answers", [*options.real_answers, *spellings])
        cleaning_log.add_note(
            t"{spellings[0]!r} is distributed like a missing code, and was dropped from {int(mask.sum()):,} entries. "
            t"If it is an answer, pass {keep_option}."
        )
    return masks


def _is_literal(entries: pd.DataFrame) -> np.ndarray:
    """Return a mask of the entries that assocnet wrote, and that therefore have no missing codes."""
    return is_exported(entries) | is_collected(entries)


def _match_declared_codes(
    entries: pd.DataFrame, options: ReadOptions, cleaning_log: CleaningLog
) -> dict[str, np.ndarray]:
    """Return a mask by reason for each of `options.missing_codes`."""
    masks = {}
    raw = entries["raw"].array
    for code in options.missing_codes:
        if code in options.real_answers:
            raise InputError(t"{code!r} is in both {OptionRef('missing_codes')} and {OptionRef('real_answers')}.")
        mask = categorical.match_values(raw, create_missing_answer_predicate([code]))
        mask &= categorical.match_values(raw, collapse_whitespace)
        if not mask.any():
            cleaning_log.add_note(t"{OptionRef('missing_codes', [code])} matches no answer.")
        masks[f"missing code {code!r}"] = mask
    return masks


def _match_spreadsheet_errors(entries: pd.DataFrame, options: ReadOptions) -> dict[str, np.ndarray]:
    """Return the mask, by its reason, of the answers such as #NAME?, if there are any."""
    raw = entries["raw"].array
    is_error = raw.categories.str.strip().isin(SPREADSHEET_ERRORS.difference(options.real_answers))
    mask = categorical.expand_mask(raw, is_error)
    return {"spreadsheet error": mask & ~_is_literal(entries)} if mask.any() else {}


class _Distribution:
    """The distribution of the reactions over stimuli and positions. A `code` is an index into `values`."""

    def __init__(self, entries: pd.DataFrame, is_settled: np.ndarray) -> None:
        self.entries = entries
        reactions = entries["reaction"].array
        self.values: list[str] = reactions.categories.tolist()
        self.codes = np.where(is_settled, -1, reactions.codes).astype(np.int32)
        self.priors = _compute_priors(reactions.categories)
        self._separate_spellings()
        self.stimulus_codes = entries["cue"].array.codes
        self.weights = entries["count"].to_numpy() if "count" in entries else None
        self.counts = np.bincount(self.codes + 1, self.weights, len(self.values) + 1)[1:]
        self.stimulus_count = _count_distinct(self.stimulus_codes[self.codes >= 0])
        ranked_codes = np.argsort(-self.counts, kind="stable")[: np.count_nonzero(self.counts)]
        has_prior = self.priors[ranked_codes] > _Prior.NONE
        self.word_codes: list[int] = ranked_codes[~has_prior][:_CANDIDATE_COUNT].tolist()
        self.candidate_codes: list[int] = ranked_codes[has_prior][:_CANDIDATE_COUNT].tolist() + self.word_codes
        rows = np.flatnonzero(np.isin(np.arange(-1, len(self.values)), self.candidate_codes)[self.codes + 1])
        candidates = self.codes[rows]
        stimuli = self.stimulus_codes[rows]
        # The number of stimuli under which each candidate occurs.
        self.spreads = {code: _count_distinct(stimuli[candidates == code]) for code in self.candidate_codes}

    def _separate_spellings(self) -> None:
        """Give each spelling of `_SOFTWARE_WORDS` its own code, so that the code NULL leaves the answer null."""
        raw = self.entries["raw"].array
        for code in np.flatnonzero(self.priors).tolist():
            if self.values[code] in _SOFTWARE_WORDS:
                rows = np.flatnonzero(self.codes == code)
                spelling_codes, spellings = pd.factorize(raw.categories[raw.codes[rows]].str.strip())
                self.codes[rows] = len(self.values) + spelling_codes
                self.values += [self.values[code]] * len(spellings)
                priors = [_Prior.MEDIUM if spelling == "None" else self.priors[code] for spelling in spellings]
                self.priors = np.append(self.priors, np.array(priors, np.int8))

    def get_share(self, code: int) -> float:
        """Return the value's share of all answers."""
        return float(self.counts[code] / self.counts.sum())

    def is_rare(self, code: int) -> bool:
        """Return whether the value is rare relative to both the most frequent word and the total."""
        return self.get_share(code) < 0.005 and self.counts[code] < 0.1 * self.counts[self.word_codes].max(initial=0)

    def list_spellings(self, code: int) -> list[str]:
        """Return the raw spellings of a value, the most frequent first."""
        counts = self.entries["raw"][self.codes == code].value_counts()
        return list(dict.fromkeys(map(collapse_whitespace, counts.index[counts > 0])))

    def select_missing_entries(self, code: int) -> np.ndarray:
        """Return the mask of a missing code, without the occurrences that are evidently the homographic word.

        Those are first answers that another answer follows, if they all belong to one of several stimuli.
        """
        mask = self.codes == code
        if self.values[code] not in _SOFTWARE_WORDS or self._sample is None or self.stimulus_count == 1:
            return mask
        lists = self._tabulate_lists(np.flatnonzero(self.codes >= 0))
        followed = lists[(lists["code"] == code) & ~self._is_trailing(lists, code)]
        if followed["stimulus"].nunique() == 1 and (followed["position"] == 1).all():
            mask[followed.index] = False
        return mask

    @cached_property
    def _person_keys(self) -> np.ndarray:
        """The respondent code of each entry, or else a negative key of its file and line."""
        respondent_codes = self.entries["respondent"].array.codes
        if (respondent_codes >= 0).all():
            return respondent_codes
        lines = self.entries["line"].to_numpy().astype(np.int64)
        line_keys = self.entries["file"].array.codes.astype(np.int64) * (lines.max() + 1) + lines
        return np.where(respondent_codes >= 0, respondent_codes, -1 - line_keys)

    @cached_property
    def _sample(self) -> pd.DataFrame | None:
        """The lists of every n-th person, or None if no list has a second position."""
        if "position" not in self.entries or not (self.entries["position"].to_numpy() > 1).any():
            return None
        step = np.int32(len(self.codes) // _SAMPLE_ROW_COUNT + 1)
        return self._tabulate_lists(np.flatnonzero((self._person_keys % step == 0) & (self.codes >= 0)))

    @property
    def has_lists(self) -> bool:
        """Whether any list has a second position."""
        return self._sample is not None

    def _tabulate_lists(self, rows: np.ndarray) -> pd.DataFrame:
        people = self._person_keys[rows].astype(np.int64)
        stimuli = self.stimulus_codes[rows]
        columns = {
            "person": people,
            "stimulus": stimuli,
            "list": pd.factorize(people * len(self.entries["cue"].array.categories) + stimuli)[0],
            "position": self.entries["position"].to_numpy()[rows].astype(np.int64),
            "code": self.codes[rows],
        }
        return pd.DataFrame(columns, index=rows)

    def _find_last_answers(self, lists: pd.DataFrame, code: int) -> np.ndarray:
        """Return, for each row, the last position in its list that holds neither `code` nor a usual code, or 0."""
        codes = lists["code"].to_numpy()
        list_indices = lists["list"].to_numpy()
        is_answer = (codes != code) & (self.priors[codes] < _Prior.MEDIUM)
        last_positions = np.zeros(len(lists), np.int64)
        np.maximum.at(last_positions, list_indices[is_answer], lists["position"].to_numpy()[is_answer])
        return last_positions[list_indices]

    def _is_trailing(self, lists: pd.DataFrame, code: int) -> np.ndarray:
        return lists["position"].to_numpy() > self._find_last_answers(lists, code)

    def measure_padding(self, code: int) -> _Padding:
        """Return the padding statistics of a value."""
        lists = self._sample
        if lists is None or not (is_value := lists["code"].to_numpy() == code).any():
            return _Padding()
        last_positions = self._find_last_answers(lists, code)
        is_trailing = is_value & (lists["position"].to_numpy() > last_positions)
        trailing = lists[is_trailing]
        # Different words that corrections merged are no repeats.
        raw = categorical.remove_unused_categories(self.entries["raw"].array[trailing.index.to_numpy()])
        typed = trailing.assign(typed=categorical.map_values(raw, normalise_text).codes)
        repeats = trailing[typed.duplicated(["list", "typed"]) & (trailing["position"] > 1)]
        return _Padding(
            is_trailing.sum() / is_value.sum(),
            trailing["list"][last_positions[is_trailing] > 0].nunique(),
            repeats["list"].nunique(),
            repeats["person"].nunique(),
        )

    def count_led_stimuli(self, code: int) -> int:
        """Return the number of stimuli whose most frequent reaction is `code`."""
        return int((self._find_leaders([]) == code).sum())

    def is_stimulus(self, code: int) -> bool:
        """Return whether the value is also a stimulus, with at least half as many entries as the median one."""
        stimuli = self.entries["cue"].array.categories
        if self.values[code] not in stimuli:
            return False
        totals = self._pair_counts.groupby("stimulus")["count"].sum()
        return bool(2 * totals.get(stimuli.get_loc(self.values[code]), 0) >= totals.median())

    def is_concentrated(self, code: int) -> bool:
        """Return whether the value has less than half of its overall share under three quarters of the stimuli."""
        pairs = self._pair_counts
        totals = pairs.groupby("stimulus")["count"].sum()
        shares = (pairs[pairs["code"] == code].set_index("stimulus")["count"] / totals).fillna(0)
        return bool(2 * shares.quantile(0.75) < self.get_share(code))

    def is_isolated(self, code: int) -> bool:
        """Return whether the value occurs under most stimuli, while the other frequent reactions are specific.

        Related stimuli share many reactions, so that no reaction to them is isolated.
        """
        widespread_codes = [
            other
            for other in self.candidate_codes
            if self.spreads[other] >= 0.6 * self.stimulus_count and self.counts[other] >= 0.2 * self.counts[code]
        ]
        if (
            self.stimulus_count < 3
            or code not in widespread_codes
            or len(set(widespread_codes) & {*self.word_codes}) > 2
        ):
            return False
        leaders = self._find_leaders(widespread_codes)
        return leaders.nunique() >= min(0.7 * self.stimulus_count, 50)

    @cached_property
    def _pair_counts(self) -> pd.DataFrame:
        weights = 1 if self.weights is None else self.weights
        pairs = pd.DataFrame({"stimulus": self.stimulus_codes, "code": self.codes, "count": weights})[self.codes >= 0]
        totals = pairs.groupby(["stimulus", "code"], as_index=False, sort=False).sum()
        return totals.sort_values("count", ascending=False, kind="stable")

    def _find_leaders(self, ignored_codes: list[int]) -> pd.Series:
        pairs = self._pair_counts
        return pairs[~pairs["code"].isin(ignored_codes)].drop_duplicates("stimulus")["code"]


def _count_distinct(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def match_usual_codes(words: pd.Index) -> np.ndarray:
    """Return the mask of the normalised `words` that are spelled like usual missing codes, such as n/a and idk."""
    return _compute_priors(words) >= _Prior.MEDIUM


def _compute_priors(values: pd.Index) -> np.ndarray:
    """Return the `_Prior` of each value. Where numbers are usual answers, a number's spelling suggests nothing."""
    priors = np.zeros(len(values), np.int8)
    for prior, pattern in _PATTERNS.items():
        priors[values.str.fullmatch(f"(?:{pattern})")] = prior
    is_number = values.str.fullmatch(r"-?[0-9]+(?:[.,][0-9]+)?")
    if (is_number & (priors == _Prior.NONE)).sum() > max(2, 0.3 * len(values)):
        priors[is_number & (priors == _Prior.MEDIUM)] = _Prior.NONE
    return priors


def _classify_value(distribution: _Distribution, code: int) -> _Verdict:
    padding = distribution.measure_padding(code)
    if distribution.priors[code] == _Prior.NONE:
        return _classify_word(distribution, code, padding)
    return _classify_code_like_value(distribution, code, padding)


def _classify_word(distribution: _Distribution, code: int, padding: _Padding) -> _Verdict:
    """Classify a value whose spelling suggests nothing."""
    stimulus_count = distribution.stimulus_count
    spread = distribution.spreads[code]
    count = distribution.counts[code]
    is_trailing = padding.trailing_share >= 0.9
    is_general = spread >= min(stimulus_count, max(2, 0.1 * stimulus_count))
    is_repeated = padding.repeating_person_count >= (5 if distribution.is_rare(code) else 2)
    if is_trailing and is_general and is_repeated and padding.padded_list_count >= 2:
        is_certain = spread >= 3 and padding.repeating_person_count >= 3 and padding.padded_list_count >= 5
        return _Verdict.CODE if is_certain else _Verdict.AMBIGUOUS
    if count >= 6 and distribution.get_share(code) >= 0.04 and distribution.is_isolated(code):
        is_padding = is_trailing and padding.padded_list_count >= 6
        # A frequent word, such as water, is a strong response to a few stimuli and a stray one to many others.
        is_followed = distribution.has_lists and padding.trailing_share < 0.7
        if not is_padding and (distribution.is_stimulus(code) or (is_followed and distribution.is_concentrated(code))):
            return _Verdict.WORD
        if is_padding or spread >= 8 or distribution.count_led_stimuli(code) >= max(3, stimulus_count / 2):
            return _Verdict.AMBIGUOUS
    return _Verdict.WORD


def _classify_code_like_value(distribution: _Distribution, code: int, padding: _Padding) -> _Verdict:
    """Classify a value that is spelled like a missing code."""
    prior = distribution.priors[code]
    stimulus_count = distribution.stimulus_count
    spread = distribution.spreads[code]
    count = distribution.counts[code]
    if re.fullmatch(_SENTINEL_PATTERN, distribution.values[code]):
        return _Verdict.CODE
    is_general = spread >= min(2, stimulus_count)
    if prior == _Prior.STRONG and is_general and count >= 2 and (spread >= 10 or not distribution.is_rare(code)):
        return _Verdict.CODE
    # A rare value is what a few respondents typed, and is treated like any other answer.
    if distribution.is_rare(code):
        return _classify_word(distribution, code, padding)
    is_frequent = distribution.get_share(code) >= 0.05
    is_trailing = padding.trailing_share >= 0.8
    is_repeated = padding.repeating_person_count >= 2 or (padding.repeated_list_count >= 1 and is_frequent)
    if is_trailing and is_repeated and (is_general or padding.padded_list_count):
        return _Verdict.CODE
    word_spread = max((distribution.spreads[other] for other in distribution.word_codes), default=0)
    is_widespread = count >= 3 and spread >= max(2, stimulus_count / 2)
    if prior == _Prior.WEAK:
        min_share = 0.02 if spread >= 3 else 0.15
        is_suspect = (is_widespread and (is_frequent or spread > word_spread)) or spread >= max(5, 1.5 * word_spread)
        return _Verdict.AMBIGUOUS if is_suspect and distribution.get_share(code) >= min_share else _Verdict.WORD
    is_padding = is_trailing and padding.padded_list_count >= 3 and is_general
    if (is_widespread and (spread >= 4 or is_padding)) or spread >= max(5, word_spread):
        return _Verdict.CODE
    is_only_stimulus = stimulus_count == 1 and count >= 3 and is_frequent
    if is_widespread or is_padding or is_only_stimulus or spread >= max(4, word_spread / 2):
        return _Verdict.AMBIGUOUS
    return _Verdict.WORD


def _create_ambiguity_error(distribution: _Distribution, code: int, options: ReadOptions) -> InputError:
    spellings = distribution.list_spellings(code)
    entries = distribution.entries[distribution.codes == code]
    drop_option = OptionRef("missing_codes", [*options.missing_codes, *spellings])
    keep_option = OptionRef("real_answers", [*options.real_answers, *spellings])
    return InputError(
        t"{entries['file'].iloc[0]}, line {entries['line'].iloc[0]}: {spellings[0]!r} could be a missing code. It is "
        t"{int(distribution.counts[code]):,} of {int(distribution.counts.sum()):,} answers, under the stimuli "
        t"{format_list(entries['cue'].unique(), 5)}. To drop it, pass {drop_option}; to keep it, pass {keep_option}."
    )
