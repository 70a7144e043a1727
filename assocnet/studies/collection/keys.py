"""The secret of a collection. It is kept apart from the store, so that a copy of the store identifies nobody."""

import base64
import hmac
import re
import secrets
import sqlite3
import unicodedata
from pathlib import Path

from assocnet.core.errors import InputError
from assocnet.core.files import write_atomically

_SECRET_BYTES = 32


class CollectionKey:
    """Derives the digests and the codes of participants."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def compute_digest(self, purpose: str, value: str) -> str:
        return hmac.digest(self._secret, f"{purpose}\0{value}".encode(), "sha256")[:16].hex()

    def create_withdrawal_code(self, participant: str) -> str:
        """Return a code of 80 bits, such as ABCD-EFGH-JKLM-NPQR."""
        code = base64.b32encode(bytes.fromhex(self.compute_digest("withdrawal code", participant))).decode()
        return "-".join(re.findall("....", code[:16]))

    def compute_withdrawal_digest(self, code: str) -> str:
        """Letter case, width, separators, and the digits that resemble O, I and B make no difference."""
        letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", code)).upper()
        return self.compute_digest("withdrawal", letters.translate(str.maketrans("018", "OIB")))


def get_key_path(store_path: Path) -> Path:
    return store_path.with_suffix(".key")


def load_key(connection: sqlite3.Connection, store_path: Path) -> CollectionKey:
    """Read the key beside the store. A store that never had a key gets one, which only its owner can read.

    Raises InputError if the store's key is missing, or if the file holds another key.
    """
    path = get_key_path(store_path)
    if path == store_path:
        raise InputError(f"`store` must not end in {path.suffix}, which is the extension of its key.")
    stored_check = connection.execute("SELECT value FROM properties WHERE name = 'key_check'").fetchone()
    advice = "Restore that key from a backup, or set `store` to a new file. The stored answers can still be built."
    if not path.exists():
        if stored_check:
            raise InputError(f"The key of {store_path} is missing: there is no file {path}. {advice}")
        with write_atomically(path, force=False) as temporary_path:
            temporary_path.touch(0o600)
            temporary_path.write_text(secrets.token_hex(_SECRET_BYTES))
    try:
        secret = path.read_bytes().strip()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    key = CollectionKey(secret)
    check = key.compute_digest("check", "")
    if len(secret) != 2 * _SECRET_BYTES or stored_check not in (None, (check,)):
        raise InputError(f"{path} is not the key of {store_path}. {advice}")
    connection.execute("INSERT OR IGNORE INTO properties VALUES ('key_check', ?)", [check])
    return key
