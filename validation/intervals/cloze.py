"""The intervals of `cloze results` for a model, which has no respondents. validation.grid has those for people."""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.studies.cloze.results import CONTROL_KIND, estimate_accuracies

RUN_COUNT = 200
DESIGNS = {"a model, 20 pairs of each kind": {"pair_count": 20}}
_LOG_ODDS = {"siblings": 0.8, CONTROL_KIND: 2.8}
_PAIR_DEVIATION = 0.8
ITEMS_PER_PAIR = 4


def simulate_outcomes(
    rng: np.random.Generator,
    judges: np.ndarray,
    items: np.ndarray,
    players: np.ndarray | float = np.nan,
    skills: np.ndarray | float = 0,
) -> pd.DataFrame:
    """Return an outcome for each of `items`. Each judge has its own pairs, and `skills` add to the log-odds."""
    pairs = items // ITEMS_PER_PAIR
    log_odds = np.take(list(_LOG_ODDS.values()), pairs % 2)
    log_odds += rng.normal(0, _PAIR_DEVIATION, (judges.max() + 1, pairs.max() + 1))[judges, pairs]
    is_correct = rng.random(len(items)) < special.expit(log_odds + skills)
    columns = {"kind": np.take(list(_LOG_ODDS), pairs % 2), "first": 2 * pairs, "second": 2 * pairs + 1}
    columns["answer"] = 2 * pairs + items % 2
    return pd.DataFrame(columns | {"judge": judges, "player": players, "correct": is_correct.astype(float)})


def compute_true_accuracies(skills: np.ndarray) -> dict[str, float]:
    """Return each kind's mean accuracy over all pairs and `skills`."""
    effects = np.add.outer(skills, _PAIR_DEVIATION * special.ndtri((np.arange(200) + 0.5) / 200))
    return {kind: special.expit(log_odds + effects).mean() for kind, log_odds in _LOG_ODDS.items()}


def list_intervals(outcomes: pd.DataFrame, truths: dict[str, float]) -> dict[str, pd.DataFrame]:
    """Return `low`, `high` and `truth` for the judges' accuracies, and for their gaps."""
    table = estimate_accuracies(outcomes)
    gaps = table.loc[table["kind"] != CONTROL_KIND, ["gap_low", "gap_high"]].set_axis(["low", "high"], axis=1)
    return {
        "accuracies": table[["low", "high"]].assign(truth=table["kind"].map(truths)),
        "the gap": gaps.assign(truth=truths[CONTROL_KIND] - truths["siblings"]),
    }


def measure_rates(rng: np.random.Generator, run_count: int, pair_count: int) -> dict[str, float]:
    """Return the coverage of the mean accuracies over all pairs, and of their gap."""
    judges, items = np.indices((run_count, 2 * pair_count * ITEMS_PER_PAIR)).reshape(2, -1)
    intervals = list_intervals(simulate_outcomes(rng, judges, items), compute_true_accuracies(np.zeros(1)))
    return {
        f"`cloze results`: {name}": table["truth"].between(table["low"], table["high"]).mean()
        for name, table in intervals.items()
    }
