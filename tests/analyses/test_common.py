"""The checks that every registered analysis must pass. examples.py has the arguments that an analysis needs."""

import copy
import functools
import inspect
import io
import json
import re
import shlex
import shutil
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

import assocnet
from assocnet.analyses.docstrings import describe_column, list_cited_references, load_references
from assocnet.analyses.registry import ANALYSES
from assocnet.analyses.result import Result
from assocnet.analyses.sources import run_analysis
from assocnet.cli import main
from assocnet.config.common import VIEWS as BLEACHED_VIEWS
from assocnet.config.declaration import split_sections
from assocnet.config.options import REQUIRED, as_list
from assocnet.output.terminal import print_table
from assocnet.web.explorer import create_explorer
from assocnet.web.views import VIEWS
from tests.analyses import examples
from tests.analyses.prose_checks import list_prose_faults
from tests.helpers import ROOT, get_address, get_error_message, import_or_skip, list_strings, run_cli
from tests.output.figure_checks import check_figure

MODEL_CHANGES = {"import_vectors", "import_triples", "remove_model"}  # each runs on a copy of the graph
NOT_IDEMPOTENT = {"add_items", "import_study", "remove_model"}  # the second call finds what the first has changed
BUILD_COLUMNS = ["build_id", "finished_at", "seconds", "engine", "inputs"]  # differ between two builds of one study
# The number of words selects the analysis of `siblings`.
SIBLINGS_COMMANDS = {
    "find_siblings": "siblings doctor",
    "find_shared_contexts": "siblings doctor nurse",
    "grow_sibling_tree": "siblings",
}
# Only these columns may be described by a name that matches any text.
DATA_COLUMNS = {
    "get_neighbourhood": ".*",  # refers to the columns of `norms`
    "get_vectors": r"\d+",
    "list_answers": "gender|site|dataset",
    "list_bleached_views": "|".join(BLEACHED_VIEWS),
    "list_words": "valence",
    "run_query": ".*",
    "score_respondents": "mean_valence|gender|site|dataset",
    "select_priming_pairs": "(un)?related_(mean|sd)",
}


def list_analyses(condition=lambda analysis: True, exempt=()):
    return sorted(name for name, analysis in ANALYSES.items() if condition(analysis) and name not in exempt)


def reads_graph(analysis):
    return analysis.traits.source in ("selection", "graph")


def has_figure(analysis):
    return analysis.result_class._draw_figure is not Result._draw_figure


def list_output_options(analysis):
    return [name for name, field in analysis.fields.items() if field.option.is_output]


def get_arguments(name):
    arguments = examples.EXAMPLES.get(name, {})
    required_names = {key for key, field in ANALYSES[name].fields.items() if field.default is REQUIRED}
    assert required_names <= arguments.keys(), f"Add {name} with {required_names} to EXAMPLES in examples.py."
    if name.startswith("profile"):
        import_or_skip("sklearn")
    return arguments


@contextmanager
def open_source(name, network, is_fresh=False):
    """Yield what the analysis runs on. With `is_fresh`, that has cached nothing."""
    if not reads_graph(ANALYSES[name]):
        yield assocnet.Cloze() if ANALYSES[name].traits.source == "cloze" else None
    elif is_fresh or name in MODEL_CHANGES:
        with assocnet.open(get_database(name, network)) as new_network:
            yield new_network
    else:
        yield network


def get_database(name, network):
    return shutil.copy(get_address(network), "copy.db") if name in MODEL_CHANGES else get_address(network)


def compute_result(name, source, **changes):
    """A default that only the command has applies here too."""
    analysis = ANALYSES[name]
    defaults = {
        key: field.option.command_default for key, field in analysis.fields.items() if field.option.command_default
    }
    return run_analysis(analysis, analysis.model(**defaults | get_arguments(name) | changes), source)


def list_methods(name):
    """Return the public methods and functions of an analysis, unbound."""
    members = (item for owner in (assocnet.Network, assocnet.Cloze, assocnet) for _, item in inspect.getmembers(owner))
    return [item for item in members if getattr(item, "declaration", None) is ANALYSES[name]]


def call_method(name, method, source, arguments):
    call = ANALYSES[name].signature.bind_partial()
    call.arguments.update(arguments)
    return method(*[source] * method.is_method, *call.args, **call.kwargs)


def find_command(name):
    return functools.reduce(lambda group, word: group.commands[word], ANALYSES[name].traits.command.split(), main)


def format_command(name):
    """Return the words of the command line that is equivalent to the example."""
    if name in SIBLINGS_COMMANDS:
        return SIBLINGS_COMMANDS[name].split()
    analysis = ANALYSES[name]
    arguments = {analysis.fields[key].command_name: value for key, value in get_arguments(name).items()}
    if analysis.traits.switch:
        arguments[analysis.traits.switch] = True
    return shlex.split(find_command(name).format_command(arguments))[1:]


def format_json(table):
    with redirect_stdout(io.StringIO()) as output:
        print_table(table, "json")
    return output.getvalue()


class Output(NamedTuple):
    """A deep copy of all that a result shows."""

    tables: dict
    sentences: tuple
    attrs: dict
    files: dict

    @classmethod
    def from_result(cls, result):
        tables = {name: result.get_table(name).copy(deep=True) for name in result.list_tables()}
        if "file" in tables["table"]:  # each test has its own directory
            tables["table"]["file"] = [Path(path).name for path in tables["table"]["file"]]
        # A report states its inputs' checksums, which depend on the order of the rows.
        files = {path.name: path.read_text("utf-8") for path in Path().glob("output.*") if path.suffix != ".html"}
        return cls(tables, (result.notes, result.findings), copy.deepcopy(tables["table"].attrs), files)


def assert_equal_outputs(actual, expected, ignored_names=()):
    for name in expected.tables:
        tables = (output.tables[name].drop(columns=[*ignored_names], errors="ignore") for output in (actual, expected))
        pd.testing.assert_frame_equal(*tables, obj=name)
    ignored_attrs = dict.fromkeys(ignored_names)
    assert json.dumps(actual.attrs | ignored_attrs) == json.dumps(expected.attrs | ignored_attrs)
    assert (actual.sentences, actual.files) == (expected.sentences, expected.files)


# These fixtures last for the session, because conftest.py runs the tests of Neo4j apart from the others.
@pytest.fixture(scope="session")
def answers():
    return examples.simulate_study()


@pytest.fixture(scope="session")
def input_directory(tmp_path_factory, answers):
    with chdir(directory := tmp_path_factory.mktemp("inputs")):
        examples.write_input_files(answers)
    return directory


@pytest.fixture(scope="session")
def build_study(tmp_path_factory, input_directory):
    def build_in_new_directory(answers, db=None):
        with chdir(directory := tmp_path_factory.mktemp("study")):
            examples.build_study(answers, db := db or directory / "study.db", input_directory)
        return assocnet.open(db)

    return build_in_new_directory


@pytest.fixture(scope="session")
def study(build_study, answers):
    with build_study(answers) as network:
        yield network


@pytest.fixture(scope="session")
def shuffled_study(build_study, answers):
    with build_study(answers.sample(frac=1, random_state=0)) as network:
        yield network


@pytest.fixture(scope="module")
def neo4j_study(build_study, answers, server, admin):
    admin("MATCH (n) DETACH DELETE n")
    with build_study(answers, server) as network:
        yield network


@pytest.fixture(scope="session", params=examples.DEGENERATE_STUDIES)
def degenerate_study(request, answers, tmp_path_factory):
    db = tmp_path_factory.mktemp("degenerate") / "study.db"
    with assocnet.build(examples.DEGENERATE_STUDIES[request.param](answers), db, **examples.BUILD_OPTIONS) as network:
        yield network


@pytest.fixture(scope="session")
def get_expected(study, input_directory, tmp_path_factory):
    """Return the result and the output of an analysis's example, from a source that has cached nothing."""

    @functools.cache
    def compute_expected(name):
        directory = shutil.copytree(input_directory, tmp_path_factory.mktemp("expected"), dirs_exist_ok=True)
        with chdir(directory), open_source(name, study, is_fresh=True) as source:
            result = compute_result(name, source)
            return result, Output.from_result(result)

    return compute_expected


@pytest.fixture(autouse=True)
def copy_input_files(input_directory, tmp_path):
    shutil.copytree(input_directory, tmp_path, dirs_exist_ok=True)


@pytest.fixture(autouse=True)
def skip_report_figures(monkeypatch):
    """Drawing takes most of a report's time, and tests/web/test_report_page.py checks its figures."""
    monkeypatch.setattr("assocnet.analyses.report.sections.create_figures", lambda result, options: [])


def test_tables_of_examples_and_exemptions_name_only_registered_analyses():
    names = {*examples.EXAMPLES, *MODEL_CHANGES, *NOT_IDEMPOTENT, *SIBLINGS_COMMANDS, *DATA_COLUMNS}
    assert names <= ANALYSES.keys()


@pytest.mark.parametrize("name", sorted({*list_analyses(lambda item: item.traits.command), *SIBLINGS_COMMANDS}))
def test_command_prints_the_tables_and_notes_of_python(name, study, get_expected):
    _, expected = get_expected(name)
    words = format_command(name)
    if reads_graph(ANALYSES[name]):
        words += ["--db", get_database(name, study)]
    for table_name in dict.fromkeys(["table", [*expected.tables][-1]]):  # each table costs a run
        table = expected.tables[table_name]
        flag = table_name.replace("_", "-")
        view = (
            {"subtrees": ["--subtrees", "persistence"]}.get(flag, [f"--{flag}"])
            if "siblings" in words
            else ["--show", flag]
        )
        process = run_cli(*words, *view * (table_name != "table"), "--format", "json")
        assert process.exit_code == 0, process.stderr
        assert json.loads(process.stdout.replace(f"{Path.cwd().as_posix()}/", "")) == json.loads(format_json(table)), (
            table_name
        )
        notes, _ = expected.sentences
        # Each interface spells the names of options in its own way.
        assert [part for note in notes for part in re.split("`.*?`", note) if part not in process.stderr] == []


# test_imported_models.py changes models on both engines.
@pytest.mark.parametrize("name", list_analyses(reads_graph, MODEL_CHANGES))
def test_result_is_equal_on_neo4j(name, neo4j_study, get_expected):
    with open_source(name, neo4j_study) as source:
        assert source.engine == "neo4j"
        assert_equal_outputs(Output.from_result(compute_result(name, source)), get_expected(name)[1], BUILD_COLUMNS)


@pytest.mark.slow
def test_each_explorer_view_opens_on_neo4j(neo4j_study):
    client = create_explorer(neo4j_study._manager).test_client()
    statuses = {view: client.get(f"/{view}?word=doctor&target=nurse&name=top_reactions").status_code for view in VIEWS}
    assert statuses == dict.fromkeys(VIEWS, 200)


@pytest.mark.slow
@pytest.mark.parametrize("name", list_analyses(reads_graph))
def test_result_does_not_depend_on_the_row_order(name, shuffled_study, get_expected):
    with open_source(name, shuffled_study) as source:
        assert_equal_outputs(Output.from_result(compute_result(name, source)), get_expected(name)[1], BUILD_COLUMNS)


@pytest.mark.slow
@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (a)-[r:NEIGHBOUR]->(b) RETURN a, r, b.text ORDER BY a.text, r.model, r.rank",
        "MATCH (a:Word)-[:MEMBER_OF]->(c) RETURN a.text, c ORDER BY a.text",
        "MATCH (f:DegreeFit) RETURN f ORDER BY f.degree",
    ],
)
def test_stored_results_do_not_depend_on_the_row_order(cypher, study, shuffled_study):
    expected = study.query(cypher)
    assert len(expected)
    pd.testing.assert_frame_equal(shuffled_study.query(cypher), expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", list_analyses(exempt=NOT_IDEMPOTENT))
def test_second_call_is_equal_although_the_first_result_was_edited(name, study):
    with open_source(name, study, is_fresh=True) as source:
        first = compute_result(name, source)
        expected = Output.from_result(first)
        for table in map(first.get_table, first.list_tables()):
            for index, dtype in enumerate(table.dtypes):
                table.iloc[:, index] = pd.Series([0]).astype(dtype)[0]
            table["added"] = 1
            for attrs in (table.attrs, first.attrs):
                attrs["parameters"].clear()
                attrs.get("excluded", []).append("edited")
        actual = Output.from_result(compute_result(name, source))
    assert_equal_outputs(actual, expected, ["build_id"] if name in MODEL_CHANGES else [])


@pytest.mark.parametrize("name", list_analyses())
def test_each_column_is_described(name, get_expected, monkeypatch):
    result, output = get_expected(name)
    assert len(output.tables["table"]), "The example must give some rows."
    for table_name in result.list_tables():
        assert [column for column, text in result.describe_columns(table_name).items() if not text] == []

    def describe_named_column(column, descriptions):
        return describe_column(
            column, {key: text for key, text in descriptions.items() if not re.fullmatch("[A-Z_]+", key)}
        )

    monkeypatch.setattr("assocnet.analyses.result.describe_column", describe_named_column)
    unnamed = {
        key for table in result.list_tables() for key, text in result.describe_columns(table).items() if not text
    }
    assert {column for column in unnamed if not re.fullmatch(DATA_COLUMNS.get(name, ""), column)} == set()


@pytest.mark.slow
@pytest.mark.parametrize("name", list_analyses(has_figure))
def test_figure_fits_a_page_and_a_column_and_can_be_translated(name, get_expected, answers):
    names = ["valence", "gender", "a", "b", "en"]  # of a property, an attribute, the data sets and a language
    check_figure(get_expected(name)[0].plot, {*answers[["stimulus", "reaction", "gender"]].to_numpy().flat, *names})


# These list, load or write data, and find nothing.
PLUMBING = {
    *("add_items", "count_group_sizes", "export_norms", "export_study", "export_vectors", "get_status", "get_vectors"),
    *("import_study", "import_triples", "import_vectors", "list_answers", "list_bleached_views", "list_builds"),
    *("list_named_queries", "list_words", "remove_model", "run_query", "summarize_cleaning", "write_report"),
    "write_thesaurus",
}


@pytest.mark.parametrize("name", list_analyses())
def test_analysis_has_findings_in_whole_sentences(name, get_expected):
    result, _ = get_expected(name)
    assert result.findings or name in PLUMBING
    assert list_prose_faults(result) == []


FILE_WRITERS = list_analyses(lambda item: reads_graph(item) and (has_figure(item) or list_output_options(item)))


def write_output_file(name, source, **changes):
    """Save the figure, or else the analysis's own file, and return its path."""
    if has_figure(ANALYSES[name]):
        compute_result(name, source, **changes).plot(path := "output.svg")
    else:
        (option,) = list_output_options(ANALYSES[name])
        path = get_arguments(name).get(option, "output.csv")
        compute_result(name, source, **changes | {option: path})
    return Path(path)


@pytest.mark.parametrize("name", FILE_WRITERS)
def test_file_of_a_small_group_or_of_its_complement_is_refused(name, study):
    with pytest.raises(assocnet.InputError, match="Fewer than 5 people outside site=a"):
        write_output_file(name, study.where(site="a"))
    # Two respondents may also be too few for the analysis itself.
    with pytest.raises(assocnet.InputError):
        write_output_file(name, study.where(site="b"))
    assert list(Path().glob("output.*")) == []


@pytest.mark.parametrize("option", ["--newick output.nwk", "--plot output.svg"])
def test_siblings_command_refuses_the_file_of_a_complement(option, study):
    message = get_error_message("siblings", *option.split(), "--where", "site=a", "--db", get_address(study))
    assert "Fewer than 5 people outside site=a" in message
    assert list(Path().glob("output.*")) == []


@pytest.mark.parametrize("name", [name for name in FILE_WRITERS if "by" in ANALYSES[name].fields])
def test_file_by_group_omits_the_small_group(name, study):
    text = write_output_file(name, study, by="gender").read_text("utf-8")
    assert bool(re.search("male|gender", text)) == (name != "profile_respondents")  # whose figure names no group
    assert examples.SMALL_GROUP not in text


@pytest.mark.parametrize("name", list_analyses(lambda item: "path" in item.fields))
def test_path_is_declared_as_an_output_unless_it_is_imported(name):
    """The rules of files apply only to an option with `is_output`."""
    assert ANALYSES[name].fields["path"].option.is_output != name.startswith("import_")


def check_result_or_input_error(name, source):
    try:
        result = compute_result(name, source)
        for table_name in result.list_tables():
            assert isinstance(result.get_table(table_name), pd.DataFrame)
        assert result.findings or name in PLUMBING
        assert list_prose_faults(result) == []
        if has_figure(ANALYSES[name]):
            assert result.plot().axes
    except assocnet.InputError as error:
        assert re.match(r"\S+ \S+ \S+", str(error)), "The message must be a sentence."


@pytest.mark.slow
@pytest.mark.parametrize("name", list_analyses(reads_graph))
def test_degenerate_study_gives_a_result_or_an_input_error(name, degenerate_study):
    with open_source(name, degenerate_study) as source:
        check_result_or_input_error(name, source)


@pytest.mark.parametrize("name", list_analyses(lambda item: not reads_graph(item)))
@pytest.mark.parametrize("line_count", [0, 1])
def test_truncated_input_files_give_a_result_or_an_input_error(name, line_count):
    Path("cloze.sqlite").unlink()
    for path in Path().iterdir():
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:line_count]))
    with open_source(name, None) as source:
        check_result_or_input_error(name, source)


@pytest.mark.parametrize("name", list_analyses())
def test_methods_reject_unknown_keywords_and_wrong_types(name, study):
    arguments = get_arguments(name)
    parameters = ANALYSES[name].signature.parameters
    methods = list_methods(name)
    assert methods, f"Bind {name} to a method or function in assocnet.api."
    with open_source(name, study) as source:
        for method in methods:
            if all(item.kind is not item.VAR_KEYWORD for item in parameters.values()):
                with pytest.raises(assocnet.InputError, match=r"Unknown keyword .* 'meassure'"):
                    method(*[source] * method.is_method, meassure="x")
            for key, field in ANALYSES[name].fields.items():
                if field.value_type is not object and parameters[key].kind is not inspect.Parameter.VAR_KEYWORD:
                    value = (object(),) if parameters[key].kind is inspect.Parameter.VAR_POSITIONAL else object()
                    with pytest.raises(assocnet.InputError, match=f"`{key}=` must be"):
                        call_method(name, method, source, arguments | {key: value})


@pytest.mark.parametrize("name", list_analyses(lambda item: item.traits.examples))
def test_examples_of_the_help_select_the_analysis_with_valid_arguments(name, monkeypatch):
    class SourceRequested(BaseException):
        pass

    def stop_command(call):
        raise SourceRequested(call.analysis.name)

    monkeypatch.setattr("assocnet.analyses.calls.call.Call.open_source", stop_command)
    for example in ANALYSES[name].traits.examples:
        for value in (item for values in example.values() for item in as_list(values)):
            if re.fullmatch(r"[\w-]+(\.[a-z]+)+", str(value)):
                Path(value).touch()
        with pytest.raises(SourceRequested, match=f"^{name}$"):
            pytest.fail(run_cli(*shlex.split(find_command(name).format_command(example))[1:]).stderr)


@pytest.mark.parametrize("name", list_analyses(lambda item: "Notes" in split_sections(item.docstring)))
def test_each_year_in_the_methods_belongs_to_a_listed_reference(name, get_expected):
    result, _ = get_expected(name)
    citations = [key for key, work in load_references().items() if str(work) in result.references]
    remainder = functools.reduce(lambda text, citation: text.replace(citation, ""), citations, result.methods)
    assert re.findall(r".{0,40}\b(?:19|20)\d\d\b", remainder) == []


@pytest.mark.slow
def test_each_reference_is_cited():
    text = " ".join(string for path in (ROOT / "assocnet").rglob("*.py") for string in list_strings(path))
    assert set(load_references().values()) - set(list_cited_references(text)) == set()
