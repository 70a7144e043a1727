"""Themes against people's categories of animals, against planted themes, and on shuffled lists."""

import functools
import importlib.util
import time

import numpy as np
import pandas as pd

from assocnet.analytics.themes.discovery import compute_mean_stability, list_answers, tabulate_themes
from assocnet.config.reading import ReadOptions
from assocnet.loaders.resources.text_model import encode_texts
from assocnet.loaders.study import load_study
from assocnet.simulated.themes import simulate_themes
from tests.helpers import DATA, POLITICS

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SEED_COUNT = 5
_MIN_LISTS = 5


def read_animal_lists() -> pd.DataFrame:
    """Return the fluency answers in the category of animals, with a respondent's lists numbered."""
    table = pd.read_csv(DATA / "fluency/snafu_sample.csv.gz").query("category == 'animals'").dropna(subset="item")
    table = table.rename(columns={"id": "respondent", "listnum": "list_number", "item": "reaction"})
    return table.assign(position=table.groupby(["respondent", "list_number"]).cumcount() + 1)


def read_animal_categories() -> pd.DataFrame:
    """Return the published `category` of each `reaction`, spelled as in the lists. A reaction may have several."""
    scheme = pd.read_csv(DATA / "fluency/animals_snafu_scheme.csv", comment="#", names=["category", "reaction"])
    return scheme.assign(reaction=scheme["reaction"].str.lower().str.replace("[^a-z]", "", regex=True))


def list_planted_categories(answers: pd.DataFrame) -> pd.DataFrame:
    """Return the `category` of each simulated `reaction`."""
    return answers[["reaction"]].drop_duplicates().assign(category=lambda table: table["reaction"].str[0])


def find_themes(answers: pd.DataFrame, seed: int = 0, text_model: str | None = None) -> pd.DataFrame:
    """Return the themes of one stimulus's answers, indexed by reaction."""
    codes, words = answers["reaction"].factorize(sort=True)
    coded = answers.reindex(columns=["list_number", "position"])
    coded = coded.assign(stimulus=0, reaction=codes, unit=answers["respondent"].factorize(sort=True)[0])
    encode = functools.partial(encode_texts, text_model) if text_model else None
    table = tabulate_themes(coded, words, seed, encode)
    return table.set_index(words[table["reaction"]])


def score_themes(themes: pd.DataFrame, answers: pd.DataFrame, categories: pd.DataFrame) -> float:
    """Return the Matthews correlation of `same theme` and `share a category`, over pairs of words in 5 lists or more.

    A word without a theme shares one with no other word.
    """
    list_counts = answers.filter(["respondent", "list_number", "reaction"]).drop_duplicates()["reaction"].value_counts()
    categories = categories[categories["reaction"].isin(list_counts.index[list_counts >= _MIN_LISTS])]
    memberships = pd.crosstab(categories["reaction"], categories["category"])
    labels = themes["theme"].reindex(memberships.index).to_numpy()
    pairs = np.triu_indices(len(labels), 1)
    shares_category = memberships.to_numpy() @ memberships.to_numpy().T > 0
    return float(np.corrcoef((labels[:, None] == labels)[pairs], shares_category[pairs])[0, 1])


def shuffle_answers(answers: pd.DataFrame, keeps_positions: bool, seed: int = 0) -> pd.DataFrame:
    """Permute the reactions among all answers, or among those at each position, so that frequent ones stay early."""
    groups = answers.groupby(answers["position"] * keeps_positions)["reaction"]
    return answers.assign(reaction=groups.transform(np.random.default_rng(seed).permutation))


def measure_design(answers: pd.DataFrame, categories: pd.DataFrame, text_model: str | None = None) -> dict[str, float]:
    """Return the means over seeds, and the score's range."""
    results = [find_themes(answers, seed, text_model) for seed in range(SEED_COUNT)]
    scores = [score_themes(themes, answers, categories) for themes in results]
    return {
        "score": np.mean(scores),
        "min": min(scores),
        "max": max(scores),
        "themes": np.mean([themes["theme"].nunique() for themes in results]),
        "word stability": np.mean([themes["stability"].mean() for themes in results]),
        "answer stability": np.mean([compute_mean_stability(themes, ["stimulus"]).item() for themes in results]),
    }


def run() -> None:
    animals = read_animal_lists()
    categories = read_animal_categories()
    designs = {
        "animals": animals,
        "animals, first list of each person": animals[
            animals["list_number"] == animals.groupby("respondent")["list_number"].transform("min")
        ],
        "animals, five answers": animals[animals["position"] <= 5],
    }
    rows = {name: measure_design(answers, categories) for name, answers in designs.items()}
    for theme_count, respondents, list_length, persistence in [(3, 100, 5, 0.6), (8, 200, 10, 0.5), (6, 300, 3, 0.5)]:
        answers = simulate_themes(theme_count, 15, respondents, list_length, persistence)
        name = f"simulated: {theme_count} themes, {respondents} lists of {list_length}, persistence {persistence}"
        rows[name] = measure_design(answers, list_planted_categories(answers))
    for name in ("animals", "animals, five answers"):
        rows[f"{name}, shuffled"] = measure_design(shuffle_answers(designs[name], False), categories)
        rows[f"{name}, shuffled within positions"] = measure_design(shuffle_answers(designs[name], True), categories)
    if importlib.util.find_spec("sentence_transformers"):
        designs["animals, each answer alone"] = animals.assign(respondent=animals.index, position=1)
        rows |= {
            f"{name}, text model": measure_design(table, categories, TEXT_MODEL) for name, table in designs.items()
        }
    print(pd.DataFrame(rows).T.round(2).to_string())
    responses = load_study([DATA / "politics-survey/qualtrics.csv"], ReadOptions(**POLITICS)).responses
    start = time.process_time()
    tabulate_themes(list_answers(responses), responses.words, 0)
    print(f"Politics survey, five stimuli: {time.process_time() - start:.2f} CPU seconds")
