"""The power of `compare`, for planted effects. The grid has its false positives.

Except in `simulate_comparison`, each simulated study is one stimulus of a single comparison, with its own respondents.
"""

import numpy as np
import pandas as pd
from scipy import special

from assocnet.analytics.comparison.group_comparison import GroupComparison
from assocnet.analytics.comparison.property_comparison import PropertyComparison
from assocnet.analytics.comparison.trend_comparison import TrendComparison

AGES = np.arange(18.0, 71)
REACTION_COUNT = 60
PLANTED_REACTIONS = [1, 2, 3]


def draw_answers(rng, shifts, respondent_count, answer_count):
    """Draw distinct reactions by Zipf's law. A person's `shifts` scales those of ranks 2 to 4 by exp(shift)."""
    log_weights = np.tile(-np.log(np.arange(1, REACTION_COUNT + 1)), (len(shifts), 1))
    log_weights[:, PLANTED_REACTIONS] += shifts[:, None]
    reactions = np.argsort(-log_weights - rng.gumbel(size=log_weights.shape), axis=1)[:, :answer_count]
    person = np.repeat(np.arange(len(shifts)), answer_count)
    columns = {"stimulus": person // respondent_count, "reaction": reactions.ravel(), "person": person}
    return pd.DataFrame(columns | {"stratum": 0})


def create_comparison(answers, outcome, permutation_count=199, **fields):
    """`outcome` is `reactions`, `themes` (six of them) or `property` (a rating that is higher for ranks 2 to 4)."""
    comparison_class = TrendComparison if "scores" in fields else GroupComparison
    if outcome == "themes":
        answers = answers.assign(reaction=(answers["reaction"] + 2) // 3 % 6)
    elif outcome == "property":
        comparison_class = PropertyComparison
        ratings = np.random.default_rng(0).normal(size=REACTION_COUNT)
        ratings[PLANTED_REACTIONS] = 1.5
        answers = answers.assign(value=ratings[answers["reaction"]], reaction=0)
    words = pd.RangeIndex(max(answers["stimulus"].max() + 1, REACTION_COUNT))
    groups = list(map(str, range(len(fields.get("scores", "ab")))))
    return comparison_class(words, groups, answers, permutation_count, 0, **fields)


def simulate_design(rng, design, effect, answer_count, run_count, respondent_count=400):
    """Return the answers and further fields of a comparison, for a design that `run` lists."""
    size = run_count * respondent_count
    age_codes = rng.integers(len(AGES), size=size)
    standard_ages = (AGES[age_codes] - 44) / 15
    if design == "paired":
        habits = rng.normal(0, 1, size)
        waves = [draw_answers(rng, habits + effect * wave, respondent_count, answer_count) for wave in (0, 1)]
        answers = pd.concat([wave.assign(group=code) for code, wave in enumerate(waves)], ignore_index=True)
        return answers.assign(stratum=answers["person"]), {}
    if design in ("trend", "median split"):
        answers = draw_answers(rng, effect * standard_ages, respondent_count, answer_count)
        groups = age_codes if design == "trend" else 1 * (standard_ages > 0)
        return answers.assign(group=groups[answers["person"]]), {"scores": AGES} if design == "trend" else {}
    confounding = 0 if design == "groups" else standard_ages
    groups = 1 * (rng.random(size) < special.expit(1.5 * confounding))
    answers = draw_answers(rng, confounding + effect * groups, respondent_count, answer_count)
    covariates = pd.DataFrame({"age": AGES[age_codes[answers["person"]]]})
    return answers.assign(group=groups[answers["person"]]), {"covariates": covariates} if design == "adjusted" else {}


def measure_rejection_rates(rng, outcomes, *arguments):
    """Return the share of studies with p ≤ .05, for each outcome. `arguments` are those of `simulate_design`."""
    answers, fields = simulate_design(rng, *arguments)
    return [(create_comparison(answers, outcome, **fields).tests["p_value"] <= 0.05).mean() for outcome in outcomes]


def simulate_comparison(
    rng,
    share=0.5,
    idiosyncrasy=0.0,
    effect=0.0,
    respondent_count=400,
    stimulus_count=40,
    answer_count=20,
    permutation_count=499,
):
    """Simulate two groups, of which one has `share` of the respondents and `effect` on five stimuli.

    `idiosyncrasy` is the probability that a respondent gives their personal default reaction.
    """
    person = np.repeat(np.arange(respondent_count), answer_count)
    stimulus = rng.random((respondent_count, stimulus_count)).argsort(axis=1)[:, :answer_count].ravel()
    group = (rng.random(respondent_count) < share)[person]
    reaction = np.minimum(rng.zipf(1.5, len(person)), 500)
    reaction = np.where(
        rng.random(len(person)) < idiosyncrasy, 500 + rng.integers(8, size=respondent_count)[person], reaction
    )
    is_changed = group & (stimulus < 5) & (rng.random(len(person)) < effect)
    reaction = np.where(is_changed, rng.integers(4, 7, len(person)), reaction)
    table = {"stimulus": stimulus, "reaction": reaction, "person": person, "group": group.astype(int), "stratum": 0}
    return GroupComparison(
        pd.RangeIndex(600), ["a", "b"], pd.DataFrame(table), permutation_count, int(rng.integers(10**9))
    )


def run():
    rng = np.random.default_rng(0)
    outcomes = ["reactions", "themes", "property"]
    print("| Design | 400 people, 1 answer each | 100 people, 5 answers each |; each for", ", ".join(outcomes))
    designs = {"groups": 0.6, "trend": 0.45, "median split": 0.45, "adjusted": 0.6, "paired": 0.6, "confounded": 0}
    for design, effect in designs.items():
        cells = [
            measure_rejection_rates(rng, outcomes, design, effect, answer_count, 400, respondent_count)
            for answer_count, respondent_count in [(1, 400), (5, 100)]
        ]
        texts = [", ".join(f"{rate:.2f}" for rate in rates) for rates in cells]
        print(f"| {design} |", " | ".join(texts), "|", flush=True)
    for effect in (0.1, 0.2, 0.3, 0.4):
        tests = [simulate_comparison(rng, effect=effect, permutation_count=None).tests for _ in range(40)]
        power = np.mean([table["q_value"][:5] <= 0.05 for table in tests])
        print(f"{effect:.0%} of one group's answers changed, 100 answers a group: power {power:.2f}")
