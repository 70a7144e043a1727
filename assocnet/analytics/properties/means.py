"""The mean of a property over respondents, for each stimulus and group."""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.numerics.intervals import MIN_INTERVAL_RESPONDENTS

_CELL = ["stimulus", "group"]
_UNSEEN_KURTOSIS = 4  # added to the sample's excess kurtosis, because a small sample often lacks the tail


def compute_property_means(answers: pd.DataFrame) -> pd.DataFrame:
    """Average `value` within each respondent, and then over the respondents of each stimulus and group.

    `answers` has the codes `stimulus`, `group` and `unit`, `value` (NaN if unknown), `is_predicted`, and `copies`,
    the number of respondents that a row represents. The result has `stimulus`, `group`, `mean`, the 95% bounds `low`
    and `high`, the `respondents` with a value, and the shares of answers with a known value (`coverage`) and with a
    predicted one (`predicted`).
    """
    has_value = answers["value"].notna()
    copies = answers["copies"]
    totals = answers[_CELL].assign(
        answers=copies,
        coverage=copies * (has_value & ~answers["is_predicted"]),
        predicted=copies * answers["is_predicted"],
    )
    totals = totals.groupby(_CELL).sum()
    units = answers[has_value].groupby([*_CELL, "unit"]).agg(value=("value", "mean"), copies=("copies", "first"))
    table = _estimate_means(units["value"], units["copies"]).reindex(totals.index)
    table["respondents"] = table["respondents"].fillna(0).astype("int64")
    return table.join(totals[["coverage", "predicted"]].div(totals["answers"], axis=0)).reset_index()


def _estimate_means(values: pd.Series, copies: pd.Series) -> pd.DataFrame:
    """Return each cell's mean with Student's interval, or with none if it has too few values or all are equal.

    Reaction times and frequencies are skewed, so the bound on the side of the longer tail moves outwards by the
    first Cornish-Fisher term of the t statistic (Johnson 1978). Heavy tails make the variance less certain, so the
    degrees of freedom are Satterthwaite's for it, 2 / (2 / (n - 1) + excess kurtosis / n).
    """
    sizes = copies.groupby(_CELL).sum()
    means = (copies * values).groupby(_CELL).sum() / sizes
    residuals = values - means.reindex(values.index.droplevel("unit")).to_numpy()
    has_interval = (values.groupby(_CELL).nunique() > 1) & (sizes >= MIN_INTERVAL_RESPONDENTS)
    second_moments, third_moments, fourth_moments = (
        ((copies * residuals**power).groupby(_CELL).sum() / sizes).where(has_interval) for power in (2, 3, 4)
    )
    variances = second_moments * sizes / (sizes - 1)
    excess_kurtosis = (fourth_moments / second_moments**2 - 3).clip(lower=0) + _UNSEEN_KURTOSIS
    quantiles = special.stdtrit(2 / (2 / (sizes - 1) + excess_kurtosis / sizes), 0.975)
    margins = quantiles * np.sqrt(variances / sizes)
    shifts = third_moments * (2 * quantiles**2 + 1) / (6 * variances * sizes)
    bounds = {"low": means - margins + shifts.clip(upper=0), "high": means + margins + shifts.clip(lower=0)}
    return pd.DataFrame({"mean": means, **bounds, "respondents": sizes})
