"""The intervals and tests of `powerlaw`."""

import numpy as np

from assocnet.analytics.powerlaw.fitting import fit_power_law
from validation.intervals.rates import average_outcomes

RUN_COUNT = 200
DESIGNS = {
    "1,000 values, alpha 2.5 from 1": {"tail_size": 1000, "alpha": 2.5, "xmin": 1},
    "1,000 values, 500 with alpha 3 from 8": {"tail_size": 500, "alpha": 3, "xmin": 8},
}
_VALUE_COUNT = 1000
_RESAMPLE_COUNT = 200
_MAX_VALUE = 100_000


def measure_rates(
    rng: np.random.Generator, run_count: int, tail_size: int, alpha: float, xmin: int, rivals: bool = True
) -> dict[str, float]:
    """Return the coverage and the rejection rates for a true power law, with uniform values below `xmin`."""
    cumulative_weights = np.cumsum(np.arange(xmin, _MAX_VALUE, dtype=float) ** -alpha)

    def run_study() -> dict[str, bool]:
        tail = xmin + np.searchsorted(cumulative_weights, rng.uniform(0, cumulative_weights[-1], tail_size))
        values = np.concatenate([tail, rng.integers(1, max(xmin, 2), _VALUE_COUNT - tail_size)])
        fit = fit_power_law(values, _RESAMPLE_COUNT, int(rng.integers(2**31)), rivals)
        outcomes = {
            "`powerlaw`: alpha": fit.alpha_low <= alpha <= fit.alpha_high,
            "`powerlaw`: xmin": fit.xmin_low <= xmin <= fit.xmin_high,
            "`powerlaw`: rejected, nominal 10%": fit.p_value < 0.1,
        }
        for name, test in fit.rivals.items():
            outcomes[f"`powerlaw`: {name.replace('_', ' ')} fits better, at p < .1"] = (
                test.p_value < 0.1 and test.ratio < 0
            )
        return outcomes

    return average_outcomes(run_study, run_count)
