"""Rates over simulated studies."""

from collections.abc import Callable, Mapping

import pandas as pd


def average_outcomes(run_study: Callable[[], Mapping[str, object]], run_count: int) -> dict[str, float]:
    """Return the share of `run_count` studies in which each named outcome is true."""
    return pd.DataFrame([run_study() for _ in range(run_count)]).astype(float).mean().to_dict()
