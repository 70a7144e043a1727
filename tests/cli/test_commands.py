"""The command line's output, and its messages for bad input."""

import csv
import io
import json
import os
import re
import runpy
import subprocess
import sys
import tomllib
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

import click
import pandas as pd
import pytest

import assocnet
from assocnet.cli import main
from assocnet.simulated import SETTINGS
from tests.helpers import SMALL_STUDY, get_address, get_error_message, get_rows, run_cli, write_file


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("norms docter", "doctor"),
        ("norms ambulance", "--reverse"),
        ("neighbours docter", "doctor"),
        ("siblings docter", "doctor"),
        ("norms --where sex=female", "gender"),
        ("norms --where gender=woman", "female, male"),
        ("norms --where gender", "NAME=VALUE"),
        ("norms --where age=old", "18..25"),
        ("norms --where age=200..", "runs from 18"),
        ("hubs --by fame", "pagerank"),
        ("hubs --top 0", "at least 1"),
        ("powerlaw --resamples 99999999", "at most"),
        ("siblings --levels --groups", "can't be used with"),
        ("siblings trout --linkage nonsense", "--linkage must be one of 'average', 'pooled'"),
        ("siblings --thresholds 3", "at most 1"),
        ("siblings --min-count 99999", "--min-count"),
        ("neighbours cat --where age=50..", "respondents"),
        ("query top_reaction", "top_reactions"),
        ("query top_reactions", "--param word"),
        ("query top_reactions --param word=cat --param top=few", "whole number"),
        ("query top_reactions --param word=cat --param tpo=3", "top"),
        ("query groups --param attribute=x`y", "gender"),
        ("query group_reactions --param word=cat --param value=woman", "female, male"),
        ("query neighbours --param word=cat --param model=location=omsk", "--slices"),
    ],
)
def test_invalid_request_names_the_remedy(command, advice, demo):
    assert advice in get_error_message(*command.split(), "--db", get_address(demo))


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("status", "assocnet build"),
        ("build", "Name the files"),
        ("build missing.csv", "missing.csv"),
        ("build empty.csv", "is empty"),
        ("build other.csv", "--stimulus"),
        ("build a.csv --slices party", "gender, age"),
        ("build a.csv --slices gender=x", "female, male"),
        ("build a.csv --only everything", "'load'"),
        ("build a.csv --db nowhere/a.db", "nowhere"),
        ("build a.csv --db a.csv", "not an assocnet database"),
        ("build a.csv --db http://127.0.0.1", "bolt://"),
        ("build a.csv --config a.csv", "TOML"),
    ],
)
def test_invalid_build_names_the_remedy(command, advice, tmp_path):
    write_file("a.csv", SMALL_STUDY), write_file("empty.csv", ""), write_file("other.csv", "a,reaction\nx,y\n")
    assert advice in get_error_message(*command.split())
    assert not list(tmp_path.glob("*.db"))


def test_answers_stay_text_in_every_format():
    assocnet.build(pd.DataFrame({"stimulus": "x", "reaction": ["=1+1", "@cmd", "\x1b[2J"]})).close()
    assert [row["reaction"] for row in get_rows("norms")] == ["\x1b[2j", "=1+1", "@cmd"]
    sheet = csv.DictReader(io.StringIO(run_cli("norms", "--format", "csv").stdout))
    assert [row["reaction"] for row in sheet][1:] == ["'=1+1", "'@cmd"]
    assert "\\x1b[2j" in run_cli("norms").stdout


def test_values_of_one_attribute_are_alternatives(demo):
    def count_respondents(*conditions):
        return get_rows("status", "--db", get_address(demo), *(f"--where={c}" for c in conditions))[0]["respondents"]

    assert count_respondents("location=omsk", "location=tomsk") == count_respondents(
        "location=omsk"
    ) + count_respondents("location=tomsk")
    assert count_respondents("age=..25") + count_respondents("age=26..") == count_respondents() == 600


def test_demo_finds_the_planted_effects(demo):
    result = run_cli("demo", "--db", get_address(demo))
    assert "This study is simulated" in result.stdout
    lines = {line.split("  ")[0]: line for line in result.stdout.splitlines()}
    assert "salmon" in lines["siblings trout"]
    assert "music" in lines["norms evening --where gender=female"]
    assert "music" not in lines["norms evening --where gender=male"]
    assert "blood" in lines["neighbours cell --where specialization=medicine"]


@pytest.mark.parametrize(
    "command",
    [
        "norms --by gender --by party",
        "norms --top 1 --top=2",
        "norms --format csv --format json",
        "status --db a.db --db b.db",
        "inspect a.csv --header --no-header",
        "cloze results --store a --store b",
        "query top_reactions --param word=cat --param word=dog",
    ],
)
def test_a_single_valued_option_given_twice_is_an_error(command):
    assert "takes one value" in get_error_message(*command.split())


def test_root_help_lists_each_command_once_under_a_task():
    _, _, sections = run_cli("--help").stdout.partition("\n\nLoad a study:\n")
    assert sorted(re.findall(r"^  (\w+) ", sections, re.MULTILINE)) == sorted(main.commands)
    assert re.search(r"^Analyse a few stimuli:\n  themes +Group a stimulus's reactions", sections, re.MULTILINE)
    assert "..." not in sections


def test_help_shows_the_default_and_choices_of_the_field():
    help_text = " ".join(run_cli("hubs", "--help").stdout.split())
    assert "--graph [all|normed|scc] All words;" in help_text
    assert "connected component. [default: all]" in help_text
    assert "--seed N Seed of every random draw. [default: the build's seed]" in help_text


@pytest.mark.parametrize(
    ("command", "forbidden_modules"),
    [(["--help"], "numpy pandas pyarrow")]
    + [(c.split(), "scipy numba matplotlib networkx") for c in ("norms cat", "hubs", "neighbours cat")],
)
def test_quick_commands_import_no_heavy_modules(command, forbidden_modules, demo, monkeypatch):
    monkeypatch.setenv("ASSOCNET_DB", get_address(demo))
    process = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "assocnet", *command], capture_output=True, text=True, check=True
    )
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "click" in imported
    assert not imported & set(forbidden_modules.split())


def test_demo_prints_only_results_and_build_prints_its_json_summary(monkeypatch):
    monkeypatch.setitem(SETTINGS, "only", "types,hubs,powerlaw,siblings")
    monkeypatch.setitem(SETTINGS, "resamples", 100)
    result = run_cli("demo")
    assert (result.exit_code, result.stderr) == (0, "")
    result = run_cli("build", write_file("a.csv", SMALL_STUDY), "--only", "load", "--db", "a.db")
    assert json.loads(result.stderr.splitlines()[-1])["outcome"] == "built"


@pytest.fixture(params=["console script", "python -m"])
def run_on_windows(request, monkeypatch, capsys):
    """Run an entry point from sys.argv while Click sees os.name == "nt", and return its JSON rows."""
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["assocnet", *arguments, "--format", "json"])
        with pytest.raises(SystemExit) as exit_info:
            if request.param == "console script":
                entry_points(group="console_scripts")["assocnet"].load()()
            else:
                runpy.run_module("assocnet", run_name="__main__")
        captured = capsys.readouterr()
        assert exit_info.value.code == 0, captured.err
        return json.loads(captured.out)

    return run_command


def test_windows_passes_column_wildcards_unexpanded(run_on_windows):
    write_file("wide.csv", "cat,dog\nmilk,bone\nmouse,bark\n")
    table = run_on_windows("inspect", "wide.csv", "--wide", "*")
    assert {row["item"]: row["value"] for row in table}["first stimuli"] == "cat, dog"


def test_windows_init_stores_the_pattern_and_build_expands_it(run_on_windows):
    Path("answers").mkdir()
    write_file("answers/a.csv", "stimulus,reaction\ncat,dog\n")
    run_on_windows("init", "answers/*.csv")
    assert list(map(Path, tomllib.loads(Path("assocnet.toml").read_text())["inputs"])) == [Path("answers/*.csv")]
    write_file("answers/b.csv", "stimulus,reaction\ndog,bone\n")
    assert run_on_windows("build", "--only", "load")[0]["answers"] == 2
    assert run_on_windows("build", "answers/*.csv", "--only", "load", "--db", "b.db")[0]["answers"] == 2


def test_single_file_arguments_expand_home_and_wildcards(run_on_windows, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write_file("text1.txt", "hello")
    assert run_on_windows("bleach", "--file", "~/text*.txt")[0]["token"] == "hello"
    assert run_on_windows("bleach", "--file", str(write_file("~draft.txt", "draft")))[0]["token"] == "draft"
    write_file("v.txt", "2 2\ncat 1 0\ndog 1 1\n")
    run_on_windows("thesaurus", "~/t.csv", "--vectors", "v*.txt")
    assert Path("t.csv").is_file()
    write_file("text2.txt", "hello")
    assert "matches text1.txt, text2.txt" in get_error_message("bleach", "--file", "text*.txt")
