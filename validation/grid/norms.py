"""The intervals of `norms`, for the smaller group's shares of the population's most frequent reactions."""

import functools

import numpy as np
import pandas as pd

from assocnet.analytics.norms.respondents import compute_respondent_statistics
from assocnet.analytics.numerics.intervals import compute_wilson_interval
from validation.grid.outcomes import check_coverage, select_smaller_group
from validation.grid.populations import get_populations
from validation.grid.runner import Method
from validation.grid.studies import Studies

_REACTION_COUNT = 20


@functools.cache
def _get_true_shares(scenario: str) -> pd.DataFrame:
    population = get_populations(scenario)[0]
    forward = population["reaction"].value_counts(normalize=True).head(_REACTION_COUNT)
    people = population.drop_duplicates(["person", "reaction"])["reaction"].value_counts()[forward.index]
    return pd.DataFrame({"forward": forward, "respondent_share": people / population["person"].nunique()})


def measure_coverage(studies: Studies, column: str, prefix: str) -> np.ndarray:
    """A pair that nobody gave has no row. It is a miss if its share of people is above Wilson's bound for 0."""
    truths = _get_true_shares(studies.cell.scenario)
    answers = select_smaller_group(studies)
    pairs = answers.loc[answers["reaction"].isin(truths.index), ["stimulus", "reaction"]].drop_duplicates()
    stimuli, reactions = pairs.to_numpy().T
    table = compute_respondent_statistics(
        answers.assign(respondent=pd.Categorical(answers["person"])), stimuli, reactions
    )
    zero_bound = compute_wilson_interval(np.zeros(1), np.full(1, studies.cell.group_sizes[0]))[1]
    is_covered = np.tile(truths["respondent_share"].to_numpy() <= zero_bound, (studies.run_count, 1))
    is_covered[stimuli, truths.index.get_indexer(reactions)] = check_coverage(
        table[f"{prefix}low"], table[f"{prefix}high"], truths[column][reactions]
    )
    return is_covered.ravel()


METHODS = [
    Method(
        f"`norms`: `{column}`",
        "coverage",
        functools.partial(measure_coverage, column=column, prefix=prefix),
        run_range=(100, 1000),
    )
    for column, prefix in [("forward", ""), ("respondent_share", "respondent_")]
]
