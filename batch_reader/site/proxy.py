from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """Whom the lock-out counts. Only the last forwarded address is our proxy's own word."""
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    behind_proxy = settings.SECURE_PROXY_SSL_HEADER is not None
    return forwarded if behind_proxy and forwarded else str(request.META.get("REMOTE_ADDR", ""))
