"""The intervals of `cloze results` for people. The smaller group plays, and each of its answers is a round of items."""

import functools

import numpy as np
import pandas as pd

from validation.grid.outcomes import SIMULATED_SCENARIOS, check_coverage, has_small_group, select_smaller_group
from validation.grid.populations import get_populations
from validation.grid.runner import Method
from validation.grid.studies import Studies
from validation.intervals.cloze import ITEMS_PER_PAIR, compute_true_accuracies, list_intervals, simulate_outcomes

_ITEM_COUNT = 40 * ITEMS_PER_PAIR
_ITEMS_PER_ROUND = 5


def _get_skills(answers: pd.DataFrame) -> np.ndarray:
    return 0.7 * (answers["value"].to_numpy() - 5)


@functools.cache
def _get_true_accuracies(scenario: str) -> dict[str, float]:
    return compute_true_accuracies(np.quantile(_get_skills(get_populations(scenario)[0]), (np.arange(500) + 0.5) / 500))


def measure_coverage(studies: Studies, name: str) -> np.ndarray:
    """Each study is a judge."""
    answers = select_smaller_group(studies)
    trials = answers.iloc[np.repeat(np.arange(len(answers)), _ITEMS_PER_ROUND)]
    judges, persons = trials[["stimulus", "person"]].to_numpy().T
    items = studies.rng.integers(_ITEM_COUNT, size=len(trials))
    outcomes = simulate_outcomes(studies.rng, judges, items, persons % studies.cell.size, _get_skills(trials))
    return check_coverage(*list_intervals(outcomes, _get_true_accuracies(studies.cell.scenario))[name].to_numpy().T)


METHODS = [
    Method(
        f"`cloze results`: {name}",
        "coverage",
        functools.partial(measure_coverage, name=name),
        SIMULATED_SCENARIOS,
        has_small_group,
        (100, 600),
    )
    for name in ("accuracies", "the gap")
]
