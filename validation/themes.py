"""Themes against people's categories of animals and planted themes, in subsamples, and under other random numbers."""

import functools
import importlib.util
import itertools
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from assocnet.analytics.themes import discovery
from assocnet.analytics.themes.discovery import list_answers, tabulate_themes
from assocnet.config.reading import ReadOptions
from assocnet.loaders.resources.text_model import encode_texts
from assocnet.loaders.study import load_study
from assocnet.simulated.survey import simulate_survey
from assocnet.simulated.themes import simulate_themes
from tests.helpers import DATA, POLITICS

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SEED_COUNT = 5
SUBSAMPLE_COUNT = 20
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
    coded = answers.reindex(columns=["list_number", "position", "valence"])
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


def resample_themes(answers: pd.DataFrame, seed_count: int, text_model: str | None = None) -> list[pd.DataFrame]:
    """Return the product's themes, and then those that other values of its constant seed would give."""
    results = []
    for offset in range(seed_count):
        with mock.patch.object(discovery, "RESAMPLING_SEED", discovery.RESAMPLING_SEED + offset):
            results.append(find_themes(answers, text_model=text_model))
    return results


def measure_design(answers: pd.DataFrame, categories: pd.DataFrame, text_model: str | None = None) -> dict[str, float]:
    """Return the product's figures, and the score's mean and range over values of the constant seed."""
    results = resample_themes(answers, SEED_COUNT, text_model)
    scores = [score_themes(themes, answers, categories) for themes in results]
    return {
        "score": scores[0],
        "mean": np.mean(scores),
        "min": min(scores),
        "max": max(scores),
        "themes": results[0]["theme"].nunique(),
        "unassigned": 1 - results[0]["count"].sum() / len(answers),
        "stability": results[0]["stability"].mean(),
    }


def compute_agreement(answers: pd.DataFrame, results: list[pd.DataFrame]) -> float:
    """Return the mean adjusted Rand index of `results`, over the answers that have a theme in either of two."""
    labels = [answers["reaction"].map(themes["theme"]).fillna(0).to_numpy() for themes in results]
    pairs = [np.stack(pair)[:, np.any(pair, axis=0)] for pair in itertools.combinations(labels, 2)]
    return float(np.mean([adjusted_rand_score(*pair) for pair in pairs]))


def measure_power(stimuli: list[pd.DataFrame], respondent_count: int) -> str:
    """Return the share of subsamples of `stimuli` that show a theme, and their median number of themes."""
    rng = np.random.default_rng(0)
    theme_counts = []
    for answers in itertools.islice(itertools.cycle(stimuli), SUBSAMPLE_COUNT):
        respondents = rng.permutation(np.unique(answers["respondent"]))[:respondent_count]
        theme_counts.append(find_themes(answers[answers["respondent"].isin(respondents)])["theme"].nunique())
    return f"{np.mean(np.array(theme_counts) > 0):.2f} ({np.median(theme_counts):g})"


def read_politics_stimuli() -> list[pd.DataFrame]:
    responses = load_study([DATA / "politics-survey/qualtrics.csv"], ReadOptions(**POLITICS)).responses
    answers = list_answers(responses).rename(columns={"unit": "respondent"})
    return [rows.assign(reaction=responses.words[rows["reaction"]]) for _, rows in answers.groupby("stimulus")]


def print_power(politics: list[pd.DataFrame]) -> None:
    spanish = pd.read_csv(DATA / "spanish-survey/terminos.csv").dropna()
    spanish = spanish.rename(columns={"id": "respondent", "orden": "position", "palabra": "reaction"})
    demo = simulate_survey().melt(["respondent", "location"], var_name="position", value_name="reaction")
    studies = {
        "politics, 3 answers": [answers.query("position <= 3") for answers in politics],
        "politics, 5 answers": [answers.query("position <= 5") for answers in politics],
        "politics, all answers": politics,
        "Spanish": [rows for _, rows in spanish.groupby("estimulo") if rows["respondent"].nunique() > 200],
        "animals, 5 answers": [read_animal_lists().query("position <= 5")],
        "demo survey": [demo.assign(position=demo["position"].str[-1].astype(int))],
        "planted, 4 answers": [simulate_themes(6, 15, 1000, 4, 0.5)],
    }
    for name, stimuli in studies.items():
        sizes = [size for size in (50, 100, 200) if size < stimuli[0]["respondent"].nunique()]
        print(name, {size: measure_power(stimuli, size) for size in sizes}, flush=True)


def print_agreement(politics: list[pd.DataFrame]) -> None:
    for name, stimuli in {"five": [answers.query("position <= 5") for answers in politics], "all": politics}.items():
        indices = []
        for answers in stimuli:
            first, second = resample_themes(answers, 2)
            indices.append([compute_agreement(answers, [first, other]) for other in (find_themes(answers, 1), second)])
        print(f"Politics, {name} positions: two seeds, two values of the constant", np.mean(indices, axis=0).round(2))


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
    if importlib.util.find_spec("sentence_transformers"):
        designs["animals, each answer alone"] = animals.assign(respondent=animals.index, position=1)
        rows |= {
            f"{name}, text model": measure_design(table, categories, TEXT_MODEL) for name, table in designs.items()
        }
    print(pd.DataFrame(rows).T.round(2).to_string())
    politics = read_politics_stimuli()
    print_agreement(politics)
    print_power(politics)
