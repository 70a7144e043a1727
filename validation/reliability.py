"""Predicted reliability against the politics survey, and predicted sample sizes against simulated populations."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.planning import Pilot, PilotTest, SampleSize
from assocnet.analytics.norms.reliability import ReliabilityCurves, Trials
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from validation.designs import compare, draw_answers

STIMULI = {"government": "W2_*", "american values": "W3_*", "democrat": "W4_*", "republican": "W5_*", "welfare": "W6_*"}
# The outcome, answers a person, effect, group size and number of pilots.
PILOTS = [
    ("reactions", 1, 1.2, 300, 25),
    ("reactions", 5, 1.0, 150, 25),
    ("themes", 5, 0.6, 200, 25),
    ("property", 5, 0.6, 200, 25),
    ("reactions", 1, 0.9, 200, 60),
    ("reactions", 1, 0, 100, 400),
]


def measure_prediction_errors(responses, share, run_count):
    """Return the errors of predicting the reliabilities from `share` of the people, and those of Spearman-Brown."""
    rng = np.random.default_rng(0)
    full = ReliabilityCurves(Trials.from_responses(responses), 200, 0)
    expected = full.predict_reliability(full.respondents)
    errors = []
    for _ in range(run_count):
        is_drawn = rng.permutation(responses.units.max() + 1) < share * (responses.units.max() + 1)
        part = ReliabilityCurves(Trials.from_responses(responses.select_rows(is_drawn[responses.units])), 100, 0)
        present = part.predict_reliability(part.respondents)
        ratios = full.respondents / part.respondents
        errors.append([part.predict_reliability(full.respondents), ratios * present / (1 + (ratios - 1) * present)])
    return (np.array(errors) - expected).transpose(1, 0, 2)


def draw_studies(rng, effect, group_size, answer_count, run_count):
    """Simulate studies of two equal groups. Each study is one stimulus."""
    groups = np.arange(2 * group_size * run_count) % 2
    answers = draw_answers(rng, effect * groups, 2 * group_size, answer_count)
    return answers.assign(group=groups[answers["person"]])


def plan_studies(rng, outcome, effect, group_size, answer_count, run_count):
    """Return the `SampleSize` of each simulated pilot with p ≤ .05. The others would get only a lower bound."""
    comparison = compare(draw_studies(rng, effect, group_size, answer_count, run_count), outcome, None)
    answers = comparison.answers.groupby("stimulus")
    rows = []
    for test in comparison.tests.query("p_value <= 0.05").itertuples():
        pilot = Pilot(answers.get_group(test.Index), outcome, test.Index)
        rows.append(pilot.estimate_sample_size(0.8, 0.05, PilotTest(test.p_value, test.permutations, 0.05)))
    return pd.DataFrame(rows, columns=SampleSize._fields)


def measure_power(rng, outcome, effect, group_size, answer_count, run_count=500):
    answers = draw_studies(rng, effect, group_size, answer_count, run_count)
    return (compare(answers, outcome).tests["p_value"] <= 0.05).mean()


def print_reliability_errors():
    path = Path(os.environ.get("ASSOCNET_DATA", "../shared/data")) / "politics-survey/qualtrics.csv"
    if not path.exists():
        print(f"Skipped the politics survey: {path} is absent.")
        return
    responses = load_study([path], ReadOptions(wide=STIMULI)).responses
    first = responses.select_rows((responses.answers["position"] == 1).to_numpy())
    print("| Answers | Share of people | Mean error | Largest error | Within .05 | Spearman-Brown: the same |")
    for name, subset in [("all", responses), ("first", first)]:
        for share in (0.25, 0.05):
            cells = [
                f"{errors.mean():+.3f} | {np.abs(errors).max():.3f} | {(np.abs(errors) <= 0.05).mean():.0%}"
                for errors in measure_prediction_errors(subset, share, 20)
            ]
            print(f"| {name} | {share:.0%} |", " | ".join(cells), "|", flush=True)


def print_planned_power():
    rng = np.random.default_rng(0)
    print("| Outcome | Answers | Effect | Pilot group | Pilot's power | Pilots with a size | Median size | Its power |")
    for outcome, answer_count, effect, group_size, run_count in PILOTS:
        plans = plan_studies(rng, outcome, effect, group_size, answer_count, run_count)
        sizes = plans["estimate"].dropna()
        cells = [outcome, answer_count, effect, group_size, f"{len(plans) / run_count:.2f}"]
        cells.append(f"{len(sizes)} of {run_count}")
        if effect and len(sizes):
            size = round(sizes.median())
            cells += [size, f"{measure_power(rng, outcome, effect, size, answer_count):.2f}"]
        else:
            cells += [f"{plans['high'].count()} with `high`", "-"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def run():
    print_reliability_errors()
    print_planned_power()
