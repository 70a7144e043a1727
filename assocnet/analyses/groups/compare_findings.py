"""The findings of a comparison, as paragraphs for a paper. Only the stimuli that they name are analysed further."""

import math
from functools import cache, cached_property, partial
from typing import Any

import pandas as pd

from assocnet.analyses.groups.comparison import ALL_OTHERS, AttributeComparison, format_group
from assocnet.analytics.comparison.property_comparison import PropertyComparison
from assocnet.core.numbers.formatting import (
    count_decimals,
    format_coefficient,
    format_count,
    format_interval,
    format_number,
    format_p_value,
    format_part,
    format_share,
    join_phrases,
    to_sentence,
)
from assocnet.core.responses import DATASET, UNASSIGNED_LABEL

MAX_NAMED_STIMULI = 10
_DETAILED_COUNT = 3  # of a stimulus's differences, which are given with their numbers
_MAX_NAMED_WORDS = 12
_MAX_NAMED_THEMES = 18  # as many as a figure has room for
_MAX_NAMED_CONTRIBUTIONS = 6
_MAX_LISTED_UNDECIDED = 5
_SEARCHED_THEME_COUNT = 2  # a stimulus's clearest themes, whose words are tested for an example
_MAX_DECIMALS = 12  # a smaller difference of means is a rounding error
Q_DEFINITION = "A q-value is a p-value corrected for the number of tests."


def select_named_differences(comparison: AttributeComparison, table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `list_differences` that the findings name, and that a stimulus's figure therefore draws."""
    model = comparison.sample.model
    max_count = _MAX_NAMED_THEMES if model.is_of_themes and not model.is_trend else _MAX_NAMED_WORDS
    return table[table["q_value"] <= 0.05].head(_MAX_NAMED_CONTRIBUTIONS if model.property else max_count)


def find_trend_step(comparison: AttributeComparison) -> float:
    """Return the power of ten in which slopes are stated, such as 10 for ages. It is 1 for groups."""
    scores = comparison.sample.scores
    return 1 if scores is None else 10.0 ** math.floor(math.log10(max((scores[-1] - scores[0]) / 2, 1e-6)))


def _capitalise_text(text: str) -> str:
    return text[0].upper() + text[1:]


def _count_shown_decimals(value: float, min_decimals: int) -> int:
    """Return the decimals for two significant digits, or for one where that avoids a fourth decimal."""
    return max(min(count_decimals(value, 2), 3), count_decimals(value, 1), min_decimals)


def _format_estimate(value: float, low: float, high: float, unit: str = "", min_decimals: int = 1) -> str:
    """Format a value and its interval with equal decimals."""
    decimals = _count_shown_decimals(value, min_decimals)
    text = f"{format_number(value, decimals)}{unit}"
    return text if pd.isna(low) else f"{text}, {format_interval(low, high, lambda x: format_number(x, decimals))}"


class FindingsWriter:
    """Writes the sentences of one comparison. A size that rests on a withheld cell is NaN, and is left out."""

    def __init__(self, comparison: AttributeComparison) -> None:
        self._comparison = comparison
        self._model = model = comparison.sample.model
        self._attribute = " × ".join(model.attributes)
        self._noun = "theme" if model.is_of_themes else "word"
        self._verb = "change" if model.is_trend else "differ"
        self._step = find_trend_step(comparison)
        self._per_step = f"for each increase of {format_number(self._step, count_decimals(self._step, 1))}"
        self._per_step += f" in {self._attribute}"
        self._adjusted = "adjusted " if model.strata or model.covariates else "paired " if model.is_paired else ""
        self._list_differences = cache(comparison.list_differences)

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """The headline, a paragraph for each named stimulus, and one on the remaining stimuli."""
        comparison = self._comparison
        stimuli = list(dict.fromkeys([*comparison.discoveries, *comparison.list_varying_themes()["stimulus"]]))
        named = stimuli[:MAX_NAMED_STIMULI]
        headline = [self.describe_verdict(), self._describe_largest_difference(named)]
        paragraphs = [self._describe_stimulus(word, index == 0) for index, word in enumerate(named)]
        if self._model.property and len(comparison.tested) == len(named) == 1:  # the headline has the test and means
            paragraphs = [] if self._model.score else [self._describe_contributions(named[0], True)]
        others = self._describe_other_stimuli(named, defines_terms=not named)
        if any("q " in text for text in [*headline, *paragraphs, others]):
            headline.append(Q_DEFINITION)
        return tuple(filter(None, [" ".join(filter(None, headline)), *paragraphs, others]))

    def describe_verdict(self) -> str:
        """Return the overall test and the number of discoveries, with the reason if they seem to disagree."""
        comparison = self._comparison
        overall = comparison.tests.overall.iloc[0]
        count, total = int(overall.discoveries), int(overall.stimuli)
        claim = comparison.describe_claim()
        scope = f"over the {total:,} stimuli taken together" if total > 1 else f"for “{comparison.tested.index[0]}”"
        is_significant = overall.p_value <= 0.05
        if is_significant:
            outcome = _capitalise_text(claim)
        elif 1 / (1 + overall.permutations) > 0.05:
            outcome = f"There are too few permutations to tell whether {claim}"
        else:
            outcome = f"There is no evidence that {claim}"
        size = self._format_size(overall.respondents, None)
        separator = "," if self._model.covariates else ""
        sentences = [f"{outcome}{separator} {scope} (permutation test, {format_p_value(overall.p_value)}{size})."]
        part = format_part(count, total, "stimulus", "stimuli")
        kind = "trend" if self._model.is_trend else "difference"
        if total > 1 and count:
            sentence = f"Tested one by one, {part} show{'s' * (count == 1)} a {kind} (q ≤ .05)"
            reason = f": the overall test can miss a {kind} that is confined to few stimuli"
            sentences.append(f"{sentence}." if is_significant else f"{sentence}, however{reason}.")
        elif total > 1 and is_significant:
            sentences.append(
                f"No single stimulus shows a {kind} after correction for the number of tests: the overall test adds up "
                "evidence that is too weak in each one alone."
            )
        elif total > 1:
            sentences.append(f"No single stimulus shows a {kind} either, after correction for the number of tests.")
        if untested_count := len(comparison.sample.stimuli) - total:
            sentences.append(f"{format_count(untested_count, 'other stimulus', 'other stimuli')} could not be tested.")
        if varying_count := len(comparison.list_varying_themes()):
            part = format_part(varying_count, len(comparison.within_themes), "tested theme")
            sentences.append(f"The choice of words {self._verb}s within {part} (q ≤ .05).")
        if not (is_significant or count or varying_count):
            sentences.append(f"This does not show that there is no {kind}.")
        return " ".join(sentences)

    def describe_alone(self, stimulus: str) -> str:
        """Return the paragraph of any stimulus, with the definitions of its terms."""
        if stimulus not in self._comparison.tested.index:
            return f"“{stimulus}” was not tested: too few comparable respondents answered it."
        return f"{self._describe_stimulus(stimulus, True)} {Q_DEFINITION}"

    def _describe_largest_difference(self, stimuli: list[str]) -> str:
        comparison = self._comparison
        stimuli = [word for word in stimuli if word in comparison.discoveries]
        if not stimuli:
            return ""
        if self._model.property and len(comparison.tested) == 1:
            return to_sentence(self._describe_means(stimuli[0]))
        if self._model.property:
            return f"The clearest case is “{stimuli[0]}”: {self._describe_means(stimuli[0])}."
        rows = pd.concat([self._list_differences(word) for word in stimuli]).query("q_value <= 0.05")
        if rows.empty and len(comparison.tested) == 1:
            return ""
        if rows.empty:
            test = comparison.tested.loc[stimuli[0]]
            return f"The clearest case is “{stimuli[0]}” ({format_p_value(test.q_value, 'q')})."
        row = rows.iloc[rows["difference"].abs().fillna(0).argmax()]
        scope = (
            f"Among the {len(stimuli)} clearest stimuli, the" if len(comparison.discoveries) > len(stimuli) else "The"
        )
        kind = "change" if self._model.is_trend else "difference"
        if len(comparison.tested) == 1:
            return to_sentence(self._describe_difference(row, self._model.is_of_themes))
        lead = f"{scope} largest {kind} in one {self._noun} is for" if pd.notna(row.difference) else "For"
        separator = ":" if pd.notna(row.difference) else ","
        return f"{lead} “{row.stimulus}”{separator} {self._describe_difference(row, self._model.is_of_themes)}."

    def _describe_stimulus(self, stimulus: str, defines_terms: bool) -> str:
        comparison = self._comparison
        test = comparison.tested.loc[stimulus]
        subject = f"mean {self._model.property}" if self._model.property else f"the {self._noun}s given"
        relation = f"{self._verb}{'s' * bool(self._model.property)} {'with' if self._model.is_trend else 'by'}"
        claim = f"{subject} {relation} {self._attribute}"
        if defines_terms and not self._model.property:
            claim += f", adjusted for {join_phrases(names)}" if (names := self._list_adjustments()) else ""
        evidence = f"{format_p_value(test.q_value, 'q')}{self._format_size(test.respondents, stimulus)}"
        distance = self._describe_distance(stimulus)
        evidence += f"; {distance}" if distance and not self._model.property else ""
        outcome = {
            "differs": claim,
            "too few permutations": f"there are too few permutations to tell whether {claim}",
            "no evidence after correction": f"there is no evidence after correction that {claim}",
        }.get(test.verdict, f"there is no evidence that {claim}")
        sentences = [f"For “{stimulus}”, {outcome} ({evidence})."]
        if distance and defines_terms and not self._model.property:
            sentences.append(self._define_distance())
        if self._model.property:
            means = self._describe_means(stimulus)
            sentences.append(to_sentence(means) if test.verdict == "differs" else f"In this sample, {means}.")
        if test.verdict != "differs":
            sentences.append(f"A {'trend' if self._model.is_trend else 'difference'} is not ruled out.")
        elif self._model.property:
            sentences.append("" if self._model.score else self._describe_contributions(stimulus, defines_terms))
        else:
            if test.distance < 0.0005:
                sentences.append("The distance is near 0 because it depends on the frequent answers, unlike the test.")
            sentences += self._describe_reactions(stimulus)
        return " ".join(filter(None, [*sentences, self._describe_within_themes(stimulus)]))

    def _describe_reactions(self, stimulus: str) -> list[str]:
        table = self._list_differences(stimulus)
        named = select_named_differences(self._comparison, table)
        if named.empty:
            return [
                f"No single {self._noun} {self._verb}s after correction: the test of the stimulus adds up evidence "
                f"that is too weak in each {self._noun} alone."
            ]
        rows = list(named.itertuples())
        sentences = [
            to_sentence(self._describe_difference(row, self._model.is_of_themes, is_first=index == 0))
            for index, row in enumerate(rows[:_DETAILED_COUNT])
        ]
        by_direction: dict[tuple[str, str, bool], list[str]] = {}
        for row in rows[_DETAILED_COUNT:]:
            key = ("", "", row.difference > 0) if self._model.is_trend else (row.group, row.other_group, True)
            by_direction.setdefault(key, []).append(self._name_reaction(row.reaction))
        for (group, other_group, is_rising), names in by_direction.items():
            clause = self._describe_direction(names, group, other_group, is_rising, False, "also ")
            sentences.append(f"{_capitalise_text(clause)} (q ≤ .05).")
        return [*sentences, self._count_unnamed(table, named)]

    def _count_unnamed(self, table: pd.DataFrame, named: pd.DataFrame) -> str:
        count = int((table["q_value"] <= 0.05).sum()) - len(named)
        verb = f"{self._verb}{'s' * (count == 1)}"
        if self._model.property:
            verb = f"contribute{'s' * (count == 1)}"
        return f"Beyond these, {format_count(count, f'more {self._noun}')} {verb} (q ≤ .05)." if count else ""

    def _describe_difference(self, row: Any, is_theme: bool, is_first: bool = True, base: str = "answers") -> str:
        """Return a clause on a row of `list_differences`. Only the first one of a paragraph spells out the units."""
        name = self._name_reaction(row.reaction, "the theme " if is_theme else "")
        unit = " percentage points" if is_first else " points"
        q_value = format_p_value(row.q_value, "q")
        clause = self._describe_direction([name], row.group, row.other_group, row.difference > 0, is_first)
        if self._model.is_trend:
            scale = 100 * self._step
            change = _format_estimate(scale * row.difference, scale * row.low, scale * row.high, unit)
            slope = f"{self._adjusted}slope {self._per_step}:" if is_first else f"{self._adjusted}slope"
            return f"{clause} ({slope} {change}; {format_share(row.share)} of all {base}; {q_value})"
        if pd.isna(row.difference):
            return f"{clause} ({q_value})"
        shares = f"{format_share(row.share)} against {format_share(row.other_share)}{f' of their {base}' * is_first}"
        difference = _format_estimate(100 * row.difference, 100 * row.low, 100 * row.high, unit)
        return f"{clause} ({shares}; {self._adjusted}difference {difference}; {q_value})"

    def _describe_direction(
        self, names: list[str], group: str, other_group: str, is_rising: bool, is_first: bool, adverb: str = ""
    ) -> str:
        if self._model.is_trend:
            subject = f"the share{'s' * (len(names) > 1)} of {join_phrases(names)}"
            return f"{subject} {adverb}{'rose' if is_rising else 'fell'} with {self._attribute}"
        first, second = self._name_groups(group, other_group)
        if self._model.is_paired:
            return f"respondents {adverb}gave {join_phrases(names)} more often {first} than {second}"
        if not is_first and self._attribute != DATASET and all(name[:1].isalpha() for name in (group, other_group)):
            first, second = (  # the paragraph has named the attribute
                "the others" if name == ALL_OTHERS else f"the {format_group(name)} group"
                for name in (group, other_group)
            )
        return f"{first} {adverb}gave {join_phrases(names)} more often than {second}"

    def _describe_within_themes(self, stimulus: str) -> str:
        themes = self._comparison.list_varying_themes(stimulus)
        if themes.empty:
            return ""
        names = join_phrases(map(self._name_reaction, themes["theme"]))
        sentence = f"The choice of words {self._verb}s within {names} (q ≤ .05)."
        for code, theme in themes["theme"][themes["theme"] != UNASSIGNED_LABEL].head(_SEARCHED_THEME_COUNT).items():
            for row in self._comparison.list_word_differences(code).query("q_value <= 0.05").itertuples():
                clause = self._describe_difference(row, False, base="answers in that theme")
                return f"{sentence} Within {self._name_reaction(theme)}, {clause}."
        return sentence

    def _describe_means(self, stimulus: str) -> str:
        """Return a clause on a property's slope, or on the two groups whose means differ most clearly."""
        comparison, tests = self._comparison, self._comparison.tests
        assert isinstance(tests, PropertyComparison)
        group, other_group, *estimate = tests.find_clearest_difference(tests.words.get_loc(stimulus))
        difference, low, high = (round(self._step * value, _MAX_DECIMALS) for value in estimate)
        text = _format_estimate(difference, low, high, min_decimals=2)
        if self._model.is_trend:
            direction = "rose" if difference > 0 else "fell" if difference else "was constant"
            return f"mean {self._model.property} {direction} ({self._adjusted}slope {self._per_step}: {text})"
        pair = tests.groups[group], tests.groups[other_group]
        first, second = self._name_groups(*pair)
        among = "" if self._model.is_paired else "among "
        relation, conjunction = ("higher", "than") if difference else ("the same", "as")
        clause = f"mean {self._model.property} was {relation} {among}{first} {conjunction} {among}{second}"
        means = comparison.list_drivers([stimulus]).set_index("group")["mean"].reindex(pair)
        if means.isna().any():
            return clause
        values = " against ".join(format_number(mean, _count_shown_decimals(difference, 2)) for mean in means)
        return f"{clause} ({self._adjusted}means {values}; difference {text})"

    def _describe_contributions(self, stimulus: str, defines_terms: bool) -> str:
        table = self._list_differences(stimulus)
        named = select_named_differences(self._comparison, table)
        kind = "slope" if self._model.is_trend else "difference"
        if named.empty:
            return f"No single word's contribution to this {kind} is significant after correction."
        if named["difference"].isna().any():
            return f"The words that contribute most are {join_phrases(map(self._name_reaction, named['reaction']))}."
        items = (
            f"“{row.reaction}” ({_format_estimate(*(self._step * x for x in (row.difference, row.low, row.high)))}; "
            f"{format_p_value(row.q_value, 'q')})"
            for row in named.itertuples()
        )
        lead = f"The largest significant contributions to this {kind} are those"
        lead = lead if len(named) > 1 else f"The only significant contribution to this {kind} is that"
        sentence = f"{lead} of {join_phrases(items)}."
        if defines_terms:
            sentence += (
                f" A word contributes the change in its share times its {self._model.property} less the mean; the "
                f"contributions of all words sum to the {kind}."
            )
        return f"{sentence} {self._count_unnamed(table, named)}".strip()

    def _describe_other_stimuli(self, named: list[str], defines_terms: bool) -> str:
        """Count the discoveries beyond `named`, and give the intervals of the first stimuli without evidence."""
        comparison = self._comparison
        sentences = []
        kind = "trend" if self._model.is_trend else "difference"
        if count := len(set(comparison.discoveries) - set(named)):
            stimuli = format_count(count, "more stimulus", "more stimuli")
            sentences.append(f"There is also a {kind} for {stimuli} (q ≤ .05).")
        others = comparison.tested[(comparison.tested["q_value"] > 0.05) & ~comparison.tested.index.isin(named)]
        if others.empty:
            return " ".join(sentences)
        listed = others if len(others) <= _MAX_LISTED_UNDECIDED else others[:1]
        distances = {word: self._describe_distance(word) for word in listed.index}
        items = join_phrases(
            f"“{word}” ({'; '.join(filter(None, [distances[word], format_p_value(q_value, 'q')]))})"
            for word, q_value in listed["q_value"].items()
        )
        if len(listed) < len(others):
            determiner = "the other" if len(others) < len(comparison.tested) else "any of the"
            items = f"{determiner} {len(others):,} stimuli, of which the nearest to significance is {items}"
        sentences.append(f"There is no evidence of a {kind} for {items}.")
        if any("CI" in text for text in distances.values()):
            sentences.append(f"A {kind} as large as the upper end of an interval is not ruled out.")
            if len(comparison.tested) > 1 and (listed["low"] > 0.0005).any():
                sentences.append("An interval can exclude 0 because it is not corrected for the number of stimuli.")
        if defines_terms and any(distances.values()) and not self._model.property:
            sentences.append(self._define_distance())
        return " ".join(sentences)

    def _describe_distance(self, stimulus: str) -> str:
        """Return the size of a stimulus's difference with its interval, or "" if it is unknown or withheld."""
        test = self._comparison.tested.loc[stimulus]
        if pd.isna(test.distance) or (self._model.property and not self._comparison.can_state_size(stimulus)):
            return ""
        if self._model.property:
            name = f"absolute slope {self._per_step}:" if self._model.is_trend else "highest less lowest mean"
            value, low, high = (
                round(self._step * value, _MAX_DECIMALS) for value in (test.distance, test.low, test.high)
            )
            return f"{name} {_format_estimate(value, low, high, min_decimals=2)}"
        format_value = partial(format_coefficient, decimals=3 if test.distance < 0.1 else 2)
        interval = "" if pd.isna(test.low) else f", {format_interval(test.low, test.high, format_value)}"
        return f"distance {format_value(test.distance)}{interval}"

    def _define_distance(self) -> str:
        groups = f"the lowest and the highest third of {self._attribute}" if self._model.is_trend else "the groups"
        return f"The distance is 0 if {groups} give each {self._noun} equally often, and 1 if they share none."

    def _list_adjustments(self) -> list[str]:
        return self._model.strata + self._model.covariates

    def _format_size(self, count: int, stimulus: str | None) -> str:
        if not self._comparison.can_state_size(stimulus):
            return ""
        bound = "at least " if stimulus is None and not self._model.has_ids else ""
        return f"; {bound}{format_count(int(count), 'respondent')}"

    def _name_reaction(self, label: str, prefix: str = "") -> str:
        is_unassigned = self._model.is_of_themes and label == UNASSIGNED_LABEL
        return "words outside the themes" if is_unassigned else f"{prefix}“{label}”"

    def _name_groups(self, *groups: str) -> list[str]:
        """Return the subjects of a sentence on two groups or, in a paired design, its two occasions."""
        if self._model.is_paired:
            prefix = f"in {self._attribute} "
            return ["otherwise" if group == ALL_OTHERS else prefix + format_group(group) for group in groups]
        relation = "in data set" if self._attribute == DATASET else f"whose {self._attribute} is"
        return [
            "the other respondents" if group == ALL_OTHERS else f"{noun} {relation} {format_group(group)}"
            for noun, group in zip(("respondents", "those"), groups, strict=True)
        ]
