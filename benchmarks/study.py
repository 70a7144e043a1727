"""A simulated study of any size, with the long tail of reactions that real ones have."""

import numpy as np
import pandas as pd

SHAPES = {"study": (5000, 100, 1213), "tenfold": (50_000, 100, 12_000)}  # the first arguments of `simulate`


def create_pseudowords(numbers):
    """Return a distinct pseudo-word for each number, with one syllable per base-70 digit."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    base = len(syllables)
    words = []
    for number in numbers:
        digit_count = 3 if number < base**3 else 4
        words.append("".join(syllables[number // base**i % base] for i in range(digit_count)))
    return np.array(words, object)


def simulate(respondents=5000, each=100, stimuli=1213, seed=0):
    """Return a row per answer. The defaults give 500,000 answers and about 50,000 distinct reactions.

    Each respondent answers `each` stimuli. A reaction is sampled by Zipf's law from the stimulus's associates,
    its topic's words or the whole vocabulary. On a tenth of the stimuli, the associates' ranks depend on gender.
    """
    rng = np.random.default_rng(seed)
    answer_count = respondents * each
    vocabulary_size = 72 * stimuli
    respondent_index = np.repeat(np.arange(respondents), each)
    stimulus = np.concatenate([rng.choice(stimuli, each, replace=False) for _ in range(respondents)])

    def sample_zipf(count, limit, exponent):
        weights = np.arange(3, limit + 3) ** -exponent
        return rng.choice(limit, count, p=weights / weights.sum())

    topic_words = sample_zipf((max(stimuli // 12, 1), 300), vocabulary_size // 8, 0.6)
    topic = rng.integers(len(topic_words), size=stimuli)
    associates = topic_words[topic[:, None], sample_zipf((stimuli, 40), 300, 0.7)]
    is_female = rng.random(respondents) < 0.6
    rank = (sample_zipf(answer_count, 40, 2.0) + 3 * (is_female[respondent_index] & (stimulus % 10 == 0))) % 40
    mixture_draw = rng.random(answer_count)
    topic_reaction = topic_words[topic[stimulus], sample_zipf(answer_count, 300, 1.0)]
    other_reaction = np.where(mixture_draw < 0.72, topic_reaction, sample_zipf(answer_count, vocabulary_size, 0.75))
    reaction = np.where(mixture_draw < 0.55, associates[stimulus, rank], other_reaction)
    words = create_pseudowords(rng.permutation(vocabulary_size).tolist())
    attributes = {
        "gender": np.where(is_female, "female", "male"),
        "age": 16 + rng.geometric(0.2, respondents),
        "specialization": rng.choice([f"field {i}" for i in range(20)], respondents),
        "location": rng.choice([f"city {i}" for i in range(30)], respondents),
    }
    answers = {"respondent": respondent_index + 1, "stimulus": words[stimulus], "reaction": words[reaction]}
    return pd.DataFrame(
        answers | {name: pd.Series(values).take(respondent_index).array for name, values in attributes.items()}
    )
