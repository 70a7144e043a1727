"""`respondents` and `compare --score`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import assocnet
from assocnet.analyses.repeating.entries import Entry
from assocnet.analytics.scores.score_comparison import ScoreComparison
from tests.analyses.examples import simulate_study
from tests.analyses.prose_checks import list_prose_faults
from tests.helpers import DATA, write_file
from tests.output.figure_checks import check_figure

SCHEME = DATA / "fluency/animals_snafu_scheme.csv"
LISTS = {
    ("a", "animals", 1): "cat dog wolf xyz cow cat",
    ("a", "animals", 2): "cat",
    ("b", "animals", 1): "dog cow",
    ("c", "animals", 1): "xyz",
    ("a", "fruits", 1): "fig kiwi",
}
CATEGORIES = "pet,cat\npet,dog\ncanine,dog\ncanine,wolf\nfarm,cow\n"


def build_study(tmp_path_factory, source, **options):
    return assocnet.build(source, tmp_path_factory.mktemp("scores") / "study.db", only="load", **options)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    rows = [(*key, word, index + 1) for key, text in LISTS.items() for index, word in enumerate(text.split())]
    table = pd.DataFrame(rows, columns=["respondent", "stimulus", "list_number", "reaction", "position"])
    table = table.assign(rating=table["position"] * 1.5, switches=table["respondent"] + "x")
    options = {"answer_measure": {"rating": "rating"}, "attribute": {"switches": "switches"}}
    with build_study(tmp_path_factory, table, **options) as network:
        yield network


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    """Lists are longer for patients, with age and in wave 2. Two people have the `site` b."""
    rng = np.random.default_rng(0)
    rows = []
    for person in range(42):
        group, age = ["patient", "control", "control"][person % 3], 20 + person
        for wave in (1, 2)[: 2 - (person < 4)]:
            length = 2 + rng.poisson(1 + 6 * (group == "patient") + 3 * (wave - 1) + person / 6)
            owner = (f"p{person:02}", "sea", group, age, wave, wave, "acb"[person // 20])
            rows += [(*owner, f"w{word}", index + 1) for index, word in enumerate(rng.integers(20, size=length))]
    names = "respondent stimulus group age wave list_number site reaction position"
    attributes = {name: name for name in ("group", "age", "wave", "site")}
    with build_study(tmp_path_factory, pd.DataFrame(rows, columns=names.split()), attribute=attributes) as network:
        yield network


@pytest.fixture(scope="module")
def fluency(tmp_path_factory):
    if not SCHEME.exists():
        pytest.skip("The fluency data is missing.")
    with build_study(tmp_path_factory, DATA / "fluency/snafu_sample.csv.gz") as network:
        yield network


def test_scores_equal_those_of_snafu(fluency):
    table = fluency.score_respondents(categories=SCHEME)
    assert table.query("stimulus != 'animals'")[["intrusions", "switches"]].isna().all(axis=None)
    fluid = table.query("stimulus == 'animals'")
    static = fluency.score_respondents("Animals", categories=SCHEME, clusters="static")
    assert len(fluid) == len(static) == 297
    assert fluid[["answers", "switches"]].mean().tolist() == pytest.approx([36.20, 16.12], abs=0.005)
    means = fluid[["cluster_size", "repetitions", "intrusions"]].mean()
    assert means.tolist() == pytest.approx([2.053, 0.505, 1.650], abs=0.0005)
    assert static["switches"].mean() == pytest.approx(17.15, abs=0.005)
    # The file numbers lists from 0, and a build from 1.
    rows = [scores.query("respondent == 'A101' and list_number == 3").iloc[0] for scores in (fluid, static)]
    assert [row[["answers", "switches", "repetitions"]].tolist() for row in rows] == [[28, 11, 1], [28, 13, 1]]


def test_scores_of_a_small_study(small):
    result = small.respondent_scores(categories=write_file("scheme.csv", CATEGORIES))
    table = result.table.set_index(["respondent", "stimulus", "list_number"])
    expected = {
        **{"answers": 6, "repetitions": 1, "intrusions": 1, "switches": 2, "cluster_size": 5 / 3, "categorised": 5},
        **{"typicality": 1.5 / 6, "switch_rate": 2 / 4, "repetition_rate": 1 / 6, "mean_rating": 5.25},
    }
    assert table.loc[("a", "animals", 1), list(expected)].to_dict() == pytest.approx(expected)
    assert table.loc[("a", "animals", 2), ["typicality", "switches", "attribute_switches"]].tolist() == [0, 0, "ax"]
    assert table.loc[("c", "animals", 1), ["switches", "cluster_size"]].isna().all()
    assert table.loc[("a", "fruits", 1), ["intrusions", "switches", "typicality"]].isna().all()
    assert table["forward_flow"].isna().all()
    assert "under half of the answers to “fruits”" in result.attrs["note"]
    assert "too few stimuli for word vectors" in result.attrs["note"]
    assert result.intrusions.to_numpy().tolist() == [["animals", "xyz", 2]]
    assert list_prose_faults(result) == []


def test_table_with_little_coverage_applies_only_to_the_stimulus_that_it_names(small):
    with pytest.raises(assocnet.InputError, match="under half of the answers to each stimulus"):
        small.score_respondents(categories=write_file("scheme.csv", "farm,cow\nwild,wolf\n"))
    table = small.score_respondents(categories=write_file("scheme.csv", "stimulus,word,category\nAnimals,cow,farm\n"))
    assert table["intrusions"].tolist() == [5, 1, pd.NA, 1, 1]


def test_forward_flow_names_its_vectors_and_their_coverage(small):
    result = small.respondent_scores("animals", vectors=write_file("vectors.txt", "cat 1 0\ndog 0 2\n"))
    assert result.table["forward_flow"].tolist() == pytest.approx([0.75, np.nan, np.nan, np.nan], nan_ok=True)
    assert "those of “vectors.txt”. They covered 50.0% of the answers" in result.methods


@pytest.mark.slow
def test_forward_flow_of_a_network_uses_its_embedding(tmp_path_factory):
    with build_study(tmp_path_factory, answers := simulate_study()) as network:
        result = network.respondent_scores()
        vectors = network.vectors()
    pairs = answers.groupby(["respondent", "stimulus"])["reaction"].agg(list)
    pairs = pairs[[len(words) == 2 and set(words) <= set(vectors.index) for words in pairs]][:20]
    expected = [1 - np.prod([x / np.linalg.norm(x) for x in vectors.loc[words].to_numpy()], 0).sum() for words in pairs]
    flows = result.table.set_index(["respondent", "stimulus"])["forward_flow"]
    assert len(pairs) == 20
    assert flows[pairs.index].tolist() == pytest.approx(expected, abs=1e-4)
    assert "default embedding of the whole study" in result.methods


def test_unassigned_words_are_skipped_and_are_no_intrusions(tmp_path_factory):
    rows = [(person, "sea", word) for person in range(3) for word in ("salt", "odd", "wave", "sand")]
    themes = write_file("themes.csv", "reaction,theme\nsalt,1\nwave,1\nsand,2\n")
    with assocnet.build(
        pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"]), "a.db", theme_table=themes
    ) as sea:
        table = sea.score_respondents()
    assert table.loc[0, ["switches", "cluster_size", "categorised"]].tolist() == [1, 1.5, 3]
    assert table["intrusions"].isna().all()
    assert "without a theme (25.0%)" in table.attrs["note"]


def test_run_writes_single_people_only_without_disclosure_control():
    entry = {"command": "respondents", "output": "scores.csv"}
    with pytest.raises(assocnet.InputError, match=r"single people.*`min_group = 0`"):
        Entry(entry)
    assert Entry(entry | {"min_group": 0}).min_group == 0


def test_comparison_averages_each_persons_whole_lists(panel):
    result = panel.comparison("group", score="Answers")
    means = panel.answers().groupby(["group", "respondent", "list_number"], observed=True).size()
    means = means.groupby(["group", "respondent"], observed=True).mean()
    assert result.drivers["mean"].tolist() == pytest.approx([means["control"].mean(), means["patient"].mean()])
    interval = stats.ttest_ind(means["patient"], means["control"], equal_var=False).confidence_interval()
    assert result.table.loc[0, ["low", "high"]].tolist() == pytest.approx(list(interval))
    assert result.table.loc[0, ["verdict", "drivers", "respondents"]].tolist() == [
        "differs",
        "patient above control",
        42,
    ]
    assert "Mean number of answers was higher among respondents whose group is patient" in result.findings[0]
    assert "contribut" not in " ".join([*result.findings, result.methods])
    assert list_prose_faults(result) == []
    check_figure(result.plot, {"sea", "group", "patient", "control", "number of answers"})


def test_small_group_without_spread_takes_the_pooled_variance():
    values = np.append(np.zeros(5), np.arange(45) % 3)
    answers = pd.DataFrame({"stimulus": 0, "reaction": 0, "person": range(50), "stratum": 0, "value": values})
    comparison = ScoreComparison(pd.Index(["sea"]), ["a", "b"], answers.assign(group=[0] * 5 + [1] * 45), 19, 0)
    margin = stats.t.ppf(0.975, 44) / stats.ttest_ind(values[5:], values[:5]).statistic
    assert comparison.estimate_distances().iloc[0].tolist() == pytest.approx([1, 1 - margin, 1 + margin])


def test_comparison_of_waves_trends_and_strata(panel):
    scores = panel.score_respondents()
    paired = panel.compare("wave", score="answers", paired=True).iloc[0]
    expected = scores.pivot(index="respondent", columns="wave", values="answers").diff(axis=1)[2].mean()
    assert (paired["distance"], paired["respondents"], paired["verdict"]) == (pytest.approx(expected), 38, "differs")
    people = scores.groupby(["respondent", "group"], observed=True)[["age", "answers"]].mean().astype(float)
    people -= people.groupby("group", observed=True).transform("mean")
    slope = pytest.approx(stats.linregress(people["age"], people["answers"]).slope)
    for option in ("adjust", "stratify"):
        assert panel.compare("age", score="answers", **{option: "group"})["distance"].item() == slope


def test_comparison_remarks_on_length_and_withholds_small_groups(panel):
    result = panel.comparison("site", score="repetitions")
    assert result.drivers["group"].tolist() == ["a", "c"]
    assert result.attrs["withheld_cells"] == 1
    assert "answers and repetition_rate" in result.attrs["note"]


def test_comparison_reads_an_edited_table_again(panel):
    for word_count, expected in [(20, 0), (15, 1)]:
        path = write_file("scheme.csv", "".join(f"all,w{index}\n" for index in range(word_count)))
        result = panel.comparison("group", score="intrusions", categories=path)
        assert (result.drivers["mean"] > 0).tolist() == [expected] * 2
        assert ("was the same among" in result.list_findings("sea")[0]) == (not expected)


@pytest.mark.parametrize(
    ("conditions", "options", "message"),
    [
        ({}, {"score": "lenght"}, "Unknown score"),
        ({}, {"score": "answers", "themes": True}, "not both"),
        ({}, {"score": "intrusions"}, "`categories=`"),
        ({}, {"score": "forward_flow"}, "`vectors=`"),
        ({}, {"clusters": "static"}, "no effect"),
        ({"position": "1..2"}, {"score": "answers"}, "lists that are cut"),
    ],
)
def test_comparison_refuses(panel, conditions, options, message):
    with pytest.raises(assocnet.InputError, match=message):
        panel.where(**conditions).compare("group", **options)
