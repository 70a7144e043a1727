"""A simulated survey with few stimuli, for the Overview, Stimulus and Groups screens."""

from pathlib import Path

import numpy as np
import pandas as pd

import assocnet
from assocnet.simulated.survey import THEMES, simulate_survey
from tests.web.studies import LONG_ANSWER

ATTRIBUTES = ["location", "age", "school", "team", "wave"]
VALENCES = {  # no theme has opposite words, which would split it
    word: index % 3 + (1.0 if name == "nuisances" else 5.0)
    for name, words in THEMES.items()
    for index, word in enumerate(words.split())
}


def simulate_survey_answers():
    """`city` has five answers from each person, and a repeat from some. `music` has one, which changes with age.

    Only people of a town answer `harbour`, and only they are in the school `east`. One `team` has over one member.
    """
    people = simulate_survey(200)
    rng = np.random.default_rng(0)
    is_in_town = people["location"] == "town"
    people["age"] = rng.integers(18, 66, len(people))
    people["school"] = np.where(is_in_town & (people.index % 3 == 0), "east", rng.choice(["north", "south"], 200))
    people["team"] = np.where(people.index < 2, ["solo", "duo"] * 100, "main")
    people["wave"] = 1 + people.index % 3
    people["Q1_6"] = people["Q1_1"].where(people.index % 5 == 0)
    keys = ["respondent", *ATTRIBUTES]
    city = people.melt(keys, value_name="reaction").dropna().drop(columns="variable").assign(stimulus="city")
    music = np.where(rng.uniform(18, 66, len(people)) < people["age"], "vinyl", "stream")
    music = np.where(people.index % 4 == 0, LONG_ANSWER, music)
    parts = [
        city,
        people[keys].assign(stimulus="music", reaction=music),
        people.loc[is_in_town, keys].assign(stimulus="harbour", reaction="ship"),
    ]
    return pd.concat(parts, ignore_index=True)


def build_survey(address, directory):
    word_table = Path(directory, "valence.csv")
    pd.Series(VALENCES, name="valence").rename_axis("word").to_csv(word_table)
    attributes = {name: name for name in ATTRIBUTES}
    return assocnet.build(simulate_survey_answers(), address, attribute=attributes, word_table=word_table)
