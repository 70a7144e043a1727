"""Tables and messages fit the terminal."""

import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import assocnet
from assocnet.output.cells import format_columns
from assocnet.output.text_table import TextColumn, format_table
from tests.helpers import get_address, get_rows, run_cli, simulate_lists


@st.composite
def draw_columns(draw):
    row_count = draw(st.integers(0, 4))
    columns = []
    for index in range(draw(st.integers(1, 9))):
        is_numeric = draw(st.booleans())
        cells = st.integers(0, 10**9).map(str) if is_numeric else st.text("ab語 ", max_size=90)
        columns.append(
            TextColumn("N" * (index + 1), draw(st.lists(cells, min_size=row_count, max_size=row_count)), is_numeric)
        )
    return columns


@given(draw_columns(), st.integers(60, 140))
def test_table_fits_its_width_and_loses_no_text(columns, width):
    lines = list(format_table(columns, width))
    assert max(map(cell_len, lines)) <= width
    text = "\n".join(lines)
    numbers = Counter(cell for column in columns if column.is_numeric for cell in column.cells)
    assert numbers <= Counter(re.findall(r"\d+", text))
    assert Counter("".join(cell for column in columns for cell in column.cells).replace(" ", "")) <= Counter(text)


def test_wide_characters_keep_the_columns_aligned():
    columns = [TextColumn("word", ["晚上", "tea"], False), TextColumn("count", ["680", "7"], True)]
    assert list(format_table(columns, 80)) == ["word  count", "----  -----", "晚上    680", "tea       7"]


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=6))
def test_formatted_number_has_no_exponent_and_is_the_rounded_value(values):
    (texts,) = format_columns(["mean"], [values])
    for value, text in zip(values, texts, strict=True):
        assert re.fullmatch(r"[<-]?[\d,]+(\.\d+)?", text)
        number = float(text.lstrip("<").replace(",", ""))
        if text.startswith("<"):
            assert 0 < value < number
        else:
            assert number == round(value, len(text.partition(".")[2]))


@pytest.mark.parametrize("command", ["norms doctor", "compare --by gender --permutations 99", "network"])
def test_command_fits_the_terminal(command, demo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = run_cli(*command.split(), "--db", get_address(demo)).output.splitlines()
    assert 45 < max(map(cell_len, lines)) <= 60


def test_build_says_what_it_built_and_gives_commands_that_work():
    simulate_lists().to_csv("lists.csv", index=False)
    result = run_cli("build", "lists.csv", "--db", "my study.db")
    assert result.stdout.startswith("The graph holds 480 answers from 120 people to 1 stimulus")
    assert not re.search(r"\d{10}", result.stdout)
    assert "Skipped" not in result.stderr
    commands = re.findall(r"assocnet (.*) --db 'my study.db'", result.stdout)
    assert commands == ["report report.html", "explore", "themes --show summary", "compare --by gender"]
    assert get_rows(*commands[-1].split(), "--db", "my study.db")[0]["stimulus"] == "sea"


def test_command_prints_findings_then_notes_then_the_table_and_its_columns():
    lists = simulate_lists()
    with assocnet.build(lists.assign(gender=lists["gender"].where(lists.index > 3)), only="load") as network:
        comparison = network.comparison("gender", permutations=99)
        (finding,) = comparison.list_findings("sea")
    arguments = ["compare", "--by", "gender", "--permutations", "99", "--word", "sea"]
    output = run_cli(*arguments).output
    parts = [finding, comparison.notes[0], "\nstimulus  ", "\nColumns:\n  effect"]
    indices = [output.index(part) for part in parts]
    assert (indices[0], indices) == (0, sorted(indices))
    assert "Columns:" not in run_cli(*arguments, "--format", "csv").output


def test_a_name_is_not_broken_in_a_table_that_is_too_wide():
    columns = [TextColumn(name, ["mean_reciprocal_rank"], False) for name in "abcd"]
    assert "\n".join(format_table(columns, 80)).count("mean_reciprocal_rank") >= len(columns)
