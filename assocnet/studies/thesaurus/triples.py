"""Stream neighbour lists to a file of word1, word2 and similarity."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from assocnet.core.spreadsheets import escape_formula
from assocnet.studies.thesaurus.search import BlockResult

_SIMILARITY_SCALE = 1_000_000  # similarities have six decimals
_WORD_TYPE = pa.dictionary(pa.int32(), pa.large_string())
_SCHEMA = pa.schema(
    pa.field(name, data_type, nullable=False)
    for name, data_type in {"word1": _WORD_TYPE, "word2": _WORD_TYPE, "similarity": pa.float64()}.items()
)

# Takes the indices of the words, the indices of the neighbours' names, and the similarities times `_SIMILARITY_SCALE`.
type RowWriter = Callable[[np.ndarray, np.ndarray, np.ndarray], object]


def write_triples(
    path: Path, words: list[str], results: Iterable[BlockResult], lemmatise: Callable[[str], str] | None
) -> int:
    """Write CSV or Parquet, according to the suffix of `path`, and return the number of rows.

    With `lemmatise`, a word's list has each lemma once, with its highest similarity, and omits the word's own lemma.
    """
    name_codes, names = pd.Index(list(map(lemmatise, words)) if lemmatise else words, dtype="str").factorize()
    open_writer = _open_csv if path.suffix == ".csv" else _open_parquet
    row_count = 0
    with open_writer(path, words, names.tolist()) as write_rows:
        for start_row, (neighbour_indices, cosines) in results:
            word_indices = np.arange(start_row, start_row + len(cosines)).repeat(cosines.shape[1])
            neighbour_codes = neighbour_indices.ravel()
            similarities = np.rint(np.multiply(cosines.ravel(), _SIMILARITY_SCALE, dtype=float)).astype(np.int32)
            if lemmatise:
                neighbour_codes = name_codes[neighbour_codes]
                is_duplicate = pd.Index(word_indices * len(names) + neighbour_codes).duplicated()
                is_kept = ~is_duplicate & (neighbour_codes != name_codes[word_indices])
                word_indices = word_indices[is_kept]
                neighbour_codes = neighbour_codes[is_kept]
                similarities = similarities[is_kept]
            if len(word_indices):
                write_rows(word_indices, neighbour_codes, similarities)
            row_count += len(word_indices)
    return row_count


@contextmanager
def _open_parquet(path: Path, words: list[str], names: list[str]) -> Iterator[RowWriter]:
    """Pass dictionary arrays, so that Arrow hashes each distinct word once. Readers get plain string columns."""
    word_texts = pa.array(words, pa.large_string())
    name_texts = pa.array(names, pa.large_string())
    with pyarrow.parquet.ParquetWriter(
        path,
        _SCHEMA,
        store_schema=False,
        write_statistics=["word1", "similarity"],
        dictionary_pagesize_limit=1 << 26,
        write_batch_size=1 << 16,
    ) as writer:

        def write_rows(word_indices: np.ndarray, name_indices: np.ndarray, similarities: np.ndarray) -> None:
            columns = [_encode_texts(word_texts, word_indices), _encode_texts(name_texts, name_indices)]
            writer.write(pa.table([*columns, similarities / _SIMILARITY_SCALE], schema=_SCHEMA))

        yield write_rows


def _encode_texts(texts: pa.Array, indices: np.ndarray) -> pa.DictionaryArray:
    """Return `texts[indices]`, with a dictionary of only the texts that occur."""
    is_used = np.zeros(len(texts), bool)
    is_used[indices] = True
    codes = np.cumsum(is_used, dtype=np.int32) - 1
    return pa.DictionaryArray.from_arrays(codes.take(indices), texts.filter(is_used), safe=False)


@contextmanager
def _open_csv(path: Path, words: list[str], names: list[str]) -> Iterator[RowWriter]:
    """Join four preformatted fragments for each row, which is several times faster than formatting its number.

    They are the word, the neighbour, the similarity to three decimals, and its other decimals with the line end.
    """
    thousandths = [f"{sign}{value / 1000:.3f}" for sign in ("", "-") for value in range(1001)]
    tables = [
        list(map(_format_cell, words)),
        list(map(_format_cell, names)),
        thousandths + [text.rstrip("0").rstrip(".") for text in thousandths],  # the latter if the other decimals are 0
        [f"{value:03}".rstrip("0") + "\n" for value in range(1000)],
    ]
    fragments = pa.array([text for table in tables for text in table], pa.large_string())
    table_starts = np.cumsum([0, *map(len, tables[:-1])])
    with path.open("wb") as file:
        file.write(b'"word1","word2","similarity"\n')

        def write_rows(word_indices: np.ndarray, name_indices: np.ndarray, similarities: np.ndarray) -> None:
            leading, trailing = np.divmod(np.abs(similarities), 1000)
            leading[similarities < 0] += len(thousandths) // 2
            leading[trailing == 0] += len(thousandths)
            indices = np.empty((len(similarities), len(tables)), np.int32)
            for column, values in enumerate([word_indices, name_indices, leading, trailing]):
                np.add(values, int(table_starts[column]), out=indices[:, column], casting="unsafe")
            texts = fragments.take(indices.ravel())
            _, offsets, data = texts.buffers()
            file.write(data[: np.frombuffer(offsets, np.int64)[len(texts)]])

        yield write_rows


def _format_cell(text: str) -> str:
    return '"' + str(escape_formula(text)).replace('"', '""') + '",'
