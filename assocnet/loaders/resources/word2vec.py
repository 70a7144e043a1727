"""Vectors in word2vec's formats: text, or binary if the name ends in .bin. Either may be gzipped."""

import codecs
import gzip
import io
import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.loaders.formats.decoding import decode_text, detect_encoding
from assocnet.loaders.formats.streams import open_stream
from assocnet.loaders.resources.vector_keys import KeyMatcher, create_keys

log = logging.getLogger(__name__)

_MAX_RECORD_BYTES = 1 << 20
_FLOAT_BYTES = 4
_SAMPLE_RECORD_COUNT = 10_000  # the number of records whose keys determine the encoding
_SAMPLE_BYTES = 1 << 25
_NUMBER_PATTERN = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)

type Record = tuple[bytes, bytes]  # a key, which is empty if it is unusable, and its unparsed vector


class _FormatError(Exception):
    """The content is not in a word2vec format."""


def write_vectors(path: Path, words: Sequence[str], vectors: np.ndarray) -> None:
    """Write a row of `vectors` for each word. The format allows no spaces in words; see `create_keys`."""
    row_format = " ".join(["%.7g"] * vectors.shape[1])
    is_binary = _is_binary(path)
    with gzip.GzipFile(path, "wb", mtime=0) if path.suffix == ".gz" else path.open("wb") as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for key, row in zip(create_keys(words), vectors.astype("<f4"), strict=True):
            values = row.tobytes() if is_binary else (row_format % tuple(row.tolist())).encode()
            file.write(key.encode() + b" " + values + b"\n")


def read_vectors(path: Path, map_word: Callable[[str], str | None] = str) -> tuple[list[str], np.ndarray]:
    """Return the words and a matrix with a row for each.

    `map_word` renames a word, or returns None to skip it. Of several words with the same new name, the first is kept.
    Entries with an unusable key are skipped, and counted in a warning.
    """
    words: dict[str, None] = {}
    data = bytearray()
    entry_count = 0
    skipped_count = 0
    entry_numbers = []  # of the rows of `data`
    name = str(path)
    try:
        with open_stream(path) as file:
            for file_word, parse_vector in _read_entries(name, file, _is_binary(path)):
                entry_count += 1
                if not file_word:
                    skipped_count += 1
                elif (word := map_word(file_word)) and word not in words:
                    words[word] = None
                    entry_numbers.append(entry_count)
                    data += parse_vector()
                    limits.check_limit(name, len(data), limits.VECTOR_BYTES, "bytes of vectors")
        vectors = np.frombuffer(data, "<f4").reshape(len(words), -1 if words else 0)
        is_finite = np.isfinite(vectors.min(axis=1, initial=0)) & np.isfinite(vectors.max(axis=1, initial=0))
        if not is_finite.all():
            raise _create_vector_error(entry_numbers[is_finite.argmin()], vectors.shape[1])
        if 2 * skipped_count > entry_count:
            raise _FormatError(f"{skipped_count:,} of {entry_count:,} entries have an invalid word or too many numbers")
    except (_FormatError, UnicodeError) as error:
        raise InputError(f"{path} can't be read as word2vec vectors (binary files must end in .bin): {error}") from None
    if skipped_count:
        log.warning(
            f"{path}: skipped {skipped_count:,} of {entry_count:,} entries, "
            "whose word is empty, can't be decoded, or can't be separated from the vector."
        )
    return list(words), vectors


def read_matching_vectors(
    path: Path, vocabulary: set[str] | None, language: str | None
) -> tuple[list[str], np.ndarray]:
    """Read the vectors of `vocabulary`, or all if it is None.

    Words are normalised, underscores match spaces, and part-of-speech tags such as `_NOUN` are removed.
    """
    matcher = KeyMatcher(vocabulary, language)
    keys, vectors = read_vectors(path, matcher.select_key)
    words = matcher.assign_words(keys)
    return list(words.values()), vectors if len(words) == len(keys) else vectors[list(words)]


def _is_binary(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith(".bin")


def _read_entries(
    name: str, file: io.BufferedReader | gzip.GzipFile, is_binary: bool
) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """Yield each word, or "" if it is unusable, with a function that parses its vector only when it is needed."""
    lines = _read_lines(file, is_binary)
    first_line = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    header = re.fullmatch(rb"\s*(?P<words>\d{1,18})\s+(?P<dimensions>\d{1,18})\s*", first_line)
    dimensions = int(header["dimensions"]) if header else _count_trailing_numbers(first_line)  # GloVe has no header
    if not 0 < dimensions <= limits.DENSE_WORDS or (is_binary and not header):
        raise _FormatError("the first line is neither a header of two integers nor a word and its vector")
    lines = lines if header else itertools.chain([first_line], lines)
    records = _read_binary_records(file, dimensions) if is_binary else _read_text_records(lines, dimensions)
    sample = list(itertools.islice(records, min(_SAMPLE_RECORD_COUNT, _SAMPLE_BYTES // (_FLOAT_BYTES * dimensions))))
    encoding = _detect_key_encoding(name, [key for key, _ in sample])
    word_count = 0
    for word_count, (key, payload) in enumerate(itertools.chain(sample, records), 1):
        yield _decode_key(key, encoding), partial(_parse_vector, payload, is_binary, dimensions, word_count)
    if header and word_count != int(header["words"]):
        raise _FormatError(f"the file has {word_count:,} words, but its header declares {int(header['words']):,}")


def _read_lines(file: io.BufferedReader | gzip.GzipFile, is_binary: bool) -> Iterator[bytes]:
    """Yield the lines. UTF-16 and UTF-32 text is converted to UTF-8."""
    if not is_binary and b"\0" in (prefix := file.peek(_MAX_RECORD_BYTES)[:4096])[:64]:
        with io.TextIOWrapper(file, detect_encoding(prefix)) as reader:
            yield from map(str.encode, iter(partial(reader.readline, _MAX_RECORD_BYTES), ""))
    else:
        yield from iter(partial(file.readline, _MAX_RECORD_BYTES), b"")


def _count_trailing_numbers(line: bytes) -> int:
    return len(list(itertools.takewhile(_NUMBER_PATTERN.fullmatch, reversed(line.split()[1:]))))


def _decode_key(key: bytes, encoding: str) -> str:
    try:
        return key.decode(encoding)
    except UnicodeError:
        return ""


def _detect_key_encoding(name: str, keys: list[bytes]) -> str:
    """Detect the encoding of `keys`. word2vec cuts long keys within a character, so cut keys are ignored."""
    non_ascii_keys = [key for key in keys if not key.isascii()]
    valid_count = sum(bool(_decode_key(key, "utf-8")) for key in non_ascii_keys)
    # Unlike `bytes.decode`, this call ignores an incomplete last character.
    invalid_count = sum("\ufffd" in codecs.utf_8_decode(key, "replace", False)[0] for key in non_ascii_keys)
    is_utf8 = invalid_count <= max(valid_count, len(keys) // 1000)
    return "utf-8" if is_utf8 else decode_text(name, b"\n".join(keys))[1]


def _parse_vector(payload: bytes, is_binary: bool, dimensions: int, word_number: int) -> bytes:
    """Return the vector as little-endian float32 values."""
    try:
        data = payload if is_binary else np.array(payload.split(), "<f4").tobytes()
    except ValueError as error:
        raise _FormatError(f"word {word_number:,}: {error}") from None
    if len(data) != _FLOAT_BYTES * dimensions:
        raise _create_vector_error(word_number, dimensions)
    return data


def _create_vector_error(word_number: int, dimensions: int) -> _FormatError:
    return _FormatError(f"word {word_number:,} does not have {dimensions} finite numbers")


def _read_text_records(lines: Iterator[bytes], dimensions: int) -> Iterator[Record]:
    for line in lines:
        if not (fields := line.split(maxsplit=1)):
            continue
        key = fields[0]
        payload = b"".join(fields[1:]).rstrip()
        if payload.count(b" ") >= dimensions and len(tokens := payload.split()) > dimensions:
            # The key has spaces. If it ends with a number, the vector could be too long instead.
            key = b"" if _NUMBER_PATTERN.fullmatch(tokens[-dimensions - 1]) else b" ".join([key, *tokens[:-dimensions]])
            payload = b" ".join(tokens[-dimensions:])
        elif line[:1].isspace() and len(payload.split()) == dimensions - 1:
            key = b""  # the key is whitespace
        yield key, payload


def _read_binary_records(file: io.BufferedIOBase, dimensions: int) -> Iterator[Record]:
    vector_bytes = _FLOAT_BYTES * dimensions
    buffer = b""
    while chunk := file.read(_MAX_RECORD_BYTES):
        buffer += chunk
        start = 0
        while 0 <= (space_index := buffer.find(b" ", start)) < len(buffer) - vector_bytes:
            end = space_index + 1 + vector_bytes
            yield buffer[start:space_index].lstrip(b"\n"), buffer[space_index + 1 : end]
            start = end
        buffer = buffer[start:]
        if len(buffer) > _MAX_RECORD_BYTES:
            raise _FormatError(f"a record is longer than {_MAX_RECORD_BYTES:,} bytes")
