import asyncio
from tempfile import TemporaryDirectory

from django.core.exceptions import ImproperlyConfigured

from batch_reader import environment
from batch_reader.cli.demo import write_sample_database
from batch_reader.cli.extras import require_extra
from batch_reader.demo.research import USER_ID
from batch_reader.service import Owner, Scope
from batches.database import host_database


def run(user: str | None, thread: str | None, demo: bool) -> None:
    require_extra("mcp")
    user = (user or "").strip() or (USER_ID if demo else "")
    if not user:
        raise ImproperlyConfigured("mcp needs --user ID. `batch-reader batches` shows the ids.")
    if thread is not None and not thread.strip():  # An empty variable must not widen the scope.
        raise ImproperlyConfigured("--thread is empty. Leave it out for all of the user's threads.")
    viewer = Scope(user, thread.strip()) if thread else Owner(user)
    if not demo:
        _serve(viewer, environment.host_database_entry())
        return
    with TemporaryDirectory(prefix="batch-reader-demo-") as folder:
        _serve(viewer, host_database(write_sample_database(folder)))


def _serve(viewer: Scope | Owner, database: dict[str, object]) -> None:
    from batch_reader.mcp.server import serve_stdio

    environment.set_up_django(database, environment.reader_settings())
    asyncio.run(serve_stdio(viewer))
