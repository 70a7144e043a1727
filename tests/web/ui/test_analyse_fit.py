"""Each analysis that the list of analyses offers for a study runs on it, with the values that its form starts with."""

import pandas as pd
import pytest

import assocnet
import assocnet.api.ui
from assocnet.analyses.calls.applicability import NEEDS, assess_analyses, list_suggestions
from assocnet.analyses.registry import ANALYSES
from assocnet.analyses.screens.study_profile import get_study_profile
from assocnet.simulated import simulate
from assocnet.web.ui.analysing.calls import format_url
from tests.analyses.examples import BUILD_OPTIONS, simulate_study
from tests.web.survey import build_survey
from tests.web.ui.driver import open_client

CHEAP_ARGUMENTS = {"permutations": 19, "resamples": 10, "splits": 2, "folds": 2, "shuffles": 1, "ngram": 1, "random": 1}


def build_network(directory):
    answers = simulate_study()
    datasets = {name: directory / f"{name}.csv" for name in "ab"}
    for path, (_, rows) in zip(datasets.values(), answers.groupby(answers["respondent"].str[-1] < "5"), strict=True):
        rows.to_csv(path, index=False)
    return assocnet.build(db="assocnet.db", dataset=datasets, attribute={"gender": "gender"}, only="load")


def count_pairs():
    return simulate(100).value_counts(["stimulus", "reaction"]).reset_index()


def build_undirected(directory):
    pairs = count_pairs()
    pairs = pd.concat([pairs, pairs.rename(columns={"stimulus": "reaction", "reaction": "stimulus"})])
    return assocnet.build(pairs.groupby(["stimulus", "reaction"], as_index=False).sum(), only="load")


def build_single_answers(directory):
    answers = simulate(60, each=114).query("stimulus in ['doctor', 'work']")
    return assocnet.build(answers[["respondent", "stimulus", "reaction"]], **BUILD_OPTIONS)


# How to build each kind of study, some analyses that fit it, and some that do not.
STUDIES = {
    "lists": (
        lambda path: build_survey("assocnet.db", path),
        "themes zones compare hubs frame",
        "neighbours agreement",
    ),
    "network": (build_network, "neighbours agreement compare siblings", "properties frame"),
    "counts": (lambda path: assocnet.build(count_pairs(), only="load"), "norms hubs", "compare zones reliability"),
    "undirected": (build_undirected, "path powerlaw export", "norms neighbours dictionary"),
    "single answers": (build_single_answers, "norms reliability", "themes hubs compare"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", STUDIES)
def test_each_fitting_analysis_runs(kind, tmp_path):
    build, expected_fitting, expected_unfitting = STUDIES[kind]
    with open_client(tmp_path) as client:
        build(tmp_path).close()
        profile = client.study.read_snapshot(get_study_profile)
        assessments = assess_analyses(profile)
        fitting = [
            item for item in assessments if not (item.missing or item.needs_file or item.analysis.traits.changes_data)
        ]
        names = {item.command.name for item in fitting}
        assert names >= set(expected_fitting.split())
        assert not names & set(expected_unfitting.split())
        calls = [
            (item.command, item.analysis.fields, item.arguments | {"mode": item.analysis.name}) for item in fitting
        ]
        calls += [
            (
                item.command,
                {"permutations"} & item.command.fields.keys() if "by" in item.arguments else (),
                item.arguments,
            )
            for item in list_suggestions(assessments, profile)
        ]
        failures = {}
        for command, fields, arguments in calls:
            cheap_arguments = {name: value for name, value in CHEAP_ARGUMENTS.items() if name in fields}
            url = format_url(command, arguments | cheap_arguments | {"run": 1})
            if "data-job" in (text := client.get(url).text):
                client.wait_for_jobs()
                text = client.get(url).text
            if 'id="result"' not in text:
                failures[url] = text.rpartition('role="alert">')[2][:300]
        assert not failures, "\n".join(map(str, failures.items()))


def test_declarations_name_known_needs_and_options():
    for analysis in ANALYSES.values():
        traits = analysis.traits
        options = {field.command_name for field in analysis.fields.values()}
        assert {*traits.needs, *(name for item in traits.suggestions for name in item.needs)} <= NEEDS.keys()
        assert {*traits.main_options, *traits.initial_arguments} <= options, analysis.name
