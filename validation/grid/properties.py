"""The interval of `properties`, for the smaller group's mean."""

import functools
from collections.abc import Callable

import numpy as np
import pandas as pd

from assocnet.analytics.properties.means import compute_property_means
from validation.grid.outcomes import SIMULATED_SCENARIOS, check_coverage, select_smaller_group
from validation.grid.populations import REAL_SCENARIOS, get_populations
from validation.grid.runner import Method
from validation.grid.studies import Studies

type ValueGetter = Callable[[pd.DataFrame], pd.Series]


def _get_values(answers: pd.DataFrame) -> pd.Series:
    return answers["value"]


def _get_first_values(answers: pd.DataFrame) -> pd.Series:
    """A person's single valence or rating is bimodal or has a ceiling, which their mean over a list hides."""
    return answers["value"].where(answers["position"] == 1)


def _get_reaction_times(answers: pd.DataFrame) -> pd.Series:
    return np.exp(4 + 0.6 * answers["value"])


@functools.cache
def _get_true_mean(scenario: str, get_values: ValueGetter) -> float:
    population = get_populations(scenario)[0]
    return get_values(population).groupby(population["person"]).mean().mean()


def measure_coverage(studies: Studies, get_values: ValueGetter) -> np.ndarray:
    answers = select_smaller_group(studies)
    answers = answers.assign(unit=answers["person"], value=get_values(answers), copies=1, is_predicted=False)
    table = compute_property_means(answers)
    return check_coverage(table["low"], table["high"], _get_true_mean(studies.cell.scenario, get_values))


METHODS = [
    Method("`properties`: all answers", "coverage", functools.partial(measure_coverage, get_values=_get_values)),
    Method(
        "`properties`: first answers",
        "coverage",
        functools.partial(measure_coverage, get_values=_get_first_values),
        REAL_SCENARIOS,
    ),
    Method(
        "`properties`: log-normal reaction times",
        "coverage",
        functools.partial(measure_coverage, get_values=_get_reaction_times),
        SIMULATED_SCENARIOS,
    ),
]
