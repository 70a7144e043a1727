"""Each permutation test at study size, beside the same test through `scipy.stats.permutation_test`.

Both sides run 9,999 permutations for each stimulus, and are timed in CPU seconds over all their threads. assocnet is
timed on a newly opened database, from reading the answers to the finished table. SciPy gets prepared arrays, and is
extrapolated from a sample of the stimuli.
"""

import time

import numpy as np
import pandas as pd
from scipy import special, stats

import assocnet
from assocnet.analytics.comparison.adjustment import expand_covariates
from benchmarks.harness import measure_process, print_timings, time_call
from benchmarks.study import simulate

SAMPLE_SIZE = 6


def time_cpu(function):
    return time_call(function, time.process_time)


def run_scipy(samples, compute_statistic, permutation_type):
    options = {"permutation_type": permutation_type, "vectorized": True, "alternative": "greater", "rng": 0}
    return stats.permutation_test(samples, compute_statistic, **options).pvalue


def compute_divergence_p_value(first_codes, second_codes, permutation_type):
    totals = np.bincount(np.append(first_codes, second_codes))
    xlogx = special.xlogy(*[np.arange(totals.sum() + 1)] * 2)

    def compute_statistic(first, second, axis):
        rows = np.atleast_2d(first).astype(int)
        cells = rows + len(totals) * np.arange(len(rows))[:, None]
        counts = np.bincount(cells.ravel(), minlength=len(rows) * len(totals)).reshape(len(rows), -1)
        return (xlogx[counts] + xlogx[totals - counts]).sum(axis=1).reshape(first.shape[:-1])

    return run_scipy((first_codes, second_codes), compute_statistic, permutation_type)


def compute_projection_p_value(answers, predictor, covariates):
    counts = pd.get_dummies(answers["reaction"]).to_numpy(float)
    outcomes = counts / np.sqrt(1 + counts.sum(axis=0) / 50)
    spreads = ((outcomes - outcomes.mean(axis=0)) ** 2).sum(axis=1)
    basis = np.linalg.qr(np.column_stack([np.ones(len(answers)), covariates]))[0]

    def compute_statistic(values, axis):
        residuals = values - values @ basis @ basis.T
        return ((residuals @ outcomes) ** 2).sum(axis=-1) / (residuals**2 @ spreads)

    return run_scipy((predictor - predictor @ basis @ basis.T,), compute_statistic, "pairings")


def run_group_test(answers):
    codes = answers["reaction"].factorize()[0]
    is_female = (answers["gender"] == "female").to_numpy()
    return compute_divergence_p_value(codes[is_female], codes[~is_female], "independent")


def run_trend_test(answers):
    return compute_projection_p_value(answers, answers["age"].to_numpy(float), np.empty((len(answers), 0)))


def run_adjusted_test(answers):
    """SciPy can't permute within blocks, so this omits them."""
    covariates = expand_covariates(answers[["age"]], len(answers))
    return compute_projection_p_value(answers, (answers["gender"] == "female").to_numpy(float), covariates)


def run_paired_test(answers):
    waves = answers.assign(code=answers["reaction"].factorize()[0]).pivot(index="respondent", columns="wave")["code"]
    return compute_divergence_p_value(waves[1].to_numpy(), waves[2].to_numpy(), "samples")


def run_property_test(answers):
    samples = [values.to_numpy() for _, values in answers.groupby("gender")["rating"]]

    def compute_statistic(first, second, axis):
        variance = sum(values.var(axis=axis, ddof=1) / values.shape[axis] for values in (first, second))
        return (first.mean(axis=axis) - second.mean(axis=axis)) ** 2 / variance

    return run_scipy(samples, compute_statistic, "independent")


def simulate_waves(seed):
    """Half as many respondents answer the same stimuli twice."""
    first = simulate(2500, seed=seed).assign(wave=1)
    shuffled = first.sample(frac=1, random_state=seed).sort_values("stimulus", kind="stable")["reaction"].to_numpy()
    return pd.concat([first, first.sort_values("stimulus").assign(wave=2, reaction=shuffled)], ignore_index=True)


def time_comparison(name, study, db, arguments, run_reference, tolerance):
    tables = []

    def compare(**options):
        with assocnet.open(db) as network:
            tables.append(network.compare(**arguments, **options).set_index("stimulus"))

    compare(permutations=1)  # compiles the kernels
    default_duration = time_cpu(compare)
    duration = time_cpu(lambda: compare(permutations=9999))
    sample = dict(list(study.groupby("stimulus"))[:SAMPLE_SIZE])
    expected = {}
    scipy_duration = time_cpu(lambda: expected.update({word: run_reference(rows) for word, rows in sample.items()}))
    np.testing.assert_allclose(tables[-1]["p_value"][list(expected)], list(expected.values()), atol=tolerance)
    print_timings(name, {"assocnet": [duration], "SciPy": [scipy_duration * len(tables[-1]) / SAMPLE_SIZE]})
    print(f"  with the default early stopping: {default_duration:.2f} s")


def run_benchmark(output_directory, seed):
    study = simulate(seed=seed)
    words = pd.Series(study["reaction"].unique())
    ratings = pd.Series(np.random.default_rng(seed).normal(size=len(words)), words.rename("word"), name="rating")
    ratings.to_csv(output_directory / "ratings.csv")
    db = output_directory / "study.db"
    assocnet.build(study, db, only="load", word_table=output_directory / "ratings.csv").close()
    study["rating"] = study["reaction"].map(ratings)
    time_comparison("groups", study, db, {"by": "gender"}, run_group_test, 0.03)
    time_comparison("trend", study, db, {"by": "age"}, run_trend_test, 0.03)
    time_comparison("adjusted", study, db, {"by": "gender", "adjust": "age"}, run_adjusted_test, 0.2)
    time_comparison("property", study, db, {"by": "gender", "property": "rating"}, run_property_test, 0.03)
    duration, peak_memory, _ = measure_process("-m", "assocnet", "compare", "--by", "gender", "--db", db)
    print(f"the whole command for groups, with the overall test: {duration:.1f} s, {peak_memory:.2f} GB")
    waves = simulate_waves(seed)
    assocnet.build(waves, db, only="load", attribute={"wave": "wave"}, force=True).close()
    time_comparison("paired", waves, db, {"by": "wave"}, run_paired_test, 0.03)
