"""The suggestions of the step Edit themes on held-out words, and the coverage of the interval of Cohen's kappa."""

import itertools

import numpy as np
import pandas as pd

from assocnet.analytics.themes.coder_agreement import compute_coder_agreement
from assocnet.analytics.themes.suggestions import ThemeEvidence
from validation.themes import (
    find_themes,
    read_animal_categories,
    read_animal_lists,
    read_politics_stimuli,
    shuffle_answers,
)

_RUN_COUNT = 1000


def create_evidence(answers: pd.DataFrame) -> ThemeEvidence:
    codes, words = answers["reaction"].factorize(sort=True)
    coded = answers.reindex(columns=["list_number", "position"])
    return ThemeEvidence(coded.assign(reaction=codes, unit=answers["respondent"].factorize()[0]), words)


def score_suggestions(answers: pd.DataFrame, assignment: dict[str, str]) -> pd.DataFrame:
    """Return a row for each assigned word: the `source` of its held-out suggestion, and whether that `is_correct`."""
    suggestions = create_evidence(answers).suggest_themes(assignment)
    counts = answers["reaction"].value_counts()
    rows = [
        (item.source, item.theme == theme, counts[word])
        if (item := suggestions.get(word))
        else ("", False, counts[word])
        for word, theme in assignment.items()
    ]
    return pd.DataFrame(rows, columns=["source", "is_correct", "count"])


def list_suggestion_scores() -> dict[str, pd.DataFrame]:
    animals = read_animal_lists()
    categories = read_animal_categories().drop_duplicates().drop_duplicates("reaction", keep=False)
    assignment = dict(categories[categories["reaction"].isin(animals["reaction"])][["reaction", "category"]].to_numpy())
    scores = score_suggestions(animals, assignment)
    politics = [(answers, find_themes(answers)["label"].to_dict()) for answers in read_politics_stimuli()]
    return {
        "Animals, published categories": scores,
        "The animals given fewer than 5 times": scores[scores["count"] < 5],
        "Animals, shuffled lists": score_suggestions(shuffle_answers(animals, True), assignment),
        "Politics survey, computed themes": pd.concat(itertools.starmap(score_suggestions, politics)),
        "Politics survey, shuffled lists": pd.concat(
            score_suggestions(shuffle_answers(answers, True), themes) for answers, themes in politics
        ),
    }


def measure_kappa_coverage(word_count: int, shares: np.ndarray, kappa: float, run_count: int = _RUN_COUNT) -> float:
    """The second coder copies the first with probability `kappa`, which is the true value, or else guesses."""
    rng = np.random.default_rng(0)
    first, guesses = rng.choice(len(shares), (2, run_count, word_count), p=shares / shares.sum())
    second = np.where(rng.random(first.shape) < kappa, first, guesses)
    results = (compute_coder_agreement(pairs) for pairs in np.stack([first, second], -1).tolist())
    return float(np.mean([item.low <= kappa <= item.high for item in results if item.kappa is not None]))


def run() -> None:
    print("| Data | Words | Suggested from lists | Correct | Suggested from spelling | Correct |")
    for name, scores in list_suggestion_scores().items():
        parts = [scores["is_correct"][scores["source"] == source] for source in ("lists", "spelling")]
        print(f"| {name} | {len(scores)} |", *(f"{len(part)} | {part.sum()} |" for part in parts))
    designs = {"3 equal": np.ones(3), "10 unequal": 1 / np.arange(1, 11), "1 of 80%": np.array([16, 1, 1, 1, 1])}
    for name, shares in designs.items():
        cells = itertools.product((20, 50, 200), (0.3, 0.6, 0.9))
        print(f"kappa, {name}:", *(f"{measure_kappa_coverage(size, shares, kappa):.3f}" for size, kappa in cells))
