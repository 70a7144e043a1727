"""What is particular to the graphs of version 0.1.0. These tests and their fixtures are permanent."""

from pathlib import Path

import pytest

import assocnet
from assocnet.graph.engines import open_store
from assocnet.graph.schema import EDGES, FORMAT_VERSION, NODES
from assocnet.web.explorer import create_explorer
from tests.end_to_end.releases import ENGINES, FORMAT_1, FORMAT_1_WITHDRAWAL
from tests.helpers import get_error_message, get_rows, write_file


@pytest.fixture(params=ENGINES)
def released_graph(request):
    return FORMAT_1.restore_graph(request.param, request)


def test_rebuild_keeps_the_imported_model_and_the_history(released_graph):
    address, expected = released_graph
    FORMAT_1.extract_file("cloze.sqlite")
    get_rows("build", FORMAT_1.extract_file("answers.csv"), "--only", "cloze", "--db", address)
    commands = ["norms", "neighbours doctor --method outside", "query substitutes --param word=cat"]
    FORMAT_1.assert_same_outputs(expected, commands, "--db", address)
    newest, *earlier = get_rows("status", "--history", "--db", address)
    FORMAT_1.assert_same_table(earlier, expected["commands"]["status --history"], "status --history")
    assert newest["build_id"] > earlier[0]["build_id"]


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_rebuild_that_would_restore_a_withdrawn_respondent_is_refused(engine, request):
    address, expected = FORMAT_1_WITHDRAWAL.restore_graph(engine, request)
    build_arguments = ["build", FORMAT_1_WITHDRAWAL.extract_file("answers.csv"), "--only", "load", "--db", address]
    message = get_error_message(*build_arguments, "--force")
    assert all(
        text in message for text in ("2 then, 0 now", "not in the graph: '3'", "--exclude", "--restore-withdrawn")
    )
    get_rows("import", "more", "--triples", write_file("more.csv", "cat,milk,0.5\n"), "--db", address)
    assert "may restore" in get_error_message(*build_arguments)
    assert "may restore" in get_error_message(*build_arguments, "--exclude", 4)  # who has as many rows

    get_rows(*build_arguments, "--exclude", 3)
    FORMAT_1_WITHDRAWAL.assert_same_outputs(expected, ["norms"], "--db", address)
    assert "'3' (answers.csv, line 6)" in get_error_message(*build_arguments)


@pytest.mark.slow
def test_stored_stability_is_noted_as_bootstrap_until_the_next_build():
    address = FORMAT_1.extract_file("graph.db")
    Path("more.csv").write_text("cat,milk,0.5\n")
    get_rows("import", "more", "--triples", "more.csv", "--db", address)
    with assocnet.open(address) as network:
        client = create_explorer(network._manager).test_client()

        def list_notes():
            tables = [network.neighbours("doctor"), network.query("neighbours", word="doctor"), network.query("models")]
            urls = ["/word?word=doctor", "/neighbours?word=doctor", "/queries?name=models"]
            return [table.attrs["note"] for table in tables] + [client.get(url).text for url in urls]

        assert all("bootstrap" in note for note in list_notes())
        assert "bootstrap" not in network.neighbours("doctor", resamples=2).attrs["note"]
        assert "bootstrap" not in network.query("neighbours", word="cat", model="more").attrs["note"]
        FORMAT_1.extract_file("cloze.sqlite")
        get_rows(
            "build", FORMAT_1.extract_file("answers.csv"), "--only", "neighbours", "--slices", "none", "--db", address
        )
        assert not any("bootstrap" in note for note in list_notes())


def test_added_properties_are_null_and_a_rebuild_publishes_the_current_format(released_graph):
    address, _ = released_graph
    with open_store(address) as store:
        assert store.read_build().items() >= {"format_version": 1, "withdrawals": None}.items()
        assert store.read_nodes("Build", list(NODES["Build"]))["withdrawals"].to_pylist() == [None]
        assert len(store.read_edges("CO_OCCURS", EDGES["CO_OCCURS"])) == 0
    assert "needs a rebuild" in get_error_message("query", "cooccurrences", "--param", "word=cat", "--db", address)
    FORMAT_1.extract_file("cloze.sqlite")
    get_rows("build", FORMAT_1.extract_file("answers.csv"), "--only", "load", "--db", address)
    with open_store(address) as store:
        assert store.read_build()["format_version"] == FORMAT_VERSION
