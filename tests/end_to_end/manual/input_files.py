"""Simulated files with the names that the manual's examples use, and the data in them."""

import gzip

import numpy as np
import pandas as pd

from assocnet.loaders.resources import word2vec
from assocnet.simulated import PLANTED_EFFECTS, simulate
from assocnet.simulated.survey import simulate_survey
from assocnet.simulated.themes import simulate_themes
from tests.analyses.wordnet_samples import ENTRY, WORDNET
from tests.helpers import simulate_lists, write_file
from tests.studies.helpers import simulate_authors

DEMO = simulate()  # the answers in assocnet.db
STUDY = simulate(150)  # the answers in answers.csv
WORDS = sorted({*DEMO["stimulus"], *DEMO["reaction"]})
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 8))  # news.bin
VALENCES = pd.Series(VECTORS[::2, 0], WORDS[::2], name="V.Mean.Sum")  # ratings.csv
PAIRS = DEMO.groupby(["stimulus", "reaction"]).size().iloc[::9]  # each benchmark, and triples.csv
GENDER_STIMULI = set(PLANTED_EFFECTS["gender", "female"])
FISH = {"fish", "trout", "salmon", "tuna", "cod", "shark", "herring"}
MEDICAL_WORDS = {"nurse", "hospital", "medicine", "patient", "surgeon", "pill", "sick", "pain", "fever", "health"}

COLLECTED_STIMULI = ["sea", "doctor", "bread", "night"]  # words.txt
LISTS = simulate_lists()  # lists.csv
CATEGORIES = {"wave": "water", "salt": "water", "water": "water", "sand": "shore", "beach": "shore", "blue": "colour"}
NORMS = simulate(100, seed=1).groupby(["stimulus", "reaction"]).size()  # norms.csv


def write_input_files(directory):
    (directory / "answers").mkdir()
    rng = np.random.default_rng(0)
    non_answer = STUDY.head(1).assign(stimulus="zebra", reaction="NA")
    contents = {
        "answers.csv study.csv answers/first.csv": pd.concat([STUDY, non_answer]).to_csv(index=False),
        "books.txt dialogue.txt": "\n".join(" ".join(rng.choice(WORDS, 8)) for _ in range(1500)),
        "men.txt hj-test.csv rt-test.csv my-pairs.csv triples.csv": PAIRS.to_csv(header=False),
        "bigrams.txt trigrams.txt": "cold water 9\n",
        "ratings.csv": VALENCES.rename_axis("Word").to_csv(),
        "scheme.csv": "category,word\n" + "".join(f"{name},{word}\n" for word, name in CATEGORIES.items()),
        "lists.csv": LISTS.to_csv(index=False),
        "norms.csv": NORMS.rename("count").to_csv(),
        "topics.csv": simulate_themes().to_csv(index=False),
        "city.csv": simulate_survey().to_csv(index=False),
        "words.txt": "\n".join(COLLECTED_STIMULI),
        "counts.txt": "\n".join(map(str, rng.zipf(2, 300))),
        "texts.jsonl": simulate_authors(1).head(60).to_json(orient="records", lines=True),
    }
    for file_names, text in contents.items():
        for file_name in file_names.split():
            write_file(directory / file_name, text)
    antonym = '<SenseRelation relType="antonym" target="s-{}"/>'.format
    relations = {"hot": antonym("cold"), "cold": antonym("hot"), "oak": "", "tree": ""}
    wordnet = WORDNET.format("".join(ENTRY.format(*item) for item in relations.items()))
    (directory / "wordnet.xml.gz").write_bytes(gzip.compress(wordnet.encode()))
    word2vec.write_vectors(directory / "news.bin", WORDS, VECTORS)
    word2vec.write_vectors(directory / "newer.bin", WORDS[:20], VECTORS[:20])
