"""The intervals of `evaluate --by`. A study takes 15 fits, so only a few cells run."""

import numpy as np
import pandas as pd

from assocnet.analytics.evaluation.prediction import cross_validate_models
from assocnet.core.responses import Responses
from validation.grid.outcomes import check_coverage, iterate_studies
from validation.grid.runner import Method
from validation.grid.studies import Cell, Studies

_FOLD_COUNT = 5
_CELLS = {
    Cell("one answer", 20, 0.25),
    Cell("more spread", 50, 0.1),
    Cell("politics survey", 50, 0.5),
}


def tabulate_scores(studies: Studies) -> pd.DataFrame:
    words = pd.RangeIndex(max(population["reaction"].max() for population in studies.populations) + 1)
    tables = []
    for seed, study in enumerate(iterate_studies(studies.answers, studies.cell.size)):
        answers = study[["reaction"]].assign(stimulus=0, respondent=pd.Categorical(study["person"]))
        responses = Responses(words, answers.reset_index(drop=True))
        tables.append(cross_validate_models(responses, study["group"].to_numpy(), _FOLD_COUNT, seed))
    return pd.concat(tables, ignore_index=True)


def measure_coverage(studies: Studies) -> np.ndarray:
    """The true value is the expected one in a study of this size, estimated by the mean over `studies`."""
    table = tabulate_scores(studies)
    truths = table.groupby(["method", "metric"])[["score", "gain"]].transform("mean")
    has_gain = table["method"] != "pooled"
    return np.append(
        check_coverage(table["low"], table["high"], truths["score"]),
        check_coverage(table["gain_low"][has_gain], table["gain_high"][has_gain], truths["gain"][has_gain]),
    )


METHODS = [
    Method(
        "`evaluate --by`: scores and gains",
        "coverage",
        measure_coverage,
        select=_CELLS.__contains__,
        run_range=(40, 40),
    )
]
