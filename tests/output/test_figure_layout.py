"""The checker of figures, and the modes and sizes of figures that the examples of test_common.py miss."""

import re

import numpy as np
import pandas as pd
import pytest

import assocnet
from assocnet.analyses.answers.association_types_figure import plot_association_types
from assocnet.analyses.answers.properties_figure import plot_property_means
from assocnet.analyses.groups.profile_figure import plot_profile_scores
from assocnet.analyses.lists.cooccurrence_figure import plot_tree
from assocnet.config.figures import FigureOptions
from assocnet.core.resources import RELATIONS
from assocnet.output.plots.figure import Plot, draw_figure
from tests.output.figure_checks import check_figure, list_figure_faults, list_untranslated_words

LONG_TEXT = "очень длинная фраза о широком море и о шуме волн, которая занимает несколько строк"
LONG_NAME = "ш" * 60  # of a data set


def create_name(index):
    """Return a name without Latin letters. Every seventh one is long."""
    return f"ш{index} {LONG_TEXT}" if index % 7 == 1 else f"слово{index}"


def bind_plot(draw, *values):
    return lambda **options: draw_figure(lambda style: draw(style, *values), FigureOptions(**options))


def list_texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """Lists for 8 stimuli in two data sets. The first stimulus has 30 themes."""
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(3, 153)
    rows = [
        (person, create_name(stimulus + 1), create_name(word))
        for stimulus in range(8)
        for person in range(20 if stimulus else 200)
        for word in rng.choice(150, 4, replace=False, p=weights / weights.sum())
    ]
    answers = pd.DataFrame(rows, columns=["respondent", "stimulus", "reaction"])
    directory = tmp_path_factory.mktemp("figures")
    themes = pd.DataFrame({"reaction": map(create_name, range(120)), "theme": np.arange(120) % 30 + 1})
    themes.to_csv(directory / "themes.csv", index=False)
    datasets = {LONG_NAME: answers[answers["respondent"] % 2 == 0], "б": answers[answers["respondent"] % 2 == 1]}
    options = {"dataset": datasets, "theme_table": directory / "themes.csv", "only": "load"}
    with assocnet.build(db=directory / "study.db", **options) as built:
        yield built


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda axes: axes.text(50, 50, "a", size=6.5), "has 6.5 pt"),
        (lambda axes: axes.text(470, 50, "a long label"), "is cut off"),
        (lambda axes: [axes.text(x, 50, "label") for x in (50, 60)], "overlaps"),
        (lambda axes: [axes.text(50, 50, "label"), axes.axvline(60, color="0.6", linewidth=0.6)], "is crossed"),
        (lambda axes: axes.axvline(60, color="red"), "has colour"),
        (lambda axes: axes.text(50, 50, "a", color="red"), "has colour"),
        (lambda axes: axes.figure.set_figheight(9.1), "170 by 231 mm"),
        (lambda axes: axes.figure.set_figwidth(7), "178 by"),
    ],
)
def test_checker_reports_each_fault(draw, expected):
    figure = draw_figure(lambda style: Plot(style, 100), FigureOptions(greyscale=True))
    axes = figure.add_canvas()
    assert list_figure_faults(figure) == []
    draw(axes)
    (fault,) = list_figure_faults(figure)
    assert expected in fault


def test_checker_reports_a_phrase_that_bypasses_the_wording():
    plot = bind_plot(lambda style: Plot(style, 100, style.translate("Title"), "Caption of sea"))
    assert list_untranslated_words(plot, ["Title", "Caption of sea"], ["sea"])[1] == {"Caption", "of"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "compute",
    [
        pytest.param(lambda network: network.map_themes(create_name(1)), id="map"),
        pytest.param(lambda network: network.map_themes(), id="overview"),
        pytest.param(lambda network: network.cooccurrences(create_name(1), 2, ordered=True), id="chaining"),
        pytest.param(lambda network: network.agreement(LONG_NAME, "б"), id="agreement"),
        pytest.param(lambda network: network.reliability(splits=2), id="reliability"),
        pytest.param(lambda network: network.sibling_tree(allow_few_stimuli=True), id="siblings"),
    ],
)
def test_figure_with_many_long_labels_fits(compute, network):
    figure = compute(network).plot(width="column")
    assert list_figure_faults(figure, 85) == []


def test_zones_count_the_reactions_that_they_omit(network):
    zones = network.zones(create_name(1), min_count=1)
    figure = zones.plot(width="column")
    assert list_figure_faults(figure, 85) == []
    drawn_count = sum(text.startswith(("слово", "ш")) for text in list_texts(figure))
    omitted_count = sum(map(int, re.findall(r"and (\d+) more", " ".join(list_texts(figure)))))
    assert drawn_count + omitted_count == len(zones.table)
    assert f"lack of space: {omitted_count}." in figure.caption


@pytest.mark.parametrize(
    ("get_parent", "width"),
    [
        pytest.param(lambda index: index - 1, 85, id="chain"),
        pytest.param(lambda index: 0, 170, id="star"),
        pytest.param(
            lambda index: np.random.default_rng(index).integers(index) if index % 20 else None, 85, id="forest"
        ),
    ],
)
def test_tree_of_any_shape_fits_and_keeps_the_most_frequent_reactions(get_parent, width):
    counts = pd.Series(np.arange(1140, 1000, -1), map(create_name, range(140)))
    rows = [
        (create_name(parent), create_name(index), 1000 // index, parent // 9, index // 9)
        for index in range(1, 140)
        if (parent := get_parent(index)) is not None
    ]
    tree = pd.DataFrame(rows, columns=["reaction", "other", "weight", "community", "other_community"])
    attrs = {"stimulus": LONG_TEXT, "min_count": 2, "respondents": 2000, "weight": "count"}
    figure = bind_plot(plot_tree, tree, counts, attrs)(width=width)
    assert list_figure_faults(figure, width) == []
    indices = sorted(int(match[1]) for text in list_texts(figure) if (match := re.match(r"(?:слово|ш)(\d+)", text)))
    assert len(indices) >= 20
    assert indices == list(range(len(indices)))
    paired_count = pd.concat([tree["reaction"], tree["other"]]).nunique()
    assert f"lack of space: {paired_count - len(indices)}." in figure.caption


def create_estimates(**levels):
    table = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    values = np.random.default_rng(0).uniform(0.2, 0.8, len(table))
    return table.assign(value=values, mean=values, score=values, low=values - 0.1, high=values + 0.1, respondents=9)


def test_means_of_many_stimuli_and_groups_fit():
    table = create_estimates(stimulus=[*map(create_name, range(40))], group=[*map(create_name, range(9))])
    figure = check_figure(bind_plot(plot_property_means, table, LONG_TEXT, True), [])
    assert "The 7 largest of 9 groups" in figure.caption
    assert f"Of 40 stimuli, the {len(figure.axes[0].get_yticks())} with" in figure.caption


def test_group_without_means_does_not_pass_on_its_colour():
    table = create_estimates(stimulus=["sea", "sky"], group=["a", "b", "c"])
    table["mean"] = table["mean"].mask(table["group"] == "a")
    figure = bind_plot(plot_property_means, table, "valence", True)()
    assert [line.get_color() for line in figure.axes[0].lines] == list(figure.style.colours[1:3])


def test_types_of_many_groups_fit():
    table = create_estimates(group=[*map(create_name, range(20))], measure=[*RELATIONS, "ngram_score"])
    table = table.assign(normalised=table["value"], normalised_low=table["low"], normalised_high=table["high"])
    figure = check_figure(bind_plot(plot_association_types, table, ["relations", "ngrams"], True), [])
    assert "the first 7 of 20 groups" in figure.caption


def test_scores_of_several_languages_fit():
    languages = ["ру", "ук", "бе"]
    table = create_estimates(model=["lexical", "bleached"], train=[*languages, "all others"], test=languages)
    check_figure(bind_plot(plot_profile_scores, table, 0.5), [])
