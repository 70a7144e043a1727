"""Whether a score of lists differs between groups, or changes with a numeric attribute."""

from typing import override

import numpy as np

from assocnet.analytics.comparison.property_comparison import PropertyComparison


class ScoreComparison(PropertyComparison):
    """The comparison of `value`, which is a result of `lists.average_lists`. No single word contributes to a score."""

    @override
    def _is_skewed(self, values: np.ndarray) -> bool:
        """Counts are skewed, also where a small sample does not show it."""
        return True

    @override
    def _list_driver_words(self, stimulus: int, difference: float) -> list[str]:
        return []
