"""`batch-reader serve` and `batch-reader manage`."""

import os
import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError

from batch_reader import environment
from batch_reader.cli.extras import require_extra
from batch_reader.cli.loading import exports_for, load_exports, warn_of_gaps
from batch_reader.deerflow.roles import READING, role_may_read
from batch_reader.environment import PREFIX
from batch_reader.loader.database import TemporaryDatabase
from batch_reader.loader.temporary import private_folder
from batch_reader.service.db.batch_info import ABOUT_THE_FILES
from batches.router import DEFAULT_HOST_ALIAS

if TYPE_CHECKING:
    from batch_reader.site.server import Server

SITE_SUPPLIERS = 3_000

_NEED_NO_TABLES = {"check", "help", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}
# A temporary site drops all other variables, so that its logins never reach a real database.
_DEMO_VARIABLES = {f"{PREFIX}ALLOWED_HOSTS", f"{PREFIX}BEHIND_TLS_PROXY"}
_FILES_VARIABLES = {f"{PREFIX}RESPONSE_LIMIT"}
_FILES_EMAIL = "you@localhost"


def manage(words: list[str]) -> None:
    require_extra("site")
    _load_settings()
    if words[:1] and words[0] not in _NEED_NO_TABLES and not words[0].startswith("-"):
        django.setup()
        _migrate()  # As `serve` does, which may not have run yet.
    execute_from_command_line(["batch-reader manage", *words])


def serve(files: list[str], bind: str, demo: bool) -> None:
    require_extra("site")
    _require_a_free_port(bind)
    os.environ["_BATCH_READER_BIND"] = bind
    if demo:
        _serve_the_demo(bind)
    elif paths := exports_for(files):
        _serve_exports(paths, bind)
    else:
        server = _prepared_server(bind)
        for notice in _closed_ways_in():
            print(notice, flush=True)
        server.run()


def _require_a_free_port(bind: str) -> None:
    """Gunicorn would find out only after we have said how to sign in."""
    from gunicorn.util import parse_address

    try:
        if isinstance(address := parse_address(bind), tuple):
            family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
            socket.create_server(address, family=family).close()
    except (OSError, OverflowError, RuntimeError) as error:
        raise OSError(f"Cannot listen on {bind}. Give another with --bind. {error}") from None


def _closed_ways_in() -> Iterator[str]:
    if checkout := environment.deerflow_checkout():
        try:
            role_may_read(checkout, None)
        except ImproperlyConfigured as error:
            yield f"DeerFlow's accounts are refused. {error} Owner links still work."
    elif not environment.variable("HOST_PASSWORDS"):
        yield (
            "DeerFlow's logins are off, since its database does not say which roles may read.\n"
            f"  Serve with --deerflow FOLDER. Or, if DeerFlow denies nobody {READING}, "
            f"set {PREFIX}HOST_PASSWORDS=true."
        )
    if not environment.variable("HOST_TOKENS"):
        yield (
            "DeerFlow's tokens are off, as on its own batch routes, and so is /mcp.\n"
            f"  To accept them, set {PREFIX}HOST_TOKENS=true."
        )


def _serve_exports(paths: Sequence[Path], bind: str) -> None:
    from batch_reader.accounts.passwords import hash_as_host

    host = _loopback_host(bind)
    loaded = load_exports(paths)
    warn_of_gaps(loaded)
    # New each time: these are real reports, and other users of this machine can reach the port.
    password, token = secrets.token_urlsafe(12), f"dfp_{secrets.token_urlsafe()}"
    with closing(TemporaryDatabase(loaded.database)) as tables:
        tables.add_login(_FILES_EMAIL, hash_as_host(password), token)
        tables.commit()
    _use_a_temporary_site(loaded.database, keep=_FILES_VARIABLES)
    os.environ[f"{PREFIX}ALLOWED_HOSTS"] = ",".join(dict.fromkeys(("localhost", "127.0.0.1", host)))
    server = _prepared_server(bind)
    for name in ABOUT_THE_FILES:  # No variable carries them.
        settings.DATABASES[DEFAULT_HOST_ALIAS][name] = loaded.entry[name]
    _run(server, token, f"Owner  http://{bind}/api/    {_FILES_EMAIL} / {password}")


def _run(server: "Server", token: str, *logins: str) -> None:
    script = f"Script curl -H 'Authorization: Bearer {token}' http://{server.bind}/api/batches/"
    for line in (*logins, script):
        print(f"  {line}", flush=True)
    server.run()


def _loopback_host(bind: str) -> str:
    host = bind.rpartition(":")[0]
    with suppress(ValueError):
        if host == "localhost" or ip_address(host.strip("[]")).is_loopback:
            return host
    raise ImproperlyConfigured(
        "Files are served to this machine only. --bind must be a loopback address, "
        "such as 127.0.0.1:8000."
    )


def _serve_the_demo(bind: str) -> None:
    from batch_reader.accounts.passwords import hash_as_host
    from batch_reader.cli.demo import write_sample_database
    from batch_reader.demo import logins
    from batch_reader.demo.host import Host

    path = write_sample_database(str(private_folder("demo")), SITE_SUPPLIERS)
    with closing(Host(path)) as host:
        logins.write_owner(host, hash_as_host(logins.PASSWORD))
    _use_a_temporary_site(path, keep=_DEMO_VARIABLES)
    server = _prepared_server(bind)
    logins.create_admin()
    owner = f"Owner  http://{bind}/api/    {logins.OWNER_EMAIL} / {logins.PASSWORD}"
    admin = f"Admin  http://{bind}/admin/  {logins.ADMIN_NAME} / {logins.PASSWORD}"
    _run(server, logins.TOKEN, owner, admin)


def _use_a_temporary_site(database: Path, keep: set[str]) -> None:
    """Its own state goes beside the database, and is removed with it."""
    for name in [name for name in os.environ if name.startswith(PREFIX) and name not in keep]:
        del os.environ[name]
    os.environ |= {f"{PREFIX}DATABASE_URL": str(database), f"{PREFIX}HOME": str(database.parent)}
    os.environ |= {f"{PREFIX}HOST_PASSWORDS": "true", f"{PREFIX}HOST_TOKENS": "true"}
    os.environ["_BATCH_READER_IS_TEMPORARY"] = "true"


def _prepared_server(bind: str) -> "Server":
    from batch_reader.site.server import Server

    _load_settings()
    server = Server(bind)
    _migrate()
    print(f"Serving http://{bind}/ to requests for {', '.join(settings.ALLOWED_HOSTS)}", flush=True)
    return server


def _migrate() -> None:
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise ImproperlyConfigured(f"The site's own database cannot be used: {error}") from error


def _load_settings() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "batch_reader.site.settings"
    settings.INSTALLED_APPS  # noqa: B018 - raises now, where Django's commands would hide why
