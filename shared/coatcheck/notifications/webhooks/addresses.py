"""Allows webhooks only to public HTTPS addresses, so that no tenant can reach our own network."""

from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from coatcheck.errors import ValidationError

# Every other IPv6 address is local or special, or embeds an IPv4 address that may be private.
_GLOBAL_UNICAST = ip_network("2000::/3")


def check_url(url: str, allow_loopback: bool) -> None:
    """Refuse a URL that is wrong even without a DNS lookup. `is_allowed` checks the addresses at each delivery."""
    if complaint := _complaint(url, allow_loopback):
        raise ValidationError.of("Webhook-Url", "not_allowed", complaint)


def is_allowed(scheme: str, ip: str, allow_loopback: bool) -> bool:
    address = ip_address(ip)
    if address.is_loopback:
        return allow_loopback
    if isinstance(address, IPv6Address) and (address not in _GLOBAL_UNICAST or address.sixtofour or address.teredo):
        return False
    return scheme == "https" and address.is_global and not address.is_multicast


def _complaint(url: str, allow_loopback: bool) -> str | None:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return "is not a URL"
    if not (url.isascii() and url.isprintable() and " " not in url and host and port != 0):
        return "must be a whole URL, in ASCII and without spaces"
    if "@" in parts.netloc:
        return "must hold no user name or password"
    is_fine = parts.scheme == "https"
    with suppress(ValueError):  # This is raised if the host is a name and not an IP address.
        ip = "127.0.0.1" if host == "localhost" else host
        is_fine = parts.scheme in ("http", "https") and is_allowed(parts.scheme, ip, allow_loopback)
    return None if is_fine else "must start with https:// and name a public host"
