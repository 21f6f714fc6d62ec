"""Keeping strangers' links and redirects away from private networks."""

from __future__ import annotations

import ipaddress
import socket

import httpx2

from mining.errors import InputError, MiningError
from mining.sources.web import Guard

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):  # which may stand for an IPv4 address
        ip = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False))


def host_of(url: str | httpx2.URL) -> str:
    return httpx2.URL(url).raw_host.decode()


class PublicOnly(Guard):
    """Allows http and https to public addresses, and to one host that the user named."""

    def __init__(self, own_host: str | None) -> None:
        self.own_host = own_host
        self.is_own_host_public = False

    def before(self, url: httpx2.URL) -> None:
        if url.scheme not in ("http", "https") or not (host := host_of(url)):
            raise InputError("it leads to an address that is not http or https.")
        if host == self.own_host:
            return
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except OSError:
            raise MiningError(f"it leads to {host}, whose address cannot be looked up.") from None
        for *_, address in found:
            self.connected(host, str(address[0]))

    def connected(self, host: str, address: str) -> None:
        """A name may lead elsewhere by now than when it was looked up."""
        if host == self.own_host:
            self.is_own_host_public |= is_public(address)
        elif not is_public(address):
            raise InputError(f"it leads to {host}, which has a private address.")
