import logging

import pandas as pd
import pytest

import assocnet
from assocnet.config.build import BuildSettings
from assocnet.core import limits
from assocnet.loaders.study import load_study
from assocnet.pipeline.slices import list_slices


def make_study(group_sizes):
    """Each respondent gives 10 answers."""
    rows = [
        (f"{gender}-{index}", gender, f"cue{stimulus}", f"word{(index + stimulus) % 7}")
        for gender, size in group_sizes.items()
        for index in range(size)
        for stimulus in range(10)
    ]
    return pd.DataFrame(rows, columns=["respondent", "gender", "stimulus", "reaction"])


def test_default_slices_are_the_largest_sufficient_groups(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "assocnet")
    monkeypatch.setattr(limits, "SLICES", 2)
    sizes = {"agender": 5, "female": 9, "male": 8} | {f"text {index}": 1 for index in range(500)}
    responses = load_study([make_study(sizes)], BuildSettings()).responses
    assert [*map(str, list_slices(responses, BuildSettings()))] == ["gender=female", "gender=male"]
    assert "500 of 503 values of gender (500 respondents, 5,000 answers): too few" in caplog.text
    assert "1 of 503 values of gender (5 respondents, 50 answers): beyond the 2 largest" in caplog.text
    with pytest.raises(assocnet.InputError, match="more than 2 groups"):
        list_slices(responses, BuildSettings(slices="gender"))


def test_default_build_and_report_succeed_with_more_groups_than_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "SLICES", 2)
    with assocnet.build(make_study({"a": 5, "b": 5, "c": 5}), resamples=0) as network:
        assert "more than 2 groups" in network.report().read_text(encoding="utf-8")
