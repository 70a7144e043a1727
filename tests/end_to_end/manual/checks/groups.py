"""Checks of the examples of comparing groups and data sets, and association types."""

import numpy as np
import pandas as pd
import pytest

from tests.end_to_end.manual.assertions import assert_figure, count_pairs
from tests.end_to_end.manual.examples import register_check
from tests.end_to_end.manual.input_files import DEMO, GENDER_STIMULI, NORMS, STUDY


@register_check("README", "compare --by gender")
def check_planted_stimuli(table):
    assert set(table.query("q_value <= 0.01")["stimulus"]) == GENDER_STIMULI


@register_check("comparing", "compare --by gender --plot stimuli.pdf")
@register_check("tutorial", "compare --by gender --plot stimuli.pdf")
def check_planted_stimuli_and_plot(table):
    check_planted_stimuli(table)
    assert_figure("stimuli.pdf")


@register_check("comparing", "compare --by gender --stratify specialization --show overall")
def check_overall_test(table):
    assert table[["respondents", "discoveries"]].values.tolist() == [[600, len(GENDER_STIMULI)]]
    assert table["p_value"].item() < 0.001


@register_check("comparing", "compare --by age --groups 18..25 26.. --word work --show drivers --plot work.svg")
def check_drivers(table):
    answers = DEMO.query("stimulus == 'work'")
    groups = np.where(answers["age"] <= 25, "18..25", "26..")
    counts = pd.crosstab(answers["reaction"], groups)
    expected = counts[counts.sum(axis=1) >= 2].stack().to_dict()
    assert table.set_index(["reaction", "group"])["count"].to_dict() == expected
    assert_figure("work.svg", "18..25", "26..")


@register_check("comparing", "compare --by age --plot trend.png")
def check_absent_trend(table):
    assert table["respondents"].sum() == len(DEMO)
    # Age has no planted effect. By chance, "door" has a small p-value.
    assert set(table["stimulus"][table["q_value"] <= 0.05]) <= {"door"}


@register_check("comparing", "compare --by gender --adjust age --adjust specialization --show overall")
def check_adjusted_test(table):
    assert table[["respondents", "discoveries"]].values.tolist() == [[600, len(GENDER_STIMULI)]]


@register_check("comparing", "compare --by gender --by specialization --show overall")
def check_crossed_test(table):
    assert table["groups"].item().count("×") == DEMO.groupby(["gender", "specialization"]).ngroups
    assert table["p_value"].item() < 0.001


@register_check("comparing", "compare --by gender --show diversity")
def check_diversity(table):
    reactions = DEMO.groupby(["stimulus", "gender"])["reaction"]
    table = table.set_index(["stimulus", "group"])
    assert table["respondents"].to_dict() == reactions.size().to_dict()
    smallest_groups = table.query("respondents == sample")  # their sample is the whole group
    assert len(smallest_groups) >= 114
    assert smallest_groups["distinct"].tolist() == pytest.approx(reactions.nunique()[smallest_groups.index].tolist())


def select_pair(answers, word, other):
    """Return the mask of answers that link the two words, in either direction."""
    return (answers["stimulus"] + " " + answers["reaction"]).isin([f"{word} {other}", f"{other} {word}"])


@register_check("types", "types --thesaurus wordnet.xml.gz --by gender --plot relations.pdf")
def check_antonym_shares(table):
    is_antonym = select_pair(DEMO, "hot", "cold")
    assert is_antonym.any()
    shares = table.query("measure == 'antonym'").set_index("group")["value"]
    assert shares.to_dict() == pytest.approx(is_antonym.groupby(DEMO["gender"]).mean().to_dict())
    assert_figure("relations.pdf")


@register_check(
    "types", "types --ngrams bigrams.txt --ngrams trigrams.txt --by specialization --adjust --plot ngrams.svg"
)
def check_adjusted_ngram_scores(table):
    values = table.pivot(index="group", columns="measure", values="value")
    is_matched = select_pair(DEMO, "cold", "water")
    stimulus_dummies = pd.get_dummies(DEMO["stimulus"], dtype=float)
    design = np.hstack([pd.get_dummies(DEMO["specialization"], dtype=float), stimulus_dummies])
    effects = np.linalg.lstsq(design.T @ design, design.T @ is_matched.to_numpy(float), rcond=1e-10)[0]
    expected = effects[:3] + effects[3:] @ stimulus_dummies.mean()
    assert values["ngram_matched"].tolist() == pytest.approx(expected, rel=1e-4)
    assert values["ngram_score"].tolist() == pytest.approx(100 * np.log(9 + 9) * expected, rel=1e-4)
    assert_figure("ngrams.svg", "medicine")


@register_check("types", "query related_pairs --param relation=antonym")
def check_related_pairs(table):
    answers = STUDY[select_pair(STUDY, "hot", "cold")]
    assert table.set_index(["stimulus", "reaction"])["answers"].to_dict() == count_pairs(answers).to_dict()


@register_check("datasets", "build --dataset mine=answers.csv --dataset norms=norms.csv --only load --db both.db")
def check_build_of_datasets(table):
    assert table["answers"].item() == len(STUDY) + NORMS.sum()


@register_check("datasets", "norms work --where dataset=norms --db both.db")
def check_norms_of_dataset(table):
    expected = NORMS["work"] / NORMS["work"].sum()
    assert dict(table[["reaction", "forward"]].values) == pytest.approx(expected.to_dict())


@register_check("datasets", "agreement mine norms --plot agreement.svg --db both.db")
def check_agreement(table):
    correlation = table.set_index("measure").loc["forward_correlation"]
    assert correlation["value"] == pytest.approx(correlation["ceiling"], abs=0.1)  # both sample one population
    assert_figure("agreement.svg", "ceiling")


@register_check("datasets", "agreement mine norms --show stimuli --top 10 --db both.db")
def check_most_different_stimuli(table):
    assert table["distance"].is_monotonic_decreasing
    assert table["answers_norms"].tolist() == [NORMS[word].sum() for word in table["stimulus"]]


@register_check("datasets", "compare --by dataset --one-answer-each --permutations 199 --db both.db")
def check_comparison_of_datasets(table):
    assert (table["p_value"] <= 0.05).mean() < 0.12
