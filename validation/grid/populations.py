"""The populations that the grid's studies are drawn from.

A population is a table of answers to one stimulus, sorted by `person`, with the integer columns `reaction`, `theme`,
`list_number` and `position`, and a rating or valence `value`, which may be missing. A scenario has one for the smaller
group and one for the larger. They associate alike and have the same mean value, but may differ in anything else.
"""

import functools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import assocnet
from tests.helpers import DATA, POLITICS

_POPULATION_SIZE = 400_000  # two populations of this size differ too little for a study to tell
_MAX_POSITION = 8  # of a real list, for speed
_WORD_COUNT = 300
_THEME_COUNT = 6
_PERSONAL_VARIANCE = 0.2  # of a value, whose variance within a person is 1

# The arguments of `_simulate_population` for the smaller and for the larger group.
_SIMULATED = {
    "one answer": ({"lengths": (1, 1)}, {"lengths": (1, 1)}),
    "equal lists": ({"lengths": (1, 5)}, {"lengths": (1, 5)}),
    "more spread": ({"lengths": (3, 3), "scale": 2, "loyalty": 0.8}, {"lengths": (3, 3), "loyalty": 0}),
    "shorter lists": ({"lengths": (1, 2)}, {"lengths": (2, 6)}),
    "longer lists": ({"lengths": (3, 8)}, {"lengths": (1, 3)}),
    "repeated lists": ({"lengths": (1, 3), "list_count": 3}, {"lengths": (2, 4)}),
}
REAL_SCENARIOS = ("politics survey", "Spanish survey", "fluency lists")
SCENARIOS = (*_SIMULATED, *REAL_SCENARIOS)


@functools.cache
def get_populations(scenario: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the populations of the smaller and of the larger group. A real survey is both: its labels are random."""
    if scenario in _SIMULATED:
        rng = np.random.default_rng(0)
        first, second = _SIMULATED[scenario]
        population = _simulate_population(rng, **first)
        return population, population if first == second else _simulate_population(rng, **second)
    answers = _read_survey(scenario).dropna(subset="reaction").query("position <= @_MAX_POSITION")
    reactions = answers["reaction"].map(
        {word: rank for rank, word in enumerate(answers["reaction"].value_counts().index)}
    )
    columns = {
        "person": answers["respondent"].factorize(sort=True)[0],
        "reaction": reactions.astype(int),
        "list_number": answers.get("list_number", 1),
        "position": answers["position"],
        "value": answers["value"].astype(float),
    }
    population = pd.DataFrame(columns).astype({"position": int}).sort_values(["person", "list_number", "position"])
    population = population.assign(theme=population["reaction"] % _THEME_COUNT).reset_index(drop=True)
    return population, population


def _simulate_population(rng, lengths, scale=1, loyalty=None, list_count=1) -> pd.DataFrame:
    """Draw lists from Zipf's law. Each word has a theme, and a word that recurs in a list is drawn again, once.

    With `loyalty`, an answer has the person's own theme with that probability, and a list takes one word from each of
    several disjoint sets, so that none recurs. The groups then give each word equally often, whatever their loyalty.
    `scale` multiplies the values' deviations.
    """
    list_sizes = rng.integers(lengths[0], lengths[1] + 1, _POPULATION_SIZE * list_count)
    lists = np.repeat(np.arange(len(list_sizes)), list_sizes)
    persons = lists // list_count
    positions = np.arange(len(lists)) - (np.cumsum(list_sizes) - list_sizes)[lists]
    weights = 1 / np.arange(1, _WORD_COUNT + 1)
    reactions, spares = rng.choice(_WORD_COUNT, (2, len(lists)), p=weights / weights.sum())
    if loyalty is None:
        is_repeat = pd.DataFrame({"list": lists, "reaction": reactions}).duplicated().to_numpy()
        reactions = np.where(is_repeat, spares, reactions)
    else:
        themes = reactions % _THEME_COUNT
        own_themes = rng.choice(themes, _POPULATION_SIZE)[persons]
        themes = np.where(rng.random(len(lists)) < loyalty, own_themes, themes)
        slots = (positions + rng.integers(lengths[1], size=_POPULATION_SIZE)[persons]) % lengths[1]
        reactions = themes + _THEME_COUNT * (spares // _THEME_COUNT * lengths[1] + slots)
    deviations = rng.normal(0, _PERSONAL_VARIANCE**0.5, _POPULATION_SIZE)[persons] + rng.normal(size=len(lists))
    columns = {"person": persons, "reaction": reactions, "theme": reactions % _THEME_COUNT}
    return pd.DataFrame(
        columns | {"list_number": lists % list_count + 1, "position": positions + 1, "value": 5 + scale * deviations}
    )


def _read_survey(scenario: str) -> pd.DataFrame:
    if scenario == "Spanish survey":
        table = pd.read_csv(DATA / "spanish-survey/terminos.csv")
        table = table[table["estimulo"] == table["estimulo"].mode()[0]]
        names = {"id": "respondent", "orden": "position", "valoracion": "value"}
        return table.rename(columns=names).assign(reaction=table["palabra"].str.lower().str.strip())
    if scenario == "fluency lists":
        table = pd.read_csv(DATA / "fluency/snafu_sample.csv.gz").query("category == 'animals'").dropna(subset="item")
        table = table.rename(columns={"id": "respondent", "listnum": "list_number", "item": "reaction"})
        table["position"] = table.groupby(["respondent", "list_number"]).cumcount() + 1
    else:
        with (
            tempfile.TemporaryDirectory() as directory,
            assocnet.build(DATA / "politics-survey/*", Path(directory, "a.db"), only="load", **POLITICS) as network,
        ):
            table = network.answers().query("stimulus == 'welfare'")[["respondent", "reaction", "position"]]
    valences = pd.read_csv(next((DATA / "valence").iterdir()), usecols=["Word", "V.Mean.Sum"], keep_default_na=False)
    table["reaction"] = table["reaction"].astype(str)
    return table.assign(value=table["reaction"].map(dict(valences.to_numpy())))
