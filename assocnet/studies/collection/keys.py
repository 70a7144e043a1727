"""The secret of a collection. It is kept apart from the store, so that a copy of the store identifies nobody."""

import base64
import hmac
import re
import secrets
from pathlib import Path

from assocnet.core.files import write_atomically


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
        """Letter case, separators, and the digits that resemble O, I and B make no difference."""
        return self.compute_digest("withdrawal", re.sub(r"\W", "", code).upper().translate(str.maketrans("018", "OIB")))


def get_key_path(store_path: Path) -> Path:
    return store_path.with_suffix(".key")


def load_key(store_path: Path) -> CollectionKey:
    """Read the key beside the store, which is created for its owner alone if it does not exist."""
    if not (path := get_key_path(store_path)).exists():
        with write_atomically(path, force=False) as temporary_path:
            temporary_path.touch(0o600)
            temporary_path.write_text(secrets.token_hex(32))
    return CollectionKey(path.read_bytes().strip())
