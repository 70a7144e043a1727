"""What the measures of several methods share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from validation.grid.populations import REAL_SCENARIOS, SCENARIOS
from validation.grid.studies import Cell, Studies

SIMULATED_SCENARIOS = tuple(name for name in SCENARIOS if name not in REAL_SCENARIOS)


def check_coverage(low, high, truth) -> np.ndarray:
    """Return whether each interval contains `truth`. One with a NaN bound is a refusal, and is omitted."""
    low, high, truth = (np.ravel(array).astype(float) for array in np.broadcast_arrays(low, high, truth))
    return ((low <= truth) & (truth <= high))[~np.isnan(low + high)]


def has_small_group(cell: Cell) -> bool:
    """Select the cells with 2, 5, 10 and 20 people in the smaller group, for a method that is too slow for all."""
    return cell.size == 20 or cell.group_sizes[0] == 20


def select_smaller_group(studies: Studies) -> pd.DataFrame:
    return studies.answers[studies.answers["group"] == 0]


def iterate_studies(answers: pd.DataFrame, study_size: int) -> Iterator[pd.DataFrame]:
    """Yield each study's answers, with `person` numbered from 0, for a method that takes one study at a time."""
    answers = answers.assign(person=answers["person"] % study_size)
    return (rows for _, rows in answers.groupby("stimulus"))
