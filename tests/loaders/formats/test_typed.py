import random
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from assocnet.core.errors import InputError
from assocnet.loaders.formats.typed import read_frame, read_parquet
from tests.helpers import read_answers, write_file
from tests.loaders.helpers import EXPECTED_ANSWERS, STUDY_FRAME, read_study_answers


@pytest.mark.parametrize("options", [{"header": False}, {"stimulus": "1", "reaction": "2"}])
def test_column_names_are_never_answers(options):
    frame = pd.DataFrame([["cat", "dog"], ["sun", "moon"]], columns=["a", "b"])
    frame.to_parquet("a.parquet")
    for source in (frame, "a.parquet"):
        assert read_answers(source, columns="stimulus reaction", **options) == [("cat", "dog"), ("sun", "moon")]


def test_bytes_are_decoded_and_containers_become_json():
    frame = pd.DataFrame(
        {
            b"bytes": ["кошка".encode(), None, b"dog"],
            "containers": [("a", b"b"), np.array([1.0, np.nan]), {"Q0": ["ё"]}],
            "arrow": pd.array([["a"], None, []], pd.ArrowDtype(pa.list_(pa.string()))),
        }
    )
    assert read_frame("frame", frame).first_rows == [
        ["bytes", "containers", "arrow"],
        ["кошка", '["a", "b"]', '["a"]'],
        ["", '["1", null]', ""],
        ["dog", '{"Q0": ["ё"]}', "[]"],
    ]


def test_parquet_list_column_keeps_the_named_index():
    lists = pd.array([["a", "b"]], pd.ArrowDtype(pa.list_(pa.string())))
    data = pd.DataFrame({"response": lists}).rename_axis("id").to_parquet()
    assert read_parquet("a", data).first_rows == [["id", "response"], ["0", '["a", "b"]']]


def test_json_array_is_read_like_json_lines():
    text = STUDY_FRAME.to_json(orient="records", indent=2)
    assert read_study_answers(write_file("a.json", text)) == EXPECTED_ANSWERS
    with pytest.raises(InputError, match="not a complete JSON array"):
        read_study_answers(write_file("a.json", text[:-9]))


@pytest.mark.parametrize(
    "data",
    [b"%PDF-1.7\n%\xe2\xe3\n", b"SQLite format 3" + bytes(100), random.Random(0).randbytes(3000)],
    ids=["pdf", "sqlite", "random"],
)
def test_unknown_binary_file_gets_no_encoding_advice(data):
    Path("a.dat").write_bytes(data)
    with pytest.raises(InputError, match=r"binary file|is an SQLite file") as error:
        read_study_answers("a.dat")
    assert "encoding" not in str(error.value)
