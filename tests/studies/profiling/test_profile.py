import pandas as pd
import pytest

import assocnet
from tests.helpers import (
    get_address,
    get_error_message,
    get_rows,
    import_or_skip,
    write_file,
)
from tests.studies.helpers import simulate_authors

import_or_skip("sklearn")


@pytest.mark.slow
def test_planted_style_transfers_between_languages_only_when_bleached():
    profile = assocnet.profile(simulate_authors(1))
    table = profile.table.set_index(["model", "train", "test"])
    for pair in [("en", "ru"), ("ru", "en")]:
        assert table["low"]["bleached", *pair] > 0.75
        assert table["verdict"]["lexical", *pair] == "at chance"
    assert table["verdict"]["lexical", "en", "en"] == "above chance"
    assert "ull" in profile.features.query("model == 'bleached' and label == 'b'")["feature"].str.cat()
    views = profile.views.groupby("model")["score"].mean()
    assert views["only shape"] > 0.85 > 0.6 > views["only punct-c"]
    assert profile.ngrams["model"].nunique() == 5
    assert len(profile.plot("p.png").axes[0].get_yticklabels()) == 4


@pytest.mark.slow
def test_duplicate_authors_do_not_leak_into_the_test_set():
    study = simulate_authors(0)
    copies = pd.concat([study.query("lang == 'en'"), study.query("lang == 'en'").assign(lang="copy")])
    copies.to_json("a.jsonl", orient="records", lines=True)
    assert max(row["score"] for row in get_rows("profile", "a.jsonl")) < 0.72  # a leak would give 1


@pytest.mark.slow
def test_only_the_planted_respondent_attribute_is_predictable(demo):
    planted, random = (
        get_rows("profile", "--by", by, "--shuffles", 5, "--db", get_address(demo)) for by in ("gender", "age")
    )
    assert (planted[0]["verdict"], random[0]["verdict"]) == ("above chance", "at chance")


def test_invalid_author_tables_are_rejected():
    assert "--label" in get_error_message("profile", write_file("a.csv", "author,text\na,b\n"))
    assert "several labels" in get_error_message("profile", write_file("a.csv", "author,gender,text\na,f,b\na,m,c\n"))
    assert "5 authors" in get_error_message("profile", write_file("a.csv", "author,gender,text\na,f,b\nb,m,c\n"))


@pytest.mark.slow
def test_minority_label_is_predicted():
    study = simulate_authors(0.5).query("lang == 'en'").drop_duplicates()
    imbalanced = pd.concat([study.query("label == 'a'"), study.query("label == 'b'").head(8)])
    assert assocnet.profile(imbalanced).table.set_index("model")["score"]["bleached"] > 0.7
