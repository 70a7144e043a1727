"""Simulated lists of answers with planted themes."""

import string

import numpy as np
import pandas as pd


def simulate_themes(
    theme_count: int = 4,
    theme_size: int = 12,
    respondents: int = 150,
    list_length: int = 6,
    persistence: float = 0.7,
    seed: int = 0,
) -> pd.DataFrame:
    """Return `respondent`, `stimulus`, `position` and `reaction`. A reaction's first letter is its theme.

    An answer keeps the previous answer's theme with probability `persistence`, and otherwise has a random theme.
    Words have Zipf's frequencies within a theme, and a list repeats none. The stimulus is `topic`.
    """
    rng = np.random.default_rng(seed)
    letters = string.ascii_lowercase
    words = [first + second for first in letters[:theme_count] for second in letters[:theme_size]]
    themes, ranks = np.divmod(np.arange(len(words)), theme_size)
    rows = []
    for respondent in range(respondents):
        weights = 1 / (ranks + 2)
        theme = -1
        for position in range(1, list_length + 1):
            if rng.random() >= persistence or not weights[themes == theme].any():
                theme = rng.choice(np.unique(themes[weights > 0]))
            probabilities = weights * (themes == theme)
            word = rng.choice(len(words), p=probabilities / probabilities.sum())
            weights[word] = 0
            rows.append((f"p{respondent}", "topic", position, f"{words[word]}x"))
    return pd.DataFrame(rows, columns=["respondent", "stimulus", "position", "reaction"])
