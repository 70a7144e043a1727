"""The column names by which an answer measure is recognised."""

import re

TIME_PATTERN = re.compile(
    "(response|reaction|answer)?(rts?|latency)(ms|s|sec)?|(response|reaction|answer)time(ms|s|sec)?|(firstkey|submit)ms"
)
RATING_PATTERN = re.compile(
    "(response|reaction|answer)?"
    "(ratings?|valence|arousal|confidence|importance|valoracion|valencia|importancia|bewertung|оценка)(ratings?)?"
)


def has_rating_name(column_name: str) -> bool:
    """Return whether any word of `column_name` names a rating.

    >>> [has_rating_name(name) for name in ("rating", "sea_2_valence", "Valoración1", "catRating", "operating")]
    [True, True, True, True, False]
    """
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column_name).lower().replace("ó", "o"))
    return any(map(RATING_PATTERN.fullmatch, words))
