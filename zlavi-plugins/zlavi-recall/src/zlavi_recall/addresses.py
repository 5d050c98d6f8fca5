"""Which hosts a stranger's link may lead to."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from zlavi_recall.failures import FetchError

_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # Python before 3.11.10 calls most of it global.
_PRIVATE_DOMAINS = frozenset(
    ["arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain", "localhost"]
)


def is_public(address: str) -> bool:
    """Whether an IP address is one of the open internet, as is any that it wraps."""
    ip = ip_address(address)
    if not isinstance(ip, IPv6Address):
        return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
    wrapped = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
    return is_public(str(wrapped)) if wrapped else ip.is_global and ip in _IPV6_UNICAST


def is_public_name(host: str) -> bool:
    """Whether a host is a name under a top-level domain that private networks do not use."""
    name, _, domain = host.rstrip(".").rpartition(".")
    is_name = bool(name) and domain[:1].isalpha() and ":" not in host
    return is_name and domain not in _PRIVATE_DOMAINS


def resolve(host: str, port: int) -> list[str]:
    """A host's IP addresses."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except socket.gaierror as error:
        unknown = error.errno == socket.EAI_NONAME
        raise FetchError(f"cannot resolve {host}", transient=not unknown) from error
    return [str(address[0]) for *_, address in found]
