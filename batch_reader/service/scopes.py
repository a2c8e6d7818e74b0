"""Who is snapshot."""

from dataclasses import dataclass

from batch_reader.service.errors import InvalidRequest


@dataclass(frozen=True)
class Scope:
    """An agent: one user's batches in one thread."""

    user_id: str
    thread_id: str

    def __post_init__(self) -> None:
        _make_ids_text(self)


@dataclass(frozen=True)
class Owner:
    """A person: their batches in all threads."""

    user_id: str

    def __post_init__(self) -> None:
        _make_ids_text(self)


@dataclass(frozen=True)
class Operator:
    """An admin or a command: every batch."""


# Three types, so that a missing thread or user can never widen what is seen.
Viewer = Scope | Owner | Operator


def _make_ids_text(viewer: Viewer) -> None:
    for name in identity_of(viewer):
        value = getattr(viewer, name)
        object.__setattr__(viewer, name, "" if value is None else str(value))  # Often a UUID.


def identity_of(viewer: Viewer) -> dict[str, str]:
    """The values that a batch's row must have for the viewer to see it."""
    if isinstance(viewer, Scope):
        return {"user_id": viewer.user_id, "thread_id": viewer.thread_id}
    return {} if isinstance(viewer, Operator) else {"user_id": viewer.user_id}


def require_identity(viewer: object) -> None:
    if not isinstance(viewer, Viewer):  # A look-alike's thread would be ignored.
        raise InvalidRequest("scope", "a Scope, an Owner or an Operator")
    for name, value in identity_of(viewer).items():
        if not value:
            who = name.removesuffix("_id")
            raise InvalidRequest(f"the {who}", "set by the runtime; no argument can name one")


def user_of(viewer: object) -> str:
    """Whose share of the process a read uses. All operators count as one user."""
    return getattr(viewer, "user_id", "")
