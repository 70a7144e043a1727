"""Likelihood-ratio tests of a fitted power law against alternative distributions, using the `powerlaw` package."""

import warnings

import numpy as np
from scipy import integrate, special
lazy import powerlaw

from assocnet.analytics.powerlaw.result import ALTERNATIVES, LikelihoodRatioTest, PowerLawFit

_EXACT_TERM_COUNT = 1000


def compare_alternatives(fit: PowerLawFit) -> dict[str, LikelihoodRatioTest]:
    """Return a test for each alternative distribution that could be fitted to the tail of `fit`."""

    # The subclasses are local so that `powerlaw` is imported only when this function is called.
    class StablePowerLaw(powerlaw.Power_Law):
        @property
        def _pdf_discrete_normalizer(self) -> float:
            """The base class computes 1 - (1 - zeta), which cancels catastrophically on a steep tail."""
            return 1 / special.zeta(self.alpha, self.xmin)

    class FastTruncatedPowerLaw(powerlaw.Truncated_Power_Law):
        @property
        def _pdf_discrete_normalizer(self) -> float:
            """The base class uses arbitrary precision, which takes about a second for each fit."""
            return 1 / compute_truncated_sum(self.alpha, self.Lambda, self.xmin)

    is_in_tail = fit.values >= fit.xmin
    tail = np.repeat(fit.values[is_in_tail], fit.counts[is_in_tail].astype(np.int64))
    tests = {}
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        model = powerlaw.Fit(
            tail,
            discrete=True,
            xmin=fit.xmin,
            estimate_discrete=False,
            verbose=0,
            parameter_ranges={"alpha": [0, None]},  # The default upper bound is 3, typical of association networks.
        )
        model.supported_distributions = model.supported_distributions | {
            "power_law": StablePowerLaw,
            "truncated_power_law": FastTruncatedPowerLaw,
        }
        model.power_law.alpha = fit.alpha
        for name in ALTERNATIVES:
            # For nested models, `model.distribution_compare` would import all of scipy.stats.
            first, second = (getattr(model, key).loglikelihoods(model.data) for key in ("power_law", name))
            ratio, p_value = powerlaw.loglikelihood_ratio(first, second, normalized_ratio=True)
            if np.isfinite([ratio, p_value]).all():
                if name == "truncated_power_law":
                    # The power law is its boundary case, so half of the null distribution of the ratio is at 0.
                    p_value = special.chdtrc(1, 2 * np.sum(second - first)) / 2 if ratio < 0 else 1
                ccdf = getattr(model, name).ccdf(fit.curve_points)
                tests[name] = LikelihoodRatioTest(float(ratio), float(p_value), ccdf)
    return tests


def compute_truncated_sum(alpha: float, rate: float, start: float) -> float:
    """Return Σ x^-alpha exp(-rate x) over x ≥ `start`: the first terms exactly, the rest as an integral over ln x."""
    x = start + np.arange(_EXACT_TERM_COUNT, dtype=float)
    lower_limit = np.log(x[-1] + 0.5)
    upper_limit = np.log(x[-1] + 0.5 + 40 / max(rate, 1e-30))
    remainder, _ = integrate.fixed_quad(
        lambda u: np.exp((1 - alpha) * u - rate * np.exp(u)), lower_limit, upper_limit, n=200
    )
    return np.sum(x**-alpha * np.exp(-rate * x)) + remainder
