"""What a proxy in front of the site changes: the client's address, and the path."""

from django.conf import settings
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest
from django.urls import get_script_prefix
from python_ipware import IpWare

_addresses = IpWare(precedence=("address",))


def client_address(request: HttpRequest) -> str:
    """Whom the lock-out counts. Only the last forwarded address is our proxy's own word."""
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2]
    behind_proxy = settings.SECURE_PROXY_SSL_HEADER is not None
    address = _addresses.get_client_ip({"address": forwarded})[0] if behind_proxy else None
    return str(address or request.META.get("REMOTE_ADDR", ""))


class StaticFilesUnderThePrefix(StaticFilesStorage):
    """Django settles `STATIC_URL` once, before a request has said what `SCRIPT_NAME` is."""

    def url(self, name: str | None) -> str:
        return get_script_prefix().rstrip("/") + super().url(name)
