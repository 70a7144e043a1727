"""The result of a power-law fit, and its verdict as text."""

from dataclasses import dataclass, field

import numpy as np

ALTERNATIVES = ("lognormal", "exponential", "truncated_power_law")

_SIGNIFICANCE_LEVEL = 0.1  # as in Clauset, Shalizi & Newman (2009), for goodness of fit and likelihood ratios
_MIN_CONCLUSIVE_TAIL_SIZE = 50
_MIN_CONCLUSIVE_RANGE = 3  # the ratio of the largest value to xmin
_CURVE_POINT_COUNT = 60
_ESTIMATE_COLUMNS = ("alpha", "xmin", "n_tail", "ks", "p_value", "verdict", "n")
_RESAMPLING_COLUMNS = ("alpha_low", "alpha_high", "xmin_low", "xmin_high", "resamples", "seed")


@dataclass(frozen=True)
class LikelihoodRatioTest:
    """A comparison with an alternative on the tail. A negative `ratio` with a small `p_value` favours the latter."""

    ratio: float
    p_value: float
    ccdf: np.ndarray = field(repr=False, compare=False)  # the alternative's, at the fit's `curve_points`


@dataclass
class PowerLawFit:
    """A discrete power law fitted to the values from `xmin` up. `fit_power_law` describes the fields."""

    alpha: float
    xmin: int
    n_tail: int
    ks: float
    n: int
    resamples: int
    seed: int
    values: np.ndarray = field(repr=False)  # the distinct positive values, ascending
    counts: np.ndarray = field(repr=False)  # the frequency of each
    p_value: float | None = None
    alpha_low: float | None = None
    alpha_high: float | None = None
    xmin_low: float | None = None
    xmin_high: float | None = None
    second_xmin: int | None = None  # another cut-off that fits almost as well, with a different alpha
    second_alpha: float | None = None
    rivals: dict[str, LikelihoodRatioTest] = field(default_factory=dict)
    verdict: str = ""
    zero_count: int = 0

    @property
    def is_tail_too_short(self) -> bool:
        """Whether the tail has too few values, or too narrow a range, for a conclusive test."""
        return self.n_tail < _MIN_CONCLUSIVE_TAIL_SIZE or self.values[-1] < _MIN_CONCLUSIVE_RANGE * self.xmin

    @property
    def curve_points(self) -> np.ndarray:
        """Log-spaced integers from `xmin` to the largest value, at which the fitted curves are evaluated."""
        return np.unique(np.geomspace(self.xmin, self.values[-1], _CURVE_POINT_COUNT).round())

    def to_row(self) -> dict[str, float | str | None]:
        """Return the estimates and the test results by column name."""
        row = {name: getattr(self, name) for name in _ESTIMATE_COLUMNS + _RESAMPLING_COLUMNS}
        for name in ALTERNATIVES:
            test = self.rivals.get(name)
            row[f"{name}_ratio"] = test.ratio if test else None
            row[f"{name}_p"] = test.p_value if test else None
        return row


def format_verdict(fit: PowerLawFit) -> str:
    """Summarise the goodness-of-fit test, the likelihood-ratio tests and any caveats."""
    sentences = [_describe_goodness_of_fit(fit), *_describe_alternatives(fit)]
    first_decile_index = np.searchsorted(np.cumsum(fit.counts), fit.n / 10)
    mode_index = fit.counts.argmax()
    if mode_index > first_decile_index:
        sentences.append(f"The distribution is single-peaked, around {fit.values[mode_index]:.0f}.")
    if fit.second_xmin is not None and not fit.is_tail_too_short:
        sentences.append(
            f"Alpha is uncertain: xmin {fit.second_xmin} fits almost as well, with {fit.second_alpha:.2f}."
        )
    if fit.zero_count:
        zeros = "1 zero was" if fit.zero_count == 1 else f"{fit.zero_count:,} zeros were"
        sentences.append(f"{zeros} left out.")
    return " ".join(sentences)


def _describe_goodness_of_fit(fit: PowerLawFit) -> str:
    """A short tail has too little power to support a power law, but can reject one."""
    is_rejected = fit.p_value is not None and fit.p_value < _SIGNIFICANCE_LEVEL
    if fit.is_tail_too_short and not is_rejected:
        return f"The tail is too short to judge: {fit.n_tail:,} values, from {fit.xmin} to {fit.values[-1]:.0f}."
    population = "the positive values" if fit.zero_count else "all"
    tail_text = f"the {fit.n_tail:,} values from {fit.xmin} up ({fit.n_tail / fit.n:.1%} of {population})"
    if fit.p_value is None:
        return f"The fit to {tail_text} was not tested: there were no resamples."
    shown_p_value = min(fit.p_value, _SIGNIFICANCE_LEVEL - 0.001) if is_rejected else fit.p_value  # never 0.100
    p_value_text = f"p = {shown_p_value:.3f}" if fit.p_value else f"p < {1 / fit.resamples:.2g}"
    outcome = "rejected" if is_rejected else "plausible"
    text = f"A power law is {outcome} for {tail_text}, {p_value_text}"
    standard_error = np.sqrt(_SIGNIFICANCE_LEVEL * (1 - _SIGNIFICANCE_LEVEL) / fit.resamples)
    if abs(fit.p_value - _SIGNIFICANCE_LEVEL) < 2 * standard_error:
        return f"{text}, but only just: this is within resampling error of {_SIGNIFICANCE_LEVEL}."
    return f"{text}."


def _describe_alternatives(fit: PowerLawFit) -> list[str]:
    tests = {name.replace("_", " "): test for name, test in fit.rivals.items()}
    better = [name for name, test in tests.items() if test.p_value < _SIGNIFICANCE_LEVEL and test.ratio < 0]
    worse = [name for name, test in tests.items() if test.p_value < _SIGNIFICANCE_LEVEL and test.ratio > 0]
    inconclusive = [name for name in tests if name not in better + worse]
    outcomes = {"Fits better": better, "Fits worse": worse, "Can't be told apart from it": inconclusive}
    return [f"{outcome}: {', '.join(names)}." for outcome, names in outcomes.items() if names]
