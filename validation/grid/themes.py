"""The share of studies that show any theme, although their reactions are shuffled within positions."""

import numpy as np
import pandas as pd

from assocnet.analytics.themes.discovery import tabulate_themes
from validation.grid.runner import Method
from validation.grid.studies import Studies


def detect_themes(studies: Studies) -> np.ndarray:
    answers = studies.answers.rename(columns={"person": "unit"})
    answers["reaction"] = answers.groupby(["stimulus", "position"])["reaction"].transform(studies.rng.permutation)
    # Words of two tokens, which are neither plurals nor look-alikes.
    words = pd.Index([f"word {code}" for code in range(answers["reaction"].max() + 1)])
    return np.isin(np.arange(studies.run_count), tabulate_themes(answers, words, 0)["stimulus"])


# Themes ignore the groups, so one share of each size suffices.
METHODS = [
    Method(
        "themes",
        "false positives",
        detect_themes,
        ("equal lists", "longer lists", "repeated lists", "politics survey", "Spanish survey", "fluency lists"),
        lambda cell: cell.share == 0.5,
        run_range=(100, 600),
        limit=0.05,
    )
]
