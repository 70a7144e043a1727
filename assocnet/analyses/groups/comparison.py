"""The tables of one comparison."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.exclusions import WithheldCells
from assocnet.analyses.groups.model import ComparisonSample
from assocnet.analyses.groups.sample import select_sample
from assocnet.analyses.groups.within_themes import WithinThemes, compare_within_themes
from assocnet.analytics.comparison.base import StimulusComparison
from assocnet.analytics.comparison.diversity import compare_diversity
from assocnet.analytics.comparison.drivers import shorten_label
from assocnet.analytics.comparison.group_comparison import GroupComparison
from assocnet.analytics.comparison.property_comparison import PropertyComparison
from assocnet.analytics.comparison.trend_comparison import TrendComparison
from assocnet.analytics.scores.score_comparison import ScoreComparison
from assocnet.config.options import Arguments
from assocnet.core.errors import InputError, InsufficientDataError, format_list
from assocnet.core.messages import OptionRef
from assocnet.graph.migrations import find_stored_form

_TABLE_COLUMNS = "stimulus effect p_value q_value answers permutations drivers distance low high respondents verdict"
_MAX_NAMED_GROUPS = 4
_MAX_LISTED_THEMES = 3
_MIN_PRINTED_DISTANCE = 0.0005
_SIZE_COLUMNS = ["share", "other_share", "difference", "low", "high"]
ALL_OTHERS = "all others"  # as a group in `differences`


@dataclass(frozen=True)
class AttributeComparison:
    """The tests of one comparison. Each table is computed on first use."""

    tests: StimulusComparison
    sample: ComparisonSample
    withheld_note: str
    # Caches its table. Unlike a cached property, it is shared with the copies that are made for files.
    test_within_themes: Callable[[], WithinThemes]
    is_narrowed: bool = False  # the groups were named, and may be only some of the attribute's values
    # For a file: each (stimulus, group) that is tested but has no counts or means, and whether sizes may be stated.
    withheld_cells: frozenset[tuple[str, str]] = frozenset()
    shows_sizes: bool = True

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each of `stimuli`, with the untested ones last."""
        table = self.tests.table.set_index("stimulus")
        table = table.reindex(table.index.append(self.sample.stimuli.difference(table.index))).reset_index(
            names="stimulus"
        )
        count_names = ["answers", "permutations", "respondents"]
        table[count_names] = table[count_names].fillna(0).astype(int)
        verdicts = {
            "not tested": table["p_value"].isna(),
            "differs": table["q_value"] <= 0.05,
            "too few permutations": 1 / (1 + table["permutations"]) > 0.05,
            "no evidence after correction": table["p_value"] <= 0.05,
        }
        table["verdict"] = np.select(list(verdicts.values()), list(verdicts), "no evidence")
        table = table[_TABLE_COLUMNS.split()]
        if not self.sample.model.is_of_themes:
            return table
        return table.assign(within_themes=table["stimulus"].map(self._describe_within_themes()).astype("str"))

    @property
    def within_themes(self) -> pd.DataFrame:
        """A row for each theme whose words could be tested, by ascending p-value."""
        if not self.sample.model.is_of_themes:
            raise InputError(t"The tests within themes need {OptionRef('themes', True)}.")
        return self.test_within_themes().table.reset_index(drop=True)

    def _describe_within_themes(self) -> dict[str, str]:
        """Name, for each stimulus, the themes whose words differ and, if that is one theme, its drivers."""
        descriptions = {}
        for stimulus, rows in self.within_themes[self.within_themes["q_value"] <= 0.05].groupby("stimulus"):
            themes = format_list((f"“{shorten_label(theme)}”" for theme in rows["theme"]), _MAX_LISTED_THEMES)
            drivers = rows["drivers"].dropna().tolist() if len(rows) == 1 else []
            descriptions[str(stimulus)] = ", ".join([f"in {themes}", *drivers])
        return descriptions

    @cached_property
    def tested(self) -> pd.DataFrame:
        """The rows of `table` that have a test, indexed by stimulus."""
        return self.table.dropna(subset="p_value").set_index("stimulus")

    @cached_property
    def discoveries(self) -> list[str]:
        """The stimuli with q ≤ .05, in the order of `table`."""
        return self.tested.index[self.tested["q_value"] <= 0.05].tolist()

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The test of each reaction to the stimuli that differ, and of each word of the themes whose words differ."""
        return self.tabulate_differences()

    def tabulate_differences(self, stimulus: str | None = None) -> pd.DataFrame:
        """Return the rows of `differences` for one stimulus, or for all."""
        if self.sample.model.score:
            raise InputError(
                "A score belongs to a whole list, so no word contributes. The table `drivers` has the means."
            )
        tables = [self.list_differences(word) for word in self.discoveries if stimulus in (None, word)]
        tables = tables or [self.list_differences(self.tested.index[0])[:0]]
        model = self.sample.model
        if model.is_of_themes:
            tables = [table.assign(within_theme=pd.Series(dtype="str")) for table in tables]
            tables += [self.list_word_differences(code) for code in self.list_varying_themes(stimulus).index]
        table = pd.concat(tables, ignore_index=True)
        if model.is_trend:
            table = table.drop(columns=["group", "other_group", "other_share"], errors="ignore")
        name = "contribution" if model.property else "slope" if model.is_trend else "difference"
        return table.rename(columns={"difference": name})

    def list_differences(self, stimulus: str) -> pd.DataFrame:
        """Return `StimulusComparison.list_differences` as text, without the sizes that rest on `withheld_cells`."""
        return self._decode_differences(self.tests, self.tests.words.get_loc(stimulus), stimulus)

    def list_varying_themes(self, stimulus: str | None = None) -> pd.DataFrame:
        """Return the rows of `within_themes` with q ≤ .05, by theme code. Only a comparison of themes has any."""
        if not self.sample.model.is_of_themes:
            return pd.DataFrame(columns=["stimulus", "theme", "q_value"])
        table = self.test_within_themes().table
        return table[(table["q_value"] <= 0.05) & ((table["stimulus"] == stimulus) | (stimulus is None))]

    def list_word_differences(self, theme_code: int) -> pd.DataFrame:
        """Return `list_differences` for the words of a theme. The shares are of the answers in that theme."""
        table, tests = self.test_within_themes()
        assert tests is not None
        differences = self._decode_differences(tests, theme_code, table["stimulus"][theme_code])
        return differences.assign(within_theme=table["theme"][theme_code])

    def _decode_differences(self, tests: StimulusComparison, code: int, stimulus: str) -> pd.DataFrame:
        columns = {str(name): column.to_numpy() for name, column in tests.list_differences(code).items()}
        is_withheld = np.array([(stimulus, group) in self.withheld_cells for group in tests.groups])
        is_withheld = np.append(is_withheld, is_withheld.any())  # at the index `differences.OTHER_GROUPS`, which is -1
        is_masked = is_withheld[columns["group"]] | is_withheld[columns["other_group"]]
        sizes = {name: np.where(is_masked, np.nan, columns[name]) for name in _SIZE_COLUMNS if name in columns}
        names = pd.Index([*tests.groups, ALL_OTHERS])
        texts = {name: names[columns[name]] for name in ("group", "other_group")}
        texts["reaction"] = tests.reaction_texts[columns["reaction"]]
        return pd.DataFrame({"stimulus": stimulus, **columns, **sizes, **texts})

    def can_state_size(self, stimulus: str | None = None) -> bool:
        """Return whether the respondents of a stimulus, or of all, can be counted without revealing a withheld cell."""
        return self.shows_sizes and not any(stimulus in (None, word) for word, _ in self.withheld_cells)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The respondents and answers that were in some test. A trend has one row.

        A file omits each group with a withheld cell and, if the total may not be stated, the smallest group.
        """
        answers = self.tests.select_tested_answers()
        is_trend = self.sample.model.is_trend
        answers = answers.assign(group=0) if is_trend else answers
        table = answers.groupby("group")["person"].agg(respondents="nunique", answers="size")
        if not self.sample.model.has_ids:
            table["respondents"] = answers.groupby(["group", "stimulus"]).size().groupby("group").max()
        if not self.shows_sizes:
            table = table.drop(table["respondents"].idxmin())
        if is_trend:
            return table.reset_index().assign(group="all")
        table = self.tests.decode_columns(table.reset_index())
        return table[~table["group"].isin([group for _, group in self.withheld_cells])]

    @cached_property
    def drivers(self) -> pd.DataFrame:
        return self.omit_withheld_cells(self.tests.list_drivers())

    @cached_property
    def diversity(self) -> pd.DataFrame:
        model = self.sample.model
        if model.property:
            option = OptionRef("score" if model.score else "property")
            raise InputError(t"Diversity is that of reactions or themes, so it takes no {option}.")
        if model.is_trend:
            raise InputError(t"Diversity is compared between groups. Give ranges of values with {OptionRef('groups')}.")
        return self.tests.decode_columns(compare_diversity(self.sample.shown_answers))

    def describe_small_distances(self) -> str:
        """Explain a distance of 0 beside a discovery or the largest effect. Return "" if there is none."""
        table = self.table
        is_prominent = (table["q_value"] <= 0.05) | (table["effect"] == max(table["effect"].max(), 1e-9))
        stimuli = table["stimulus"][is_prominent & (table["distance"] < _MIN_PRINTED_DISTANCE)]
        if self.sample.model.property or stimuli.empty:
            return ""
        return (
            f"The distance is 0 for {format_list(stimuli, 3)}, although the effect is positive. The distance depends "
            "on the frequent answers, and an estimate below 0 is given as 0; the test also counts the rare answers."
        )

    def find_stimulus(self, word: str) -> str:
        """Return the stored form of a stimulus that these groups saw."""
        stimulus = find_stored_form(word, self.sample.stimuli, "stimulus")
        if not self.list_shown_groups(stimulus):
            raise InsufficientDataError(f"{stimulus!r} is withheld: too few people of each group answered it.")
        return stimulus

    def list_drivers(self, stimuli: list[str]) -> pd.DataFrame:
        """Return the rows of `drivers` for some stimuli."""
        return self.omit_withheld_cells(self.tests.list_drivers(pd.Index(self.tests.words.get_indexer(stimuli))))

    def omit_withheld_cells(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the rows whose `stimulus` and `group`, as text, are not among `withheld_cells`."""
        if not self.withheld_cells:
            return table
        return table[~pd.MultiIndex.from_frame(table[["stimulus", "group"]]).isin(self.withheld_cells)]

    def list_shown_groups(self, stimulus: str) -> list[str]:
        """Return the names of the groups whose answers to `stimulus` are in the comparison."""
        return [self.tests.groups[code] for code in np.unique(self.select_answers(stimulus)["group"])]

    def list_largest_groups(self, stimulus: str | None, max_count: int | None = None) -> list[str]:
        """Return the groups with the most answers to `stimulus` or to all, outside `withheld_cells`, in their order."""
        answers = self.tests.answers if stimulus is None else self.select_answers(stimulus)
        sizes = answers.groupby(["stimulus", "group"]).size().reset_index(name="size")
        sizes = sizes.loc[self.omit_withheld_cells(self.tests.decode_columns(sizes)).index]
        codes = sizes.groupby("group")["size"].sum().nlargest(max_count or len(sizes)).index
        return [self.tests.groups[code] for code in sorted(codes)]

    def select_answers(self, stimulus: str) -> pd.DataFrame:
        """Return the rows of the test's sample for one stimulus."""
        answers = self.tests.answers
        return answers[answers["stimulus"] == self.tests.words.get_loc(stimulus)]

    def describe_claim(self, stimulus: str | None = None) -> str:
        """Return a clause such as `answers differ by gender (female, male) within age`, for one stimulus or for all."""
        model = self.sample.model
        groups = self.tests.groups if stimulus is None else self.list_shown_groups(stimulus)
        subject = f"mean {model.property}" if model.property else "themes" if model.is_of_themes else "answers"
        ending = "s" if model.property else ""
        attribute = " × ".join(model.attributes)
        names = ", ".join(groups) if len(groups) <= _MAX_NAMED_GROUPS else f"{len(groups)} groups"
        relation = f"change{ending} with {attribute}" if model.is_trend else f"differ{ending} by {attribute} ({names})"
        if self.is_narrowed and len(groups) <= _MAX_NAMED_GROUPS:
            *others, last = (f"{attribute} {format_group(group)}" for group in groups)
            relation = f"differ{ending} between {', '.join(others)} and {last}"
        strata = ["respondents"] * model.is_paired + model.strata
        within = f" within {' and '.join(strata)}" if strata else ""
        adjusted = f", adjusted for {' and '.join(model.covariates)}" if model.covariates else ""
        return f"{subject} {relation}{within}{adjusted}"


def format_group(name: str) -> str:
    """Spell out a range of numbers.

    >>> [format_group(name) for name in ("18..25", "26..", "..20", "female")]
    ['18 to 25', '26 or more', 'up to 20', 'female']
    """
    if not (match := re.fullmatch(r"(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?", name)):
        return name
    low, high = match.groups()
    return f"{low} to {high}" if low and high else f"{low} or more" if low else f"up to {high}"


def get_comparison(context: AnalysisContext, options: Arguments) -> AttributeComparison:
    """Return the permutation tests of an attribute's groups.

    A test's statistic can't be subtracted from a total, so a file has the same tests as the terminal. It lacks the
    counts, shares and means of the complementary cells.
    """
    paths = [Path(path) for path in (options.categories, options.vectors) if path]
    file_versions = [(path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.is_file()]
    with context.suspend_file_rules():
        comparison = context.get_cached(
            ("comparison", repr(options), *file_versions), lambda: _create_comparison(context, options)
        )
    if not context.file_min_group:
        return comparison
    cells = comparison.sample.complementary_cells
    context.record_withheld_cells("complementary", WithheldCells(0, len(cells)), options.min_group)
    return replace(comparison, withheld_cells=cells, shows_sizes=context.describe_sample()["answers"] is not None)


def _create_comparison(context: AnalysisContext, options: Arguments) -> AttributeComparison:
    sample = select_sample(context, options)
    model = sample.model
    comparison_class = PropertyComparison if model.property else TrendComparison if model.is_trend else GroupComparison
    tests = (ScoreComparison if model.score else comparison_class)(
        words=context.snapshot.words,
        groups=sample.groups,
        answers=sample.answers,
        permutation_count=options.permutations,
        seed=options.seed,
        min_driver_respondents=options.min_group,
        scores=sample.scores,
        covariates=sample.covariates,
        reactions=sample.reactions,
        between_groups=sample.between_groups,
        has_ids=model.has_ids,
    )
    test_within_themes = cache(partial(compare_within_themes, tests, sample))
    return AttributeComparison(tests, sample, context.withheld_note, test_within_themes, bool(options.groups))
