"""Read a plain, compressed or zip file as bytes, text or sheets. The format is detected from the content."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from assocnet.config.reading import ReadOptions
from assocnet.core import limits
from assocnet.core.errors import InputError
from assocnet.core.stores.snapshots import SQLITE_SIGNATURE
from assocnet.loaders.formats import typed
from assocnet.loaders.formats.decoding import convert_to_utf8, decode_text
from assocnet.loaders.formats.delimited import read_delimited
from assocnet.loaders.formats.r_data import R_SIGNATURE, read_r_data
from assocnet.loaders.formats.sheet import Sheet
from assocnet.loaders.formats.spss_stata import SPSS_SIGNATURE, STATA_SIGNATURE, read_spss_or_stata
from assocnet.loaders.formats.streams import GZIP_MAGIC, open_limited_file

_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_PARQUET_SIGNATURE = b"PAR1"
_COMPRESSION_FORMATS: dict[str, tuple[re.Pattern[bytes], Callable[[io.BytesIO], io.BufferedIOBase]]] = {
    "gzip": (re.compile(re.escape(GZIP_MAGIC)), gzip.open),
    "bzip2": (re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.open),
    "xz": (re.compile(rb"\xfd7zXZ\0"), lzma.open),
}
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1e]")
_MAX_CONTROL_FRACTION = 0.04  # random bytes have 0.09
_BINARY_SAMPLE_BYTES = 4096
_CHUNK_BYTES = 1 << 24
_MAX_SINGLE_PASS_BYTES = 1 << 28
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_IGNORED_MEMBER_PATTERN = re.compile(
    r"(^|/)(\.|__MACOSX|readme|licen[cs]e|codebook)|(/|\.(pdf|md|docx?|png|jpe?g|r|py))$", re.IGNORECASE
)
_DECOMPRESSION_ERRORS = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    RuntimeError,
    NotImplementedError,
    UnicodeError,
)


def read_bytes(path: Path) -> bytes:
    """Return a file's content, decompressed if it is gzip, bzip2 or xz."""
    with open_limited_file(path) as file:
        return _decompress_data(str(path), file.read())


def _check_decompressed_size(name: str, byte_count: int) -> None:
    limits.check_limit(f"{name}, decompressed,", byte_count, limits.FILE_BYTES, "bytes")


def _decompress_data(name: str, data: bytes) -> bytes:
    """Return `data` decompressed, or unchanged if it is in none of `_COMPRESSION_FORMATS`."""
    for format_name, (signature, open_compressed) in _COMPRESSION_FORMATS.items():
        if not signature.match(data):
            continue
        try:
            with open_compressed(io.BytesIO(data)) as file:
                return _read_within_limit(name, file)
        except _DECOMPRESSION_ERRORS as error:
            raise InputError(f"{name} is a damaged {format_name} file ({error}). Copy it again.") from None
    return data


def _read_within_limit(name: str, file: io.BufferedIOBase) -> bytes:
    """Return the content of a decompressing `file`. A large one is measured before it is held in memory."""
    chunks = []
    byte_count = 0
    while chunk := file.read(_CHUNK_BYTES):
        byte_count += len(chunk)
        _check_decompressed_size(name, byte_count)
        if byte_count <= _MAX_SINGLE_PASS_BYTES:
            chunks.append(chunk)
    if byte_count <= _MAX_SINGLE_PASS_BYTES:
        return b"".join(chunks)
    chunks.clear()
    file.seek(0)
    return file.read(byte_count)


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return a file's text. The encoding is detected if `encoding` is None."""
    text, _ = decode_text(str(path), read_bytes(path), encoding)
    return text


def read_sheets(path: Path, options: ReadOptions) -> list[Sheet]:
    """Return the non-empty sheets of a file in any supported format. Raise InputError if there is none."""
    return parse_file_content(path, read_bytes(path), options)


def parse_file_content(path: Path, data: bytes, options: ReadOptions) -> list[Sheet]:
    """Like `read_sheets`, for the decompressed `data` of a file that need not exist."""
    parse = _parse_zip if data.startswith(_ZIP_SIGNATURE) else _parse_sheets
    sheets = parse(str(path), data, options)
    if not sheets:
        raise InputError(f"{path} is empty. Check that it was saved or copied completely.")
    return sheets


def _parse_zip(name: str, data: bytes, options: ReadOptions, is_nested: bool = False) -> list[Sheet]:
    """Parse a zip-based workbook, or the data files in a zip archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            byte_count = sum(member.file_size for member in archive.infolist())
            _check_decompressed_size(name, byte_count)
            if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
                return typed.read_workbook(name, data)
            if is_nested:
                raise InputError(f"{name} is a zip file inside a zip file. Extract the outer one.")
            members = {
                member_name: archive.read(member_name)
                for member_name in sorted(archive.namelist())
                if not _IGNORED_MEMBER_PATTERN.search(member_name)
            }
    except InputError:
        raise
    except (*_DECOMPRESSION_ERRORS, ValueError) as error:
        raise InputError(f"{name} is a damaged or encrypted zip file ({error}). Copy or extract it again.") from None
    sheets = []
    for member_name, member_data in members.items():
        member_path = str(PurePosixPath(name) / member_name)
        content = _decompress_data(member_path, member_data)
        byte_count += len(content) - len(member_data)
        _check_decompressed_size(name, byte_count)
        if content.startswith(_ZIP_SIGNATURE):
            sheets += _parse_zip(member_path, content, options, is_nested=True)
        else:
            sheets += _parse_sheets(member_path, content, options)
    return sheets


def _is_binary(data: bytes) -> bool:
    """Return whether `data` is a PDF, or has many control bytes and is not lines of UTF-16 or UTF-32 text."""
    sample = data[:_BINARY_SAMPLE_BYTES]
    if len(_CONTROL_CHARACTER_PATTERN.findall(sample.decode("latin-1"))) <= _MAX_CONTROL_FRACTION * len(sample):
        return sample.startswith(b"%PDF-")
    # The last character can be cut by the end of the sample.
    texts = (sample.decode(f"utf-{bits}-{order}", "replace")[:-1] for bits in (16, 32) for order in ("le", "be"))
    return not any(
        re.search(r"[\n\r\t,;]", text) and "\ufffd" not in text and not _CONTROL_CHARACTER_PATTERN.search(text)
        for text in texts
    )


def _parse_sheets(name: str, data: bytes, options: ReadOptions) -> list[Sheet]:
    """Parse xls, Parquet, R, SPSS, Stata, JSON or delimited text."""
    if data.startswith(_XLS_SIGNATURE):
        return typed.read_workbook(name, data)
    if data.startswith(_PARQUET_SIGNATURE):
        return [typed.read_parquet(name, data)]
    if R_SIGNATURE.match(data):
        return read_r_data(name, data, options)
    if SPSS_SIGNATURE.match(data) or STATA_SIGNATURE.match(data):
        return [read_spss_or_stata(name, data, options)]
    if data.startswith(SQLITE_SIGNATURE):
        raise InputError(
            f"{name} is an SQLite file. The only one that can be read is a collection's store, uncompressed and as "
            "an input of answers. Extract it, or export its table as CSV."
        )
    if _is_binary(data):
        raise InputError(
            f"{name} is a binary file in an unsupported format, or is damaged. "
            "Export it as CSV, xlsx, Parquet, JSON, or R, SPSS or Stata data."
        )
    data, encoding = convert_to_utf8(name, data, options.encoding)
    if not data or data.isspace():
        return []
    is_json = bool(re.match(rb'\s*(\[\s*)?\{\s*"', data))
    sheet = typed.read_json(name, data) if is_json else read_delimited(name, data, options)
    sheet.metadata["encoding"] = encoding
    return [sheet]
