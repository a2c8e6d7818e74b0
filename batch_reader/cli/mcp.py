import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.exceptions import ImproperlyConfigured

from batch_reader import environment
from batch_reader.cli.connecting import database_entry
from batch_reader.cli.demo import write_sample_database
from batch_reader.cli.extras import require_extra
from batch_reader.cli.loading import exports_for
from batch_reader.cli.models import chat_model, named_model
from batch_reader.demo.research import USER_ID
from batch_reader.loader.database import OWNER
from batch_reader.service import Operator, Owner, Scope, Unavailable
from batch_reader.service.catalog.batches import any_batch
from batch_reader.service.catalog.owners import addresses_of
from batch_reader.service.session import Session
from batches.database import host_database


def run(
    files: list[str],
    user: str | None,
    thread: str | None,
    model: str | None,
    output_dir: Path | None,
    demo: bool,
) -> None:
    require_extra("mcp")
    user = (user or "").strip() or _the_only_user(files, demo)
    if thread is not None and not thread.strip():  # An empty variable must not widen the scope.
        raise ImproperlyConfigured("--thread is empty. Leave it out for all of the user's threads.")
    viewer = Scope(user, thread.strip()) if thread else Owner(user)
    if not demo:
        _serve(viewer, database_entry(files), model, output_dir)
        return
    with TemporaryDirectory(prefix="batch-reader-demo-") as folder:
        _serve(viewer, host_database(write_sample_database(folder)), model, output_dir)


def _the_only_user(files: list[str], demo: bool) -> str:
    if demo:
        return USER_ID
    if exports_for(files):
        return OWNER
    raise ImproperlyConfigured("mcp needs --user ID. `batch-reader batches` shows the ids.")


def _serve(
    viewer: Scope | Owner, database: dict[str, object], model: str | None, output_dir: Path | None
) -> None:
    from batch_reader.mcp.server import serve_stdio, server_for

    environment.set_up_django(database, environment.reader_settings())
    _warn_of_an_unknown_user(viewer.user_id)
    name = named_model(model)
    folder = output_dir.expanduser().resolve() if output_dir else None
    asyncio.run(serve_stdio(server_for(viewer, chat_model(name) if name else None, folder)))


def _warn_of_an_unknown_user(user_id: str) -> None:
    with suppress(Unavailable):  # The tools say so themselves, and work once it is back.
        has_a_batch = Session(Owner(user_id)).read(any_batch)
        if not (has_a_batch or Session(Operator()).read(addresses_of, [user_id])):
            print(
                f"batch-reader: warning: no account and no batch has the user id {user_id!r}. "
                "`batch-reader batches` shows the ids.",
                file=sys.stderr,
            )
