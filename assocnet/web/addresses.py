"""The URL at which a server is reached, and the address of a client behind a proxy."""

import ipaddress
import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef

type Address = ipaddress.IPv4Address | ipaddress.IPv6Address
type Subnet = ipaddress.IPv4Network | ipaddress.IPv6Network

_DEFAULT_PORTS = {"http": 80, "https": 443}
_LOOPBACK_SUBNETS = (ipaddress.ip_network("127.0.0.1"), ipaddress.ip_network("::1"))


class PublicUrl(NamedTuple):
    """A URL's parts, as a browser spells them. `prefix` is the path without a trailing slash."""

    scheme: str
    host: str
    origin: str
    prefix: str


LOOPBACK_URL = PublicUrl("http", "127.0.0.1", "http://127.0.0.1", "")


def parse_public_url(text: str) -> PublicUrl:
    """Split the URL that participants open.

    >>> parse_public_url("https://Example.org:443/words/")
    PublicUrl(scheme='https', host='example.org', origin='https://example.org', prefix='/words')
    """
    error = InputError(
        t"{OptionRef('public_url')} must be like https://example.org/words/, with a host name or an IPv4 address, "
        t"an ASCII path and no query, not {text!r}."
    )
    try:
        parts = urlsplit(text)
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
    except ValueError:
        raise error from None
    prefix = parts.path.rstrip("/")
    is_valid = re.fullmatch(r"[a-z0-9][a-z0-9.-]*(/[\w~-][\w.~-]*)*", host + prefix, re.ASCII)
    if not is_valid or parts.scheme not in _DEFAULT_PORTS or parts.query or parts.fragment or parts.username:
        raise error
    port_suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return PublicUrl(parts.scheme, host, f"{parts.scheme}://{host}{port_suffix}", prefix)


def check_host(host: str, public_url: PublicUrl | None) -> None:
    """Raise InputError unless a server can listen on `host` and knows which `Host` header to accept."""
    if not _parse_address(host):
        raise InputError(t"{OptionRef('host')} must be an IP address, such as 127.0.0.1 or 0.0.0.0, not {host!r}.")
    if host != LOOPBACK_URL.host and not public_url:
        raise InputError(t"To listen on {host}, give the URL that participants open with {OptionRef('public_url')}.")


def parse_proxies(proxy: str | None, public_url: PublicUrl | None) -> Sequence[Subnet]:
    """Return the subnets whose `X-Forwarded-For` header is trusted."""
    if proxy is None:
        return _LOOPBACK_SUBNETS if public_url else ()
    if not public_url:
        raise InputError(t"{OptionRef('proxy')} needs {OptionRef('public_url')}.")
    try:
        return [ipaddress.ip_network(proxy, strict=False)]
    except ValueError:
        raise InputError(t"{OptionRef('proxy')} must be an IP address or a network, not {proxy!r}.") from None


def find_client_address(peer: str, forwarded_for: str, proxies: Sequence[Subnet]) -> str:
    """Return the client's address, or for IPv6 its /64 subnet. Only the entry that the proxy appended is trusted.

    >>> find_client_address("127.0.0.1", "192.0.2.1, 2001:db8::7", _LOOPBACK_SUBNETS)
    '2001:db8::/64'
    >>> find_client_address("192.0.2.9", "192.0.2.1", _LOOPBACK_SUBNETS)
    '192.0.2.9'
    """
    address = _parse_address(peer)
    if address and any(address in subnet for subnet in proxies):
        address = _parse_address(forwarded_for.rpartition(",")[2].strip()) or address
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def _parse_address(text: str) -> Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None
