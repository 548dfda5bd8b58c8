from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest


def address_of(request: HttpRequest) -> str:
    """An IPv6 address stands for its /64, which one host may hold."""
    address = caller_ip(request)
    if isinstance(address, IPv6Address):
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address or "unknown")


def caller_ip(request: HttpRequest) -> IPv4Address | IPv6Address | None:
    """As our own proxies saw it."""
    proxies = getattr(settings, "ALLAUTH_TRUSTED_PROXY_COUNT", 0)
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    named = forwarded[-proxies].strip() if 0 < proxies <= len(forwarded) else ""
    try:
        address = ip_address(_without_port(named) or request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _without_port(text: str) -> str:
    if text.startswith("["):
        return text[1:].partition("]")[0]
    return text.partition(":")[0] if text.count(":") == 1 else text
