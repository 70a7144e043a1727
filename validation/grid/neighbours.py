"""The test of `neighbours --by`, in a simulated embedding where the words of a theme are close."""

import functools

import numpy as np

from assocnet.analytics.comparison.list_lengths import find_surplus_answers
from assocnet.analytics.embeddings.overlap import build_profiles, run_position_test
from assocnet.analytics.numerics.nearest import normalise_rows
from validation.grid.populations import get_populations
from validation.grid.runner import Method
from validation.grid.studies import Studies

_DIMENSIONS = 32
_PERMUTATIONS = 39


@functools.cache
def _get_vectors(scenario: str) -> np.ndarray:
    """Return a vector for each reaction. Two words of a theme have a cosine of about .5."""
    rng = np.random.default_rng(0)
    words = get_populations(scenario)[0].drop_duplicates("reaction")
    vectors = rng.normal(size=(words["reaction"].max() + 1, _DIMENSIONS))
    vectors[words["reaction"]] += rng.normal(size=(words["theme"].max() + 1, _DIMENSIONS))[words["theme"]]
    return normalise_rows(vectors)


def measure_rejections(studies: Studies) -> np.ndarray:
    vectors = _get_vectors(studies.cell.scenario)
    p_values = []
    answers = studies.answers[~find_surplus_answers(studies.answers, False, 0)]
    columns = answers[["person", "group", "reaction"]].to_numpy().T
    for rows in answers.groupby("stimulus").indices.values():
        profiles, associates, groups = build_profiles(*columns[:, rows])
        p_values.append(run_position_test(profiles @ vectors[associates], groups, _PERMUTATIONS, studies.rng))
    return np.array([p_value <= 0.05 for p_value in p_values if not np.isnan(p_value)])


METHODS = [
    Method(
        "`neighbours --by`",
        "false positives",
        measure_rejections,
        select=lambda cell: cell.size < 200 or cell.share == 0.1,
        run_range=(100, 900),
    )
]
