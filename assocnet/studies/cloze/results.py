"""The accuracy with which people and models distinguish the words of each pair."""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.group_means import compute_share_interval
from assocnet.studies.cloze.store import ClozeStore

HUMAN_JUDGE = "people"
CONTROL_KIND = "random"
_SPLIT_COUNT = 100


def read_outcomes(store: ClozeStore) -> pd.DataFrame:
    """Return a row for each judgement and each model margin, with its `judge` and `correct`: 1, 0, or 0.5 for a tie."""
    judgements = store.read_judgements()
    judgements["judge"] = HUMAN_JUDGE
    judgements["correct"] = (judgements["choice"] == judgements["answer"]).astype(float)
    margins = store.read_margins().rename(columns={"model": "judge"})
    margins["correct"] = (np.sign(margins["margin"].astype(float).round(9)) + 1) / 2
    return pd.concat([judgements, margins], ignore_index=True)


def summarise_pairs(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return each judge's balanced `accuracy` and number of `trials` for each pair. A constant choice scores 0.5."""
    keys = ["judge", "kind", "first", "second"]
    by_answer = outcomes.groupby([*keys, "answer"], sort=False)["correct"].agg(["mean", "size"])
    return by_answer.groupby(keys, sort=False).agg(accuracy=("mean", "mean"), trials=("size", "sum")).reset_index()


def summarise_judges(outcomes: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return the table of `estimate_accuracies`, with each row's `correlation` with people if any have played.

    `ceiling` is the correlation that a perfect model would reach: the root of the Spearman-Brown reliability.
    """
    table = estimate_accuracies(outcomes)
    if (outcomes["judge"] == HUMAN_JUDGE).any():
        by_kind = {kind: _correlate_with_people(rows, seed) for kind, rows in outcomes.groupby("kind")}
        split_half = np.maximum([by_kind[kind][HUMAN_JUDGE] for kind in table["kind"]], 0)
        table["correlation"] = [by_kind[kind][judge] for judge, kind in zip(table["judge"], table["kind"], strict=True)]
        table["ceiling"] = np.sqrt(2 * split_half / (1 + split_half))
    return table


def estimate_accuracies(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Return each judge's accuracy for each kind of pair, with a 95% interval over pairs and players.

    `correct` counts the right trials, and half of each tie. `gap` is the accuracy on control pairs minus the row's.
    """
    samples = {key: _PairSample(rows) for key, rows in outcomes.groupby(["judge", "kind"], sort=False)}
    rows = []
    for (judge, kind), sample in samples.items():
        margin = _compute_margin([(1, sample)])
        low, high = map(float, compute_share_interval(*map(np.array, (sample.accuracy, margin, sample.trial_count))))
        if margin == 0 and sample.accuracy == 0.5:  # a constant choice, whose accuracy is exact
            low = high = sample.accuracy
        row = {"judge": judge, "kind": kind, "pairs": sample.pair_count, "trials": sample.trial_count}
        row |= {"correct": sample.correct_count, "accuracy": sample.accuracy, "low": low, "high": high}
        if control := samples.get((judge, CONTROL_KIND)):
            gap = np.nan if control is sample else control.accuracy - sample.accuracy
            margin = _compute_margin([(1, control), (-1, sample)])
            row |= {"gap": gap, "gap_low": gap - margin, "gap_high": gap + margin}
        rows.append(row)
    table = pd.DataFrame(rows)
    return table.astype({"correct": int}) if (table["correct"] % 1 == 0).all() else table


class _PairSample:
    """One judge's outcomes for one kind of pair. `accuracy` is the mean of the accuracies of `summarise_pairs`."""

    def __init__(self, outcomes: pd.DataFrame) -> None:
        pairs = outcomes.groupby(["first", "second"], sort=False).ngroup().to_numpy()
        sides = 2 * pairs + (outcomes["answer"] == outcomes["first"]).to_numpy()
        weights = 1 / np.bincount(sides)[sides]
        weights /= np.bincount(pairs, weights)[pairs]
        correct = outcomes["correct"].to_numpy()
        pair_accuracies = np.bincount(pairs, weights * correct).round(12)  # keeps a constant choice at exactly 0.5
        self.pair_count = len(pair_accuracies)
        self.trial_count = len(outcomes)
        self.correct_count = float(correct.sum())
        self.accuracy = float(pair_accuracies.mean())
        self.pair_variance = pair_accuracies.var(ddof=1) / self.pair_count if self.pair_count > 1 else np.nan
        residuals = pd.Series(weights * (correct - pair_accuracies[pairs]) / self.pair_count)
        self.residuals = residuals.groupby([outcomes["player"].to_numpy(), pairs]).sum()  # by player and pair


def _compute_margin(terms: list[tuple[int, _PairSample]]) -> float:
    """Return the 95% margin of a signed sum of accuracies, with Satterthwaite's degrees of freedom.

    Its variance is that between pairs, plus the covariance between the outcomes of one player on different pairs.
    """
    components = [(sample.pair_variance, max(sample.pair_count - 1, 1)) for _, sample in terms]
    residuals = pd.concat([sign * sample.residuals for sign, sample in terms])
    player_sums = residuals.groupby(level=0).sum().to_numpy()
    if (player_count := len(player_sums)) > 1:
        covariance = player_sums @ player_sums - (residuals**2).sum()
        components.append((max(covariance, 0) * player_count / (player_count - 1), player_count - 1))
    variances, degrees = np.transpose(components)
    if variances.sum() < 1e-20:
        return 0
    degrees_of_freedom = variances.sum() ** 2 / (variances**2 / degrees).sum()
    return float(special.stdtrit(degrees_of_freedom, 0.975) * np.sqrt(variances.sum()))


def _correlate_with_people(outcomes: pd.DataFrame, seed: int) -> dict[object, float]:
    """Correlate each model's margins with people's accuracy, over items. People get their split-half correlation."""
    is_human = outcomes["judge"] == HUMAN_JUDGE
    human_accuracy = _compute_item_accuracy(outcomes[is_human])
    correlations: dict[object, float] = {
        judge: _compute_spearman(rows.set_index("item")["margin"], human_accuracy)
        for judge, rows in outcomes[~is_human].groupby("judge")
    }
    correlations[HUMAN_JUDGE] = _compute_split_half_correlation(outcomes[is_human], seed) if is_human.any() else np.nan
    return correlations


def _compute_split_half_correlation(judgements: pd.DataFrame, seed: int) -> float:
    """Return the mean correlation of item accuracy between random halves of the players."""
    rng = np.random.default_rng(seed)
    player_codes, players = judgements["player"].factorize(sort=True)
    correlations = []
    for _ in range(_SPLIT_COUNT):
        is_first_half = rng.permutation(len(players))[player_codes] % 2 == 0
        first_accuracy = _compute_item_accuracy(judgements[is_first_half])
        second_accuracy = _compute_item_accuracy(judgements[~is_first_half])
        correlations.append(_compute_spearman(first_accuracy, second_accuracy))
    return float(pd.Series(correlations).mean())


def _compute_item_accuracy(outcomes: pd.DataFrame) -> pd.Series:
    return outcomes.groupby("item")["correct"].mean()


def _compute_spearman(first: pd.Series, second: pd.Series) -> float:
    return float(pd.concat([first, second], axis=1).astype(float).corr("spearman", min_periods=3).iloc[0, 1])
