"""The bias of a group's entropy, as counted and at equal numbers of answers."""

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.diversity import compare_diversity
from validation.grid.studies import Cell, draw_studies

SCENARIOS = ("one answer", "equal lists", "politics survey", "fluency lists")  # both groups have one population
_RUN_COUNT = 200


def measure_entropy_gaps(scenario: str) -> dict[str, float]:
    """Return the mean entropy of 180 people less that of 20, which should be 0."""
    answers = draw_studies(Cell(scenario, 200, 0.1), _RUN_COUNT, np.random.default_rng(0)).answers
    separate_answers = answers.assign(stimulus=2 * answers["stimulus"] + answers["group"])
    return {
        name: np.diff(compare_diversity(rows).groupby("group")["entropy_bits"].mean()).item()
        for name, rows in {"as counted": separate_answers, "at equal answers": answers}.items()
    }


def run() -> None:
    print(pd.DataFrame({name: measure_entropy_gaps(name) for name in SCENARIOS}).T.round(3).to_string())
