"""`batch-reader serve` and `batch-reader manage`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from shutil import rmtree
from tempfile import mkdtemp

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError

from batch_reader.cli.demo import write_sample_database
from batch_reader.cli.extras import require_extra
from batch_reader.demo import logins
from batch_reader.demo.host import Host
from batch_reader.environment import PREFIX

SITE_SUPPLIERS = 3_000

_NEED_NO_TABLES = {"check", "help", "makemigrations", "migrate", "showmigrations", "sqlmigrate"}
# All else is dropped for the demo, so that its logins can never reach a real database.
_DEMO_VARIABLES = {f"{PREFIX}ALLOWED_HOSTS", f"{PREFIX}BEHIND_TLS_PROXY"}


def manage(words: list[str]) -> None:
    require_extra("site")
    _load_settings()
    if words[:1] and words[0] not in _NEED_NO_TABLES and not words[0].startswith("-"):
        django.setup()
        _migrate()  # As `serve` does, which may not have run yet.
    execute_from_command_line(["batch-reader manage", *words])


def serve(bind: str, demo: bool) -> None:
    require_extra("site")
    from batch_reader.site.server import Server

    with _demo_environment() if demo else nullcontext():
        _load_settings()
        server = Server(bind)
        _migrate()
        print(
            f"Serving http://{bind}/ to requests for {', '.join(settings.ALLOWED_HOSTS)}",
            flush=True,
        )
        if demo:
            logins.create_admin()
            print(
                f"  Owner  http://{bind}/api/    {logins.OWNER_EMAIL} / {logins.PASSWORD}\n"
                f"  Admin  http://{bind}/admin/  {logins.ADMIN_NAME} / {logins.PASSWORD}\n"
                f"  Script curl -H 'Authorization: Bearer {logins.TOKEN}' http://{bind}/api/batches/",
                flush=True,
            )
        server.run()


def _migrate() -> None:
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise ImproperlyConfigured(f"The site's own database cannot be used: {error}") from error


def _load_settings() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "batch_reader.site.settings"
    settings.INSTALLED_APPS  # noqa: B018 - raises now, where Django's commands would hide why


@contextmanager
def _demo_environment() -> Iterator[None]:
    from batch_reader.accounts.passwords import hash_as_host

    folder, parent = mkdtemp(prefix="batch-reader-demo-"), os.getpid()
    try:
        path = write_sample_database(folder, SITE_SUPPLIERS)
        with closing(Host(path)) as host:
            logins.write_owner(host, hash_as_host(logins.PASSWORD))
        for name in [name for name in os.environ if name.startswith(PREFIX)]:
            if name not in _DEMO_VARIABLES:
                del os.environ[name]
        os.environ |= {f"{PREFIX}DATABASE_URL": str(path), f"{PREFIX}HOME": folder}
        yield
    finally:
        if os.getpid() == parent:  # Gunicorn's forked workers leave through here too.
            rmtree(folder)
