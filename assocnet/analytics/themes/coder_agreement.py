"""The agreement of two coders who each put the same words into categories."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from assocnet.analytics.numerics.intervals import compute_wilson_interval


class CoderAgreement(NamedTuple):
    """The share of words with equal categories, and Cohen's kappa with its 95% interval."""

    word_count: int
    agreed_count: int
    kappa: float | None  # None if both coders used only one and the same category
    low: float | None
    high: float | None


def compute_coder_agreement(pairs: Sequence[tuple[Hashable, Hashable]]) -> CoderAgreement:
    """Return the agreement of `pairs`, which have each coder's category of one word.

    The interval is Wilson's for the observed agreement, rescaled as kappa is. Unlike the usual asymptotic interval, it
    has a width at perfect agreement.

    >>> round(compute_coder_agreement([("a", "a"), ("a", "b"), ("b", "b"), ("b", "b")]).kappa, 2)
    0.5
    """
    agreed_count = sum(first == second for first, second in pairs)
    first_counts, second_counts = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    chance_count = sum(count * second_counts[category] for category, count in first_counts.items())
    if chance_count == len(pairs) ** 2:
        return CoderAgreement(len(pairs), agreed_count, None, None, None)
    chance = chance_count / len(pairs) ** 2
    shares = (agreed_count / len(pairs), *compute_wilson_interval(np.array(agreed_count), np.array(len(pairs))))
    kappa, low, high = (float(np.clip((share - chance) / (1 - chance), -1, 1)) for share in shares)
    return CoderAgreement(len(pairs), agreed_count, kappa, low, high)
