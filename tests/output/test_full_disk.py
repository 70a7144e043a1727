"""A failed write raises AssocnetError, leaves no partial file, and keeps the previous file."""

import gc
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import assocnet
from assocnet.analyses.result import Result
from assocnet.analyses.similarity.vectors import get_vectors
from assocnet.output.plots.figure import Plot, draw_figure, save_plot
from tests.helpers import get_address, get_error_message, write_file

resource = pytest.importorskip("resource")  # absent on Windows
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning", "error::ResourceWarning")


@contextmanager
def limit_file_size(byte_count):
    previous_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, previous_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous_limits)


@pytest.fixture
def check_failed_write(monkeypatch):
    """Return a function that runs `write_output(path)` out of space at its first byte, midway and near its end."""
    output_directory = Path("output").absolute()
    output_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(output_directory))

    def check_write(name, write_output):
        path = output_directory / name
        write_output(path)
        expected = path.read_bytes()
        for byte_count in (0, len(expected) // 2, len(expected) * 9 // 10):
            with pytest.raises(assocnet.AssocnetError, match=f"Can't write .*{name}"), limit_file_size(byte_count):
                write_output(path)
            assert list(output_directory.iterdir()) == [path]
            assert path.read_bytes() == expected
        gc.collect()

    return check_write


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    directory = tmp_path_factory.mktemp("full_disk")
    rows = "".join(f"word{index % 20},word{index}\n" for index in range(300))
    source = write_file(directory / "a.csv", f"cue,response\n{rows}")
    with assocnet.build(source, directory / "a.db", only="load") as network:
        yield network


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "xlsx", "graphml", "gexf"])
def test_export_fails_cleanly(network, check_failed_write, extension):
    check_failed_write(f"a.{extension}", lambda path: network.export(path, force=True))


def test_report_fails_cleanly(network, check_failed_write):
    check_failed_write("a.html", lambda path: network.report(path, force=True))


@pytest.mark.slow
@pytest.mark.parametrize("extension", ["png", "svg", "pdf"])
def test_plot_fails_cleanly(check_failed_write, extension):
    figure = draw_figure(lambda style: Plot(style, 200))
    figure.subplots().plot(range(9))
    check_failed_write(f"a.{extension}", lambda path: save_plot(figure, path))


@pytest.mark.parametrize("extension", ["txt", "bin", "txt.gz"])
def test_vector_export_fails_cleanly(network, check_failed_write, extension, monkeypatch):
    vectors = network.norms().set_index("reaction")[["low", "high"]]
    monkeypatch.setattr(get_vectors, "function", lambda *arguments: Result(vectors))  # the study is too small for a fit
    check_failed_write(f"a.{extension}", lambda path: network.export_vectors(path, force=True))


def test_cloze_export_fails_cleanly(check_failed_write):
    study = assocnet.Cloze()
    lines = [f"the {word} ran home on day {day}" for day in range(40) for word in ("cat", "dog")]
    study.items(write_file("c.txt", "\n".join(lines)), [("cat", "dog")])
    check_failed_write("a.csv", lambda path: study.export(path, force=True))


def test_command_exits_with_status_1(network):
    with limit_file_size(1000):
        message = get_error_message("export", "a.xlsx", "--db", get_address(network), status=1)
    assert "Can't write a.xlsx: File too large" in message
    assert not list(Path().iterdir())
