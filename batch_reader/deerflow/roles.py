"""DeerFlow's `authorization` section: which roles may read a thread, and so its batches."""

from typing import Annotated, Any, Literal

import msgspec
from django.core.exceptions import ImproperlyConfigured

from batch_reader.deerflow.checkout import Checkout

READING = "threads:read"

_BUILT_IN_PROVIDERS = (
    "deerflow.authz.rbac:RbacAuthorizationProvider",
    "deerflow.authz:RbacAuthorizationProvider",
)
# DeerFlow wants these in the plural, and otherwise lets nobody in.
_MISSPELT_RESOURCES = {"mcp_server", "model", "route", "skill", "tool"}
_INTERNAL_ROLE = "internal"  # DeerFlow gives it the default role's rights.

_Name = Annotated[str, msgspec.Meta(min_length=1)]


class _Policy(msgspec.Struct, forbid_unknown_fields=True):
    allow: bool | Literal["*"] | list[_Name] = True
    deny: list[_Name] = []


class _BuiltInConfig(msgspec.Struct, forbid_unknown_fields=True):
    roles: dict[_Name, dict[_Name, _Policy]]


class _Provider(msgspec.Struct):
    use: str = ""
    config: dict[str, Any] = {}


class _Authorization(msgspec.Struct):
    enabled: bool = False
    fail_closed: bool = True
    default_role: str = "user"
    provider: _Provider | None = None


def role_may_read(checkout: Checkout, role: str | None) -> bool:
    """Raises `ImproperlyConfigured` for rules that we cannot apply, whatever the role."""
    try:
        section = checkout.resolved("authorization", checkout.config.get("authorization") or {})
        rules = msgspec.convert(section, _Authorization, strict=False)
        if not rules.enabled:
            return True
        if rules.provider is None or rules.provider.use not in _BUILT_IN_PROVIDERS:
            raise ImproperlyConfigured(
                "DeerFlow's authorization.provider is not the built-in one, "
                "so we cannot tell whom it keeps out."
            )
        roles = msgspec.convert(rules.provider.config, _BuiltInConfig).roles
    except msgspec.ValidationError as error:
        raise ImproperlyConfigured(f"DeerFlow's authorization is invalid: {error}.") from None
    if rules.default_role not in roles:
        raise ImproperlyConfigured("DeerFlow's authorization.default_role is not among its roles.")
    if misspelt := _MISSPELT_RESOURCES.intersection(set().union(*roles.values())):
        raise ImproperlyConfigured(f"DeerFlow's roles must say {min(misspelt)}s, in the plural.")
    if not role or role == _INTERNAL_ROLE:
        role = rules.default_role
    if role not in roles:
        return not rules.fail_closed
    routes = roles[role].get("routes", _Policy())
    allowed = READING in routes.allow if isinstance(routes.allow, list) else bool(routes.allow)
    return allowed and READING not in routes.deny
