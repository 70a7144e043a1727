"""The manual's build commands on the real surveys, and USF's published strengths."""

import re
import shlex

import pandas as pd
import pytest

from tests.helpers import ROOT, get_rows


@pytest.mark.parametrize(
    ("directory_name", "answer_count", "respondent_count", "dropped_count"),
    [("politics-survey", 65_064, 1_056, 0), ("spanish-survey", 3_956, 782, 41)],
)
@pytest.mark.slow
def test_survey_builds_with_the_documented_command(
    directory_name, answer_count, respondent_count, dropped_count, data, tmp_path
):
    (tmp_path / directory_name).symlink_to(data / directory_name)
    manual = (ROOT / "docs/input.md").read_text(encoding="utf-8").replace("\\\n", "")
    arguments = shlex.split(re.search(rf"^assocnet build ({directory_name}/.*)", manual, re.MULTILINE)[1])
    (status,) = get_rows("build", *arguments)
    assert (status["answers"], status["respondents"]) == (answer_count, respondent_count)
    assert sum(row["reason"] == "no stimulus" for row in get_rows("inspect", "--dropped", *arguments)) == dropped_count
    cypher = "MATCH ()-[r:RESPONSE]->() RETURN r.gender AS gender, count(*) AS n ORDER BY n DESC"
    by_gender = get_rows("query", cypher)
    assert sum(row["n"] for row in by_gender) == answer_count
    assert all(row["gender"] and row["n"] > answer_count / 10 for row in by_gender[:2])


def test_strengths_match_the_published_usf_values(usf, data):
    lines = [line for path in (data / "usf").iterdir() for line in path.read_text("latin-1").splitlines()]
    cells = [[" ".join(cell.lower().split()) for cell in line.split(",")[:7]] for line in lines if line.count(",") > 7]
    published = pd.DataFrame(cells, columns=["stimulus", "reaction", "normed", "asked", "produced", "fsg", "bsg"])
    merged = usf.norms().merge(published)
    assert len(merged) == 72_176
    for column, published_column in [("forward", "fsg"), ("backward", "bsg")]:
        expected = pd.to_numeric(merged[published_column], errors="coerce")
        is_equal = ((merged[column] - expected).abs() <= 0.00101) | (merged[column].isna() & expected.isna())
        assert is_equal.mean() > 0.98
