"""What decides a build's result besides its settings: the files that it reads, and the versions of its libraries."""

import functools
import hashlib
import json
import platform
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from assocnet.config.build import BuildSettings
from assocnet.loaders.formats.streams import compute_sha256
from assocnet.pipeline.inputs import describe_inputs
lazy from assocnet.loaders.sources import Input

# The distributions that decode, clean or analyse a build's data.
LIBRARIES = (
    "chardet",
    "llvmlite",
    "networkx",
    "numba",
    "numpy",
    "pandas",
    "powerlaw",
    "pyarrow",
    "pymorphy3",
    "pymorphy3-dicts-ru",
    "pyreadstat",
    "python-calamine",
    "rapidfuzz",
    "rdata",
    "scipy",
    "simplemma",
)
_HALF_LENGTH = 32  # of a fingerprint, in hexadecimal digits
_VERSION_FIELD = re.compile(r"^Version: (\S+)", re.MULTILINE)


class Provenance(NamedTuple):
    """The checksums and versions that a build records."""

    inputs: list[dict[str, Any]]  # `file` and `sha256`
    setting_files: list[dict[str, str]]  # `setting`, `file` and `sha256`
    libraries: dict[str, str]  # the version of each distribution


def collect_provenance(inputs: Sequence[Input], settings: BuildSettings) -> Provenance:
    """Hash `inputs` and each file in `settings`, and read the libraries' versions."""
    descriptions = describe_inputs(inputs)
    setting_files = [
        {"setting": name, "file": path.name, "sha256": compute_sha256(path)}
        for name, path in list_setting_files(settings)
    ]
    return Provenance(descriptions, setting_files, read_library_versions())


def list_setting_files(settings: BuildSettings) -> list[tuple[str, Path]]:
    """Return each path at any depth of `settings`, with its dotted key. A data set's `inputs` are not settings."""
    input_keys = {f"dataset.{name}.inputs" for name in settings.dataset or {}}
    files = (item for name, value in vars(settings).items() for item in _find_paths(name, value))
    return [(key, path) for key, path in files if key not in input_keys]


def _find_paths(key: str, value: object) -> Iterator[tuple[str, Path]]:
    match value:
        case Path():
            yield key, value
        case Mapping():
            for name, item in value.items():
                yield from _find_paths(f"{key}.{name}", item)
        case list() | tuple():
            for item in value:
                yield from _find_paths(key, item)


@functools.cache
def read_library_versions(names: tuple[str, ...] = LIBRARIES) -> dict[str, str]:
    """Return the versions of Python, whose Unicode tables normalise text, and of each installed one of `names`."""
    versions = {"python": platform.python_version()}
    for name in names:
        # `metadata.version` parses a distribution's whole description, which takes 0.3 s for these.
        texts = (item.read_text("METADATA") or "" for item in metadata.distributions(name=name))
        if match := _VERSION_FIELD.search(next(texts, "")):
            versions[name] = match[1]
    return versions


def compute_fingerprint(provenance: Provenance, settings: BuildSettings) -> str:
    """Hash `provenance`, `settings` and the package's source code."""
    if not all(item["sha256"] for item in provenance.inputs):
        return secrets.token_hex(32)  # a DataFrame has no checksum, so it always counts as changed
    values = settings.to_dict()
    other_files = [item for item in provenance.setting_files if item["setting"] != "theme_table"]
    other_parts = [provenance._replace(setting_files=other_files), values | {"theme_table": None}, _hash_source_files()]
    # The first half ignores the theme table.
    return "".join(
        hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:_HALF_LENGTH]
        for parts in (other_parts, [provenance, values])
    )


def is_same_apart_from_themes(first_fingerprint: str, second_fingerprint: str) -> bool:
    """Return whether two builds differ at most in their theme table."""
    return first_fingerprint[:_HALF_LENGTH] == second_fingerprint[:_HALF_LENGTH]


@functools.cache
def _hash_source_files() -> list[str]:
    return [compute_sha256(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
