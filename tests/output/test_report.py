"""The report shows what fits the study, and its methods describe only what was computed."""

import hashlib
import html
import re
from pathlib import Path

import docx
import pandas as pd
import pytest

import assocnet
from assocnet.analyses.docstrings import load_references
from assocnet.analyses.report import sections as report_sections
from assocnet.analyses.report.runner import split_sentences
from assocnet.output.document_model import Table
from assocnet.simulated import simulate
from assocnet.simulated.themes import simulate_themes
from tests.helpers import SMALL_STUDY, get_error_message, simulate_lists, write_file

CREATE_FIGURES = report_sections.create_figures
NETWORK_TERMS = ("power law", "sibling", "pagerank", "path length")


@pytest.fixture(autouse=True)
def skip_figures(monkeypatch):
    """Drawing takes most of the time, and tests/web/test_report_page.py checks the figures."""
    monkeypatch.setattr(report_sections, "create_figures", lambda result, options: [])


def simulate_survey():
    """`sea` and `lake` have themes. Only 3 men answered `lake`, and one of them gave `zyzzyva` three times."""
    sea = simulate_lists().assign(age=lambda table: 20 + table["respondent"] % 30)
    codes = simulate_themes(3, 5, 120, 4)["reaction"].factorize(sort=True)[0]
    text = "wave salt water deep storm blue sand beach sun shell ship fish sail net port"
    sea["reaction"] = [text.split()[code] for code in codes]
    lake = sea.query("gender == 'female' or respondent < 6").assign(stimulus="lake")
    lake.loc[lake.query("respondent == 1 and position < 4").index, "reaction"] = "zyzzyva"
    return pd.concat([sea, lake])


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    directory = tmp_path_factory.mktemp("survey")
    table = write_file(
        directory / "ratings.csv", "word,V.SD.Sum,V.Rat.Sum,V.Mean.Sum\nwave,1,20,5\nsalt,2,19,3\nblue,1,21,7\n"
    )
    with assocnet.build(simulate_survey(), directory / "survey.db", word_table=table) as network:
        yield network


def read_sections(path):
    """The text under each main heading."""
    parts = re.split(r"<h2[^>]*>(?:\d+&ensp;)?(.*?)</h2>", Path(path).read_text(encoding="utf-8"))[1:]
    texts = [" ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split()) for part in parts]
    return dict(zip(texts[::2], texts[1::2], strict=True))


def assert_references_match_citations(sections):
    citations = re.findall(r"\((?:after )?([A-Z][^()]* \d{4})\)", sections["Methods"])
    assert set(citations) <= load_references().keys()
    listed = [name for name, work in load_references().items() if work.title in sections.get("References", "")]
    assert listed == sorted(set(citations))


def test_findings_come_first_and_methods_are_those_of_the_results(survey):
    sections = read_sections(survey.report())
    assert list(sections) == [
        "Findings",
        "Contents",
        "The data",
        "Differences by gender",
        "Trend with age",
        "What the stimuli evoke",
        "Mean valence",
        "Methods",
        "References",
        "Repeating the analysis",
    ]
    stimuli, methods = sections["What the stimuli evoke"], sections["Methods"]
    assert survey.find_themes("sea")["label"][0] in stimuli
    assert survey.zones("sea").findings[0] in stimuli
    assert sections["The data"].count("too few stimuli") == 1
    assert "assocnet reliability" in sections["Repeating the analysis"]
    assert "female withheld withheld male 60 240" in sections["Differences by gender"]  # the men in lake are few
    assert not [term for term in NETWORK_TERMS if term in methods.lower()]
    for attribute in ("gender", "age"):
        comparison = survey.comparison(attribute)
        assert re.match(r".*?p [<=] \.\d+", comparison.verdict)[0] in sections["Findings"]
        assert [sentence for sentence in split_sentences(comparison.methods) if sentence not in methods] == []
    assert methods.count("Respondents were permuted with all their answers.") == 1
    assert "valence was taken from the column “V.Mean.Sum”" in methods
    assert not re.search("v_mean|v_sd|v_rat", " ".join(sections.values()))
    assert_references_match_citations(sections)


def test_any_result_gives_a_section_that_explains_its_columns(survey):
    result = survey.comparison("gender")
    section = report_sections.create_section("Gender", result, None)
    tables = [block for block in section.blocks if isinstance(block, Table)]
    assert section.blocks[0].text == result.findings[0]
    assert [table.headers[0] for table in tables] == ["Stimulus", "Stimulus"]
    assert sum(len(table.headers) - 1 for table in tables) == result.table.dropna(axis=1, how="all").shape[1] - 1
    assert all(f"{header}: " in table.note for table in tables for header in table.headers)


@pytest.mark.slow
def test_both_formats_have_equal_bytes_after_a_rebuild_in_another_directory(monkeypatch):
    monkeypatch.setattr(report_sections, "create_figures", CREATE_FIGURES)
    monkeypatch.setattr("assocnet.analyses.report.stimuli.MAX_PLOTTED_STIMULI", 0)
    answers = pd.concat(simulate_lists(12).assign(stimulus=word) for word in ("sea", "<lake> & co"))
    contents = []
    for directory in (Path("a").absolute(), Path("b").absolute()):
        directory.mkdir()
        answers.drop(columns="gender").to_csv(directory / "answers.csv", index=False)
        word_table = write_file(directory / "words.csv", "word,size\nwave,5\nsalt,3\nblue,7\n")
        with assocnet.build(directory / "answers.csv", directory / "a.db", only="load", word_table=word_table) as study:
            paths = [study.report(directory / name, property="size", greyscale=True) for name in ("r.html", "r.docx")]
        contents.append([path.read_bytes() for path in paths])
    assert contents[0] == contents[1]
    for name in ("answers.csv", "words.csv"):
        assert hashlib.sha256(Path("a", name).read_bytes()).hexdigest().encode() in contents[0][0]
    document = docx.Document("a/r.docx")
    headings = [item.text.split("  ")[-1] for item in document.paragraphs if item.style.name == "Heading 1"]
    assert headings == [title for title in read_sections("a/r.html") if title != "Contents"]
    assert len(document.tables) == contents[0][0].count(b"<table>")
    assert [round(shape.width.mm) for shape in document.inline_shapes] == [170]
    anchors = set(document.element.xpath("//w:hyperlink/@w:anchor"))
    assert set() < anchors <= set(document.element.xpath("//w:bookmarkStart/@w:name"))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["a.pdf"], ".docx"), (["--plot-font", "Nonesuch"], "Nonesuch"), (["--wording", "none.toml"], "does not exist")],
)
def test_invalid_format_or_figure_option_is_an_error(survey, arguments, expected):
    assert expected in get_error_message("report", *arguments, "--db", survey._manager.store.address)


def test_methods_attribute_edited_themes_to_the_researchers():
    theme_table = write_file("mine.csv", "reaction,label\nblue,sight\nsun,sight\nsand,shore\nbeach,shore\n")
    with assocnet.build(simulate_lists(20), theme_table=theme_table) as network:
        methods = read_sections(network.report())["Methods"]
    assert "taken from the researchers’ table “mine.csv”" in methods
    assert "the tests assume that the groups did not influence it" in methods
    assert "did not see the respondents’ groups" not in methods


def test_selection_omits_its_small_cell_and_the_cleaning_counts_of_the_study(survey):
    sections = read_sections(survey.where(gender="male").report())
    text = " ".join([*sections, *sections.values()])
    assert ("“sea”" in text, "lake" in text, "zyzzyva" in text) == (True, False, False)
    assert "loaded" not in sections["The data"]
    assert "applied to the whole study" in sections["Methods"]
    assert "Withheld 1 cell" in sections["The data"]
    assert "recognised" in get_error_message(
        "report", "few.html", "--where", "age=20", "--db", survey._manager.store.address
    )


def test_selection_withholds_a_mean_of_too_few_respondents():
    table = simulate_lists(20)
    table.loc[4, "reaction"] = "rare"  # a man's answer
    word_table = write_file("ratings.csv", "word,valence\nrare,8.77\nunused,1\n")
    with assocnet.build(table, only="load", word_table=word_table) as network:
        assert "8.77" in read_sections(network.report())["Mean valence"]
        assert "8.77" not in network.where(gender="male").report(force=True).read_text(encoding="utf-8")


def test_methods_state_each_step_of_the_build():
    answers = simulate_lists(30)
    answers[["respondent", "gender"]].drop_duplicates().to_csv("people.csv", index=False)
    options = {"respondents": "people.csv", "positions": 1, "max_multiword": 0.3, "balance": 20, "language": "en"}
    corrections = write_file("fixes.csv", "word,correction\nwave,waves\n")
    with assocnet.build(answers.drop(columns="gender"), only="load", corrections=corrections, **options) as network:
        sections = read_sections(network.report())
    for text in (
        "joined by id from people.csv",
        "corrected by the table fixes.csv",
        "first answer to a stimulus",
        "over 30% of their answers were multi-word",
        "at most 20 random respondents",
        "later position: 90; surplus after balancing: 10",
    ):
        assert text in sections["Methods"]
    assert "positions 1 Keep each person's first N answers" in sections["Repeating the analysis"]
    assert "themes, zones and co-occurrence (there are no lists" in sections["The data"]
    assert not re.search("Louvain|Vergès|Benjamini|not_answers", sections["Methods"])
    assert_references_match_citations(sections)


def test_methods_give_each_data_set_its_own_steps():
    counts = write_file("b.csv", "cue,response,count\nsea,wave,9\nsea,salt,7\n")
    datasets = {"a": {"inputs": simulate_lists(20).drop(columns="gender"), "positions": 2}, "b": counts}
    with assocnet.build(dataset=datasets, only="load", one_answer_each=True) as network:
        methods = read_sections(network.report())["Methods"]
    for text in (
        "a and b (aggregated counts)",
        "In a, only each person’s first 2",
        "answer of each person was permuted",
    ):
        assert text in methods


@pytest.mark.parametrize("text", [SMALL_STUDY, "cue,response,count\ncat,dog,3\n"])
def test_study_without_analyses_claims_none(text):
    with assocnet.build(write_file("a.csv", text)) as network:
        sections = read_sections(network.report())
    assert "Not in this report" in sections["The data"]
    assert_references_match_citations(sections)
    assert not [term for term in (*NETWORK_TERMS, "permut") if term in sections["Methods"].lower()]


def test_many_stimuli_have_the_network():
    with assocnet.build(simulate(60), only="load", resamples=0) as network:
        sections = read_sections(network.report())
        assert "already exists" in get_error_message("report")
    assert list(sections)[2:6] == ["The data", "Differences by gender", "The strongest associations", "The network"]
    assert all(title in sections["Findings"] for title in ("Structure.", "In-degree distr", "Hubs.", "Sibling groups."))
    assert ("maximum likelihood" in sections["Methods"], "bootstrap" in sections["Methods"]) == (True, False)
    assert_references_match_citations(sections)


def test_without_ids_only_first_answers_are_tested():
    with assocnet.build(simulate_lists(20).drop(columns="respondent"), only="load") as network:
        sections = read_sections(network.report())
    assert "Gender Answers female 10 male 10" in sections["Differences by gender"]
    assert "answer of each person was permuted" in sections["Methods"]
