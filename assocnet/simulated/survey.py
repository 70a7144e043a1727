"""A simulated survey with one stimulus."""

import numpy as np
import pandas as pd

from assocnet.simulated.themes import simulate_themes

THEMES = {
    "transport": "traffic bus subway taxi car train tram bicycle",
    "nuisances": "noise pollution crowds stress dirt crime smog litter",
    "culture": "museum theatre concert cinema gallery library opera festival",
    "buildings": "skyscraper tower office apartment bridge hotel mall cathedral",
}


def simulate_survey(respondents: int = 300, seed: int = 0) -> pd.DataFrame:
    """Return a survey export with a row for each person: `respondent`, `location`, and five answers to "city".

    The answers are in `Q1_1` to `Q1_5`, and come from the four `THEMES`. People whose `location` is `village` name
    nuisances more often and culture less often than those in a `town`.

    Examples
    --------
    >>> simulate_survey(20).shape
    (20, 7)
    """
    words = np.array([text.split() for text in THEMES.values()])
    answers = simulate_themes(len(words), words.shape[1], respondents, list_length=5, seed=seed)
    themes, ranks = (answers["reaction"].str[index].map(ord).to_numpy() - ord("a") for index in (0, 1))
    table = pd.DataFrame(words[themes, ranks].reshape(respondents, -1), columns=[f"Q1_{i}" for i in range(1, 6)])
    log_odds = 0.3 * np.array([0, 1, -1, 0])[themes].reshape(respondents, -1).sum(axis=1)
    is_in_village = np.random.default_rng([seed, 1]).logistic(log_odds) > 0
    table.insert(0, "location", np.where(is_in_village, "village", "town"))
    table.insert(0, "respondent", range(1, respondents + 1))
    return table
