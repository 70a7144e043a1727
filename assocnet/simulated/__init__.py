"""The simulated study of the demo. The words are real; the respondents and their answers are generated."""

from pathlib import Path

import numpy as np
import pandas as pd

# (attribute, value) -> stimulus -> reactions that the group gives more often. These effects describe no real group.
PLANTED_EFFECTS = {
    ("gender", "female"): {"evening": "music dance song", "holiday": "sea swim boat", "work": "school teacher lesson"},
    ("gender", "male"): {"evening": "tea soup bread", "holiday": "train plane road", "work": "car bus road"},
    ("specialization", "medicine"): {
        "cell": "blood patient hospital",
        "culture": "bacteria medicine sick",
        "bridge": "teeth surgeon pain",
    },
    ("specialization", "engineering"): {
        "cell": "battery power current",
        "current": "voltage power computer",
        "field": "magnet current power",
    },
    ("specialization", "humanities"): {
        "culture": "language book university",
        "field": "research university student",
        "power": "state king history",
    },
}
# The demo's build settings. A language model wrote the two resource files.
SETTINGS = {
    "slices": "gender,specialization",
    "ngrams": Path(__file__).with_name("bigrams.txt"),
    "thesaurus": Path(__file__).with_name("relations.csv"),
}
_PLANTED_PROBABILITY = 0.45
_OFF_LIST_PROBABILITY = 0.22  # a reaction is not sampled from the stimulus's own list
_OFF_TOPIC_PROBABILITY = 0.05  # it is sampled from the whole lexicon; included in the probability above
_ATTRIBUTE_VALUES = {
    "gender": ["female", "male"],
    "specialization": ["engineering", "humanities", "medicine"],
    "location": ["kazan", "moscow", "omsk", "tomsk"],
}

type Topic = dict[str, list[str]]  # stimulus -> reactions, most probable first


def simulate(respondents: int = 600, each: int = 40, seed: int = 0) -> pd.DataFrame:
    """Simulate a word-association study in English.

    Most reactions follow a Zipf distribution over a list for their stimulus. The rest come from the stimulus's topic
    or from the whole lexicon. The group differences in `PLANTED_EFFECTS` are then added; `age` and `location` have no
    effect.

    Parameters
    ----------
    respondents : int, default 600
        The number of respondents.
    each : int, default 40
        The number of distinct stimuli that each respondent answers, up to the number in the lexicon.
    seed : int, default 0
        The random seed. The same arguments give the same table.

    Returns
    -------
    pandas.DataFrame
        A row for each answer: `respondent`, `stimulus`, `reaction`, and the respondent's `gender`, `age`,
        `specialization` and `location`. It can be passed to `assocnet.build`.

    Examples
    --------
    >>> simulate(respondents=10, each=5).shape
    (50, 7)
    """
    rng = np.random.default_rng(seed)
    topics = _read_lexicon()
    respondent_table = _simulate_respondents(respondents, rng)
    stimuli = np.array([stimulus for topic in topics for stimulus in topic])
    stimulus_indices = rng.random((respondents, len(stimuli))).argsort(axis=1)[:, :each]
    answers = respondent_table.loc[respondent_table.index.repeat(each)].reset_index(drop=True)
    answers.insert(1, "stimulus", stimuli[stimulus_indices.ravel()])
    answers.insert(2, "reaction", _simulate_reactions(answers, topics, rng))
    return answers


def _read_lexicon() -> list[Topic]:
    topics: list[Topic] = []
    for line in Path(__file__).with_name("lexicon.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            topics.append({})
        elif line and not line.startswith("#"):
            stimulus, reactions = line.split(":")
            topics[-1][stimulus] = reactions.split()
    return topics


def _simulate_respondents(count: int, rng: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame({name: rng.choice(values, count) for name, values in _ATTRIBUTE_VALUES.items()})
    table.insert(1, "age", 17 + rng.geometric(0.15, count))
    table.insert(0, "respondent", [f"sim{index + 1:04}" for index in range(count)])
    return table


def _simulate_reactions(answers: pd.DataFrame, topics: list[Topic], rng: np.random.Generator) -> np.ndarray:
    word_counts = pd.Series([word for topic in topics for words in topic.values() for word in words]).value_counts()
    lexicon = word_counts.index.to_numpy(object)
    lexicon_weights = word_counts.to_numpy() ** 2.0
    rows_by_stimulus = answers.groupby("stimulus").indices
    reactions = np.empty(len(answers), object)

    def sample_reactions(words: list[str] | np.ndarray, rows: np.ndarray, weights: np.ndarray | None = None) -> None:
        """Overwrite the reactions at the indices `rows`. The default `weights` are Zipfian."""
        if len(rows):
            weights = 1 / np.arange(1, len(words) + 1) if weights is None else weights
            reactions[rows] = rng.choice(words, len(rows), p=weights / weights.sum())

    for topic in topics:
        for stimulus, listed_reactions in topic.items():
            rows = np.asarray(rows_by_stimulus.get(stimulus, []), np.intp)
            uniform = rng.random(len(answers))[rows]
            topic_words = [word for other, words in topic.items() for word in [other, *words[:3]] if word != stimulus]
            sample_reactions(listed_reactions, rows)
            sample_reactions(topic_words, rows[uniform < _OFF_LIST_PROBABILITY], np.ones(len(topic_words)))
            sample_reactions(lexicon, rows[uniform < _OFF_TOPIC_PROBABILITY], lexicon_weights)
    for (attribute, value), effects in PLANTED_EFFECTS.items():
        for stimulus, planted_words in effects.items():
            is_eligible = ((answers[attribute] == value) & (answers["stimulus"] == stimulus)).to_numpy()
            is_planted = is_eligible & (rng.random(len(answers)) < _PLANTED_PROBABILITY)
            sample_reactions(planted_words.split(), np.flatnonzero(is_planted))
    return reactions.astype(str)
