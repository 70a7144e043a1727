"""Check `stability` on halves, and the agreement of two seeds."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from assocnet.analytics.embeddings.default_model import select_core_words
from assocnet.analytics.embeddings.lists import fit_lists
from assocnet.analytics.embeddings.models import create_fitter
from assocnet.analytics.embeddings.neighbours import NeighbourSearch
from assocnet.analytics.embeddings.samples import Sample
from assocnet.analytics.numerics.weighting import replace_values
from assocnet.config.reading import ReadOptions
from assocnet.core.responses import Counts
from assocnet.loaders.study import load_study
from assocnet.simulated import simulate
from benchmarks import study
from benchmarks.harness import DATA
from benchmarks.networks import load_dataset

TOP = 10
MEDICINE = "specialization == 'medicine'"


def create_sample(answers: pd.DataFrame, condition: str | None = None, alone: bool = False) -> Sample:
    """Return all the answers, or the group that meets `condition`."""
    responses = load_study([answers], ReadOptions()).responses
    mask = responses.answers.eval(condition).to_numpy(bool) if condition else None
    return Sample(responses.counts, responses, mask, alone)


def predict_other_half(sample: Sample, seed: int) -> pd.DataFrame:
    """Return one half's neighbours, and in `recurs` whether each is in the other half's list."""
    first, second = sample.split_halves(np.random.default_rng([seed, 99]))
    search = NeighbourSearch.from_counts(first.pooled_counts, "default", TOP, seed)
    table = search.find_neighbours(first, 2)
    other_indices = fit_lists(second, create_fitter("default", seed + 1), search.words, TOP).indices
    other_rows = other_indices[np.searchsorted(search.words, table["word"])]
    own_totals = first.group_counts.answers + first.group_counts.frequency
    return table.assign(
        recurs=(other_rows == table[["neighbour"]].to_numpy()).any(axis=1), own_answers=own_totals[table["word"]]
    )


def score_predictions(table: pd.DataFrame) -> dict[str, float]:
    """Return the calibration error over ten bins of equal width, the Brier score, and both means."""
    errors = table["stability"] - table["recurs"]
    return {
        "pairs": len(table),
        "stability": table["stability"].mean(),
        "recurs": table["recurs"].mean(),
        "error": errors.groupby((table["stability"] * 10).astype(int)).sum().abs().sum() / len(table),
        "brier": (errors**2).mean(),
        "recurs_from_.8": table.loc[table["stability"] >= 0.8, "recurs"].mean(),
    }


def load_thinned_haiku() -> Sample:
    """Keep a third of the answers, so that each half has about 50 for a stimulus."""
    counts = load_study([DATA / "model-made/lwow-haiku.csv.gz"], ReadOptions()).counts
    thinned = np.random.default_rng(0).binomial(counts.matrix.data, 1 / 3)
    return Sample(Counts(counts.words, replace_values(counts.matrix, thinned)))


# Each case has a function of the seed that returns a sample, and a number of seeds.
CASES: dict[str, tuple[Callable[[int], Sample], int]] = {
    "demo, 600 a half": (lambda seed: create_sample(simulate(1200, seed=seed)), 5),
    "demo, 300 a half": (lambda seed: create_sample(simulate(600, seed=seed)), 5),
    "demo, 100 a half": (lambda seed: create_sample(simulate(200, seed=seed)), 5),
    "demo, group": (lambda seed: create_sample(simulate(1200, seed=seed), MEDICINE), 5),
    "demo, group alone": (lambda seed: create_sample(simulate(1200, seed=seed), MEDICINE, alone=True), 5),
    "demo, small group": (
        lambda seed: create_sample(simulate(1200, seed=seed), f"{MEDICINE} and location == 'omsk' and age == 19"),
        5,
    ),
    "long tail": (lambda seed: create_sample(study.simulate(2400, 60, 400, seed)), 1),
    "long tail, group": (lambda seed: create_sample(study.simulate(2400, 60, 400, seed), "gender == 'male'"), 1),
    "EAT": (lambda seed: Sample(load_dataset("eat")), 1),
    "USF": (lambda seed: Sample(load_dataset("usf")), 1),
    "LWOW Haiku": (lambda seed: load_thinned_haiku(), 1),
}


def iterate_scores(name: str) -> Iterator[dict[str, object]]:
    """Yield the scores of one case, pooled over its seeds, and those of the words with at most one own answer."""
    create, seed_count = CASES[name]
    tables = [predict_other_half(create(seed), seed) for seed in range(10, 10 + seed_count)]
    table = pd.concat(tables, ignore_index=True)
    mean_error = np.mean([score_predictions(item)["error"] for item in tables])
    yield {"case": name, **score_predictions(table), "error_per_study": mean_error}
    if len(borrowed := table[table["own_answers"] <= 1]) >= 500:
        yield {"case": f"{name}, at most 1 own answer", **score_predictions(borrowed)}


def measure_seed_agreement(counts: Counts) -> float:
    """Return the share of the top 10 that seeds 0 and 1 have in common, for every fifth core word."""
    words = select_core_words(counts)[::5]
    first, second = (fit_lists(Sample(counts), create_fitter("default", seed), words, TOP) for seed in (0, 1))
    return first.find_shared(second, TOP).mean()


def run() -> None:
    """Print the two tables."""
    print(pd.DataFrame([row for name in CASES for row in iterate_scores(name)]).round(3).to_string(index=False))
    for name in ("usf", "eat"):
        print(f"{name}: two seeds share {measure_seed_agreement(load_dataset(name)):.3f} of their top 10")
