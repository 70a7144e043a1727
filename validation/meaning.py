"""The power of a test on valence beside that of a test on the reactions, in small samples of the politics survey."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import assocnet
from assocnet.analytics.comparison.group_comparison import GroupComparison
from assocnet.analytics.comparison.property_comparison import PropertyComparison
from tests.helpers import DATA, POLITICS

GROUP_SIZE = 25
RUN_COUNT = 400
TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def draw_studies(rng, answers, is_null):
    """Return small studies as the stimuli of one. In a null study, the groups are drawn regardless of party."""
    parties = answers.groupby("respondent", observed=True)["party"].first()
    tables = []
    for run_index in range(RUN_COUNT):
        pools = [parties.index[parties == party] for party in ("democrat", "republican")]
        people = np.concatenate([rng.choice(pool, GROUP_SIZE, replace=False) for pool in pools])
        people = rng.permutation(people) if is_null else people
        indices = pd.Index(people).get_indexer(answers["respondent"])
        columns = {"person": run_index * len(people) + indices, "group": indices // GROUP_SIZE, "run": run_index}
        tables.append(answers.assign(**columns)[indices >= 0])
    table = pd.concat(tables, ignore_index=True)
    return table.assign(stimulus=table.groupby(["run", "stimulus"]).ngroup(), stratum=0)


def measure_rejection_rate(studies, values):
    """A study that can't be tested counts as not rejected."""
    if values is None:
        answers = studies.assign(reaction=studies["reaction"].factorize()[0])
    else:
        answers = studies.assign(value=studies["reaction"].map(values), reaction=0).dropna(subset="value")
    comparison_class = GroupComparison if values is None else PropertyComparison
    tests = comparison_class(pd.Index([]), ["a", "b"], answers, 999, 0).tests
    return (tests["p_value"] <= 0.05).sum() / studies["stimulus"].nunique()


def run():
    options = {"word_table": DATA / "valence/*.csv*", "word_property": {"valence": "V.Mean.Sum"}, "positions": 1}
    with (
        tempfile.TemporaryDirectory() as directory,
        assocnet.build(
            DATA / "politics-survey/*.csv*", Path(directory, "a.db"), only="load", **options, **POLITICS
        ) as net,
    ):
        answers = net.answers()[["respondent", "stimulus", "reaction", "party"]].astype(str)
        tests = {"reactions": None}
        for name, model in [("valence", None), ("valence, predicted where missing", TEXT_MODEL)]:
            tests[name] = net.summarize_property("valence", text_model=model, per_word=True).set_index("reaction")[
                "value"
            ]
    rng = np.random.default_rng(0)
    samples = [draw_studies(rng, answers, is_null) for is_null in (False, True)]
    print("| Test | Power | False positives |")
    for name, values in tests.items():
        print(f"| {name} |", " | ".join(f"{measure_rejection_rate(sample, values):.3f}" for sample in samples), "|")
