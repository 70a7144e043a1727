"""Expansion of file patterns, and atomic writing of output files."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
lazy import glob
lazy import secrets
lazy import shutil

lazy import platformdirs

from assocnet.core.errors import AssocnetError, InputError, format_list
from assocnet.core.messages import OptionRef

type PathLike = str | os.PathLike[str]
type FileVersion = tuple[Path, *tuple[int, ...]]
type Patterns = PathLike | Iterable[PathLike]


def get_cache_directory() -> Path:
    """Return the directory for files that can be downloaded or computed again. It may not exist."""
    return Path(os.environ.get("ASSOCNET_CACHE") or platformdirs.user_cache_dir("assocnet"))


def expand_home(path: PathLike) -> Path:
    """Replace a leading `~` component, which Windows shells pass unexpanded. `~draft.csv` is a file name."""
    path = Path(path)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def expand_pattern(pattern: PathLike, base_directory: Path = Path()) -> list[Path]:
    """Return the files that a name or a pattern such as `answers/*.csv` matches, or the pattern if none does."""
    path = expand_home(pattern)
    if (base_directory / path).exists():
        return [base_directory / path]
    names = sorted(glob.glob(str(path), root_dir=base_directory, recursive=True))  # noqa: PTH207
    return [base_directory / name for name in names] or [base_directory / path]


def resolve_identity(path: Path) -> PurePath:
    """Return a path without links and letter case, which macOS and Windows ignore."""
    return PurePath(str(path.resolve()).casefold())


def is_matched_by_pattern(path: Path, pattern: str, base_directory: Path) -> bool:
    """Return whether `pattern` names the file or one of its directories, or would match the file."""
    identity, pattern_identity = resolve_identity(path), resolve_identity(base_directory / expand_home(pattern))
    if identity.is_relative_to(pattern_identity):
        return True
    # The names are relative, because the directory's own name can have the special characters of a pattern.
    relative_path, relative_pattern = (
        os.path.relpath(item, resolve_identity(base_directory)) for item in (identity, pattern_identity)
    )
    matches = expand_pattern(pattern, base_directory)  # one of them can be a link to `path`
    return PurePath(relative_path).full_match(relative_pattern) or identity in map(resolve_identity, matches)


def read_file_version(path: Path) -> FileVersion:
    """Return a cache key that changes whenever the file does. The file need not exist."""
    try:
        status = path.stat()
    except OSError:
        return (path.absolute(),)
    return path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def expand_single_pattern(pattern: PathLike) -> Path:
    """Return the one file that `pattern` matches, or the pattern if none does."""
    matches = expand_pattern(pattern)
    if len(matches) > 1:
        raise InputError(f"Expected one file, but {str(pattern)!r} matches {format_list(matches)}.")
    return matches[0]


def expand_patterns(patterns: Patterns) -> list[Path]:
    """Return the files that any of the patterns matches, without duplicates."""
    items = [patterns] if isinstance(patterns, str | os.PathLike) else patterns
    return list({path.resolve(): path for pattern in items for path in expand_pattern(pattern)}.values())


def expand_resource_patterns(patterns: Patterns) -> list[Path]:
    """Like `expand_patterns`, but replace a directory by its XML files, which is how RuWordNet is distributed."""
    return [file for path in expand_patterns(patterns) for file in sorted(path.glob("*.xml")) or [path]]


def check_output_path(path: Path, force: bool) -> None:
    """Raise InputError if `path` exists and `force` is false, or if its directory does not exist."""
    if path.exists() and not force:
        raise InputError(t"{path} already exists. Choose another name, or replace it with {OptionRef('force', True)}.")
    if not path.parent.is_dir():
        raise InputError(f"The directory {path.parent} does not exist. Create it first.")


def create_staging_directory(path: Path) -> None:
    """Create a directory for files that will be renamed into its parent.

    On Windows, mode 0o700 sets an owner-only ACL, which the files would keep instead of inheriting the parent's.
    """
    path.mkdir(mode=0o777 if sys.platform == "win32" else 0o700)


@contextmanager
def write_atomically(path: Path, force: bool) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` when the block succeeds.

    Raises AssocnetError for an OSError in the block, such as a full disk. After any failure `path` is unchanged, and
    the directory of the temporary path, which the block may use for other temporary files, is deleted.
    """
    check_output_path(path, force)
    staging_directory = path.parent / f".assocnet-{secrets.token_hex(4)}"
    temporary_path = staging_directory / path.name
    try:
        create_staging_directory(staging_directory)
        yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file.fileno())  # network file systems can defer a write error until here
        try:
            temporary_path.replace(path)
        except PermissionError as error:
            raise AssocnetError(
                f"Can't replace {path}: {error.strerror}. Close the program that has it open, or use another name."
            ) from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise AssocnetError(
            f"Can't write {path}: {reason}. Check the free space and the permissions, or use another directory."
        ) from error
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
