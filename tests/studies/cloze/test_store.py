from pathlib import Path

from assocnet.studies.cloze.store import ClozeStore
from tests.end_to_end.releases import FORMAT_1
from tests.helpers import (
    get_error_message,
)


def test_file_of_another_format_is_rejected(store):
    assert "not modified" in get_error_message(
        "cloze", "items", "--corpus", "c.txt", "--pairs", "p.csv", "--store", "p.csv"
    )


def test_reading_a_store_of_version_1_does_not_modify_it():
    path = Path(FORMAT_1.extract_file("cloze.sqlite"))
    expected_bytes = path.read_bytes()
    assert ClozeStore(path).select_next_item("player").language == ""
    assert path.read_bytes() == expected_bytes
