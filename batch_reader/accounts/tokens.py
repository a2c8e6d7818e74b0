from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication, get_authorization_header
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from batch_reader.accounts import directory
from batch_reader.accounts.models import HostAccount
from batch_reader.deerflow.roles import READING


class HostTokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer dfp_…`, a DeerFlow personal access token."""

    def authenticate(self, request: Request) -> tuple[HostAccount, None] | None:
        scheme, _, secret = get_authorization_header(request).strip().partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        token = directory.live_token(secret.strip())
        if token is None or (user := directory.user_by_id(token.user_id)) is None:
            raise AuthenticationFailed("The token is unknown, revoked or expired.")
        if not isinstance(token.scopes, list) or READING not in token.scopes:
            raise PermissionDenied(f"The token lacks the scope {READING}.")
        if refusal := directory.refusal_of(user):
            raise PermissionDenied(refusal)
        account = HostAccount(host_user_id=user.id)
        account.host_user = user
        return account, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HostTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = HostTokenAuthentication
    name = "personalAccessToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer"}
