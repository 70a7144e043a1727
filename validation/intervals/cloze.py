"""The intervals of `cloze results`."""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.studies.cloze.results import CONTROL_KIND, estimate_accuracies
from validation.intervals.rates import average_outcomes

RUN_COUNT = 200
DESIGNS = {
    "a model, 20 pairs of each kind": {"pair_count": 20, "player_count": 0, "answer_count": 0},
    "20 pairs of each kind, 400 people, 1 answer each": {"pair_count": 20, "player_count": 400, "answer_count": 1},
    "20 pairs of each kind, 8 people, 80 answers each": {"pair_count": 20, "player_count": 8, "answer_count": 80},
}
_LOG_ODDS = {"siblings": 0.8, CONTROL_KIND: 2.8}
_PAIR_DEVIATION = 0.8
_PLAYER_DEVIATION = 0.7
_ITEMS_PER_PAIR = 4


def simulate_outcomes(rng: np.random.Generator, pair_count: int, player_count: int, answer_count: int) -> pd.DataFrame:
    """Return the outcomes of one judge. Pairs differ in difficulty, and players in skill. A model has no players."""
    item_count = 2 * pair_count * _ITEMS_PER_PAIR
    items = np.arange(item_count)
    players = np.full(item_count, np.nan)
    skills = np.zeros(item_count)
    if player_count:
        items = rng.random((player_count, item_count)).argsort(axis=1)[:, :answer_count].ravel()
        players = np.repeat(np.arange(player_count), answer_count)
        skills = rng.normal(0, _PLAYER_DEVIATION, player_count)[players]
    pairs = items // _ITEMS_PER_PAIR
    log_odds = np.take(list(_LOG_ODDS.values()), pairs % 2) + rng.normal(0, _PAIR_DEVIATION, 2 * pair_count)[pairs]
    is_correct = rng.random(len(items)) < special.expit(log_odds + skills)
    columns = {"kind": np.take(list(_LOG_ODDS), pairs % 2), "first": 2 * pairs, "second": 2 * pairs + 1}
    columns["answer"] = 2 * pairs + items % 2
    return pd.DataFrame(columns | {"judge": "simulated", "player": players, "correct": is_correct.astype(float)})


def measure_rates(rng: np.random.Generator, run_count: int, player_count: int, **design: int) -> dict[str, float]:
    """Return the coverage of the mean accuracies over all pairs and players, and of their gap."""
    deviation = np.hypot(_PAIR_DEVIATION, _PLAYER_DEVIATION if player_count else 0)
    effects = deviation * special.ndtri(np.linspace(0, 1, 10_001)[1:-1])
    truths = {kind: special.expit(log_odds + effects).mean() for kind, log_odds in _LOG_ODDS.items()}

    def run_study() -> dict[str, bool]:
        table = estimate_accuracies(simulate_outcomes(rng, player_count=player_count, **design)).set_index("kind")
        outcomes = {
            f"`cloze results`: accuracy of {truth:.2f}": table["low"][kind] <= truth <= table["high"][kind]
            for kind, truth in truths.items()
        }
        gap = truths[CONTROL_KIND] - truths["siblings"]
        return outcomes | {"`cloze results`: gap": table["gap_low"]["siblings"] <= gap <= table["gap_high"]["siblings"]}

    return average_outcomes(run_study, run_count)
