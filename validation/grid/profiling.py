"""The test and the interval of `profile`. A study takes 105 fits, so only a few cells run.

A classifier may use any difference between the groups, including their spread and the lengths of their lists. Its null
hypothesis therefore holds only where both groups have one population.
"""

import numpy as np
import pandas as pd

from validation.grid.outcomes import check_coverage, iterate_studies
from validation.grid.runner import Method
from validation.grid.studies import Cell, Studies
lazy from assocnet.studies.profiling.classification import evaluate_classifier, normalise_kernel

_SHUFFLE_COUNT = 20
_NULL_CELLS = {Cell("politics survey", 50, 0.1)}
_COVERAGE_CELLS = {Cell("longer lists", 20, 0.5)}


def tabulate_scores(studies: Studies) -> pd.DataFrame:
    """Classify each study's people by their counts of the reactions."""
    authors = np.arange(studies.cell.size)
    labels = np.repeat([0, 1], studies.cell.group_sizes)
    rows = []
    for seed, study in enumerate(iterate_studies(studies.answers, studies.cell.size)):
        counts = np.zeros((len(authors), len(study)))
        np.add.at(counts, (study["person"], study["reaction"].factorize()[0]), 1)
        kernel, _ = normalise_kernel(counts @ counts.T, np.zeros(len(authors)))
        rows.append(evaluate_classifier(kernel, labels, authors, authors, authors, _SHUFFLE_COUNT, seed))
    return pd.DataFrame(rows)


def measure_rejections(studies: Studies) -> np.ndarray:
    return (tabulate_scores(studies)["verdict"] == "above chance").to_numpy()


def measure_coverage(studies: Studies) -> np.ndarray:
    """The true value is the expected score in a study of this size, estimated by the mean over `studies`."""
    table = tabulate_scores(studies)
    return check_coverage(table["low"], table["high"], table["score"].mean())


METHODS = [
    Method(
        "`profile`: the test",
        "false positives",
        measure_rejections,
        select=_NULL_CELLS.__contains__,
        run_range=(100, 200),
    ),
    Method("`profile`: `score`", "coverage", measure_coverage, select=_COVERAGE_CELLS.__contains__, run_range=(50, 50)),
]
