"""Where an outbound request may go. Private and loopback addresses are normal in a cluster; a node's own services,
such as a cloud's metadata endpoint, never are."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from ptolemy.errors import Refused

_NEVER = [
    ip_network(network)
    for network in (
        "0.0.0.0/8",
        "192.0.0.0/24",  # protocol assignments
        "fec0::/10",  # site-local
        # Clouds' metadata and host services outside the link-local ranges: Alibaba, Azure, AWS and Google.
        "100.100.100.200/32",
        "168.63.129.16/32",
        "fd00:ec2::/32",
        "fd20:ce::254/128",
    )
]
_NAT64 = ip_network("64:ff9b::/96")
_HOST_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")


def is_allowed(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.teredo or address.scope_id:
            return False
        inner = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if inner is not None:
            return is_allowed(inner)
    special = address.is_link_local or address.is_multicast or address.is_unspecified or address.is_reserved
    return address.is_loopback or not (special or any(address in network for network in _NEVER))


@dataclass(frozen=True, slots=True, repr=False)
class Destination:
    """One scheme, host and port, with a base path."""

    url: httpx.URL

    @classmethod
    def parse(cls, text: str, setting: str) -> "Destination":
        """The refusal names the setting and never quotes the URL, which may hold a secret."""
        try:
            url = httpx.URL(text.strip())
            problem = _problem(url)
        except (httpx.InvalidURL, ValueError):
            problem = "is not a URL"
        if problem:
            raise Refused(f"{setting} {problem}")
        return cls(url)

    @property
    def host(self) -> str:
        return self.url.raw_host.decode()

    @property
    def path(self) -> str:
        return self.url.raw_path.decode().rstrip("/")


def _problem(url: httpx.URL) -> str | None:
    if url.scheme not in ("http", "https") or not url.host:
        return "must start with http:// or https:// and a host"
    if url.userinfo or b"?" in url.raw_path or url.fragment:
        return "must have no user, password, query or fragment; a key has a setting of its own"
    if url.port is not None and not 0 < url.port < 2**16:
        return "has a port outside 1 to 65535"
    try:
        address = ip_address(url.host)
    except ValueError:
        return None if _HOST_NAME.fullmatch(url.raw_host.decode()) else "has an invalid host name"
    return None if is_allowed(address) else "is a link-local, metadata, multicast or reserved address"
