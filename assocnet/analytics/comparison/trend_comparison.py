"""Whether, where and how reactions change with a numeric attribute."""

from typing import override

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.adjustment import assign_quantile_bins, remove_covariates
from assocnet.analytics.comparison.base import StimulusComparison
from assocnet.analytics.comparison.distance import estimate_balanced_distances
from assocnet.analytics.comparison.drivers import MIN_DRIVER_Z, describe_drivers
from assocnet.analytics.comparison.permutations import Statistic
from assocnet.analytics.comparison.projection import Projection


class TrendComparison(StimulusComparison):
    """The test of a linear trend in the shares of reactions, or of the themes that stand for those."""

    scores: np.ndarray

    @override
    def list_drivers(self, stimuli: pd.Index | None = None) -> pd.DataFrame:
        """Return the `slope` of each reaction's share, per unit of the attribute, and its standardised value `z`.

        A reaction of fewer than `min_driver_respondents` is omitted, since its slope would reveal their values.
        """
        answers = self.answers.assign(unit=self._units.codes)
        answers = answers if stimuli is None else answers[answers["stimulus"].isin(stimuli)]
        trials = answers.groupby(["stimulus", "unit"], as_index=False).size()
        trials["residual"] = self._compute_residuals(trials)
        entries = answers.groupby(["stimulus", "reaction", "unit", "person"]).size().reset_index(name="count")
        entries = entries.merge(trials)
        size, residual, count = (entries[name] for name in ("size", "residual", "count"))
        terms = {"score": count * residual, "count_squares": count**2, "products": count * size}
        by_pair = entries.assign(**terms).groupby(["stimulus", "reaction"])
        table = by_pair[["count", *terms]].sum().assign(respondents=by_pair["person"].nunique()).reset_index()
        table = table[table["respondents"] >= max(self.min_driver_respondents, 2)].reset_index(drop=True)

        size, residual = trials["size"], trials["residual"]
        terms = {
            "answers": size,
            "trials": 1,
            "size_squares": size**2,
            "score": size * residual,
            "squares": residual**2,
            "weighted_squares": size * residual**2,
        }
        totals = pd.DataFrame(terms).groupby(trials["stimulus"]).sum().loc[table["stimulus"]].reset_index()
        share = table["count"] / totals["answers"]
        score = table["score"] - share * totals["score"]
        spread = table["count_squares"] - 2 * share * table["products"] + share**2 * totals["size_squares"]
        variance = spread * totals["squares"] / (totals["trials"] - 1)
        z_scores = (score / np.sqrt(variance.clip(lower=0))).where(variance > 1e-12, 0).round(9) + 0.0
        table = table[["stimulus", "reaction", "count", "respondents"]].assign(
            answers=totals["answers"],
            share=share,
            direction=np.where(z_scores > 0, "rising", "falling"),
            slope=(score / totals["weighted_squares"]).where(variance > 1e-12, 0),
            z=z_scores,
            is_driver=z_scores.abs() >= MIN_DRIVER_Z,
        )
        order = np.lexsort((-z_scores.abs(), table["stimulus"]))
        return self.decode_columns(table.iloc[order].reset_index(drop=True))

    @override
    def estimate_distances(self) -> pd.DataFrame:
        """The distance between the respondents in the lowest and in the highest third of the attribute."""
        units = self._units
        thirds = assign_quantile_bins(units.groups, 3)
        is_low = thirds == thirds.min()
        answers = self.answers.assign(group=1 * is_low[units.codes], stratum=units.strata[units.codes])
        return estimate_balanced_distances(answers[(is_low | (thirds == thirds.max()))[units.codes]], 2)

    @override
    def _describe_drivers(self, stimuli: pd.Index) -> dict[str, str]:
        return describe_drivers(self.list_drivers(stimuli), "direction")

    @override
    def _create_statistic(self) -> Statistic:
        return Projection(self._create_design(), self._get_predictors(self._units.groups), self._units.covariates)

    def _compute_residuals(self, trials: pd.DataFrame) -> np.ndarray:
        """Return each trial's score, adjusted for strata and covariates among the trials of its stimulus."""
        _, groups, strata, covariates = self._units
        trial_units = trials["unit"].to_numpy()
        residuals = np.empty(len(trials))
        for rows in trials.groupby("stimulus").indices.values():
            rows = rows[np.argsort(strata[trial_units[rows]], kind="stable")]
            units = trial_units[rows]
            residuals[rows] = remove_covariates(self.scores[groups[units], None], covariates[units], strata[units])[0][
                :, 0
            ]
        return residuals
