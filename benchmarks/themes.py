"""`themes` beside a plain version with pandas and NetworkX, in CPU seconds over all threads.

The plain version links the same reactions, and clusters them once, and again for each half of as many splits. It has no
ensemble, null model of positions, shuffled lists or map. Both must recover the planted themes of a simulated study.
"""

import time

import networkx as nx
import numpy as np
import pandas as pd

import assocnet
from assocnet.analytics.themes.theme_links import LAG_WEIGHTS
from assocnet.analytics.themes.theme_stability import SPLIT_COUNT
from assocnet.simulated.themes import simulate_themes
from benchmarks.harness import DATA, print_timings, time_call
from tests.helpers import POLITICS


def cluster_plainly(answers, words, seed):
    reactions = answers.groupby("respondent", observed=True)["reaction"]
    links = pd.concat(
        pd.DataFrame({"source": answers["reaction"], "target": reactions.shift(lag), "weight": weight})
        for lag, weight in enumerate(LAG_WEIGHTS, 1)
    )
    links = links[links["source"].isin(words) & links["target"].isin(words) & (links["source"] != links["target"])]
    links = pd.concat([links, links.rename(columns={"source": "target", "target": "source"})])
    graph = nx.from_pandas_edgelist(links.groupby(["source", "target"], as_index=False).sum(), edge_attr="weight")
    communities = nx.community.louvain_communities(graph, resolution=1.5, seed=seed)
    return pd.Series({word: index for index, members in enumerate(communities) for word in members})


def find_themes_plainly(answers, seed):
    rng = np.random.default_rng(seed)
    tables = []
    for _, rows in answers.groupby("stimulus"):
        words = rows["reaction"].value_counts().head(350).loc[lambda counts: counts >= 3].index
        themes = cluster_plainly(rows, words, seed)
        stability = 0
        for _ in range(SPLIT_COUNT):
            is_first = rows["respondent"].isin(rng.permutation(rows["respondent"].unique().tolist())[::2])
            halves = [cluster_plainly(rows[mask], words, seed).reindex(themes.index) for mask in (is_first, ~is_first)]
            matches = [half == half.groupby(themes).transform(lambda x: x.mode().min()) for half in halves]
            stability += (matches[0] & matches[1]) / SPLIT_COUNT
        tables.append(pd.DataFrame({"theme": themes, "stability": stability}))
    return pd.concat(tables).reset_index(names="reaction")


def time_themes(name, db, seed):
    """Return both tables."""
    tables = []

    def find_themes():
        with assocnet.open(db) as network:
            tables.append(network.find_themes(seed=seed))

    with assocnet.open(db) as network:
        answers = network.answers().astype({"reaction": str})
    durations = [time_call(find_themes, time.process_time) for _ in range(2)]
    plain_duration = time_call(lambda: tables.append(find_themes_plainly(answers, seed)), time.process_time)
    print_timings(name, {"assocnet": durations, "pandas and NetworkX": [plain_duration]})
    return tables[-2:]


def run_benchmark(output_directory, seed):
    db = output_directory / "study.db"
    assocnet.build(simulate_themes(12, 20, 1000, 10, seed=seed), db, only="load").close()
    for table in time_themes("themes, simulated", db, seed):
        table = table.dropna(subset="theme")
        planted = table["reaction"].str[0]
        assert pd.crosstab(planted, table["theme"]).max(axis=0).sum() > 0.95 * len(table), "the themes are mixed"
    if DATA.is_dir():
        assocnet.build(DATA / "politics-survey/*.csv*", db, only="load", force=True, **POLITICS).close()
        time_themes("themes, politics survey", db, seed)
