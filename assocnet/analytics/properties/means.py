"""The mean of a property over respondents, for each stimulus and group."""

import numpy as np
import pandas as pd
from scipy import special

_CELL = ["stimulus", "group"]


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
    """Return each cell's mean with Student's interval, or with no interval if all its values are equal.

    Reaction times and frequencies are skewed, so the bound on the side of the longer tail moves outwards by the
    first Cornish-Fisher term of the t statistic (Johnson 1978).
    """
    sizes = copies.groupby(_CELL).sum()
    means = (copies * values).groupby(_CELL).sum() / sizes
    residuals = values - means.reindex(values.index.droplevel("unit")).to_numpy()
    variances = ((copies * residuals**2).groupby(_CELL).sum() / (sizes - 1)).where(values.groupby(_CELL).nunique() > 1)
    third_moments = (copies * residuals**3).groupby(_CELL).sum() / sizes
    quantiles = special.stdtrit(sizes - 1, 0.975)
    margins = quantiles * np.sqrt(variances / sizes)
    shifts = third_moments * (2 * quantiles**2 + 1) / (6 * variances * sizes)
    bounds = {"low": means - margins + shifts.clip(upper=0), "high": means + margins + shifts.clip(lower=0)}
    return pd.DataFrame({"mean": means, **bounds, "respondents": sizes})
